//! Lists transcripts, and tells from the start of each where its chat was held.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use serde_json::Value;
use tacit_disk::Stamp;
use tacit_extract::transcript::Format;
use tacit_knowledge::catalog::children;
use tacit_model::{Code, Digest, Error, Problem, Result};

use super::{
    opencode,
    places::{folders_with_slug, gemini_folder, name, slug},
};
use crate::sessions::checkouts::Checkouts;

/// A transcript says within this many bytes whose it is.
const HEAD_BYTES: u64 = 16 << 20;

/// Below an agent's folder, or one that a person names.
const DEEPEST: usize = 8;

/// A chat that an agent has kept.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub file: PathBuf,
    pub is_in_database: bool,
    /// The host's id for it.
    pub chat: Option<String>,
    pub folder: Option<PathBuf>,
    /// For a subagent: the chat that it worked for, which is empty if that is not known.
    pub parent: Option<String>,
    pub stamp: Stamp,
}

#[derive(Default)]
pub(super) struct Finds {
    pub chats: Vec<Found>,
    pub problems: Vec<Problem>,
}

pub(super) fn problem(file: &Path, cause: Error) -> Problem {
    let path = file.display().to_string();
    let message = cause.message.strip_prefix(&format!("{path}: ")).unwrap_or(&cause.message).to_owned();
    let hint = if cause.code == Code::Malformed { "Nothing was imported from it.".to_owned() } else { cause.hint };
    Problem { path, line: None, message, hint }
}

impl Finds {
    /// Adds what `agent` keeps at `place`. Of a folder that can only be another project's, nothing is read.
    pub fn add_agents(&mut self, agent: Format, place: &Path, checkouts: &Checkouts) {
        let slugs: Vec<String> = checkouts.roots.iter().map(|root| slug(&root.to_string_lossy())).collect();
        match agent {
            Format::OpenCode => self.add_file(place, None),
            Format::Codex => files_below(place, 0).iter().for_each(|file| self.add_file(file, None)),
            Format::Copilot => {
                let logs = sorted(place).into_iter().map(|it| if it.is_dir() { it.join("events.jsonl") } else { it });
                logs.filter(|log| log.exists() && is_transcript(log)).for_each(|log| self.add_file(&log, None));
            }
            // The folder's name loses too much to go by, except to tell whose a file is that cannot be read.
            Format::Claude => {
                for project in sorted(place) {
                    let (known, is_ours) = (self.problems.len(), slugs.contains(&slug(name(&project))));
                    let mut files = sorted(&project);
                    files.extend(files.clone().iter().flat_map(|chat| files_below(&chat.join("subagents"), 0)));
                    let (logs, first) = (files.iter().filter(|it| name(it).ends_with(".jsonl")), self.chats.len());
                    logs.for_each(|log| self.add_file(log, None));
                    let has_ours = || self.chats[first..].iter().flat_map(|it| &it.folder).any(|it| checkouts.hold(it));
                    if self.problems.len() > known && !is_ours && !has_ours() {
                        self.problems.truncate(known);
                    }
                }
            }
            Format::Gemini => {
                for project in sorted(place) {
                    // Its older versions name the folder after the SHA-256 of the path.
                    let is_hashed = |root: &&PathBuf| {
                        name(&project).starts_with(&Digest::of(root.to_string_lossy().as_bytes()).to_string())
                    };
                    let chats = project.join("chats");
                    let folder = gemini_folder(&chats).or_else(|| checkouts.roots.iter().find(is_hashed).cloned());
                    if let Some(folder) = folder.filter(|folder| checkouts.hold(folder)) {
                        files_below(&chats, 0).iter().for_each(|file| self.add_file(file, Some(&folder)));
                    }
                }
            }
            Format::Cursor => {
                for project in sorted(place) {
                    let wanted = slug(name(&project));
                    if let Some((root, _)) = checkouts.roots.iter().zip(&slugs).find(|(_, it)| wanted.starts_with(*it))
                    {
                        self.add_cursors(&project, root.ancestors().last().unwrap_or(root), checkouts);
                    }
                }
            }
        }
    }

    fn add_cursors(&mut self, project: &Path, top: &Path, checkouts: &Checkouts) {
        let wanted = slug(name(project));
        let folders = folders_with_slug(top, wanted.strip_prefix(&slug(&top.to_string_lossy())).unwrap_or(&wanted));
        let mut files = files_below(&project.join("agent-transcripts"), 0);
        files.retain(|file| name(file).ends_with(".jsonl"));
        let (ours, others): (Vec<_>, Vec<_>) = folders.iter().partition(|folder| checkouts.hold(folder));
        match (ours.first(), others.first()) {
            (Some(folder), None) => files.iter().for_each(|file| self.add_file(file, Some(folder))),
            (Some(_), Some(other)) if !files.is_empty() => {
                let message =
                    format!("Cursor gives this name to {} too, so its chats may be from there", other.display());
                let cause = Error::invalid(message, "Import those that are this project's by their files.");
                self.problems.push(problem(project, cause));
            }
            _ => {}
        }
    }

