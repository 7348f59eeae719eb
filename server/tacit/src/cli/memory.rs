//! `tacit remember` and `tacit memory`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use tacit_engine::{Call, memory, purge::Forgotten};
use tacit_model::{Item, Kind, Result, Revision, Scope, Source};

use super::{Outcome, Shell, input, items, output};

/// What people call a kind who have not seen the list.
fn other_names(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Fact => &["gotcha", "gotchas", "trap", "pitfall", "warning", "limit", "note"],
        Kind::Preference => &["rule", "rules", "convention", "style"],
        Kind::Decision => &["adr", "choice"],
        Kind::Handoff => &["todo", "handover"],
        Kind::Entity => &["term", "service"],
        Kind::Event => &["incident", "postmortem"],
    }
}

/// Lists the kinds in help and completions, and takes a folder's name or an everyday word for its kind.
pub fn kinds() -> impl TypedValueParser<Value = Kind> {
    let kinds = Kind::ALL.map(|kind| PossibleValue::new(kind.name()).alias(kind.plural()).aliases(other_names(kind)));
    PossibleValuesParser::new(kinds).try_map(|name| {
        let is_meant = |kind: &Kind| other_names(*kind).iter().any(|other| other.eq_ignore_ascii_case(&name));
        Kind::ALL.into_iter().find(is_meant).map_or_else(|| name.parse(), Ok)
    })
}

#[derive(clap::Args)]
pub struct Remember {
    /// One point, with its reason; or - for standard input. Without it, the source's own text is kept
    #[arg(required_unless_present = "sources")]
    text: Option<String>,
    /// By default, fact, which is also the kind for a gotcha
    #[arg(long, value_parser = kinds(), ignore_case = true)]
    kind: Option<Kind>,
    /// By default, taken from the text
    #[arg(long)]
    title: Option<String>,
    /// A tag; repeat it for more
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// The code that it is about: PATH, PATH#Symbol, PATH:FIRST-LAST, or PATH#Symbol:LINE for one overload
    #[arg(long = "anchor", value_name = "PATH[#Symbol]")]
    anchors: Vec<String>,
    /// main is the team's; personal, shared and any other name are private
    #[arg(long, default_value = "main")]
    scope: Scope,
    /// Where it comes from, such as a URL. Without TEXT: a commit, a pull request or a review comment
    #[arg(long = "source", value_name = "SOURCE")]
    sources: Vec<String>,
    /// Leave it out of recall from a date or time on, or after 6h, 30d, 6mo, ...
    #[arg(long, value_name = "WHEN", value_parser = input::future)]
    stale_after: Option<Timestamp>,
    /// Always put it in the brief
    #[arg(long)]
    pin: bool,
    /// Keep it from agents until a person trusts it
    #[arg(long)]
    draft: bool,
    /// Keep it although it seems to hold a secret
    #[arg(long)]
    allow_secret: bool,
}

fn sources(resources: Vec<String>) -> Vec<Source> {
    resources.into_iter().map(|resource| Source { resource, ..Source::default() }).collect()
}

impl Remember {
    pub fn run(mut self, shell: &Shell) -> Result<Outcome> {
        let drawn_from = self.text.is_none().then(|| self.sources.remove(0));
        let request = tacit_engine::memory::Remember {
            text: self.text.map(input::text).transpose()?.unwrap_or_default(),
            kind: self.kind,
            title: self.title,
            tags: self.tags,
            anchors: self.anchors,
            scope: self.scope,
            sources: sources(self.sources),
            stale_after: self.stale_after,
            pinned: self.pin,
            draft: self.draft,
            allow_secret: self.allow_secret,
            at: None,
        };
        let written = match &drawn_from {
            Some(source) => memory::remember_source(&shell.engine, &shell.call, source, None, request)?,
            None => memory::remember(&shell.engine, &shell.call, request)?,
        };
        shell.show(&written, |written| {
            let done = match (written.created, written.updated) {
                (true, _) => "Kept",
                (false, true) => "Already kept, and now updated:",
                (false, false) => "Already kept:",
            };
            let mut text = match written.item.details.proposal.as_ref().filter(|_| written.is_held()) {
                Some(id) => format!("Not kept yet: it waits for a person as proposal {id}.\n"),
                None => said(done, &written.item) + "\n",
            };
            if let Some(Scope::Named(name)) = &written.item.scope {
                text += &format!(
                    "    The scope {name} is private and never recalled. `tacit list --scope {name}` shows it.\n"
                );
            }
            if let Some(path) = written.item.path.as_ref().filter(|_| !written.is_held()) {
                text += &format!("    {}\n", output::dim(path));
            }
            for anchor in written.item.anchors.iter().filter(|_| drawn_from.is_some()) {
                text += &format!("    {}\n", output::dim(format!("on {anchor}")));
            }
            for other in &written.contradicts {
                let says = output::safe(tacit_text::one_line(other.snippet.as_deref().unwrap_or_default()));
                text += &format!("It may contradict {}\n    {says}\n", items::heading(other));
            }
            if let Some(twin) =
                written.twin.as_ref().filter(|twin| written.contradicts.iter().all(|it| it.id != twin.id))
            {
                text += &format!("It says nearly the same as {}\n", items::heading(twin));
            }
            for anchor in &written.suggested_anchors {
                text += &format!(
                    "To tie it to the code it names: tacit anchor add {} {}\n",
                    written.item.id,
                    output::safe(anchor)
                );
            }
            text
        })
    }
}

