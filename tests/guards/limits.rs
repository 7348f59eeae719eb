//! Each limit refuses input that is far over it, in a process that has much less memory than that input would take.

#![cfg(unix)]

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    process::{Child, Output, Stdio},
};

use serde_json::{Value, json};

use crate::harness::{Checkout, column, field};

/// Of data. Threads' stacks count, so their number is fixed too.
const CAP_KIB: u64 = 512 << 10;
/// Such a file is sparse, and takes no room.
const HUGE: u64 = 8 << 30;

fn start(shop: &Checkout, command: &str) -> Child {
    let mut shell = shop.program("sh");
    shell.args(["-c", &format!("ulimit -d {CAP_KIB} && exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_tacit")]);
    shell.args(command.split(' ')).env("RAYON_NUM_THREADS", "2");
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn capped(shop: &Checkout, command: &str, mut input: impl Read + Send) -> Output {
    let mut child = start(shop, command);
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // Endless input ends when the command does.
        scope.spawn(move || io::copy(&mut input, &mut stdin).ok());
        child.wait_with_output().unwrap()
    })
}

#[track_caller]
fn answer(shop: &Checkout, command: &str, input: impl Read + Send) -> Value {
    let output = capped(shop, &format!("--json {command}"), input);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{command}: {output:?}"))
}

#[track_caller]
fn assert_refused(shop: &Checkout, code: &str, command: &str, input: impl Read + Send) {
    let answer = answer(shop, command, input);
    assert_eq!(answer["error"]["code"], code, "{command:.80}: {answer}");
    assert!(!field(&answer["error"], "hint").is_empty() && answer.to_string().len() < 1000, "{command:.80}");
}

fn huge(shop: &Checkout, path: &str) {
    shop.write(path, "# Walrus\n");
    File::options().write(true).open(shop.root.join(path)).unwrap().set_len(HUGE).unwrap();
}

fn pipe(shop: &Checkout, path: &str) {
    fs::create_dir_all(shop.root.join(path).parent().unwrap()).unwrap();
    assert!(shop.program("mkfifo").arg(path).status().unwrap().success());
}

fn endless() -> io::Repeat {
    io::repeat(b'x')
}

#[test]
fn a_named_file_that_is_huge_or_endless_is_refused() {
    let shop = Checkout::lexical(&[]);
    huge(&shop, "../huge.md");
    pipe(&shop, "../pipe.md");
    for command in ["import", "session import", "recall --replay", "learning propose", "context add a --from"] {
        assert_refused(&shop, "too-large", &format!("{command} ../huge.md"), io::empty());
        for endless in ["../pipe.md", "/dev/zero"] {
            assert_refused(&shop, "invalid", &format!("{command} {endless}"), io::empty());
        }
    }
    huge(&shop, "../export/tacit-export.json");
    assert_refused(&shop, "too-large", "restore ../export", io::empty());
    for (path, command) in
        [("../fornix/main.jsonl", "../fornix --from fornix"), ("../notes/a.md", "../notes --from notes")]
    {
        huge(&shop, path);
        let migrated = answer(&shop, &format!("migrate {command}"), io::empty());
        assert!(field(&migrated["problems"][0], "message").contains("larger than"), "{migrated}");
    }
}

#[test]
fn endless_standard_input_is_refused() {
    let shop = Checkout::lexical(&[]);
    for command in ["remember -", "recall -", "context add a -", "context append a -", "learning propose -"] {
        assert_refused(&shop, "too-large", command, endless());
    }
}

#[test]
fn a_text_over_its_own_limit_is_refused() {
    let shop = Checkout::lexical(&[]);
    let (long, longer) = ("walrus_".repeat(2000), "walrus ".repeat(200_000));
    for command in ["remember -", "context add a -", "context append a -"] {
        assert_refused(&shop, "too-large", command, longer.as_bytes());
    }
    for option in [
        "context add a b --title",
        "context add a b --description",
        "context add a b --taxonomy",
        "context append a b --source-ref",
    ] {
        assert_refused(&shop, "too-large", &format!("{option} {long}"), io::empty());
    }
    for option in ["remember a --title", "memory review a --revision b --reason"] {
        assert_refused(&shop, "invalid", &format!("{option} {long}"), io::empty());
    }
    let case =
        |n: usize, prompt: &str| json!({"name": n.to_string(), "prompt": prompt, "checks": [{"answer_contains": "b"}]});
    for (advice, cases) in
        [(&*long, vec![case(0, "a")]), ("a", vec![case(0, &longer)]), ("a", (0..500).map(|n| case(n, "a")).collect())]
    {
        let proposal = json!({"advice": advice, "cases": cases}).to_string();
        assert_refused(&shop, "too-large", "learning propose -", proposal.as_bytes());
    }
}

#[test]
fn a_document_that_unpacks_to_too_much_is_refused() {
    let shop = Checkout::lexical(&[]);
    let mut package = fs::read(crate::harness::repository().join("tests/documents/guide.docx")).unwrap();
    // The size that the table of contents states for its first part.
    let entry = package.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    package[entry + 24..entry + 28].copy_from_slice(&(3u32 << 30).to_le_bytes());
    shop.write("bomb.docx", package);
    shop.write("sections.md", (0..5000).map(|n| format!("# {n}\n\n{}\n\n", "Text. ".repeat(50))).collect::<String>());
    (0..2001).for_each(|n| shop.write(&format!("../many/{n}.md"), ""));
    for name in ["bomb.docx", "sections.md", "../many"] {
        assert_refused(&shop, "too-large", &format!("import {name}"), io::empty());
    }
}

