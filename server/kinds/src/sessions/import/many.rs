//! Imports many chats at once: all of this project's, or those in some files and folders.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    fmt,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::Serialize;
use tacit_disk::Stamp;
use tacit_extract::transcript::Transcript;
use tacit_knowledge::Catalog;
use tacit_model::{Code, Id, OrLog, Problem, Result};
use tacit_project::Call;
use tacit_text::counted;

use super::{
    Import, Indexing,
    find::{Finds, Found, problem},
    ledger::{Ledger, Outcome},
    off_notice, opencode, places, read_transcript,
};
use crate::sessions::{
    chat_id, chat_keeping, checkouts::Checkouts, files::Saved, link_chats, remove::DAY_SECONDS, written::Digester,
};

const TITLE: &str = "Importing chats";

/// After a kill, at most this many are read again.
const CHATS_A_NOTE: usize = 50;

#[derive(Clone, Debug, Default, Serialize)]
pub struct ImportedChats {
    pub imported: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// Those that may not be kept. `notice` says why.
    pub skipped: usize,
    /// The files that could not be read, or not all of them.
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

impl fmt::Display for ImportedChats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.imported + self.updated + self.unchanged + self.skipped + self.problems.len() == 0 {
            return f.write_str("Found no chat of this project.");
        }
        write!(f, "Imported {}", counted(self.imported, "chat"))?;
        let rest = [(self.updated, "updated"), (self.unchanged, "unchanged"), (self.skipped, "skipped")];
        rest.iter().filter(|(count, _)| *count > 0).try_for_each(|(count, state)| write!(f, ", {count} {state}"))?;
        match self.problems.len() {
            0 => f.write_str("."),
            files => write!(f, ". {} could not be read whole.", counted(files, "file")),
        }
    }
}

/// A chat with the transcripts of its subagents, of which only the edits are kept.
struct Chat {
    /// Its stamp stands for them too.
    found: Found,
    subagents: Vec<Found>,
}

/// How many of this project's chats `import_all_chats` would add. It reads only the start of each file, and writes nothing.
pub fn chats_to_import(catalog: &Catalog) -> usize {
    if catalog.project().is_none() {
        return 0;
    }
    let (store, oldest) = (&*catalog.own.private, oldest_kept(catalog).ok().flatten());
    let (chats, ledger) = (this_projects(catalog, &Checkouts::of(catalog)).0, Ledger::of(store));
    let is_known = |id: &Id| Saved { store, id }.exists() || Saved { store, id }.tombstone().exists();
    let is_new = |found: &&Found| match ledger.last(found) {
        Some((Outcome::Saved(id), _)) if is_known(id) => false,
        Some((Outcome::Empty | Outcome::Refused, true)) => false,
        _ => !found.chat.as_deref().is_some_and(|chat| is_known(&chat_id(chat))) && changed(found) >= oldest,
    };
    let new = chats.iter().map(|chat| &chat.found).filter(is_new);
    new.map(|found| found.chat.as_deref().ok_or(&found.file)).collect::<HashSet<_>>().len()
}

/// Finds this project's chats where each agent keeps them. Run again, it reads only what has changed.
pub fn import_all_chats(catalog: &Catalog, call: &Call) -> Result<ImportedChats> {
    call.require_person("import chats")?;
    catalog.require_project()?;
    let digester = Digester::of(catalog);
    let (chats, problems) = this_projects(catalog, &digester.checkouts);
    Run::new(catalog, call, &digester, problems, false)?.import(chats)
}

/// `paths` are transcripts, folders that hold them, or OpenCode's database.
pub fn import_chats(catalog: &Catalog, call: &Call, paths: &[PathBuf]) -> Result<ImportedChats> {
    call.require_person("import chats")?;
    let (digester, mut finds) = (Digester::of(catalog), Finds::default());
    paths.iter().for_each(|path| finds.add_named(&catalog.folder.join(path)));
    let mut chats = with_subagents(finds.chats);
    // Transcripts from another machine name only folders that are not here. Among this machine's, such a folder was
    // another project.
    let are_from_here = chats.iter().flat_map(|chat| &chat.found.folder).any(|folder| folder.is_dir());
    let (all, mut holds) = (chats.len(), holder(&digester.checkouts));
    if are_from_here && catalog.project().is_some() {
        chats.retain(|chat| chat.found.folder.as_deref().is_none_or(&mut holds));
    }
    let mut run = Run::new(catalog, call, &digester, finds.problems, true)?;
    run.elsewhere = all - chats.len();
    run.import(chats)
}

