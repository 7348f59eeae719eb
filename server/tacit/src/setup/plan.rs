//! Decides which files a set-up edits, and whether each may name a path on this machine.

use std::path::{Path, PathBuf};

use tacit_disk::Git;
use tacit_engine::Engine;
use tacit_model::{Code, Digest, Error, Result};

use super::{
    change::{Change, Target},
    edit::Edit,
    entries::{self, SettingsFile},
    faults::hidden_server,
    json, machine,
    program::Program,
};
use crate::agent::Agent;

/// One agent's set-up in one project, for one person or for the team.
pub struct Setup<'a> {
    pub agent: Agent,
    pub team: bool,
    pub root: &'a Path,
    /// A private folder.
    receipts: PathBuf,
    /// What receipts are named after: where the checkout was at its first set-up.
    first_root: PathBuf,
    profile: Option<String>,
}

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// What the person should know about them.
    pub notes: Vec<String>,
    /// The file that remembers `Setup::first_root`, with its text.
    mark: Option<(PathBuf, String)>,
    /// Receipts that an undo leaves nothing to do for, also where their files need no change.
    spent: Vec<PathBuf>,
}

/// In a work tree's git folder, which moves with it.
const FIRST_ROOT: &str = "tacit/set-up-at";

/// A copy of a checkout has the mark too, and must not take the receipts of the original.
fn first_root(root: &Path) -> PathBuf {
    let marked = Git::at(root).and_then(|git| marked_root(&git.git_dir));
    marked.filter(|old| !old.exists()).unwrap_or_else(|| root.to_owned())
}

fn marked_root(git_dir: &Path) -> Option<PathBuf> {
    std::fs::read_to_string(git_dir.join(FIRST_ROOT)).ok().map(PathBuf::from).filter(|root| root.is_absolute())
}

/// One of our hooks, as an agent's settings have it.
pub(super) struct InstalledHook {
    pub file: String,
    pub event: String,
    pub command: String,
}

impl<'a> Setup<'a> {
    pub fn of(engine: &'a Engine, agent: Agent, team: bool) -> Result<Self> {
        let hint = "Run it in a checkout, or name one with -C. The home folder is never one.";
        let project = engine.project().ok_or_else(|| Error::invalid("an agent is connected to a project", hint))?;
        let (receipts, profile) = (engine.environment.home.join("setup"), engine.environment.profile.clone());
        Ok(Self { agent, team, root: &project.root, receipts, first_root: first_root(&project.root), profile })
    }

    /// `zed_agent` is the command of an agent for Zed to run behind `tacit acp`, or empty.
    pub fn install(&self, zed_agent: &[String]) -> Result<Plan> {
        let (mut plan, mut private, mut portable) = (Plan::default(), Vec::new(), Vec::new());
        let here = machine::this_program(self.profile.clone())?;
        for file in entries::files(self.agent) {
            let mut is_shared = self.is_shared(&file);
            // Staged after our own set-up: running that again changes nothing, and says what a commit would share.
            if is_shared
                && !self.team
                && !self.git_has(&file, "ls-tree", &["HEAD"])
                && self.target(&file, &here)?.install()?.is_none()
            {
                is_shared = false;
                let name = self.name(&file);
                plan.notes.push(format!(
                    "{name} is staged, and is set up for this machine alone. Unstage it, or use --team."
                ));
            }
            let target = self.target(&file, if is_shared { &Program::OnPath } else { &here })?;
            if let Some(main) = self.hooks_elsewhere(&file).filter(|_| self.team) {
                plan.notes
                    .push(format!("Codex runs these hooks once they are in the main checkout, {}.", main.display()));
            }
            if is_shared && !self.team {
                plan.notes.push(format!("{} is in git, so it runs `tacit` from the PATH.", target.name));
            }
            if let Some(profile) = self.profile.as_ref().filter(|_| is_shared) {
                let name = &target.name;
                plan.notes
                    .push(format!("{name} is shared, so it names no profile. Run `tacit profile use {profile}`."));
            }
            if is_shared { &mut portable } else { &mut private }.push(self.name(&file));
            plan.changes.extend(target.install()?);
        }
        if !portable.is_empty() && tacit_disk::on_path(Program::OnPath.path()).is_none() {
            plan.notes.push(format!("`tacit` is not on your PATH. Link {} into a folder that is.", here.path()));
        }
        plan.notes.extend(hidden_server(self.root, self.agent));
        if let Some(exclude) = self.exclude(private, portable) {
            // First, so that a failure half-way leaves nothing private for git to see.
            plan.changes.splice(0..0, exclude.install()?);
        }
        if !zed_agent.is_empty() {
            plan.changes.extend(self.zed_settings(&here, zed_agent)?.install()?);
        }
        let git = Git::at(self.root).filter(|_| !plan.changes.is_empty());
        plan.mark = git.map(|git| (git.git_dir.join(FIRST_ROOT), self.first_root.display().to_string()));
        Ok(plan)
    }

