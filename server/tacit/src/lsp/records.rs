//! The public `tacit/*` requests for memories, proposals, lessons and workspaces, with the commands' own JSON.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use tacit_engine::{
    AddReview, Decide, Edit, Isolate, Merge, Remember,
    learning::{EditLesson, ListLessons, ProposeLesson, Validate},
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
    "tacit/memory/add", Never, Remember, |engine, call, request| engine.remember(call, request)?;
    "tacit/memory/edit", Always, Edit, |engine, call, request| engine.edit_memory(call, request)?;
    "tacit/memory/forget", Always, One, |engine, call, it| engine.forget_memory(call, &it.id, it.revision.as_ref())?;
    "tacit/memory/review", Always, AddReview, |engine, call, request| engine.review_memory(call, request)?;
    "tacit/memory/trust", Always, One, |engine, call, it| engine.trust_memory(call, &it.id, it.revision.as_ref())?;
    "tacit/memory/pin", Always, One, |engine, call, it| engine.pin_memory(call, &it.id, it.revision.as_ref(), true)?;
    "tacit/memory/unpin", Always, One, |engine, call, it| engine.pin_memory(call, &it.id, it.revision.as_ref(), false)?;
    "tacit/memory/history", Never, One, |engine, call, it| engine.record_history(call, &it.id)?;
    "tacit/memory/restore", With("version"), One, |engine, call, it| engine.restore_memory(call, &it.id, it.revision.as_ref(), it.version.as_ref())?;
    "tacit/memory/merge", Never, Merge, |engine, call, request| engine.merge_memories(call, request)?;
    "tacit/inbox", Never, Nothing, |engine, call, _| engine.inbox(call)?;
    "tacit/proposal/apply", Always, Decide, |engine, call, request| engine.apply_proposal(call, request)?;
    "tacit/proposal/dismiss", Always, Decide, |engine, call, request| engine.dismiss_proposal(call, request)?;
    "tacit/proposal/revert", Always, Decide, |engine, call, request| engine.revert_proposal(call, request)?;
    "tacit/scope/list", Never, Nothing, |engine, call, _| json!({ "scopes": engine.scopes(call)? });
    "tacit/scope/create", Never, Isolate, |engine, call, request| engine.isolate(call, request)?;
    "tacit/workspace/list", Never, Nothing, |engine, call, _| json!({ "workspaces": engine.workspaces(call)? });
    "tacit/workspace/create", Never, Named, |engine, call, it| engine.create_workspace(call, &it.name)?;
    "tacit/workspace/switch", Never, Named, |engine, call, it| engine.switch_workspace(call, &it.name)?;
    "tacit/project/add", Never, NewProject, |engine, call, it| engine.add_project(call, &it.path, it.workspace.as_deref(), it.name.as_deref())?;
    "tacit/project/remove", Never, Named, |engine, call, it| engine.remove_project(call, &it.name)?;
    "tacit/project/link", Never, Named, |engine, call, it| engine.link_project(call, &it.name)?;
    "tacit/profile/list", Never, Nothing, |engine, _call, _| engine.profiles()?;
    "tacit/profile/use", Never, Profile, |engine, call, it| engine.use_profile(call, it.name.as_deref())?;
    "tacit/learning/propose", Never, ProposeLesson, |engine, call, request| engine.propose_lesson(call, request)?;
    "tacit/learning/list", Never, ListLessons, |engine, call, request| json!({ "items": engine.lessons(call, &request)? });
    "tacit/learning/show", Never, One, |engine, call, it| engine.lesson(call, &it.id)?;
    "tacit/learning/edit", Always, EditLesson, |engine, call, request| engine.edit_lesson(call, request)?;
    "tacit/learning/plan", Never, Validate, |engine, call, request| engine.plan_validation(call, &request)?;
    "tacit/learning/validate", Always, Validate, |engine, call, request| engine.validate_lesson(call, &request)?;
    "tacit/learning/accept", Always, One, |engine, call, it| engine.accept_lesson(call, &it.id, it.revision.as_ref(), it.replaces.as_deref())?;
    "tacit/learning/reject", Always, One, |engine, call, it| engine.reject_lesson(call, &it.id, it.revision.as_ref())?;
    "tacit/learning/forget", Always, One, |engine, call, it| engine.forget_lesson(call, &it.id, it.revision.as_ref())?;
}
