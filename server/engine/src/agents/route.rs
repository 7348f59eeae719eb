//! Takes in a chat's event: drops it if it is a host's notice or a repeat, and finds the repository that it belongs to.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    time::{Duration, Instant},
};

use tacit_extract::transcript::typed;
use tacit_knowledge::Catalog;
use tacit_model::Result;
use tacit_project::{
    Call, Environment, SyncMode, Workdir,
    chat_state::ChatFiles,
    mode, project,
    repositories::{self, owner},
    sync,
};
use tacit_recall::search::{self, Search};

use super::{
    event::{ChatEvent, Moment, Reply, Timing},
    health,
    mentions::{self, names, repository},
    repeats::{is_repeat, note_answered},
    turn::Turn,
};
use crate::Engine;

/// Marks a chat whose host tells of steps before they run.
const ANNOUNCES: &str = "announces steps";

/// Whether this step was judged before it ran. An older set-up tells of a step only afterwards.
pub(super) fn was_announced(environment: &Environment, event: &ChatEvent) -> bool {
    let Some(files) = event.chat.as_deref().map(|chat| ChatFiles::of(environment, chat)) else { return false };
    if event.timing == Timing::Announced {
        files.first_time(ANNOUNCES);
    }
    event.timing == Timing::Reported && files.knows(ANNOUNCES)
}

pub(super) fn take_turn(engine: &Engine, call: &Call, event: &ChatEvent) -> Result<Reply> {
    tacit_project::walk_only_projects();
    let prompt = match &event.moment {
        Moment::Probed => return probe(engine, call),
        Moment::Prompted { text, .. } | Moment::Woken { text } => typed(text),
        _ => String::new(),
    };
    if matches!(event.moment, Moment::Started(_) | Moment::Prompted { .. }) {
        health::note_call(engine, call);
    }
    if prompt.is_empty() && matches!(event.moment, Moment::Prompted { .. } | Moment::Woken { .. }) {
        return Ok(Reply::default());
    }
    // Held to the end, so that a second hook for the same event waits and then finds it answered.
    let patience = call.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    let files = event.context().map(|context| ChatFiles::of(&engine.environment, &context));
    let _held = files.as_ref().map(|files| files.lock(patience)).transpose()?.flatten();
    let mut state = files.as_ref().map(ChatFiles::state).unwrap_or_default();
    if is_repeat(&mut state, event, &prompt) {
        return Ok(Reply::default());
    }

    let mut repositories = repositories::repositories(engine);
    if event.roots.len() > 1 {
        repositories.extend(event.roots.iter().filter_map(|root| tacit_disk::canonical(root).ok()));
    }
    let in_play = files_in_play(engine, event, &prompt, &repositories);
    let in_command = places_in_command(engine, event);
    let chosen = owner(&repositories, &in_play).or_else(|| repository(&prompt, &repositories));
    let chosen = chosen.or_else(|| owner(&repositories, &in_command));
    // A folder that only holds repositories has no notes of its own to stay with.
    let entered = tacit_disk::canonical(&event.folder).ok().filter(|_| !engine.folder.join(".tacit").is_dir());
    let chosen = chosen.or_else(|| owner(&repositories, entered.as_slice()));
    state.repository = chosen.or(state.repository.as_ref().filter(|root| repositories.contains(root))).cloned();
    let elsewhere = state.repository.as_ref().filter(|root| engine.project().is_none_or(|own| own.root != **root));
    let opened = elsewhere.map(|root| Engine::open(engine.environment.clone(), root)).transpose()?;

    let engine = opened.as_ref().unwrap_or(engine);
    let meets_private =
        self::meets_private(engine, event, &prompt, [in_play.clone(), in_command].concat(), &repositories);
    let mut turn = Turn {
        engine,
        call,
        event,
        files: files.as_ref(),
        state,
        in_play,
        meets_private,
        reply: Reply::default(),
        notices: Vec::new(),
    };
    let reply = turn.answer(&prompt)?;
    note_answered(&mut turn.state, event);
    turn.keep_state();
    Ok(reply)
}

/// Whether an event involves a project other than this one, in which the sync is off.
fn meets_private(
    workdir: &Workdir,
    event: &ChatEvent,
    prompt: &str,
    reached: Vec<PathBuf>,
    repositories: &[PathBuf],
) -> bool {
    let named = repositories.iter().filter(|root| names(prompt, root)).cloned();
    let paths = reached.into_iter().chain(tacit_disk::canonical(&event.folder).ok()).chain(named);
    let roots: BTreeSet<PathBuf> =
        paths.filter_map(|path| project::locate(&workdir.environment, &path)).map(|(root, _)| root).collect();
    let mut others = roots.iter().filter(|root| workdir.project().is_none_or(|own| own.root != **root));
    others.any(|root| mode::mode_in(&project::privates_at(&workdir.environment, root)) == SyncMode::Off)
}

/// Absolute paths. A file that is about to be written need not exist.
fn files_in_play(workdir: &Workdir, event: &ChatEvent, prompt: &str, repositories: &[PathBuf]) -> Vec<PathBuf> {
    let here = tacit_disk::canonical(&event.folder).unwrap_or_else(|_| workdir.folder.clone());
    let mut named = mentions::files(prompt, &workdir.folder, repositories);
    if here != workdir.folder {
        named.extend(mentions::files(prompt, &here, &[]));
    }
    let (mut given, mut written): (Vec<PathBuf>, Vec<PathBuf>) = Default::default();
    let place = |typed: &str| mentions::place(typed, &here, workdir.environment.user_home.as_deref());
    match &event.moment {
        Moment::Prompted { files, .. } => given.extend(files.iter().map(|file| here.join(file))),
        Moment::Stepped(step) => {
            given.extend(step.reads.iter().map(|read| place(&read.path)));
            written.extend(step.edits.iter().filter_map(|edit| mentions::resolved(&place(&edit.path))));
        }
        _ => {}
    }
    written.dedup();
    written
        .into_iter()
        .chain(given.into_iter().chain(named).filter_map(|file| tacit_disk::canonical(&file).ok()))
        .collect()
}

/// The files and folders that a command names, as in `cd api` or `git -C ../web tag`.
fn places_in_command(workdir: &Workdir, event: &ChatEvent) -> Vec<PathBuf> {
    let command = match &event.moment {
        Moment::Stepped(step) => step.command.as_deref(),
        Moment::Failed { command, .. } => Some(command.as_str()),
        _ => None,
    };
    mentions::places(command.unwrap_or_default(), &event.folder, workdir.environment.user_home.as_deref())
}

fn probe(catalog: &Catalog, call: &Call) -> Result<Reply> {
    let mode = sync::sync_mode(catalog);
    if mode != SyncMode::Off {
        let search = Search { query: "decisions".to_owned(), within: Some("memories".to_owned()), ..Search::default() };
        search::search(catalog, call, search)?;
    }
    Ok(Reply { text: format!("Tacit answers, and its sync mode is {mode}."), line: Vec::new() })
}
