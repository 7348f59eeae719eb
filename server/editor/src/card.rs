//! Builds the card that every item has, and lets each feature add to it.

use tacit_codemap::{IndexSettings, ParsedFile, read_source};
use tacit_engine::{
    Call, Catalog, Engine, Project,
    tree::{self, Document, List},
};
use tacit_model::{Address, Code, Folder, Item, Result, Root, Source, State};

use crate::{
    Block, Body, Card, Crumb, Field, Link, Section, Span, Target, Tone,
    features::{CARD_PARTS, CardPart},
    look, perform,
    scene::{self, Scene},
};

const MARKDOWN: [&str; 4] = ["md", "markdown", "mdc", "mdx"];

/// `reference` is an address, a record's id, or a path relative to the current project.
pub fn ui_card(engine: &Engine, call: &Call, reference: &str) -> Result<Card> {
    let document = tree::read(engine, call, reference)?;
    let (item, target) = (&document.item, Target::from(&document.item));
    scene::in_project_of(engine, call, &target, |engine| {
        let scene = Scene { engine, call, target: &target, document: Some(&document) };
        let mut card = Card {
            address: Some(item.address.clone()),
            redraw: None,
            crumbs: self::crumbs(engine, call, item.address.parent()),
            icon: look::icon(item).to_owned(),
            title: look::title(item),
            status: look::status(item),
            badges: look::badges(item),
            buttons: perform::buttons_on(item),
            notices: notices(item),
            body: body(&document),
            sections: Vec::new(),
            details: details(&scene, &document),
        };
        for part in [contents as CardPart].iter().chain(CARD_PARTS) {
            // The rest of the card is still worth reading.
            match part(&scene, &mut card) {
                Err(cause) if cause.code == Code::Cancelled => return Err(cause),
                Err(cause) => {
                    card.notices.push(Span::toned(format!("Not all is shown: {cause}. {}", cause.hint), Tone::Bad))
                }
                Ok(()) => {}
            }
        }
        perform::finish(&scene, &mut card);
        Ok(card)
    })
}

/// The way down from a root to `last`.
pub(crate) fn crumbs(catalog: &Catalog, call: &Call, last: Option<Address>) -> Vec<Crumb> {
    let way = std::iter::successors(last, Address::parent).filter(|address| address.root != Root::Workspace);
    let items =
        way.filter_map(|address| tree::read(catalog, call, &address.to_string()).ok()).map(|document| document.item);
    let mut crumbs: Vec<_> = items.map(|item| Crumb { title: look::title(&item), address: item.address }).collect();
    crumbs.reverse();
    crumbs
}

fn notices(item: &Item) -> Vec<Span> {
    let withheld = match item.state {
        Some(State::Draft) if item.address.folder() == Some(tacit_model::Folder::History) => {
            Some(Span::toned("Agents do not see this, since it is not the team's own text.", Tone::Info))
        }
        Some(State::Draft) => Some(Span::toned("Agents do not see this until a person accepts it.", Tone::Info)),
        Some(State::Disputed) => Some(Span::toned("Agents do not see this while it is disputed.", Tone::Bad)),
        _ => None,
    };
    let stale =
        item.stale.as_ref().map(|reason| Span::toned(format!("This may be out of date: {reason}."), Tone::Warning));
    withheld.into_iter().chain(stale).collect()
}

fn body(Document { item, text, .. }: &Document) -> Option<Body> {
    if item.is_folder() || text.trim().is_empty() {
        return None;
    }
    let is_plain_file = matches!(item.address.folder(), Some(Folder::Code | Folder::Resources))
        && !MARKDOWN.contains(&item.address.place.extension().as_str());
    if is_plain_file {
        return Some(Body::verbatim(text));
    }
    let body = Body::markdown(text);
    // The card has just said the title.
    let (first, rest) = body.source.trim_start().split_once('\n').unwrap_or_default();
    if first.starts_with("# ") && first.trim_end().ends_with(&item.title) {
        return Some(Body { html: Body::markdown(rest).html, ..body });
    }
    Some(body)
}

