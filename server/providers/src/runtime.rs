//! Embeds with fastembed and the ONNX Runtime library that the user already has.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use fastembed::{InitOptionsUserDefined, Pooling, TextEmbedding, TokenizerFiles, UserDefinedEmbeddingModel};
use ort::environment::Environment;
use tacit_disk::read_bounded;
use tacit_model::{Code, Error, Result};

use crate::{Embedder, cross_encoder::model_file, download::MODEL_LIMIT, embedder::unit};

/// The same cut as the built-in model's, for which passages are sized.
const TOKENS: usize = 256;

pub struct FastEmbed {
    identity: String,
    dimensions: usize,
    folder: PathBuf,
    environment: Environment,
    /// A session runs one text at a time, so each thread that embeds gets its own.
    idle: Mutex<Vec<TextEmbedding>>,
}

impl FastEmbed {
    /// `folder` holds a model as the hub lays it out. `library` is ONNX Runtime 1.24 or later.
    pub fn load(identity: &str, folder: &Path, library: &Path) -> Result<Self> {
        let missing = |cause: String| {
            let hint = "Install ONNX Runtime 1.24 or later, and name its library with `runtime` under [embedding].";
            Error::new(Code::Unavailable, format!("cannot load ONNX Runtime from {}: {cause}", library.display()), hint)
        };
        // ONNX Runtime allows a process one environment, so every model shares the first.
        static STARTED: Mutex<Option<Environment>> = Mutex::new(None);
        let mut started = STARTED.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let environment = match started.clone() {
            Some(environment) => environment,
            None => {
                let builder = ort::init_from(library).map_err(|cause| missing(cause.to_string()))?;
                started
                    .insert(builder.with_telemetry(false).build().map_err(|cause| missing(cause.to_string()))?)
                    .clone()
            }
        };
        let (identity, folder) = (identity.to_owned(), folder.to_owned());
        let mut embedder = Self { identity, dimensions: 0, folder, environment, idle: Mutex::default() };
        embedder.dimensions = embedder.embed("test")?.len();
        Ok(embedder)
    }

    fn session(&self) -> Result<TextEmbedding> {
        let read = |name: &str| read_bounded(&self.folder.join(name), MODEL_LIMIT);
        let optional = |name: &str| read(name).unwrap_or_else(|_| b"{}".to_vec());
        let tokenizer = TokenizerFiles {
            tokenizer_file: read("tokenizer.json")?,
            tokenizer_config_file: read("tokenizer_config.json")?,
            config_file: optional("config.json"),
            special_tokens_map_file: optional("special_tokens_map.json"),
        };
        let pooling: serde_json::Value =
            serde_json::from_slice(&fs::read(self.folder.join("1_Pooling/config.json")).unwrap_or_default())
                .unwrap_or_default();
        let pooling = if pooling["pooling_mode_cls_token"] == true { Pooling::Cls } else { Pooling::Mean };
        let model = UserDefinedEmbeddingModel::new(read_bounded(&model_file(&self.folder), MODEL_LIMIT)?, tokenizer);
        let options = InitOptionsUserDefined::new().with_environment(self.environment.clone());
        TextEmbedding::try_new_from_user_defined(
            model.with_pooling(pooling),
            options.with_max_length(TOKENS).with_intra_threads(1),
        )
        .map_err(|cause| self.failed(&cause))
    }

    fn failed(&self, cause: &fastembed::Error) -> Error {
        let message = format!("the embedding model in {} cannot be run: {cause}", self.folder.display());
        Error::new(Code::Unavailable, message, "Check that the folder holds a whole ONNX embedding model.")
    }
}

impl Embedder for FastEmbed {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn dimensions(&self) -> usize {
        self.dimensions
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut session = waiting.map_or_else(|| self.session(), Ok)?;
        let vector = session.embed([text], None).map_err(|cause| self.failed(&cause))?.pop().unwrap_or_default();
        idle().push(session);
        unit(vector)
    }
}
