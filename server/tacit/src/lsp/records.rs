//! The public `tacit/*` requests for memories, proposals, lessons and workspaces, with the commands' own JSON.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use tacit_engine::{
    arrange, inbox,
    learning::{self, EditLesson, ListLessons, ProposeLesson, Validate},
    memory::{self, AddReview, Edit, Merge, Remember},
    proposals::{self, Decide},
    scopes::{self, Isolate},
};
use tacit_model::Revision;

use super::table::{
    Nothing,
    Revises::{Always, Never, With},
    table,
};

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

table! {
    "tacit/memory/add", Never, Remember, |engine, call, request| memory::remember(engine, call, request)?;
    "tacit/memory/edit", Always, Edit, |engine, call, request| memory::edit_memory(engine, call, request)?;
    "tacit/memory/forget", Always, One, |engine, call, it| memory::forget_memory(engine, call, &it.id, it.revision.as_ref())?;
    "tacit/memory/review", Always, AddReview, |engine, call, request| memory::review_memory(engine, call, request)?;
    "tacit/memory/trust", Always, One, |engine, call, it| memory::trust_memory(engine, call, &it.id, it.revision.as_ref())?;
    "tacit/memory/pin", Always, One, |engine, call, it| memory::pin_memory(engine, call, &it.id, it.revision.as_ref(), true)?;
    "tacit/memory/unpin", Always, One, |engine, call, it| memory::pin_memory(engine, call, &it.id, it.revision.as_ref(), false)?;
    "tacit/memory/history", Never, One, |engine, call, it| memory::record_history(engine, call, &it.id)?;
    "tacit/memory/restore", With("version"), One, |engine, call, it| memory::restore_memory(engine, call, &it.id, it.revision.as_ref(), it.version.as_ref())?;
    "tacit/memory/merge", Never, Merge, |engine, call, request| memory::merge_memories(engine, call, request)?;
    "tacit/inbox", Never, Nothing, |engine, call, _| inbox::inbox(engine, call)?;
    "tacit/proposal/apply", Always, Decide, |engine, call, request| proposals::apply_proposal(engine, call, request)?;
    "tacit/proposal/dismiss", Always, Decide, |engine, call, request| proposals::dismiss_proposal(engine, call, request)?;
    "tacit/proposal/revert", Always, Decide, |engine, call, request| proposals::revert_proposal(engine, call, request)?;
    "tacit/scope/list", Never, Nothing, |engine, call, _| json!({ "scopes": scopes::scopes(engine, call)? });
    "tacit/scope/create", Never, Isolate, |engine, call, request| scopes::isolate(engine, call, request)?;
    "tacit/workspace/list", Never, Nothing, |engine, call, _| json!({ "workspaces": arrange::workspaces(engine, call)? });
    "tacit/workspace/create", Never, Named, |engine, call, it| arrange::create_workspace(engine, call, &it.name)?;
    "tacit/workspace/switch", Never, Named, |engine, call, it| arrange::switch_workspace(engine, call, &it.name)?;
    "tacit/project/add", Never, NewProject, |engine, call, it| arrange::add_project(engine, call, &it.path, it.workspace.as_deref(), it.name.as_deref())?;
    "tacit/project/remove", Never, Named, |engine, call, it| arrange::remove_project(engine, call, &it.name)?;
    "tacit/project/link", Never, Named, |engine, call, it| arrange::link_project(engine, call, &it.name)?;
    "tacit/profile/list", Never, Nothing, |engine, _call, _| arrange::profiles(engine)?;
    "tacit/profile/use", Never, Profile, |engine, call, it| arrange::use_profile(engine, call, it.name.as_deref())?;
    "tacit/learning/propose", Never, ProposeLesson, |engine, call, request| learning::propose_lesson(engine, call, request)?;
    "tacit/learning/list", Never, ListLessons, |engine, call, request| json!({ "items": learning::lessons(engine, call, &request)? });
    "tacit/learning/show", Never, One, |engine, call, it| learning::show_lesson(engine, call, &it.id)?;
    "tacit/learning/edit", Always, EditLesson, |engine, call, request| learning::edit_lesson(engine, call, request)?;
    "tacit/learning/plan", Never, Validate, |engine, call, request| learning::plan_validation(engine, call, &request)?;
    "tacit/learning/validate", Always, Validate, |engine, call, request| learning::validate_lesson(engine, call, &request)?;
    "tacit/learning/accept", Always, One, |engine, call, it| learning::accept_lesson(engine, call, &it.id, it.revision.as_ref(), it.replaces.as_deref())?;
    "tacit/learning/reject", Always, One, |engine, call, it| learning::reject_lesson(engine, call, &it.id, it.revision.as_ref())?;
    "tacit/learning/forget", Always, One, |engine, call, it| learning::forget_lesson(engine, call, &it.id, it.revision.as_ref())?;
}
