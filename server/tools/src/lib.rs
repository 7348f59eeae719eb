//! The tools that a model can call, over MCP or in an editor's chat. Every call has an agent's rights.
//!
//! A new one is a type that implements `Tool`, and a row here. After a change to one with an editor's name, run
//! `scripts/generate`.

mod arguments;
mod context;
mod guidance;
mod lessons;
mod memory;
mod recall;
mod scopes;
mod shown;
mod tool;

pub use arguments::PROJECT;
pub use tool::{Effect, Listed};

/// With their schemas MCP's stay within 12,000 characters, since every chat pays for them.
pub static TOOLS: &[Listed] = &[
    Listed::of::<recall::Recall>().in_editor("tacit_recall"),
    Listed::of::<memory::Select>().over_mcp("select"),
    Listed::of::<memory::Write>().over_mcp("write").in_editor("tacit_remember"),
    Listed::of::<memory::Compress>().over_mcp("compress"),
    Listed::of::<scopes::Isolate>().over_mcp("isolate"),
    Listed::of::<memory::Forget>().over_mcp("forget"),
    Listed::of::<scopes::Scopes>().over_mcp("scopes"),
    Listed::of::<context::List>().over_mcp("context_list"),
    Listed::of::<context::Open>().over_mcp("context_open").in_editor("tacit_open"),
    Listed::of::<context::Search>().over_mcp("context_search").in_editor("tacit_search"),
    Listed::of::<context::Ingest>().over_mcp("context_ingest"),
    Listed::of::<guidance::Brief>().over_mcp("context_brief"),
    Listed::of::<context::Why>().over_mcp("context_why").in_editor("tacit_why"),
    Listed::of::<guidance::ReadSkill>().over_mcp("skill_read"),
    Listed::of::<guidance::AppendToJournal>().over_mcp("journal_append"),
    Listed::of::<lessons::Propose>().over_mcp("lesson_propose"),
];

/// More results than this would crowd out the task.
const MOST_RESULTS: usize = 50;

/// `notice`, and that there may be more if the cap on `k` cut the answer.
fn noting_cap(k: usize, found: usize, notice: Option<String>) -> Option<String> {
    let cut = (k > MOST_RESULTS && found >= MOST_RESULTS)
        .then(|| format!("k is at most {MOST_RESULTS}, so there may be more. Narrow the query to reach them."));
    notice.into_iter().chain(cut).reduce(|first, second| format!("{first} {second}"))
}

fn main_scope() -> String {
    tacit_model::Scope::Main.to_string()
}

fn default_count() -> usize {
    8
}

/// An argument, unless it was left blank.
fn given(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn scope(name: &str) -> tacit_model::Result<tacit_model::Scope> {
    given(name).map_or(Ok(Default::default()), |name| name.parse())
}
