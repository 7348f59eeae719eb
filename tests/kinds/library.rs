//! Importing documents and pages, and what becomes of them in the library.

use std::fs;

use serde_json::Value;

use crate::{
    harness::{Checkout, column, field, repository},
    loopback::{Reply, Server},
};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(repository().join("tests/documents").join(name)).unwrap()
}

fn text(shop: &Checkout, item: &Value) -> String {
    field(&shop.ask(&["read", field(item, "address")]), "text").to_owned()
}

fn at_revision<'a>(verb: &'a str, item: &'a Value) -> [&'a str; 5] {
    ["library", verb, field(item, "id"), "--revision", field(item, "revision")]
}

#[test]
fn search_and_recall_cite_the_page() {
    let shop = Checkout::new(&[]);
    let downloads = shop.at(shop.scratch("downloads"));
    downloads.write("runbook.pdf", fixture("runbook.pdf"));
    let item = shop.ask(&["import", "../downloads/runbook.pdf"]);
    assert_eq!((field(&item, "title"), field(&item, "change")), ("Operations runbook", "created"));
    assert_eq!(shop.git(&["status", "--porcelain"]), "", "an import is private");
    fs::remove_dir_all(&downloads.root).unwrap();
    shop.ask(&["index"]);
    assert_eq!(column(&shop.ask(&["search", "--in", "library", "backup retention"]), "location"), ["page 2"]);
    let recalled = shop.prompt_hook("chat", "how long are the backups kept?");
    assert!(
        recalled.contains("(extraction)") && recalled.contains("at page 2") && recalled.contains("thirty-five days"),
        "{recalled}"
    );
    let shown = shop.ask(&["library", "show", field(&item, "id")]);
    assert_eq!(fs::read(field(&shown, "original")).unwrap(), fixture("runbook.pdf"));
    assert_ne!(field(&shown["sections"][0], "digest"), field(&shown["sections"][1], "digest"));
}

#[test]
fn importing_again_makes_a_revision_and_a_refusal_keeps_it() {
    let shop = Checkout::lexical(&[]);
    shop.write("guide.docx", fixture("guide.docx"));
    let first = shop.ask(&["import", "guide.docx", "--title", "Releasing"]);
    let again = shop.ask(&["import", "./guide.docx"]);
    assert_eq!((field(&again, "change"), &again["revision"]), ("unchanged", &first["revision"]));
    shop.write("guide.docx", &fixture("guide.docx")[..900]);
    shop.refused("malformed", &["import", "guide.docx"]);
    shop.write("guide.docx", vec![b' '; (16 << 20) + 1]);
    shop.refused("too-large", &["library", "refresh", field(&first, "id")]);
    assert!(text(&shop, &first).contains("freezes on Tuesday"));

    shop.write("moved.md", "The branch freezes on Thursday.");
    let second = shop.ask(&["library", "refresh", field(&first, "id"), "moved.md"]);
    assert_eq!((&second["address"], field(&second, "title")), (&first["address"], "Releasing"));
    assert_eq!(text(&shop, &second), "The branch freezes on Thursday.");
    let history = shop.ask(&["library", "history", field(&first, "id")]);
    assert_eq!(fs::read(field(&history["revisions"][1], "original")).unwrap(), fixture("guide.docx"));
}

#[test]
fn removal_checks_the_revision_and_leaves_no_trace() {
    let shop = Checkout::lexical(&[]);
    let import = |words: &str| {
        shop.at(shop.scratch("")).write("notes.txt", words);
        let item = shop.ask(&["import", "../notes.txt"]);
        fs::remove_file(shop.scratch("notes.txt")).map(|()| item).unwrap()
    };
    let (first, second) = (import("The quokka cluster is old."), import("The quokka cluster is new."));
    shop.refused("conflict", &at_revision("remove", &first));
    shop.as_agent().refused("forbidden", &at_revision("remove", &second));
    shop.ask(&at_revision("remove", &second));
    shop.refused("not-found", &["read", field(&second, "id")]);
    assert_eq!(shop.files_holding("quokka"), Vec::<std::path::PathBuf>::new());
}

