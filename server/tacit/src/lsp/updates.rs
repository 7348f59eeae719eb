//! Brings what the client shows up to date after a change.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tacit_engine::anchors;
use tacit_model::OrLog;
use tokio::sync::Mutex;
use tower_lsp_server::ls_types::{Uri, notification::Notification};

use super::{Route, Server, diagnostics::Unchecked, locked, pages::Subject};
use crate::indexer::News;

const TYPING_PAUSE: Duration = Duration::from_millis(500);

/// Each kind has its own lane, so that a slow one holds up no other.
#[derive(Default)]
pub struct Updates {
    signals: Lane,
    open_files: Lane,
    closed_files: Lane,
    /// Held while one file is renewed, so that an older answer never overtakes a newer one.
    renewing: Mutex<()>,
    pub unchecked: std::sync::Mutex<Unchecked>,
}

/// One update runs at a time, and all changes that come meanwhile share the next.
#[derive(Default)]
struct Lane {
    waiting: AtomicBool,
    turn: Mutex<()>,
}

enum Changed {}

impl Notification for Changed {
    type Params = serde_json::Map<String, serde_json::Value>;
    const METHOD: &str = "tacit/changed";
}

enum CardsChanged {}

impl Notification for CardsChanged {
    type Params = ();
    const METHOD: &str = tacit_editor::CHANGED;
}

impl Server {
    /// Knowledge, code or settings may have changed.
    pub fn changed(&self) {
        self.hear(News::Anything);
    }

    pub fn hear(&self, news: News<'_>) {
        self.queue(|updates| &updates.signals, |server| async move { server.signal().await });
        if !matches!(news, News::Recall) {
            locked(&self.updates.unchecked).add(news);
            self.queue(|updates| &updates.closed_files, |server| async move { server.check_closed_files().await });
        }
        self.queue(
            |updates| &updates.open_files,
            |server| async move {
                let documents = locked(&server.documents).all();
                for document in documents {
                    server.renew(&document.uri).await;
                }
            },
        );
    }

    /// Cards go by unsaved text, so they are drawn again once the typing in a file with notes has paused.
    pub fn edited(&self, uri: Uri, version: i32) {
        if !self.abilities().cards {
            return;
        }
        let server = self.clone();
        self.spawn(async move {
            tokio::time::sleep(TYPING_PAUSE).await;
            let Some(document) = server.document(&uri).filter(|document| document.version == version) else { return };
            let has_notes = server.run(Route::file(&document.path).quick(), move |project, call| {
                let Some(place) = project.place_of(&document.path) else { return Ok(false) };
                Ok(!anchors::tied_to(project, call, &place, &document.text)?.is_empty())
            });
            if has_notes.await.unwrap_or(true) {
                server.client.send_notification::<CardsChanged>(()).await;
            }
        });
    }

    /// Checks an open file, and writes the pages that it is or leads to. What fails is tried again at the next change.
    pub async fn renew(&self, uri: &Uri) {
        let _turn = self.updates.renewing.lock().await;
        let Some(document) = self.document(uri) else { return };
        self.check_open_file(document.clone()).await;
        if self.abilities().cards {
            return;
        }
        let written = self.run(Route::file(&document.path).quick(), move |project, call| {
            let place = project.place_of(&document.path).filter(|_| !project.has_page(&document.path));
            let Some(place) = place else { return project.renew_page(call, &document) };
            let ties = anchors::tied_to(project, call, &place, &document.text)?;
            project.write_missing(call, ties.into_iter().map(|tie| Subject::Item(tie.item.address)));
            Ok(())
        });
        written.await.or_log("rewrite an open page");
    }

    fn queue<Update>(&self, lane: fn(&Updates) -> &Lane, update: fn(Server) -> Update)
    where
        Update: Future<Output = ()> + Send + 'static,
    {
        if !lane(&self.updates).waiting.swap(true, Ordering::SeqCst) {
            let server = self.clone();
            self.spawn(async move {
                let lane = lane(&server.updates);
                let _turn = lane.turn.lock().await;
                lane.waiting.store(false, Ordering::SeqCst);
                update(server.clone()).await;
            });
        }
    }

    async fn signal(&self) {
        let server = self.clone();
        self.blocking(move || (server.drop_outdated_projects(), server.projects()))
            .await
            .or_log("open the projects again");
        let abilities = self.abilities();
        if abilities.cards {
            self.client.send_notification::<CardsChanged>(()).await;
        }
        if abilities.change_signal {
            self.client.send_notification::<Changed>(Default::default()).await;
        }
        // Not awaited here: a client that never answers must still hear of the next change.
        let client = self.client.clone();
        self.spawn(async move {
            let lenses = async { abilities.lens_refresh && client.code_lens_refresh().await.is_ok() };
            let hints =
                async { abilities.hint_refresh && !abilities.cards && client.inlay_hint_refresh().await.is_ok() };
            tokio::join!(lenses, hints);
        });
    }
}
