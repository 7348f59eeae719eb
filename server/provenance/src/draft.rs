//! Draws a note from a commit or a review comment: its text, its source and the code that it is about.

use std::{cmp::Reverse, collections::BTreeMap};

use tacit_codemap::{
    history::{Commit, corresponding, hunks},
    locate::{Checkout, Location},
};
use tacit_extract::mentions::is_prose;
use tacit_index::code::Role;
use tacit_knowledge::{Catalog, catalog::Located};
use tacit_model::{Anchor, AnchorState, Code, Error, Folder, Lines, Origin, Purpose, RelPath, Result, Source, View};
use tacit_project::Call;
use tacit_text::secrets::redact;

use crate::{
    pulls::{self, DESCRIPTION, Landed, Reviews},
    subject::Subject,
};

/// A note on everything is about nothing.
const MOST_ANCHORS: usize = 3;
/// Each costs a run of `git blame`.
const MOST_FILES: usize = 12;

pub struct Draft {
    pub title: Option<String>,
    pub text: String,
    pub sources: Vec<Source>,
    /// As they would be typed anywhere in the checkout.
    pub anchors: Vec<String>,
}

/// `reference` is a commit's hash, address or URL, or the id, address or URL of a pull request or a review comment.
/// The note is about `place`, or else about the code where that work is left.
pub fn draft_note(catalog: &Catalog, call: &Call, reference: &str, place: Option<(RelPath, Lines)>) -> Result<Draft> {
    let (project, stop, view) = (catalog.require_project()?, call.stopper(), catalog.view(call, Purpose::Open)?);
    let (checkout, reference) = (project.tracker.checkout(&stop), reference.trim());
    let reviews = Reviews::of(catalog, call, &view);
    let review = reviews.as_ref().and_then(|reviews| {
        let id = || reference.rsplit('~').next()?.parse().ok();
        let is_review = |it: &Located| pulls::link_of(&it.entry.kind, &it.entry.sources).is_some();
        reviews.at_link(reference).or_else(|| reviews.by_id(catalog, call, &id()?).filter(is_review))
    });
    let (mut draft, commits, thread) = match review {
        Some(located) => {
            let (commits, thread) = pulls::code_of(&located, &checkout);
            (of_review(located), commits, thread)
        }
        None => {
            let commit = commit_at(&view, &checkout, reference)?;
            refuse_reverted(&checkout, &commit)?;
            let landed = Landed::new(&commit.id, commit.at, &commit.subject);
            let described = reviews.filter(|_| commit.body.is_empty()).and_then(|it| it.description(&landed));
            (of_commit(&commit, described), vec![commit.id], None)
        }
    };
    let anchors = match place.map(|(path, lines)| (path, Some(lines))).or(thread) {
        Some((path, lines)) => vec![anchor_at(&checkout, &path, lines)],
        None => written_by(&checkout, &commits),
    };
    // A relative path is read from the current folder first.
    let prefix = if catalog.folder == project.root { String::new() } else { format!("{}/", project.root.display()) };
    draft.anchors = anchors.iter().map(|anchor| format!("{prefix}{anchor}")).collect();
    Ok(draft)
}

fn commit_at(view: &View, checkout: &Checkout, reference: &str) -> Result<Commit> {
    let hash = ["history/", "/commit/", "/commits/"].iter().find_map(|mark| reference.rsplit_once(mark));
    let past = checkout.past().filter(|_| view.enters(Origin::Own, Folder::History));
    past.and_then(|past| past.commit(hash.map_or(reference, |(_, hash)| hash))).ok_or_else(|| match checkout.gap() {
        Some(gap) => Error::new(Code::Io, gap.to_string(), "Check the repository with `git log -1`."),
        None => Error::new(
            Code::NotFound,
            format!("{} is no commit, pull request or review comment that is known here", redact(reference)),
            "Give the note's text too. `tacit import --pull-requests` fetches pull requests.",
        ),
    })
}

/// Agents would be told a decision that the team has taken back.
fn refuse_reverted(checkout: &Checkout, commit: &Commit) -> Result<()> {
    let Some(by) = checkout.past().and_then(|past| past.reverted_by(&commit.id, &commit.subject)) else {
        return Ok(());
    };
    let message = format!("commit {:.10} was reverted in {by:.10}, so its reason no longer holds", commit.id);
    Err(Error::invalid(message, format!("Keep {by:.10} as the note instead, or write the note's text yourself.")))
}

fn of_commit(commit: &Commit, described: Option<Located>) -> Draft {
    let subject = redact(&commit.subject).into_owned();
    let resource = commit.url.clone().unwrap_or_else(|| format!("commit {}", commit.id));
    let title = format!("commit {:.10} by {}, {}", commit.id, commit.author, commit.at.strftime("%Y-%m-%d"));
    let (reason, more) = match described.map(of_review) {
        Some(Draft { text, sources, .. }) => (text, sources),
        None => (redact(&commit.body).into_owned(), Vec::new()),
    };
    Draft {
        text: if reason.is_empty() { subject.clone() } else { reason },
        title: Some(tacit_text::title_from(&subject)),
        sources: [Source { resource, title: Some(title), ..Source::default() }].into_iter().chain(more).collect(),
        anchors: Vec::new(),
    }
}

fn of_review(Located { entry, .. }: Located) -> Draft {
    let by = entry.generated.by.name().map(|name| format!(" by {name}")).unwrap_or_default();
    let source =
        |source: Source| Source { title: source.title.map(|number| format!("pull request {number}{by}")), ..source };
    Draft {
        title: (entry.kind == DESCRIPTION).then(|| tacit_text::title_from(&entry.title)),
        text: entry.text,
        sources: entry.sources.into_iter().map(source).collect(),
        anchors: Vec::new(),
    }
}

