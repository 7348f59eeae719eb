//! Brings in chats from the transcripts that agents keep. It only ever reads those.

mod find;
mod ledger;
mod many;
mod opencode;
mod places;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use jiff::Timestamp;
use serde::Serialize;
use tacit_extract::transcript::{Format, Transcript};
use tacit_knowledge::{
    Catalog,
    catalog::{Reader, Store},
};
use tacit_model::{Code, Digest, Error, Item, OrLog, RelPath, Result};
use tacit_project::{Call, mode, sync};
use tacit_text::decode_utf8;

use super::{
    chat_id,
    files::{HEADER, Header, Saved, Turn},
    is_deleted_chat,
    reader::{Sessions, chat_entry},
    rewind::take_back,
    save::{Damage, change_chat, cleaned, merge, retitle, with_edits},
    unsaid::{said_while_off, without},
    written::{Digester, carry_edits},
};

pub use many::{ImportedChats, chats_to_import, import_all_chats, import_chats};

/// It is read a line at a time, and only what was said and edited is held.
const MOST_TRANSCRIPT_BYTES: u64 = 2 << 30;

/// For one line, and for a transcript that is a single JSON value.
const MOST_WHOLE_BYTES: u64 = 64 << 20;

/// About a megabyte of text, so that no hook waits long for the index or finds much left to read.
const FILES_A_BATCH: usize = 48;

/// A file that is indexed sooner after its write must be read again by the next call.
const SETTLING: Duration = Duration::from_millis(25);

#[derive(Clone, Debug, Serialize)]
pub struct ImportedChat {
    #[serde(flatten)]
    pub chat: Item,
    /// What of the transcript was left out, and whether it seems to be another project's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// Whether a path is for `import_chat`. A folder and OpenCode's database hold many chats.
pub fn is_one_transcript(path: &Path) -> bool {
    !path.is_dir() && !opencode::is_database(path)
}

pub fn read_transcript(path: &Path) -> Result<Transcript> {
    let named = |cause: Error| Error { message: format!("{}: {}", path.display(), cause.message), ..cause };
    // Checked before opening, because opening a named pipe waits for a writer.
    let length = path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    let mut transcript = match length.filter(|length| *length <= MOST_TRANSCRIPT_BYTES).map(|_| by_lines(path)) {
        Some(Err(cause)) if cause.code == Code::Io => return Err(cause),
        Some(Ok(transcript)) if transcript.damaged.first() != Some(&1) => transcript,
        Some(read) if length > Some(MOST_WHOLE_BYTES) => read.map_err(named)?,
        _ => {
            let most = if length > Some(MOST_TRANSCRIPT_BYTES) { MOST_TRANSCRIPT_BYTES } else { MOST_WHOLE_BYTES };
            Transcript::parse(&decode_utf8(&tacit_disk::read_bounded(path, most)?)).map_err(named)?
        }
    };
    // These two leave to a file's place what the others write into it.
    match transcript.format {
        Format::Cursor => transcript.chat = path.file_stem().map(|name| name.to_string_lossy().into_owned()),
        Format::Gemini => transcript.folder = places::gemini_folder(path),
        _ => {}
    }
    Ok(transcript)
}

fn by_lines(path: &Path) -> Result<Transcript> {
    let failed = |cause| Error::io("read", path, &cause);
    let (mut file, mut fault) = (BufReader::with_capacity(1 << 16, File::open(path).map_err(failed)?), None);
    let lines = std::iter::from_fn(|| {
        let mut line = Vec::new();
        let read = file.by_ref().take(MOST_WHOLE_BYTES).read_until(b'\n', &mut line);
        let length = read.map_err(|cause| fault = Some(failed(cause))).ok()?;
        if length as u64 == MOST_WHOLE_BYTES {
            let message = format!("a line is longer than {} MiB", MOST_WHOLE_BYTES >> 20);
            fault = Some(Error::new(Code::TooLarge, message, "Import a copy of the file without that line."));
            return None;
        }
        (length > 0).then(|| decode_utf8(&line))
    });
    let read = Transcript::parse_lines(lines);
    fault.map_or(read, Err)
}

/// The host's id for a transcript's chat. One that states none is known by how it starts.
pub fn chat_name(transcript: &Transcript) -> String {
    let start = transcript.turns.first().map(|turn| format!("{:?} {}", turn.at, turn.text));
    transcript.chat.clone().unwrap_or_else(|| Digest::of(start.unwrap_or_default()).short())
}

/// Importing a chat again, or one that hooks saved, brings it up to date.
pub fn import_chat(catalog: &Catalog, call: &Call, file: &Path) -> Result<ImportedChat> {
    call.require_person("import a chat")?;
    let (path, digester) = (catalog.folder.join(file), Digester::of(catalog));
    let mut transcript = read_transcript(&path)?;
    find::subagents_beside(&path).iter().flat_map(|file| read_transcript(file)).for_each(|it| transcript.adopt(it));
    let read = Import::of(catalog, &digester, transcript, &path)?;
    if read.turns.is_empty() {
        let hint = "What is said while sync is off is never kept. Use `tacit remember` for what you want of it.";
        return Err(Error::new(Code::NoText, "all of this chat was held while sync was off", hint));
    }
    let elsewhere = read.transcript.folder.as_deref();
    let elsewhere = elsewhere.filter(|it| catalog.project().is_some() && it.is_dir() && !digester.checkouts.hold(it));
    let elsewhere =
        elsewhere.map(|it| format!("The chat was held in {}, and is now recalled in this project.", it.display()));
    let damaged = match read.transcript.damaged[..] {
        [] => None,
        [line] => Some(format!("Line {line} of the transcript is damaged, and was left out.")),
        [first, ..] => Some(format!(
            "{} lines of the transcript are damaged, and were left out. The first is line {first}.",
            read.transcript.damaged.len()
        )),
    };
    let notice = [off_notice(read.private), damaged, elsewhere].into_iter().flatten().reduce(|a, b| format!("{a} {b}"));
    let id = chat_id(&read.name);
    let saved = Saved { store: &catalog.own.private, id: &id };
    let (header, _) = read.save(catalog, &mut Indexing::of(catalog, call), true)?;
    fs::remove_file(saved.tombstone()).or_log("remove a chat's tombstone");
    Ok(ImportedChat { chat: chat_entry(saved.store, &id, &header)?.item(catalog.root(), Timestamp::now()), notice })
}

fn off_notice(prompts: usize) -> Option<String> {
    let prompts = (prompts > 0).then(|| tacit_text::counted(prompts, "prompt"))?;
    Some(format!("Left out, as sync was off: {prompts} and what was answered."))
}

/// What may be kept of a transcript.
struct Import {
    name: String,
    source: Option<PathBuf>,
    turns: Vec<Turn>,
    /// How many prompts were left out, as sync was off.
    private: usize,
    /// Of the last turn, or else of the file.
    ended: Option<Timestamp>,
    /// Without its turns.
    transcript: Transcript,
}

impl Import {
    fn of(catalog: &Catalog, digester: &Digester, mut transcript: Transcript, file: &Path) -> Result<Self> {
        let name = chat_name(&transcript);
        // A resumed chat starts with a copy of the one before, which must not come back that way.
        let deleted = transcript.continues.iter().filter(|(earlier, _)| is_deleted_chat(catalog, earlier));
        if let Some(end) = deleted.map(|(_, end)| *end).max() {
            transcript.turns.retain(|turn| turn.at > Some(end));
            transcript.title = None;
        }
        let deciding = mode::deciding(&sync::sync_folders(catalog)).map(Path::to_owned);
        let is_off = said_while_off(&catalog.environment, deciding.as_slice(), &transcript, file)?;
        let mut turns = with_edits(&transcript, digester);
        let mut private = 0;
        if is_off.contains(&true) {
            let saved = Saved { store: &catalog.own.private, id: &chat_id(&name) }.turns().unwrap_or_default();
            (turns, private) = without(turns, &is_off, &saved);
            // The host made its title from all of the chat.
            transcript.title = None;
        }
        transcript.turns = Vec::new();
        let changed = || file.metadata().and_then(|file| file.modified()).ok()?.try_into().ok();
        let ended = turns.iter().filter_map(|turn| turn.at).max().or_else(changed);
        let source = (transcript.format != Format::OpenCode).then(|| tacit_disk::canonical(file)).transpose()?;
        Ok(Self { name, source, turns, private, ended, transcript })
    }

