//! Writes blocks as Markdown that keeps structure and drops decoration, so that a sentence reads and matches whole.

use anydoc::model::{Block, CellSlot, Inline, LinkTarget, List, Table, TableKind, checkbox_text};
use tacit_text::one_line;

/// A paragraph with more links than this is an index or an encyclopedia's, and their addresses would drown its words.
const LINKS_KEPT: usize = 2;

pub(super) const STRUCK: &str = "~~";

/// Superscript text, with a mark unless it ends an ordinal or is a sign, so that a power of ten does not read as 106.
pub(super) fn raised(text: &str) -> String {
    const ENDINGS: [&str; 10] = ["st", "nd", "rd", "th", "e", "er", "re", "ème", "o", "TM"];
    let is_power = text.starts_with(|first: char| first.is_alphanumeric() || "-−+(".contains(first));
    format!("{}{text}", if is_power && !ENDINGS.contains(&text.trim()) { "^" } else { "" })
}

pub(super) fn blocks(blocks: &[Block]) -> String {
    joined(blocks, "\n\n")
}

fn joined(blocks: &[Block], separator: &str) -> String {
    blocks.iter().map(block).filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join(separator)
}

pub(super) fn block(block: &Block) -> String {
    match block {
        Block::Heading { level, content, .. } => match heading_text(content) {
            text if text.is_empty() => text,
            text => format!("{} {text}", "#".repeat(usize::from(*level).clamp(1, 6))),
        },
        Block::Paragraph(inlines) => paragraph(inlines),
        Block::List(items) => list(items),
        Block::Table(table) if table.kind == TableKind::Layout => {
            let cells = table.grid.iter().flatten().map(|slot| match slot {
                CellSlot::Origin(cell) => blocks(&cell.blocks),
                CellSlot::Covered { .. } => String::new(),
            });
            cells.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
        }
        Block::Table(table) => {
            let rows = rows(table).into_iter().map(|(_, row)| row).collect::<Vec<_>>();
            rows.split_first().map(|(head, body)| headed(table, head, body)).unwrap_or_default()
        }
        Block::BlockQuote(quoted) => {
            blocks(quoted).lines().map(|line| format!("> {line}\n")).collect::<String>().trim_end().into()
        }
        Block::CodeBlock { text, .. } if text.trim().is_empty() => String::new(),
        Block::CodeBlock { lang, text } => {
            let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            format!("{fence}{}\n{}\n{fence}", lang.as_deref().unwrap_or_default(), text.trim_end())
        }
        Block::Math(formula) => format!("$${formula}$$"),
        Block::Rule => String::new(),
    }
}

pub(super) fn heading_text(inlines: &[Inline]) -> String {
    let mut text = String::new();
    write(inlines, &mut text, &mut Vec::new());
    one_line(&text)
}

fn paragraph(inlines: &[Inline]) -> String {
    let (mut text, mut links) = (String::new(), Vec::new());
    write(inlines, &mut text, &mut links);
    let mut text = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    if links.len() <= LINKS_KEPT && !text.is_empty() {
        for link in links {
            if !text.contains(link) {
                text += &format!(" <{link}>");
            }
        }
    }
    text
}

fn write<'a>(inlines: &'a [Inline], text: &mut String, links: &mut Vec<&'a str>) {
    for inline in inlines {
        match inline {
            Inline::Text { text: words, style } if style.strike && !words.trim().is_empty() => {
                // A change of font ends a run in the middle of a struck phrase.
                match text.strip_suffix(STRUCK) {
                    Some(open) => text.truncate(open.len()),
                    None => text.push_str(STRUCK),
                }
                text.extend([words, STRUCK]);
            }
            Inline::Text { text: words, .. } => text.push_str(words),
            Inline::Link { content, target } => {
                write(content, text, links);
                if let LinkTarget::External(address) = target {
                    links.extend(address.starts_with("http").then_some(address.as_str()));
                }
            }
            Inline::Image { alt, .. } if !alt.trim().is_empty() => {
                text.push_str(&format!("[image: {}]", one_line(alt)))
            }
            Inline::NoteRef(id) => text.push_str(&format!("[^{id}]")),
            Inline::LineBreak => text.push('\n'),
            Inline::Math(formula) => text.push_str(&format!("${formula}$")),
            Inline::Checkbox(checked) => text.push_str(checkbox_text(*checked)),
            Inline::Image { .. } | Inline::Anchor(_) => {}
        }
    }
}

fn list(list: &List) -> String {
    let items = list.items.iter().enumerate().filter_map(|(index, item)| {
        let counted =
            || if list.ordered() { list.marker.label(list.start.saturating_add(index as u64)) } else { "-".into() };
        let marker = item.marker_label.clone().filter(|_| list.ordered()).unwrap_or_else(counted);
        let text = joined(&item.blocks, "\n").replace('\n', &format!("\n{}", " ".repeat(marker.chars().count() + 1)));
        (!text.is_empty()).then(|| format!("{marker} {text}"))
    });
    items.collect::<Vec<_>>().join("\n")
}

/// Each row that has any text, with its number from 1.
pub(super) fn rows(table: &Table) -> Vec<(usize, String)> {
    let cell = |slot: &CellSlot| match slot {
        CellSlot::Origin(cell) => {
            one_line(&cell.blocks.iter().map(in_cell).collect::<Vec<_>>().join(" ")).replace('|', "\\|")
        }
        CellSlot::Covered { .. } => String::new(),
    };
    let width = width(table);
    let rows = table.grid.iter().enumerate().filter_map(|(index, row)| {
        let mut cells: Vec<String> = row.iter().map(cell).collect();
        cells.iter().any(|cell| !cell.is_empty()).then(|| {
            cells.resize(width, String::new());
            (index + 1, format!("| {} |", cells.join(" | ")))
        })
    });
    rows.collect()
}

/// A cell is one line, where neither a heading's marks nor an inner table's bars mean anything.
fn in_cell(inner: &Block) -> String {
    match inner {
        Block::Heading { content, .. } => heading_text(content),
        Block::Table(table) => block(&Block::Table(Table { kind: TableKind::Layout, ..table.clone() })),
        other => block(other),
    }
}

pub(super) fn headed(table: &Table, head: &str, body: &[String]) -> String {
    format!("{head}\n|{}\n{}", " --- |".repeat(width(table)), body.join("\n")).trim_end().to_owned()
}

fn width(table: &Table) -> usize {
    table.grid.iter().map(Vec::len).max().unwrap_or(0)
}
