//! A plain question: the place that it is about, and what else speaks to it.

use std::collections::HashSet;

use tacit_extract::mentions::{has_extension, is_distinctive};
use tacit_knowledge::{
    Catalog,
    catalog::shows,
    matching::{self, Hit, Probe, Reach},
};
use tacit_model::{Anchor, Error, Folder, Item, Lines, RelPath, Result};
use tacit_project::Project;
use tacit_provenance::{
    code,
    draft::is_aside,
    judgement,
    subject::{Subject, typed_subject},
};
use tacit_text::{key_words, words};

use super::Knowledge;

const MOST_NAMES: usize = 6;
const MOST_PLACES: usize = 10;
const MOST_ANSWERS: usize = 3;
/// Code or a text that has less of the question's words is about something else.
const LEAST_SHARE: f32 = 0.6;
/// A text this near in meaning answers it in other words.
const LEAST_COSINE: f32 = 0.55;
/// Notes and ADRs are far fewer than commits, so chance brings none as near.
const LEAST_COSINE_OF_A_NOTE: f32 = 0.45;

pub(super) struct Question {
    probe: Probe,
    /// Why it is matched by words only.
    pub fallback: Option<Error>,
}

/// A file's name may hold spaces too, and one that is mistyped is no question.
pub(super) fn is_question(catalog: &Catalog, project: &Project, typed: &str) -> bool {
    let (path, count) = (Anchor::split(typed).0, typed.split_whitespace().count());
    let is_unspaced = count == 1 && !typed.contains(['/', '#', ':']) && !typed.is_ascii() && words(typed).len() > 3;
    let is_there = || [&catalog.folder, &project.root].iter().any(|folder| folder.join(path).exists());
    (count > 2 || count == 2 && !has_extension(path) || is_unspaced) && !is_there()
}

/// How many of these words a text has, from 0 to 1.
fn share_in(wanted: &[String], text: &str) -> f32 {
    let held: HashSet<String> = words(text).into_iter().collect();
    wanted.iter().filter(|word| held.contains(*word)).count() as f32 / wanted.len().max(1) as f32
}

impl Question {
    pub fn new(catalog: &Catalog, known: &Knowledge, text: &str) -> Result<Self> {
        let (mut probes, fallback) = matching::probes(catalog, known.call, &catalog.own_stores(), &[text], &[])?;
        Ok(Self { probe: probes.swap_remove(0), fallback })
    }

    /// Its words beside those that only name the place, which all that is tied there has.
    fn words_beyond(&self, subject: Option<&Subject>) -> Vec<String> {
        let named = subject.map(|subject| key_words(&subject.to_string())).unwrap_or_default();
        self.probe.words.iter().filter(|word| !named.contains(word)).cloned().collect()
    }

    /// The code that it names.
    pub fn named_place(&self, catalog: &Catalog, project: &Project, known: &Knowledge) -> Option<Subject> {
        let definitions = &known.links.definitions;
        let pieces = self.probe.text.split(|c: char| !(c.is_ascii_alphanumeric() || "_./:#`()-".contains(c)));
        let names = pieces.enumerate().filter_map(|(index, piece)| {
            let name = piece.trim_matches(['`', '(', ')', '.', ':']);
            let is_class = index > 0 && name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
            let is_marked = piece.contains('`') || piece.contains("()") || has_extension(Anchor::split(name).0);
            (!name.is_empty() && (is_marked || is_class || is_distinctive(name))).then_some(name)
        });
        let named = names.take(MOST_NAMES).filter_map(|name| typed_subject(catalog, project, definitions, name).ok());
        named.min_by_key(|subject| subject.lines.is_none())
    }

