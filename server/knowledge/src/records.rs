//! The one way to write a record of any kind: guarded, revision-checked, atomic and kept in history.

use std::sync::Arc;

use jiff::Timestamp;
use tacit_model::{
    Actor, Code, Entry, Error, Folder, Id, OrLog, Origin, Purpose, Record, RelPath, Result, Revision, Scope, Status,
};
use tacit_project::{Call, Workdir, repositories, settings::newer_format, sync};
use tacit_store::{MOST_RECORD_BYTES, RecordFile, Version};
use tacit_text::{FrontMatter, Value, first_sentence, overview, secrets};

use crate::{
    Catalog,
    catalog::{self, Located, Reader, Reading, Store, StoreKind, not_found},
};

/// The key by which a person says that what looks like a secret in a record is none.
pub const ALLOW_SECRET: &str = "allow_secret";

/// A record that was read in order to change it.
pub struct OpenRecord {
    pub located: Located,
    /// As it was read.
    pub record: Record,
    /// Edit this, then `save_record`.
    pub front: FrontMatter,
    text: String,
}

impl OpenRecord {
    /// The same record as `text`, one of its other versions, has it.
    pub fn as_of(&self, text: String) -> Option<Self> {
        let RecordFile { record, front, .. } = RecordFile::parse(&self.located.file, &text).ok()?;
        Some(Self { located: self.located.clone(), record, front, text })
    }

    /// The file that saving it would write.
    pub fn edited_text(&self) -> String {
        let mut front = self.front.clone();
        // Both came from the file's path until now, and must survive a move.
        if front.get("type").is_none() {
            front.set("type", Value::text(&self.located.entry.kind));
        }
        if front.str("id").is_none() {
            front.set("id", Value::text(&self.record.id));
        }
        front.to_string()
    }

    /// Puts the text as it was read in history, unless it is there.
    pub fn keep_in_history(&self) -> Result<()> {
        keep_unless_known(&self.located.store, &self.located.file, &self.record, &self.text)
    }
}

/// Puts the text of a record file in history, before something other than an edit replaces it.
pub fn keep_as_found(store: &Store, file: &RelPath, text: &str) -> Result<()> {
    let Ok(RecordFile { record, .. }) = RecordFile::parse(file, text) else { return Ok(()) };
    keep_unless_known(store, file, &record, text)
}

fn keep_unless_known(store: &Store, file: &RelPath, record: &Record, text: &str) -> Result<()> {
    if store.history.has(&record.id, &record.revision) {
        return Ok(());
    }
    store.history.keep(&record.id, &version(store, file, record.generated.by.clone(), "found", text))
}

fn version(store: &Store, file: &RelPath, by: Actor, action: &str, text: &str) -> Version {
    Version {
        revision: Revision::of(text),
        at: Timestamp::now(),
        by,
        action: action.to_owned(),
        base: store.shelf.base().to_owned(),
        path: file.clone(),
        text: text.to_owned(),
    }
}

pub fn expect_revision(id: &Id, current: &Revision, expected: Option<&Revision>) -> Result<()> {
    let Some(expected) = expected.filter(|expected| *expected != current) else { return Ok(()) };
    let message = format!("{id} is at revision {current}, not {expected}");
    Err(Error::new(Code::Conflict, message, "Read it again, and redo your change on what it says now."))
}

/// Refuses to change a record file, given as its text, that a later Tacit wrote.
pub fn refuse_newer_format(file: &RelPath, text: &str) -> Result<()> {
    let is_newer = RecordFile::parse(file, text).is_ok_and(|parsed| parsed.is_newer_format());
    if is_newer { Err(newer_format(file.as_str())) } else { Ok(()) }
}

