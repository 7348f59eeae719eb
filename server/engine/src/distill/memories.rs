//! Finds durable memories in a document. Each becomes a private draft that quotes the passage it rests on.

use serde::{Deserialize, Serialize};
use tacit_kinds::{
    memory::{self, Remember},
    quotations::{self, is_quoted},
};
use tacit_knowledge::{Catalog, models};
use tacit_model::{Actor, Code, Item, Result, Scope, Signature, Source};
use tacit_project::Call;
use tacit_text::one_line;

use super::{ask, kinds, list_of, object, packed, sampled, text_of};

const PER_PIECE: usize = 6;

const TASK: &str = "Find in the text what a programmer on this project should still know in six months: decisions with \
    their reasons, limits, traps and house rules. For each, `quote` is one passage copied from the text letter for \
    letter, and `text` says the point in a sentence or two that stand alone. Few or none is a good answer.";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Drafts {
    pub items: Vec<Item>,
    /// Suggestions whose quotation is not in the document, or that could not be kept.
    pub dropped: usize,
    /// Suggestions that are already kept.
    pub known: usize,
    /// The document was too long, and only pieces spread over it were read.
    pub partial: bool,
}

#[derive(Deserialize)]
struct Answer {
    memories: Vec<Found>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Found {
    pub quote: String,
    kind: String,
    pub text: String,
}

/// `reference` names a library item or a resource.
pub fn find_memories(catalog: &Catalog, call: &Call, reference: &str) -> Result<Drafts> {
    call.require_person("have the chat model look for notes")?;
    let (model, (item, passages)) = (models::chat_model(catalog)?, quotations::citable(catalog, call, reference)?);
    let (pieces, partial) = sampled(packed(passages.iter().map(|(text, _)| text)));
    let author = Signature { by: Actor::Extraction(model.name().to_owned()), ..catalog.signature(call) };
    let mut drafts = Drafts { partial, ..Drafts::default() };
    for (done, piece) in pieces.iter().enumerate() {
        call.progress.count("Looking for notes", done, pieces.len());
        let memory = object([("quote", text_of(300)), ("kind", kinds()), ("text", text_of(500))]);
        let answer: Answer =
            ask(&model, call, "memories", TASK, piece, object([("memories", list_of(PER_PIECE, memory))]))?;
        for Found { quote, kind, text } in answer.memories.into_iter().take(PER_PIECE) {
            let Some((_, source)) = passages.iter().find(|(passage, _)| is_quoted(&quote, passage)) else {
                drafts.dropped += 1;
                continue;
            };
            let request = Remember {
                text,
                kind: kind.parse().ok(),
                scope: Scope::Personal,
                sources: vec![Source { quote: Some(one_line(&quote)), ..source.clone() }],
                draft: true,
                at: Some(item.address.to_string()),
                ..Remember::default()
            };
            match memory::remember_as(catalog, call, request, author.clone()) {
                Ok(written) if written.created => drafts.items.push(written.item),
                Ok(_) => drafts.known += 1,
                Err(cause) if matches!(cause.code, Code::Secret | Code::Invalid | Code::Malformed) => {
                    drafts.dropped += 1
                }
                Err(cause) => return Err(cause),
            }
        }
    }
    call.progress.count("Looking for notes", pieces.len(), pieces.len());
    Ok(drafts)
}
