//! Reads the files that tell agents how to work: which they are, which agents load them, and what they import.

use std::fmt;

use pulldown_cmark::{Event, Parser, Tag};
use tacit_model::RelPath;
use tacit_text::{FrontMatter, Value, first_heading, first_sentence, one_line};

use self::Host::{Claude, Codex, Copilot, Cursor, Gemini};

/// Files that agents read wherever they lie, and who does.
const NAMES: [(&str, &[Host]); 10] = [
    ("AGENTS.md", &[Codex, Copilot, Cursor]),
    ("AGENTS.override.md", &[Codex]),
    ("CLAUDE.md", &[Claude, Copilot]),
    ("CLAUDE.local.md", &[Claude]),
    ("GEMINI.md", &[Gemini]),
    ("copilot-instructions.md", &[Copilot]),
    (".cursorrules", &[Cursor]),
    (".windsurfrules", &[]),
    (".clinerules", &[]),
    (".rules", &[]),
];
/// Folders with a rule in each file.
pub const RULE_FOLDERS: [(&str, &[Host]); 5] = [
    (".claude/rules", &[Claude]),
    (".cursor/rules", &[Cursor]),
    (".github/instructions", &[Copilot]),
    (".windsurf/rules", &[]),
    (".clinerules", &[]),
];
const SAMPLE_FOLDERS: [&str; 7] = ["fixture", "testdata", "template", "scaffold", "example", "vendor", "third_party"];
/// What Cursor, Copilot and Claude Code call the files that a rule is for.
const GLOB_KEYS: [&str; 3] = ["globs", "applyTo", "paths"];
const LONGEST_IMPORT: usize = 1024;

/// The program that runs an agent, and loads some guidance by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
}

impl Host {
    /// From an agent's name, such as `claude-code/2.1`.
    pub fn of(agent: &str) -> Option<Self> {
        let name = agent.split('/').next()?.to_lowercase();
        let words =
            [("claude", Claude), ("codex", Codex), ("copilot", Copilot), ("cursor", Cursor), ("gemini", Gemini)];
        words.into_iter().find(|(word, _)| name.contains(word)).map(|(_, host)| host)
    }

    pub fn follows_imports(self) -> bool {
        matches!(self, Claude | Gemini)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Claude => "Claude Code",
            Codex => "Codex",
            Copilot => "Copilot",
            Cursor => "Cursor",
            Gemini => "Gemini CLI",
        })
    }
}

/// The hosts that load this file unasked, or None if it is no file of instructions. One among a project's tests or
/// templates is meant for another project.
pub fn hosts_of(path: &RelPath) -> Option<&'static [Host]> {
    let name = path.name();
    let in_rules = || {
        let is_rule = name.ends_with(".md") || name.ends_with(".mdc");
        let lies_in = |rules: &str| path.as_str().contains(rules) && format!("/{path}").contains(&format!("/{rules}/"));
        RULE_FOLDERS.iter().find(|(rules, _)| is_rule && lies_in(rules))
    };
    let (_, hosts) = NAMES.iter().find(|(known, _)| *known == name).or_else(in_rules)?;
    let is_sample = |part: &str| SAMPLE_FOLDERS.iter().any(|word| part.to_ascii_lowercase().contains(word));
    (!governed(path).parts().any(is_sample)).then_some(hosts)
}

/// The folder that a file of instructions speaks for: `api` for `api/AGENTS.md` and for `api/.cursor/rules/a.mdc`.
pub fn governed(path: &RelPath) -> RelPath {
    let above: Vec<String> =
        path.parent().parts().take_while(|part| !part.starts_with('.')).map(str::to_owned).collect();
    above.join("/").parse().unwrap_or_default()
}

/// A skill or a file of instructions. Its front matter need not be valid YAML.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guidance {
    /// Its `name`, else its first heading.
    pub name: Option<String>,
    /// Its `description`, else its first sentence.
    pub description: String,
    /// The files that it is for. None means all.
    pub globs: Vec<String>,
    /// Its author wants it used only when a person calls for it.
    pub is_manual: bool,
    pub body: String,
}

