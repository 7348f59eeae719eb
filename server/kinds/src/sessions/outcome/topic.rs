//! What a text is about, as a bag of its words.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use tacit_text::{for_each_word, is_english, key_words, words};

/// Any two turns in English about code share these.
const COMMON: &str = "about again all also am an and any are as at be been being but by can could did do does doing don for \
    from had has have he her here him his how if in into is it its just let ll me my no not now of on onto or our please \
    re she should so some than that the their them then there these they this those to too us ve very was we were what \
    when where which who why will with would you your done ok okay sure yes good great right need know going start first next look check read run fix add \
    update change make made work test file code error issue one two both use like think want see way thing get got only \
    still keep new out up more other same each every after before because actually really well even might case point \
    sound exactly time where while without since instead already sense thanks hmm pass clean doesn isn didn";

/// Of a long turn, its start and its end say what it is about.
const EDGE_BYTES: usize = 1000;

/// Each word with the number of turns that hold it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Topic(HashMap<String, f32>);

impl Topic {
    pub fn of(text: &str) -> Self {
        static COMMON_WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| words(COMMON).into_iter().collect());
        let head = text.floor_char_boundary(EDGE_BYTES);
        let tail = text.ceil_char_boundary(text.len().saturating_sub(EDGE_BYTES)).max(head);
        let text = format!("{}{}{}", &text[..head], if tail > head { " " } else { "" }, &text[tail..]);
        // Filled here, since the tokenizer cannot be called while it visits.
        let common: &HashSet<String> = &COMMON_WORDS;
        let mut topic = Self::default();
        let mut add = |word: &str| {
            if word.len() > 1 && !topic.has(word) && !common.contains(word) {
                topic.0.insert(word.to_owned(), 1.0);
            }
        };
        // A hook waits for dozens of these, and looking for the grammar of every language is the slow part.
        if is_english(&text) {
            for_each_word(&text, add);
        } else {
            key_words(&text).iter().for_each(|word| add(word));
        }
        topic
    }

    pub fn joined<'a>(topics: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for (word, count) in topics.into_iter().flat_map(|topic| &topic.0) {
            *all.0.entry(word.clone()).or_default() += count;
        }
        all
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains_key(word)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The cosine of the two bags, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        let product = |a: &Self, b: &Self| a.0.iter().filter_map(|(word, n)| Some(n * b.0.get(word)?)).sum::<f32>();
        product(self, other) / (product(self, self) * product(other, other)).sqrt().max(1.0)
    }
}
