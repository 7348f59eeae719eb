//! What each agent's hooks are given at each moment of a chat.

use std::io::Write;

use serde_json::{Value, json};
use tacit_engine::recall;

use crate::harness::{BILLING, CENTS, CENTS_PROMPT, Checkout, column, field};

pub const REMINDER: &str = "one fact a write";
const TRAP: &str = "The linker error about an undefined symbol SSL_ctrl means that libssl-dev is not installed.";
const LINKER: &str = "ld: error: undefined symbol: SSL_ctrl";

/// One chat with one agent.
pub struct Chat<'a> {
    pub shop: &'a Checkout,
    pub agent: &'a str,
    pub id: &'a str,
}

/// A hook's answer: for the agent, and for the person.
#[derive(Debug, Default, PartialEq)]
pub struct Said {
    pub text: String,
    pub line: String,
}

impl Said {
    fn read(output: &std::process::Output) -> Self {
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let answer: Value =
            if output.stdout.is_empty() { json!({}) } else { serde_json::from_slice(&output.stdout).unwrap() };
        let text = answer["hookSpecificOutput"]["additionalContext"].as_str().or(answer["additional_context"].as_str());
        Self { text: text.unwrap_or("").to_owned(), line: answer["systemMessage"].as_str().unwrap_or("").to_owned() }
    }
}

impl<'a> Chat<'a> {
    pub fn with_claude(shop: &'a Checkout, id: &'a str) -> Self {
        Self { shop, agent: "claude", id }
    }

    fn input(&self, event: &str, mut fields: Value) -> String {
        let common = json!({"session_id": self.id, "cwd": self.shop.root, "hook_event_name": event});
        fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
        fields.to_string()
    }

    pub fn send(&self, event: &str, fields: Value) -> Said {
        Said::read(&self.shop.run(&["hook", self.agent], self.input(event, fields)))
    }

    pub fn start(&self, source: &str) -> Said {
        self.send("SessionStart", json!({ "source": source }))
    }

    pub fn prompt(&self, prompt: &str) -> Said {
        self.send(if self.agent == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" }, json!({ "prompt": prompt }))
    }

    pub fn read(&self, path: &str) -> Said {
        self.send("PostToolUse", json!({"tool_name": "Read", "tool_input": {"file_path": self.shop.root.join(path)}}))
    }

    pub fn stop(&self) -> Said {
        self.send("Stop", json!({"last_assistant_message": "Done."}))
    }
}

/// The turns of every chat that is saved in a project.
pub fn saved_turns(checkout: &Checkout) -> Vec<String> {
    let chats = checkout.ask(&["list", "sessions"]);
    let turns = column(&chats, "id")
        .into_iter()
        .flat_map(|id| checkout.ask(&["read", id])["turns"].as_array().unwrap().clone());
    turns.map(|turn| field(&turn, "text").to_owned()).collect()
}

/// A shop that knows one thing about its billing code.
pub fn shop() -> Checkout {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING), ("src/other.rs", "")]);
    shop.ask(&["remember", "--anchor", "src/billing.rs#Invoice.total", CENTS]);
    shop
}

#[test]
fn every_agents_prompt_recalls_in_its_own_format() {
    let shop = Checkout::new(&[]);
    shop.ask(&["remember", CENTS]);
    for agent in ["claude", "codex", "gemini", "copilot"] {
        let said = Chat { shop: &shop, agent, id: agent }.prompt(CENTS_PROMPT);
        assert!(said.text.contains(CENTS) && said.line == "tacit: 1 recalled", "{agent}: {said:?}");
    }
    let camel =
        json!({"sessionId": "camel", "cwd": shop.root, "hookEventName": "UserPromptSubmit", "prompt": CENTS_PROMPT});
    let cut_emoji = camel.to_string().replace("float?", "float? \\ud83d");
    assert!(Said::read(&shop.run(&["hook", "copilot"], cut_emoji)).text.contains(CENTS));
    // Cursor also runs Claude Code's hooks, and from another folder.
    for agent in ["cursor", "claude"] {
        let input = json!({"conversation_id": format!("in cursor {agent}"), "cursor_version": "2.0", "workspace_roots": [shop.root],
                           "hook_event_name": "beforeSubmitPrompt", "prompt": CENTS_PROMPT});
        let answer: Value =
            serde_json::from_slice(&shop.at(shop.scratch("user")).run(&["hook", agent], input.to_string()).stdout)
                .unwrap();
        assert!(answer["continue"] == true && field(&answer, "additional_context").contains(CENTS), "{answer}");
    }
}

