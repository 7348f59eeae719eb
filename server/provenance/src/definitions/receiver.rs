//! What a file's own text shows about the names that it uses: an import's alias, and the type of a receiver.

use std::sync::LazyLock;

use regex::Regex;
use tacit_codemap::{locate::Code, word_in};

/// `card = Card(`, `card: &Card`, `card := &pay.Card{` and Go's `card *Card`, from just after the variable.
static TYPE_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    let source =
        r#"(?-u)^(?:\s*(?::=|\??:|=)\s*|[ \t]+)(?:[&*"]|mut |new |await |Optional\[|(?:Arc|Rc|Box)<)*([\w.:]+)"#;
    Regex::new(source).expect("a constant pattern")
});

pub(super) fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn last_name(text: &str) -> &str {
    text.rsplit(|c| !is_name(c)).next().unwrap_or("")
}

/// `Card` of a text that ends in `Card`, `Card?` or `Card<K, List<V>>`.
fn type_name(text: &str) -> &str {
    let (text, mut depth) = (text.strip_suffix('?').unwrap_or(text), 0);
    let mut arguments = text.char_indices().rev().take_while(|(_, c)| is_name(*c) || " ,.:?*&[]<>".contains(*c));
    let open = text.ends_with('>').then(|| {
        arguments.find(|(_, c)| {
            depth += i32::from(*c == '>') - i32::from(*c == '<');
            depth == 0
        })
    });
    last_name(open.flatten().map_or(text, |(at, _)| &text[..at]))
}

/// The name that the file imports as `alias`.
pub(super) fn imported_as<'a>(code: &'a Code, alias: &str) -> Option<&'a str> {
    let (text, root) = (code.file.text(), code.file.tree()?.root_node());
    let clause = format!(" as {alias}");
    let is_import = |at: &usize| {
        let node = root.descendant_for_byte_range(*at, at + clause.len());
        !text[at + clause.len()..].starts_with(is_name)
            && node.is_some_and(|node| matches!(node.kind(), "aliased_import" | "import_specifier" | "use_as_clause"))
    };
    let at = text.match_indices(clause.as_str()).map(|(at, _)| at).find(is_import)?;
    Some(last_name(&text[..at])).filter(|name| !name.is_empty())
}

/// Whether the expression that ends at byte `end` is made as, declared as or derived from the type `owner`.
pub(super) fn is_instance(code: &Code, end: usize, owner: &str) -> bool {
    let text = code.file.text();
    let (receiver, around) = (text[..end].trim_end(), code.file.symbol_at(end));
    let variable = last_name(receiver);
    if variable.is_empty() {
        return callee(receiver) == Some(owner);
    }
    if matches!(variable, "self" | "this" | "cls" | "super") {
        let mut classes = code.file.symbols().iter().filter(|it| !it.kind.is_callable() && it.bytes.contains(&end));
        return classes.any(|class| word_in(&class.signature, owner).is_some());
    }
    let is_member = |at: usize| text[..at].ends_with('.');
    let is_field = is_member(receiver.len() - variable.len());
    // Another function's variable of that name is another variable.
    let is_in_scope = |at: usize| match code.file.symbol_at(at).filter(|symbol| symbol.kind.is_callable()) {
        Some(_) if is_field => is_member(at),
        Some(function) => around.is_some_and(|around| function.bytes.contains(&around.bytes.start)),
        None => true,
    };
    text.match_indices(variable).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + variable.len()..]);
        let is_declared = || type_name(before.trim_end_matches([' ', '*', '&', '$'])) == owner;
        let is_made =
            || TYPE_AFTER.captures(after).is_some_and(|found| found[1].split(['.', ':']).any(|part| part == owner));
        !before.ends_with(is_name) && !after.starts_with(is_name) && (is_declared() || is_made()) && is_in_scope(at)
    })
}

/// `Card` of a text that ends in `Card(...)`.
fn callee(text: &str) -> Option<&str> {
    let (inside, mut depth) = (text.strip_suffix(')')?, 1);
    let (open, _) = inside.char_indices().rev().find(|(_, c)| {
        depth += i32::from(*c == ')') - i32::from(*c == '(');
        depth == 0
    })?;
    Some(type_name(inside[..open].trim_end_matches("::new").trim_end_matches(".new")))
}
