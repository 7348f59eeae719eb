//! Keeps the brief in a file that git ignores, for agents that only read files.
//!
//! It holds no private record. A rule that ignores it does not follow a copy of the folder, and binds no archive, image
//! or `git add -f`.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_disk::Git;
use tacit_knowledge::{
    Catalog,
    catalog::{Store, StoreKind},
};
use tacit_model::{Code, Error, OrLog, RelPath, Result};
use tacit_project::{
    Call, Environment, Project, SyncMode, project, sync,
    workspace::{self, Membership},
};

use super::{Brief, Briefed, team_brief};

const FILE: &str = ".tacit-context.md";

/// The first line says that the file is ours, and holds the request so that a refresh asks the same.
const MARK: &str = "<!-- Written by `tacit brief --write`. Edits are lost. ";

const MARK_END: &str = " -->";

const MOST_BYTES: u64 = 16 << 20;

const ADVICE: &str = "It holds only the team's notes; `tacit brief` gives your private ones too.\n\
    Point an agent at it with this line in its instructions, such as AGENTS.md:\n  \
    If .tacit-context.md exists, read it before you start.\n\
    Claude Code and Gemini CLI load it from the line @.tacit-context.md in CLAUDE.md or GEMINI.md, and Aider with \
    --read .tacit-context.md.";

#[derive(Clone, Debug, Serialize)]
pub struct BriefFile {
    #[serde(flatten)]
    pub brief: Briefed,
    pub file: PathBuf,
    /// How to point an agent at it.
    pub advice: &'static str,
}

/// What the file was written for.
#[derive(Default, Serialize, Deserialize)]
struct Asked {
    #[serde(flatten)]
    request: Brief,
    /// One that was named for the command. A refresh must disclose no more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    profile: Option<String>,
    /// The first release's files lack it, and may quote private records.
    #[serde(default)]
    team_only: bool,
}

