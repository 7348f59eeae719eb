//! Skills: a folder with a `SKILL.md` each. Of several with one name, the first in `HOMES` is in force.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tacit_disk::Stamp;
use tacit_extract::guidance::Host::{self, Claude, Codex, Copilot, Cursor, Gemini};
use tacit_knowledge::{
    Catalog, Content,
    catalog::{Located, Reader, Reading, Store, StoreKind},
};
use tacit_model::{
    Code, Digest, Error, Folder, Item, Passage, Purpose, RelPath, Result,
    details::{Skill, SkillHome},
};
use tacit_project::Call;
use tacit_provenance::judgement;

use super::{MOST_BYTES, SKILL, entry, names_of, text_at};

pub(super) const KIND: &str = "skill";

const FILE_NAMES: [&str; 2] = ["SKILL.md", "skill.md"];

const BUILT_IN: [(&str, &str); 1] = [("tacit-memory", SKILL)];

/// How many of a skill's other files its reading names.
const FILES_NAMED: usize = 50;

/// A folder of skills.
struct Home {
    store: StoreKind,
    /// From the store's top, or with `~/` from the user's home folder.
    folder: &'static str,
    /// Ends the address of a skill here that another of the same store overrides.
    mark: &'static str,
    hosts: &'static [Host],
}

const BUILT_IN_FOLDER: &str = "built-in";

const CLAUDES: &[Host] = &[Claude, Copilot, Cursor];

const AGENTS: &[Host] = &[Codex, Copilot, Cursor, Gemini];

const HOMES: [Home; 7] = [
    Home { store: StoreKind::Checkout, folder: ".tacit/skills", mark: "tacit", hosts: &[] },
    Home { store: StoreKind::Checkout, folder: ".claude/skills", mark: "claude", hosts: CLAUDES },
    Home { store: StoreKind::Checkout, folder: ".agents/skills", mark: "agents", hosts: AGENTS },
    Home { store: StoreKind::Shared, folder: "skills", mark: "tacit", hosts: &[] },
    Home { store: StoreKind::Shared, folder: "~/.claude/skills", mark: "claude", hosts: CLAUDES },
    Home { store: StoreKind::Shared, folder: "~/.agents/skills", mark: "agents", hosts: AGENTS },
    Home { store: StoreKind::Shared, folder: BUILT_IN_FOLDER, mark: "built-in", hosts: &[] },
];

impl Home {
    fn shown(&self) -> SkillHome {
        match self.folder {
            "skills" => SkillHome::Shared,
            BUILT_IN_FOLDER => SkillHome::BuiltIn,
            folder => SkillHome::Folder(folder.to_owned()),
        }
    }

    fn names(&self, store: &Store) -> Vec<String> {
        if self.folder == BUILT_IN_FOLDER {
            return BUILT_IN.map(|(name, _)| name.to_owned()).into();
        }
        let folder = self.folder.parse().ok().and_then(|folder| Skills.source(store, &folder));
        let children = folder.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        children
            .filter_map(|child| child.file_name().into_string().ok())
            .filter(|name| !name.starts_with('.'))
            .collect()
    }

    /// The file of its skill with this name, if it has one.
    fn skill(&self, store: &Store, name: &str) -> Option<(RelPath, Stamp)> {
        FILE_NAMES.iter().find_map(|file| {
            let file: RelPath = format!("{}/{name}/{file}", self.folder).parse().ok()?;
            let stamp = match self.folder {
                BUILT_IN_FOLDER => Stamp::of_all(Digest::of(built_in(name)?).0.map(|byte| Stamp(i64::from(byte) + 1))),
                _ => Stamp::at(&Skills.source(store, &file)?),
            };
            (stamp != Stamp::MISSING).then_some((file, stamp))
        })
    }
}

fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// A search of everything is for what the project knows, which a built-in skill is not.
pub fn is_built_in(item: &Item) -> bool {
    item.details.skill().is_some_and(|skill| skill.from == SkillHome::BuiltIn)
}

fn homes(store: &Store) -> impl Iterator<Item = &'static Home> {
    let kind = store.kind;
    HOMES.iter().filter(move |home| home.store == kind)
}

