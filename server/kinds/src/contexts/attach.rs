//! Chats and automations refer to contexts by name, so that each run loads the text as it is then.

use std::{collections::BTreeMap, fmt, fs, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Catalog, catalog::Store};
use tacit_model::{Code, Digest, Error, Item, OrLog, Purpose, Result, State};
use tacit_project::{
    Call, Workdir,
    settings::{self, Settings},
};
use toml_edit::{Array, DocumentMut, Table};

use super::{JOURNAL_ENTRY, journal::whole_text, locate_context, name::ContextName};

/// The most that an attached context's text may have, since every run of its chat or automation pays for it.
const MOST_BYTES: usize = 16 * 1024;

/// A chat that has not run for this long has ended. Saved chats are kept as long.
const CHAT_LASTS: Duration = Duration::from_secs(90 * 24 * 3600);

const PATIENCE: Duration = Duration::from_secs(2);

const AUTOMATIONS: &str = "automations";

const CONTEXTS: &str = "contexts";

/// What contexts are attached to. An agent is neither.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Holder {
    /// By its host's id for it. Kept privately.
    Chat(String),
    /// By the name that its runs give in `TACIT_AUTOMATION`. Kept in the project's settings, so that CI has it.
    Automation(String),
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chat(id) => write!(f, "chat {id}"),
            Self::Automation(name) => write!(f, "automation {name}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AttachmentState {
    Approved,
    /// These three are skipped by a run. To an agent, all three are `Deleted`.
    Draft,
    Deprecated,
    Deleted,
}

impl fmt::Display for AttachmentState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Attachment {
    pub name: String,
    pub state: AttachmentState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<Item>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Attachments {
    #[serde(flatten)]
    pub holder: Holder,
    pub contexts: Vec<Attachment>,
}

/// One `[automations.<name>]` table.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Automation {
    contexts: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct ChatFile {
    pub chat: String,
    contexts: Vec<String>,
}

pub fn attach_contexts(catalog: &Catalog, call: &Call, holder: &Holder, references: &[String]) -> Result<Attachments> {
    call.require_person("attach a context")?;
    let names = references.iter().map(|reference| attachable(catalog, call, reference)).collect::<Result<Vec<_>>>()?;
    change_attached(catalog, call, holder, |attached| {
        for name in names {
            if !attached.contains(&name) {
                attached.push(name);
            }
        }
        Ok(())
    })
}

/// A deleted context is detached by its name like any other.
pub fn detach_contexts(catalog: &Catalog, call: &Call, holder: &Holder, names: &[String]) -> Result<Attachments> {
    call.require_person("detach a context")?;
    change_attached(catalog, call, holder, |attached| {
        if let Some(name) = names.iter().find(|name| !attached.contains(name)) {
            let hint = "`tacit context attached` shows what is.";
            return Err(Error::new(Code::NotFound, format!("{name} is not attached to {holder}"), hint));
        }
        attached.retain(|name| !names.contains(name));
        Ok(())
    })
}

pub fn attachments(catalog: &Catalog, call: &Call, holder: &Holder) -> Result<Attachments> {
    let all = super::contexts(catalog, call)?;
    let attachment = |name: String| {
        let item = all.iter().find(|item| item.address.place.name() == name).cloned();
        let state = match item.as_ref().and_then(|item| item.state) {
            None => AttachmentState::Deleted,
            Some(State::Live) => AttachmentState::Approved,
            Some(State::Draft | State::Disputed) => AttachmentState::Draft,
            Some(State::Retired | State::Deprecated | State::Forgotten) => AttachmentState::Deprecated,
        };
        Attachment { name, state, item }
    };
    Ok(Attachments {
        holder: holder.clone(),
        contexts: attached(catalog, holder)?.into_iter().map(attachment).collect(),
    })
}

/// Of every automation, and for a person of every chat that has any.
pub fn all_attachments(catalog: &Catalog, call: &Call) -> Result<Vec<Attachments>> {
    let automations = self::automations(catalog)?.into_keys().map(Holder::Automation);
    let mut chats: Vec<String> = chat_files(catalog).iter().map(|file| read_chat(file).chat).collect();
    chats.retain(|chat| call.viewer.is_person() && !chat.is_empty());
    chats.sort();
    automations.chain(chats.into_iter().map(Holder::Chat)).map(|holder| attachments(catalog, call, &holder)).collect()
}

/// Notes that a chat ran, which keeps its attachments from ending.
pub fn renew_attachments(catalog: &Catalog, chat: &str) {
    let file = fs::File::options().append(true).open(chat_file(&catalog.own.private, chat));
    file.and_then(|file| file.set_modified(std::time::SystemTime::now())).or_log("mark attachments as in use");
}

/// The name to keep for a context that may be attached.
fn attachable(catalog: &Catalog, call: &Call, reference: &str) -> Result<String> {
    let located = locate_context(catalog, call, reference)?;
    let name = located.entry.place.name();
    let by_name = name.parse::<ContextName>().and_then(|name| catalog.locate(call, name.place().as_str()));
    if located.entry.kind == JOURNAL_ENTRY || !by_name.is_ok_and(|found| found.entry.id == located.entry.id) {
        let hint = "Attach a whole context that `tacit context list` shows here.";
        return Err(Error::invalid(format!("{reference} has no name that a run here would find it by"), hint));
    }
    if located.entry.standing.state != State::Live {
        let message = format!("{name} is not approved, and only approved contexts reach an agent");
        return Err(Error::invalid(message, format!("Run `tacit context approve {name}` first.")));
    }
    match whole_text(catalog, call, Purpose::Brief, &located)?.len() {
        bytes if bytes > MOST_BYTES => Err(Error::new(
            Code::TooLarge,
            format!("{name} has {} KB, and an attached context may have 16", bytes.div_ceil(1024)),
            "Attach a shorter one. At tier 2, the relevant part of this one is recalled.",
        )),
        _ => Ok(name.to_owned()),
    }
}

fn attached(catalog: &Catalog, holder: &Holder) -> Result<Vec<String>> {
    Ok(match holder {
        Holder::Chat(chat) => read_chat(&chat_file(&catalog.own.private, chat)).contexts,
        Holder::Automation(name) => automations(catalog)?.remove(name).unwrap_or_default().contexts,
    })
}

fn automations(workdir: &Workdir) -> Result<BTreeMap<String, Automation>> {
    let settings: Settings = workdir.project().map_or_else(|| workdir.settings(), |project| project.settings())?;
    settings.section(AUTOMATIONS)
}

fn change_attached(
    catalog: &Catalog,
    call: &Call,
    holder: &Holder,
    change: impl FnOnce(&mut Vec<String>) -> Result<()>,
) -> Result<Attachments> {
    let (Holder::Chat(name) | Holder::Automation(name)) = holder;
    if name.trim().is_empty() {
        return Err(Error::invalid("a chat or an automation needs a name", "Give --chat ID or --automation NAME."));
    }
    // Called under the lock, so that two changes at once both count.
    let changed = || attached(catalog, holder).and_then(|mut names| change(&mut names).map(|()| names));
    match (holder, catalog.project()) {
        (Holder::Chat(chat), _) => {
            settings::refuse_newer_home(catalog)?;
            let file = chat_file(&catalog.own.private, chat);
            let _turn = tacit_disk::Lock::acquire(&file.with_file_name("write.lock"), PATIENCE)?;
            let contexts = changed()?;
            if contexts.is_empty() {
                tacit_disk::remove(&file)?;
            } else {
                let json = serde_json::to_vec(&ChatFile { chat: chat.clone(), contexts }).map_err(Error::internal)?;
                tacit_disk::write_atomic(&file, &json)?;
            }
        }
        (_, Some(project)) => project.edit_settings(call, |settings| set_automation(settings, name, &changed()?))?,
        (_, None) => settings::edit_settings(catalog, call, |settings| set_automation(settings, name, &changed()?))?,
    }
    attachments(catalog, call, holder)
}

fn chat_files(catalog: &Catalog) -> Vec<PathBuf> {
    let files =
        fs::read_dir(chats_folder(&catalog.own.private)).into_iter().flatten().flatten().map(|file| file.path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "json")).collect()
}

