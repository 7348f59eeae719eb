//! `tacit map`, `tacit index settings`, and the code's rows in `tacit status`.

use tacit_editor::words;
use tacit_engine::{
    code::{self, ChangeIndexSettings, Coverage},
    meaning::Mode,
};
use tacit_model::Result;
use tacit_text::counted;

use super::{Outcome, Shell, output};

#[derive(clap::Args)]
pub struct Map {
    /// A file or folder to centre on: it and what it uses come first
    #[arg(long, value_name = "PATH")]
    focus: Vec<String>,
    /// At most this many characters [default: 6000]
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
}

impl Map {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let request = tacit_engine::code::Map { focus: self.focus, max_chars: self.max_chars };
        shell.show(&code::map(&shell.engine, &shell.call, request)?, |map| {
            let is_path = |line: &str| !line.starts_with(' ');
            map.text
                .lines()
                .map(|line| if is_path(line) { output::bold(line) } else { output::safe(line) } + "\n")
                .collect()
        })
    }
}

#[derive(clap::Subcommand)]
pub enum IndexCommand {
    /// Show or change which files are indexed. Patterns are written as in .gitignore
    Settings {
        /// Index only what matches this or another such pattern
        #[arg(long, value_name = "PATTERN")]
        include: Vec<String>,
        /// Leave out what matches
        #[arg(long, value_name = "PATTERN")]
        exclude: Vec<String>,
        /// Take a pattern off either list
        #[arg(long, value_name = "PATTERN")]
        remove: Vec<String>,
        /// Skip files larger than this
        #[arg(long, value_name = "KIB")]
        max_file_kib: Option<u64>,
        /// Start from the defaults
        #[arg(long)]
        reset: bool,
    },
}

impl IndexCommand {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Self::Settings { include, exclude, remove, max_file_kib, reset } = self;
        let change = ChangeIndexSettings { reset, remove, include, exclude, max_file_kib };
        shell.show(&code::change_index_settings(&shell.engine, &shell.call, change)?, |settings| {
            output::safe(format!("The index takes {settings}."))
        })
    }
}

pub fn status_rows(coverage: &Coverage, mode: Mode) -> Vec<(&'static str, String)> {
    let mut rows = Vec::from_iter(coverage.problem.clone().map(|problem| ("Code index", problem)));
    if coverage.files == 0 && !rows.is_empty() {
        return rows;
    }
    let mut languages: Vec<_> = coverage.languages.iter().map(|(name, count)| (*count, name.as_str())).collect();
    languages.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let plain = coverage.files - coverage.languages.values().sum::<usize>();
    languages.extend((plain > 0).then_some((plain, "plain text")));
    let languages = languages.iter().map(|(count, name)| format!("{count} {name}")).collect::<Vec<_>>().join(", ");
    let languages = if languages.is_empty() { languages } else { format!(" ({languages})") };
    let mut code = format!("{}{languages}, {}", counted(coverage.files, "file"), counted(coverage.symbols, "symbol"));
    if mode == Mode::Hybrid && coverage.unembedded > 0 {
        code += &format!(
            "; {} of {} passages await `tacit index`",
            coverage.unembedded,
            coverage.embedded + coverage.unembedded
        );
    }
    rows.push(("Code", code));
    for (n, (reason, skipped)) in coverage.skipped.iter().enumerate() {
        rows.push((
            if n == 0 { "Skipped" } else { "" },
            format!("{} {reason}: {}", skipped.count, words::skipped_examples(skipped)),
        ));
    }
    rows.push(("Indexes", coverage.settings.to_string()));
    rows
}
