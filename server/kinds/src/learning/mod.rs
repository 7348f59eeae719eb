//! Lessons: advice that comes with test cases, and guides nothing until it has been seen to help.

mod arena;
mod cases;
mod correction;
mod decide;
mod export;
mod lesson;
mod proof;
mod propose;
mod reader;
mod source;
mod successors;
mod validate;

use serde::{Deserialize, Serialize};
use tacit_knowledge::{
    Catalog,
    catalog::Reader,
    records::{self, OpenRecord, without_secrets},
};
use tacit_model::{Error, Folder, Item, Purpose, Result, Revision};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::RecordFile;

use crate::sessions::chat_id;
use cases::weaknesses;
use lesson::Coverage;

pub use cases::{Case, Check, Role, read_cases};
pub use correction::suggestion;
pub use decide::{accept_lesson, forget_lesson, reject_lesson};
pub use export::{ExportedSkill, export_skill};
pub use lesson::{Lesson, LessonKind, Stage};
pub use proof::{CaseResult, Passes, Proof, Verdict};
pub use propose::{EditLesson, ProposeLesson, edit_lesson, propose_lesson, propose_lesson_as};
pub use reader::Lessons;
pub use validate::{
    DEFAULT_RUNS, Plan, Retested, Validate, plan_retest, plan_validation, retest_lessons, validate_lesson,
};

#[derive(Clone, Debug, Serialize)]
pub struct ShownLesson {
    #[serde(flatten)]
    pub item: Item,
    #[serde(flatten)]
    pub lesson: Lesson,
    /// Cases that would prove little, and words that the result does not cover.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ListLessons {
    /// A saved chat's id, or its host's name for it.
    pub chat: Option<String>,
    pub branch: Option<String>,
}

pub fn show_lesson(catalog: &Catalog, call: &Call, reference: &str) -> Result<ShownLesson> {
    let (open, mut lesson) = open_lesson(catalog, call, reference, None)?;
    let parsed = RecordFile { record: open.record, front: open.front, warnings: Vec::new() };
    if let Some(hidden) = without_secrets(&open.located.file, &parsed).filter(|_| !call.viewer.is_person()) {
        lesson = Lesson::read(&open.located.store, &hidden.record, &hidden.front)?;
    }
    let mut warnings = weaknesses(&lesson.cases);
    if lesson.coverage != Coverage::All {
        let why = std::mem::take(&mut lesson.why);
        let title = (lesson.coverage == Coverage::Nothing).then(|| format!("the title “{}”", lesson.title));
        let left_out = title.into_iter().chain((!why.is_empty()).then(|| format!("the reason “{why}”")));
        let left_out = left_out.reduce(|title, why| format!("{title} or {why}")).unwrap_or("its tags".to_owned());
        let warning = format!("Its result may not cover {left_out}. Validate it again to show that with it.");
        warnings.extend(call.viewer.is_person().then_some(warning));
    }
    Ok(ShownLesson { item: judgement::item(catalog, call, &open.located), warnings, lesson })
}

/// The newest first.
pub fn lessons(catalog: &Catalog, call: &Call, request: &ListLessons) -> Result<Vec<Item>> {
    let view = catalog.view(call, Purpose::List)?;
    let mut all =
        catalog.entries_where(call, &view, &catalog.own_stores(), |standing| standing.folder == Folder::Learning)?;
    all.retain(|located| {
        let Some(lesson) = located.entry.details.lesson() else { return false };
        let [own_chat, own_branch] = [&lesson.chat, &lesson.branch].map(|name| name.as_deref().unwrap_or_default());
        let is_from = |chat: &String| own_chat == chat || own_chat == chat_id(chat).as_str();
        request.chat.as_ref().is_none_or(is_from) && request.branch.as_ref().is_none_or(|branch| own_branch == branch)
    });
    all.sort_by_key(|located| std::cmp::Reverse(located.entry.generated.at));
    Ok(all.iter().map(|located| judgement::item(catalog, call, located)).collect())
}

fn open_lesson(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    expected: Option<&Revision>,
) -> Result<(OpenRecord, Lesson)> {
    let located = catalog.locate(call, reference)?;
    if located.reader.name() != Lessons.name() {
        return Err(Error::invalid(format!("{reference} is not a lesson"), "`tacit learning list` shows them."));
    }
    let open = records::open_record(located, expected)?;
    let lesson = Lesson::read(&open.located.store, &open.record, &open.front)?;
    Ok((open, lesson))
}

/// Saves the edits made to `open.front`, and reads the lesson back.
fn save_lesson(catalog: &Catalog, call: &Call, open: OpenRecord, action: &str) -> Result<ShownLesson> {
    let saved = records::save_record(catalog, call, open, action)?;
    show_lesson(catalog, call, &saved.address().to_string())
}
