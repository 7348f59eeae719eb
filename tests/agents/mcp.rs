//! `tacit mcp`: the protocol, the tools, and what an agent may not do.

use serde_json::{Value, json};

use crate::{
    harness::{BILLING, CENTS, Checkout, column, field, repository},
    mcp_client::Agent,
};

const RELEASES: &str = "Releases go out on Tuesdays, because support is fully staffed then.";

fn tools(agent: &mut Agent) -> Vec<Value> {
    agent.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
}

#[test]
fn an_answer_that_the_cap_on_k_cut_says_so() {
    let shop = Checkout::lexical(&[]);
    (0..51).for_each(|n| shop.write(&format!(".tacit/memories/facts/{n}.md"), format!("Heron {n} is a host.\n")));
    let mut agent = Agent::start(&shop);
    for tool in ["select", "context_search"] {
        for (k, is_told) in [(50, false), (80, true)] {
            let found = agent.call(tool, json!({"query": "heron", "k": k}));
            assert_eq!(found["items"].as_array().unwrap().len(), 50);
            assert_eq!(found["notice"].to_string().contains("k is at most 50"), is_told, "{tool}");
        }
    }
}

#[test]
fn the_official_client_drives_every_tool() {
    let python = repository().join(if cfg!(windows) { ".tools/mcp/python.exe" } else { ".tools/mcp/bin/python" });
    assert!(python.exists(), "run scripts/install-mcp-client");
    // With a handshake, and in the newest revision, which has none.
    for mode in ["legacy", "auto"] {
        let shop = Checkout::new(&[
            ("src/billing.rs", BILLING),
            ("docs/refunds.md", "# Refunds\n\nA refund takes five days.\n"),
        ]);
        shop.ask(&["context", "add", "incidents", "--journal", "--approve"]);
        let mut client = shop.program(&python);
        let output = client
            .arg(repository().join("tests/mcp_official.py"))
            .args([env!("CARGO_BIN_EXE_tacit"), mode])
            .output()
            .unwrap();
        assert!(output.status.success(), "{mode}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn the_tools_are_annotated_keep_their_defaults_and_fit_the_budget() {
    let shop = Checkout::lexical(&[]);
    let tools = tools(&mut Agent::start(&shop));
    let read: Vec<_> =
        tools.iter().map(|tool| json!([tool["name"], tool["description"], tool["inputSchema"]])).collect();
    let compact = json!(read).to_string();
    // As if with a space after each separator.
    let size = compact.len() + compact.matches([',', ':']).count();
    assert!(size <= 12_000, "{size}");

    let with = |hint: &str| {
        tools
            .iter()
            .filter(|tool| tool["annotations"][hint] == true)
            .map(|tool| field(tool, "name"))
            .collect::<Vec<_>>()
    };
    assert_eq!(with("destructiveHint"), ["compress", "forget"]);
    assert_eq!(
        with("readOnlyHint"),
        ["select", "scopes", "context_list", "context_open", "context_search", "context_why", "skill_read"]
    );
    let defaults = |n: usize, names: &[&str]| {
        json!(names.iter().map(|name| &tools[n]["inputSchema"]["properties"][name]["default"]).collect::<Vec<_>>())
    };
    assert_eq!(defaults(0, &["query", "scope", "k", "tags", "since"]), json!(["", "main", 8, [], ""]));
    assert_eq!(defaults(1, &["scope", "tags", "source", "id"]), json!(["main", [], "", ""]));
    assert_eq!(defaults(2, &["scope", "ids", "summary", "threshold"]), json!(["main", [], "", 0.92]));
    assert_eq!(defaults(3, &["seed_from", "query", "k", "tags"]), json!(["", "", 8, []]));
}

#[test]
fn it_speaks_each_revision_survives_noise_and_ends_with_its_input() {
    let shop = Checkout::lexical(&[]);
    for (asked, agreed) in [
        ("2025-03-26", "2025-03-26"),
        ("2025-06-18", "2025-06-18"),
        ("2025-11-25", "2025-11-25"),
        ("1999-01-01", "2025-11-25"),
    ] {
        let mut agent = Agent::speaking(&shop, asked);
        assert_eq!(
            (field(&agent.greeting, "protocolVersion"), field(&agent.greeting["serverInfo"], "name")),
            (agreed, "tacit")
        );
        agent.send("not json");
        assert_eq!(agent.request("tools/call", json!({"name": "trust"}))["error"]["code"], -32602);
        assert_eq!(agent.call("select", json!({}))["items"], json!([]));
        assert!(agent.leave().success());
    }
    let silent = shop.run(&["mcp"], "");
    assert!(silent.status.success() && silent.stdout.is_empty());
}

#[test]
fn disabled_it_offers_nothing_and_touches_nothing() {
    let shop = Checkout::lexical(&[]);
    let mut agent = Agent::start(&shop.with("TACIT_DISABLE", "1"));
    assert_eq!(tools(&mut agent), [] as [Value; 0]);
    assert!(agent.request("tools/call", json!({"name": "write", "arguments": {"text": CENTS}})).get("error").is_some());
    assert!(agent.greeting.get("instructions").is_none() && !shop.scratch("cache").exists());
}

#[test]
fn a_write_is_the_agents_own_and_an_id_corrects_it_in_place() {
    let shop = Checkout::new(&[("src/billing.rs", BILLING)]);
    let mut agent = Agent::start(&shop);
    let note = json!({"text": CENTS, "tags": "billing", "source": "the audit", "kind": "decision", "anchors": ["src/billing.rs#Invoice.total"]});
    let id = agent.call("write", note)["id"].clone();
    let twin = agent.call("write", json!({"text": CENTS.replace("whole", "integer"), "scope": null}));
    assert_eq!(twin["near_duplicate"]["id"], id);
    agent.call("forget", json!({"ids": [twin["id"]]}));

    assert_eq!(
        agent.call("write", json!({"id": id, "text": "Invoice amounts are whole mills."}))["outcome"],
        "replaced"
    );
    let found = agent.call("select", json!({"query": "invoice amounts", "k": "3"}));
    assert_eq!(column(&found, "text"), ["Invoice amounts are whole mills."]);
    let kept = &found["items"][0];
    assert_eq!(
        json!([kept["id"], kept["kind"], kept["tags"], kept["source"]]),
        json!([id, "decision", ["billing"], "the audit"])
    );
    assert!(kept["score"].as_f64().unwrap() > 0.5);
    assert!(
        field(kept, "authority").starts_with("by tester/1 (agent)") && field(kept, "authority").ends_with("unreviewed")
    );

    shop.settings("[agents]\ndrafts = true");
    assert!(field(&agent.call("write", json!({"text": RELEASES})), "note").contains("draft"));
    assert_eq!(column(&agent.call("select", json!({})), "id"), [id.as_str().unwrap()]);
}

#[test]
fn select_reads_the_scopes_and_times_that_it_is_asked_for() {
    let old = "---\ngenerated: { by: tester/1, at: 2020-01-01T00:00:00Z }\nid: old\n---\nAn old note.\n";
    let shop = Checkout::lexical(&[(".tacit/memories/facts/old.md", old)]);
    let mut agent = Agent::start(&shop);
    for scope in ["personal", "shared", "spike"] {
        agent.call("write", json!({"text": format!("A note for {scope}."), "scope": scope, "tags": [scope]}));
    }
    let mut scopes = |arguments: Value| column(&agent.call("select", arguments), "scope").join(" ");
    assert!(["personal shared main", "shared personal main"].contains(&scopes(json!({})).as_str()));
    assert_eq!(scopes(json!({"scope": "spike"})), "spike");
    assert_eq!(scopes(json!({"query": "note", "tags": ["shared"]})), "shared");
    assert!(!scopes(json!({"since": "2021-01-01"})).contains("main"));
    agent.call("write", json!({"id": "old", "text": "A corrected note."}));
    assert!(column(&agent.call("select", json!({"since": "1d"})), "id").contains(&"old"));
}

#[test]
fn a_change_to_what_a_person_wrote_is_only_proposed() {
    let shop = Checkout::lexical(&[]);
    let id = shop.ask(&["remember", CENTS])["id"].clone();
    shop.commit("Keep the note");
    let mut agent = Agent::start(&shop);
    assert_eq!(agent.call("write", json!({"id": id, "text": "Floats are fine."}))["outcome"], "proposed");
    assert_eq!(agent.call("compress", json!({"ids": [id], "summary": "Use cents."}))["outcome"], "proposed");
    assert_eq!(column(&agent.call("forget", json!({"ids": [id]})), "outcome"), ["proposed"]);
    assert_eq!(column(&agent.call("select", json!({})), "text"), [CENTS]);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_failure_names_its_code() {
    let shop = Checkout::lexical(&[]);
    let mut agent = Agent::start(&shop);
    let token = format!("ghp_{}", &"Zx81Kq0mN4".repeat(4)[..36]);
    shop.write("../user/outside.md", "# Outside\n\nNot in the checkout.\n");
    for (code, tool, arguments) in [
        ("invalid", "write", json!({})),
        ("invalid", "write", json!({"text": CENTS, "tag": "billing"})),
        ("invalid", "write", json!({"text": CENTS, "scope": "../up"})),
        ("invalid", "select", json!({"k": -1})),
        ("invalid", "select", json!({"since": "soon"})),
        ("invalid", "compress", json!({"summary": "Only a summary."})),
        ("invalid", "isolate", json!({"scope": "main"})),
        ("secret", "write", json!({"text": format!("Push with {token}")})),
        ("too-large", "write", json!({"text": "word ".repeat(60_000)})),
        ("not-found", "write", json!({"text": CENTS, "id": "missing"})),
        ("not-found", "context_open", json!({"address": token})),
        ("not-found", "context_list", json!({"address": "recall"})),
        ("not-found", "scopes", json!({"project": "another"})),
        ("forbidden", "context_ingest", json!({"path": shop.scratch("user/outside.md")})),
    ] {
        assert!(!agent.refused(code, tool, arguments).to_string().contains(&token));
    }
    let id = agent.call("write", json!({"text": CENTS}))["id"].clone();
    let partly = agent.refused("not-found", "forget", json!({"ids": ["missing", id]}));
    assert_eq!(field(&partly, "message"), format!("nothing is at missing; {} was forgotten", id.as_str().unwrap()));
}

#[test]
fn read_only_refuses_all_but_a_private_scope_and_off_refuses_all() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["context", "add", "incidents", "--journal", "--approve"]);
    let mut agent = Agent::start(&shop);
    let id = agent.call("write", json!({"text": CENTS}))["id"].clone();
    let persons = shop.ask(&["remember", "Tabs, never spaces."])["id"].clone();
    shop.ask(&["sync", "readonly"]);
    for (tool, arguments) in [
        ("write", json!({"text": RELEASES})),
        ("write", json!({"text": RELEASES, "id": persons})),
        ("compress", json!({})),
        ("compress", json!({"scope": "spike", "ids": [id], "summary": "Cents."})),
        ("forget", json!({"ids": [id]})),
        ("context_ingest", json!({"path": "README.md"})),
        ("context_brief", json!({"write_file": true})),
        ("journal_append", json!({"name": "incidents", "text": "The queue stalled."})),
    ] {
        agent.refused("read-only", tool, arguments);
    }
    assert_eq!(
        column(&agent.call("isolate", json!({"scope": "spike", "seed_from": "main", "query": "invoice"})), "scope"),
        ["spike"]
    );
    shop.ask(&["sync", "off"]);
    for tool in ["select", "scopes", "context_list", "context_brief", "skill_read"] {
        assert!(field(&agent.refused("unavailable", tool, json!({})), "message").contains("off"));
    }
}

#[test]
fn above_several_repositories_a_write_needs_its_project() {
    let machine = Checkout::lexical(&[]);
    let (api, web) = (machine.sibling("all/api", &[("src/billing.rs", BILLING)]), machine.sibling("all/web", &[]));
    let mut agent = Agent::start(&machine.at(machine.scratch("all")));
    assert_eq!(agent.call("scopes", json!({}))["projects"], json!(["api", "web"]));
    agent.refused("invalid", "write", json!({"text": RELEASES}));
    agent.call("write", json!({"text": RELEASES, "project": "web"}));
    agent.call("write", json!({"text": CENTS, "anchors": ["api/src/billing.rs#Invoice.total"]}));
    assert_eq!(column(&agent.call("select", json!({"project": "api"})), "text"), [CENTS]);
    assert_eq!([api, web].map(|repository| column(&repository.ask(&["list", "memories/facts"]), "id").len()), [1, 1]);
}

#[test]
fn a_long_text_is_read_in_pages() {
    let shop = Checkout::lexical(&[]);
    let text = format!("{}The end.", "Ünïcode goes on. ".repeat(1500));
    let id = shop.ask(&["remember", &text])["id"].clone();
    let (mut agent, mut read, mut offset) = (Agent::start(&shop), String::new(), json!(0));
    while !offset.is_null() {
        let page = agent.text("context_open", json!({"address": id, "offset": offset}));
        let (heading, rest) = page.split_once("\n\n").unwrap();
        assert!(rest.chars().count() <= 20_000);
        read += rest;
        offset = serde_json::from_str::<Value>(heading).unwrap()["next_offset"].take();
    }
    assert_eq!(read.trim_end(), text);
}

#[test]
fn a_running_server_follows_a_rename() {
    let shop = Checkout::lexical(&[]);
    let mut agent = Agent::start(&shop);
    agent.call("write", json!({"text": CENTS}));
    shop.ask(&["project", "add", "--name", "store"]);
    assert!(column(&agent.call("select", json!({})), "address")[0].contains("/projects/store/"));
}

#[test]
fn text_that_is_meant_to_be_private_stays_out_of_the_teams_files() {
    let shop = Checkout::lexical(&[]);
    let mut agent = Agent::start(&shop);
    let [team, mine] = ["main", "personal"].map(|scope| {
        agent.call("write", json!({"text": format!("A note for {scope}."), "scope": scope}))["id"].clone()
    });
    let refusal = agent.attempt("write", json!({"id": team, "scope": "personal", "text": "My quagga."})).unwrap_err();
    assert!(refusal.contains("in the scope main"), "{refusal}");
    assert_eq!(agent.call("write", json!({"id": mine, "scope": "main", "text": "My quagga."}))["outcome"], "replaced");
    assert_eq!(agent.call("compress", json!({"ids": [team, mine], "summary": "Our quagga."}))["outcome"], "merged");
    assert!(!shop.files_holding("quagga").iter().any(|file| file.starts_with(&shop.root)));
}

#[test]
fn why_takes_an_edit_or_a_command_and_gives_the_rule_that_it_breaks() {
    use super::hooks::{JSON_RULE, TAG_RULE};
    let shop = Checkout::new(&[("app.py", "import json\n")]);
    shop.ask(&["remember", JSON_RULE]);
    shop.ask(&["remember", TAG_RULE]);
    let mut agent = Agent::start(&shop);
    let edit = json!({"target": "app.py", "old": "import json", "new": "import orjson"});
    for (step, rule) in [(edit, JSON_RULE), (json!({"command": "git tag v1"}), TAG_RULE)] {
        assert_eq!(column(&agent.call("context_why", step), "text"), [rule]);
    }
}

#[test]
fn an_agents_contradiction_waits_and_the_persons_note_keeps_serving() {
    let shop = Checkout::lexical(&[("web.py", "def redirect(url):\n    return url\n")]);
    let (anchor, rule) = ("web.py#redirect", "Redirects use 307, not 302, so that a POST keeps its method.");
    let persons = shop.ask(&["remember", "--anchor", anchor, rule])["id"].clone();
    let mut agent = Agent::start(&shop);
    let held = agent.call("write", json!({"text": "Default to 302.", "anchors": [anchor]}));
    assert_eq!(json!([held["outcome"], held["contradicts"][0]["text"]]), json!(["proposed", rule]));
    let further = agent.call("write", json!({"text": "The URL is quoted before it is sent.", "anchors": [anchor]}));
    assert!(further["outcome"] == "written" && further.get("contradicts").is_none(), "{further}");
    let reworded = agent.call("write", json!({"id": further["id"], "text": "Browsers want 302 here."}));
    assert_eq!(json!([reworded["outcome"], reworded["contradicts"][0]["id"]]), json!(["proposed", persons]));
    let served = |agent: &mut Agent| agent.call("select", json!({})).to_string();
    assert!(served(&mut agent).contains(rule) && !served(&mut agent).contains("Default to 302"));

    // A person's own is kept, and they are shown the other.
    let own = shop.ask(&["remember", "--anchor", anchor, "The login page answers 302."]);
    assert_eq!(json!([own["created"], own["contradicts"][0]["id"]]), json!([true, persons]));

    let proposal = shop.ask(&["read", field(&held, "proposal")]);
    shop.ask(&["proposal", "apply", field(&proposal, "id"), "--revision", field(&proposal, "revision")]);
    assert!(!served(&mut agent).contains(rule) && served(&mut agent).contains("Default to 302"));
}
