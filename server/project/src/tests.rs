//! The rules of calls, modes, settings and views, tried on real files.

use std::time::Instant;

use jiff::Timestamp;
use tacit_model::{Code, Folder, Origin, Purpose, Scope, Standing, State};

use crate::{
    Call, Freshness, SyncMode, Workdir,
    mode::{LAST_SAVE, MODE_FILE, Setting, keep_stricter_mode, mode_in},
    scratch::{Scratch, agent, person, refusal, set_mode},
    settings::edit_settings,
    sync::{keep_sync_setting, require_sync_to_write, sync_mode},
};

const USERS: &str = "home/config.toml";
const PROJECTS: &str = "shop/.tacit/config.toml";

fn sees(workdir: &Workdir, call: &Call, folder: Folder, scope: Scope) -> bool {
    let standing = Standing { folder, scope, state: State::Live, recallable: true };
    workdir.view(call, Purpose::Search).unwrap().sees(Origin::Own, &standing)
}

#[test]
fn a_step_of_a_call_ends_with_it_and_looks_at_each_store_again() {
    let call = agent().quick().downloading();
    assert!(call.first_visit("store".into()));
    let step = call.afresh();
    assert!(step.first_visit("store".into()));
    assert_eq!((&step.viewer, step.freshness, step.downloads), (&call.viewer, Freshness::Thorough, false));
    assert_eq!(refusal(step.check()), None);
    call.cancel.cancel();
    assert_eq!(refusal(step.check()), Some(Code::Cancelled));

    let late = agent().until(Instant::now()).afresh_as_person();
    assert!(late.viewer.is_person());
    assert_eq!(refusal(late.check()), Some(Code::Timeout));
}

#[test]
fn the_mode_binds_agents_and_never_the_person() {
    let scratch = Scratch::new();
    let (workdir, own) = (scratch.workdir(), Scope::Named("spike".into()));
    let allowed = |call: &Call| {
        let [team, own] = [&Scope::Main, &own].map(|scope| refusal(require_sync_to_write(&workdir, call, scope)));
        [refusal(workdir.view(call, Purpose::Search)), team, own]
    };
    for (mode, expected) in [
        (SyncMode::Full, [None; 3]),
        (SyncMode::Readonly, [None, Some(Code::ReadOnly), None]),
        (SyncMode::Off, [Some(Code::Unavailable); 3]),
    ] {
        set_mode(&workdir, mode);
        assert_eq!((allowed(&agent()), allowed(&person())), (expected, [None; 3]), "{mode}");
    }
}

#[test]
fn a_running_call_sees_a_stop_from_another_process() {
    let scratch = Scratch::new();
    let (workdir, call) = (scratch.workdir(), agent());
    set_mode(&workdir, SyncMode::Full);
    assert_eq!(refusal(workdir.view(&call, Purpose::Recall)), None);
    set_mode(&scratch.workdir(), SyncMode::Off);
    assert_eq!(refusal(workdir.view(&call, Purpose::Recall)), Some(Code::Unavailable));
}

#[test]
fn a_mode_that_cannot_be_read_is_off() {
    let scratch = Scratch::new();
    let workdir = scratch.workdir();
    set_mode(&workdir, SyncMode::Full);
    std::fs::write(workdir.private.join(MODE_FILE), "{\"mode\": \"fu").unwrap();
    assert_eq!(sync_mode(&workdir), SyncMode::Off);
}

#[test]
fn a_last_save_is_open_only_until_its_time() {
    let scratch = Scratch::new();
    let (workdir, now) = (scratch.workdir(), Timestamp::now());
    for (until, expected) in [(now + LAST_SAVE, None), (now - LAST_SAVE, Some(Code::Unavailable))] {
        let stop = Setting { mode: SyncMode::Off, last_save_until: Some(until), ..Setting::default() };
        keep_sync_setting(&workdir, &stop).unwrap();
        assert_eq!(refusal(require_sync_to_write(&workdir, &agent(), &Scope::Main)), expected);
        assert_eq!(sync_mode(&workdir), SyncMode::Off);
    }
}

