//! How a proposal reads in the `commits` folder: its numbered changes, each with its evidence and fate.

use tacit_knowledge::{
    Catalog,
    catalog::{Reader, Reading, Store, StoreKind},
};
use tacit_model::{Entry, Folder, Passage, RelPath, Result, Signature, State, details::Operations};

use super::{Fate, Operation, Proposal, purge_from_proposals};

pub struct Proposals;

impl Reader for Proposals {
    fn name(&self) -> &'static str {
        "proposals"
    }

    fn serves(&self, store: StoreKind) -> bool {
        matches!(store, StoreKind::Private | StoreKind::Chats)
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn purge_quotes(&self, catalog: &Catalog, purged: &tacit_model::Id) -> Result<()> {
        purge_from_proposals(catalog, purged)
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        store.shelf.own("commits").into_iter().collect()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let (proposal, revision) = Proposal::read(store, file)?;
        let count =
            |wanted: fn(&Fate) -> bool| proposal.operations.iter().filter(|operation| wanted(&operation.fate)).count();
        let (waiting, applied) = (count(Fate::is_waiting), count(Fate::is_applied));
        let is_suggested = proposal.by.name() == Some(crate::sessions::SUGGESTER);
        let kind = if proposal.session.is_some() && !is_suggested { "session-commit" } else { "proposal" };
        let place = format!("commits/{}", proposal.id).parse()?;
        let mut entry = Entry::new(Folder::Commits, store.scope(), proposal.id.clone(), place, kind, &proposal.title);
        entry.revision = revision;
        entry.standing.state = if waiting > 0 { State::Draft } else { State::Live };
        entry.generated = Signature { by: proposal.by.clone(), at: Some(proposal.at) };
        entry.summary =
            format!("{waiting} waiting, {applied} applied, {} dismissed.", count(|fate| *fate == Fate::Dismissed));
        entry.overview = entry.summary.clone();
        entry.details = Operations { waiting, applied, session: proposal.session.clone() }.into();
        let operations = proposal.operations.iter().enumerate().map(|(number, operation)| described(number, operation));
        entry.text =
            [proposal.summary.clone()].into_iter().chain(operations).collect::<Vec<_>>().join("\n\n").trim().to_owned();
        // Found by its counts alone, so that no vector or word of a record outlives that record here.
        entry.passages = vec![Passage { text: entry.summary.clone(), location: None }];
        Ok(Reading { entries: vec![entry], problems: Vec::new() })
    }
}

fn described(number: usize, operation: &Operation) -> String {
    let (fate, [before, after]) = (operation.fate.name(), operation.change.compared());
    let diff = tacit_text::unified_diff(&before, &after, None);
    let shown = diff.lines().filter(|line| !line.starts_with("@@")).collect::<Vec<_>>().join("\n");
    let fence = "`".repeat(shown.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let id = operation.change.target().map(|target| format!(" ({})", target.id)).unwrap_or_default();
    let evidence = operation
        .evidence
        .as_ref()
        .map(|quote| format!("\n\n> {}", tacit_text::markdown_text(&tacit_text::one_line(quote))));
    let title = tacit_text::markdown_text(&operation.change.title());
    format!("### {number}. {title}{id}: {fate}\n\n{fence}diff\n{shown}\n{fence}{}", evidence.unwrap_or_default())
}
