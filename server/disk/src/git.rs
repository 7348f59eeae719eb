//! Finds a git work tree without running git, and runs git so that a checkout cannot run programs through it.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tacit_model::{Code, Error, Result};

use crate::canonical;

/// Settings through which a repository could start a program, or a user's taste change an answer. No plumbing follows
/// lines or renames, so `log`, `blame` and `diff` are held to git's defaults here and in `options_of`.
const PINNED: [&str; 24] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "core.abbrev=auto",
    "core.bigFileThreshold=512m",
    "core.useReplaceRefs=true",
    "submodule.recurse=false",
    "color.ui=false",
    "i18n.logOutputEncoding=UTF-8",
    "mailmap.file=/dev/null",
    "mailmap.blob=",
    "log.showSignature=false",
    "log.follow=false",
    "log.showRoot=true",
    "log.mailmap=false",
    "log.diffMerges=separate",
    "diff.algorithm=myers",
    "diff.indentHeuristic=true",
    "diff.renames=true",
    "diff.renameLimit=1000",
    "diff.interHunkContext=0",
    "diff.autoRefreshIndex=true",
    "diff.relative=false",
    "diff.orderFile=/dev/null",
];
/// Of git's variables only these reach it, since they say where git is and which repositories it trusts. The others
/// would point it at another repository, as while a git hook runs, or change what paths and diffs mean.
const PASSED_ON: [&str; 3] = ["GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_TEST_"];
/// What `HEAD` names where the real one is in a reftable.
const REFTABLE_STAND_IN: &str = ".invalid";
/// Commands that read the work tree, and so would run the repository's filters.
const FILTERING: [&str; 4] = ["diff", "status", "blame", "ls-files"];
/// A work tree's `.git` file holds one path.
const MOST_MARKER_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Git {
    pub work_tree: PathBuf,
    /// This work tree's own `HEAD` and index are here.
    pub git_dir: PathBuf,
    /// Shared by all work trees of the repository.
    pub common_dir: PathBuf,
}

impl Git {
    /// The repository whose work tree starts at exactly `folder`.
    pub fn at(folder: &Path) -> Option<Self> {
        let marker = folder.join(".git");
        let git_dir = if marker.is_dir() {
            marker
        } else {
            canonical(
                &folder.join(
                    String::from_utf8(crate::read_bounded(&marker, MOST_MARKER_BYTES).ok()?)
                        .ok()?
                        .strip_prefix("gitdir:")?
                        .trim(),
                ),
            )
            .ok()?
        };
        if !git_dir.join("HEAD").is_file() {
            return None;
        }
        let common_dir = match fs::read_to_string(git_dir.join("commondir")) {
            Ok(relative) => canonical(&git_dir.join(relative.trim())).ok()?,
            Err(_) => git_dir.clone(),
        };
        Some(Self { work_tree: folder.to_owned(), git_dir, common_dir })
    }

    /// The ignore rules that are not committed.
    pub fn exclude_file(&self) -> PathBuf {
        self.common_dir.join("info").join("exclude")
    }

    /// Git's own folder for each work tree of the repository, this one included.
    pub fn git_dirs(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        [self.common_dir.clone()].into_iter().chain(linked.map(|folder| folder.path())).collect()
    }

    /// Where git last knew the work trees that were added to the repository to be.
    pub fn linked_work_trees(&self) -> Vec<PathBuf> {
        let work_tree = |git_dir: &PathBuf| {
            let link = fs::read_to_string(git_dir.join("gitdir")).ok()?;
            crate::canonical(git_dir.join(link.trim_end()).parent()?).ok()
        };
        self.git_dirs().iter().filter_map(work_tree).collect()
    }

    /// The checked-out branch, unless `HEAD` is detached.
    pub fn branch(&self) -> Option<String> {
        match self.branch_in_head_file()? {
            name if name == REFTABLE_STAND_IN => {
                self.text("symbolic-ref", ["--quiet", "HEAD"]).ok()?.strip_prefix("refs/heads/").map(str::to_owned)
            }
            name => Some(name),
        }
    }

    /// Whether git works here and the branch has no commit yet, which makes commands that read `HEAD` fail.
    pub fn is_unborn(&self) -> bool {
        self.run("rev-parse", ["--quiet", "--verify", "HEAD"]).is_err() && self.run("symbolic-ref", ["HEAD"]).is_ok()
    }

    fn branch_in_head_file(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        head.trim().strip_prefix("ref: refs/heads/").map(str::to_owned)
    }

    /// The files of which one changes when a commit is made, checked out or fetched into a shallow clone.
    pub fn head_files(&self) -> Vec<PathBuf> {
        let branch = self.branch_in_head_file().map(|branch| self.common_dir.join("refs/heads").join(branch));
        let shared = ["packed-refs", "reftable/tables.list", "shallow"].map(|name| self.common_dir.join(name));
        let own = ["HEAD", "reftable/tables.list"].map(|name| self.git_dir.join(name));
        own.into_iter().chain(shared).chain(branch).collect()
    }

