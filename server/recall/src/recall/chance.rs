//! The one ranker: a logistic model that turns signals into the chance that an item bears on the moment, and its bar.

use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

use serde::{Deserialize, Serialize};
use tacit_model::Id;

/// An item is sent from this chance on. It is low because a rule that is broken costs far more than a note too many.
pub(super) const BAR: f32 = 0.04;

/// `scripts/fit` writes this file, and says there how it is laid out.
static WEIGHTS: LazyLock<BTreeMap<Signal, Weight>> =
    LazyLock::new(|| serde_json::from_str(include_str!("weights.json")).expect("a constant table"));

#[derive(Deserialize)]
struct Weight {
    weight: f32,
    /// For a signal that counts rivals: what marks one.
    #[serde(default)]
    among: Vec<Signal>,
}

/// One measure of how an item stands to the moment. Those without a unit are 1 where they hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    /// A question is judged, and the embedder read both texts.
    Asked,
    /// Their cosine.
    Meaning,
    /// The share of the question's words that the item holds, weighted by rarity.
    Coverage,
    /// How many of them, up to five.
    Words,
    /// It shares no word, so no one word lifted the cosine.
    Paraphrase,
    /// The best chance match among n passages grows as the root of ln n. This is that root, less its value at 1,000.
    StoreSize,
    /// As much of that as it makes up for by its lead over the next best match. Chance matches come close together.
    StandsClear,
    Identifier,
    FileInPlay,
    /// A question is judged by words alone.
    Bare,
    /// How many of its rare words the item holds, up to four.
    BareWords,
    BareCoverage,
    BareStoreSize,
    /// An identifier of the question, or an anchor in a file in play.
    BareName,
    /// In a language that the embedder cannot read: enough of the question, or a quotation of it.
    Phrase,
    AnchorNamed,
    /// An ADR is judged for a question. Some part of a long text is near most things.
    AskedAdr,
    /// A chat is judged by words alone.
    Chat,

    /// How a thread of a chat came out is judged for a question, with signals of its own.
    ChatAsked,
    /// The cosine of the best piece of its stretch.
    ChatMeaning,
    /// How alike in words the question and the conclusion are.
    ChatOnPoint,
    /// ln of the turns of its stretch that the question finds.
    ChatTurns,
    /// The rarity of an identifier of the question that the stretch holds.
    ChatNamesCode,
    /// How well the third best other chat matches. What many chats match is everyday talk.
    ChatCrowd,
    /// By how much another stretch matches better.
    ChatBehind,
    /// A thread is judged at an edit.
    ChatStep,
    ChatWroteHere,
    /// It names the symbol that is edited. Less if only the agent did.
    ChatNamesEdited,
    ChatRecap,
    /// How often the person corrected the agent or laid down a rule, up to twice.
    ChatRuled,
    /// It took up the matter of an earlier thread, whose other signals it has.
    ChatLater,
    /// A later thread restated its rule as amended.
    ChatAmended,

    /// An edit or a command is judged.
    Step,
    /// By how much its cosine with the step, topic included, exceeds that of a chance match in this store.
    StepMargin,
    /// The same for the topic alone.
    TopicMargin,
    /// ln(1 + the step's words that it holds, each weighted by its rarity in the store and in the code).
    RareWords,
    StepCoverage,
    /// As `RareWords`, for those that stay on the changed lines.
    KeptWords,
    PathWords,
    NamesPath,
    NamesFolder,
    TopicCoverage,
    StepStoreSize,
    /// ln of how much longer its passage is than a short note. A long one holds more words by chance.
    Length,
    /// No cosine counts for the step.
    BareStep,
    BareRareWords,
    /// It is anchored to other code than the step's.
    Elsewhere,
    EditedCode,
    /// It is anchored to the whole file or to a folder above it.
    EditedArea,
    /// It is anchored to another part of the file.
    EditedFile,

    /// A read is judged, by the items that are linked to what was read.
    Read,
    /// 1 for a read of a page or two, down to 0 for a long file.
    ReadFocus,
    ReadTopicMargin,

    /// An ADR is judged at an edit or a command, with signals of its own, since it is a long text on a wide subject.
    Adr,
    AdrStepMargin,
    AdrTopicMargin,
    AdrTopicCoverage,
    AdrRareWords,
    /// How well its whole text has the topic's words, the step's, and those of the file's path.
    AdrTopicWords,
    AdrStepWords,
    AdrPathWords,
    BareAdr,
    BareAdrCoverage,
    CitedHere,
    /// Less, the more ADRs the file cites.
    CitedInFile,
    NamesCode,
    /// Less, the more ADRs name the file.
    NamesFile,
    /// The same where the project has few ADRs, which is where a name singles one out.
    NamesFileAmongFew,
    /// ln(1 + the weight of the commits that cited it and changed this file).
    CommitsInFile,
    CommitsInFolder,
    CommitsLately,
    /// The best share of the topic's words in the subject of a commit that cited it.
    CommitsOnTopic,

    /// A commit that gives a reason is judged at an edit.
    Commit,
    /// It wrote lines that the edit changes.
    CommitHere,
    /// It wrote lines in their place, which a later commit wrote over.
    CommitLostHere,
    /// And no later commit said why.
    CommitLastWord,
    /// From 1 for a line of the edit to 0 twenty lines away.
    CommitClose,
    CommitInFunction,
    /// It worked near the edit, but outside its function.
    CommitNextDoor,
    /// A commit is judged for a function that the prompt names.
    CommitAsked,
    /// The root of its share of that function's lines.
    CommitShare,
    /// ln(1 + its days before the checked-out commit).
    CommitAge,
    /// ln of how much longer its reason is than a short sentence, up to a paragraph.
    CommitReason,
    /// ln of how many times more files it changed than a focused commit does.
    CommitSize,
    /// None of its lines is left around the place.
    CommitGone,
    CommitReverted,
    CommitNamesCode,
    CommitTopicWords,
    CommitStepWords,
    /// By how much its cosine exceeds that of any two texts on this code.
    CommitTopicMeaning,
    CommitStepMeaning,
    /// log2(1 + the commits that are likelier at this moment).
    CommitOutranked,
    AdrOutranked,
    AskedAdrOutranked,
    /// log2(1 + the ADRs that the chat was sent since its last prompt).
    AdrsTold,
    CommitsTold,
}

