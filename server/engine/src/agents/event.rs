//! One moment of a chat, whichever agent it is with, and what Tacit has to say at it.

use std::path::PathBuf;
use tacit_project::SyncMode;

use crate::switching::Synced;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatEvent {
    /// The host's id for the chat. Without one, nothing is remembered from one event to the next.
    pub chat: Option<String>,
    /// A subagent has its own context, so it is sent things apart from its chat.
    pub subagent: Option<String>,
    /// What tells this event from another that says the same, such as the id of a tool's call.
    pub id: Option<String>,
    /// Where the agent is at work.
    pub folder: PathBuf,
    /// Where the host says that it was started.
    pub began_in: Option<PathBuf>,
    /// The file of a checkout through which a team gives everyone this hook.
    pub team_hooks: Option<&'static str>,
    /// Whether the host shows a reply's line to the person.
    pub shows_line: bool,
    /// The folders of an editor's window, where it has several.
    pub roots: Vec<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub moment: Moment,
    pub timing: Timing,
}

/// A host may tell of one step twice, and it is judged once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Before the tool runs.
    Announced,
    /// After a tool has run that a host may have announced.
    Reported,
    Once,
}

/// Files are absolute or relative to the event's folder, and need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moment {
    Started(Start),
    /// The context is being summarised, and the host takes no text now.
    Compacting,
    Prompted {
        /// The user's message, with whatever the host put into it.
        text: String,
        files: Vec<PathBuf>,
        /// For a host that does not announce compaction: a number that grows with each.
        compacted_at: Option<u64>,
    },
    /// A prompt that a machine made: a schedule, a loop, another agent's message.
    Woken {
        text: String,
    },
    /// A tool call, before it runs or after. Never empty.
    Stepped(tacit_model::Step),
    Failed {
        command: String,
        output: String,
    },
    /// The turn is over. Text would make the agent go on, so a reply has none.
    Answered {
        text: Option<String>,
        /// The host says that the whole chat is over.
        ends_chat: bool,
    },
    /// `tacit doctor` asks whether a prompt would be served. Nothing is kept of it.
    Probed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    New,
    /// With the context that it had.
    Resumed,
    /// After compaction, or after the person cleared it.
    Emptied,
}

/// Either part may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// For the agent's context.
    pub text: String,
    /// For the person.
    pub line: Vec<Notice>,
}

/// One part of the line that the person is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// At least one is above zero.
    Counts {
        recalled: usize,
        saved: usize,
        mode: SyncMode,
    },
    /// A chat starts in this mode.
    Mode(SyncMode),
    Switched(Synced),
    /// With how many notes were saved in the chat.
    Stopped {
        saved: usize,
    },
    /// The prompt had this phrase, and it changed nothing.
    Unheeded {
        now: SyncMode,
        phrase: &'static str,
    },
    /// A failure or a hint, in the words of its source.
    Other(String),
}

impl ChatEvent {
    pub fn new(chat: &str, folder: PathBuf, moment: Moment) -> Self {
        Self {
            chat: Some(chat.to_owned()),
            subagent: None,
            id: None,
            folder,
            began_in: None,
            team_hooks: None,
            shows_line: true,
            roots: Vec::new(),
            transcript: None,
            moment,
            timing: Timing::Once,
        }
    }

    /// Names the context that text is sent into.
    pub fn context(&self) -> Option<String> {
        let chat = self.chat.as_ref()?;
        Some(self.subagent.as_ref().map_or_else(|| chat.clone(), |subagent| format!("{chat}/{subagent}")))
    }
}

impl Reply {
    pub fn saying(line: &str) -> Self {
        Self { text: String::new(), line: vec![Notice::Other(line.to_owned())] }
    }

    pub fn add_text(&mut self, text: &str) {
        let gap = if self.text.is_empty() || text.is_empty() { "" } else { "\n\n" };
        self.text.extend([gap, text]);
    }
}
