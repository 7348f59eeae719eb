//! What a terminal would obey stays text in every command's output, wherever in a project it is put.

use std::{collections::HashMap, process::Output};

use serde_json::{Value, json};

use crate::{
    harness::{Checkout, field},
    kinds::chats,
    scripted_model::{ScriptedModel, says},
};

/// One of our own styles, hidden text, a window's title, a C1 code, a rubbed-out letter and reversed writing.
const ACTING: &str = "\u{1b}[31mQ\u{1b}[8m\u{1b}]0;t\u{7}\u{9b}2J\u{8}\u{7f}\u{202e}\u{2066}";
/// Windows allows no C0 code in a file's name.
const IN_A_NAME: &str = if cfg!(windows) { "\u{9b}\u{202e}" } else { ACTING };
/// These speak to programs.
const NOT_FOR_PEOPLE: [&str; 7] = ["markdown-help", "lsp", "mcp", "acp", "hook", "completions", "help"];

/// A command a line. `!` marks one that fails, `¤` is `ACTING` and `§` is `IN_A_NAME`. `> NAME` keeps the id that the
/// command gives, `$NAME` is that id, and `@NAME` is that id with its revision.
const COMMANDS: &str = "
    index --lexical
    status
    init
    ! edit ¤ x --revision ¤
    ! forget ¤ --revision ¤
    index settings --exclude x¤
    ! check
    ! check --format sarif
    remember Otters¤hold¤hands. --title T¤ --tag t¤ --source s¤ --anchor src/§.rs#walrus > NOTE
    ! remember x --anchor src/§.rs#¤
    ! remember x --kind ¤
    ! --¤
    ! ¤
    ! read ¤
    search walrus
    --json search walrus
    recall walrus --explain --chat ¤
    list recall
    brief walrus
    why src/§.rs
    why src/§.rs#walrus
    why --diff HEAD~1
    map
    list memories/facts
    list memories/decisions
    list code/shop/src
    list instructions
    list resources
    read typed
    read memories/decisions
    note edit @NOTE Otters¤float.
    note review @NOTE --reason ¤
    note dispute @typed --reason ¤
    note undo @typed --reason ¤
    note pin @typed
    note unpin @typed
    note trust @typed
    note history typed
    note merge --dry-run
    anchor show typed
    anchor add @NOTE src/§.rs
    anchor confirm @NOTE
    anchor remove @NOTE src/§.rs
    anchor move @NOTE src/§.rs:1
    note replace @typed --with $NOTE --reason ¤
    ! note restore @typed
    context add rules R¤ --title T¤ --description D¤ --taxonomy X¤ > RULES
    context edit @RULES S¤
    context approve @RULES
    context add log --journal --approve
    context append log E¤ --type y¤ --source s¤ --source-ref r¤ --tag t¤
    read contexts/log
    context list
    context attach rules --chat ¤
    context attached --chat ¤
    context detach rules --chat ¤
    context deprecate @RULES
    context delete @RULES
    skill list
    skill read dive
    import docs/§.md --title T¤ > BOOK
    import docs
    library show $BOOK
    library refresh $BOOK
    library history $BOOK
    library share @BOOK
    library unshare @BOOK
    summarize $BOOK
    extract $BOOK
    library remove @BOOK
    chat import ../user/c.jsonl > CHAT
    read $CHAT
    recall --replay ../user/c.jsonl
    chat commit $CHAT
    ! learning draft $CHAT
    chat delete @CHAT
    inbox
    read $PROPOSAL
    proposal apply @PROPOSAL
    proposal revert @PROPOSAL
    proposal dismiss @PROPOSAL
    learning propose ../user/lesson.json > LESSON
    learning edit @LESSON --title L¤
    learning validate @LESSON --runs 1 --yes
    learning show $LESSON
    learning list
    ! learning accept @LESSON
    ! learning export-skill $LESSON --output ../§
    learning retest --yes
    learning history $LESSON
    learning reject @LESSON
    learning forget @LESSON
    model test
    usage
    model chat --off
    model decider --off
    ! model embedder ¤
    scope create spike --seed-from main --query otters
    scope list
    ! workspace create ¤
    ! workspace switch ¤
    workspace list
    project add ../§
    project list
    ! project link ¤
    ! project remove ¤
    profile list
    profile use ¤
    migrate ../§ --from notes
    export ../out§
    restore ../out§ --dry-run
    setup gemini --yes
    ! doctor
    sync
    note forget @NOTE
";

