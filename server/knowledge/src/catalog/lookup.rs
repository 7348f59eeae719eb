//! Finds entries for a viewer. Every read of an index passes the visibility function here.

use std::sync::Arc;

use jiff::Timestamp;
use tacit_index::knowledge::{Filter, KnowledgeIndex, Stored};
use tacit_model::{Address, Entry, Folder, Id, Item, Purpose, RelPath, Result, Standing, View};
use tacit_project::{Call, Freshness};

use super::{Catalog, not_found, reader::Reader, shows, store::Store, withheld::withheld};

/// An entry, and where it is kept.
#[derive(Clone)]
pub struct Located {
    pub store: Arc<Store>,
    pub reader: &'static dyn Reader,
    pub file: RelPath,
    /// Without its text, unless it came from `locate` or `reread`.
    pub entry: Entry,
}

impl Located {
    pub fn new(store: &Arc<Store>, stored: Stored) -> Option<Self> {
        Some(Self {
            store: store.clone(),
            reader: store.reader(&stored.reader)?,
            file: stored.file,
            entry: stored.entry,
        })
    }

    pub fn address(&self) -> Address {
        self.store.root.at(self.entry.place.clone())
    }

    /// Whether another entry took its place, and `view` sees none such.
    pub fn is_hidden_as_superseded(&self, call: &Call, view: &View) -> bool {
        let retired = Standing { state: tacit_model::State::Retired, ..self.entry.standing.clone() };
        !view.sees(self.store.origin, &retired) && self.reader.is_superseded(call, self)
    }

    /// As its own file has it. Fronts show the item of its judgement.
    pub fn item(&self) -> Item {
        let item = self.entry.item(&self.store.root, Timestamp::now());
        // A context is approved and guidance is committed. Neither is reviewed here, so "unreviewed" would mislead.
        let takes_reviews = !matches!(
            self.entry.standing.folder,
            Folder::Contexts | Folder::Skills | Folder::Instructions | Folder::Resources | Folder::History
        );
        Item { review: item.review.filter(|_| takes_reviews), ..item }
    }

    /// As its file says now, with its text. None if it is gone, broken or no longer visible.
    pub fn reread(&self, view: &View) -> Option<Self> {
        let entries = self.reader.read(&self.store, &self.file).ok()?.entries;
        let entry = entries.into_iter().find(|entry| entry.id == self.entry.id)?;
        // A person sees their own file, with any secret that was typed into it.
        let entry = if view.is_agents() { entry } else { entry.swapped() };
        view.sees(self.store.origin, &entry.standing).then(|| Self { entry, ..self.clone() })
    }
}

