//! The command line: parses arguments, runs one command and turns its outcome into an exit code.

mod anchor;
mod arrange;
mod brief;
mod browse;
mod check;
mod code;
mod context;
mod distill;
mod doctor;
mod feedback;
mod guesses;
mod help;
mod hints;
pub mod input;
mod items;
mod learning;
mod library;
mod memory;
mod models;
mod moving;
pub mod output;
mod overview;
mod progress;
mod review;
mod search;
mod session;
mod setup;
mod shell;
mod skill;
mod status;
mod sync;
mod welcome;
mod why;

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
pub use shell::Shell;
use tacit_model::{Error, Result};

const EXAMPLES: &str = "Examples:
  tacit why src/billing.rs:40
  tacit remember --anchor src/billing.rs#total \"Amounts are cents because ...\"
  tacit list notes
  tacit setup claude

`tacit` alone shows this project's state and the next step.";

/// Keeps what a team knows about its code tied to that code, and hands the right piece to a person or an agent.
#[derive(Parser)]
#[command(name = "tacit", bin_name = "tacit", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Global options")]
pub struct Options {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub folder: Option<PathBuf>,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub json: bool,
    /// Use this profile of your settings
    #[arg(long, value_name = "NAME", global = true)]
    pub profile: Option<String>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Keep a decision, a fact or another note
    Remember(memory::Remember),
    /// Find notes and code by meaning, words and symbol
    #[command(alias = "find")]
    Search(search::Search),
    /// Show what an agent would be given for a prompt
    Recall(search::Recall),
    /// Show what an agent should know before it starts
    Brief(brief::Brief),
    /// Show the notes and commits behind a file, a line or a symbol
    Why(why::Why),
    /// Outline the code that matters most, within a budget
    Map(code::Map),
    /// List notes, chats, proposals or any other folder
    #[command(alias = "ls")]
    List(browse::List),
    /// Print one item whole
    #[command(aliases = ["show", "cat", "get", "view", "open"])]
    Read(browse::Read),
    /// Change a note's text, title, kind, tags or anchors
    Edit(memory::Edit),
    /// Remove a note with its history, for good
    Forget(memory::Target),
    /// Tacit needs none: shows this project's state and the next step
    #[command(hide = true)]
    Init,
    /// Print the manual's page of commands
    #[command(hide = true)]
    MarkdownHelp,
    /// Import, summarise or delete chats
    #[command(subcommand, name = "chat", alias = "session")]
    Session(session::Command),
    /// Review, pin, merge or restore notes
    #[command(subcommand, name = "note", alias = "memory")]
    Memory(memory::Command),
    /// Write, approve and attach named texts for agents
    #[command(subcommand)]
    Context(context::Command),
    /// List and read the skills that this project has or inherits
    #[command(subcommand)]
    Skill(skill::Command),
    /// Put a document, a folder of them or a web page in the library
    Import(library::Import),
    /// Look into, refresh, share or remove a library item
    #[command(subcommand)]
    Library(library::Command),
    /// Have the chat model summarise an item or a folder
    #[command(alias = "summarise")]
    Summarize(distill::Summarize),
    /// Have the chat model draft notes from a document
    Extract(distill::Extract),
    /// Show or choose the models for chat, embedding and deciding
    Model(models::Model),
    /// Show how much each model was used
    Usage(models::Usage),
    #[command(name = tacit_engine::library::PARSER_COMMAND, hide = true)]
    ParseDocument(library::ParseDocument),
    /// Show all that awaits a person
    Inbox(review::Inbox),
    /// Apply, dismiss or revert what an agent or a model proposed
    #[command(subcommand)]
    Proposal(review::Proposal),
    /// Propose lessons, prove that they help, and accept them
    #[command(subcommand, alias = "lesson")]
    Learning(learning::Command),
    /// List scopes, or open a private one
    #[command(subcommand)]
    Scope(arrange::Scopes),
    /// List, make and switch workspaces
    #[command(subcommand)]
    Workspace(arrange::Workspace),
    /// Register, remove and link projects
    #[command(subcommand)]
    Project(arrange::Project),
    /// List and choose profiles
    #[command(subcommand)]
    Profile(arrange::Profile),
    /// Show, confirm or change what a note is anchored to
    #[command(subcommand)]
    Anchor(anchor::Command),
    /// Bring in notes from another tool or a folder of Markdown
    Migrate(moving::Migrate),
    /// Write all your data, or a template, to a folder
    Export(moving::Export),
    /// Read an export or a template back
    Restore(moving::Restore),
    /// Find notes and instructions that no longer fit the code
    Check(check::Check),
    /// Index and embed everything now
    Index(status::Index),
    /// Show what is indexed, and what is not
    Status(status::Status),
    /// Run the language server on standard input and output
    Lsp {
        /// Some editors pass this; there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Connect coding agents to this project or to all, or list those found
    Setup(setup::Setup),
    /// Show or set what agents may recall and save in this repository
    Sync(sync::Sync),
    /// Run each installed hook, and show the last good recall and write
    Doctor(doctor::Doctor),
    /// Run an agent behind a proxy that adds recall, for ACP editors
    Acp(crate::acp::Acp),
    /// Serve an agent's tools over the Model Context Protocol
    Mcp,
    /// Answer an agent's hook: its JSON on standard input
    Hook {
        /// As `tacit setup` names it. With any other name the hook does nothing, as it never fails
        agent: Option<String>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// A command that did its work: `Failure` is for one that found something wrong, such as `check`.
pub enum Outcome {
    Success,
    Failure,
}

pub fn run(arguments: &[OsString]) -> ExitCode {
    let parsed = help::grouped(Cli::command()).try_get_matches_from(arguments);
    let cli = match parsed.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(usage) => return output::usage(&usage, guesses::meant(Cli::command(), &usage, arguments), arguments),
    };
    match cli.command {
        Some(Command::Lsp { .. } | Command::Mcp | Command::Acp(_)) => crate::log::for_server(),
        _ => crate::log::for_command(),
    }
    match dispatch(cli.command, &cli.options) {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Failure) => ExitCode::FAILURE,
        Err(error) => {
            let hint = hints::fitted(&error.hint, Cli::command(), arguments);
            output::failure(&Error { hint, ..error }, cli.options.json)
        }
    }
}

fn dispatch(command: Option<Command>, options: &Options) -> Result<Outcome> {
    let shell = || Shell::open(options);
    let Some(command) = command else { return overview::run(&shell()?) };
    match command {
        Command::Init => {
            output::note("Tacit needs no init: it works in any repository, and the first note makes .tacit/.");
            overview::run(&shell()?)
        }
        Command::MarkdownHelp => output::print(help::page(Cli::command()).trim_end()).map(|()| Outcome::Success),
        Command::Edit(edit) => memory::Command::Edit(edit).run(&shell()?),
        Command::Forget(target) => memory::Command::Forget(target).run(&shell()?),
        Command::Remember(command) => command.run(&shell()?),
        Command::Search(command) => command.run(&shell()?),
        Command::Recall(command) => command.run(&shell()?),
        Command::Brief(command) => command.run(&shell()?),
        Command::Skill(command) => command.run(&shell()?),
        Command::Migrate(command) => command.run(&shell()?),
        Command::Export(command) => command.run(&shell()?),
        Command::Restore(command) => command.run(&shell()?),
        Command::Context(command) => command.run(&shell()?),
        Command::Why(command) => command.run(&shell()?),
        Command::Map(command) => command.run(&shell()?),
        Command::List(command) => command.run(&shell()?),
        Command::Read(command) => command.run(&shell()?),
        Command::Session(command) => command.run(&shell()?),
        Command::Memory(command) => command.run(&shell()?),
        Command::Import(command) => command.run(&shell()?),
        Command::Library(command) => command.run(&shell()?),
        Command::Summarize(command) => command.run(&shell()?),
        Command::Extract(command) => command.run(&shell()?),
        Command::Model(command) => command.run(&shell()?),
        Command::Usage(command) => command.run(&shell()?),
        Command::ParseDocument(command) => command.run(),
        Command::Inbox(command) => command.run(&shell()?),
        Command::Proposal(command) => command.run(&shell()?),
        Command::Learning(command) => command.run(&shell()?),
        Command::Scope(command) => command.run(&shell()?),
        Command::Workspace(command) => command.run(&shell()?),
        Command::Project(command) => command.run(&shell()?),
        Command::Profile(command) => command.run(&shell()?),
        Command::Anchor(command) => command.run(&shell()?),
        Command::Check(command) => command.run(&shell()?),
        Command::Index(command) => command.run(&shell()?),
        Command::Status(command) => command.run(&shell()?),
        Command::Lsp { .. } => crate::lsp::serve(options).map(|()| Outcome::Success),
        Command::Setup(command) => command.run(&shell()?),
        Command::Sync(command) => command.run(&shell()?),
        Command::Doctor(command) => command.run(&shell()?),
        Command::Acp(command) => command.run(options),
        Command::Mcp => crate::mcp::serve(options).map(|()| Outcome::Success),
        // It is here for the help. `main` runs it before any parsing.
        Command::Hook { .. } => Ok(Outcome::Success),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tacit", &mut script);
            output::print(String::from_utf8(script).map_err(Error::internal)?.trim_end()).map(|()| Outcome::Success)
        }
    }
}
