//! `textDocument/codeLens` and `textDocument/inlayHint`: two quiet marks on code that has records.

use std::collections::BTreeMap;

use tacit_engine::{Call, anchors};
use tacit_model::{Item, RelPath, Result};
use tacit_text::{clip, one_line, printable};
use tower_lsp_server::ls_types::*;

use super::{Project, Server, commands, documents::Document, pages::Subject, position, uri};

/// A mark points to a record; the hover tells it.
const TITLE_CHARS: usize = 50;
const MOST_LENSES_A_LINE: usize = 3;

pub async fn lenses(server: &Server, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    let document = server.document(&params.text_document.uri).filter(|_| server.switches().lens);
    let abilities = server.abilities();
    let lenses = server.on_code(document, move |project, call, place, document| {
        let mut lenses = Vec::new();
        for (line, items) in by_line(project, call, place, document)? {
            let range = position::line_range(&document.text, line);
            for group in items.chunks(if abilities.cards { items.len() } else { 1 }).take(MOST_LENSES_A_LINE) {
                let addresses: Vec<_> = group.iter().map(|item| &item.address).collect();
                // VS Code would draw `$(name)` as an icon.
                let command = commands::show(abilities, label(group).replace("$(", "$ ("), &addresses, &document.path);
                lenses.push(CodeLens { range, command: Some(command), data: None });
            }
        }
        Ok(lenses)
    });
    lenses.await.map(Some)
}

pub async fn hints(server: &Server, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    let document = server.document(&params.text_document.uri).filter(|_| server.switches().hints);
    let Range { start, end } = params.range;
    let hints = server.on_code(document, move |project, call, place, document| {
        let hint = |(line, items): (u32, Vec<Item>)| {
            let location = uri::location(&project.page_path(&Subject::Item(items[0].address.clone())), None);
            InlayHint {
                position: position::line_range(&document.text, line).end,
                label: vec![InlayHintLabelPart { value: label(&items), location, ..Default::default() }].into(),
                padding_left: Some(true),
                padding_right: None,
                kind: None,
                text_edits: None,
                tooltip: None,
                data: None,
            }
        };
        let hints = by_line(project, call, place, document)?.into_iter().map(hint);
        Ok(hints.filter(|hint| start <= hint.position && hint.position <= end).collect())
    });
    hints.await.map(Some)
}

/// The records whose code starts on each line, from 0. A whole file's are on its first.
fn by_line(project: &Project, call: &Call, place: &RelPath, document: &Document) -> Result<BTreeMap<u32, Vec<Item>>> {
    let mut lines: BTreeMap<u32, Vec<Item>> = BTreeMap::new();
    for tie in anchors::tied_to(project, call, place, &document.text)? {
        let items = lines.entry(tie.location.lines.map_or(0, |lines| lines.first.saturating_sub(1))).or_default();
        if items.iter().all(|item| item.address != tie.item.address) {
            items.push(tie.item);
        }
    }
    Ok(lines)
}

fn label(items: &[Item]) -> String {
    let stale = items.iter().filter(|item| item.stale.is_some()).count();
    let text = match items {
        [item] => {
            let state = if stale > 0 { " (may be stale)" } else { "" };
            format!("{}{state}: {}", item.kind, clip(&one_line(&item.title), TITLE_CHARS))
        }
        _ => {
            let noun = if items.iter().all(|item| item.kind == "decision") { "decisions" } else { "notes" };
            let state = if stale > 0 { format!(", {stale} may be stale") } else { String::new() };
            format!("{} {noun}{state}", items.len())
        }
    };
    printable(&text).into_owned()
}
