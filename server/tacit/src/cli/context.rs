//! `tacit context`.

use std::path::PathBuf;

use serde_json::json;
use tacit_engine::{
    contexts::{
        self, AddContext, AppendToJournal, AttachmentState, Attachments, ContextType, Described, EditContext, Holder,
        Tier, parent_of,
    },
    tree,
};
use tacit_model::{Item, Result, Revision, Scope, State};

use super::{Outcome, Shell, input, items, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the contexts of this project and of Shared, each below its parent
    List,
    /// Write a new context, as a draft
    Add(Add),
    /// Replace a context's text, or change what describes it
    Edit(Edit),
    /// Add an entry to a journal
    Append(Append),
    /// Let a draft or a deprecated context reach agents
    Approve(Target),
    /// Keep an approved context from agents
    Deprecate(Target),
    /// Give contexts to every run of a chat or an automation
    Attach(Attach),
    /// Take contexts from a chat or an automation
    Detach(Attach),
    /// Show what is attached, and what of it was deleted
    Attached(Holders),
    /// Remove a context or a journal's entry, with its history
    Delete(Target),
}

#[derive(clap::Args)]
pub struct Target {
    /// The context's name, id or address
    name: String,
    /// The revision that you read; optional on a terminal
    #[arg(long, value_name = "R")]
    revision: Option<String>,
}

#[derive(clap::Args)]
struct Text {
    /// The text, or - for standard input
    text: Option<String>,
    /// Take the text from this file
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    from: Option<PathBuf>,
    /// Keep it although it seems to hold a secret
    #[arg(long)]
    allow_secret: bool,
}

impl Text {
    fn read(&self) -> Result<Option<String>> {
        self.from.as_deref().map(input::file).or_else(|| self.text.clone().map(input::text)).transpose()
    }
}

#[derive(clap::Args)]
struct Description {
    /// Up to 100 characters
    #[arg(long)]
    title: Option<String>,
    /// Its abstract, up to 500 characters; "" for none
    #[arg(long)]
    description: Option<String>,
    /// system, reference or memory
    #[arg(long = "type", value_name = "TYPE")]
    context_type: Option<ContextType>,
    /// 1: always in the brief. 2 (a new one's): recalled when relevant. 3: found by search alone
    #[arg(long)]
    tier: Option<Tier>,
    /// Its key in your own scheme, such as ops/release; "" for none
    #[arg(long, value_name = "KEY")]
    taxonomy: Option<String>,
    /// The context that it lies below; "" for none
    #[arg(long, value_name = "NAME")]
    parent: Option<String>,
}

impl From<Description> for Described {
    fn from(Description { title, description, context_type, tier, taxonomy, parent }: Description) -> Self {
        Self { title, description, context_type, tier, taxonomy, parent }
    }
}

#[derive(clap::Args)]
pub struct Add {
    /// Permanent: up to 63 lower-case letters, digits and dashes
    name: String,
    #[command(flatten)]
    text: Text,
    /// A journal, which entries are appended to, and not one document
    #[arg(long)]
    journal: bool,
    #[command(flatten)]
    description: Description,
    /// main is the team's; personal and shared are private
    #[arg(long, default_value = "main")]
    scope: Scope,
    /// Approve it at once
    #[arg(long)]
    approve: bool,
}

#[derive(clap::Args)]
pub struct Edit {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    text: Text,
    #[command(flatten)]
    description: Description,
}