    /// Gives whether any turn changed. A chat that `was_named` by a person never expires.
    fn save(self, catalog: &Catalog, indexing: &mut Indexing, was_named: bool) -> Result<(Header, bool)> {
        let (Self { name, source, turns: read, ended, transcript, .. }, mut has_changed) = (self, false);
        let id = chat_id(&name);
        let saved = Saved { store: &catalog.own.private, id: &id };
        let mut changed = |file: RelPath| {
            has_changed |= file.name() != HEADER;
            indexing.add(file);
        };
        let header = change_chat(catalog, saved, Damage::IsReplaced, &mut changed, |header, turns| {
            (header.name, header.source, header.bookmark, header.has_edits) = (name, source, None, true);
            header.imported |= was_named;
            header.updated = header.updated.or(ended);
            if header.agent.is_empty() {
                header.agent = transcript.format.to_string();
            }
            take_back(header, turns, &cleaned(&transcript.rewound));
            retitle(header, &transcript);
            match turns.iter().filter_map(|turn| turn.at).max().filter(|_| !transcript.damaged.is_empty()) {
                // What is saved may be the only copy of a damaged line.
                Some(end) => {
                    carry_edits(turns, &read);
                    turns.extend(read.into_iter().filter(|turn| turn.at > Some(end)));
                }
                None => merge(turns, read, true),
            }
        })?;
        // A chat expires by the time of this file.
        let updated = header.updated.filter(|at| !header.imported && *at < Timestamp::now());
        if let Some(seconds) = updated.and_then(|at| u64::try_from(at.as_second()).ok()) {
            let file = File::options().write(true).open(saved.header_file()?.under(saved.store.shelf.base()));
            file.and_then(|file| file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)))
                .or_log("date an imported chat");
        }
        Ok((header, has_changed))
    }
}

/// Indexes written files in batches, and the last when it is dropped. What fails is left to the next read.
struct Indexing<'a> {
    catalog: &'a Catalog,
    /// Its own, so that it shows no progress and finishes a batch.
    call: Call,
    waiting: Vec<RelPath>,
}

impl<'a> Indexing<'a> {
    fn of(catalog: &'a Catalog, call: &Call) -> Self {
        Self { catalog, call: Call::new(call.viewer.clone()), waiting: Vec::new() }
    }

    fn add(&mut self, file: RelPath) {
        if !self.waiting.contains(&file) {
            self.waiting.push(file);
        }
        if self.waiting.len() >= FILES_A_BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.waiting.is_empty() {
            return;
        }
        std::thread::sleep(SETTLING);
        let store: &Store = &self.catalog.own.private;
        let stamped = |file: RelPath| (&Sessions as &dyn Reader, file.clone(), store.shelf.stamp(&file));
        let changed: Vec<_> = self.waiting.drain(..).map(stamped).collect();
        self.catalog.catch_up(&self.call, store, &changed).map(drop).or_log("index imported chats");
    }
}

impl Drop for Indexing<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