impl Asked {
    fn of(file: &str) -> Self {
        let json = file.lines().next().and_then(|line| line.strip_prefix(MARK)?.strip_suffix(MARK_END));
        json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    fn json(&self) -> Result<String> {
        Ok(serde_json::to_string(self).map_err(Error::internal)?.replace('>', "\\u003e"))
    }
}

pub fn write_brief(catalog: &Catalog, call: &Call, request: &Brief) -> Result<BriefFile> {
    let project = catalog.require_project()?;
    sync::require_sync_to_write(catalog, call, &tacit_model::Scope::Personal)?;
    let (path, old) = existing(project)?;
    if old.as_ref().is_some_and(|old| !old.trim().is_empty() && !old.starts_with(MARK)) {
        return Err(Error::new(Code::Conflict, format!("{FILE} was not written by Tacit"), "Move it away first."));
    }
    // A refresh may run in any folder of the checkout.
    let files = request.files.iter().map(|typed| Ok(project.typed_path(&catalog.folder, typed)?.to_string()));
    let topic = tacit_text::secrets::redact(&request.topic).into_owned();
    let kept = Brief { topic, files: files.collect::<Result<_>>()?, ..request.clone() };
    let kept = Asked { request: kept, profile: catalog.environment.profile.clone(), team_only: true };
    let is_off = sync::sync_mode(catalog) == SyncMode::Off;
    let brief = if is_off { Briefed::default() } else { team_brief(catalog, call, request)? };
    let asked = kept.json()?;
    let asked_before = old.as_deref().filter(|old| old.starts_with(MARK)).map(Asked::of);
    // A refresh changes nothing that anyone chose, so it goes on in read-only mode.
    if asked_before.map(|before| Asked { team_only: true, ..before }.json()).transpose()?.as_ref() != Some(&asked) {
        sync::require_sync_to_write(catalog, call, &tacit_model::Scope::Main)?;
    }
    let text = match brief.text.as_str() {
        _ if is_off => "Tacit's sync is off in this repository.",
        "" => "Tacit has nothing to brief you on yet.",
        text => text,
    };
    let text = format!("{MARK}{asked}{MARK_END}\n{text}\n");
    project.git.as_ref().map_or(Ok(()), exclude)?;
    if old.as_ref() != Some(&text) {
        tacit_disk::write_in_work_tree(&path, text.as_bytes())?;
    }
    Ok(BriefFile { brief, file: path, advice: ADVICE })
}

/// Writes the file for the request that it was last written for, and for its profile unless another is named.
pub fn refresh_brief(catalog: &Catalog, call: &Call) -> Result<BriefFile> {
    let asked = Asked::of(existing(catalog.require_project()?)?.1.as_deref().unwrap_or_default());
    write_as_asked(catalog, call, Asked { profile: catalog.environment.profile.clone().or(asked.profile), ..asked })
}

fn write_as_asked(catalog: &Catalog, call: &Call, Asked { request, profile, .. }: Asked) -> Result<BriefFile> {
    if profile == catalog.environment.profile {
        return write_brief(catalog, call, &request);
    }
    write_brief(
        &catalog.reopen(Environment { profile, ..catalog.environment.clone() }, &catalog.folder)?,
        call,
        &request,
    )
}

/// Takes private records out of a file that the first release wrote. One that git tracks is not ours to change.
pub fn mend_brief_file(catalog: &Catalog) {
    let Some(project) = catalog.project() else { return };
    let Ok((_, Some(old))) = existing(project) else { return };
    let is_tracked = |git: &Git| git.text("ls-files", ["--", FILE]).is_ok_and(|listed| !listed.is_empty());
    if old.starts_with(MARK) && !Asked::of(&old).team_only && !project.git.as_ref().is_some_and(is_tracked) {
        scrub_brief_file(catalog);
    }
}

/// After a change in `store`, so that no project's file quotes what is gone or withdrawn.
pub fn scrub_brief_files(catalog: &Catalog, store: &Store) {
    let reads_store = |member: &Membership| {
        store.kind == StoreKind::Shared || store.project.as_ref().is_some_and(|of| of.key == member.key)
    };
    scrub_brief_files_of(
        catalog,
        workspace::members(&catalog.environment, &store.root.workspace).into_iter().filter(reads_store),
    );
}

/// After a change to what agents are shown everywhere.
pub fn scrub_every_brief_file(catalog: &Catalog) {
    scrub_brief_files_of(catalog, workspace::all_members(&catalog.environment).into_iter());
}

/// The current project's too.
fn scrub_brief_files_of(catalog: &Catalog, members: impl Iterator<Item = Membership>) {
    scrub_brief_file(catalog);
    let work_trees = |member: Membership| {
        let mut roots = project::checkouts(&catalog.environment, &member.key);
        roots.retain(|root| *root != member.path);
        roots.push(member.path);
        let linked = roots.iter().filter_map(|root| Git::at(root)).flat_map(|git| git.linked_work_trees());
        [linked.collect::<Vec<PathBuf>>(), roots].concat()
    };
    let is_other = |root: &PathBuf| catalog.project().is_none_or(|own| own.root != *root);
    for root in members.flat_map(work_trees).filter(|root| is_other(root) && root.join(FILE).exists()) {
        catalog.reopen(catalog.environment.clone(), &root).iter().for_each(scrub_brief_file);
    }
}

/// If it cannot be rewritten it is removed. The text is withdrawn by now, so no deadline or cancelling stops this.
fn scrub_brief_file(catalog: &Catalog) {
    let Some((path, Some(old))) = catalog.project().and_then(|project| existing(project).ok()) else { return };
    if old.starts_with(MARK)
        && write_as_asked(catalog, &Call::new(tacit_model::Viewer::Person), Asked::of(&old)).is_err()
    {
        fs::remove_file(path).or_log("remove an outdated brief");
    }
}

fn existing(project: &Project) -> Result<(PathBuf, Option<String>)> {
    let path = tacit_disk::confined(&project.root, &FILE.parse::<RelPath>()?)?;
    let old = path.exists().then(|| tacit_disk::read_bounded(&path, MOST_BYTES)).transpose()?;
    Ok((path, old.map(|bytes| tacit_text::decode(&bytes))))
}

fn exclude(git: &Git) -> Result<()> {
    if !git.text("ls-files", ["--", FILE])?.is_empty() {
        let message = format!("{FILE} is tracked by git, and a brief is rewritten whenever a note changes");
        return Err(Error::new(Code::Conflict, message, format!("Run `git rm --cached {FILE}` first.")));
    }
    let file = git.exclude_file();
    let mut rules = if file.exists() { tacit_disk::read_bounded(&file, MOST_BYTES)? } else { Vec::new() };
    if tacit_text::decode(&rules).lines().any(|rule| rule.trim().trim_start_matches('/') == FILE) {
        return Ok(());
    }
    rules.extend(rules.last().is_some_and(|last| *last != b'\n').then_some(b'\n'));
    rules.extend(format!("/{FILE}\n").bytes());
    tacit_disk::write_atomic(&file, &rules)
}
