//! Making and switching workspaces, arranging projects in them, and choosing a profile.

use std::path::Path;

use tacit_engine::arrange;
use tacit_model::{Item, Result, Root};
use tacit_text::counted;

use super::upkeep::is_project;
use crate::{Choice, Input, Outcome, Pick, Values, Weight, action::Action, scene::Scene};

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("project.add", "Add Project", add)
        .on(is_projects)
        .asks(ask_add)
        .button("Add Project", "add")
        .weight(Weight::Primary),
    Action::item("project.move", "Move Project to Workspace", is_project, move_to)
        .asks(|scene| Ok(vec![workspace_input(scene, "To which workspace?")?]))
        .button("Move to Workspace", "arrow-right")
        .weight(Weight::Rare),
    Action::anywhere("project.link", "Link This Checkout to a Project", link).asks(ask_link),
    Action::item("project.remove", "Remove Project from Workspace", is_project, remove)
        .asks(|_| {
            Ok(vec![
                Input::confirm("Remove this project from the list?", "Remove")
                    .hint("Nothing is deleted. Using Tacit in it brings it back."),
            ])
        })
        .button("Remove from Workspace", "close")
        .weight(Weight::Destructive),
    Action::anywhere("workspace.create", "New Workspace", create)
        .on(is_projects)
        .asks(|_| Ok(vec![Input::text("name", "The new workspace's name").hint("client-a")]))
        .button("New Workspace", "new-folder")
        .weight(Weight::Rare),
    Action::anywhere("workspace.switch", "Switch Workspace", switch)
        .on(is_projects)
        .asks(|scene| Ok(vec![workspace_input(scene, "Which workspace do new projects join?")?]))
        .button("Switch Workspace", "arrow-swap")
        .weight(Weight::Rare),
    Action::anywhere("profile.use", "Choose Profile", use_profile).asks(ask_profile),
];

const NO_PROFILE: &str = "(none)";

fn is_projects(item: &Item) -> bool {
    item.address.root == Root::Projects
}

fn workspace_input(scene: &Scene, question: &str) -> Result<Input> {
    let workspaces = arrange::workspaces(scene.engine, scene.call)?;
    let choices = workspaces
        .iter()
        .map(|workspace| Choice::new(&workspace.name, &workspace.name, counted(workspace.projects.len(), "project")));
    Ok(Input::choice("workspace", question, choices).default(scene.engine.root().workspace.as_str()))
}

fn ask_add(_: &Scene) -> Result<Vec<Input>> {
    Ok(vec![Input::file("folder", "The project's checkout", Pick::Folder, &[])])
}

fn add(scene: &Scene, values: &Values) -> Result<Outcome> {
    let into = &scene.focus().map_or(scene.engine.root(), |folder| &folder.address).workspace;
    let project = arrange::add_project(scene.engine, scene.call, Path::new(values.text("folder")?), Some(into), None)?;
    Ok(Outcome::said(format!("Added {}.", project.name)).opening(project.address))
}

fn move_to(scene: &Scene, values: &Values) -> Result<Outcome> {
    let root = &scene.engine.require_project()?.root;
    if scene.item()?.address != *scene.engine.root() {
        return Err(tacit_model::Error::invalid(
            "its checkout has moved or is gone",
            "Add the project from its new folder.",
        ));
    }
    let project = arrange::add_project(scene.engine, scene.call, root, Some(values.text("workspace")?), None)?;
    Ok(Outcome::said(format!("{} is now in {}.", project.name, project.address.workspace)).opening(project.address))
}

fn ask_link(scene: &Scene) -> Result<Vec<Input>> {
    let projects = arrange::workspaces(scene.engine, scene.call)?.into_iter().flat_map(|workspace| workspace.projects);
    let others = projects.filter(|project| project.address != *scene.engine.root());
    let choices = others.map(|project| Choice::new(&project.key, project.name, project.path.display().to_string()));
    Ok(vec![Input::choice("project", "Whose private notes and chats should this checkout share?", choices)])
}

fn link(scene: &Scene, values: &Values) -> Result<Outcome> {
    let project = arrange::link_project(scene.engine, scene.call, values.text("project")?)?;
    Ok(Outcome::said(format!("This checkout is now part of {}.", project.name)).important())
}

fn remove(scene: &Scene, _: &Values) -> Result<Outcome> {
    let project = arrange::remove_project(scene.engine, scene.call, &scene.reference()?)?;
    Ok(Outcome::said(format!("Removed {}.", project.name))
        .opening(tacit_model::Address { root: Root::Projects, ..project.address }))
}

fn create(scene: &Scene, values: &Values) -> Result<Outcome> {
    let workspace = arrange::create_workspace(scene.engine, scene.call, values.text("name")?.trim())?;
    Ok(Outcome::said(format!("Made {}.", workspace.name)).opening(workspace.address))
}

fn switch(scene: &Scene, values: &Values) -> Result<Outcome> {
    let workspace = arrange::switch_workspace(scene.engine, scene.call, values.text("workspace")?)?;
    Ok(Outcome::said(format!("New projects join {}. Others stay where they are.", workspace.name))
        .opening(workspace.address))
}

fn ask_profile(scene: &Scene) -> Result<Vec<Input>> {
    let profiles = arrange::profiles(scene.engine)?;
    let choices = profiles.profiles.iter().map(|name| Choice::new(name, name, "")).chain([Choice::new(
        NO_PROFILE,
        "No profile",
        "The top-level settings",
    )]);
    Ok(vec![
        Input::choice("profile", "Which profile?", choices).default(profiles.active.as_deref().unwrap_or(NO_PROFILE)),
    ])
}

fn use_profile(scene: &Scene, values: &Values) -> Result<Outcome> {
    let profiles =
        arrange::use_profile(scene.engine, scene.call, values.get("profile").filter(|name| *name != NO_PROFILE))?;
    Ok(Outcome::said(
        profiles.active.map_or("No profile is in use.".to_owned(), |name| format!("The profile {name} is in use.")),
    ))
}
