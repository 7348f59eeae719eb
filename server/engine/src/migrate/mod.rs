//! Brings another tool's notes in as memories. Running it again changes only what changed at the source.

mod fornix;
mod notes;
mod privacy;

use std::{
    collections::HashSet,
    fmt, fs,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};
use tacit_index::knowledge::sameness;
use tacit_kinds::{fields::clean_tags, memory::Memories};
use tacit_knowledge::{
    Catalog,
    catalog::{self, Located, Reader, StoreKind},
    records,
};
use tacit_model::{Code, Digest, Error, Id, Kind, Problem, Purpose, RelPath, Result, Scope, Status};
use tacit_project::{Call, Workdir};
use tacit_store::{MOST_RECORD_BYTES, RecordFile};
use tacit_text::{FrontMatter, Value, secrets};

use fornix::read;
use notes::{are_at, format_of};
use privacy::private_files;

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
    /// By default where the source's notes went before, else `main` for files that git would commit, and `personal`
    /// for all others. A fornix store's other scopes stay.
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
    /// How many of those went to `personal` and not to `scope`, because their files are private.
    pub personal: usize,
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
    /// Its id in Shared, which takes notes from many projects, whose files and short ids are often alike.
    shared_id: Id,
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

pub fn migrate(catalog: &Catalog, call: &Call, request: Migrate) -> Result<Migrated> {
    call.require_person("migrate notes")?;
    request.scope.iter().try_for_each(|scope| records::refuse_mistaken_scope(&catalog.own.private, scope))?;
    catalog::in_a_batch(catalog, call, || migrate_notes(catalog, call, request))
}

