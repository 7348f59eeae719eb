//! Other chats in recall. A match only shows where a topic came up: what is weighed and sent is how it came out.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
};

use jiff::{SignedDuration, Timestamp};
use tacit_codemap::locate::Checkout;
use tacit_kinds::sessions::{self, ChatBasis, REPLY, chat_id, chat_of, may_be_ignorance, outcome::Topic};
use tacit_knowledge::{
    Catalog,
    matching::{Evidence, Hit, Probe, Reach},
};
use tacit_model::{Entry, Folder, Result, View};
use tacit_project::Call;
use tacit_provenance::{definitions, subject::Subject};
use tacit_text::{is_identifier, word_count, words};

use super::{
    candidates::Candidate,
    chance::{BAR, Signal, Signals},
    moment::Moment,
    signals,
    threads::{Thread, Threads},
};

/// "Run the tests" matches every chat that ran them, and none of those has anything to add.
const FEWEST_WORDS: usize = 3;

/// So many pieces of each search are looked at, and the threads of the best are followed, which reads their chats.
const PIECES: usize = 24;
const THREADS: usize = 3;

/// No conclusion lifts a match this faint over the bar.
const FAINTEST_COSINE: f32 = 0.38;

/// What chats match anyway shows in the best piece of the chat at this rank, and is at least the second.
const CROWD_RANK: usize = 3;
const CROWD_COSINE: f32 = 0.35;

/// Likewise for rulings: more of them are no surer sign of a decision.
const MOST_RULINGS: usize = 2;

/// An edit's first places are looked up, and of each the first links.
const EDITED_PLACES: usize = 3;
const LINKS_A_PLACE: usize = 2;

/// A thread, and how it stands to the moment.
struct Weighed {
    thread: Thread,
    signals: Signals,
    /// The search that found it, with its best match's score and evidence.
    found: Option<(usize, f32, Evidence)>,
}

/// The conclusions of chats other than the one that asks. `records` are the other candidates.
pub(super) fn chat_candidates(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probes: &[Probe],
    chat: Option<&str>,
    records: &[Candidate],
) -> Result<Vec<Candidate>> {
    let words = probes.iter().flat_map(|probe| &probe.words).map(String::as_str).collect();
    let threads = Threads { catalog, call, view, asking: chat.map(chat_id), words };
    let kept = records.iter().filter(|it| it.signals.chance() >= BAR).map(|it| &it.hit.located.entry);
    let last_kept =
        kept.filter(|entry| entry.standing.folder == Folder::Memories).filter_map(|entry| entry.generated.at).max();
    let searches = probes.iter().map(|probe| pieces(&threads, reach, probe)).collect::<Result<Vec<_>>>()?;

    let is_worth_a_look =
        |hit: &&Hit| hit.evidence.cosine.map_or(by_words(hit).chance() >= BAR, |it| it >= FAINTEST_COSINE);
    let mut best: Vec<&Hit> = searches.iter().flatten().filter(is_worth_a_look).collect();
    best.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    let weigh = |(thread, _): (Thread, &Hit)| {
        let each = probes.iter().zip(&searches).enumerate().filter_map(|(number, (probe, hits))| {
            let hit = hits
                .iter()
                .filter(|hit| thread.holds(&hit.located))
                .max_by(|a, b| strength(a).total_cmp(&strength(b)))?;
            Some((asked(&thread, probe, hit, hits), Some((number, hit.score, hit.evidence.clone()))))
        });
        let (signals, found) = each.max_by(|a, b| a.0.chance().total_cmp(&b.0.chance()))?;
        (!is_overtaken(&thread.located.entry, last_kept)).then_some(Weighed { thread, signals, found })
    };
    with_amendments(&threads, threads.of_hits(best, THREADS).into_iter().filter_map(weigh).collect())
}

