//! Runs a language's query over a tree and turns its captures into symbols and references.

use std::{cmp::Reverse, collections::HashSet, ops::Range};

use tacit_model::Lines;
use tacit_text::one_line;
use tree_sitter::Node;

use crate::{
    Language, Symbol, SymbolKind,
    query::{Place, Query},
};

/// A longer head is mostly parameters, which an outline can do without.
const SIGNATURE_CHARS: usize = 160;
/// Each level lengthens every name below it, so a generated file could otherwise cost its size squared.
const DEEPEST_NESTING: usize = 16;
/// No person types a longer name.
const NAME_BYTES: usize = 200;

/// The closed set of capture names.
#[derive(Clone, Copy, PartialEq)]
enum Capture {
    Definition(Role),
    Name,
    /// The type that a method belongs to, where the method stands outside it.
    Owner,
    /// Where the signature ends, if that is not the definition's own `body`.
    Body,
    Reference,
    /// Starts with `_`; only a predicate reads it.
    Private,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Symbol(SymbolKind),
    /// A function without a body. It yields to a definition in the same file.
    Prototype,
    /// Lends its name to what it holds, and is no symbol itself: Rust's `impl`.
    Scope,
}

pub(crate) struct Tags {
    query: Query,
    captures: Vec<Capture>,
}

struct Definition<'tree> {
    pattern: usize,
    role: Role,
    node: Place<'tree>,
    name: Node<'tree>,
    qualifiers: Vec<Node<'tree>>,
    body: Option<Place<'tree>>,
}

/// A definition that the ones after it may lie in.
struct Enclosing {
    end: usize,
    name: String,
    symbol: Option<usize>,
    has_methods: bool,
    local: bool,
}

impl Tags {
    pub(crate) fn compile(grammar: &tree_sitter::Language, source: &str) -> Result<Self, String> {
        let query = Query::new(grammar, source)?;
        let capture = |name: &str| match name {
            "name" => Capture::Name,
            "owner" => Capture::Owner,
            "body" => Capture::Body,
            "reference" => Capture::Reference,
            "prototype" => Capture::Definition(Role::Prototype),
            "scope" => Capture::Definition(Role::Scope),
            _ => SymbolKind::named(name).map_or_else(
                || {
                    debug_assert!(name.starts_with('_'), "@{name} is not a known capture");
                    Capture::Private
                },
                |kind| Capture::Definition(Role::Symbol(kind)),
            ),
        };
        let captures = query.capture_names.iter().map(|name| capture(name)).collect();
        Ok(Self { query, captures })
    }

    /// The symbols in the order of the text, and where names are used.
    pub(crate) fn read(&self, language: &Language, root: Node<'_>, text: &str) -> (Vec<Symbol>, Vec<Range<usize>>) {
        let (mut definitions, mut references) = (Vec::new(), Vec::new());
        let list = self.query.list(root);
        self.query.matches(&list, text, |pattern, captures| {
            let (mut defined, mut name, mut owner, mut body) = (None, None, None, None);
            for &(capture, node) in captures {
                match self.captures[capture] {
                    Capture::Definition(role) => defined = Some((role, node)),
                    Capture::Name => name = Some(*node),
                    Capture::Owner => owner = Some(*node),
                    Capture::Body => body = Some(node),
                    Capture::Reference => references.push(node.byte_range()),
                    Capture::Private => {}
                }
            }
            if let (Some((role, node)), Some(name)) = (defined, name) {
                let mut qualifiers = Vec::from_iter(owner.map(|owner| bare_name(owner, &mut Vec::new())));
                let name = bare_name(name, &mut qualifiers);
                if (1..=NAME_BYTES).contains(&name.byte_range().len()) {
                    definitions.push(Definition { pattern, role, node, name, qualifiers, body });
                }
            }
        });
        definitions.sort_by_key(|it| (it.node.start_byte(), Reverse(it.node.end_byte()), it.pattern));
        // Several patterns may match one definition, or give one node two names; the earliest has its say.
        let mut names = HashSet::new();
        definitions.retain(|it| names.insert(it.name.start_byte()));
        definitions.dedup_by(|later, earlier| later.node == earlier.node && later.pattern != earlier.pattern);
        references.retain(|range| !names.contains(&range.start));
        (symbols(language, definitions, text), references)
    }
}

