//! What follows when the editor opens, changes, saves or closes a file.

use tower_lsp_server::ls_types::Uri;

use super::{Route, Server, uri};

pub fn saved(server: &Server, uri: &Uri) {
    let Some(path) = uri::to_path(uri) else { return };
    let worker = server.clone();
    server.spawn(async move {
        let told = worker.run(Route::file(&path), |project, _| {
            project.keeper.saved(path);
            Ok(())
        });
        let _ = told.await;
    });
}
