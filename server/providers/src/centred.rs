//! Puts another model's vectors on the scale that recall's thresholds assume.
//!
//! Many models give unrelated texts a cosine of 0.5 or more, because all of their vectors lean one way. Under such a
//! model everything would seem relevant. Taking that lean away brings unrelated texts back to about zero.

use tacit_model::Result;

use crate::{Embedder, embedder::unit};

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

    pub fn new(inner: Box<dyn Embedder>, centre: Vec<f32>) -> Self {
        Self { inner, centre }
    }
}

impl Embedder for Centred {
    fn identity(&self) -> &str {
        self.inner.identity()
    }

    fn dimensions(&self) -> usize {
        self.inner.dimensions()
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        unit(self.inner.embed(text)?.iter().zip(&self.centre).map(|(value, mean)| value - mean).collect())
    }
}
