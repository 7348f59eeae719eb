//! `tacit list` and `tacit read`.

use jiff::Timestamp;
use tacit_engine::{catalog::typed_address, tree};
use tacit_model::{Code, Error, Folder, Item, Kind, Result, Scope};

use super::{Outcome, Shell, input, items, output};

const NOTHING: &str = "Nothing here yet.";
const NOTES_OF_A_KIND: usize = 10;

// Which notes a listing or search takes in. A doc comment here would become the commands' own help.
#[derive(clap::Args)]
pub struct Narrowing {
    /// Only notes of this kind
    #[arg(long, value_parser = super::memory::kinds(), ignore_case = true, hide_possible_values = true)]
    pub kind: Option<Kind>,
    /// Only this scope. `main` also reads `personal` and `shared`
    #[arg(long, default_value = "main")]
    pub scope: Scope,
    /// Only notes with this tag; repeat it to ask for several
    #[arg(long = "tag", value_name = "TAG")]
    pub tags: Vec<String>,
    /// Only notes written or corrected since a date, or in the last 7d, 12h, ...
    #[arg(long, value_name = "WHEN", value_parser = input::past)]
    pub since: Option<Timestamp>,
    /// Also deprecated notes, and those that an agent hid
    #[arg(long)]
    pub deprecated: bool,
}

/// The folder that `typed` and `--kind` name together.
pub fn folder(shell: &Shell, typed: Option<String>, kind: Option<Kind>) -> Result<Option<String>> {
    let Some(kind) = kind else { return Ok(typed) };
    let (typed, place) = (typed.unwrap_or_default(), format!("{}/{}", Folder::Memories, kind.plural()).parse()?);
    let address = typed_address(&shell.engine, &typed)?;
    let narrowed = address.at(place);
    if !address.place.is_empty() && !narrowed.place.is_within(&address.place) {
        return Err(Error::new(Code::Usage, format!("no {kind} is in {typed}"), "Leave out the folder or --kind."));
    }
    // A search of a path also takes in Shared, which one of an address does not.
    Ok(Some(if typed.starts_with("tacit:") { narrowed.to_string() } else { narrowed.place.to_string() }))
}

#[derive(clap::Args)]
pub struct List {
    /// An address, or a folder such as notes, decisions, chats or proposals
    address: Option<String>,
    /// Go on from an earlier page
    #[arg(long)]
    cursor: Option<String>,
    #[command(flatten)]
    narrowing: Narrowing,
}

impl List {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Narrowing { kind, scope, tags, since, deprecated } = self.narrowing;
        let request = tacit_engine::tree::List {
            address: folder(shell, self.address, kind)?,
            cursor: self.cursor,
            scope,
            tags,
            since,
            deprecated,
        };
        let page = tree::list(&shell.engine, &shell.call, request.clone())?;
        let is_kind =
            |item: &Item| item.is_folder() && item.address.place.parent().as_str() == Folder::Memories.to_string();
        if !shell.json && !page.items.is_empty() && page.items.iter().all(is_kind) {
            return output::print(notes_by_kind(shell, &page.items, &request)?.trim_end()).map(|()| Outcome::Success);
        }
        shell.show(&page, |page| match &page.cursor {
            _ if page.items.is_empty() => NOTHING.to_owned(),
            Some(cursor) => items::rows(&page.items) + &output::dim(format!("More: add --cursor {cursor}")),
            None => items::rows(&page.items),
        })
    }
}

/// A person who lists `notes` wants the notes, and not only the folders of their kinds.
fn notes_by_kind(shell: &Shell, kinds: &[Item], request: &tree::List) -> Result<String> {
    let mut text = String::new();
    for kind in kinds.iter().filter(|kind| kind.count != Some(0)) {
        let request = tree::List { address: Some(kind.address.to_string()), cursor: None, ..request.clone() };
        let notes = tree::list(&shell.engine, &shell.call, request)?.items;
        text += &format!("{}\n", items::heading(kind));
        text.extend(notes.iter().take(NOTES_OF_A_KIND).map(|note| format!("  {}\n", items::heading(note))));
        if notes.len() > NOTES_OF_A_KIND {
            text += &format!("  {}\n", output::dim(format!("More: list {}", items::handle(kind))));
        }
    }
    Ok(if text.is_empty() { NOTHING.to_owned() } else { text })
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
