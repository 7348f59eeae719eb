//! Why code is there, what a change touches, what `check` finds, and an ADR's links.

use tacit_engine::{
    adr,
    check::{self, Finding, Fix},
    history,
    memory::{self, Remember},
    pulls::{self, link_of},
    why,
};
use tacit_model::{Anchor, Folder, Item, Result};
use tacit_text::counted;

use super::{anchor::repair_button, upkeep::is_project};
use crate::{
    Block, Button, Card, Field, Invocation, Link, Outcome, Row, Section, Span, Target, Tone, Values, Weight,
    action::Action,
    scene::Scene,
    why::{caption, touched_markdown},
    without_terminal,
};

/// Of a commit whose diff is shown.
const MOST_FILES: usize = 20;

pub(super) const ACTIONS: &[Action] = &[
    Action::code("code.why", "Why Is This Here?", why).page().button("Why", "question").working("Reading the history"),
    Action::code("code.story", "Show the Whole Story of This Code", |scene, _| tell(scene, true))
        .page()
        .button("Whole Story", "history")
        .weight(Weight::Rare)
        .working("Reading the history"),
    Action::item("history.keep", "Keep as a Note", is_from_history, keep)
        .button("Keep as a Note", "bookmark")
        .weight(Weight::Primary),
    Action::item("history.diff", "Show a Commit's Diff", |item| item.details.commit().is_some(), diff)
        .page()
        .button("Diff", "diff"),
    Action::anywhere("history.import", "Import Pull Requests from GitHub", import)
        .on(|item| item.is_folder() && item.address.folder() == Some(Folder::History))
        .button("Import Pull Requests", "git-pull-request")
        .working("Fetching pull requests"),
    Action::anywhere("change.why", "Show the Decisions That My Change Touches", touched)
        .page()
        .on(is_project)
        .button("Decisions Touched", "git-pull-request")
        .weight(Weight::Rare)
        .working("Comparing with the main branch"),
    Action::anywhere("project.check", "Check Anchors and Instructions", check)
        .page()
        .on(is_project)
        .button("Check", "checklist")
        .working("Checking"),
];

fn row(item: &Item) -> Row {
    let stale =
        item.stale.as_ref().map(|reason| Block::text(Span::toned(format!("May be stale: {reason}."), Tone::Warning)));
    let text = item.snippet.as_ref().unwrap_or(&item.summary);
    let is_title = text.trim().trim_end_matches('.') == item.title.trim_end_matches('.');
    let text = (!is_title).then(|| Block::Quote { text: text.clone(), from: None });
    let row = Row {
        description: caption(item).replace(&format!("commit {}", item.id), "commit"),
        blocks: stale.into_iter().chain(text).collect(),
        ..Row::from(item)
    };
    let web =
        |text: &str, url: Option<&String>| Span { link: url.map(|url| Link::Web { url: url.clone() }), ..text.into() };
    if let Some(url) = link_of(&item.kind, &item.sources) {
        return Row {
            icon: Some("comment-discussion".to_owned()),
            title: web(&item.title, Some(&url.to_owned())),
            ..row
        };
    }
    let Some(commit) = item.details.commit() else { return row };
    let issues = item
        .sources
        .iter()
        .map(|source| Block::text(web(source.title.as_ref().unwrap_or(&source.resource), Some(&source.resource))));
    let blocks = row.blocks.into_iter().chain(issues).collect();
    Row { icon: Some("git-commit".to_owned()), title: web(&item.title, commit.url.as_ref()), blocks, ..row }
}

fn report(title: String, rows: Vec<Row>, if_none: &str) -> Card {
    let block = if rows.is_empty() { Block::text(if_none) } else { Block::List { rows } };
    Card::report(title, vec![Section::new("", vec![block])])
}

fn is_from_history(item: &Item) -> bool {
    !item.is_folder() && item.address.folder() == Some(Folder::History)
}

fn keep(scene: &Scene, _: &Values) -> Result<Outcome> {
    let (source, place) = (scene.reference()?, scene.code().ok());
    let written = memory::remember_source(scene.engine, scene.call, &source, place, Remember::default())?;
    let said = if written.created { "Kept as a note for the team." } else { "That was already kept." };
    Ok(Outcome::said(said).opening(written.item.address))
}

fn import(scene: &Scene, _: &Values) -> Result<Outcome> {
    Ok(Outcome::said(crate::words::fetched(&pulls::import_pull_requests(scene.engine, scene.call)?)).important())
}

fn why(scene: &Scene, _: &Values) -> Result<Outcome> {
    tell(scene, false)
}

/// What matters most, the newest first; or with `is_whole` everything, from the start.
fn tell(scene: &Scene, is_whole: bool) -> Result<Outcome> {
    let (path, lines) = scene.code()?;
    let place = format!("{}:{lines}", path.under(&scene.engine.require_project()?.root).display());
    let ask = if is_whole { why::whole_story } else { why::why };
    let why::Why { about, mut items, notice, .. } = ask(scene.engine, scene.call, &place)?;
    items.sort_by(|a, b| if is_whole { a.updated.cmp(&b.updated) } else { b.updated.cmp(&a.updated) });
    let rows: Vec<Row> = items.iter().map(|item| Row { buttons: follow_ups(scene, item), ..row(item) }).collect();
    let timeline =
        if rows.is_empty() { Block::text("Nothing is known about this yet.") } else { Block::Timeline { rows } };
    let here = |label, action| Button::new(label, scene.invocation(action));
    let link = scene.file(&path).map(|path| Link::File { path, line: Some(lines.first) });
    let sections = vec![Section::new("", vec![Block::text(Span { link, ..about.into() }), timeline])];
    Ok(Outcome::report(Card {
        icon: "question".to_owned(),
        notices: notice.into_iter().map(Span::from).collect(),
        buttons: [here("Whole Story", "code.story"), here("Remember This…", "memory.remember-this")]
            [usize::from(is_whole)..]
            .to_vec(),
        ..Card::report(if is_whole { "The whole story" } else { "Why is this here?" }, sections)
    }))
}

