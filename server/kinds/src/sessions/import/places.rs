//! Where each agent keeps its chats, and how those that state no folder name it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tacit_extract::transcript::Format;
use tacit_knowledge::catalog::children;
use tacit_project::Environment;

/// Deeper than any project lies.
const DEEPEST: usize = 32;

/// The folders to look in. OpenCode's are its databases.
pub(super) fn of_agents(environment: &Environment) -> Vec<(Format, PathBuf)> {
    let set = |variable: &str| environment.variable(variable).map(PathBuf::from);
    let home =
        |variable: &str, usual: &str| set(variable).or_else(|| Some(environment.user_home.as_ref()?.join(usual)));
    let places = [
        (Format::Claude, home("CLAUDE_CONFIG_DIR", ".claude"), "projects"),
        (Format::Codex, home("CODEX_HOME", ".codex"), "sessions"),
        (Format::Codex, home("CODEX_HOME", ".codex"), "archived_sessions"),
        (Format::Gemini, home("GEMINI_CLI_HOME", ""), ".gemini/tmp"),
        (Format::Copilot, home("COPILOT_HOME", ".copilot"), "session-state"),
        (Format::Cursor, home("CURSOR_CONFIG_DIR", ".cursor"), "projects"),
    ];
    let mut places: Vec<_> =
        places.into_iter().filter_map(|(agent, top, name)| Some((agent, top?.join(name)))).collect();
    if let Some(data) = home("XDG_DATA_HOME", ".local/share").map(|data| data.join("opencode")) {
        // Each of its release channels has a database.
        let mut databases = children(&data);
        databases.retain(|file| name(file).starts_with("opencode") && name(file).ends_with(".db"));
        databases.extend(
            set("OPENCODE_DB").map(|file| data.join(file)).filter(|it| it.is_file() && !databases.contains(it)),
        );
        places.extend(databases.into_iter().map(|file| (Format::OpenCode, file)));
    }
    places
}

pub(super) fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Gemini CLI notes it beside the `chats` folder.
pub(super) fn gemini_folder(transcript: &Path) -> Option<PathBuf> {
    let chats = transcript.ancestors().take(3).find(|folder| name(folder) == "chats")?;
    Some(fs::read_to_string(chats.with_file_name(".project_root")).ok()?.trim().into())
}

/// What is left of a path in the name that Claude Code or Cursor gives its folder.
pub(super) fn slug(path: &str) -> String {
    let words = path.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| format!("{}-", word.to_ascii_lowercase())).collect()
}

/// Every folder at or below `top` whose path from there has the slug `wanted`. `shop-two` may be `shop/two`.
pub(super) fn folders_with_slug(top: &Path, wanted: &str) -> Vec<PathBuf> {
    let mut found = Vec::from_iter(wanted.is_empty().then(|| top.to_owned()));
    for child in children(top).into_iter().filter(|_| top.components().count() < DEEPEST) {
        let rest = wanted.strip_prefix(&slug(name(&child))).filter(|_| child.is_dir() && !child.is_symlink());
        found.extend(rest.map(|rest| folders_with_slug(&child, rest)).unwrap_or_default());
    }
    found
}
