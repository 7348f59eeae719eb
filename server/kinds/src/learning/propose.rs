//! Proposes a lesson, and changes one. A proposal is private until a person accepts it.

use serde::Deserialize;
use tacit_knowledge::{
    Catalog,
    catalog::StoreKind,
    records::{self, OpenRecord, body_of, refuse_secrets},
};
use tacit_model::{Error, Folder, Id, Purpose, Result, Revision, Scope, Signature, Source, Status};
use tacit_project::Call;
use tacit_store::{RecordFile, set_sources, sign, signature_value, source_value};
use tacit_text::{FrontMatter, Value, clip, one_line, secrets::redact, title_from};

use super::{
    ShownLesson,
    cases::{Case, check, malformed, unfenced},
    lesson::{Lesson, LessonKind, value_of},
    open_lesson,
    reader::Lessons,
    save_lesson, show_lesson,
    source::{bind_source, require_shared_sources},
};
use crate::sessions::chat_id;

/// Recall sends a lesson's advice whole, or what was proven would not be what guides.
const ADVICE_CHARS: usize = tacit_text::OVERVIEW_CHARS;

/// A skill is loaded from its exported file, and may be as long as one usually is.
const SKILL_CHARS: usize = 16_000;

const NOTE_CHARS: usize = 1000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProposeLesson {
    pub kind: LessonKind,
    pub title: String,
    pub advice: String,
    pub why: String,
    pub cases: Vec<Case>,
    /// The words of the chat that led to it.
    pub evidence: Option<String>,
    /// A saved chat's id, or its host's name for it.
    pub chat: Option<String>,
    /// Files of the checkout, or library items, that the advice rests on. It leaves recall when one changes.
    pub sources: Vec<String>,
    /// A lesson that this one retires once it is accepted.
    pub replaces: Option<String>,
    /// For every project of the workspace. Only a person asks for that.
    pub shared: bool,
}

impl ProposeLesson {
    pub fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str(unfenced(json)).map_err(|cause| malformed("the proposal", &cause))
    }
}

/// What is None stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EditLesson {
    pub id: String,
    pub revision: Option<Revision>,
    pub title: Option<String>,
    pub advice: Option<String>,
    /// They take the place of all its cases.
    pub cases: Option<Vec<Case>>,
    /// They are added, each in the place of a case with its name.
    pub more_cases: Vec<Case>,
    /// Ties it to its sources as they are now.
    pub sources: Option<Vec<String>>,
}

fn checked_advice(advice: &str, kind: LessonKind) -> Result<String> {
    let most = if kind == LessonKind::Skill { SKILL_CHARS } else { ADVICE_CHARS };
    match body_of(advice)? {
        advice if advice.trim().chars().count() > most => Err(Error::new(
            tacit_model::Code::TooLarge,
            format!("this lesson's advice has {most} characters at most"),
            "Teach one thing a lesson.",
        )),
        advice => Ok(advice),
    }
}

pub fn propose_lesson(catalog: &Catalog, call: &Call, request: ProposeLesson) -> Result<ShownLesson> {
    propose_lesson_as(catalog, call, request, catalog.signature(call))
}

pub fn propose_lesson_as(
    catalog: &Catalog,
    call: &Call,
    request: ProposeLesson,
    author: Signature,
) -> Result<ShownLesson> {
    let advice = checked_advice(&request.advice, request.kind)?;
    check(&request.cases)?;
    let named = [("advice", advice.as_str()), ("title", &request.title), ("reason", &request.why)];
    refuse_secrets(
        call,
        false,
        named.into_iter().chain(request.cases.iter().flat_map(Case::texts).map(|text| ("case", text))),
    )?;
    if request.shared {
        call.require_person("propose a lesson for every project")?;
    }
    let (store, _) =
        records::store_for(catalog, call, None, if request.shared { Scope::Shared } else { Scope::Personal })?;
    // The proposer is shown its own draft, which an agent cannot otherwise open.
    let inner = call.afresh_as_person();
    let view = catalog.view(&inner, Purpose::List)?;
    let known =
        catalog.entries_where(call, &view, &catalog.own_stores(), |standing| standing.folder == Folder::Learning)?;
    let same = known
        .iter()
        .filter(|located| located.store.root == store.root && located.entry.overview == tacit_text::overview(&advice));
    let mut same = same.filter_map(|located| show_lesson(catalog, &inner, &located.address().to_string()).ok());
    if let Some(mut same) =
        same.find(|shown| shown.lesson.advice == advice.trim_end() && shown.lesson.cases == request.cases)
    {
        let says_more =
            !request.sources.is_empty() || request.replaces.is_some() || request.kind != same.lesson.lesson_kind;
        let warning = "This was proposed before. That lesson keeps its kind, its sources and what it replaces.";
        same.warnings.extend(says_more.then(|| warning.to_owned()));
        return Ok(same);
    }

    let (id, title) = (Id::random()?, Some(clip(&one_line(&request.title), 200)).filter(|title| !title.is_empty()));
    let title = title.unwrap_or_else(|| title_from(&advice));
    let note =
        |text: &str| Some(clip(&one_line(&redact(text)), NOTE_CHARS)).filter(|text| !text.is_empty()).map(Value::Text);
    let chat = request.chat.as_deref().filter(|chat| !chat.is_empty());
    let chat = chat.map(|chat| catalog.locate(&inner, chat).map_or_else(|_| chat_id(chat), |saved| saved.entry.id));
    let replaces = request.replaces.as_deref().map(|old| open_lesson(catalog, call, old, None)).transpose()?;
    let sources = bound_sources(catalog, call, &request.sources)?;
    let mut front = FrontMatter::with_body(&advice);
    for (key, value) in [
        ("type", Some(Value::text("lesson"))),
        ("id", Some(Value::text(&id))),
        ("title", Some(Value::text(&title))),
        ("lesson", Some(value_of(&request.kind))),
        ("status", Some(Value::text(Status::Draft))),
        ("generated", Some(signature_value(&author))),
        ("why", note(&request.why)),
        ("evidence", request.evidence.as_deref().and_then(note)),
        ("chat", chat.map(Value::text)),
        ("branch", store.project.as_ref().and_then(|project| project.git.as_ref()?.branch()).map(Value::text)),
        ("replaces", replaces.map(|(open, _)| Value::text(open.record.id))),
        ("sources", (!sources.is_empty()).then(|| Value::List(sources.iter().map(source_value).collect()))),
        ("cases", Some(value_of(&request.cases))),
    ] {
        value.into_iter().for_each(|value| front.set(key, value));
    }
    let written = records::create_record(catalog, call, &store, &Lessons, Lessons::file(&store, &title, &id)?, &front)?;
    show_lesson(catalog, &inner, &written.address().to_string())
}

