//! The optional decider: a local cross-encoder that reorders what passed recall's bar, and may veto it.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tacit_model::{Code, Error, Result};
use tacit_project::{Call, Workdir, locked};
use tacit_providers::{CrossEncoder, fetch_repository};

use super::{Models, choose, embedder::within, hub};
use crate::Catalog;

/// `[decider]` in the user's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeciderSettings {
    /// Holds the model. Without it there is no decider.
    pub folder: Option<PathBuf>,
    /// An item that the model scores lower than this is left out.
    pub veto_below: f64,
    /// After this long the rules decide alone.
    pub stage_ms: u64,
}

impl Default for DeciderSettings {
    fn default() -> Self {
        // The MS MARCO models give about -11 to a passage on another topic.
        Self { folder: None, veto_below: -10.0, stage_ms: 1500 }
    }
}

/// The model that is loaded, and its folder.
#[derive(Clone, Default)]
pub struct Decider(Arc<Mutex<Option<Loaded>>>);

type Loaded = (PathBuf, Arc<CrossEncoder>);

impl Decider {
    fn load(&self, folder: PathBuf) -> Result<Arc<CrossEncoder>> {
        let mut slot = locked(&self.0);
        let loaded = match slot.take().filter(|(loaded, _)| *loaded == folder) {
            Some(loaded) => loaded,
            None => (folder.clone(), Arc::new(CrossEncoder::load(&folder)?)),
        };
        Ok(slot.insert(loaded).1.clone())
    }
}

pub fn decider_settings(workdir: &Workdir) -> Result<Option<DeciderSettings>> {
    Ok(Some(workdir.settings()?.section::<DeciderSettings>("decider")?).filter(|settings| settings.folder.is_some()))
}

/// `source` is a folder, or a repository on the hub such as `owner/name`, which is downloaded now.
pub fn choose_decider(workdir: &Workdir, call: &Call, source: Option<&str>, veto_below: Option<f64>) -> Result<Models> {
    call.require_person("change settings")?;
    let Some(source) = source else { return choose::<DeciderSettings>(workdir, call, "decider", None) };
    let is_name = |name: &str| {
        !name.starts_with('.')
            && !name.is_empty()
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    let try_out = |folder: &Path| CrossEncoder::load(folder)?.score("Does it work?", "It works.").map(drop);
    let folder = match source.split_once('/') {
        Some((owner, name)) if is_name(owner) && is_name(name) && !workdir.folder.join(source).exists() => {
            if workdir.environment.offline {
                return Err(Error::new(
                    Code::Unavailable,
                    "TACIT_OFFLINE forbids downloads",
                    "Unset it, or give a folder.",
                ));
            }
            let folder = workdir.environment.models.join(format!("decider-{owner}--{name}"));
            fetch_repository(
                hub(workdir),
                source,
                &CrossEncoder::FILES,
                &folder,
                try_out,
                &*call.progress,
                &call.cancel,
            )?;
            folder
        }
        _ => {
            tacit_disk::canonical(&workdir.folder.join(source)).and_then(|folder| try_out(&folder).map(|()| folder))?
        }
    };
    let before = decider_settings(workdir).ok().flatten().unwrap_or_default();
    let settings =
        DeciderSettings { folder: Some(folder), veto_below: veto_below.unwrap_or(before.veto_below), ..before };
    choose(workdir, call, "decider", Some(&settings))
}

/// A score for each pair of a question and a passage, or the reason why the rules must decide.
pub fn decider_scores(
    catalog: &Catalog,
    call: &Call,
    settings: &DeciderSettings,
    pairs: Vec<(String, String)>,
) -> Result<Vec<f32>> {
    let until: Instant = call.optional_deadline(Duration::from_millis(settings.stage_ms));
    let (decider, folder) = (catalog.meaning.decider.clone(), settings.folder.clone().unwrap_or_default());
    within(until, "the decider", move || {
        let model = decider.load(folder)?;
        let scores = pairs
            .iter()
            .take_while(|_| Instant::now() < until)
            .map(|(question, passage)| model.score(question, passage));
        let scores = scores.collect::<Result<Vec<_>>>()?;
        let late =
            || Error::new(Code::Timeout, "the decider did not answer in time", "Raise stage_ms under [decider].");
        Some(scores).filter(|scores| scores.len() == pairs.len()).ok_or_else(late)
    })
}
