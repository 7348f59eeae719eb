//! The built-in embedder: all-MiniLM-L6-v2, quantized.

use std::{fs::File, path::Path};

use memmap2::Mmap;
use tacit_disk::read_bounded;
use tacit_encoder::Encoder;
use tacit_model::{Cancel, Code, Error, OrLog, Progress, Result};

use crate::{
    Embedder, HUB,
    bert::{self, Cores},
    download::{Pinned, take_turn},
    embedder::unit,
    wordpiece::WordPiece,
};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";

/// The hub's `onnx/model_quantized.onnx`.
const WEIGHTS: Pinned = Pinned {
    name: "model.onnx_data",
    size: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};
const TOKENIZER: Pinned = Pinned {
    name: "tokenizer.json",
    size: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};
/// These two are made from the two above, because they load many times faster.
const ENCODER: Pinned = Pinned {
    name: "encoder-1.bin",
    size: 22_740_492,
    sha256: "9fda62e4c47a13672d847de96c61f42ade066838950ea969cd479dd2c3fcaccc",
};
const VOCABULARY: Pinned = Pinned {
    name: "vocabulary-1.tsv",
    size: 403_530,
    sha256: "dc54589a3bee3733aab71b04dfff4cf4a243e4370dec40cb78bbea7e720cb320",
};
/// Loading makes `ENCODER` again if need be.
const NEEDED: [Pinned; 2] = [WEIGHTS, VOCABULARY];

/// The model was tuned on texts of this length, and cost grows faster than length.
const TOKENS: usize = 256;

pub struct MiniLm {
    tokenizer: WordPiece,
    encoder: Encoder,
}

impl MiniLm {
    pub const IDENTITY: &str = "minilm-l6-v2-q8";
    pub const DIMENSIONS: usize = tacit_encoder::DIMENSIONS;

    /// Whether `load` is worth trying. Only sizes are looked at.
    pub fn is_present(models: &Path) -> bool {
        NEEDED.iter().all(|file| file.has_its_size(&models.join(Self::IDENTITY)))
    }

    pub fn is_whole(models: &Path) -> bool {
        NEEDED.iter().all(|file| file.is_whole(&models.join(Self::IDENTITY)))
    }

    /// Downloads whatever is missing or damaged. With a whole copy it neither locks nor uses the network.
    pub fn fetch(models: &Path, progress: &dyn Progress, cancel: &Cancel) -> Result<()> {
        Self::fetch_from(HUB, models, progress, cancel)
    }

    /// As `fetch`, from a mirror of the hub.
    pub fn fetch_from(hub: &str, models: &Path, progress: &dyn Progress, cancel: &Cancel) -> Result<()> {
        let folder = models.join(Self::IDENTITY);
        let is_whole = || Self::is_whole(models);
        if is_whole() {
            return Ok(());
        }
        let _turn = take_turn(&folder, cancel)?;
        let obtain = |file: Pinned, remote: &str, title: &str| -> Result<Vec<u8>> {
            if let Some(bytes) = file.read(&folder) {
                return Ok(bytes);
            }
            let url = format!("{}/{REPOSITORY}/{remote}", hub.trim_end_matches('/'));
            let bytes = file.download(&url, title, progress, cancel)?;
            file.write(&folder, &bytes).map(|()| bytes)
        };
        let tokenizer = obtain(TOKENIZER, TOKENIZER.name, "Downloading the vocabulary")?;
        let weights = obtain(WEIGHTS, "onnx/model_quantized.onnx", "Downloading the embedding model")?;
        if !ENCODER.is_whole(&folder) {
            ENCODER.write(&folder, &tacit_encoder::prepare(&weights).unwrap_or_default())?;
        }
        if !VOCABULARY.is_whole(&folder) {
            VOCABULARY.write(&folder, &WordPiece::table(&tokenizer).unwrap_or_default())?;
        }
        if is_whole() { Ok(()) } else { Err(damaged(&folder)) }
    }

    /// Fails with `unavailable` if the model was never fetched, and with `damaged` if `fetch` has to repair it.
    pub fn load(models: &Path) -> Result<Self> {
        let folder = models.join(Self::IDENTITY);
        if !folder.join(VOCABULARY.name).exists() {
            let hint = "Run `tacit index` to download it.";
            return Err(Error::new(Code::Unavailable, "the embedding model is not downloaded", hint));
        }
        let encoder = Self::is_whole(models).then(|| encoder(&folder)).flatten().ok_or_else(|| damaged(&folder))?;
        let table = read_bounded(&folder.join(VOCABULARY.name), VOCABULARY.size)?;
        let tokenizer = WordPiece::new(table).ok_or_else(|| damaged(&folder))?;
        Ok(Self { tokenizer, encoder })
    }

    /// The ids that the model is given for `text`.
    pub fn tokens(&self, text: &str) -> Vec<i32> {
        [vec![self.tokenizer.start], self.tokenizer.ids(text, TOKENS - 2), vec![self.tokenizer.separator]].concat()
    }

    fn embed_on(&self, cores: Cores, text: &str) -> Result<Vec<f32>> {
        let ids = self.tokens(text);
        // The sum over the tokens has the direction of their mean.
        unit(bert::on(cores, |pool| {
            pool.run(|| self.encoder.encode(&ids)).ok_or_else(|| Error::internal("the model failed"))
        })?)
    }
}

impl Embedder for MiniLm {
    fn identity(&self) -> &str {
        Self::IDENTITY
    }

    fn dimensions(&self) -> usize {
        Self::DIMENSIONS
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        self.embed_on(Cores::One, text)
    }

    fn embed_query(&self, text: &str) -> Result<Vec<f32>> {
        self.embed_on(Cores::Several, text)
    }
}

fn encoder(folder: &Path) -> Option<Encoder> {
    if !ENCODER.is_whole(folder) {
        let prepared = tacit_encoder::prepare(&WEIGHTS.read(folder)?)?;
        ENCODER.write(folder, &prepared).or_log("keep the prepared model");
        return Some(Encoder::new(prepared));
    }
    let file = File::open(folder.join(ENCODER.name)).ok()?;
    #[expect(unsafe_code, reason = "mapping a file")]
    // SAFETY: a mapped file must not change. Tacit replaces this one by renaming, and never writes into it.
    let mapped = unsafe { Mmap::map(&file) };
    mapped.ok().map(Encoder::new)
}

fn damaged(folder: &Path) -> Error {
    let message = format!("the embedding model in {} is damaged", folder.display());
    Error::new(Code::Damaged, message, "Run `tacit index` to repair it.")
}