/// A note that is kept from here is about the code that was asked about.
fn follow_ups(scene: &Scene, item: &Item) -> Vec<Button> {
    let target = Target { file: scene.target.file.clone(), lines: scene.target.lines, ..item.into() };
    let on_item = |label, action| Button::new(label, Invocation::new(action, target.clone()));
    // A chat is private, so the person words what the team gets.
    let from_chat = || {
        let said = item.snippet.as_ref().unwrap_or(&item.summary);
        Button::new("Keep as a Note…", scene.invocation("memory.remember-this").suggesting("text", said.as_str()))
    };
    let buttons = [
        item.details.commit().map(|_| on_item("Show Diff", "history.diff")),
        (item.stale.is_some() && !item.anchors.is_empty()).then(|| on_item("What Changed", "anchor.diff")),
        is_from_history(item).then(|| on_item("Keep as a Note", "history.keep")),
        (item.address.folder() == Some(Folder::Sessions)).then(from_chat),
    ];
    buttons.into_iter().flatten().collect()
}

fn diff(scene: &Scene, _: &Values) -> Result<Outcome> {
    let (item, path) = (scene.item()?, scene.code().ok().map(|(path, _)| path));
    let id = item.details.commit().map_or(item.id.as_str(), |commit| &commit.id);
    let files = history::commit_diffs(scene.engine, id, path.as_ref())?;
    let more = files.len().checked_sub(MOST_FILES + 1).map(|more| format!("And {}.", counted(more + 1, "more file")));
    let files = files.into_iter().take(MOST_FILES).map(|(name, diff)| Section::new(name, vec![Block::unified(diff)]));
    let reason = Section::new("", vec![Block::text(item.snippet.as_ref().unwrap_or(&item.summary).as_str())]);
    let sections = [reason].into_iter().chain(files).chain(more.map(|more| Section::new("", vec![Block::text(more)])));
    Ok(Outcome::report(Card {
        icon: "git-commit".to_owned(),
        status: vec![caption(item)],
        buttons: vec![Button::new("Keep as a Note", scene.invocation("history.keep"))],
        ..Card::report(item.title.as_str(), sections.collect())
    }))
}

fn touched(scene: &Scene, _: &Values) -> Result<Outcome> {
    let touched = why::why_changed(scene.engine, scene.call, None)?;
    let title = "Decisions that this change touches".to_owned();
    let mut card = report(title, touched.items.iter().map(row).collect(), "This change touches no recorded decision.");
    card.details.push(Field::new("Compared with", touched.base.to_string()));
    card.notices.extend(touched.notice.clone().map(Span::from));
    let markdown = Some(touched_markdown(&touched)).filter(|text| !text.is_empty());
    card.sections.extend(markdown.map(|text| Section::new("For the pull request", vec![Block::code(text)]).folded()));
    Ok(Outcome::report(card))
}

fn check(scene: &Scene, _: &Values) -> Result<Outcome> {
    let checked = check::check(scene.engine, scene.call)?;
    let title = format!("{} and {}", counted(checked.problems.len(), "problem"), counted(checked.hints.len(), "hint"));
    let row = |Finding { problem, fixes, .. }: Finding| {
        let file = problem.path.parse().ok().and_then(|path| scene.file(&path));
        let link = file.map(|path| Link::File { path, line: problem.line });
        let buttons: Vec<_> = fixes
            .into_iter()
            .filter_map(
                |fix| if let Fix::Repair(item, repair) = fix { Some(repair_button(&item, &repair)) } else { None },
            )
            .collect();
        let hint = buttons.is_empty().then(|| Block::text(Span::toned(without_terminal(&problem.hint), Tone::Muted)));
        Row {
            description: problem.path,
            blocks: hint.into_iter().collect(),
            buttons,
            ..Row::new(Span { link, ..problem.message.into() })
        }
    };
    let rows = checked.problems.into_iter().chain(checked.hints).map(row).collect();
    let card = report(title, rows, "Every anchor holds, and the instructions name nothing that is gone.");
    Ok(Outcome::report(Card { notices: checked.notice.into_iter().map(Span::from).collect(), ..card }))
}

/// On an ADR's card: what took its place, the code that it names and the comments that cite it.
pub(super) fn card(scene: &Scene, card: &mut Card) -> Result<()> {
    let item = scene.item()?;
    let Some(path) = item.path.as_ref().filter(|_| item.details.adr().is_some()) else { return Ok(()) };
    let links = adr::adr_links(scene.engine, scene.call, path)?;
    let superseded = |new: &Item| Span {
        tone: Tone::Warning,
        ..Span::linked(format!("Superseded by “{}”.", new.title), Link::Item { address: new.address.clone() })
    };
    card.notices.extend(links.successors.iter().map(superseded));
    let row = |place: &Anchor| {
        let link = scene.file(&place.path).map(|path| Link::File { path, line: place.lines.map(|lines| lines.first) });
        let shown = Anchor { lines: place.lines.filter(|_| place.symbol.is_none()), ..place.clone() };
        Row::new(Span { link, ..shown.to_string().into() })
    };
    for (title, places) in [("Code that it names", links.named), ("Comments that cite it", links.cited_at)] {
        let rows: Vec<Row> = places.iter().map(row).collect();
        card.sections.extend((!rows.is_empty()).then(|| Section::new(title, vec![Block::List { rows }])));
    }
    Ok(())
}
