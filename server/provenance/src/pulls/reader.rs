//! Turns a saved pull request into entries below `history/pull-requests`.

use tacit_codemap::history::Message;
use tacit_disk::Stamp;
use tacit_knowledge::catalog::{Reader, Reading, Store, StoreKind};
use tacit_model::{Actor, Entry, Folder, Id, RelPath, Result, Revision, Scope, Signature, Source, State};
use tacit_text::{first_sentence, overview, secrets::redact};

use super::{Comment, FOLDER, Pull, Thread, folder};

pub const DESCRIPTION: &str = "pull-request";
pub const THREAD: &str = "review-comment";

pub struct PullRequests;

impl Reader for PullRequests {
    fn name(&self) -> &'static str {
        FOLDER
    }

    fn serves(&self, store: StoreKind) -> bool {
        store == StoreKind::History
    }

    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)> {
        store.shelf.files(&folder(), &["json"])
    }

    fn watched(&self, _: &Store) -> Vec<RelPath> {
        vec![folder()]
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let pull = Pull::read(store, file)?;
        let threads = pull.threads.iter().flat_map(|thread| pull.entries_of(thread));
        Ok(Reading { entries: pull.described().into_iter().chain(threads).collect(), problems: Vec::new() })
    }
}

/// The web address of a description or a thread, given its kind and its sources.
pub fn link_of<'a>(kind: &str, sources: &'a [Source]) -> Option<&'a str> {
    sources.first().filter(|_| matches!(kind, DESCRIPTION | THREAD)).map(|source| source.resource.as_str())
}

/// Without what a template left, suggested code, and quotations, which may be of anyone.
fn own_words(comment: &Comment) -> Message {
    let mut in_suggestion = false;
    let is_own = |line: &&str| {
        let (line, was_in) = (line.trim(), in_suggestion);
        in_suggestion = if was_in { !line.starts_with("```") } else { line.starts_with("```suggestion") };
        !was_in && !in_suggestion && !line.starts_with('>')
    };
    let text = comment.text.lines().filter(is_own).collect::<Vec<_>>().join("\n");
    Message::read(&format!("-\n\n{}", redact(&text)), None)
}

impl Pull {
    pub(super) fn described(&self) -> Option<Entry> {
        let description = self.description.as_ref()?;
        let Message { body, reason, .. } = own_words(description);
        let title = format!("{} (#{})", self.title, self.number);
        self.entry(DESCRIPTION, &title, description, body, &reason)
    }

    /// One of what the team said, and one of what others did. A thread of "nit" and "done" gives none.
    pub(super) fn entries_of(&self, thread: &Thread) -> Vec<Entry> {
        [true, false].into_iter().filter_map(|is_teams| self.entry_of(thread, is_teams)).collect()
    }

    pub(super) fn entry_of(&self, thread: &Thread, is_teams: bool) -> Option<Entry> {
        let comments = thread.comments.iter().filter(|comment| comment.is_teams == is_teams);
        let said: Vec<(&Comment, Message)> = comments.map(|comment| (comment, own_words(comment))).collect();
        let (first, _) = said.iter().find(|(_, words)| !words.reason.is_empty())?;
        let worded = || said.iter().filter(|(_, words)| !words.body.is_empty());
        let is_dialogue = worded().any(|(comment, _)| comment.author != first.author);
        let turn = |(comment, words): &(&Comment, Message)| match is_dialogue {
            true => format!("{}: {}", comment.author, words.body),
            false => words.body.clone(),
        };
        let text = worded().map(turn).collect::<Vec<_>>().join("\n\n");
        self.entry(THREAD, &format!("Review of {} in #{}", thread.path, self.number), first, text.clone(), &text)
    }

    fn entry(&self, kind: &str, title: &str, by: &Comment, text: String, reason: &str) -> Option<Entry> {
        let id = Id::derived(&by.url);
        let place = format!("{}/{FOLDER}/{}~{id}", Folder::History, self.number).parse().ok()?;
        let mut entry = Entry::new(Folder::History, Scope::Main, id, place, kind, title);
        // Anyone can write in a pull request, so only the team's words reach an agent.
        entry.standing.state = if by.is_teams { State::Live } else { State::Draft };
        entry.standing.recallable = !reason.is_empty();
        entry.generated = Signature { by: Actor::Person(by.author.clone()), at: Some(by.at) };
        let label = Some(format!("#{}", self.number));
        entry.sources = vec![Source { resource: by.url.clone(), title: label, ..Source::default() }];
        let shown = if reason.is_empty() { &text } else { reason };
        (entry.summary, entry.overview) = (first_sentence(shown), overview(shown));
        (entry.revision, entry.text) = (Revision::of(&text), text);
        Some(entry).filter(|entry| !entry.text.is_empty())
    }
}