#[test]
fn an_item_for_the_team_travels_with_git_and_names_no_private_path() {
    let shop = Checkout::lexical(&[]);
    shop.at(shop.scratch("user")).write("deck.pptx", fixture("deck.pptx"));
    let item = shop.ask(&["import", "../user/deck.pptx"]);
    shop.as_agent().refused("forbidden", &at_revision("share", &item));
    let shared = shop.ask(&at_revision("share", &item));
    assert!(shop.read(field(&shared, "path")).contains("…/deck.pptx"));
    shop.write("deck.pptx", fixture("guide.docx"));
    shop.refused("not-found", &["library", "refresh", field(&item, "id")]);
    assert_eq!(field(&shop.ask(&["import", "../user/deck.pptx"]), "change"), "unchanged");
    assert_eq!(column(&shop.ask(&["list", "library"]), "scope"), ["main"]);
    shop.commit("Share the deck");

    let teammate = Checkout::lexical(&[]);
    teammate.git(&["clone", "-q", "-c", "core.autocrlf=true", shop.root.to_str().unwrap(), "../clone"]);
    let teammate = teammate.at(teammate.scratch("clone"));
    assert_eq!(column(&teammate.ask(&["search", "--in", "library", "poison messages"]), "location"), ["slide 3"]);
    assert_eq!(field(&shop.ask(&at_revision("unshare", &shared)), "scope"), "personal");
    assert!(!shop.root.join(field(&shared, "path")).exists());
}