fn holder(checkouts: &Checkouts) -> impl FnMut(&Path) -> bool {
    let mut known: HashMap<PathBuf, bool> = HashMap::new();
    move |folder| *known.entry(folder.to_owned()).or_insert_with(|| checkouts.hold(folder))
}

fn this_projects(catalog: &Catalog, checkouts: &Checkouts) -> (Vec<Chat>, Vec<Problem>) {
    let (mut finds, mut holds) = (Finds::default(), holder(checkouts));
    places::of_agents(&catalog.environment)
        .iter()
        .for_each(|(agent, place)| finds.add_agents(*agent, place, checkouts));
    let mut chats = with_subagents(finds.chats);
    chats.retain(|chat| chat.found.folder.as_deref().is_some_and(&mut holds));
    (chats, finds.problems)
}

/// The newest first, as they matter most to one who stops early.
fn with_subagents(found: Vec<Found>) -> Vec<Chat> {
    let (subagents, chats): (Vec<Found>, Vec<Found>) = found.into_iter().partition(|it| it.parent.is_some());
    let mut by_parent: HashMap<Option<String>, Vec<Found>> = HashMap::new();
    subagents.into_iter().for_each(|it| by_parent.entry(it.parent.clone()).or_default().push(it));
    let chat = |found: Found| {
        let mut subagents = by_parent.remove(&found.chat).unwrap_or_default();
        // They may have had subagents in turn.
        let mut next = 0;
        while let Some(name) = subagents.get(next).map(|it| it.chat.clone()) {
            subagents.extend(by_parent.remove(&name).unwrap_or_default());
            next += 1;
        }
        let stamp = Stamp::of_all(subagents.iter().chain([&found]).map(|it| it.stamp));
        Chat { found: Found { stamp, ..found }, subagents }
    };
    let mut chats: Vec<Chat> = chats.into_iter().map(chat).collect();
    chats.sort_by_cached_key(|chat| Reverse(changed(&chat.found)));
    // The files of one chat must come in the order that they were written.
    let mut places: HashMap<String, Vec<usize>> = HashMap::new();
    for (place, chat) in chats.iter().enumerate() {
        chat.found.chat.iter().for_each(|name| places.entry(name.clone()).or_default().push(place));
    }
    for places in places.values() {
        places.iter().zip(places.iter().rev()).take(places.len() / 2).for_each(|(a, b)| chats.swap(*a, *b));
    }
    chats
}

fn changed(found: &Found) -> Option<Timestamp> {
    found.file.metadata().and_then(|file| file.modified()).ok()?.try_into().ok()
}

/// By `keep_days`.
fn oldest_kept(catalog: &Catalog) -> Result<Option<Timestamp>> {
    let seconds = i64::from(chat_keeping(catalog)?.keep_days) * DAY_SECONDS as i64;
    Ok(Timestamp::from_second(Timestamp::now().as_second() - seconds).ok().filter(|_| seconds > 0))
}

fn read(found: &Found) -> Result<Transcript> {
    let mut transcript = if found.is_in_database { opencode::read(found) } else { read_transcript(&found.file) }?;
    transcript.folder = transcript.folder.or(found.folder.clone());
    Ok(transcript)
}

struct Run<'a> {
    catalog: &'a Catalog,
    call: &'a Call,
    digester: &'a Digester<'a>,
    indexing: Indexing<'a>,
    /// Whether a person named the files, whose chats then never expire.
    are_named: bool,
    oldest: Option<Timestamp>,
    done: ImportedChats,
    /// Chats that were skipped, by the reason.
    deleted: usize,
    elsewhere: usize,
    expired: usize,
    /// Prompts that were left out, as sync was off.
    private: usize,
}

impl<'a> Run<'a> {
    fn new(
        catalog: &'a Catalog,
        call: &'a Call,
        digester: &'a Digester<'a>,
        problems: Vec<Problem>,
        are_named: bool,
    ) -> Result<Self> {
        catalog.settings()?.require_known_format()?;
        let (indexing, oldest) = (Indexing::of(catalog, call), oldest_kept(catalog)?.filter(|_| !are_named));
        let (done, [deleted, elsewhere, expired, private]) = (ImportedChats { problems, ..Default::default() }, [0; 4]);
        Ok(Self { catalog, call, digester, indexing, are_named, oldest, done, deleted, elsewhere, expired, private })
    }

