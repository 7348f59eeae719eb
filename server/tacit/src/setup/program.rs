//! How an agent's settings name Tacit, and how such a command is recognised again.

use std::path::Path;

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
            Self::At { path, .. } if self.in_powershell(agent) => format!("& '{}'", path.replace('\'', "''")),
            Self::At { path, .. } if cfg!(windows) => quoted(&path.replace('\\', "/")),
            _ => quoted(self.path()),
        };
        let profile = self.profile().map(|name| format!("{PROFILE}{}", quoted(name))).unwrap_or_default();
        format!("{program}{profile}")
    }

    pub fn hook(&self, agent: Agent) -> String {
        let if_missing = if self.in_powershell(agent) { "" } else { IF_MISSING };
        format!("{} hook {agent}{if_missing}", self.in_shell(agent))
    }

    /// What Windows runs in place of a committed `hook`, for the agents that have a field for it.
    pub fn windows_hook(&self, agent: Agent) -> Option<String> {
        let line = format!("if (Get-Command {NAME} -ErrorAction SilentlyContinue) {{ {NAME} hook {agent} }}");
        (*self == Self::OnPath).then_some(line)
    }

    /// The program that `command` runs as `agent`'s hook, unless the command is someone else's or does more than that.
    pub fn of_hook(command: &str, agent: Agent) -> Option<Self> {
        let guarded = command.strip_suffix(IF_MISSING);
        let word = guarded.unwrap_or(command).strip_suffix(&format!(" hook {agent}"))?;
        let chosen = word.rsplit_once(PROFILE).and_then(|(word, name)| Some((word, Some(unquoted(name)?))));
        // Set-up names a profile only beside a path.
        let (word, profile) = chosen.filter(|(word, _)| *word != NAME).unwrap_or((word, None));
        let path = match word.strip_prefix("& '").and_then(|rest| rest.strip_suffix('\'')) {
            Some(inside) => inside.replace("''", "'"),
            None => unquoted(word)?,
        };
        let is_tacit = Path::new(&path).file_name().is_some_and(|name| name.to_string_lossy().starts_with(NAME));
        (is_tacit || guarded.is_some()).then(|| if path == NAME { Self::OnPath } else { Self::At { path, profile } })
    }

    /// On Windows, Claude Code runs hooks in Git Bash and the others in PowerShell.
    pub fn in_powershell(&self, agent: Agent) -> bool {
        cfg!(windows) && agent != Agent::Claude && *self != Self::OnPath
    }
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
