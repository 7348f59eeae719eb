//! The built-in embedder: all-MiniLM-L6-v2, quantized, run by rten.

use std::{
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use rten::{Model, ModelOptions};
use tacit_disk::read_bounded;
use tacit_model::{Cancel, Code, Error, Progress, Result};

use crate::{
    Embedder, HUB,
    bert::{self, Cores},
    download::{Pinned, take_turn},
    embedder::unit,
    onnx,
    wordpiece::WordPiece,
};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";

/// The hub's `onnx/model_quantized.onnx`, under the only kind of name that rten maps weights from.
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
const GRAPH: Pinned = Pinned {
    name: "graph-1.onnx",
    size: 440_873,
    sha256: "427b0478152ed317fab9cffaea069ca22770a5479fb3fe53e2b3f88c1a5c4765",
};
const VOCABULARY: Pinned = Pinned {
    name: "vocabulary-1.tsv",
    size: 403_530,
    sha256: "dc54589a3bee3733aab71b04dfff4cf4a243e4370dec40cb78bbea7e720cb320",
};
const NEEDED: [Pinned; 3] = [WEIGHTS, GRAPH, VOCABULARY];

/// The model was tuned on texts of this length, and cost grows faster than length.
const TOKENS: usize = 256;
/// Packing the weights costs about as much as it saves in this many runs. A hook never gets that far.
const RUNS_BEFORE_PACKING: usize = 8;

pub struct MiniLm {
    folder: PathBuf,
    tokenizer: WordPiece,
    mapped: Model,
    packed: OnceLock<Option<Model>>,
    runs: AtomicUsize,
}

impl MiniLm {
    pub const IDENTITY: &str = "minilm-l6-v2-q8";
    pub const DIMENSIONS: usize = 384;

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
        if !VOCABULARY.is_whole(&folder) {
            VOCABULARY.write(&folder, &WordPiece::table(&tokenizer).unwrap_or_default())?;
        }
        if !GRAPH.is_whole(&folder) {
            GRAPH.write(&folder, &onnx::graph_only(&weights, WEIGHTS.name).unwrap_or_default())?;
        }
        if is_whole() { Ok(()) } else { Err(damaged(&folder)) }
    }

    /// Fails with `unavailable` if the model was never fetched, and with `damaged` if `fetch` has to repair it.
    pub fn load(models: &Path) -> Result<Self> {
        let folder = models.join(Self::IDENTITY);
        if !folder.join(GRAPH.name).exists() {
            let hint = "Run `tacit index` to download it.";
            return Err(Error::new(Code::Unavailable, "the embedding model is not downloaded", hint));
        }
        let mapped = open(&folder, false).filter(|_| VOCABULARY.is_whole(&folder)).ok_or_else(|| damaged(&folder))?;
        let table = read_bounded(&folder.join(VOCABULARY.name), VOCABULARY.size)?;
        let tokenizer = WordPiece::new(table).ok_or_else(|| damaged(&folder))?;
        Ok(Self { folder, tokenizer, mapped, packed: OnceLock::new(), runs: AtomicUsize::new(0) })
    }

    /// The ids that the model is given for `text`.
    pub fn tokens(&self, text: &str) -> Vec<i32> {
        [vec![self.tokenizer.start], self.tokenizer.ids(text, TOKENS - 2), vec![self.tokenizer.separator]].concat()
    }

    fn embed_on(&self, cores: Cores, text: &str) -> Result<Vec<f32>> {
        let ids = self.tokens(text);
        let states = bert::run(self.model(), &ids, &vec![0; ids.len()], cores)?;
        // The sum over the tokens has the direction of their mean.
        let mut sum = vec![0.0; Self::DIMENSIONS];
        for state in states.chunks_exact(Self::DIMENSIONS) {
            for (total, value) in sum.iter_mut().zip(state) {
                *total += value;
            }
        }
        unit(sum)
    }

    fn model(&self) -> &Model {
        // One caller packs, and the others go on meanwhile.
        if self.runs.fetch_add(1, Ordering::Relaxed) == RUNS_BEFORE_PACKING {
            self.packed.get_or_init(|| open(&self.folder, true));
        }
        self.packed.get().and_then(Option::as_ref).unwrap_or(&self.mapped)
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
        // A hook never gets as far as packing, and needs its other cores for the files.
        self.embed_on(if self.packed.get().is_some() { Cores::Several } else { Cores::One }, text)
    }
}

#[expect(unsafe_code, reason = "mapping a file")]
fn open(folder: &Path, pack: bool) -> Option<Model> {
    if !(WEIGHTS.is_whole(folder) && GRAPH.is_whole(folder)) {
        return None;
    }
    // SAFETY: a mapped file must not change. Tacit replaces these files by renaming, and never writes into them.
    unsafe { ModelOptions::with_all_ops().prepack_weights(pack).load_mmap(folder.join(GRAPH.name)) }.ok()
}

fn damaged(folder: &Path) -> Error {
    let message = format!("the embedding model in {} is damaged", folder.display());
    Error::new(Code::Damaged, message, "Run `tacit index` to repair it.")
}
