//! Importing into the library, and looking after what is in it.

use std::path::Path;

use tacit_engine::{
    library::{self, Change, Import, Imported, ImportedFolder, Imports},
    sessions,
};
use tacit_extract::document::is_document_name;
use tacit_model::{Code, Error, Folder, Item, Result, Root};
use tacit_text::counted;

use super::chats;
use crate::{
    Block, Card, Input, Link, Outcome, Pick, Section, Span, Tone, Values, Weight, action::Action, look, scene::Scene,
    without_terminal,
};

const MEDIA: [&str; 8] = ["png", "jpg", "jpeg", "gif", "webp", "wav", "mp3", "pdf"];

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("library.import", "Import a Document", import)
        .on(is_library)
        .asks(|_| Ok(vec![Input::file("source", "Import a document", Pick::File, &[])]))
        .button("Import a Document", "file-add")
        .weight(Weight::Primary)
        .working("Importing")
        .in_explorer("Import into the Tacit Library", Pick::File),
    Action::anywhere("library.import-folder", "Import a Folder of Documents", import)
        .on(is_library)
        .asks(|_| Ok(vec![Input::file("source", "Import every document in a folder", Pick::Folder, &[])]))
        .button("Import a Folder", "new-folder")
        .working("Importing")
        .in_explorer("Import Its Documents into the Tacit Library", Pick::Folder),
    Action::anywhere("library.import-page", "Import a Web Page", import)
        .on(is_library)
        .asks(|_| Ok(vec![Input::text("source", "The page's address").hint("https://")]))
        .button("Import a Web Page", "globe")
        .working("Fetching the page"),
    Action::anywhere("library.read", "Import a Picture, Recording or Scan with the Model", |scene, values| {
        import_from(scene, values.text("source")?.to_owned(), true)
    })
    .on(is_library)
    .asks(|_| Ok(vec![Input::file("source", "What should the model read?", Pick::File, &MEDIA)]))
    .button("Import with the Model", "sparkle")
    .working("The model is reading")
    .in_explorer("Import into the Tacit Library with the Model", Pick::File),
    Action::item("library.read-scans", "Read Scanned Pages with the Model", may_have_scans, read_scans)
        .button("Read Scans with the Model", "sparkle")
        .working("The model is reading"),
    Action::item("library.keep", "Keep a Snapshot in the Library", is_resource, keep)
        .button("Keep a Snapshot", "library")
        .working("Importing"),
    Action::item("library.refresh", "Import Again", is_snapshot, refresh)
        .button("Import Again", "refresh")
        .working("Importing"),
    Action::item("library.replace", "Import Again from Another File", is_snapshot, refresh)
        .asks(|_| Ok(vec![Input::file("source", "The document's new version", Pick::File, &[])]))
        .button("Import from Another File", "replace")
        .weight(Weight::Rare)
        .working("Importing"),
    Action::item("library.share", "Mark Library Item for the Team", is_private, |scene, _| share(scene, true))
        .asks(ask_share)
        .button("Mark for the Team", "organization"),
    Action::item("library.unshare", "Make Library Item Private", is_the_teams, |scene, _| share(scene, false))
        .button("Make Private", "lock")
        .weight(Weight::Rare),
    Action::item("library.remove", "Remove from the Library", is_snapshot, remove)
        .asks(ask_remove)
        .button("Remove", "trash")
        .weight(Weight::Destructive),
];

fn is_library(item: &Item) -> bool {
    item.is_folder() && item.address.folder() == Some(Folder::Library)
}

fn is_snapshot(item: &Item) -> bool {
    !item.is_folder() && item.address.folder() == Some(Folder::Library)
}

fn is_private(item: &Item) -> bool {
    is_snapshot(item) && item.path.is_none() && matches!(item.address.root, Root::Project(_))
}

fn is_the_teams(item: &Item) -> bool {
    is_snapshot(item) && item.path.is_some()
}

fn is_resource(item: &Item) -> bool {
    item.address.folder() == Some(Folder::Resources)
        && item.path.as_ref().is_some_and(|path| is_document_name(path.name()))
}

fn import(scene: &Scene, values: &Values) -> Result<Outcome> {
    let source = values.text("source")?;
    let is_json = [".json", ".jsonl"].iter().any(|end| source.ends_with(end));
    if is_json && sessions::read_transcript(Path::new(source)).is_ok() {
        return chats::import_file(scene, source);
    }
    import_from(scene, source.to_owned(), false)
}

fn keep(scene: &Scene, _: &Values) -> Result<Outcome> {
    let file = scene.item()?.path.as_ref().and_then(|path| scene.file(path));
    let file =
        file.ok_or_else(|| Error::new(Code::NotFound, "its file is not in the checkout", "Refresh the view."))?;
    import_from(scene, file.display().to_string(), false)
}

fn import_from(scene: &Scene, source: String, model: bool) -> Result<Outcome> {
    let at = scene.focus().map(|item| item.address.to_string());
    Ok(match library::import(scene.engine, scene.call, Import { source, at, model, ..Import::default() })? {
        Imports::One(one) => imported(*one),
        Imports::Folder(folder) => Outcome::report(report(folder)),
    })
}