fn symbols(language: &Language, definitions: Vec<Definition<'_>>, text: &str) -> Vec<Symbol> {
    let (mut symbols, mut prototypes) = (Vec::new(), Vec::new());
    let mut open: Vec<Enclosing> = Vec::new();
    let mut previous = None;
    for definition in definitions {
        let Definition { role, node, name, .. } = definition;
        // `int a, b;` is one node with two names, and neither holds the other.
        if previous.replace(node) == Some(node) {
            open.pop_if(|around| around.end == node.end_byte());
        }
        while open.pop_if(|around| around.end <= node.start_byte()).is_some() {}
        let around = open.last();
        let local = around.is_some_and(|around| around.local);
        let is_member = !definition.qualifiers.is_empty() || around.is_some_and(|around| around.has_methods);
        let kind = match role {
            Role::Scope => None,
            Role::Prototype | Role::Symbol(SymbolKind::Function) if is_member => Some(SymbolKind::Method),
            Role::Prototype => Some(SymbolKind::Function),
            Role::Symbol(kind) => Some(kind),
        };
        if open.len() >= DEEPEST_NESTING || local && (role == Role::Prototype || kind.is_some_and(SymbolKind::is_data))
        {
            continue;
        }
        let own = definition.qualifiers.iter().chain([&name]).map(|part| slice(text, name_bytes(*part)));
        let dotted = around.map(|around| around.name.as_str()).into_iter().chain(own).collect::<Vec<_>>().join(".");
        let dotted = if dotted.contains([':', '\n']) { one_line(&dotted.replace("::", ".")) } else { dotted };
        let parent = around.and_then(|around| around.symbol);
        // `typedef struct point {...} point_t;` defines two names side by side.
        let is_alias = node.kind() == "type_definition"
            && node.child_by_field_name("type").is_some_and(|aliased| aliased.child_by_field_name("name").is_some());
        if !is_alias {
            use SymbolKind::{Class, Enum, Interface, Struct};
            open.push(Enclosing {
                end: node.end_byte(),
                name: dotted.clone(),
                symbol: kind.map(|_| symbols.len()).or(parent),
                has_methods: matches!(kind, None | Some(Class | Struct | Enum | Interface)),
                local: local || kind.is_some_and(SymbolKind::is_callable),
            });
        }
        let Some(kind) = kind else { continue };
        let whole = wrapped(language, node);
        let last = last_heredoc(language, *whole, text).unwrap_or(*whole);
        prototypes.push(role == Role::Prototype || is_alias);
        symbols.push(Symbol {
            name: dotted,
            kind,
            bytes: whole.start_byte()..last.end_byte(),
            lines: Lines { last: lines(last).last, ..lines(*whole) },
            lead: lead(language, whole, text),
            name_bytes: name_bytes(name),
            name_line: name.start_position().row as u32 + 1,
            signature: signature(&definition, *whole, text),
            parent,
            local,
        });
    }
    without_repeated_prototypes(symbols, &prototypes)
}

fn without_repeated_prototypes(symbols: Vec<Symbol>, prototypes: &[bool]) -> Vec<Symbol> {
    if !prototypes.contains(&true) {
        return symbols;
    }
    let pairs = || symbols.iter().zip(prototypes);
    let defined: HashSet<&str> = pairs().filter(|(_, is)| !**is).map(|(symbol, _)| symbol.name.as_str()).collect();
    let (mut kept, mut places) = (Vec::new(), Vec::<Option<usize>>::new());
    for (symbol, &is_prototype) in pairs() {
        let stays = !is_prototype || !defined.contains(symbol.name.as_str());
        places.push(stays.then_some(kept.len()));
        if stays {
            kept.push(Symbol { parent: symbol.parent.and_then(|parent| places[parent]), ..symbol.clone() });
        }
    }
    kept
}

/// The identifier inside pointers, type arguments and paths. The scopes of `Invoice::total` go to `qualifiers`.
fn bare_name<'tree>(mut node: Node<'tree>, qualifiers: &mut Vec<Node<'tree>>) -> Node<'tree> {
    while node.named_child_count() > 0 {
        if let Some(scope) = node.child_by_field_name("scope").filter(|_| qualifiers.len() < DEEPEST_NESTING) {
            let name = if scope.kind() == "template_type" { scope.child_by_field_name("name") } else { None };
            qualifiers.push(name.unwrap_or(scope));
        }
        let inner = ["declarator", "name", "type"].iter().find_map(|field| node.child_by_field_name(field));
        let last = || node.named_child(node.named_child_count() as u32 - 1);
        match inner.or_else(|| node.kind().ends_with("_declarator").then(last).flatten()) {
            Some(inner) if !matches!(node.kind(), "operator_cast" | "setter") => node = inner,
            _ => break,
        }
    }
    node
}

/// Without the colon of Ruby's `:name`.
fn name_bytes(name: Node<'_>) -> Range<usize> {
    name.start_byte() + usize::from(name.kind() == "simple_symbol")..name.end_byte()
}

