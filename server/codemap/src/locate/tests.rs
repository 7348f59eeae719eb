//! Anchors through the refactors that people make.

use std::fs;

use tempfile::TempDir;

use super::*;
use crate::scratch::{commit, git, write};

const BODY: &str = "(items, rate):\n    net = sum(item.cents for item in items)\n    return net + round(net * rate)\n";

fn function(name: &str) -> String {
    format!("def {name}{BODY}")
}

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        git(scratch.path(), &["init", "-q"]);
        commit(scratch.path(), files, "Start");
        Self(scratch)
    }

    fn with<T>(&self, work: impl FnOnce(&Checkout) -> T) -> T {
        let sources = Sources::with_copies_in(self.0.path().join(".git/copies"));
        work(&Checkout::new(self.0.path(), Git::at(self.0.path()).as_ref(), &sources, &|| false))
    }

    fn pin(&self, anchor: &str) -> Anchor {
        self.with(|checkout| checkout.pin_to_keep(&anchor.parse().unwrap()).unwrap())
    }

    /// The lines that its diff takes out and puts in.
    fn changed_lines(&self, anchor: &Anchor) -> Vec<String> {
        let diff = self.with(|checkout| checkout.diff(anchor, &checkout.locate(anchor).unwrap()).unwrap());
        diff.lines().skip(2).filter(|line| line.starts_with(['-', '+'])).map(str::to_owned).collect()
    }

    /// The anchor's state and place once these files are written.
    fn after(&self, anchor: &Anchor, files: &[(&str, &str)]) -> String {
        write(self.0.path(), files);
        let found = self.with(|checkout| checkout.locate(anchor).unwrap());
        let twins: String = found.twins.iter().map(|twin| format!(" or {twin}")).collect();
        format!("{} {}{twins}", found.state, found.anchor())
    }
}

#[test]
fn a_symbol_is_followed_and_a_revert_heals_it() {
    let project = Project::new(&[("a.py", &function("total"))]);
    let anchor = project.pin("a.py#total");
    let edited = function("total").replace("round", "int");
    assert_eq!(project.after(&anchor, &[("a.py", &edited)]), "changed a.py#total");
    let diff = project.with(|checkout| checkout.diff(&anchor, &checkout.locate(&anchor).unwrap()).unwrap());
    assert!(diff.contains("-    return net + round(") && diff.contains("+    return net + int("), "{diff}");
    assert_eq!(project.after(&anchor, &[("a.py", &function("gross"))]), "moved a.py#gross");
    assert_eq!(project.after(&anchor, &[("a.py", &edited.replace("total", "gross"))]), "changed a.py#gross");
    assert_eq!(project.after(&anchor, &[("a.py", ""), ("b/c.py", &function("gross"))]), "moved b/c.py#gross");
    assert_eq!(project.after(&anchor, &[("b/c.py", &edited)]), "changed b/c.py#total");
    assert_eq!(project.after(&anchor, &[("b/c.py", "def total():\n    print('other')\n")]), "gone a.py#total");
    assert_eq!(project.after(&anchor, &[("a.py", &function("total"))]), "intact a.py#total");
}

#[test]
fn a_symbol_that_was_renamed_moved_and_edited_is_changed_by_one_line() {
    let project = Project::new(&[("a.py", &function("total")), ("b.py", &function("old").replace("sum", "max"))]);
    let anchor = project.pin("a.py#total");
    let edited = function("gross").replace("net + ", "net - ");
    assert_eq!(project.after(&anchor, &[("a.py", ""), ("c.py", &edited)]), "changed c.py#gross");
    let lines = ["-    return net + round(net * rate)", "+    return net - round(net * rate)"];
    assert_eq!(project.changed_lines(&anchor), lines);
    let touched = function("old").replace("sum", "max") + "x = 1\n";
    assert_eq!(project.after(&anchor, &[("b.py", &touched), ("c.py", "")]), "gone a.py#total");
}

#[test]
fn a_small_one_needs_its_callers_or_a_commit_to_vouch_for_it() {
    let small = |name: &str, rate: &str| format!("def {name}(x):\n    return round(x * {rate}, 2)\n");
    let project = Project::new(&[("a.py", &small("tax", "0.19")), ("use.py", "print(tax(3))\n")]);
    let anchor = project.pin("a.py#tax");
    assert_eq!(project.after(&anchor, &[("a.py", ""), ("b.py", &small("vat", "0.17"))]), "gone a.py#tax");
    assert_eq!(project.after(&anchor, &[("use.py", "print(vat(3))\n")]), "changed b.py#vat");
    commit(project.0.path(), &[("use.py", ""), ("b.py", &small("vat", "0.19"))], "Move");
    assert_eq!(project.after(&anchor, &[("b.py", &small("vat", "0.17"))]), "changed b.py#vat");
}

