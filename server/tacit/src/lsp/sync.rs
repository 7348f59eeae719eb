//! What follows when the editor opens, saves or closes a file.

use tacit_engine::history;
use tacit_model::OrLog;
use tower_lsp_server::ls_types::{TextDocumentItem, Uri};

use super::{
    Route, Server,
    actions::{Draft, Submit},
    locked, pages, uri,
};

pub fn opened(server: &Server, item: TextDocumentItem) {
    let Some(document) = locked(&server.documents).open(item) else { return };
    let worker = server.clone();
    server.spawn(async move {
        let warmed = worker.on_code(Some(document.clone()), |project, _, place, document| {
            history::warm_history(project, place, &document.text);
            tacit_engine::commits::blame_later(project, place);
            Ok(())
        });
        warmed.await.or_log("read a file's history");
        worker.renew(&document.uri).await;
    });
}

pub fn saved(server: &Server, uri: &Uri) {
    locked(&server.documents).saved(uri);
    let Some(path) = uri::to_path(uri) else { return };
    let is_draft = Draft::is_at(&path) && pages::project_of(&server.environment, &path).is_some();
    server.spawn_for_person(|server| async move {
        if is_draft {
            // Neovim tells each of its servers, and only the one that has the draft open may submit it.
            return if server.document_at(&path).is_some() { server.submit(path, Submit::Saved).await } else { Ok(()) };
        }
        let told = server.run(Route::file(&path), |project, _| {
            project.indexer.saved(path);
            Ok(())
        });
        told.await
    });
}

pub fn closed(server: &Server, uri: &Uri) {
    let Some(document) = locked(&server.documents).close(uri) else { return };
    // What was said of its unsaved text no longer holds.
    if locked(&server.published).contains_key(&document.path) {
        server.changed();
    }
    locked(&server.opened).iter().for_each(|(_, project)| project.close_page(&document.path));
}