    /// The code that has most of its words.
    pub fn guessed_place(&self, catalog: &Catalog, known: &Knowledge) -> Result<Option<Subject>> {
        let checkout = known.links.definitions.checkout;
        if !shows(&known.view, &catalog.own, Folder::Code) {
            return Ok(None);
        }
        let (everywhere, only) = (RelPath::default(), |path: &RelPath| !is_aside(path));
        let hits = code::search_files(catalog, known.call, &catalog.own, &everywhere, only, &self.probe, MOST_PLACES)?;
        let places = hits.iter().filter_map(|hit| {
            let (code, line) = (checkout.code(hit.path.as_ref()?)?, hit.line?);
            let subject = Subject::of_lines(&code, Lines { first: line, last: line });
            let subject = subject.enclosing().unwrap_or(subject);
            let text = format!("{subject} {}", code.text_of(subject.lines?));
            (share_in(&self.probe.words, &text) >= LEAST_SHARE).then_some(subject)
        });
        Ok(places.into_iter().next())
    }

    /// The one line of a place that has most of its other words, with the code below it if it is a comment.
    pub fn line_in(&self, subject: &Subject) -> Option<Subject> {
        let (code, wanted) = (subject.code.as_ref()?, self.words_beyond(Some(subject)));
        let all = subject.lines.unwrap_or_else(|| code.all_lines());
        let text = code.text_of(all);
        let lines: Vec<HashSet<String>> = text.lines().map(|line| words(line).into_iter().collect()).collect();
        let rarity = |word: &String| 1.0 / lines.iter().filter(|line| line.contains(word)).count().max(1) as f32;
        let wanted: Vec<(&String, f32)> = wanted.iter().map(|word| (word, rarity(word))).collect();
        let score =
            |line: &HashSet<String>| wanted.iter().filter(|(it, _)| line.contains(*it)).map(|it| it.1).sum::<f32>();
        let scored = (all.first..).zip(&lines).map(|(number, line)| (score(line), number));
        let (_, first) =
            scored.filter(|(score, _)| *score >= 0.5).reduce(|best, it| if it.0 > best.0 { it } else { best })?;
        let prose = code.tokens().prose_lines(all);
        let last = (first..=all.last).find(|line| !prose.contains(line)).unwrap_or(first);
        Some(Subject::of_lines(code, Lines { first, last })).filter(|line| line.lines != subject.lines)
    }

    /// Adds the notes, commits and comments that speak to it wherever they are, and puts the likeliest answer first.
    pub fn answer(
        &self,
        catalog: &Catalog,
        known: &Knowledge,
        subject: Option<&Subject>,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let speaks = |Hit { evidence, located, .. }: &Hit| {
            let is_note = located.entry.standing.folder == Folder::Memories;
            evidence.coverage >= LEAST_SHARE && evidence.words >= self.probe.words.len().min(2)
                || evidence
                    .cosine
                    .is_some_and(|cosine| cosine >= if is_note { LEAST_COSINE_OF_A_NOTE } else { LEAST_COSINE })
        };
        let mut hits = Vec::new();
        for folder in [Folder::Memories, Folder::History, Folder::Instructions, Folder::Contexts] {
            let stores = [catalog.own.stores_of(Some(folder)), catalog.shared.stores_of(Some(folder))].concat();
            let reach = Reach { folder: Some(folder), ..Reach::of(stores) };
            hits.extend(matching::matching(catalog, known.call, &known.view, &reach, &self.probe, MOST_PLACES)?);
        }
        hits.retain(|hit| speaks(hit) && !hit.located.is_hidden_as_superseded(known.call, &known.view));
        hits.retain(|hit| items.iter().all(|item| item.address != hit.located.address()));
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        // What is tied to the place answers even with few of the question's words.
        let mut ranked: Vec<(f32, Item)> = items.drain(..).map(|item| (1.0 - LEAST_SHARE, item)).collect();
        ranked.extend(hits.into_iter().take(MOST_ANSWERS).map(|hit| {
            let item = judgement::item(catalog, known.call, &hit.located);
            let text = match item.details.adr() {
                Some(_) => crate::recall::rule_of(&hit, &self.probe.words.iter().map(String::as_str).collect()),
                None => hit.passage.text,
            };
            (0.0, Item { snippet: Some(text), location: Some("found by search".to_owned()), ..item })
        }));
        let wanted = self.words_beyond(subject);
        for (rank, item) in &mut ranked {
            *rank += share_in(&wanted, &format!("{} {}", item.title, item.snippet.as_deref().unwrap_or("")));
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        items.extend(ranked.into_iter().map(|(_, item)| item));
        Ok(())
    }
}