/// Reads a record file for a `Reader`. `entry` gets the file if it can be trusted, and again redacted if it must be.
pub fn read_record(
    store: &Store,
    file: &RelPath,
    mut entry: impl FnMut(&RecordFile) -> Result<Entry>,
) -> Result<Reading> {
    let problem = |flaw: &tacit_store::Flaw| store.problem(file, flaw.line, &flaw.message, flaw.hint);
    let text = store.shelf.text(file)?;
    let parsed = match RecordFile::parse(file, &text) {
        Ok(parsed) => parsed,
        Err(flaw) => return Ok(Reading::withheld(problem(&flaw))),
    };
    let mut typed = entry(&parsed)?;
    let mut problems: Vec<_> = parsed.warnings.iter().map(problem).collect();
    // Only quoting can hide a value's secret from a search of the whole file.
    let secret = secrets::find(&text).into_iter().next();
    let hidden = (secret.is_some() || text.contains('\\')).then(|| without_secrets(file, &parsed)).flatten();
    if hidden.is_some() || (secret.is_some() && !allows_secrets(&parsed.front)) {
        let kind = secret.as_ref().map(|secret| format!(" ({})", secret.kind)).unwrap_or_default();
        let hint = "Take it out and revoke it. If it is no secret, add `allow_secret: true` to the front matter.";
        let line = secret.map(|secret| secret.line as u32);
        problems.push(store.problem(file, line, &format!("seems to hold a secret{kind}"), hint));
    }
    let Some(hidden) = hidden else { return Ok(Reading { entries: vec![typed], problems }) };
    let mut shown = entry(&hidden)?;
    // An approval is of the text as it was typed.
    shown.reviewers.clone_from(&typed.reviewers);
    typed.place.clone_from(&shown.place);
    shown.counterpart = Some(Box::new(typed));
    Ok(Reading { entries: vec![shown], problems })
}

fn allows_secrets(front: &FrontMatter) -> bool {
    front.get(ALLOW_SECRET).and_then(Value::as_bool) == Some(true)
}

/// The record as agents get it, if that is not as it was typed.
pub fn without_secrets(file: &RelPath, parsed: &RecordFile) -> Option<RecordFile> {
    if allows_secrets(&parsed.front) { None } else { parsed.redacted(file) }
}

/// Keeps a person's word that what looks like a secret in a record is none.
pub fn allow_secrets(call: &Call, asked: bool, front: &mut FrontMatter) {
    if asked && call.viewer.is_person() {
        front.set(ALLOW_SECRET, Value::literal(true));
    }
}

/// Refuses a change that was made to the redacted text, and would put a mark in the place of what was typed.
pub fn refuse_redactions(before: &str, after: &str) -> Result<()> {
    if secrets::redactions(after) <= secrets::redactions(before) || FrontMatter::parse(before).redacted().is_none() {
        return Ok(());
    }
    let message = "the note holds a secret, and this change would save its redaction in its place";
    let hint = "Leave out the `[redacted ...]` mark and say where the secret is kept, or have a person edit the file.";
    Err(Error::new(Code::Secret, message, hint))
}

/// A recallable entry with all that a record's common keys say.
pub fn record_entry(record: &Record, folder: Folder, scope: Scope, place: RelPath, kind: &str) -> Entry {
    let mut entry = Entry::new(folder, scope, record.id.clone(), place, kind, &record.title);
    let text =
        [&record.body].into_iter().chain(&record.description).find(|text| !text.is_empty()).unwrap_or(&record.title);
    entry.summary = record.description.clone().unwrap_or_else(|| first_sentence(text));
    entry.overview = overview(text);
    entry.text = text.clone();
    entry.revision = record.revision.clone();
    entry.standing.state = record.state();
    entry.standing.recallable = true;
    entry.status = Some(record.status);
    entry.generated = record.generated.clone();
    entry.reviewers = record.reviewers();
    entry.pinned = record.pinned;
    entry.tags = record.tags.clone();
    entry.anchors = record.anchors.clone();
    entry.sources = record.sources.clone();
    entry.stale_after = record.stale_after;
    entry
}

/// Refuses new text that holds a secret, naming its kind and place and never the secret. `fields` are named texts.
pub fn refuse_secrets<'a>(
    call: &Call,
    allowed: bool,
    fields: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<()> {
    if allowed && call.viewer.is_person() {
        return Ok(());
    }
    let Some((field, secret)) =
        fields.into_iter().find_map(|(field, text)| Some((field, secrets::find(text).into_iter().next()?)))
    else {
        return Ok(());
    };
    let message = format!(
        "the {field} seems to hold a secret ({}) at line {}, column {}",
        secret.kind, secret.line, secret.column
    );
    let hint = match call.viewer.is_person() {
        true => "Say where the secret is kept instead. If this is no secret, add --allow-secret.",
        false => "Say where the secret is kept instead. Only a person can override this.",
    };
    Err(Error::new(Code::Secret, message, hint))
}

/// New text as it is stored: trimmed, with `\n` line ends, and known to fit.
pub fn body_of(text: &str) -> Result<String> {
    if text.len() > 2 * MOST_RECORD_BYTES {
        return Err(too_large(text.len()));
    }
    let body = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    // Indentation on the first line may make a code block.
    let body = body.trim_end().trim_start_matches('\n');
    match body {
        "" => Err(Error::invalid("there is no text to keep", "Give the text, or `-` to read it from standard input.")),
        _ if body.contains('\0') => Err(Error::new(Code::Malformed, "the text holds binary data", "Give plain text.")),
        _ => Ok(format!("{body}\n")),
    }
}