/// A skill's home and name, from its file.
fn parts<'a>(store: &Store, file: &'a RelPath) -> Option<(&'static Home, &'a str)> {
    let name = file.parts().nth_back(1)?;
    homes(store).find(|home| file.parent().parent().as_str() == home.folder).map(|home| (home, name))
}

pub struct Skills;

impl Reader for Skills {
    fn name(&self) -> &'static str {
        "skills"
    }

    fn serves(&self, store: StoreKind) -> bool {
        HOMES.iter().any(|home| home.store == store)
    }

    /// A skill's address depends on whether another overrides it, so its stamp does too.
    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)> {
        let mut seen = std::collections::HashSet::new();
        let all = homes(store).flat_map(|home| home.names(store).into_iter().map(move |name| (home, name)));
        all.filter_map(|(home, name)| {
            let (file, stamp) = home.skill(store, &name)?;
            Some((file, if seen.insert(name) { stamp } else { Stamp::of_all([stamp]) }))
        })
        .collect()
    }

    fn complete(&self, catalog: &Catalog, _: &Call, located: &Located, item: Item) -> Item {
        with_precedence(catalog, located, item)
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        homes(store).filter_map(|home| home.folder.parse().ok()).collect()
    }

    /// The user's own links may lead anywhere. A checkout's may not.
    fn source(&self, store: &Store, file: &RelPath) -> Option<PathBuf> {
        match (store.kind, file.as_str().strip_prefix("~/")) {
            (StoreKind::Checkout, _) => tacit_disk::confined(store.shelf.base(), file).ok(),
            (_, Some(rest)) => Some(rest.parse::<RelPath>().ok()?.under(store.user_home.as_deref()?)),
            _ => (file.parts().next() != Some(BUILT_IN_FOLDER)).then(|| file.under(store.shelf.base())),
        }
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let Some((home, name)) = parts(store, file) else { return Ok(Reading::default()) };
        let text = match (self.source(store, file), built_in(name)) {
            (Some(source), _) => text_at(&source)?,
            (None, Some(text)) if home.folder == BUILT_IN_FOLDER => text.to_owned(),
            _ => return Ok(Reading::default()),
        };
        let is_first = homes(store)
            .find(|home| home.skill(store, name).is_some())
            .is_some_and(|first| first.folder == home.folder);
        let mark = if is_first { String::new() } else { format!("@{}", home.mark) };
        let (mut entry, guidance) =
            entry(store, file, format!("{}/{name}{mark}", Folder::Skills).parse()?, KIND, &text);
        name.clone_into(&mut entry.title);
        entry.details =
            Skill { from: home.shown(), loaded_by: names_of(home.hosts), namesakes: Vec::new(), files: Vec::new() }
                .into();
        // Recall offers what a skill is for, and the agent reads it whole if it wants to.
        entry.overview.clone_from(&entry.summary);
        let body = (home.folder != BUILT_IN_FOLDER).then_some(guidance.body);
        entry.passages =
            [entry.summary.clone()].into_iter().chain(body).map(|text| Passage { text, location: None }).collect();
        // The hooks remind an agent of the built-in skill.
        entry.standing.recallable &= is_first && home.folder != BUILT_IN_FOLDER;
        Ok(Reading { entries: vec![entry], problems: Vec::new() })
    }
}

/// Every skill that this project has or inherits, by name, with the one in force first.
pub fn skills(catalog: &Catalog, call: &Call) -> Result<Vec<Item>> {
    Ok(all_skills(catalog, call)?.iter().map(|located| judgement::item(catalog, call, located)).collect())
}

fn all_skills(catalog: &Catalog, call: &Call) -> Result<Vec<Located>> {
    let view = catalog.view(call, Purpose::List)?;
    let mut all = catalog.entries_in(call, &view, &catalog.own_stores(), &Folder::Skills.to_string().parse()?)?;
    let rank = |located: &Located| {
        HOMES.iter().position(|home| located.entry.details.skill().is_some_and(|skill| skill.from == home.shown()))
    };
    all.sort_by_key(|located| (located.entry.title.clone(), rank(located)));
    Ok(all)
}

