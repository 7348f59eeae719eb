//! History of small, real repositories.

use std::{fs, path::Path};

use tacit_disk::Git;
use tempfile::TempDir;

use super::*;
use crate::scratch::{commit, git};

const REASON: &str = "\n\nThe gateway forgets a payment after a minute, so longer waits charged twice.";

fn source(delay: &str) -> String {
    format!("def retry_delay(attempt):\n    return {delay}\n\n\ndef other():\n    return 0\n")
}

fn capped() -> TempDir {
    let scratch = tempfile::tempdir().unwrap();
    git(scratch.path(), &["init", "-qb", "main"]);
    commit(scratch.path(), &[("a.py", &source("1"))], "Start");
    commit(
        scratch.path(),
        &[("a.py", &source("min(longest_pause_in_seconds,2**attempt)"))],
        &format!("Cap it{REASON}"),
    );
    scratch
}

fn history(folder: &Path, path: &str, lines: Option<&str>) -> History {
    let text = fs::read_to_string(folder.join(path)).unwrap();
    let part = lines.map(|lines| Part { text: &text, lines: lines.parse().unwrap(), name: None, prose: &[] });
    Past { git: &Git::at(folder).unwrap(), stop: &|| false, gap: &Default::default() }
        .history(&path.parse().unwrap(), part)
}

fn subjects(folder: &Path, path: &str, lines: &str) -> Vec<String> {
    history(folder, path, Some(lines)).commits.into_iter().map(|commit| commit.subject).collect()
}

#[test]
fn formatting_bulk_and_listed_commits_are_left_out() {
    let scratch = capped();
    let root = scratch.path();
    commit(root, &[("a.py", &source("min(longest_pause_in_seconds, 2 ** attempt,)"))], &format!("New look{REASON}"));
    let listed = commit(root, &[("a.py", &source("min(longest_pause_in_seconds, 2.0 ** attempt)"))], "Floats");
    commit(root, &[(".git-blame-ignore-revs", &format!("# floats\r\n{}\r\n", &listed[..10]))], "List it");
    (0..BULK_FILES).for_each(|n| fs::write(root.join(format!("{n}.txt")), "x").unwrap());
    commit(root, &[("a.py", &source("m.min(longest_pause_in_seconds, 2.0 ** attempt)"))], &format!("Prefix{REASON}"));
    assert_eq!(subjects(root, "a.py", "1-2"), ["Cap it", "Start"]);
    assert_eq!(subjects(root, "a.py", "5-6"), ["Start"]);
}

#[test]
fn code_is_followed_through_renames_moves_and_uncommitted_edits() {
    let scratch = capped();
    let root = scratch.path();
    git(root, &["mv", "a.py", "b.py"]);
    assert_eq!(subjects(root, "b.py", "1-2")[0], "Cap it");
    commit(root, &[], "Rename");
    assert!(history(root, "b.py", None).commits.iter().any(|commit| commit.subject == "Cap it" && commit.explains));
    let text = fs::read_to_string(root.join("b.py")).unwrap();
    let (moved, stays) = text.split_once("\n\n\n").unwrap();
    commit(root, &[("b.py", stays), ("c.py", &format!("{moved}\n"))], &format!("Split{REASON}"));
    fs::write(root.join("c.py"), format!("def fresh():\n    pass\n{moved}\n")).unwrap();
    assert_eq!(subjects(root, "c.py", "3-4"), ["Cap it", "Start"]);
    assert_eq!(subjects(root, "c.py", "1-2"), [""; 0]);
}

#[test]
fn a_revert_stands_for_what_it_took_back_and_a_merge_lends_its_link() {
    let scratch = capped();
    let root = scratch.path();
    commit(root, &[("a.py", &source("min(longest_pause_in_seconds,3**attempt)"))], &format!("Triple it{REASON}"));
    git(root, &["checkout", "-qb", "side"]);
    git(root, &["revert", "--no-edit", "HEAD"]);
    git(root, &["checkout", "-q", "main"]);
    git(root, &["merge", "-q", "--no-ff", "side", "-m", "Merge pull request #8 from side"]);
    let commits = history(root, "a.py", Some("1-2")).commits;
    let shown: Vec<_> = commits.iter().map(|commit| (commit.subject.as_str(), commit.links.len())).collect();
    assert_eq!(shown, [("Revert \"Triple it\"", 1), ("Cap it", 0), ("Triple it", 0), ("Start", 0)]);
    assert_eq!(commits[2].fate, Fate::Reverted(commits[0].id.clone()));
}

