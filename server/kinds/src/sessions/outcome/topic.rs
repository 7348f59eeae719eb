//! What a text is about, as a bag of its words.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use tacit_text::key_words;

/// Any two turns about code share these.
const COMMON: &str = "done ok okay sure yes good great right need know going start first next look check read run fix add \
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
        static COMMON_WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| key_words(COMMON).into_iter().collect());
        let head = text.floor_char_boundary(EDGE_BYTES);
        let tail = text.ceil_char_boundary(text.len().saturating_sub(EDGE_BYTES)).max(head);
        let words = key_words(&format!("{}{}{}", &text[..head], if tail > head { " " } else { "" }, &text[tail..]));
        Self(
            words
                .into_iter()
                .filter(|word| word.len() > 1 && !COMMON_WORDS.contains(word))
                .map(|it| (it, 1.0))
                .collect(),
        )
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
