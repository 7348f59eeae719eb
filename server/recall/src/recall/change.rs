//! A pull request as a moment: the team's unanchored rules that its added lines run into.

use tacit_codemap::locate::Checkout;
use tacit_knowledge::{Catalog, catalog::StoreKind};
use tacit_model::{FileEdit, Folder, Item, Purpose, RelPath, Result};
use tacit_project::Call;
use tacit_provenance::{adr, judgement};

use super::{candidates::gather, delivery::ranked, moment::Moment};

/// Each costs a run of the model. Of a larger change, the longest runs of added lines are judged.
const MOST_HUNKS: usize = 60;
/// A reviewer reads a few.
const MOST_RULES: usize = 5;

/// The likeliest first, each with the file in which it is met.
pub(crate) fn rules_met(
    catalog: &Catalog,
    call: &Call,
    checkout: &Checkout,
    mut hunks: Vec<FileEdit>,
) -> Result<Vec<(Item, RelPath)>> {
    let (view, mut met) = (catalog.view(call, Purpose::Recall)?, Vec::new());
    hunks.sort_by_key(|hunk| std::cmp::Reverse(hunk.new.len()));
    for hunk in hunks.iter().take(MOST_HUNKS) {
        call.check()?;
        let (moment, path) = (Moment::of_text(hunk), hunk.path.parse::<RelPath>()?);
        for found in ranked(gather(catalog, call, &view, Some(checkout), &moment, None)?.candidates) {
            let located = found.candidate.hit.located;
            let is_teams_note = located.store.kind == StoreKind::Checkout
                && located.entry.standing.folder == Folder::Memories
                && !adr::is_decision(&located);
            if found.passes && is_teams_note && located.entry.anchors.is_empty() {
                met.push((found.chance, located, path.clone()));
            }
        }
    }
    met.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut rules: Vec<(Item, RelPath)> = Vec::new();
    for (_, located, path) in met {
        let is_new = rules.len() < MOST_RULES && rules.iter().all(|(rule, _)| rule.id != located.entry.id);
        let Some(current) = located.reread(&view).filter(|_| is_new) else { continue };
        let judged = judgement::judge(catalog, call, &current, call.patience());
        rules.extend(
            judged.lapse.is_none().then_some((Item { snippet: Some(current.entry.overview), ..judged.item }, path)),
        );
    }
    Ok(rules)
}
