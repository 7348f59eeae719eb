//! `tacit --help` in groups, and the manual's page of commands.

use std::{collections::BTreeMap, fmt::Write};

use clap::{Arg, Command};

/// A command that no group names is listed in the last.
const GROUPS: [(&str, &[&str]); 7] = [
    ("Every day", &["why", "remember", "search", "list", "read", "edit", "forget", "inbox", "check"]),
    ("Coding agents", &["setup", "doctor", "sync", "recall", "brief", "map"]),
    ("Notes and chats", &["note", "anchor", "proposal", "chat"]),
    ("Other knowledge", &["import", "library", "context", "skill", "learning"]),
    ("Models", &["model", "summarize", "extract", "usage"]),
    (
        "Projects and data",
        &["status", "index", "scope", "project", "workspace", "profile", "migrate", "export", "restore"],
    ),
    ("For editors, agents and shells", &["lsp", "mcp", "acp", "hook", "completions"]),
];

/// An argument that so many commands describe in the same words is described once on the page.
const COMMON: usize = 3;

fn inner(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|inner| !inner.is_hide_set() && inner.get_name() != "help")
}

fn groups(all: &Command) -> Vec<(&'static str, Vec<&Command>)> {
    let named = |names: &[&str]| names.iter().filter_map(|name| all.find_subcommand(name)).collect::<Vec<_>>();
    let mut groups = Vec::from(GROUPS.map(|(heading, names)| (heading, named(names))));
    let has_none = |command: &&Command| GROUPS.iter().all(|(_, names)| !names.contains(&command.get_name()));
    groups[GROUPS.len() - 1].1.extend(inner(all).filter(has_none));
    groups
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

/// The parser knows only one list of commands, so the groups go into its template.
pub fn grouped(all: Command) -> Command {
    let (heading, literal) = (all.get_styles().get_header(), all.get_styles().get_literal());
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (title, commands) in groups(&all) {
        template += &format!("\n{heading}{title}:{heading:#}\n");
        for command in commands {
            template += &format!("  {literal}{:<12}{literal:#} {}\n", command.get_name(), about(command));
        }
    }
    template += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    all.help_template(template)
}

/// `docs/commands.md`.
pub fn page(mut all: Command) -> String {
    all.build();
    let groups = groups(&all);
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for command in groups.iter().flat_map(|(_, commands)| commands).flat_map(|command| runnable(command)) {
        arguments(command).filter_map(described).for_each(|line| *uses.entry(line).or_default() += 1);
    }
    uses.retain(|_, count| *count >= COMMON);

    let mut page = String::from(
        "# Commands\n\n<!-- Written by scripts/generate. Edit the help in server/tacit/src/cli. -->\n\n\
         `tacit` alone shows this project's state and the next step. Every command takes:\n\n",
    );
    page.extend(all.get_arguments().filter(|argument| argument.is_global_set()).filter_map(described));
    page += "\nThese mean the same wherever a command names them:\n\n";
    page.extend(uses.keys().cloned());
    for (heading, commands) in &groups {
        let _ = write!(page, "\n## {heading}\n\n");
        for command in commands.iter().flat_map(|command| runnable(command)) {
            let own = |argument: &Arg| described(argument).filter(|line| !uses.contains_key(line));
            let in_usage = arguments(command).filter(|argument| argument.is_positional() || own(argument).is_none());
            let usage: String = in_usage.map(|argument| format!(" {}", in_usage_of(argument))).collect();
            let name = command.get_bin_name().unwrap_or_default().trim_start_matches("tacit ");
            let _ = writeln!(page, "- **`{name}{usage}`** {}", about(command));
            page.extend(arguments(command).filter_map(own).map(|line| format!("  {line}")));
        }
    }
    page
}

/// The command unless it only holds others, and all below it.
fn runnable(command: &Command) -> Vec<&Command> {
    let own = (!command.is_subcommand_required_set()).then_some(command);
    own.into_iter().chain(inner(command).flat_map(runnable)).collect()
}

fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    let shown = command.get_arguments().filter(|it| !it.is_hide_set() && !it.is_global_set() && it.get_id() != "help");
    let (positional, options): (Vec<_>, Vec<_>) = shown.partition(|argument| argument.is_positional());
    positional.into_iter().chain(options)
}

fn spelled(argument: &Arg) -> String {
    let value = argument.get_value_names().and_then(<[_]>::first).filter(|_| argument.get_action().takes_values());
    let is_optional = argument.get_num_args().is_some_and(|count| count.min_values() == 0);
    match (argument.get_long(), value) {
        (Some(long), Some(value)) if is_optional => format!("--{long} [{value}]"),
        (Some(long), Some(value)) => format!("--{long} {value}"),
        (Some(long), None) => format!("--{long}"),
        (None, value) => value.map(ToString::to_string).unwrap_or_default(),
    }
}

fn in_usage_of(argument: &Arg) -> String {
    let many = if matches!(argument.get_action(), clap::ArgAction::Append) { "..." } else { "" };
    let spelled = format!("{}{}{many}", if argument.is_last_set() { "-- " } else { "" }, spelled(argument));
    if argument.is_required_set() { spelled } else { format!("[{spelled}]") }
}

fn described(argument: &Arg) -> Option<String> {
    let takes_value = argument.get_action().takes_values();
    let values = argument.get_possible_values().into_iter().filter(|value| takes_value && !value.is_hide_set());
    let values = values.map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", ");
    let default = argument.get_default_values().first().filter(|_| takes_value);
    let parts = [
        argument.get_help().map(|help| help.to_string().replace('<', "\\<")),
        (!values.is_empty()).then(|| format!("({values})")),
        default.map(|value| format!("[default: {}]", value.to_string_lossy())),
    ];
    let text = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let short = argument.get_short().filter(|_| argument.get_long().is_none()).map(|short| format!("-{short} "));
    (!text.is_empty()).then(|| format!("- `{}{}` {text}\n", short.unwrap_or_default(), spelled(argument)))
}
