//! Finds a git work tree without running git, and runs git so that a checkout cannot run programs through it.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tacit_model::{Code, Error, Result};

use crate::canonical;

/// Settings through which a repository could start a program or change the output's shape.
const SWITCHED_OFF: [&str; 7] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "log.showSignature=false",
    "protocol.allow=never",
    "submodule.recurse=false",
    "color.ui=false",
];
/// Set while a git hook runs, where they would point our git at another repository or index.
const INHERITED: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_EXTERNAL_DIFF", "GIT_PREFIX"];
/// Commands that would pass content through an external diff or a textconv program.
const DIFFING: [&str; 5] = ["diff", "diff-tree", "log", "show", "blame"];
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
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        head.trim().strip_prefix("ref: refs/heads/").map(str::to_owned)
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
        command.arg(subcommand);
        if DIFFING.contains(&subcommand) {
            command.args(["--no-ext-diff", "--no-textconv"]);
        }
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

fn plain_git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"]).stdin(Stdio::null());
    command.envs([("TACIT_DISABLE", "1"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_NO_LAZY_FETCH", "1"), ("LC_ALL", "C")]);
    for name in INHERITED {
        command.env_remove(name);
    }
    for setting in SWITCHED_OFF {
        command.args(["-c", setting]);
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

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
