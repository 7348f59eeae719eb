//! `textDocument/hover`: what is known about the symbol under the cursor.

use tacit_model::{Item, Result};
use tacit_text::{markdown_text, one_line, printable};
use tower_lsp_server::ls_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::{Server, position};

/// A hover shares its box with the language's own.
const MOST_ITEMS: usize = 5;

pub async fn answer(server: &Server, params: HoverParams) -> Result<Option<Hover>> {
    let at = params.text_document_position_params;
    let document = server.document(&at.text_document.uri).filter(|_| server.switches().hover);
    let abilities = server.abilities();
    server
        .on_code(document, move |project, call, path, document| {
            let text = &document.text;
            let Some(found) = project.hover(call, path, text, position::offset(text, at.position))? else {
                return Ok(None);
            };
            let (kind, separator) = match abilities.markdown_hover {
                true => (MarkupKind::Markdown, "\n\n---\n\n"),
                false => (MarkupKind::PlainText, "\n\n"),
            };
            let shown = |item| if abilities.markdown_hover { markdown(item, None) } else { plain(item) };
            let mut parts: Vec<String> = found.items.iter().take(MOST_ITEMS).map(shown).collect();
            parts.extend(
                (found.items.len() > MOST_ITEMS).then(|| format!("and {} more", found.items.len() - MOST_ITEMS)),
            );
            let contents = HoverContents::Markup(MarkupContent { kind, value: parts.join(separator) });
            Ok(Some(Hover { contents, range: Some(position::range(text, found.range)) }))
        })
        .await
}

fn markdown(item: &Item, link: Option<String>) -> String {
    let title = markdown_text(&one_line(&item.title));
    let title = link.map_or_else(|| format!("**{title}**"), |link| format!("**[{title}]({link})**"));
    let warning = item.stale.as_ref().map(|why| format!("**Stale:** {}", markdown_text(&one_line(why))));
    // An indented line would be a code block, where the escapes show.
    let body = body(item).map(|body| markdown_text(&body.lines().map(str::trim).collect::<Vec<_>>().join("\n")));
    let footer = format!("*{}*", markdown_text(&footer(item)));
    [Some(title), warning, body, Some(footer)].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn plain(item: &Item) -> String {
    let warning = item.stale.as_ref().map(|why| format!("Stale: {why}"));
    let lines = [Some(item.title.clone()), warning, body(item).map(str::to_owned), Some(footer(item))];
    printable(&lines.into_iter().flatten().collect::<Vec<_>>().join("\n")).into_owned()
}

/// Nothing if the title has said it all.
fn body(item: &Item) -> Option<&str> {
    let text = item.snippet.as_deref().unwrap_or(&item.summary).trim();
    Some(text).filter(|text| !text.is_empty() && text.trim_end_matches('.') != item.title)
}

fn footer(item: &Item) -> String {
    one_line(&format!("Tacit {} {}", item.kind.replace('-', " "), item.byline()))
}