#[test]
fn reading_or_editing_a_file_brings_its_records_once() {
    let shop = shop();
    let patch = "*** Begin Patch\n*** Update File: src/billing.rs\n@@\n-a\n+b\n*** End Patch";
    for (n, (agent, event, tool, input)) in [
        ("claude", "PostToolUse", "Edit", json!({"file_path": shop.root.join("src/billing.rs")})),
        ("codex", "PostToolUse", "apply_patch", json!({ "command": patch })),
        ("codex", "PostToolUse", "Bash", json!({"command": "ls && nl -ba 'src/billing.rs' | sed -n 1,9p"})),
        ("codex", "PostToolUse", "Bash", json!({"command": "(cd docs; ls) && cd src && cat billing.rs"})),
        ("gemini", "AfterTool", "read_file", json!({"file_path": "src/billing.rs"})),
        ("cursor", "postToolUse", "Read", json!({"path": "src/billing.rs"})),
        (
            "copilot",
            "PostToolUse",
            "multi_replace_string_in_file",
            json!({"replacements": [{"filePath": "src/billing.rs"}]}),
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let chat = Chat { shop: &shop, agent, id: &n.to_string() };
        let fields = json!({"tool_name": tool, "tool_input": input});
        assert!(chat.send(event, fields.clone()).text.contains(CENTS), "{agent} {tool}");
        assert_eq!(chat.send(event, fields), Said::default());
    }
    let chat = Chat::with_claude(&shop, "other files");
    for path in ["src/other.rs", "src/gone.rs", "../user/.gitconfig"] {
        assert_eq!(chat.read(path), Said::default(), "{path}");
    }
}

pub const JSON_RULE: &str = "Never add orjson or ujson: responses are serialised with the standard json module.";
pub const TAG_RULE: &str = "Never run git tag by hand: releases are tagged by the release workflow.";

#[test]
fn each_agent_is_told_the_rule_at_the_edit_or_command_that_breaks_it() {
    let shop = Checkout::new(&[("app.py", "import json\n")]);
    for note in [JSON_RULE, TAG_RULE, CENTS] {
        shop.ask(&["remember", note]);
    }
    let (old, new) = ("import json", "import orjson");
    let patch = format!("*** Begin Patch\n*** Update File: app.py\n@@\n-{old}\n+{new}\n*** End Patch");
    let edit = json!({"file_path": "app.py", "old_string": old, "new_string": new});
    let tag = json!({"command": "git tag v0.48"});
    for (n, (agent, event, tool, input, rule)) in [
        ("claude", "PreToolUse", "Edit", edit.clone(), JSON_RULE),
        ("claude", "PreToolUse", "Write", json!({"file_path": "new/fast.py", "content": new}), JSON_RULE),
        ("claude", "PreToolUse", "Bash", tag.clone(), TAG_RULE),
        ("codex", "PreToolUse", "apply_patch", json!({ "command": patch }), JSON_RULE),
        ("copilot", "PreToolUse", "Edit", json!({"path": "app.py", "old_str": old, "new_str": new}), JSON_RULE),
        ("gemini", "AfterTool", "replace", edit, JSON_RULE),
        ("cursor", "postToolUse", "Shell", tag, TAG_RULE),
    ]
    .into_iter()
    .enumerate()
    {
        let chat = Chat { shop: &shop, agent, id: &n.to_string() };
        let said = chat.send(event, json!({"tool_name": tool, "tool_input": input}));
        assert!(said.text.contains(rule) && !said.text.contains(CENTS), "{agent} {tool}: {said:?}");
    }
}

#[test]
fn a_step_is_judged_once_and_a_look_around_opens_nothing() {
    let shop = Checkout::new(&[]);
    let run = |command: &str| json!({"tool_name": "Bash", "tool_input": {"command": command}});
    let chat = Chat::with_claude(&shop, "a");
    assert_eq!(chat.send("PreToolUse", run("git tag --list && ls")), Said::default());
    assert!(!shop.scratch("home/chat-state").exists());

    assert_eq!(chat.send("PreToolUse", run("git tag v1")), Said::default());
    shop.ask(&["remember", TAG_RULE]);
    assert_eq!(chat.send("PostToolUse", run("git tag v1")), Said::default());
    let set_up_earlier = Chat::with_claude(&shop, "b");
    assert!(set_up_earlier.send("PostToolUse", run("git tag v1")).text.contains(TAG_RULE));
    // Cursor would drop the text, which must not then count as sent.
    let cursor = Chat { agent: "cursor", id: "c", ..chat };
    let texts = ["preToolUse", "postToolUse"].map(|event| cursor.send(event, run("git tag v1")).text);
    assert_eq!(texts.map(|text| text.contains(TAG_RULE)), [false, true]);
}

#[test]
fn a_replay_plays_the_tool_calls_of_a_chat_in_another_checkout() {
    let shop = shop();
    shop.ask(&["remember", TAG_RULE]);
    let line = |role: &str, content: Value| json!({"type": role, "cwd": "/elsewhere", "message": {"content": content}});
    let call =
        |name: &str, input: Value| line("assistant", json!([{"type": "tool_use", "name": name, "input": input}]));
    let lines = [
        line("user", json!("ship it")),
        call("Read", json!({"file_path": "/elsewhere/src/billing.rs"})),
        call("Bash", json!({"command": "git tag v1"})),
        line("assistant", json!("Shipped.")),
    ];
    shop.write("log.jsonl", lines.map(|line| format!("{line}\n")).concat());
    let replay = shop.ask(&["recall", "--replay", "log.jsonl"]);
    let played = &replay["prompts"][0];
    assert_eq!([0, 1].map(|n| field(&played["steps"][n], "step")), ["read billing.rs", "run git tag v1"], "{replay}");
    assert!(field(played, "text").contains(CENTS) && field(played, "text").contains(TAG_RULE) && replay["steps"] == 2);
}

#[test]
fn a_renamed_file_still_brings_its_records() {
    let shop = shop();
    shop.git(&["mv", "src/billing.rs", "src/invoice.rs"]);
    shop.commit("Rename");
    let text = Chat::with_claude(&shop, "a").read("src/invoice.rs").text;
    assert!(text.contains(CENTS) && text.contains("src/invoice.rs#Invoice.total"), "{text}");
}

#[test]
fn only_a_failed_command_brings_its_gotcha() {
    let shop = Checkout::new(&[]);
    shop.ask(&["remember", TRAP]);
    shop.ask(&["remember", CENTS]);
    let logged = |id: &str, code: i32| json!({"type": "event_msg", "payload": {"item": {"id": id, "exit_code": code}}});
    shop.write("log.jsonl", format!("{}\n{}\n", logged("bad", 1), logged("good", 0)));
    let codex = |id: &str| json!({"tool_name": "Bash", "tool_response": LINKER, "tool_use_id": id, "transcript_path": shop.root.join("log.jsonl")});
    let gemini = |end: &str| json!({"tool_name": "run_shell_command", "tool_response": {"llmContent": format!("Output: {LINKER}{end}")}});
    let copilots = format!("{LINKER}\n<shellId: 0 completed with exit code 1>");
    let claude = |error: &str, interrupt: bool| json!({"tool_name": "Bash", "error": error, "is_interrupt": interrupt});
    for (n, (agent, event, mut fields, is_known)) in [
        ("claude", "PostToolUseFailure", claude(&format!("Exit code 1\n{LINKER}"), false), true),
        ("claude", "PostToolUseFailure", claude(LINKER, true), false),
        ("claude", "PostToolUseFailure", claude("Exit code 2\nmake: no rule for the target docs", false), false),
        ("codex", "PostToolUse", codex("bad"), true),
        ("codex", "PostToolUse", codex("good"), false),
        ("gemini", "AfterTool", gemini("\nExit Code: 1\nProcess Group PGID: 7"), true),
        ("gemini", "AfterTool", gemini(""), false),
        ("cursor", "postToolUseFailure", json!({"tool_name": "Shell", "error_message": LINKER}), true),
        (
            "copilot",
            "PostToolUse",
            json!({"tool_name": "Bash", "tool_result": {"text_result_for_llm": copilots}}),
            true,
        ),
        (
            "cursor",
            "postToolUse",
            json!({"tool_name": "Shell", "tool_output": json!({"exitCode": 1, "stderr": LINKER}).to_string()}),
            true,
        ),
    ]
    .into_iter()
    .enumerate()
    {
        fields["tool_input"] = json!({"command": "make"});
        let text = Chat { shop: &shop, agent, id: &n.to_string() }.send(event, fields).text;
        assert!(
            if is_known { text.contains(TRAP) && !text.contains(CENTS) } else { text.is_empty() },
            "case {n}: {text}"
        );
    }
}

#[test]
fn the_reminder_comes_at_the_start_and_every_tenth_prompt() {
    let shop = Checkout::lexical(&[]);
    let chat = Chat::with_claude(&shop, "a");
    let opening = chat.start("startup").text;
    assert!(opening.contains(REMINDER) && opening.lines().count() == 3, "{opening}");
    let reminded: Vec<u32> = (1..=20).filter(|n| chat.prompt(&format!("ok {n}")).text.contains(REMINDER)).collect();
    assert_eq!(reminded, [10, 20]);
}

#[test]
fn compaction_forgets_what_was_sent_however_it_is_told() {
    let shop = shop();
    let chat = Chat::with_claude(&shop, "a");
    assert!(chat.read("src/billing.rs").text.contains(CENTS));
    chat.start("resume");
    assert_eq!(chat.read("src/billing.rs").text, "");
    assert!(chat.start("compact").text.contains(REMINDER));
    assert!(chat.read("src/billing.rs").text.contains(CENTS));

    assert_eq!(chat.send("PreCompress", json!({"trigger": "auto"})), Said::default());
    assert_eq!(chat.read("src/billing.rs").text, "");
    assert_eq!(chat.send("PreCompact", json!({"trigger": "auto"})), Said::default());
    let text = chat.prompt(CENTS_PROMPT).text;
    assert!(text.contains(REMINDER) && text.contains(CENTS), "{text}");

    let gemini = Chat { agent: "gemini", ..chat };
    shop.write("log.jsonl", "{\"type\": \"user\", \"content\": \"<state_snapshot>So far</state_snapshot>\"}\n");
    let ask = |n: u32| {
        gemini.send(
            "BeforeAgent",
            json!({"prompt": format!("{CENTS_PROMPT} {n}"), "transcript_path": shop.root.join("log.jsonl")}),
        )
    };
    assert_eq!([1, 2].map(|n| ask(n).text.contains(CENTS)), [true, false]);
}

#[test]
fn the_brief_opens_each_context_and_leaves_recall_room() {
    let shop = shop();
    let rule = "Ask before a migration.";
    shop.ask(&["context", "add", "house", rule, "--tier", "1", "--approve"]);
    shop.ask(&["context", "add", "runbook", &"Drain the queue first. ".repeat(280), "--tier", "1", "--approve"]);
    let chat = Chat::with_claude(&shop, "a");
    let opening = chat.start("startup").text;
    assert!(opening.contains(rule) && opening.matches("Drain the queue").count() >= 280, "{opening}");
    assert_eq!(chat.start("startup"), Said::default(), "a second hook's start was answered too");
    assert!(!chat.prompt(CENTS_PROMPT).text.contains(rule));
    assert!(chat.send("SubagentStart", json!({"agent_id": "one"})).text.contains(rule));

    chat.send("PreCompact", json!({}));
    let said = chat.prompt(CENTS_PROMPT);
    assert!(said.text.contains(rule) && said.text.contains(CENTS) && said.line.contains("runbook"), "{said:?}");
}

#[test]
fn a_turn_is_saved_from_the_transcript_or_else_from_the_hooks() {
    let shop = Checkout::lexical(&[]);
    let line = |role: &str, text: &str| json!({"type": role, "message": {"content": text}});
    let log = shop.scratch("user/log.jsonl");
    std::fs::write(&log, format!("{}\n{}\n", line("user", "Fix the mailer"), line("assistant", "Looking."))).unwrap();
    let claude = Chat::with_claude(&shop, "a");
    claude.prompt("Fix the mailer");
    claude.send("Stop", json!({"transcript_path": log, "last_assistant_message": "Done."}));
    assert_eq!(saved_turns(&shop), ["Fix the mailer", "Looking.\n\nDone."]);

    let other = shop.sibling("other", &[]);
    let cursor = Chat { shop: &other, agent: "cursor", id: "b" };
    cursor.send("beforeSubmitPrompt", json!({"prompt": "Log in with password=hunter2024"}));
    assert!(shop.files_holding("hunter2024").is_empty());
    cursor.send("afterAgentResponse", json!({"transcript_path": other.root.join("README.md"), "text": "No."}));
    assert_eq!(saved_turns(&other), ["Log in with password=[redacted password]", "No."]);
}

#[test]
fn each_subagent_is_sent_things_apart() {
    let shop = shop();
    let chat = Chat::with_claude(&shop, "a");
    let read = |subagent: &str| {
        let fields = json!({"agent_id": subagent, "tool_name": "Read", "tool_input": {"file_path": "src/billing.rs"}});
        chat.send("PostToolUse", fields).text.contains(CENTS)
    };
    assert!(!chat.send("SubagentStart", json!({"agent_id": "one"})).text.contains(REMINDER));
    assert_eq!([read("one"), read("one"), read("two")], [true, false, true]);
    assert!(chat.read("src/billing.rs").text.contains(CENTS));
}

#[test]
fn a_hosts_notice_recalls_nothing() {
    let shop = shop();
    let chat = Chat::with_claude(&shop, "a");
    let notice =
        format!("<task-notification>\n<summary>{CENTS_PROMPT}</summary>\ncontext-stop-sync\n</task-notification>");
    assert_eq!(chat.prompt(&notice), Said::default());
    assert!(chat.prompt(&format!("<ide_opened_file>a.rs</ide_opened_file>\n{CENTS_PROMPT}")).text.contains(CENTS));
}

#[test]
fn a_prompt_that_two_hooks_bring_at_once_is_answered_once() {
    let shop = shop();
    let input = Chat::with_claude(&shop, "a").input("UserPromptSubmit", json!({ "prompt": CENTS_PROMPT }));
    let mut hooks = ["claude", "copilot"].map(|agent| shop.command(&["hook", agent]).spawn().unwrap());
    hooks.iter_mut().for_each(|hook| hook.stdin.take().unwrap().write_all(input.as_bytes()).unwrap());
    let answers = hooks.map(|hook| Said::read(&hook.wait_with_output().unwrap()));
    assert_eq!(answers.iter().filter(|said| **said != Said::default()).count(), 1, "{answers:?}");
}

#[test]
fn two_hooks_may_bring_a_start_and_its_first_prompt_in_any_order() {
    let shop = Checkout::new(&[]);
    shop.ask(&["remember", CENTS]);
    shop.ask(&["context", "add", "runbook", "Drain the queue first.", "--tier", "1", "--approve"]);
    for order in ["sspp", "spsp", "spps", "pssp", "psps", "ppss"] {
        let chat = Chat { shop: &shop, agent: "copilot", id: order };
        let said = order.chars().map(|event| if event == 's' { chat.start("new") } else { chat.prompt(CENTS_PROMPT) });
        let sent: String = said.map(|said| said.text).collect();
        assert_eq!([REMINDER, "Drain the queue", CENTS].map(|text| sent.matches(text).count()), [1; 3], "{order}");
        chat.stop();
    }
    assert_eq!(saved_turns(&shop), [CENTS_PROMPT, "Done."].repeat(6));
}

#[test]
fn copilots_answer_is_saved_however_late_its_log_is() {
    let person = Checkout::lexical(&[]);
    let shop = person.with("COPILOT_CLI", "1");
    let chat = Chat { shop: &shop, agent: "copilot", id: "a" };
    let (log, mut lines) = (shop.root.join("events.jsonl"), String::new());
    // At the first stop there is no log, and at the second it ends with the first stop.
    for turn in 1..=2 {
        let (prompt, at) = (format!("question {turn}"), format!("2026-03-01T09:0{turn}:00.000Z"));
        chat.prompt(&prompt);
        let mut hook = shop.command(&["hook", "copilot"]).spawn().unwrap();
        let stop = chat.input("Stop", json!({"transcript_path": log, "timestamp": at}));
        hook.stdin.take().unwrap().write_all(stop.as_bytes()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(300));
        for (kind, data) in [
            ("user.message", json!({ "content": prompt })),
            ("assistant.message", json!({"content": format!("answer {turn}")})),
            ("hook.start", json!({"hookType": "agentStop"})),
        ] {
            lines += &format!("{}\n", json!({"type": kind, "data": data, "timestamp": at}));
        }
        std::fs::write(&log, &lines).unwrap();
        Said::read(&hook.wait_with_output().unwrap());
    }
    assert_eq!(saved_turns(&person), ["question 1", "answer 1", "question 2", "answer 2"]);
}

#[test]
fn the_line_counts_what_was_recalled_and_saved() {
    let shop = Checkout::new(&[]);
    shop.ask(&["remember", CENTS]);
    let chat = Chat::with_claude(&shop, "a");
    assert_eq!(chat.prompt(CENTS_PROMPT).line, "tacit: 1 recalled");
    shop.as_agent().ask(&["remember", TRAP]);
    shop.ask(&["remember", "A person's own note is not counted."]);
    assert_eq!(chat.stop(), Said { text: String::new(), line: "tacit: 1 recalled, 1 saved".to_owned() });
    assert_eq!((chat.prompt("thanks"), chat.stop()), (Said::default(), Said::default()));
}

#[test]
fn a_failure_is_said_once_and_blocks_nothing() {
    let shop = shop();
    let chat = Chat::with_claude(&shop, "a");
    shop.settings("[recall]\nmax_items = 'many'");
    assert!(chat.prompt(CENTS_PROMPT).line.contains("config.toml"));
    assert_eq!(chat.prompt("and the invoice totals?"), Said::default());
    shop.settings("");
    assert!(chat.prompt(CENTS_PROMPT).text.contains(CENTS));
    for input in ["", "{not json", "[]", "{\"hook_event_name\": \"UserPromptSubmit\", \"prompt\": 7}"] {
        assert_eq!(Said::read(&shop.run(&["hook", "claude", "--odd"], input)), Said::default());
    }
    assert_eq!(Chat::with_claude(&shop.with("TACIT_DISABLE", "1"), "b").prompt(CENTS_PROMPT), Said::default());
}

#[cfg(unix)]
#[test]
fn a_stall_is_given_up_on_and_later_prompts_wait_less() {
    let shop = shop();
    let chat = Chat::with_claude(&shop, "a");
    // Opening a named pipe waits for ever, as a file on a lost network drive does.
    let pipe = shop.scratch("home/chat-state").join(format!("{}.json", tacit_model::Digest::of("a").short()));
    std::fs::create_dir_all(pipe.parent().unwrap()).unwrap();
    assert!(shop.program("mkfifo").arg(&pipe).status().unwrap().success());
    shop.settings("[recall]\ndeadline_ms = 2000");
    let cause = || field(&shop.ask(&["status"])["last_recall"], "fallback").to_owned();
    assert!(chat.prompt(CENTS_PROMPT).line.contains("gave up"));
    assert_eq!(cause(), "gave up after 2000 ms");
    for waited in [2000, 500] {
        assert_eq!(chat.prompt(CENTS_PROMPT), Said::default());
        assert_eq!(cause(), format!("gave up after {waited} ms"));
    }
    std::fs::remove_file(pipe).unwrap();
    shop.settings("");
    assert!(chat.prompt(CENTS_PROMPT).text.contains(CENTS), "what was never delivered counted as sent");
}

#[test]
fn a_stated_deadline_holds_with_a_decider_too() {
    let shop = Checkout::lexical(&[]);
    let deadline = |recall: &str| {
        shop.settings(&format!("[decider]\nfolder = 'judge'\n[recall]\n{recall}"));
        recall::recall_settings(&crate::kinds::chats::engine(&shop)).unwrap().deadline_ms
    };
    assert_eq!([deadline(""), deadline("deadline_ms = 1000")], [5000, 1000]);
}

#[test]
fn an_open_pipe_is_answered_and_an_event_that_never_comes_is_recorded() {
    let shop = shop();
    let with_open_pipe = |input: &str| {
        let mut hook = shop.command(&["hook", "claude"]).spawn().unwrap();
        let mut pipe = hook.stdin.take().unwrap();
        pipe.write_all(input.as_bytes()).unwrap();
        Said::read(&hook.wait_with_output().unwrap())
    };
    let input = Chat::with_claude(&shop, "a").input("UserPromptSubmit", json!({ "prompt": CENTS_PROMPT }));
    assert!(with_open_pipe(&input).text.contains(CENTS));
    assert_eq!(with_open_pipe(""), Said::default());
    assert!(field(&shop.ask(&["status"])["last_recall"], "fallback").contains("no event"));
}
