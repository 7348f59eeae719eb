//! Runs a lesson's cases without and with its advice. Only a person starts that.

use serde::{Deserialize, Serialize};
use tacit_knowledge::{
    Catalog,
    catalog::{self, StoreKind},
    models,
    records::{self, OpenRecord},
};
use tacit_model::{Code, Error, Item, Result, Revision, Status};
use tacit_project::{Call, Workdir};
use tacit_provenance::judgement;
use tacit_providers::chat::Provider;
use tacit_store::RecordFile;
use tacit_text::Value;

use super::{
    ListLessons, ShownLesson,
    arena::{Arena, MOST_STEPS},
    cases::Case,
    lesson::{Lesson, Stage, VALIDATED, value_of},
    lessons, open_lesson,
    proof::{CaseResult, Passes, Proof, Verdict},
    propose::{EditLesson, revise},
    save_lesson,
};

/// With one run an arm, a useless lesson wins a coin-flip case one time in four; with three, one in sixteen.
pub const DEFAULT_RUNS: u32 = 3;

const MOST_RUNS: u32 = 20;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Validate {
    /// Without one, `retest` takes every accepted lesson.
    pub id: String,
    pub revision: Option<Revision>,
    /// For each arm of each case.
    pub runs: Option<u32>,
    /// Reviewed cases to add to the lesson's own.
    pub suite: Vec<Case>,
    /// A person's word that cases which came with the checkout may reach their agent's command.
    pub confirmed: bool,
}

/// What a validation may cost, to show before it starts.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Plan {
    pub model: String,
    pub cases: usize,
    pub runs: u32,
    pub most_calls: u32,
    pub needs_confirmation: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Retested {
    #[serde(flatten)]
    pub item: Item,
    pub verdict: Verdict,
    pub validation: Proof,
}

pub fn plan_validation(catalog: &Catalog, call: &Call, request: &Validate) -> Result<Plan> {
    plan(catalog, &[to_validate(catalog, call, request)?], request)
}

/// Records the result, whatever it shows. After an error or a cancel, nothing is recorded.
pub fn validate_lesson(catalog: &Catalog, call: &Call, request: &Validate) -> Result<ShownLesson> {
    let chosen = [to_validate(catalog, call, request)?];
    let runs = permitted_runs(catalog, &chosen, request)?;
    let [(mut open, lesson)] = chosen;
    let proof = prove(catalog, call, &lesson, runs)?;
    if proof.verdict() != Verdict::Helps {
        // A later, luckier run must not put it back into recall without a person.
        open.front.set("status", Value::text(Status::Draft));
    }
    open.front.set("validation", value_of(&proof));
    save_lesson(catalog, call, open, VALIDATED)
}

pub fn plan_retest(catalog: &Catalog, call: &Call, request: &Validate) -> Result<Plan> {
    plan(catalog, &accepted(catalog, call, request)?, request)
}

/// Runs every accepted lesson on the current model. It changes nothing.
pub fn retest_lessons(catalog: &Catalog, call: &Call, request: &Validate) -> Result<Vec<Retested>> {
    let accepted = self::accepted(catalog, call, request)?;
    let runs = permitted_runs(catalog, &accepted, request)?;
    let retest = |(open, lesson): &(OpenRecord, Lesson)| {
        let validation = prove(catalog, call, lesson, runs)?;
        Ok(Retested { item: judgement::item(catalog, call, &open.located), verdict: validation.verdict(), validation })
    };
    accepted.iter().map(retest).collect()
}

fn to_validate(catalog: &Catalog, call: &Call, request: &Validate) -> Result<(OpenRecord, Lesson)> {
    call.require_person("run a lesson's cases")?;
    let (mut open, lesson) = open_lesson(catalog, call, &request.id, request.revision.as_ref())?;
    records::permit_write(catalog, call, &open.located.store, &open.located.entry.standing.scope)?;
    let lesson = revise(
        catalog,
        call,
        &mut open,
        &lesson,
        EditLesson { more_cases: request.suite.clone(), ..EditLesson::default() },
    )?;
    Ok((open, lesson))
}

