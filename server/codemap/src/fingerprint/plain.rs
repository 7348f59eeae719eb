//! The tokens of a file in a language that has no grammar here.

use tacit_model::Lines;

use super::{CLOSE, OPEN, Token};

const HASH_COMMENTS: [&str; 10] = ["yml", "yaml", "toml", "sh", "bash", "tf", "ini", "cfg", "conf", "mk"];
const SLASH_COMMENTS: [&str; 9] = ["kt", "kts", "swift", "scala", "dart", "proto", "jsonc", "zig", "scss"];
const DASH_COMMENTS: [&str; 3] = ["sql", "lua", "hs"];

pub(super) fn tokens(extension: &str, text: &str) -> Vec<Token> {
    let comments = [(&HASH_COMMENTS[..], "#"), (&SLASH_COMMENTS[..], "//"), (&DASH_COMMENTS[..], "--")];
    let comment = comments.iter().find(|(extensions, _)| extensions.contains(&extension)).map(|(_, mark)| *mark);
    let (mut tokens, mut indents) = (Vec::<Token>::new(), vec![0]);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.trim_start();
        if code.is_empty() || comment.is_some_and(|mark| code.starts_with(mark)) {
            continue;
        }
        let mut push = |text: &str| {
            if matches!(text, ")" | "]" | "}") {
                tokens.pop_if(|last| last.text == ",");
            }
            let lines = Lines { first: number, last: number };
            tokens.push(Token { text: text.replace('\'', "\""), byte: 0, lines, imported: false });
        };
        // Depth matters in YAML, though the width of a step does not.
        if matches!(extension, "yml" | "yaml") {
            let indent = line.len() - code.len();
            while indents.pop_if(|open| *open > indent).is_some() {
                push(CLOSE);
            }
            if indents.last().is_some_and(|open| *open < indent) {
                indents.push(indent);
                push(OPEN);
            }
        }
        let mut rest = code;
        while !rest.is_empty() {
            let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(rest.ceil_char_boundary(1)));
            push(token);
            rest = after.trim_start();
        }
    }
    tokens
}