    /// What git says of a folder whose `.git` is no repository, such as a work tree whose main one was moved.
    pub fn damage_at(folder: &Path) -> Option<String> {
        folder.join(".git").symlink_metadata().ok()?;
        let output = plain_git(folder).args(["--git-dir=.git", "rev-parse"]).output().ok()?;
        (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }

    /// `git SUBCOMMAND` in the work tree, ready for more arguments. Paths in them are literal, never patterns.
    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = plain_git(&self.work_tree);
        if FILTERING.contains(&subcommand) {
            for filter in self.filters() {
                for setting in ["clean=", "smudge=", "process=", "required=false"] {
                    command.arg("-c").arg(format!("{filter}.{setting}"));
                }
            }
        }
        // This one refuses the option, and takes paths as they are without it.
        if subcommand == "check-ignore" {
            command.arg("--no-literal-pathspecs");
        }
        // The user's own attributes may call any file binary.
        if ["log", "diff-tree", "blame", "grep"].contains(&subcommand) {
            command.args(["-c", "core.attributesFile=/dev/null"]).env("GIT_ATTR_NOSYSTEM", "1");
        }
        command.arg(subcommand).args(options_of(subcommand).split_whitespace());
        command
    }

    /// What `git SUBCOMMAND ARGUMENTS` prints.
    pub fn run<S: AsRef<OsStr>>(&self, subcommand: &str, arguments: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        let output = self.command(subcommand).args(arguments).output().map_err(|cause| {
            Error::new(Code::Unavailable, format!("cannot run git: {cause}"), "Install git and put it on your PATH.")
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let message = format!("git {subcommand} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        Err(Error::new(Code::Io, message, "Check the repository with `git status`."))
    }

    /// As `run`, as text without its last line end.
    pub fn text<S: AsRef<OsStr>>(&self, subcommand: &str, arguments: impl IntoIterator<Item = S>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(subcommand, arguments)?).trim_end().to_owned())
    }

    /// The name that git would put on a commit made in `folder`, which need not be a repository.
    pub fn user_name(folder: &Path) -> Option<String> {
        let output = plain_git(folder).args(["config", "--get", "user.name"]).output().ok()?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned()).filter(|name| !name.is_empty())
    }

    /// `filter.<name>` for each configured filter.
    fn filters(&self) -> Vec<String> {
        let keys = self.text("config", ["--name-only", "--get-regexp", r"^filter\."]).unwrap_or_default();
        let mut filters: Vec<String> =
            keys.lines().filter_map(|key| Some(key.rsplit_once('.')?.0.to_owned())).collect();
        filters.dedup();
        filters
    }
}

/// For what no setting can switch off, or a narrower setting would switch on again.
fn options_of(subcommand: &str) -> &'static str {
    match subcommand {
        "log" => "--no-ext-diff --no-textconv --no-color --submodule=short --no-notes --no-decorate",
        "diff" | "show" => "--no-ext-diff --no-textconv --no-color --ignore-submodules=dirty",
        "diff-tree" => "--no-ext-diff --no-textconv --ignore-submodules=none",
        // A configured list of revisions may be missing or abbreviated, and git would then refuse.
        "blame" => "--no-ext-diff --no-textconv --no-ignore-revs-file",
        "grep" => "--no-textconv --no-color",
        _ => "",
    }
}

fn plain_git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"]).stdin(Stdio::null());
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy().to_ascii_uppercase();
        if text.starts_with("GIT_") && !PASSED_ON.iter().any(|start| text.starts_with(start)) {
            command.env_remove(name);
        }
    }
    command.envs([("TACIT_DISABLE", "1"), ("GIT_TERMINAL_PROMPT", "0"), ("LC_ALL", "C")]);
    // A partial clone fetches nothing. Git before 2.45 knows only the second way to say so.
    command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")]);
    for setting in PINNED {
        command.args(["-c", setting]);
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_branch_is_named_however_refs_are_kept() {
        for format in ["files", "reftable"] {
            let scratch = tempfile::tempdir().unwrap();
            let mut init = plain_git(scratch.path());
            // A git that has no reftables does not know the variable.
            assert!(
                init.env("GIT_DEFAULT_REF_FORMAT", format).args(["init", "-qb", "topic"]).status().unwrap().success()
            );
            assert_eq!(Git::at(scratch.path()).unwrap().branch().as_deref(), Some("topic"));
        }
    }

    #[test]
    fn a_repositorys_filters_and_diff_programs_never_run() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path();
        let git = |line: &[&str]| assert!(plain_git(root).args(line).output().unwrap().status.success(), "{line:?}");
        git(&["init", "-q"]);
        fs::write(root.join(".gitattributes"), "*.txt filter=mark diff=mark\n").unwrap();
        fs::write(root.join("a.txt"), "one\n").unwrap();
        git(&["add", "."]);
        git(&["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Start"]);
        for key in ["filter.mark.clean", "diff.mark.textconv", "diff.external", "core.fsmonitor"] {
            git(&["config", key, "touch ran; cat"]);
        }
        fs::write(root.join("a.txt"), "two\n").unwrap();
        let repository = Git::at(root).unwrap();
        assert!(repository.text("diff", ["HEAD"]).unwrap().contains("+two"));
        assert!(repository.text("status", ["--porcelain"]).unwrap().contains("a.txt"));
        assert!(repository.text("blame", ["a.txt"]).unwrap().contains("two"));
        assert!(!root.join("ran").exists());
    }
}
