//! Counts background work, so that a client can wait for its end.

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Activity(watch::Sender<usize>);

/// Travels with a piece of work from thread to thread. The process is idle when none is left.
pub struct Busy(Activity);

impl Activity {
    pub fn begin(&self) -> Busy {
        self.0.send_modify(|count| *count += 1);
        Busy(self.clone())
    }

    pub async fn idle(&self) {
        // This fails only without a sender, and we are one.
        let _ = self.0.subscribe().wait_for(|count| *count == 0).await;
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.0.send_modify(|count| *count -= 1);
    }
}
