//! Tool calls in each agent's shape, and the steps that they are.

use serde_json::json;

use super::*;

fn shown(tool: &str, input: Value) -> String {
    let step = step_of(tool, &input).unwrap_or_default();
    let reads = step.reads.iter().map(|read| match read.lines {
        Some(Lines { first, last }) => format!("read {} {first}-{last}", read.path),
        None => format!("read {}", read.path),
    });
    let edits = step.edits.iter().map(|edit| format!("edit {} [{}] [{}]", edit.path, edit.old, edit.new));
    reads.chain(edits).chain(step.command.map(|_| "run".to_owned())).collect::<Vec<_>>().join("; ")
}

fn ran(command: &str) -> String {
    shown("Bash", json!({ "command": command }))
}

#[test]
fn each_agents_edit_has_its_old_and_new_text() {
    for (tool, input) in [
        ("Edit", json!({"file_path": "a.rs", "old_string": "x", "new_string": "y"})),
        ("MultiEdit", json!({"file_path": "a.rs", "edits": [{"old_string": "x", "new_string": "y"}]})),
        ("replace", json!({"file_path": "a.rs", "old_string": "x", "new_string": "y", "instruction": "z"})),
        ("StrReplace", json!({"path": "a.rs", "old_string": "x", "new_string": "y"})),
        ("edit", json!({"path": "a.rs", "old_str": "x", "new_str": "y"})),
        ("replace_string_in_file", json!({"filePath": "a.rs", "oldString": "x", "newString": "y"})),
        (
            "multi_replace_string_in_file",
            json!({"replacements": [{"filePath": "a.rs", "oldString": "x", "newString": "y"}]}),
        ),
        ("apply_patch", json!("*** Begin Patch\r\n*** Update File: a.rs\r\n@@\r\n-x\r\n+y\r\n*** End Patch\r\n")),
        ("shell", json!({"command": ["apply_patch", "*** Begin Patch\n*** Update File: a.rs\n-x\n+y\n*** End Patch"]})),
    ] {
        assert_eq!(shown(tool, input), "edit a.rs [x] [y]", "{tool}");
    }
    for (tool, input) in [
        ("Write", json!({"file_path": "a.rs", "content": "y"})),
        ("NotebookEdit", json!({"notebook_path": "a.rs", "new_source": "y"})),
        ("create", json!({"path": "a.rs", "file_text": "y"})),
        ("insert_edit_into_file", json!({"filePath": "a.rs", "code": "y"})),
        (
            "Bash",
            json!({"command": "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.rs\n+y\n*** End Patch\nEOF\n"}),
        ),
    ] {
        assert_eq!(shown(tool, input), "edit a.rs [] [y]", "{tool}");
    }
    for tool in ["mcp__files__write_file", "Grep", "WebFetch"] {
        assert_eq!(step_of(tool, &json!({"path": "a.rs", "content": "y"})), None, "{tool}");
    }
}

#[test]
fn a_patch_is_an_edit_for_each_hunk() {
    let patch = "*** Begin Patch\n*** Update File: a.rs\n*** Move to: b.rs\n@@ fn a\n one\n\n-two\n+2\n@@\n-x\n*** End of File\n\
        *** Delete File: c.rs\n*** End Patch";
    assert_eq!(
        shown("apply_patch", json!({ "command": patch })),
        "edit a.rs [one\n\ntwo] [one\n\n2]; edit a.rs [x] []; edit c.rs [] []; edit b.rs [] []"
    );
}

