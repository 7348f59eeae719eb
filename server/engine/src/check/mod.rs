//! Names what needs a person: broken records, anchors whose code changed or is gone, and rot in what agents obey.

mod change;
mod finding;
mod grounds;
mod rot;
mod sarif;

use std::time::{Duration, Instant};

use serde::Serialize;
use tacit_codemap::{history::Gap, locate::Checkout};
use tacit_extract::adr::Adr;
use tacit_knowledge::{Catalog, catalog};
use tacit_model::{Anchor, AnchorState, Folder, Id, Lines, Origin, Purpose, RelPath, Result, View};
use tacit_project::{Call, Workdir, tracker::Patience};
use tacit_provenance::{
    adr::{self, Log},
    anchors::{self, Placed},
    gaps::{gaps, notice},
};

use change::Change;
use rot::{Document, rot};

pub use finding::{Finding, Fix, Repair, Rule, Severity};
pub use grounds::Grounds;

/// A git that takes longer to list one commit is taken to hang.
const PROBING_TIME: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, Serialize)]
pub struct AnchorReport {
    /// The record's.
    pub id: Id,
    pub state: AnchorState,
    /// Where the code is now, or where it was if it is gone.
    pub path: RelPath,
    pub symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Lines>,
    /// As the record has it.
    pub anchor: Anchor,
}

#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub anchors: Vec<AnchorReport>,
    /// Any of these fails the check.
    pub problems: Vec<Finding>,
    pub hints: Vec<Finding>,
    /// Why the check may have missed something, or taken moved code for gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// The commit that the work tree was compared with, if only a change was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(skip)]
    pub grounds: Grounds,
}

/// How well git serves this checkout.
#[derive(Clone, Debug, Default, Serialize)]
pub struct GitHealth {
    pub failure: Option<String>,
    /// What this kind of checkout lacks.
    pub limits: Vec<String>,
}

fn health_of(checkout: &Checkout, root: &std::path::Path) -> GitHealth {
    let (limits, failures): (Vec<_>, Vec<_>) =
        gaps(checkout, root).into_iter().partition(|gap| matches!(gap, Gap::Shallow | Gap::Sparse));
    let partial = checkout.past().filter(|past| past.is_partial());
    let partial = partial.map(|_| "This clone is partial, so `why` may lack old versions of files.".to_owned());
    GitHealth { failure: notice(failures), limits: limits.iter().map(Gap::to_string).chain(partial).collect() }
}

impl Checked {
    /// With its hints as problems.
    pub fn strict(mut self) -> Self {
        self.problems.extend(self.hints.drain(..).map(|hint| Finding { severity: Severity::Warning, ..hint }));
        self
    }
}

pub fn git_health(workdir: &Workdir) -> GitHealth {
    let started = Instant::now();
    let stop = || started.elapsed() > PROBING_TIME;
    workdir.project().map(|project| health_of(&project.tracker.checkout(&stop), &project.root)).unwrap_or_default()
}

pub fn check(catalog: &Catalog, call: &Call) -> Result<Checked> {
    check_within(catalog, call, None)
}

/// Only what was broken since the work tree parted from `base`, by default the main branch.
pub fn check_change(catalog: &Catalog, call: &Call, base: Option<&str>) -> Result<Checked> {
    let stop = call.stopper();
    let checkout = catalog.require_project()?.tracker.checkout(&stop);
    // Asked first, so that a file outside a sparse checkout is not taken for deleted.
    checkout.left_out();
    let checked = check_within(catalog, call, Some(&Change::since(&checkout, base)?))?;
    // What git could not read at the base would pass as an old fault.
    checkout.gap().map_or(Ok(checked), |gap| Err(change::unread(gap)))
}

