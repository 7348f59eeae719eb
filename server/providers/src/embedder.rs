//! What every source of text vectors offers.

use tacit_model::{Code, Error, Result};
use tacit_text::{Writing, is_readable};

pub trait Embedder: Send + Sync {
    /// Names the model and how it is run, safely for a file name. Vectors of two identities are never compared.
    fn identity(&self) -> &str;

    fn dimensions(&self) -> usize;

    fn knows(&self, writing: Writing) -> bool {
        writing == Writing::English
    }

    /// Whether the vector of `text` means anything. If not, the text is to be judged by its words.
    fn reads(&self, text: &str) -> bool {
        is_readable(text, |writing| self.knows(writing))
    }

    /// A unit vector for the start of `text`. It keeps one core busy, so the caller chooses the parallelism.
    fn embed(&self, text: &str) -> Result<Vec<f32>>;

    /// The same vector, for a text that someone waits for. It may use several cores.
    fn embed_query(&self, text: &str) -> Result<Vec<f32>> {
        self.embed(text)
    }
}

/// Scales `vector` to length 1, which lets an index compare by distance or by dot product alike.
pub(crate) fn unit(mut vector: Vec<f32>) -> Result<Vec<f32>> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if !length.is_normal() {
        let hint = "Check the embedding model. Search works on words meanwhile.";
        return Err(Error::new(Code::Unavailable, "the embedding model gave a vector with no direction", hint));
    }
    vector.iter_mut().for_each(|value| *value /= length);
    Ok(vector)
}
