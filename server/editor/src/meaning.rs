//! What a sync mode or a lesson's verdict means for a person, and the line that a chat's event shows them.

use tacit_engine::{SyncMode, agents::Notice, learning::Verdict, switching::Synced};
use tacit_text::{counted, one_line};

pub trait Meaning {
    /// A clause, with no capital and no full stop.
    fn meaning(self) -> &'static str;
}

impl Meaning for SyncMode {
    fn meaning(self) -> &'static str {
        match self {
            Self::Full => "agents recall and save, and chats are saved privately",
            Self::Readonly => "agents recall but cannot change what is kept, and chats are saved privately",
            Self::Off => "agents recall and save nothing, and chats are not saved",
        }
    }
}

impl Meaning for Verdict {
    fn meaning(self) -> &'static str {
        match self {
            Self::Helps => "it helps",
            Self::NotNeeded => "it is not needed: no case fails most runs without it",
            Self::Harms => "it harms: a case passes less often with it",
            Self::Fails => "it is not enough: a case fails with it too",
        }
    }
}

/// As it reads after "sync is".
pub fn sync_label(mode: SyncMode) -> &'static str {
    match mode {
        SyncMode::Full => "on",
        SyncMode::Readonly => "read-only",
        SyncMode::Off => "off",
    }
}

/// What a change of the mode did, as a clause.
pub fn sync_outcome(synced: &Synced) -> String {
    let more = match (synced.records, synced.saved) {
        (Some(records), _) => format!("; the store answers with {}", counted(records, "note")),
        (_, Some(saved)) => format!("; agents saved {saved} since it started"),
        _ => String::new(),
    };
    format!("sync is {}{more}", sync_label(synced.mode))
}

/// The one quiet line of a hook or of `tacit acp`.
pub fn chat_line(notices: &[Notice]) -> String {
    let worded = |notice: &Notice| match notice {
        Notice::Counts { recalled, saved, mode } => {
            let counts = [(recalled, "recalled"), (saved, "saved")].into_iter().filter(|(count, _)| **count > 0);
            let counts: Vec<String> = counts.map(|(count, verb)| format!("{count} {verb}")).collect();
            let mark = if *mode == SyncMode::Full { String::new() } else { format!(" ({})", sync_label(*mode)) };
            counts.join(", ") + &mark
        }
        Notice::Mode(mode) => sync_label(*mode).to_owned(),
        Notice::Switched(synced) => sync_outcome(synced),
        Notice::Stopped { saved } => format!("sync is off; {saved} saved in this chat"),
        Notice::Unheeded { now, phrase } => {
            format!("sync is still {}; to change that, send {phrase} by itself", sync_label(*now))
        }
        Notice::Other(text) => text.clone(),
    };
    format!("tacit: {}", one_line(&notices.iter().map(worded).collect::<Vec<_>>().join("; ")))
}
