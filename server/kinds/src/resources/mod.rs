//! The `resources` folder: a checkout's text and document files, at `resources/<path>`.

mod documents;

use std::collections::BTreeMap;

use tacit_codemap::{Skip, read_source};
use tacit_extract::document::is_document_name;
use tacit_index::code::{CodeFile, Snapshot};
use tacit_knowledge::{
    Catalog, Content,
    catalog::{Site, not_found},
    matching::Probe,
};
use tacit_model::{Address, Code, Error, Folder, Id, Item, RelPath, Result, Revision};
use tacit_project::{Call, Workdir};
use tacit_provenance::code;
use tacit_text::secrets::redact;

use documents::{abstract_of, document_text};

pub use documents::{Documents, read_documents};

const KIND: &str = "resource";

/// Prose that goes without an extension.
const PLAIN_NAMES: [&str; 8] =
    ["readme", "license", "licence", "notice", "changelog", "contributing", "authors", "copying"];

fn is_resource_name(path: &RelPath) -> bool {
    is_document_name(path.name()) || PLAIN_NAMES.iter().any(|name| path.name().eq_ignore_ascii_case(name))
}

/// Whether only a document parser gets text from it.
fn needs_parser(file: &CodeFile) -> bool {
    let is_skipped_as = |skip: &Skip| file.skipped.as_ref().is_some_and(|reason| *reason == skip.to_string());
    [Skip::Binary, Skip::Oversized].iter().any(is_skipped_as) && is_document_name(file.path.name())
}

fn resources(snapshot: &Snapshot) -> impl Iterator<Item = &CodeFile> {
    snapshot
        .all_files()
        .iter()
        .filter(|file| is_resource_name(&file.path) && (file.skipped.is_none() || needs_parser(file)))
}

fn place_of(path: &RelPath) -> RelPath {
    format!("{}/{path}", Folder::Resources).parse().unwrap_or_default()
}

fn path_at(place: &RelPath) -> RelPath {
    place.parts().skip(1).collect::<Vec<_>>().join("/").parse().unwrap_or_default()
}

fn id_of(path: &RelPath) -> Id {
    Id::derived(place_of(path).as_str())
}

fn file_item(site: &Site, file: &CodeFile) -> Item {
    let summary = match needs_parser(file) {
        true => abstract_of(&site.team, &file.path),
        false => Some(redact(&file.summary).into_owned()).filter(|summary| !summary.is_empty()),
    };
    Item {
        summary: summary
            .unwrap_or_else(|| format!("{} file.", file.path.extension().to_uppercase()).trim_start().to_owned()),
        revision: file.revision(),
        path: Some(file.path.clone()),
        ..Item::new(site.root.at(place_of(&file.path)), id_of(&file.path), KIND, file.path.name())
    }
}

fn folder_item(site: &Site, path: &RelPath, count: usize) -> Item {
    let summary = format!("{count} text or document file{}.", if count == 1 { "" } else { "s" });
    Item {
        count: Some(count),
        path: Some(path.clone()),
        ..Item::folder(site.root.at(place_of(path)), path.name(), &summary)
    }
}

pub fn list_resources(workdir: &Workdir, call: &Call, site: &Site, address: &Address) -> Result<Vec<Item>> {
    let Some(project) = site.project.as_ref().filter(|project| project.root.is_dir()) else {
        return Ok(Vec::new());
    };
    let folder = path_at(&address.place);
    code::ask_code(workdir, call, project, |snapshot| {
        let within: Vec<&CodeFile> = resources(snapshot).filter(|file| file.path.is_within(&folder)).collect();
        if within.is_empty() && !folder.is_empty() {
            return Err(not_found(address.place.as_str()));
        }
        let (mut folders, mut files) = (BTreeMap::<RelPath, usize>::new(), Vec::new());
        for file in within {
            match file.path.parts().nth(folder.parts().count()) {
                Some(_) if file.path.parent() == folder => files.push(file_item(site, file)),
                Some(name) => *folders.entry(folder.join(name)?).or_default() += 1,
                None => {}
            }
        }
        Ok(folders.iter().map(|(path, count)| folder_item(site, path, *count)).chain(files).collect())
    })
}

pub fn read_resources(workdir: &Workdir, call: &Call, site: &Site, address: &Address) -> Result<Content> {
    let missing = || not_found(address.place.as_str());
    let (project, path) = (site.project.as_ref().ok_or_else(missing)?, path_at(&address.place));
    code::ask_code(workdir, call, project, |snapshot| {
        let Some(file) = resources(snapshot).find(|file| file.path == path) else {
            let count = Some(resources(snapshot).filter(|file| file.path.is_within(&path)).count());
            let item = folder_item(site, &path, count.filter(|count| *count > 0).ok_or_else(missing)?);
            return Ok(Content::new(item.clone(), item.summary));
        };
        let text = match needs_parser(file) {
            true => document_text(workdir, call, &site.team, &path)?,
            false => read_source(&project.root, &path, project.index_settings()?.max_file_bytes()).map_err(|skip| {
                Error::new(
                    Code::NotFound,
                    format!("{path} is not read ({skip})"),
                    "`tacit status` shows what is skipped.",
                )
            })?,
        };
        let item = Item { revision: Revision::of(&text), ..file_item(site, file) };
        Ok(Content { file: Some(path.under(&project.root)), ..Content::new(item, redact(&text).into_owned()) })
    })
}

pub fn search_resources(
    catalog: &Catalog,
    call: &Call,
    site: &Site,
    place: &RelPath,
    probe: &Probe,
    limit: usize,
) -> Result<Vec<Item>> {
    // A search of everything has these files from `code` already.
    if place.is_empty() {
        return Ok(Vec::new());
    }
    let found = code::search_files(catalog, call, site, &path_at(place), is_resource_name, probe, limit)?;
    let as_resource = |item: Item| {
        let path = item.path.clone()?;
        Some(Item { address: site.root.at(place_of(&path)), kind: KIND.to_owned(), ..item })
    };
    Ok(found.into_iter().filter_map(as_resource).collect())
}
