//! Chats: importing, searching, recalling and deleting them.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};
use tacit_engine::{
    Call, Engine, Environment,
    sessions::{self, SaveChat},
};
use tacit_model::Viewer;

use crate::harness::{CENTS, CENTS_PROMPT, Checkout, column, field};

const CERTIFICATES: (&str, &str) = (
    "Why does the staging deploy fail with a certificate error?",
    "The staging deploy fails because the proxy's certificate lacks the intermediate. Add the chain to proxy.pem.",
);
const ASKED_AGAIN: &str = "the staging deploy fails with a certificate error again";

/// Claude Code's lines for prompts and their answers, a minute apart from `first` on `day`.
fn lines(chat: &str, day: &str, first: usize, exchanges: &[(&str, &str)]) -> String {
    let said = exchanges.iter().flat_map(|(prompt, answer)| [("user", prompt), ("assistant", answer)]);
    let line = |(n, (role, text)): (usize, (&str, &&str))| {
        let content = json!([{"type": "thinking", "thinking": "private musing"}, {"type": "text", "text": text}]);
        let at = format!("{day}T{:02}:{:02}:00Z", 10 + n / 60, n % 60);
        format!(
            "{}\n",
            json!({"type": role, "sessionId": chat, "timestamp": at, "message": {"role": role, "content": content}})
        )
    };
    (first..).zip(said).map(line).collect()
}

/// Writes a transcript outside the checkout, and gives its path.
pub fn transcript(checkout: &Checkout, chat: &str, day: &str, exchanges: &[(&str, &str)]) -> String {
    let path = checkout.scratch(&format!("user/{chat}.jsonl"));
    fs::write(&path, lines(chat, day, 0, exchanges)).unwrap();
    path.to_str().unwrap().to_owned()
}

pub fn import(checkout: &Checkout, chat: &str, day: &str, exchanges: &[(&str, &str)]) -> Value {
    checkout.ask(&["session", "import", &transcript(checkout, chat, day, exchanges)])
}

pub fn engine(checkout: &Checkout) -> Engine {
    let environment = Environment {
        home: checkout.scratch("home"),
        cache: checkout.scratch("cache"),
        models: checkout.scratch("no-models"),
        user_home: Some(checkout.scratch("user")),
        program: env!("CARGO_BIN_EXE_tacit").into(),
        offline: true,
        profile: None,
        variables: Default::default(),
    };
    Engine::open(environment, &checkout.root).unwrap()
}

/// What the hooks call.
fn save(checkout: &Checkout, request: SaveChat) {
    sessions::save_chat(&engine(checkout), &Call::new(Viewer::agent("claude")).quick(), request).unwrap();
}

fn told(chat: &str, prompt: &str, answer: &str) -> SaveChat {
    SaveChat { chat: chat.into(), transcript: None, prompt: Some(prompt.into()), answer: Some(answer.into()) }
}

fn turns(checkout: &Checkout, id: &str) -> Vec<String> {
    checkout.ask(&["read", id])["turns"].as_array().unwrap().iter().map(|turn| field(turn, "text").to_owned()).collect()
}

#[test]
fn an_import_keeps_what_was_said_once_without_secrets_and_outside_the_checkout() {
    let shop = Checkout::lexical(&[]);
    let token = format!("ghp_{}", "Zx81Kq0mN4".repeat(4).split_at(36).0);
    let prompt = format!("Use {token} to push\n<tacit-context>\nour own note\n</tacit-context>");
    let chat = import(&shop, "a", "2026-03-02", &[(&prompt, "Pushed."), CERTIFICATES]);
    assert_eq!(import(&shop, "a", "2026-03-02", &[(&prompt, "Pushed.")])["id"], chat["id"]);

    assert_eq!(
        turns(&shop, field(&chat, "id")),
        ["Use [redacted GitHub token] to push", "Pushed.", CERTIFICATES.0, CERTIFICATES.1]
    );
    assert_eq!(column(&shop.ask(&["list", "sessions"]), "id"), [field(&chat, "id")]);
    for text in [token.as_str(), "private musing", "our own note"] {
        assert_eq!(shop.files_holding(text), [shop.scratch("user/a.jsonl")], "{text}");
    }
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    shop.refused("malformed", &["session", "import", "README.md"]);
    shop.refused("not-found", &["session", "import", "missing.jsonl"]);
}

