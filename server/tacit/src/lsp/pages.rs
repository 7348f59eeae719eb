//! The context tree as linked Markdown files in the cache, for editors that have no panel for it.
//!
//! A page names its subject and its folder names the project, because an editor may hand it to a server that has just
//! started, or start one in that folder.

mod markdown;
mod outline;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

pub use markdown::{Destination, Page, web};
use tacit_engine::{
    Call, Environment,
    pages::{PROJECT_FILE, drafts_folder},
};
use tacit_model::{Address, Code, Digest, Id, OrLog, Result};
use tacit_text::slug;

use super::{Project, documents::Document, locked, uri};

const LAST_LINE: &str = "[page]: ";
/// Starts the name of a report, which goes when it is closed.
const ONCE: &str = "once-";
/// A link in an editor's preview opens the file without asking us, so this many are made before they are followed.
const MOST_AHEAD: usize = 100;
/// A page holds an item whole, and a draft a text of the largest size with room to be refused by the engine.
const MOST_BYTES: u64 = 16 << 20;

#[derive(Clone, PartialEq, Eq)]
pub enum Subject {
    Tree,
    Item(Address),
}

impl Subject {
    fn file_name(&self) -> String {
        let Self::Item(address) = self else { return "context.md".to_owned() };
        let address = address.to_string();
        let name = address.rsplit('/').next().and_then(|name| name.split('~').next()).unwrap_or_default();
        format!("{}~{}.md", slug(name), &Digest::of(&address).short()[..10])
    }

    fn last_line(&self) -> String {
        match self {
            Self::Tree => format!("{LAST_LINE}tacit://context\n"),
            Self::Item(address) => format!("{LAST_LINE}{address}\n"),
        }
    }

    fn of(document: &Document) -> Option<Self> {
        let address = document.text.trim_end().lines().next_back()?.strip_prefix(LAST_LINE)?;
        let subject = address.parse().map_or(Self::Tree, Self::Item);
        document.path.ends_with(subject.file_name()).then_some(subject)
    }
}

/// Of each open page, the version in the editor and the newest: some editors reload only when asked to.
#[derive(Default)]
pub struct Shown(Mutex<HashMap<PathBuf, Vec<Arc<Page>>>>);

/// The folder of the project that a page, a draft or their folder belongs to.
pub fn project_of(environment: &Environment, path: &Path) -> Option<PathBuf> {
    let folder = path.ancestors().take(2).find(|folder| folder.join(PROJECT_FILE).is_file())?;
    let is_ours =
        [&environment.cache, &drafts_folder(environment)].iter().any(|top| folder.starts_with(uri::real(top)));
    is_ours.then(|| fs::read_to_string(folder.join(PROJECT_FILE)).ok().map(PathBuf::from))?
}

pub fn read(path: &Path) -> Result<String> {
    Ok(tacit_text::decode(&tacit_disk::read_bounded(path, MOST_BYTES)?))
}

impl Project {
    pub fn page_path(&self, subject: &Subject) -> PathBuf {
        self.pages.join(subject.file_name())
    }

    /// Made anew when forgetting has emptied it.
    pub fn ready_pages(&self) -> Result<&Path> {
        self.marked(&self.pages)
    }

    pub fn ready_drafts(&self) -> Result<&Path> {
        self.marked(&self.drafts)
    }

