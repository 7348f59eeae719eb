//! Reads a folder with a note in each Markdown file: an Open Knowledge Format bundle, or an agent's memory.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use tacit_model::{Actor, Code, Digest, Error, Kind, Problem, RelPath, Result, Signature};
use tacit_store::{MOST_RECORD_BYTES, RecordFile, signature_value};
use tacit_text::{FrontMatter, Value, first_heading, one_line};

use super::{Note, SourceFormat, id_for, problem};

/// A bundle's listing and its history, which Open Knowledge Format reserves.
const RESERVED: [&str; 2] = ["index.md", "log.md"];

/// Claude Code's list of its other files.
const MEMORY_INDEX: &str = "MEMORY.md";

/// The `type` of a note of Claude Code's.
const CLAUDE_TYPES: [(&str, Kind); 4] =
    [("user", Kind::Preference), ("feedback", Kind::Preference), ("project", Kind::Fact), ("reference", Kind::Fact)];

const DATE_KEYS: [&str; 6] = ["generated", "author", "updated", "date", "timestamp", "created"];

const PROSE_KEYS: [&str; 3] = ["title", "name", "description"];

/// Enough files to tell a folder's format by.
const SAMPLE: usize = 20;

/// Without hidden files and links.
fn files(path: &Path) -> Vec<PathBuf> {
    let found =
        ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).sort_by_file_path(Path::cmp).build();
    let files = found
        .flatten()
        .filter(|found| found.file_type().is_some_and(|kind| kind.is_file()))
        .map(ignore::DirEntry::into_path);
    files
        .filter(|file| {
            file.extension().is_some_and(|end| end.eq_ignore_ascii_case("md") || end.eq_ignore_ascii_case("markdown"))
        })
        .collect()
}

pub(super) fn are_at(path: &Path) -> bool {
    files(path).iter().any(|file| !is_named(file, &["README.md"]))
}

fn text(file: &Path) -> Result<String> {
    // UTF-16 and CRLF make a file longer than its text.
    let bytes = tacit_disk::read_bounded(file, 4 * MOST_RECORD_BYTES as u64)?;
    if tacit_text::is_binary(&bytes) {
        return Err(Error::new(Code::Malformed, "is not a text file", "Save it as UTF-8 text."));
    }
    Ok(tacit_text::decode(&bytes))
}

fn is_named(file: &Path, names: &[&str]) -> bool {
    file.file_name().is_some_and(|name| names.iter().any(|known| name == *known))
}

/// A bundle is a folder in which most notes have a `type`, other than one of Claude Code's.
pub(super) fn format_of(path: &Path) -> SourceFormat {
    let sample: Vec<PathBuf> = files(path).into_iter().filter(|file| !is_named(file, &RESERVED)).take(SAMPLE).collect();
    let is_concept = |file: &&PathBuf| {
        let front = FrontMatter::parse(&text(file).unwrap_or_default());
        front.str("type").is_some_and(|name| CLAUDE_TYPES.iter().all(|(known, _)| *known != name))
    };
    if sample.iter().filter(is_concept).count() * 2 > sample.len() { SourceFormat::Okf } else { SourceFormat::Notes }
}

/// `key` names the folder, the same way on every run. `origin` goes into the ids that are made for Shared.
pub(super) fn read(
    path: &Path,
    key: &str,
    origin: &str,
    format: SourceFormat,
    problems: &mut Vec<Problem>,
) -> Vec<Note> {
    let wanted = files(path).into_iter().filter(|file| format != SourceFormat::Okf || !is_named(file, &RESERVED));
    let read = |file: PathBuf| {
        let inner = RelPath::below(path, &file).unwrap_or_default();
        note(&file, &inner, key, origin, format)
            .map_err(|cause| problems.push(problem(&file, None, &cause)))
            .ok()
            .flatten()
    };
    wanted.filter_map(read).collect()
}

