//! Work that a server gives the model unasked, if the user's settings say so, within a small fixed budget.

use std::{collections::BTreeSet, fs, path::PathBuf, sync::Mutex, time::Duration};

use serde::Deserialize;
use tacit_model::{Code, Folder, Id, Result, Revision};

use super::Committed;
use crate::{Call, Engine, Search, engine::locked, sessions::chat_id};

const A_PASS: usize = 2;
const A_PROCESS: usize = 20;
/// Some hosts never say that a chat has ended. One that has been quiet this long has.
const QUIET: Duration = Duration::from_secs(30 * 60);
const ENDED: &[u8] = b"ended";
/// How many of the newest library items are looked at.
const CANDIDATES: usize = 200;

/// What this process has tried, with or without success. Nothing is tried twice.
static SUMMARIES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
static COMMITS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// `[background]` in the user's settings.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Background {
    /// Summarise library items.
    summaries: bool,
    /// Queue a commit when a chat ends.
    commits: bool,
}

fn spend(budget: &Mutex<BTreeSet<String>>, id: &Id, revision: &Revision) -> bool {
    let mut tried = locked(budget);
    tried.len() < A_PROCESS && tried.insert(format!("{id} {revision}"))
}

impl Engine {
    /// One pass. It does nothing, and asks no model, unless a setting is on.
    pub fn distill_in_background(&self, call: &Call) -> Result<()> {
        let wanted: Background = self.settings()?.section("background")?;
        if !wanted.summaries && !wanted.commits || self.chat_model().is_err() {
            return Ok(());
        }
        let due = self.queued_chats(call).into_iter().filter(|_| wanted.commits);
        for (chat, _) in due.filter(|(chat, revision)| spend(&COMMITS, chat, revision)).take(A_PASS) {
            self.commit_queued(call, &chat)?;
        }
        if wanted.summaries {
            let newest =
                Search { within: Some(Folder::Library.to_string()), limit: Some(CANDIDATES), ..Search::default() };
            let bare =
                self.search(call, newest)?.items.into_iter().filter(|item| !item.details.contains_key("abstract_by"));
            for item in bare.filter(|item| spend(&SUMMARIES, &item.id, &item.revision)).take(A_PASS) {
                self.summarize(call, &item.address.to_string())?;
            }
        }
        Ok(())
    }

    /// Commits every chat that is queued and has ended: for people who run no server.
    pub fn commit_queued_chats(&self, call: &Call) -> Result<Vec<Committed>> {
        call.require_person("commit a chat")?;
        self.queued_chats(call).iter().map(|(chat, _)| self.commit_queued(call, chat)).collect()
    }

    /// A hook only leaves a mark, since it has no time for a model. `chat` is the host's id.
    pub(crate) fn queue_commit(&self, chat: &str, has_ended: bool) {
        if self.saves_chats()
            && self
                .settings()
                .and_then(|settings| settings.section::<Background>("background"))
                .is_ok_and(|wanted| wanted.commits)
        {
            let _ = tacit_disk::write_atomic(
                &self.commit_queue().join(chat_id(chat).as_str()),
                if has_ended { ENDED } else { b"" },
            );
        }
    }

    fn commit_queued(&self, call: &Call, chat: &Id) -> Result<Committed> {
        let committed = self.commit_chat(call, &format!("{}/{chat}", Folder::Sessions))?;
        tacit_disk::remove(&self.commit_queue().join(chat.as_str())).map(|()| committed)
    }

    fn queued_chats(&self, call: &Call) -> Vec<(Id, Revision)> {
        let due = fs::read_dir(self.commit_queue()).into_iter().flatten().flatten().filter_map(|mark| {
            let is_quiet = mark.metadata().ok()?.modified().ok()?.elapsed().is_ok_and(|age| age >= QUIET);
            let chat: Id = mark.file_name().to_str()?.parse().ok()?;
            if !is_quiet && fs::read(mark.path()).ok()? != ENDED {
                return None;
            }
            let read = self.read(call, &format!("{}/{chat}", Folder::Sessions));
            if read.as_ref().is_err_and(|cause| cause.code == Code::NotFound) {
                let _ = fs::remove_file(mark.path());
            }
            Some((chat, read.ok()?.item.revision))
        });
        due.collect()
    }

    fn commit_queue(&self) -> PathBuf {
        self.own.private.shelf.base().join("commit-queue")
    }
}
