//! The table of tools. A new one is a type that implements `Tool`, and a line here.

mod context;
mod guidance;
mod lessons;
mod memory;
mod scopes;

use super::tool::Listed;

/// With their schemas they stay within 12,000 characters, since every chat pays for them.
pub static TOOLS: &[Listed] = &[
    Listed::of::<memory::Select>(),
    Listed::of::<memory::Write>(),
    Listed::of::<memory::Compress>(),
    Listed::of::<scopes::Isolate>(),
    Listed::of::<memory::Forget>(),
    Listed::of::<scopes::Scopes>(),
    Listed::of::<context::List>(),
    Listed::of::<context::Open>(),
    Listed::of::<context::Search>(),
    Listed::of::<context::Ingest>(),
    Listed::of::<guidance::Brief>(),
    Listed::of::<context::Why>(),
    Listed::of::<guidance::ReadSkill>(),
    Listed::of::<guidance::AppendToJournal>(),
    Listed::of::<lessons::Propose>(),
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
