//! The write protocol and who finds what, tried on real files.

use tacit_model::{Code, Result, Revision};
use tacit_project::{Call, SyncMode};

use crate::{
    Catalog,
    catalog::Located,
    records::{OpenRecord, open_record, remove_record, save_exactly},
    scratch::{Scratch, agent, create, note, open, person, refusal, set_mode},
};

const FILE: &str = "shop/.tacit/memories/cents.md";
const CENTS: &str = "Amounts are whole cents.";
const EUROS: &str = "Amounts are whole euros.";

fn with_a_note() -> (Scratch, Catalog, OpenRecord) {
    let scratch = Scratch::new();
    let catalog = open(&scratch);
    let opened = open_record(create(&catalog, &person(), "cents", "", CENTS).unwrap(), None).unwrap();
    (scratch, catalog, opened)
}

fn rewrite(catalog: &Catalog, call: &Call, opened: &OpenRecord, body: &str) -> Result<Located> {
    save_exactly(catalog, call, opened, &note("cents", "", body), "edited")
}

fn text(catalog: &Catalog, call: &Call) -> String {
    catalog.locate(call, "cents").unwrap().entry.text.trim().to_owned()
}

#[test]
fn history_has_every_version_also_one_that_was_typed_by_hand() {
    let (scratch, catalog, _) = with_a_note();
    scratch.write(FILE, &note("cents", "", "By hand."));
    let opened = open_record(catalog.locate(&person(), "cents").unwrap(), None).unwrap();
    let saved = rewrite(&catalog, &person(), &opened, EUROS).unwrap();
    assert_eq!(text(&catalog, &agent()), EUROS);

    remove_record(&catalog, &person(), &open_record(saved, None).unwrap()).unwrap();
    assert_eq!(refusal(catalog.locate(&person(), "cents")), Some(Code::NotFound));
    let versions = catalog.own.team.history.versions(&opened.record.id);
    for (action, body) in [("created", CENTS), ("found", "By hand."), ("edited", EUROS)] {
        assert!(versions.iter().any(|version| version.action == action && version.text.contains(body)), "{action}");
    }
}

#[test]
fn a_change_to_what_was_changed_meanwhile_is_a_conflict() {
    let (scratch, catalog, opened) = with_a_note();
    assert_eq!(refusal(open_record(opened.located.clone(), Some(&Revision::of("other")))), Some(Code::Conflict));
    scratch.write(FILE, &note("cents", "", "By hand."));
    assert_eq!(refusal(rewrite(&catalog, &person(), &opened, EUROS)), Some(Code::Conflict));
    assert_eq!(refusal(remove_record(&catalog, &person(), &opened)), Some(Code::Conflict));
    assert_eq!(refusal(create(&catalog, &person(), "cents", "", EUROS)), Some(Code::Conflict));
    assert_eq!(text(&catalog, &person()), "By hand.");
}

#[test]
fn what_could_not_be_read_back_is_not_written() {
    let (_scratch, catalog, opened) = with_a_note();
    let contested = "<<<<<<< ours\nCents.\n=======\nEuros.\n>>>>>>> theirs";
    assert!(rewrite(&catalog, &person(), &opened, contested).is_err());
    assert_eq!(refusal(rewrite(&catalog, &person(), &opened, &"word ".repeat(60_000))), Some(Code::TooLarge));
    assert_eq!(text(&catalog, &person()), CENTS);
}

#[test]
fn every_write_asks_the_mode_the_settings_and_the_format() {
    let (scratch, catalog, opened) = with_a_note();
    set_mode(&catalog, SyncMode::Readonly);
    assert_eq!(refusal(rewrite(&catalog, &agent(), &opened, EUROS)), Some(Code::ReadOnly));
    assert_eq!(refusal(remove_record(&catalog, &agent(), &opened)), Some(Code::ReadOnly));

    set_mode(&catalog, SyncMode::Full);
    scratch.write("home/config.toml", "[agents]\ndrafts = true\n");
    assert_eq!(refusal(rewrite(&catalog, &agent(), &opened, EUROS)), Some(Code::Forbidden));

    scratch.write("shop/.tacit/config.toml", "format = 99\n");
    assert_eq!(refusal(rewrite(&catalog, &person(), &opened, EUROS)), Some(Code::ReadOnly));
    assert_eq!(text(&catalog, &person()), CENTS);
}