fn too_large(bytes: usize) -> Error {
    let message = format!("a note holds 256 KiB at most, and this is {} KiB", bytes.div_ceil(1024));
    Error::new(Code::TooLarge, message, "Keep one point in each note, and put long documents in the library.")
}

/// The part of `[agents]` that bears on writing.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct AgentSettings {
    /// Whether an agent's new memories wait for a person's trust.
    drafts: bool,
}

/// Whether what this caller writes must wait for a person.
pub fn writes_drafts(workdir: &Workdir, call: &Call) -> Result<bool> {
    Ok(!call.viewer.is_person() && workdir.settings()?.section::<AgentSettings>("agents")?.drafts)
}

/// Every change to a store asks here first.
pub fn permit_write(workdir: &Workdir, call: &Call, store: &Store, scope: &Scope) -> Result<()> {
    sync::require_sync_to_write(workdir, call, scope)?;
    if store.kind == StoreKind::Checkout && store.origin == Origin::Own {
        repositories::require_one_repository(workdir, "keeps its own notes")?;
    }
    match (&store.project, store.kind) {
        (Some(project), StoreKind::Checkout) => project.settings()?.require_known_format(),
        _ => workdir.settings()?.require_known_format(),
    }
}

/// With `expected`, fails with `conflict` unless the record is still at that revision.
pub fn open_record(located: Located, expected: Option<&Revision>) -> Result<OpenRecord> {
    let text = located.store.shelf.text(&located.file)?;
    let file = RecordFile::parse(&located.file, &text)
        .map_err(|flaw| Error::new(Code::Malformed, format!("{} {}", located.file, flaw.message), flaw.hint))?;
    if file.is_newer_format() {
        return Err(newer_format(located.file.as_str()));
    }
    for expected in [expected, Some(&located.entry.revision)] {
        expect_revision(&file.record.id, &file.record.revision, expected)?;
    }
    Ok(OpenRecord { located, record: file.record, front: file.front, text })
}

/// Writes a new file. `front` must have an `id`.
pub fn create_record(
    catalog: &Catalog,
    call: &Call,
    store: &Arc<Store>,
    reader: &'static dyn Reader,
    file: RelPath,
    front: &FrontMatter,
) -> Result<Located> {
    create_record_if(catalog, call, store, reader, file, front, &|| Ok(()))
}

/// `admit` may refuse it while no other writer can add a file. It runs under the lock, so it must be quick.
pub fn create_record_if(
    catalog: &Catalog,
    call: &Call,
    store: &Arc<Store>,
    reader: &'static dyn Reader,
    file: RelPath,
    front: &FrontMatter,
    admit: &dyn Fn() -> Result<()>,
) -> Result<Located> {
    let scope = scope_of(store, &file);
    write_record(
        catalog,
        call,
        Target { store, reader, file, scope: &scope, before: None, admit },
        &front.to_string(),
        "created",
    )
}

/// Writes the edits made to `open.front`. `action` is for history, as in "edited".
pub fn save_record(catalog: &Catalog, call: &Call, open: OpenRecord, action: &str) -> Result<Located> {
    save_exactly(catalog, call, &open, &open.edited_text(), action)
}

/// Replaces the record's file with `text`, byte for byte.
pub fn save_exactly(catalog: &Catalog, call: &Call, open: &OpenRecord, text: &str, action: &str) -> Result<Located> {
    let Located { store, reader, file, entry } = &open.located;
    let before = Some(open);
    let target =
        Target { store, reader: *reader, file: file.clone(), scope: &entry.standing.scope, before, admit: &|| Ok(()) };
    write_record(catalog, call, target, text, action)
}

