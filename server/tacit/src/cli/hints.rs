//! Fits a hint to the command that was run. The engine serves many commands, and does not know their flags.

use std::ffi::OsString;

use clap::Command;

/// The hint without each sentence that tells the user to add a flag which this command does not have.
pub fn fitted(hint: &str, mut all: Command, arguments: &[OsString]) -> String {
    let Ok(matches) = all.try_get_matches_from_mut(arguments) else { return hint.to_owned() };
    all.build();
    let names = std::iter::successors(matches.subcommand(), |(_, inner)| inner.subcommand());
    let command = names.fold(&all, |command, (name, _)| command.find_subcommand(name).unwrap_or(command));
    let fits = |sentence: &&str| bare_flags(sentence).all(|flag| has_flag(command, flag));
    match hint.split_inclusive(". ").filter(fits).collect::<String>().trim_end() {
        "" => format!("See `{} --help`.", command.get_bin_name().unwrap_or("tacit")),
        fitting => fitting.to_owned(),
    }
}

/// Those outside backticks, which therefore speak of the command at hand.
fn bare_flags(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').step_by(2).flat_map(str::split_whitespace).filter_map(flag)
}

fn flag(word: &str) -> Option<&str> {
    let name = word.strip_prefix("--")?.split(|c: char| !c.is_ascii_lowercase() && c != '-').next()?;
    name.starts_with(char::is_alphabetic).then_some(name)
}

fn has_flag(command: &Command, name: &str) -> bool {
    command.get_arguments().any(|argument| argument.get_long() == Some(name))
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use clap::CommandFactory;
    use regex::Regex;

    use super::{super::Cli, *};

    /// Aider's, in the advice on the brief's file; cargo's; and git's and fd's, in the reading of agents' commands.
    const OTHER_PROGRAMS: [&str; 7] = ["read", "features", "git", "all", "show-current", "exec", "exec-batch"];

    /// Each line of the product's source that users may get to read, with its place.
    fn lines_below(path: &Path) -> Vec<(String, String)> {
        if path.is_dir() {
            return fs::read_dir(path).unwrap().flat_map(|child| lines_below(&child.unwrap().path())).collect();
        }
        if ["tests", "fuzz"].iter().any(|name| path.file_stem().unwrap() == *name) {
            return Vec::new();
        }
        let text = fs::read_to_string(path).unwrap();
        let lines = (1..).zip(text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines());
        let is_help = path.parent().unwrap().ends_with("cli");
        let is_shown = |line: &str| !line.starts_with("//") || is_help && line.starts_with("///");
        let lines = lines.filter(|(_, line)| is_shown(line.trim_start()));
        lines.map(|(n, line)| (format!("{}:{n}", path.display()), line.to_owned())).collect()
    }

    /// The first word of what follows `tacit` that the command line would not take.
    fn unknown_word<'a>(all: &Command, words: &'a str) -> Option<&'a str> {
        let mut command = all;
        for word in words.split_whitespace().take_while(|word| *word != "--") {
            let name = word.trim_end_matches([',', '.']);
            match (command.find_subcommand(name), flag(word)) {
                (Some(inner), _) => command = inner,
                (_, Some(flag)) if !has_flag(command, flag) => return Some(word),
                // A name that is filled in when the hint is given.
                _ if word.starts_with('{') && command.has_subcommands() => return None,
                _ if command.has_subcommands() && name.starts_with(char::is_lowercase) => return Some(word),
                _ => {}
            }
            if name != word {
                break;
            }
        }
        None
    }

    fn is_anyones(command: &Command, flag: &str) -> bool {
        has_flag(command, flag) || command.get_subcommands().any(|inner| is_anyones(inner, flag))
    }

    #[test]
    fn every_command_and_flag_that_the_source_names_exists() {
        let mut all = Cli::command();
        all.build();
        assert_eq!(["memory tidy", "read ID --pin"].map(|it| unknown_word(&all, it)), [Some("tidy"), Some("--pin")]);

        let named = Regex::new(r#"(?:[`"]|[:,] |then |^ *)tacit ([^`"]*)"#).unwrap();
        let (server, mut faults, mut seen) = (Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap(), Vec::new(), 0);
        let crates = [
            "tacit",
            "editor",
            "engine",
            "recall",
            "kinds",
            "provenance",
            "knowledge",
            "project",
            "store",
            "index",
            "extract",
            "providers",
            "model",
        ];
        for (place, line) in crates.iter().flat_map(|name| lines_below(&server.join(name).join("src"))) {
            for words in named.captures_iter(&line).map(|found| found.get(1).unwrap().as_str()) {
                faults.extend(unknown_word(&all, words).map(|word| format!("{place}: {word}")));
                seen += 1;
            }
            let is_unknown = |flag: &&str| !is_anyones(&all, flag) && !OTHER_PROGRAMS.contains(flag);
            faults.extend(bare_flags(&line).filter(is_unknown).map(|flag| format!("{place}: --{flag}")));
        }
        assert!(faults.is_empty() && seen > 100, "of {seen} commands:\n{}", faults.join("\n"));
    }

    #[test]
    fn a_flag_is_offered_only_by_a_command_that_has_it() {
        let given = |hint: &str, line: &str| {
            fitted(hint, Cli::command(), &line.split(' ').map(OsString::from).collect::<Vec<_>>())
        };
        let hint = "Run `tacit index --rebuild`. If this is no secret, add --allow-secret.";
        assert_eq!(given(hint, "tacit --json memory edit ID text"), hint);
        assert_eq!(given(hint, "tacit memory review ID --reason text"), "Run `tacit index --rebuild`.");
        assert_eq!(given("Add --yes.", "tacit memory pin ID"), "See `tacit note pin --help`.");
    }
}
