//! Puts another model's vectors on the scale that recall's thresholds assume.
//!
//! Many models give unrelated texts a cosine of 0.5 or more, because all of their vectors lean one way. Under such a
//! model everything would seem relevant. Taking that lean away brings unrelated texts back to about zero.

use std::{fs, path::PathBuf};

use tacit_model::{OrLog, Result};
use tacit_text::Writing;

use crate::{Embedder, can_read, embedder::unit};

/// They have nothing in common but being text. Changing them changes every vector, and so needs new identities.
const UNRELATED: [&str; 16] = [
    "The ferry leaves the harbour at dawn.",
    "Knead the dough until it stops sticking.",
    "Why did the referee stop the match?",
    "A violin has four strings tuned in fifths.",
    "The tenant signed a lease for two years.",
    "Glaciers carve valleys over thousands of winters.",
    "Please water the tomatoes while I am away.",
    "The patient's fever fell overnight.",
    "Which planet has the shortest day?",
    "Parliament passed the bill after a long debate.",
    "Her second novel is told in letters.",
    "Tighten the left pedal against the clock.",
    "Owls hunt mostly by sound.",
    "The museum is closed on public holidays.",
    "Prices of wool rose again this spring.",
    "let width = right - left;",
];

pub struct Centred {
    inner: Box<dyn Embedder>,
    centre: Vec<f32>,
    /// The folder that keeps which kinds of writing the model was found to read.
    findings: PathBuf,
}

impl Centred {
    /// Where a model's vectors lean. It takes a few runs, so keep it.
    pub fn measure(embedder: &dyn Embedder) -> Result<Vec<f32>> {
        let mut centre = vec![0.0; embedder.dimensions()];
        for text in UNRELATED {
            for (mean, value) in centre.iter_mut().zip(embedder.embed(text)?) {
                *mean += value / UNRELATED.len() as f32;
            }
        }
        Ok(centre)
    }

    pub fn new(inner: Box<dyn Embedder>, centre: Vec<f32>, findings: PathBuf) -> Self {
        Self { inner, centre, findings }
    }
}

impl Embedder for Centred {
    fn identity(&self) -> &str {
        self.inner.identity()
    }

    fn dimensions(&self) -> usize {
        self.inner.dimensions()
    }

    /// Tried when such text is first met. A model that is down passes for now, so that embedding the text fails too
    /// and is tried again.
    fn knows(&self, writing: Writing) -> bool {
        let file = self.findings.join(format!("reads-1-{}-{writing:?}", self.identity()));
        let tried = || {
            let reads = can_read(self, writing).ok()?;
            tacit_disk::write_atomic(&file, reads.to_string().as_bytes()).or_log("cache which scripts a model reads");
            Some(reads)
        };
        fs::read_to_string(&file).ok().and_then(|kept| kept.parse().ok()).or_else(tried).unwrap_or(true)
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        unit(self.inner.embed(text)?.iter().zip(&self.centre).map(|(value, mean)| value - mean).collect())
    }
}