impl Catalog {
    /// Asks one store's index about what `view` sees.
    pub fn ask_visible<T>(
        &self,
        call: &Call,
        view: &View,
        store: &Store,
        question: impl Fn(&mut KnowledgeIndex, Filter<'_>) -> Result<T>,
    ) -> Result<T> {
        let sees = |standing: &Standing| view.sees(store.origin, standing);
        self.ask(call, store, |index| question(index, Filter::seen_by(&sees)))
    }

    /// How many records `view` sees in a store. What is only read from other tools' files is none, nor is a chat or a proposal.
    pub fn count_records(&self, call: &Call, view: &View, store: &Store) -> Result<usize> {
        let is_record = |standing: &Standing| {
            use Folder::{Commits, Instructions, Resources, Sessions, Skills};
            !matches!(standing.folder, Skills | Instructions | Resources | Sessions | Commits)
        };
        self.ask_visible(call, view, store, |index, filter| {
            Ok(index
                .counts(Filter::seen_by(&|standing| is_record(standing) && (filter.sees)(standing)))?
                .values()
                .sum())
        })
    }

    /// The visible entries that a look-up finds in each of `stores`.
    pub fn gather(
        &self,
        call: &Call,
        view: &View,
        stores: &[Arc<Store>],
        look_up: impl Fn(&mut KnowledgeIndex, Filter<'_>) -> Result<Vec<Stored>>,
    ) -> Result<Vec<Located>> {
        let mut found = Vec::new();
        for store in stores {
            let stored = self.ask_visible(call, view, store, &look_up)?;
            found.extend(stored.into_iter().filter_map(|stored| Located::new(store, stored)));
        }
        found.retain(|located| !located.is_hidden_as_superseded(call, view));
        Ok(found)
    }

    /// Every visible entry whose standing is `wanted`, the newest first in each store.
    pub fn entries_where(
        &self,
        call: &Call,
        view: &View,
        stores: &[Arc<Store>],
        wanted: impl Fn(&Standing) -> bool + Sync,
    ) -> Result<Vec<Located>> {
        self.gather(call, view, stores, |index, filter| {
            index.newest(Filter::seen_by(&|standing| wanted(standing) && (filter.sees)(standing)), usize::MAX)
        })
    }

    /// The visible entries directly in a folder or below an item, store by store.
    pub fn entries_in(&self, call: &Call, view: &View, stores: &[Arc<Store>], place: &RelPath) -> Result<Vec<Located>> {
        self.gather(call, view, stores, |index, filter| {
            let mut rows = index.listing(filter, place)?;
            rows.sort();
            rows.iter().filter_map(|row| index.by_key(filter, row.key).transpose()).collect()
        })
    }

    /// The commit whose hash starts so. As in git, a start that two share names neither.
    fn commit_starting(&self, call: &Call, view: &View, address: &Address, start: &str) -> Result<Vec<Located>> {
        const FEWEST_DIGITS: usize = 7;
        let is_hash = start.len() >= FEWEST_DIGITS && start.bytes().all(|digit| digit.is_ascii_hexdigit());
        let site = self.site(view, address).filter(|site| is_hash && shows(view, site, Folder::History));
        let Some(store) = site.and_then(|site| site.history.clone()) else { return Ok(Vec::new()) };
        let start = format!("{}/{}", Folder::History, start.to_ascii_lowercase());
        self.gather(call, view, &[store], |index, filter| {
            Ok(index.by_start_of_place(filter, &start)?.into_iter().collect())
        })
    }

    /// One entry with its text, by its address, its id or a path relative to the current project.
    pub fn locate(&self, call: &Call, reference: &str) -> Result<Located> {
        let view = self.view(call, Purpose::Open)?;
        let address = self.address(reference)?;
        let stores = match reference.trim_start().starts_with("tacit:") || address.folder() == Some(Folder::History) {
            _ if address.place.parts().eq([Folder::History.to_string().as_str()]) => Vec::new(),
            true => self.site(&view, &address).map(|site| site.stores_of(address.folder())).unwrap_or_default(),
            false => self.own_stores(),
        };
        // The slug may be out of date, and a record's file name will do as well: the id after `~` decides.
        let name = address.place.name().trim_end_matches(".md");
        let is_bare = address.place.parts().count() == 1 && Folder::named(name).is_none();
        let id =
            name.rsplit_once('~').map(|(_, id)| id).or(is_bare.then_some(name)).and_then(|id| id.parse::<Id>().ok());
        let look_up =
            |index: &mut KnowledgeIndex, filter: Filter<'_>| match (index.by_place(filter, &address.place)?, &id) {
                (None, Some(id)) => Ok(index.by_id(filter, id)?.into_iter().collect()),
                (found, _) => Ok(found.into_iter().collect()),
            };
        let mut found = self.gather(call, &view, &stores, look_up)?;
        if found.is_empty() && call.freshness == Freshness::Quick {
            // An edit in place may just have made it visible.
            found = self.gather(&call.afresh(), &view, &stores, look_up)?;
        }
        if found.is_empty() && (is_bare || address.place.parent().as_str() == Folder::History.to_string()) {
            found = self.commit_starting(call, &view, &address, name)?;
        }
        // Of `history`, only what lies in files has ids of its own.
        let has_files = |store: &&Arc<Store>| {
            let readers = store.readers.iter().filter(|reader| reader.serves(store.kind));
            readers.flat_map(|reader| reader.watched(store)).any(|path| path.under(store.shelf.base()).exists())
        };
        if let Some(store) = self.own.history.as_ref().filter(|_| found.is_empty() && is_bare).filter(has_files) {
            found = self.gather(call, &view, std::slice::from_ref(store), look_up)?;
        }
        let missing = || withheld(self, call, reference).unwrap_or_else(|| not_found(reference));
        found.iter().find_map(|located| located.reread(&view)).ok_or_else(missing)
    }
}
