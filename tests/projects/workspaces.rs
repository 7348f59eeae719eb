//! Workspaces, their projects, profiles and scopes.

use serde_json::json;

use crate::harness::{Checkout, column, field};

fn found(checkout: &Checkout, arguments: &[&str]) -> Vec<String> {
    let mut titles: Vec<String> = column(&checkout.ask(&[&["search", "walrus"], arguments].concat()), "title")
        .into_iter()
        .map(str::to_owned)
        .collect();
    titles.sort();
    titles
}

#[test]
fn a_workspace_keeps_its_projects_and_its_shared_to_itself() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["remember", "--scope", "shared", "Default walrus"]);
    shop.refused("not-found", &["workspace", "switch", "client"]);
    shop.refused("invalid", &["workspace", "create", "../client"]);
    shop.ask(&["workspace", "create", "client"]);
    shop.ask(&["workspace", "switch", "client"]);
    let theirs = shop.sibling("theirs", &[]);
    theirs.ask(&["remember", "--scope", "shared", "Client walrus"]);
    theirs.ask(&["remember", "Their walrus"]);
    assert_eq!(found(&shop, &[]), ["Default walrus"]);
    assert_eq!(
        shop.ask(&["project", "add", "--name", "ours"])["address"],
        "tacit://context/workspaces/client/projects/ours"
    );
    assert_eq!(found(&shop, &[]), ["Client walrus"]);
    let everywhere = ["--in", "tacit://context/workspaces/client"];
    assert_eq!(found(&shop, &everywhere), ["Client walrus", "Their walrus"]);
    assert_eq!(found(&shop.as_agent(), &everywhere), ["Client walrus"]);
    shop.as_agent().refused("forbidden", &["project", "list"]);
    shop.ask(&["project", "remove", "theirs"]);
    assert_eq!(column(&shop.ask(&["list", "tacit://context/workspaces/client/projects"]), "title"), ["ours"]);
    assert_eq!(found(&theirs, &[]), ["Client walrus", "Their walrus"]);
}

#[test]
fn linking_a_clone_joins_the_private_notes_of_both() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["remember", "--scope", "personal", "Old walrus"]);
    shop.git(&["clone", "-q", ".", "../again"]);
    let again = shop.at(shop.scratch("again"));
    again.ask(&["remember", "--scope", "personal", "New walrus"]);
    shop.ask(&["sync", "full"]);
    again.ask(&["sync", "readonly"]);
    again.ask(&["project", "link", "shop"]);
    assert_eq!(shop.ask(&["sync"])["mode"], "readonly");
    assert_eq!([found(&shop, &[]), found(&again, &[])], [["New walrus", "Old walrus"]; 2]);
    assert_eq!(column(&shop.ask(&["list", "tacit://context/workspaces/default/projects"]), "title"), ["shop"]);
}

#[test]
fn a_profile_narrows_what_agents_see_and_a_checkout_cannot_widen_it() {
    let shop = Checkout::lexical(&[(".tacit/config.toml", "[disclose]\nscopes = [\"main\", \"personal\"]\n")]);
    for scope in ["main", "personal", "shared"] {
        shop.ask(&["remember", "--scope", scope, &format!("{scope} walrus")]);
    }
    shop.settings("# mine\n[profiles.demo.disclose]\nscopes = [\"main\", \"shared\"]");
    let agent = shop.as_agent();
    assert_eq!(found(&agent, &[]), ["main walrus", "personal walrus"]);
    assert_eq!(found(&agent.with("TACIT_PROFILE", "demo"), &[]), ["main walrus"]);
    agent.refused("forbidden", &["profile", "use", "demo"]);
    assert_eq!(shop.ask(&["profile", "use", "demo"]), json!({"active": "demo", "profiles": ["demo"]}));
    assert_eq!((found(&agent, &[]).len(), found(&shop, &[]).len()), (1, 3));
    shop.refused("not-found", &["--profile", "other", "status"]);
    assert!(shop.read("../home/config.toml").contains("# mine"));
}

#[test]
fn a_named_scope_is_seeded_counted_and_read_only_when_named() {
    let shop = Checkout::lexical(&[]);
    let original = shop.ask(&["remember", "--tag", "ops", "Main walrus"]);
    shop.commit("Note");
    shop.refused("usage", &["scope", "create", "Not A Name"]);
    shop.ask(&["scope", "create", "spike", "--seed-from", "main", "--query", "walrus"]);
    shop.ask(&["remember", "--scope", "spike", "Spike walrus"]);
    assert_eq!(found(&shop, &[]), ["Main walrus"]);
    assert_eq!(found(&shop, &["--scope", "spike"]), ["Main walrus", "Spike walrus"]);
    assert_eq!(shop.ask(&["scope", "list"])["scopes"][3], json!({"scope": "spike", "memories": 2, "tags": {"ops": 1}}));
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    let forgotten = shop.ask(&["memory", "forget", field(&original, "id"), "--revision", field(&original, "revision")]);
    assert!(forgotten["remains"].to_string().contains("the scope spike"), "{forgotten}");
}

#[test]
fn unreadable_project_settings_disclose_nothing_private() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["remember", "--scope", "personal", "My walrus"]);
    for broken in ["<<<<<<< HEAD\n", "[disclose]\nscopes = \"main\"\n", "[disclose]\nscope = [\"main\"]\n"] {
        shop.write(".tacit/config.toml", broken);
        assert_eq!(
            [found(&shop.as_agent(), &["--in", "memories"]).len(), found(&shop, &["--in", "memories"]).len()],
            [0, 1],
            "{broken}"
        );
        assert_eq!(shop.ask(&["check"])["problems"][0]["path"], ".tacit/config.toml");
    }
}
