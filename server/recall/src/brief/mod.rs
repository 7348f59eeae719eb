//! The brief: what an agent should know before it starts, within a budget.

mod file;
mod git_hook;
mod records;
mod sheet;
mod start;

use serde::{Deserialize, Serialize};
use tacit_kinds::contexts::{self, AttachmentState, ContextType, Holder, JOURNAL, Tier};
use tacit_knowledge::{Catalog, catalog::Located};
use tacit_model::{Disclosure, Entry, Item, OrLog, Purpose, Result, Scope, View};
use tacit_project::{
    Call, Workdir,
    chat_state::{self, sent_mark},
    tracker::Patience,
};
use tacit_provenance::judgement;
use tacit_text::{clip, one_line};

use crate::recall;
use records::{brief_records, group_of};
use sheet::{Group, Sheet, Slot, indented};

pub use file::{BriefFile, mend_brief_file, refresh_brief, scrub_brief_files, scrub_every_brief_file, write_brief};
pub use git_hook::{GitHook, install_brief_hook, remove_brief_hook};

/// A record up to this long is given whole. Of a longer one that is not pinned, the abstract is.
const SHORT_RECORD_CHARS: usize = 400;

/// Records that are not pinned leave up to one part in this many of the budget to the index.
const INDEX_SHARE: usize = 5;

const INDEX_ABSTRACT_CHARS: usize = 160;

/// Of a journal that does not fit, this many of the newest entries are named.
const NEWEST_ENTRIES: usize = 3;

/// `[brief]` in the user's settings.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct BriefSettings {
    max_chars: usize,
}

