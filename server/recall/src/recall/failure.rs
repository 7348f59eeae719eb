//! Turns a failed command into the searches that would find a note on it.

use tacit_text::{clip, one_line, printable};

/// Enough for a program and its main arguments. More would outweigh the error.
const COMMAND_CHARS: usize = 80;

const ERROR_CHARS: usize = 300;

/// Of a long output, only this many lines at each end are looked at.
const EDGE_LINES: usize = 300;

const ERROR_WORDS: [&str; 14] = [
    "error",
    "fail",
    "fatal",
    "panic",
    "exception",
    "denied",
    "refused",
    "not found",
    "no such",
    "cannot",
    "could not",
    "unable",
    "timed out",
    "missing",
];

/// The first error is usually the cause, and the last the verdict. A silent failure, as of `grep`, has no searches.
pub(super) fn searches(command: &str, output: &str) -> Vec<String> {
    let lines: Vec<&str> = output.lines().filter(|line| line.contains(char::is_alphabetic)).collect();
    let at_edges = lines.iter().enumerate().filter(|(n, _)| *n < EDGE_LINES || n + EDGE_LINES >= lines.len());
    let is_error = |line: &&str| {
        let line = line.to_lowercase();
        ERROR_WORDS.iter().any(|word| line.contains(word))
    };
    let errors: Vec<&str> = at_edges.map(|(_, line)| *line).filter(is_error).collect();
    let Some(last) = errors.last().or(lines.last()) else { return Vec::new() };
    let tidy = |text: &str, most| clip(&one_line(&printable(&without_colours(text))), most);
    let (first, last) = (tidy(errors.first().unwrap_or(last), ERROR_CHARS), tidy(last, ERROR_CHARS));
    let mut searches = vec![first, last.clone(), format!("{} fails: {last}", tidy(command, COMMAND_CHARS))];
    searches.dedup();
    searches
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let start = pieces.next().into_iter();
    start.chain(pieces.map(|piece| piece.split_once(char::is_alphabetic).map_or("", |(_, rest)| rest))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_searched_by_its_first_and_last_error() {
        let output = "   Compiling shop\n\u{1b}[31merror\u{1b}[0m: linker `cc` not found\nnote: more\nerror: could not compile\n";
        let last = "error: could not compile";
        assert_eq!(
            searches("cargo build", output),
            ["error: linker `cc` not found", last, &format!("cargo build fails: {last}")]
        );
        assert_eq!(searches("grep -q x a.txt", "\n"), [""; 0]);
    }
}
