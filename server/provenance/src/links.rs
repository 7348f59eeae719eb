//! The links between knowledge and code. Hover, `why` and recall all read them here.

use std::sync::Arc;

use tacit_codemap::locate::Location;
use tacit_model::{AnchorState, RelPath};

use crate::{
    adr::{Citing, Decision, Log, Ties},
    anchors::Placed,
    definitions::Definitions,
    subject::{Nearness, Subject},
};

/// What a link rests on. Being near in time, or reading the same file, is none.
#[derive(Clone, Debug, PartialEq)]
pub enum Basis {
    /// With where its code is now.
    Anchor(Location),
    /// A comment on this line cites the item.
    Cited(u32),
    /// The item took the place of one that a comment on this line cites.
    ReplacesCited(u32),
    NamesSymbol(String),
    NamesFile(RelPath),
    NamesFolder,
    /// Commits cited the item and changed this file or its folder.
    CitedByCommits(Ties),
}

/// What a commit's link to some lines rests on. `commits::Blames` finds these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wrote {
    /// The nearest line that it worked on.
    pub line: u32,
    /// The share of the lines that it wrote.
    pub kept: f32,
    /// The share that stands where it had written others.
    pub lost: f32,
    /// From 1 if it wrote any of them to 0 if its nearest line is twenty away.
    pub closeness: f32,
    /// None if the lines lie in no function.
    pub in_function: Option<bool>,
    /// Nothing around them is left as it wrote it.
    pub is_gone: bool,
    pub is_reverted: bool,
    /// No later commit gave a reason for changing the lines.
    pub is_last_word: bool,
    /// Counted back from the checked-out commit.
    pub days: f32,
}

#[derive(Clone)]
pub enum Linked<'a> {
    Record(&'a Placed),
    Adr(Arc<Decision>),
}

pub struct Link<'a> {
    pub item: Linked<'a>,
    pub nearness: Nearness,
    pub basis: Basis,
}

/// What one call knows, gathered once for all the places that it asks about. All of it comes from disposable caches.
pub struct Links<'a> {
    pub records: Vec<Placed>,
    pub log: Arc<Log>,
    pub citing: Citing,
    pub definitions: Definitions<'a>,
}

impl Links<'_> {
    /// Each record by its nearest anchor, then every link of every ADR, the nearest first.
    pub fn at(&self, subject: &Subject) -> Vec<Link<'_>> {
        let mut links = Vec::new();
        for placed in &self.records {
            let near = placed.pairs().filter(|(_, place)| place.state != AnchorState::Gone);
            let near = near.filter_map(|(_, place)| Some((subject.nearness(place)?, place)));
            links.extend(near.min_by_key(|(nearness, _)| *nearness).map(|(nearness, place)| Link {
                item: Linked::Record(placed),
                nearness,
                basis: Basis::Anchor(place.clone()),
            }));
        }
        let stated = subject.adrs(&self.log, &self.definitions).into_iter();
        links.extend(stated.map(|(nearness, decision, basis)| Link { item: Linked::Adr(decision), nearness, basis }));
        let mut ties: Vec<_> = self.citing.ties(&self.log, &subject.path).into_iter().collect();
        ties.sort_by(|(one, a), (other, b)| b.file.total_cmp(&a.file).then(one.cmp(other)));
        for (path, ties) in ties {
            let Some(decision) = self.log.at(&path).filter(|decision| self.log.is_current(decision)) else { continue };
            let nearness = if ties.file > 0.0 { Nearness::File } else { Nearness::Folder };
            links.push(Link { item: Linked::Adr(decision.clone()), nearness, basis: Basis::CitedByCommits(ties) });
        }
        links
    }
}