#[test]
fn an_import_goes_past_damaged_lines_and_names_them() {
    let shop = Checkout::lexical(&[]);
    let file = transcript(&shop, "a", "2026-03-02", &[CERTIFICATES]);
    assert_eq!(shop.ask(&["session", "import", &file]).get("notice"), None);
    shop.write(&file, format!("\n{{\"type\": \"us\n{}\n{{\n{{", shop.read(&file)));
    let chat = shop.ask(&["session", "import", &file]);
    assert_eq!(chat["notice"], "2 lines of the transcript are damaged, and were left out. The first is line 2.");
    assert_eq!(turns(&shop, field(&chat, "id")), [CERTIFICATES.0, CERTIFICATES.1]);

    let file = transcript(&shop, "b", "2026-03-02", &[("One?", "The first."), ("Two?", "The second.")]);
    let chat = shop.ask(&["session", "import", &file]);
    shop.write(&file, shop.read(&file).replace("The first.\"", ""));
    shop.ask(&["session", "import", &file]);
    assert_eq!(turns(&shop, field(&chat, "id")), ["One?", "The first.", "Two?", "The second."]);
}

#[test]
fn an_agent_opens_the_turns_around_a_piece_and_never_a_chat() {
    let shop = Checkout::lexical(&[]);
    let (chat, agent) = (import(&shop, "a", "2026-03-02", &[CERTIFICATES]), shop.as_agent());
    let found = agent.ask(&["search", "intermediate"]);
    assert_eq!(column(&found, "snippet"), [CERTIFICATES.1]);
    for reference in [field(&chat, "id"), field(&chat, "address")] {
        agent.refused("not-found", &["read", reference]);
    }
    for reference in [column(&found, "id")[0], column(&found, "address")[0]] {
        let opened = agent.ask(&["read", reference]);
        assert!([CERTIFICATES.0, CERTIFICATES.1].iter().all(|turn| field(&opened, "text").contains(turn)));
    }
    let long = import(&shop, "long", "2026-03-03", &[CERTIFICATES; 10]);
    let opened = agent.ask(&["read", &format!("{}-16", field(&long, "id"))]);
    let headings = field(&opened, "text").lines().filter_map(|line| line.strip_prefix("### ")?.split('.').next());
    assert_eq!(headings.collect::<Vec<_>>(), ["13", "14", "15", "16", "17", "18", "19"]);
    let found =
        |by: &Checkout| column(&by.ask(&["search", "staging", "--in", "sessions", "--limit", "99"]), "id").len();
    assert_eq!((found(&shop), found(&agent)), (22, 2 + 6));
    agent.refused("not-found", &["list", "sessions"]);
    agent.refused("forbidden", &["session", "delete", field(&chat, "id")]);
}

#[test]
fn a_growing_transcript_is_read_from_its_last_prompt() {
    let shop = Checkout::lexical(&[]);
    let path = shop.scratch("user/live.jsonl");
    let (mut text, mut expected) = (String::new(), Vec::new());
    for n in 0..10 {
        let answer = format!("Step {n} is done.");
        text += &lines("live", "2026-03-02", 2 * n, &[("go on", &answer)]);
        // The host has not yet written all of its answer, and what was read before is no longer looked at.
        let written = if n > 2 { text.replace("Step 0", "Step X") } else { text.clone() };
        fs::write(&path, &written[..written.len() - 9]).unwrap();
        let request = SaveChat {
            chat: "live".into(),
            transcript: Some(path.clone()),
            prompt: None,
            answer: Some(answer.clone()),
        };
        save(&shop, request.clone());
        save(&shop, request);
        expected.extend(["go on".to_owned(), answer]);
    }
    assert_eq!(turns(&shop, column(&shop.ask(&["list", "sessions"]), "id")[0]), expected);
}

