//! What history says of a place: its commits, and what was said in their pull requests.

use tacit_codemap::history::Commit;
use tacit_knowledge::{Catalog, catalog::Located};
use tacit_model::{Folder, Id, Item, Lines, Origin, RelPath, Result, Revision};
use tacit_provenance::{
    history::commit_item,
    pulls::{Landed, Reviews},
    subject::Subject,
};
use tacit_text::first_sentence;

use super::Knowledge;

const MOST_THREADS: usize = 3;
const MOST_DESCRIPTIONS: usize = 2;

/// A commit without a reason is followed by its pull request's description. With `is_whole` nothing is left out, and
/// all is in order of time.
pub(super) fn told(
    catalog: &Catalog,
    known: &Knowledge,
    subject: &Subject,
    commits: &[Commit],
    is_whole: bool,
) -> Result<Vec<Item>> {
    let Some(reviews) = Reviews::of(catalog, known.call, &known.view) else {
        return commits.iter().map(|commit| commit_item(catalog, commit)).collect();
    };
    let most = |few: usize| if is_whole { usize::MAX } else { few };
    let landed: Vec<Landed> = commits.iter().map(|it| Landed::new(&it.id, it.at, &it.subject)).collect();
    let (mut items, mut described) = (Vec::new(), Vec::new());
    for (commit, landed) in commits.iter().zip(&landed) {
        items.push(commit_item(catalog, commit)?);
        let is_wanted = described.len() < most(MOST_DESCRIPTIONS) && (is_whole || commit.body.is_empty());
        let description = is_wanted.then(|| reviews.description(landed)).flatten();
        if let Some(located) = description.filter(|it| !described.contains(&it.entry.id)) {
            described.push(located.entry.id.clone());
            items.push(review_item(&located, format!("brought commit {:.12}", commit.id)));
        }
    }
    for (located, lines) in reviews.threads(subject, &landed).into_iter().take(most(MOST_THREADS)) {
        let place = match lines {
            Some(Lines { first, last }) if first == last => format!("on line {first}"),
            lines => lines.map_or("on this file".to_owned(), |lines| format!("on lines {lines}")),
        };
        let item = review_item(&located, place);
        let later = items.iter().position(|other| is_whole && other.updated > item.updated);
        items.insert(later.unwrap_or(items.len()), item);
    }
    Ok(items)
}

fn review_item(located: &Located, location: String) -> Item {
    Item { snippet: Some(located.entry.overview.clone()), location: Some(location), review: None, ..located.item() }
}

/// What the instructions among `files` say of a place, and what other documents do.
pub(super) fn written(
    catalog: &Catalog,
    known: &Knowledge,
    subject: &Subject,
    files: &[RelPath],
) -> Result<[Vec<Item>; 2]> {
    let named = subject.symbol().map_or(subject.path.as_str(), |symbol| &symbol.name);
    let mut found = [Vec::new(), Vec::new()];
    for passage in subject.passages(&known.links.log, &known.links.definitions, files) {
        let (folder, kind, name) = match passage.is_instruction {
            true => (Folder::Instructions, "instructions", passage.path.as_str().replace('/', "+")),
            false => (Folder::Resources, "resource", passage.path.to_string()),
        };
        if !known.view.enters(Origin::Own, folder) {
            continue;
        }
        let address = catalog.root().at(format!("{folder}/{name}").parse()?);
        let title = passage.heading.map_or(passage.path.to_string(), |heading| format!("{}: {heading}", passage.path));
        let id = Id::derived(address.place.as_str());
        found[usize::from(!passage.is_instruction)].push(Item {
            summary: first_sentence(&passage.text),
            revision: Revision::of(&passage.text),
            snippet: Some(passage.text),
            location: Some(format!("names {named} on line {}", passage.line)),
            line: Some(passage.line),
            path: Some(passage.path),
            ..Item::new(address, id, kind, &title)
        });
    }
    Ok(found)
}
