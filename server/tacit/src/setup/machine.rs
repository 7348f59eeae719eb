//! What set-up needs to know of this machine: which agents are installed, and where they keep the user's settings.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use tacit_disk::on_path;

use crate::agent::Agent;

/// Where Claude Code has the user's MCP servers, among much else.
pub const CLAUDE_STATE: &str = ".claude.json";
const CLAUDE_FOLDER: &str = "CLAUDE_CONFIG_DIR";

/// The shell that runs hooks. On Windows it comes with git, which leaves it off the `PATH`, and may be missing.
pub fn posix_shell() -> Option<PathBuf> {
    let beside = |git: PathBuf| git.ancestors().map(|top| top.join("bin").join("sh.exe")).find(|shell| shell.is_file());
    if cfg!(windows) { on_path("git").and_then(beside) } else { Some("sh".into()) }
}

/// Whether the agent's program is on the `PATH`, or it has a folder of settings.
pub fn is_installed(agent: Agent) -> bool {
    let programs: &[&str] = match agent {
        Agent::Claude => &["claude"],
        Agent::Codex => &["codex"],
        Agent::Gemini => &["gemini"],
        Agent::Cursor => &["cursor", "cursor-agent"],
        Agent::Copilot => &["copilot", "code", "code-insiders"],
        Agent::Opencode => &["opencode"],
        Agent::Zed => &["zed", "zeditor"],
    };
    let in_vs_code =
        |home: PathBuf| home.join(".vscode-server").is_dir() || has_copilot(&home.join(".vscode/extensions"));
    programs.iter().any(|program| on_path(program).is_some())
        || user_folder(agent).is_some_and(|folder| folder.is_dir())
        || agent == Agent::Copilot && env::home_dir().is_some_and(in_vs_code)
}

fn has_copilot(extensions: &Path) -> bool {
    let mut names = fs::read_dir(extensions).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.any(|name| name.to_string_lossy().starts_with("github.copilot"))
}

/// Where an agent keeps the user's settings. Most have a variable that moves the folder.
pub fn user_folder(agent: Agent) -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    let home = env::home_dir()?;
    Some(match agent {
        Agent::Claude => moved(CLAUDE_FOLDER).unwrap_or(home.join(".claude")),
        Agent::Codex => moved("CODEX_HOME").unwrap_or(home.join(".codex")),
        Agent::Gemini => moved("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini"),
        Agent::Cursor => home.join(".cursor"),
        Agent::Copilot => moved("COPILOT_HOME").unwrap_or(home.join(".copilot")),
        Agent::Opencode => moved("XDG_CONFIG_HOME").unwrap_or(home.join(".config")).join("opencode"),
        Agent::Zed if cfg!(target_os = "macos") => home.join(".config/zed"),
        Agent::Zed => {
            etcetera::choose_base_strategy().ok()?.config_dir().join(if cfg!(windows) { "Zed" } else { "zed" })
        }
    })
}

/// `name` is a file's place in the agent's folder. Claude Code keeps one beside that, unless the folder was moved.
pub fn user_file(agent: Agent, name: &str) -> Option<PathBuf> {
    let is_beside = name == CLAUDE_STATE && moved(CLAUDE_FOLDER).is_none();
    let folder = if is_beside { env::home_dir() } else { user_folder(agent) };
    Some(folder?.join(name))
}

fn moved(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}
