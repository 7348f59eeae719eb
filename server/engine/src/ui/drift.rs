//! Follows the lines that an action is about, for a form that stays open while the code is edited.

use tacit_codemap::history::corresponding;
use tacit_model::{Anchor, Lines};

use super::{Invocation, Target, Value, card::source_text};
use crate::Engine;

impl Engine {
    /// The text of the file in which `target` names lines.
    pub fn code_at(&self, target: &Target) -> Option<String> {
        let (project, file) = self.project().zip(target.lines.and(target.file.as_deref()))?;
        source_text(project, &project.relative(file)?)
    }

    /// With its target and its anchor on the lines that they meant when `code_at` gave `then`.
    pub fn following_code(&self, mut invocation: Invocation, then: Option<&str>) -> Invocation {
        let Some((then, now)) = then.zip(self.code_at(&invocation.target)) else { return invocation };
        let follow = |lines: Lines| corresponding(then, lines, &now).unwrap_or(lines);
        invocation.target.lines = invocation.target.lines.map(follow);
        if let Some(Value::Text(typed)) = invocation.values.0.get_mut("anchor")
            && let Ok(anchor) = typed.parse::<Anchor>()
        {
            *typed = Anchor { lines: anchor.lines.map(follow), ..anchor }.to_string();
        }
        invocation
    }
}
