//! Embeds through any server that speaks OpenAI's embeddings API.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use serde_json::json;
use tacit_model::{Cancel, Error, Result};
use tacit_text::{clip, secrets::redact};

use crate::{
    ApiKey, Embedder,
    api::Api,
    embedder::unit,
    usage::{Ledger, Tokens},
};

/// Within the 512 tokens that the smallest common models take, for prose and for code.
const TEXT_CHARS: usize = 1200;
const TIMEOUT: Duration = Duration::from_secs(30);
/// After a failure the server is left alone this long, so that each search falls back to words at once.
const REST: Duration = Duration::from_secs(10);

pub struct ApiEmbedder {
    api: Api,
    model: String,
    dimensions: usize,
    identity: String,
    ledger: Ledger,
    failure: Mutex<Option<(Instant, Error)>>,
}

impl ApiEmbedder {
    /// Sends nothing yet. `dimensions` is the length of the vectors that `model` gives.
    pub fn new(
        identity: &str,
        base_url: &str,
        model: &str,
        dimensions: usize,
        key: Option<ApiKey>,
        ledger: Ledger,
    ) -> Result<Self> {
        let (identity, model) = (identity.to_owned(), model.to_owned());
        Ok(Self { api: connect(base_url, key)?, model, dimensions, identity, ledger, failure: Mutex::default() })
    }

    /// Embeds one word, to learn that the server works and how long its vectors are.
    pub fn measure(
        base_url: &str,
        model: &str,
        key: Option<ApiKey>,
        ledger: &Ledger,
        cancel: &Cancel,
    ) -> Result<usize> {
        Ok(request(&connect(base_url, key)?, model, "test", ledger, cancel)?.len())
    }
}

impl Embedder for ApiEmbedder {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn dimensions(&self) -> usize {
        self.dimensions
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let failure = || self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, error)) = failure().as_ref().filter(|(at, _)| at.elapsed() < REST) {
            return Err(error.clone());
        }
        let vector = request(&self.api, &self.model, text, &self.ledger, &Cancel::default())
            .inspect_err(|error| *failure() = Some((Instant::now(), error.clone())))?;
        if vector.len() != self.dimensions {
            let message = format!("{} gives {} dimensions, not {}", self.model, vector.len(), self.dimensions);
            return Err(Error::invalid(message, format!("Set dimensions = {} under [embedding].", vector.len())));
        }
        unit(vector)
    }
}

fn connect(base_url: &str, key: Option<ApiKey>) -> Result<Api> {
    Ok(Api::new(base_url, "/embeddings", key, TIMEOUT)?.impatient().key_in("authorization", "Bearer "))
}

fn request(api: &Api, model: &str, text: &str, ledger: &Ledger, cancel: &Cancel) -> Result<Vec<f32>> {
    // The API refuses an empty input.
    let input = if text.trim().is_empty() { ".".to_owned() } else { clip(&redact(text), TEXT_CHARS) };
    ledger.metered(model, "embedding", |tokens| {
        let mut answer = api.post(&json!({"model": model, "input": input, "encoding_format": "float"}), cancel)?;
        *tokens = answer["usage"]["prompt_tokens"].as_u64().map(|input| Tokens { input, output: 0 });
        let vector =
            answer.pointer_mut("/data/0/embedding").and_then(|vector| serde_json::from_value(vector.take()).ok());
        vector.filter(|vector: &Vec<f32>| !vector.is_empty()).ok_or_else(|| api.malformed("has no vector"))
    })
}
