//! Migrating other tools' notes, exporting and restoring.

use serde_json::{Value, json};

use crate::{
    harness::{CENTS, Checkout, column, field, files_below},
    lsp_client::Editor,
};

const LOG: &str = ".fornix/memories/main.jsonl";

fn counts(report: &Value) -> [u64; 3] {
    ["added", "updated", "unchanged"].map(|name| report[name].as_u64().unwrap())
}

fn lines(memories: &[Value]) -> String {
    memories.iter().map(|memory| format!("{memory}\n")).collect()
}

fn token() -> String {
    format!("ghp_{}", "a1B2c3D4e5F6".repeat(3))
}

fn scratch(machine: &Checkout, name: &str) -> String {
    machine.scratch(name).to_str().unwrap().to_owned()
}

#[test]
fn a_fornix_store_comes_in_past_its_bad_lines() {
    let good = lines(&[
        json!({"id": "aaaaaaaaaaa1", "ts": "2026-01-01T09:00:00+00:00", "text": "The port is 5432.", "tags": [], "source": ""}),
        json!({"id": "aaaaaaaaaaa1", "ts": "2026-02-01T09:00:00+00:00", "text": "The port is 6543.", "tags": ["db"], "source": "chat"}),
        json!({"id": 7, "ts": 1_770_000_000, "text": CENTS, "tags": "decision, billing"}),
    ]);
    let bad =
        lines(&[json!({"id": "b"}), json!({"text": "No id."}), json!({"id": "c", "text": format!("Use {}", token())})]);
    let shop = Checkout::lexical(&[]);
    shop.write(LOG, format!("<<<<<<< HEAD\n{good}\n{bad}{{\"id\": \"cut"));
    shop.write(".fornix/memories/spike.jsonl", lines(&[json!({"id": "d", "text": "Try a walrus queue."})]));
    assert_eq!(counts(&shop.ask(&["migrate", "--dry-run"])), [3, 0, 0]);
    assert!(!shop.root.join(".tacit").exists());
    shop.as_agent().refused("forbidden", &["migrate"]);

    let report = shop.ask(&["migrate"]);
    let bad_lines: Vec<&Value> =
        report["problems"].as_array().unwrap().iter().map(|problem| &problem["line"]).collect();
    assert_eq!((counts(&report), json!(bad_lines)), ([3, 0, 0], json!([1, 6, 7, 8, 9])));
    assert!(!report.to_string().contains(&token()) && shop.files_holding(&token()).len() == 1);
    let port = shop.ask(&["read", "aaaaaaaaaaa1"]);
    assert_eq!(
        [&port["text"], &port["updated"], &port["tags"][0], &port["sources"][0]["resource"], &port["author_kind"]],
        ["The port is 6543.", "2026-02-01T09:00:00Z", "db", "chat", "agent"]
    );
    assert_eq!(column(&shop.ask(&["list", "memories/decisions"]), "abstract"), [CENTS]);
    assert_eq!(column(&shop.ask(&["list", "memories/facts", "--scope", "spike"]), "title"), ["Try a walrus queue"]);
    shop.commit("Migrate");
    assert_eq!(counts(&shop.ask(&["migrate"])), [0, 0, 3]);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_second_run_follows_the_source_but_undoes_nothing_done_here() {
    let ids = ["follows-source", "edited-here", "forgotten-here"];
    let store = |ending: &str| lines(&ids.map(|id| json!({"id": id, "text": format!("The note {id} {ending}.")})));
    let shop = Checkout::lexical(&[(LOG, &store("is old"))]);
    shop.ask(&["migrate"]);
    let revision = |id: &str| field(&shop.ask(&["read", id]), "revision").to_owned();
    shop.ask(&["memory", "edit", ids[1], "Ours.", "--revision", &revision(ids[1])]);
    shop.ask(&["memory", "forget", ids[2], "--revision", &revision(ids[2])]);
    assert_eq!(counts(&shop.ask(&["migrate"])), [0, 0, 3]);

    shop.write(LOG, store("is new"));
    let report = shop.ask(&["migrate"]);
    assert_eq!((counts(&report), &report["problems"][0]["line"]), ([0, 1, 1], &json!(2)));
    assert_eq!(
        [&shop.ask(&["read", ids[0]])["text"], &shop.ask(&["read", ids[1]])["text"]],
        ["The note follows-source is new.", "Ours."]
    );
    shop.refused("not-found", &["read", ids[2]]);
}

#[test]
fn a_bundle_keeps_its_keys_and_an_agents_notes_stay_private() {
    let shop = Checkout::lexical(&[]);
    let outside = shop.at(shop.scratch(""));
    let table = "---\ntype: Warehouse Table\ntitle: Orders\nresource: https://example.com/orders\nstatus: deprecated\n\
        generated: { by: human:Test, at: 2026-04-12T09:00:00Z }\n---\nOne row for each order.\n";
    outside.write("bundle/tables/orders.md", table);
    outside.write("bundle/decisions/cents.md", format!("---\ntype: Note\n---\n{CENTS}\n"));
    outside.write("bundle/index.md", "* [Orders](tables/orders.md)\n");
    outside.write("bundle/broken.md", "---\ntype: Note\ntags: [a\n---\nText.\n");
    let report = shop.ask(&["migrate", &scratch(&shop, "bundle"), "--scope", "main"]);
    assert_eq!(
        (field(&report, "from"), counts(&report), report["problems"].as_array().unwrap().len()),
        ("okf", [2, 0, 0], 1)
    );
    let orders = &shop.ask(&["list", "memories/facts", "--deprecated"])["items"][0];
    let file = shop.read(field(orders, "path"));
    assert!(
        orders["author"] == "Test"
            && file.contains("source_type: Warehouse Table")
            && file.contains("resource: https://"),
        "{file}"
    );

    outside.write("memory/MEMORY.md", "# Memory\n- [Tests](feedback_tests.md) - how to run them\n");
    outside.write(
        "memory/feedback_tests.md",
        "---\nname: Real database\ndescription: No mocks\ntype: feedback\n---\nTests use a real database.\n",
    );
    outside.write("memory/suggested_commands.md", "Run make check before a commit.\n");
    for expected in [[2, 0, 0], [0, 0, 2]] {
        let report = shop.ask(&["migrate", &scratch(&shop, "memory")]);
        assert_eq!((field(&report, "from"), field(&report, "scope"), counts(&report)), ("notes", "personal", expected));
    }
    assert_eq!(column(&shop.ask(&["list", "memories/preferences"]), "title"), ["Real database"]);
    std::fs::rename(shop.scratch("memory"), shop.scratch("moved")).unwrap();
    assert_eq!(counts(&shop.ask(&["migrate", &scratch(&shop, "moved")])), [0, 0, 2]);
    shop.refused("not-found", &["migrate"]);
    shop.refused("invalid", &["migrate", ".tacit/memories"]);
}

#[test]
fn only_notes_that_git_would_commit_reach_the_checkout_unasked() {
    let shop =
        Checkout::lexical(&[(".gitignore", "mine.md\n.fornix\n"), (".serena/memories/ours.md", "We have a walrus.")]);
    let plain = shop.at(shop.scratch("plain"));
    plain.write(".gitignore", "mine.md\n.fornix\n");
    plain.write(".serena/memories/ours.md", "We have a walrus.");
    for (project, name) in [(&shop, "shop"), (&plain, "plain")] {
        let concept = format!("../{name}-bundle/a.md");
        project.write(".serena/memories/mine.md", "My otter is ill.");
        project.write(".claude/agent-memory-local/a.md", "My otter is old.");
        project.write(&concept, "---\ntype: Note\n---\nMy otter is away.");
        project.write(LOG, lines(&[json!({"id": "1", "text": "My otter is back."})]));
        let report = project.ask(&["migrate", ".serena/memories"]);
        assert_eq!((field(&report, "scope"), counts(&report), &report["personal"]), ("main", [2, 0, 0], &json!(1)));
        for source in [".claude", &concept, ".fornix"] {
            let report = project.ask(&["migrate", source]);
            assert_eq!((field(&report, "scope"), counts(&report)), ("personal", [1, 0, 0]), "{source}");
        }
        project.ask(&["migrate", ".serena/memories"]);
        let published =
            |word| project.files_holding(word).iter().any(|file| file.starts_with(project.root.join(".tacit")));
        assert_eq!([published("walrus"), published("otter")], [true, false]);
    }
    shop.write(".git/info/exclude", "ours.md\n");
    shop.git(&["rm", "-q", "--cached", ".serena/memories/ours.md"]);
    shop.write(".serena/memories/ours.md", "We have a walrus, which I dislike.");
    assert!(shop.ask(&["migrate", ".serena/memories"])["problems"].to_string().contains("is private"));
}

#[test]
fn a_source_stays_in_the_private_scope_that_it_was_given() {
    for scope in ["shared", "personal", "spike"] {
        let shop = Checkout::lexical(&[(".serena/memories/a.md", "An otter."), (".serena/memories/b.md", "A heron.")]);
        shop.ask(&["migrate", "--scope", scope]);
        let heron = shop.ask(&["search", "heron", "--in", "memories", "--scope", scope])["items"][0].clone();
        shop.ask(&["memory", "forget", field(&heron, "id"), "--revision", field(&heron, "revision")]);
        shop.write(".serena/memories/a.md", "Two otters.");
        shop.write(".serena/memories/c.md", "A walrus.");
        let report = shop.ask(&["migrate"]);
        assert_eq!((field(&report, "scope"), counts(&report)), (scope, [1, 1, 1]));
        shop.git(&["mv", ".serena/memories", "notes"]);
        assert_eq!(shop.ask(&["migrate", "notes/a.md"])["added"], 0);
        assert!(!shop.root.join(".tacit/memories").exists());
    }
}

#[test]
fn a_note_keeps_its_own_title_and_all_of_its_description() {
    let sections = "It runs nightly.\n\n## Open questions\n\nNone.\n";
    for (format, note, title, summary) in [
        (
            "notes",
            format!("---\nname: billing\nmetadata:\n  type: project\n---\n{sections}"),
            "billing",
            "It runs nightly.",
        ),
        (
            "notes",
            "---\nname: Fix #7\ndescription: Since PR #12\n  it stops # early\n---\nA.".into(),
            "Fix #7",
            "Since PR #12 it stops # early",
        ),
        (
            "notes",
            "---\r\nname: max_conn limit\r\ndescription: !never raise it\r\n---\r\nA.".into(),
            "max_conn limit",
            "!never raise it",
        ),
        ("notes", "---\nname: \"a\"\ndescription: >\n  Folded #1\n---\nA.".into(), "a", "Folded #1"),
        ("notes", sections.into(), "my note", "It runs nightly."),
        ("notes", format!("## Build\n\n{sections}"), "my note", "It runs nightly."),
        ("notes", format!("# Billing\n\n{sections}"), "Billing", "It runs nightly."),
        ("okf", format!("---\ntype: Note\ndescription: See #4 # a comment\n---\n{sections}"), "my note", "See #4"),
        ("fornix", lines(&[json!({"id": "1", "text": sections})]), "It runs nightly", "It runs nightly."),
    ] {
        let shop =
            Checkout::lexical(&[(if format == "fornix" { "from/main.jsonl" } else { "from/my_note.md" }, &note)]);
        shop.ask(&["migrate", "from", "--from", format]);
        let facts = shop.ask(&["list", "memories/facts"]);
        assert_eq!([column(&facts, "title"), column(&facts, "abstract")], [[title], [summary]], "{note}");
        assert_eq!(counts(&shop.ask(&["migrate", "from", "--from", format])), [0, 0, 1]);
    }
}

#[test]
fn a_second_run_mends_a_description_that_the_first_release_cut() {
    let shop = Checkout::lexical(&[("from/a.md", "---\ndescription: Since PR #12 it stops\n---\nA.")]);
    shop.ask(&["migrate", "from"]);
    let file = column(&shop.ask(&["list", "memories/facts"]), "path")[0].to_owned();
    shop.write(&file, shop.read(&file).replace("\"Since PR #12 it stops\"", "Since PR #12 it stops"));
    assert_eq!(counts(&shop.ask(&["migrate", "from"])), [0, 1, 0]);
    assert_eq!(column(&shop.ask(&["list", "memories/facts"]), "abstract"), ["Since PR #12 it stops"]);
}

#[test]
fn every_work_trees_records_come_back() {
    let [port, hand, ours] = ["port", "hand", "ours"].map(|name| format!(".tacit/memories/facts/{name}.md"));
    let note = |number| format!("---\nid: port\n---\nIt is {number}.\n");
    let shop = Checkout::lexical(&[(&port, &note(1111))]);
    shop.git(&["worktree", "add", "-q", "../side"]);
    let side = shop.at(shop.scratch("side"));
    side.write(".tacit/memories/facts/branch.md", "Only the branch has the heron.\n");
    side.commit("Note");
    side.write(&port, note(2222));
    side.write(&hand, "Typed by hand: pelican.\n");
    shop.write(&ours, "Typed in the first tree.\n");
    let export = scratch(&shop, "out");
    side.ask(&["export", &export]);
    assert_eq!(shop.ask(&["restore", &export])["restored"], 0, "each file is where it was");

    let clones = [false, true].map(|has_work_tree| {
        let machine = Checkout::lexical(&[("other.txt", "Another history.")]);
        machine.git(&["clone", "-q", shop.root.to_str().unwrap(), "../clone"]);
        let clone = machine.at(machine.scratch("clone"));
        if has_work_tree {
            clone.git(&["worktree", "add", "-q", "../again", "side"]);
        }
        clone
    });
    let restored = clones[0].ask(&["restore", &export, "--overwrite"]);
    assert!(restored["problems"].to_string().contains("changes that git lacks"), "{restored}");
    assert_eq!(clones[0].git(&["status", "--porcelain"]), format!("?? {hand}\n?? {ours}\n"));
    assert!(clones[0].ask(&["memory", "history", "port"]).to_string().contains("2222"));

    let again = clones[1].at(clones[1].scratch("again"));
    again.ask(&["restore", &export, "--overwrite"]);
    assert_eq!(again.read(&port), note(2222));
    assert!(again.read(&hand).contains("pelican") && !clones[1].root.join(&hand).exists());
}

#[test]
fn an_export_comes_back_on_another_machine() {
    let shop = Checkout::lexical(&[]);
    let dropped = shop.ask(&["remember", "The team drops this note later."]);
    shop.commit("Remember");
    let kept = [["main", CENTS], ["personal", "Mine alone."], ["shared", "Mine everywhere."], ["tmp", "In a scope."]];
    let kept =
        kept.map(|[scope, text]| (field(&shop.ask(&["remember", "--scope", scope, text]), "id").to_owned(), text));
    shop.sibling("payroll", &[]).ask(&["remember", "--scope", "personal", "Payday is the last Friday."]);
    let export = scratch(&shop, "export");
    shop.as_agent().refused("forbidden", &["export", &export]);
    shop.refused("invalid", &["export", &scratch(&shop, "home/export")]);
    assert_eq!(shop.ask(&["export", &export])["projects"], json!(["payroll", "shop"]));
    shop.refused("conflict", &["export", &export]);

    let machine = Checkout::lexical(&[]);
    machine.git(&["clone", "-q", shop.root.to_str().unwrap(), &scratch(&machine, "clone")]);
    let clone = machine.at(machine.scratch("clone"));
    clone.git(&["rm", "-q", field(&dropped, "path")]);
    clone.commit("Drop the note");
    [&shop.root, &shop.scratch("payroll")].iter().for_each(|root| std::fs::remove_dir_all(root).unwrap());
    clone.ask(&["restore", &export, "--dry-run"]);
    clone.refused("not-found", &["read", &kept[1].0]);
    assert!(clone.ask(&["restore", &export])["problems"].to_string().contains("--project payroll"));
    for (id, text) in &kept {
        assert_eq!(clone.ask(&["read", id])["text"], *text);
    }
    clone.refused("not-found", &["read", field(&dropped, "id")]);
    let found = clone.ask(&["search", "payday", "--in", "tacit://context/workspaces/default/projects/payroll"]);
    assert_eq!(column(&found, "title"), ["Payday is the last Friday"]);
    assert_eq!(clone.ask(&["restore", &export])["restored"], 0);

    let mine = &kept[1].0;
    clone.ask(&["memory", "edit", mine, "Changed here.", "--revision", field(&clone.ask(&["read", mine]), "revision")]);
    assert!(clone.ask(&["restore", &export])["problems"].to_string().contains("is kept"));
    assert_eq!(clone.ask(&["read", mine])["text"], "Changed here.");
    let exported = shop.files_holding("Mine everywhere.").into_iter().filter(|file| file.starts_with(&export));
    exported.for_each(|file| std::fs::write(file, "cut").unwrap());
    assert!(clone.ask(&["restore", &export, "--overwrite"])["problems"].to_string().contains("damaged"));
    assert_eq!(
        [&clone.ask(&["read", mine])["text"], &clone.ask(&["read", &kept[2].0])["text"]],
        ["Mine alone.", "Mine everywhere."]
    );
    clone.refused("malformed", &["restore", "."]);
}

#[test]
fn a_template_has_settings_and_skills_and_no_context() {
    let shop = Checkout::lexical(&[
        (".tacit/config.toml", "format = 1\n[index]\nexclude = [\"gen/\"]\n"),
        (".claude/skills/ship/SKILL.md", "---\ndescription: Ship.\n---\nRead .tacit/contexts/falcon.md. Then tag.\n"),
        (".claude/skills/ship/.env", "A=1\n"),
        (".gitignore", "mine/\n"),
        (".claude/skills/mine/SKILL.md", "---\ndescription: Find a new job.\n---\nQuietly.\n"),
    ]);
    shop.ask(&[
        "context",
        "add",
        "falcon",
        "# Goals\nBeat the rival.\n```\n# rival code\n```\n## Risks\nMany.",
        "--approve",
    ]);
    shop.ask(&["context", "attach", "falcon", "--automation", "nightly"]);
    shop.ask(&["remember", CENTS]);
    let mut editor = Editor::start(&shop);
    editor.ask("tacit/export", json!({"path": shop.scratch("plain"), "template": true}));
    let all: String =
        files_below(&shop.scratch("plain")).iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    assert!(all.contains("gen/") && all.contains(". Then tag."), "{all}");
    assert!(["falcon", "Goals", "nightly", "cents", "A=1", "Quietly"].iter().all(|word| !all.contains(word)), "{all}");

    let template = shop.scratch("template");
    editor.ask("tacit/ui/run", json!({"invocation": {"action": "data.export-template", "values": {"path": template, "contexts": "scaffolds"}}}));
    shop.at(&template).write("src/main.rs", "fn main() {}\n");
    let new = shop.sibling("new", &[]);
    assert_eq!(new.ask(&["restore", template.to_str().unwrap()])["restored"], 3);
    let scaffold = new.ask(&["read", "contexts/falcon"]);
    assert_eq!([&scaffold["text"], &scaffold["status"]], ["# Goals\n\n## Risks", "draft"]);
    assert_eq!(column(&new.ask(&["list", "skills"]), "title"), ["ship"]);
}

#[test]
fn notes_of_one_name_from_two_projects_both_reach_shared() {
    let files = |text| [(".serena/memories/style.md", text), (".serena/memories/chat.jsonl", "{}")];
    let shop = Checkout::lexical(&files("Tabs in the shop."));
    for project in [&shop, &shop.sibling("site", &files("Spaces on the site."))] {
        project.write(LOG, lines(&[json!({"id": "1", "text": format!("In {}.", project.root.display())})]));
        for source in [".serena/memories", ".fornix"] {
            assert_eq!(counts(&project.ask(&["migrate", source, "--scope", "shared"])), [1, 0, 0]);
        }
    }
}

#[test]
fn a_second_run_keeps_tags_that_were_added_here_and_moves_nothing() {
    let store = |text: &str, tag: &str| lines(&[json!({"id": "cache-note", "text": text, "tags": [tag]})]);
    let shop = Checkout::lexical(&[(LOG, &store("The cache is small.", "cache"))]);
    shop.ask(&["migrate"]);
    let revision = shop.ask(&["read", "cache-note"]);
    shop.ask(&["memory", "edit", "cache-note", "--tag", "cache,mine", "--revision", field(&revision, "revision")]);
    shop.write(LOG, store("The cache is large.", "size"));
    assert!(shop.ask(&["migrate", "--scope", "personal"])["problems"].to_string().contains("in the scope main"));
    assert_eq!(counts(&shop.ask(&["migrate"])), [0, 1, 0]);
    assert_eq!(shop.ask(&["read", "cache-note"])["tags"], json!(["cache", "mine", "size"]));
}

#[test]
fn overwriting_stays_in_this_project_and_keeps_what_it_replaces() {
    let (port, note) = (".tacit/memories/facts/port.md", |number| format!("---\nid: port\n---\nIt is {number}.\n"));
    let shop = Checkout::lexical(&[(port, &note(1111))]);
    let site = shop.sibling("site", &[(port, &note(1111)), ("site.html", "")]);
    site.ask(&["list", "memories"]);
    shop.ask(&["sync", "full"]);
    shop.ask(&["export", "../out"]);
    shop.ask(&["sync", "off"]);
    [&shop, &site].iter().for_each(|project| project.write(port, note(2222)));

    let restored = shop.ask(&["restore", "../out", "--overwrite"]);
    assert_eq!(restored["replaced"], json!([shop.root.join(port)]));
    assert!(restored["problems"].to_string().contains("in that project"));
    assert_eq!([shop.read(port), site.read(port)], [note(1111), note(2222)]);
    assert!(shop.ask(&["memory", "history", "port"]).to_string().contains("2222"));
}

#[test]
fn a_record_that_moved_since_the_export_is_not_doubled() {
    let shop = Checkout::lexical(&[]);
    let record = shop.ask(&["remember", CENTS]);
    shop.ask(&["export", "../out"]);
    shop.write(".tacit/memories/decisions/cents.md", shop.read(field(&record, "path")));
    std::fs::remove_file(shop.root.join(field(&record, "path"))).unwrap();
    assert_eq!(shop.ask(&["restore", "../out"])["restored"], 0);
    assert_eq!(shop.ask(&["read", field(&record, "id")])["text"], CENTS);
}

#[test]
fn a_later_clone_takes_over_what_was_restored_without_it() {
    for is_at_the_old_path in [false, true] {
        let shop = Checkout::lexical(&[]);
        let record = shop.ask(&["remember", "--scope", "personal", "The quagga is mine."]);
        let (export, machine) = (scratch(&shop, "out"), Checkout::lexical(&[("other.txt", "Another history.")]));
        shop.ask(&["export", &export]);
        std::fs::remove_dir_all(&shop.root).unwrap();
        machine.at(machine.scratch("user")).ask(&["restore", &export]);
        let clone = machine.at(if is_at_the_old_path { shop.root.clone() } else { machine.scratch("clone") });
        machine.git(&["clone", "-q", ".", clone.root.to_str().unwrap()]);
        clone.ask(&["restore", &export, "--project", "shop"]);
        clone.ask(&["memory", "forget", field(&record, "id"), "--revision", field(&record, "revision")]);
        assert_eq!(machine.files_holding("quagga"), Vec::<std::path::PathBuf>::new());
    }
}

#[cfg(unix)]
#[test]
fn an_export_names_a_link_that_it_leaves_out() {
    let shop = Checkout::lexical(&[]);
    std::fs::rename(shop.scratch("home/config.toml"), shop.scratch("dotfile.toml")).unwrap();
    std::os::unix::fs::symlink(shop.scratch("dotfile.toml"), shop.scratch("home/config.toml")).unwrap();
    let exported = shop.ask(&["export", "../out"]);
    assert!(field(&exported["problems"][0], "path").ends_with("config.toml"), "{exported}");
}
