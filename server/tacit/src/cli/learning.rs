//! `tacit learning`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tacit_editor::meaning::Meaning;
use tacit_editor::words;
use tacit_engine::{
    distill,
    learning::{self, EditLesson, ListLessons, Plan, Proof, ProposeLesson, ShownLesson, Stage, Validate, Verdict},
};
use tacit_model::Result;

use super::{
    Outcome, Shell, input, items,
    memory::Target,
    output::{self, bold, dim, safe},
};

/// Far more than a lesson may hold, so that the engine names the real limit.
const FILE_BYTES: u64 = 4 << 20;

#[derive(clap::Args)]
pub struct Running {
    /// How often to run each case without the advice, and with it [default: 3]
    #[arg(long, value_name = "N")]
    runs: Option<u32>,
    /// Do not ask; and let cases that came with the checkout reach your agent's command
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Propose a lesson from a JSON file, or - for standard input
    Propose {
        file: PathBuf,
        /// For every project of the workspace
        #[arg(long)]
        shared: bool,
    },
    /// Have the chat model draft one from a saved chat
    Draft {
        /// The chat's id or address
        chat: String,
        /// What it should be about
        #[arg(long, value_name = "TEXT")]
        about: Option<String>,
    },
    /// List lessons, the newest first
    List {
        /// Only those from this chat
        #[arg(long, value_name = "ID")]
        chat: Option<String>,
        /// Only those proposed on this branch
        #[arg(long)]
        branch: Option<String>,
    },
    /// Show one with its cases and its result
    Show { id: String },
    /// Change its title, advice, cases or sources. All but new sources void the result
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
    Edit {
        #[command(flatten)]
        target: Target,
        #[arg(long, group = "change")]
        title: Option<String>,
        /// The new advice, or - for standard input
        #[arg(long, value_name = "TEXT", group = "change")]
        advice: Option<String>,
        /// A JSON file whose cases take the place of all its own
        #[arg(long, value_name = "FILE", group = "change")]
        cases: Option<PathBuf>,
        /// A file or item that it rests on, as that is now
        #[arg(long = "source", value_name = "SOURCE", group = "change")]
        sources: Option<Vec<String>>,
    },
    /// Run its cases without and with the advice
    Validate {
        #[command(flatten)]
        target: Target,
        /// A JSON file of reviewed cases to add
        #[arg(long, value_name = "FILE")]
        suite: Option<PathBuf>,
        #[command(flatten)]
        running: Running,
    },
    /// Let a proven lesson guide agents
    Accept {
        #[command(flatten)]
        target: Target,
        /// A lesson that it replaces, for good
        #[arg(long, value_name = "ID")]
        replaces: Option<String>,
    },
    /// Turn one down
    Reject(Target),
    /// Show each version with its diff
    History { id: String },
    /// Remove one with its history
    Forget(Target),
    /// Run every accepted lesson on the current model; exits 1 if one now harms or fails
    Retest(Running),
    /// Write an accepted skill lesson as an Agent Skill
    ExportSkill {
        id: String,
        /// The folder that holds your skills
        #[arg(long, value_name = "DIR")]
        output: PathBuf,
    },
}

impl Command {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        let revision = |target: &Target| shell.revision(target.revision.as_deref());
        let cases =
            |file: Option<PathBuf>| file.map(|file| tacit_engine::learning::read_cases(&read(&file)?)).transpose();
        let shown = match self {
            Self::Propose { file, shared } => {
                let proposal = ProposeLesson::from_json(&read(&file)?)?;
                learning::propose_lesson(engine, call, ProposeLesson { shared: shared || proposal.shared, ..proposal })?
            }
            Self::Draft { chat, about } => distill::draft_lesson(engine, call, &chat, about.as_deref())?,
            Self::Show { id } => learning::show_lesson(engine, call, &id)?,
            Self::Edit { target, title, advice, cases: file, sources } => {
                let (revision, advice, cases) =
                    (revision(&target)?, advice.map(input::text).transpose()?, cases(file)?);
                learning::edit_lesson(
                    engine,
                    call,
                    EditLesson { id: target.id, revision, title, advice, cases, sources, more_cases: Vec::new() },
                )?
            }
            Self::Validate { target, suite, running } => {
                let (revision, suite) = (revision(&target)?, cases(suite)?.unwrap_or_default());
                let request = Validate { id: target.id, revision, runs: running.runs, suite, confirmed: false };
                let confirmed = agree(shell, &learning::plan_validation(engine, call, &request)?, running.yes)?;
                learning::validate_lesson(engine, call, &Validate { confirmed, ..request })?
            }
            Self::Accept { target, replaces } => {
                learning::accept_lesson(engine, call, &target.id, revision(&target)?.as_ref(), replaces.as_deref())?
            }
            Self::Reject(target) => learning::reject_lesson(engine, call, &target.id, revision(&target)?.as_ref())?,
            Self::Forget(target) => return super::memory::forget(shell, &target, learning::forget_lesson),
            Self::History { id } => return super::review::history(shell, &id),
            Self::Retest(running) => return retest(shell, &running),
            Self::ExportSkill { id, output } => {
                return shell.show(&learning::export_skill(engine, call, &id, &output)?, |exported| {
                    format!("Wrote {}", safe(exported.file.display()))
                });
            }
            Self::List { chat, branch } => {
                let lessons = learning::lessons(engine, call, &ListLessons { chat, branch })?;
                let line = |item: &tacit_model::Item| {
                    format!(
                        "{:<9}{}\n",
                        item.details.lesson().map_or("", |lesson| lesson.stage.name()),
                        items::heading(item)
                    )
                };
                return shell.show(&json!({ "items": lessons }), |_| {
                    if lessons.is_empty() { "No lessons yet.".to_owned() } else { lessons.iter().map(line).collect() }
                });
            }
        };
        shell.show(&shown, described)
    }
}

