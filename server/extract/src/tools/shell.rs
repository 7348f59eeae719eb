//! What a command line reads and writes, and whether it does more than look.

use tacit_model::{FileEdit, FileRead, Lines, Step};

use super::{
    joined, lines, patch,
    syntax::{Piece, Simple, pieces},
};

/// Programs that show a file.
const PAGERS: [&str; 10] = ["cat", "sed", "head", "tail", "nl", "bat", "less", "more", "type", "get-content"];
/// Programs that change nothing, unless their output goes to a file.
const LOOKERS: &str = "[ [[ : ack ag awk basename cmp column cut date df diff dir dirname done du echo egrep esac exit \
    false fgrep fi file format-table get-childitem get-item get-location grep hexdump id jq ls md5sum measure-object od \
    popd printenv printf ps pwd readlink realpath rg select-object select-string set sha256sum sleep sort stat strings \
    test test-path tr tree true uname uniq wc where where-object whereis which whoami write-output xxd }";
const GIT_LOOKERS: &str = "blame cat-file check-ignore describe diff grep log ls-files ls-remote ls-tree merge-base \
    rev-list rev-parse shortlog show show-ref status";
/// These only list when they are given nothing but `LISTING`.
const GIT_LISTERS: &str = "branch reflog remote tag";
const LISTING: &str = "-a -r -v -vv --all --show-current";
/// With these, `find` and `fd` act on what they find.
const ACTING: &str = "-delete -exec -execdir -ok -x -X --exec --exec-batch";
/// Words before the program that a command runs.
const PREFIXES: &str = "! { command do elif else env if then time until while xargs";
const FOLDER_CHANGERS: [&str; 3] = ["cd", "pushd", "set-location"];
/// Each `cd` may lengthen the folder, which each file then repeats. No real command comes near these.
const MOST_FILES: usize = 200;
const LONGEST_FOLDER: usize = 4096;
const HEAD_LINES: u64 = 10;

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn step(line: &str) -> Step {
    let (mut shell, mut outer) = (Shell::default(), Vec::new());
    for piece in pieces(line) {
        match piece {
            Piece::Open => outer.push(shell.folder.clone()),
            Piece::Close => shell.folder = outer.pop().unwrap_or(shell.folder),
            Piece::Command(command) => shell.run(&command),
        }
        if shell.folder.len() > LONGEST_FOLDER {
            break;
        }
    }
    Step { command: shell.acts.then(|| line.trim().to_owned()), ..shell.step }
}

#[derive(Default)]
struct Shell {
    step: Step,
    folder: String,
    /// Whether anything did more than look.
    acts: bool,
    /// The place among the reads of the file that the last command showed whole, and alone.
    shown: Option<usize>,
}

impl Shell {
    fn run(&mut self, command: &Simple) {
        let is_prefix =
            |word: &&str| has(PREFIXES, word) || word.split_once('=').is_some_and(|(name, _)| is_name(name));
        let words: Vec<&str> = command.words.iter().map(String::as_str).skip_while(is_prefix).collect();
        let (program, arguments) = words.split_first().map_or((":", &[][..]), |(program, rest)| (*program, rest));
        // A script of the project may have any name.
        let program = program.strip_prefix("/usr").unwrap_or(program).trim_start_matches("/bin/").to_ascii_lowercase();
        let piped = self.shown.take().filter(|_| command.is_piped);
        self.acts |= command.substitutes;
        match program.as_str() {
            "apply_patch" | "applypatch" => {
                let text = command.heredoc.as_deref().or(arguments.first().copied()).unwrap_or_default();
                patch::edits(text).into_iter().for_each(|edit| self.edit(edit));
            }
            "sed" | "perl" if arguments.iter().any(|word| is_in_place(word)) => {
                script_and_files(arguments).1.into_iter().for_each(|file| self.write(file, ""));
            }
            "tee" => {
                let whole = command.heredoc.as_deref().filter(|_| !arguments.contains(&"-a"));
                operands(arguments).for_each(|file| self.write(file, whole.unwrap_or_default()));
            }
            name if FOLDER_CHANGERS.contains(&name) => {
                self.folder = joined(&self.folder, operands(arguments).next().unwrap_or("~"));
            }
            name if PAGERS.contains(&name) => self.page(name, arguments, piped),
            name => self.acts |= !only_looks(name, arguments),
        }
        for (file, appends) in &command.outputs {
            let whole = command.heredoc.as_deref().filter(|_| program == "cat" && !appends);
            self.write(file, whole.unwrap_or_default());
        }
    }

    fn edit(&mut self, edit: FileEdit) {
        if self.step.edits.len() < MOST_FILES {
            self.step.edits.push(FileEdit { path: joined(&self.folder, &edit.path), ..edit });
        }
    }

    fn write(&mut self, file: &str, whole: &str) {
        if !(file.is_empty() || file.starts_with("/dev/") || file == "$null") {
            self.acts = true;
            // One text may go to many files, and is kept once.
            let is_known = self.step.edits.last().is_some_and(|edit| edit.new == whole);
            let new = if is_known { String::new() } else { whole.to_owned() };
            self.edit(FileEdit { path: file.to_owned(), old: String::new(), new });
        }
    }

