//! One thing that `check` found, and how each kind is worded.

use serde::Serialize;
use tacit_codemap::locate::Location;
use tacit_knowledge::catalog::Located;
use tacit_model::{Anchor, AnchorState, Id, Problem};
use tacit_provenance::adr::Decision;

use super::rot::Rot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    BrokenRecord,
    AnchorGone,
    AnchorChanged,
    MissingPath,
    MissingSymbol,
    UnknownStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    /// It fails only a strict check.
    Hint,
}

impl Rule {
    pub const ALL: [Self; 6] = [
        Self::BrokenRecord,
        Self::AnchorGone,
        Self::AnchorChanged,
        Self::MissingPath,
        Self::MissingSymbol,
        Self::UnknownStatus,
    ];

    pub fn description(self) -> &'static str {
        match self {
            Self::BrokenRecord => "A note or a settings file cannot be read in full",
            Self::AnchorGone => "The code that a note is anchored to is gone",
            Self::AnchorChanged => "The code that a note is anchored to has changed",
            Self::MissingPath => "A file that agents obey names a path that no longer exists",
            Self::MissingSymbol => "A file that agents obey names a symbol that no longer exists",
            Self::UnknownStatus => "An ADR's status is not understood, so agents do not get it",
        }
    }

    fn severity(self) -> Severity {
        match self {
            Self::BrokenRecord => Severity::Error,
            Self::AnchorChanged | Self::UnknownStatus => Severity::Hint,
            Self::AnchorGone | Self::MissingPath | Self::MissingSymbol => Severity::Warning,
        }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A quick fix in an editor.
#[derive(Clone, Debug)]
pub enum Fix {
    /// Puts `with` in the place of the finding's `name`.
    Replace { title: String, with: String },
    /// Mends an anchor of a record.
    Repair(Box<tacit_model::Item>, Repair),
}

#[derive(Clone, Debug)]
pub enum Repair {
    Confirm,
    ShowDiff,
    /// For code that changed. The person chooses the place.
    Reanchor(Anchor),
    /// For code that is gone: to a copy of it, or to a place that the person chooses.
    Replace {
        gone: Anchor,
        with: Option<Anchor>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub problem: Problem,
    pub rule: Rule,
    pub severity: Severity,
    /// The record that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Id>,
    /// The text on its line that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip)]
    pub fixes: Vec<Fix>,
    /// Whether it quotes a record that is not in the checkout.
    #[serde(skip)]
    pub private: bool,
}

impl Finding {
    pub fn new(rule: Rule, problem: Problem) -> Self {
        Self { problem, rule, severity: rule.severity(), id: None, name: None, fixes: Vec::new(), private: false }
    }

    pub(super) fn of_status(decision: &Decision) -> Option<Self> {
        let written = decision.adr.unknown_status.as_ref()?;
        let problem = Problem {
            path: decision.path.to_string(),
            line: decision.status_line,
            message: format!("the status \"{written}\" is not understood, so agents do not get this ADR"),
            hint: "Start its status with Accepted, Proposed, Rejected or Superseded.".to_owned(),
        };
        Some(Self::new(Rule::UnknownStatus, problem))
    }

    pub(super) fn of_rot(Rot { path, line, name, is_symbol, now }: Rot) -> Self {
        let (rule, what) = if is_symbol {
            (Rule::MissingSymbol, "is no longer in the code")
        } else {
            (Rule::MissingPath, "does not exist")
        };
        let hint = now.as_ref().map_or_else(
            || "Correct it or take it out: agents will look for it.".to_owned(),
            |now| format!("It is now `{now}`."),
        );
        let problem = Problem { path: path.to_string(), line: Some(line), message: format!("`{name}` {what}"), hint };
        let fixes = now.map(|with| Fix::Replace { title: format!("Change to {with}"), with }).into_iter().collect();
        Self { name: Some(name), fixes, ..Self::new(rule, problem) }
    }

    /// A changed anchor is shown at its code, whose author can judge it. One that is gone has only its record.
    pub(super) fn of_anchor(
        located: &Located,
        anchor: &Anchor,
        now: &Location,
        name_line: Option<u32>,
    ) -> Option<Self> {
        let (id, title) = (&located.entry.id, &located.entry.title);
        let fix = |repair| Fix::Repair(Box::new(located.item()), repair);
        let name = |place: &Anchor| place.symbol.as_deref().map(Anchor::short_name).map(str::to_owned);
        let finding = match now.state {
            AnchorState::Intact | AnchorState::Moved => return None,
            AnchorState::Changed => {
                let place = now.anchor();
                let message = format!(
                    "{} has changed since \"{title}\" was written",
                    place.symbol.clone().unwrap_or_else(|| place.to_string())
                );
                let hint = format!(
                    "`tacit anchor show {id}` gives the diff. If the note still holds: `tacit anchor confirm {id}`."
                );
                let line = name_line.or(now.lines.map(|lines| lines.first));
                let fixes = [Repair::Confirm, Repair::ShowDiff, Repair::Reanchor(anchor.clone())].map(fix).into();
                Self {
                    name: name(&place),
                    fixes,
                    ..Self::new(Rule::AnchorChanged, Problem { path: now.path.to_string(), line, message, hint })
                }
            }
            AnchorState::Gone => {
                let twins: Vec<String> = now.twins.iter().map(ToString::to_string).collect();
                let advice = if twins.is_empty() {
                    "Forget the note, or tie".to_owned()
                } else {
                    format!("The same code is at {}. Tie", twins.join(" and "))
                };
                let hint = format!("{advice} it to other code with `tacit anchor move {id} PATH#Symbol`.");
                let text = located.store.shelf.text(&located.file).unwrap_or_default();
                let has_it = |line: &str| {
                    line.contains(anchor.path.as_str()) && anchor.symbol.as_ref().is_none_or(|name| line.contains(name))
                };
                let line = text.lines().position(has_it).map(|index| index as u32 + 1);
                let problem = located.store.problem(
                    &located.file,
                    line,
                    &format!("\"{title}\" is anchored to {anchor}, which is gone"),
                    &hint,
                );
                let places = now.twins.iter().cloned().map(Some).chain([None]);
                let fixes = places.map(|with| fix(Repair::Replace { gone: anchor.clone(), with })).collect();
                Self { name: name(anchor), fixes, ..Self::new(Rule::AnchorGone, problem) }
            }
        };
        Some(Self { id: Some(id.clone()), private: located.entry.path.is_none(), ..finding })
    }
}
