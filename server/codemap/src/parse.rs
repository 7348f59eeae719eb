//! One file's text with its syntax tree, symbols and references.

use std::{
    cell::RefCell,
    ops::{ControlFlow, Range},
    sync::OnceLock,
    time::{Duration, Instant},
};

use tacit_model::{Anchor, RelPath};
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::{Chunk, Language, Symbol, chunk, summary, tags::slice};

/// Real source parses at megabytes a second. What takes this long is noise in error recovery, and is read as plain text.
const PATIENCE: Duration = Duration::from_secs(10);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Any text parses: a file in no known language has no tree and no symbols, and broken code gives what can be read.
#[derive(Clone, Debug)]
pub struct ParsedFile {
    text: String,
    language: Option<&'static Language>,
    symbols: Vec<Symbol>,
    syntax: OnceLock<Syntax>,
}

#[derive(Clone, Debug)]
struct Syntax {
    tree: Option<Tree>,
    references: Vec<Range<usize>>,
}

impl ParsedFile {
    /// `path` only picks the language. `text` is decoded, as by `read_source`, or is an editor's buffer.
    pub fn parse(path: &RelPath, text: impl Into<String>) -> Self {
        let (text, language) = (text.into(), Language::of(path));
        let (symbols, syntax) = read(language, &text);
        Self { text, language, symbols, syntax: syntax.into() }
    }

    /// With the symbols that an earlier parse of this text gave. It is parsed again only if more is asked of it.
    pub fn with_symbols(path: &RelPath, text: impl Into<String>, symbols: Vec<Symbol>) -> Self {
        Self { text: text.into(), language: Language::of(path), symbols, syntax: OnceLock::new() }
    }

    fn syntax(&self) -> &Syntax {
        self.syntax.get_or_init(|| read(self.language, &self.text).1)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn language(&self) -> Option<&'static Language> {
        self.language
    }

    pub fn tree(&self) -> Option<&Tree> {
        self.syntax().tree.as_ref()
    }

    /// In the order of the text, each before those that it holds.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The node that spans `symbol.bytes`.
    pub fn node(&self, symbol: &Symbol) -> Option<Node<'_>> {
        self.tree()?.root_node().descendant_for_byte_range(symbol.bytes.start, symbol.bytes.end)
    }

    /// The symbols with exactly this name (dotted, or with `::`), else those whose name ends with it. A class stands
    /// for its constructors.
    pub fn find(&self, name: &str) -> Vec<&Symbol> {
        let name = Anchor::dotted(name);
        let all: Vec<_> = self.symbols.iter().filter(|symbol| symbol.answers_to(&name)).collect();
        let has_exact = all.iter().any(|symbol| symbol.name == name);
        let is_meant = |symbol: &&Symbol| match has_exact {
            true => symbol.name == name,
            false => !all.iter().any(|class| Symbol::constructs(&symbol.name, &class.name)),
        };
        all.iter().copied().filter(is_meant).collect()
    }

    /// The innermost symbol that holds this byte, in its definition or in the comments above it.
    pub fn symbol_at(&self, byte: usize) -> Option<&Symbol> {
        self.symbols.iter().rfind(|symbol| (symbol.lead..symbol.bytes.end).contains(&byte))
    }

    /// The names that the file calls, imports or uses as types: sorted, each once.
    pub fn references(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.syntax().references.iter().map(|range| slice(&self.text, range.clone())).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// All of the text but for blank lines, in order, cut between symbols where there are any.
    pub fn chunks(&self) -> Vec<Chunk> {
        chunk::chunks(&self.text, &self.symbols)
    }

    /// One sentence: the file's opening comment, else what it defines. Empty if it has neither.
    pub fn summary(&self) -> String {
        summary::of(self)
    }
}

fn read(language: Option<&Language>, text: &str) -> (Vec<Symbol>, Syntax) {
    let tree = language.and_then(|language| tree_of(language, text));
    let tags =
        |(language, tree): (&Language, &Tree)| Some(language.tags().ok()?.read(language, tree.root_node(), text));
    let (symbols, references) = language.zip(tree.as_ref()).and_then(tags).unwrap_or_default();
    (symbols, Syntax { tree, references })
}

fn tree_of(language: &Language, text: &str) -> Option<Tree> {
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&language.grammar()).ok()?;
        let started = Instant::now();
        let mut watch = |_: &ParseState| {
            if started.elapsed() < PATIENCE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut watch);
        parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(path: &str, text: &str) -> ParsedFile {
        ParsedFile::parse(&path.parse().unwrap(), text)
    }

    #[test]
    fn an_exact_name_wins_over_a_partial_one() {
        let file = parsed("a.rs", "fn total() {}\nimpl Invoice { fn total() {} fn tax() {} }\n");
        let names = |name| file.find(name).iter().map(|symbol| symbol.name.as_str()).collect::<Vec<_>>();
        assert_eq!(names("total"), ["total"]);
        assert_eq!(names("Invoice::total"), ["Invoice.total"]);
        assert_eq!(names("tax"), ["Invoice.tax"]);
        assert!(names("otal").is_empty());
    }

    #[test]
    fn a_symbol_owns_the_comments_directly_above_it() {
        let text = "// Apart.\n\nconst A: u8 = 1; // Of A.\n/// Café.\n#[inline]\nfn b() {}\n";
        let file = parsed("a.rs", text);
        assert!(text[file.find("A")[0].lead..].starts_with("const"));
        assert!(text[file.find("b")[0].lead..].starts_with("/// Café."));
        assert_eq!(file.symbol_at(text.find("inline").unwrap()).unwrap().name, "b");
        assert_eq!(file.symbol_at(0), None);
    }

    #[test]
    fn broken_code_keeps_the_symbols_that_can_be_read() {
        let file = parsed("a.py", "class A:\n    def fine(self):\n        return 1\n\nx = (((\n");
        assert_eq!(file.find("fine")[0].parent, Some(0));
    }

    #[test]
    fn deep_nesting_is_cut_off() {
        let file = parsed("a.rs", &format!("{}{}", "mod a {".repeat(3000), "}".repeat(3000)));
        assert_eq!(file.symbols().len(), 16);
    }
}
