//! Fetches the merged pull requests that changed since the last run, the newest first.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tacit_disk::Lock;
use tacit_knowledge::{Catalog, catalog::Store};
use tacit_model::{Code, Digest, Error, RelPath, Result};
use tacit_project::Call;

use super::{
    MOST_BYTES, folder,
    gh::{Gh, Repository, unexpected},
    links,
    replies::{Page, PullNode},
};

const QUERIES: &str = include_str!("queries.graphql");

/// A page costs about six of the 5,000 points that GitHub grants an hour. One that is too much is asked for in halves.
const PAGE: usize = 25;
const FETCHING: &str = "Fetching pull requests";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Fetched {
    pub repository: String,
    /// Those that are new or have changed.
    pub pull_requests: usize,
    pub review_threads: usize,
    /// Their descriptions and comments that only people see.
    pub kept_from_agents: usize,
}

/// Saved after each page.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    /// Whatever last changed before this is saved.
    done_until: Option<Timestamp>,
    walk: Option<Walk>,
}

/// A walk that has not reached `done_until` yet.
#[derive(Clone, Serialize, Deserialize)]
struct Walk {
    newest: Option<Timestamp>,
    cursor: String,
    seen: usize,
}

struct Import<'a> {
    gh: Gh<'a>,
    repository: Repository,
    store: &'a Store,
    call: &'a Call,
    page: usize,
    fetched: Fetched,
}

pub fn import_pull_requests(catalog: &Catalog, call: &Call) -> Result<Fetched> {
    call.require_person("import pull requests")?;
    let project = catalog.require_project()?;
    let no_git = || Error::invalid("this folder is not a git repository", "Run this in a clone of one on GitHub.");
    let store = catalog.own.history.as_deref().ok_or_else(no_git)?;
    if catalog.environment.offline {
        return Err(Error::new(Code::Unavailable, "Tacit is offline, so it fetches nothing", "Unset TACIT_OFFLINE."));
    }
    let gh = Gh::find(&project.root, call)?;
    let repository = gh.repository()?;
    let _only_one = Lock::acquire(&store.shelf.base().join("tmp/pull-requests.lock"), Duration::ZERO)?;
    let fetched = Fetched { repository: repository.name_with_owner.clone(), ..Fetched::default() };
    let mut import = Import { gh, repository, store, call, page: PAGE, fetched };
    let outcome = import.run();
    // What a run that failed halfway has fetched is of use at once.
    links::relink(store);
    outcome.and_then(|()| catalog.ask(call, store, |_| Ok(()))).map(|()| import.fetched)
}

/// The query of this name with the fragments that it uses. GitHub refuses one that is not used.
fn query(name: &str) -> String {
    let mut parts: Vec<&str> =
        QUERIES.split("\n\n").filter(|part| part.starts_with(&format!("query {name}("))).collect();
    let fragments =
        || QUERIES.split("\n\n").filter_map(|part| Some((part.strip_prefix("fragment ")?.split(' ').next()?, part)));
    let is_used = |name: &str, parts: &[&str]| {
        parts.iter().flat_map(|part| part.split_whitespace()).any(|word| word.strip_prefix("...") == Some(name))
    };
    while let Some((_, used)) = fragments().find(|(name, part)| !parts.contains(part) && is_used(name, &parts)) {
        parts.push(used);
    }
    parts.join("\n")
}

