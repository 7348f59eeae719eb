//! Whether one text says all that another does, judged by its wording alone.
//!
//! A model barely sees opposites, order, numbers and operators, and no list names them all. So every difference
//! counts, but for the few that are known to mean nothing.

use tacit_text::{is_english, sentences, words};

const ARTICLES: [&str; 5] = ["a", "an", "the", "each", "every"];

pub struct Wording(Vec<Sentence>);

#[derive(Default)]
struct Sentence {
    /// Words, numbers and signs as they were typed.
    parts: Vec<String>,
    /// Each with how many parts stand before it.
    articles: Vec<(usize, String)>,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let has_articles = is_english(text);
        // Lines are wrapped at will.
        let paragraphs =
            text.replace("\r\n", "\n").split("\n\n").map(tacit_text::one_line).collect::<Vec<_>>().join("\n");
        Self(sentences(&paragraphs).map(|sentence| Sentence::of(sentence, has_articles)).collect())
    }

    /// Whether it has all of `other`'s sentences, in a row.
    pub fn holds(&self, other: &Self) -> bool {
        !other.0.is_empty()
            && self.0.windows(other.0.len()).any(|row| row.iter().zip(&other.0).all(|(ours, theirs)| ours.says(theirs)))
    }
}

impl Sentence {
    pub fn of(text: &str, has_articles: bool) -> Self {
        let text = text.replace('`', "").replace('’', "'");
        let typed: Vec<&str> = text.trim_end_matches(['.', '!', '。', '！', '।']).split_whitespace().collect();
        let mut sentence = Self::default();
        for (n, word) in typed.iter().enumerate() {
            // Elsewhere a capital tells one name or unit from another.
            let opens = n == 0 && !word.chars().skip(1).any(char::is_uppercase);
            let word = if opens { word.to_lowercase() } else { (*word).to_owned() };
            let next = typed.get(n + 1).filter(|next| next.starts_with(char::is_alphanumeric));
            // "On Mondays" is "each Monday".
            let is_article = |next: &&str| ARTICLES.contains(&word.as_str()) || word == "on" && next.contains("day");
            match has_articles && next.is_some_and(is_article) {
                true => sentence.articles.push((sentence.parts.len(), word)),
                false => sentence.parts.push(word),
            }
        }
        sentence
    }

    fn says(&self, other: &Self) -> bool {
        // "A job" and "every job" are not the same, but "each" and "every" are.
        let universals = |sentence: &Self| -> Vec<usize> {
            let all = sentence.articles.iter().filter(|(_, word)| ["each", "every", "on"].contains(&word.as_str()));
            all.map(|(place, _)| *place).collect()
        };
        // Another article may bring a plural with it. By itself an `s` may make another name.
        let is_plural = |long: &str, short: &str| {
            self.articles != other.articles && long.strip_suffix('s') == Some(short) && words(long) == words(short)
        };
        self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(|(a, b)| a == b || is_plural(a, b) || is_plural(b, a))
            && universals(self) == universals(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(kept: &str, dropped: &str) -> bool {
        Wording::of(kept).holds(&Wording::of(dropped))
    }

    #[test]
    fn any_real_difference_keeps_both() {
        for (one, other) in [
            ("Flags are enabled in staging.", "Flags are disabled in staging."),
            ("The mailer runs before the importer.", "The importer runs before the mailer."),
            ("Retry when x > 5.", "Retry when x >= 5."),
            ("Retry when a > b.", "Retry when b > a."),
            ("The offset is -5.", "The offset is 5."),
            ("Wait three seconds.", "Wait four seconds."),
            ("The limit is 5 MB.", "The limit is 5 Mb."),
            ("Use the http port.", "Use https port."),
            ("The table is user.", "The table is users."),
            ("Restart a worker.", "Restart every worker."),
            ("Use plan A first.", "Use plan first."),
            ("Retry.", "Retry?"),
            ("Retry payments.", "Retry payments only once."),
            ("Stop it. Copy it.", "Copy it. Stop it."),
            ("支付失败要重试", "支付失败不要重试"),
            ("Платежи нужно повторять.", "Платежи не нужно повторять."),
        ] {
            assert!(!holds(one, other) && !holds(other, one), "{one}");
        }
    }

    #[test]
    fn articles_layout_and_further_sentences_lose_nothing() {
        for (kept, dropped) in [
            ("Builds run each Monday night.", "builds run on Monday nights"),
            ("The cache holds\nten `items`.", "Cache holds ten items!"),
            ("Amounts are cents. Floats drift.", "Amounts are cents."),
            ("搜索索引每晚重建。", "搜索索引每晚重建"),
        ] {
            assert!(holds(kept, dropped), "{kept}");
        }
        assert!(!holds("Amounts are cents.", "Amounts are cents. Floats drift."));
    }
}
