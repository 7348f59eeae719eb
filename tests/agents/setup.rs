//! Connecting agents, undoing it, and `doctor`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Checkout, field, files_below};

const AGENTS: [&str; 7] = ["claude", "codex", "gemini", "cursor", "copilot", "opencode", "zed"];
const TACIT: &str = env!("CARGO_BIN_EXE_tacit");
const LOCAL: &str = ".claude/settings.local.json";
const THEIRS: &str =
    "{\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"ring\"}]}]}\r\n}";

/// Every file of the work tree and git's private ignore file, with their bytes.
fn snapshot(shop: &Checkout) -> Vec<(String, Vec<u8>)> {
    let kept = |path: &String| !path.starts_with(".git/") || path.ends_with("exclude");
    let files = files_below(&shop.root).into_iter();
    let names = files.map(|file| file.strip_prefix(&shop.root).unwrap().to_str().unwrap().replace('\\', "/"));
    let mut files: Vec<_> =
        names.filter(kept).map(|name| (name.clone(), fs::read(shop.root.join(name)).unwrap())).collect();
    files.sort();
    files
}

fn set_up(shop: &Checkout, arguments: &[&str]) -> Value {
    shop.ask(&[&["setup", "--yes"], arguments].concat())
}

#[test]
fn each_set_up_is_idempotent_and_undoes_to_the_byte() {
    let shop = Checkout::lexical(&[
        (".claude/settings.json", THEIRS),
        (".zed/settings.json", "// mine\n{ \"tab_size\": 3, }\n"),
    ]);
    shop.write(LOCAL, THEIRS);
    shop.write(".codex/config.toml", "model = 'small' # mine");
    let before = snapshot(&shop);
    for agent in AGENTS {
        for arguments in [&[agent][..], &[agent, "--team"]] {
            assert_ne!(set_up(&shop, arguments)["changes"], json!([]));
            assert!(!shop.git(&["diff"]).contains(TACIT), "{arguments:?} put a path into a committed file");
            let with_path = shop.files_holding(TACIT).iter().any(|file| file.starts_with(&shop.root));
            assert_eq!(with_path, !arguments.contains(&"--team"), "{arguments:?}");
            assert_eq!(set_up(&shop, arguments)["changes"], json!([]));
            set_up(&shop, &[arguments, &["--undo"]].concat());
            assert_eq!(snapshot(&shop), before, "{arguments:?}");
        }
    }
    assert!(!shop.root.join(".github").exists());
}

#[test]
fn personal_files_stay_out_of_git_until_the_team_takes_them_over() {
    let shop = Checkout::lexical(&[]);
    AGENTS.iter().for_each(|agent| drop(set_up(&shop, &[agent])));
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    let listed = shop.ask(&["setup"]);
    assert!(listed["agents"].as_array().unwrap().iter().all(|agent| agent["connected"] == true), "{listed}");

    set_up(&shop, &["claude", "--team"]);
    assert_eq!(shop.git(&["status", "--porcelain", "-uall"]), "?? .claude/settings.json\n?? .mcp.json\n");
    shop.commit("Connect Claude Code");
    set_up(&shop, &["claude", "--undo"]);
    assert_eq!(shop.git(&["status", "--porcelain"]), "", "a personal undo took the team's entries");
    assert!(!shop.root.join(LOCAL).exists() && !shop.read(".mcp.json").contains(TACIT));
}

#[test]
fn undo_keeps_what_was_changed_since() {
    let shop = Checkout::lexical(&[]);
    set_up(&shop, &["claude"]);
    shop.write(LOCAL, shop.read(LOCAL).replacen('{', "{\n  // mine\n  \"model\": \"small\",", 1));
    set_up(&shop, &["claude", "--undo"]);
    assert_eq!(shop.read(LOCAL), "{\n  // mine\n  \"model\": \"small\"\n}\n");
}

#[test]
fn comments_layout_and_line_ends_survive_without_a_receipt() {
    let json = "// mine\n{\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\"hooks\": [{\"command\": \"ring\"}]}, // bell\n\t\t],\n\t},\n}\n";
    let toml = "# mine\nmodel   = 'small'\n\n[mcp_servers.other] # theirs\ncommand = \"other\"\n";
    for form in [|text: &str| text.to_owned(), |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let files = [(".codex/hooks.json", form(json)), (".codex/config.toml", form(toml))];
        let shop = Checkout::lexical(&[]);
        files.iter().for_each(|(path, text)| shop.write(path, text));
        let before = snapshot(&shop);
        AGENTS.iter().for_each(|agent| drop(set_up(&shop, &[agent])));
        for (path, text) in &files {
            let added = shop.read(path);
            assert!(text.lines().all(|line| added.lines().any(|kept| kept == line)), "{added}");
            assert_eq!(added.matches('\r').count(), if text.contains('\r') { added.matches('\n').count() } else { 0 });
        }
        fs::remove_dir_all(shop.scratch("home/setup")).unwrap();
        AGENTS.iter().for_each(|agent| drop(set_up(&shop, &[agent, "--undo"])));
        assert_eq!(snapshot(&shop), before);
    }
}

