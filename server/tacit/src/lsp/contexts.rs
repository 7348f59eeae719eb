//! The public `tacit/*` requests for contexts, the brief, skills and moving data, with the commands' JSON.

use serde::Deserialize;
use serde_json::json;
use tacit_engine::{AddContext, AppendToJournal, Brief, EditContext, Export, Holder, Migrate, Restore};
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
    "tacit/brief", Never, Brief, |engine, call, request| engine.brief(call, &request)?;
    "tacit/brief/write", Never, Brief, |engine, call, request| engine.write_brief(call, &request)?;
    "tacit/context/list", Never, Nothing, |engine, call, _| json!({ "items": engine.contexts(call)? });
    "tacit/context/add", Never, AddContext, |engine, call, request| engine.add_context(call, request)?;
    "tacit/context/edit", Always, EditContext, |engine, call, request| engine.edit_context(call, request)?;
    "tacit/context/append", Never, AppendToJournal, |engine, call, request| engine.append_to_journal(call, request)?;
    "tacit/context/approve", Always, Named, |engine, call, it| engine.approve_context(call, &it.name, it.revision.as_ref())?;
    "tacit/context/deprecate", Always, Named, |engine, call, it| engine.deprecate_context(call, &it.name, it.revision.as_ref())?;
    "tacit/context/delete", Always, Named, |engine, call, it| engine.delete_context(call, &it.name, it.revision.as_ref())?;
    "tacit/context/attach", Never, Attach, |engine, call, it| engine.attach_contexts(call, &it.holder, &it.names)?;
    "tacit/context/detach", Never, Attach, |engine, call, it| engine.detach_contexts(call, &it.holder, &it.names)?;
    "tacit/context/attached", Never, Nothing, |engine, call, _| json!({ "attachments": engine.all_attachments(call)? });
    "tacit/migrate", Never, Migrate, |engine, call, request| engine.migrate(call, request)?;
    "tacit/export", Never, Export, |engine, call, request| engine.export(call, &request)?;
    "tacit/restore", Never, Restore, |engine, call, request| engine.restore(call, &request)?;
    "tacit/skill/list", Never, Nothing, |engine, call, _| json!({ "items": engine.skills(call)? });
    "tacit/skill/read", Never, SkillFile, |engine, call, it| engine.read_skill(call, &it.name, it.file.as_deref())?;
}
