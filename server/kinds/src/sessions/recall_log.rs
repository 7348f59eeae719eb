//! Where the record of each recall is kept. It quotes prompts, so it goes when its chat does.

use std::{fs, path::PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use tacit_knowledge::catalog::Store;
use tacit_model::{Id, Result};

use super::chat_id;

pub fn recall_log_folder(store: &Store) -> PathBuf {
    store.shelf.base().join("recall")
}

pub fn day_file(store: &Store, day: &str) -> PathBuf {
    recall_log_folder(store).join(format!("{day}.jsonl"))
}

/// The days that have records, the last first.
pub fn recall_log_days(store: &Store) -> Vec<String> {
    let files = fs::read_dir(recall_log_folder(store)).into_iter().flatten().flatten();
    let mut days: Vec<String> =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".jsonl")?.to_owned())).collect();
    days.sort_by(|a, b| b.cmp(a));
    days
}

/// Removes the records of `chats`, which quote their prompts.
pub(super) fn forget_traces(store: &Store, chats: &[Id]) -> Result<()> {
    forget_traces_since(store, chats, Timestamp::MIN)
}

pub fn forget_traces_since(store: &Store, chats: &[Id], since: Timestamp) -> Result<()> {
    #[derive(Deserialize)]
    struct Asker {
        chat: String,
        at: Timestamp,
    }
    let stays = |line: &&[u8]| {
        !serde_json::from_slice::<Asker>(line)
            .is_ok_and(|asker| asker.at >= since && chats.contains(&chat_id(&asker.chat)))
    };
    for file in recall_log_days(store).iter().map(|day| day_file(store, day)) {
        let all = fs::read(&file).unwrap_or_default();
        match all.split_inclusive(|byte| *byte == b'\n').filter(stays).collect::<Vec<_>>().concat() {
            kept if kept.len() == all.len() => {}
            kept if kept.is_empty() => tacit_disk::remove(&file)?,
            kept => tacit_disk::write_atomic(&file, &kept)?,
        }
    }
    Ok(())
}
