//! Changes a memory in place.

use serde::Deserialize;
use tacit_model::{AuthorKind, Entry, Item, Kind, Purpose, Result, Revision, Source};
use tacit_store::{anchor_value, signature_value, source_value};
use tacit_text::{Value, title_from};

use super::remember::{clean_tags, clean_title, named_texts};
use crate::{
    Call, Engine,
    records::{body_of, refuse_secrets},
};

/// What is None stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Edit {
    /// An id or an address.
    pub id: String,
    pub revision: Option<Revision>,
    pub text: Option<String>,
    pub title: Option<String>,
    pub kind: Option<Kind>,
    pub tags: Option<Vec<String>>,
    /// As typed; they take the place of the record's.
    pub anchors: Option<Vec<String>>,
    pub sources: Option<Vec<Source>>,
    pub allow_secret: bool,
}

/// An agent changes by itself only what an agent wrote and no person has reviewed or pinned.
pub(crate) fn may_change(call: &Call, entry: &Entry) -> bool {
    call.viewer.is_person()
        || (entry.generated.by.kind() == AuthorKind::Agent && entry.reviewers.is_empty() && !entry.pinned)
}

impl Engine {
    pub fn edit_memory(&self, call: &Call, request: Edit) -> Result<Item> {
        let body = request.text.as_deref().map(body_of).transpose()?;
        let (title, tags) = (clean_title(request.title.as_deref())?, request.tags.as_deref().map(clean_tags));
        let sources = request.sources.as_deref();
        let texts = named_texts(
            body.as_deref().unwrap_or(""),
            title.as_deref(),
            tags.as_deref().unwrap_or(&[]),
            sources.unwrap_or(&[]),
        );
        refuse_secrets(call, request.allow_secret, texts)?;
        let mut open = self.open_memory(call, &request.id, request.revision.as_ref())?;
        if !may_change(call, &open.located.entry) {
            call.require_person("change what a person wrote or reviewed")?;
        }

        let before = open.front.to_string();
        let (record, front) = (&open.record, &mut open.front);
        let body = body.filter(|body| body.trim() != record.body.trim());
        // A title that was taken from the old text would now say something that the record does not.
        let follows_text = front.get("title").is_some() && record.title == title_from(&record.body);
        let title = title
            .filter(|title| *title != record.title)
            .or_else(|| body.as_deref().filter(|_| follows_text).map(title_from));
        if body.is_some() || title.is_some() {
            front.set("generated", signature_value(&self.signature(call)));
        }
        if let Some(body) = body {
            front.body = body;
        }
        title.into_iter().for_each(|title| front.set("title", Value::text(title)));
        request
            .kind
            .filter(|kind| kind.to_string() != open.located.entry.kind)
            .into_iter()
            .for_each(|kind| front.set("type", Value::text(kind)));
        let anchors = request.anchors.map(|typed| {
            let kept = |typed: &String| {
                record
                    .anchors
                    .iter()
                    .find(|anchor| anchor.to_string() == *typed)
                    .cloned()
                    .map(|anchor| Ok(vec![anchor]))
            };
            let made = typed.iter().map(|typed| {
                kept(typed).unwrap_or_else(|| self.make_anchors(&open.located.store, std::slice::from_ref(typed)))
            });
            made.collect::<Result<Vec<_>>>().map(|anchors| anchors.concat())
        });
        for (key, values) in [
            (
                "tags",
                tags.filter(|tags| *tags != record.tags).map(|tags| tags.iter().map(Value::text).collect::<Vec<_>>()),
            ),
            (
                "anchors",
                anchors
                    .transpose()?
                    .filter(|new| *new != record.anchors)
                    .map(|new| new.iter().map(anchor_value).collect()),
            ),
            ("sources", sources.filter(|new| *new != record.sources).map(|new| new.iter().map(source_value).collect())),
        ] {
            match values {
                Some(values) if values.is_empty() => front.remove(key),
                Some(values) => front.set(key, Value::List(values)),
                None => {}
            }
        }
        if front.to_string() == before {
            return Ok(self.item(&open.located));
        }
        let written = self.save_record(call, open, "edited")?;
        let _ = self.embed_and_find_twin(call, &self.view(call, Purpose::Search)?, &written);
        Ok(self.item(&written))
    }
}