/// None for a file that only lists the others.
fn note(file: &Path, inner: &RelPath, key: &str, origin: &str, format: SourceFormat) -> Result<Option<Note>> {
    let text = text(file)?;
    let mut front = FrontMatter::parse(&with_prose_quoted(&text, format));
    let is_link_or_heading = |line: &str| line.trim().is_empty() || line.starts_with('#') || line.contains(".md)");
    if is_named(file, &[MEMORY_INDEX]) && front.body.lines().all(is_link_or_heading) {
        return Ok(None);
    }
    if let Some(fault) = front.faults.first() {
        let message = format!("line {}: {}", fault.line, fault.message);
        return Err(Error::new(Code::Malformed, message, "Correct the front matter, then migrate again."));
    }
    let stated = front.str("type").or_else(|| front.get("metadata")?.str("type")).map(str::to_owned);
    let claudes = CLAUDE_TYPES.iter().find(|(name, _)| stated.as_deref() == Some(name)).map(|(_, kind)| *kind);
    let own = stated.as_deref().and_then(|name| name.parse::<Kind>().ok());
    let kind =
        own.or(claudes).or_else(|| inner.parent().parts().find_map(|folder| folder.parse().ok())).unwrap_or_default();
    // A record's `type` and `status` are closed sets, so the source's own words move aside.
    if let Some(name) = stated.filter(|_| own.is_none()) {
        front.set("source_type", Value::text(name));
    }
    if let Some(status) = front.str("status").filter(|status| !is_status(status)).map(str::to_owned) {
        front.set("source_status", Value::text(status));
        front.set("status", Value::text("draft"));
    }
    if front.str("title").is_none() && !(front.body.trim().is_empty() && front.str("description").is_none()) {
        front.set("title", Value::text(title(&front, file)));
    }
    if DATE_KEYS.iter().all(|key| front.get(key).is_none()) {
        let stated = front.get("metadata").and_then(|metadata| metadata.str("modified")?.parse().ok());
        let at = stated.or_else(|| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok());
        front.set("generated", signature_value(&Signature { by: Actor::Unknown, at }));
    }
    let place = if inner.is_empty() { key.to_owned() } else { format!("{key}/{inner}") };
    let [id, shared_id] = ["", origin].map(|origin| id_for(front.str("id"), &format!("note {origin}{place}")));
    let digest = Digest::of(text.trim());
    Ok(Some(Note { id, shared_id, kind, scope: None, front, digest, file: file.to_owned(), line: None }))
}

/// Its name, else a heading that stands over all of its text, else its file's name.
fn title(front: &FrontMatter, file: &Path) -> String {
    let spaced = |name: &str| if name.contains(' ') { name.to_owned() } else { name.replace('_', " ") };
    let level = |event| if let Event::Start(Tag::Heading { level, .. }) = event { Some(level) } else { None };
    let mut events = Parser::new(&front.body).skip_while(|event| {
        matches!(event, Event::Start(Tag::HtmlBlock) | Event::Html(_) | Event::End(TagEnd::HtmlBlock))
    });
    let opens_all = events.next().and_then(level).is_some_and(|top| events.filter_map(level).all(|later| later > top));
    let heading = || first_heading(&front.body).filter(|_| opens_all);
    let stem = || spaced(&file.file_stem().unwrap_or_default().to_string_lossy());
    front.str("name").map(spaced).or_else(heading).unwrap_or_else(stem)
}

/// Agents write prose after these keys without quotes, and YAML would drop `#12` as a comment, or `!never` as a tag.
fn with_prose_quoted(text: &str, format: SourceFormat) -> String {
    let front = FrontMatter::parse(text);
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    for key in PROSE_KEYS {
        let Some(at) = front.line_of(key).map(|line| line as usize - 1) else { continue };
        let Some((_, first)) = lines.get(at).and_then(|line| line.split_once(':')) else { continue };
        let more = lines[at + 1..].iter().take_while(|line| line.starts_with([' ', '\t']));
        let end = at + 1 + more.count();
        let typed = one_line(&format!("{first} {}", lines[at + 1..end].join(" ")));
        let prose = match format {
            // A bundle is YAML, where `# ` does start a comment.
            SourceFormat::Okf => typed.split(" # ").next().filter(|prose| prose.contains('#')),
            _ => Some(typed.as_str()),
        };
        let is_plain = !first.trim().is_empty() && !typed.starts_with(['"', '\'', '|', '>']);
        if let Some(prose) = prose.filter(|prose| is_plain && front.str(key) != Some(prose)) {
            lines[at] = format!("{key}: {}", serde_json::json!(prose));
            // Emptied and not removed, so that the other keys stay on their lines.
            lines[at + 1..end].fill(String::new());
        }
    }
    lines.join("\n")
}

fn is_status(status: &str) -> bool {
    let mut front = FrontMatter::with_body("Text");
    front.set("status", Value::text(status));
    RecordFile::parse(&RelPath::default(), &front.to_string()).is_ok()
}
