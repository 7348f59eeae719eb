//! Reads the process's environment, once, for the engine.

use std::{
    collections::BTreeMap,
    path::{self, PathBuf},
};

use etcetera::BaseStrategy;
use tacit_engine::Environment;
use tacit_model::{Error, Result, Viewer};

/// Variables that agents' hosts set for the commands that they run.
const AGENT_HOSTS: [(&str, &str); 7] = [
    ("CLAUDECODE", "claude"),
    ("CODEX_SANDBOX", "codex"),
    ("CODEX_THREAD_ID", "codex"),
    ("GEMINI_CLI", "gemini"),
    ("CURSOR_AGENT", "cursor"),
    ("COPILOT_CLI", "copilot"),
    ("OPENCODE", "opencode"),
];

/// `profile` is the one named on the command line.
pub fn read(profile: Option<String>) -> Result<Environment> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let variables: BTreeMap<String, String> = variables.collect();
    let platform = etcetera::base_strategy::choose_native_strategy().ok();
    let folder = |name: &str, default: Option<PathBuf>| {
        let chosen =
            std::env::var_os(name).filter(|value| !value.is_empty()).and_then(|value| path::absolute(value).ok());
        chosen
            .or(default)
            .ok_or_else(|| Error::invalid("there is no home folder to keep data in", format!("Set {name}.")))
    };
    Ok(Environment {
        home: folder("TACIT_HOME", platform.as_ref().map(|folders| folders.data_dir().join("tacit")))?,
        cache: folder(
            "TACIT_CACHE",
            platform.as_ref().map(|folders| folders.cache_dir().join("tacit").join("indexes")),
        )?,
        models: folder(
            "TACIT_MODELS",
            platform.as_ref().map(|folders| folders.cache_dir().join("tacit").join("models")),
        )?,
        user_home: std::env::home_dir(),
        program: std::env::current_exe().unwrap_or_else(|_| "tacit".into()),
        offline: is_on("TACIT_OFFLINE"),
        profile: profile.or_else(|| variables.get("TACIT_PROFILE").cloned()).filter(|name| !name.is_empty()),
        variables,
    })
}

/// Whether a variable is set to anything but a way of saying no.
pub fn is_on(name: &str) -> bool {
    std::env::var(name)
        .is_ok_and(|value| !["", "0", "false", "no", "off"].contains(&value.to_ascii_lowercase().as_str()))
}

/// Who is at the command line. This prevents accidents; it is no security boundary.
pub fn viewer(environment: &Environment) -> Viewer {
    let host = AGENT_HOSTS.iter().find(|(variable, _)| environment.variable(variable).is_some()).map(|(_, name)| *name);
    let named =
        environment.variable("TACIT_AGENT").map(|name| if name == "1" { host.unwrap_or("agent") } else { name });
    named.or(host).map_or(Viewer::Person, Viewer::agent)
}