fn migrate_notes(catalog: &Catalog, call: &Call, request: Migrate) -> Result<Migrated> {
    let path = source_path(catalog, request.path.as_deref())?;
    let inside = catalog.project().and_then(|project| project.relative(&path));
    // Teammates who migrate the same folder of the checkout get the same ids.
    let key = inside.as_ref().map_or_else(|| path.display().to_string(), RelPath::to_string);
    if inside.as_ref().is_some_and(|inside| inside.parts().next() == Some(".tacit")) {
        return Err(Error::invalid(format!("{key} is Tacit's own folder"), "What is there is read already."));
    }
    let logs = fornix::logs(&path);
    // A stray log among Markdown notes does not make them a fornix store.
    let is_fornix = logs.first().is_some_and(|log| log.iter().any(|part| part == ".fornix") || !are_at(&path));
    let from = request.from.unwrap_or_else(|| if is_fornix { SourceFormat::Fornix } else { format_of(&path) });
    let origin = match catalog.project() {
        Some(project) if inside.is_some() => format!("{} ", project.key),
        _ if from == SourceFormat::Fornix => format!("{key} "),
        _ => String::new(),
    };
    let mut problems = Vec::new();
    let notes = match from {
        SourceFormat::Fornix => read(&logs, &origin, &mut problems),
        SourceFormat::Okf | SourceFormat::Notes => notes::read(&path, &key, &origin, from, &mut problems),
    };
    if notes.is_empty() && problems.is_empty() && (from != SourceFormat::Fornix || logs.is_empty()) {
        let hint = "Name a .fornix folder, an Open Knowledge Format bundle or a folder of Markdown files.";
        return Err(Error::new(Code::NotFound, format!("there are no notes in {}", path.display()), hint));
    }
    let is_private = private_files(catalog.project(), &path)?;
    let is_open = |note: &&Note| note.scope.is_none() && !is_private(&note.file);
    let scope = match &request.scope {
        Some(asked) => asked.clone(),
        None if !notes.is_empty() && notes.iter().all(|note| is_private(&note.file)) => {
            chosen_before(catalog, call, notes.iter().filter(|note| note.scope.is_none()))?.unwrap_or(Scope::Personal)
        }
        None => chosen_before(catalog, call, notes.iter().filter(is_open))?.unwrap_or_default(),
    };
    let mut migrated = Migrated {
        from,
        path,
        scope,
        dry_run: request.dry_run,
        added: 0,
        personal: 0,
        updated: 0,
        unchanged: 0,
        problems,
    };

    let ledger = fs::read_to_string(ledger_file(catalog)).unwrap_or_default();
    let (earlier, mut ids) = (ledger.lines().collect::<HashSet<_>>(), HashSet::new());
    for (done, note) in notes.iter().enumerate() {
        call.check()?;
        call.progress.count("Migrating", done + 1, notes.len());
        let is_held_back =
            request.scope.is_none() && migrated.scope == Scope::Main && note.scope.is_none() && !is_open(&note);
        let scope = if is_held_back { &Scope::Personal } else { note.scope.as_ref().unwrap_or(&migrated.scope) };
        let outcome = match ids.insert(&note.id) {
            true => take_in(catalog, call, &request, scope, note, &earlier),
            false => Err(Error::invalid(format!("has the id {} of an earlier note", note.id), "Give it another.")),
        };
        match outcome {
            Ok(Change::Added) => {
                migrated.added += 1;
                migrated.personal += usize::from(is_held_back);
            }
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

fn source_path(workdir: &Workdir, given: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = given {
        return tacit_disk::canonical(&workdir.folder.join(path));
    }
    let root = &workdir.require_project()?.root;
    let usual = USUAL_PLACES.iter().filter_map(|place| tacit_disk::confined(root, &place.parse().ok()?).ok());
    usual.into_iter().find(|place| place.is_dir()).ok_or_else(|| {
        let message = format!("this project has no {}", USUAL_PLACES.join(" or "));
        Error::new(Code::NotFound, message, "Name the folder: `tacit migrate PATH`.")
    })
}

fn ledger_file(catalog: &Catalog) -> PathBuf {
    catalog.own.private.shelf.base().join(LEDGER)
}

/// The record that an earlier run made of a note. If there are two, the one in `scope`.
fn record_from(catalog: &Catalog, call: &Call, note: &Note, scope: &Scope) -> Result<Option<Located>> {
    let view = catalog.view(call, Purpose::Open)?;
    let found = catalog.gather(call, &view, &catalog.own_stores(), |index, filter| {
        [&note.id, &note.shared_id].into_iter().filter_map(|id| index.by_id(filter, id).transpose()).collect()
    })?;
    let current = found.iter().filter_map(|found| found.reread(&view));
    Ok(current.min_by_key(|found| found.entry.standing.scope != *scope))
}

/// The private scope that these notes were put in, so that the source's new ones join them there.
fn chosen_before<'a>(catalog: &Catalog, call: &Call, notes: impl Iterator<Item = &'a Note>) -> Result<Option<Scope>> {
    for note in notes {
        let scope = record_from(catalog, call, note, &Scope::Main)?.map(|found| found.entry.standing.scope);
        if scope.as_ref().is_some_and(|scope| *scope != Scope::Main) {
            return Ok(scope);
        }
    }
    Ok(None)
}

/// `earlier` has the id of each record that was ever migrated here.
fn take_in(
    catalog: &Catalog,
    call: &Call,
    request: &Migrate,
    scope: &Scope,
    note: &Note,
    earlier: &HashSet<&str>,
) -> Result<Change> {
    let (store, scope) = records::store_for(catalog, call, None, scope.clone())?;
    let id = if scope == Scope::Shared { &note.shared_id } else { &note.id };
    let (front, title) = record_of(note, id, request.draft)?;
    if let Some(existing) = record_from(catalog, call, note, &scope)? {
        let kept_in = &existing.entry.standing.scope;
        if request.scope.is_some() && *kept_in != scope {
            let message = format!("is here already, as {} in the scope {kept_in}", existing.entry.id);
            return Err(Error::new(Code::Conflict, message, format!("To follow its changes, use --scope {kept_in}.")));
        }
        let would_publish = existing.store.kind == StoreKind::Checkout && scope != Scope::Main;
        return update_migrated(catalog, call, request, note, existing, front, would_publish);
    }
    let stores = catalog.own_stores();
    let was_kept = |id: &&Id| earlier.contains(id.as_str());
    let in_history = |id: &Id| stores.iter().any(|store| store.history.latest(id).is_some());
    // Forgetting purges a record's history. One that vanished any other way may come again.
    let is_forgotten = [&note.id, &note.shared_id].into_iter().filter(was_kept).any(|id| !in_history(id));
    let same = catalog.gather(call, &catalog.view(call, Purpose::Open)?, &stores, |index, filter| {
        index.by_sameness(filter, sameness(&front.body))
    })?;
    // Unasked, what is kept privately gets no copy in the checkout, even if its file has a new name.
    let is_kept = |found: &Located| {
        found.reader.name() == Memories.name()
            && (found.entry.standing.scope == scope || scope == Scope::Main && request.scope.is_none())
    };
    if is_forgotten || same.iter().any(is_kept) {
        return Ok(Change::None);
    }
    if !request.dry_run {
        let file = Memories::file(&store, &scope, note.kind, &title, id)?;
        records::create_record(catalog, call, &store, &Memories, file, &front)?;
        tacit_disk::append_line(&ledger_file(catalog), id.as_str())?;
    }
    Ok(Change::Added)
}

/// Follows a change at the source, unless someone has changed the record here.
fn update_migrated(
    catalog: &Catalog,
    call: &Call,
    request: &Migrate,
    note: &Note,
    existing: Located,
    new: FrontMatter,
    would_publish: bool,
) -> Result<Change> {
    let mut open = records::open_record(existing, None)?;
    let mark = |key: &str| open.front.get(MARK).and_then(|mark| mark.str(key));
    let (id, is_as_migrated) = (&open.record.id, mark("text") == Some(open.record.content_digest().as_str()));
    // The first release could take a section for the title, and cut a description short.
    let descriptions = open.front.str("description").zip(new.str("description"));
    let was_cut = descriptions.is_some_and(|(old, new)| old != new && new.starts_with(old));
    let was_misread = was_cut || new.str("title") != Some(open.record.title.as_str());
    let is_same_source = mark("source") == Some(note.digest.short().as_str());
    match () {
        () if is_same_source && !(is_as_migrated && was_misread) => return Ok(Change::None),
        () if is_as_migrated => {}
        () if sameness(&open.record.body) == sameness(&new.body) => return Ok(Change::None),
        () => {
            let message = format!("differs from the note {id}, which was changed here and is kept");
            return Err(Error::new(Code::Conflict, message, "Bring the change over with `tacit edit`."));
        }
    }
    if would_publish {
        let message = format!("is private, so its change was not made to the team's note {id}");
        let hint = "To share it, migrate with --scope main, or use `tacit edit`.";
        return Err(Error::new(Code::Conflict, message, hint));
    }
    if !request.dry_run {
        // Whatever was decided here about the record, such as its status, pin, tags and reviews, stays.
        let stated = RecordFile::parse(&RelPath::default(), &new.to_string()).map(|new| new.record.tags);
        let tags = clean_tags(&[open.record.tags.clone(), stated.unwrap_or_default()].concat());
        if tags != open.record.tags {
            open.front.set("tags", Value::List(tags.iter().map(Value::text).collect()));
        }
        let follows = |key: &&str| !is_same_source || ["title", MARK].contains(key) || was_cut && *key == "description";
        for key in ["title", "description", "generated", "sources", MARK].into_iter().filter(follows) {
            match new.get(key) {
                Some(value) => open.front.set(key, value.clone()),
                None => open.front.remove(key),
            }
        }
        open.front.body = new.body;
        records::save_record(catalog, call, open, "migrated")?;
    }
    Ok(Change::Updated)
}

/// The file to write and its title, once it is known to hold no secret and to be one that would be read.
fn record_of(note: &Note, id: &Id, is_draft: bool) -> Result<(FrontMatter, String)> {
    let mut front = note.front.clone();
    let text = front.to_string();
    if text.len() > MOST_RECORD_BYTES {
        return Err(Error::new(
            Code::TooLarge,
            "is larger than the 256 KiB that a note may hold",
            "Put it in the library with `tacit import`.",
        ));
    }
    if let Some(secret) = secrets::find(&text).first() {
        let hint = "Say where the secret is kept instead, then migrate again.";
        return Err(Error::new(Code::Secret, format!("seems to hold a secret ({})", secret.kind), hint));
    }
    front.set("type", Value::text(note.kind));
    front.set("id", Value::text(id));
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