/// How the threads came out that wrote the lines which are edited, or that name their symbol.
pub(super) fn at_edits(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    checkout: &Checkout,
    moment: &Moment,
    chat: Option<&str>,
) -> Result<Vec<Candidate>> {
    let (topic, store) = (Topic::of(&moment.topic), &catalog.own.private);
    let edited =
        moment.places.iter().filter(|place| place.is_edit).filter_map(|place| Some((&place.path, place.lines?)));
    let threads = Threads { catalog, call, view, asking: chat.map(chat_id), words: topic.words().collect() };
    let definitions = LazyCell::new(|| definitions::definitions(catalog, checkout, false));
    let mut weighed: Vec<Weighed> = Vec::new();
    for (path, lines) in edited.take(if sessions::has_chats(store) { EDITED_PLACES } else { 0 }) {
        let Some(code) = checkout.code(path) else { continue };
        let links = sessions::chat_links(catalog, call, view, &definitions, &Subject::of_lines(&code, lines))?;
        for link in links.iter().filter(|link| Some(&link.chat) != threads.asking.as_ref()).take(LINKS_A_PLACE) {
            let is_known = |it: &Weighed| it.thread.chat == link.chat && it.thread.stretch.contains(&link.turn);
            if weighed.len() == THREADS || weighed.iter().any(is_known) {
                continue;
            }
            let Some(thread) = threads.at(store, &link.chat, link.turn) else { continue };
            let mut signals = settled(&thread);
            signals.set(Signal::ChatStep, true);
            signals.set(Signal::ChatOnPoint, thread.conclusion.topic().likeness(&topic));
            match link.basis {
                ChatBasis::Wrote { .. } => signals.set(Signal::ChatWroteHere, true),
                ChatBasis::Names { by_person, .. } => {
                    signals.set(Signal::ChatNamesEdited, if by_person { 1.0_f32 } else { 0.7 })
                }
            }
            weighed.push(Weighed { thread, signals, found: None });
        }
    }
    with_amendments(&threads, weighed)
}

fn pieces(threads: &Threads, reach: &Reach, probe: &Probe) -> Result<Vec<Hit>> {
    let words = if probe.is_english { probe.words.len() } else { word_count(&probe.text).round() as usize };
    if words < FEWEST_WORDS {
        return Ok(Vec::new());
    }
    let hits = sessions::chat_hits(threads.catalog, threads.call, threads.view, reach, probe, PIECES)?;
    let (own, others): (Vec<Hit>, Vec<Hit>) =
        hits.into_iter().partition(|hit| chat_of(&hit.located.entry) == threads.asking);
    // A resumed or forked chat repeats the turns of the one before it.
    let known: HashSet<_> = own.iter().map(|hit| &hit.located.entry.revision).collect();
    Ok(others.into_iter().filter(|hit| !known.contains(&hit.located.entry.revision)).take(PIECES).collect())
}

/// Orders the pieces of several searches, whose scores do not compare.
fn strength(hit: &Hit) -> f32 {
    const WORDS_WORTH: f32 = 0.3;
    hit.evidence.cosine.unwrap_or(FAINTEST_COSINE) + WORDS_WORTH * hit.evidence.coverage
}

fn by_words(hit: &Hit) -> Signals {
    let mut signals = signals::asked(&hit.evidence);
    signals.set(Signal::Chat, true);
    signals
}

