//! Shows what recall would have sent to an earlier chat, from what is known today, and what that would have cost.

use std::{path::Path, time::Instant};

use serde::Serialize;
use tacit_extract::{tools::with_paths, transcript::Role};
use tacit_kinds::sessions::{chat_name, read_transcript, tokens_in};
use tacit_knowledge::Catalog;
use tacit_model::{Id, Item, Result, Step};
use tacit_project::{Call, chat_state::ChatFiles};

use super::{Recall, moment::topic_of, prompt::questions, recall, trace::query};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Replay {
    pub prompts: Vec<Replayed>,
    /// The totals.
    pub steps: usize,
    pub items: usize,
    pub chars: usize,
    /// An estimate.
    pub tokens: usize,
    pub millis: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Replayed {
    /// Its number in the chat, from 1.
    pub turn: usize,
    /// Its start, redacted.
    pub prompt: String,
    /// These four are for the prompt and the steps that followed it.
    pub items: Vec<Item>,
    pub text: String,
    pub chars: usize,
    pub millis: u64,
    /// The steps that brought something.
    pub steps: Vec<ReplayedStep>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReplayedStep {
    /// Such as "edit app.py" or "run git tag v1", redacted.
    pub step: String,
    /// Among the prompt's items.
    pub ids: Vec<Id>,
}

impl Replayed {
    /// The step that brought an item, unless the prompt did.
    pub fn step_of(&self, item: &Item) -> Option<&str> {
        self.steps.iter().find(|step| step.ids.contains(&item.id)).map(|step| step.step.as_str())
    }
}

/// Keeps no record, and counts nothing as sent to the real chat.
pub fn replay(catalog: &Catalog, call: &Call, transcript: &Path) -> Result<Replay> {
    call.require_person("replay a chat")?;
    let transcript = read_transcript(&catalog.folder.join(transcript))?;
    // A context of its own, like a subagent's: it starts empty, and is offered no piece of its own chat.
    let context = format!("{}/replay-{}", chat_name(&transcript), Id::random()?);
    let turns = &transcript.turns;
    let prompts: Vec<usize> = (0..turns.len()).filter(|place| turns[*place].role == Role::User).collect();
    let (mut replay, mut topic) = (Replay::default(), String::new());
    let played = prompts.iter().try_for_each(|&place| {
        call.progress.count("Replaying prompts", replay.prompts.len(), prompts.len());
        let (started, said) = (Instant::now(), &turns[place]);
        if let Some(question) = questions(&said.text).first() {
            topic = topic_of(&said.text, question);
        }
        let request = Recall { chat: Some(context.clone()), rehearsal: true, ..Recall::default() };
        let first = recall(catalog, call, Recall { prompt: said.text.clone(), ..request.clone() })?;
        let (mut items, mut texts, mut steps) = (first.items, vec![first.text], Vec::new());
        let reply = turns.get(place + 1).filter(|turn| turn.role == Role::Assistant);
        for step in said.steps.iter().chain(reply.into_iter().flat_map(|reply| &reply.steps)) {
            let step = with_paths(step.clone(), |path| from_here(catalog, transcript.folder.as_deref(), path));
            let shown = query(&in_words(&step));
            let recalled = recall(catalog, call, Recall { step, topic: Some(topic.clone()), ..request.clone() })?;
            let ids: Vec<Id> = recalled.items.iter().map(|item| item.id.clone()).collect();
            steps.extend((!ids.is_empty()).then_some(ReplayedStep { step: shown, ids }));
            items.extend(recalled.items);
            texts.push(recalled.text);
            replay.steps += 1;
        }
        texts.retain(|text| !text.is_empty());
        let chars = texts.iter().map(|text| text.chars().count()).sum();
        let millis = started.elapsed().as_millis() as u64;
        replay.items += items.len();
        replay.chars += chars;
        replay.millis += millis;
        replay.notice = first.notice.or(replay.notice.take());
        let (prompt, text) = (query(&said.text), texts.join("\n\n"));
        replay.prompts.push(Replayed { turn: place + 1, prompt, items, text, chars, millis, steps });
        Ok(())
    });
    call.progress.count("Replaying prompts", prompts.len(), prompts.len());
    ChatFiles::of(&catalog.environment, &context).forget_sent();
    played.map(|()| Replay { tokens: tokens_in(replay.chars), ..replay })
}

/// A chat that was held in another checkout is taken to have begun at its top.
fn from_here(catalog: &Catalog, folder: Option<&Path>, path: &str) -> String {
    let Some((folder, project)) = folder.zip(catalog.project()) else { return path.to_owned() };
    let full = folder.join(path);
    let below = full.strip_prefix(&project.root).or_else(|_| full.strip_prefix(folder));
    below.map_or_else(|_| full.clone(), |below| project.root.join(below)).to_string_lossy().into_owned()
}

fn in_words(step: &Step) -> String {
    let file = step.paths().next().and_then(|path| Path::new(path).file_name()).unwrap_or_default().display();
    match &step.command {
        Some(command) => format!("run {command}"),
        None => format!("{} {file}", if step.edits.is_empty() { "read" } else { "edit" }),
    }
}
