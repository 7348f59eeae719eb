//! A model's summary of an item or overview of a folder, kept until the source or the model changes.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_model::{Code, Error, Id, Item, Result, Revision};
use tacit_text::{OVERVIEW_CHARS, clip, first_sentence, one_line, secrets::redact};

use super::{ask, object, packed, sampled, text_of};
use crate::{Call, Document, Engine, List};

const ABSTRACT_CHARS: usize = 240;
/// Overviews of folders quote many items, so they lie together and go whenever any item is forgotten.
const FOLDERS: &str = "folders";
const TASK: &str = "Summarise the text for a programmer who must decide whether to read it. \
    `overview` is one paragraph with its main facts. `abstract` is one sentence. Add nothing that it does not say.";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    #[serde(rename = "abstract")]
    pub sentence: String,
    pub overview: String,
    pub model: String,
    /// The source was too long, and only pieces spread over it were read.
    pub partial: bool,
    /// It was already there, and nothing was spent.
    pub cached: bool,
}

impl Summary {
    /// Shown wherever the summary is.
    pub fn credit(&self) -> String {
        format!("Written by {}{}.", self.model, if self.partial { ", from parts of a long text" } else { "" })
    }
}

/// What is summarised.
struct Subject {
    file: PathBuf,
    text: String,
}

impl Engine {
    pub fn summarize(&self, call: &Call, reference: &str) -> Result<Summary> {
        call.require_person("have the chat model write a summary")?;
        let (model, Subject { file, text }) = (self.chat_model()?, self.subject(call, &self.read(call, reference)?)?);
        if let Some(kept) = kept(&file).filter(|kept| kept.model == model.name()) {
            return Ok(kept);
        }
        let schema = || object([("overview", text_of(OVERVIEW_CHARS)), ("abstract", text_of(ABSTRACT_CHARS))]);
        let of = |text: &str| ask::<Summary>(&model, call, "summary", TASK, text, schema());
        let (pieces, partial) = sampled(packed([&text]));
        let written = match &pieces[..] {
            [] => {
                return Err(Error::new(
                    Code::NoText,
                    "there is nothing to summarise",
                    "Choose something that has text.",
                ));
            }
            [whole] => of(whole)?,
            _ => {
                let mut overviews = Vec::new();
                for (done, piece) in pieces.iter().enumerate() {
                    call.progress.count("Summarising", done, pieces.len());
                    overviews.push(clip(&of(piece)?.overview, OVERVIEW_CHARS));
                }
                call.progress.count("Summarising", pieces.len(), pieces.len());
                of(&overviews.join("\n\n"))?
            }
        };
        let overview = clip(&redact(&written.overview), OVERVIEW_CHARS);
        if overview.is_empty() {
            return Err(Error::new(
                Code::Malformed,
                format!("{} wrote no summary", model.name()),
                "Try a stronger model.",
            ));
        }
        let sentence = Some(one_line(&redact(&written.sentence))).filter(|sentence| !sentence.is_empty());
        let sentence = clip(&sentence.unwrap_or_else(|| first_sentence(&overview)), ABSTRACT_CHARS);
        let summary = Summary { sentence, overview, model: model.name().to_owned(), partial, cached: false };
        tacit_disk::write_atomic(&file, &serde_json::to_vec(&summary).map_err(Error::internal)?)?;
        Ok(summary)
    }

    /// The summary of an item or folder as it is now, if one was written. For a person: a folder's is of all they see.
    pub(crate) fn kept_summary(&self, call: &Call, document: &Document) -> Option<Summary> {
        let place = if document.item.is_folder() { FOLDERS } else { document.item.id.as_str() };
        (call.viewer.is_person() && self.summaries().join(place).is_dir())
            .then(|| kept(&self.subject(call, document).ok()?.file))?
    }

    /// Puts a model's abstract in place of the extracted one, and says so.
    pub(crate) fn with_summary(&self, mut item: Item) -> Item {
        if let Some(summary) = kept(&self.summary_file(item.id.as_str(), &item.revision)) {
            item.summary = summary.sentence;
            item.details.insert("abstract_by".to_owned(), summary.model);
        }
        item
    }

    pub(crate) fn forget_summaries(&self, id: &Id) {
        for place in [id.as_str(), FOLDERS] {
            let _ = fs::remove_dir_all(self.summaries().join(place));
        }
    }

    fn subject(&self, call: &Call, Document { item, text, .. }: &Document) -> Result<Subject> {
        if !item.is_folder() {
            let text = if text.trim().is_empty() { String::new() } else { format!("{}\n\n{text}", item.title) };
            return Ok(Subject { file: self.summary_file(item.id.as_str(), &item.revision), text });
        }
        let (mut text, mut source, mut cursor) = (String::new(), item.address.to_string(), None);
        loop {
            let page = self.list(call, List { address: Some(item.address.to_string()), cursor, ..List::default() })?;
            for inner in page.items.iter().filter(|inner| inner.count != Some(0)) {
                text += &format!("- {}: {}\n", inner.title, inner.summary);
                source += &format!(" {} {:?}", inner.revision, inner.count);
            }
            cursor = page.cursor;
            if cursor.is_none() {
                return Ok(Subject { file: self.summary_file(FOLDERS, &Revision::of(source)), text });
            }
        }
    }

    fn summaries(&self) -> PathBuf {
        self.environment.cache.join("summaries")
    }

    fn summary_file(&self, place: &str, source: &Revision) -> PathBuf {
        self.summaries().join(place).join(format!("{source}.json"))
    }
}

fn kept(file: &PathBuf) -> Option<Summary> {
    serde_json::from_slice(&fs::read(file).ok()?).ok().map(|summary| Summary { cached: true, ..summary })
}