#[test]
fn code_that_was_anchored_before_any_commit_had_it_has_a_diff() {
    let project = Project::new(&[("a.py", &function("total"))]);
    let [first, second] = ["int", "abs"].map(|call| function("total").replace("round", call));
    for path in ["a.py", "new.py"] {
        write(project.0.path(), &[(path, &first)]);
        let anchors = ["#total", ":2-3", ""].map(|part| project.pin(&format!("{path}{part}")));
        write(project.0.path(), &[(path, &second)]);
        for anchor in &anchors {
            let lines = ["-    return net + int(net * rate)", "+    return net + abs(net * rate)"];
            assert_eq!(project.changed_lines(anchor), lines, "{anchor}");
        }
    }
}

#[test]
fn a_twin_is_never_taken_for_it() {
    let project = Project::new(&[("a.py", &(function("total") + &function("copy"))), ("b.py", &function("total"))]);
    let anchor = project.pin("a.py#total");
    let touched = function("total") + "x = 1\n";
    assert_eq!(project.after(&anchor, &[("a.py", &function("copy")), ("b.py", &touched)]), "gone a.py#total");
    let two = function("one") + &function("two");
    assert_eq!(project.after(&anchor, &[("c.py", &two)]), "gone a.py#total or c.py#one or c.py#two");
    assert_eq!(project.after(&anchor, &[("d.py", &function("total"))]), "moved d.py#total");
}

#[test]
fn an_overload_is_told_from_the_others_and_a_bare_name_is_all_of_them() {
    let (short, long) =
        ("int of(int a) { return a + 1; }\n", "int of(String text) { return parse(text.trim(), 10); }\n");
    let class = |members: &[&str]| format!("class A {{\n{}}}\n", members.concat());
    let project = Project::new(&[("A.java", &class(&[short, long]))]);
    let anchors = ["A.java#of:3", "A.java#of"].map(|anchor| project.pin(anchor));
    let edit = |from, to| long.replace(from, to);
    for (members, expected) in [
        ([long, short], ["intact A.java#A.of:2", "intact A.java#A.of"]),
        ([&short.replace('1', "2"), long], ["intact A.java#A.of:3", "changed A.java#A.of"]),
        ([&edit("text.trim(), 10", ""), short], ["changed A.java#A.of:2", "changed A.java#A.of"]),
        (
            [&short.replace("int a", "long a"), &edit("String", "Text")],
            ["changed A.java#A.of:3", "changed A.java#A.of"],
        ),
        ([short, &edit("of", "read")], ["moved A.java#A.read", "changed A.java#A.of"]),
        ([&short.replace("of", "to"), &edit("of", "to")], ["moved A.java#A.to:3", "moved A.java#A.to"]),
        ([&short.replace('1', "2"), ""], ["gone A.java#A.of", "changed A.java#A.of"]),
    ] {
        assert_eq!(anchors.each_ref().map(|anchor| project.after(anchor, &[("A.java", &class(&members))])), expected);
    }
}

#[test]
fn a_class_method_is_told_from_the_instance_method_with_its_head() {
    let (own, shared) =
        ("def call(env)\n  dup.run(env)\nend\n", "class << self\ndef call(env)\n  new.call(env)\nend\nend\n");
    let class = |members: &[&str]| format!("class A\n{}end\n", members.concat());
    let project = Project::new(&[("a.rb", &class(&[own, shared]))]);
    let anchor = project.pin("a.rb#call:3");
    for (members, expected) in [
        ([own, &shared.replace("new", "app")], "intact a.rb#A.call:2"),
        ([&own.replace("dup", "clone"), shared], "changed a.rb#A.call:2"),
        (["", shared], "gone a.rb#A.call"),
    ] {
        assert_eq!(project.after(&anchor, &[("a.rb", &class(&members))]), expected);
    }
}

#[test]
fn it_is_followed_without_its_commit_and_without_git() {
    let project = Project::new(&[("a.py", &function("total"))]);
    let anchor = Anchor { commit: Some("--output=x".into()), ..project.pin("a.py#total") };
    commit(project.0.path(), &[("a.py", ""), ("b.py", &function("gross"))], "Move");
    assert_eq!(project.after(&anchor, &[]), "moved b.py#gross");
    fs::rename(project.0.path().join(".git"), project.0.path().join(".hg")).unwrap();
    assert_eq!(project.after(&anchor, &[]), "moved b.py#gross");
}

#[test]
fn an_anchor_without_a_known_fingerprint_is_never_changed() {
    let project = Project::new(&[("a.py", &function("total")), ("a.kt", "fun total() = 1\n")]);
    let anchor = Anchor { fingerprint: Some("9:abc".into()), ..project.pin("a.py#total") };
    assert_eq!(project.after(&anchor, &[("a.py", "def total(): pass\n")]), "intact a.py#total");
    assert_eq!(project.after(&anchor, &[("a.py", ""), ("b.py", "def total(): pass\n")]), "moved b.py#total");
    let anchor = project.pin("a.kt#total");
    assert_eq!(project.after(&anchor, &[("a.kt", "fun total() = 2\n")]), "intact a.kt#total");
    assert_eq!(project.after(&anchor, &[("a.kt", "fun subtotal() = 2\n")]), "gone a.kt#total");
}

