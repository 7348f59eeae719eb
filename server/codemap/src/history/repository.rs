//! Asks git about the past, and stops it when the caller no longer waits.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::{self, Read, Write},
    process::Stdio,
    sync::{
        OnceLock,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use tacit_disk::Git;
use tacit_model::{Lines, RelPath};
use tacit_text::{decode, decode_utf8};

use super::Gap;

/// How soon a cancelled call notices.
const POLL: Duration = Duration::from_millis(20);
/// More output than this is a generated file's history, which explains nothing.
const MOST_OUTPUT: u64 = 32 << 20;
/// How long a git that was ended may leave its pipes open.
const DRAIN: Duration = Duration::from_millis(200);
const MOST_COMPLAINT: u64 = 16 << 10;
const LARGEST_LIST: u64 = 1 << 20;
/// The commands whose exit status 1 is an answer.
const MAY_SAY_NO: [&str; 6] = ["config", "rev-parse", "symbolic-ref", "merge-base", "grep", "check-ignore"];
const FORMAT: &str = "--format=%x00%H%x00%P%x00%aN%x00%at%x00%B%x00";
/// Those of `FORMAT`, and what follows it.
const FIELDS: usize = 6;

/// A repository's committed past. Where git fails, the answer is short or empty and `gap` says why.
#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub git: &'a Git,
    /// Asked while git runs. True ends the run, and what it printed so far is used.
    pub stop: &'a (dyn Fn() -> bool + Sync),
    /// Takes the first failure. No answer may be kept once it is set.
    pub gap: &'a OnceLock<Gap>,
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

/// A commit's message and files.
pub struct Described {
    pub id: String,
    pub seconds: i64,
    pub text: String,
    pub files: Vec<RelPath>,
}

/// A line and the commit that last changed it.
pub struct Blamed {
    pub commit: String,
    pub line: u32,
    pub text: String,
}

/// What one run of git printed, and how it ended.
struct Ran {
    output: Vec<u8>,
    /// `Ok(false)` is git's plain "no", such as a search without a match.
    ended: Result<bool, Gap>,
}

fn collect(read: impl FnOnce(&mut Vec<u8>) -> io::Result<usize> + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = read(&mut bytes);
        sender.send(bytes)
    });
    receiver
}

