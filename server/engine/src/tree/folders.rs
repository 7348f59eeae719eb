//! The tree's fixed folders: what each is called, what belongs in it and which roots hold it.

use std::collections::{BTreeMap, BTreeSet};

use tacit_knowledge::catalog::{Site, shows};
use tacit_model::{Address, Folder, Item, RelPath, Root, View};

/// A folder's place, its title and what belongs in it. A top folder is shown once it has a row here.
const FOLDERS: &[(&str, &str, &str)] = &[
    ("sessions", "Chats", "Your chats with agents: what was typed and what was answered. Only you have them."),
    ("recall", "Recall", "What each prompt recalled, what it left out, and why. Only you see it."),
    ("memories", "Notes", "Short notes that people and agents keep for later."),
    ("memories/decisions", "Decisions", "What was chosen, why, and what was rejected."),
    ("memories/facts", "Facts", "Limits, traps and other things that the code does not show."),
    ("memories/preferences", "Preferences", "House rules, and how people like things done."),
    ("memories/handoffs", "Handoffs", "Where unfinished work stands, for whoever goes on with it."),
    ("memories/entities", "Entities", "The services, teams and terms that the project speaks of."),
    ("memories/events", "Events", "Incidents, releases and migrations, with what they taught."),
    ("contexts", "Contexts", "Named texts and journals that people write for agents."),
    ("skills", "Skills", "Procedures that an agent reads when it needs one, each a folder with a SKILL.md."),
    ("instructions", "Instructions", "AGENTS.md, CLAUDE.md and the other rule files that agents follow."),
    ("resources", "Resources", "The checkout's text and document files."),
    ("learning", "Learning", "Lessons: advice with test cases, which guides agents once it has been seen to help."),
    ("learning/proposals", "Candidates", "Lessons that wait to be run, and then accepted or turned down."),
    ("learning/accepted", "Accepted", "Lessons that helped in their cases. Recall offers them."),
    ("learning/history", "History", "Lessons that were rejected or replaced."),
    ("library", "Library", "Documents and web pages that were imported, to be searched and cited by page."),
    ("history", "History", "The commits of the current branch, with the reasons that they give."),
    ("code", "Code", "Every indexed file of the checkout, with its outline."),
    ("commits", "Proposals", "Changes to notes that an agent or a model suggested, for a person to apply or dismiss."),
];

pub(super) fn root_item(address: &Address, site: Option<&Site>) -> Item {
    let (title, summary) = match (&address.root, site.and_then(|site| site.project.as_ref())) {
        (Root::Workspace, _) => (address.workspace.as_str(), "A private set of projects.".to_owned()),
        (Root::Shared, _) => ("Shared", "What every project and chat of this workspace inherits.".to_owned()),
        (Root::Chats, _) => {
            ("Outside Projects", "The notes, chats and lessons of work outside any project.".to_owned())
        }
        (Root::Projects, _) => ("Projects", "A folder for each project that Tacit has been used in.".to_owned()),
        (Root::Project(alias), Some(project)) if project.root.is_dir() => {
            (alias.as_str(), format!("The project at {}.", project.root.display()))
        }
        (Root::Project(alias), _) => {
            (alias.as_str(), "Its checkout has moved or is gone. Run Tacit in it once to find it again.".to_owned())
        }
    };
    Item::folder(address.clone(), title, &summary)
}

/// The folder at `address`, if there is one. `counts` says how many entries lie directly in each.
pub(super) fn describe(view: &View, site: &Site, address: &Address, counts: &BTreeMap<String, usize>) -> Option<Item> {
    if address.place.is_empty() {
        return Some(root_item(address, Some(site)));
    }
    let top = address.folder().filter(|folder| shows(view, site, *folder))?;
    let place = address.place.as_str();
    let is_within =
        |folder: &str| folder.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let count: usize = counts.iter().filter(|(folder, _)| is_within(folder)).map(|(_, count)| count).sum();
    let item = match FOLDERS.iter().find(|(fixed, _, _)| *fixed == place) {
        Some((_, title, summary)) => Item::folder(address.clone(), title, summary),
        None if count > 0 => Item::folder(address.clone(), address.place.name(), ""),
        None => return None,
    };
    let is_counted = match top {
        Folder::Sessions | Folder::Recall | Folder::Resources | Folder::Code => false,
        // Its store is opened only for a look inside it.
        Folder::History => count > 0,
        _ => true,
    };
    Some(Item { count: is_counted.then_some(count), ..item })
}

/// The folders directly in `address`: the fixed ones, then any that entries lie in.
pub(super) fn children(view: &View, site: &Site, address: &Address, counts: &BTreeMap<String, usize>) -> Vec<Item> {
    let mut fixed: Vec<RelPath> = FOLDERS.iter().filter_map(|(place, _, _)| place.parse().ok()).collect();
    fixed.sort_by_key(|place| address.at(place.clone()).folder());
    let holding = counts.keys().filter_map(|folder| folder.parse::<RelPath>().ok());
    let holding = holding.flat_map(|folder| {
        std::iter::successors(Some(folder), |folder| Some(folder.parent())).take_while(|folder| !folder.is_empty())
    });
    let mut seen = BTreeSet::new();
    let places =
        fixed.into_iter().chain(holding).filter(|place| place.parent() == address.place && seen.insert(place.clone()));
    places.filter_map(|place| describe(view, site, &address.at(place), counts)).collect()
}