    fn marked<'a>(&self, folder: &'a Path) -> Result<&'a Path> {
        let marker = folder.join(PROJECT_FILE);
        if !marker.exists() {
            tacit_disk::write_atomic(&marker, self.top.to_string_lossy().as_bytes())?;
        }
        Ok(folder)
    }

    /// A draft counts as one.
    pub fn has_page(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| folder == self.pages || folder == self.drafts)
    }

    pub fn render(&self, call: &Call, subject: &Subject) -> Result<Page> {
        let Subject::Item(address) = subject else { return Ok(Page::tree(&outline::tree(self, call)?)) };
        let mut card = tacit_editor::ui_card(self, call, &address.to_string())?;
        if !tacit_engine::tree::read(self, call, &address.to_string())?.item.is_folder() {
            return Ok(Page::card(&card, None));
        }
        // A card lists the start of a folder and leaves the rest to the tree, which here is this page.
        card.sections.retain(|section| section.title != "Contents");
        Ok(Page::card(&card, Some(&outline::folder(self, call, address)?)))
    }

    pub fn write_page(&self, call: &Call, subject: &Subject) -> Result<PathBuf> {
        self.publish(call, subject).map(|_| self.page_path(subject))
    }

    /// Pages that exist are left for when they are opened.
    pub fn write_missing(&self, call: &Call, subjects: impl Iterator<Item = Subject>) {
        for subject in subjects.take(MOST_AHEAD).filter(|subject| !self.page_path(subject).exists()) {
            self.publish(call, &subject).or_log("write a page");
        }
    }

    /// A path for a page that lasts until it is closed, with its text, which is not written yet.
    pub fn keep_once(&self, title: &str, page: Page) -> Result<(PathBuf, String)> {
        let path = self.ready_pages()?.join(format!("{ONCE}{}-{}.md", slug(title), Id::random()?));
        let text = page.text.clone();
        locked(&self.shown.0).insert(path.clone(), vec![Arc::new(page)]);
        Ok((path, text))
    }

    /// Writes an open page again, and the pages that it leads to.
    pub fn renew_page(&self, call: &Call, document: &Document) -> Result<()> {
        if let Some(page) = self.republish(call, document)?.or_else(|| self.known(document)) {
            let subjects = page.links.iter().filter_map(|(_, destination)| match destination {
                Destination::Page(subject) => Some(subject.clone()),
                _ => None,
            });
            self.write_missing(call, subjects);
        }
        Ok(())
    }

    /// The page that has exactly the editor's text, so that an action runs on what the person saw.
    pub fn page_in(&self, call: &Call, document: &Document) -> Result<Option<Arc<Page>>> {
        match self.known(document) {
            Some(page) => Ok(Some(page)),
            None => self.republish(call, document).map(|_| self.known(document)),
        }
    }

    pub fn close_page(&self, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if locked(&self.shown.0).remove(path).is_some() && name.starts_with(ONCE) && !name.contains('~') {
            fs::remove_file(path).or_log("remove a page");
        }
    }

    fn known(&self, document: &Document) -> Option<Arc<Page>> {
        locked(&self.shown.0).get(&document.path)?.iter().rfind(|page| *page.text == *document.text).cloned()
    }

    fn republish(&self, call: &Call, document: &Document) -> Result<Option<Arc<Page>>> {
        let page = match Subject::of(document).filter(|_| self.has_page(&document.path)) {
            Some(subject) => self.publish(call, &subject),
            None => {
                let last = locked(&self.shown.0).get(&document.path).and_then(|pages| pages.last()?.redraw.clone());
                // An empty file was filled by an edit, and lives in the editor alone.
                let is_on_disk = || fs::metadata(&document.path).is_ok_and(|file| file.len() > 0);
                let Some(redraw) = last.filter(|_| is_on_disk()) else { return Ok(None) };
                let card = tacit_editor::ui_page(self, call, redraw);
                card.and_then(|card| self.write(&document.path, Page::card(&card, None)))
            }
        };
        let page = match page {
            Err(gone) if gone.code == Code::NotFound => return tacit_disk::remove(&document.path).map(|()| None),
            page => Arc::new(page?),
        };
        let versions = self.known(document).into_iter().chain([page.clone()]).collect();
        locked(&self.shown.0).insert(document.path.clone(), versions);
        Ok(Some(page))
    }

    fn publish(&self, call: &Call, subject: &Subject) -> Result<Page> {
        self.write(&self.page_path(subject), self.render(call, subject)?)
    }

    fn write(&self, path: &Path, page: Page) -> Result<Page> {
        self.ready_pages()?;
        if !fs::read(path).is_ok_and(|old| old == page.text.as_bytes()) {
            tacit_disk::write_atomic(path, page.text.as_bytes())?;
        }
        Ok(page)
    }
}
