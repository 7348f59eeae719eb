//! Asks git about the past, and stops it when the caller no longer waits.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::Read,
    process::Stdio,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use tacit_disk::Git;
use tacit_model::{Lines, RelPath};
use tacit_text::decode;

/// How soon a cancelled call notices.
const POLL: Duration = Duration::from_millis(20);
/// More output than this is a generated file's history, which explains nothing.
const MOST_OUTPUT: u64 = 32 << 20;
const LARGEST_LIST: u64 = 1 << 20;
const FORMAT: &str = "--format=%x00%H%x00%P%x00%aN%x00%at%x00%B%x00";
/// Those of `FORMAT`, and what follows it.
const FIELDS: usize = 6;

/// A repository's committed past. A question that git cannot answer has an empty answer.
#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub git: &'a Git,
    /// Asked while git runs. True ends the run, and what it printed so far is used.
    pub stop: &'a (dyn Fn() -> bool + Sync),
}

/// One commit as `git log` prints it.
pub(super) struct Logged {
    pub id: String,
    pub parents: Vec<String>,
    pub author: String,
    pub seconds: i64,
    pub message: String,
    /// The patch or the list of files, if one was asked for.
    pub rest: String,
}

/// A line and the commit that last changed it.
pub struct Blamed {
    pub commit: String,
    pub line: u32,
    pub text: String,
}

