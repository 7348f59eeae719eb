//! Reads the hunks of `apply_patch` and of a unified diff as edits.

use tacit_model::FileEdit;

const HEADERS: [&str; 4] = ["*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: "];
const MOVE: &str = HEADERS[3];

/// One edit for each hunk, with its context on both sides. A file with no hunk is only named.
pub fn edits(patch: &str) -> Vec<FileEdit> {
    let mut files: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut moved_to = Vec::new();
    for line in patch.lines() {
        match HEADERS.iter().find_map(|header| Some((*header, line.strip_prefix(header)?.trim()))) {
            Some((MOVE, path)) => moved_to.push((path, Vec::new())),
            Some((_, path)) => files.push((path, Vec::new())),
            None => files.last_mut().into_iter().for_each(|(_, lines)| lines.push(line)),
        }
    }
    files
        .into_iter()
        .chain(moved_to)
        .filter(|(path, _)| !path.is_empty())
        .flat_map(|(path, lines)| hunks(path, &lines))
        .collect()
}

/// For the diff of one file.
pub fn edits_in_diff(path: &str, diff: &str) -> Vec<FileEdit> {
    hunks(path, &diff.lines().skip_while(|line| !line.starts_with("@@")).collect::<Vec<_>>())
}

/// Each edit repeats its path, so a real patch's hunks are far fewer and a real path far shorter.
const MOST_HUNKS: usize = 500;
const LONGEST_PATH: usize = 4096;

fn hunks(path: &str, lines: &[&str]) -> Vec<FileEdit> {
    if path.len() > LONGEST_PATH {
        return Vec::new();
    }
    let edit = |hunk: &[&str]| {
        let side = |sign: char| {
            // An empty line of context may have lost its space.
            let kept = hunk.iter().filter_map(|line| line.strip_prefix([' ', sign]).or(line.is_empty().then_some("")));
            kept.collect::<Vec<_>>().join("\n").trim_end_matches('\n').to_owned()
        };
        FileEdit { path: path.to_owned(), old: side('-'), new: side('+') }
    };
    let all = lines.split(|line| line.starts_with("@@")).map(edit);
    let changed: Vec<FileEdit> = all.filter(|edit| edit.old != edit.new).take(MOST_HUNKS).collect();
    if changed.is_empty() { vec![edit(&[])] } else { changed }
}
