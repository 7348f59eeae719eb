//! Skills, instructions and resources, read in place.

use serde_json::Value;

use crate::harness::{Checkout, column, field, repository};

const MIGRATIONS: &str = "Database migrations must be reversible, so write the down step of every migration.";
const PROMPT: &str = "add a database migration that drops the column";

fn skill(description: &str) -> String {
    format!("---\nname: x\ndescription: {description}\n---\n# Steps\nRun the script.\n")
}

fn sorted<'a>(answer: &'a Value, name: &str) -> Vec<&'a str> {
    let mut values = column(answer, name);
    values.sort_unstable();
    values
}

fn recalled(shop: &Checkout, agent: &str, arguments: &[&str]) -> Vec<String> {
    let answer = shop.with("TACIT_AGENT", agent).ask(&[&["recall", PROMPT], arguments].concat());
    column(&answer, "title").into_iter().map(str::to_owned).collect()
}

#[test]
fn the_nearest_skill_of_a_name_is_in_force() {
    let shop = Checkout::lexical(&[
        (".claude/skills/deploy/SKILL.md", &skill("Claude's: how to ship.")),
        (".agents/skills/deploy/SKILL.md", &skill("For any agent.")),
        (".claude/skills/deploy/notes/checks.md", "Watch the canary.\n"),
        (".claude/skills/deploy/.env", "A=1\n"),
    ]);
    let user = shop.at(shop.scratch("user"));
    user.write(".claude/skills/deploy/SKILL.md", skill("The user's."));
    user.write(".agents/skills/review/SKILL.md", skill("How I review."));
    let all = shop.ask(&["skill", "list"]);
    let detail = |n: usize, key: &str| all["items"][n]["details"][key].as_str().unwrap_or("");
    assert_eq!(column(&all, "title"), ["deploy", "deploy", "deploy", "review", "tacit-memory"]);
    assert_eq!(detail(0, "overrides"), ".agents/skills, ~/.claude/skills");
    assert_eq!(
        (detail(2, "overridden by"), detail(2, "precedence"), detail(4, "from")),
        (".claude/skills", "3 of 3", "built-in")
    );
    assert_eq!(sorted(&shop.ask(&["list", "skills"]), "abstract"), ["Claude's: how to ship.", "For any agent."]);
    assert_eq!(
        sorted(&shop.ask(&["list", "skills", "--scope", "shared"]), "title"),
        ["deploy", "review", "tacit-memory"]
    );

    let agent = shop.as_agent();
    assert_eq!(agent.ask(&["skill", "read", "deploy"])["details"]["files"], "notes/checks.md");
    assert_eq!(agent.text(&["skill", "read", "deploy", "notes/checks.md"]), "Watch the canary.\n");
    for file in [".env", "../../../README.md"] {
        agent.refused("not-found", &["skill", "read", "deploy", file]);
    }
    assert!(field(&agent.ask(&["skill", "read", "tacit-memory"]), "text").contains("Most turns save nothing"));
    assert!(field(&agent.refused("not-found", &["skill", "read", "nothing"]), "hint").contains("deploy, review"));

    shop.write(".tacit/skills/deploy/SKILL.md", skill("Ours."));
    assert_eq!(shop.ask(&["read", "skills/deploy"])["abstract"], "Ours.");
    assert_eq!(shop.ask(&["read", "skills/deploy@claude"])["details"]["overridden by"], ".tacit/skills");
    assert_eq!(shop.ask(&["index", "--lexical"])["records"], 0);
}

#[test]
fn instructions_are_found_where_agents_keep_them() {
    let files = [
        (".cursor/rules/go.mdc", "---\ndescription: Go: our way\nglobs: *.go\n---\nWrap errors.\n"),
        (".github/copilot-instructions.md", "Prefer small functions.\n"),
        (".github/instructions/py.instructions.md", "---\napplyTo: \"**/*.py\"\n---\nUse type hints.\n"),
        (".tacit/instructions.md", "Ask first.\n"),
        ("AGENTS.md", "Run the linter.\n"),
        ("services/api/AGENTS.md", "Handlers return problems as JSON.\n"),
    ];
    let shop = Checkout::lexical(&[&files[..], &[("tests/fixtures/AGENTS.md", "For another project.\n")]].concat());
    assert_eq!(sorted(&shop.ask(&["list", "instructions"]), "path"), files.map(|(path, _)| path));
    let rule = shop.ask(&["read", "instructions/.cursor+rules+go.mdc"]);
    assert_eq!((field(&rule, "abstract"), field(&rule["details"], "applies to")), ("Go: our way", "*.go"));
    assert_eq!(column(&shop.ask(&["search", "handlers", "--in", "instructions"]), "path"), ["services/api/AGENTS.md"]);
    assert_eq!(column(&shop.ask(&["search", "handlers"]), "kind"), ["instructions"]);

    shop.write("web/AGENTS.md", "Components are lower-case.\n");
    std::fs::remove_file(shop.root.join("AGENTS.md")).unwrap();
    shop.ask(&["index", "--lexical"]);
    let listed = shop.ask(&["list", "instructions"]);
    assert!(column(&listed, "path").contains(&"web/AGENTS.md") && !column(&listed, "path").contains(&"AGENTS.md"));
}

