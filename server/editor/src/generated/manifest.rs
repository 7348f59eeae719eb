//! Writes the tables of actions and tools into the extension's manifest, around the entries that are written by hand.

use serde_json::{Value, json};
use tacit_tools::{Listed, PROJECT, TOOLS};

use crate::{
    Pick, Weight,
    action::{Action, Needs},
    features::actions,
};

const VIEW: &str = "view == tacit.context";

/// The one action with a button on the view's title bar.
const ON_TITLE_BAR: &str = "memory.remember";

/// The extension tells by a command's prefix how to find its target.
const PREFIXES: [&str; 3] = ["tacit.do.", "tacit.code.", "tacit.file."];

pub(super) fn fill(manifest: &mut Value) {
    let contributes = &mut manifest["contributes"];
    contributes["languageModelTools"] = TOOLS.iter().filter_map(tool).collect();
    let by_hand = |entry: &Value| !PREFIXES.iter().any(|prefix| entry["command"].as_str().unwrap().starts_with(prefix));
    contributes["commands"].as_array_mut().unwrap().retain(by_hand);
    for menu in contributes["menus"].as_object_mut().unwrap().values_mut() {
        menu.as_array_mut().unwrap().retain(by_hand);
    }

    // By id, so that two branches seldom add lines at the same place.
    let mut actions: Vec<_> = actions().collect();
    actions.sort_by_key(|action| action.id);
    for action in actions.into_iter().rev() {
        for (list, entry) in entries(action) {
            let list = if list == "commands" { &mut contributes[list] } else { &mut contributes["menus"][list] };
            list.as_array_mut().unwrap().insert(0, entry);
        }
    }
}

fn tool(tool: &Listed) -> Option<Value> {
    let (name, (description, mut input)) = (tool.editor_name?, tool.describe());
    // The file in focus picks it.
    input["properties"].as_object_mut().unwrap().shift_remove(PROJECT);
    Some(json!({
        "name": name,
        "displayName": tool.title,
        "toolReferenceName": name,
        "canBeReferencedInPrompt": true,
        "icon": "$(bookmark)",
        "modelDescription": description,
        "inputSchema": input,
    }))
}

/// Each with the name of the list or menu that it goes in.
fn entries(action: &Action) -> Vec<(&'static str, Value)> {
    let [on_item, on_code, on_file] = PREFIXES.map(|prefix| format!("{prefix}{}", action.id));
    let command = if action.needs == Needs::Code { on_code } else { on_item };
    let mut declared = json!({ "command": command, "title": action.menu_title(), "category": "Tacit" });
    if let Some(icon) = action.icon {
        declared["icon"] = format!("$({icon})").into();
    }
    let mut entries = vec![("commands", declared)];

    if action.needs == Needs::Code {
        let when = "editorIsOpen && resourceScheme =~ /^(file|vscode-remote)$/";
        entries.push(("commandPalette", json!({ "command": command, "when": when })));
        entries.push(("editor/context", json!({ "command": command, "when": when, "group": "8_tacit" })));
    } else {
        let when = format!("{VIEW} && viewItem =~ / {} /", action.id.replace('.', "[.]"));
        let group = match action.weight {
            Weight::Primary => "1_primary",
            Weight::Normal => "2_normal",
            Weight::Rare => "3_rare",
            Weight::Destructive => "9_destructive",
        };
        entries.push(("view/item/context", json!({ "command": command, "when": when, "group": group })));
    }
    if action.id == ON_TITLE_BAR {
        entries.push(("view/title", json!({ "command": command, "when": VIEW, "group": "navigation@2" })));
    }
    if let Some((title, pick)) = action.explorer {
        let when = if pick == Pick::Folder { "explorerResourceIsFolder" } else { "!explorerResourceIsFolder" };
        entries.push(("commands", json!({ "command": on_file, "title": title })));
        entries.push(("commandPalette", json!({ "command": on_file, "when": "false" })));
        entries.push(("explorer/context", json!({ "command": on_file, "when": when, "group": "8_tacit" })));
    }
    entries
}

/// As JSON with each command and menu item on one line, which keeps the file short and its merges simple.
pub(super) fn layout(value: &Value, depth: usize) -> String {
    let is_flat = |value: &Value| !value.is_object() && !value.is_array();
    let (parts, flat, [open, close]): (Vec<_>, _, _) = match value {
        Value::Array(items) => {
            (items.iter().map(|item| layout(item, depth + 1)).collect(), items.iter().all(is_flat), ["[", "]"])
        }
        Value::Object(map) => {
            let pairs = map.iter().map(|(key, item)| format!("{}: {}", json!(key), layout(item, depth + 1)));
            // Scripts and dependencies lie just below the top, and read better one a line.
            (pairs.collect(), depth > 1 && map.values().all(is_flat), ["{", "}"])
        }
        other => return other.to_string(),
    };
    if flat {
        return format!("{open}{}{close}", parts.join(", "));
    }
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", parts.join(&format!(",\n{indent}  ")))
}
