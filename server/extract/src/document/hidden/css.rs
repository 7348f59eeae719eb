//! Text that a page's styles hide.

use std::{collections::HashMap, sync::LazyLock};

use dom_query::{Document, Matcher, NodeId, NodeRef};
use regex::Regex;

/// A tab's panel opens at a click, and a script uncovers a page that starts out hidden.
const SHOWN_LATER: &str = "html, body, main, [role=tabpanel]";
const PROPERTIES: [&str; 5] = ["display", "opacity", "mso-hide", "visibility", "font-size"];
/// An inner element can undo these.
const INHERITED: [&str; 2] = ["visibility", "font-size"];

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)/\*.*?\*/|<!--|-->").expect("a valid pattern"));
static BRACE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""[^"\n]*"|'[^'\n]*'|[{}]"#).expect("a valid pattern"));

struct Declaration {
    property: &'static str,
    hides: bool,
    is_important: bool,
}

fn declarations(block: &str) -> Vec<Declaration> {
    let block = block.to_ascii_lowercase();
    let fades_in = ["transition", "animation", "transform"].iter().any(|word| block.contains(word));
    let read = |declaration: &str| {
        let (name, value) = declaration.split_once(':')?;
        let property = PROPERTIES.into_iter().find(|property| *property == name.trim())?;
        let (value, is_important) =
            value.split_once('!').map_or((value.trim(), false), |(value, _)| (value.trim(), true));
        let is_zero = value.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').parse::<f32>() == Ok(0.0);
        let hides = match property {
            "opacity" => is_zero && !fades_in,
            "font-size" => is_zero,
            _ => matches!(value, "none" | "hidden" | "collapse" | "all"),
        };
        Some(Declaration { property, hides, is_important })
    };
    block.split(';').filter_map(read).collect()
}

/// Whether a `style` attribute hides its element.
pub(super) fn hides(style: &str) -> bool {
    declarations(style).iter().any(|declaration| declaration.hides)
}

/// Each selector with one declaration. A rule for some screens only can show text and never hides it.
fn rules(sheet: &str) -> Vec<(&str, Declaration)> {
    let (mut rules, mut open, mut from) = (Vec::new(), Vec::<&str>::new(), 0);
    for brace in BRACE.find_iter(sheet).filter(|found| found.len() == 1) {
        let before = &sheet[std::mem::replace(&mut from, brace.end())..brace.start()];
        if brace.as_str() == "{" {
            open.push(before.rsplit(';').next().unwrap_or(before).trim());
        } else if let Some(selectors) =
            open.pop().filter(|_| !open.iter().any(|outer| outer.contains("print") && !outer.contains("screen")))
        {
            let is_always = open
                .iter()
                .all(|outer| outer.starts_with("@layer") || outer.starts_with("@media") && !outer.contains('('));
            let mut depth = 0;
            let is_border = |letter: char| {
                depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
                letter == ',' && depth == 0
            };
            for selector in selectors.split(is_border) {
                rules.extend(
                    declarations(before)
                        .into_iter()
                        .filter(|it| is_always || !it.hides)
                        .map(|it| (selector.trim(), it)),
                );
            }
        }
    }
    rules
}

/// Ids, then classes and the like, then names of elements.
fn specificity(selector: &str) -> [usize; 3] {
    let names = selector.split([' ', '>', '+', '~']).filter(|part| part.starts_with(char::is_alphabetic));
    [selector.matches('#').count(), selector.matches(['.', '[', ':']).count(), names.count()]
}

/// `linked` gives the style sheet at an address, if it was saved with the page.
pub(in crate::document) fn remove_hidden(page: &Document, linked: &dyn Fn(&str) -> Option<String>) {
    let sheet =
        |node: &NodeRef| node.attr("href").map_or_else(|| Some(node.text().to_string()), |address| linked(&address));
    let sheets = page.select(":is(style, link[rel=stylesheet]):not([media=print], noscript *)");
    let sheets = sheets.nodes().iter().filter_map(sheet).collect::<Vec<_>>().join("\n");
    let sheets = COMMENT.replace_all(&sheets, "");
    let (rules, styled) = (rules(&sheets), page.select("[style]"));
    let own = |node: &NodeRef| declarations(&node.attr("style").unwrap_or_default());
    let inline: Vec<_> = styled.nodes().iter().flat_map(|node| own(node).into_iter().map(|it| (node.id, it))).collect();
    let exempt = page.select(SHOWN_LATER);
    let mut gone = Vec::new();
    for property in PROPERTIES {
        let rules = rules.iter().filter(|(_, it)| it.property == property);
        let inline = inline.iter().filter(|(_, it)| it.property == property);
        if !(rules.clone().any(|(_, it)| it.hides) || inline.clone().any(|(_, it)| it.hides)) {
            continue;
        }
        // For each element, the weight of the strongest declaration so far, and whether that hides.
        let mut winners: HashMap<NodeId, ((bool, [usize; 3]), bool)> = HashMap::new();
        let mut offer = |node: NodeId, declaration: &Declaration, specificity| {
            let offered = ((declaration.is_important, specificity), declaration.hides);
            let winner = winners.entry(node).or_insert(offered);
            *winner = if offered.0 >= winner.0 { offered } else { *winner };
        };
        for (selector, declaration) in rules {
            let Ok(matcher) = Matcher::new(selector) else { continue };
            page.select_matcher(&matcher)
                .nodes()
                .iter()
                .for_each(|node| offer(node.id, declaration, specificity(selector)));
        }
        inline.for_each(|(node, declaration)| offer(*node, declaration, [usize::MAX; 3]));
        for node in exempt.nodes() {
            winners.remove(&node.id);
        }
        let stated = |node: &NodeRef| winners.get(&node.id).map(|(_, hides)| *hides);
        gone.extend(
            page.root()
                .descendants_it()
                .filter(|node| match INHERITED.contains(&property) {
                    true => node.is_text() && node.ancestors_it(None).find_map(|outer| stated(&outer)) == Some(true),
                    false => stated(node) == Some(true),
                })
                .map(|node| node.id),
        );
    }
    for node in gone.iter().filter_map(|id| page.tree.get(id)) {
        // The cells after it stay under their headers.
        if node.is("td, th") { node.remove_children() } else { node.remove_from_parent() }
    }
}