impl Past<'_> {
    /// `None` if git failed before it printed anything.
    pub(super) fn ask(&self, subcommand: &str, arguments: &[&str]) -> Option<Vec<u8>> {
        if (self.stop)() {
            return None;
        }
        let mut command = self.git.command(subcommand);
        let mut child = command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let pipe = child.stdout.take()?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut output = Vec::new();
            let _ = pipe.take(MOST_OUTPUT).read_to_end(&mut output);
            let _ = sender.send(output);
        });
        let output = loop {
            match receiver.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if (self.stop)() => drop(child.kill()),
                Err(RecvTimeoutError::Timeout) => {}
                ended => break ended.unwrap_or_default(),
            }
        };
        let succeeded = child.wait().is_ok_and(|status| status.success());
        (succeeded || !output.is_empty()).then_some(output)
    }

    pub(super) fn text(&self, subcommand: &str, arguments: &[&str]) -> Option<String> {
        self.ask(subcommand, arguments).map(|output| decode(&output).trim_end().to_owned())
    }

    /// The fields of output that was asked for with `-z`.
    pub(super) fn fields(&self, subcommand: &str, arguments: &[&str]) -> Option<Vec<String>> {
        let output = self.ask(subcommand, arguments)?;
        Some(output.split(|byte| *byte == 0).filter(|field| !field.is_empty()).map(decode).collect())
    }

    pub(super) fn log(&self, arguments: &[&str]) -> Vec<Logged> {
        commits_in(&self.ask("log", &[&[FORMAT, "--encoding=UTF-8"], arguments].concat()).unwrap_or_default())
    }

    /// The checked-out commit.
    pub fn head(&self) -> Option<String> {
        self.commit_named("HEAD")
    }

    /// The full id of a branch, tag or other revision.
    pub fn commit_named(&self, name: &str) -> Option<String> {
        let id = self.text("rev-parse", &["--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]);
        id.filter(|id| is_commit_id(id))
    }

    /// A file's text in a commit, which is `HEAD` or an id.
    pub fn file(&self, commit: &str, path: &RelPath) -> Option<String> {
        let bytes = self.ask("cat-file", &["blob", &format!("{}:{path}", checked(commit)?)])?;
        (!tacit_text::is_binary(&bytes)).then(|| decode(&bytes))
    }

    /// Old and new path of each file that git sees as renamed between a commit and the work tree.
    pub fn renames_since(&self, commit: &str) -> Vec<(RelPath, RelPath)> {
        let fields = checked(commit)
            .and_then(|commit| self.fields("diff", &["-z", "-M", "--name-status", "--diff-filter=R", commit, "--"]));
        let pair = |fields: &[String]| Some((fields[1].parse().ok()?, fields[2].parse().ok()?));
        fields.unwrap_or_default().chunks_exact(3).filter_map(pair).collect()
    }

    /// Who last changed each line of `HEAD`'s file, looking through layout, moved code and the `ignored` commits.
    pub(super) fn blame(&self, path: &RelPath, lines: Lines, ignored: &[&str]) -> Vec<Blamed> {
        let range = format!("-L{},{}", lines.first, lines.last);
        let ignored = ignored.iter().flat_map(|id| ["--ignore-rev", id]);
        self.blame_with(path, &["-M", "-C", &range].into_iter().chain(ignored).collect::<Vec<_>>())
    }

    /// Who last changed each line of `HEAD`'s file, without the slow search for moves.
    pub fn blame_in_file(&self, path: &RelPath) -> Vec<Blamed> {
        self.blame_with(path, &[])
    }

    fn blame_with(&self, path: &RelPath, options: &[&str]) -> Vec<Blamed> {
        // A configured list of revisions may be missing or abbreviated, and git would then refuse.
        let arguments = [&["--porcelain", "-w", "--no-ignore-revs-file"], options, &["HEAD", "--", path.as_str()]];
        lines_in(&self.ask("blame", &arguments.concat()).unwrap_or_default())
    }

    /// How many files each commit changed.
    pub(super) fn sizes(&self, ids: &[&str]) -> HashMap<String, usize> {
        let logged =
            self.log(&[&["--no-walk=unsorted", "--name-only", "--no-renames", "--root"], ids, &["--"]].concat());
        logged.into_iter().map(|commit| (commit.id, commit.rest.trim().lines().count())).collect()
    }

    /// How many lines each commit added and removed. It costs a diff of each, so ask for no bulk commit.
    pub(super) fn lines_changed(&self, ids: &[&str]) -> HashMap<String, usize> {
        let arguments = [&["--no-walk=unsorted", "--numstat", "--no-renames", "--root"], ids, &["--"]].concat();
        let counts = |commit: &Logged| {
            commit.rest.lines().flat_map(|line| line.split('\t').take(2)).flat_map(str::parse::<usize>).sum()
        };
        self.log(&arguments).iter().map(|commit| (commit.id.clone(), counts(commit))).collect()
    }

    /// The oldest commits of a shallow clone, which seem to add every line.
    pub(super) fn shallow_edge(&self) -> HashSet<String> {
        fs::read_to_string(self.git.common_dir.join("shallow")).unwrap_or_default().lines().map(Into::into).collect()
    }

    /// The ids, perhaps abbreviated, in `.git-blame-ignore-revs`.
    pub(super) fn ignored_revisions(&self) -> Vec<String> {
        let list = tacit_disk::read_bounded(&self.git.work_tree.join(".git-blame-ignore-revs"), LARGEST_LIST);
        let list = decode(&list.unwrap_or_default()).to_ascii_lowercase();
        let ids = list.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        ids.filter(|id| is_commit_id(id)).map(str::to_owned).collect()
    }

    /// The message of the merge that brought a commit in from a branch.
    pub(super) fn merge_of(&self, id: &str) -> Option<String> {
        let merges = self.log(&["--merges", "--ancestry-path", "--topo-order", &format!("{id}..HEAD"), "--"]);
        let merge = merges.into_iter().next_back()?;
        let was_there = self.ask("merge-base", &["--is-ancestor", id, merge.parents.first()?]).is_some();
        (!was_there && !(self.stop)()).then_some(merge.message)
    }
}

/// Reads what `git log` prints with `FORMAT`.
pub(super) fn commits_in(output: &[u8]) -> Vec<Logged> {
    let fields: Vec<&[u8]> = output.split(|byte| *byte == 0).skip(1).collect();
    let logged = |fields: &[&[u8]]| {
        let is_id = |field: &&[u8]| str::from_utf8(field).is_ok_and(is_commit_id);
        let id = decode(fields.first().copied().filter(is_id)?);
        let [_, parents, author, seconds, message, rest] = fields.first_chunk::<FIELDS>()?.map(decode);
        let parents = parents.split_whitespace().map(str::to_owned).collect();
        Some(Logged { id, parents, author, seconds: seconds.parse().ok()?, message, rest })
    };
    // A patch may hold a NUL, so a commit is sought at every field that is not part of the one before.
    let (mut commits, mut rest) = (Vec::new(), &fields[..]);
    while !rest.is_empty() {
        let commit = logged(rest);
        rest = &rest[if commit.is_some() { FIELDS } else { 1 }..];
        commits.extend(commit);
    }
    commits
}

/// Reads what `git blame --porcelain` prints. Only `\n` ends a line there, whatever a line of the file holds.
pub(super) fn lines_in(output: &[u8]) -> Vec<Blamed> {
    let (mut blamed, mut header) = (Vec::new(), None);
    for line in output.split(|byte| *byte == b'\n').map(decode) {
        if let Some(text) = line.strip_prefix('\t') {
            let text = text.trim_end_matches('\n').to_owned();
            blamed.extend(header.take().map(|(commit, line)| Blamed { commit, line, text }));
        } else if header.is_none() {
            let mut words = line.split(' ');
            let commit = words.next().filter(|id| is_commit_id(id)).map(str::to_owned);
            header = commit.zip(words.nth(1).and_then(|line| line.parse().ok()));
        }
    }
    blamed
}

fn is_commit_id(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// An anchor's commit comes from the checkout, and must never be read as an option.
pub(super) fn checked(commit: &str) -> Option<&str> {
    (commit == "HEAD" || is_commit_id(commit)).then_some(commit)
}
