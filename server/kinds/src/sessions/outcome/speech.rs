//! What a turn does, as far as its wording tells: agree, object, move on, sum up or amend.
//!
//! A cue that is missed costs a less apt conclusion, never a wrong one: a reply is always quoted with the next prompt
//! of its stretch.

/// Cues are in the opening of a prompt, ahead of what was pasted into it.
const LOOKED_AT_BYTES: usize = 700;

/// Words that people open any prompt with.
const FILLERS: &str = "ok|okay|k|mmk|mmmk|so|hm|hmm|hmmm|uh|uhh|uhhh|um|umm|oh|ah|well|alright|cool|hey|please|sorry";

const OBJECTS_AT_START: &str = "no|nope|nah|not|never|don't|do not|stop|wait|wrong|almost|close|careful|actually|but|\
    instead|rather|revert|undo|neither|only|still|we tried|i said|nein|nicht|non|não|nie|hayır|нет|не|ні|όχι|لا|לא|नहीं|아니|아니요";

const OBJECTS: &str = "that's wrong|that is wrong|this is wrong|that's not|that is not|not what|not quite|not enough|\
    won't work|doesn't work|didn't work|does not work|did not work|don't want|do not want|don't like|don't need|\
    don't think|don't do|don't use|do not use|can't use|cannot use|we can't|we cannot|we don't|we do not|we never|\
    shouldn't|should not|must not|instead|i told you|you were told|bad idea|no good|too risky|revert|roll back|\
    scratch that|on second thought|changed my mind";

/// In scripts without spaces, as the start of the prompt.
const OBJECTS_UNSPACED: [&str; 9] = ["不", "别", "別", "错", "錯", "いいえ", "いや", "違", "ไม่"];

const AGREES_AT_START: &str = "yes|yeah|yep|yup|right|correct|exactly|agreed|good|great|perfect|sure|fine|lgtm|go ahead|\
    do it|do that|ship it|proceed|got it|makes sense|sounds|thanks|thank you|definitely|deliberately|both|ja|oui|sí|sim|да";

const CHOOSES_AT_START: &str = "go with|go for|let's go with|option";
const AROUND_A_CHOICE: &str = "let's|go|with|for|do|use|take|option|number|please|thanks";

const REFERS_AT_START: &str = "that|that's|it|it's|those|these|they|and|also|plus|then|same|why not|what about|\
    this is|this one";

const MOVES_ON: &str = "next one|next up|next thing|next issue|next task|another|separately|unrelated|different topic|\
    new topic|new task|moving on|move on|now let's|let's now|let's talk|let's turn|let's shift|let's look|let's switch|\
    now we're going|switching|lastly|one more thing|on to|back to";

/// Where in a prompt those count.
const MOVES_ON_WORDS: usize = 7;

const RULES: &str = "always|never|must|has to|have to|from now on|going forward|the rule|our rule|policy|convention|\
    we decided|we agreed|signed off|on purpose|by design|deliberately|intentional|we want|we prefer|we use";

const SUMS_UP_AT_START: &str = "final|settled|decided|decision|agreed|conclusion|summary|in short|in summary|to summarize|\
    to summarise|to sum up|to be explicit|to confirm|bottom line|tl dr|so the rule|the rule|going forward|from now on|\
    amended|amending|noted|got it|understood";

const SUMS_UP: &str = "recap|superseding|supersedes|zusammenfassung|en résumé|en resumen|итого";

const SUMS_UP_UNSPACED: [&str; 5] = ["总结", "總結", "结论", "まとめ", "結論"];

const AMENDS: &str = "amend|amends|amended|amending|amendment|supersede|supersedes|superseded|superseding|no longer|\
    not anymore|any more|anymore|from now on|changed my mind|changed our mind|change of plan|scratch that|we settled|\
    we decided|we agreed|earlier decision|previous decision|old rule|new rule|reversing|overrides";

/// These amend where they take one number to another.
const CHANGES: &str = "change|raise|lower|bump|increase|decrease|reduce|update|move|switch|set|drop|cut";