    pub fn undo(&self) -> Result<Plan> {
        let (mut plan, mut private, has_receipt) = (Plan::default(), Vec::new(), self.has_receipt());
        for file in entries::files(self.agent) {
            let target = self.target(&file, &Program::OnPath)?;
            let (is_ours, is_others) = (target.receipt.exists(), target.other_receipt.exists());
            let is_teams = !self.team && !is_ours && file.personal.is_none() && (self.is_shared(&file) || is_others);
            if !is_teams {
                private.push(self.name(&file));
                // Where only other files have receipts, this one had its entries before set-up.
                if is_ours || is_others || !has_receipt {
                    plan.spent.push(target.receipt.clone());
                    plan.changes.extend(target.undo()?);
                }
            } else if target.has_entries()? {
                plan.notes.push(format!("The team's entries stay in {}. Add --team to remove them.", target.name));
            }
        }
        if let Some(exclude) = self.exclude(private, Vec::new()).filter(|_| !self.team) {
            plan.spent.push(exclude.receipt.clone());
            // Work trees share one exclude file.
            if !self.is_in_another_work_tree() {
                plan.changes.extend(exclude.undo()?);
            }
        }
        if self.agent == Agent::Zed {
            // The user's settings serve every project, so only the project that added an agent takes it away.
            let settings = self.zed_settings(&Program::OnPath, &[])?;
            if settings.receipt.exists() {
                plan.spent.push(settings.receipt.clone());
                plan.changes.extend(settings.undo()?);
            }
        }
        Ok(plan)
    }

    /// Whether this set-up was made on this machine, and not undone.
    pub(super) fn has_receipt(&self) -> bool {
        let has = |file: &SettingsFile| self.target(file, &Program::OnPath).is_ok_and(|target| target.receipt.exists());
        entries::files(self.agent).iter().any(has)
    }

    fn is_in_another_work_tree(&self) -> bool {
        let Some(git) = Git::at(self.root) else { return false };
        let others = git.git_dirs().into_iter().filter(|git_dir| *git_dir != git.git_dir);
        others.filter_map(|git_dir| marked_root(&git_dir)).any(|first_root| {
            Setup { receipts: self.receipts.clone(), first_root, profile: None, ..*self }.has_receipt()
        })
    }

    pub fn is_connected(&self) -> Result<bool> {
        // The first file has the hooks, or Zed's server.
        entries::files(self.agent).first().map_or(Ok(false), |file| self.target(file, &Program::OnPath)?.has_entries())
    }

    pub(super) fn hooks(&self) -> Result<Vec<InstalledHook>> {
        let Some(file) = entries::files(self.agent).into_iter().next() else { return Ok(Vec::new()) };
        let target = self.target(&file, &Program::OnPath)?;
        let text = target.read()?.unwrap_or_default();
        let commands = json::hook_commands(text.trim_start_matches('\u{feff}'), self.agent);
        let hook = |(event, command)| InstalledHook { file: target.name.clone(), event, command };
        Ok(commands.map_err(|unfit| target.refused(unfit))?.into_iter().map(hook).collect())
    }

