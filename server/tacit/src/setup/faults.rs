//! Finds what keeps an agent from reaching Tacit though each installed hook answers.

use std::path::{Path, PathBuf};

use tacit_engine::Engine;
use tacit_model::Result;

use super::{
    Reach, Setup,
    edit::Edit,
    entries,
    json::{self, Entry},
    machine,
    plan::InstalledHook,
    program::Program,
};
use crate::agent::Agent;

/// Far above any real settings file.
const LARGEST: u64 = 4 << 20;

pub fn faults(engine: &Engine, agent: Agent) -> Result<Vec<String>> {
    let user = Setup::of(engine, agent, Reach::User)?;
    // A file of the user's that cannot be read is no fault of ours, unless we wrote to it.
    let is_for_user = user.was_made();
    let mut faults = if is_for_user { faults_of(&user, &user.hooks()?)? } else { Vec::new() };
    if let Some(project) = engine.project() {
        // The personal and the team's set-up count as one, as the agent reads both.
        let personal = Setup::of(engine, agent, Reach::Personal)?;
        let hooks: Vec<_> =
            personal.hooks()?.into_iter().chain(Setup::of(engine, agent, Reach::Team)?.hooks()?).collect();
        if agent == Agent::Gemini && !hooks.is_empty() && !is_for_user && engine.folder != project.root {
            faults.push(
                "Started in this subfolder, Gemini CLI reads no project's hooks. Run `tacit setup gemini --user`."
                    .into(),
            );
        }
        let is_served = is_for_user || hooks.is_empty() || tacit_disk::on_path("copilot").is_none();
        faults.extend(hidden_server(&project.root, agent).filter(|_| !is_served));
        faults.extend(faults_of(&personal, &hooks)?);
    }
    Ok(faults)
}

fn faults_of(setup: &Setup, hooks: &[InstalledHook]) -> Result<Vec<String>> {
    let (agent, is_set_up) = (setup.agent, !hooks.is_empty() || setup.has_receipt());
    let again = format!("Run `tacit setup {agent}{}` again.", setup.reach.flag());
    let (title, mut faults) = (agent.title(), Vec::new());
    for file in setup.files() {
        // A personal set-up has no event that the team's lacks.
        let target = setup.target(&file, &Program::At { path: String::new(), profile: None })?;
        if let (true, Edit::Json(entries)) = (is_set_up, &target.edit) {
            let events = entries.iter().filter_map(|entry| match entry {
                Entry::Hook { event, .. } => Some(*event),
                _ => None,
            });
            if agent == Agent::Cursor && hooks.iter().any(|hook| hook.command.contains("||")) {
                faults.push(format!("Cursor may not hand its events to this older form of hook. {again}"));
            }
            let missing: Vec<&str> = events.filter(|event| hooks.iter().all(|hook| hook.event != *event)).collect();
            if !missing.is_empty() {
                faults.push(format!("{title} has no hook for {}. {again}", missing.join(", ")));
            }
        }
        if is_set_up && hooks.is_empty() && matches!(target.edit, Edit::OpencodePlugin(_)) {
            faults.push(format!("{} is not Tacit's plugin. {again}", target.name));
        }
        if !target.edit.has_server() {
            continue;
        }
        let command = target.read().and_then(|text| {
            target.edit.server_command(&text.unwrap_or_default()).map_err(|unfit| target.refused(unfit))
        });
        match command {
            Ok(Some(command)) if !is_found(setup.root, &command) => {
                faults.push(format!("{} starts the MCP server with {command}, which is missing. {again}", target.name));
            }
            Ok(None) if is_set_up => faults.push(format!("{} has no `tacit` MCP server. {again}", target.name)),
            Err(cause) if is_set_up => faults.push(cause.message),
            _ => {}
        }
    }
    if is_set_up && let Some(file) = silenced_by(setup.root, agent) {
        faults.push(format!("{} turns off all of {title}'s hooks. Remove that setting.", file.display()));
    }
    Ok(faults)
}

/// Copilot CLI reads only the first of its two files.
pub(super) fn hidden_server(root: &Path, agent: Agent) -> Option<String> {
    let text = tacit_disk::read_bounded(&root.join(".mcp.json"), LARGEST).ok().filter(|_| agent == Agent::Copilot)?;
    let servers = json::value_of(&tacit_text::decode(&text)).ok()?;
    servers["mcpServers"][entries::NAME].is_null().then(|| {
        format!("Copilot CLI reads .mcp.json in place of {}. Copy the `tacit` server there.", entries::COPILOT_SERVERS)
    })
}

/// A command with a variable in it is the agent's to expand.
fn is_found(root: &Path, command: &str) -> bool {
    let is_path = command.contains(['/', '\\']);
    command.contains('$') || if is_path { root.join(command).is_file() } else { tacit_disk::on_path(command).is_some() }
}

/// The file that switches an agent's hooks off. The nearest one that has the setting decides.
fn silenced_by(root: &Path, agent: Agent) -> Option<PathBuf> {
    let (names, setting, off): (&[&str], _, _) = match agent {
        Agent::Claude => (&[".claude/settings.local.json", ".claude/settings.json"], "/disableAllHooks", true),
        Agent::Gemini => (&[".gemini/settings.json"], "/hooksConfig/enabled", false),
        _ => return None,
    };
    let users = machine::user_file(agent, "settings.json");
    let (value, file) = names.iter().map(|name| root.join(name)).chain(users).find_map(|file| {
        let text = tacit_text::decode(&tacit_disk::read_bounded(&file, LARGEST).ok()?);
        Some((json::value_of(&text).ok()?.pointer(setting)?.as_bool()?, file))
    })?;
    (value == off).then_some(file)
}