#[test]
fn huge_and_endless_files_in_a_checkout_cost_only_themselves() {
    let shop = Checkout::lexical(&[(".tacit/memories/facts/good.md", "Walruses dive for clams.")]);
    let named =
        [".tacit/memories/facts/{}.md", ".tacit/contexts/{}.md", ".tacit/learning/{}.md", "docs/adr/0001-{}.md"];
    let others =
        ["{}/AGENTS.md", ".claude/skills/{}/SKILL.md", "src/{}.rs", "docs/{}.md", "docs/{}.pdf", "../home/{}.json"];
    for path in named.iter().chain(&others) {
        huge(&shop, &path.replace("{}", "huge"));
        pipe(&shop, &path.replace("{}", "pipe"));
    }
    huge(&shop, ".tacit/tmp/.gitignore");
    huge(&shop, "nested/.git");
    let levels: String = (1..10).map(|n| format!("  - &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
    let aliases: String = (0..1000).map(|n| format!("key{n}:\n  - &k0 x\n{levels}")).collect();
    shop.write(".tacit/memories/facts/aliases.md", format!("---\n{aliases}---\nText"));
    shop.write(".tacit/memories/facts/nested.md", format!("---\ntags: {}\n---\nText", "[".repeat(100_000)));

    for command in ["index --lexical", "status", "brief", "map", "remember Seals.", "why README.md"] {
        assert_eq!(answer(&shop, command, io::empty())["error"], Value::Null, "{command}");
    }
    assert_eq!(column(&answer(&shop, "search clams", io::empty()), "title"), ["Walruses dive for clams"]);
    let problems = answer(&shop, "check", io::empty())["problems"].to_string();
    for path in
        named.map(|path| path.replace("{}", "huge")).iter().map(String::as_str).chain(["aliases.md", "nested.md"])
    {
        assert!(problems.contains(path), "{path} is not named in {problems}");
    }
}

#[test]
fn huge_settings_are_refused_and_cost_a_hook_nothing() {
    let shop = Checkout::lexical(&[]);
    huge(&shop, ".gemini/settings.json");
    assert_refused(&shop, "too-large", "setup gemini --yes", io::empty());
    shop.write(".gemini/settings.json", "[".repeat(100_000));
    assert_refused(&shop, "malformed", "setup gemini --yes", io::empty());
    let event = json!({"cwd": shop.root, "hook_event_name": "UserPromptSubmit", "prompt": "walrus"}).to_string();
    for path in [".tacit/config.toml", "../home/config.toml"] {
        huge(&shop, path);
        assert_refused(&shop, "too-large", "remember Seals.", io::empty());
        assert!(capped(&shop, "hook claude", event.as_bytes()).status.success());
        shop.write(path, format!("a = {}", "[".repeat(100_000)));
        assert_refused(&shop, "malformed", "remember Seals.", io::empty());
        shop.write(path, "");
    }
}

#[test]
fn a_hook_exits_0_whatever_it_is_given() {
    let shop = Checkout::lexical(&[]);
    let opening = br#"{"hook_event_name":"UserPromptSubmit","prompt":""#;
    let dense = format!(r#"{{"hook_event_name":"PostToolUse","tool_response":[{}0]}}"#, "0,".repeat(8_000_000));
    let inputs: [Box<dyn Read + Send>; 3] =
        [Box::new(opening.chain(endless())), Box::new(io::repeat(b'[')), Box::new(dense.as_bytes())];
    for input in inputs {
        let output = capped(&shop, "hook claude", input);
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
    }
    huge(&shop, "../huge.jsonl");
    pipe(&shop, "../pipe.jsonl");
    for transcript in [shop.scratch("huge.jsonl"), shop.scratch("pipe.jsonl"), "/dev/zero".into()] {
        for (agent, name) in [("claude", "Stop"), ("gemini", "BeforeAgent")] {
            let event = json!({"session_id": "c", "cwd": shop.root, "hook_event_name": name, "prompt": "walrus", "transcript_path": transcript});
            let output = capped(&shop, &format!("hook {agent}"), event.to_string().as_bytes());
            assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        }
    }
}

#[test]
fn a_server_holds_no_endless_message() {
    let shop = Checkout::lexical(&[]);
    for server in ["mcp", "lsp"] {
        assert_refused(&shop, "too-large", server, endless());
    }
    // The language server passes over one that says how long it is, and goes on.
    let (length, mut hello) = (CAP_KIB << 10, Vec::new());
    let request =
        json!({"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": {"capabilities": {}}}).to_string();
    write!(hello, "Content-Length: {}\r\n\r\n{request}", request.len()).unwrap();
    let header = format!("Content-Length: {length}\r\n\r\n");
    let mut server = start(&shop, "lsp");
    io::copy(&mut header.as_bytes().chain(endless().take(length)).chain(&hello[..]), server.stdin.as_mut().unwrap())
        .unwrap();
    // Its input stays open until it has answered.
    let mut answer = [0; 15];
    server.stdout.as_mut().unwrap().read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"Content-Length:");
    assert!(String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap().contains("larger than 64 MiB"));
}