/// The text of a Ruby heredoc follows the line that opens it, and so may lie after its definition.
fn last_heredoc<'tree>(language: &Language, node: Node<'tree>, text: &str) -> Option<Node<'tree>> {
    if language.id != "ruby" || !slice(text, node.byte_range()).lines().next_back()?.contains("<<") {
        return None;
    }
    let root = std::iter::successors(Some(node), Node::parent).last()?;
    let below = |above: &Node<'tree>| {
        let byte = above.end_byte() + slice(text, above.end_byte()..text.len()).find('\n')? + 1;
        std::iter::successors(root.descendant_for_byte_range(byte, byte + 1), Node::parent)
            .find(|found| found.kind() == "heredoc_body" && found.start_byte() >= above.end_byte())
    };
    std::iter::successors(below(&node), below).last()
}

fn wrapped<'tree>(language: &Language, mut node: Place<'tree>) -> Place<'tree> {
    while !language.wrappers.is_empty()
        && let Some(parent) = node.parent().filter(|parent| language.wrappers.contains(&parent.kind()))
    {
        let is_twin = |other: Option<Place<'_>>| other.is_some_and(|other| other.kind_id() == node.kind_id());
        let in_group = parent.child(1).is_some_and(|second| second.kind() == "(");
        if in_group || is_twin(node.prev_named_sibling()) || is_twin(node.next_named_sibling()) {
            break;
        }
        node = parent;
    }
    node
}

fn lines(node: Node<'_>) -> Lines {
    let (first, end) = (node.start_position().row as u32 + 1, node.end_position());
    // A preprocessor line or a line comment includes its line end.
    Lines { first, last: (end.row as u32 + u32::from(end.column > 0)).max(first) }
}

fn lead(language: &Language, mut node: Place<'_>, text: &str) -> usize {
    // The first statement of a Python or Ruby body has its comments outside that body.
    let before = |node: Place<'_>| node.parent().is_some_and(|parent| parent.start_byte() == node.start_byte());
    while let Some(above) = node.prev_sibling().or_else(|| node.parent().filter(|_| before(node))?.prev_sibling()) {
        let belongs = above.kind().ends_with("comment") || language.attributes.contains(&above.kind());
        let starts_line = || {
            slice(text, 0..above.start_byte())
                .trim_end_matches([' ', '\t'])
                .chars()
                .next_back()
                .is_none_or(|c| c == '\n')
        };
        if !belongs || lines(*above).last + 1 < lines(*node).first || !starts_line() {
            break;
        }
        node = above;
    }
    node.start_byte()
}

fn signature(definition: &Definition<'_>, whole: Node<'_>, text: &str) -> String {
    let Definition { node, name, .. } = *definition;
    let body = definition.body.or_else(|| node.of_child(node.child_by_field_name("body")?));
    let end = match body.filter(|body| body.start_byte() >= name.end_byte()) {
        Some(body) => std::iter::successors(body.prev_sibling(), |it| it.prev_sibling())
            .find(|before| !before.is_extra())
            .map_or(body.start_byte(), |before| before.end_byte()),
        None if node.child_by_field_name("parameters").is_some()
            && !slice(text, node.byte_range()).ends_with("end") =>
        {
            node.end_byte()
        }
        None => name.end_byte() + slice(text, name.end_byte()..node.end_byte()).lines().next().map_or(0, str::len),
    };
    let is_annotation = |line: &str| line.trim_start().starts_with(['@', '[']) || line.trim_start().starts_with("#[");
    let mut start = whole.start_byte();
    if is_annotation(slice(text, start..end)) {
        start = slice(text, start..name.start_byte()).rfind('\n').map_or(start, |at| start + at + 1);
    }
    let head = match body.filter(|body| body.end_byte() <= name.start_byte()) {
        Some(body) => format!("{} {}", slice(text, start..body.start_byte()), slice(text, name.byte_range())),
        None => slice(text, start..end).chars().take(SIGNATURE_CHARS * 8).collect(),
    };
    let head = one_line(&head).replace("( ", "(").replace(", )", ")").replace(" )", ")");
    // Bounds on type parameters are long, and say little of what a definition is for.
    let head = head.split(" where ").next().filter(|_| body.is_some()).unwrap_or(&head);
    tacit_text::clip(head.trim_end_matches(['{', ':', ';', ',', ' ']).trim_end_matches(" ="), SIGNATURE_CHARS)
}

/// A broken file can give a node odd bounds, which then hold no text.
pub(crate) fn slice(text: &str, range: Range<usize>) -> &str {
    text.get(range).unwrap_or("")
}