impl Default for BriefSettings {
    fn default() -> Self {
        Self { max_chars: 8000 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Brief {
    pub topic: String,
    /// Files in play, as typed.
    pub files: Vec<String>,
    pub max_chars: Option<usize>,
    /// Adds this chat's attached contexts.
    pub chat: Option<String>,
    /// Adds this automation's. By default, the one that `TACIT_AUTOMATION` names.
    pub automation: Option<String>,
    /// The marks of notes that the chat holds already, which are left out.
    #[serde(skip)]
    pub held: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Briefed {
    /// For the agent's context. Empty when `items` is.
    pub text: String,
    /// Contexts, then records by rank, then the index.
    pub items: Vec<Item>,
    /// The groups that had more than fits, such as `decisions`.
    pub more: Vec<String>,
    /// For the person: each context that was shortened or skipped.
    pub notices: Vec<String>,
    /// Of what was given whole, which recall need not send again.
    #[serde(skip)]
    marks: Vec<String>,
}

/// With no topic and no files, the newest records of each kind stand in for the relevant ones.
pub fn brief(catalog: &Catalog, call: &Call, request: &Brief) -> Result<Briefed> {
    compose(catalog, call, catalog.view(call, Purpose::Brief)?, request, true)
}

/// Of nothing but what the checkout itself holds.
fn team_brief(catalog: &Catalog, call: &Call, request: &Brief) -> Result<Briefed> {
    let mut view = catalog.view(call, Purpose::Brief)?;
    view.disclosure = view.disclosure.narrowed(&Disclosure { scopes: Some([Scope::Main].into()), folders: None });
    compose(catalog, call, view, request, true)
}

/// For a chat's start, resume or compaction: contexts, pinned records, the team's unanchored notes
/// and the index. What it gives whole counts as sent to `request.chat`.
pub fn opening_brief(catalog: &Catalog, call: &Call, request: &Brief) -> Result<Briefed> {
    let briefed = compose(catalog, call, catalog.view(call, Purpose::Brief)?, request, false)?;
    call.check()?;
    if let Some(chat) = &request.chat {
        contexts::renew_attachments(catalog, chat);
        // Without a writable home a repeat is better than silence.
        chat_state::mark_sent(catalog, chat, &briefed.marks).or_log("note that a chat has the brief");
    }
    Ok(briefed)
}

pub fn brief_chars(workdir: &Workdir) -> Result<usize> {
    Ok(workdir.settings()?.section::<BriefSettings>("brief")?.max_chars)
}

fn compose(catalog: &Catalog, call: &Call, view: View, request: &Brief, survey: bool) -> Result<Briefed> {
    let budget = request.max_chars.unwrap_or(brief_chars(catalog)?);
    let mut briefed = Briefed::default();
    let (leading, on_request) = brief_contexts(catalog, call, &view, request, &mut briefed.notices)?;
    let current = |found: Vec<Located>| found.iter().filter_map(|found| found.reread(&view)).collect::<Vec<_>>();
    let mut records = current(brief_records(catalog, call, &view, request, survey)?);
    records.retain(|found| !request.held.contains(&sent_mark(&found.entry)));
    // A chat's start does not wait for git to find code that has moved.
    recall::keep_current(catalog, call, if survey { call.patience() } else { Patience::None }, &mut records)?;

    let mut sheet = Sheet::default();
    let mut slots = |found: Vec<Located>, group: fn(&Entry) -> Group| -> Vec<(Slot, Located)> {
        found.into_iter().map(|found| (sheet.slot(group(&found.entry)), found)).collect()
    };
    let leading = slots(current(leading), |_| Group::Contexts);
    let records = slots(records, group_of);
    let on_request = slots(current(on_request), |_| Group::Index);
    fill_contexts(catalog, call, &view, &mut sheet, &leading, budget, &mut briefed)?;

    let index: Vec<String> = on_request.iter().map(|(_, found)| index_line(&found.entry)).collect();
    let kept_for_index =
        index.iter().map(|line| line.chars().count() + INDEX_ABSTRACT_CHARS).sum::<usize>().min(budget / INDEX_SHARE);
    let for_contexts = sheet.chars();
    for (slot, found) in &records {
        let (entry, item) = (&found.entry, judgement::item(catalog, call, found));
        let most = if entry.pinned { budget } else { budget - kept_for_index };
        let is_short = entry.pinned || entry.overview.chars().count() <= SHORT_RECORD_CHARS;
        if is_short && sheet.fill(*slot, &record_block(&item, &entry.overview), most) {
            briefed.marks.push(sent_mark(entry));
        } else if !sheet.fill(*slot, &record_block(&item, &entry.summary), most) {
            continue;
        }
        briefed.items.push(item);
    }
    if !survey {
        let most = (for_contexts + start::START_CHARS - start::SAID_BESIDE).min(budget - kept_for_index);
        start::fill(catalog, call, &view, &request.held, &mut sheet, most, &mut briefed)?;
    }
    let listed = on_request.iter().zip(&index).filter(|((slot, _), line)| sheet.fill(*slot, line, budget));
    briefed.items.extend(listed.map(|((_, found), _)| judgement::item(catalog, call, found)));
    Ok(Briefed { text: sheet.text(), more: sheet.more(), ..briefed })
}

/// Those that lead the brief, and those that its index lists.
fn brief_contexts(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    request: &Brief,
    notices: &mut Vec<String>,
) -> Result<(Vec<Located>, Vec<Located>)> {
    let automation = request.automation.as_deref().or(catalog.environment.variable("TACIT_AUTOMATION"));
    let holders = [request.chat.clone().map(Holder::Chat), automation.map(|name| Holder::Automation(name.to_owned()))];
    let mut attached = Vec::new();
    for holder in holders.into_iter().flatten() {
        for context in contexts::attachments(catalog, call, &holder)?.contexts {
            let reason = match context.state {
                AttachmentState::Approved => {
                    attached.push(context.name);
                    continue;
                }
                AttachmentState::Deleted if !call.viewer.is_person() => "deleted or not approved".to_owned(),
                AttachmentState::Draft => "not approved".to_owned(),
                state => state.to_string(),
            };
            notices.push(format!("The context {}, attached to {holder}, is {reason} and was skipped.", context.name));
        }
    }
    let leads = |found: &Located| {
        Tier::of(&found.entry) == Tier::Always || attached.iter().any(|name| name == found.entry.place.name())
    };
    let (mut leading, mut rest): (Vec<_>, Vec<_>) =
        contexts::contexts_in(catalog, call, view, &catalog.own_stores())?.into_iter().partition(leads);
    leading.sort_by_key(|found| (Tier::of(&found.entry) != Tier::Always, ContextType::of(&found.entry)));
    rest.retain(|found| Tier::of(&found.entry) == Tier::WhenRelevant);
    Ok((leading, rest))
}

/// Each is first given as its abstract, so that one long context cannot push the others out unnamed.
fn fill_contexts(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    sheet: &mut Sheet,
    contexts: &[(Slot, Located)],
    budget: usize,
    briefed: &mut Briefed,
) -> Result<()> {
    let mut drafts = Vec::new();
    for (slot, found) in contexts {
        let item = judgement::item(catalog, call, found);
        let entries = if found.entry.kind == JOURNAL {
            contexts::journal_entries(catalog, call, view, found)?
        } else {
            Vec::new()
        };
        let newest = entries
            .iter()
            .rev()
            .take(NEWEST_ENTRIES)
            .map(|entry| format!("\n- {} ({})", entry.entry.title, judgement::item(catalog, call, entry).byline()));
        let short = context_block(
            &item,
            &format!("Only its abstract fits here: {}{}", item.summary, newest.collect::<String>()),
        );
        let whole = context_block(&item, &contexts::whole_text(catalog, call, Purpose::Brief, found)?);
        let is_named = sheet.fill(*slot, if whole.len() < short.len() { &whole } else { &short }, budget);
        let marks: Vec<String> = entries.iter().chain([found]).map(|found| sent_mark(&found.entry)).collect();
        drafts.push((*slot, item, whole, is_named, marks));
    }
    for (slot, item, whole, is_named, marks) in drafts {
        let name = item.address.place.name();
        if sheet.fill(slot, &whole, budget) {
            briefed.marks.extend(marks);
        } else {
            let outcome = if is_named { "it came as its abstract and address" } else { "it was left out" };
            briefed
                .notices
                .push(format!("The context {name} does not fit in the brief's {budget} characters, so {outcome}."));
            if !is_named {
                continue;
            }
        }
        briefed.items.push(item);
    }
    Ok(())
}

fn context_block(item: &Item, text: &str) -> String {
    let kind =
        item.details.context().map(|context| format!("{} {}; ", context.context_type, item.kind)).unwrap_or_default();
    let byline = item.byline();
    format!("\n## {}\n({kind}{byline})\n{}\n{}", one_line(&item.title), item.address, indented(text))
}

/// By its id, which opens it as its address would, in a tenth of the characters.
fn record_block(item: &Item, text: &str) -> String {
    let anchors = item.anchors.iter().take(3).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let notes = [
        Some(format!("id {}", item.id)),
        item.pinned.then(|| "pinned".to_owned()),
        Some(item.byline()),
        (!anchors.is_empty()).then(|| format!("about {anchors}")),
        item.stale.as_ref().map(|reason| format!("may be stale: {reason}")),
    ];
    let notes = one_line(&notes.into_iter().flatten().collect::<Vec<_>>().join("; "));
    match text.starts_with(item.title.trim_end_matches('…')) && !text.contains('\n') {
        true => format!("- {text}\n    ({notes})\n"),
        false => format!("- {}\n{}    ({notes})\n", one_line(&item.title), indented(text)),
    }
}

fn index_line(context: &Entry) -> String {
    let name = context.place.name();
    let title = Some(context.title.as_str()).filter(|title| *title != name && *title != context.summary);
    let title = title.map(|title| format!(" ({title})")).unwrap_or_default();
    let summary = Some(clip(&context.summary, INDEX_ABSTRACT_CHARS)).filter(|summary| summary != name);
    let sort = if context.kind == JOURNAL { ", a journal" } else { "" };
    format!("- {name}{title}{sort}{}\n", summary.map(|summary| format!(": {summary}")).unwrap_or_default())
}
