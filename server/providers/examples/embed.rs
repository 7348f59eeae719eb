//! Times the built-in embedder in a fresh process: `cargo run --release --example embed -- MODELS [RUNS]`.

use std::{env, path::PathBuf, time::Instant};

use tacit_model::{Cancel, Result, Silent};
use tacit_providers::{Embedder, MiniLm};

const QUERY: &str = "Why are the invoice totals rounded before tax is added?";

fn main() -> Result<()> {
    let models = PathBuf::from(env::args_os().nth(1).unwrap_or_else(|| ".tools/models".into()));
    let runs: u32 = env::args().nth(2).and_then(|runs| runs.parse().ok()).unwrap_or(0);
    if !MiniLm::is_present(&models) {
        MiniLm::fetch(&models, &Silent, &Cancel::default())?;
    }
    let started = Instant::now();
    let model = MiniLm::load(&models)?;
    let loaded = started.elapsed();
    model.embed(QUERY)?;
    println!("load {loaded:.1?}, first query {:.1?}", started.elapsed() - loaded);
    for text in [QUERY.to_owned(), QUERY.repeat(30)].iter().filter(|_| runs > 0) {
        let mut times = Vec::new();
        for _ in 0..runs {
            let started = Instant::now();
            model.embed(text)?;
            times.push(started.elapsed());
        }
        times.sort();
        println!("{} tokens: median {:.1?}, best {:.1?}", model.tokens(text).len(), times[times.len() / 2], times[0]);
    }
    Ok(())
}