impl Guidance {
    pub fn read(text: &str) -> Self {
        let front = FrontMatter::parse(text);
        let is_on = |key| front.get(key).and_then(Value::as_bool) == Some(true);
        let patterns = GLOB_KEYS.iter().flat_map(|key| front.items(key)).filter_map(Value::as_str);
        Self {
            name: front.str("name").map(one_line).or_else(|| first_heading(&front.body)),
            description: front.str("description").map_or_else(|| first_sentence(&front.body), one_line),
            globs: if is_on("alwaysApply") { Vec::new() } else { patterns.flat_map(split_globs).collect() },
            is_manual: is_on("disable-model-invocation"),
            body: front.body.trim().to_owned(),
        }
    }
}

/// At commas, but not at those in `*.{ts,tsx}`.
fn split_globs(list: &str) -> Vec<String> {
    let mut depth = 0;
    let globs = list.split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth <= 0
    });
    // A list that is not valid YAML, such as `[*.a, *.b]`, arrives as one text.
    let is_listed = list.starts_with('[') && list.ends_with(']');
    let around = |c: char| " \"'".contains(c) || is_listed && "[]".contains(c);
    globs.map(|glob| glob.trim_matches(around).to_owned()).filter(|glob| !glob.is_empty()).collect()
}

/// Each `@path` outside code, as it is written. Some may name no file, as a mention of a person does.
pub fn imports(markdown: &str) -> Vec<&str> {
    if !markdown.contains('@') {
        return Vec::new();
    }
    let is_code =
        |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Html(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<_> =
        Parser::new(markdown).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, at)| at).collect();
    let starts_word =
        |at: usize| markdown[..at].chars().next_back().is_none_or(|c| c.is_whitespace() || "(*".contains(c));
    let in_code =
        |at: usize| code.get(code.partition_point(|range| range.end <= at)).is_some_and(|range| range.contains(&at));
    let marks = markdown.match_indices('@').map(|(at, _)| at);
    marks
        .filter(|at| starts_word(*at) && !in_code(*at))
        .filter_map(|at| {
            markdown[at + 1..markdown.floor_char_boundary(at + LONGEST_IMPORT)].split([' ', '\t', '\n', '#']).next()
        })
        .map(|path| path.trim_end_matches(['.', ',', ';', ':', ')', '*', '!', '?']))
        .filter(|path| !path.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_are_read_however_they_are_written() {
        for (head, globs) in [
            ("globs: *.go", &["*.go"][..]),
            ("globs: **/*.{ts,tsx}, db/**", &["**/*.{ts,tsx}", "db/**"]),
            ("globs: [\"a/*\", \"b/*\"]", &["a/*", "b/*"]),
            ("globs: [*.a, *.b]", &["*.a", "*.b"]),
            ("applyTo: '**/*.py,*.pyi'", &["**/*.py", "*.pyi"]),
            ("paths:\n  - src/**", &["src/**"]),
            ("globs: *.go\nalwaysApply: true", &[]),
        ] {
            let rule = Guidance::read(&format!("---\ndescription: \n{head}\n---\nKeep each function short.\n"));
            assert_eq!(
                (rule.description.as_str(), &rule.globs),
                ("Keep each function short.", &globs.iter().map(ToString::to_string).collect()),
                "{head}"
            );
        }
    }

    #[test]
    fn only_a_word_outside_code_is_an_import() {
        let text = "@AGENTS.md\nSee @docs/a_b_c.md#setup, (@x.md). Mail a@b.c or `@no.md`.\n\n```\n@also/no.md\n```\n";
        assert_eq!(imports(text), ["AGENTS.md", "docs/a_b_c.md", "x.md"]);
    }

    #[test]
    fn a_path_tells_who_loads_it() {
        let hosts = |path: &str| hosts_of(&path.parse().unwrap());
        assert_eq!(hosts("web/.cursor/rules/templates/a.mdc"), Some(&[Cursor][..]));
        assert_eq!(
            [hosts("tests/fixtures/AGENTS.md"), hosts("docs/rules/a.md"), hosts(".cursor/rules/a.png")],
            [None; 3]
        );
    }
}
