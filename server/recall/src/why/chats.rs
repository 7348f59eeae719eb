//! What was asked and decided in the chats that wrote a place or name it. They are private, so no change's report has them.

use std::collections::HashSet;

use tacit_kinds::sessions::{
    self, ChatBasis, ChatLink, REPLY, Role, Turn, TurnsAround,
    outcome::{Outline, Voice},
};
use tacit_knowledge::Catalog;
use tacit_model::{Folder, Item, Lines, Result, Revision, details};
use tacit_provenance::subject::Subject;
use tacit_text::{clip, first_sentence, one_line};

use super::Knowledge;

const MOST_CHATS: usize = 3;
const MOST_IN_A_STORY: usize = 30;
const MOST_THAT_NAME: usize = 2;

/// What the command and a hover show of an item's text, less the speakers' names.
const TEXT_CHARS: usize = 560;
const HOVER_CHARS: usize = 280;
const TITLE_CHARS: usize = 160;

/// A shorter prompt, such as "yes, do that", says nothing without what it answers.
const TELLING_CHARS: usize = 40;

/// A change of no more lines was about each of them. A larger one shows on the names that it defines.
const FEW_LINES: usize = 5;

fn links(catalog: &Catalog, known: &Knowledge, subject: &Subject) -> Result<Vec<ChatLink>> {
    sessions::chat_links(catalog, known.call, &known.view, &known.links.definitions, subject)
}

/// With `is_whole` there are more, the oldest first.
pub(super) fn told(catalog: &Catalog, known: &Knowledge, subject: &Subject, is_whole: bool) -> Result<Vec<Item>> {
    let (mut items, mut naming) = (Vec::<Item>::new(), 0);
    for link in links(catalog, known, subject)? {
        naming += usize::from(matches!(link.basis, ChatBasis::Names { .. }));
        if items.len() == if is_whole { MOST_IN_A_STORY } else { MOST_CHATS } || naming > MOST_THAT_NAME {
            break;
        }
        let item = item(catalog, &link, TEXT_CHARS);
        items.extend(item.filter(|new| items.iter().all(|other| other.snippet != new.snippet)));
    }
    if is_whole {
        items.sort_by_key(|item| item.updated);
    }
    Ok(items)
}

/// The one chat for a hover on a definition, or else on one line.
pub(super) fn hovered(catalog: &Catalog, known: &Knowledge, subject: &Subject, is_definition: bool) -> Option<Item> {
    let is_about_it = |link: &ChatLink| match link.basis {
        ChatBasis::Wrote { in_file, .. } => is_definition || in_file <= FEW_LINES,
        ChatBasis::Names { by_person, .. } => is_definition && by_person,
    };
    item(catalog, &links(catalog, known, subject).ok()?.into_iter().find(is_about_it)?, HOVER_CHARS)
}

/// Its address is the turn's. None if the chat has just gone.
fn item(catalog: &Catalog, link: &ChatLink, chars: usize) -> Option<Item> {
    let TurnsAround { agent, first, turns } = sessions::turns_around(catalog, link)?;
    let at = link.turn.checked_sub(first).filter(|at| *at < turns.len())?;
    let prompt = turns[..=at].iter().rposition(|turn| turn.role == Role::User).unwrap_or(at);
    let said = said(&turns, prompt, at);
    let title = clip(&first_sentence(&said.first()?.1), TITLE_CHARS);
    let mut lengths: Vec<usize> = said.iter().map(|(_, text)| text.chars().count()).collect();
    // The title is shown apart, so it takes none of the room.
    let titled = if title.ends_with('…') { 0 } else { title.chars().count().min(lengths[0]) };
    lengths[0] -= titled;
    let most = share(&lengths, chars);
    let lines = said.iter().enumerate().map(|(n, (speaker, text))| match n {
        0 => clip(text, most + titled),
        _ => format!("{speaker}: {}", clip(text, most)),
    });
    let text = lines.collect::<Vec<_>>().join("\n\n");
    let location = match &link.basis {
        ChatBasis::Wrote { lines: Lines { first, last }, .. } if first == last => format!("wrote line {first}"),
        ChatBasis::Wrote { lines, count, .. } => format!("wrote {count} of lines {lines}"),
        ChatBasis::Names { symbol, .. } => format!("names {symbol}"),
    };
    let address = catalog.root().at(format!("{}/{}/{}", Folder::Sessions, link.chat, link.turn).parse().ok()?);
    let kind = if turns[at].role == Role::User { "chat-prompt" } else { REPLY };
    Some(Item {
        summary: title.clone(),
        revision: Revision::of(&text),
        snippet: Some(text),
        location: Some(location),
        author: Some(agent),
        updated: link.at,
        scope: Some(catalog.own.private.scope()),
        details: details::ChatPiece { turn: link.turn, exchange: first + prompt }.into(),
        ..Item::new(address, format!("{}-{}", link.chat, link.turn).parse().ok()?, kind, &title)
    })
}

/// In order, each on one line: what opened the thread, the prompt of the turn `at`, and how the thread came out.
fn said(turns: &[Turn], prompt: usize, at: usize) -> Vec<(&'static str, String)> {
    let outline = Outline::of(turns);
    let quotes = outline.conclusion(at, &HashSet::new()).map(|it| it.quotes).unwrap_or_default();
    let last = |voices: &[Voice]| quotes.iter().rfind(|quote| voices.contains(&quote.voice));
    let (asked, ruled, answered) = (last(&[Voice::Asked]), last(&[Voice::Ruled]), last(&[Voice::Answered]));
    let is_telling = |turn: usize| turns[turn].text.chars().count() >= TELLING_CHARS;
    // A conclusion is cut for recall, where the question matters less than here.
    let whole = |turn: usize| (turn, turns[turn].text.as_str());
    let opening = asked.map(|quote| quote.turn).or_else(|| {
        let start = outline.stretch_of(at).map_or(prompt, |stretch| stretch.start);
        (start..=prompt).rfind(|turn| turns[*turn].role == Role::User && is_telling(*turn))
    });
    let mut said = vec![whole(opening.unwrap_or(prompt))];
    said.extend(is_telling(prompt).then(|| whole(prompt)));
    let proposed = ruled.filter(|ruled| !is_telling(ruled.turn));
    let proposed = proposed.and_then(|ruled| quotes.iter().find(|quote| quote.turn + 1 == ruled.turn));
    said.extend([proposed, ruled, answered].into_iter().flatten().map(|quote| (quote.turn, quote.text.as_str())));
    said.extend(quotes.is_empty().then(|| whole(at)));
    said.sort_by_key(|(turn, _)| *turn);
    said.dedup_by_key(|(turn, _)| *turn);
    let speaker = |turn: usize| if turns[turn].role == Role::User { "User" } else { "Agent" };
    said.into_iter().map(|(turn, text)| (speaker(turn), one_line(text))).collect()
}

/// The most that each text may keep for all to fit, so that no proposal is shown without its answer.
fn share(lengths: &[usize], room: usize) -> usize {
    (1..=room).rfind(|most| lengths.iter().map(|length| length.min(most)).sum::<usize>() <= room).unwrap_or(1)
}
