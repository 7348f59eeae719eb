//! `tacit check`.

use tacit_model::{AnchorState, Result};

use super::{Outcome, Shell, output};

#[derive(clap::Args)]
pub struct Check {
    /// First join the merge conflicts that lie only in a record's reviews
    #[arg(long)]
    fix: bool,
}

impl Check {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        if self.fix {
            for file in shell.engine.join_review_conflicts(&shell.call)? {
                output::note(format!("Joined the reviews in {file}. Stage it to finish the merge."));
            }
        }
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
