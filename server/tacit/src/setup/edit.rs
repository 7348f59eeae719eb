//! One file's worth of our entries, in any of the formats that agents and git use.

use toml_edit::{Array, DocumentMut, Item, Table};

use super::{
    entries::NAME,
    json::{self, Entry},
    opencode,
    program::Program,
};

const BOM: char = '\u{feff}';
const CODEX_SERVERS: &str = "mcp_servers";
/// Codex starts a server with almost no environment, and the server must find the data that the hooks use.
const CODEX_PASSES: [&str; 8] = [
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "TACIT_HOME",
    "TACIT_CACHE",
    "TACIT_MODELS",
    "TACIT_PROFILE",
    "TACIT_OFFLINE",
    "TACIT_DISABLE",
];
const EXCLUDE_NOTE: &str = "# tacit setup: names a path on this machine";

/// Why a file cannot be edited.
#[derive(Debug, PartialEq, Eq)]
pub struct Unfit(pub String);

#[derive(Clone, Debug)]
pub enum Edit {
    Json(Vec<Entry>),
    CodexServer(Program),
    /// The whole file.
    OpencodePlugin(Program),
    /// Lines of git's private ignore file: the paths to hide, and those to show again as they are to be committed.
    Exclude {
        hide: Vec<&'static str>,
        show: Vec<&'static str>,
    },
}

impl Edit {
    /// The text with our entries. If it has them already, it is unchanged.
    pub fn add(&self, text: &str) -> Result<String, Unfit> {
        keeping_form(text, |text| match self {
            Self::Json(entries) => json::add(text, entries),
            Self::CodexServer(program) => add_codex_server(text, program),
            Self::OpencodePlugin(program) => opencode::plugin(text, program),
            Self::Exclude { hide, show } => {
                let mut text = show.iter().fold(text.to_owned(), |text, path| text.replace(&excluded(path), ""));
                for path in hide {
                    if !text.lines().any(|line| line.strip_prefix('/') == Some(path)) {
                        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                        text = format!("{text}{gap}{}", excluded(path));
                    }
                }
                Ok(text)
            }
        })
    }

    /// `text`, which has no entry of ours, with those that `earlier` had under our name.
    pub fn put_back(&self, text: &str, earlier: &str) -> Result<String, Unfit> {
        let earlier = earlier.trim_start_matches(BOM);
        keeping_form(text, |text| match self {
            Self::Json(entries) => json::put_back(text, earlier, entries),
            Self::CodexServer(_) => put_back_codex_server(text, earlier),
            Self::OpencodePlugin(_) | Self::Exclude { .. } => Ok(text.to_owned()),
        })
    }

    /// Whether it adds an MCP server.
    pub fn has_server(&self) -> bool {
        match self {
            Self::Json(entries) => entries.iter().any(|entry| matches!(entry, Entry::Server { .. })),
            Self::CodexServer(_) => true,
            Self::OpencodePlugin(_) | Self::Exclude { .. } => false,
        }
    }

    /// The program that `text` names as our MCP server.
    pub fn server_command(&self, text: &str) -> Result<Option<String>, Unfit> {
        let text = text.trim_start_matches(BOM);
        let Self::Json(entries) = self else {
            let document = parse_toml(text)?;
            return Ok(codex_server(&document).and_then(|server| server.get("command")?.as_str()).map(str::to_owned));
        };
        let settings = json::value_of(text)?;
        Ok(entries.iter().find_map(|entry| match entry {
            Entry::Server { under, .. } => {
                // OpenCode has the arguments in the same list.
                let command = &settings[*under][NAME]["command"];
                command.as_str().or(command[0].as_str()).map(str::to_owned)
            }
            _ => None,
        }))
    }

    /// The text without our entries. It is empty if they were all that it held.
    pub fn remove(&self, text: &str) -> Result<String, Unfit> {
        keeping_form(text, |text| match self {
            Self::Json(entries) => json::remove(text, entries),
            Self::CodexServer(_) => remove_codex_server(text),
            Self::OpencodePlugin(_) => Ok(if opencode::is_ours(text) { "" } else { text }.to_owned()),
            Self::Exclude { hide, .. } => {
                Ok(hide.iter().fold(text.to_owned(), |text, path| text.replace(&excluded(path), "")))
            }
        })
    }
}

