//! Follows a turn's thread to its end, and quotes how it came out.

use std::{collections::HashSet, fmt, ops::Range};

use super::{
    gist,
    ruling::ruling_in,
    speech::{Wording, is_question},
    stretch::Outline,
    topic::Topic,
};
use crate::sessions::substance::has_substance;

/// In characters: all quotes together, and each kind of them.
const MOST_CHARS: usize = 1400;
const ASKED_CHARS: usize = 200;
const PROPOSAL_CHARS: usize = 160;
const RULING_CHARS: usize = 360;
const REPLY_CHARS: usize = 720;

/// A later exchange goes on with the thread if it is this much like the one that was asked about. A recap covers the
/// whole stretch, so it is less like any one part of it.
const SAME_THREAD: f32 = 0.25;
const SAME_THREAD_IN_RECAP: f32 = 0.08;

/// A longer prompt is a brief or a paste, whatever words it has.
const LONGEST_RULING_BYTES: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// The prompt that opened the thread.
    Asked,
    /// What the agent asked or proposed. The person's answer always follows it.
    Proposed,
    /// The person's answer, correction or last word.
    Ruled,
    /// The agent's closing reply.
    Answered,
    /// A chat model's summary, in place of that reply.
    Summarised,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Quote {
    /// Its index among the outline's turns.
    pub turn: usize,
    pub voice: Voice,
    pub text: String,
}

/// How a thread came out. It is shown as its quotes, one after the other.
#[derive(Clone, Debug, PartialEq)]
pub struct Conclusion {
    pub stretch: Range<usize>,
    /// In the chat's order, and never empty.
    pub quotes: Vec<Quote>,
    /// The agent restated what was settled.
    pub has_recap: bool,
    /// How often the person corrected the agent or laid down a rule.
    pub rulings: usize,
    /// It says that it changes an earlier decision.
    pub amends: bool,
}

impl Conclusion {
    /// From the first quote to the last.
    pub fn turns(&self) -> Range<usize> {
        self.quotes.first().map_or(0, |quote| quote.turn)..self.quotes.last().map_or(0, |quote| quote.turn + 1)
    }

