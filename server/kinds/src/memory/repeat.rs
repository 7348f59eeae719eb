//! A text that is already kept: finds its record, and gives that what is new.

use std::{collections::BTreeSet, fs, sync::Arc};

use tacit_index::knowledge::sameness;
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Store},
    records::{self, allow_secrets},
};
use tacit_model::{
    Anchor, AuthorKind, Code, Error, Item, Kind, Record, RelPath, Result, Scope, State, Status, View, Viewer,
};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::{anchor_value, deadline_value};
use tacit_text::{FrontMatter, Value};

use super::{
    edit::{Edit, may_change, propose_instead, rewrite},
    reader::Memories,
    remember::{Remember, Written, embed_written},
};
use crate::{
    fields::clean_tags,
    proposals::{Change, Target},
};

/// The files that lay where a scope's new memories go, before the index was asked for a text.
pub(super) struct Neighbours<'a> {
    pub store: &'a Store,
    pub scope: &'a Scope,
    pub files: BTreeSet<RelPath>,
}

impl<'a> Neighbours<'a> {
    pub fn of(store: &'a Store, scope: &'a Scope) -> Self {
        let mut files = BTreeSet::new();
        for folder in Kind::ALL.into_iter().flat_map(|kind| Memories::folder(store, scope, kind)) {
            let listing = fs::read_dir(folder.under(store.shelf.base())).into_iter().flatten().flatten();
            files.extend(listing.filter_map(|file| folder.join(file.file_name().to_str()?).ok()));
        }
        Self { store, scope, files }
    }

    /// Fails with `conflict` if another writer has added `body` since.
    pub fn refuse_newcomer(&self, body: &str) -> Result<()> {
        let now = Self::of(self.store, self.scope);
        let mut texts = now.files.difference(&self.files).flat_map(|file| self.store.shelf.text(file));
        match texts.any(|text| sameness(&FrontMatter::parse(&text).body) == sameness(body)) {
            true => Err(Error::new(Code::Conflict, "another program is writing the same text", "Try again.")),
            false => Ok(()),
        }
    }
}

/// The edit that gives `record` what `news` says. Its tags, anchors and sources only grow. `anchors` are those of `news`.
fn edit_for(record: &Record, news: &Remember, anchors: &[Anchor]) -> Edit {
    let known: Vec<String> = record.anchors.iter().map(ToString::to_string).collect();
    let more: Vec<String> = anchors.iter().map(ToString::to_string).filter(|new| !known.contains(new)).collect();
    let tags = clean_tags(&[record.tags.as_slice(), &news.tags].concat());
    let sources = news.sources.iter().filter(|new| record.sources.iter().all(|old| old.resource != new.resource));
    let sources: Vec<_> = record.sources.iter().chain(sources).cloned().collect();
    Edit {
        id: record.id.to_string(),
        title: news.title.clone(),
        kind: news.kind,
        tags: (tags.len() > clean_tags(&record.tags).len()).then_some(tags),
        anchors: (!more.is_empty()).then(|| [known, more].concat()),
        sources: (sources.len() > record.sources.len()).then_some(sources),
        ..Edit::default()
    }
}

/// Gives a record all that was asked for with its text. Where the caller may not, that is proposed or refused.
pub(super) fn restate(
    catalog: &Catalog,
    call: &Call,
    same: Located,
    news: &Remember,
    anchors: &[Anchor],
) -> Result<Written> {
    let known = |item: Item, updated| Written {
        item,
        created: false,
        updated,
        twin: None,
        contradicts: Vec::new(),
        suggested_anchors: Vec::new(),
    };
    let mut open = records::open_record(same, None)?;
    let (before, edit) = (open.front.to_string(), edit_for(&open.record, news, anchors));
    rewrite(catalog, &mut open, &edit, &catalog.signature(call))?;
    let edited = open.front.to_string();
    if news.pinned && !open.record.pinned {
        open.front.set("pinned", Value::literal(true));
    }
    if news.draft && open.record.status != Status::Draft {
        open.front.set("status", Value::text(Status::Draft));
    }
    if let Some(at) = news.stale_after.filter(|at| Some(*at) != open.record.stale_after) {
        open.front.set("stale_after", deadline_value(at));
    }
    allow_secrets(call, news.allow_secret, &mut open.front);
    if open.front.to_string() == before {
        return Ok(known(judgement::item(catalog, call, &open.located), false));
    }
    if may_change(call, &open.located.entry, records::writes_drafts(catalog, call)?) {
        let written = records::save_record(catalog, call, open, "edited")?;
        embed_written(catalog, call, &written);
        return Ok(known(judgement::item(catalog, call, &written), true));
    }
    if open.front.to_string() != edited {
        call.require_person(&format!("make a draft of {} or say when it goes stale", open.record.id))?;
    }
    let change = Change::Correct { target: Target::of(&open), edit };
    Ok(known(propose_instead(catalog, call, open, change)?, false))
}

pub(super) fn same_text(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    store: &Arc<Store>,
    scope: &Scope,
    body: &str,
) -> Result<Option<Located>> {
    // An agent that offers this text already knows it, so it may be told of a record that it cannot see.
    let is_agent = !call.viewer.is_person();
    let view = View { viewer: Viewer::Person, deprecated: is_agent, ..view.clone() };
    let digest = sameness(body);
    let found =
        catalog.gather(call, &view, std::slice::from_ref(store), |index, filter| index.by_sameness(filter, digest))?;
    let mut same: Vec<Located> = found.iter().filter_map(|located| located.reread(&view)).collect();
    same.retain(|Located { reader, entry, .. }| {
        reader.name() == Memories.name() && entry.standing.scope == *scope && sameness(&entry.text) == digest
    });
    let state = |located: &Located| located.entry.standing.state;
    let is_own_draft =
        |located: &Located| state(located) == State::Draft && located.entry.generated.by.kind() == AuthorKind::Agent;
    if let Some(known) = same.iter().find(|located| !is_agent || state(located) == State::Live || is_own_draft(located))
    {
        return Ok(Some(known.clone()));
    }
    if same.iter().any(|located| matches!(state(located), State::Disputed | State::Deprecated)) {
        let hint = "Do not rely on it. If you believe that it holds, tell the user.";
        return Err(Error::new(Code::Conflict, "a person has disputed or retired this very text", hint));
    }
    Ok(None)
}

/// Gives a record more anchors and tags, where the caller may change it.
pub(super) fn add_to(
    catalog: &Catalog,
    call: &Call,
    same: Located,
    anchors: Vec<Anchor>,
    tags: &[String],
) -> Result<Located> {
    let entry = &same.entry;
    let mut known: BTreeSet<String> = entry.anchors.iter().map(ToString::to_string).collect();
    let anchors: Vec<Anchor> = anchors.into_iter().filter(|anchor| known.insert(anchor.to_string())).collect();
    let all_tags = clean_tags(&[&entry.tags, tags].concat());
    let more_tags = all_tags.len() > clean_tags(&entry.tags).len();
    if (anchors.is_empty() && !more_tags) || !may_change(call, entry, records::writes_drafts(catalog, call)?) {
        return Ok(same);
    }
    let mut open = records::open_record(same, None)?;
    anchors.iter().for_each(|anchor| open.front.append("anchors", anchor_value(anchor)));
    if more_tags {
        open.front.set("tags", Value::texts(all_tags));
    }
    records::save_record(catalog, call, open, "edited")
}
