//! A model's summary of an item or overview of a folder, kept until the source or the model changes.

use std::path::PathBuf;

use tacit_knowledge::{
    Catalog, models,
    summaries::{self, FOLDERS, Summary, kept},
};
use tacit_model::{Code, Error, Result, Revision};
use tacit_project::Call;
use tacit_text::{OVERVIEW_CHARS, clip, first_sentence, one_line, secrets::redact};

use super::{ask, object, packed, sampled, text_of};
use crate::tree::{self, Document, List};

const ABSTRACT_CHARS: usize = 240;

const TASK: &str = "Summarise the text for a programmer who must decide whether to read it. \
    `overview` is one paragraph with its main facts. `abstract` is one sentence. Add nothing that it does not say.";

/// What is summarised.
struct Subject {
    pub file: PathBuf,
    pub text: String,
}

pub fn summarize(catalog: &Catalog, call: &Call, reference: &str) -> Result<Summary> {
    call.require_person("have the chat model write a summary")?;
    let (model, Subject { file, text }) =
        (models::chat_model(catalog)?, subject(catalog, call, &tree::read(catalog, call, reference)?)?);
    if let Some(kept) = kept(&file).filter(|kept| kept.model == model.name()) {
        return Ok(kept);
    }
    let schema = || object([("overview", text_of(OVERVIEW_CHARS)), ("abstract", text_of(ABSTRACT_CHARS))]);
    let of = |text: &str| ask::<Summary>(&model, call, "summary", TASK, text, schema());
    let (pieces, partial) = sampled(packed([&text]));
    let written = match &pieces[..] {
        [] => {
            return Err(Error::new(Code::NoText, "there is nothing to summarise", "Choose something that has text."));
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
        return Err(Error::new(Code::Malformed, format!("{} wrote no summary", model.name()), "Try a stronger model."));
    }
    let sentence = Some(one_line(&redact(&written.sentence))).filter(|sentence| !sentence.is_empty());
    let sentence = clip(&sentence.unwrap_or_else(|| first_sentence(&overview)), ABSTRACT_CHARS);
    let summary = Summary { sentence, overview, model: model.name().to_owned(), partial, cached: false };
    tacit_disk::write_atomic(&file, &serde_json::to_vec(&summary).map_err(Error::internal)?)?;
    Ok(summary)
}

/// The summary of an item or folder as it is now, if one was written. For a person: a folder's is of all they see.
pub fn kept_summary(catalog: &Catalog, call: &Call, document: &Document) -> Option<Summary> {
    let place = if document.item.is_folder() { FOLDERS } else { document.item.id.as_str() };
    (call.viewer.is_person() && summaries::summaries(catalog).join(place).is_dir())
        .then(|| kept(&subject(catalog, call, document).ok()?.file))?
}

fn subject(catalog: &Catalog, call: &Call, Document { item, text, .. }: &Document) -> Result<Subject> {
    if !item.is_folder() {
        let text = if text.trim().is_empty() { String::new() } else { format!("{}\n\n{text}", item.title) };
        return Ok(Subject { file: summaries::summary_file(catalog, item.id.as_str(), &item.revision), text });
    }
    let (mut text, mut source, mut cursor) = (String::new(), item.address.to_string(), None);
    loop {
        let page =
            tree::list(catalog, call, List { address: Some(item.address.to_string()), cursor, ..List::default() })?;
        for inner in page.items.iter().filter(|inner| inner.count != Some(0)) {
            text += &format!("- {}: {}\n", inner.title, inner.summary);
            source += &format!(" {} {:?}", inner.revision, inner.count);
        }
        cursor = page.cursor;
        if cursor.is_none() {
            return Ok(Subject { file: summaries::summary_file(catalog, FOLDERS, &Revision::of(source)), text });
        }
    }
}