    fn name(&self, file: &SettingsFile) -> &'static str {
        file.personal.filter(|_| !self.team).unwrap_or(file.path)
    }

    /// Whether teammates get this file: git has it, or the file that it links to, committed or staged.
    fn is_shared(&self, file: &SettingsFile) -> bool {
        self.team || self.git_has(file, "ls-files", &[]) || self.git_has(file, "ls-tree", &["HEAD"])
    }

    fn git_has(&self, file: &SettingsFile, listing: &str, arguments: &[&str]) -> bool {
        let name = Path::new(self.name(file));
        let real = tacit_disk::canonical(&self.root.join(name)).ok();
        let linked = real.as_deref().and_then(|real| real.strip_prefix(self.root).ok()).unwrap_or(name);
        let line = arguments.iter().map(Path::new).chain([Path::new("--"), name, linked]);
        // Before the first commit there is no HEAD. Where git cannot say what is staged, the file may be.
        Git::at(self.root)
            .is_some_and(|git| git.run(listing, line).map_or(arguments.is_empty(), |found| !found.is_empty()))
    }

    pub(super) fn target(&self, file: &SettingsFile, program: &Program) -> Result<Target> {
        let name = self.name(file);
        if let Some(main) = self.hooks_elsewhere(file).filter(|_| !self.team) {
            let path = tacit_disk::confined(&main, &name.parse()?)?;
            return Ok(self.target_at(path.display().to_string(), path, (file.edit)(program)));
        }
        Ok(self.target_at(name.to_owned(), tacit_disk::confined(self.root, &name.parse()?)?, (file.edit)(program)))
    }

    /// In a linked work tree, Codex reads the hooks of the main checkout.
    fn hooks_elsewhere(&self, file: &SettingsFile) -> Option<PathBuf> {
        let git = (file.path == entries::CODEX_HOOKS).then(|| Git::at(self.root))??;
        let is_linked = git.git_dir != git.common_dir && git.common_dir.ends_with(".git");
        git.common_dir.parent().filter(|_| is_linked).map(Path::to_owned)
    }

    fn exclude(&self, hide: Vec<&'static str>, show: Vec<&'static str>) -> Option<Target> {
        let path = Git::at(self.root)?.common_dir.join("info").join("exclude");
        Some(self.target_at(".git/info/exclude".to_owned(), path, Edit::Exclude { hide, show }))
    }

    fn zed_settings(&self, program: &Program, command: &[String]) -> Result<Target> {
        let no_home = || Error::new(Code::NotFound, "cannot find Zed's settings", "Set HOME to your home folder.");
        let path = machine::zed_folder().ok_or_else(no_home)?.join("settings.json");
        Ok(self.target_at(path.display().to_string(), path, entries::zed_agent(program, command)))
    }

    fn target_at(&self, name: String, path: PathBuf, edit: Edit) -> Target {
        let key = Digest::of(format!("{}\n{name}", self.first_root.display())).short();
        let receipt =
            |team| self.receipts.join(format!("{}{}-{key}.json", self.agent, if team { "-team" } else { "" }));
        // Writing to a link's own path would replace the link.
        let path = tacit_disk::canonical(&path).unwrap_or(path);
        Target { name, path, edit, receipt: receipt(self.team), other_receipt: receipt(!self.team) }
    }
}

impl Plan {
    pub fn apply(&self) -> Result<()> {
        self.changes.iter().try_for_each(Change::check)?;
        self.mark.iter().try_for_each(|(file, root)| tacit_disk::write_atomic(file, root.as_bytes()))?;
        self.changes.iter().try_for_each(Change::apply)?;
        self.spent.iter().try_for_each(|receipt| tacit_disk::remove(receipt))
    }
}
