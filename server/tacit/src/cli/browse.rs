//! `tacit list` and `tacit read`.

use jiff::Timestamp;
use tacit_engine::tree;
use tacit_model::{Result, Scope};

use super::{Outcome, Shell, input, items, output};

/// Which records a listing or search takes in.
#[derive(clap::Args)]
pub struct Narrowing {
    /// Only this scope. `main` also reads `personal` and `shared`
    #[arg(long, default_value = "main")]
    pub scope: Scope,
    /// Only records with this tag; repeat it to ask for several
    #[arg(long = "tag", value_name = "TAG")]
    pub tags: Vec<String>,
    /// Only records written or corrected since a date, or in the last 7d, 12h, ...
    #[arg(long, value_name = "WHEN", value_parser = input::past)]
    pub since: Option<Timestamp>,
    /// Also deprecated records, and those that an agent hid
    #[arg(long)]
    pub deprecated: bool,
}

#[derive(clap::Args)]
pub struct List {
    /// An address, or a path in this project such as memories/decisions
    address: Option<String>,
    /// Go on from an earlier page
    #[arg(long)]
    cursor: Option<String>,
    #[command(flatten)]
    narrowing: Narrowing,
}

impl List {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Narrowing { scope, tags, since, deprecated } = self.narrowing;
        let request =
            tacit_engine::tree::List { address: self.address, cursor: self.cursor, scope, tags, since, deprecated };
        shell.show(&tree::list(&shell.engine, &shell.call, request)?, |page| match &page.cursor {
            _ if page.items.is_empty() => "Nothing here yet.".to_owned(),
            Some(cursor) => items::rows(&page.items) + &output::dim(format!("More: add --cursor {cursor}")),
            None => items::rows(&page.items),
        })
    }
}

#[derive(clap::Args)]
pub struct Read {
    /// An id, an address, or a path in this project
    address: String,
}

impl Read {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        shell.show(&tree::read(&shell.engine, &shell.call, &self.address)?, |document| {
            items::card(&document.item, &document.text)
        })
    }
}
