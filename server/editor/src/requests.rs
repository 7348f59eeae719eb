//! The public `tacit/*` requests. A row is all that one needs: the language server and its manual are made from these.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use tacit_engine::{
    arrange,
    brief::{self, Brief},
    contexts::{self, AddContext, AppendToJournal, EditContext, Holder},
    guidance, inbox,
    learning::{self, EditLesson, ListLessons, ProposeLesson, Validate},
    memory::{self, AddReview, Edit, Merge, Remember},
    migrate::{self, Migrate},
    moving::{self, Export, Restore},
    proposals::{self, Decide},
    recall::{self, Recall},
    scopes::{self, Isolate},
    search::{self, Search},
    tree::{self, List},
};
use tacit_model::Revision;

use crate::request::{Manner::*, requests};

requests! {
    /// The folder at `address`, from `cursor` on: `{"items", "cursor"}`
    "tacit/list", Query, |engine, call, it: List| tree::list(engine, call, it);
    /// The item at `address`, with its `text`
    "tacit/read", Query, |engine, call, it: At| tree::read(engine, call, &it.address);
    /// Up to `limit` matches of `query`, `in` a folder: `{"mode", "items"}`
    "tacit/search", QuickQuery, |engine, call, it: Search| search::search(engine, call, it);
    /// What bears on a `prompt`, in a `chat`, with `files` in play: `{"items", "left_out", "text"}`
    "tacit/recall", QuickQuery, |engine, call, it: Recall| recall::recall(engine, call, it);
    /// Remembers a `text`
    "tacit/memory/add", Plain, |engine, call, it: Remember| memory::remember(engine, call, it);
    /// Changes the note `id`
    "tacit/memory/edit", Revises, |engine, call, it: Edit| memory::edit_memory(engine, call, it);
    /// Purges the note `id`; an agent only hides it
    "tacit/memory/forget", Revises, |engine, call, it: One| memory::forget_memory(engine, call, &it.id, it.revision.as_ref());
    /// Reviews `id` with a `reason`. `action` is `approve`, `dispute`, `replace` (with `successor`) or `undo`
    "tacit/memory/review", Revises, |engine, call, it: AddReview| memory::review_memory(engine, call, it);
    /// Trusts the draft `id`
    "tacit/memory/trust", Revises, |engine, call, it: One| memory::trust_memory(engine, call, &it.id, it.revision.as_ref());
    /// Pins `id`
    "tacit/memory/pin", Revises, |engine, call, it: One| memory::pin_memory(engine, call, &it.id, it.revision.as_ref(), true);
    /// Unpins `id`
    "tacit/memory/unpin", Revises, |engine, call, it: One| memory::pin_memory(engine, call, &it.id, it.revision.as_ref(), false);
    /// The earlier versions of `id`
    "tacit/memory/history", Plain, |engine, call, it: One| memory::record_history(engine, call, &it.id);
    /// Brings back `id`, or its earlier `version`
    "tacit/memory/restore", RevisesWith("version"), |engine, call, it: One| memory::restore_memory(engine, call, &it.id, it.revision.as_ref(), it.version.as_ref());
    /// Merges notes that say the same
    "tacit/memory/merge", Plain, |engine, call, it: Merge| memory::merge_memories(engine, call, it);
    /// What awaits a person
    "tacit/inbox", Plain, |engine, call, _: Nothing| inbox::inbox(engine, call);
    /// Applies the proposal `id`, or some of its `operations`
    "tacit/proposal/apply", Revises, |engine, call, it: Decide| proposals::apply_proposal(engine, call, it);
    /// Dismisses them
    "tacit/proposal/dismiss", Revises, |engine, call, it: Decide| proposals::dismiss_proposal(engine, call, it);
    /// Takes back those that were applied
    "tacit/proposal/revert", Revises, |engine, call, it: Decide| proposals::revert_proposal(engine, call, it);
    /// The scopes
    "tacit/scope/list", Plain, |engine, call, _: Nothing| Ok(json!({ "scopes": scopes::scopes(engine, call)? }));
    /// Opens the private `scope`
    "tacit/scope/create", Plain, |engine, call, it: Isolate| scopes::isolate(engine, call, it);
    /// The workspaces
    "tacit/workspace/list", Plain, |engine, call, _: Nothing| Ok(json!({ "workspaces": arrange::workspaces(engine, call)? }));
    /// Makes the workspace `name`
    "tacit/workspace/create", Plain, |engine, call, it: Named| arrange::create_workspace(engine, call, &it.name);
    /// Switches to the workspace `name`
    "tacit/workspace/switch", Plain, |engine, call, it: Named| arrange::switch_workspace(engine, call, &it.name);
    /// Adds the project at `path` to a workspace
    "tacit/project/add", Plain, |engine, call, it: NewProject| arrange::add_project(engine, call, &it.path, it.workspace.as_deref(), it.name.as_deref());
    /// Takes the project `name` out of its workspace
    "tacit/project/remove", Plain, |engine, call, it: Named| arrange::remove_project(engine, call, &it.name);
    /// Says that this checkout is the project `name`
    "tacit/project/link", Plain, |engine, call, it: Named| arrange::link_project(engine, call, &it.name);
    /// The profiles
    "tacit/profile/list", Plain, |engine, _, _: Nothing| arrange::profiles(engine);
    /// Uses the profile `name`
    "tacit/profile/use", Plain, |engine, call, it: Profile| arrange::use_profile(engine, call, it.name.as_deref());
    /// Proposes a lesson
    "tacit/learning/propose", Plain, |engine, call, it: ProposeLesson| learning::propose_lesson(engine, call, it);
    /// The lessons
    "tacit/learning/list", Plain, |engine, call, it: ListLessons| Ok(json!({ "items": learning::lessons(engine, call, &it)? }));
    /// The lesson `id`
    "tacit/learning/show", Plain, |engine, call, it: One| learning::show_lesson(engine, call, &it.id);
    /// Changes the lesson `id`
    "tacit/learning/edit", Revises, |engine, call, it: EditLesson| learning::edit_lesson(engine, call, it);
    /// The most calls that `validate` may take
    "tacit/learning/plan", Plain, |engine, call, it: Validate| learning::plan_validation(engine, call, &it);
    /// Tries a lesson on its cases
    "tacit/learning/validate", Revises, |engine, call, it: Validate| learning::validate_lesson(engine, call, &it);
    /// Accepts the lesson `id`
    "tacit/learning/accept", Revises, |engine, call, it: One| learning::accept_lesson(engine, call, &it.id, it.revision.as_ref(), it.replaces.as_deref());
    /// Rejects the lesson `id`
    "tacit/learning/reject", Revises, |engine, call, it: One| learning::reject_lesson(engine, call, &it.id, it.revision.as_ref());
    /// Purges the lesson `id`
    "tacit/learning/forget", Revises, |engine, call, it: One| learning::forget_lesson(engine, call, &it.id, it.revision.as_ref());
    /// The brief
    "tacit/brief", Plain, |engine, call, it: Brief| brief::brief(engine, call, &it);
    /// Writes the brief to its file
    "tacit/brief/write", Plain, |engine, call, it: Brief| brief::write_brief(engine, call, &it);
    /// The contexts and journals
    "tacit/context/list", Plain, |engine, call, _: Nothing| Ok(json!({ "items": contexts::contexts(engine, call)? }));
    /// Makes the context or journal `name`
    "tacit/context/add", Plain, |engine, call, it: AddContext| contexts::add_context(engine, call, it);
    /// Changes a context
    "tacit/context/edit", Revises, |engine, call, it: EditContext| contexts::edit_context(engine, call, it);
    /// Adds an entry to a journal
    "tacit/context/append", Plain, |engine, call, it: AppendToJournal| contexts::append_to_journal(engine, call, it);
    /// Approves the context `name`
    "tacit/context/approve", Revises, |engine, call, it: NamedContext| contexts::approve_context(engine, call, &it.name, it.revision.as_ref());
    /// Deprecates the context `name`
    "tacit/context/deprecate", Revises, |engine, call, it: NamedContext| contexts::deprecate_context(engine, call, &it.name, it.revision.as_ref());
    /// Deletes the context `name`
    "tacit/context/delete", Revises, |engine, call, it: NamedContext| contexts::delete_context(engine, call, &it.name, it.revision.as_ref());
    /// Attaches the contexts in `names`
    "tacit/context/attach", Plain, |engine, call, it: Attach| contexts::attach_contexts(engine, call, &it.holder, &it.names);
    /// Detaches them
    "tacit/context/detach", Plain, |engine, call, it: Attach| contexts::detach_contexts(engine, call, &it.holder, &it.names);
    /// What is attached where
    "tacit/context/attached", Plain, |engine, call, _: Nothing| Ok(json!({ "attachments": contexts::all_attachments(engine, call)? }));
    /// Brings in another tool's notes: see [moving data](moving.md)
    "tacit/migrate", Plain, |engine, call, it: Migrate| migrate::migrate(engine, call, it);
    /// Exports to `path`
    "tacit/export", Plain, |engine, call, it: Export| moving::export(engine, call, &it);
    /// Restores the export at `path`
    "tacit/restore", Plain, |engine, call, it: Restore| moving::restore(engine, call, &it);
    /// The skills
    "tacit/skill/list", Plain, |engine, call, _: Nothing| Ok(json!({ "items": guidance::skills(engine, call)? }));
    /// The skill `name`, or one `file` of it
    "tacit/skill/read", Plain, |engine, call, it: SkillFile| guidance::read_skill(engine, call, &it.name, it.file.as_deref());
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
struct At {
    address: String,
}

#[derive(Deserialize)]
struct One {
    id: String,
    revision: Option<Revision>,
    /// For `restore`.
    version: Option<Revision>,
    /// For `accept`.
    replaces: Option<String>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct Profile {
    name: Option<String>,
}

#[derive(Deserialize)]
struct NewProject {
    path: PathBuf,
    workspace: Option<String>,
    name: Option<String>,
}

#[derive(Deserialize)]
struct NamedContext {
    name: String,
    revision: Option<Revision>,
}

#[derive(Deserialize)]
struct Attach {
    names: Vec<String>,
    #[serde(flatten)]
    holder: Holder,
}

#[derive(Deserialize)]
struct SkillFile {
    name: String,
    file: Option<String>,
}