fn write_record(catalog: &Catalog, call: &Call, target: Target<'_>, text: &str, action: &str) -> Result<Located> {
    let Target { store, reader, file, scope, before, admit } = target;
    permit_write(catalog, call, store, scope)?;
    // Use cases propose instead. This holds for one that forgets to.
    if before.is_some_and(|old| old.record.status != Status::Draft) && writes_drafts(catalog, call)? {
        call.require_person("change a trusted note")?;
    }
    if text.len() > MOST_RECORD_BYTES {
        return Err(too_large(text.len()));
    }
    before.map_or(Ok(()), |old| refuse_redactions(&old.text, text))?;
    let record = RecordFile::parse(&file, text).map(|parsed| parsed.record).map_err(|flaw| {
        Error::invalid(
            format!("the note would be withheld: it {}", flaw.message),
            "If the text quotes conflict markers, indent them.",
        )
    })?;
    // History is best effort: a sandbox that allows only the checkout must still be able to write.
    before.map(OpenRecord::keep_in_history).transpose().or_log("keep a version in history");
    {
        let writer = store.shelf.writer()?;
        admit()?;
        writer.replace(&file, before.map(|old| &old.record.revision), text)?;
    }
    store
        .history
        .keep(&record.id, &version(store, &file, catalog.signature(call).by, action, text))
        .or_log("keep a version in history");
    if matches!(action, "created" | "edited") {
        sync::note_save(catalog, call);
    }
    catalog.reindex_file(store, reader, &file);
    if before.is_some() {
        catalog::note_withdrawal(catalog, call, store);
    }
    written_entry(store, reader, file, &record.id)
}

/// Removes a record's file. Its history stays.
pub fn remove_record(catalog: &Catalog, call: &Call, open: &OpenRecord) -> Result<()> {
    let Located { store, reader, file, entry } = &open.located;
    permit_write(catalog, call, store, &entry.standing.scope)?;
    {
        let writer = store.shelf.writer()?;
        writer.expect(file, Some(&open.record.revision))?;
        writer.remove(file)?;
    }
    catalog.reindex_file(store, *reader, file);
    Ok(())
}

struct Target<'a> {
    store: &'a Arc<Store>,
    reader: &'static dyn Reader,
    file: RelPath,
    scope: &'a Scope,
    /// What the file must still be.
    before: Option<&'a OpenRecord>,
    admit: &'a dyn Fn() -> Result<()>,
}

pub fn written_entry(store: &Arc<Store>, reader: &'static dyn Reader, file: RelPath, id: &Id) -> Result<Located> {
    let entry = reader.read(store, &file)?.entries.into_iter().find(|entry| entry.id == *id);
    let entry = entry.ok_or_else(|| {
        Error::new(Code::Conflict, format!("{file} was written, then changed by another program"), "Run `tacit check`.")
    })?;
    Ok(Located { store: store.clone(), reader, file, entry })
}

/// A private store keeps its other scopes in `scopes/<name>/`.
pub fn scope_of(store: &Store, file: &RelPath) -> Scope {
    let named = file.as_str().strip_prefix("scopes/").and_then(|rest| rest.split('/').next()?.parse().ok());
    named.filter(|_| store.kind != StoreKind::Checkout).unwrap_or_else(|| store.scope())
}

/// The store that keeps a scope of the site at `at`, and the scope as that store calls it.
pub fn store_for(catalog: &Catalog, call: &Call, at: Option<&str>, scope: Scope) -> Result<(Arc<Store>, Scope)> {
    let view = catalog.view(call, Purpose::Open)?;
    let mut address = catalog.address(at.unwrap_or(""))?;
    if scope == Scope::Shared {
        address.root = tacit_model::Root::Shared;
    }
    let site = catalog.site(&view, &address).ok_or_else(|| not_found(&address.to_string()))?;
    Ok(match scope {
        _ if address.root == tacit_model::Root::Shared => (site.private.clone(), Scope::Shared),
        Scope::Main => (site.team.clone(), scope),
        _ => (site.private.clone(), scope),
    })
}

/// What people type for each built-in scope, its own name first.
const MEANINGS: [&[&str]; 3] = [
    &["main", "team", "project", "repo", "repository", "public", "default", "master"],
    &["personal", "private", "local", "user", "me", "my", "mine", "self", "own"],
    &["shared", "global", "workspace", "all", "everywhere"],
];

/// Refuses a name that seems meant for a built-in scope, unless such a scope was opened. Nothing in it would be recalled.
pub fn refuse_mistaken_scope(private: &Store, scope: &Scope) -> Result<()> {
    let Scope::Named(name) = scope else { return Ok(()) };
    // One slip turns a very short word into any other.
    let is_near = |word: &&str| strsim::osa_distance(name, word) <= usize::from(word.len() > 3);
    let meant = MEANINGS.iter().find(|words| words.iter().any(is_near));
    match meant.filter(|_| !private.shelf.base().join("scopes").join(name).is_dir()) {
        None => Ok(()),
        Some(words) => Err(Error::invalid(
            format!("there is no scope {name}: did you mean {}?", words[0]),
            format!(
                "main is the team's, personal is yours in this project, and shared is yours in every project. \
                 `tacit scope create {name}` opens a private scope that is never recalled."
            ),
        )),
    }
}