#[test]
fn imports_stay_inside_the_checkout() {
    let claude = "@docs/style.md @../outside.md @~/mine.md @.env @.git/config @.tacit/contexts/plan.md @link.md\n";
    let shop = Checkout::lexical(&[
        ("CLAUDE.md", claude),
        ("docs/style.md", "Short lines. See @more.md\n"),
        ("docs/more.md", "Plain words. Back to @../CLAUDE.md\n"),
        (".env", "WORD=hidden\n"),
        (".tacit/contexts/plan.md", "---\nstatus: draft\n---\nhidden\n"),
    ]);
    shop.write("../outside.md", "hidden\n");
    shop.write("../user/mine.md", "hidden\n");
    #[cfg(unix)]
    for (target, link) in [("../outside.md", "link.md"), (".env", "GEMINI.md")] {
        std::os::unix::fs::symlink(target, shop.root.join(link)).unwrap();
    }
    assert_eq!(sorted(&shop.ask(&["list", "instructions"]), "path"), ["CLAUDE.md", "docs/more.md", "docs/style.md"]);
    let text = field(&shop.as_agent().ask(&["read", "instructions/CLAUDE.md"]), "text").to_owned();
    assert!(text.contains("Short lines.") && text.contains("Plain words.") && !text.contains("hidden"), "{text}");
}

#[test]
fn recall_leaves_out_what_the_host_loads() {
    let shop = Checkout::new(&[("AGENTS.md", MIGRATIONS)]);
    assert_eq!(recalled(&shop, "claude", &[]), ["AGENTS.md"]);
    for agent in ["codex", "cursor", "some-new-agent"] {
        assert_eq!(recalled(&shop, agent, &[]), [""; 0], "{agent}");
    }
    for claude in ["@AGENTS.md\n", MIGRATIONS] {
        shop.write("CLAUDE.md", claude);
        assert_eq!(recalled(&shop, "claude", &[]), [""; 0], "{claude}");
    }
    shop.write(".tacit/instructions.md", "A database migration that drops a column needs two releases.");
    assert_eq!(recalled(&shop, "some-new-agent", &[]), [".tacit/instructions.md"]);
}

#[test]
fn recall_offers_a_rule_or_a_skill_only_where_it_applies() {
    let rule = format!("---\nglobs: db/**/*.{{sql,py}}\n---\n{MIGRATIONS}\n");
    let shop = Checkout::new(&[(".cursor/rules/db.mdc", &rule), ("db/one.sql", ""), ("web/app.py", "")]);
    assert_eq!(recalled(&shop, "claude", &["--file", "db/one.sql"]), [".cursor/rules/db.mdc"]);
    assert_eq!(recalled(&shop, "claude", &["--file", "web/app.py"]), [""; 0]);

    let shop = Checkout::new(&[(
        ".claude/skills/migrate/SKILL.md",
        &skill("Use to add a database migration or drop a column."),
    )]);
    assert_eq!((recalled(&shop, "codex", &[]), recalled(&shop, "claude", &[]).len()), (vec!["migrate".to_owned()], 0));
}

#[test]
fn resources_are_the_text_and_document_files() {
    let shop = Checkout::lexical(&[
        ("docs/guide.md", "# Guide\n\nThe walrus queue drains at night.\n"),
        ("src/queue.rs", "// The walrus queue.\nfn walrus() {}\n"),
        ("secrets.txt", "walrus\n"),
    ]);
    for name in ["runbook.pdf", "locked.pdf"] {
        shop.write(&format!("docs/{name}"), std::fs::read(repository().join("tests/documents").join(name)).unwrap());
    }
    assert_eq!(column(&shop.ask(&["list", "resources"]), "title"), ["docs", "README.md"]);
    let found = shop.ask(&["search", "walrus", "--in", "resources"]);
    assert_eq!((column(&found, "path"), column(&found, "kind")), (vec!["docs/guide.md"], vec!["resource"]));
    assert!(field(&shop.ask(&["read", column(&found, "address")[0]]), "text").contains("drains"));
    shop.refused("encrypted", &["read", "resources/docs/locked.pdf"]);
    shop.refused("not-found", &["read", "resources/secrets.txt"]);

    let text = field(&shop.as_agent().ask(&["read", "resources/docs/runbook.pdf"]), "text").to_owned();
    let word = text.split(|c: char| !c.is_alphabetic()).max_by_key(|word| word.len()).unwrap();
    shop.ask(&["index", "--lexical"]);
    let found = shop.ask(&["search", word]);
    assert!(
        field(&found["items"][0], "location").starts_with("page") && column(&found, "path") == ["docs/runbook.pdf"]
    );
    std::fs::remove_file(shop.root.join("docs/runbook.pdf")).unwrap();
    assert_eq!(column(&shop.ask(&["search", word]), "path"), [""; 0]);
}
