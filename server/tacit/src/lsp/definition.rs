//! `textDocument/definition`: follows a link on a page. In code it has nothing to say.

use tacit_model::{Error, Result};
use tower_lsp_server::ls_types::{GotoDefinitionParams, GotoDefinitionResponse};

use super::{
    Route, Server,
    actions::Draft,
    pages::{self, Destination},
    position, uri,
};

pub async fn answer(server: &Server, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
    let at = params.text_document_position_params;
    let document = server.document(&at.text_document.uri);
    let Some(document) = document.filter(|it| pages::project_of(&server.environment, &it.path).is_some()) else {
        return Ok(None);
    };
    let found = server.run(Route::file(&document.path).quick(), move |project, call| {
        let Some(page) = project.page_in(call, &document)? else {
            let outdated = Error::invalid("this page has changed: reload it", "Or open the context tree again.");
            return if Draft::is_at(&document.path) { Ok(None) } else { Err(outdated) };
        };
        Ok(match page.destination(position::offset(&document.text, at.position)) {
            Some(Destination::Page(subject)) => uri::location(&project.write_page(call, subject)?, None),
            Some(Destination::File(path, line)) => uri::location(path, *line),
            Some(Destination::Web(_)) | None => None,
        })
    });
    Ok(found.await?.map(GotoDefinitionResponse::Scalar))
}