// One record, at the revision that the caller read. A doc comment here would become the commands' own help.
#[derive(clap::Args)]
pub struct Target {
    /// Its id or address
    pub id: String,
    /// The revision that you read; optional on a terminal
    #[arg(long, value_name = "R")]
    pub revision: Option<String>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// The same as `tacit edit`
    #[command(hide = true)]
    Edit(Edit),
    /// The same as `tacit forget`
    #[command(hide = true)]
    Forget(Target),
    #[command(flatten)]
    Reviewing(super::review::Command),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
#[command(override_usage = "tacit edit <ID> [TEXT] [OPTIONS]")]
pub struct Edit {
    #[command(flatten)]
    target: Target,
    /// The new text, or - for standard input
    #[arg(group = "change")]
    text: Option<String>,
    /// Its title from now on
    #[arg(long, group = "change", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    title: Option<String>,
    /// Its kind from now on
    #[arg(long, value_parser = kinds(), ignore_case = true, group = "change")]
    kind: Option<Kind>,
    /// Its tags from now on; "" for none
    #[arg(long = "tag", value_name = "TAG", group = "change")]
    tags: Option<Vec<String>>,
    /// Its anchors from now on; "" for none
    #[arg(long = "anchor", value_name = "PATH[#Symbol]", group = "change")]
    anchors: Option<Vec<String>>,
    /// Keep it although it seems to hold a secret
    #[arg(long)]
    allow_secret: bool,
}

impl Command {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        match self {
            Self::Edit(Edit { target, text, title, kind, tags, anchors, allow_secret }) => {
                let (revision, text) =
                    (shell.revision(target.revision.as_deref())?, text.map(input::text).transpose()?);
                let anchors = anchors.map(|anchors| anchors.into_iter().filter(|anchor| !anchor.is_empty()).collect());
                let request = tacit_engine::memory::Edit {
                    id: target.id,
                    revision,
                    text,
                    title,
                    kind,
                    tags,
                    anchors,
                    sources: None,
                    allow_secret,
                };
                shell.show(&memory::edit_memory(engine, call, request)?, |item| said("Saved", item))
            }
            Self::Reviewing(command) => command.run(shell),
            Self::Forget(target) => forget(shell, &target, memory::forget_memory),
        }
    }
}

/// What was done to an item, unless the change became a proposal.
fn said(done: &str, item: &Item) -> String {
    match &item.details.proposal {
        Some(id) => format!("Unchanged: {}\nThe change waits for a person as proposal {id}.", items::heading(item)),
        None => format!("{done} {}", items::heading(item)),
    }
}

/// Forgets a record of any kind. A person who named no revision is asked first.
pub fn forget(
    shell: &Shell,
    target: &Target,
    how: fn(&tacit_engine::Catalog, &Call, &str, Option<&Revision>) -> Result<Forgotten>,
) -> Result<Outcome> {
    let revision = shell.revision(target.revision.as_deref())?;
    if revision.is_none() {
        // A record that vanished has only its history left.
        let title = memory::record_history(&shell.engine, &shell.call, &target.id)
            .map_or(target.id.clone(), |history| history.item.title);
        shell.confirm(&format!("Forget \"{title}\" and its history for good?"))?;
    }
    shell.show(&how(&shell.engine, &shell.call, &target.id, revision.as_ref())?, |forgotten| {
        let remains = forgotten.remains.iter().map(|place| format!("\nA copy may remain in {}", output::safe(place)));
        said(if forgotten.purged { "Forgot" } else { "Hid" }, &forgotten.item) + &remains.collect::<String>()
    })
}
