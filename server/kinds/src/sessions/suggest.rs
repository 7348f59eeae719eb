//! Suggests as notes for the team the few things in chats that are most worth keeping. It needs no model.

use std::{cmp::Reverse, collections::BTreeSet, fs, slice, time::Duration};

use jiff::Timestamp;
use tacit_disk::Lock;
use tacit_index::knowledge::Filter;
use tacit_knowledge::{
    Catalog,
    catalog::Located,
    matching::{self, Probe, Reach},
};
use tacit_model::{Actor, Code, Error, Folder, Id, Kind, Purpose, Result, Source, View};
use tacit_project::Call;
use tacit_provenance::anchors::suggest_anchors;
use tacit_text::{clip, markdown_text, one_line};

use super::{
    Excerpt,
    outcome::{Outline, Topic, Voice, objects, ruling_in, takes_back},
    reader::{PROMPT, RULING, turn_of},
};
use crate::{
    memory::{Remember, check_texts},
    proposals::{Change, Fate, Operation, Proposal, keep_proposal, proposals},
};

/// The ids of the pieces that were suggested, and of those that said the same. It outlives proposals and their chats.
const SUGGESTED: &str = "suggested.json";

/// Who signs a suggestion.
pub(crate) const SUGGESTER: &str = "tacit";

/// More come as these are decided.
const MOST_WAITING: usize = 5;

/// On the scale of a ruling's worth. Each of up to two other chats that say the same adds to it.
const LEAST_WORTH: usize = 3;
const RECAP_WORTH: usize = 4;
const REPEAT_WORTH: usize = 2;

/// Two rulings this alike in words say the same, or the later amends the earlier.
const SAME_RULING: f32 = 0.5;

/// What holds this much of a ruling's words has it already.
const KNOWN_COVERAGE: f32 = 0.75;

/// Each is compared with each, so only the newest are.
const MOST_RULINGS: usize = 1000;
const MOST_ANCHORS: usize = 2;
/// A list shows only the title, and most rulings fit into this whole.
const TITLE_CHARS: usize = 180;

/// A ruling or a recap, in one chat.
struct Said {
    piece: Located,
    text: String,
    topic: Topic,
    worth: usize,
}

impl Said {
    fn of(piece: Located) -> Option<Self> {
        let (text, worth) = match piece.entry.kind == PROMPT {
            true => ruling_in(&piece.entry.overview).map(|ruling| (ruling.text, ruling.worth.into()))?,
            false => (piece.entry.overview.clone(), RECAP_WORTH),
        };
        Some(Self { topic: Topic::of(&text), piece, text, worth })
    }
}

/// All the times that one thing was said, the latest first.
struct Matter(Vec<Said>);

impl Matter {
    /// A fork repeats its chat's turns with their times, which is not saying them again.
    fn chats(&self) -> usize {
        let chats: BTreeSet<_> = self.0.iter().filter_map(|said| Some(turn_of(&said.piece.entry)?.0)).collect();
        chats.len().min(self.0.iter().map(|said| said.piece.entry.generated.at).collect::<BTreeSet<_>>().len())
    }

    fn worth(&self) -> usize {
        self.0[0].worth + REPEAT_WORTH * self.chats().saturating_sub(1).min(2)
    }
}

/// Fills the inbox up with proposals, the most worthy first. What was suggested once is never suggested again.
pub fn suggest_notes(catalog: &Catalog, call: &Call) -> Result<()> {
    call.require_person("be suggested notes from chats")?;
    let (store, view, tags) = (&catalog.own.private, catalog.view(call, Purpose::List)?, [RULING.to_owned()]);
    let pieces = catalog.gather(call, &view, slice::from_ref(store), |index, filter| {
        let sees = |standing: &tacit_model::Standing| standing.folder == Folder::Sessions && (filter.sees)(standing);
        index.newest(Filter { tags: &tags, ..Filter::seen_by(&sees) }, MOST_RULINGS)
    })?;
    if pieces.is_empty() {
        return Ok(());
    }
    let _suggesting = Lock::acquire(&store.shelf.base().join("tmp/proposals.lock"), Duration::from_secs(2))?;
    let (earlier, mut suggested) = (proposals(store), suggested(catalog)?);
    let operations =
        || earlier.iter().flat_map(|(_, it)| it.operations.iter().map(move |operation| (&it.by, operation)));
    let waiting = operations().filter(|(by, it)| by.name() == Some(SUGGESTER) && it.fate.is_waiting()).count();
    let proposed = operations().filter_map(|(_, operation)| match &operation.change {
        Change::Add(new) => Some(Topic::of(&new.text)),
        _ => None,
    });
    let (mut proposed, mut room): (Vec<Topic>, _) = (proposed.collect(), MOST_WAITING.saturating_sub(waiting));
    let recalled = catalog.view(call, Purpose::Brief)?;
    for matter in if room > 0 { matters(pieces) } else { Vec::new() } {
        call.check()?;
        let is_old = matter.0.iter().any(|said| suggested.contains(&said.piece.entry.id))
            || proposed.iter().any(|topic| topic.likeness(&matter.0[0].topic) >= SAME_RULING);
        if room == 0 || is_old {
            continue;
        }
        let Some(proposal) = proposal_of(catalog, call, &matter) else { continue };
        if is_known(catalog, call, &recalled, &matter.0[0].text)? {
            continue;
        }
        keep_proposal(catalog, store, &proposal)?;
        suggested.extend(matter.0.iter().map(|said| said.piece.entry.id.clone()));
        store.shelf.writer()?.put(&SUGGESTED.parse()?, &serde_json::to_vec(&suggested).map_err(Error::internal)?)?;
        proposed.push(matter.0[0].topic.clone());
        room -= 1;
    }
    Ok(())
}