/// `best` is the thread's best piece among the `hits` of `probe`.
fn asked(thread: &Thread, probe: &Probe, best: &Hit, hits: &[Hit]) -> Signals {
    let Some(cosine) = best.evidence.cosine else { return by_words(best) };
    let (own, others): (Vec<&Hit>, Vec<&Hit>) = hits.iter().partition(|hit| thread.holds(&hit.located));
    let mut signals = settled(thread);
    signals.set(Signal::ChatAsked, true);
    signals.set(Signal::ChatMeaning, cosine);
    // Among many chats, the crowd below shows what chance brings.
    signals.set(Signal::StoreSize, signals::store_size(best.evidence.among).min(0.0));
    signals.set(Signal::ChatOnPoint, thread.conclusion.topic().likeness(&Topic::of(&probe.text)));
    let turns: HashSet<_> = own.iter().filter_map(|hit| sessions::turn_of(&hit.located.entry)).collect();
    signals.set(Signal::ChatTurns, (turns.len() as f32).ln());

    let held: HashMap<&str, f32> =
        own.iter().flat_map(|hit| &hit.held).map(|(word, rarity)| (word.as_str(), *rarity)).collect();
    // A path's parts are in every log that was pasted from this machine.
    let tokens = probe.text.split_whitespace().filter(|token| token.matches('/').count() < 2);
    let names = tokens
        .flat_map(|token| token.split(|c: char| !(c.is_alphanumeric() || c == '_')))
        .filter(|it| is_identifier(it));
    let rarities = names.filter_map(|name| held.get(words(name).first()?.as_str()).copied());
    signals.set(Signal::ChatNamesCode, rarities.fold(0.0, f32::max));

    let mut chats = HashMap::new();
    for (chat, cosine) in others.iter().filter_map(|hit| chat_of(&hit.located.entry).zip(hit.evidence.cosine)) {
        chats.entry(chat).and_modify(|best: &mut f32| *best = best.max(cosine)).or_insert(cosine);
    }
    let mut cosines: Vec<f32> = chats.into_values().collect();
    cosines.sort_by(|a, b| b.total_cmp(a));
    signals.set(Signal::ChatCrowd, cosines.get(CROWD_RANK - 1).map_or(0.0, |it| (it - CROWD_COSINE).max(0.0)));
    signals.set(Signal::ChatBehind, cosines.first().map_or(0.0, |first| (first - cosine).max(0.0)));
    signals
}

fn settled(thread: &Thread) -> Signals {
    let mut signals = Signals::default();
    signals.set(Signal::ChatRecap, thread.conclusion.has_recap);
    signals.set(Signal::ChatRuled, thread.conclusion.rulings.min(MOST_RULINGS) as f32);
    signals
}

/// Puts before each thread that would be sent the one that last took its matter up. If that restates the whole rule as
/// amended, the older is left out. Otherwise it is marked.
fn with_amendments(threads: &Threads, weighed: Vec<Weighed>) -> Result<Vec<Candidate>> {
    let candidate = |Weighed { thread, signals, found }: &Weighed, later: Option<&Thread>| {
        let (probe, score, evidence) = found.clone().map_or_else(Default::default, |it| (Some(it.0), it.1, it.2));
        let passage = thread.passage(threads.catalog, later);
        let hit = Hit { located: thread.located.clone(), passage, score, evidence, held: Vec::new() };
        Candidate { hit, probe, signals: signals.clone() }
    };
    let (mut candidates, mut outdated) = (Vec::new(), Vec::new());
    for older in weighed {
        let later = if older.signals.chance() >= BAR { threads.later_than(&older.thread)? } else { None };
        candidates.push(candidate(&older, later.as_ref()));
        let Some(thread) = later else { continue };
        outdated
            .extend((thread.conclusion.amends && thread.conclusion.has_recap).then_some(older.thread.located.entry.id));
        let mut later = Weighed { thread, signals: older.signals, found: older.found };
        later.signals.set(Signal::ChatLater, true);
        candidates.push(candidate(&later, None));
    }
    for candidate in candidates.iter_mut().filter(|it| outdated.contains(&it.hit.located.entry.id)) {
        candidate.signals.set(Signal::ChatAmended, true);
    }
    Ok(candidates)
}

/// A bare reply from before the topic had its record adds nothing to that record, and may well deny that there is one.
fn is_overtaken(entry: &Entry, last_kept: Option<Timestamp>) -> bool {
    // A record's time is in whole seconds.
    let is_older = |(said, kept): (Timestamp, Timestamp)| said.duration_since(kept) < SignedDuration::from_secs(1);
    entry.kind == REPLY
        && entry.generated.at.zip(last_kept).is_some_and(is_older)
        && may_be_ignorance(&entry.overview, &entry.title)
}