/// The symbol that holds the lines, since that outlasts them.
fn anchor_at(checkout: &Checkout, path: &RelPath, lines: Option<Lines>) -> Anchor {
    let in_symbol = checkout.code(path).zip(lines).and_then(|(code, lines)| {
        let subject = Subject::of_lines(&code, lines);
        Some(Location::of_one(AnchorState::Intact, &code, subject.symbol()?).anchor())
    });
    in_symbol.unwrap_or_else(|| Anchor { path: path.clone(), lines, ..Anchor::default() })
}

/// The symbols that a commit worked on in a file and that have since left it, where they are today, each with how
/// many of its lines the commit wrote.
fn moved_on(checkout: &Checkout, commit: &str, path: &RelPath) -> Vec<(usize, Anchor)> {
    let Some((past, then)) = checkout.past().zip(checkout.committed(commit, path)) else { return Vec::new() };
    let before = past.commit_named(&format!("{commit}^")).and_then(|parent| past.file(&parent, path));
    let mut written: BTreeMap<&str, usize> = BTreeMap::new();
    for (first, count) in hunks(&before.unwrap_or_default(), then.file.text()).into_iter().map(|hunk| hunk.after) {
        let holding = |line| then.file.symbols().iter().rfind(|symbol| !symbol.local && symbol.lines.contains(line));
        (first..first + count).filter_map(holding).for_each(|symbol| *written.entry(&symbol.name).or_default() += 1);
    }
    let mut written: Vec<(&str, usize)> = written.into_iter().collect();
    written.retain(|(name, _)| checkout.code(path).is_none_or(|now| now.named(name).next().is_none()));
    written.sort_by_key(|(_, lines)| Reverse(*lines));
    let follow = |(name, lines): (&str, usize)| {
        let fingerprint = Some(then.tokens().of_symbols(then.named(name)).to_string());
        let (symbol, commit) = (Some(name.to_owned()), Some(commit.to_owned()));
        let now = checkout.locate(&Anchor { path: path.clone(), symbol, lines: None, fingerprint, commit })?;
        (now.state != AnchorState::Gone).then(|| (lines, now.anchor()))
    };
    written.into_iter().take(MOST_ANCHORS).filter_map(follow).collect()
}

/// Where most of these commits' lines are today or, if none is left, the files that they changed.
fn written_by(checkout: &Checkout, commits: &[String]) -> Vec<Anchor> {
    let Some(past) = checkout.past() else { return Vec::new() };
    let (mut files, mut changes) = (Vec::new(), Vec::new());
    for commit in commits.iter().rev().take(MOST_FILES).filter_map(|id| past.commit_named(id)) {
        let renames = checkout.renames_since(&commit);
        let now = |path: RelPath| renames.iter().find(|(old, _)| *old == path).map_or(path, |(_, new)| new.clone());
        let changed = past.files_changed_by(&commit);
        files.extend(changed.iter().cloned().map(now).filter(|path| checkout.has(path)));
        changes.extend(changed.into_iter().map(|path| (commit.clone(), path)));
    }
    files.sort();
    files.dedup();
    // A change's tests and change log only go with it.
    if !changes.iter().all(|(_, path)| is_aside(path)) {
        files.retain(|path| !is_aside(path));
        changes.retain(|(_, path)| !is_aside(path));
    }
    files.truncate(MOST_FILES);
    let mut places: BTreeMap<(RelPath, Option<String>), (usize, Anchor)> = BTreeMap::new();
    for path in &files {
        let (Some(committed), Some(text)) = (past.file("HEAD", path), checkout.text(path)) else { continue };
        let own = past.blame_in_file(path).into_iter();
        let own = own.filter(|line| commits.contains(&line.commit) && line.text.contains(char::is_alphanumeric));
        let own: Vec<u32> = own.map(|blamed| blamed.line).collect();
        for run in own.chunk_by(|a, b| a + 1 == *b) {
            let then = Lines { first: run[0], last: run[run.len() - 1] };
            let Some(lines) = (if committed == text { Some(then) } else { corresponding(&committed, then, &text) })
            else {
                continue;
            };
            for line in lines.first..=lines.last {
                let anchor = anchor_at(checkout, path, Some(Lines { first: line, last: line }));
                let anchor = if anchor.symbol.is_some() { anchor } else { Anchor { lines: Some(lines), ..anchor } };
                places.entry((path.clone(), anchor.symbol.clone())).or_insert((0, anchor)).0 += 1;
            }
        }
    }
    for (lines, anchor) in changes.iter().take(MOST_FILES).flat_map(|(commit, path)| moved_on(checkout, commit, path)) {
        places.entry((anchor.path.clone(), anchor.symbol.clone())).or_insert((lines, anchor));
    }
    let mut places: Vec<(usize, Anchor)> = places.into_values().collect();
    // Beside a symbol, other lines are its imports and its comment.
    if places.iter().any(|(_, anchor)| anchor.symbol.is_some()) {
        places.retain(|(_, anchor)| anchor.symbol.is_some());
    }
    places.sort_by_key(|(lines, _)| Reverse(*lines));
    match places.is_empty() {
        true => files.iter().take(MOST_ANCHORS).map(|path| anchor_at(checkout, path, None)).collect(),
        false => places.into_iter().take(MOST_ANCHORS).map(|(_, anchor)| anchor).collect(),
    }
}

/// Whether a file only goes with the product's code.
pub fn is_aside(path: &RelPath) -> bool {
    is_prose(path) || Role::of(path, true) != Role::Source
}