#[test]
fn search_heeds_dates_speakers_and_neighbours() {
    let shop = Checkout::lexical(&[]);
    let chats = [("march", "2026-03-02"), ("june", "2026-06-09")]
        .map(|(name, day)| import(&shop, name, day, &[("Raise the queue size.", "The queue size is raised.")]));
    let best = |query: &str| shop.ask(&["search", query, "--in", "sessions"])["items"][0].clone();
    for (query, chat) in [("queue size in March 2026", &chats[0]), ("queue size on 2026-06-09", &chats[1])] {
        assert!(field(&best(query), "address").starts_with(field(chat, "address")), "{query}");
    }
    assert_eq!(best("what did I say about the queue size")["kind"], "chat-prompt");
    assert_eq!(best("what did you say about the queue size")["kind"], "chat-reply");

    let retries = ("And then?", "Set retries to five.");
    let chats = [("mail", "Mail goes out."), ("hooks", "Webhooks go out.")]
        .map(|(name, before)| import(&shop, name, "2026-07-01", &[("Next?", before), retries]));
    for (query, chat) in [("mail retries five", &chats[0]), ("webhooks retries five", &chats[1])] {
        assert_eq!(field(&best(query), "address"), format!("{}/4", field(chat, "address")), "{query}");
    }
}

#[test]
fn recall_offers_other_chats_after_records_and_never_its_own() {
    let shop = Checkout::new(&[]);
    let long = (1..=5)
        .map(|n| format!("Cause {n}. {}", format!("{} ", CERTIFICATES.1).repeat(6)))
        .collect::<Vec<_>>()
        .join("\n\n");
    import(&shop, "old", "2026-03-02", &[(CERTIFICATES.0, &long), ("run the tests", "All of the tests pass.")]);
    shop.ask(&[
        "remember",
        "Staging gets its certificate from the internal authority, which deploy scripts must trust.",
    ]);
    shop.ask(&["index"]);

    let recalled = shop.ask(&["recall", ASKED_AGAIN, "--chat", "new"]);
    assert_eq!(column(&recalled, "kind"), ["fact", "chat-reply"]);
    assert!(field(&recalled, "text").contains(CERTIFICATES.0));
    assert_eq!(column(&shop.ask(&["recall", ASKED_AGAIN, "--chat", "old"]), "kind"), ["fact"]);
    for prompt in ["run the tests", "how do I center a heading on the staging site?"] {
        assert!(!column(&shop.ask(&["recall", prompt]), "kind").contains(&"chat-reply"), "{prompt}");
    }
}

#[test]
fn a_chat_totals_what_it_was_given_and_is_deleted_without_a_trace() {
    let shop = Checkout::new(&[]);
    let note = shop.ask(&["remember", CENTS]);
    let sent = shop.ask(&["recall", &format!("{CENTS_PROMPT} quokka"), "--chat", "a"]);
    save(&shop, told("a", "Is the quokka ledger exact?", "The quokka ledger is exact."));
    shop.ask(&["index"]);
    let id = column(&shop.ask(&["list", "sessions"]), "id")[0].to_owned();
    let given = shop.ask(&["read", &id])["given"].clone();
    assert_eq!(
        (&given["items"], &given["chars"]),
        (&json!([note["id"]]), &json!(field(&sent, "text").chars().count()))
    );

    shop.refused("conflict", &["session", "delete", &id, "--revision", "0"]);
    shop.ask(&["session", "delete", &id]);
    save(&shop, told("a", "More on the quokka?", "No more."));
    assert_eq!(shop.files_holding("quokka"), [] as [std::path::PathBuf; 0]);
    shop.refused("not-found", &["session", "delete", &id]);
}

#[test]
fn chats_expire_only_with_keep_days_and_imported_ones_stay() {
    let shop = Checkout::lexical(&[]);
    save(&shop, told("hooked", "Is the numbat cache warm?", "It is."));
    let imported = import(&shop, "kept", "2020-01-02", &[CERTIFICATES]);
    let age = |days: u64| {
        for header in shop.files_holding("\"imported\"") {
            let file = fs::File::options().write(true).open(header).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
        }
        column(&shop.ask(&["list", "sessions"]), "id").join(" ")
    };
    assert_eq!(age(4000).split(' ').count(), 2);
    shop.settings("[chats]\nkeep_days = 90\nsave = false");
    assert_eq!(age(89).split(' ').count(), 2);
    save(&shop, told("unsaved", "And the numbat queue?", "Empty."));
    assert_eq!(age(91), field(&imported, "id"));
    assert!(shop.files_holding("numbat").is_empty());
}

