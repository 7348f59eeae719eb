//! Names the command that someone meant by a word that is none.

use std::ffi::OsString;

use clap::{
    Command,
    error::{ContextKind, ErrorKind},
};
use tacit_engine::catalog::is_folder_name;
use tacit_model::{Code, Error};

/// What other tools call it, and what does it here.
const ELSEWHERE: [(&[&str], &str); 10] = [
    (&["add", "new", "create", "save", "keep", "write", "record"], "tacit remember TEXT"),
    (&["delete", "remove", "rm"], "tacit forget ID"),
    (&["ask", "explain", "blame"], "tacit why TARGET"),
    (&["log"], "tacit search --in history QUERY"),
    (&["install", "connect", "configure"], "tacit setup AGENT"),
    (&["uninstall", "disconnect"], "tacit setup AGENT --undo"),
    (&["off", "pause", "stop", "disable"], "tacit sync off"),
    (&["lint", "verify", "ci"], "tacit check"),
    (&["backup"], "tacit export FOLDER"),
    (&["version"], "tacit --version"),
];

/// Each group of commands has at most one word of a row.
const SYNONYMS: [&[&str]; 6] = [
    &["forget", "delete", "remove", "rm"],
    &["apply", "accept", "approve", "trust", "confirm"],
    &["dismiss", "reject", "decline"],
    &["revert", "undo"],
    &["show", "read", "get", "view", "open", "cat"],
    &["add", "create", "new", "propose", "import"],
];

/// A group of commands, the folder that holds its items, and what makes one.
const HOLDERS: [(&str, &str, Option<&str>); 5] = [
    ("note", "notes", Some("tacit remember TEXT")),
    ("chat", "chats", None),
    ("proposal", "proposals", None),
    ("library", "library", Some("tacit import FILE")),
    ("context", "contexts", None),
];

/// Whole command lines for which the parser's own advice leads astray.
const LINES: [(&[&str], &str, &str); 3] = [
    (&["import", "--all"], "`tacit import` takes documents", "Try `tacit chat import --all` for past chats."),
    (&["chat", "import"], "no transcript was given", "Try `tacit chat import --all`, or name a file."),
    (&["setup", "vscode"], "VS Code needs only its extension", "Try `tacit setup copilot` for its agent."),
];

/// `None` leaves it to the parser, which mends typos.
pub fn meant(mut all: Command, usage: &clap::Error, arguments: &[OsString]) -> Option<Error> {
    all.build();
    let all = &all;
    let is_typed = |words: &[&str]| arguments.iter().skip(1).filter(|it| *it != "--json").eq(words);
    if let Some((_, message, hint)) = LINES.iter().find(|(words, ..)| is_typed(words)) {
        return Some(Error::new(Code::Usage, *message, *hint));
    }
    let word = usage.get(ContextKind::InvalidSubcommand).filter(|_| usage.kind() == ErrorKind::InvalidSubcommand)?;
    let word = word.to_string();
    let before = arguments.iter().skip(1).take_while(|argument| **argument != *word);
    let group = before.filter_map(|argument| all.find_subcommand(argument)).last();
    let commands = match group {
        Some(group) => in_group(group, &word.to_lowercase()).into_iter().collect(),
        None => at_top(all, &word.to_lowercase()),
    };
    let commands = commands.iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(" or ");
    let within = group.map(|group| format!(" of `tacit {}`", group.get_name())).unwrap_or_default();
    (!commands.is_empty())
        .then(|| Error::new(Code::Usage, format!("'{word}' is not a command{within}"), format!("Try {commands}.")))
}

fn at_top(all: &Command, word: &str) -> Vec<String> {
    if let Some((_, command)) = ELSEWHERE.iter().find(|(words, _)| words.contains(&word)) {
        return vec![(*command).to_owned()];
    }
    if word.contains(' ') {
        return vec!["tacit why QUESTION".to_owned(), "tacit search QUERY".to_owned()];
    }
    let holding = all.get_subcommands().filter(|group| group.find_subcommand(word).is_some());
    let nested = holding.map(|group| format!("tacit {} {word}", group.get_name()));
    is_folder_name(word).then(|| format!("tacit list {word}")).into_iter().chain(nested).collect()
}

fn in_group(group: &Command, word: &str) -> Option<String> {
    let (name, alike) = (group.get_name(), SYNONYMS.into_iter().find(|row| row.contains(&word)).unwrap_or_default());
    if let Some(sibling) = alike.iter().find(|other| group.find_subcommand(other).is_some()) {
        return Some(format!("tacit {name} {sibling}"));
    }
    let (_, folder, making) = HOLDERS.into_iter().find(|(holder, ..)| *holder == name)?;
    match word {
        "list" | "ls" => Some(format!("tacit list {folder}")),
        "search" | "find" => Some(format!("tacit search --in {folder} QUERY")),
        _ if alike.contains(&"read") => Some("tacit read ID".to_owned()),
        _ => making.filter(|_| alike.contains(&"add") || word.contains(' ')).map(str::to_owned),
    }
}
