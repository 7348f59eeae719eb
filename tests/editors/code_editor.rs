//! What editors and the watcher do with code, through one long-lived engine.

use std::fs;

use serde_json::json;
use tacit_editor::{Invocation, Target};
use tacit_engine::{Call, Engine, Environment, code, tree};
use tacit_model::Viewer;

use crate::harness::{BILLING, Checkout, models};

fn engine(checkout: &Checkout) -> Engine {
    let environment = Environment {
        home: checkout.scratch("home"),
        cache: checkout.scratch("cache"),
        models: models().to_owned(),
        user_home: None,
        program: env!("CARGO_BIN_EXE_tacit").into(),
        offline: true,
        profile: None,
        variables: Default::default(),
    };
    Engine::open(environment, &checkout.root).unwrap()
}

fn call() -> Call {
    Call::new(Viewer::Person)
}

/// Indexes the changes at `paths`, and gives every symbol that the index then has.
fn symbols_after(engine: &Engine, paths: &[&str]) -> String {
    code::refresh_code(engine, &call(), &paths.iter().map(|path| path.parse().unwrap()).collect::<Vec<_>>()).unwrap();
    let snapshot = code::code_as_indexed(engine).unwrap();
    let symbols = snapshot.files().flat_map(|file| snapshot.symbols(file).unwrap());
    symbols.map(|symbol| symbol.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_watcher_updates_just_the_places_that_it_names() {
    let shop = Checkout::lexical(&[("a.py", "a = 1\n"), ("d/b.py", "b = 1\n"), ("e.py", "e = 1\n")]);
    let engine = engine(&shop);
    assert!(code::code_as_indexed(&engine).is_none());
    assert_eq!(symbols_after(&engine, &["a.py"]), "a b e");
    shop.write("a.py", "saved = 1\n");
    shop.write("e.py", "untold = 1\n");
    assert_eq!(symbols_after(&engine, &["a.py"]), "saved b e");
    fs::rename(shop.root.join("d"), shop.root.join("z")).unwrap();
    assert_eq!(symbols_after(&engine, &["d", "z"]), "saved e b");
    shop.write(".gitignore", "z/\n");
    assert_eq!(symbols_after(&engine, &[".gitignore"]), "saved untold");
}

#[test]
fn a_question_looks_only_where_a_watcher_heard_of_changes_and_everywhere_if_it_is_unsure() {
    let shop = Checkout::lexical(&[("a.py", "a = 1\n"), ("b.py", "b = 1\n")]);
    let (engine, (tell, heard)) = (engine(&shop), std::sync::mpsc::channel());
    let project = engine.project().unwrap();
    code::hear_changes_from(project, move || heard.recv().unwrap());
    let symbols = |places: Option<&[&str]>| {
        tell.send(places.map(|places| places.iter().map(|path| path.parse().unwrap()).collect())).unwrap();
        let names = code::ask_code(&engine, &call(), project, |snapshot| {
            Ok(snapshot.files().flat_map(|file| snapshot.symbols(file).unwrap()).map(|it| it.name).collect::<Vec<_>>())
        });
        names.unwrap().join(" ")
    };
    assert_eq!(symbols(Some(&[])), "a b");
    shop.write("a.py", "saved = 1\n");
    shop.write("b.py", "untold = 1\n");
    assert_eq!([symbols(Some(&[])), symbols(Some(&["a.py"])), symbols(None)], ["a b", "saved b", "saved untold"]);
}

#[test]
fn a_long_lived_engine_follows_other_processes_and_a_deleted_cache() {
    let shop = Checkout::lexical(&[("a.py", "a = 1\n")]);
    let engine = engine(&shop);
    assert_eq!(symbols_after(&engine, &[]), "a");
    fs::remove_dir_all(shop.scratch("cache")).unwrap();
    shop.write("b.py", "b = 1\n");
    shop.ask(&["index", "--lexical"]);
    assert_eq!(code::code_as_indexed(&engine).unwrap().symbols_named("b").unwrap().len(), 1);
    fs::remove_dir_all(shop.scratch("cache")).unwrap();
    assert_eq!(symbols_after(&engine, &["a.py"]), "a b");
}

#[test]
fn the_tree_changes_the_index_settings() {
    let shop = Checkout::lexical(&[("app/[id].py", "page = 1\n"), ("app/i.py", "other = 1\n")]);
    let engine = engine(&shop);
    let on = |place: &str| Target::from(&tree::read(&engine, &call(), place).unwrap().item);
    tacit_editor::ui_run(&engine, &call(), &Invocation::new("index.exclude", on("code/app/[id].py"))).unwrap();
    assert_eq!(symbols_after(&engine, &[]), "other");

    let settings = Invocation::new("index.settings", on("code")).with("include", "app/, *.{md,py}").with("exclude", "");
    assert!(tacit_editor::ui_run(&engine, &call(), &settings.clone().with("max_file_kib", "big")).is_err());
    tacit_editor::ui_run(&engine, &call(), &settings.with("max_file_kib", "64")).unwrap();
    assert_eq!(
        shop.ask(&["index", "settings"]),
        json!({"include": ["app/", "*.{md,py}"], "exclude": [], "max_file_kib": 64})
    );
}

#[test]
fn remember_this_offers_the_overload_under_the_cursor() {
    let shop = Checkout::lexical(&[("Fee.java", "class Fee {\n  void of(int a) {}\n  void of(long a) {\n  }\n}\n")]);
    let target = Target { file: Some(shop.root.join("Fee.java")), lines: "4".parse().ok(), ..Target::default() };
    let form =
        tacit_editor::ui_form(&engine(&shop), &call(), &Invocation::new("memory.remember-this", target)).unwrap();
    assert_eq!(json!(form)["inputs"][1]["default"], "Fee.java#Fee.of:3");
}

#[test]
fn cards_show_the_outline_the_coverage_and_the_map() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING), (".env", "A=1\n")]);
    let engine = engine(&shop);
    let sections = |place: &str| json!(tacit_editor::ui_card(&engine, &call(), place).unwrap().sections).to_string();
    assert!(sections("code/src/billing.rs").contains("pub fn total(&self) -> i64"));
    assert!(sections("code").contains(".env"));
    let target = Target::from(&tree::read(&engine, &call(), "code/src").unwrap().item);
    assert!(
        json!(tacit_editor::ui_run(&engine, &call(), &Invocation::new("code.map", target)).unwrap())
            .to_string()
            .contains("pub struct Invoice")
    );
}