    /// A pager with no file narrows what was `piped` to it.
    fn page(&mut self, pager: &str, arguments: &[&str], piped: Option<usize>) {
        let (ranges, files) = match pager {
            "sed" => {
                let (script, files) = script_and_files(arguments);
                (
                    script.iter().flat_map(|script| script.split(';')).filter_map(printed).take(MOST_FILES).collect(),
                    files,
                )
            }
            _ => {
                let is_count = |word: &&str| word.trim_start_matches('+').parse::<u64>().is_ok();
                (
                    Vec::from_iter(counted(pager, arguments)),
                    operands(arguments).filter(|word| !is_count(word)).collect(),
                )
            }
        };
        let reads = &mut self.step.reads;
        let paths: Vec<String> = match piped.filter(|_| files.is_empty()) {
            Some(place) => reads.drain(place..).map(|read| read.path).collect(),
            None => files.iter().take(MOST_FILES).map(|file| joined(&self.folder, file)).collect(),
        };
        self.shown = (paths.len() == 1 && ranges.is_empty()).then_some(reads.len());
        let parts: Vec<Option<Lines>> =
            if ranges.is_empty() { vec![None] } else { ranges.into_iter().map(Some).collect() };
        let all =
            paths.iter().flat_map(|path| parts.iter().map(|lines| FileRead { path: path.clone(), lines: *lines }));
        reads.extend(all.take(MOST_FILES - reads.len()));
    }
}

fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn operands<'a>(arguments: &[&'a str]) -> impl Iterator<Item = &'a str> {
    arguments.iter().copied().filter(|word| !word.is_empty() && !word.starts_with('-'))
}

fn only_looks(program: &str, arguments: &[&str]) -> bool {
    match (program, arguments) {
        (_, ["--version" | "--help"]) | ("for", _) => true,
        ("find" | "fd", _) => !arguments.iter().any(|word| has(ACTING, word)),
        ("git", _) => git_only_looks(arguments),
        _ => has(LOOKERS, program),
    }
}

fn git_only_looks(mut arguments: &[&str]) -> bool {
    while let ["-C" | "-c", _, rest @ ..] | ["--no-pager" | "-P", rest @ ..] = arguments {
        arguments = rest;
    }
    match arguments {
        ["stash" | "worktree", "list" | "show", ..] | ["config", "--get" | "--list" | "-l", ..] => true,
        ["branch" | "tag", "-l" | "--list" | "--contains", ..] => true,
        [verb, rest @ ..] if has(GIT_LISTERS, verb) => rest.iter().all(|word| has(LISTING, word)),
        [verb, ..] => has(GIT_LOOKERS, verb),
        [] => true,
    }
}

/// `-i`, also among other letters or with a suffix, as in `-Ei` and `-i.bak`.
fn is_in_place(word: &str) -> bool {
    let letters = word.strip_prefix('-').map(|flags| flags.trim_start_matches(['E', 'n', 'p', 'r', 's', 'z', '0']));
    word.starts_with("--in-place") || letters.is_some_and(|rest| rest.starts_with('i'))
}

/// Of `sed` and `perl`, whose first operand is the script unless `-e` gives it.
fn script_and_files<'a>(arguments: &[&'a str]) -> (Vec<&'a str>, Vec<&'a str>) {
    let (mut scripts, mut files, mut words) = (Vec::new(), Vec::new(), arguments.iter().copied());
    while let Some(word) = words.next() {
        match word {
            "-e" | "-ne" | "-pe" | "-f" | "--expression" => scripts.extend(words.next()),
            _ => files.extend(operands(&[word])),
        }
    }
    if scripts.is_empty() && !files.is_empty() {
        scripts.push(files.remove(0));
    }
    (scripts, files)
}

/// The lines that a command of `sed` prints: `12p`, `10,20p`, `10,+5p` or `10,$p`.
fn printed(command: &str) -> Option<Lines> {
    let range = command.trim().strip_suffix('p')?.trim();
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let first: u64 = first.parse().ok()?;
    let more = last.strip_prefix('+').and_then(|count| count.parse().ok());
    Some(lines(first, more.map(|count| first.saturating_add(count)).or(last.parse().ok())))
}

/// The lines that `head` shows, or `tail -n +N`. Where a file's last lines start is not known.
fn counted(pager: &str, arguments: &[&str]) -> Option<Lines> {
    let count = arguments.iter().enumerate().find_map(|(place, word)| match *word {
        "-n" | "--lines" | "-TotalCount" | "-Head" => arguments.get(place + 1).copied(),
        _ => {
            ["--lines=", "-n", "-"].iter().find_map(|flag| word.strip_prefix(flag)).filter(|n| n.parse::<u64>().is_ok())
        }
    });
    match (pager, count) {
        ("head", None) => Some(lines(1, Some(HEAD_LINES))),
        ("head" | "get-content", Some(count)) => Some(lines(1, Some(count.parse().ok()?))),
        ("tail", Some(count)) => Some(lines(count.strip_prefix('+')?.parse().ok()?, None)),
        _ => None,
    }
}
