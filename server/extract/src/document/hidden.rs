//! Takes out of a document what its own program does not show. Its author may not know that it is there, and a
//! snapshot may be committed. anydoc leaves out hidden sheets, rows and columns of Excel by itself.

pub(super) mod css;
mod doc;
mod docx;
mod odf;
mod rtf;

use std::ops::Range;

use anydoc::Format;
use roxmltree::{Node, ParsingOptions};
use tacit_model::Result;

use super::{damaged, package};

/// Stretches of a part's XML, each with what takes its place.
type Cuts = Vec<(Range<usize>, String)>;

/// A copy without the hidden text. None if there is none.
pub(super) fn removed(bytes: &[u8], format: Format) -> Result<Option<Vec<u8>>> {
    let parts = match format {
        Format::Doc => return doc::shown(bytes).map_err(damaged),
        Format::Rtf => return Ok(rtf::shown(bytes)),
        Format::Docx => docx::shown(&xml_parts(bytes)?)?,
        Format::Odt | Format::Ods | Format::Odp => odf::shown(&xml_parts(bytes)?)?,
        Format::Pptx => slides(&xml_parts(bytes)?)?,
        Format::Excel if bytes.starts_with(b"PK") => {
            each(&xml_parts(bytes)?, &[" ht=\"0\"", " width=\"0\""], flat_cells)?
        }
        Format::Epub => each(
            &package::parts(bytes, |name| name.contains("htm") || name.ends_with(".xml"))?,
            &["hidden", "style="],
            markup,
        )?,
        _ => Vec::new(),
    };
    let edited = |name: &str| parts.iter().find(|part| part.name == name).map(|part| part.text.clone());
    let copy = || {
        package::edited(
            bytes,
            |name| parts.iter().any(|part| part.name == name),
            |name, _| edited(name).unwrap_or_default(),
        )
    };
    (!parts.is_empty()).then(copy).transpose()
}

fn xml_parts(bytes: &[u8]) -> Result<Vec<package::Part>> {
    package::parts(bytes, |name| name.ends_with(".xml") || name.ends_with(".rels"))
}

/// Reads a part's tree. A part that may hide text and cannot be read refuses the document.
fn with_tree<T>(text: &str, read: impl FnOnce(Node) -> T) -> Result<T> {
    // No entity matters here, and books use undeclared ones. Every place in the text stays the same.
    let text = text.replace('&', "_");
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Ok(read(roxmltree::Document::parse_with_options(&text, options).map_err(damaged)?.root_element()))
}

/// The parts that `find` cuts something from, as they then are. Only those that hold a cue are parsed.
fn each(parts: &[package::Part], cues: &[&str], mut find: impl FnMut(Node) -> Cuts) -> Result<Vec<package::Part>> {
    let mut changed = Vec::new();
    for part in parts.iter().filter(|part| cues.iter().any(|cue| part.text.contains(cue))) {
        let mut cuts = with_tree(&part.text, &mut find)?;
        cuts.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
        let (mut text, mut from) = (String::new(), 0);
        for (range, instead) in &cuts {
            if range.start >= from {
                text.extend([&part.text[from..range.start], instead]);
                from = range.end;
            }
        }
        if !cuts.is_empty() {
            changed.push(package::Part { name: part.name.clone(), text: text + &part.text[from..] });
        }
    }
    Ok(changed)
}

// Names are matched without their namespaces, of which each format has several editions.

fn is(node: Node, name: &str) -> bool {
    node.tag_name().name() == name
}

fn child<'a, 'x>(node: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    node.children().find(|child| is(*child, name))
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

fn flag(node: Node, name: &str) -> Option<bool> {
    attribute(node, name).map(|value| !matches!(value, "0" | "false" | "off"))
}

fn cut(node: Node) -> (Range<usize>, String) {
    (node.range(), String::new())
}

/// Hidden shapes, and hidden slides with their notes. The slides stay, empty, so that the others keep their numbers.
fn slides(parts: &[package::Part]) -> Result<Vec<package::Part>> {
    let mut changed = Vec::new();
    for part in parts {
        let mut is_skipped = false;
        changed.extend(each(std::slice::from_ref(part), &["show=", "hidden="], |root| {
            is_skipped = is(root, "sld") && flag(root, "show") == Some(false);
            let hidden = root.descendants().filter(|node| is(*node, "cNvPr") && flag(*node, "hidden") == Some(true));
            let shapes = hidden.filter_map(|node| node.parent()?.parent()).filter(|shape| !is(*shape, "spTree"));
            let all =
                root.descendants().filter(|node| is_skipped && is(*node, "spTree")).flat_map(|tree| tree.children());
            shapes.chain(all).map(cut).collect()
        })?);
        let relations = part.name.rsplit_once('/').map(|(folder, name)| format!("{folder}/_rels/{name}.rels"));
        if let Some(relations) = parts.iter().find(|other| is_skipped && Some(&other.name) == relations.as_ref()) {
            let is_notes = |node: &Node| attribute(*node, "Type").is_some_and(|kind| kind.ends_with("/notesSlide"));
            changed.extend(each(std::slice::from_ref(relations), &["notesSlide"], |root| {
                root.children().filter(is_notes).map(cut).collect()
            })?);
        }
    }
    Ok(changed)
}

/// Marks a sheet's rows of no height and columns of no width as hidden.
fn flat_cells(root: Node) -> Cuts {
    let mut cuts = Cuts::new();
    for node in root.descendants().filter(|node| is(*node, "row") || is(*node, "col")) {
        if let Some(size) = node.attributes().find(|it| matches!(it.name(), "ht" | "width") && it.value() == "0") {
            cuts.push((size.range(), "hidden=\"1\"".into()));
            cuts.extend(node.attributes().filter(|it| it.name() == "hidden").map(|it| (it.range(), String::new())));
        }
    }
    cuts
}

/// A book's elements that hide themselves. anydoc reads its style sheets.
fn markup(root: Node) -> Cuts {
    let hides = |node: &Node| attribute(*node, "hidden").is_some() || attribute(*node, "style").is_some_and(css::hides);
    root.descendants().skip(1).filter(hides).map(cut).collect()
}
