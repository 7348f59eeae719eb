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
    json,
    lasting::{self, Spare},
    machine, opencode,
    program::Program,
};
use crate::agent::Agent;

/// The most folders that set-up makes for a file in a project, as in `.github/hooks`.
const DEEPEST: usize = 2;

/// Whom a set-up serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// One person in one project.
    Personal,
    Team,
    /// One person in every project.
    User,
}

impl Reach {
    pub const ALL: [Self; 3] = [Self::Personal, Self::Team, Self::User];

    /// What follows the agent's name on the command line.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Personal => "",
            Self::Team => " --team",
            Self::User => " --user",
        }
    }
}

/// One agent's set-up.
pub struct Setup<'a> {
    pub agent: Agent,
    pub reach: Reach,
    /// The project's top folder. The user's set-up needs none, and then has the current folder.
    pub root: &'a Path,
    /// `TACIT_HOME`
    home: &'a Path,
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
    spare: Option<Spare>,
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
    pub fn of(engine: &'a Engine, agent: Agent, reach: Reach) -> Result<Self> {
        let hint = "Add --user to connect it for every project. Or run it in a checkout, or name one with -C.";
        let root = engine.project().map(|project| &project.root).or((reach == Reach::User).then_some(&engine.folder));
        let root = root.ok_or_else(|| Error::invalid("this folder is no project", hint))?;
        let first_root = if reach == Reach::User { PathBuf::new() } else { first_root(root) };
        let (home, profile) = (&engine.environment.home, engine.environment.profile.clone());
        Ok(Self { agent, reach, root, home, first_root, profile })
    }

    fn is_team(&self) -> bool {
        self.reach == Reach::Team
    }

    pub(super) fn files(&self) -> Vec<SettingsFile> {
        if self.reach == Reach::User { entries::user_files(self.agent) } else { entries::files(self.agent) }
    }

    /// `zed_agent` is the command of an agent for Zed to run behind `tacit acp`, or empty.
    pub fn install(&self, zed_agent: &[String]) -> Result<Plan> {
        let (here, spare) = lasting::this_program(self.home, self.profile.clone())?;
        let mut plan = Plan { spare: spare.filter(|_| !self.is_team()), ..Plan::default() };
        if plan.spare.is_some() {
            plan.notes
                .push(format!("This program's folder may go with an upgrade, so hooks run a copy: {}.", here.path()));
        }
        if self.reach != Reach::User {
            return self.install_in_project(plan, &here, zed_agent);
        }
        for file in self.files() {
            plan.changes.extend(self.target(&file, &here)?.install()?);
        }
        Ok(plan)
    }

    fn install_in_project(&self, mut plan: Plan, here: &Program, zed_agent: &[String]) -> Result<Plan> {
        let (mut private, mut portable) = (Vec::new(), Vec::new());
        for file in entries::files(self.agent) {
            let mut is_shared = self.is_shared(&file);
            // Staged after our own set-up: running that again changes nothing, and says what a commit would share.
            if is_shared
                && !self.is_team()
                && !self.git_has(&file, "ls-tree", &["HEAD"])
                && self.target(&file, here)?.install()?.is_none()
            {
                is_shared = false;
                let name = self.name(&file);
                plan.notes.push(format!(
                    "{name} is staged, and is set up for this machine alone. Unstage it, or use --team."
                ));
            }
            let target = self.target(&file, if is_shared { &Program::OnPath } else { here })?;
            if let Some(main) = self.hooks_elsewhere(&file).filter(|_| self.is_team()) {
                plan.notes
                    .push(format!("Codex runs these hooks once they are in the main checkout, {}.", main.display()));
            }
            if is_shared && !self.is_team() {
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
            plan.notes.push(format!(
                "`tacit` is not on your PATH. Link {} into a folder that is.",
                std::env::current_exe().unwrap_or_default().display()
            ));
        }
        plan.notes.extend(hidden_server(self.root, self.agent));
        if let Some(exclude) = self.exclude(private, portable) {
            // First, so that a failure half-way leaves nothing private for git to see.
            plan.changes.splice(0..0, exclude.install()?);
        }
        if !zed_agent.is_empty() {
            plan.changes.extend(self.zed_settings(here, zed_agent)?.install()?);
        }
        let git = Git::at(self.root).filter(|_| !plan.changes.is_empty());
        plan.mark = git.map(|git| (git.git_dir.join(FIRST_ROOT), self.first_root.display().to_string()));
        Ok(plan)
    }

    pub fn undo(&self) -> Result<Plan> {
        let (mut plan, mut private, has_receipt) = (Plan::default(), Vec::new(), self.has_receipt());
        for file in self.files() {
            let target = self.target(&file, &Program::OnPath)?;
            let (is_ours, is_others) = (target.receipt.exists(), target.other_receipt.exists());
            let is_teams = self.reach == Reach::Personal
                && !is_ours
                && file.personal.is_none()
                && (self.is_shared(&file) || is_others);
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
        if self.reach == Reach::User {
            return Ok(plan);
        }
        if let Some(exclude) = self.exclude(private, Vec::new()).filter(|_| !self.is_team()) {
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
        self.files().iter().any(has)
    }

    fn is_in_another_work_tree(&self) -> bool {
        let Some(git) = Git::at(self.root) else { return false };
        let others = git.git_dirs().into_iter().filter(|git_dir| *git_dir != git.git_dir);
        others
            .filter_map(|git_dir| marked_root(&git_dir))
            .any(|first_root| Setup { first_root, profile: None, ..*self }.has_receipt())
    }

    /// Also by hand, or with its entries lost since.
    pub fn was_made(&self) -> bool {
        self.has_receipt() || self.is_connected().unwrap_or(false)
    }

    pub fn is_connected(&self) -> Result<bool> {
        self.files().first().map_or(Ok(false), |file| self.target(file, &Program::OnPath)?.has_entries())
    }

    pub(super) fn hooks(&self) -> Result<Vec<InstalledHook>> {
        let Some(file) = self.files().into_iter().next() else { return Ok(Vec::new()) };
        let target = self.target(&file, &Program::OnPath)?;
        let text = target.read()?.unwrap_or_default();
        let text = text.trim_start_matches('\u{feff}');
        let as_hooks = |program: Program| opencode::EVENTS.map(|event| (event.to_owned(), program.hook(self.agent)));
        let commands = match target.edit {
            Edit::OpencodePlugin(_) => Ok(opencode::program_in(text).into_iter().flat_map(as_hooks).collect()),
            _ => json::hook_commands(text, self.agent),
        };
        let hook = |(event, command)| InstalledHook { file: target.name.clone(), event, command };
        Ok(commands.map_err(|unfit| target.refused(unfit))?.into_iter().map(hook).collect())
    }

    fn name(&self, file: &SettingsFile) -> &'static str {
        file.personal.filter(|_| !self.is_team()).unwrap_or(file.path)
    }

    /// Whether teammates get this file: git has it, or the file that it links to, committed or staged.
    fn is_shared(&self, file: &SettingsFile) -> bool {
        self.is_team() || self.git_has(file, "ls-files", &[]) || self.git_has(file, "ls-tree", &["HEAD"])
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
        if self.reach == Reach::User {
            return Ok(Target { folders: None, ..self.user_target(name, (file.edit)(program))? });
        }
        if let Some(main) = self.hooks_elsewhere(file).filter(|_| !self.is_team()) {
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
        let path = Git::at(self.root)?.exclude_file();
        Some(self.target_at(".git/info/exclude".to_owned(), path, Edit::Exclude { hide, show }))
    }

    fn zed_settings(&self, program: &Program, command: &[String]) -> Result<Target> {
        self.user_target("settings.json", entries::zed_agent(program, command))
    }

    fn user_target(&self, name: &str, edit: Edit) -> Result<Target> {
        let message = format!("cannot find {}'s settings", self.agent.title());
        let path = machine::user_file(self.agent, name)
            .ok_or_else(|| Error::new(Code::NotFound, message, "Set HOME to your home folder."))?;
        Ok(self.target_at(path.display().to_string(), path, edit))
    }

    fn target_at(&self, name: String, path: PathBuf, edit: Edit) -> Target {
        let key = Digest::of(format!("{}\n{name}", self.first_root.display())).short();
        let receipt = |team| {
            self.home.join("setup").join(format!("{}{}-{key}.json", self.agent, if team { "-team" } else { "" }))
        };
        // Writing to a link's own path would replace the link.
        let path = tacit_disk::canonical(&path).unwrap_or(path);
        let folders = Some(name.matches('/').count().min(DEEPEST));
        Target { name, path, edit, folders, receipt: receipt(self.is_team()), other_receipt: receipt(!self.is_team()) }
    }
}

impl Plan {
    /// Adds another agent's set-up.
    pub fn and(mut self, other: Self) -> Self {
        self.changes.extend(other.changes);
        self.notes.extend(other.notes);
        self.notes.dedup();
        self.spent.extend(other.spent);
        Self { spare: self.spare.or(other.spare), mark: self.mark.or(other.mark), ..self }
    }

    pub fn apply(&self) -> Result<()> {
        self.changes.iter().try_for_each(Change::check)?;
        self.spare.iter().try_for_each(Spare::make)?;
        self.mark.iter().try_for_each(|(file, root)| tacit_disk::write_atomic(file, root.as_bytes()))?;
        self.changes.iter().try_for_each(Change::apply)?;
        self.spent.iter().try_for_each(|receipt| tacit_disk::remove(receipt))
    }
}