    fn import(mut self, chats: Vec<Chat>) -> Result<ImportedChats> {
        let mut ledger = Ledger::of(&self.catalog.own.private);
        let outcome = chats.iter().enumerate().try_for_each(|(done, chat)| {
            self.call.check()?;
            self.call.progress.count(TITLE, done, chats.len());
            if !self.is_as_it_was(&ledger, &chat.found) {
                ledger.note(&chat.found, self.import_one(chat)?);
                if (done + 1).is_multiple_of(CHATS_A_NOTE) {
                    ledger.keep();
                }
            }
            Ok(())
        });
        self.indexing.flush();
        ledger.keep();
        self.call.progress.count(TITLE, chats.len(), chats.len());
        outcome?;
        link_chats(self.catalog, self.call).or_log("link chats to code");

        let reasons = [
            (self.deleted, "that you deleted"),
            (self.elsewhere, "of other projects"),
            (self.expired, "older than `keep_days`"),
        ];
        let skipped = reasons.iter().filter(|(count, _)| *count > 0);
        let skipped: Vec<String> = skipped.map(|(count, why)| format!("{} {why}", counted(*count, "chat"))).collect();
        let skipped = (!skipped.is_empty())
            .then(|| format!("Skipped: {}. To bring one in, import its file alone.", skipped.join(", ")));
        let notice = skipped.into_iter().chain(off_notice(self.private)).reduce(|a, b| format!("{a} {b}"));
        let skipped = self.done.skipped + self.deleted + self.elsewhere + self.expired;
        Ok(ImportedChats { skipped, notice, ..self.done })
    }

    /// Counts it, if so.
    fn is_as_it_was(&mut self, ledger: &Ledger, found: &Found) -> bool {
        let store = &*self.catalog.own.private;
        match ledger.last(found) {
            Some((Outcome::Saved(id), _)) if Saved { store, id }.tombstone().exists() => self.deleted += 1,
            Some((Outcome::Saved(id), true))
                if Saved { store, id }.header().is_ok_and(|it| it.has_edits && (it.imported || !self.are_named)) =>
            {
                self.done.unchanged += 1;
            }
            Some((Outcome::Empty, true)) => {}
            _ => return false,
        }
        true
    }

    /// It fails only if chats cannot be saved at all, as on a full disk.
    fn import_one(&mut self, Chat { found, subagents }: &Chat) -> Result<Outcome> {
        let is_blank = || found.file.metadata().is_ok_and(|file| file.len() == 0);
        let mut transcript = match read(found) {
            Ok(transcript) if !transcript.turns.is_empty() => transcript,
            Err(cause) if cause.code != Code::NoText && !is_blank() => {
                self.done.problems.push(problem(&found.file, cause));
                return Ok(Outcome::Refused);
            }
            _ => return Ok(Outcome::Empty),
        };
        for subagent in subagents {
            match read(subagent) {
                Ok(subagent) => transcript.adopt(subagent),
                Err(cause) if cause.code == Code::NoText => {}
                Err(cause) => self.done.problems.push(problem(&subagent.file, cause)),
            }
        }
        let read = Import::of(self.catalog, self.digester, transcript, &found.file)?;
        let id = chat_id(&read.name);
        let saved = Saved { store: &self.catalog.own.private, id: &id };
        let was_there = saved.exists();
        if saved.tombstone().exists() {
            self.deleted += 1;
            return Ok(Outcome::Saved(id));
        }
        if read.ended < self.oldest && !was_there {
            self.expired += 1;
            return Ok(Outcome::Refused);
        }
        self.private += read.private;
        if read.turns.is_empty() {
            self.done.skipped += 1;
            return Ok(Outcome::Refused);
        }
        self.done.problems.extend(damage(found, &read.transcript.damaged));
        let count = match read.save(self.catalog, &mut self.indexing, self.are_named) {
            Ok(_) if !was_there => &mut self.done.imported,
            Ok((_, true)) => &mut self.done.updated,
            Ok((_, false)) => &mut self.done.unchanged,
            Err(cause) if matches!(cause.code, Code::Io | Code::ReadOnly) => return Err(cause),
            Err(cause) => {
                self.done.problems.push(problem(&found.file, cause));
                return Ok(Outcome::Refused);
            }
        };
        *count += 1;
        Ok(Outcome::Saved(id))
    }
}

fn damage(found: &Found, damaged: &[usize]) -> Option<Problem> {
    let (first, unit) = (*damaged.first()?, if found.is_in_database { "damaged message" } else { "damaged line" });
    Some(Problem {
        path: found.file.display().to_string(),
        line: u32::try_from(first).ok().filter(|_| !found.is_in_database),
        message: format!("has {}", counted(damaged.len(), unit)),
        hint: "The rest of the chat was imported.".to_owned(),
    })
}
