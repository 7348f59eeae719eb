//! `tacit search` and `tacit recall`.

use tacit_engine::{recall, search};
use tacit_model::Result;

use super::{Outcome, Shell, browse::Narrowing, input, items, output};

#[derive(clap::Args)]
pub struct Search {
    /// Plain language, a few words or a symbol's name
    #[arg(required = true)]
    query: Vec<String>,
    /// Only in this folder or address, such as memories or code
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
        let Self { query, within, limit, files, narrowing: Narrowing { scope, tags, since, deprecated } } = self;
        let request = tacit_engine::search::Search {
            query: query.join(" "),
            within,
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
#[command(group(clap::ArgGroup::new("subject").required(true)))]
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
    /// At most this many items [default: 6]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// At most this many characters [default: 4000]
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    /// Also say what was left out, and why
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    instead: super::feedback::Instead,
}

impl Recall {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Self { prompt, chat, files, limit, max_chars, explain, instead } = self;
        let Some(prompt) = prompt else { return instead.run(shell) };
        let request = tacit_engine::recall::Recall {
            prompt: input::text(prompt)?,
            chat,
            files,
            limit,
            max_chars,
            rehearsal: false,
        };
        shell.show(&recall::recall(&shell.engine, &shell.call, request)?, |recalled| {
            recalled.notice.iter().for_each(output::note);
            if recalled.items.is_empty() {
                output::note("Nothing to recall for this prompt.");
            }
            let left_out = recalled.left_out.iter().filter(|_| explain);
            let left_out =
                left_out.map(|left| output::dim(format!("left out: {}: {}", left.address.place, left.reason)));
            [output::safe(&recalled.text)]
                .into_iter()
                .filter(|text| !text.is_empty())
                .chain(left_out)
                .collect::<Vec<_>>()
                .join("\n")
        })
    }
}