#[test]
fn to_an_agent_a_draft_is_not_there() {
    let (scratch, catalog, _) = with_a_note();
    scratch.write(FILE, &note("cents", "status: draft\n", CENTS));
    assert_eq!(text(&catalog, &person()), CENTS);
    assert_eq!(refusal(catalog.locate(&agent(), "cents")), Some(Code::NotFound));
}

#[test]
fn a_secret_that_was_typed_into_a_file_reaches_no_agent_and_is_not_overwritten_by_its_mark() {
    let (scratch, catalog, _) = with_a_note();
    let token = ["ghp", "Zx8Kq2Lm9Rt4Vw7Yb1Nc5Hd3Jf6Gs0PaUe2i"].join("_");
    scratch.write(FILE, &note("cents", "", &format!("Deploy with {token} today.")));
    let shown = text(&catalog, &agent());
    assert!(shown.starts_with("Deploy with ") && !shown.contains(&token), "{shown}");

    let opened = open_record(catalog.locate(&person(), "cents").unwrap(), None).unwrap();
    assert_eq!(refusal(rewrite(&catalog, &agent(), &opened, &shown)), Some(Code::Secret));
}

#[test]
fn a_hook_finds_new_edited_and_removed_notes_in_a_store_too_large_to_sweep() {
    let scratch = Scratch::new();
    let file = |id: &str| format!("shop/.tacit/memories/{id}.md");
    ["edited", "removed"].iter().for_each(|id| scratch.write(&file(id), &note(id, "", CENTS)));
    let catalog = open(&scratch);
    let store = &catalog.own.team;
    let summaries = |call: &Call| {
        let view = catalog.view(call, tacit_model::Purpose::Search).unwrap();
        let all = catalog.gather(call, &view, std::slice::from_ref(store), |index, filter| index.newest(filter, 9));
        let mut all: Vec<_> = all.unwrap().iter().map(|it| format!("{}: {}", it.entry.id, it.entry.summary)).collect();
        all.sort();
        all
    };
    // A stamp proves nothing within the clock's last tick.
    std::thread::sleep(std::time::Duration::from_millis(30));
    assert_eq!(summaries(&person()).len(), 2);
    catalog.with_index(store, |index| index.set_marks(&[("files", u32::MAX.to_string())])).unwrap();

    scratch.write(&file("edited"), &note("edited", "", EUROS));
    scratch.write(&file("new"), &note("new", "", CENTS));
    std::fs::remove_file(scratch.path(&file("removed"))).unwrap();
    let hook = agent().quick().until(std::time::Instant::now() + std::time::Duration::from_secs(60));
    assert_eq!(summaries(&hook), [format!("edited: {EUROS}"), format!("new: {CENTS}")]);
}

#[test]
fn a_hook_that_has_no_time_for_all_new_notes_says_so() {
    let scratch = Scratch::new();
    let (catalog, folder) = (open(&scratch), scratch.workdir().folder.join(".tacit/memories"));
    std::fs::create_dir_all(&folder).unwrap();
    (0..20).for_each(|n| std::fs::write(folder.join(format!("{n}.md")), format!("Shelf {n} is oak.")).unwrap());
    let notice = |call: tacit_project::Call| {
        catalog.ask(&call, &catalog.own.team, |_| Ok(())).unwrap();
        crate::catalog::unread_notice(&call)
    };
    assert!(notice(agent().quick().until(std::time::Instant::now())).unwrap().contains("`tacit index`"));
    assert_eq!(notice(agent().quick()), None);
}