/// The skill in force with this name, or the one at this address. With `file`, another file of its folder.
pub fn read_skill(catalog: &Catalog, call: &Call, reference: &str, file: Option<&str>) -> Result<Content> {
    let all = all_skills(catalog, call)?;
    let by_name =
        all.iter().find(|located| located.entry.title == reference.trim()).map(|located| located.address().to_string());
    let mut skill = catalog
        .locate(call, by_name.as_deref().unwrap_or(reference))
        .ok()
        .map(|located| judgement::content(catalog, call, &located, located.entry.text.clone()))
        .filter(|read| read.item.kind == KIND)
        .ok_or_else(|| {
            let mut names: Vec<&str> = all.iter().map(|located| located.entry.title.as_str()).collect();
            names.dedup();
            Error::new(
                Code::NotFound,
                format!("there is no skill {reference:?}"),
                format!("There are: {}.", names.join(", ")),
            )
        })?;
    let folder = skill.file.as_deref().and_then(Path::parent).map(Path::to_owned).unwrap_or_default();
    let others = if skill.file.is_some() { other_files(&folder) } else { Vec::new() };
    let named = &others[..others.len().min(FILES_NAMED)];
    let Some(file) = file.map(str::trim).filter(|file| !file.is_empty() && !FILE_NAMES.contains(file)) else {
        skill.item.details.skill_mut().into_iter().for_each(|skill| skill.files = named.to_vec());
        return Ok(skill);
    };
    let wanted = file.parse::<RelPath>().ok().filter(|wanted| others.contains(wanted)).ok_or_else(|| {
        let named = named.iter().map(RelPath::as_str).collect::<Vec<_>>().join(", ");
        let hint = if named.is_empty() { "It has no other files.".to_owned() } else { format!("It has: {named}.") };
        Error::new(Code::NotFound, format!("the skill {} has no file {file:?}", skill.item.title), hint)
    })?;
    let text = tacit_codemap::read_source(&folder, &wanted, MOST_BYTES).map_err(|skip| {
        Error::new(Code::NoText, format!("{wanted} is not read ({skip})"), "Only a skill's text files are.")
    })?;
    Ok(Content { text: tacit_text::secrets::redact(&text).into_owned(), file: Some(wanted.under(&folder)), ..skill })
}

/// The homes that have a skill of this one's name, best first, each with whether it is this one's.
fn namesakes(catalog: &Catalog, skill: &Located) -> Vec<(&'static Home, bool)> {
    let Some((own, name)) = parts(&skill.store, &skill.file) else { return Vec::new() };
    let checkout = if skill.store.kind == StoreKind::Checkout { &skill.store } else { &catalog.own.team };
    let shared = if skill.store.kind == StoreKind::Shared { &skill.store } else { &catalog.shared.private };
    let has = |home: &&Home| {
        [checkout, shared].into_iter().any(|store| store.kind == home.store && home.skill(store, name).is_some())
    };
    HOMES.iter().filter(has).map(|home| (home, home.folder == own.folder)).collect()
}

/// Says of a skill which others with its name it overrides, or which overrides it.
fn with_precedence(catalog: &Catalog, located: &Located, mut item: Item) -> Item {
    if let Some(skill) = item.details.skill_mut() {
        skill.namesakes = namesakes(catalog, located).iter().map(|(home, _)| home.shown()).collect();
    }
    item
}

pub(super) fn is_overridden(catalog: &Catalog, skill: &Located) -> bool {
    namesakes(catalog, skill).first().is_some_and(|(_, is_own)| !is_own)
}

/// Whether the host has a skill of this name by itself. One that is not known may have any that some host has.
pub(super) fn host_has_skill(catalog: &Catalog, host: Option<Host>, skill: &Located) -> bool {
    namesakes(catalog, skill)
        .iter()
        .any(|(home, _)| host.map_or(!home.hosts.is_empty(), |host| home.hosts.contains(&host)))
}

/// Without hidden files and links.
fn other_files(folder: &Path) -> Vec<RelPath> {
    let found = ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build().flatten();
    let files = found.filter(|found| found.file_type().is_some_and(|kind| kind.is_file()));
    let mut files: Vec<RelPath> = files.filter_map(|file| RelPath::below(folder, file.path())).collect();
    files.retain(|file| !FILE_NAMES.contains(&file.as_str()));
    files.sort();
    files
}