    pub fn topic(&self) -> Topic {
        Topic::joined(&self.quotes.iter().map(|quote| Topic::of(&quote.text)).collect::<Vec<_>>())
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.quotes.iter().map(|Quote { voice, text, .. }| {
            let speaker = match voice {
                Voice::Asked => "User asked",
                Voice::Proposed => "Agent proposed",
                Voice::Ruled => "User",
                Voice::Answered => "Agent",
                Voice::Summarised => "A model's summary",
            };
            // Indented, so that no line of a reply can pass for the person's.
            format!("{speaker}: {}", text.replace('\n', "\n  "))
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

impl Outline<'_> {
    /// How the thread that holds `turn` came out. None if it came to nothing worth telling, as when it was only asked,
    /// or answered with "Done." Of a long reply, the part with most of `words` is quoted.
    pub fn conclusion(&self, turn: usize, words: &HashSet<&str>) -> Option<Conclusion> {
        let stretch = self.stretch_of(turn)?;
        let exchanges = self.exchanges(stretch.clone());
        let focus = exchanges.iter().position(|exchange| exchange.contains(&turn))?;
        let (first, last) = (self.thread_start(&exchanges, focus), self.thread_end(&exchanges, focus));
        let (opening, closing) = (exchanges[first.min(last)].start, exchanges[last].clone());
        let prompts = (opening..closing.end).filter(|at| self.is_prompt(*at));
        let topic = Topic::joined(prompts.clone().map(|at| &self.topics[at]));

        let asked = self.is_prompt(opening).then(|| self.quote_prompt(opening, Voice::Asked, ASKED_CHARS));
        let reply = self.telling_reply(&closing).map(|at| {
            let text = self.chosen_of(at, REPLY_CHARS);
            let text = text.unwrap_or_else(|| gist::of_reply(&self.turns[at].text, &topic, words, REPLY_CHARS));
            Quote { turn: at, voice: Voice::Answered, text }
        });
        let reply = reply.filter(|reply| !reply.text.is_empty());
        // Whatever it says, since it may turn the reply down in words that no cue knows.
        let last_word = Some(closing.end).filter(|at| reply.is_some() && stretch.contains(at) && self.is_prompt(*at));
        let last_word = last_word
            .map(|at| self.quote_prompt(at, Voice::Ruled, if self.objects(at) { RULING_CHARS } else { ASKED_CHARS }));
        let has_recap = reply.as_ref().is_some_and(|reply| gist::is_recap(&self.turns[reply.turn].text));
        let rulings: Vec<usize> = prompts.filter(|at| *at > opening && self.is_ruling(*at)).collect();
        if reply.is_none() && rulings.is_empty() && !(self.is_prompt(opening) && self.lays_down_a_rule(opening)) {
            return None;
        }

        let mut quotes: Vec<Quote> = [asked, reply, last_word].into_iter().flatten().collect();
        let length = |quotes: &[Quote]| quotes.iter().map(|quote| quote.text.chars().count()).sum::<usize>();
        // The latest first and none skipped, so that no ruling is shown without a later one that took it back.
        for (n, at) in rulings.iter().rev().enumerate() {
            let ruling = self.quote_ruling(*at);
            if n > 0 && (has_recap || length(&quotes) + length(&ruling) > MOST_CHARS) {
                break;
            }
            quotes.extend(ruling);
        }
        quotes.sort_by_key(|quote| quote.turn);
        let amends = (opening..closing.end).any(|at| {
            (self.is_prompt(at) || has_recap && at + 1 == closing.end) && Wording::of(&self.turns[at].text).amends()
        });
        let rulings = rulings.iter().filter(|at| self.objects(**at) || self.lays_down_a_rule(**at)).count()
            + usize::from(self.is_prompt(opening) && self.lays_down_a_rule(opening));
        Some(Conclusion { stretch, quotes, has_recap, rulings, amends })
    }

    /// Each run of prompts with the replies to it.
    fn exchanges(&self, stretch: Range<usize>) -> Vec<Range<usize>> {
        let starts =
            stretch.clone().filter(|at| *at == stretch.start || self.is_prompt(*at) && !self.is_prompt(at - 1));
        let starts: Vec<usize> = starts.chain([stretch.end]).collect();
        starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// Back to the nearest prompt that can be read by itself, or to the stretch's first if that is on the same thing.
    fn thread_start(&self, exchanges: &[Range<usize>], focus: usize) -> usize {
        let topic = |exchange: usize| self.topic_of(exchanges[exchange].clone());
        if topic(0).likeness(&topic(focus)) >= SAME_THREAD {
            return 0;
        }
        let stands = |at: usize| !self.is_ruling(at) && !Wording::of(&self.turns[at].text).leans();
        (0..=focus).rev().find(|exchange| stands(exchanges[*exchange].start)).unwrap_or(0)
    }

    fn thread_end(&self, exchanges: &[Range<usize>], focus: usize) -> usize {
        let topic = self.topic_of(exchanges[focus].clone());
        let sums_up = |exchange: &Range<usize>| {
            self.telling_reply(exchange).is_some_and(|reply| gist::is_recap(&self.turns[reply].text))
        };
        let mut last = focus;
        for (n, exchange) in exchanges.iter().enumerate().skip(focus + 1) {
            let prompts = || exchange.clone().filter(|at| self.is_prompt(*at));
            let likeness = topic.likeness(&self.topic_of(exchange.clone()));
            let objects = prompts().any(|at| self.objects(at));
            let goes_on = match () {
                () if objects && (n == last + 1 || likeness >= SAME_THREAD) => true,
                () if sums_up(exchange) => likeness >= SAME_THREAD_IN_RECAP || n == last + 1,
                // What follows a recap without objecting to it only carries it out.
                () if sums_up(&exchanges[last]) => false,
                () if n == last + 1 && prompts().any(|at| self.is_ruling(at)) => true,
                () => likeness >= SAME_THREAD && self.telling_reply(exchange).is_some(),
            };
            last = if goes_on { n } else { last };
        }
        // "Yes, that is it" is the last word on the exchange before it.
        let only_agrees = |exchange: &Range<usize>| {
            self.telling_reply(exchange).is_none() && !exchange.clone().any(|at| self.is_prompt(at) && self.objects(at))
        };
        let is_told = |n: usize| self.telling_reply(&exchanges[n]).is_some();
        let confirms = || only_agrees(&exchanges[last]) && is_told(last - 1) && self.is_answer(exchanges[last].start);
        // So is one correction to a recap, which says little without the rest of the rule.
        let corrects = || {
            let exchange = &exchanges[last];
            let is_one_prompt = exchange.clone().filter(|at| self.is_prompt(*at)).count() == 1;
            is_one_prompt && !is_told(last) && sums_up(&exchanges[last - 1])
        };
        last - usize::from(last > 0 && (confirms() || corrects()))
    }

    /// The exchange's last reply, unless that is a receipt or a plea of ignorance.
    fn telling_reply(&self, exchange: &Range<usize>) -> Option<usize> {
        let asked = if self.is_prompt(exchange.start) { self.turns[exchange.start].text.as_str() } else { "" };
        let asked = &asked[..asked.floor_char_boundary(ASKED_CHARS)];
        let is_telling = |at: usize| *self.is_telling[at].get_or_init(|| has_substance(&self.turns[at].text, asked));
        Some(exchange.end - 1).filter(|at| !self.is_prompt(*at) && is_telling(*at))
    }

    fn objects(&self, prompt: usize) -> bool {
        Wording::of(&self.turns[prompt].text).objects()
    }

    fn lays_down_a_rule(&self, prompt: usize) -> bool {
        let text = &self.turns[prompt].text;
        text.len() <= LONGEST_RULING_BYTES
            && !is_question(text)
            && (Wording::of(text).rules() || Wording::of(text).amends() || ruling_in(text).is_some())
    }

    /// Whether the agent asked, or the prompt opens as an answer does.
    fn is_answer(&self, prompt: usize) -> bool {
        let was_asked = prompt > 0 && !self.is_prompt(prompt - 1) && is_question(&self.turns[prompt - 1].text);
        was_asked || Wording::of(&self.turns[prompt].text).leans()
    }

    fn is_ruling(&self, prompt: usize) -> bool {
        let text = &self.turns[prompt].text;
        self.objects(prompt)
            || self.lays_down_a_rule(prompt)
            || self.is_answer(prompt) && text.len() <= LONGEST_RULING_BYTES && !is_question(text)
    }

    fn quote_prompt(&self, turn: usize, voice: Voice, most: usize) -> Quote {
        Quote { turn, voice, text: gist::of_prompt(&self.turns[turn].text, most) }
    }

    /// The option of a reply that the next prompt picks by its number.
    fn chosen_of(&self, reply: usize, most: usize) -> Option<String> {
        let number = Wording::of(&self.turns.get(reply + 1)?.text).choice()?;
        gist::of_option(&self.turns[reply].text, number, most)
    }

    /// With what it answered.
    fn quote_ruling(&self, prompt: usize) -> Vec<Quote> {
        let before = Some(prompt - 1).filter(|at| !self.is_prompt(*at) && has_substance(&self.turns[*at].text, ""));
        let proposal = before.map(|turn| {
            let (reply, chosen) = (&self.turns[turn].text, self.chosen_of(turn, PROPOSAL_CHARS));
            let text = chosen.unwrap_or_else(|| gist::of_proposal(reply, &self.topics[prompt], PROPOSAL_CHARS));
            Quote { turn, voice: Voice::Proposed, text }
        });
        let proposal = proposal.filter(|proposal| !proposal.text.is_empty());
        proposal.into_iter().chain([self.quote_prompt(prompt, Voice::Ruled, RULING_CHARS)]).collect()
    }
}