/// A project with `ACTING` in every field, name and text that Tacit shows.
fn project(model: &ScriptedModel) -> Checkout {
    let (text, name) = (ACTING, IN_A_NAME);
    let quoted = json!(format!("walrus {text}")).to_string();
    let typed = format!(
        "---\nid: typed\ntitle: {quoted}\ndescription: {quoted}\ntags: [{quoted}]\nauthor: {quoted}\nstale_after: {quoted}\n\
         sources: [{quoted}]\nanchors: [{}, {{ path: README.md, symbol: {quoted} }}]\n---\nWalrus {text} dives.\n",
        json!(format!("src/{name}.rs#walrus"))
    );
    let guidance = format!("---\ndescription: {quoted}\n---\n# Walrus {text}\n\nSee `src/gone.rs` {text}.\n");
    let shop = Checkout::lexical(&[
        (&format!(".tacit/memories/facts/{name}.md"), &typed),
        (&format!(".tacit/memories/facts/{name}broken.md"), &format!("---\nstatus: {quoted}\n---\nText")),
        (".tacit/memories/facts/other.md", "---\nid: other\n---\nSeals bark.\n"),
        (&format!("docs/adr/0001-{name}.md"), &format!("# Walrus {text}\n\n## Decision\n\nUse `walrus()` {text}.\n")),
        (&format!("docs/{name}.md"), &guidance),
        (".claude/skills/dive/SKILL.md", &guidance),
        (&format!(".claude/skills/dive/{name}.txt"), text),
        ("AGENTS.md", &guidance),
        (".gemini/settings.json", &format!("{{\n  // {text}\n}}\n")),
    ]);
    shop.write(&format!("src/{name}.rs"), format!("//! Walrus {text}.\npub fn walrus() {{ dive(\"{text}\") }}\n"));
    shop.git(&["config", "user.name", &format!("Test{text}x")]);
    shop.commit(&format!("Fix walrus {text}\n\nIt sank because {text} the ice was far too thin."));
    shop.sibling(name, &[(&format!("{name}.md"), &guidance)]);
    shop.settings(&format!(
        "{}[profiles.{}]\n",
        model.settings(),
        json!(text).to_string().replace('\u{7f}', "\\u007f")
    ));
    let said = format!("Why does the walrus {text} dive so deep?");
    chats::transcript(&shop, "c", "2026-03-01", &[(&said, &said)]);
    let case = json!({"name": text, "prompt": said, "fixtures": {name: text}, "checks": [{"answer_contains": said}]});
    let lesson = json!({"title": text, "advice": said, "why": text, "evidence": text, "cases": [case]});
    shop.write("../user/lesson.json", lesson.to_string());
    shop
}

/// What is left that would act, once our own styles are taken out.
fn acting_in(output: &Output) -> Option<String> {
    let shown = String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap();
    let styles = ["0", "1", "2", "31", "32", "33", "36"].map(|code| format!("\u{1b}[{code}m"));
    let plain = styles.iter().fold(shown.replace("\u{1b}[31mQ", "\u{1b}Q"), |text, style| text.replace(style, ""));
    let acts = |c: char| c.is_control() && c != '\t' || "\u{202e}\u{2066}".contains(c);
    plain.split('\n').find(|line| line.contains(acts)).map(str::to_owned)
}

#[test]
fn every_command_shows_escapes_as_text() {
    let answer = json!({"sentence": ACTING, "overview": ACTING, "summary": ACTING, "memories": [], "operations": []});
    let model = ScriptedModel::replying([says(answer)]);
    let shop = project(&model);
    let proposed =
        shop.as_agent().attempt(&["memory", "edit", "other", ACTING, "--revision", &revision(&shop, "other")], "");
    let mut ids = HashMap::from([("PROPOSAL", field(&proposed["details"], "proposal").to_owned())]);
    let (coloured, mut faults, mut marks) = (shop.with("CLICOLOR_FORCE", "1"), Vec::new(), 0);
    for line in COMMANDS.trim().lines().map(str::trim) {
        let (command, kept) =
            line.trim_start_matches("! ").split_once(" > ").unwrap_or((line.trim_start_matches("! "), ""));
        let id = |name: &str| ids.get(name).cloned().unwrap_or_else(|| name.to_owned());
        let words = command.split(' ').flat_map(|word| match word.split_at_checked(1) {
            Some(("$", name)) => vec![id(name)],
            Some(("@", name)) => vec![id(name), "--revision".to_owned(), revision(&shop, &id(name))],
            _ => vec![word.replace('¤', ACTING).replace('§', IN_A_NAME)],
        });
        let words: Vec<String> = words.collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        // The id comes from JSON, and the text for people from a later command on it.
        let output = coloured.run(&[if kept.is_empty() { &[][..] } else { &["--json"] }, &words].concat(), "");
        if output.status.success() == line.starts_with('!') {
            faults.push(format!("{line}: {}: {}", output.status, String::from_utf8_lossy(&output.stderr)));
        } else if !kept.is_empty() {
            ids.insert(kept, field(&serde_json::from_slice::<Value>(&output.stdout).unwrap(), "id").to_owned());
        }
        faults.extend(acting_in(&output).map(|shown| format!("{line}: {shown:?}")));
        marks += usize::from(String::from_utf8_lossy(&output.stdout).contains('␛'));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(marks > 30, "only {marks} commands showed the escapes at all");
}

fn revision(shop: &Checkout, id: &str) -> String {
    shop.attempt(&["read", id], "")["revision"].as_str().unwrap_or("none").to_owned()
}

#[test]
fn the_table_has_every_command() {
    let shop = Checkout::lexical(&[]);
    // A completion script names every command below every other in one run.
    let script = shop.text(&["completions", "elvish"]);
    let paths = script.lines().filter_map(|line| line.trim().strip_prefix("&'tacit;")?.strip_suffix("'= {"));
    let mut paths: Vec<Vec<&str>> = paths.map(|path| path.split(';').take(2).collect()).collect();
    paths.retain(|path| {
        !path.iter().any(|name| NOT_FOR_PEOPLE.contains(name) || *name == tacit_engine::library::PARSER_COMMAND)
    });
    let is_run = |path: &Vec<&str>| {
        COMMANDS.lines().any(|line| {
            line.split([' ', '!']).filter(|word| !word.is_empty()).take(path.len()).eq(path.iter().copied())
        })
    };
    assert!(paths.len() > 80);
    assert_eq!(paths.into_iter().filter(|path| !is_run(path)).collect::<Vec<_>>(), [[""; 0]; 0]);
}
