//! Results in words for people, where the terminal and editors say the same.

use tacit_engine::{
    anchors::AnchorDetail,
    code::Skipped,
    distill::Drafts,
    inbox::Awaits,
    learning::{DEFAULT_RUNS, Plan},
    migrate::Migrated,
    models::{EmbedderKind, EmbeddingSettings, Models},
    summaries::Summary,
};
use tacit_model::{AnchorState, Item, RelPath};
use tacit_text::counted;

/// Where a skill comes from, and what it overrides or is overridden by.
pub fn standing_of_skill(item: &Item) -> String {
    let Some(skill) = item.details.skill() else { return String::new() };
    let overrides: Vec<String> = skill.overrides().iter().map(ToString::to_string).collect();
    let facts = [
        Some(format!("from {}", skill.from)),
        (!overrides.is_empty()).then(|| format!("overrides {}", overrides.join(", "))),
        skill.overridden_by().map(|home| format!("overridden by {home}")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// Its state in words, with where its code went.
pub fn anchor_verdict(detail: &AnchorDetail) -> String {
    let (state, place) = (detail.now.state, detail.now.anchor().to_string());
    let twins: Vec<String> = detail.now.twins.iter().map(ToString::to_string).collect();
    match state {
        AnchorState::Gone if !twins.is_empty() => format!("gone; the same code is at {}", twins.join(" and ")),
        AnchorState::Moved => format!("moved to {place}"),
        _ if state == AnchorState::Gone || place == detail.anchor.to_string() => state.to_string(),
        _ => format!("{state}, now at {place}"),
    }
}

/// Shown wherever the summary is.
pub fn summary_credit(summary: &Summary) -> String {
    format!("Written by {}{}.", summary.model, if summary.partial { ", from parts of a long text" } else { "" })
}

/// Each role, and what fills it, in words.
pub fn model_roles(models: &Models) -> [(&'static str, String); 3] {
    let chat =
        models.chat.as_ref().map_or("none; set one with `tacit model chat`".to_owned(), |chat| match chat.endpoint() {
            Some(url) => format!("{} at {url}", chat.model),
            None => format!("the command `{}`", chat.command.join(" ")),
        });
    let EmbeddingSettings { provider, model, base_url, folder, .. } = &models.embedding;
    let embedding = match (provider, folder) {
        (EmbedderKind::Openai, _) => format!("{model} at {base_url}"),
        (EmbedderKind::Fastembed, Some(folder)) => format!("{}, with ONNX Runtime", folder.display()),
        _ => "all-MiniLM-L6-v2, built in".to_owned(),
    };
    let decider = models.decider.as_ref().and_then(|decider| decider.folder.as_ref());
    let decider =
        decider.map_or("none; recall asks for no second opinion".to_owned(), |folder| folder.display().to_string());
    [("Chat", chat), ("Embedding", embedding), ("Decider", decider)]
}

pub fn inbox_heading(awaits: Awaits) -> &'static str {
    match awaits {
        Awaits::Lost => "Vanished before they were committed",
        Awaits::Proposal => "Proposed changes",
        Awaits::Draft => "Drafts that agents do not see yet",
        Awaits::Dispute => "Disputed",
        Awaits::Stale => "Possibly out of date",
        Awaits::Hidden => "Hidden by an agent",
        Awaits::Review => "Written by an agent, not yet reviewed",
    }
}

/// What was left out, and why.
pub fn left_out_of(drafts: &Drafts) -> Vec<String> {
    let notices = [
        (drafts.dropped > 0).then(|| format!("Dropped, with no true quotation or with a secret: {}.", drafts.dropped)),
        (drafts.known > 0).then(|| format!("Already kept: {}.", drafts.known)),
        drafts.partial.then(|| "The document is long, and only parts spread over it were read.".to_owned()),
    ];
    notices.into_iter().flatten().collect()
}

/// "main", or "main (2 private ones to personal)".
pub fn destination(migrated: &Migrated) -> String {
    match migrated.personal {
        0 => migrated.scope.to_string(),
        count => format!("{} ({} to personal)", migrated.scope, counted(count, "private one")),
    }
}

/// The examples of what the code index skipped, and an ellipsis if there are more.
pub fn skipped_examples(skipped: &Skipped) -> String {
    let more = (skipped.count > skipped.examples.len()).then_some("…");
    skipped.examples.iter().map(RelPath::as_str).chain(more).collect::<Vec<_>>().join(", ")
}

/// The totals of a replay, as a sentence.
pub fn replay_totals(replay: &tacit_engine::recall::Replay) -> String {
    let served = replay.prompts.iter().filter(|prompt| !prompt.items.is_empty()).count();
    let (prompts, items) = (counted(replay.prompts.len(), "prompt"), counted(replay.items, "item"));
    let steps =
        if replay.steps == 0 { String::new() } else { format!(", with their {},", counted(replay.steps, "step")) };
    let (chars, tokens, millis) = (replay.chars, replay.tokens, replay.millis);
    format!(
        "{served} of {prompts}{steps} would get {items} in all: {chars} characters, about {tokens} tokens, {millis} ms."
    )
}

/// What a validation may cost, and what to know before it starts.
pub fn validation_plan(plan: &Plan) -> String {
    let Plan { model, cases, runs, most_calls, needs_confirmation } = plan;
    let mut text = format!(
        "This runs {} {runs} times without the advice and {runs} times with it: at most {most_calls} calls to {model}.",
        counted(*cases, "case")
    );
    text.extend((*runs < DEFAULT_RUNS).then_some(" With so few runs, a useless lesson may pass by chance."));
    if *needs_confirmation {
        text += " The cases came with the checkout, and your agent's command will act on them: read them first.";
    }
    text
}

/// What an import of pull requests brought.
pub fn fetched(fetched: &tacit_engine::pulls::Fetched) -> String {
    if fetched.pull_requests == 0 {
        return format!("{} has no new merged pull request.", fetched.repository);
    }
    let [pulls, threads, withheld] = [
        (fetched.pull_requests, "pull request"),
        (fetched.review_threads, "review thread"),
        (fetched.kept_from_agents, "text"),
    ]
    .map(|(count, noun)| tacit_text::counted(count, noun));
    let said = format!("Fetched {pulls} and {threads} from {}.", fetched.repository);
    match fetched.kept_from_agents {
        0 => said,
        _ => format!("{said} Agents do not see {withheld} from outside the team."),
    }
}
