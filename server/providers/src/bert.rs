//! The threads that models run on, and the run of a BERT-shaped ONNX model.

use std::{
    num::NonZero,
    sync::{Arc, LazyLock},
    thread,
};

use rten::{Model, RunOptions, ThreadPool, Value, ValueView};
use tacit_model::{Error, Result};

/// A short text has too little work for more.
const MOST_CORES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Cores {
    One,
    Several,
}

static TEAM: LazyLock<Arc<ThreadPool>> = LazyLock::new(|| {
    Arc::new(ThreadPool::with_num_threads(thread::available_parallelism().map_or(1, NonZero::get).min(MOST_CORES)))
});

thread_local! {
    /// rten runs only inside a pool. This one's single thread works while its owner waits, and ends with it.
    static UNDERSTUDY: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

pub(crate) fn on(cores: Cores, work: impl FnOnce(Arc<ThreadPool>) -> Result<Vec<f32>> + Send) -> Result<Vec<f32>> {
    let pool = match cores {
        Cores::One => UNDERSTUDY.with(Arc::clone),
        Cores::Several => TEAM.clone(),
    };
    let work = || work(pool);
    if rayon::current_thread_index().is_none() {
        return work();
    }
    // A rayon worker that waits for another pool takes on more jobs meanwhile, and would nest them without bound.
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|_| Err(Error::internal("the model panicked")))
}

/// The model's first output, flattened. `segments` says for each id which text of a pair it belongs to.
pub(crate) fn run(pool: Arc<ThreadPool>, model: &Model, ids: &[i32], segments: &[i32]) -> Result<Vec<f32>> {
    let mask = vec![1; ids.len()];
    let mut inputs = Vec::new();
    for (name, values) in [("input_ids", ids), ("attention_mask", &mask), ("token_type_ids", segments)] {
        if let Some(node) = model.find_node(name) {
            inputs.push((node, ValueView::from_shape([1, ids.len()], values).map_err(Error::internal)?.into()));
        }
    }
    let output = *model.output_ids().first().ok_or_else(|| Error::internal("the model has no output"))?;
    let options = RunOptions::default().with_thread_pool(Some(pool));
    match model.run_n(inputs, [output], Some(options)).map_err(Error::internal)? {
        [Value::FloatTensor(values)] => Ok(values.into_data()),
        _ => Err(Error::internal("the model's output is not made of floats")),
    }
}