#[test]
fn lines_shift_change_move_and_go() {
    let project = Project::new(&[("a.py", &(function("total") + &function("copy")))]);
    let anchor = project.pin("a.py:5-6");
    let with = |second: &str| format!("import os\n{}{second}", function("total"));
    assert_eq!(project.after(&anchor, &[("a.py", &with(&function("copy")))]), "intact a.py:6-7");
    assert_eq!(
        project.after(&anchor, &[("a.py", &with(&function("copy").replace("round", "int")))]),
        "changed a.py:6-7"
    );
    assert_eq!(project.after(&anchor, &[("a.py", &with(""))]), "gone a.py");
    assert_eq!(project.after(&anchor, &[("b.py", &function("copy"))]), "moved b.py:2-3");
}

#[test]
fn files_and_folders_are_followed() {
    let project = Project::new(&[("pay/a.py", &function("total")), ("pay/b.py", "x = 1\n")]);
    let (file, folder, root) = (project.pin("pay/a.py"), project.pin("pay"), project.0.path());
    fs::rename(root.join("pay"), root.join("billing")).unwrap();
    assert_eq!([project.after(&file, &[]), project.after(&folder, &[])], ["moved billing/a.py", "moved billing"]);
    assert_eq!(project.after(&file, &[("billing/a.py", &(function("total") + "y = 2\n"))]), "changed billing/a.py");
    fs::remove_dir_all(root.join("billing")).unwrap();
    assert_eq!([project.after(&file, &[]), project.after(&folder, &[])], ["gone pay/a.py", "gone pay"]);
}

#[test]
fn a_renamed_folder_costs_no_search_for_each_anchor() {
    let project = Project::new(&[("README", "")]);
    let root = project.0.path();
    let made = |n: usize| {
        commit(root, &[(&format!("src/{n}/mod.py"), &function("total").replace("net *", &format!("{n} *")))], "Add");
        ["#total", ":2-3", ""].map(|part| project.pin(&format!("src/{n}/mod.py{part}")))
    };
    let anchors: Vec<Anchor> = (0..4).flat_map(made).collect();
    fs::rename(root.join("src"), root.join("lib")).unwrap();
    for step in [&["status"][..], &["add", "-A"], &["commit", "-qm", "Rename"]] {
        git(root, step);
        project.with(|checkout| {
            for anchor in &anchors {
                let found = checkout.locate(anchor).unwrap();
                assert_eq!(
                    (found.state, found.path.as_str()),
                    (AnchorState::Moved, &*anchor.path.as_str().replace("src", "lib"))
                );
            }
            assert_eq!(checkout.departures.lock().unwrap().len(), 1);
            assert!(checkout.changed.0.lock().unwrap().is_empty() && checkout.committed.0.lock().unwrap().is_empty());
        });
    }
}

#[test]
fn what_cannot_be_pinned_says_what_can() {
    let project = Project::new(&[("a.py", "class A:\n    def total(s): pass\nclass B:\n    def total(s): pass\n")]);
    let hint = |anchor: &str| project.with(|checkout| checkout.pin(&anchor.parse().unwrap()).unwrap_err().hint);
    assert_eq!(hint("a.py#total"), "Name one: A.total, B.total.");
    assert_eq!(hint("a.py#A.totl"), "Did you mean A.total, B.total?");
    assert_eq!(hint("a.py:3-9"), "Give lines within 1-4.");
}

#[test]
fn a_symbol_keeps_its_lines_while_a_syntax_error_hides_it() {
    let cases = [
        ("a.py", "", "z = foo(1,\n", "def total():\n    return 1\n", "\ndef next():\n    pass\n"),
        ("a.ts", "", "const z = foo(1,\n", "function total() {\n  return 1\n}\n", "let next = 2\n"),
        ("a.go", "package m\n", "var z = foo(1,\n", "func total() int {\n  return 1\n}\n", "var next = 2\n"),
        ("a.rs", "", "const Z: i32 = foo(1,\n", "fn total() -> i32 {\n  return 1\n}\n", "const NEXT: u8 = 2;\n"),
    ];
    for (path, top, error, total, rest) in cases {
        let project = Project::new(&[(path, &format!("{top}{total}{rest}"))]);
        let anchor = project.pin(&format!("{path}#total"));
        let first = top.lines().count() as u32 + 2;
        let lines = Some(Lines { first, last: first + total.lines().count() as u32 - 1 });
        for (total, state) in [(total.to_owned(), AnchorState::Intact), (total.replace('1', "5"), AnchorState::Changed)]
        {
            write(project.0.path(), &[(path, &format!("{top}{error}{total}{rest}"))]);
            let found = project.with(|checkout| checkout.locate(&anchor).unwrap());
            assert_eq!((found.state, found.lines), (state, lines), "{path}");
        }
        assert_eq!(project.changed_lines(&anchor).len(), 2, "{path}");
    }
}

#[test]
fn code_in_a_comment_of_a_broken_file_is_not_intact() {
    let total = "int total(void) {\n  return 1;\n}\n";
    let project = Project::new(&[("a.c", total)]);
    let anchor = project.pin("a.c#total");
    assert_eq!(project.after(&anchor, &[("a.c", &format!("/*\n{total}*/\nint z = (;\n"))]), "changed a.c#total");
}