fn read(file: &Path) -> Result<String> {
    if file == Path::new("-") {
        input::text("-".to_owned())
    } else {
        Ok(tacit_text::decode(&tacit_disk::read_bounded(file, FILE_BYTES)?))
    }
}

/// Says what the runs may cost, and returns whether a person agreed in so many words.
fn agree(shell: &Shell, plan: &Plan, yes: bool) -> Result<bool> {
    output::note(words::validation_plan(plan));
    if !yes {
        shell.confirm("Go ahead?")?;
    }
    // So that Ctrl-C also clears the run's folder. If a handler is set already, that one does the same.
    let cancel = shell.call.cancel.clone();
    let _ = ctrlc::set_handler(move || cancel.cancel());
    Ok(yes || shell.is_interactive())
}

fn retest(shell: &Shell, running: &Running) -> Result<Outcome> {
    let request = Validate { runs: running.runs, ..Validate::default() };
    let confirmed = agree(shell, &learning::plan_retest(&shell.engine, &shell.call, &request)?, running.yes)?;
    let retested = learning::retest_lessons(&shell.engine, &shell.call, &Validate { confirmed, ..request })?;
    let reports =
        retested.iter().map(|lesson| format!("{}\n{}", items::heading(&lesson.item), result(&lesson.validation)));
    shell.show(&json!({ "items": retested }), |_| {
        if retested.is_empty() {
            "No lesson is accepted yet.".to_owned()
        } else {
            reports.collect::<Vec<_>>().join("\n")
        }
    })?;
    let is_sound = retested.iter().all(|lesson| matches!(lesson.verdict, Verdict::Helps | Verdict::NotNeeded));
    Ok(if is_sound { Outcome::Success } else { Outcome::Failure })
}

fn result(proof: &Proof) -> String {
    let rows: String = proof
        .results
        .iter()
        .map(|result| format!("  {:>7}  {:>5}  {}\n", result.without, result.with, safe(&result.case)))
        .collect();
    format!(
        "{}\n{rows}On {}, {}. This covers these cases only.\n",
        dim("  without   with  case"),
        safe(&proof.model),
        proof.verdict().meaning()
    )
}

fn described(ShownLesson { item, lesson, warnings }: &ShownLesson) -> String {
    let mut parts = vec![items::card(item, &lesson.advice)];
    parts.extend((!lesson.why.is_empty()).then(|| format!("{} {}\n", bold("Why:"), safe(&lesson.why))));
    parts.extend(lesson.evidence.as_ref().map(|quote| format!("{} “{}”\n", bold("Evidence:"), safe(quote))));
    parts.extend(lesson.cases.iter().map(|case| {
        let role = case.role.map(|role| format!(" ({})", role.name())).unwrap_or_default();
        let fixtures = case.fixtures.iter().map(|(path, text)| {
            format!("  {path}:\n{}", text.lines().map(|line| format!("    {line}\n")).collect::<String>())
        });
        let lines: String = fixtures.chain(case.checks.iter().map(|check| format!("  passes if {check}\n"))).collect();
        format!("{}{role}: {}\n{}", bold(&case.name), safe(&case.prompt), safe(lines))
    }));
    parts.extend(lesson.validation.as_ref().map(result));
    warnings.iter().for_each(output::note);
    let next = match lesson.stage {
        Stage::Untested => Some("validate"),
        Stage::Proven => Some("accept"),
        _ => None,
    };
    parts.extend(next.map(|verb| dim(format!("Next: tacit learning {verb} {}", item.id))));
    parts.join("\n")
}