/// Edits text with `\n` line ends and no byte-order mark, then gives it back the form that it had.
fn keeping_form(text: &str, edit: impl FnOnce(&str) -> Result<String, Unfit>) -> Result<String, Unfit> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let is_crlf = body.contains("\r\n") && body.matches("\r\n").count() == body.matches('\n').count();
    let plain = if is_crlf { body.replace("\r\n", "\n") } else { body.to_owned() };
    Ok(match edit(&plain)? {
        edited if edited == plain => text.to_owned(),
        edited if edited.is_empty() => edited,
        edited => {
            let mark = &text[..text.len() - body.len()];
            mark.to_owned() + &if is_crlf { edited.replace('\n', "\r\n") } else { edited }
        }
    })
}

fn excluded(path: &str) -> String {
    format!("{EXCLUDE_NOTE}\n/{path}\n")
}

fn parse_toml(text: &str) -> Result<DocumentMut, Unfit> {
    // The error's own display quotes the line, which could hold a key.
    text.parse().map_err(|cause: toml_edit::TomlError| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Unfit(format!("{} on line {}", cause.message(), before.matches('\n').count() + 1))
    })
}

fn add_codex_server(text: &str, program: &Program) -> Result<String, Unfit> {
    let mut document = parse_toml(text)?;
    let unfit = || Unfit(format!("`{CODEX_SERVERS}.{NAME}` cannot be a table"));
    let mut headless = Table::new();
    headless.set_implicit(true);
    let servers = document.entry(CODEX_SERVERS).or_insert(Item::Table(headless));
    let new =
        if servers.is_inline_table() { toml_edit::value(toml_edit::InlineTable::new()) } else { toml_edit::table() };
    let server = servers.as_table_like_mut().ok_or_else(unfit)?.entry(NAME).or_insert(new);
    let server = server.as_table_like_mut().ok_or_else(unfit)?;
    let arguments = program.arguments(&["mcp"]);
    let written = server.get("args").and_then(Item::as_array).into_iter().flatten().filter_map(|word| word.as_str());
    let is_ours = written.collect::<Vec<_>>() == arguments
        && server.get("command").and_then(Item::as_str) == Some(program.path());
    if !is_ours {
        server.insert("command", toml_edit::value(program.path()));
        server.insert("args", toml_edit::value(Array::from_iter(arguments)));
    }
    let passed = server.entry("env_vars").or_insert(toml_edit::value(Array::new()));
    let passed =
        passed.as_array_mut().ok_or_else(|| Unfit(format!("`{CODEX_SERVERS}.{NAME}.env_vars` is not a list")))?;
    let missing: Vec<&str> =
        CODEX_PASSES.into_iter().filter(|name| passed.iter().all(|known| known.as_str() != Some(name))).collect();
    if is_ours && missing.is_empty() {
        return Ok(text.to_owned());
    }
    passed.extend(missing);
    Ok(document.to_string())
}

fn codex_server(document: &DocumentMut) -> Option<&Item> {
    document.get(CODEX_SERVERS)?.get(NAME)
}

fn put_back_codex_server(text: &str, earlier: &str) -> Result<String, Unfit> {
    let earlier = parse_toml(earlier)?;
    let Some(theirs) = codex_server(&earlier) else { return Ok(text.to_owned()) };
    let mut document = parse_toml(text)?;
    let mut headless = Table::new();
    headless.set_implicit(true);
    if let Some(servers) = document.entry(CODEX_SERVERS).or_insert(Item::Table(headless)).as_table_like_mut() {
        servers.insert(NAME, theirs.clone());
    }
    Ok(document.to_string())
}

fn remove_codex_server(text: &str) -> Result<String, Unfit> {
    let mut document = parse_toml(text)?;
    let servers = document.get_mut(CODEX_SERVERS).and_then(Item::as_table_like_mut);
    let Some(ours) = servers.and_then(|servers| servers.remove(NAME)) else { return Ok(text.to_owned()) };
    // A comment above our table is the person's, but the parser gives it to the table.
    let above = ours.as_table().and_then(|table| table.decor().prefix()?.as_str()).filter(|above| above.contains('#'));
    Ok(document.to_string() + above.unwrap_or_default())
}
