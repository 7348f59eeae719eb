//! The tool through which an agent drafts a lesson.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tacit_engine::{
    Call, Engine,
    learning::{self, ProposeLesson},
};
use tacit_model::Result;

use crate::{
    shown::answer,
    tool::{Effect, Tool},
};

/// Draft a lesson when the user corrects you or asks for one, or a tool sequence is worth repeating. It guides nothing
/// until the user has run its cases without and with the advice and accepted it.
#[derive(Deserialize, JsonSchema)]
pub struct Propose {
    /// knowledge, procedure, experience or skill.
    kind: String,
    title: String,
    advice: String,
    why: String,
    /// Each {name, prompt, checks, fixtures?: {path: text}, role?: transfer|regression|boundary}. A check is
    /// {answer_contains: text}, {answer_excludes: text} or {file_equals: {path, text}}. No prompt may hold its answer.
    cases: Vec<serde_json::Map<String, serde_json::Value>>,
    /// The user's words.
    #[serde(default)]
    evidence: String,
    /// As Tacit named this chat.
    #[serde(default)]
    chat: String,
}

impl Tool for Propose {
    const TITLE: &str = "Propose a lesson";
    const EFFECT: Effect = Effect::Writes;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let Self { kind, title, advice, why, cases, evidence, chat } = self;
        let proposal = json!({"kind": kind, "title": title, "advice": advice, "why": why, "cases": cases, "evidence": evidence, "chat": chat});
        let shown = learning::propose_lesson(engine, call, ProposeLesson::from_json(&proposal.to_string())?)?;
        if shown.lesson.stage.is_closed() {
            return answer(
                json!({"id": shown.item.id, "stage": shown.lesson.stage, "next": "The user has already turned this lesson down."}),
            );
        }
        let next = format!("The user can run `tacit learning validate {}`, or open it in their editor.", shown.item.id);
        answer(json!({"id": shown.item.id, "stage": shown.lesson.stage, "warnings": shown.warnings, "next": next}))
    }
}
