//! Exports a well-tested skill lesson as an Agent Skill.

use std::path::{Path, PathBuf};

use serde::Serialize;
use tacit_knowledge::Catalog;
use tacit_model::{Code, Digest, Error, Item, Result};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_text::{FrontMatter, Value, clip, one_line, slug};

use super::{
    cases::Role,
    lesson::{Lesson, LessonKind, Stage},
    open_lesson,
};

/// The Agent Skills specification's limit.
const DESCRIPTION_CHARS: usize = 1024;

#[derive(Clone, Debug, Serialize)]
pub struct ExportedSkill {
    #[serde(flatten)]
    pub item: Item,
    /// The `SKILL.md` that was written.
    pub file: PathBuf,
}

/// Why a lesson cannot be exported. Empty if it can.
fn shortfalls(lesson: &Lesson) -> Vec<&'static str> {
    let of_role = |role| lesson.cases.iter().filter(move |case| case.role == Some(role));
    let needs = [
        (lesson.lesson_kind == LessonKind::Skill, "its kind is not `skill`"),
        (lesson.stage == Stage::Accepted, "it is not accepted"),
        (
            of_role(Role::Transfer).any(|case| lesson.independent.contains(&case.name)),
            "it has no transfer case that was written after its advice",
        ),
        (of_role(Role::Regression).count() > 0, "it has no regression case"),
        (of_role(Role::Boundary).count() > 0, "it has no boundary case"),
    ];
    needs.into_iter().filter(|(met, _)| !met).map(|(_, shortfall)| shortfall).collect()
}

fn digest_of(skill: &FrontMatter) -> String {
    Digest::of(format!("{}\n{}", skill.str("description").unwrap_or_default(), skill.body.trim())).short()
}

/// Writes `<output>/<name>/SKILL.md`, and replaces only an unedited export of the same lesson.
pub fn export_skill(catalog: &Catalog, call: &Call, reference: &str, output: &Path) -> Result<ExportedSkill> {
    call.require_person("export a lesson")?;
    let (open, lesson) = open_lesson(catalog, call, reference, None)?;
    let (mut shortfalls, item) = (shortfalls(&lesson), judgement::item(catalog, call, &open.located));
    shortfalls.extend(item.stale.as_deref());
    if !shortfalls.is_empty() {
        let hint = "Add cases with `tacit learning validate --suite FILE`, then accept it.";
        return Err(Error::new(
            Code::NotProven,
            format!("the lesson cannot be exported: {}", shortfalls.join("; ")),
            hint,
        ));
    }
    let name = Some(tacit_text::portable_slug(&item.title))
        .filter(|name| name.is_ascii())
        .unwrap_or_else(|| format!("lesson-{}", slug(item.id.as_str())));
    let mut skill = FrontMatter::with_body(&format!("\n# {}\n\n{}\n", item.title, lesson.advice));
    // Without the reason, which no run was told, and which may retell a private chat.
    let description = format!("{}. {}", item.title.trim_end_matches('.'), item.summary);
    skill.set("name", Value::text(&name));
    skill.set("description", Value::text(clip(&one_line(&description), DESCRIPTION_CHARS)));
    let proof = lesson.validation.map(|proof| proof.counts().to_string()).unwrap_or_default();
    // In block style, since the specification's own validator refuses braces.
    let (id, proof) = (serde_json::json!(item.id), serde_json::json!(proof));
    let text = digest_of(&FrontMatter::parse(&skill.to_string()));
    let metadata =
        format!("\nmetadata:\n  tacit-lesson: {id}\n  tacit-proof: {proof}\n  tacit-text: \"{text}\"\n---\n");
    let skill = skill.to_string().replacen("\n---\n", &metadata, 1);

    let file = catalog.folder.join(output).join(name).join("SKILL.md");
    let is_ours = |bytes: Vec<u8>| {
        let earlier = FrontMatter::parse(&tacit_text::decode(&bytes));
        let says = |key, value: &str| earlier.get("metadata").and_then(|metadata| metadata.str(key)) == Some(value);
        says("tacit-lesson", item.id.as_str()) && says("tacit-text", &digest_of(&earlier))
    };
    if file.exists() && !std::fs::read(&file).is_ok_and(is_ours) {
        return Err(Error::new(
            Code::Conflict,
            format!("{} is another skill, or was edited since its export", file.display()),
            "Move it away, or choose another folder.",
        ));
    }
    tacit_disk::write_in_work_tree(&file, skill.as_bytes())?;
    Ok(ExportedSkill { item, file })
}
