//! Cuts an entry into the passages that are matched and embedded.

use tacit_model::{Digest, Entry, Passage};
use tacit_text::{chunks, for_each_word, one_line};

/// About the 256 tokens that the model reads.
const PASSAGE_CHARS: usize = 1000;

pub(super) struct Prepared {
    /// The title, unless the passage says it already.
    pub heading: String,
    pub passage: Passage,
    /// Its words, with spaces between them.
    pub terms: String,
    pub word_count: i64,
}

pub(super) fn prepare(entry: &Entry) -> Vec<Prepared> {
    let anchors = entry.anchors.iter().map(|anchor| anchor.symbol.as_deref().unwrap_or(anchor.path.stem()));
    let labels = entry.tags.iter().map(String::as_str).chain(anchors).collect::<Vec<_>>().join(" ");
    let prepared = cut(entry).into_iter().map(|(heading, passage)| {
        let (mut terms, mut word_count) = (String::new(), 0);
        for text in [&heading, &passage.text, &labels] {
            for_each_word(text, |word| {
                terms.extend([word, " "]);
                word_count += 1;
            });
        }
        Prepared { heading, passage, terms, word_count }
    });
    prepared.collect()
}

/// Never empty: an entry with no text is found by its title.
fn cut(entry: &Entry) -> Vec<(String, Passage)> {
    let whole = [Passage { text: entry.text.clone(), location: None }];
    let sections = if entry.passages.is_empty() { &whole[..] } else { &entry.passages };
    let title = entry.title.trim_end_matches('…');
    let mut passages = Vec::new();
    for section in sections {
        for text in chunks(&section.text, PASSAGE_CHARS) {
            let heading = if text.contains(title) { String::new() } else { entry.title.clone() };
            passages.push((heading, Passage { text: text.to_owned(), location: section.location.clone() }));
        }
    }
    if passages.is_empty() {
        passages.push((String::new(), Passage { text: entry.title.clone(), location: None }));
    }
    passages
}

pub(super) fn embedded_text(heading: &str, text: &str) -> String {
    if heading.is_empty() { text.to_owned() } else { format!("{heading}\n{text}") }
}

/// What the model reads of an entry, passage by passage.
pub fn embedded_texts(entry: &Entry) -> Vec<String> {
    cut(entry).iter().map(|(heading, passage)| embedded_text(heading, &passage.text)).collect()
}

/// Equal for texts that differ only in white space.
pub fn sameness(text: &str) -> Digest {
    Digest::of(one_line(text))
}
