//! Where context files are, and the entries that they give.

use std::{collections::BTreeMap, fs};

use tacit_disk::Stamp;
use tacit_knowledge::{
    catalog::{Reader, Reading, Store, StoreKind, passages_by_heading},
    records::{read_record, record_entry},
};
use tacit_model::{
    Code, Entry, Error, Folder, Id, RelPath, Result, State,
    details::{self, ContextType, Tier},
};
use tacit_store::RecordFile;
use tacit_text::{FrontMatter, slug};

use super::{
    DOCUMENT, JOURNAL, JOURNAL_ENTRY,
    describe::{BODY_CHARS, PARENT, TAXONOMY, TIER, TYPE},
    journal::{JOURNAL_KEY, SOURCE, SOURCE_REF},
    name::ContextName,
};

/// In a journal's folder, the file with its title, tier and status. Every other file there is an entry.
const HEAD: &str = "journal.md";

const EXTENSIONS: [&str; 2] = ["md", "markdown"];

pub struct Contexts;

impl Contexts {
    pub(super) fn document_file(store: &Store, name: &ContextName) -> Result<RelPath> {
        store.shelf.own(&format!("{}.md", name.place()))
    }

    pub(super) fn head_file(store: &Store, name: &ContextName) -> Result<RelPath> {
        store.shelf.own(name.place().as_str())?.join(HEAD)
    }

    pub fn files_in(store: &Store, folder: &RelPath) -> Vec<(RelPath, Stamp)> {
        store.shelf.files(folder, &EXTENSIONS)
    }

    /// What stands in for the head of a journal that someone made by hand as a folder of notes.
    pub(super) fn implied_head(head: &RelPath) -> String {
        let name = slug(head.parent().name());
        format!("---\nid: {}\ntitle: \"{name}\"\n---\n", Id::derived(head.as_str()))
    }

    fn top(store: &Store) -> RelPath {
        store.shelf.own(&Folder::Contexts.to_string()).unwrap_or_default()
    }

    /// The head of the journal that a file lies in, if it lies in one.
    fn head_of(store: &Store, file: &RelPath) -> Option<RelPath> {
        let top = Self::top(store);
        let mut below = file.parts().skip(top.parts().count());
        let folder = below.next().filter(|_| below.next().is_some())?;
        top.join(folder).and_then(|folder| folder.join(HEAD)).ok()
    }
}

impl Reader for Contexts {
    fn name(&self) -> &'static str {
        "contexts"
    }

    fn serves(&self, store: StoreKind) -> bool {
        store != StoreKind::History
    }

    /// An entry takes its state and tier from its journal's head, so its stamp covers both files.
    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)> {
        let mut stamped = Vec::new();
        let mut journals = BTreeMap::<RelPath, Vec<(RelPath, Stamp)>>::new();
        for (file, stamp) in Self::files_in(store, &Self::top(store)) {
            match Self::head_of(store, &file) {
                Some(head) => journals.entry(head).or_default().push((file, stamp)),
                None => stamped.push((file, stamp)),
            }
        }
        for (head, mut files) in journals {
            files.retain(|(file, _)| *file != head);
            let namesake =
                format!("{}.md", head.parent()).parse().map_or(Stamp::MISSING, |file| store.shelf.stamp(&file));
            let own = store.shelf.stamp(&head);
            let shared = Stamp::of_all([own, namesake]);
            let implied_by = files.iter().map(|(_, stamp)| *stamp).filter(|_| own == Stamp::MISSING);
            stamped.push((head, Stamp::of_all(implied_by.chain([shared]))));
            stamped.extend(files.into_iter().map(|(file, stamp)| (file, Stamp::of_all([stamp, shared]))));
        }
        stamped
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        let top = Self::top(store);
        let listing = tacit_disk::confined(store.shelf.base(), &top).ok().and_then(|folder| fs::read_dir(folder).ok());
        let mut watched: Vec<RelPath> = listing
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|child| top.join(child.file_name().to_str()?).ok())
            .collect();
        watched.sort();
        watched.push(top);
        watched
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let Some(head) = Self::head_of(store, file) else { return read_context(store, file, file.stem(), DOCUMENT) };
        let has_head = store.shelf.stamp(&head) != Stamp::MISSING;
        if *file == head {
            // What is left of a deleted journal after a merge must not come back as an approved one.
            let is_by_hand =
                |(entry, _): &(RelPath, Stamp)| store.shelf.text(entry).is_ok_and(|text| !names_journal(&text));
            let exists = has_head || Self::files_in(store, &head.parent()).iter().any(is_by_hand);
            return if exists { read_journal(store, &head) } else { Ok(Reading::default()) };
        }
        if !has_head && names_journal(&store.shelf.text(file)?) {
            let hint = format!("Delete this entry too, or bring {head} back.");
            return Err(Error::new(Code::Malformed, "is an entry of a journal that was deleted", hint));
        }
        // What is wrong with the head is said once, of the head.
        match read_journal(store, &head).unwrap_or_default().entries.pop() {
            Some(journal) => read_record(store, file, |parsed| journal_entry(store, file, parsed, &journal)),
            None => Ok(Reading::default()),
        }
    }
}

