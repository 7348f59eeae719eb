//! The `code` folder: `code/<checkout>/<path>` for each indexed file, and `<path>/<Symbol>` for what it defines.

use std::{cmp::Reverse, collections::BTreeMap};

use tacit_codemap::read_source;
use tacit_index::code::{CodeFile, CodeSymbol, Snapshot};
use tacit_knowledge::{
    Catalog, Content,
    catalog::{Site, not_found},
    matching::Probe,
};
use tacit_model::{Address, Code, Error, Folder, Id, Item, RelPath, Result, Revision, details};
use tacit_project::{Call, Project, Workdir};
use tacit_text::{counted, secrets};

use super::{KIND, ask_code, outline, search::search_code};

/// Files that speak for their folder, the best first.
const FRONT_FILES: [&str; 8] = ["readme", "lib", "mod", "__init__", "doc", "package-info", "index", "main"];

/// How many names a folder's abstract lists, when no file speaks for it.
const NAMES_LISTED: usize = 4;

/// A project's code as it lies in the tree.
pub(super) struct Shown<'a> {
    pub project: &'a Project,
    /// Which files a search takes in.
    pub only: fn(&RelPath) -> bool,
    /// Of `code/<checkout>`.
    top: Address,
}

enum Place<'a> {
    Folder(RelPath),
    File(&'a CodeFile),
    /// Several if they share the name.
    Symbols(&'a CodeFile, Vec<CodeSymbol>),
}

impl<'a> Shown<'a> {
    pub fn of(site: &'a Site) -> Option<Self> {
        let project = site.project.as_ref().filter(|project| project.root.is_dir())?;
        let place = format!("{}/{}", Folder::Code, project.checkout_name().replace('\\', "-")).parse().ok()?;
        Some(Self { project, only: |_| true, top: site.root.at(place) })
    }

    /// The checkout's name may be left out, as in `code/src/billing.rs`.
    fn find<'s>(&self, snapshot: &'s Snapshot, place: &RelPath) -> Result<Place<'s>> {
        let without = |parts: usize| place.parts().skip(parts).collect::<Vec<_>>().join("/").parse::<RelPath>().ok();
        let mut skipped = None;
        for path in [without(2).filter(|_| place.is_within(&self.top.place)), without(1)].into_iter().flatten() {
            match snapshot.file(&path) {
                Some(file) if file.skipped.is_none() => return Ok(Place::File(file)),
                Some(file) => skipped = file.skipped.as_ref(),
                None if path.is_empty() || snapshot.files().any(|file| file.path.is_within(&path)) => {
                    return Ok(Place::Folder(path));
                }
                None => {}
            }
            if let Some(file) = snapshot.file(&path.parent()) {
                let mut symbols = snapshot.symbols(file)?;
                symbols.retain(|symbol| address_part(symbol) == path.name());
                if !symbols.is_empty() {
                    return Ok(Place::Symbols(file, symbols));
                }
            }
        }
        Err(match skipped {
            Some(reason) => not_indexed(place, reason),
            None => Error { hint: "`tacit list code` shows what is indexed.".to_owned(), ..not_found(place.as_str()) },
        })
    }

    fn address(&self, path: &str) -> Address {
        self.top.at(self.top.place.join(path).unwrap_or_else(|_| self.top.place.clone()))
    }

    /// Folders first, then files.
    fn children(&self, snapshot: &Snapshot, folder: &RelPath) -> Vec<Item> {
        let depth = folder.parts().count();
        let (mut folders, mut files) = (BTreeMap::<&str, Vec<&CodeFile>>::new(), Vec::new());
        for file in snapshot.files().filter(|file| file.path.is_within(folder)) {
            let mut below = file.path.parts().skip(depth);
            match (below.next(), below.next()) {
                (Some(name), Some(_)) => folders.entry(name).or_default().push(file),
                _ => files.push(Item { title: file.path.name().to_owned(), ..self.file(file) }),
            }
        }
        folders
            .iter()
            .filter_map(|(name, files)| Some(self.folder(&folder.join(name).ok()?, files)))
            .chain(files)
            .collect()
    }

    /// `files` are all that lie below it.
    fn folder(&self, path: &RelPath, files: &[&CodeFile]) -> Item {
        let address = self.address(path.as_str());
        let title = address.place.name().to_owned();
        let item = Item::folder(address, &title, &secrets::redact(&folder_abstract(path, files)));
        Item { count: Some(files.len()), path: (!path.is_empty()).then(|| path.clone()), ..item }
    }

    pub fn file(&self, file: &CodeFile) -> Item {
        let address = self.address(file.path.as_str());
        let summary = match file.summary.is_empty() {
            true => format!("{}.", counted(file.lines as usize, "line")),
            false => secrets::redact(&file.summary).into_owned(),
        };
        Item {
            summary,
            revision: file.revision(),
            path: Some(file.path.clone()),
            details: details::Code { language: file.language.clone(), ..Default::default() }.into(),
            ..Item::new(address.clone(), Id::derived(&address.to_string()), KIND, file.path.as_str())
        }
    }

    fn symbol(&self, file: &CodeFile, symbol: &CodeSymbol) -> Item {
        let address = self.address(&format!("{}/{}", file.path, address_part(symbol)));
        let mut item = Item {
            id: Id::derived(&format!("{address}:{}", symbol.line)),
            address,
            title: symbol.name.clone(),
            summary: secrets::redact(&symbol.signature).into_owned(),
            line: Some(symbol.line),
            symbol: Some(symbol.name.clone()),
            ..self.file(file)
        };
        item.details.code_mut().into_iter().for_each(|code| code.symbol_kind = Some(symbol.kind.clone()));
        item
    }

    /// The wanted lines of the file as it is now, with any secret left out.
    fn document(&self, item: Item, file: &CodeFile, wanted: impl Fn(u32) -> bool) -> Result<Content> {
        let text = read_source(&self.project.root, &file.path, self.project.index_settings()?.max_file_bytes())
            .map_err(|skip| not_indexed(&file.path, &skip.to_string()))?;
        // Before the lines are picked, as a secret's label or start may stand above them.
        let shown = secrets::redact_keeping_lines(&text);
        let lines: String =
            shown.split_inclusive('\n').zip(1..).filter(|(_, line)| wanted(*line)).map(|(text, _)| text).collect();
        let document = Content::new(Item { revision: Revision::of(&text), ..item }, lines);
        Ok(Content { file: Some(file.path.under(&self.project.root)), ..document })
    }
}

