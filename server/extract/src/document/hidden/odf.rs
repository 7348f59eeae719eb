//! Hidden text in OpenDocument: spans, paragraphs, sections, sheets, rows, columns, slides and shapes.

use std::{collections::HashMap, ops::Range};

use roxmltree::Node;
use tacit_model::Result;

use super::{Cuts, attribute, child, cut, each, flag, is, with_tree};
use crate::document::package::Part;

/// Ends a circle of styles that are each other's parents.
const GENERATIONS: usize = 64;
const CUES: [&str; 4] = [":display=", ":visibility=", ":hidden-text", ":hidden-paragraph"];

/// By family and name: the parent, and whether the style hides. A family's default has no name.
type Styles = HashMap<(String, String), (Option<String>, Option<bool>)>;

pub(super) fn shown(parts: &[Part]) -> Result<Vec<Part>> {
    let named = |name: &str| parts.iter().find(|part| part.name == name);
    let (mut styles, mut layers) = (Styles::new(), Vec::new());
    let sources = [named("styles.xml"), named("content.xml")];
    let may_hide = sources.iter().flatten().any(|part| CUES.iter().any(|cue| part.text.contains(cue)));
    let Some(content) = named("content.xml").filter(|_| may_hide) else { return Ok(Vec::new()) };
    for part in sources.into_iter().flatten() {
        with_tree(&part.text, |root| {
            for node in root.descendants() {
                let owned = |name: &str| attribute(node, name).map(str::to_owned);
                if is(node, "style") || is(node, "default-style") {
                    let key = (owned("family").unwrap_or_default(), owned("name").unwrap_or_default());
                    styles.insert(key, (owned("parent-style-name"), node.children().find_map(states_hidden)));
                } else if is(node, "layer") && states_hidden(node) == Some(true) {
                    layers.extend(owned("name"));
                }
            }
        })?;
    }
    each(std::slice::from_ref(content), &[""], |root| {
        child(root, "body").map(|body| cuts(body, &styles, &layers)).unwrap_or_default()
    })
}

/// A condition is not worked out: it hides unless the file records that it does not.
fn states_hidden(node: Node) -> Option<bool> {
    match attribute(node, "display").or(attribute(node, "visibility"))? {
        "condition" => Some(flag(node, "is-hidden") != Some(false)),
        "none" | "false" | "hidden" | "collapse" | "filter" => Some(true),
        "true" | "visible" | "always" => Some(false),
        _ => None,
    }
}

fn by_style(node: Node, styles: &Styles) -> Option<bool> {
    let family = match node.tag_name().name() {
        "p" | "h" => "paragraph",
        "span" | "a" => "text",
        "table" => "table",
        "table-cell" => "table-cell",
        "page" => "drawing-page",
        _ => return None,
    };
    let style = |name: &str| styles.get(&(family.to_owned(), name.to_owned()));
    let names = attribute(node, "style-name")
        .into_iter()
        .chain(attribute(node, "class-names").unwrap_or_default().split_whitespace());
    let line = |name| std::iter::successors(style(name), |(parent, _)| style(parent.as_ref()?)).take(GENERATIONS);
    names.flat_map(line).chain(style("")).find_map(|(_, hides)| *hides)
}

fn cuts(body: Node, styles: &Styles, layers: &[String]) -> Cuts {
    let mut cuts = Cuts::new();
    for node in body.descendants().filter(Node::is_element) {
        let name = node.tag_name().name();
        let is_in_layer = attribute(node, "layer").is_some_and(|layer| layers.iter().any(|hidden| hidden == layer));
        match name {
            "hidden-text" if flag(node, "is-hidden") != Some(false) => cuts.push(cut(node)),
            "hidden-paragraph" if flag(node, "is-hidden") != Some(false) => {
                cuts.extend(node.ancestors().find(|outer| is(*outer, "p") || is(*outer, "h")).map(cut));
            }
            "table" if by_style(node, styles) != Some(true) => cuts.extend(hidden_columns(node)),
            // Cells keep their places, and a folded group's rows each say that they are hidden.
            "table-column" | "table-column-group" | "table-row-group" => {}
            _ if !is_in_layer && states_hidden(node).or_else(|| by_style(node, styles)) != Some(true) => {}
            "page" => cuts.extend(node.children().map(cut)),
            "table-cell" => cuts.extend(emptied(node)),
            "p" | "h" | "span" => {
                let shows_again = |inner: &Node| is(*inner, "span") && by_style(*inner, styles) == Some(false);
                cuts.extend(node.children().filter(|inner| !shows_again(inner)).map(cut));
            }
            _ => cuts.push(cut(node)),
        }
    }
    cuts
}

fn hidden_columns(table: Node) -> Cuts {
    let own = |name: &'static str| {
        let is_own = move |node: &Node| node.ancestors().find(|outer| is(*outer, "table")) == Some(table);
        table.descendants().filter(move |node| is(*node, name)).filter(is_own)
    };
    let advance = |next: &mut usize, node: Node| {
        let repeats = attribute(node, "number-columns-repeated").and_then(|count| count.parse().ok()).unwrap_or(1);
        std::mem::replace(next, next.saturating_add(repeats))..*next
    };
    let (mut hidden, mut next) = (Vec::<Range<usize>>::new(), 0);
    for column in own("table-column") {
        match (advance(&mut next, column), hidden.last_mut()) {
            _ if states_hidden(column) != Some(true) => {}
            (columns, Some(last)) if last.end == columns.start => last.end = columns.end,
            (columns, _) => hidden.push(columns),
        }
    }
    let mut cuts = Cuts::new();
    for row in own("table-row").filter(|_| !hidden.is_empty()) {
        let mut next = 0;
        for cell in row.children().filter(Node::is_element) {
            let columns = advance(&mut next, cell);
            let around = hidden.get(hidden.partition_point(|range| range.end <= columns.start));
            if around.is_some_and(|range| range.start <= columns.start && columns.end <= range.end) {
                cuts.extend(emptied(cell));
            }
        }
    }
    cuts
}

/// A cell has its value twice: as text, and in its attributes.
fn emptied(cell: Node) -> Cuts {
    let values = cell.attributes().filter(|it| it.name().contains("value")).map(|it| (it.range(), String::new()));
    values.chain(cell.children().map(cut)).collect()
}