fn suggested(catalog: &Catalog) -> Result<BTreeSet<Id>> {
    let path = catalog.own.private.shelf.base().join(SUGGESTED);
    let Ok(bytes) = fs::read(&path) else { return Ok(BTreeSet::new()) };
    serde_json::from_slice(&bytes).map_err(|cause| {
        Error::new(Code::Malformed, format!("{} cannot be read: {cause}", path.display()), "Delete that file.")
    })
}

/// `pieces` come the newest first, and that order holds among matters of one worth.
fn matters(pieces: Vec<Located>) -> Vec<Matter> {
    let mut matters: Vec<Matter> = Vec::new();
    for said in pieces.into_iter().filter_map(Said::of) {
        match matters.iter_mut().find(|matter| matter.0[0].topic.likeness(&said.topic) >= SAME_RULING) {
            Some(matter) => matter.0.push(said),
            None => matters.push(Matter(vec![said])),
        }
    }
    matters.retain(|matter| matter.worth() >= LEAST_WORTH);
    matters.sort_by_cached_key(|matter| Reverse(matter.worth()));
    matters
}

/// Whether a note, an ADR or an instruction file says it.
fn is_known(catalog: &Catalog, call: &Call, view: &View, text: &str) -> Result<bool> {
    let hits = matching::matching(catalog, call, view, &Reach::of(catalog.own_stores()), &Probe::new(text, None), 3)?;
    Ok(hits.iter().any(|hit| hit.evidence.coverage >= KNOWN_COVERAGE))
}

/// None if the rest of its stretch speaks against it.
fn proposal_of(catalog: &Catalog, call: &Call, matter: &Matter) -> Option<Proposal> {
    let Said { piece, text, topic, .. } = &matter.0[0];
    let (chat, number) = turn_of(&piece.entry)?;
    let excerpt = Excerpt::around(&piece.store, &chat, number).ok()?;
    let (outline, at, is_ruling) = (Outline::of(&excerpt.turns), excerpt.index_of(number)?, piece.entry.kind == PROMPT);
    let conclusion = outline.conclusion(at, &Default::default());
    let quotes = || conclusion.iter().flat_map(|conclusion| &conclusion.quotes);
    let evidence = if is_ruling {
        let later = at + 1..outline.stretch_of(at)?.end;
        let mut later = excerpt.turns[later].iter().filter(|turn| turn.role == super::Role::User).enumerate();
        let is_withdrawn = later.any(|(n, turn)| {
            takes_back(&turn.text) && (n == 0 || Topic::of(&turn.text).words().any(|word| topic.has(word)))
        });
        // The recap has this ruling with the others, and is suggested in its place.
        let is_recapped =
            quotes().any(|quote| quote.voice == Voice::Answered && super::outcome::closes_a_matter(&quote.text));
        (!is_withdrawn && !is_recapped).then(|| excerpt.turns[at].text.clone())?
    } else {
        // An agent's recap counts only as the last word on what a person ruled.
        quotes().find(|quote| quote.voice == Voice::Answered && quote.turn == at)?;
        if quotes().any(|quote| quote.turn > at && objects(&quote.text)) {
            return None;
        }
        let before = outline.conclusion(outline.stretch_of(at)?.start, &Default::default());
        let mut both = conclusion.iter().chain(&before);
        let ruled = both.find(|it| it.rulings > 0 || it.amends)?.quotes.iter();
        ruled.rev().find(|quote| matches!(quote.voice, Voice::Ruled | Voice::Asked) && quote.turn < at)?.text.clone()
    };

    let named =
        |text: &str| catalog.project().map(|project| suggest_anchors(catalog, call, project, text)).unwrap_or_default();
    let mut anchors = named(text);
    // A person's rule that names no code is for all of it. A recap is about the code of its thread.
    if anchors.is_empty() && !is_ruling {
        let thread = excerpt.turns[outline.stretch_of(at)?.start..at].iter().map(|turn| turn.text.as_str());
        anchors = Some(named(&thread.collect::<Vec<_>>().join("\n"))).filter(|all| all.len() == 1).unwrap_or_default();
    }
    anchors.truncate(MOST_ANCHORS);
    let day = piece.entry.generated.at.map(|at| at.strftime(" on %Y-%m-%d").to_string()).unwrap_or_default();
    let summary = [
        Some(format!(
            "{} in a chat{day}: `tacit read {}`.",
            if is_ruling { "You said this" } else { "This was settled" },
            piece.entry.id
        )),
        (matter.chats() > 1).then(|| format!("It came up in {} chats.", matter.chats())),
        (!anchors.is_empty()).then(|| format!("It is about {}.", markdown_text(&anchors.join(" and ")))),
        Some("Applying it shares the note's text with the team, and nothing else of the chat.".to_owned()),
    ];
    // The chat is private, so the team's note does not lead to it.
    let source = Source { resource: format!("a chat with an agent{day}"), title: None, digest: None, quote: None };
    let kind = Some(if is_ruling { Kind::Preference } else { Kind::Decision });
    let new = Remember { text: text.clone(), kind, anchors, sources: vec![source], ..Remember::default() };
    check_texts(call, &new).ok()?;
    Some(Proposal {
        id: Id::derived(&format!("suggestion {} {}", piece.entry.id, piece.entry.revision)),
        title: format!("Keep from a chat: “{}”", clip(&one_line(text), TITLE_CHARS)),
        summary: summary.into_iter().flatten().collect::<Vec<_>>().join(" "),
        by: Actor::Extraction(SUGGESTER.to_owned()),
        at: Timestamp::now(),
        session: Some(chat),
        operations: vec![Operation { change: Change::Add(new), evidence: Some(evidence), fate: Fate::Waiting }],
    })
}
