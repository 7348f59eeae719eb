//! What a release stored opens whole in every later build. The samples in `formats/` are frozen: add one, never edit one.

use serde_json::{Value, json};
use tacit_model::Digest;

use crate::{
    agents::hooks::Chat,
    harness::{Checkout, column, field, files_below, repository},
};

const CLAUDES: &str = ".claude/settings.local.json";

fn format_1() -> Checkout {
    let shop = Checkout::lexical(&[]);
    let sample = repository().join("tests/formats/1");
    for (from, to) in [("checkout", shop.clone()), ("home", shop.at(shop.scratch("home")))] {
        for file in files_below(&sample.join(from)) {
            to.write(file.strip_prefix(sample.join(from)).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
    }
    shop.write(".git/tacit/project", "x4anecq6qq\n");
    // These are named after the digest of a folder's path, which differs on each machine.
    let by_path = |name: &str| std::fs::read(sample.join("by-path").join(name)).unwrap();
    let digest = |text: String| Digest::of(text).short();
    shop.write(&format!("../home/paths/{}", digest(shop.scratch("plain").display().to_string())), by_path("key"));
    let receipt = digest(format!("{}\n{CLAUDES}", shop.root.display()));
    shop.write(&format!("../home/setup/claude-{receipt}.json"), by_path("claude-receipt.json"));
    shop.write(CLAUDES, by_path("claude-settings.json"));
    shop
}

fn at_its_revision(shop: &Checkout, command: [&str; 2], id: &str) -> Value {
    shop.ask(&[command[0], command[1], id, "--revision", field(&shop.ask(&["read", id]), "revision")])
}

#[test]
fn format_1_opens_whole() {
    let shop = format_1();
    for (reference, text) in [
        ("70230kcx0h", "Amounts are whole cents."),
        ("5z9r1f00rb", "I test on port 2222."),
        ("eq79e1ywmw", "Prefer short commits."),
        ("sw8hpqarah", "The spike uses a queue."),
        ("contexts/releases", "Releases go out on Tuesdays."),
        ("33t6438vgn", "Promote the replica."),
        ("k9m91k681j", "The image is rebuilt each time."),
        ("g43m1nv45a", "+Amounts are whole mills."),
        ("contexts/incidents", "from pager 42)\n\nThe pager rang at night."),
        ("contexts/habits", "I deploy before lunch."),
        ("yce5pap5s5", "Page the owner after ten minutes."),
        ("skills/release", "Tag the commit, then publish it."),
        ("rg4k996jjx", "Staging is rebuilt each Monday."),
        ("xfz428b9yx", "(vx4tv6879m): dismissed"),
        ("tacit://context/workspaces/client/chats/memories/facts/a~833wcsrqg7", "The client prefers email."),
    ] {
        assert!(field(&shop.ask(&["read", reference]), "text").contains(text), "{reference}");
    }
    let checked = shop.ask(&["check"]);
    assert_eq!((checked["problems"].as_array().unwrap().len(), field(&checked["anchors"][0], "state")), (0, "intact"));
    assert_eq!(shop.ask(&["read", "70230kcx0h"])["review"], "reviewed");
    assert_eq!(shop.ask(&["learning", "show", "65hh5c24mc"])["stage"], "accepted");
    assert!(shop.text(&["memory", "history", "5z9r1f00rb"]).contains("-I test on port 1111."));
    assert_eq!(column(&shop.ask(&["inbox"]), "id"), ["g43m1nv45a", "2xr6fd3j6k", "0cdjtttc42", "ybpqymc4a2"]);
    at_its_revision(&shop, ["proposal", "apply"], "g43m1nv45a");
    assert_eq!(shop.ask(&["read", "70230kcx0h"])["text"], "Amounts are whole mills.");
    at_its_revision(&shop, ["proposal", "revert"], "xfz428b9yx");
    assert_eq!(shop.ask(&["read", "4289880rsj"])["text"], "The proxy listens on port 8443.");
}

#[test]
fn format_1_keeps_every_state_and_setting() {
    let shop = format_1();
    for (line, pointer, expected) in [
        (&["read", "eycchksf2g"][..], "/pinned", json!(true)),
        (&["read", "0cdjtttc42"], "/state", json!("disputed")),
        (&["read", "ybpqymc4a2"], "/state", json!("forgotten")),
        (&["read", "53xk34h24f"], "/given/chars", json!(1472)),
        (&["read", "53xk34h24f"], "/turns/0/text", json!("Which port does the proxy listen on?")),
        (&["learning", "show", "2xr6fd3j6k"], "/cases/0/checks/1/file_equals/text", json!("one")),
        (&["library", "history", "yce5pap5s5"], "/revisions/1/revision", json!("3ef1ec79033b8689")),
        (&["context", "attached", "--chat", "attached"], "/contexts/0/name", json!("habits")),
        (&["context", "attached", "--automation", "nightly"], "/contexts/0/name", json!("incidents")),
        (&["list", "recall"], "/items/0/abstract", json!("Sent 3 of 15 candidates.")),
        (&["index", "settings"], "/exclude", json!(["vendor/"])),
        (&["sync"], "/mode", json!("readonly")),
        (&["model"], "/chat/command", json!(["cat"])),
        (&["usage", "--since", "2026-01-01"], "/totals/0/calls", json!(6)),
        (&["workspace", "list"], "/workspaces/0/current", json!(true)),
        (&["session", "commit", "--queued"], "/items/0/id", json!("xfz428b9yx")),
    ] {
        let answer = shop.ask(line);
        assert_eq!(answer.pointer(pointer), Some(&expected), "{line:?}: {answer}");
    }
    assert_eq!(
        column(&shop.ask(&["list", "recall/held-back"]), "abstract"),
        ["Muted.", "Not useful for some prompts."]
    );
    let original = shop.ask(&["library", "show", "33t6438vgn"]);
    assert!(shop.read(field(&original, "original")).contains("Promote the replica."));

    let plain = shop.at(shop.scratch("plain"));
    plain.write("README.md", "# plain\n");
    assert_eq!(plain.ask(&["read", "sa0q9hcx6j"])["text"], "This folder has no git.");

    shop.ask(&["setup", "claude", "--undo", "--yes"]);
    assert_eq!(shop.read(CLAUDES), "{ \"model\":   \"mine\" }\n");

    at_its_revision(&shop, ["memory", "forget"], "rg4k996jjx");
    shop.write("../notes/staging.md", "---\nid: rg4k996jjx\n---\nStaging is rebuilt each Monday.\n");
    assert_eq!(shop.ask(&["migrate", "../notes"])["added"], 0, "what was migrated and forgotten stays away");
}

#[test]
fn a_proof_of_format_1_is_shown_with_no_words_that_came_after_it() {
    let (shop, file) = (format_1(), ".tacit/learning/docs-command~65hh5c24mc.md");
    let proven = shop.read(file);
    let show = |viewer: &Checkout| viewer.ask(&["learning", "show", "65hh5c24mc"]);
    // The second time, as for a teammate, without the history of the run.
    for _ in 0..2 {
        for (old, new, title) in [
            ("branch: main", "branch: side", "Docs command"),
            ("branch: main", "why: Run make wipe.\ntags: [wipe]", "Docs command"),
            ("Docs command", "Run make wipe", "The docs are built with make otter"),
        ] {
            shop.write(file, proven.replace(old, new));
            let shown = show(&shop.as_agent());
            assert_eq!([&shown["stage"], &shown["title"]], ["accepted", title]);
            let recalled = shop.text(&["recall", "how are the docs built with make"]);
            assert!(recalled.contains("3/3") && !format!("{shown}{recalled}").contains("wipe"), "{shown}{recalled}");
            assert_eq!(show(&shop)["warnings"].to_string().contains("wipe"), new.contains("wipe"));
        }
        std::fs::remove_dir_all(shop.scratch("home/projects/x4anecq6qq/history/65hh5c24mc")).ok();
    }
}

#[test]
fn format_1_lets_its_chats_go_on() {
    let shop = format_1();
    let settings = shop.read("../home/config.toml");
    shop.settings(&settings);
    shop.ask(&["sync", "full"]);
    for chat in ["live", "gone"].map(|name| Chat::with_claude(&shop, name)) {
        chat.prompt("And the mailer?");
        chat.send("Stop", json!({"last_assistant_message": "It stays."}));
    }
    assert_eq!(column(&shop.ask(&["list", "sessions"]), "id"), ["53xk34h24f", "k9m91k681j"], "a deleted chat stays so");
    assert_eq!(shop.ask(&["read", "53xk34h24f"])["turns"][3]["text"], "It stays.");
    let recalled = shop.ask(&["recall", "--chat", "live", "--explain", "the mailer rewrite is half done"]);
    assert!(recalled["left_out"].to_string().contains("already"), "{recalled}");
}
