//! `tacit search` and `tacit recall`.

use tacit_engine::{recall, search};
use tacit_model::Result;
use tacit_model::{Anchor, FileEdit, FileRead, Step};

use super::{Outcome, Shell, browse::Narrowing, input, items, output};

#[derive(clap::Args)]
pub struct Search {
    /// Plain language, a few words or a symbol's name
    #[arg(required = true)]
    query: Vec<String>,
    /// Only in this folder or address, such as notes, chats, code or history
    #[arg(long = "in", value_name = "FOLDER")]
    within: Option<String>,
    /// At most this many results [default: 10]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// A file that you are working on: what is tied to it ranks higher
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
    #[command(flatten)]
    narrowing: Narrowing,
}

impl Search {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Self { query, within, limit, files, narrowing: Narrowing { kind, scope, tags, since, deprecated } } = self;
        let request = tacit_engine::search::Search {
            query: query.join(" "),
            within: super::browse::folder(shell, within, kind)?,
            limit,
            scope,
            tags,
            since,
            deprecated,
            files,
        };
        shell.show(&search::search(&shell.engine, &shell.call, request)?, |found| {
            found.notice.iter().for_each(output::note);
            if found.items.is_empty() { "Nothing found.".to_owned() } else { items::rows(&found.items) }
        })
    }
}

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("subject")))]
#[command(group(clap::ArgGroup::new("step").multiple(true).conflicts_with_all(["replay", "not_useful", "mute", "unmute"])))]
#[command(group(clap::ArgGroup::new("anything").required(true).multiple(true).args(["prompt", "edit", "reads", "command", "error", "replay", "not_useful", "mute", "unmute"])))]
#[command(group(
    clap::ArgGroup::new("for_a_prompt")
        .args(["chat", "files", "limit", "max_chars", "explain"])
        .multiple(true)
        .conflicts_with_all(["replay", "not_useful", "mute", "unmute"])
))]
pub struct Recall {
    /// The prompt, or - for standard input
    #[arg(group = "subject")]
    prompt: Option<String>,
    /// Leave out what this chat was already sent, and count this as sent
    #[arg(long, value_name = "ID")]
    chat: Option<String>,
    /// A file that the request is about
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
    /// A file that is being changed
    #[arg(long, value_name = "PATH", group = "step")]
    edit: Option<String>,
    /// With --edit: the text that is replaced
    #[arg(long, value_name = "TEXT", requires = "edit", allow_hyphen_values = true)]
    old: Option<String>,
    /// With --edit: the text in its place, or the whole file
    #[arg(long, value_name = "TEXT", requires = "edit", allow_hyphen_values = true)]
    new: Option<String>,
    /// A file that was read, or lines of it as PATH:FIRST-LAST
    #[arg(long = "read", value_name = "PATH", group = "step")]
    reads: Vec<String>,
    /// A shell command that is about to run
    #[arg(long, value_name = "TEXT", group = "step")]
    command: Option<String>,
    /// What a failed command printed, or - for standard input
    #[arg(long, value_name = "TEXT", group = "step", allow_hyphen_values = true)]
    error: Option<String>,
    /// At most this many items [default: 6]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// At most this many characters [default: 4000]
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    /// Also say why each item was sent or left out, with its chance
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    instead: super::feedback::Instead,
}

/// Weaker candidates than these are only counted.
const MISSES_SHOWN: usize = 5;

impl Recall {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Self { prompt, chat, files, edit, old, new, reads, command, error, limit, max_chars, explain, instead } =
            self;
        let edits = Vec::from_iter(edit.map(|path| FileEdit {
            path,
            old: old.unwrap_or_default(),
            new: new.unwrap_or_default(),
        }));
        let read = |typed: String| match Anchor::split(&typed) {
            (path, None, lines) => FileRead { path: path.to_owned(), lines },
            _ => FileRead { path: typed, lines: None },
        };
        let step = Step { edits, reads: reads.into_iter().map(read).collect(), command };
        if prompt.is_none() && step.is_empty() && error.is_none() {
            return instead.run(shell);
        }
        let (prompt, error) =
            (prompt.map(input::text).transpose()?.unwrap_or_default(), error.map(input::text).transpose()?);
        let request =
            recall::Recall { prompt, chat, files, step, error, limit, max_chars, explain, ..Default::default() };
        shell.show(&recall::recall(&shell.engine, &shell.call, request)?, |recalled| {
            recalled.notice.iter().for_each(output::note);
            if recalled.items.is_empty() {
                output::note("Nothing to recall for this.");
            }
            let shown = recalled.weighed.iter().filter(|it| it.outcome != recall::Outcome::Weak).count() + MISSES_SHOWN;
            let why = recalled.weighed.iter().take(shown).map(|it| {
                let fate = if it.outcome == recall::Outcome::Sent {
                    "sent".to_owned()
                } else {
                    format!("left out, {}", it.reason)
                };
                let (title, chance) =
                    (tacit_text::clip(&it.title, 80), recall::chance_in_words(it.chance, &it.grounds));
                format!("{} ({}): {fate}\n  {}", output::safe(title), it.id, output::dim(chance))
            });
            [output::safe(&recalled.text)]
                .into_iter()
                .filter(|text| !text.is_empty())
                .chain(why)
                .collect::<Vec<_>>()
                .join("\n")
        })
    }
}