fn accepted(catalog: &Catalog, call: &Call, request: &Validate) -> Result<Vec<(OpenRecord, Lesson)>> {
    call.require_person("run a lesson's cases")?;
    if !request.id.is_empty() {
        return Ok(vec![open_lesson(catalog, call, &request.id, request.revision.as_ref())?]);
    }
    let is_lessons = |problem: &tacit_model::Problem| problem.path.starts_with(".tacit/learning/");
    if let Some(broken) = catalog::file_problems(catalog, call)?.into_iter().find(is_lessons) {
        return Err(Error::new(Code::NotProven, format!("{}: {}", broken.path, broken.message), broken.hint));
    }
    let all = lessons(catalog, call, &ListLessons::default())?;
    let opened = all
        .iter()
        .map(|item| open_lesson(catalog, call, &item.address.to_string(), None))
        .collect::<Result<Vec<_>>>()?;
    Ok(opened.into_iter().filter(|(_, lesson)| lesson.stage == Stage::Accepted).collect())
}

fn is_agent_command(workdir: &Workdir) -> Result<bool> {
    Ok(models::chat_settings(workdir)?.is_some_and(|settings| settings.provider == Provider::Command))
}

fn plan(workdir: &Workdir, lessons: &[(OpenRecord, Lesson)], request: &Validate) -> Result<Plan> {
    let runs = request.runs.unwrap_or(DEFAULT_RUNS);
    if !(1..=MOST_RUNS).contains(&runs) {
        return Err(Error::invalid(format!("an arm is run 1 to {MOST_RUNS} times"), "The default is 3."));
    }
    let (model, is_command) = (models::chat_model(workdir)?.name().to_owned(), is_agent_command(workdir)?);
    let cases = || lessons.iter().flat_map(|(_, lesson)| &lesson.cases);
    let steps: u32 = cases().map(|case| if case.uses_files() && !is_command { MOST_STEPS } else { 1 }).sum();
    let needs_confirmation = is_command && lessons.iter().any(|(open, lesson)| came_with_checkout(open, lesson));
    Ok(Plan { model, cases: cases().count(), runs, most_calls: steps * 2 * runs, needs_confirmation })
}

fn permitted_runs(workdir: &Workdir, lessons: &[(OpenRecord, Lesson)], request: &Validate) -> Result<u32> {
    let plan = self::plan(workdir, lessons, request)?;
    if plan.needs_confirmation && !request.confirmed {
        let message = "cases that came with the checkout reach your agent's command only after you confirm";
        return Err(Error::new(Code::Forbidden, message, "Read them with `tacit learning show`, then add --yes."));
    }
    Ok(plan.runs)
}

fn prove(workdir: &Workdir, call: &Call, lesson: &Lesson, runs: u32) -> Result<Proof> {
    let (model, lends_tools) = (models::chat_model(workdir)?.name().to_owned(), !is_agent_command(workdir)?);
    let guidance = lesson.guidance();
    let prove_case = |case: &Case| {
        let (title, total) =
            (format!("Running “{}”", tacit_text::clip(&tacit_text::one_line(&case.name), 60)), 2 * runs as usize);
        let mut arms = [Passes { passed: 0, runs }; 2];
        // The arms take turns, so that a server that drifts favours neither.
        let outcome = (0..total).try_for_each(|run| {
            call.progress.count(&title, run, total);
            let (arena, advice) = (Arena::new(case)?, (run % 2 == 1).then_some(guidance.as_str()));
            let passed = arena.run(
                &*models::chat_model_in(workdir, arena.folder())?,
                case,
                advice,
                lends_tools,
                &call.cancel,
            )?;
            arms[run % 2].passed += u32::from(passed);
            Ok(())
        });
        call.progress.count(&title, total, total);
        outcome.map(|()| CaseResult { case: case.name.clone(), without: arms[0], with: arms[1] })
    };
    let results = lesson.cases.iter().map(prove_case).collect::<Result<_>>()?;
    let signature = workdir.signature(call);
    Ok(Proof {
        of: lesson.digest(),
        shown: Some(lesson.shown.clone()),
        model,
        by: signature.by,
        at: signature.at,
        results,
    })
}

/// Whether these very cases are in the checkout and have never been run from this machine.
fn came_with_checkout(open: &OpenRecord, lesson: &Lesson) -> bool {
    let store = &open.located.store;
    let mut runs_here =
        store.history.versions(&open.record.id).into_iter().filter(|version| version.action == VALIDATED);
    let is_same = |version: tacit_store::Version| {
        let file = RecordFile::parse(&version.path, &version.text).ok();
        file.and_then(|file| Lesson::read(store, &file.record, &file.front).ok())
            .is_some_and(|run| run.digest() == lesson.digest() && run.title == lesson.title)
    };
    store.kind == StoreKind::Checkout && !runs_here.any(is_same)
}
