//! Finds what is wrong in the settings files. An unknown key does no harm by itself, but a mistyped one does nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use tacit_codemap::IndexSettings;
use tacit_kinds::{contexts::Automation, sessions::Keeping};
use tacit_knowledge::{
    models::{DeciderSettings, EmbeddingSettings},
    records::AgentSettings,
};
use tacit_model::{Disclosure, Result};
use tacit_project::{
    Workdir,
    settings::{FILE, Settings, malformed},
};
use tacit_providers::chat::ChatSettings;
use tacit_recall::{brief::BriefSettings, recall::RecallSettings};

use crate::distill::Background;

#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(dead_code, reason = "only the keys and their types count")]
struct UserFile {
    pub format: u32,
    pub name: String,
    pub profile: String,
    pub profiles: BTreeMap<String, UserFile>,
    pub agents: AgentSettings,
    automations: BTreeMap<String, Automation>,
    background: Background,
    brief: BriefSettings,
    chat: ChatSettings,
    chats: Keeping,
    decider: DeciderSettings,
    pub disclose: Disclosure,
    embedding: EmbeddingSettings,
    recall: RecallSettings,
}

#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(dead_code, reason = "only the keys and their types count")]
struct ProjectFile {
    pub format: u32,
    automations: BTreeMap<String, Automation>,
    pub disclose: Disclosure,
    index: IndexSettings,
}

/// A sentence for each key that nothing reads, and for a file that cannot be read.
pub fn settings_faults(workdir: &Workdir) -> Vec<String> {
    let mut found = faults::<UserFile>(Settings::read(&workdir.environment.home.join(FILE)));
    found.extend(workdir.project().into_iter().flat_map(|project| faults::<ProjectFile>(project.settings())));
    found
}

fn faults<File: DeserializeOwned>(settings: Result<Settings>) -> Vec<String> {
    let Settings { path, tables } = match settings {
        Ok(settings) => settings,
        Err(cause) => return vec![cause.message],
    };
    let mut found = Vec::new();
    // Table by table, so that an error names its table and hides no other.
    for (name, value) in tables {
        let unknown = |key: serde_ignored::Path<'_>| found.push(format!("`{key}` in {} is no setting", path.display()));
        let read: Result<File, _> = serde_ignored::deserialize(json!({&name: value}), unknown);
        found.extend(read.err().map(|cause| malformed(&path, &format!("in `{name}`: {cause}")).message));
    }
    found.iter().map(|fault| tacit_text::secrets::redact(fault).into_owned()).collect()
}