/// The head that must be there before `text` can be written back to `file`. Fails if another context has taken the name.
pub(crate) fn missing_journal(store: &Store, file: &RelPath, text: &str) -> Result<Option<RelPath>> {
    if !file.is_within(&Contexts::top(store)) {
        return Ok(None);
    }
    let (head, exists) = (Contexts::head_of(store, file), |file: &RelPath| store.shelf.stamp(file) != Stamp::MISSING);
    let is_taken = match &head {
        Some(head) => exists(&format!("{}.md", head.parent()).parse()?),
        None => !Contexts::files_in(store, &file.parent().join(file.stem())?).is_empty(),
    };
    if is_taken {
        let hint = "Delete that one first, or copy the text from `tacit note history`.";
        return Err(Error::new(Code::Conflict, "another context has taken its name", hint));
    }
    Ok(head.filter(|head| head != file && !exists(head) && names_journal(text)))
}

fn names_journal(entry: &str) -> bool {
    FrontMatter::parse(entry).get(JOURNAL_KEY).is_some()
}

fn read_journal(store: &Store, head: &RelPath) -> Result<Reading> {
    let folder = head.parent();
    if store.shelf.stamp(&format!("{folder}.md").parse()?) != Stamp::MISSING {
        return Err(Error::new(Code::Malformed, format!("has the same name as {folder}.md"), "Rename one of them."));
    }
    if store.shelf.stamp(head) != Stamp::MISSING {
        return read_context(store, head, folder.name(), JOURNAL);
    }
    let implied =
        RecordFile::parse(head, &Contexts::implied_head(head)).map_err(|flaw| Error::internal(flaw.message))?;
    let entry = context_entry(store, &folder, folder.name(), JOURNAL, &implied, &mut Vec::new())?;
    Ok(Reading { entries: vec![entry], problems: Vec::new() })
}

fn read_context(store: &Store, file: &RelPath, name: &str, kind: &str) -> Result<Reading> {
    let mut faults = Vec::new();
    let mut reading = read_record(store, file, |parsed| {
        faults.clear();
        context_entry(store, file, name, kind, parsed, &mut faults)
    })?;
    reading.problems.extend(faults.iter().map(|(line, fault)| store.problem(file, *line, &fault.message, &fault.hint)));
    Ok(reading)
}

/// `faults` gets the fields that were passed over, each with its line.
fn context_entry(
    store: &Store,
    file: &RelPath,
    name: &str,
    kind: &str,
    parsed: &RecordFile,
    faults: &mut Vec<(Option<u32>, Error)>,
) -> Result<Entry> {
    let RecordFile { record, front, .. } = parsed;
    let mut entry = record_entry(record, Folder::Contexts, store.scope(), ContextName::loosely(name)?.place(), kind);
    let mut fault = |key: &str, cause: Error| faults.push((front.line_of(key), cause));
    let tier = front.str(TIER).and_then(|tier| tier.parse::<Tier>().map_err(|cause| fault(TIER, cause)).ok());
    let named = front.str(TYPE).filter(|name| ![DOCUMENT, JOURNAL].iter().any(|kind| kind.eq_ignore_ascii_case(name)));
    let named = named.and_then(|name| name.parse::<ContextType>().map_err(|cause| fault(TYPE, cause)).ok());
    let parent =
        front.str(PARENT).and_then(|name| ContextName::loosely(name).map_err(|cause| fault(PARENT, cause)).ok());
    if record.body.chars().count() > BODY_CHARS {
        let message = format!("has more than the {BODY_CHARS} characters that a context may hold");
        fault("", Error::invalid(message, "Split it into several contexts under one parent."));
    }

    let tier = tier.unwrap_or_default();
    entry.details = details::Context {
        tier,
        context_type: named.unwrap_or_default(),
        taxonomy: front.str(TAXONOMY).map(str::to_owned),
        parent: parent.map(|name| name.to_string()),
    }
    .into();
    if entry.standing.state == State::Deprecated {
        entry.standing.state = State::Retired;
    }
    // A journal's head has nothing to recall unless it has a text of its own.
    entry.standing.recallable = tier == Tier::WhenRelevant && (kind == DOCUMENT || !record.body.is_empty());
    entry.pinned = false;
    entry.path = store.checkout_path(file);
    entry.passages = passages_by_heading(&entry.text);
    Ok(entry)
}

fn journal_entry(store: &Store, file: &RelPath, parsed: &RecordFile, journal: &Entry) -> Result<Entry> {
    let record = &parsed.record;
    let place = journal.place.join(&format!("{}~{}", slug(&record.title), record.id))?;
    let mut entry = record_entry(record, Folder::Contexts, store.scope(), place, JOURNAL_ENTRY);
    entry.standing.state = match (journal.standing.state, entry.standing.state) {
        (_, State::Deprecated) => State::Retired,
        (State::Live, own) => own,
        (inherited, _) => inherited,
    };
    entry.standing.recallable = Tier::of(journal) == Tier::WhenRelevant;
    entry.pinned = false;
    entry.path = store.checkout_path(file);
    entry.passages = passages_by_heading(&entry.text);
    let [entry_type, source, source_ref] =
        [TYPE, SOURCE, SOURCE_REF].map(|key| parsed.front.str(key).map(str::to_owned));
    entry.details =
        details::JournalEntry { journal: journal.place.name().to_owned(), entry_type, source, source_ref }.into();
    Ok(entry)
}
