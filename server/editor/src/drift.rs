//! Follows the lines that an action is about, for a form that stays open while the code is edited.

use tacit_codemap::history::corresponding;
use tacit_engine::Workdir;
use tacit_model::{Anchor, Lines};

use crate::{Invocation, Target, Value, card::source_text};

/// The text of the file in which `target` names lines.
pub fn code_at(workdir: &Workdir, target: &Target) -> Option<String> {
    let (project, file) = workdir.project().zip(target.lines.and(target.file.as_deref()))?;
    source_text(project, &project.relative(file)?)
}

/// With its target and its anchor on the lines that they meant when `code_at` gave `then`.
pub fn following_code(workdir: &Workdir, mut invocation: Invocation, then: Option<&str>) -> Invocation {
    let Some((then, now)) = then.zip(code_at(workdir, &invocation.target)) else { return invocation };
    let follow = |lines: Lines| corresponding(then, lines, &now).unwrap_or(lines);
    invocation.target.lines = invocation.target.lines.map(follow);
    if let Some(Value::Text(typed)) = invocation.values.0.get_mut("anchor")
        && let Ok(anchor) = typed.parse::<Anchor>()
    {
        *typed = Anchor { lines: anchor.lines.map(follow), ..anchor }.to_string();
    }
    invocation
}
