//! Shows the engine's steps as work-done progress.

use std::{
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use tacit_model::{Count, Progress};
use tokio::sync::watch;
use tower_lsp_server::{
    Client,
    ls_types::{
        ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
        WorkDoneProgressEnd, WorkDoneProgressReport, notification,
    },
};

use super::Server;

/// Unasked work on fewer things than this is over before anyone could read about it.
const WORTH_SHOWING: u64 = 20;
/// Often enough to look alive.
const PACE: Duration = Duration::from_millis(100);
const MEGABYTE: u64 = 1_000_000;

static TOKENS: AtomicU32 = AtomicU32::new(0);

/// One progress bar, which appears at the first step and ends when this is dropped.
pub struct Bar {
    latest: watch::Sender<WorkDoneProgressReport>,
    least: u64,
}

impl Server {
    /// With the client's own `token` for a request, else with one that we ask it to create.
    pub fn bar(&self, token: Option<ProgressToken>) -> Bar {
        let (latest, steps) = watch::channel(WorkDoneProgressReport::default());
        let least = if token.is_some() { 0 } else { WORTH_SHOWING };
        if token.is_some() || self.abilities().progress {
            self.spawn(show(self.client.clone(), token, steps));
        }
        Bar { latest, least }
    }
}

impl Progress for Bar {
    fn report(&self, Count { title, done, total, bytes }: Count<'_>) {
        if total >= self.least {
            let message = match (total, bytes) {
                (0, _) => title.to_owned(),
                (_, true) => format!("{title} {}/{} MB", done / MEGABYTE, total.div_ceil(MEGABYTE)),
                (_, false) => format!("{title} {done}/{total}"),
            };
            let percentage = (done.min(total) * 100).checked_div(total).map(|share| share as u32);
            self.latest.send_replace(WorkDoneProgressReport { message: Some(message), percentage, cancellable: None });
        }
    }
}

async fn show(client: Client, token: Option<ProgressToken>, mut steps: watch::Receiver<WorkDoneProgressReport>) {
    if steps.changed().await.is_err() {
        return;
    }
    let is_new = token.is_none();
    let token =
        token.unwrap_or_else(|| ProgressToken::String(format!("tacit/{}", TOKENS.fetch_add(1, Ordering::Relaxed))));
    if is_new && client.create_work_done_progress(token.clone()).await.is_err() {
        return;
    }
    let send = |progress| {
        let params = ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(progress) };
        client.send_notification::<notification::Progress>(params)
    };
    let WorkDoneProgressReport { message, percentage, cancellable } = steps.borrow_and_update().clone();
    send(WorkDoneProgress::Begin(WorkDoneProgressBegin {
        title: "Tacit".to_owned(),
        message,
        percentage,
        cancellable,
    }))
    .await;
    while steps.changed().await.is_ok() {
        let report = steps.borrow_and_update().clone();
        send(WorkDoneProgress::Report(report)).await;
        tokio::time::sleep(PACE).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
