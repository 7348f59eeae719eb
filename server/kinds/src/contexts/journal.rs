//! Journals: contexts that only grow, with a file for each entry so that branches merge.

use jiff::Timestamp;
use serde::Deserialize;
use tacit_disk::Stamp;
use tacit_knowledge::{
    Catalog,
    catalog::Located,
    records::{self, allow_secrets, refuse_secrets},
};
use tacit_model::{Actor, Error, Folder, Id, Item, Purpose, Result, Signature, Status, View};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_text::{FrontMatter, Value, slug, title_from};

use super::{
    JOURNAL,
    describe::{TYPE, context_body, line_within},
    locate_context,
    reader::Contexts,
};
use crate::{fields::clean_tags, guidance};

/// Keys of an entry's front matter. `journal` tells an entry whose journal was deleted from a note made by hand.
pub(super) const JOURNAL_KEY: &str = "journal";

pub(super) const SOURCE: &str = "source";

pub(super) const SOURCE_REF: &str = "source_ref";

const TITLE_CHARS: usize = 200;

const LABEL_CHARS: usize = 100;

/// Room for a URL.
const REFERENCE_CHARS: usize = 2000;

const DEFAULT_TYPE: &str = "note";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AppendToJournal {
    /// The journal's name, id or address.
    pub name: String,
    pub text: String,
    /// By default, taken from the text.
    pub title: Option<String>,
    /// Any word, such as `incident`.
    #[serde(rename = "type")]
    pub entry_type: Option<String>,
    pub tags: Vec<String>,
    /// Where it comes from, such as `pager`.
    pub source: Option<String>,
    /// Which thing there, such as a ticket's number or a URL.
    pub source_ref: Option<String>,
    pub allow_secret: bool,
}

/// An agent may append too. Its entries are labelled as its own.
pub fn append_to_journal(catalog: &Catalog, call: &Call, request: AppendToJournal) -> Result<Item> {
    let (body, tags) = (context_body(&request.text)?, clean_tags(&request.tags));
    let line = |key, text: &Option<String>, most| line_within(key, text.as_deref().unwrap_or(""), most);
    let title = line("title", &request.title, TITLE_CHARS)?.unwrap_or_else(|| title_from(&body));
    let lines = [
        (TYPE, line(TYPE, &request.entry_type, LABEL_CHARS)?.or(Some(DEFAULT_TYPE.to_owned()))),
        ("title", Some(title.clone())),
        (SOURCE, line(SOURCE, &request.source, LABEL_CHARS)?),
        (SOURCE_REF, line(SOURCE_REF, &request.source_ref, REFERENCE_CHARS)?),
    ];
    let lines = || lines.iter().filter_map(|(key, text)| Some((*key, text.as_deref()?)));
    let texts =
        [("text", body.as_str())].into_iter().chain(lines()).chain(tags.iter().map(|tag| ("tag", tag.as_str())));
    refuse_secrets(call, request.allow_secret, texts)?;

    let journal = locate_context(catalog, call, &request.name)?;
    let name = journal.entry.place.name();
    if journal.entry.kind != JOURNAL {
        let hint = "A document is replaced with `tacit context edit`. `tacit context add --journal` starts a journal.";
        return Err(Error::invalid(format!("{name} is not a journal"), hint));
    }
    if journal.entry.status == Some(Status::Deprecated) {
        let hint = format!("Bring it back with `tacit context approve {name}`.");
        return Err(Error::invalid(format!("the journal {name} is deprecated"), hint));
    }

    let (id, now) = (Id::random()?, Timestamp::now());
    let mut front = FrontMatter::with_body(&body);
    lines().for_each(|(key, text)| front.set(key, Value::text(text)));
    front.set("id", Value::text(&id));
    if journal.store.shelf.stamp(&journal.file) != Stamp::MISSING {
        front.set(JOURNAL_KEY, Value::text(name));
    }
    if !tags.is_empty() {
        front.set("tags", Value::texts(&tags));
    }
    if records::writes_drafts(catalog, call)? {
        front.set("status", Value::text(Status::Draft));
    }
    allow_secrets(call, request.allow_secret, &mut front);
    // To the millisecond, since a script appends several entries in a second and their order matters.
    let at = Value::literal(format!("{now:.3}"));
    front.set("generated", Value::map([("by", Some(Value::text(catalog.signature(call).by))), ("at", Some(at))]));
    let file = journal.file.parent().join(&format!("{}-{}~{id}.md", now.strftime("%Y-%m-%d"), slug(&title)))?;
    Ok(judgement::item(catalog, call, &records::create_record(catalog, call, &journal.store, &Contexts, file, &front)?))
}

/// With their texts, oldest first.
pub fn journal_entries(catalog: &Catalog, call: &Call, view: &View, journal: &Located) -> Result<Vec<Located>> {
    let indexed = catalog.entries_in(call, view, std::slice::from_ref(&journal.store), &journal.entry.place)?;
    let mut entries: Vec<Located> = indexed.iter().filter_map(|entry| entry.reread(view)).collect();
    entries.sort_by(|a, b| (a.entry.generated.at, &a.file).cmp(&(b.entry.generated.at, &b.file)));
    Ok(entries)
}

/// An entry's text, with a journal's entries or an instruction file's imports below it.
pub fn whole_text(catalog: &Catalog, call: &Call, purpose: Purpose, located: &Located) -> Result<String> {
    let entry = &located.entry;
    match entry.standing.folder {
        Folder::Instructions => return Ok(guidance::with_imports(located)),
        Folder::Contexts if entry.kind == JOURNAL => {}
        _ => return Ok(entry.text.clone()),
    }
    let introduction = Some(entry.text.clone()).filter(|text| *text != entry.title);
    let entries = journal_entries(catalog, call, &catalog.view(call, purpose)?, located)?;
    let entries = entries
        .iter()
        .map(|entry| entry_text(&judgement::item(catalog, call, entry), &entry.entry.generated, &entry.entry.text));
    Ok(introduction.into_iter().chain(entries).collect::<Vec<_>>().join("\n\n"))
}

/// What an agent wrote is quoted, so that it cannot pass for a person's entry.
fn entry_text(item: &Item, generated: &Signature, text: &str) -> String {
    let stated = item.details.journal_entry().cloned().unwrap_or_default();
    let source = [stated.source, stated.source_ref].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let notes = [
        stated.entry_type.filter(|name| name != DEFAULT_TYPE),
        Some(item.byline()),
        (!source.is_empty()).then(|| format!("from {source}")),
        (!item.tags.is_empty()).then(|| format!("tags {}", item.tags.join(", "))),
    ];
    let text = match generated.by {
        Actor::Agent(_) | Actor::Extraction(_) => {
            text.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
        }
        Actor::Person(_) | Actor::Unknown => text.to_owned(),
    };
    format!("## {}\n({})\n\n{text}", item.title, notes.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