fn refresh(scene: &Scene, values: &Values) -> Result<Outcome> {
    library::refresh_library_item(scene.engine, scene.call, &scene.reference()?, values.get("source"), false)
        .map(imported)
}

fn may_have_scans(item: &Item) -> bool {
    is_snapshot(item) && item.details.document().is_some_and(|document| document.unread_pages.is_some())
        || is_resource(item) && item.address.place.extension() == "pdf"
}

fn read_scans(scene: &Scene, _: &Values) -> Result<Outcome> {
    match is_snapshot(scene.item()?) {
        true => library::refresh_library_item(scene.engine, scene.call, &scene.reference()?, None, true).map(imported),
        false => import_from(scene, scene.reference()?, true),
    }
}

fn imported(Imported { item, change, notices }: Imported) -> Outcome {
    let done = match change {
        Change::Created => "Imported.",
        Change::Revised => "Imported as a new revision.",
        Change::Unchanged => "It has not changed.",
    };
    let message = format!("{done} {}", notices.join(" "));
    Outcome { important: !notices.is_empty(), ..Outcome::said(message.trim_end()) }.opening(item.address)
}

fn report(folder: ImportedFolder) -> Card {
    let refused = folder.refused.into_iter().map(|refusal| {
        vec![
            refusal.path.into(),
            Span::toned(format!("{}. {}", refusal.error.message, without_terminal(&refusal.error.hint)), Tone::Bad),
        ]
    });
    let refused: Vec<_> = refused.collect();
    let refused = (!refused.is_empty()).then(|| Section::new("Refused", vec![Block::table(&["File", "Why"], refused)]));
    let kept = Section::new("In the library", vec![Block::items(folder.items.iter().map(|one| &one.item))]);
    let notices =
        folder.items.iter().flat_map(|one| one.notices.iter().map(|notice| format!("{}: {notice}", one.item.title)));
    let title = format!("Imported {}", counted(folder.items.len(), "document"));
    Card {
        icon: "library".to_owned(),
        notices: notices.map(Span::from).collect(),
        ..Card::report(title, refused.into_iter().chain([kept]).collect())
    }
}

fn ask_share(scene: &Scene) -> Result<Vec<Input>> {
    let question = format!("Mark “{}” for the team?", look::title(scene.item()?));
    Ok(vec![
        Input::confirm(question, "Mark")
            .hint("Its text moves into .tacit/library, for you to commit. The original file stays private."),
    ])
}

fn share(scene: &Scene, team: bool) -> Result<Outcome> {
    let item =
        library::share_library_item(scene.engine, scene.call, &scene.reference()?, team, scene.revision().as_ref())?;
    let message = item.path.map_or("It is private now.".to_owned(), |path| format!("Commit {path} to share it."));
    Ok(Outcome::said(message).opening(item.address))
}

fn ask_remove(scene: &Scene) -> Result<Vec<Input>> {
    let question = format!("Remove “{}” from the library?", look::title(scene.item()?));
    Ok(vec![
        Input::confirm(question, "Remove")
            .hint("Its revisions and Tacit's copy of the original are deleted. Your own file is not."),
    ])
}

fn remove(scene: &Scene, _: &Values) -> Result<Outcome> {
    let removed =
        library::remove_library_item(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?;
    let remains = removed.remains.iter().map(|place| format!(" A copy may remain in {place}.")).collect::<String>();
    let library = removed.item.address.at(Folder::Library.to_string().parse()?);
    Ok(Outcome { important: !remains.is_empty(), ..Outcome::said(format!("Removed.{remains}")) }.opening(library))
}

/// Where each section came from, and the revisions that are kept.
pub(super) fn card_part(scene: &Scene, card: &mut Card) -> Result<()> {
    if !is_snapshot(scene.item()?) {
        return Ok(());
    }
    let shown = library::library_sections(scene.engine, scene.call, &scene.reference()?)?;
    let document = shown.item.details.document().cloned().unwrap_or_default();
    if let Some(pages) = document.unread_pages {
        card.notices.push(Span::toned(format!("Left out, with no text layer: page {pages}."), Tone::Warning));
    }
    if let Some(model) = document.read_by {
        card.notices.push(Span::toned(format!("{model} read what had no text, and may have misread it."), Tone::Info));
    }
    let sections = shown.sections.iter().map(|section| {
        let location = section.location.clone().unwrap_or_default();
        vec![
            location.into(),
            tacit_text::first_sentence(&section.text).into(),
            Span::toned(section.digest.short(), Tone::Muted),
        ]
    });
    card.sections.push(
        Section::new("Sections", vec![Block::table(&["Where", "Starts with", "Digest"], sections.collect())]).folded(),
    );
    let file = |label: &str, path| Span::linked(label, Link::File { path, line: None });
    let revisions = shown.revisions.into_iter().map(|kept| {
        let original = kept.original.map_or("".into(), |path| file("Original", path));
        vec![
            kept.at.strftime("%Y-%m-%d %H:%M UTC").to_string().into(),
            file(kept.revision.as_str(), kept.snapshot),
            original,
        ]
    });
    let revisions: Vec<_> = revisions.collect();
    if !revisions.is_empty() {
        card.sections
            .push(Section::new("Revisions", vec![Block::table(&["Imported", "Snapshot", "File"], revisions)]).folded());
    }
    Ok(())
}
