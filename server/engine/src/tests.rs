//! The rules that span several kinds, tried on real files.

#[path = "../../project/src/scratch.rs"]
mod machine;

use std::process::Command;

use tacit_model::{Code, Scope};

use machine::{Scratch, agent, person};

use crate::{
    Engine, SyncMode,
    memory::{self, Remember},
    routing, switching,
    tree::{self, List},
};

fn scratch() -> (Scratch, Engine) {
    let top = Scratch::new();
    let opened = Engine::open(top.environment.clone(), &top.path("shop")).unwrap();
    (top, opened)
}

fn note(text: &str) -> Remember {
    Remember { text: text.to_owned(), ..Remember::default() }
}

#[test]
fn only_a_person_sets_the_mode_and_it_binds_only_agents() {
    let (_top, engine) = scratch();
    assert_eq!(switching::set_sync(&engine, &agent(), SyncMode::Off).unwrap_err().code, Code::Forbidden);
    for (mode, may_write) in [(SyncMode::Readonly, false), (SyncMode::Off, false), (SyncMode::Full, true)] {
        switching::set_sync(&engine, &person(), mode).unwrap();
        assert_eq!(memory::remember(&engine, &agent(), note("Tag from main.")).is_ok(), may_write, "{mode}");
        memory::remember(&engine, &person(), note(&format!("The mode was {mode}."))).unwrap();
    }
}

#[test]
fn a_draft_is_missing_for_an_agent_and_is_not_counted_for_it() {
    let (_top, engine) = scratch();
    memory::remember(&engine, &person(), note("Tag from main.")).unwrap();
    let draft = memory::remember(&engine, &person(), Remember { draft: true, ..note("Drop the queue.") }).unwrap().item;
    let address = draft.address.to_string();
    assert!(tree::read(&engine, &person(), &address).unwrap().text.contains("Drop the queue."));
    assert_eq!(tree::read(&engine, &agent(), &address).err().map(|cause| cause.code), Some(Code::NotFound));
    assert_eq!(switching::set_sync(&engine, &person(), SyncMode::Full).unwrap().records, Some(1));
}

#[test]
fn a_private_scope_is_listed_only_when_it_is_named() {
    let (_top, engine) = scratch();
    let spike: Scope = "spike".parse().unwrap();
    let kept = memory::remember(&engine, &person(), Remember { scope: spike.clone(), ..note("Try a queue.") }).unwrap();
    let is_listed = |scope| {
        let list = List { address: Some("memories/facts".to_owned()), scope, ..List::default() };
        tree::list(&engine, &agent(), list).unwrap().items.iter().any(|item| item.id == kept.item.id)
    };
    assert_eq!([Scope::Main, spike].map(is_listed), [false, true]);
}

#[test]
fn above_several_repositories_a_request_goes_to_the_owner_of_its_paths() {
    let (top, shop) = scratch();
    let above = top.path("work");
    for name in ["api", "web"] {
        assert!(Command::new("git").args(["init", "-q"]).arg(above.join(name)).status().unwrap().success());
    }
    let engine = Engine::open(shop.environment.clone(), &above).unwrap();
    let route = |project, paths: &[&str]| {
        let paths: Vec<String> = paths.iter().map(ToString::to_string).collect();
        let routed = routing::route(&engine, project, &paths).map_err(|cause| cause.code)?.unwrap();
        Ok((routed.engine.project().unwrap().root.ends_with("api"), routed.paths))
    };
    assert_eq!(route(None, &["api/a.rs"]), Ok((true, vec!["a.rs".to_owned()])));
    assert_eq!(route(Some("web"), &["b.rs"]), Ok((false, vec!["b.rs".to_owned()])));
    assert_eq!(route(Some("blog"), &[]), Err(Code::NotFound));
}
