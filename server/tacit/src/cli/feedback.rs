//! The flags of `tacit recall` that take no prompt: a replay, and the person's say over what is sent.

use std::path::{Path, PathBuf};

use tacit_engine::recall::{self, Feedback, Replayed};
use tacit_model::{Error, Result};
use tacit_text::clip;

use super::{Outcome, Shell, items, output};

const PROMPT_CHARS: usize = 100;

#[derive(clap::Args)]
#[group(skip)]
pub struct Instead {
    /// Show what would have been sent to the chat in this transcript, and its cost
    #[arg(long, value_name = "TRANSCRIPT", group = "subject")]
    replay: Option<PathBuf>,
    /// Hold an item back from your prompts like the last one that recalled it
    #[arg(long, value_name = "ID", group = "subject")]
    not_useful: Option<String>,
    /// With --not-useful: an earlier turn of `tacit list recall`
    #[arg(long, requires = "not_useful", conflicts_with_all = ["prompt", "replay", "mute", "unmute"])]
    turn: Option<String>,
    /// Never recall an item, or any piece of a chat, for you
    #[arg(long, value_name = "ID", group = "subject")]
    mute: Option<String>,
    /// Take back --mute and --not-useful
    #[arg(long, value_name = "ID", group = "subject")]
    unmute: Option<String>,
}

impl Instead {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (reference, feedback, done) = match self {
            Self { replay: Some(transcript), .. } => return replay(shell, &transcript),
            Self { not_useful: Some(id), turn, .. } => {
                (id, Feedback::NotUseful { turn }, "Held back from your prompts like that one")
            }
            Self { mute: Some(id), .. } => (id, Feedback::Mute, "No longer recalled for you"),
            Self { unmute: Some(id), .. } => (id, Feedback::Unmute, "Can be recalled again"),
            _ => return Err(Error::invalid("there is no prompt", "Give one, or see `tacit recall --help`.")),
        };
        shell.show(&recall::give_feedback(&shell.engine, &shell.call, &reference, feedback)?, |item| {
            format!("{done}: {}", items::heading(item))
        })
    }
}

fn replay(shell: &Shell, transcript: &Path) -> Result<Outcome> {
    shell.show(&recall::replay(&shell.engine, &shell.call, transcript)?, |replay| {
        replay.notice.iter().for_each(output::note);
        let lines = |played @ Replayed { turn, prompt, items, chars, .. }: &Replayed| {
            let cost = output::dim(if items.is_empty() { "nothing".to_owned() } else { format!("{chars} characters") });
            let at = |step: &str| output::dim(format!("  at: {}", output::safe(clip(step, PROMPT_CHARS))));
            let line =
                |item| format!("     {}{}\n", items::heading(item), played.step_of(item).map(at).unwrap_or_default());
            let sent: String = items.iter().map(line).collect();
            format!("{turn:>3}. {}  {cost}\n{sent}", output::safe(clip(prompt, PROMPT_CHARS)))
        };
        format!(
            "{}\n{}",
            replay.prompts.iter().map(lines).collect::<String>(),
            tacit_editor::words::replay_totals(replay)
        )
    })
}