#[test]
fn a_read_has_its_lines() {
    for (tool, input, read) in [
        ("Read", json!({"file_path": "a"}), "read a"),
        ("Read", json!({"file_path": "a", "offset": 40, "limit": "10"}), "read a 40-49"),
        ("Read", json!({"file_path": "a", "offset": 0, "limit": 10}), "read a 1-10"),
        ("read_file", json!({"file_path": "a", "start_line": 5, "end_line": 9}), "read a 5-9"),
        ("read_file", json!({"filePath": "a", "startLine": 5, "endLine": 9}), "read a 5-9"),
        ("str_replace_editor", json!({"command": "view", "path": "a", "view_range": [5, -1]}), "read a 5-2004"),
        ("read_many_files", json!({"include": ["a", "b"]}), "read a; read b"),
    ] {
        assert_eq!(shown(tool, input), read);
    }
    for (command, read) in [
        ("sed -n '10,20p;30p' a", "read a 10-20; read a 30-30"),
        ("ls && nl -ba 'my a' | sed -n 10,+2p", "read my a 10-12"),
        (
            "head a; head -n 3 b; cat c | head -4; tail -n +7 d; tail -n 7 e",
            "read a 1-10; read b 1-3; read c 1-4; read d 7-2006; read e",
        ),
        ("(cd docs; cat a) && cd src && cat b /c 2>/dev/null", "read docs/a; read src/b; read /c"),
        ("cat a | grep x | head -3", "read a"),
        (r"Get-Content src\a.rs -TotalCount 5", r"read src\a.rs 1-5"),
    ] {
        assert_eq!(ran(command), read, "{command}");
    }
}

#[test]
fn a_command_that_only_looks_is_no_step() {
    for command in [
        "ls -la 2>&1 | wc -l",
        "cd src && rg -n 'a > b; rm x' . >/dev/null",
        "git -C api --no-pager log --oneline | head -5; git status && git branch -a",
        "LC_ALL=C find . -name '*.rs' | xargs grep -l x # rm them later",
        "for f in $(git ls-files); do wc -l \"$f\"; done",
        "cargo --version",
    ] {
        assert_eq!(ran(command), "", "{command}");
    }
    for command in [
        "git tag v1",
        "git branch -D old",
        "ls && pip install orjson",
        "find . -name '*.pyc' -delete",
        "echo \"$(./deploy)\"",
        "./test",
        "git commit -m \"$(cat <<'EOF'\nSay \"a > b\", it's so\nEOF\n)\"",
        "python3 - <<EOF\ncat = a > b\nEOF",
    ] {
        assert_eq!(ran(command), "run", "{command}");
    }
}

#[test]
fn a_command_names_the_files_that_it_writes() {
    assert_eq!(
        ran("cd src && cat > a.py <<'EOF'\nit's; cat b\nEOF\ncat c"),
        "read src/c; edit src/a.py [] [it's; cat b\n]; run"
    );
    assert_eq!(ran("sed -i '' -e 's/a/b/' a b"), "edit a [] []; edit b [] []; run");
    assert_eq!(ran("perl -pi -e 's/a/b/' a"), "edit a [] []; run");
    assert_eq!(ran("echo x >> a; echo y | tee -a b"), "edit a [] []; edit b [] []; run");
}

#[test]
fn a_command_that_keeps_changing_folder_names_few_files() {
    let command = format!("{}cat {}", "cd a;".repeat(1500), "x ".repeat(100_000));
    assert_eq!(step_of("Bash", &json!({ "command": command })).unwrap().reads.len(), 200);
}

#[test]
fn fuzz_any_command_is_read_to_its_end() {
    let samples =
        ["(cd a; cat 'b c' | head -1) && sed -n 1,2p d", "cat > a <<'E'\né\nE\ngit commit -m \"$(cat <<E\nx\nE\n)\""];
    let pieces = "<<¦>¦$(¦)¦|¦;¦'¦\"¦\\¦\n¦é¦apply_patch ¦*** Add File: a¦@@";
    let read = |text: &str| step_of("Bash", &json!({ "command": text }));
    tacit_fuzz::Fuzzer { name: "command", samples: &samples, pieces, cases: 1500 }.run(read, |text, step| {
        assert!(step.iter().flat_map(Step::paths).all(|path| !path.is_empty()));
        assert!(step.iter().flat_map(|step| &step.command).all(|command| command == text.trim()));
        step.is_some()
    });
}
