//! BERT's uncased tokenizer, over a vocabulary that is searched as it lies on disk.

use std::{cmp::Ordering, collections::BTreeMap, fmt::Write};

use serde::Deserialize;
use unicode_normalization::char::decompose_canonical;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// The reference tokenizer takes these literally wherever a text has them.
const SPECIAL: [&str; 5] = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"];
const CONTINUATION: &str = "##";
/// The reference gives up on a longer word.
const LONGEST_WORD: usize = 100;

pub(crate) struct WordPiece {
    /// A line for each token, in byte order: the token, a tab and its id.
    table: Vec<u8>,
    unknown: i32,
    pub start: i32,
    pub separator: i32,
}

impl WordPiece {
    /// The table for the vocabulary of a `tokenizer.json`.
    pub fn table(tokenizer: &[u8]) -> Option<Vec<u8>> {
        #[derive(Deserialize)]
        struct File {
            model: Model,
        }
        #[derive(Deserialize)]
        struct Model {
            vocab: BTreeMap<String, i32>,
        }
        let mut table = String::new();
        for (token, id) in serde_json::from_slice::<File>(tokenizer).ok()?.model.vocab {
            if !token.contains(['\t', '\n']) {
                writeln!(table, "{token}\t{id}").ok()?;
            }
        }
        Some(table.into_bytes())
    }

    pub fn new(table: Vec<u8>) -> Option<Self> {
        let (unknown, start, separator) = (find(&table, "[UNK]")?, find(&table, "[CLS]")?, find(&table, "[SEP]")?);
        Some(Self { table, unknown, start, separator })
    }

    /// The first `limit` ids of `text`, without the marks that frame it. The rest of a long text is not looked at.
    pub fn ids(&self, text: &str, limit: usize) -> Vec<i32> {
        let (mut ids, mut word, mut rest) = (Vec::new(), String::new(), text);
        while ids.len() < limit
            && let Some(letter) = rest.chars().next()
        {
            if letter == '['
                && let Some(special) = SPECIAL.iter().find(|special| rest.starts_with(**special))
            {
                self.end_word(&mut word, &mut ids);
                ids.push(find(&self.table, special).unwrap_or(self.unknown));
                rest = &rest[special.len()..];
                continue;
            }
            rest = &rest[letter.len_utf8()..];
            if is_invisible(letter) {
                continue;
            }
            let ideograph = is_ideograph(letter);
            decompose_canonical(letter, |part| {
                if part.is_whitespace() {
                    self.end_word(&mut word, &mut ids);
                } else if ideograph || is_punctuation(part) {
                    self.end_word(&mut word, &mut ids);
                    word.push(part);
                    self.end_word(&mut word, &mut ids);
                } else if part.is_ascii() || part.general_category() != GeneralCategory::NonspacingMark {
                    word.extend(part.to_lowercase());
                }
            });
        }
        self.end_word(&mut word, &mut ids);
        ids.truncate(limit);
        ids
    }

    fn end_word(&self, word: &mut String, ids: &mut Vec<i32>) {
        let before = ids.len();
        if self.split(word, ids).is_none() {
            ids.truncate(before);
            ids.push(self.unknown);
        }
        word.clear();
    }

    /// Takes the longest known piece again and again. A word with any part unknown is unknown as a whole.
    fn split(&self, word: &str, ids: &mut Vec<i32>) -> Option<()> {
        if word.chars().nth(LONGEST_WORD).is_some() {
            return None;
        }
        let (mut rest, mut prefix) = (word, "");
        while !rest.is_empty() {
            let whole = format!("{prefix}{rest}");
            let (length, id) = (1..=rest.len())
                .rev()
                .find_map(|length| Some((length, find(&self.table, whole.get(..prefix.len() + length)?)?)))?;
            ids.push(id);
            (rest, prefix) = (&rest[length..], CONTINUATION);
        }
        Some(())
    }
}