fn chats_folder(store: &Store) -> PathBuf {
    store.shelf.base().join("attachments")
}

fn chat_file(store: &Store, chat: &str) -> PathBuf {
    chats_folder(store).join(format!("{}.json", Digest::of(chat).short()))
}

/// For a chat of this private store that is deleted or has expired.
pub(crate) fn end_attachments(store: &Store, chat: &str) -> Result<()> {
    tacit_disk::remove(&chat_file(store, chat))
}

/// Nothing, if there is no such file or its chat has ended.
fn read_chat(file: &std::path::Path) -> ChatFile {
    let age = file.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| at.elapsed().ok());
    if age.is_some_and(|age| age > CHAT_LASTS) {
        fs::remove_file(file).or_log("remove old attachments");
        return ChatFile::default();
    }
    fs::read(file).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

fn set_automation(settings: &mut DocumentMut, name: &str, contexts: &[String]) -> Result<()> {
    let not_a_table =
        || Error::new(Code::Malformed, "`automations` in config.toml is not a table", "Correct that file.");
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let all = settings.entry(AUTOMATIONS).or_insert(implicit.into()).as_table_like_mut().ok_or_else(not_a_table)?;
    let one = all.entry(name).or_insert(toml_edit::table()).as_table_like_mut().ok_or_else(not_a_table)?;
    if contexts.is_empty() {
        one.remove(CONTEXTS);
    } else {
        one.insert(CONTEXTS, toml_edit::value(contexts.iter().collect::<Array>()));
    }
    if one.is_empty() {
        all.remove(name);
    }
    Ok(())
}