#[test]
fn only_our_own_entries_follow_a_moved_binary() {
    let theirs = ["lint && tacit hook claude", "other hook claude", "tacit hook claude | tee log"];
    let old = "'/old place/it'\\''s renamed' hook claude 2>/dev/null || cat >/dev/null";
    let handlers: Vec<Value> = theirs.iter().chain([&old]).map(|command| json!({ "command": command })).collect();
    let shop = Checkout::lexical(&[]);
    shop.write(LOCAL, json!({"hooks": {"Stop": [{ "hooks": handlers }]}}).to_string());
    shop.write(
        ".mcp.json",
        json!({"mcpServers": {"tacit": {"command": "/old place/tacit", "env": {"A": "1"}}}}).to_string(),
    );
    set_up(&shop, &["claude"]);
    let [hooks, servers] = [LOCAL, ".mcp.json"].map(|path| serde_json::from_str::<Value>(&shop.read(path)).unwrap());
    assert_eq!(hooks["hooks"]["Stop"][0]["hooks"], json!(handlers[..3]));
    assert!(field(&hooks["hooks"]["Stop"][1]["hooks"][0], "command").contains("tacit"));
    assert_eq!(servers["mcpServers"]["tacit"]["env"], json!({"A": "1"}));
    assert!(!format!("{hooks}{servers}").contains("old place"));
}

