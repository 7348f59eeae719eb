//! A lesson as its record file states it.

use serde::{Serialize, de::DeserializeOwned};
use tacit_knowledge::catalog::{Store, StoreKind};
use tacit_model::{Code, Digest, Error, Record, Result, ReviewAction, Status};
use tacit_store::RecordFile;
use tacit_text::{FrontMatter, Value};

pub use tacit_model::details::{LessonKind, Stage};

use super::{
    cases::{Case, check},
    proof::{Proof, Verdict},
    successors::successor,
};

/// In a lesson's history: its file as it was when its cases were run.
pub(super) const VALIDATED: &str = "validated";

#[derive(Clone, Debug, Serialize)]
pub struct Lesson {
    pub lesson_kind: LessonKind,
    pub stage: Stage,
    pub advice: String,
    /// Why it was suggested.
    pub why: String,
    /// The words of the chat that led to it.
    pub evidence: Option<String>,
    pub chat: Option<String>,
    pub branch: Option<String>,
    pub cases: Vec<Case>,
    /// The names of the cases that were written after the advice, and so cannot have shaped it.
    pub independent: Vec<String>,
    /// None once the cases, or any words that are shown with the advice, have changed.
    pub validation: Option<Proof>,
    pub replaces: Option<String>,
    pub replaced_by: Option<String>,
    #[serde(skip)]
    pub title: String,
    /// Digests the title, the reason, the tags, the anchors and the sources.
    #[serde(skip)]
    pub shown: String,
    #[serde(skip)]
    pub coverage: Coverage,
}

/// How much of what is shown with the advice is known to be as it was proven. Only a proof without `shown` falls short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    All,
    Title,
    Nothing,
}

impl Lesson {
    pub fn read(store: &Store, record: &Record, front: &FrontMatter) -> Result<Self> {
        let text = |key| front.str(key).map(str::to_owned);
        let cases: Vec<Case> = field(front, "cases")?.unwrap_or_default();
        check(&cases)?;
        let (digest, shown) = (digest(&record.body, &cases), shown_digest(record, front));
        let covers = |proof: &Proof| {
            proof.of == digest
                && proof.shown.as_ref().is_none_or(|then| *then == shown)
                && proof.results.iter().map(|result| &result.case).eq(cases.iter().map(|case| &case.name))
        };
        let mut validation = field::<Proof>(front, "validation")?.filter(covers);
        let is_partial = validation.as_ref().is_some_and(|proof| proof.shown.is_none());
        let mut coverage = if is_partial { coverage(store, record, front) } else { Coverage::All };
        // Accepting it would vouch for a title that came after the run.
        if coverage == Coverage::Nothing && record.status == Status::Draft {
            (validation, coverage) = (None, Coverage::All);
        }
        let replaced_by = text("replaced_by").or_else(|| successor(&store.shelf, &record.id));
        let stage = match (record.status, validation.as_ref().map(Proof::verdict)) {
            _ if replaced_by.is_some() => Stage::Replaced,
            (Status::Deprecated, _) => Stage::Rejected,
            (_, None) => Stage::Untested,
            (Status::Stable, Some(Verdict::Helps)) => Stage::Accepted,
            (Status::Draft, Some(Verdict::Helps)) => Stage::Proven,
            (_, Some(_)) => Stage::Unproven,
        };
        Ok(Self {
            lesson_kind: field(front, "lesson")?.unwrap_or_default(),
            stage,
            advice: record.body.clone(),
            why: text("why").unwrap_or_default(),
            // Accepting takes it out, so in a checkout it was added since.
            evidence: text("evidence").filter(|_| store.kind != StoreKind::Checkout),
            chat: text("chat"),
            branch: text("branch"),
            cases,
            independent: front.items("independent").iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            validation,
            replaces: front.items("replaces").last().and_then(Value::as_str).map(str::to_owned),
            replaced_by,
            title: record.title.clone(),
            shown,
            coverage,
        })
    }