/// What a folder is for, and the first page of what it holds.
fn contents(scene: &Scene, card: &mut Card) -> Result<()> {
    let Document { item, text, .. } = scene.document()?;
    if !item.is_folder() {
        return Ok(());
    }
    let page = tree::list(scene.engine, scene.call, List { address: Some(scene.reference()?), ..List::default() })?;
    if item.count.is_none() && page.cursor.is_none() {
        card.status = look::status(&Item { count: Some(page.items.len()), ..item.clone() });
    }
    let about = if *text == item.summary { Block::text(text.as_str()) } else { Block::markdown(text) };
    card.sections.extend((!text.is_empty()).then(|| Section::new("", vec![about])));
    if !page.items.is_empty() {
        let more = page.cursor.map(|_| Block::text(Span::toned("The rest is in the tree.", Tone::Muted)));
        card.sections.push(Section::new("Contents", [Block::items(&page.items)].into_iter().chain(more).collect()));
    }
    Ok(())
}

fn details(scene: &Scene, Document { item, file, .. }: &Document) -> Vec<Field> {
    let texts =
        |text: Option<String>| text.into_iter().filter(|text| !text.is_empty()).map(Span::from).collect::<Vec<_>>();
    let author = item
        .author_kind
        .map(|kind| item.author.as_ref().map_or("Unknown".to_owned(), |name| format!("{name} ({kind})")));
    let file = file.clone().or_else(|| scene.file(item.path.as_ref()?)).map(|path| {
        let name = item.path.as_ref().map_or_else(|| path.display().to_string(), ToString::to_string);
        Span::linked(name, Link::File { path, line: item.line })
    });
    let origin = [
        ("Anchors", item.anchors.iter().map(|anchor| anchor.to_string().into()).collect()),
        ("Sources", item.sources.iter().flat_map(|source| source_links(scene, source)).collect()),
        ("Author", texts(author)),
        ("Updated", texts(item.updated.map(|at| at.strftime("%Y-%m-%d %H:%M UTC").to_string()))),
        ("Tags", texts(Some(item.tags.join(", ")))),
    ];
    let own = item.details.rows_without_outline().into_iter().map(|(name, value)| (name, texts(Some(value))));
    let identity = [
        ("File", file.into_iter().collect()),
        ("Address", texts(Some(item.address.to_string()))),
        ("Revision", texts((!item.is_folder()).then(|| item.revision.to_string()))),
    ];
    let fields = origin.into_iter().chain(own).chain(identity).filter(|(_, values)| !values.is_empty());
    fields.map(|(name, values)| Field { name: look::sentence_case(name), values }).collect()
}

/// The file at `path` with its symbols, as it is on disk.
pub(crate) fn parsed(scene: &Scene, path: &tacit_model::RelPath) -> Option<ParsedFile> {
    Some(ParsedFile::parse(path, source_text(scene.engine.project()?, path)?))
}

pub(crate) fn source_text(project: &Project, path: &tacit_model::RelPath) -> Option<String> {
    read_source(&project.root, path, IndexSettings::default().max_file_bytes()).ok()
}

fn source_links(scene: &Scene, Source { resource, title, quote, .. }: &Source) -> Vec<Span> {
    let link = if resource.starts_with("https://") || resource.starts_with("http://") {
        Some(Link::Web { url: resource.clone() })
    } else if let Ok(located) = scene.engine.locate(scene.call, resource) {
        Some(Link::Item { address: located.address() })
    } else {
        resource.parse().ok().and_then(|path| scene.file(&path)).map(|path| Link::File { path, line: None })
    };
    let quote = quote.as_ref().map(|quote| Span::toned(format!("“{quote}”"), Tone::Muted));
    [Span { link, ..title.as_ref().unwrap_or(resource).as_str().into() }].into_iter().chain(quote).collect()
}
