//! `tacit check`.

use console::style;
use tacit_engine::{
    check::{self, Checked, Finding, Severity},
    memory,
};
use tacit_model::{AnchorState, Result};
use tacit_text::counted;

use super::{
    Outcome, Shell,
    output::{self, bold, dim, safe},
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

#[derive(clap::Args)]
pub struct Check {
    /// Only what the changes since BASE broke (by default, since the main branch)
    #[arg(long, value_name = "BASE")]
    diff: Option<Option<String>>,
    /// First join the merge conflicts that lie only in a note's reviews
    #[arg(long)]
    fix: bool,
    /// Fail also for an anchor whose code has changed
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Check {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        if self.fix {
            for file in memory::join_review_conflicts(&shell.engine, &shell.call)? {
                output::note(format!("Joined the reviews in {file}. Stage it to finish the merge."));
            }
        }
        let checked = match &self.diff {
            Some(base) => check::check_change(&shell.engine, &shell.call, base.as_deref())?,
            None => check::check(&shell.engine, &shell.call)?,
        };
        let checked = if self.strict { checked.strict() } else { checked };
        match self.format {
            Format::Text => shell.show(&checked, report).map(drop)?,
            Format::Json => output::print_json(&checked)?,
            Format::Sarif => output::print_json(&checked.sarif())?,
        }
        Ok(if checked.problems.is_empty() { Outcome::Success } else { Outcome::Failure })
    }
}

fn report(checked: &Checked) -> String {
    let states = [AnchorState::Intact, AnchorState::Moved, AnchorState::Changed, AnchorState::Gone].map(|state| {
        let count = checked.anchors.iter().filter(|anchor| anchor.state == state).count();
        (count > 0).then(|| format!("{count} {state}"))
    });
    let states = states.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let anchors = if states.is_empty() { states } else { format!(" Anchors: {states}.") };
    let verdict = match checked.problems.len() {
        0 => "No problems".to_owned(),
        count => counted(count, "problem"),
    };
    let findings: String = checked.problems.iter().chain(&checked.hints).map(finding).collect();
    let notices = checked.notice.iter().flat_map(|notice| notice.lines());
    let notices: String = notices.map(|line| format!("{}: {}\n", style("incomplete").yellow(), safe(line))).collect();
    match &checked.base {
        Some(base) => format!("{findings}{notices}{verdict} in the changes since {base:.10}."),
        None => format!("{findings}{notices}{verdict}.{anchors}"),
    }
}

fn finding(Finding { problem, severity, .. }: &Finding) -> String {
    let label = match severity {
        Severity::Error => style("error").red(),
        Severity::Warning => style("warning").yellow(),
        Severity::Hint => style("hint").cyan(),
    };
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!(
        "{}: {label}: {}\n    {}\n",
        bold(format!("{}{line}", problem.path)),
        safe(&problem.message),
        dim(&problem.hint)
    )
}
