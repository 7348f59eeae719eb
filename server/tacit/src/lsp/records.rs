//! The public `tacit/*` requests for memories, proposals, lessons and workspaces, with the commands' own JSON.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use tacit_engine::{
    AddReview, Decide, Edit, Isolate, Merge, Remember,
    learning::{EditLesson, ListLessons, ProposeLesson, Validate},
};
use tacit_model::Revision;

use super::table::{Nothing, table};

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
    "tacit/memory/add", Remember, |engine, call, request| engine.remember(call, request)?;
    "tacit/memory/edit", Edit, |engine, call, request| engine.edit_memory(call, request)?;
    "tacit/memory/forget", One, |engine, call, it| engine.forget_memory(call, &it.id, it.revision.as_ref())?;
    "tacit/memory/review", AddReview, |engine, call, request| engine.review_memory(call, request)?;
    "tacit/memory/trust", One, |engine, call, it| engine.trust_memory(call, &it.id, it.revision.as_ref())?;
    "tacit/memory/pin", One, |engine, call, it| engine.pin_memory(call, &it.id, it.revision.as_ref(), true)?;
    "tacit/memory/unpin", One, |engine, call, it| engine.pin_memory(call, &it.id, it.revision.as_ref(), false)?;
    "tacit/memory/history", One, |engine, call, it| engine.record_history(call, &it.id)?;
    "tacit/memory/restore", One, |engine, call, it| engine.restore_memory(call, &it.id, it.revision.as_ref(), it.version.as_ref())?;
    "tacit/memory/merge", Merge, |engine, call, request| engine.merge_memories(call, request)?;
    "tacit/inbox", Nothing, |engine, call, _| engine.inbox(call)?;
    "tacit/proposal/apply", Decide, |engine, call, request| engine.apply_proposal(call, request)?;
    "tacit/proposal/dismiss", Decide, |engine, call, request| engine.dismiss_proposal(call, request)?;
    "tacit/proposal/revert", Decide, |engine, call, request| engine.revert_proposal(call, request)?;
    "tacit/scope/list", Nothing, |engine, call, _| json!({ "scopes": engine.scopes(call)? });
    "tacit/scope/create", Isolate, |engine, call, request| engine.isolate(call, request)?;
    "tacit/workspace/list", Nothing, |engine, call, _| json!({ "workspaces": engine.workspaces(call)? });
    "tacit/workspace/create", Named, |engine, call, it| engine.create_workspace(call, &it.name)?;
    "tacit/workspace/switch", Named, |engine, call, it| engine.switch_workspace(call, &it.name)?;
    "tacit/project/add", NewProject, |engine, call, it| engine.add_project(call, &it.path, it.workspace.as_deref(), it.name.as_deref())?;
    "tacit/project/remove", Named, |engine, call, it| engine.remove_project(call, &it.name)?;
    "tacit/project/link", Named, |engine, call, it| engine.link_project(call, &it.name)?;
    "tacit/profile/list", Nothing, |engine, _call, _| engine.profiles()?;
    "tacit/profile/use", Profile, |engine, call, it| engine.use_profile(call, it.name.as_deref())?;
    "tacit/learning/propose", ProposeLesson, |engine, call, request| engine.propose_lesson(call, request)?;
    "tacit/learning/list", ListLessons, |engine, call, request| json!({ "items": engine.lessons(call, &request)? });
    "tacit/learning/show", One, |engine, call, it| engine.lesson(call, &it.id)?;
    "tacit/learning/edit", EditLesson, |engine, call, request| engine.edit_lesson(call, request)?;
    "tacit/learning/plan", Validate, |engine, call, request| engine.plan_validation(call, &request)?;
    "tacit/learning/validate", Validate, |engine, call, request| engine.validate_lesson(call, &request)?;
    "tacit/learning/accept", One, |engine, call, it| engine.accept_lesson(call, &it.id, it.revision.as_ref(), it.replaces.as_deref())?;
    "tacit/learning/reject", One, |engine, call, it| engine.reject_lesson(call, &it.id, it.revision.as_ref())?;
    "tacit/learning/forget", One, |engine, call, it| engine.forget_lesson(call, &it.id, it.revision.as_ref())?;
}