fn not_indexed(path: &RelPath, reason: &str) -> Error {
    Error::new(
        Code::NotFound,
        format!("{path} is not indexed ({reason})"),
        "`tacit status` shows what is skipped, and the index settings.",
    )
}

/// C++ has `operator/`.
fn address_part(symbol: &CodeSymbol) -> String {
    symbol.name.replace(['/', '\\'], "-")
}

fn outlined(snapshot: &Snapshot, file: &CodeFile) -> Result<Vec<CodeSymbol>> {
    Ok(snapshot.symbols(file)?.into_iter().filter(|symbol| !symbol.local).collect())
}

/// What the folder's README or root module says of itself, else its size and its largest parts.
fn folder_abstract(folder: &RelPath, files: &[&CodeFile]) -> String {
    let depth = folder.parts().count();
    let speaks = |file: &&&CodeFile| {
        let below: Vec<_> = file.path.parts().skip(depth).collect();
        matches!(below[..], [_] | ["src", _]) && !file.summary.is_empty() && !file.summary.starts_with("Defines ")
    };
    let standing = |file: &CodeFile| FRONT_FILES.iter().position(|stem| file.path.stem().eq_ignore_ascii_case(stem));
    if let Some((_, summary)) =
        files.iter().filter(speaks).filter_map(|file| Some((standing(file)?, &file.summary))).min()
    {
        return summary.clone();
    }
    let (mut parts, mut languages) = (BTreeMap::<&str, u32>::new(), BTreeMap::<&str, u32>::new());
    for file in files {
        *parts.entry(file.path.parts().nth(depth).unwrap_or("")).or_default() += file.lines;
        if let Some(language) = &file.language {
            *languages.entry(language).or_default() += 1;
        }
    }
    let language =
        languages.into_iter().max_by_key(|(_, count)| *count).filter(|(_, count)| *count as usize * 2 > files.len());
    let language = language
        .map(|(name, count)| format!("{} {name}", if count as usize == files.len() { " of" } else { ", mostly" }));
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.sort_by_key(|(_, lines)| Reverse(*lines));
    let names: Vec<_> = parts.iter().take(NAMES_LISTED).map(|(name, _)| *name).collect();
    let more =
        if parts.len() > NAMES_LISTED { format!(" and {} more", parts.len() - NAMES_LISTED) } else { String::new() };
    let listed = if names.is_empty() { String::new() } else { format!(": {}{more}", names.join(", ")) };
    format!("{}{}{listed}.", counted(files.len(), "file"), language.unwrap_or_default())
}

