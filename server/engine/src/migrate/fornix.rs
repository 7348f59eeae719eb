//! Reads a fornix store: `memories/<scope>.jsonl`, with a memory on each line.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde_json::Value as Json;
use tacit_kinds::fields::clean_tags;
use tacit_knowledge::records::body_of;
use tacit_model::{Actor, Code, Digest, Error, Kind, Problem, Result, Scope, Signature, Source};
use tacit_store::{signature_value, source_value};
use tacit_text::{FrontMatter, Value, one_line, parse_time, title_from};

use super::{Note, id_for, problem};

const MOST_BYTES: u64 = 256 << 20;

/// A time above this is in milliseconds: in seconds it would be the year 5138.
const LATEST_SECOND: f64 = 1e11;

/// The store's files, from the project, its `.fornix`, its `memories` or one of them. Links are not followed.
pub(super) fn logs(path: &Path) -> Vec<PathBuf> {
    let is_log =
        |file: &PathBuf| file.is_file() && !file.is_symlink() && file.extension().is_some_and(|end| end == "jsonl");
    let within = |folder: PathBuf| {
        let children = fs::read_dir(&folder).into_iter().flatten().flatten().map(|child| child.path());
        Some(children.filter(is_log).collect::<Vec<_>>()).filter(|logs| !logs.is_empty() && !folder.is_symlink())
    };
    let folders = [path.join(".fornix").join("memories"), path.join("memories"), path.to_owned()];
    let mut logs = folders
        .into_iter()
        .find_map(within)
        .unwrap_or_else(|| Some(path.to_owned()).into_iter().filter(is_log).collect());
    logs.sort();
    logs
}

/// The last line for an id wins, whichever file it is in. `origin` goes into the ids that are made for Shared.
pub(super) fn read(logs: &[PathBuf], origin: &str, problems: &mut Vec<Problem>) -> Vec<Note> {
    let (mut lines, mut last) = (Vec::new(), HashMap::new());
    for file in logs {
        let read = scope_of(file).and_then(|scope| Ok((scope, tacit_disk::read_bounded(file, MOST_BYTES)?)));
        let Ok((scope, bytes)) = read.map_err(|cause| problems.push(problem(file, None, &cause))) else { continue };
        for (text, number) in
            tacit_text::decode_utf8(&bytes).lines().zip(1..).filter(|(text, _)| !text.trim().is_empty())
        {
            match memory(text) {
                Ok((id, json)) => {
                    last.insert(id.clone(), lines.len());
                    lines.push((id, json, scope.clone(), file, number));
                }
                Err(cause) => problems.push(problem(file, Some(number), &cause)),
            }
        }
    }
    let mut notes = Vec::new();
    for (_, (id, json, scope, file, line)) in lines.into_iter().enumerate().filter(|(n, (id, ..))| last[id] == *n) {
        let mut report = |cause: &Error| problems.push(problem(file, Some(line), cause));
        match record(&json, &mut report) {
            Ok((kind, mut front)) => {
                let [id, shared_id] = ["", origin].map(|origin| id_for(Some(&id), &format!("fornix {origin}{id}")));
                let digest = Digest::of(front.to_string());
                // Left to itself, a record takes any heading for its title, even a later section's.
                front.set("title", Value::text(title_from(&front.body)));
                notes.push(Note { id, shared_id, kind, scope, front, digest, file: file.clone(), line: Some(line) });
            }
            Err(cause) => report(&cause),
        }
    }
    notes
}

/// None for `main`. In fornix a name such as `shared` is like any other, and must not gain its meaning here.
fn scope_of(file: &Path) -> Result<Option<Scope>> {
    match &*file.file_stem().unwrap_or_default().to_string_lossy() {
        "main" => Ok(None),
        name => match name.parse() {
            Ok(private @ (Scope::Personal | Scope::Named(_))) => Ok(Some(private)),
            _ => format!("fornix-{}", name.to_lowercase()).parse().map(Some),
        },
    }
}

fn malformed(message: impl Into<String>) -> Error {
    Error::new(Code::Malformed, message, "Correct or delete the line, then migrate again.")
}

/// A line's id, and all that it says.
fn memory(line: &str) -> Result<(String, Json)> {
    // Files that were joined end to end have a byte order mark in the middle, and people add commas.
    let json: Json = serde_json::from_str(line.trim_start_matches('\u{feff}').trim_end().trim_end_matches(','))
        .map_err(|cause| malformed(format!("is not JSON, from column {}", cause.column())))?;
    match &json["id"] {
        Json::String(id) if !id.trim().is_empty() => Ok((id.trim().to_owned(), json)),
        Json::Number(id) => Ok((id.to_string(), json)),
        _ => Err(malformed("has no `id`")),
    }
}

/// `warn` gets what cost only a field.
fn record(json: &Json, warn: &mut dyn FnMut(&Error)) -> Result<(Kind, FrontMatter)> {
    let text =
        json["text"].as_str().filter(|text| !text.trim().is_empty()).ok_or_else(|| malformed("has no `text`"))?;
    let mut front = FrontMatter::with_body(&body_of(text)?);
    let tags = json["tags"].as_array().map_or(std::slice::from_ref(&json["tags"]), Vec::as_slice);
    let tags = clean_tags(&tags.iter().filter_map(Json::as_str).map(str::to_owned).collect::<Vec<_>>());
    let kind = tags.iter().find_map(|tag| tag.parse().ok()).unwrap_or_default();
    front.set("type", Value::text(kind));
    if !tags.is_empty() {
        front.set("tags", Value::texts(&tags));
    }
    let at = time(&json["ts"]);
    if at.is_none() && !json["ts"].is_null() {
        warn(&malformed("has a `ts` that is no time, so its note has no date"));
    }
    // Only agents write to fornix.
    front.set("generated", signature_value(&Signature { by: Actor::Agent("fornix".to_owned()), at }));
    if let Some(resource) = json["source"].as_str().map(one_line).filter(|source| !source.is_empty()) {
        front.set("sources", Value::List(vec![source_value(&Source { resource, ..Source::default() })]));
    }
    Ok((kind, front))
}

fn time(ts: &Json) -> Option<Timestamp> {
    match ts.as_f64() {
        Some(number) => {
            Timestamp::from_second(if number > LATEST_SECOND { number / 1000.0 } else { number } as i64).ok()
        }
        None => parse_time(ts.as_str()?).ok(),
    }
}