/// Each likelier item of its kind counts against an item, so that a moment brings the best and not all that are near.
pub(super) fn count_rivals(mut all: Vec<(&Id, &mut Signals)>) {
    all.sort_by(|a, b| b.1.chance().total_cmp(&a.1.chance()));
    for (signal, Weight { among, .. }) in WEIGHTS.iter().filter(|(_, weight)| !weight.among.is_empty()) {
        let mut places = HashMap::new();
        for (id, signals) in all.iter_mut().filter(|(_, signals)| among.iter().any(|mark| signals.has(*mark))) {
            let next = places.len();
            signals.set(*signal, (*places.entry(*id).or_insert(next) as f32 + 1.0).log2());
        }
    }
}

impl Signal {
    /// What it says to a person where it speaks for the item. The rest only set the odds.
    fn in_words(self) -> Option<&'static str> {
        Some(match self {
            Self::Meaning => "it is near the prompt in meaning",
            Self::Coverage | Self::Words | Self::BareWords | Self::BareCoverage => "it has words of the prompt",
            Self::TopicCoverage | Self::AdrTopicCoverage | Self::BareAdrCoverage => "it has words of the prompt",
            Self::AdrTopicWords => "it has words of the prompt",
            Self::CommitsOnTopic => "commits on this topic cited it",
            Self::ChatMeaning => "it is near the prompt in meaning",
            Self::ChatOnPoint | Self::ChatTurns => "that part of the chat is on this topic",
            Self::ChatNamesCode => "it has an identifier of the prompt",
            Self::ChatRecap | Self::ChatRuled => "something was decided there",
            Self::ChatWroteHere => "it wrote the lines that are edited",
            Self::ChatNamesEdited => "it names the code that is edited",
            Self::ChatLater => "it is the latest word on this",
            Self::Phrase => "it has a phrase of the prompt",
            Self::Identifier => "it has an identifier of the prompt",
            Self::FileInPlay => "it is tied to a file in play",
            Self::BareName => "it has an identifier of the prompt or is tied to a file in play",
            Self::AnchorNamed => "the prompt names its code",
            Self::StepMargin | Self::AdrStepMargin => "it is near this step in meaning",
            Self::TopicMargin | Self::AdrTopicMargin | Self::ReadTopicMargin => "it is on the chat's topic",
            Self::RareWords | Self::StepCoverage | Self::BareRareWords | Self::AdrRareWords | Self::AdrStepWords => {
                "it has words that this step writes or runs"
            }
            Self::KeptWords => "it has words of the lines that are edited",
            Self::NamesFolder => "it names the edited file's folder",
            Self::PathWords | Self::AdrPathWords => "it has words of the file's path",
            Self::EditedCode => "it is anchored to the code that is edited",
            Self::EditedArea => "it is anchored to the edited file or its folder",
            Self::EditedFile => "it is anchored in the edited file",
            Self::ReadFocus => "it is about the code that was read",
            Self::CitedHere => "a comment at the edit cites it",
            Self::CitedInFile => "the edited file cites it",
            Self::NamesCode => "it names the code that is edited",
            Self::NamesFile | Self::NamesFileAmongFew | Self::NamesPath => "it names the edited file",
            Self::CommitsInFile => "commits that changed this file cited it",
            Self::CommitsInFolder => "commits in this folder cited it",
            Self::CommitsLately => "recent commits cited it",
            Self::CommitHere => "it wrote the lines that are edited",
            Self::CommitLostHere | Self::CommitLastWord => "it wrote what stood here before",
            Self::CommitClose | Self::CommitInFunction => "it wrote lines at the edit",
            Self::CommitShare => "it wrote code that the prompt names",
            Self::CommitReason => "it gives a reason",
            Self::CommitNamesCode => "it names this code",
            Self::CommitTopicWords => "it has words of the prompt",
            Self::CommitStepWords => "it has words that this step writes or runs",
            Self::CommitTopicMeaning => "it is on the chat's topic",
            Self::CommitStepMeaning => "it is near this step in meaning",
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Signals(BTreeMap<Signal, f32>);

impl Signals {
    /// Keeps the larger of two values for one signal.
    pub(super) fn set(&mut self, signal: Signal, value: impl Into<f32>) {
        let value = value.into();
        if value != 0.0 && value.is_finite() {
            self.0.entry(signal).and_modify(|known| *known = known.max(value)).or_insert(value);
        }
    }

    pub(super) fn join(&mut self, other: &Self) {
        other.0.iter().for_each(|(signal, value)| self.set(*signal, *value));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, signal: Signal) -> bool {
        self.0.contains_key(&signal)
    }

    fn shares(&self) -> impl Iterator<Item = (Signal, f32)> {
        self.0.iter().map(|(signal, value)| (*signal, value * WEIGHTS[signal].weight))
    }

    pub(super) fn chance(&self) -> f32 {
        1.0 / (1.0 + (-self.shares().map(|(_, share)| share).sum::<f32>()).exp())
    }

    /// What speaks for the item, the strongest first.
    pub(super) fn grounds(&self) -> Vec<String> {
        /// In log odds: less than this hardly moves the chance.
        const TELLING: f32 = 0.4;
        /// Any two texts about code are this near.
        const ANY_COSINE: f32 = 0.25;
        let mut sums: Vec<(&str, f32)> = Vec::new();
        for (signal, share) in self.shares() {
            let is_cosine = matches!(signal, Signal::Meaning | Signal::ChatMeaning);
            let share = if is_cosine { share - ANY_COSINE * WEIGHTS[&signal].weight } else { share };
            let Some(words) = signal.in_words() else { continue };
            match sums.iter_mut().find(|(known, _)| *known == words) {
                Some((_, sum)) => *sum += share,
                None => sums.push((words, share)),
            }
        }
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        sums.into_iter().filter(|(_, sum)| *sum >= TELLING).take(3).map(|(words, _)| words.to_owned()).collect()
    }
}