#[derive(clap::Args)]
pub struct Append {
    /// The journal's name, id or address
    name: String,
    #[command(flatten)]
    text: Text,
    /// Up to 200 characters; by default, taken from the text
    #[arg(long)]
    title: Option<String>,
    /// Any word, such as incident [default: note]
    #[arg(long = "type", value_name = "TYPE")]
    entry_type: Option<String>,
    /// A tag; repeat it for more
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Where it comes from, such as pager
    #[arg(long)]
    source: Option<String>,
    /// Which thing there, such as a ticket's number or a URL
    #[arg(long, value_name = "REF")]
    source_ref: Option<String>,
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Holders {
    /// A chat, by its id in `tacit list chats` or its agent's id for it
    #[arg(long, value_name = "ID")]
    chat: Option<String>,
    /// A scripted run, by the name that it gives in TACIT_AUTOMATION
    #[arg(long, value_name = "NAME")]
    automation: Option<String>,
}

impl Holders {
    fn named(self, shell: &Shell) -> Option<Holder> {
        self.chat
            .map(|chat| tree::holder_for_chat(&shell.engine, &shell.call, &chat))
            .or(self.automation.map(Holder::Automation))
    }
}

#[derive(clap::Args)]
#[command(mut_group("Holders", |group| group.required(true)))]
pub struct Attach {
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    holders: Holders,
}

impl Attach {
    fn run(self, shell: &Shell, change: impl FnOnce(&Holder, &[String]) -> Result<Attachments>) -> Result<Outcome> {
        let holder = self.holders.named(shell).unwrap_or(Holder::Chat(String::new()));
        shell.show(&change(&holder, &self.names)?, attached)
    }
}

impl Command {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        let done = |verb: &str, item: Item| shell.show(&item, |item| said(verb, item));
        let given = |target: &Target| target.revision.as_deref().map(Revision::from);
        match self {
            Self::List => {
                let all = contexts::contexts(engine, call)?;
                shell.show(&json!({ "items": all }), |_| outline(&all))
            }
            Self::Add(Add { name, text, journal, description, scope, approve }) => {
                let (allow_secret, text, described) =
                    (text.allow_secret, text.read()?.unwrap_or_default(), description.into());
                let request = AddContext { name, text, journal, described, scope, approve, allow_secret, at: None };
                done("Added", contexts::add_context(engine, call, request)?)
            }
            Self::Edit(Edit { target, text, description }) => {
                let (revision, allow_secret) = (shell.revision(target.revision.as_deref())?, text.allow_secret);
                let request = EditContext {
                    name: target.name,
                    revision,
                    text: text.read()?,
                    described: description.into(),
                    allow_secret,
                };
                done("Saved", contexts::edit_context(engine, call, request)?)
            }
            Self::Append(Append { name, text, title, entry_type, tags, source, source_ref }) => {
                let (allow_secret, text) = (text.allow_secret, text.read()?.unwrap_or_default());
                let request = AppendToJournal { name, text, title, entry_type, tags, source, source_ref, allow_secret };
                shell.show(&contexts::append_to_journal(engine, call, request)?, |item| {
                    format!("Appended {}", items::heading(item))
                })
            }
            Self::Approve(target) => {
                done("Approved", contexts::approve_context(engine, call, &target.name, given(&target).as_ref())?)
            }
            Self::Deprecate(target) => {
                done("Deprecated", contexts::deprecate_context(engine, call, &target.name, given(&target).as_ref())?)
            }
            Self::Attach(attach) => {
                attach.run(shell, |holder, names| contexts::attach_contexts(engine, call, holder, names))
            }
            Self::Detach(detach) => {
                detach.run(shell, |holder, names| contexts::detach_contexts(engine, call, holder, names))
            }
            Self::Attached(holders) => match holders.named(shell) {
                Some(holder) => shell.show(&contexts::attachments(engine, call, &holder)?, attached),
                None => {
                    let all = contexts::all_attachments(engine, call)?;
                    let text = if all.is_empty() {
                        "Nothing is attached.".to_owned()
                    } else {
                        all.iter().map(attached).collect()
                    };
                    shell.show(&json!({ "attachments": all }), |_| text)
                }
            },
            Self::Delete(target) => {
                let revision = shell.revision(target.revision.as_deref())?;
                if revision.is_none() {
                    shell.confirm(&format!("Delete {}, with any entries and its history, for good?", target.name))?;
                }
                shell.show(&contexts::delete_context(engine, call, &target.name, revision.as_ref())?, |deleted| {
                    let remains =
                        deleted.remains.iter().map(|place| format!("\nA copy may remain in {}", output::safe(place)));
                    format!(
                        "Deleted {}{}",
                        output::bold(deleted.item.address.place.name()),
                        remains.collect::<String>()
                    )
                })
            }
        }
    }
}

fn line(item: &Item) -> String {
    let name = item.address.place.name();
    let title = Some(&item.title).filter(|title| *title != name).map(|title| format!(" {}", output::safe(title)));
    let state = item.state.filter(|state| *state != State::Live).and(item.status).map(|status| status.to_string());
    let scope = item.scope.as_ref().filter(|scope| **scope != Scope::Main).map(ToString::to_string);
    let tier = item.details.context().map(|context| format!("tier {}", context.tier));
    let named = item.details.context().map(|context| context.context_type.to_string());
    let named = named.or_else(|| item.details.journal_entry()?.entry_type.clone());
    let facts = [Some(item.kind.clone()), named, tier, scope, state];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    format!("{}{}  {}\n", output::bold(name), title.unwrap_or_default(), output::dim(facts))
}

fn said(verb: &str, item: &Item) -> String {
    let next = format!("No agent is given it until `tacit context approve {}`.", item.address.place.name());
    format!("{verb} {}{}", line(item), if item.state == Some(State::Draft) { &next } else { "" })
}

/// Each context below its parent. One whose parent is missing, or lies below it, starts a tree of its own.
fn outline(all: &[Item]) -> String {
    fn add<'a>(item: &'a Item, depth: usize, rest: &mut Vec<&'a Item>, text: &mut String) {
        *text += &format!("{}{}", "  ".repeat(depth), line(item));
        while let Some(next) = rest.iter().position(|other| parent_of(other) == Some(item.address.place.name())) {
            add(rest.remove(next), depth + 1, rest, text);
        }
    }
    let (mut rest, mut text): (Vec<&Item>, String) = (all.iter().collect(), String::new());
    while !rest.is_empty() {
        let is_top = |item: &&Item| rest.iter().all(|other| parent_of(item) != Some(other.address.place.name()));
        let top = rest.iter().position(is_top).unwrap_or(0);
        add(rest.remove(top), 0, &mut rest, &mut text);
    }
    if text.is_empty() { "No contexts yet. `tacit context add` writes one.".to_owned() } else { text }
}

fn attached(attachments: &Attachments) -> String {
    let names = attachments.contexts.iter().map(|context| match context.state {
        AttachmentState::Approved => context.name.clone(),
        state => format!("{} ({state}, skipped)", context.name),
    });
    let names = Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
    output::safe(format!("{}: {}\n", attachments.holder, names.as_deref().unwrap_or("nothing attached")))
}
