//! How an item looks wherever it appears: its icon, badges and few words.

use tacit_model::{AuthorKind, Folder, Item, ReviewState, Root, Scope, State};
use tacit_text::{clip, counted, one_line};

use crate::{Badge, Block, Link, Node, Row, Span, Tone, features::actions};

/// Codicons, by an item's kind or the last part of a fixed folder's place. The rest take their top folder's.
const ICONS: &[(&str, &str, &str)] = &[
    ("decision", "decisions", "law"),
    ("fact", "facts", "info"),
    ("preference", "preferences", "heart"),
    ("handoff", "handoffs", "arrow-swap"),
    ("entity", "entities", "organization"),
    ("event", "events", "calendar"),
    ("git-commit", "", "git-commit"),
];

const TITLE_CHARS: usize = 200;

pub(crate) fn icon(item: &Item) -> &'static str {
    let depth = item.address.place.parts().count();
    let in_memories = item.address.folder() == Some(Folder::Memories);
    let named = ICONS
        .iter()
        .find(|(kind, folder, _)| item.kind == *kind || (in_memories && item.address.place.name() == *folder));
    if let Some((_, _, icon)) = named {
        return icon;
    }
    let Some(folder) = item.address.folder() else {
        return match item.address.root {
            Root::Shared => "globe",
            Root::Chats => "comment-discussion",
            Root::Workspace | Root::Projects => "folder-library",
            Root::Project(_) => "repo",
        };
    };
    match folder {
        // VS Code hands `folder` and `file` to the file icon theme, which may draw nothing.
        _ if depth > 1 && item.is_folder() => "symbol-folder",
        Folder::Code if depth > 1 => "file-code",
        Folder::Resources | Folder::Library if depth > 1 => "file-text",
        Folder::Memories => "bookmark",
        Folder::Contexts => "note",
        Folder::Learning => "mortar-board",
        Folder::Code => "code",
        Folder::Skills => "tools",
        Folder::Instructions => "checklist",
        Folder::Resources => "files",
        Folder::Library => "library",
        Folder::History => "git-commit",
        Folder::Sessions => "comment",
        Folder::Commits => "git-pull-request",
        Folder::Recall => "history",
    }
}

pub(crate) fn badges(item: &Item) -> Vec<Badge> {
    let state = match item.state {
        Some(State::Draft) if item.address.folder() == Some(Folder::History) => {
            Some(Badge::new('?', "From outside the team", Tone::Muted))
        }
        Some(State::Draft) => Some(Badge::new('?', "Awaiting review", Tone::Info)),
        Some(State::Disputed) => Some(Badge::new('✕', "Disputed", Tone::Bad)),
        Some(State::Retired | State::Deprecated) => Some(Badge::new('–', "Deprecated", Tone::Muted)),
        Some(State::Forgotten) => Some(Badge::new('–', "Hidden by an agent", Tone::Muted)),
        Some(State::Live) | None => None,
    };
    let stale = item.stale.as_ref().map(|_| Badge::new('!', "Stale", Tone::Warning));
    [state, stale, item.pinned.then(|| Badge::new('★', "Pinned", Tone::Plain))].into_iter().flatten().collect()
}

/// Kind or item count, trust, scope.
pub(crate) fn status(item: &Item) -> Vec<String> {
    let kind = match item.count {
        Some(count) if item.is_folder() => counted(count, "item"),
        _ => sentence_case(&item.kind),
    };
    let trust = item.author_kind.map(|author| match (item.review, author, &item.author) {
        (Some(ReviewState::Reviewed), ..) => format!("Reviewed by {}", item.reviewers.join(", ")),
        (_, AuthorKind::Person, Some(name)) if item.address.folder() == Some(Folder::Library) => {
            format!("Imported by {name}")
        }
        (_, AuthorKind::Person, Some(name)) => format!("Written by {name}"),
        (_, AuthorKind::Agent, _) => "From an agent, unreviewed".to_owned(),
        (_, AuthorKind::Extraction, _) => "Extracted, unreviewed".to_owned(),
        (None, ..) => "Author unknown".to_owned(),
        _ => "Unreviewed".to_owned(),
    });
    let scope = item.scope.as_ref().map(|scope| match scope {
        Scope::Main if item.address.root == Root::Chats => "Only you".to_owned(),
        Scope::Main => "Team".to_owned(),
        Scope::Personal => "Only you".to_owned(),
        Scope::Shared => "All your projects".to_owned(),
        Scope::Named(name) => format!("Private scope {name}"),
    });
    [Some(kind), trust, scope].into_iter().flatten().collect()
}

/// What tells a row from its neighbours.
fn description(item: &Item) -> String {
    let is_hit = item.score.is_some();
    match (&item.path, item.line, item.anchors.first()) {
        _ if item.is_folder() => item.count.filter(|count| *count > 0).map(|count| count.to_string()),
        (Some(path), Some(line), _) if is_hit => Some(format!("{path}:{line}")),
        _ if item.details.skill().is_some_and(|skill| skill.overridden_by().is_some()) => Some("overridden".to_owned()),
        _ if is_hit => Some(item.location.clone().unwrap_or_else(|| item.kind.replace('-', " "))),
        (_, _, Some(anchor)) => Some(anchor.symbol.clone().unwrap_or_else(|| anchor.path.name().to_owned())),
        _ => (item.author_kind == Some(AuthorKind::Agent)).then(|| "agent".to_owned()),
    }
    .unwrap_or_default()
}

pub(crate) fn title(item: &Item) -> String {
    clip(&one_line(&item.title), TITLE_CHARS)
}

pub(crate) fn is_expandable(item: &Item) -> bool {
    item.is_folder() || item.count.is_some_and(|count| count > 0)
}

/// `git-commit` as "Git commit".
pub(crate) fn sentence_case(name: &str) -> String {
    let mut letters = name.chars().map(|c| if c == '-' || c == '_' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl From<&Item> for Node {
    fn from(item: &Item) -> Self {
        Self {
            address: item.address.clone(),
            revision: item.revision.clone(),
            title: title(item),
            description: description(item),
            summary: item.snippet.clone().unwrap_or_else(|| item.summary.clone()),
            icon: icon(item).to_owned(),
            badges: badges(item),
            expandable: is_expandable(item),
            current: false,
            actions: actions().filter(|action| (action.applies)(item)).map(|action| action.id.to_owned()).collect(),
        }
    }
}

/// A link to the item's card, above its abstract.
impl From<&Item> for Row {
    fn from(item: &Item) -> Self {
        let summary = item.snippet.as_ref().unwrap_or(&item.summary);
        // A short note's title is its first sentence.
        let adds = !summary.is_empty() && summary.trim_end_matches('.') != item.title;
        Self {
            icon: Some(icon(item).to_owned()),
            description: description(item),
            badges: badges(item),
            blocks: adds.then(|| Block::text(Span::toned(summary, Tone::Muted))).into_iter().collect(),
            ..Self::new(Span::linked(title(item), Link::Item { address: item.address.clone() }))
        }
    }
}

impl Block {
    pub fn items<'a>(items: impl IntoIterator<Item = &'a Item>) -> Self {
        Self::List { rows: items.into_iter().map(Row::from).collect() }
    }
}
