//! Every viewer against every state and scope, on every read path.

use serde_json::Value;

use crate::harness::{BILLING, Checkout};

const STATES: [(&str, &str); 6] = [
    ("live", ""),
    ("draft", "status: draft\n"),
    ("disputed", "reviews:\n  - { action: dispute, by: \"human:a\", reason: wrong }\n"),
    ("deprecated", "status: deprecated\n"),
    ("forgotten", "forgotten: { by: bot/1 }\n"),
    ("conflicted", "<<<<<<< HEAD\n=======\n>>>>>>> side\n"),
];
const SCOPES: [&str; 5] = ["main", "personal", "shared", "spike", "sibling"];
const PROJECTS: &str = "tacit://context/workspaces/default/projects";
const WORKSPACE: &str = "tacit://context/workspaces/default";

type Names<'a> = &'a [&'a str];

/// One pinned, anchored record for each scope and state, with the id `<scope>-<state>`.
fn stocked() -> Checkout {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    let sibling = shop.sibling("payroll", &[("src/billing.rs", BILLING)]);
    sibling.ask(&["status"]);
    shop.ask(&["status"]);
    let private = format!("../home/projects/{}", shop.read(".git/tacit/project").trim());
    let folders = [
        ".tacit".to_owned(),
        private.clone(),
        "../home/workspaces/default/shared".to_owned(),
        format!("{private}/scopes/spike"),
        "../payroll/.tacit".to_owned(),
    ];
    for (scope, folder) in SCOPES.iter().zip(folders) {
        for (state, keys) in STATES {
            let text = format!(
                "---\nid: {scope}-{state}\npinned: true\nanchors: [src/billing.rs#banner]\n{keys}---\nThe walrus_queue is {scope} {state}.\n"
            );
            shop.write(&format!("{folder}/memories/facts/{state}.md"), text);
        }
    }
    shop.settings("[profiles.narrow.disclose]\nscopes = [\"main\"]\n[profiles.blind.disclose]\nfolders = [\"code\"]");
    shop
}

fn every(scopes: &[&str], states: &[&str]) -> Vec<String> {
    let ids = SCOPES.iter().flat_map(|scope| STATES.map(|(state, _)| (*scope, state)));
    ids.filter(|(scope, state)| scopes.contains(scope) && states.contains(state))
        .map(|(scope, state)| format!("{scope}-{state}"))
        .collect()
}

/// The records that an answer gives away, by their id or by their text.
fn shown(answers: &[Value]) -> Vec<String> {
    let said = Value::from(answers).to_string();
    let all = every(&SCOPES, &STATES.map(|(state, _)| state));
    all.into_iter().filter(|id| said.contains(id) || said.contains(&id.replace('-', " "))).collect()
}

#[test]
fn each_viewer_sees_exactly_its_share() {
    let person = stocked();
    let agent = person.as_agent();
    let listed = ["live", "draft", "disputed"];
    let whole = ["live", "draft", "disputed", "deprecated", "forgotten"];
    let own = ["main", "personal", "shared"];
    // Who, the scopes within their reach, and the states that they are listed and may ask for.
    let viewers: [(&str, Checkout, Names, Names, Names); 4] = [
        ("person", person.clone(), &SCOPES, &listed, &whole),
        ("agent", agent.clone(), &["main", "personal", "shared", "spike"], &["live"], &["live"]),
        ("narrowed agent", agent.with("TACIT_PROFILE", "narrow"), &["main"], &["live"], &["live"]),
        ("blind agent", agent.with("TACIT_PROFILE", "blind"), &[], &["live"], &["live"]),
    ];
    for (who, viewer, reach, listed, whole) in viewers {
        let sibling_facts = format!("{PROJECTS}/payroll/memories/facts");
        let paths: [(&[&str], &[&str], &[&str]); 11] = [
            (&["list", "memories/facts"], &["main", "personal"], listed),
            (&["list", "memories/facts", "--scope", "shared"], &["shared"], listed),
            (&["list", "memories/facts", "--scope", "spike", "--deprecated"], &["spike"], whole),
            (&["list", &sibling_facts], &["sibling"], listed),
            (&["search", "--limit", "99", "walrus"], &own, listed),
            (&["search", "--limit", "99", "--deprecated", ""], &own, whole),
            (&["search", "--scope", "spike", "walrus"], &["spike"], listed),
            (
                &["search", "--limit", "99", "--in", WORKSPACE, "walrus"],
                &["main", "personal", "shared", "sibling"],
                listed,
            ),
            (&["why", "src/billing.rs#banner"], &["main", "personal"], listed),
            (&["recall", "what about walrus_queue?"], &own, &["live"]),
            (&["brief"], &own, &["live"]),
        ];
        for (command, scopes, states) in paths {
            let scopes: Vec<&str> = scopes.iter().copied().filter(|scope| reach.contains(scope)).collect();
            assert_eq!(shown(&[viewer.attempt(command, "")]), every(&scopes, states), "{who}: {command:?}");
        }

        let read = |id: &String| {
            let root =
                if id.starts_with("sibling") { format!("{PROJECTS}/payroll/memories/facts/x~") } else { String::new() };
            let answer = viewer.attempt(&["read", &format!("{root}{id}")], "");
            assert!(answer.get("error").is_none_or(|error| error["code"] == "not-found"), "{answer}");
            answer["id"].clone()
        };
        let opened: Vec<Value> = every(&SCOPES, &STATES.map(|(state, _)| state)).iter().map(read).collect();
        assert_eq!(shown(&opened), every(reach, whole), "{who}: read");
    }
}

#[test]
fn a_hidden_address_answers_exactly_like_a_missing_one() {
    let agent = stocked().as_agent();
    for command in ["read", "list"] {
        let answer = |address: &str| agent.attempt(&[command, address], "").to_string().replace(address, "ADDRESS");
        let missing = answer("main-nothing");
        for hidden in ["main-draft", "commits", "recall", &format!("{PROJECTS}/payroll"), &format!("{WORKSPACE}/chats")]
        {
            assert_eq!(answer(hidden), missing, "{command} {hidden}");
        }
    }
}
