//! A lesson as its record file states it.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tacit_model::{Code, Digest, Error, Record, Result, Status};
use tacit_text::{FrontMatter, Value};

use super::{Case, Proof, Verdict, cases};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LessonKind {
    #[default]
    Knowledge,
    Procedure,
    Experience,
    Skill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// Its cases have not been run as they are now.
    Untested,
    /// They were run, and did not show that it helps.
    Unproven,
    /// It can be accepted.
    Proven,
    Accepted,
    Rejected,
    Replaced,
}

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
    /// None once the advice or the cases have changed.
    pub validation: Option<Proof>,
    pub replaces: Option<String>,
    pub replaced_by: Option<String>,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Untested => "untested",
            Self::Unproven => "unproven",
            Self::Proven => "proven",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Replaced => "replaced",
        }
    }

    pub fn is_closed(self) -> bool {
        matches!(self, Self::Rejected | Self::Replaced)
    }
}

impl Lesson {
    pub(super) fn read(record: &Record, front: &FrontMatter) -> Result<Self> {
        let text = |key| front.str(key).map(str::to_owned);
        let cases: Vec<Case> = field(front, "cases")?.unwrap_or_default();
        cases::check(&cases)?;
        let digest = digest(&record.body, &cases);
        let covers = |proof: &Proof| {
            proof.of == digest
                && proof.results.iter().map(|result| &result.case).eq(cases.iter().map(|case| &case.name))
        };
        let validation = field::<Proof>(front, "validation")?.filter(covers);
        let stage = match (record.status, validation.as_ref().map(Proof::verdict)) {
            _ if front.str("replaced_by").is_some() => Stage::Replaced,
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
            evidence: text("evidence"),
            chat: text("chat"),
            branch: text("branch"),
            cases,
            independent: front.items("independent").iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            validation,
            replaces: text("replaces"),
            replaced_by: text("replaced_by"),
        })
    }

    pub(super) fn digest(&self) -> String {
        digest(&self.advice, &self.cases)
    }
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
