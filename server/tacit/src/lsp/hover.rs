//! `textDocument/hover`: what is known about the name under the cursor.

use pulldown_cmark::{Event, Parser, TagEnd};
use serde_json::json;
use tacit_model::{Item, OrLog, Result};
use tower_lsp_server::ls_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};
use url::form_urlencoded;

use super::{Route, Server, pages::Subject, position, uri};

/// The kind of item that has no page.
const COMMIT: &str = "git-commit";

pub async fn answer(server: &Server, params: HoverParams) -> Result<Option<Hover>> {
    let at = params.text_document_position_params;
    let document = server.document(&at.text_document.uri).filter(|_| server.switches().hover);
    let (abilities, writer) = (server.abilities(), server.clone());
    let hover = server.on_code(document, move |project, call, path, document| {
        let text = &document.text;
        let Some(found) = tacit_engine::why::hover(project, call, path, text, position::offset(text, at.position))?
        else {
            return Ok(None);
        };
        let page = |item: &Item| Subject::Item(item.address.clone());
        let value = tacit_editor::why::hover_markdown(&found, &|item| match abilities.cards {
            true => Some(card_link(item)),
            false => uri::from_path(&project.page_path(&page(item))).map(|uri| uri.as_str().to_owned()),
        });
        if !abilities.cards {
            // After the answer, and long before anyone can click.
            let pages: Vec<Subject> = found.items.iter().filter(|item| item.kind != COMMIT).map(page).collect();
            let route = Route::file(&document.path).quick();
            writer.clone().spawn(async move {
                let written = writer.run(route, |project, call| {
                    project.write_missing(call, pages.into_iter());
                    Ok(())
                });
                written.await.or_log("write a hover's pages");
            });
        }
        let contents = match abilities.markdown_hover {
            true => MarkupContent { kind: MarkupKind::Markdown, value },
            false => MarkupContent { kind: MarkupKind::PlainText, value: plain(&value) },
        };
        Ok(Some(Hover { contents: HoverContents::Markup(contents), range: Some(position::range(text, found.range)) }))
    });
    hover.await
}

fn card_link(item: &Item) -> String {
    let arguments = json!([item.address]).to_string();
    format!("command:tacit.open?{}", form_urlencoded::byte_serialize(arguments.as_bytes()).collect::<String>())
}

fn plain(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(piece) | Event::Code(piece) => text.push_str(&piece),
            Event::SoftBreak | Event::HardBreak | Event::Rule | Event::End(TagEnd::Paragraph) => text.push('\n'),
            _ => {}
        }
    }
    text.trim_end().to_owned()
}