#[test]
fn a_checkouts_snapshot_cannot_point_a_refresh_outside_it() {
    let (shop, server) = (Checkout::lexical(&[]), Server::replying([Reply::new(200, "Private words.")]));
    let shop = shop.with("TACIT_OFFLINE", "0");
    let outside = shop.scratch("user/.gitconfig").display().to_string();
    for (origin, code) in
        [(outside, "not-found"), ("../user/.gitconfig".into(), "not-found"), (server.url(), "forbidden")]
    {
        shop.write(".tacit/library/a.md", format!("---\nid: abcdefghjk\norigin: {origin:?}\n---\nWords.\n"));
        shop.refused(code, &["library", "refresh", "abcdefghjk"]);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_folder_gives_what_it_can_and_names_the_rest() {
    let shop = Checkout::lexical(&[("docs/.gitignore", "draft.md\n"), ("docs/run.sh", "true\n")]);
    shop.write("docs/draft.md", "Not yet.");
    for name in ["costs.xlsx", "locked.pdf", "old/partly-scanned.pdf"] {
        shop.write(&format!("docs/{name}"), fixture(name.trim_start_matches("old/")));
    }
    assert_eq!(shop.run(&["import", "docs"], "").status.code(), Some(1));
    let report = shop.attempt(&["import", "docs"], "");
    assert_eq!((column(&report, "change"), &report["passed_over"]), (vec!["unchanged"; 2], &1.into()));
    assert_eq!(report["refused"][0]["code"], "encrypted");
    assert!(report["items"][1]["notices"][0].as_str().unwrap().contains("page 2"));
    assert_eq!(column(&shop.ask(&["list", "library/docs"]), "title"), ["old", "costs"]);
    assert_eq!(report["items"][0]["abstract"], "A table of Service, Renewal, Euros.");
    assert_eq!(shop.ask(&["import", "resources/docs/costs.xlsx"])["id"], report["items"][0]["id"]);
}

#[test]
fn secrets_are_redacted_unless_a_person_keeps_them() {
    let secret = format!("ghp_{}", "aB3dE5fG7".repeat(4));
    let shop = Checkout::lexical(&[("deploy.md", &format!("Deploy with {secret} for now."))]);
    let item = shop.as_agent().ask(&["import", "deploy.md", "--allow-secret"]);
    assert!(!text(&shop, &item).contains(&secret) && item["details"]["redacted"] == "1");
    assert!(text(&shop, &shop.ask(&["import", "deploy.md", "--allow-secret"])).contains(&secret));
}

#[test]
fn an_agent_imports_only_from_its_checkout_and_the_open_web() {
    let page = Reply::new(200, "<title>Limits</title><nav>Home</nav><main><p>Ten requests a second.</main>");
    let server = Server::start(move |request| match request.path.as_str() {
        "/old" => Reply::redirect("/limits.md"),
        _ => page.clone().header("Content-Type", "text/html"),
    });
    let (offline, url) = (Checkout::lexical(&[(".env", "A=1\n")]), format!("{}/old", server.url()));
    let shop = offline.with("TACIT_OFFLINE", "0");
    for source in [url.as_str(), "../user/.gitconfig", "../user/missing.txt", ".env"] {
        shop.as_agent().refused("forbidden", &["import", source]);
    }
    offline.refused("unavailable", &["import", &url]);
    assert!(server.requests().is_empty());
    let item = shop.ask(&["import", &url]);
    assert_eq!((field(&item, "kind"), field(&item, "title")), ("web-page", "Limits"));
    assert_eq!(text(&offline, &item), "Ten requests a second.");
    assert_eq!(field(&shop.ask(&["library", "refresh", field(&item, "id")]), "change"), "unchanged");
}

/// The engine is given a program that crashes or hangs in place of the parser.
#[cfg(unix)]
#[test]
fn a_parsers_crash_or_hang_costs_that_import() {
    use std::{
        os::unix::fs::PermissionsExt,
        time::{Duration, Instant},
    };

    use tacit_engine::{
        Call, Engine, Environment,
        library::{self, Import},
    };
    use tacit_model::{Code, Viewer};

    let shop = Checkout::lexical(&[("a.txt", "Kept words.")]);
    let item = shop.ask(&["import", "a.txt"]);
    shop.write("a.txt", "Lost words.");
    for (script, time, code) in [("kill -ABRT $$", 600, Code::Malformed), ("exec sleep 600", 1, Code::Timeout)] {
        // Written by another process, so that no handle of ours keeps it busy when it is run.
        let (program, write) =
            (shop.scratch("parser"), format!("printf '#!/bin/sh\\nulimit -c 0; %s\\n' '{script}' > ../parser"));
        assert!(shop.program("sh").args(["-c", &write]).status().unwrap().success());
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        let [home, cache, models] = ["home", "cache", "no-models"].map(|name| shop.scratch(name));
        let environment = Environment {
            home,
            cache,
            models,
            user_home: None,
            program,
            offline: true,
            profile: None,
            variables: Default::default(),
        };
        let call = Call::new(Viewer::Person).until(Instant::now() + Duration::from_secs(time));
        let engine = Engine::open(environment, &shop.root).unwrap();
        let outcome = library::import(&engine, &call, Import { source: "a.txt".into(), ..Import::default() });
        assert_eq!(outcome.unwrap_err().code, code);
    }
    assert_eq!(text(&shop, &item), "Kept words.");
}

#[test]
fn importing_again_keeps_a_snapshot_that_was_edited_by_hand() {
    let shop = Checkout::lexical(&[("guide.md", "The branch freezes on Tuesday.")]);
    let path = field(&shop.ask(&["import", "--team", "guide.md"]), "path").to_owned();
    shop.write(&path, shop.read(&path) + "A walrus added this.\n");
    shop.write("guide.md", "The branch freezes on Thursday.");
    let id = field(&shop.ask(&["import", "--team", "guide.md"]), "id").to_owned();
    let history = shop.ask(&["library", "history", &id]);
    assert!(fs::read_to_string(field(&history["revisions"][1], "snapshot")).unwrap().contains("A walrus added this."));
}

#[test]
fn an_agent_leaves_a_teams_snapshot_and_a_given_title_alone() {
    let shop = Checkout::lexical(&[("spec.md", "Signed."), ("notes.md", "Old.")]);
    shop.ask(&["import", "spec.md", "--team"]);
    shop.ask(&["import", "notes.md", "--title", "Mine"]);
    assert_eq!(shop.as_agent().ask(&["import", "spec.md"])["change"], "unchanged");
    ["spec.md", "notes.md"].iter().for_each(|file| shop.write(file, "New."));
    shop.as_agent().refused("forbidden", &["import", "spec.md"]);
    let revised = shop.as_agent().ask(&["import", "notes.md", "--title", "Theirs"]);
    assert_eq!((field(&revised, "title"), text(&shop, &revised).as_str()), ("Mine", "New."));
}

#[test]
fn a_refresh_remembers_where_an_unchanged_file_has_moved() {
    let shop = Checkout::lexical(&[("plan.md", "# Plan\n\nOld."), ("docs/plan.md", "# Plan\n\nOld.")]);
    let item = shop.ask(&["import", "plan.md"]);
    shop.ask(&["library", "refresh", field(&item, "id"), "docs/plan.md"]);
    shop.write("docs/plan.md", "# Plan\n\nNew.");
    assert!(text(&shop, &shop.ask(&["library", "refresh", field(&item, "id")])).contains("New."));
}
