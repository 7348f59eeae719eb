//! A BERT cross-encoder, which reads a question and a passage together and scores how well they fit.

use std::path::{Path, PathBuf};

use rten::Model;
use serde_json::Value;
use tacit_disk::read_bounded;
use tacit_model::{Code, Error, Result};

use crate::{bert, download::MODEL_LIMIT, wordpiece::WordPiece};

/// Together within the 256 tokens beyond which a pair costs too much before a prompt.
const QUESTION_TOKENS: usize = 64;
const PASSAGE_TOKENS: usize = 189;

pub struct CrossEncoder {
    model: Model,
    tokenizer: WordPiece,
}

impl CrossEncoder {
    /// What is fetched from a repository on the hub.
    pub const FILES: [&str; 2] = ["tokenizer.json", "onnx/model.onnx"];

    /// `folder` holds `tokenizer.json`, and `model.onnx` or `onnx/model.onnx`.
    pub fn load(folder: &Path) -> Result<Self> {
        let unusable = |fault: String| {
            let hint = "Give a folder with model.onnx and tokenizer.json of an uncased BERT cross-encoder.";
            Error::new(Code::Unavailable, format!("the decider in {} cannot be used: {fault}", folder.display()), hint)
        };
        let described =
            read_bounded(&folder.join("tokenizer.json"), MODEL_LIMIT).map_err(|cause| unusable(cause.message))?;
        let normalizer = serde_json::from_slice::<Described>(&described).unwrap_or_default().normalizer;
        let is_uncased_bert = normalizer["type"] == "BertNormalizer" && normalizer["lowercase"] == true;
        let tokenizer = WordPiece::table(&described).and_then(WordPiece::new).filter(|_| is_uncased_bert);
        let tokenizer = tokenizer.ok_or_else(|| unusable("its tokenizer is of another kind".into()))?;
        Ok(Self {
            model: Model::load_file(model_file(folder)).map_err(|cause| unusable(cause.to_string()))?,
            tokenizer,
        })
    }

    /// The model's logit: higher is more relevant.
    pub fn score(&self, question: &str, passage: &str) -> Result<f32> {
        let WordPiece { start, separator, .. } = self.tokenizer;
        let first = [vec![start], self.tokenizer.ids(question, QUESTION_TOKENS), vec![separator]].concat();
        let second = [self.tokenizer.ids(passage, PASSAGE_TOKENS), vec![separator]].concat();
        let segments = [vec![0; first.len()], vec![1; second.len()]].concat();
        match bert::on(bert::Cores::One, |pool| bert::run(pool, &self.model, &[first, second].concat(), &segments))?[..]
        {
            [score] if score.is_finite() => Ok(score),
            [irrelevant, relevant] if (relevant - irrelevant).is_finite() => Ok(relevant - irrelevant),
            _ => Err(Error::invalid(
                "the decider gives no single score",
                "Choose a cross-encoder, not an embedding model.",
            )),
        }
    }
}

#[derive(Default, serde::Deserialize)]
struct Described {
    normalizer: Value,
}

/// Exporters put it at the top, and the hub's repositories in `onnx`.
pub(crate) fn model_file(folder: &Path) -> PathBuf {
    Some(folder.join("model.onnx")).filter(|top| top.exists()).unwrap_or_else(|| folder.join("onnx/model.onnx"))
}
