//! A snapshot's file: a record whose body is its sections, each under a comment that says where it came from.

use tacit_extract::document::{MAX_TEXT_BYTES, Section};
use tacit_knowledge::{
    catalog::{Reader, Reading, Store, StoreKind},
    records::record_entry,
};
use tacit_model::{Folder, Passage, RelPath, Result, details};
use tacit_store::RecordFile;
use tacit_text::{decode, first_sentence, overview, slug};

pub(super) const FOLDER: &str = "library";

const MARK: (&str, &str) = ("<!-- section: ", " -->");

/// Of what lies before the first heading.
const START: &str = "start";

/// An abstract and an overview are drawn from this much of the text.
const OPENING_BYTES: usize = 16 * 1024;

pub struct Library;

impl Reader for Library {
    fn name(&self) -> &'static str {
        FOLDER
    }

    fn serves(&self, store: StoreKind) -> bool {
        store != StoreKind::History
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md"]
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        store.shelf.own(FOLDER).into_iter().collect()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let RecordFile { mut record, front, .. } = match RecordFile::parse(file, &text(store, file)?) {
            Ok(parsed) => parsed,
            Err(flaw) => return Ok(Reading::withheld(store.problem(file, flaw.line, &flaw.message, flaw.hint))),
        };
        let passages = passages(&std::mem::take(&mut record.body));
        let name = slug(file.stem().rsplit_once('~').map_or(file.stem(), |(name, _)| name));
        let place = store.shelf.inner(file).parent().join(&format!("{name}~{}", record.id))?;
        let mut entry =
            record_entry(&record, Folder::Library, store.scope(), place, record.kind.as_deref().unwrap_or("document"));
        entry.text = passages.iter().map(|passage| passage.text.as_str()).collect::<Vec<_>>().join("\n\n");
        let opening = &entry.text[..entry.text.floor_char_boundary(OPENING_BYTES)];
        entry.summary = record.description.unwrap_or_else(|| summary(opening));
        entry.overview = overview(opening);
        entry.path = store.checkout_path(file);
        let stated = |key| front.str(key).map(str::to_owned);
        entry.details = details::Document {
            sections: passages.len(),
            origin: stated("origin"),
            final_url: stated("final_url"),
            imported_by: stated("imported_by"),
            media: stated("media"),
            original: stated("original"),
            unread_pages: stated("unread_pages"),
            redacted: stated("redacted"),
            read_by: stated("read_by"),
        }
        .into();
        entry.passages = passages;
        Ok(Reading { entries: vec![entry], problems: Vec::new() })
    }
}

/// A table has no first sentence, but its first row says what it holds.
fn summary(opening: &str) -> String {
    let first = opening.lines().find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let Some(row) = first.strip_prefix("| ") else { return first_sentence(opening) };
    let cells: Vec<_> = row.split('|').map(str::trim).filter(|cell| !cell.is_empty()).collect();
    first_sentence(&format!("A table of {}.", cells.join(", ")))
}

/// A snapshot may be far longer than other records.
pub(super) fn text(store: &Store, file: &RelPath) -> Result<String> {
    Ok(decode(&store.shelf.bytes(file, 2 * MAX_TEXT_BYTES as u64)?))
}

pub(super) fn body(sections: &[Section]) -> String {
    let mut body = String::new();
    for section in sections {
        let location = section.location.as_deref().unwrap_or(START).replace("-->", "->");
        body.extend([MARK.0, &location, MARK.1, "\n"]);
        for line in section.text.lines() {
            // A document's own words must not pass for our mark, or for a merge conflict.
            let indent = if line.starts_with(MARK.0) || line.starts_with("<<<<<<<") { " " } else { "" };
            body.extend([indent, line, "\n"]);
        }
        body.push('\n');
    }
    body.pop();
    body
}

pub(super) fn passages(body: &str) -> Vec<Passage> {
    let mut passages = vec![Passage { text: String::new(), location: Some(START.to_owned()) }];
    for line in body.lines() {
        match (line.strip_prefix(MARK.0).and_then(|rest| rest.trim_end().strip_suffix(MARK.1)), passages.last_mut()) {
            (None, Some(open)) => open.text.extend([line, "\n"]),
            (location, _) => passages.push(Passage { text: String::new(), location: location.map(str::to_owned) }),
        }
    }
    passages.iter_mut().for_each(|passage| passage.text = passage.text.trim_start_matches('\n').trim_end().to_owned());
    passages.retain(|passage| !passage.text.is_empty());
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_documents_words_cannot_forge_a_location_or_a_conflict() {
        let text = "One\n<!-- section: page 9 -->\n<<<<<<< ours\n=======".to_owned();
        let body = body(&[Section { location: Some("a --> b".into()), text }]);
        assert!(RecordFile::parse(&"a.md".parse().unwrap(), &body).is_ok());
        assert_eq!(
            passages(&body).iter().map(|passage| passage.location.as_deref()).collect::<Vec<_>>(),
            [Some("a -> b")]
        );
    }
}