impl Past<'_> {
    fn run(&self, subcommand: &str, arguments: &[&str], input: String) -> Ran {
        let failed = |gap| Ran { output: Vec::new(), ended: Err(gap) };
        if (self.stop)() {
            return failed(Gap::OutOfTime);
        }
        let mut command = self.git.command(subcommand);
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(cause) => return failed(Gap::Failed(format!("cannot run git: {cause}. Put it on your PATH"))),
        };
        if let Some(mut stdin) = child.stdin.take() {
            thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let output = collect(|bytes| stdout.map_or(Ok(0), |pipe| pipe.take(MOST_OUTPUT).read_to_end(bytes)));
        let complaint = collect(|bytes| {
            let Some(mut pipe) = stderr else { return Ok(0) };
            pipe.by_ref().take(MOST_COMPLAINT).read_to_end(bytes)?;
            io::copy(&mut pipe, &mut io::sink()).map(|_| 0)
        });
        let output = loop {
            match output.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if (self.stop)() => {
                    let _ = child.kill().and_then(|()| child.wait());
                    return Ran { output: output.recv_timeout(DRAIN).unwrap_or_default(), ended: Err(Gap::OutOfTime) };
                }
                Err(RecvTimeoutError::Timeout) => {}
                ended => break ended.unwrap_or_default(),
            }
        };
        let code = child.wait().ok().and_then(|status| status.code());
        let said = decode_utf8(&complaint.recv_timeout(DRAIN).unwrap_or_default());
        // `grep` goes on past a file that it cannot read, and exits as if it had read them all.
        let has_erred = said.lines().any(|line| line.starts_with("error:") || line.starts_with("fatal:"));
        let ended = match code {
            _ if output.len() as u64 == MOST_OUTPUT => Ok(true),
            Some(0) if subcommand != "grep" || !has_erred => Ok(true),
            Some(1) if !has_erred && MAY_SAY_NO.contains(&subcommand) => Ok(false),
            _ => Err(Gap::failed(subcommand, &said)),
        };
        Ran { output, ended }
    }

    /// `None` if git said no, or failed before it printed anything.
    fn answer(&self, Ran { output, ended }: Ran) -> Option<Vec<u8>> {
        let is_yes = ended.unwrap_or_else(|gap| {
            self.gap.get_or_init(|| match gap {
                Gap::Failed(reason) if self.is_partial() => Gap::Partial(reason),
                gap => gap,
            });
            !output.is_empty()
        });
        is_yes.then_some(output)
    }

    pub(super) fn ask(&self, subcommand: &str, arguments: &[&str]) -> Option<Vec<u8>> {
        self.answer(self.run(subcommand, arguments, String::new()))
    }

    /// For a command that reads commits from its input.
    pub(super) fn ask_about(&self, subcommand: &str, arguments: &[&str], ids: &[&str]) -> Option<Vec<u8>> {
        self.answer(self.run(subcommand, arguments, ids.iter().flat_map(|id| [*id, "\n"]).collect()))
    }

    /// Whether the clone was made without some files or trees, which git fetches as it needs them.
    pub fn is_partial(&self) -> bool {
        let keys = r"^(extensions\.partialclone|remote\..*\.promisor)$";
        self.run("config", &["--local", "--get-regexp", keys], String::new()).ended == Ok(true)
    }

    pub(super) fn text(&self, subcommand: &str, arguments: &[&str]) -> Option<String> {
        self.ask(subcommand, arguments).map(|output| decode_utf8(&output).trim_end().to_owned())
    }

    /// The fields of output that was asked for with `-z`.
    pub(super) fn fields(&self, subcommand: &str, arguments: &[&str]) -> Option<Vec<String>> {
        let output = self.ask(subcommand, arguments)?;
        Some(output.split(|byte| *byte == 0).filter(|field| !field.is_empty()).map(decode_utf8).collect())
    }

    pub(super) fn log(&self, arguments: &[&str]) -> Vec<Logged> {
        commits_in(&self.ask("log", &[&[FORMAT, "--encoding=UTF-8"], arguments].concat()).unwrap_or_default())
    }

    /// As `log`, without patches.
    pub(super) fn commits(&self, arguments: &[&str]) -> Vec<Logged> {
        commits_in(&self.ask("rev-list", &[&[FORMAT, "--encoding=UTF-8"], arguments].concat()).unwrap_or_default())
    }

    /// Each commit with its changes in the given `form`.
    fn changes_of(&self, ids: &[&str], form: &str) -> Vec<Logged> {
        let arguments = [FORMAT, "--stdin", "--always", "--root", "-r", "--no-renames", form];
        commits_in(&self.ask_about("diff-tree", &arguments, ids).unwrap_or_default())
    }

    /// The newest commits of a revision or range, each with the files that it changed. With `pattern`, only those whose
    /// message matches it in any letter case. `None` if git fails.
    pub fn messages(&self, range: &str, pattern: Option<&str>, most: usize) -> Option<Vec<Described>> {
        let (most, pattern) = (format!("--max-count={most}"), pattern.map(|pattern| format!("--grep={pattern}")));
        let options = ["--extended-regexp", "--regexp-ignore-case", &most].into_iter().chain(pattern.as_deref());
        let ids = self.text("rev-list", &options.chain([range, "--"]).collect::<Vec<_>>())?;
        let ids: Vec<&str> = ids.lines().collect();
        let logged = if ids.is_empty() { Vec::new() } else { self.changes_of(&ids, "--name-only") };
        let described = |Logged { id, seconds, message, rest, .. }| {
            let files = rest.lines().filter(|line| !line.is_empty()).filter_map(|line| line.parse().ok()).collect();
            Described { id, seconds, text: message, files }
        };
        (logged.len() == ids.len()).then(|| logged.into_iter().map(described).collect())
    }

    /// The checked-out commit. `None` before the first one.
    pub fn head(&self) -> Option<String> {
        let id = self.text("rev-parse", &["--verify", "--quiet", "HEAD"]).filter(|id| is_commit_id(id));
        if id.is_none() {
            // This fails for a damaged branch, and not for one that is yet to be born.
            self.ask("symbolic-ref", &["--quiet", "HEAD"]);
        }
        id
    }

    /// Has git read the checked-out commit and its trees, for `gap` to say if it cannot.
    pub fn read_head(&self) {
        if let Some(head) = self.head() {
            self.ask("rev-list", &["--max-count=1", &head, "--"]);
            self.ask("ls-tree", &["-r", "-d", &head]);
        }
    }

    /// The full id of a branch, tag or other revision.
    pub fn commit_named(&self, name: &str) -> Option<String> {
        let id = self.text("rev-parse", &["--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]);
        id.filter(|id| is_commit_id(id))
    }

    /// A file's text in a commit, which is `HEAD` or an id.
    pub fn file(&self, commit: &str, path: &RelPath) -> Option<String> {
        let ran = self.run("cat-file", &["blob", &format!("{}:{path}", checked(commit)?)], String::new());
        // It is no failure that this clone has no such commit, or the commit no such file.
        if ran.ended.is_err() {
            let entry = self.text("ls-tree", &[&self.commit_named(commit)?, "--", path.as_str()])?;
            entry.split(' ').nth(1).filter(|kind| *kind == "blob" && !path.is_empty())?;
        }
        let bytes = self.answer(ran)?;
        (!tacit_text::is_binary(&bytes)).then(|| decode(&bytes))
    }

    /// Old and new path of each file that git sees as renamed between a commit and the work tree.
    pub fn renames_since(&self, commit: &str) -> Vec<(RelPath, RelPath)> {
        let fields = checked(commit).and_then(|commit| self.commit_named(commit)).and_then(|commit| {
            let renamed =
                |alike| self.fields("diff", &["-z", alike, "--name-status", "--diff-filter=R", &commit, "--"]);
            // Files that are just the same are paired without their text, which a partial clone may lack.
            renamed("-M").or_else(|| renamed("-M100%"))
        });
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
        self.file("HEAD", path).map(|_| self.blame_with(path, &[])).unwrap_or_default()
    }

    fn blame_with(&self, path: &RelPath, options: &[&str]) -> Vec<Blamed> {
        let arguments = [&["--porcelain", "-w"], options, &["HEAD", "--", path.as_str()]];
        lines_in(&self.ask("blame", &arguments.concat()).unwrap_or_default())
    }

    /// How many files each commit changed.
    pub(super) fn sizes(&self, ids: &[&str]) -> HashMap<String, usize> {
        let logged = self.changes_of(ids, "--name-only");
        logged.into_iter().map(|commit| (commit.id, commit.rest.trim().lines().count())).collect()
    }

    /// How many lines each commit added and removed. It costs a diff of each, so ask for no bulk commit.
    pub(super) fn lines_changed(&self, ids: &[&str]) -> HashMap<String, usize> {
        let counts = |commit: &Logged| {
            commit.rest.lines().flat_map(|line| line.split('\t').take(2)).flat_map(str::parse::<usize>).sum()
        };
        self.changes_of(ids, "--numstat").iter().map(|commit| (commit.id.clone(), counts(commit))).collect()
    }

    /// The oldest commits of a shallow clone, which seem to add every line.
    pub fn shallow_edge(&self) -> HashSet<String> {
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
        let merges = self.commits(&["--merges", "--ancestry-path", "--topo-order", &format!("{id}..HEAD"), "--"]);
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
        let id = decode_utf8(fields.first().copied().filter(is_id)?);
        let [_, parents, author, seconds, message, rest] = *fields.first_chunk::<FIELDS>()?;
        let [parents, author, seconds, message] = [parents, author, seconds, message].map(decode_utf8);
        // A patch holds lines of files as people saved them.
        let rest = decode(rest);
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