fn check_within(catalog: &Catalog, call: &Call, change: Option<&Change>) -> Result<Checked> {
    let broken =
        catalog::file_problems(catalog, call)?.into_iter().map(|problem| Finding::new(Rule::BrokenRecord, problem));
    let broken = broken.filter(|finding| change.is_none_or(|change| change.has_file(&finding.problem.path)));
    let (mut anchors, mut findings) = (Vec::new(), broken.collect::<Vec<_>>());
    let (mut grounds, mut found_gaps) = (Grounds::default(), Vec::new());
    if let Some(project) = catalog.project() {
        let (stop, view) = (call.stopper(), catalog.view(call, Purpose::List)?);
        let (checkout, log) = (project.tracker.checkout(&stop), adr::decision_log(call, &catalog.own.team));
        let records = anchors::place_all(catalog, call, &view, Patience::Full)?;
        for placed in &records {
            anchors.extend(placed.pairs().map(|(anchor, now)| AnchorReport {
                id: placed.located.entry.id.clone(),
                state: now.state,
                path: now.path.clone(),
                symbol: now.symbol.clone(),
                lines: now.lines,
                anchor: anchor.clone(),
            }));
        }
        findings.extend(anchor_findings(&checkout, &records, change));
        findings.extend(status_findings(&view, &log, change));
        let documents: Vec<Document> =
            checkout.files().iter().filter_map(|path| obeyed(&checkout, &view, &log, path)).collect();
        let (rotten, mut witnesses) = rot(&checkout, &documents, change);
        witnesses.extend(anchors.iter().flat_map(|it| [it.path.clone(), it.anchor.path.clone()]));
        found_gaps = project.tracker.search_gap().into_iter().chain(gaps(&checkout, &project.root)).collect();
        let has_failed = found_gaps.iter().any(|gap| !matches!(gap, Gap::Shallow | Gap::Sparse));
        let misses_code = has_failed || !rotten.is_empty() || anchors.iter().any(|it| it.state == AnchorState::Gone);
        grounds = Grounds { files: checkout.files().iter().cloned().collect(), witnesses, misses_code };
        findings.extend(rotten.into_iter().map(Finding::of_rot));
    }
    // The index has them in the order in which it met them, which differs between clones.
    anchors.sort_by(|a, b| a.id.as_str().cmp(b.id.as_str()));
    findings.sort_by(|a, b| (&a.problem.path, a.problem.line).cmp(&(&b.problem.path, b.problem.line)));
    let (hints, problems) = findings.into_iter().partition(|finding| finding.severity == Severity::Hint);
    let base = change.map(|change| change.base.clone());
    call.check().map(|()| Checked { anchors, problems, hints, notice: notice(found_gaps), base, grounds })
}

/// What `check` says of one file, with `text` as the editor has it. It may run git.
pub fn check_file(catalog: &Catalog, call: &Call, path: &RelPath, text: &str) -> Result<Vec<Finding>> {
    let (Some(project), stop) = (catalog.project(), call.stopper()) else { return Ok(Vec::new()) };
    let (checkout, view) =
        (project.tracker.checkout(&stop).with_buffer(path, text), catalog.view(call, Purpose::List)?);
    let mut findings: Vec<Finding> = catalog::file_problems(catalog, call)?
        .into_iter()
        .map(|problem| Finding::new(Rule::BrokenRecord, problem))
        .collect();
    findings.extend(anchor_findings(
        &checkout,
        &anchors::place_in_buffer(catalog, call, &view, &checkout, path, call.patience())?,
        None,
    ));
    let log = adr::decision_log(call, &catalog.own.team);
    findings.extend(status_findings(&view, &log, None));
    findings.retain(|finding| finding.problem.path == path.as_str());
    let document = obeyed(&checkout, &view, &log, path);
    findings.extend(rot(&checkout, document.as_slice(), None).0.into_iter().map(Finding::of_rot));
    call.check().map(|()| findings)
}

fn status_findings(view: &View, log: &Log, change: Option<&Change>) -> Vec<Finding> {
    let in_doubt = log.all.iter().filter(|decision| log.successors(&decision.path).next().is_none());
    let in_doubt =
        in_doubt.filter(|it| it.adr.unknown_status.is_some() && change.is_none_or(|change| change.wrote_status(it)));
    in_doubt.filter(|_| view.enters(Origin::Own, Folder::Memories)).filter_map(|it| Finding::of_status(it)).collect()
}

fn anchor_findings(checkout: &Checkout, records: &[Placed], change: Option<&Change>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for placed in records {
        for (anchor, now) in placed.pairs().filter(|(_, now)| now.state >= AnchorState::Changed) {
            if change.is_some_and(|change| !change.broke_anchor(&placed.located, anchor, now)) {
                continue;
            }
            let name_line = now.symbol.as_ref().and_then(|name| {
                checkout
                    .code(&now.path)?
                    .named(name)
                    .find(|symbol| Some(symbol.lines) == now.lines)
                    .map(|symbol| symbol.name_line)
            });
            findings.extend(Finding::of_anchor(&placed.located, anchor, now, name_line));
        }
    }
    findings
}

/// The file, if it is instructions, a rule or a current ADR.
fn obeyed(checkout: &Checkout, view: &View, log: &Log, path: &RelPath) -> Option<Document> {
    let is_adr = log.at(path).is_some_and(|decision| log.is_current(decision));
    let folder = if is_adr { Folder::Memories } else { Folder::Instructions };
    let text = ((is_adr || tacit_extract::guidance::hosts_of(path).is_some()) && view.enters(Origin::Own, folder))
        .then(|| checkout.text(path))??;
    Some(Document { path: path.clone(), markdown: if is_adr { Adr::read(path, &text).markdown } else { text }, is_adr })
}
