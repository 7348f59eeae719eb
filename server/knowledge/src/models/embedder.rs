//! Which embedder is chosen, and how it is started.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, mpsc},
    thread,
    time::Instant,
};

use serde::{Deserialize, Serialize};
use tacit_model::{Code, Digest, Error, OrLog, Result};
use tacit_project::{Call, Workdir};
use tacit_providers::{ApiEmbedder, Centred, Embedder, MiniLm};
use tacit_text::{Writing, slug};

use super::{Models, api_key, choose, ledger};
use crate::meaning::Embedding;

/// sqlite-vec takes no more.
const MAX_DIMENSIONS: usize = 8192;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EmbedderKind {
    #[default]
    Builtin,
    /// Any server that speaks OpenAI's embeddings API.
    Openai,
    Fastembed,
}

/// `[embedding]` in the user's settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EmbeddingSettings {
    pub provider: EmbedderKind,
    pub base_url: String,
    pub model: String,
    pub api_key_env: Option<String>,
    /// For fastembed: the model's folder, and the ONNX Runtime library.
    pub folder: Option<PathBuf>,
    pub runtime: Option<PathBuf>,
    /// An index is opened before any model is asked, so this is measured once and written down.
    pub dimensions: usize,
}

impl EmbeddingSettings {
    pub fn space(&self) -> Result<Embedding> {
        let Self { provider, base_url, model, folder, dimensions, .. } = self;
        let name = match provider {
            EmbedderKind::Builtin => {
                return Ok(Embedding { identity: MiniLm::IDENTITY.to_owned(), dimensions: MiniLm::DIMENSIONS });
            }
            EmbedderKind::Openai => format!("api-{}", slug(model)),
            EmbedderKind::Fastembed => "fastembed".to_owned(),
        };
        if !(1..=MAX_DIMENSIONS).contains(dimensions) {
            let message = format!("[embedding] needs its dimensions, from 1 to {MAX_DIMENSIONS}");
            return Err(Error::invalid(message, "Choose the model with `tacit model embedder`, which measures them."));
        }
        let folder = folder.as_deref().unwrap_or("".as_ref()).display();
        let digest = Digest::of(format!("{base_url} {model} {folder} {dimensions}")).short();
        Ok(Embedding { identity: format!("{name}-{digest}"), dimensions: *dimensions })
    }

    pub fn warning(&self) -> Option<String> {
        (self.provider == EmbedderKind::Openai).then(|| {
            format!(
                "Your notes, documents and code, and every search and agent prompt, are sent to {} to be embedded.",
                self.base_url
            )
        })
    }
}

pub(crate) fn embedding_settings(workdir: &Workdir) -> Result<EmbeddingSettings> {
    workdir.settings()?.section("embedding")
}

/// Tries the model on sentences of our own, and saves it if it works. Its index fills from then on.
pub fn choose_embedder(workdir: &Workdir, call: &Call, mut settings: EmbeddingSettings) -> Result<Models> {
    call.require_person("change settings")?;
    settings.folder = settings.folder.map(|folder| tacit_disk::canonical(&workdir.folder.join(folder))).transpose()?;
    // A bare name is for the system to find among its libraries.
    settings.runtime =
        settings.runtime.map(|typed| tacit_disk::canonical(&workdir.folder.join(&typed)).unwrap_or(typed));
    settings.dimensions = match settings.provider {
        EmbedderKind::Builtin => return choose::<EmbeddingSettings>(workdir, call, "embedding", None),
        EmbedderKind::Openai => {
            let key = api_key(workdir, settings.api_key_env.as_deref())?;
            ApiEmbedder::measure(&settings.base_url, &settings.model, key, &ledger(workdir), &call.cancel)?
        }
        EmbedderKind::Fastembed => fastembed(workdir, "", &settings)?.dimensions(),
    };
    start_embedder(workdir, &settings)?;
    choose(workdir, call, "embedding", Some(&settings))
}

pub(crate) fn start_embedder(workdir: &Workdir, settings: &EmbeddingSettings) -> Result<Arc<dyn Embedder>> {
    let Embedding { identity, dimensions } = settings.space()?;
    let embedder: Box<dyn Embedder> = match settings.provider {
        EmbedderKind::Builtin => return Ok(Arc::new(MiniLm::load(&workdir.environment.models)?)),
        EmbedderKind::Openai => {
            let key = api_key(workdir, settings.api_key_env.as_deref())?;
            Box::new(ApiEmbedder::new(
                &identity,
                &settings.base_url,
                &settings.model,
                dimensions,
                key,
                ledger(workdir),
            )?)
        }
        EmbedderKind::Fastembed => fastembed(workdir, &identity, settings)?,
    };
    if embedder.dimensions() != dimensions {
        return Err(Error::invalid("the embedding model has changed", "Choose it again with `tacit model embedder`."));
    }
    let file = workdir.environment.cache.join(format!("centre-1-{identity}.json"));
    let kept = fs::read(&file).ok().and_then(|json| serde_json::from_slice::<Vec<f32>>(&json).ok());
    let centre = kept.filter(|centre| centre.len() == dimensions).map_or_else(
        || {
            let centre = Centred::measure(&*embedder)?;
            tacit_disk::write_atomic(&file, &serde_json::to_vec(&centre).map_err(Error::internal)?)
                .or_log("cache a model's centre");
            Ok::<_, Error>(centre)
        },
        Ok,
    )?;
    Ok(Arc::new(Centred::new(embedder, centre, workdir.environment.cache.clone())))
}

#[cfg(feature = "fastembed")]
fn fastembed(workdir: &Workdir, identity: &str, settings: &EmbeddingSettings) -> Result<Box<dyn Embedder>> {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
    let folder =
        settings.folder.as_deref().ok_or_else(|| Error::invalid("fastembed needs a model", "Give its folder."))?;
    let library =
        settings.runtime.clone().or_else(|| workdir.environment.variable("ORT_DYLIB_PATH").map(PathBuf::from));
    let library = library.unwrap_or_else(|| format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}").into());
    Ok(Box::new(tacit_providers::FastEmbed::load(identity, folder, &library)?))
}

#[cfg(not(feature = "fastembed"))]
fn fastembed(_: &Workdir, _: &str, _: &EmbeddingSettings) -> Result<Box<dyn Embedder>> {
    let hint = "Build it with `--features fastembed`, or run `tacit model embedder builtin`.";
    Err(Error::new(Code::Unavailable, "this Tacit was built without fastembed", hint))
}

/// Gives up on a slow embedder in time for the call to answer by words.
pub struct Hurried {
    pub inner: Arc<dyn Embedder>,
    pub until: Instant,
}

impl Embedder for Hurried {
    fn identity(&self) -> &str {
        self.inner.identity()
    }

    fn dimensions(&self) -> usize {
        self.inner.dimensions()
    }

    /// Out of time it passes, and embedding the text fails for the same reason.
    fn knows(&self, writing: Writing) -> bool {
        let inner = self.inner.clone();
        within(self.until, "the embedder", move || Ok(inner.knows(writing))).unwrap_or(true)
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let (inner, text) = (self.inner.clone(), text.to_owned());
        within(self.until, "the embedder", move || inner.embed(&text))
    }
}

/// Stops waiting for `work` at `until`. It then runs on to its end, unheard.
pub(crate) fn within<T: Send + 'static>(
    until: Instant,
    who: &str,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()).ok());
    let late =
        |_| Error::new(Code::Timeout, format!("{who} did not answer in time"), "Try again, or choose a faster one.");
    receiver.recv_timeout(until.saturating_duration_since(Instant::now())).map_err(late)?
}