/// A binary search over the lines of `table`.
fn find(mut table: &[u8], token: &str) -> Option<i32> {
    while !table.is_empty() {
        let mut start = table.len() / 2;
        while start > 0 && table[start - 1] != b'\n' {
            start -= 1;
        }
        let (mut tab, mut end) = (start, start);
        while *table.get(end)? != b'\n' {
            tab = if table[end] == b'\t' { end } else { tab };
            end += 1;
        }
        table = match token.as_bytes().cmp(&table[start..tab]) {
            Ordering::Less => &table[..start],
            Ordering::Greater => &table[end + 1..],
            Ordering::Equal => return str::from_utf8(table.get(tab + 1..end)?).ok()?.parse().ok(),
        };
    }
    None
}

/// Dropped without ending a word, as a zero-width joiner is.
fn is_invisible(letter: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse};
    match letter {
        '\t' | '\n' | '\r' | ' '..='~' => false,
        char::REPLACEMENT_CHARACTER => true,
        _ => matches!(letter.general_category(), Control | Format | PrivateUse),
    }
}

fn is_punctuation(letter: char) -> bool {
    letter.is_ascii_punctuation()
        || !letter.is_ascii() && letter.general_category_group() == GeneralCategoryGroup::Punctuation
}

/// The blocks whose characters the reference makes words of their own. Kana and hangul are not among them.
fn is_ideograph(letter: char) -> bool {
    matches!(
        u32::from(letter),
        0x3400..=0x4DBF
            | 0x4E00..=0x9FFF
            | 0xF900..=0xFAFF
            | 0x20000..=0x2A6DF
            | 0x2A700..=0x2B81F
            | 0x2B920..=0x2CEAF
            | 0x2F800..=0x2FA1F
    )
}

#[cfg(test)]
mod tests {
    use tacit_fuzz::Fuzzer;

    use super::*;

    #[test]
    fn fuzz_word_pieces() {
        let letters = ('a'..='y').flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
        let tokens =
            SPECIAL.into_iter().chain(["cafe", "##ing", "un", ".", "#", "连"]).map(str::to_owned).chain(letters);
        let tokens: Vec<String> = tokens.collect();
        let vocab: BTreeMap<&String, usize> = tokens.iter().zip(0..).collect();
        let file = serde_json::json!({"model": {"vocab": vocab}}).to_string();
        let cutter = WordPiece::new(WordPiece::table(file.as_bytes()).unwrap()).unwrap();
        let samples = ["Unpacking the Café's [SEP] 连接池, z.\n", "a\u{200d}b ##ing"];
        let fuzzer =
            Fuzzer { name: "word pieces", samples: &samples, pieces: "[CLS]¦[¦##¦ing¦\u{ad}¦한", cases: 1000 };
        fuzzer.run(
            |text| cutter.ids(text, usize::MAX),
            |text, ids| {
                assert_eq!(cutter.ids(text, 5), ids[..ids.len().min(5)]);
                assert_eq!(cutter.ids(&format!("un {text} un"), usize::MAX).len(), ids.len() + 2);
                let spelled: String =
                    ids.iter().map(|id| tokens[*id as usize].trim_start_matches(CONTINUATION)).collect();
                if text.is_ascii() && !spelled.contains('[') {
                    assert_eq!(spelled, text.to_lowercase().replace(|c: char| !c.is_ascii_graphic(), ""));
                }
                true
            },
        );
    }

    #[test]
    fn fuzz_a_damaged_table_never_gives_another_tokens_id() {
        let samples = ["##a\t4\n[CLS]\t1\n[SEP]\t2\n[UNK]\t0\nb\t3\n"];
        let fuzzer = Fuzzer { name: "vocabularies", samples: &samples, pieces: "\t¦\n¦b\t", cases: 2000 };
        fuzzer.run(
            |table| find(table.as_bytes(), "b"),
            |table, id| {
                let stated = |line: &str| line.strip_prefix("b\t")?.parse().ok();
                assert!(id.is_none() || table.split('\n').any(|line| stated(line) == id));
                id.is_some()
            },
        );
    }
}
