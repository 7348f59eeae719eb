//! Decoding, front matter, words, chunking and secrets.

mod chunk;
mod decode;
mod file_name;
mod front_matter;
mod inert;
pub mod json;
mod language;
mod overlap;
pub mod secrets;
mod summary;
mod time;
mod wording;
mod words;
mod yaml;

pub use chunk::{chunks, clip};
pub use decode::{decode, decode_declared, decode_utf8, is_binary};
pub use file_name::{is_portable_name, portable_slug};
pub use front_matter::{Fault, FrontMatter};
pub use inert::{markdown_text, one_line, printable};
pub use language::{Writing, is_english, is_readable};
pub use overlap::{Overlap, word_count};
pub use summary::{OVERVIEW_CHARS, first_heading, first_sentence, overview, sentences, slug, title_from};
pub use time::{TimeError, parse_time};
pub use wording::{counted, unified_diff};
pub use words::{for_each_word, is_identifier, is_unspaced, key_words, push_words, words};
pub use yaml::{Value, same_key};
