//! Finds the paths and symbols that Markdown prose names. Whether they exist is for the caller to find out.

use serde::{Deserialize, Serialize};
use std::{ops::Range, sync::LazyLock};

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;
use tacit_model::{Anchor, RelPath};

/// With one of these after its dot, a name is a file's and not a member's.
const EXTENSIONS: &str = "adoc bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cxx dart erl ex exs go \
    gradle graphql h hpp hs html ini java js json jsonc jsonl jsx kt kts lock lua md mdc mdx mjs mk mts nix php proto ps1 \
    py pyi rb rs rst scala scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml zig";
const SHELLS: [&str; 5] = ["bash", "sh", "shell", "zsh", "console"];
/// Each mention has a copy of its heading.
const SECTION_CHARS: usize = 200;

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern")
}

static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        // PHP's namespace or variable, or Go's receiver.
        r"(?-u)^\\?(?<name>(?:(?:[A-Z]\w*\\)+|\$\w+->|(?:\w+\.)?\(\*?\w+\)\.)?",
        r"[A-Za-z_]\w*(?:(?:\.|::\$?|#|->)[A-Za-z_]\w*)*)(?:<[\w, ]*>)?(?<mark>[!?]?)(?:\([ -~]*\))?$"
    ))
});
static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)\b(e\.g|eg|examples?|for instance|such as|like|imagine|suppose|if|unless|when present|optional(ly)?|would",
        r"|could|might|not|never|no|don(?u:['’])t|avoid|bad|wrong|creat(e[sd]?|ing)|generat(e[sd]?|ing)",
        r"|writ(es?|ten) (to|in)|outputs?|produces?|new|planned|future|todo|nam(ed?|ing)|called|conventions?",
        r"|upstream|external|repos?|repository)\b"
    ))
});
static PAST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)\b(remov(e[sd]?|ing|al)|delet(e[sd]?|ing)|drop(s|ped)?|renam(e[sd]?|ing)|mov(e[sd]?|ing)|split",
        r"|replac(e[sd]?|ing)|deprecat(e[sd]?|ing)|retired?|former(ly)?|previous(ly)?|old|legacy|obsolete|was|were",
        r"|used to|no longer|instead of|rather than|in favou?r of|migrat(e[sd]?|ing))\b"
    ))
});

/// Why a sentence may name a thing that does not exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hedge {
    #[default]
    None,
    /// It gives an example, forbids, plans or speaks of another repository.
    Loose,
    /// It looks back, or does away with the thing.
    Past,
}

