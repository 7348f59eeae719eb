//! The decisions that a change touches, for its pull request.

use std::{collections::BTreeMap, sync::Arc};
use tacit_model::FileEdit;
use tacit_provenance::judgement;

use serde::Serialize;
use tacit_codemap::{
    history::{Gap, Hunk, Past, hunks},
    locate::{Checkout, Code, Location},
};
use tacit_disk::Stamp;
use tacit_extract::{adr::is_adr, mentions::is_prose};
use tacit_knowledge::{Catalog, catalog::StoreKind};
use tacit_model::{Anchor, AnchorState, Error, Id, Item, Lines, Purpose, RelPath, Result, State};
use tacit_project::{Call, tracker::Patience};
use tacit_provenance::{
    adr::{self, Decision, Log},
    anchors,
    definitions::{self, Definitions},
    gaps,
    subject::{Nearness, Subject},
};
use tacit_text::secrets::redact;

/// Where a branch is taken to start from when none is named.
const USUAL_BASES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

const MOST_PLACES: usize = 5;

/// A file that more ADRs name, such as the main settings, has few edits that bear on any one of them.
const MOST_ADRS_OF_A_FILE: usize = 3;

const COMMENT_LINES: u32 = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Touched {
    /// The commit that the work tree was compared with.
    pub base: String,
    /// Only what is in the checkout, since this is made to be posted. `location` lists the code that was touched.
    pub items: Vec<Item>,
    /// Why some may be missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

fn failure(gap: &Gap) -> Error {
    Error::new(tacit_model::Code::Unavailable, gap.to_string(), "The change cannot be compared until git can read it.")
}

/// A file whose code, and not only its layout, differs from the base.
struct Edited {
    pub path: RelPath,
    pub before: Option<Arc<Code>>,
    pub after: Option<Arc<Code>>,
}

impl Edited {
    pub fn read(checkout: &Checkout, base: &str, path: RelPath) -> Option<Self> {
        let (before, after) = (checkout.committed(base, &path), checkout.code(&path));
        let is_same = before
            .as_ref()
            .zip(after.as_ref())
            .is_some_and(|(old, new)| old.tokens().of_file() == new.tokens().of_file());
        (!is_same).then_some(Self { path, before, after })
    }

    fn has_changed(&self, name: &str) -> bool {
        let print = |code: &Option<Arc<Code>>| {
            let code = code.as_ref().filter(|code| code.named(name).next().is_some())?;
            Some(code.tokens().of_symbols(code.named(name)))
        };
        print(&self.before) != print(&self.after)
    }

    /// Whether the anchored symbol was edited or taken out of this file.
    fn has_changed_anchored(&self, anchor: &Anchor) -> bool {
        let print = |code: &Option<Arc<Code>>| {
            let code = code.as_ref()?;
            Some(code.tokens().of_symbols(code.symbols_at(&code.find_symbol(anchor)?)))
        };
        print(&self.before) != print(&self.after)
    }

    /// Whether the symbol that is at a place now was edited or brought there.
    fn has_changed_at(&self, now: &Location) -> bool {
        let (Some(name), Some(after)) = (&now.symbol, &self.after) else { return false };
        match self.before.as_ref().filter(|_| now.overload || now.state == AnchorState::Intact) {
            Some(before) => after
                .symbols_at(now)
                .map(|symbol| after.tokens().of_symbol(symbol))
                .any(|print| before.named(name).all(|old| before.tokens().of_symbol(old) != print)),
            None => self.has_changed(name),
        }
    }

    /// Each symbol that was edited, added or removed.
    pub fn symbols(&self) -> Vec<Subject> {
        let mut subjects: Vec<Subject> = Vec::new();
        for code in self.after.iter().chain(&self.before) {
            let changed = code.file.symbols().iter().enumerate().filter(|(_, symbol)| self.has_changed(&symbol.name));
            subjects.extend(changed.map(|(index, _)| Subject::of_name(code, index)));
        }
        subjects
    }

    /// The edited lines, each with those just above, where a comment on them would be.
    fn edits(&self) -> Vec<Subject> {
        let Some(code) = &self.after else { return vec![Subject::of_file(&self.path, None)] };
        let before = self.before.as_ref().map_or("", |code| code.file.text());
        let lines = |Hunk { after: (first, count), .. }| Lines {
            first: first.saturating_sub(COMMENT_LINES).max(1),
            last: (first + count).max(2) - 1,
        };
        hunks(before, code.file.text()).into_iter().map(|hunk| Subject::of_lines(code, lines(hunk))).collect()
    }

    /// Each run of added lines, with those that it replaces.
    fn hunks(&self) -> Vec<FileEdit> {
        let [before, after] = [&self.before, &self.after].map(|code| code.as_ref().map_or("", |code| code.file.text()));
        let part = |text: &str, (first, count): (u32, u32)| -> String {
            text.split_inclusive('\n').skip(first.saturating_sub(1) as usize).take(count as usize).collect()
        };
        let edit = |hunk: Hunk| FileEdit {
            path: self.path.to_string(),
            old: part(before, hunk.before),
            new: part(after, hunk.after),
        };
        hunks(before, after).into_iter().filter(|hunk| hunk.after.1 > 0).map(edit).collect()
    }

    /// The ADRs about what was edited, each with that place.
    pub(crate) fn adrs(&self, log: &Log, definitions: &Definitions) -> Vec<(Arc<Decision>, String)> {
        let symbols = self.symbols();
        let is_hub = log.all.iter().filter(|decision| decision.names_file(&self.path)).count() > MOST_ADRS_OF_A_FILE;
        let mut found = Vec::new();
        for subject in if symbols.is_empty() { self.edits() } else { symbols } {
            let place = if subject.symbol().is_some() { subject.to_string() } else { self.path.to_string() };
            found.extend(subject.adrs(log, definitions).into_iter().filter_map(
                |(nearness, decision, _)| match nearness {
                    Nearness::Here => Some((decision, place.clone())),
                    Nearness::File if !is_hub => Some((decision, self.path.to_string())),
                    _ => None,
                },
            ));
        }
        found
    }

    /// The ADR that this file was, if the change deletes it. One that lives on under another name is not deleted.
    fn deleted_adr(&self, log: &Log) -> Option<Decision> {
        let is_among_adrs = is_prose(&self.path)
            && self.path.name().starts_with(|c: char| c.is_ascii_digit())
            && log.all.iter().any(|other| other.path.parent() == self.path.parent());
        let before = self.before.as_ref().filter(|_| self.after.is_none() && (is_adr(&self.path) || is_among_adrs))?;
        let decision = Decision::of_text(&self.path, before.file.text().to_owned(), Stamp::UNSETTLED).ok()?;
        log.all.iter().all(|other| other.adr.title != decision.adr.title).then_some(decision)
    }

    fn touches(&self, anchor: &Anchor, now: &Location) -> bool {
        match (&anchor.symbol, anchor.lines) {
            (Some(_), _) if self.before.iter().chain(&self.after).any(|code| code.file.language().is_some()) => {
                anchor.path == self.path && self.has_changed_anchored(anchor)
                    || now.path == self.path && now.state != AnchorState::Gone && self.has_changed_at(now)
            }
            (None, Some(_)) if now.path == self.path && now.state != AnchorState::Gone => {
                let [before, after] =
                    [&self.before, &self.after].map(|code| code.as_ref().map_or("", |code| code.file.text()));
                hunks(before, after).iter().any(|hunk| now.lines.is_some_and(|lines| hunk.touches(lines)))
            }
            _ => self.path.is_within(&anchor.path) || self.path.is_within(&now.path),
        }
    }
}

/// The commit where the work tree parted from `named`, by default the main branch.
pub fn base_of(past: Past, named: Option<&str>) -> Result<String> {
    // Beside other branches, or on none, comparing HEAD with itself would pass any change.
    let own = || past.is_on_its_only_branch().then(|| past.fork_point("HEAD"))?;
    let usual = || USUAL_BASES.iter().find_map(|name| past.fork_point(name)).or_else(own);
    let found = named.map_or_else(usual, |name| past.fork_point(name));
    found.ok_or_else(|| {
        if let Some(gap) = past.gap.get() {
            return failure(gap);
        }
        let hint = "Name a branch, tag or commit that this clone has. In CI, fetch the base branch first.";
        Error::new(
            tacit_model::Code::NotFound,
            named.map_or("there is no main branch to compare with".to_owned(), |it| format!("there is no commit {it}")),
            hint,
        )
    })
}

/// Compares the work tree with the point where it parted from `base`, by default the main branch.
pub fn why_changed(catalog: &Catalog, call: &Call, base: Option<&str>) -> Result<Touched> {
    let (project, stop) = (catalog.require_project()?, call.stopper());
    let (checkout, view) = (project.tracker.checkout(&stop), catalog.view(call, Purpose::Search)?);
    let no_git = || Error::invalid("this folder is not a git repository", "Ask about one place with `tacit why PATH`.");
    let past = checkout.past().ok_or_else(no_git)?;
    let base = base_of(past, base)?;
    // Asked first, so that a file outside a sparse checkout is not taken for deleted.
    let sparse = gaps::sparse_gap(&checkout);
    let (records, log) =
        (anchors::place_all(catalog, call, &view, Patience::Full)?, adr::decision_log(call, &catalog.own.team));
    let is_code = |path: &RelPath| path.parts().next() != Some(".tacit") && log.at(path).is_none();
    let changed = past.changed_since(&base).ok_or_else(|| failure(checkout.gap().unwrap_or(&Gap::OutOfTime)))?;
    let changed = changed.into_iter().filter(is_code);
    let definitions = definitions::definitions(catalog, &checkout, true);

    let mut written = Vec::new();
    let mut found: BTreeMap<(bool, Id), (Item, Vec<String>)> = BTreeMap::new();
    let mut note = |item: Item, place: String| {
        let (_, places) = found.entry((item.details.adr().is_some(), item.id.clone())).or_insert((item, Vec::new()));
        places.extend((!places.contains(&place)).then_some(place));
    };
    for edited in changed.filter_map(|path| Edited::read(&checkout, &base, path)) {
        call.check()?;
        if !is_prose(&edited.path) || edited.before.is_some() {
            written.extend(edited.hunks());
        }
        if let Some(item) = edited.deleted_adr(&log).and_then(|gone| log.item(&catalog.own.team, &view, &gone)) {
            note(Item { stale: Some("this change deletes the ADR".to_owned()), ..item }, edited.path.to_string());
        }
        for placed in records.iter().filter(|placed| placed.located.store.kind == StoreKind::Checkout) {
            for (anchor, now) in placed.pairs().filter(|(anchor, now)| edited.touches(anchor, now)) {
                let place = if now.state == AnchorState::Gone { anchor.to_string() } else { now.anchor().to_string() };
                let current = placed.located.reread(&view);

                let item = Item {
                    // A person's view has the secrets that were typed into the file, and this is posted.
                    snippet: current.map(|current| redact(&current.entry.overview).into_owned()),
                    ..judgement::judge_placed(catalog, call, placed).in_place()
                };
                note(item, place);
            }
        }
        if !log.all.is_empty() && !is_prose(&edited.path) {
            for (decision, place) in edited.adrs(&log, &definitions) {
                log.item(&catalog.own.team, &view, &decision).into_iter().for_each(|item| note(item, place.clone()));
            }
        }
    }
    for (item, path) in crate::recall::rules_met(catalog, call, &checkout, written)? {
        note(item, path.to_string());
    }
    let with_places = |(item, mut places): (Item, Vec<String>)| {
        let more = places.len().saturating_sub(MOST_PLACES);
        places.truncate(MOST_PLACES);
        places.extend((more > 0).then(|| format!("{more} more")));
        Item { location: Some(places.join(", ")), ..item }
    };
    let mut items: Vec<Item> =
        found.into_values().map(with_places).filter(|item| item.state == Some(State::Live)).collect();
    items.sort_by_key(|item| (item.stale.is_none(), item.details.adr().is_some(), item.path.clone()));
    // Without the point where they parted, the base's own later changes count as this one's.
    let is_cut_off = !past.shallow_edge().is_empty() && !past.leads_to_head(&base);
    let shallow = is_cut_off.then_some(Gap::Shallow);
    let all = [checkout.gap().cloned(), project.tracker.search_gap(), shallow, sparse];
    Ok(Touched { base, items, notice: gaps::notice(all.into_iter().flatten()) })
}