    pub fn digest(&self) -> String {
        digest(&self.advice, &self.cases)
    }

    /// What a run with the lesson is told, which is what recall sends.
    pub fn guidance(&self) -> String {
        match self.advice.starts_with(&self.title) {
            true => self.advice.clone(),
            false => format!("{}\n{}", self.title, self.advice),
        }
    }

    /// Its record without any words that the proof does not cover. The abstract is always drawn from the advice.
    pub fn covered(&self, record: &Record) -> Record {
        let mut record = Record { description: None, ..record.clone() };
        if self.coverage != Coverage::All {
            record.tags.clear();
            record.anchors.clear();
            record.sources.iter_mut().for_each(|source| (source.title, source.quote) = (None, None));
        }
        if self.coverage == Coverage::Nothing {
            record.title = tacit_text::title_from(&record.body);
        }
        record
    }
}

/// This machine's history has the file as it was run, and an approval digests the title that was accepted.
fn coverage(store: &Store, record: &Record, front: &FrontMatter) -> Coverage {
    let versions = store.history.versions(&record.id);
    let run = versions.iter().rfind(|version| version.action == VALIDATED);
    let run = run.and_then(|version| RecordFile::parse(&version.path, &version.text).ok());
    let run = run.filter(|run| run.record.content_digest() == record.content_digest());
    let is_approved = (record.reviews.iter())
        .any(|review| review.action == ReviewAction::Approve && review.of == record.content_digest());
    let is_quoting = record.sources.iter().any(|source| source.title.is_some() || source.quote.is_some());
    match run {
        Some(run) if shown_digest(&run.record, &run.front) == shown_digest(record, front) => Coverage::All,
        None if !is_approved => Coverage::Nothing,
        _ if front.str("why").is_none() && record.tags.is_empty() && record.anchors.is_empty() && !is_quoting => {
            Coverage::All
        }
        _ => Coverage::Title,
    }
}

/// Part of the stored format, as `digest` is.
fn shown_digest(record: &Record, front: &FrontMatter) -> String {
    // Without the digests of code and sources, which a person renews once they have checked the advice.
    let anchors: Vec<String> = record.anchors.iter().map(ToString::to_string).collect();
    let sources: Vec<_> = record.sources.iter().map(|it| (&it.resource, &it.title, &it.quote)).collect();
    let why = front.str("why").unwrap_or_default();
    Digest::of(serde_json::json!([record.title, why, record.tags, anchors, sources]).to_string()).short()
}

/// Part of the stored format: a change here voids every committed proof.
fn digest(advice: &str, cases: &[Case]) -> String {
    Digest::of(format!("{}\n{}", advice.trim(), serde_json::json!(cases))).short()
}

/// Only for data whose scalars are all text, which is how front matter reads them.
pub(super) fn value_of(data: &impl Serialize) -> Value {
    fn convert(json: &serde_json::Value) -> Value {
        match json {
            serde_json::Value::Array(items) => Value::List(items.iter().map(convert).collect()),
            serde_json::Value::Object(entries) => Value::map(
                entries.iter().map(|(key, value)| (key.as_str(), (!value.is_null()).then(|| convert(value)))),
            ),
            scalar => Value::text(scalar.as_str().unwrap_or_default()),
        }
    }
    convert(&serde_json::json!(data))
}

fn field<T: DeserializeOwned>(front: &FrontMatter, key: &str) -> Result<Option<T>> {
    fn convert(value: &Value) -> serde_json::Value {
        match value {
            Value::Text(text) | Value::Literal(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(convert).collect(),
            Value::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), convert(value))).collect(),
        }
    }
    let unreadable = |cause| {
        Error::new(Code::Malformed, format!("`{key}` cannot be read: {cause}"), "Correct the lesson's front matter.")
    };
    front.get(key).map(|value| serde_json::from_value(convert(value)).map_err(unreadable)).transpose()
}
