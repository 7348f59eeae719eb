//! Hidden text in DOCX: by a run's own mark, by its character, paragraph or table style, or by the defaults.

use std::collections::HashMap;

use roxmltree::Node;
use tacit_model::Result;

use super::{Cuts, attribute, child, cut, each, flag, is, with_tree};
use crate::document::package::Part;

/// Ends a circle of styles that are based on each other.
const GENERATIONS: usize = 64;

#[derive(Default)]
struct Styles {
    by_id: HashMap<String, Style>,
    /// The id of each type's default style.
    defaults: HashMap<String, String>,
    hidden_by_default: bool,
}

struct Style {
    based_on: Option<String>,
    hides: Option<bool>,
    /// For parts of a table, such as `firstRow`.
    regions: Vec<(String, bool)>,
}

pub(super) fn shown(parts: &[Part]) -> Result<Vec<Part>> {
    let mut styles = Styles::default();
    let is_unused = |part: &Part| part.name.contains("glossary/") || part.name.contains("WithEffects");
    for part in
        parts.iter().filter(|part| !is_unused(part) && part.text.contains("styles>") && part.text.contains("vanish"))
    {
        with_tree(&part.text, |root| styles.read(root))?;
    }
    let has_styles = styles.hidden_by_default || !styles.by_id.is_empty();
    let cues: &[&str] = if has_styles { &["wordprocessingml/"] } else { &["vanish", "hidden"] };
    each(parts, cues, |root| cuts(root, &styles))
}

/// What an element's run properties say.
fn vanishes(node: Node) -> Option<bool> {
    Some(flag(child(child(node, "rPr")?, "vanish")?, "val").unwrap_or(true))
}

fn setting<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    attribute(child(node, name)?, "val")
}

impl Styles {
    fn read(&mut self, root: Node) {
        self.hidden_by_default |= root.descendants().any(|node| is(node, "rPrDefault") && vanishes(node) == Some(true));
        for node in root.children().filter(|node| is(*node, "style")) {
            let id = attribute(node, "styleId").unwrap_or_default().to_owned();
            if flag(node, "default") == Some(true) {
                self.defaults.insert(attribute(node, "type").unwrap_or("paragraph").to_owned(), id.clone());
            }
            let regions =
                node.children().filter_map(|it| Some((attribute(it, "type")?.to_owned(), vanishes(it)?))).collect();
            self.by_id.insert(
                id,
                Style { based_on: setting(node, "basedOn").map(str::to_owned), hides: vanishes(node), regions },
            );
        }
    }

    /// The style that `owner` names in its properties, or its type's default, then those that it is based on.
    fn line(&self, owner: Option<Node>, [kind, properties, name]: [&str; 3]) -> impl Iterator<Item = &Style> {
        let named = owner.and_then(|owner| self.by_id.get(setting(child(owner, properties)?, name)?));
        let first = named.or_else(|| self.by_id.get(self.defaults.get(kind).filter(|_| owner.is_some())?));
        std::iter::successors(first, |style| self.by_id.get(style.based_on.as_ref()?)).take(GENERATIONS)
    }

    fn hide(&self, run: Node) -> bool {
        let around = |name: &str| run.ancestors().find(|node| is(*node, name));
        let in_table = |style: &Style| {
            let mut regions = style.regions.iter().filter(|(region, _)| is_in_region(run, region) == Some(true));
            regions.next_back().map(|(_, hides)| *hides).or(style.hides)
        };
        let stated = [
            self.line(Some(run), ["character", "rPr", "rStyle"]).find_map(|style| style.hides),
            self.line(around("p"), ["paragraph", "pPr", "pStyle"]).find_map(|style| style.hides),
            self.line(around("tbl"), ["table", "tblPr", "tblStyle"]).find_map(in_table),
        ];
        // Word shows text that two kinds of style both hide, and other programs do not. It was meant to be hidden.
        vanishes(run).or(stated.into_iter().flatten().max()).unwrap_or(self.hidden_by_default)
    }
}

fn is_in_region(run: Node, region: &str) -> Option<bool> {
    let [cell, row, table] = ["tc", "tr", "tbl"].map(|name| run.ancestors().find(|node| is(*node, name)));
    let (cell, row) = (cell?, row?);
    let look = child(table?, "tblPr").and_then(|properties| child(properties, "tblLook"));
    let is_on = |name: &str| look.and_then(|look| flag(look, name)) != Some(false);
    let before = |node: Node| node.prev_siblings().skip(1).filter(|it| it.tag_name() == node.tag_name()).count();
    let is_last = |node: Node| !node.next_siblings().skip(1).any(|it| it.tag_name() == node.tag_name());
    let band = |node: Node, header: &str| before(node).checked_sub(usize::from(is_on(header))).map(|place| place % 2);
    Some(match region {
        "firstRow" => is_on("firstRow") && before(row) == 0,
        "lastRow" => is_on("lastRow") && is_last(row),
        "firstCol" => is_on("firstColumn") && before(cell) == 0,
        "lastCol" => is_on("lastColumn") && is_last(cell),
        "nwCell" => before(row) == 0 && before(cell) == 0,
        "neCell" => before(row) == 0 && is_last(cell),
        "swCell" => is_last(row) && before(cell) == 0,
        "seCell" => is_last(row) && is_last(cell),
        "band1Horz" | "band2Horz" => band(row, "firstRow")? == usize::from(region == "band2Horz"),
        "band1Vert" | "band2Vert" => band(cell, "firstColumn")? == usize::from(region == "band2Vert"),
        _ => true,
    })
}

fn cuts(root: Node, styles: &Styles) -> Cuts {
    let mut cuts = Cuts::new();
    for node in root.descendants() {
        match node.tag_name().name() {
            // A field may start in a hidden run and end in a shown one.
            "r" if styles.hide(node) => cuts.extend(node.children().filter(|inner| !is(*inner, "fldChar")).map(cut)),
            "hyperlink" if node.descendants().filter(|inner| is(*inner, "r")).all(|run| styles.hide(run)) => {
                cuts.push(cut(node))
            }
            "hidden" if node.parent().is_some_and(|it| is(it, "trPr")) && flag(node, "val") != Some(false) => {
                cuts.extend(node.ancestors().nth(2).filter(|row| is(*row, "tr")).map(cut));
            }
            "docPr" if flag(node, "hidden") == Some(true) => {
                cuts.extend(node.ancestors().take_while(|outer| !is(*outer, "r")).last().map(cut));
            }
            _ => {}
        }
    }
    cuts
}
