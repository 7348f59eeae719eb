//! Names what needs a person: broken files, shared ids and anchors whose code is gone.

use serde::Serialize;
use tacit_model::{AnchorState, Id, Problem, Purpose, RelPath, Result};

use crate::{Call, Engine, anchors};

#[derive(Clone, Debug, Serialize)]
pub struct AnchorReport {
    /// The record's.
    pub id: Id,
    pub state: AnchorState,
    pub path: RelPath,
    pub symbol: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub anchors: Vec<AnchorReport>,
    pub problems: Vec<Problem>,
}

impl Engine {
    pub fn check(&self, call: &Call) -> Result<Checked> {
        let mut reports = Vec::new();
        if let Some(project) = self.project() {
            let view = self.view(call, Purpose::List)?;
            for located in self.gather(call, &view, &self.own.stores(), |index, filter| index.anchored(filter))? {
                reports.extend(located.entry.anchors.iter().map(|anchor| AnchorReport {
                    id: located.entry.id.clone(),
                    state: anchors::state(project, anchor),
                    path: anchor.path.clone(),
                    symbol: anchor.symbol.clone(),
                }));
            }
        }
        Ok(Checked { anchors: reports, problems: self.file_problems(call)? })
    }

    /// Files that are withheld or were read only in part. An agent hears only of those in the checkout.
    pub(crate) fn file_problems(&self, call: &Call) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        let stores = if call.viewer.is_person() {
            self.own_stores()
        } else {
            self.project().map(|_| self.own.team.clone()).into_iter().collect()
        };
        for store in stores {
            problems.extend(self.ask(call, &store, |index| index.problems())?);
            for twin in self.ask(call, &store, |index| index.twins())? {
                let message = format!("shares its id {} with another file, so both are withheld", twin.entry.id);
                problems.push(store.problem(&twin.file, None, &message, "Delete the copy, or take out its `id` line."));
            }
        }
        if let Some(Err(cause)) =
            self.project().map(|project| project.settings()?.section::<tacit_model::Disclosure>("disclose"))
        {
            problems.push(self.own.team.problem(
                &self.own.team.shelf.own("config.toml")?,
                None,
                &cause.message,
                &cause.hint,
            ));
        }
        problems.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        Ok(problems)
    }
}
