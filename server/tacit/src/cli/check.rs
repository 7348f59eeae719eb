//! `tacit check`.

use tacit_model::{AnchorState, Result};

use super::{Outcome, Shell, output};

#[derive(clap::Args)]
pub struct Check;

impl Check {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let checked = shell.engine.check(&shell.call)?;
        let gone = checked.anchors.iter().filter(|anchor| anchor.state == AnchorState::Gone);
        let gone = gone.map(|anchor| format!("{}: the code that {} is anchored to is gone", anchor.path, anchor.id));
        let problems = checked
            .problems
            .iter()
            .map(|problem| format!("{}: {}\n    {}", problem.path, problem.message, problem.hint));
        let lines: Vec<String> = problems.chain(gone).map(output::safe).collect();
        shell.show(&checked, |_| if lines.is_empty() { "No problems.".to_owned() } else { lines.join("\n") })?;
        Ok(if lines.is_empty() { Outcome::Success } else { Outcome::Failure })
    }
}