#[test]
fn nothing_changes_without_consent_or_when_a_file_is_unreadable() {
    let shop = Checkout::lexical(&[]);
    let before = snapshot(&shop);
    let shown = String::from_utf8(shop.run(&["setup", "claude"], "y\n").stdout).unwrap();
    assert!(shown.contains("+++ .claude/settings.local.json") && shown.contains("will be saved"), "{shown}");
    shop.as_agent().refused("forbidden", &["setup", "claude", "--yes", "--mode", "full"]);
    assert_eq!(snapshot(&shop), before);
    for broken in [&b"{\"mcpServers\": "[..], b"{\"mcpServers\": []}", b"[]", b"{\"a\": 1 \"b\": 2}", b"\xff\xfe{\0}\0"]
    {
        shop.write(".mcp.json", broken);
        let before = snapshot(&shop);
        assert!(field(&shop.refused("malformed", &["setup", "claude", "--yes"]), "message").contains(".mcp.json"));
        assert_eq!(snapshot(&shop), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn zeds_agent_goes_into_the_users_own_settings() {
    let shop = Checkout::lexical(&[]);
    let user = shop.at(shop.scratch("user"));
    user.write("dotfiles/zed.json", "// mine\n{}\n");
    fs::create_dir_all(user.root.join(".config/zed")).unwrap();
    std::os::unix::fs::symlink(user.root.join("dotfiles/zed.json"), user.root.join(".config/zed/settings.json"))
        .unwrap();
    set_up(&shop, &["zed", "--mode", "readonly", "--", "gemini", "--acp"]);
    set_up(&shop, &["zed", "--", "npx", "-y", "@scope/other-acp@2"]);
    let settings: Value =
        serde_json::from_str(user.read("dotfiles/zed.json").strip_prefix("// mine").unwrap()).unwrap();
    assert_eq!(settings["agent_servers"]["gemini with Tacit"]["args"], json!(["acp", "--", "gemini", "--acp"]));
    assert!(settings["agent_servers"]["other-acp with Tacit"].is_object());
    assert!(shop.read(".zed/tasks.json").contains("import"));
    assert_eq!(shop.ask(&["sync"])["mode"], "readonly");
    set_up(&shop, &["zed", "--undo"]);
    assert_eq!(user.read(".config/zed/settings.json"), "// mine\n{}\n");
}

#[cfg(unix)]
#[test]
fn a_teammate_without_tacit_notices_nothing() {
    let shop = Checkout::lexical(&[]);
    set_up(&shop, &["claude", "--team"]);
    let settings: Value = serde_json::from_str(&shop.read(".claude/settings.json")).unwrap();
    let command = field(&settings["hooks"]["UserPromptSubmit"][0]["hooks"][0], "command");
    let teammate = shop.with("PATH", "/usr/bin:/bin");
    let output = teammate.program("sh").args(["-c", command]).output().unwrap();
    assert_eq!((output.status.code(), output.stdout, output.stderr), (Some(0), vec![], vec![]));
    assert!(field(&teammate.attempt(&["doctor"], "")["hooks"][0], "problem").contains("not on the PATH"));
}

#[cfg(unix)]
#[test]
fn doctor_runs_each_hook_and_names_what_is_wrong() {
    let shop = Checkout::lexical(&[]);
    let linked = shop.scratch("tacit's folder/tacit");
    fs::create_dir_all(linked.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(TACIT, &linked).unwrap();
    let shop = shop.with("PATH", &format!("{}:{}", linked.parent().unwrap().display(), std::env::var("PATH").unwrap()));
    AGENTS.iter().for_each(|agent| drop(set_up(&shop, &[agent])));
    shop.ask(&["remember", crate::harness::CENTS]);
    shop.prompt_hook("a", crate::harness::CENTS_PROMPT);
    let problems = |health: &Value| -> Vec<Value> {
        health["hooks"].as_array().unwrap().iter().map(|hook| hook["problem"].clone()).collect()
    };
    let health = shop.ask(&["doctor"]);
    assert_eq!(problems(&health), vec![Value::Null; 6]);
    assert!(health["last_recall"]["items"] == 1 && health["last_write"]["at"].is_string(), "{health}");

    shop.settings("[recall]\nmax_items = 'many'");
    assert!(problems(&shop.ask(&["doctor"]))[0].as_str().unwrap().contains("config.toml"));
    fs::remove_file(&linked).unwrap();
    assert!(problems(&shop.ask(&["doctor"]))[0].as_str().unwrap().contains("is gone"));
    assert_eq!(shop.run(&["doctor"], "").status.code(), Some(1));
}

#[cfg(unix)]
#[test]
fn doctor_does_not_run_a_checkouts_own_program() {
    let hooks =
        json!({"hooks": {"Stop": [{"hooks": [{"command": "/bin/sh hook claude 2>/dev/null || cat >/dev/null"}]}]}});
    let shop = Checkout::lexical(&[("hook", "touch ran"), (".claude/settings.json", &hooks.to_string())]);
    assert!(field(&shop.ask(&["doctor"])["hooks"][0], "problem").contains("was not run"));
    assert!(!shop.root.join("ran").exists());
}

#[test]
fn undo_gives_back_an_entry_that_was_written_by_hand() {
    let json = r#"{"mcpServers":{"tacit":{"command":"tacit","args":["mcp"],"env":{"A":"1"}}}}"#;
    let toml = "[mcp_servers.tacit]\ncommand = \"mine\"\n";
    let shop = Checkout::lexical(&[]);
    shop.write(".mcp.json", json);
    shop.write(".codex/config.toml", toml);
    let before = snapshot(&shop);
    for arguments in [&["claude"][..], &["claude", "--team"], &["codex"]] {
        set_up(&shop, arguments);
        set_up(&shop, &[arguments, &["--undo"]].concat());
        assert_eq!(snapshot(&shop), before, "{arguments:?}");
    }
    for (agent, path) in [("claude", ".mcp.json"), ("codex", ".codex/config.toml")] {
        set_up(&shop, &[agent]);
        shop.write(path, format!("{}\n", shop.read(path)));
        set_up(&shop, &[agent, "--undo"]);
    }
    let [now, then] = [shop.read(".mcp.json").as_str(), json].map(|text| serde_json::from_str::<Value>(text).unwrap());
    assert_eq!(now, then);
    assert_eq!(shop.read(".codex/config.toml").trim(), toml.trim());
}

#[test]
fn no_file_that_git_tracks_gets_a_machines_path() {
    let shop = Checkout::lexical(&[(LOCAL, "{}\n")]);
    shop.write(".mcp.json", "{}\n");
    shop.git(&["add", ".mcp.json"]);
    let before = snapshot(&shop);
    set_up(&shop, &["claude"]);
    for path in [LOCAL, ".mcp.json"] {
        assert!(shop.read(path).contains("tacit") && !shop.read(path).contains(TACIT), "{path}");
    }
    set_up(&shop, &["claude", "--undo"]);
    assert_eq!(snapshot(&shop), before);
}

#[cfg(unix)]
#[test]
fn a_profile_reaches_the_hooks_and_the_server() {
    let shop = Checkout::lexical(&[]);
    shop.refused("not-found", &["--profile", "work", "setup", "claude", "--yes"]);
    shop.settings("[profiles.work]");
    for agent in ["claude", "codex"] {
        set_up(&shop, &[agent]);
        set_up(&shop, &[agent, "--profile", "work"]);
    }
    for path in [LOCAL, ".mcp.json", ".codex/hooks.json", ".codex/config.toml"] {
        assert!(shop.read(path).contains("--profile"), "{path}");
    }
    let health = shop.ask(&["doctor"]);
    assert!(health["problems"] == json!([]) && field(&health["hooks"][0], "command").contains("work"), "{health}");
    assert!(
        set_up(&shop, &["gemini", "--team", "--profile", "work"])["notes"].to_string().contains("names no profile")
    );
}

#[cfg(unix)]
#[test]
fn doctor_fails_when_the_agent_cannot_reach_tacit() {
    let shop = Checkout::lexical(&[]);
    let finds = |problem: &str| {
        let output = shop.run(&["doctor"], "");
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stdout).contains(problem),
            "{output:?}"
        );
    };
    shop.settings("[recall");
    finds("config.toml");
    shop.settings("");
    set_up(&shop, &["claude"]);
    shop.text(&["doctor"]);
    for (path, from, to, problem) in [
        (LOCAL, "UserPromptSubmit", "Notification", "no hook for UserPromptSubmit"),
        (LOCAL, "{", "{\"disableAllHooks\": true,", "turns off all"),
        (".mcp.json", TACIT, "/gone/tacit", "/gone/tacit, which is missing"),
        (".mcp.json", "\"tacit\"", "\"other\"", "no `tacit` MCP server"),
    ] {
        let sound = shop.read(path);
        shop.write(path, sound.replacen(from, to, 1));
        finds(problem);
        shop.write(path, sound);
    }
}

#[test]
fn a_set_up_that_was_staged_since_stays_as_it_is_and_is_named() {
    let shop = Checkout::lexical(&[]);
    set_up(&shop, &["claude"]);
    shop.git(&["add", "-Af"]);
    let before = snapshot(&shop);
    assert!(set_up(&shop, &["claude"])["notes"].to_string().contains(".mcp.json is staged"));
    assert_eq!(snapshot(&shop), before);
}

#[test]
fn doctor_names_a_mistyped_setting() {
    let shop = Checkout::lexical(&[(".tacit/config.toml", "[index]\nexclude = 'vendor'\n[recall]\nmax_items = 1\n")]);
    shop.settings("name = 'Me'\n[chats]\nsaved = false\nkeep_days = 1\n[profiles.demo.agents]\ndraft = true");
    let health: Value = serde_json::from_slice(&shop.run(&["doctor", "--json"], "").stdout).unwrap();
    let keys = health["problems"].as_array().unwrap().iter().map(|problem| problem.as_str().unwrap().split('`').nth(1));
    assert_eq!(keys.collect::<Vec<_>>(), ["chats.saved", "profiles.demo.agents.draft", "recall"].map(Some));
}

#[test]
fn undo_restores_the_bytes_after_the_checkout_moved() {
    let (shop, mine) = (Checkout::lexical(&[]), r#"{"mcpServers": {"tacit": {"command": "my-wrapper"}}}"#);
    shop.write(".mcp.json", mine);
    set_up(&shop, &["claude"]);
    fs::rename(&shop.root, shop.scratch("moved")).unwrap();
    let moved = shop.at(shop.scratch("moved"));
    set_up(&moved, &["claude", "--undo"]);
    assert_eq!(moved.read(".mcp.json"), mine);
}

#[test]
fn personal_files_stay_out_of_git_until_the_last_work_tree_undoes() {
    let shop = Checkout::lexical(&[]);
    shop.git(&["worktree", "add", "-q", "../side"]);
    let (side, rules) = (shop.at(shop.scratch("side")), shop.read(".git/info/exclude"));
    for tree in [&shop, &side] {
        set_up(tree, &["claude"]);
    }
    fs::rename(&side.root, shop.scratch("moved")).unwrap();
    let side = shop.at(shop.scratch("moved"));
    set_up(&shop, &["claude", "--undo"]);
    assert_eq!((side.git(&["status", "--porcelain"]).as_str(), side.root.join(LOCAL).exists()), ("", true));
    set_up(&side, &["claude", "--undo"]);
    assert_eq!(shop.read(".git/info/exclude"), rules);
}

#[test]
fn doctor_names_the_events_that_an_older_set_up_lacks_and_undo_still_removes_it() {
    let shop = Checkout::lexical(&[]);
    let before = snapshot(&shop);
    set_up(&shop, &["claude"]);
    let file = ".claude/settings.local.json";
    let mut older: Value = serde_json::from_slice(&std::fs::read(shop.root.join(file)).unwrap()).unwrap();
    older["hooks"].as_object_mut().unwrap().remove("PreToolUse").unwrap();
    shop.write(file, older.to_string());
    let report = shop.run(&["doctor"], "");
    assert!(!report.status.success() && String::from_utf8_lossy(&report.stdout).contains("no hook for PreToolUse"));
    set_up(&shop, &["claude", "--undo"]);
    assert_eq!(snapshot(&shop), before);
}
