//! The manual says what the program does.

use std::{fs, path::Path};

use regex::Regex;

use crate::harness::{Checkout, files_below, repository};

fn page(path: &Path) -> String {
    tacit_text::decode_utf8(&fs::read(repository().join(path)).unwrap()).replace("\r\n", "\n")
}

#[test]
fn the_page_of_commands_is_current() {
    let printed = Checkout::lexical(&[]).text(&["markdown-help"]);
    assert!(page(Path::new("docs/commands.md")) == printed, "docs/commands.md is out of date: run scripts/generate");
}

#[test]
fn each_link_leads_to_a_file_and_its_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let code = Regex::new(r"(?s)```.*?```|`[^`\n]*`").unwrap();
    let slug = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    let tops = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|name| repository().join(name));
    let pages = files_below(&repository().join("docs")).into_iter().chain(tops);
    let (mut dead, mut seen) = (Vec::new(), 0);
    for path in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        for found in link.captures_iter(&code.replace_all(&page(&path), "")) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has = |wanted: &str| page(&target).lines().any(|line| line.starts_with('#') && slug(line) == wanted);
            if !target.exists() || found.get(2).is_some_and(|heading| !has(heading.as_str())) {
                dead.push(format!("{}: {}", path.display(), &found[0]));
            }
            seen += 1;
        }
    }
    assert!(dead.is_empty() && seen > 50, "of {seen} links:\n{}", dead.join("\n"));
}

/// Runs each `$` line of the `console` blocks. What follows one must be in its output, with `...` for any text.
/// The tutorial works in a clone of this repository. Here it gets some notes and the one crate that it touches, with
/// no history, since the tests may run in a shallow clone or in none.
#[cfg(unix)]
#[test]
fn the_tutorial_runs_as_written() {
    let (clone, tutorial) = (Checkout::new(&[]), page(Path::new("docs/tutorial.md")));
    // A debug build is slow to embed, so of the notes come only those that the steps could find.
    let is_near =
        |note: &std::path::PathBuf| ["server/disk", "Windows", "lock"].iter().any(|word| page(note).contains(word));
    let notes = files_below(&repository().join(".tacit/memories")).into_iter().filter(is_near);
    for file in notes.chain(files_below(&repository().join("server/disk"))) {
        clone.write(file.strip_prefix(repository()).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    clone.commit("Copy");
    let programs = Path::new(env!("CARGO_BIN_EXE_tacit")).parent().unwrap();
    let clone = clone.with("PATH", &format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));

    let blocks = tutorial.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let steps: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.len() > 8);
    let mut id = String::new();
    for step in steps {
        let step = step.replace("\\\n", "");
        let (command, expected) = step.split_once('\n').unwrap_or((&step, ""));
        let ran = clone.program("sh").args(["-c", &format!("exec 2>&1; {}", command.replace("ID", &id))]).output();
        let ran = ran.unwrap();
        let printed = String::from_utf8_lossy(&ran.stdout);
        if let Some(line) = printed.lines().find(|line| line.starts_with("Kept ")) {
            line.rsplit(' ').next().unwrap().clone_into(&mut id);
        }
        let mut rest = &*printed;
        for part in expected.replace("ID", &id).lines().flat_map(|line| line.split("...")).map(str::trim) {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{command} did not print {part:?}:\n{printed}")).1;
        }
        let finds_a_problem = expected.contains("1 problem");
        assert_eq!(ran.status.code(), Some(finds_a_problem.into()), "{command}:\n{printed}");
    }
}
