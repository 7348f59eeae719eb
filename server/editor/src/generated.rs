//! Keeps the VS Code extension's generated files and the manual's list of requests equal to the Rust that they come from.

mod manifest;

use std::{collections::BTreeMap, fmt::Write, fs, path::PathBuf};

use ts_rs::{TS, TypeVisitor};

use crate::{CHANGED, Manner, REQUESTS, Request, VERSION, methods};
use manifest::{fill, layout};

const MANIFEST: &str = "extensions/vscode/package.json";

fn path_of(name: &str) -> PathBuf {
    // Read at run time: work trees may share one build.
    PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../..").join(name)
}

fn read(name: &str) -> String {
    tacit_text::decode_utf8(&fs::read(path_of(name)).unwrap())
}

fn keep_current(name: &str, expected: &str) {
    if std::env::var_os("TACIT_REGENERATE").is_some() {
        fs::write(path_of(name), expected).unwrap();
    }
    assert!(read(name) == expected, "{name} is out of date: run scripts/generate");
}

/// Declarations by name.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_some() && !self.0.contains_key(&T::ident()) {
            self.0.insert(T::ident(), format!("{}export {}", T::docs().unwrap_or_default(), T::decl()));
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn typescript_types_are_current() {
    let mut declarations = Declarations::default();
    let requests = methods::visit(&mut declarations);
    let mut text = String::from("// Generated from server/editor/src/wire by scripts/generate. Do not edit.\n\n");
    writeln!(text, "export const VERSION = {VERSION};\nexport const CHANGED = {CHANGED:?};\n").unwrap();
    text.push_str("export interface Methods {\n");
    for (name, params, answer) in requests {
        writeln!(text, "  {name:?}: {{ params: {params}; answer: {answer} }};").unwrap();
    }
    text.push_str("}\n");
    for declaration in declarations.0.values() {
        text.push('\n');
        declaration.lines().for_each(|line| writeln!(text, "{}", line.trim_end()).unwrap());
    }
    keep_current("extensions/vscode/src/protocol.ts", &text);
}

#[test]
fn commands_and_menus_are_current() {
    let mut manifest = serde_json::from_str(&read(MANIFEST)).unwrap();
    fill(&mut manifest);
    keep_current(MANIFEST, &(layout(&manifest, 0) + "\n"));
}

#[test]
fn the_manuals_requests_are_current() {
    const PAGE: &str = "docs/protocol.md";
    const HEAD: &str = "| Request | Does or gives | Needs `revision` |\n|---|---|---|\n";
    let row = |Request { name, about, manner, .. }: &Request| {
        let needs = match manner {
            Manner::Revises => "Yes ".to_owned(),
            Manner::RevisesWith(parameter) => format!("With `{parameter}` "),
            _ => String::new(),
        };
        format!("| `{name}` | {} | {needs}|\n", about.trim())
    };
    let (page, rows) = (read(PAGE), REQUESTS.iter().map(row).collect::<String>());
    let (before, table) = page.split_once(HEAD).unwrap();
    keep_current(PAGE, &format!("{before}{HEAD}{rows}\n{}", table.split_once("\n\n").unwrap().1));
}
