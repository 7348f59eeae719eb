//! Keeps the brief in a file that git ignores, for agents that only read files.
//!
//! It holds no private record. A rule that ignores it does not follow a copy of the folder, and binds no archive, image
//! or `git add -f`.

use std::{fs, path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};
use tacit_disk::Git;
use tacit_model::{Code, Error, RelPath, Result};

use super::{Brief, Briefed};
use crate::{
    Call, Engine, Environment, Project, SyncMode,
    engine::locked,
    store::{Store, StoreKind},
    workspace::{self, Membership},
};

const FILE: &str = ".tacit-context.md";
/// The first line says that the file is ours, and holds the request so that a refresh asks the same.
const MARK: &str = "<!-- Written by `tacit brief --write`. Edits are lost. ";
const MARK_END: &str = " -->";
const MOST_BYTES: u64 = 16 << 20;
const ADVICE: &str = "It holds only the team's records; `tacit brief` gives your private ones too.\n\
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
}

impl Asked {
    fn of(file: &str) -> Self {
        let json = file.lines().next().and_then(|line| line.strip_prefix(MARK)?.strip_suffix(MARK_END));
        json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }
}

impl Engine {
    pub fn write_brief(&self, call: &Call, request: &Brief) -> Result<BriefFile> {
        let project = self.require_project()?;
        self.require_sync_to_write(call, &tacit_model::Scope::Personal)?;
        let (path, old) = existing(project)?;
        if old.as_ref().is_some_and(|old| !old.trim().is_empty() && !old.starts_with(MARK)) {
            return Err(Error::new(Code::Conflict, format!("{FILE} was not written by Tacit"), "Move it away first."));
        }
        // A refresh may run in any folder of the checkout.
        let files = request.files.iter().map(|typed| Ok(project.typed_path(&self.folder, typed)?.to_string()));
        let topic = tacit_text::secrets::redact(&request.topic).into_owned();
        let kept = Brief { topic, files: files.collect::<Result<_>>()?, ..request.clone() };
        let kept = Asked { request: kept, profile: self.environment.profile.clone() };
        let is_off = self.sync_mode() == SyncMode::Off;
        let brief = if is_off { Briefed::default() } else { self.team_brief(call, request)? };
        let asked = serde_json::to_string(&kept).map_err(Error::internal)?.replace('>', "\\u003e");
        // A refresh changes nothing that anyone chose, so it goes on in read-only mode.
        if !old.as_ref().is_some_and(|old| old.starts_with(&format!("{MARK}{asked}{MARK_END}"))) {
            self.require_sync_to_write(call, &tacit_model::Scope::Main)?;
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
    pub fn refresh_brief(&self, call: &Call) -> Result<BriefFile> {
        let asked = Asked::of(existing(self.require_project()?)?.1.as_deref().unwrap_or_default());
        self.write_as_asked(call, Asked { profile: self.environment.profile.clone().or(asked.profile), ..asked })
    }

    fn write_as_asked(&self, call: &Call, Asked { request, profile }: Asked) -> Result<BriefFile> {
        if profile == self.environment.profile {
            return self.write_brief(call, &request);
        }
        Self::open(Environment { profile, ..self.environment.clone() }, &self.folder)?.write_brief(call, &request)
    }

    /// Runs several writes, and rewrites the files once after them, also if they failed halfway.
    pub(crate) fn in_a_batch<T>(&self, call: &Call, writes: impl FnOnce() -> T) -> T {
        let outer = locked(&call.batch).replace(Vec::new());
        let outcome = writes();
        let changed = std::mem::replace(&mut *locked(&call.batch), outer);
        changed.iter().flatten().for_each(|store| self.scrub_brief_files(call, store));
        outcome
    }

    /// After a change in `store`, so that no project's file quotes what is gone or withdrawn.
    pub(crate) fn scrub_brief_files(&self, call: &Call, store: &Arc<Store>) {
        if let Some(changed) = locked(&call.batch).as_mut() {
            changed.retain(|other| !Arc::ptr_eq(other, store));
            return changed.push(store.clone());
        }
        let reads_store = |member: &Membership| {
            store.kind == StoreKind::Shared || store.project.as_ref().is_some_and(|of| of.key == member.key)
        };
        self.scrub_brief_files_of(
            workspace::members(&self.environment, &store.root.workspace).into_iter().filter(reads_store),
        );
    }

    /// After a change to what agents are shown everywhere.
    pub(crate) fn scrub_every_brief_file(&self) {
        self.scrub_brief_files_of(workspace::all_members(&self.environment).into_iter());
    }

    /// The current project's too.
    fn scrub_brief_files_of(&self, members: impl Iterator<Item = Membership>) {
        self.scrub_brief_file();
        let work_trees = |member: Membership| {
            let mut roots = crate::project::checkouts(&self.environment, &member.key);
            roots.retain(|root| *root != member.path);
            roots.push(member.path);
            let linked = roots.iter().filter_map(|root| Git::at(root)).flat_map(|git| git.linked_work_trees());
            [linked.collect::<Vec<PathBuf>>(), roots].concat()
        };
        let is_other = |root: &PathBuf| self.project().is_none_or(|own| own.root != *root);
        for root in members.flat_map(work_trees).filter(|root| is_other(root) && root.join(FILE).exists()) {
            Self::open(self.environment.clone(), &root).iter().for_each(Self::scrub_brief_file);
        }
    }

    /// If it cannot be rewritten it is removed.
    fn scrub_brief_file(&self) {
        let Some((path, Some(old))) = self.project().and_then(|project| existing(project).ok()) else { return };
        if old.starts_with(MARK)
            && self.write_as_asked(&Call::new(tacit_model::Viewer::Person), Asked::of(&old)).is_err()
        {
            let _ = fs::remove_file(path);
        }
    }
}

fn existing(project: &Project) -> Result<(PathBuf, Option<String>)> {
    let path = tacit_disk::confined(&project.root, &FILE.parse::<RelPath>()?)?;
    let old = path.exists().then(|| tacit_disk::read_bounded(&path, MOST_BYTES)).transpose()?;
    Ok((path, old.map(|bytes| tacit_text::decode(&bytes))))
}

fn exclude(git: &Git) -> Result<()> {
    if !git.text("ls-files", ["--", FILE])?.is_empty() {
        let message = format!("{FILE} is tracked by git, and a brief is rewritten whenever a record changes");
        return Err(Error::new(Code::Conflict, message, format!("Run `git rm --cached {FILE}` first.")));
    }
    let file = git.common_dir.join("info").join("exclude");
    let mut rules = if file.exists() { tacit_disk::read_bounded(&file, MOST_BYTES)? } else { Vec::new() };
    if tacit_text::decode(&rules).lines().any(|rule| rule.trim().trim_start_matches('/') == FILE) {
        return Ok(());
    }
    rules.extend(rules.last().is_some_and(|last| *last != b'\n').then_some(b'\n'));
    rules.extend(format!("/{FILE}\n").bytes());
    tacit_disk::write_atomic(&file, &rules)
}