impl Hedge {
    fn of(sentence: &str) -> Self {
        match () {
            _ if PAST.is_match(sentence) => Self::Past,
            _ if LOOSE.is_match(sentence) => Self::Loose,
            _ => Self::None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Named {
    /// As written, so relative to the top of the project, to the text's own folder or to one that it talks about.
    Path { path: String, symbol: Option<String> },
    /// Dotted, and with the `!` or `?` that it was written with.
    Symbol(String),
}

/// How a name is set off from the text around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Code,
    Link,
    /// An argument of a command.
    Command,
    Bare,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    pub named: Named,
    pub form: Form,
    /// From 1.
    pub line: u32,
    pub hedge: Hedge,
    /// The last heading of the top two levels, in lower case.
    pub section: String,
}

/// One paragraph, list item or table row, gathered so that each name can be judged by its sentence.
#[derive(Default)]
struct Block {
    /// With each name as `_`, so that a name's own words do not hedge.
    prose: String,
    /// Each name with its place in `prose` and in the whole text.
    names: Vec<(Named, Form, usize, usize)>,
}

impl Block {
    fn add(&mut self, named: Option<Named>, form: Form, offset: usize) {
        self.names.extend(named.map(|named| (named, form, self.prose.len(), offset)));
        self.prose.push('_');
    }

    fn add_command(&mut self, command: &str, offset: usize) {
        for (at, word) in words(command).filter(|(_, word)| word.contains('/')) {
            self.add(path(word.trim_matches(['"', '\'', ';'])), Form::Command, offset + at);
        }
    }

    fn add_text(&mut self, text: &str, offset: usize) {
        let mut done = 0;
        for (at, word) in words(text) {
            let start = word.trim_start_matches(['(', '"', '\'', '“', '‘', '@']);
            let name =
                start.trim_end_matches(['.', ',', ';', ':', '!', '?', '"', '\'', '”', '’']).trim_end_matches("'s");
            let name = if name.contains('(') { name } else { name.trim_end_matches(')') };
            let file = path(name).filter(|_| has_extension(Anchor::split(name).0) || name.ends_with('/'));
            if let Some(named) = file.or_else(|| symbol(name).filter(|_| is_distinctive(name))) {
                let at = at + word.len() - start.len();
                self.prose.push_str(&text[done..at]);
                self.add(Some(named), Form::Bare, offset + at);
                done = at + name.len();
            }
        }
        self.prose.push_str(&text[done..]);
    }

    /// Where each sentence ends, and how it hedges.
    fn sentences(&self) -> Vec<(usize, Hedge)> {
        let is_end = |end: &usize| !["e.g", "i.e"].iter().any(|short| self.prose[..*end].ends_with(short));
        let ends = self.prose.match_indices(". ").map(|(end, _)| end).filter(is_end).chain([self.prose.len()]);
        ends.scan(0, |start, end| Some((end, Hedge::of(&self.prose[std::mem::replace(start, end)..end])))).collect()
    }
}

/// In the order of the text. Code blocks name nothing, but for the paths in shell commands.
pub fn mentions(markdown: &str) -> Vec<Mention> {
    let line_ends: Vec<usize> = markdown.match_indices('\n').map(|(at, _)| at).collect();
    let (mut found, mut block) = (Vec::new(), Block::default());
    let (mut section, mut heading_hedge, mut lead_hedge) = (String::new(), Hedge::None, Hedge::None);
    let (mut fence, mut in_web_link, mut label_start, mut list_depth) = (None, false, 0, 0);
    // The parser cuts text at each mark that might have been emphasis, as in `_private`.
    let mut run: Option<Range<usize>> = None;
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        if matches!(event, Event::Text(_)) && fence.is_none() && !in_web_link {
            run = Some(run.map_or(range.start, |run| run.start)..range.end);
            continue;
        }
        if let Some(run) = run.take() {
            block.add_text(&markdown[run.clone()], run.start);
        }
        match &event {
            Event::Text(_) if fence == Some(true) => block.add_command(&markdown[range.clone()], range.start),
            Event::Code(code) if !in_web_link => match path(code).or_else(|| symbol(code)) {
                None if code.contains(' ') => block.add_command(code, range.start),
                named => block.add(named, Form::Code, range.start),
            },
            Event::Start(Tag::Link { dest_url, .. }) => {
                in_web_link = dest_url.contains("://");
                // Cursor's rules link with `mdc:` from the top of the project.
                let target = dest_url.split(['#', '?']).next().unwrap_or_default().trim_start_matches("mdc:");
                block.add(path(target.trim_start_matches('/')), Form::Link, range.start);
                label_start = block.names.len();
            }
            Event::End(TagEnd::Link) => {
                // A path in a link's text only describes its target.
                let label = block.names.split_off(label_start.min(block.names.len()));
                block.names.extend(label.into_iter().filter(|(named, ..)| matches!(named, Named::Symbol(_))));
                in_web_link = false;
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => block.prose.push(' '),
            Event::Start(Tag::List(_) | Tag::CodeBlock(_))
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::TableHead
                | TagEnd::TableRow
                | TagEnd::CodeBlock,
            ) => {
                let led = if list_depth > 0 || fence.is_some() { lead_hedge } else { Hedge::None };
                let leads = list_depth == 0 && block.prose.ends_with(':');
                let sentences = if leads || !block.names.is_empty() { block.sentences() } else { Vec::new() };
                let hedge_at = |at: usize| sentences[sentences.partition_point(|(end, _)| *end < at)].1;
                found.extend(block.names.iter().map(|(named, form, at, offset)| Mention {
                    named: named.clone(),
                    form: *form,
                    line: line_ends.partition_point(|end| end < offset) as u32 + 1,
                    hedge: heading_hedge.max(led).max(hedge_at(*at)),
                    section: section.clone(),
                }));
                if let Event::End(TagEnd::Heading(level)) = &event {
                    (heading_hedge, lead_hedge) = (Hedge::of(&block.prose), Hedge::None);
                    if *level <= HeadingLevel::H2 {
                        section = tacit_text::clip(&block.prose, SECTION_CHARS).to_lowercase();
                    }
                } else if list_depth == 0 && event == Event::End(TagEnd::Paragraph) {
                    // "For example:" covers the list or the commands that follow.
                    lead_hedge = if leads { hedge_at(block.prose.len()) } else { Hedge::None };
                }
                block = Block::default();
            }
            _ => {}
        }
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => fence = Some(SHELLS.contains(&&*language)),
            Event::Start(Tag::CodeBlock(_)) => fence = Some(false),
            Event::End(TagEnd::CodeBlock) => fence = None,
            Event::Start(Tag::List(_)) => list_depth += 1,
            Event::End(TagEnd::List(_)) => list_depth -= 1,
            _ => {}
        }
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_whitespace().map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Whether a file is a document, in which a name is talked about and not used.
pub fn is_prose(path: &RelPath) -> bool {
    matches!(path.extension().as_str(), "md" | "markdown" | "mdx" | "mdc" | "rst" | "adoc" | "asciidoc" | "txt")
}

/// Whether a path ends as source files and documents do.
pub fn has_extension(path: &str) -> bool {
    let named = path.rsplit_once('.').filter(|(stem, _)| !stem.is_empty() && !stem.ends_with('/'));
    named.is_some_and(|(_, extension)| EXTENSIONS.split_whitespace().any(|known| known == extension))
}

/// Whether a name could only be from code: `retry_delay`, `retryDelay` or `delay()`, but not `delay`.
pub fn is_distinctive(name: &str) -> bool {
    let has_hump = name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let is_member = name
        .split_once('.')
        .is_some_and(|(owner, member)| owner.starts_with(char::is_uppercase) && owner.len() > 2 && member.len() > 2);
    has_hump || is_member || name.trim_matches('_').contains('_') || name.ends_with("()") || name.contains("::")
}

/// Patterns, placeholders, URLs and absolute paths are no path of the project.
fn path(written: &str) -> Option<Named> {
    let (path, symbol) = match written.split_once("::").filter(|(path, _)| has_extension(path)) {
        Some((path, symbol)) => (path, Some(Anchor::dotted(symbol))),
        None => {
            let (path, symbol, _) = Anchor::split(written);
            (path, symbol)
        }
    };
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "._-/+".contains(c))
        && path.contains(char::is_alphabetic)
        && !path.starts_with(['/', '-'])
        && !path.contains("...")
        && !path.contains("//");
    let symbol = symbol.filter(|symbol| SYMBOL.is_match(symbol) && !path.ends_with(".md"));
    (is_plain && (path.contains('/') || has_extension(path))).then(|| Named::Path { path: path.to_owned(), symbol })
}

fn symbol(written: &str) -> Option<Named> {
    symbol_name(written).map(Named::Symbol)
}

/// The dotted form of a name as its own language writes it, such as `Shop::Cart#empty?` or `(*Cart).Total`.
pub fn symbol_name(written: &str) -> Option<String> {
    let found = SYMBOL.captures(written)?;
    let parts = found["name"].split(|c: char| !c.is_alphanumeric() && c != '_').filter(|part| !part.is_empty());
    Some(parts.collect::<Vec<_>>().join(".") + &found["mark"])
}

/// The name, then the same without a closing `!` or `?`: that is part of a Ruby method's, but not of a Rust macro's.
pub fn spellings(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.strip_suffix(['!', '?']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(markdown: &str) -> Vec<String> {
        let show = |mention: Mention| {
            let name = match mention.named {
                Named::Path { path, symbol: Some(symbol) } => format!("{path}#{symbol}"),
                Named::Path { path, symbol: None } => path,
                Named::Symbol(symbol) => format!("#{symbol}"),
            };
            format!("{}:{name}{}", mention.line, if mention.hedge == Hedge::None { "" } else { "?" })
        };
        mentions(markdown).into_iter().map(show).collect()
    }

    #[test]
    fn names_are_found_in_code_links_commands_and_plain_words() {
        let text = "`Cart::total(tax)` in `src/new.rs:12` calls _round_half (see pay/sum.py).\n\
                    Read [`a.md`](../a.md#top) and `t/a.py::test_sum`, then run `sh ./ci/all -q`.\n\n\
                    ```sh\nmake\npython tools/x.py\n```\n\n```rust\nuse a/b.rs;\n```\n";
        let expected = [
            "1:#Cart.total",
            "1:src/new.rs",
            "1:#_round_half",
            "1:pay/sum.py",
            "2:../a.md",
            "2:t/a.py#test_sum",
            "2:./ci/all",
            "6:tools/x.py",
        ];
        assert_eq!(shown(text), expected);
    }

    #[test]
    fn each_language_has_its_own_spelling() {
        for (written, dotted) in [
            ("Shop::Cart#empty?", "Shop.Cart.empty?"),
            ("save!(force)", "save!"),
            (r"\Shop\Cart::$items", "Shop.Cart.items"),
            ("$cart->total()", "cart.total"),
            ("shop.(*Cart).Total", "shop.Cart.Total"),
        ] {
            assert_eq!(symbol_name(written).as_deref(), Some(dotted));
        }
        assert_eq!(["$HOME", r"src\pay", "(a)"].map(symbol_name), [None, None, None]);
    }

    #[test]
    fn patterns_urls_and_ordinary_words_name_nothing() {
        let text = "Use `src/*.rs`, `src/<name>.rs`, `~/a/b.toml`, `/etc/a.conf`, `.rs`, and/or https://a.test/b.html, \
                    i.e. [`x/y.go`](https://a.test/x/y.go).";
        assert_eq!(shown(text), [""; 0]);
    }

    #[test]
    fn a_hedge_covers_its_sentence_its_list_or_its_section() {
        let text = "Use `a/a.rs`. Pick a file, e.g. `a/b.rs`. Then `a/c.rs`.\n\nNever edit:\n\n- `a/d.rs`\n\n\
                    Edit:\n\n- `a/e.rs`\n\n## Examples\n\n`a/f.rs`\n";
        assert_eq!(shown(text), ["1:a/a.rs", "1:a/b.rs?", "1:a/c.rs", "5:a/d.rs?", "9:a/e.rs", "13:a/f.rs?"]);
    }
}
