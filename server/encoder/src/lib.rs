//! Runs all-MiniLM-L6-v2 straight from a mapped file.
//!
//! A hook embeds one short text and ends. A general runtime takes as long to read and optimise the model's graph as to
//! run it, so the graph is spelled out here. States have a row for each feature and a column for each token.

mod layers;
mod product;
mod weights;

pub use weights::prepare;

use std::sync::atomic::{AtomicUsize, Ordering};

use layers::Kernels;
use product::Packed;
use weights::Weights;

pub const DIMENSIONS: usize = 384;
const LAYERS: usize = 6;
const HEAD_DIMENSIONS: usize = 32;
const INNER_DIMENSIONS: usize = 1536;
const POSITIONS: usize = 512;
const VOCABULARY: usize = 30_522;
/// Keeping the packed weights halves a short run, but their memory costs as much at first. Few hooks get that far.
const RUNS_BEFORE_PACKING: usize = 2;

pub struct Encoder {
    /// From `prepare`.
    file: Box<dyn AsRef<[u8]> + Send + Sync>,
    runs: AtomicUsize,
    /// Each matrix as rten's kernel wants it, on a processor that needs that one.
    packed: [[Packed; 4]; LAYERS],
}

impl Encoder {
    pub fn new(file: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { file: Box::new(file), runs: AtomicUsize::new(0), packed: Default::default() }
    }

    /// The sum of the last layer's states over the tokens. The work is spread over the current rayon pool. None if there
    /// are no `ids`, or they or the file do not fit the model.
    pub fn encode(&self, ids: &[i32]) -> Option<Vec<f32>> {
        let (weights, kernels) = (Weights::read((*self.file).as_ref())?, Kernels::new(ids.len())?);
        let mut states = vec![0.0; DIMENSIONS * ids.len()];
        for (position, id) in ids.iter().enumerate() {
            let rows = weights.words.row(usize::try_from(*id).ok()?)?.zip(weights.segments.row(0)?);
            for (feature, ((word, segment), place)) in rows.zip(weights.positions.row(position)?).enumerate() {
                states[feature * ids.len() + position] = word + segment + place;
            }
        }
        kernels.normalise(&mut states, &weights.norm);
        let keeps = self.runs.fetch_add(1, Ordering::Relaxed) >= RUNS_BEFORE_PACKING;
        for (layer, packed) in weights.layers.iter().zip(&self.packed) {
            let project = |states: &[f32], linear, n: usize| kernels.project(states, linear, keeps.then(|| &packed[n]));
            let attended = kernels.attend(&project(&states, &layer.query_key_value, 0)?)?;
            kernels.add_and_normalise(&mut states, &project(&attended, &layer.attended, 1)?, &layer.attended_norm);
            let inner = layers::gelu(project(&states, &layer.inner, 2)?);
            kernels.add_and_normalise(&mut states, &project(&inner, &layer.outer, 3)?, &layer.outer_norm);
        }
        Some(states.chunks_exact(ids.len()).map(|feature| feature.iter().sum()).collect())
    }
}