impl Import<'_> {
    fn file(&self, ending: &str) -> Result<RelPath> {
        folder().join(&format!("{}{ending}", Digest::of(&self.repository.id).short()))
    }

    fn run(&mut self) -> Result<()> {
        let saved = self.store.shelf.bytes(&self.file(".progress")?, MOST_BYTES).unwrap_or_default();
        let mut progress: Progress = serde_json::from_slice(&saved).unwrap_or_default();
        if progress.walk.is_some() {
            match self.walk(&mut progress) {
                Err(cause) if cause.code == Code::Invalid => progress.walk = None,
                outcome => outcome?,
            }
        }
        // What changed during a walk has gone to the top.
        self.walk(&mut progress)
    }

    fn walk(&mut self, progress: &mut Progress) -> Result<()> {
        loop {
            let walk = progress.walk.take();
            let page = self.next_page(walk.as_ref().map(|walk| walk.cursor.as_str()))?;
            let mut pulls: Vec<PullNode> = page.nodes.into_iter().flatten().collect();
            let (listed, top) = (pulls.len(), pulls.iter().map(|pull| pull.updated_at).max());
            let (newest, seen) = walk.map_or((top, listed), |walk| (walk.newest, walk.seen + listed));
            // Times are in whole seconds, so those of the very same one are looked at again.
            pulls.retain(|pull| Some(pull.updated_at) >= progress.done_until);
            let cursor = page.page_info.next().filter(|_| pulls.len() == listed);
            pulls.into_iter().try_for_each(|pull| self.save(pull))?;
            match cursor {
                Some(cursor) => progress.walk = Some(Walk { newest, cursor, seen }),
                None => progress.done_until = newest.max(progress.done_until),
            }
            let json = serde_json::to_vec(progress).map_err(Error::internal)?;
            self.store.shelf.writer()?.put(&self.file(".progress")?, &json)?;
            let total = page.total_count.max(seen);
            self.call.progress.count(FETCHING, if progress.walk.is_some() { seen } else { total }, total);
            if progress.walk.is_none() {
                return Ok(());
            }
        }
    }

    fn next_page(&mut self, after: Option<&str>) -> Result<Page<PullNode>> {
        loop {
            match self.ask("Pulls", &json!({"id": self.repository.id, "first": self.page, "after": after})) {
                Err(cause) if cause.code == Code::Timeout && self.page > 1 => self.page /= 2,
                answer => return answer,
            }
        }
    }

    fn ask<T: DeserializeOwned>(&self, name: &str, variables: &Value) -> Result<Page<T>> {
        self.call.check()?;
        let data = self.gh.ask(&self.repository, &query(name), variables)?;
        let page = Page::<T>::deserialize(&data["node"]["page"]).map_err(unexpected)?;
        match page.page_info.next() {
            Some(cursor) if variables["after"] == cursor => Err(unexpected("a page leads to itself")),
            _ => Ok(page),
        }
    }

    /// Adds the later pages of a list in the node with this id.
    fn complete<T: DeserializeOwned>(&self, name: &str, id: &str, list: &mut Page<T>) -> Result<()> {
        while let Some(after) = list.page_info.next() {
            let page = self.ask::<T>(name, &json!({"id": id, "after": after}))?;
            list.nodes.extend(page.nodes);
            list.page_info = page.page_info;
        }
        Ok(())
    }

    fn save(&mut self, mut node: PullNode) -> Result<()> {
        self.complete("Commits", &node.id, &mut node.commits)?;
        self.complete("Threads", &node.id, &mut node.review_threads)?;
        for thread in node.review_threads.nodes.iter_mut().flatten() {
            self.complete("Comments", &thread.id, &mut thread.comments)?;
        }
        let (file, shelf) = (self.file(&format!("-{}.json", node.number))?, &self.store.shelf);
        let earlier = shelf.bytes(&file, MOST_BYTES).ok();
        let Some(pull) = node.kept() else {
            return earlier.map_or(Ok(()), |_| links::outdating(self.store, || shelf.writer()?.remove(&file)));
        };
        let json = serde_json::to_vec_pretty(&pull).map_err(Error::internal)?;
        if earlier.as_ref() != Some(&json) {
            links::outdating(self.store, || shelf.writer()?.put(&file, &json))?;
            let comments = pull.threads.iter().flat_map(|thread| &thread.comments).chain(&pull.description);
            self.fetched.kept_from_agents += comments.filter(|comment| !comment.is_teams).count();
            self.fetched.pull_requests += 1;
            self.fetched.review_threads += pull.threads.len();
        }
        Ok(())
    }
}