/// A change to the title, the advice, the cases or which sources it has voids the result, and takes an accepted lesson out of recall.
pub fn edit_lesson(catalog: &Catalog, call: &Call, request: EditLesson) -> Result<ShownLesson> {
    call.require_person("change a lesson")?;
    let (mut open, lesson) = open_lesson(catalog, call, &request.id, request.revision.as_ref())?;
    revise(catalog, call, &mut open, &lesson, request)?;
    save_lesson(catalog, call, open, "edited")
}

/// Makes an edit in `open.front`, and returns the lesson as it would be.
pub(super) fn revise(
    catalog: &Catalog,
    call: &Call,
    open: &mut OpenRecord,
    lesson: &Lesson,
    edit: EditLesson,
) -> Result<Lesson> {
    require_open(lesson)?;
    let mut cases = edit.cases.unwrap_or_else(|| lesson.cases.clone());
    for case in edit.more_cases {
        match cases.iter_mut().find(|known| known.name == case.name) {
            Some(known) => *known = case,
            None => cases.push(case),
        }
    }
    check(&cases)?;
    let advice = edit.advice.map(|advice| checked_advice(&advice, lesson.lesson_kind)).transpose()?;
    let advice = advice.filter(|advice| advice.trim_end() != lesson.advice);
    let named = [("advice", advice.as_deref().unwrap_or("")), ("title", edit.title.as_deref().unwrap_or(""))];
    refuse_secrets(
        call,
        false,
        named.into_iter().chain(cases.iter().flat_map(Case::texts).map(|text| ("case", text))),
    )?;

    let front = &mut open.front;
    let title = edit.title.map(|title| clip(&one_line(&title), 200));
    if let Some(title) = title.filter(|title| !title.is_empty() && *title != lesson.title) {
        front.set("title", Value::Text(title));
        front.set("status", Value::text(Status::Draft));
        front.remove("validation");
    }
    if let Some(sources) = edit.sources {
        let sources = bound_sources(catalog, call, &sources)?;
        if open.located.store.kind == StoreKind::Checkout {
            require_shared_sources(catalog, call, &sources)?;
        }
        if !sources.iter().map(|new| &new.resource).eq(open.record.sources.iter().map(|old| &old.resource)) {
            front.set("status", Value::text(Status::Draft));
            front.remove("validation");
        }
        set_sources(front, &sources);
    }
    if advice.is_some() || cases != lesson.cases {
        // New advice was written with every case in view.
        let shaped = |case: &Case| {
            lesson.cases.iter().any(|old| {
                tacit_text::words(&old.prompt) == tacit_text::words(&case.prompt)
                    && !lesson.independent.contains(&old.name)
            })
        };
        let independent: Vec<&String> =
            cases.iter().filter(|case| advice.is_none() && !shaped(case)).map(|case| &case.name).collect();
        match independent.as_slice() {
            [] => front.remove("independent"),
            names => front.set("independent", Value::texts(names)),
        }
        front.set("cases", value_of(&cases));
        front.set("status", Value::text(Status::Draft));
        front.remove("validation");
    }
    if let Some(advice) = advice {
        sign(front, &catalog.signature(call));
        front.body = advice;
    }
    let edited = RecordFile::parse(&open.located.file, &front.to_string())
        .map_err(|flaw| Error::invalid(format!("the lesson {}", flaw.message), flaw.hint))?;
    Lesson::read(&open.located.store, &edited.record, &edited.front)
}

fn bound_sources(catalog: &Catalog, call: &Call, typed: &[String]) -> Result<Vec<Source>> {
    typed.iter().map(|typed| bind_source(catalog, call, typed)).collect()
}

pub(super) fn require_open(lesson: &Lesson) -> Result<()> {
    if lesson.stage.is_closed() {
        return Err(Error::invalid(
            format!("the lesson was {}", lesson.stage.name()),
            "That is for good. Propose a new one.",
        ));
    }
    Ok(())
}
