//! A secret that was typed into a file by hand: a person sees their file, and an agent never sees the secret.

use serde_json::json;

use crate::{
    harness::{Checkout, field},
    mcp_client::Agent,
};

const MADE_UP: &str = "q7Zt2LmX9cVb4NwK8sRd1HfJ6yPg3TaE5uBo";
const NOTE: &str = ".tacit/memories/facts/a.md";
const PROMPT: &str = "how do otter backups rotate?";

fn shop() -> Checkout {
    let text = format!("Walrus deploys sign in with ghp_{MADE_UP} nightly.\n");
    let head =
        format!("title: Walrus ghp_{MADE_UP}\ndescription: {text}tags: [ghp_{MADE_UP}]\nsources: [ghp_{MADE_UP}]\n");
    let cases =
        format!("cases: [{{ name: a, prompt: ghp_{MADE_UP}, checks: [{{ answer_contains: b }}] }}]\nstatus: draft\n");
    Checkout::lexical(&[
        (NOTE, &format!("---\nid: note\n{head}generated: {{ by: tester/1 }}\n---\n{text}")),
        (".tacit/memories/facts/b.md", &format!("---\nid: pinned\npinned: true\n---\nAlso: {text}")),
        (
            ".tacit/contexts/deploys.md",
            &format!("---\nid: context\ntier: 1\n{head}taxonomy: ghp_{MADE_UP}\n---\n{text}"),
        ),
        (".tacit/contexts/log/a.md", &format!("---\nid: entry\n{head}source: ghp_{MADE_UP}\n---\n{text}")),
        (".tacit/contexts/backups.md", &format!("Otter backups rotate with ghp_{MADE_UP} weekly.")),
        (".tacit/learning/a.md", &format!("---\nid: lesson\n{cases}---\n{text}")),
        ("docs/adr/0001-deploys.md", &format!("# Walrus deploys\n\n{text}")),
    ])
}

#[track_caller]
fn assert_redacted(shown: &str) {
    assert!(!shown.to_lowercase().contains(&MADE_UP[..8].to_lowercase()) && shown.contains("[redacted"), "{shown}");
}

#[test]
fn an_agent_gets_it_redacted_everywhere() {
    let shop = shop();
    let agent = shop.as_agent();
    for command in [
        "read note",
        "read contexts/deploys",
        "read contexts/log",
        "read entry",
        "list memories/facts",
        "list memories/decisions",
        "list contexts/log",
        "context list",
        "search walrus",
        "scope create spike --seed-from main --query walrus",
    ] {
        assert_redacted(&agent.ask(&command.split(' ').collect::<Vec<_>>()).to_string());
    }
    // These are for an agent, whoever asks.
    assert_redacted(&shop.ask(&["recall", PROMPT]).to_string());
    assert_redacted(&shop.ask(&["brief"]).to_string());
    assert_redacted(&shop.prompt_hook("c", PROMPT));
    let mut server = Agent::start(&shop);
    assert_redacted(&server.text("select", json!({"query": "walrus"})));
    assert_redacted(&server.text("context_open", json!({"address": "note"})));
    assert_redacted(&server.text("context_brief", json!({})));
}

#[test]
fn a_person_sees_the_file_and_is_told_of_it() {
    let shop = shop();
    for reference in ["note", "contexts/deploys", "contexts/log", "lesson"] {
        assert!(field(&shop.ask(&["read", reference]), "text").contains(MADE_UP), "{reference}");
    }
    let sample = format!("A sample looks like ghp_{MADE_UP}");
    let kept = shop.ask(&["remember", "--allow-secret", &sample]);
    shop.ask(&["context", "add", "sample", &sample, "--allow-secret", "--approve"]);
    let entry = shop.ask(&["context", "append", "log", &sample, "--allow-secret"]);
    for reference in [field(&kept, "id"), "contexts/sample", field(&entry, "id")] {
        assert_eq!(shop.as_agent().ask(&["read", reference])["text"], sample);
    }
    let problems = shop.ask(&["check"])["problems"].as_array().unwrap().clone();
    assert!(
        problems.iter().all(|problem| problem["message"] == "seems to hold a secret (GitHub token)"),
        "{problems:?}"
    );
    assert_eq!(problems.len(), 6);
}

#[test]
fn no_edit_writes_the_redaction_back() {
    let shop = shop();
    let (mut agent, before) = (Agent::start(&shop), shop.read(NOTE));
    // The first is the agent's to change, and the second would become a proposal.
    for id in ["note", "pinned"] {
        let seen = shop.as_agent().ask(&["read", id]);
        agent.refused("secret", "write", json!({"id": id, "text": format!("{} And hourly.", field(&seen, "text"))}));
    }
    assert_eq!(shop.read(NOTE), before);

    let seen = shop.as_agent().ask(&["read", "note"]);
    assert_redacted(
        &shop
            .as_agent()
            .ask(&["memory", "edit", "note", "--kind", "decision", "--revision", field(&seen, "revision")])
            .to_string(),
    );
    let revision = shop.ask(&["read", "note"])["revision"].clone();
    shop.ask(&["memory", "review", "note", "--reason", "It holds.", "--revision", revision.as_str().unwrap()]);
    assert_eq!(shop.read(NOTE).matches(MADE_UP).count(), before.matches(MADE_UP).count());
    assert_eq!(shop.as_agent().ask(&["read", "note"])["review"], "reviewed");
}
