//! The `sessions` folder: it lists chats, and reads a chat whole or one piece of it.

use std::{cmp::Reverse, path::PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use tacit_extract::transcript::Role;
use tacit_knowledge::{
    Catalog, Content,
    catalog::{Site, not_found},
};
use tacit_model::{
    Address, Code, Id, Item, Result,
    details::{Given, Kept},
};
use tacit_project::Call;
use tacit_provenance::judgement;

use super::{
    chat_keeping,
    files::{Header, Saved, Turn},
    given::given_to,
    reader::chat_entry,
    remove::expire_chats,
};
use crate::proposals;

/// What a chat has beside its text.
#[derive(Clone, Debug, Serialize)]
pub struct Conversation {
    /// The host's id for it.
    pub chat: String,
    pub turns: Vec<Turn>,
    pub given: Given,
    /// The host's own transcript, while it is there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<PathBuf>,
}

fn chat_item(site: &Site, id: &Id, header: &Header) -> Result<Item> {
    // Nobody reviews a chat.
    Ok(Item { review: None, ..chat_entry(&site.private, id, header)?.item(&site.root, Timestamp::now()) })
}

impl Turn {
    pub fn speaker(&self) -> &'static str {
        if self.role == Role::User { "User" } else { "Assistant" }
    }

    pub fn time(&self) -> Option<String> {
        self.at.map(|at| at.strftime("%Y-%m-%d %H:%M UTC").to_string())
    }

    pub(super) fn heading(&self, number: usize) -> String {
        format!("{number}. {}{}", self.speaker(), self.time().map(|time| format!(", {time}")).unwrap_or_default())
    }
}

pub fn list_chats(catalog: &Catalog, call: &Call, site: &Site, address: &Address) -> Result<Vec<Item>> {
    if address.place.parts().count() > 1 {
        return read_chats(catalog, call, site, address).map(|_| Vec::new());
    }
    let store = &site.private;
    expire_chats(catalog, call, store);
    let item = |id: &Id| chat_item(site, id, &Saved { store, id }.header().ok()?).ok();
    let mut items: Vec<Item> = Saved::all(store).iter().filter_map(item).collect();
    items.sort_by_key(|item| (Reverse(item.updated), item.id.clone()));
    Ok(items)
}

pub fn read_chats(
    catalog: &Catalog,
    call: &Call,
    site: &Site,
    address: &Address,
) -> Result<(Content, Option<Conversation>)> {
    let reference = address.to_string();
    let [_, id] = address.place.parts().collect::<Vec<_>>()[..] else {
        return catalog
            .locate(call, &reference)
            .map(|piece| (Content::new(judgement::item(catalog, call, &piece), piece.entry.text), None));
    };
    let id: Id = id.parse().map_err(|_| not_found(&reference))?;
    let saved = Saved { store: &site.private, id: &id };
    let header =
        saved.header().map_err(|cause| if cause.code == Code::NotFound { not_found(&reference) } else { cause })?;
    let (turns, given) = (saved.turns()?, given_to(saved.store, &id));
    let mut item = chat_item(site, &id, &header)?;
    let source = header.source.filter(|source| source.is_file());
    let kept = match chat_keeping(catalog)?.keep_days {
        days if days > 0 && !header.imported => Kept::Days(days),
        _ => Kept::UntilDeleted,
    };
    if let Some(chat) = item.details.chat_mut() {
        (chat.kept, chat.given, chat.source) = (Some(kept), Some(given.clone()), source.clone());
        chat.notes = proposals::notes_from_chat(saved.store, &id);
    }
    let text = turns.iter().enumerate().map(|(n, turn)| format!("### {}\n\n{}\n", turn.heading(n + 1), turn.text));
    let text = text.collect::<Vec<_>>().join("\n");
    Ok((Content::new(item, text), Some(Conversation { chat: header.name, turns, given, source })))
}