#[test]
fn a_decision_whose_lines_were_removed_is_kept_and_marked() {
    let scratch = capped();
    let plain = commit(scratch.path(), &[("a.py", &source("attempt"))], "Simplify");
    let commits = history(scratch.path(), "a.py", Some("1-2")).commits;
    assert_eq!((commits[0].subject.as_str(), &commits[0].fate), ("Cap it", &Fate::Removed(Some(plain))));
    assert_eq!(subjects(scratch.path(), "a.py", "5-6"), ["Start"]);
}

#[test]
fn a_short_line_is_followed_there_and_back_whatever_the_moves_say() {
    let scratch = capped();
    let (root, limit) = (scratch.path(), "MAX_STEPS = 5\n");
    commit(root, &[("b.py", &format!("import os\n{limit}")), ("c d.py", "import sys\n")], &format!("Limit{REASON}"));
    commit(root, &[("b.py", "import os\n"), ("c d.py", &format!("import sys\n{limit}"))], &format!("Umzug{REASON}"));
    commit(root, &[("b.py", &format!("{limit}import os\n")), ("c d.py", "import sys\n")], &format!("Zurück{REASON}"));
    assert_eq!(subjects(root, "b.py", "1"), ["Limit"]);

    let part = Part { text: &format!("{limit}import os\n"), lines: "1".parse().unwrap(), name: None, prose: &[] };
    let past = Past { git: &Git::at(root).unwrap(), stop: &|| false, gap: &Default::default() };
    let fates = past.story(&"b.py".parse().unwrap(), Some(part)).commits.into_iter().map(|commit| commit.fate);
    let moved = |from: &str| Fate::Moved(from.parse().unwrap());
    assert_eq!(fates.collect::<Vec<_>>(), [Fate::Stands, moved("b.py"), moved("c d.py")]);
}

#[test]
fn a_value_keeps_its_reason_when_its_line_is_wrapped_or_rewritten() {
    let scratch = capped();
    let root = scratch.path();
    let send = |call: &str, message: &str| commit(root, &[("b.py", &format!("def send(url):\n    {call}\n"))], message);
    send("go(url, headers, cookies, status=302)", "Send");
    send("go(url, headers, cookies, status=307)", "Use 307\n\nA browser would otherwise turn the POST into a GET.");
    send("go(\n url,\n headers,\n cookies,\n status=307,\n task=None,\n)", &format!("Take a task{REASON}"));
    assert_eq!(subjects(root, "b.py", "6")[0], "Use 307");
    send("go(\n url,\n headers,\n cookies,\n code=int(307),\n task=None,\n)", "Drop the old client");
    assert_eq!(subjects(root, "b.py", "6")[0], "Use 307");
}

#[test]
fn a_git_that_is_stopped_says_so() {
    let scratch = capped();
    let past = Past { git: &Git::at(scratch.path()).unwrap(), stop: &|| true, gap: &Default::default() };
    assert_eq!(past.history(&"a.py".parse().unwrap(), None).gap, Some(Gap::OutOfTime));
}

#[test]
fn a_shallow_clones_first_commit_explains_nothing() {
    let (scratch, clone) = (capped(), tempfile::tempdir().unwrap());
    git(clone.path(), &["clone", "-q", "--depth=1", "--no-local", scratch.path().to_str().unwrap(), "."]);
    assert_eq!(history(clone.path(), "a.py", Some("5-6")), History { commits: vec![], gap: Some(Gap::Shallow) });
}

#[test]
fn a_line_does_not_inherit_the_reasons_of_its_neighbours() {
    let scratch = capped();
    let limits = |lines: &str, message: &str| commit(scratch.path(), &[("b.py", lines)], message);
    limits("WIDTH = 80\nDEPTH = 3\nHEIGHT = 20\n", "Sizes");
    limits("WIDTH = 80\nDEPTH = 4\nHEIGHT = 20\n", &format!("Go deeper{REASON}"));
    limits("WIDTH: int = 80\nDEPTH: int = 4\nHEIGHT: int = 20\n", "Declare them");
    assert_eq!(subjects(scratch.path(), "b.py", "2")[0], "Go deeper");
    assert!(!subjects(scratch.path(), "b.py", "1").contains(&"Go deeper".to_owned()));
}
