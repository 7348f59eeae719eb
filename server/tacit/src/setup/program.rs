//! How an agent's settings name Tacit, and how such a command is recognised again.

use std::path::Path;

use super::machine;
use crate::agent::Agent;

/// Makes a hook silent and successful where Tacit is missing. It reads the event, as some hosts report a closed pipe.
const IF_MISSING: &str = " 2>/dev/null || cat >/dev/null";
const NAME: &str = "tacit";
const PROFILE: &str = " --profile ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    /// For a file that is committed.
    OnPath,
    At {
        path: String,
        profile: Option<String>,
    },
}

impl Program {
    /// For a setting that is run without a shell.
    pub fn path(&self) -> &str {
        match self {
            Self::OnPath => NAME,
            Self::At { path, .. } => path,
        }
    }

    /// The arguments that run `command`, for a setting that is run without a shell.
    pub fn arguments<'a>(&'a self, command: &[&'a str]) -> Vec<&'a str> {
        self.profile().into_iter().flat_map(|name| [PROFILE.trim(), name]).chain(command.iter().copied()).collect()
    }

    fn profile(&self) -> Option<&str> {
        match self {
            Self::OnPath => None,
            Self::At { profile, .. } => profile.as_deref(),
        }
    }

    /// The start of a command line for the shell that `agent` uses.
    pub fn in_shell(&self, agent: Agent) -> String {
        let program = match self {
            Self::At { path, .. } if in_powershell(agent) => {
                // Cursor puts the `&` there itself.
                format!("{}'{}'", if agent == Agent::Cursor { "" } else { "& " }, path.replace('\'', "''"))
            }
            Self::At { path, .. } if cfg!(windows) => quoted(&path.replace('\\', "/")),
            _ => quoted(self.path()),
        };
        let profile = self.profile().map(|name| format!("{PROFILE}{}", quoted(name))).unwrap_or_default();
        format!("{program}{profile}")
    }

    pub fn hook(&self, agent: Agent) -> String {
        let plain = format!("{} hook {agent}", self.in_shell(agent));
        match (agent, self) {
            // Cursor may append the event as a here-document, or pipe it in. Only one plain command gets it both ways.
            (Agent::Cursor, _) => plain,
            (Agent::Claude | Agent::Gemini, Self::OnPath) => in_either_shell(agent),
            (_, Self::At { .. }) if in_powershell(agent) => plain,
            _ => plain + IF_MISSING,
        }
    }

    /// What Windows runs in place of a committed `hook`, for the agents that have a field for it.
    pub fn windows_hook(&self, agent: Agent) -> Option<String> {
        (*self == Self::OnPath && matches!(agent, Agent::Codex | Agent::Copilot)).then(|| if_found(agent))
    }

    /// The line that PowerShell gets for this program's hook `command`.
    pub fn as_windows_runs(&self, command: &str, agent: Agent) -> String {
        match (agent, self) {
            (Agent::Cursor, _) => format!("& {command}"),
            (Agent::Opencode, Self::OnPath) => if_found(agent),
            _ => self.windows_hook(agent).unwrap_or_else(|| command.to_owned()),
        }
    }

    /// The program that `command` runs as `agent`'s hook, unless the command is someone else's or does more than that.
    pub fn of_hook(command: &str, agent: Agent) -> Option<Self> {
        if command == in_either_shell(agent) {
            return Some(Self::OnPath);
        }
        let guarded = command.strip_suffix(IF_MISSING);
        let word = guarded.unwrap_or(command).strip_suffix(&format!(" hook {agent}"))?;
        let chosen = word.rsplit_once(PROFILE).and_then(|(word, name)| Some((word, Some(unquoted(name)?))));
        // Set-up names a profile only beside a path.
        let (word, profile) = chosen.filter(|(word, _)| *word != NAME).unwrap_or((word, None));
        let called = word.strip_prefix("& ").or(Some(word).filter(|_| guarded.is_none() && in_powershell(agent)));
        let path = match called.and_then(|word| word.strip_prefix('\'')?.strip_suffix('\'')) {
            Some(inside) => inside.replace("''", "'"),
            None => unquoted(word)?,
        };
        let is_tacit = Path::new(&path).file_name().is_some_and(|name| name.to_string_lossy().starts_with(NAME));
        (is_tacit || guarded.is_some()).then(|| if path == NAME { Self::OnPath } else { Self::At { path, profile } })
    }
}

/// On Windows, Claude Code runs hooks in Git Bash if there is one. All else is PowerShell.
pub fn in_powershell(agent: Agent) -> bool {
    cfg!(windows) && (agent != Agent::Claude || machine::posix_shell().is_none())
}

fn if_found(agent: Agent) -> String {
    format!("if (Get-Command {NAME} -ErrorAction SilentlyContinue) {{ {NAME} hook {agent} }}")
}

/// For a committed file with one command for all systems. `\'` opens a string in PowerShell and none in a POSIX
/// shell, so each takes the other's half for text.
fn in_either_shell(agent: Agent) -> String {
    format!(r"echo \' >/dev/null; {NAME} hook {agent}{IF_MISSING}; : ' | Out-Null; {}; [void]'\'", if_found(agent))
}

fn is_plain(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+:@".contains(c))
}

fn quoted(word: &str) -> String {
    if is_plain(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn unquoted(word: &str) -> Option<String> {
    let inside = word.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let plain = inside.map_or(word.to_owned(), |inside| inside.replace(r"'\''", "'"));
    (quoted(&plain) == word).then_some(plain)
}