#[test]
fn the_nearest_choice_decides_and_joining_never_loosens_one() {
    let scratch = Scratch::new();
    scratch.write("outer/sync.json", r#"{"mode": "off"}"#);
    let nested = ["inner", "outer"].map(|name| scratch.path(name));
    assert_eq!(mode_in(&nested), SyncMode::Off);
    scratch.write("inner/sync.json", r#"{"mode": "readonly"}"#);
    assert_eq!(mode_in(&nested), SyncMode::Readonly);

    keep_stricter_mode(&nested[0], &nested[1]).unwrap();
    assert_eq!(mode_in(&nested[1..]), SyncMode::Off);
    keep_stricter_mode(&nested[1], &nested[0]).unwrap();
    assert_eq!(mode_in(&nested[..1]), SyncMode::Off);
}

#[test]
fn a_profile_replaces_whole_tables_and_the_chosen_one_beats_the_files() {
    let mut scratch = Scratch::new();
    let text = "profile = 'home'\nname = 'top'\n[recall]\nmax_chars = 1\n\
                [profiles.home]\nname = 'home'\n[profiles.work.recall]\ndeadline_ms = 2\n";
    scratch.write(USERS, text);
    let mut with = |profile: Option<&str>| {
        scratch.environment.profile = profile.map(str::to_owned);
        let settings = scratch.workdir().settings()?;
        Ok((settings.section::<String>("name")?, settings.states("recall", "max_chars")))
    };
    assert_eq!(with(None).ok(), Some(("home".to_owned(), true)));
    assert_eq!(with(Some("work")).ok(), Some(("top".to_owned(), false)));
    assert_eq!(refusal(with(Some("play"))), Some(Code::NotFound));
}

#[test]
fn only_a_person_edits_settings_and_their_comments_stay() {
    let scratch = Scratch::new();
    scratch.write(USERS, "# Mine.\nname = 'old'\n");
    let workdir = scratch.workdir();
    let name = || workdir.settings().unwrap().section::<String>("name").unwrap();
    let rename = |call: &Call| {
        refusal(edit_settings(&workdir, call, |document| {
            document["name"] = toml_edit::value("new");
            Ok(())
        }))
    };
    assert_eq!((rename(&agent()), name()), (Some(Code::Forbidden), "old".to_owned()));
    assert_eq!((rename(&person()), name()), (None, "new".to_owned()));
    assert!(std::fs::read_to_string(scratch.path(USERS)).unwrap().starts_with("# Mine.\n"));

    scratch.write(USERS, "format = 99\nname = 'later'\n");
    assert_eq!((rename(&person()), name()), (Some(Code::ReadOnly), "later".to_owned()));
}

#[test]
fn a_project_can_only_narrow_what_agents_are_shown() {
    let scratch = Scratch::new();
    scratch.write(USERS, "[disclose]\nfolders = ['memories', 'library']\n");
    let (workdir, call) = (scratch.workdir(), agent());
    let shown = |call: &Call| {
        [Folder::Memories, Folder::Library, Folder::Code].map(|folder| sees(&workdir, call, folder, Scope::Main))
    };
    assert_eq!(shown(&call), [true, true, false]);
    scratch.write(PROJECTS, "[disclose]\nfolders = ['memories', 'code']\n");
    assert_eq!(shown(&call), [true, false, false]);
    assert_eq!(shown(&person()), [true; 3]);
}

#[test]
fn nothing_private_is_shown_while_a_projects_settings_are_broken() {
    let scratch = Scratch::new();
    let workdir = scratch.workdir();
    let shown = || [Scope::Main, Scope::Personal].map(|scope| sees(&workdir, &agent(), Folder::Memories, scope));
    assert_eq!(shown(), [true, true]);
    scratch.write(PROJECTS, "[disclose\n");
    assert_eq!(shown(), [true, false]);
    assert_eq!(refusal(workdir.require_project().unwrap().index_settings()), Some(Code::Malformed));
}
