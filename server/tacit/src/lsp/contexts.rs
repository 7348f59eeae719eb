//! The public `tacit/*` requests for contexts, the brief, skills and moving data, with the commands' JSON.

use serde::Deserialize;
use serde_json::json;
use tacit_engine::{
    brief::{self, Brief},
    contexts::{self, AddContext, AppendToJournal, EditContext, Holder},
    guidance,
    migrate::{self, Migrate},
    moving::{self, Export, Restore},
};
use tacit_model::Revision;

use super::table::{
    Nothing,
    Revises::{Always, Never},
    table,
};

#[derive(Deserialize)]
struct Named {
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

table! {
    "tacit/brief", Never, Brief, |engine, call, request| brief::brief(engine, call, &request)?;
    "tacit/brief/write", Never, Brief, |engine, call, request| brief::write_brief(engine, call, &request)?;
    "tacit/context/list", Never, Nothing, |engine, call, _| json!({ "items": contexts::contexts(engine, call)? });
    "tacit/context/add", Never, AddContext, |engine, call, request| contexts::add_context(engine, call, request)?;
    "tacit/context/edit", Always, EditContext, |engine, call, request| contexts::edit_context(engine, call, request)?;
    "tacit/context/append", Never, AppendToJournal, |engine, call, request| contexts::append_to_journal(engine, call, request)?;
    "tacit/context/approve", Always, Named, |engine, call, it| contexts::approve_context(engine, call, &it.name, it.revision.as_ref())?;
    "tacit/context/deprecate", Always, Named, |engine, call, it| contexts::deprecate_context(engine, call, &it.name, it.revision.as_ref())?;
    "tacit/context/delete", Always, Named, |engine, call, it| contexts::delete_context(engine, call, &it.name, it.revision.as_ref())?;
    "tacit/context/attach", Never, Attach, |engine, call, it| contexts::attach_contexts(engine, call, &it.holder, &it.names)?;
    "tacit/context/detach", Never, Attach, |engine, call, it| contexts::detach_contexts(engine, call, &it.holder, &it.names)?;
    "tacit/context/attached", Never, Nothing, |engine, call, _| json!({ "attachments": contexts::all_attachments(engine, call)? });
    "tacit/migrate", Never, Migrate, |engine, call, request| migrate::migrate(engine, call, request)?;
    "tacit/export", Never, Export, |engine, call, request| moving::export(engine, call, &request)?;
    "tacit/restore", Never, Restore, |engine, call, request| moving::restore(engine, call, &request)?;
    "tacit/skill/list", Never, Nothing, |engine, call, _| json!({ "items": guidance::skills(engine, call)? });
    "tacit/skill/read", Never, SkillFile, |engine, call, it| guidance::read_skill(engine, call, &it.name, it.file.as_deref())?;
}