#[test]
fn a_routine_exchange_is_found_but_not_recalled() {
    let shop = Checkout::new(&[]);
    let routine = [
        ("bump the version number and update the changelog", "Done."),
        ("run the linter and fix the warnings", "All clean now."),
        ("write unit tests for the cache module", "I'll start by reading the file."),
    ];
    import(&shop, "old", "2026-03-02", &[&routine[..], &[CERTIFICATES]].concat());
    shop.ask(&["index"]);
    for (prompt, _) in routine {
        assert_eq!(shop.ask(&["recall", prompt])["text"], "", "{prompt}");
    }
    assert!(field(&shop.ask(&["recall", ASKED_AGAIN]), "text").contains(CERTIFICATES.1));
    assert!(column(&shop.ask(&["search", "changelog", "--in", "sessions"]), "kind").contains(&"chat-reply"));
}

#[test]
fn a_deleted_chat_that_goes_on_leaves_no_prompt() {
    let shop = Checkout::lexical(&[]);
    save(&shop, told("a", "Is the ledger exact?", "It is."));
    shop.prompt_hook("a", "and the quokka ledger?");
    shop.ask(&["session", "delete", column(&shop.ask(&["list", "sessions"]), "id")[0]]);
    shop.prompt_hook("a", "more on the quokka ledger");
    assert_eq!(shop.files_holding("quokka"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn passwords_on_command_lines_are_redacted() {
    let shop = Checkout::lexical(&[]);
    let commands = "mysql -p#; mysqldump -uroot -p'#' shop; curl -u bob:# localhost; curl -s x --user=bob:#\n\
        sshpass -p # ssh db; redis-cli -h db -a #; docker login -u bob -p #; tool --password #";
    let harmless =
        "mysql -p shop; docker run mysql -p3306:3306; curl -u bob:$PASSWORD x; mkdir -pv a; the --password flag";
    let chat = import(&shop, "a", "2026-03-02", &[(&commands.replace('#', "S3cr3tPw99"), harmless)]);
    assert_eq!(turns(&shop, field(&chat, "id")), [commands.replace('#', "[redacted password]").as_str(), harmless]);
}

#[test]
fn a_saved_turn_that_is_rewound_goes() {
    let shop = Checkout::lexical(&[]);
    let path = shop.scratch("user/a.jsonl");
    let mut written = String::new();
    let mut exchange = |id: &str, after: Option<&str>, prompt: &str, answer: &str| {
        let (reply, chat) = (format!("{id}-reply"), "a");
        for (role, id, parent, text) in [("user", id, after, prompt), ("assistant", &reply, Some(id), answer)] {
            let line = json!({"type": role, "sessionId": chat, "uuid": id, "parentUuid": parent, "message": {"content": text}});
            written += &format!("{line}\n");
        }
        fs::write(&path, &written).unwrap();
        save(&shop, SaveChat { transcript: Some(path.clone()), ..told(chat, prompt, answer) });
        let listed = shop.ask(&["list", "sessions"]);
        format!("{}: {}", column(&listed, "title")[0], turns(&shop, column(&listed, "id")[0]).join(" "))
    };
    exchange("1", None, "q1", "a1");
    exchange("2", Some("1-reply"), "q2", "walrus");
    assert_eq!(exchange("3", Some("2-reply"), "q3", "a3"), "q1: q1 a1 q2 walrus q3 a3");
    assert_eq!(exchange("4", Some("1-reply"), "q4", "a4"), "q1: q1 a1 q4 a4");
    assert!(column(&shop.ask(&["search", "--in", "sessions", "walrus"]), "id").is_empty());
    assert_eq!(exchange("5", Some("1-reply"), "q4", "a5"), "q1: q1 a1 q4 a5");
    assert_eq!(exchange("6", None, "q6", "a6"), "q6: q6 a6");
}
