//! Fuzzes the edits that set-up makes to other programs' settings.

use serde_json::Value;
use tacit_fuzz::Fuzzer;

use super::{edit::Edit, entries, json, program::Program};
use crate::agent::Agent;

/// Each scalar with the keys that lead to it.
fn leaves(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| leaves(item, path)).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, value)| leaves(value, &format!("{path}/{key}"))).collect()
        }
        scalar => vec![format!("{path} = {scalar}")],
    }
}

/// This took time by the square of the keys: many minutes at this size.
#[test]
fn a_long_file_on_one_line_gains_our_entries() {
    let theirs: String = (0..20_000).map(|number| format!("\"a{number}\": 1, ")).collect();
    let edit = (entries::files(Agent::Gemini)[0].edit)(&Program::OnPath);
    let added = edit.add(&format!("{{{theirs}\"mcpServers\": {{}}}}")).unwrap();
    assert!(added.contains(theirs.trim_end()));
    assert_eq!(edit.server_command(&added), Ok(Some("tacit".to_owned())));
}

#[test]
fn fuzz_json_settings_keep_all_that_is_not_ours() {
    let samples = [
        "// mine\n{\n  \"theme\": \"dark\", /* mine */\n  \"mcpServers\": { \"db\": { \"command\": \"db\" }, },\n}\n",
        "\u{feff}{\r\n\t\"hooks\": {\r\n\t\t\"AfterAgent\": [ // mine\r\n\t\t{\"hooks\": [{\"command\": \"lint\"}]}]\r\n\t}\r\n}",
        r#"{"hooks":{"SessionStart":[{"matcher":"x","hooks":[{"type":"command","command":"greet"}]}]},"mcpServers":{}}"#,
        r#"{"theme": "dark", /* mine */ "mcpServers": {}}"#,
    ];
    let pieces =
        "// mine\n¦/* mine */¦,¦{}¦[]¦null¦\"hooks\": {},¦\"mcpServers\": {},¦\"AfterAgent\": [],¦\"a\": 1,¦\\u0068";
    let edit = (entries::files(Agent::Gemini)[0].edit)(&Program::OnPath);
    let value = |text: &str| json::value_of(text.trim_start_matches('\u{feff}')).unwrap();
    Fuzzer { name: "JSON settings", samples: &samples, pieces, cases: 400 }.run(
        |text| edit.add(text),
        |text, added| {
            let Ok(added) = added else { return false };
            assert_eq!(edit.server_command(&added), Ok(Some("tacit".to_owned())), "{added}");
            assert_eq!(json::hook_commands(added.trim_start_matches('\u{feff}'), Agent::Gemini).unwrap().len(), 5);
            assert_eq!(edit.add(&added).as_ref(), Ok(&added));
            let removed = edit.remove(&added).unwrap();
            assert_eq!(
                [&added, &removed].map(|text| text.matches("mine").count()),
                [text.matches("mine").count(); 2],
                "{removed}"
            );
            let theirs =
                |text: &str| Some(value(text)).filter(|it| !it.is_null()).map_or(Vec::new(), |it| leaves(&it, ""));
            assert_eq!(theirs(&removed), theirs(text), "{removed}");
            true
        },
    );
}

#[test]
fn fuzz_toml_settings_keep_all_that_is_not_ours() {
    let samples = [
        "# mine\nmodel = \"x\" # mine\n\n[mcp_servers.db]\ncommand = \"db\"\n\n# mine\n[tui]\nwide = true\n",
        "mcp_servers = { db = { command = \"db\" } }\r\n",
        "mcp_servers.db.command = \"db\"\n",
    ];
    let edit = Edit::CodexServer(Program::OnPath);
    let theirs = |text: &str| leaves(&toml_edit::de::from_str(text.trim_start_matches('\u{feff}')).unwrap(), "");
    Fuzzer {
        name: "TOML settings",
        samples: &samples,
        pieces: "# mine\n¦[mcp_servers]\n¦[a]\n¦b = 1\n¦[[c]]\n",
        cases: 600,
    }
    .run(
        |text| edit.add(text),
        |text, added| {
            let Ok(added) = added else { return false };
            assert_eq!(edit.server_command(&added), Ok(Some("tacit".to_owned())), "{added}");
            assert_eq!(edit.add(&added).as_ref(), Ok(&added));
            let removed = edit.remove(&added).unwrap();
            assert_eq!(removed.matches("mine").count(), text.matches("mine").count(), "{removed}");
            assert_eq!(theirs(&removed), theirs(text), "{removed}");
            true
        },
    );
}

#[test]
fn a_key_that_stands_twice_is_left_to_a_person() {
    let edit = (entries::files(Agent::Gemini)[0].edit)(&Program::OnPath);
    for text in [r#"{"hooks": {}, "hooks": {}}"#, r#"{"hooks": {"AfterAgent": [], "AfterAgent": []}}"#] {
        assert!(edit.add(text).unwrap_err().0.ends_with("` stands twice"), "{text}");
    }
}

#[test]
fn a_comment_beside_or_inside_our_entries_outlives_them() {
    let edit = (entries::files(Agent::Gemini)[0].edit)(&Program::OnPath);
    let added = edit.add("{}").unwrap();
    for comment in ["/* mine */", "// mine\n"] {
        let commented = added.replace('{', &format!("{comment} {{")).replace('}', &format!("}} {comment}"));
        let outdated = edit.add(&commented.replace("\"type\"", "\"old\": 1, \"type\"")).unwrap();
        let removed = edit.remove(&commented).unwrap();
        let counts = [&outdated, &removed].map(|text| text.matches("mine").count());
        assert_eq!(counts, [commented.matches("mine").count(); 2], "{removed}");
        assert_eq!(json::hook_commands(&removed, Agent::Gemini), Ok(Vec::new()));
    }
}
