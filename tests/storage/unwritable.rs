//! A disk without room and folders that cannot be written, as the system itself refuses them.
#![cfg(unix)]

use std::{
    fs,
    io::Write,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};

use crate::{
    harness::{BILLING, Checkout, column, field},
    storage::stored::Stored,
};

const TACIT: &str = env!("CARGO_BIN_EXE_tacit");
/// Modes do not bind root, so a test that runs as root runs Tacit as this user.
const NOBODY: u32 = 65534;
const PROMPT: &str = "why does Invoice.total in src/billing.rs use cents?";

fn finish(command: &mut Command, input: &str) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    child.wait_with_output().unwrap()
}

/// Runs Tacit so that no file can take a byte.
pub fn without_room(shop: &Checkout, arguments: &[&str], input: &str) -> Output {
    finish(shop.program("sh").args(["-c", "ulimit -f 0 && exec \"$@\"", "sh", TACIT]).args(arguments), input)
}

fn set_modes(path: &Path, writable: bool) {
    let mode = if path.is_dir() { 0o555 } else { 0o444 } | if writable { 0o222 } else { 0 };
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    fs::read_dir(path).into_iter().flatten().for_each(|child| set_modes(&child.unwrap().path(), writable));
}

/// A machine with a team's note and a personal one, and a third that its index has not seen.
fn shop() -> (Checkout, String) {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    shop.ask(&["remember", "--anchor", "src/billing.rs#Invoice.total", "The walrus rule: Invoice.total is in cents."]);
    let personal = field(&shop.ask(&["remember", "--scope", "personal", "My walrus."]), "id").to_owned();
    shop.ask(&["index", "--lexical"]);
    shop.write(".tacit/memories/facts/late.md", "A late walrus.\n");
    shop.write("src/late.py", "def walrus():\n    pass\n");
    (shop, personal)
}

/// Reads answer, hooks exit 0, and each write either lasts or is refused whole. Gives the scopes that were refused.
fn exercise(shop: &Checkout, personal: &str, run: impl Fn(&[&str], &str) -> Output) -> Vec<&'static str> {
    let ask = |arguments: &[&str]| -> Value {
        let output = run(&[arguments, &["--json"]].concat(), "");
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(answer.get("error").is_none(), output.status.success(), "{output:?}");
        answer
    };
    let found = ask(&["search", "walrus"]);
    assert_eq!(column(&found, "id").len(), 4, "{found}");
    assert_eq!(ask(&["read", personal])["text"], "My walrus.");
    for event in ["UserPromptSubmit", "Stop"] {
        let input = json!({"session_id": "a", "cwd": shop.root, "hook_event_name": event, "prompt": PROMPT});
        let output = run(&["hook", "claude"], &input.to_string());
        assert!(output.status.success(), "{output:?}");
        assert!(event == "Stop" || String::from_utf8_lossy(&output.stdout).contains("is in cents"), "{output:?}");
    }
    let is_refused = |scope: &&str| {
        let before = Stored::of(shop);
        let answer = ask(&["remember", "--scope", scope, "A new note."]);
        let Some(error) = answer.get("error") else {
            assert_eq!(ask(&["read", field(&answer, "id")])["text"], "A new note.");
            return false;
        };
        assert!(
            error["code"] == "io" && ["permission", "limit"].iter().any(|word| field(error, "hint").contains(word)),
            "{error}"
        );
        assert_eq!(Stored::of(shop).data_since(&before), before.data_since(&before));
        true
    };
    ["main", "personal"].into_iter().filter(is_refused).collect()
}

#[test]
fn a_disk_without_room_refuses_only_writes() {
    let (shop, personal) = shop();
    assert_eq!(
        exercise(&shop, &personal, |arguments, input| without_room(&shop, arguments, input)),
        ["main", "personal"]
    );
    assert_eq!(Stored::of(&shop).temporary_files(), Vec::<&PathBuf>::new());
    assert_eq!(column(&shop.ask(&["search", "walrus"]), "id").len(), 4);
}

#[test]
fn a_read_only_folder_refuses_only_the_writes_that_need_it() {
    let spare = tempfile::tempdir().unwrap();
    let is_root = spare.path().metadata().unwrap().uid() == 0;
    let mut program = PathBuf::from(TACIT);
    if is_root && program.ancestors().any(|path| path.metadata().unwrap().mode() & 1 == 0) {
        program = spare.path().join("tacit");
        set_modes(spare.path(), true);
        // By another process: a file that this one has open for writing cannot be run by a child of another test.
        assert!(Command::new("install").args(["-m", "755", TACIT]).arg(&program).status().unwrap().success());
    }
    for (folder, refused) in [("shop", &["main"][..]), ("home", &["personal"]), ("cache", &[])] {
        let (shop, personal) = shop();
        shop.git(&["config", "--global", "safe.directory", "*"]);
        let forget = ["memory", "forget", &personal, "--revision", field(&shop.ask(&["read", &personal]), "revision")]
            .map(str::to_owned);
        set_modes(&shop.scratch(""), true);
        set_modes(&shop.scratch(folder), false);
        let run = |arguments: &[&str], input: &str| {
            let mut command = shop.program(&program);
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            finish(command.args(arguments), input)
        };
        assert_eq!(exercise(&shop, &personal, run), refused, "{folder}");
        let forgotten = run(&forget.each_ref().map(String::as_str), "");
        assert_eq!(forgotten.status.success(), folder != "home", "{forgotten:?}");
        assert_eq!(
            String::from_utf8_lossy(&forgotten.stdout).contains("the cache"),
            folder == "cache",
            "{forgotten:?}"
        );
        set_modes(&shop.scratch(folder), true);
    }
}
