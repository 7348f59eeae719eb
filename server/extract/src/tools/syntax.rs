//! Splits a command line into simple commands. It knows quotes, redirections and heredocs, and expands nothing.

/// No real command line comes near this.
const MOST_PIECES: usize = 5000;
/// What a backslash escapes. Before anything else it is part of a path on Windows.
const ESCAPED: &str = " \t\"'\\$`;&|<>()#";

#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    Command(Simple),
    /// The start of a subshell or a substitution, and its end.
    Open,
    Close,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Simple {
    pub words: Vec<String>,
    /// Whether its input is the output of the one before.
    pub is_piped: bool,
    /// The files that its output goes to, each with whether it is added at the end.
    pub outputs: Vec<(String, bool)>,
    pub heredoc: Option<String>,
    /// Whether one of its words runs a command of its own.
    pub substitutes: bool,
}

pub fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || ESCAPED.contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

pub fn pieces(line: &str) -> Vec<Piece> {
    let mut reader = Reader { rest: line, pieces: Vec::new(), current: Simple::default(), heredocs: Vec::new() };
    while reader.pieces.len() < MOST_PIECES && reader.advance() {}
    reader.end_command(false);
    reader.pieces
}

struct Reader<'a> {
    rest: &'a str,
    pieces: Vec<Piece>,
    current: Simple,
    /// Those whose text starts on the next line: the place of the command, and the word that ends the text.
    heredocs: Vec<(usize, String)>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, starts: &[&str]) -> bool {
        starts.iter().find_map(|start| self.rest.strip_prefix(start)).map(|rest| self.rest = rest).is_some()
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Reads one word or operator, and says whether there was one.
    fn advance(&mut self) -> bool {
        while self.take(&[" ", "\t", "\r", "\\\n", "\\\r\n"]) {}
        if self.rest.is_empty() {
            return false;
        } else if self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        } else if self.take(&["2>&", "1>&", ">&", "2>>", "2>", "<<<"]) {
            self.word();
        } else if self.take(&["<<-", "<<"]) {
            let end = self.word();
            self.heredocs.push((self.pieces.len(), end));
        } else if self.take(&["&>>", "1>>", ">>"]) {
            let file = self.word();
            self.current.outputs.push((file, true));
        } else if self.take(&["&>", "1>", ">|", ">"]) {
            let file = self.word();
            self.current.outputs.push((file, false));
        } else if self.take(&["$(", "<(", "("]) {
            self.end_command(false);
            self.pieces.push(Piece::Open);
        } else if self.take(&[")"]) {
            self.end_command(false);
            self.pieces.push(Piece::Close);
        } else if self.take(&["&&", "||", ";", "&"]) {
            self.end_command(false);
        } else if self.take(&["|&", "|"]) {
            self.end_command(true);
        } else if self.take(&["\n"]) {
            self.end_line();
        } else if !self.take(&["<"]) {
            let word = self.word();
            self.current.words.push(word);
        }
        true
    }

    fn end_command(&mut self, pipes: bool) {
        let done = std::mem::replace(&mut self.current, Simple { is_piped: pipes, ..Simple::default() });
        if !(done.words.is_empty() && done.outputs.is_empty()) {
            self.pieces.push(Piece::Command(done));
        }
    }

    fn end_line(&mut self) {
        // A pipe may go on in the next line.
        self.end_command(self.current.is_piped && self.current.words.is_empty());
        for (place, end) in std::mem::take(&mut self.heredocs) {
            let text = self.lines_until(&end);
            if let Some(Piece::Command(command)) = self.pieces.get_mut(place) {
                command.heredoc = Some(text.to_owned());
            }
        }
    }

    fn lines_until(&mut self, end: &str) -> &'a str {
        let (all, mut length) = (self.rest, 0);
        for line in all.split_inclusive('\n') {
            self.rest = &self.rest[line.len()..];
            if line.trim() == end {
                break;
            }
            length += line.len();
        }
        &all[..length]
    }

    fn word(&mut self) -> String {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let (mut word, mut quote) = (String::new(), None);
        let ends_word = |rest: &str| rest.starts_with(|c| " \t\r\n;&|<>()".contains(c)) || rest.starts_with("$(");
        while (quote.is_some() || !ends_word(self.rest))
            && let Some(c) = self.next_char()
        {
            match (quote, c) {
                (Some(open), _) if c == open => quote = None,
                (Some('\''), _) => word.push(c),
                (None, '\'' | '"') => quote = Some(c),
                (_, '\\') if self.take(&["\n"]) => {}
                (_, '\\') if self.rest.starts_with(|c| ESCAPED.contains(c)) => word.extend(self.next_char()),
                // How agents pass a commit message, whose own quotes end nothing.
                (_, '$') if self.take(&["(cat <<-", "(cat <<"]) => {
                    let (end, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                    self.rest = rest;
                    word.push_str(self.lines_until(end.trim().trim_matches(['\'', '"'])));
                }
                _ => {
                    self.current.substitutes |= c == '`' || c == '$' && self.rest.starts_with('(');
                    word.push(c);
                }
            }
        }
        word
    }
}
