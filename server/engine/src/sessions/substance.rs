//! Tells a reply that taught something from one that only reports routine work.

use std::sync::LazyLock;

use tacit_text::key_words;

/// Fewer words of its own than this make a receipt, such as "Done, bumped to 1.4.2".
const FEWEST_NEW_WORDS: usize = 4;
/// A text shows within this much whether it has substance, and a save waits for the look.
const LOOKED_AT_BYTES: usize = 2000;
/// The words of a progress report.
const ROUTINE: &str = "done ok okay sure yes finished complete completed ready clean green good great fine successfully \
    now already everything nothing anything else need let know ll ve will going start first next look check read run ran \
    fix add update change made make remove create wrote write bump commit push pass fail work test file code error warning \
    issue one two three four five all both";

pub(super) fn has_substance(reply: &str, prompt: &str) -> bool {
    static ROUTINE_WORDS: LazyLock<Vec<String>> = LazyLock::new(|| key_words(ROUTINE));
    let [said, asked] = [reply, prompt].map(|text| key_words(&text[..text.floor_char_boundary(LOOKED_AT_BYTES)]));
    let is_new =
        |word: &&String| word.contains(char::is_alphabetic) && !asked.contains(word) && !ROUTINE_WORDS.contains(word);
    said.iter().filter(is_new).count() >= FEWEST_NEW_WORDS
}