pub fn list_code(workdir: &Workdir, call: &Call, site: &Site, address: &Address) -> Result<Vec<Item>> {
    let Some(shown) = Shown::of(site) else { return Ok(Vec::new()) };
    ask_code(workdir, call, shown.project, |snapshot| {
        if address.place.parts().count() == 1 {
            return Ok(vec![shown.folder(&RelPath::default(), &snapshot.files().collect::<Vec<_>>())]);
        }
        Ok(match shown.find(snapshot, &address.place)? {
            Place::Folder(folder) => shown.children(snapshot, &folder),
            Place::File(file) => outlined(snapshot, file)?.iter().map(|symbol| shown.symbol(file, symbol)).collect(),
            Place::Symbols(..) => Vec::new(),
        })
    })
}

pub fn read_code(workdir: &Workdir, call: &Call, site: &Site, address: &Address) -> Result<Content> {
    let shown = Shown::of(site).ok_or_else(|| not_found(address.place.as_str()))?;
    ask_code(workdir, call, shown.project, |snapshot| match shown.find(snapshot, &address.place)? {
        Place::Folder(folder) => {
            let item = shown
                .folder(&folder, &snapshot.files().filter(|file| file.path.is_within(&folder)).collect::<Vec<_>>());
            Ok(Content::new(item.clone(), item.summary))
        }
        Place::File(file) => {
            let mut item = shown.file(file);
            if let Some(code) = item.details.code_mut() {
                code.outline = outline::rows(&outlined(snapshot, file)?.iter().collect::<Vec<_>>());
            }
            shown.document(item, file, |_| true)
        }
        Place::Symbols(file, symbols) => shown.document(shown.symbol(file, &symbols[0]), file, |line| {
            symbols.iter().any(|symbol| symbol.lines.contains(line))
        }),
    })
}

pub fn search_code_folder(
    catalog: &Catalog,
    call: &Call,
    site: &Site,
    place: &RelPath,
    probe: &Probe,
    limit: usize,
) -> Result<Vec<Item>> {
    let Some(shown) = Shown::of(site) else { return Ok(Vec::new()) };
    let found = ask_code(catalog, call, shown.project, |snapshot| {
        let within = (!place.is_empty()).then(|| shown.find(snapshot, place)).transpose()?.map(|place| match place {
            Place::Folder(folder) => folder,
            Place::File(file) | Place::Symbols(file, _) => file.path.clone(),
        });
        search_code(catalog, call, &shown, snapshot, within.as_ref(), probe, limit)
    });
    match found {
        // Broken index settings, which `status` names, must not hide the knowledge.
        Err(cause) if cause.code == Code::Malformed && place.is_empty() => Ok(Vec::new()),
        found => found,
    }
}
