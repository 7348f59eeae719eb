//! What set-up needs to know of this machine: where Tacit is, and which agents are installed.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use tacit_disk::on_path;
use tacit_model::{Error, Result};

use super::program::Program;
use crate::agent::Agent;

/// This binary's path. A link on the `PATH` is preferred, because package managers keep that across upgrades.
pub fn this_program(profile: Option<String>) -> Result<Program> {
    let real = env::current_exe().map_err(Error::internal).and_then(|path| tacit_disk::canonical(&path))?;
    let link = on_path(Program::OnPath.path()).filter(|link| tacit_disk::canonical(link).is_ok_and(|to| to == real));
    link.unwrap_or(real).into_os_string().into_string().map(|path| Program::At { path, profile }).map_err(|path| {
        Error::invalid(format!("{} is not valid Unicode", path.display()), "Move Tacit to another folder.")
    })
}

/// The shell that runs hooks. On Windows it comes with git, which leaves it off the `PATH`.
pub fn posix_shell() -> PathBuf {
    let beside = |git: PathBuf| git.ancestors().map(|top| top.join("bin").join("sh.exe")).find(|shell| shell.is_file());
    cfg!(windows).then(|| on_path("git").and_then(beside)).flatten().unwrap_or_else(|| "sh".into())
}

/// Whether the agent's program is on the `PATH`, or its folder is in the home folder.
pub fn is_installed(agent: Agent) -> bool {
    let at_home = |name: &str| etcetera::home_dir().ok().map(|home| home.join(name));
    let (programs, folder): (&[&str], _) = match agent {
        Agent::Claude => (&["claude"], at_home(".claude")),
        Agent::Codex => (&["codex"], at_home(".codex")),
        Agent::Gemini => (&["gemini"], at_home(".gemini")),
        Agent::Cursor => (&["cursor", "cursor-agent"], at_home(".cursor")),
        Agent::Copilot => (&["code", "code-insiders"], at_home(".vscode-server")),
        Agent::Zed => (&["zed", "zeditor"], zed_folder()),
    };
    programs.iter().any(|program| on_path(program).is_some())
        || folder.is_some_and(|folder| folder.is_dir())
        || agent == Agent::Copilot && at_home(".vscode/extensions").is_some_and(|folder| has_copilot(&folder))
}

fn has_copilot(extensions: &Path) -> bool {
    let mut names = fs::read_dir(extensions).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.any(|name| name.to_string_lossy().starts_with("github.copilot"))
}

/// Where Zed keeps the user's settings.
pub fn zed_folder() -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(match env::consts::OS {
        "windows" => folders.config_dir().join("Zed"),
        "macos" => folders.home_dir().join(".config/zed"),
        _ => folders.config_dir().join("zed"),
    })
}
