//! What the front found out about the machine. The engine never reads the process's environment itself.

use std::{collections::BTreeMap, path::PathBuf};

#[derive(Clone, Debug)]
pub struct Environment {
    /// Private data and `config.toml`.
    pub home: PathBuf,
    pub cache: PathBuf,
    pub models: PathBuf,
    /// The user's own home folder, which is never a project.
    pub user_home: Option<PathBuf>,
    /// This program, for work that runs in a child process.
    pub program: PathBuf,
    pub offline: bool,
    pub profile: Option<String>,
    /// For the variables that settings name, such as an API key's.
    pub variables: BTreeMap<String, String>,
}

impl Environment {
    /// A variable that is set and not empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        // On Windows the case of a name does not count.
        let any_case = || self.variables.iter().find(|(known, _)| cfg!(windows) && known.eq_ignore_ascii_case(name));
        self.variables.get(name).or_else(|| Some(any_case()?.1)).map(String::as_str).filter(|value| !value.is_empty())
    }
}
