//! A template: a project's settings and skills, with no context and no reference to one.

use std::collections::BTreeSet;

use regex::Regex;
use tacit_codemap::{Skip, read_source};
use tacit_kinds::contexts::{self, JOURNAL};
use tacit_knowledge::{Catalog, catalog::Located};
use tacit_model::{Code, Error, Problem, Purpose, RelPath, Result, State};
use tacit_project::{Call, Project, ignored::Ignored};
use tacit_text::{FrontMatter, Value, secrets};
use toml_edit::DocumentMut;

use super::{MOST_FILE_BYTES, Staged, bytes_at, files_below, keep_runnable, problem};

const SETTINGS: &str = ".tacit/config.toml";

const SKILLS: [&str; 3] = [".tacit/skills", ".claude/skills", ".agents/skills"];

const SCAFFOLDS: &str = ".tacit/contexts";

const IN_PLACE_OF_A_REFERENCE: &str = "(a context of this project)";

/// A template may come from anyone, so it writes nothing but these.
pub(super) fn may_hold(path: &RelPath) -> bool {
    path.as_str() == SETTINGS
        || SKILLS.iter().chain([&SCAFFOLDS]).any(|folder| path.as_str().starts_with(&format!("{folder}/")))
}

pub(super) fn stage_template(catalog: &Catalog, call: &Call, staged: &mut Staged, scaffolds: bool) -> Result<()> {
    let (project, view) = (catalog.require_project()?, catalog.view(call, Purpose::List)?);
    let contexts = contexts::contexts_in(catalog, call, &view, &catalog.own_stores())?;
    let references = references(&contexts)?;
    let scrubbed = |text: &str| {
        references.as_ref().map_or(text.into(), |found| found.replace_all(text, IN_PLACE_OF_A_REFERENCE)).into_owned()
    };

    let settings = match bytes_at(&project.root, &SETTINGS.parse()?) {
        Err(cause) if cause.code == Code::NotFound => format!("format = {}\n", tacit_store::FORMAT),
        bytes => tacit_text::decode(&bytes?),
    };
    staged.put(SETTINGS.parse()?, scrubbed(&secrets::redact(&without_automations(&settings)?)).as_bytes())?;

    for path in team_skill_files(project, &mut staged.problems)? {
        call.check()?;
        let bytes = match read_source(&project.root, &path, MOST_FILE_BYTES) {
            _ if path.parts().any(|part| part == ".git") => continue,
            Ok(text) if secrets::find(&text).is_empty() => match scrubbed(&text) {
                same if same == text => bytes_at(&project.root, &path)?,
                changed => {
                    let hint = format!("Look for \"{IN_PLACE_OF_A_REFERENCE}\" in its copy.");
                    staged.problems.push(problem(&path, "referred to a context, which its copy does not", hint));
                    changed.into_bytes()
                }
            },
            Err(Skip::Binary | Skip::Minified | Skip::LockFile) => bytes_at(&project.root, &path)?,
            other => {
                let reason = other.map_or_else(|skip| skip.to_string(), |_| "it seems to hold a secret".to_owned());
                staged.problems.push(problem(
                    &path,
                    format!("is left out ({reason})"),
                    "Copy it by hand if the skill needs it.",
                ));
                continue;
            }
        };
        keep_runnable(&path.under(&project.root), &staged.put(path.clone(), &bytes)?)?;
    }

    let is_wanted =
        |found: &&Located| scaffolds && found.entry.path.is_some() && found.entry.standing.state != State::Retired;
    for context in contexts.iter().filter(is_wanted).filter_map(|found| found.reread(&view)) {
        let name = context.entry.place.name();
        let file = if context.entry.kind == JOURNAL { format!("{name}/journal.md") } else { format!("{name}.md") };
        staged.put(format!("{SCAFFOLDS}/{file}").parse()?, scrubbed(&scaffold(&context)).as_bytes())?;
    }
    Ok(())
}

/// What git ignores here is one person's, and would be committed in the next project.
fn team_skill_files(project: &Project, problems: &mut Vec<Problem>) -> Result<Vec<RelPath>> {
    let (mut files, mut left_out) = (Vec::new(), BTreeSet::new());
    for folder in SKILLS {
        let folder: RelPath = folder.parse()?;
        // git does not look behind a link, and one folder of skills is often a link to another.
        let real = |path: &RelPath| project.relative(&tacit_disk::canonical(&path.under(&project.root)).ok()?);
        let mut places = vec![folder.clone()];
        places.extend(real(&folder).filter(|real| *real != folder));
        let ignored = places.iter().map(|place| Ignored::at(&project.root, project.git.as_ref(), place));
        let ignored = ignored.collect::<Result<Vec<_>>>()?;
        for path in files_below(&project.root, &folder) {
            let is_ignored = |path: &RelPath| ignored.iter().any(|ignored| ignored.holds(path));
            if is_ignored(&path) || real(&path).as_ref().is_some_and(is_ignored) {
                left_out.insert(path.parts().take(folder.parts().count() + 1).collect::<Vec<_>>().join("/"));
            } else {
                files.push(path);
            }
        }
    }
    let (message, hint) =
        ("has files that git ignores, which are left out", "Copy them by hand if others may have them.");
    problems.extend(left_out.into_iter().map(|skill| problem(skill, message, hint)));
    Ok(files)
}

/// Matches the address, the path and the id of each context. A bare name cannot be told from an ordinary word.
fn references(contexts: &[Located]) -> Result<Option<Regex>> {
    let mut names: Vec<&str> = contexts.iter().map(|found| found.entry.place.name()).collect();
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    let ids: Vec<String> = contexts.iter().map(|found| regex::escape(found.entry.id.as_str())).collect();
    let pattern =
        format!(r"[\w:/.%~-]*\bcontexts/(?:{})\b(?:[\w/~-]|\.\w)*|\b(?:{})\b", names.join("|"), ids.join("|"));
    (!contexts.is_empty()).then(|| Regex::new(&pattern).map_err(Error::internal)).transpose()
}

/// An automation is nothing but its list of contexts.
fn without_automations(settings: &str) -> Result<String> {
    let mut settings: DocumentMut = settings
        .parse()
        .map_err(|_| Error::new(Code::Malformed, format!("{SETTINGS} cannot be read"), "`tacit check` says why."))?;
    settings.remove("automations");
    Ok(settings.to_string())
}

/// A draft with the context's headings and none of its text.
fn scaffold(context: &Located) -> String {
    use pulldown_cmark::{Event, Parser, Tag};
    let entry = &context.entry;
    let headings = Parser::new(&entry.text)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    let headings: Vec<String> = headings.map(|(_, range)| format!("{}\n", entry.text[range].trim())).collect();
    let mut front = FrontMatter::with_body(&headings.join("\n"));
    front.set("title", Value::text(entry.place.name()));
    if let Some(context) = entry.details.context() {
        front.set("type", Value::literal(context.context_type));
        front.set("tier", Value::literal(context.tier));
    }
    front.set("status", Value::text("draft"));
    front.to_string()
}
