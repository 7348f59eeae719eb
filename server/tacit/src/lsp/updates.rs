//! Brings what the client shows up to date after a change.

use std::sync::atomic::{AtomicBool, Ordering};

use tacit_engine::ui;
use tokio::sync::Mutex;
use tower_lsp_server::ls_types::notification::Notification;

use super::Server;

/// One update runs at a time, and all changes that come meanwhile share the next.
#[derive(Default)]
pub struct Updates {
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
    const METHOD: &str = ui::CHANGED;
}

impl Server {
    /// Knowledge, code or settings may have changed.
    pub fn changed(&self) {
        if self.updates.waiting.swap(true, Ordering::SeqCst) {
            return;
        }
        let server = self.clone();
        self.spawn(async move {
            let _turn = server.updates.turn.lock().await;
            server.updates.waiting.store(false, Ordering::SeqCst);
            server.update().await;
        });
    }

    async fn update(&self) {
        let server = self.clone();
        let _ = self.blocking(move || (server.drop_outdated_projects(), server.projects())).await;
        let abilities = self.abilities();
        if abilities.cards {
            self.client.send_notification::<CardsChanged>(()).await;
        }
        if abilities.change_signal {
            self.client.send_notification::<Changed>(Default::default()).await;
        }
    }
}
