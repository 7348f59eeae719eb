//! Brings another tool's notes in as memories. Running it again changes only what changed at the source.

mod fornix;
mod notes;

use std::{
    collections::HashSet,
    fmt, fs,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};
use tacit_index::knowledge::sameness;
use tacit_model::{Code, Digest, Error, Id, Kind, Problem, Purpose, RelPath, Result, Scope, Status};
use tacit_store::{MOST_RECORD_BYTES, RecordFile};
use tacit_text::{FrontMatter, Value, secrets};

use crate::{
    Call, Engine,
    catalog::Located,
    memory::{Memories, clean_tags},
    readers::Reader,
};

/// Where a project keeps such notes, for when no path is given.
const USUAL_PLACES: [&str; 2] = [".fornix", ".serena/memories"];
/// In a record: the digests of its source and of its own text when it was migrated.
const MARK: &str = "migrated";
/// In the private store: the id of each record that was ever migrated here.
const LEDGER: &str = "migrated";
/// A shorter id, such as `1`, could be another source's too.
const DISTINCTIVE_ID: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceFormat {
    Fornix,
    /// An Open Knowledge Format bundle.
    Okf,
    /// Markdown files, such as Claude Code's memory or Serena's.
    Notes,
}

impl fmt::Display for SourceFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for SourceFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = [Self::Fornix, Self::Okf, Self::Notes]
            .into_iter()
            .find(|format| format.to_string().eq_ignore_ascii_case(text));
        known.ok_or_else(|| Error::invalid(format!("{text:?} is not a format"), "Use fornix, okf or notes."))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Migrate {
    /// A folder or one file. By default, the project's fornix store or Serena's memories.
    pub path: Option<PathBuf>,
    /// By default, told from the files.
    pub from: Option<SourceFormat>,
    /// By default `main`, but `personal` for `Notes` from outside the checkout. A fornix store's other scopes stay.
    pub scope: Option<Scope>,
    pub draft: bool,
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Migrated {
    pub from: SourceFormat,
    pub path: PathBuf,
    pub scope: Scope,
    pub dry_run: bool,
    pub added: usize,
    pub updated: usize,
    /// Already here, or forgotten since an earlier run.
    pub unchanged: usize,
    /// Each line or file that was passed over, and why.
    pub problems: Vec<Problem>,
}

/// One note of the source, nearly as its record will be.
struct Note {
    /// The same on every run.
    id: Id,
    kind: Kind,
    /// None for the scope that was asked for.
    scope: Option<Scope>,
    front: FrontMatter,
    /// Of what the source says, so that a later change there is noticed.
    digest: Digest,
    file: PathBuf,
    line: Option<u32>,
}

enum Change {
    Added,
    Updated,
    None,
}

fn problem(file: &Path, line: Option<u32>, cause: &Error) -> Problem {
    Problem {
        path: file.display().to_string(),
        line,
        message: secrets::redact(&cause.message).into_owned(),
        hint: cause.hint.clone(),
    }
}

/// The source's own id if it is one that nothing else will have, else one made from `key`.
fn id_for(stated: Option<&str>, key: &str) -> Id {
    let stated = stated.filter(|id| id.len() >= DISTINCTIVE_ID).and_then(|id| id.parse().ok());
    stated.unwrap_or_else(|| Id::derived(key))
}

impl Engine {
    pub fn migrate(&self, call: &Call, request: Migrate) -> Result<Migrated> {
        call.require_person("migrate notes")?;
        request.scope.iter().try_for_each(|scope| crate::memory::refuse_mistaken_scope(&self.own.private, scope))?;
        self.in_a_batch(call, || self.migrate_notes(call, request))
    }

    fn migrate_notes(&self, call: &Call, request: Migrate) -> Result<Migrated> {
        let path = self.source_path(request.path.as_deref())?;
        let inside = self.project().and_then(|project| project.relative(&path));
        // Teammates who migrate the same folder of the checkout get the same ids.
        let key = inside.as_ref().map_or_else(|| path.display().to_string(), RelPath::to_string);
        if inside.as_ref().is_some_and(|inside| inside.parts().next() == Some(".tacit")) {
            return Err(Error::invalid(format!("{key} is Tacit's own folder"), "What is there is read already."));
        }
        let logs = fornix::logs(&path);
        // A stray log among Markdown notes does not make them a fornix store.
        let is_fornix =
            logs.first().is_some_and(|log| log.iter().any(|part| part == ".fornix") || !notes::are_at(&path));
        let from =
            request.from.unwrap_or_else(|| if is_fornix { SourceFormat::Fornix } else { notes::format_of(&path) });
        // Shared takes notes from many projects, whose files and short ids are often alike.
        let origin = match self.project().filter(|_| request.scope == Some(Scope::Shared)) {
            Some(project) if inside.is_some() => format!("{} ", project.key),
            _ if request.scope == Some(Scope::Shared) && from == SourceFormat::Fornix => format!("{key} "),
            _ => String::new(),
        };
        let mut problems = Vec::new();
        let notes = match from {
            SourceFormat::Fornix => fornix::read(&logs, &origin, &mut problems),
            SourceFormat::Okf | SourceFormat::Notes => {
                notes::read(&path, &format!("{origin}{key}"), from, &mut problems)
            }
        };
        if notes.is_empty() && problems.is_empty() && (from != SourceFormat::Fornix || logs.is_empty()) {
            let hint = "Name a .fornix folder, an Open Knowledge Format bundle or a folder of Markdown files.";
            return Err(Error::new(Code::NotFound, format!("there are no notes in {}", path.display()), hint));
        }
        let is_private = from == SourceFormat::Notes && inside.is_none() && self.project().is_some();
        let scope = request.scope.clone().unwrap_or(if is_private { Scope::Personal } else { Scope::Main });
        let mut migrated =
            Migrated { from, path, scope, dry_run: request.dry_run, added: 0, updated: 0, unchanged: 0, problems };

        let ledger = fs::read_to_string(self.ledger_file()).unwrap_or_default();
        let (earlier, mut ids) = (ledger.lines().collect::<HashSet<_>>(), HashSet::new());
        for (done, note) in notes.iter().enumerate() {
            call.check()?;
            call.progress.count("Migrating", done + 1, notes.len());
            let outcome = match ids.insert(&note.id) {
                true => self.take_in(call, &request, &migrated.scope, note, earlier.contains(note.id.as_str())),
                false => Err(Error::invalid(format!("has the id {} of an earlier note", note.id), "Give it another.")),
            };
            match outcome {
                Ok(Change::Added) => migrated.added += 1,
                Ok(Change::Updated) => migrated.updated += 1,
                Ok(Change::None) => migrated.unchanged += 1,
                // These would fail for every note alike.
                Err(cause) if matches!(cause.code, Code::Io | Code::Busy | Code::ReadOnly | Code::Cancelled) => {
                    return Err(cause);
                }
                Err(cause) => migrated.problems.push(problem(&note.file, note.line, &cause)),
            }
        }
        migrated.problems.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        Ok(migrated)
    }

    fn source_path(&self, given: Option<&Path>) -> Result<PathBuf> {
        if let Some(path) = given {
            return tacit_disk::canonical(&self.folder.join(path));
        }
        let root = &self.require_project()?.root;
        let usual = USUAL_PLACES.iter().filter_map(|place| tacit_disk::confined(root, &place.parse().ok()?).ok());
        usual.into_iter().find(|place| place.is_dir()).ok_or_else(|| {
            let message = format!("this project has no {}", USUAL_PLACES.join(" or "));
            Error::new(Code::NotFound, message, "Name the folder: `tacit migrate PATH`.")
        })
    }

    fn ledger_file(&self) -> PathBuf {
        self.own.private.shelf.base().join(LEDGER)
    }

    fn take_in(
        &self,
        call: &Call,
        request: &Migrate,
        scope: &Scope,
        note: &Note,
        was_migrated: bool,
    ) -> Result<Change> {
        let (store, scope) = self.store_for(call, None, note.scope.as_ref().unwrap_or(scope).clone())?;
        let (front, title) = record_of(note, request.draft)?;
        let view = self.view(call, Purpose::Open)?;
        let by_id = self.gather(call, &view, &self.own_stores(), |index, filter| {
            Ok(index.by_id(filter, &note.id)?.into_iter().collect())
        })?;
        if let Some(existing) = by_id.iter().find_map(|found| found.reread(&view)) {
            let kept_in = &existing.entry.standing.scope;
            if request.scope.is_some() && *kept_in != scope {
                let message = format!("is here already, as {} in the scope {kept_in}", note.id);
                return Err(Error::new(Code::Conflict, message, "To follow its changes, migrate without --scope."));
            }
            return self.update_migrated(call, request, note, existing, front);
        }
        // Forgetting purges a record's history. One that vanished any other way may come again.
        let is_forgotten = was_migrated && store.history.latest(&note.id).is_none();
        let same = self.gather(call, &view, std::slice::from_ref(&store), |index, filter| {
            index.by_sameness(filter, sameness(&front.body))
        })?;
        if is_forgotten
            || same.iter().any(|found| found.reader.name() == Memories.name() && found.entry.standing.scope == scope)
        {
            return Ok(Change::None);
        }
        if !request.dry_run {
            self.create_record(
                call,
                &store,
                &Memories,
                Memories::file(&store, &scope, note.kind, &title, &note.id)?,
                &front,
            )?;
            tacit_disk::append_line(&self.ledger_file(), note.id.as_str())?;
        }
        Ok(Change::Added)
    }

    /// Follows a change at the source, unless someone has changed the record here.
    fn update_migrated(
        &self,
        call: &Call,
        request: &Migrate,
        note: &Note,
        existing: Located,
        new: FrontMatter,
    ) -> Result<Change> {
        let mut open = self.open_record(existing, None)?;
        let mark = |key: &str| open.front.get(MARK).and_then(|mark| mark.str(key));
        match (mark("source"), mark("text")) {
            (Some(source), _) if source == note.digest.short() => return Ok(Change::None),
            (Some(_), Some(text)) if text == open.record.content_digest() => {}
            _ if sameness(&open.record.body) == sameness(&new.body) => return Ok(Change::None),
            _ => {
                let message = format!("differs from the record {}, which was changed here and is kept", note.id);
                return Err(Error::new(Code::Conflict, message, "Bring the change over with `tacit memory edit`."));
            }
        }
        if !request.dry_run {
            // Whatever was decided here about the record, such as its status, pin, tags and reviews, stays.
            let stated = RecordFile::parse(&RelPath::default(), &new.to_string()).map(|new| new.record.tags);
            let tags = clean_tags(&[open.record.tags.clone(), stated.unwrap_or_default()].concat());
            if tags != open.record.tags {
                open.front.set("tags", Value::List(tags.iter().map(Value::text).collect()));
            }
            for key in ["title", "description", "generated", "sources", MARK] {
                match new.get(key) {
                    Some(value) => open.front.set(key, value.clone()),
                    None => open.front.remove(key),
                }
            }
            open.front.body = new.body;
            self.save_record(call, open, "migrated")?;
        }
        Ok(Change::Updated)
    }
}

/// The file to write and its title, once it is known to hold no secret and to be one that would be read.
fn record_of(note: &Note, is_draft: bool) -> Result<(FrontMatter, String)> {
    let mut front = note.front.clone();
    let text = front.to_string();
    if text.len() > MOST_RECORD_BYTES {
        return Err(Error::new(
            Code::TooLarge,
            "is larger than the 256 KiB that a record may hold",
            "Put it in the library with `tacit import`.",
        ));
    }
    if let Some(secret) = secrets::find(&text).first() {
        let hint = "Say where the secret is kept instead, then migrate again.";
        return Err(Error::new(Code::Secret, format!("seems to hold a secret ({})", secret.kind), hint));
    }
    front.set("type", Value::text(note.kind));
    front.set("id", Value::text(&note.id));
    let record = RecordFile::parse(&RelPath::default(), &front.to_string())
        .map_err(|flaw| Error::new(Code::Malformed, flaw.message, "Correct it, then migrate again."))?
        .record;
    front.set("title", Value::text(&record.title));
    if is_draft && record.status == Status::Stable {
        front.set("status", Value::text(Status::Draft));
    }
    let digests = [("source", note.digest.short()), ("text", record.content_digest())];
    front.set(MARK, Value::map(digests.map(|(key, digest)| (key, Some(Value::text(digest))))));
    Ok((front, record.title))
}