    /// Adds a file that a person names, or the transcripts in a folder.
    pub fn add_named(&mut self, path: &Path) {
        if !path.is_dir() {
            return self.add_file(path, None);
        }
        // Agents keep other JSON beside their transcripts.
        let is_other = |file: &Path| name(file).ends_with(".json") && !name(file).starts_with("session-");
        files_below(path, 0).iter().filter(|file| !is_other(file)).for_each(|file| self.add_file(file, None));
    }

    /// `folder` is where its chat was held, if its place tells.
    fn add_file(&mut self, file: &Path, folder: Option<&Path>) {
        let found =
            if opencode::is_database(file) { opencode::chats(file) } else { head(file, folder).map(|it| vec![it]) };
        match found {
            Ok(found) => self.chats.extend(found),
            Err(cause) => self.problems.push(problem(file, cause)),
        }
    }
}

fn sorted(folder: &Path) -> Vec<PathBuf> {
    let mut children = children(folder);
    children.sort();
    children
}

fn is_transcript(file: &Path) -> bool {
    [".jsonl", ".json"].iter().any(|ending| name(file).ends_with(ending))
}

fn files_below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let below = |child: PathBuf| match child.is_dir() {
        true if depth < DEEPEST && !child.is_symlink() => files_below(&child, depth + 1),
        true => Vec::new(),
        false => Vec::from_iter(is_transcript(&child).then_some(child)),
    };
    sorted(folder).into_iter().flat_map(below).collect()
}

/// Claude Code keeps them in a folder named after their chat.
pub(super) fn subagents_beside(transcript: &Path) -> Vec<PathBuf> {
    let mut files = files_below(&transcript.with_extension("").join("subagents"), 0);
    files.retain(|file| name(file).ends_with(".jsonl"));
    files
}

/// Reads no further than the first line that tells the chat and its folder.
fn head(file: &Path, folder: Option<&Path>) -> Result<Found> {
    let failed = |cause| Error::io("read", file, &cause);
    // Checked before opening, because opening a named pipe waits for a writer.
    let metadata = file.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err(Error::invalid("is not a file", "Give the path of a regular file."));
    }
    let owned = |value: &Value| value.as_str().map(str::to_owned);
    let stem = file.file_stem().map(|stem| stem.to_string_lossy().into_owned());
    let mut found = Found {
        file: file.to_owned(),
        is_in_database: false,
        chat: None,
        folder: folder.map(Path::to_owned).or_else(|| gemini_folder(file)),
        parent: None,
        stamp: Stamp::of(&metadata),
    };
    let (mut is_empty, mut is_json) = (true, false);
    for line in BufReader::new(File::open(file).map_err(failed)?.take(HEAD_BYTES)).split(b'\n') {
        let line = tacit_text::decode_utf8(&line.map_err(failed)?);
        is_empty &= line.trim().is_empty();
        let value = serde_json::from_str::<Value>(&line).ok().filter(Value::is_object);
        // An older Gemini CLI wrote one value over many lines.
        let member = || serde_json::from_str(&format!("{{{}}}", line.trim().strip_suffix(',')?)).ok();
        let Some(line) = value.or_else(member) else { continue };
        is_json = true;
        let (payload, data) = (&line["payload"], &line["data"]);
        if line["type"] == "session_meta" && found.chat.is_none() {
            found.chat = owned(&payload["id"]);
            let parent = |it: &Value| owned(&it["thread_spawn"]["parent_thread_id"]).unwrap_or_default();
            found.parent = payload["source"].get("subagent").map(parent);
        } else if line["isSidechain"] == true {
            found.parent = owned(&line["sessionId"]);
        } else if line["kind"] == "subagent" {
            found.parent = file.parent().map(|folder| name(folder).to_owned());
        } else if line["role"].is_string() && line["message"].is_object() {
            found.chat.clone_from(&stem);
            found.parent = file.parent().filter(|folder| name(folder) == "subagents").map(|_| String::new());
        } else if line["cwd"].is_string() {
            // A resumed chat starts under the id of the one before.
            found.chat.clone_from(&stem);
        } else if line["type"].is_null() || line["type"] == "session.start" {
            found.chat = owned(&line["sessionId"]).or(owned(&data["sessionId"])).or(found.chat);
        }
        // Codex's first versions tell the folder only to the model.
        let told = line["content"][0]["text"].as_str().filter(|text| text.starts_with("<environment_context>"));
        let told = told.and_then(|text| Some(text.split_once("<cwd>")?.1.split_once("</cwd>")?.0));
        let stated = [&line["cwd"], &payload["cwd"], &data["context"]["cwd"]].into_iter().find_map(Value::as_str);
        found.folder = stated.or(told).map(PathBuf::from).or(found.folder);
        if stated.or(told).is_some() || found.chat.is_some() && (found.folder.is_some() || line["role"].is_string()) {
            break;
        }
    }
    if !is_json && !is_empty && found.folder.is_none() {
        return Err(Error::new(Code::Malformed, "is not a transcript: no line of it is JSON", ""));
    }
    Ok(found)
}