const NARRATES_AT_START: &str = "let me|let's|now let me|now let's|now i|now i'll|first let me|first i'll|next i'll|\
    i'll start|i'll begin|i'll check|i'll look|i'll run|i'll now|i will now|i need to|running|want me to|would you like|\
    shall i|say the word|my apologies|i apologize|you're right|you're absolutely right|good catch|good question";

/// A text's opening words in lower case, each between spaces.
pub(super) struct Wording(String);

impl Wording {
    pub fn of(text: &str) -> Self {
        let text = text[..text.floor_char_boundary(LOOKED_AT_BYTES)].to_lowercase().replace('’', "'");
        let is_mark =
            |c: char| c.is_whitespace() || c.is_ascii_punctuation() && c != '\'' || "—–…“”，。、¿¡".contains(c);
        let words = text.split(is_mark).map(|word| word.trim_matches('\'')).filter(|word| !word.is_empty());
        let words = words.skip_while(|word| FILLERS.split('|').any(|filler| filler == *word));
        Self(words.fold(" ".to_owned(), |all, word| all + word + " "))
    }

    pub fn opens_with(&self, cues: &str) -> bool {
        cues.split('|').any(|cue| self.0[1..].strip_prefix(cue).is_some_and(|rest| rest.starts_with(' ')))
    }

    pub fn has(&self, cues: &str) -> bool {
        let is_whole =
            |(at, cue): (usize, &str)| self.0[..at].ends_with(' ') && self.0[at + cue.len()..].starts_with(' ');
        cues.split('|').any(|cue| self.0.match_indices(cue).any(is_whole))
    }

    fn first(&self, words: usize) -> Self {
        Self(self.0.split_inclusive(' ').take(words + 1).collect())
    }

    /// A prompt that turns down or corrects what came before it.
    pub fn objects(&self) -> bool {
        self.opens_with_objection() || self.has(OBJECTS)
    }

    pub fn opens_with_objection(&self) -> bool {
        self.opens_with(OBJECTS_AT_START) || OBJECTS_UNSPACED.iter().any(|cue| self.0[1..].starts_with(cue))
    }

    pub fn agrees(&self) -> bool {
        self.opens_with(AGREES_AT_START) || self.opens_with(CHOOSES_AT_START) || self.choice().is_some()
    }

    /// The number of the option that it picks, as in "2" or "go with option 2".
    pub fn choice(&self) -> Option<u8> {
        let mut words = self.0.split_whitespace().filter(|word| !AROUND_A_CHOICE.split('|').any(|it| it == *word));
        let number = words.next()?.parse().ok().filter(|number| (1..10).contains(number))?;
        (words.next().is_none() || self.opens_with(CHOOSES_AT_START)).then_some(number)
    }

    /// A prompt that cannot be read without the turn before it.
    pub fn leans(&self) -> bool {
        self.opens_with_objection() || self.agrees() || self.opens_with(REFERS_AT_START)
    }

    pub fn moves_on(&self) -> bool {
        self.opens_with("next|now") || self.first(MOVES_ON_WORDS).has(MOVES_ON)
    }

    pub fn rules(&self) -> bool {
        self.has(RULES)
    }

    /// A paragraph of a reply that restates what was settled.
    pub fn sums_up(&self) -> bool {
        self.opens_with(SUMS_UP_AT_START) || self.is_recap()
    }

    /// It calls itself one.
    pub fn is_recap(&self) -> bool {
        self.first(MOVES_ON_WORDS).has(SUMS_UP) || SUMS_UP_UNSPACED.iter().any(|cue| self.0[1..].starts_with(cue))
    }

    pub fn amends(&self) -> bool {
        let words: Vec<&str> = self.0.split(' ').collect();
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let swaps = |words: &[&str]| match words {
            ["from", old, "to", new] | ["from", old, _, "to", new] => is_number(old) && is_number(new),
            _ => false,
        };
        self.has(AMENDS) || self.has(CHANGES) && words.windows(4).chain(words.windows(5)).any(swaps)
    }

    /// A sentence in which an agent says what it does next, or is polite.
    pub fn narrates(&self) -> bool {
        self.opens_with(NARRATES_AT_START)
    }
}

pub(super) fn is_question(text: &str) -> bool {
    text.trim_end_matches(|c: char| c.is_whitespace() || "*_)\"".contains(c)).ends_with(['?', '？', '؟'])
}
