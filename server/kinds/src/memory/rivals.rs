//! Finds the notes that a new text may contradict, and keeps an agent's text from serving beside a person's.

use std::collections::HashSet;

use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Store},
    matching::{self, Probe, Reach},
    records,
};
use tacit_model::{Anchor, Code, Error, Folder, Id, Item, Kind, Purpose, Result, Scope, State, View};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_text::key_words;

use super::{clash::Claims, edit::may_change, open_memory, reader::Memories};
use crate::proposals::{self, Change};

/// How many notes with the same words are compared, beside those on the same code.
const NEAREST: usize = 12;
const MOST_SHOWN: usize = 3;

/// A text that is about to be kept.
pub(super) struct Newcomer<'a> {
    /// Of the record whose text it replaces.
    pub id: Option<&'a Id>,
    pub text: &'a str,
    pub kind: &'a str,
    pub anchors: &'a [Anchor],
    pub store: &'a Store,
    pub scope: &'a Scope,
}

/// Events and handoffs tell of a moment, which a later one does not contradict.
fn states_a_rule(kind: &str) -> bool {
    ![Kind::Event.name(), Kind::Handoff.name()].contains(&kind)
}

fn overlap(one: &Anchor, other: &Anchor) -> bool {
    let is_within = |inner: &str, outer: &str| format!("{inner}.").starts_with(&format!("{outer}."));
    one.path == other.path
        && match (one.symbol.as_deref().zip(other.symbol.as_deref()), one.lines.zip(other.lines)) {
            (Some((a, b)), _) => is_within(a, b) || is_within(b, a),
            (None, Some((a, b))) => a.first <= b.last && b.first <= a.last,
            (None, None) => true,
        }
}

impl Newcomer<'_> {
    /// The notes in force that it may contradict. Those that the caller may not change come first.
    pub fn rivals(&self, catalog: &Catalog, call: &Call) -> Result<Vec<Located>> {
        if !states_a_rule(self.kind) || self.store.origin == tacit_model::Origin::Elsewhere {
            return Ok(Vec::new());
        }
        let view = View { scope: self.scope.clone(), ..catalog.view(call, Purpose::Search)? };
        let mut near = match self.anchors {
            [] => Vec::new(),
            _ => catalog.gather(call, &view, &catalog.own.stores(), |index, filter| index.anchored(filter))?,
        };
        near.retain(|other| self.shared_anchor(other).is_some());
        let reach = Reach { folder: Some(Folder::Memories), ..Reach::of(catalog.own_stores()) };
        let hits = matching::matching(catalog, call, &view, &reach, &Probe::new(self.text, None), NEAREST)?;
        near.extend(hits.into_iter().map(|hit| hit.located));

        let mut seen: HashSet<Id> = self.id.into_iter().cloned().collect();
        near.retain(|Located { reader, entry, .. }| {
            let is_in_force = entry.standing.state == State::Live && states_a_rule(&entry.kind);
            is_in_force && reader.name() == Memories.name() && seen.insert(entry.id.clone())
        });
        let claims = Claims::of(self.text);
        let clashes = |other: &Located| {
            let name = self.shared_anchor(other).map(|anchor| key_words(anchor.symbol.as_deref().unwrap_or_default()));
            claims.clash_with(&Claims::of(&other.entry.text), name.as_deref())
        };
        let mut rivals: Vec<Located> = near.iter().filter_map(|other| other.reread(&view)).filter(clashes).collect();
        rivals.sort_by_key(|rival| may_change(call, &rival.entry, false));
        rivals.truncate(MOST_SHOWN);
        Ok(rivals)
    }

    fn shared_anchor(&self, other: &Located) -> Option<&Anchor> {
        self.anchors.iter().find(|ours| other.entry.anchors.iter().any(|theirs| overlap(ours, theirs)))
    }

    /// Files `change` as a proposal if it would serve beside a rival that the caller may not change.
    pub fn hold(&self, catalog: &Catalog, call: &Call, rivals: &[Located], change: Change) -> Result<Option<Id>> {
        let theirs: Vec<&Located> = rivals.iter().filter(|rival| !may_change(call, &rival.entry, false)).collect();
        let Some(first) = theirs.first().filter(|_| !matches!(self.scope, Scope::Named(_))) else { return Ok(None) };
        let title = format!("{}, which may contradict “{}”", change.title(), first.entry.title);
        let named: Vec<String> = theirs.iter().map(|rival| rival.entry.id.to_string()).collect();
        // A private note takes the place of none of the team's.
        let beside = theirs
            .iter()
            .filter(|rival| rival.store.root == self.store.root && rival.entry.standing.scope == *self.scope);
        let opened = beside.map(|rival| records::open_record((*rival).clone(), None)).collect::<Result<Vec<_>>>()?;
        let choice = if opened.is_empty() { "" } else { " If both hold, apply the first change and dismiss the rest." };
        let summary = format!("This may contradict {}, which a person wrote or reviewed.{choice}", named.join(" and "));
        let changes = [change].into_iter().chain(opened.iter().map(Change::retire)).collect();
        let proposal = proposals::propose_as(catalog, call, title, summary, changes)?;
        if proposal.state != Some(State::Draft) {
            let hint = "If you believe that it holds, tell the user.";
            return Err(Error::new(Code::Conflict, "a person has decided on this very text already", hint));
        }
        Ok(Some(proposal.id))
    }
}

/// The notes that a record would contradict if it had `text`.
pub fn contradicted_by(catalog: &Catalog, call: &Call, reference: &str, text: &str) -> Result<Vec<Item>> {
    let located = open_memory(catalog, call, reference, None)?.located;
    let (entry, store) = (&located.entry, &located.store);
    let (id, scope) = (Some(&entry.id), &entry.standing.scope);
    let new = Newcomer { id, text, kind: &entry.kind, anchors: &entry.anchors, store, scope };
    Ok(shown(catalog, call, &new.rivals(catalog, call)?))
}

/// Each with its opening passage, as the clash need not be in its first sentence.
pub(super) fn shown(catalog: &Catalog, call: &Call, rivals: &[Located]) -> Vec<Item> {
    let item =
        |rival: &Located| Item { snippet: Some(rival.entry.overview.clone()), ..judgement::item(catalog, call, rival) };
    rivals.iter().map(item).collect()
}
