//! How items read on a terminal.

use console::style;
use tacit_model::{Item, State};
use tacit_text::{clip, one_line};

use super::output::{bold, dim, safe};

const LINE_CHARS: usize = 160;

/// What to type to get at an item: a file and line for code, a path for a folder, else its id.
pub fn handle(item: &Item) -> String {
    match (&item.path, item.line) {
        (Some(path), Some(line)) => format!("{path}:{line}"),
        _ if item.is_folder() && item.address.place.is_empty() => item.address.to_string(),
        _ if item.is_folder() => tacit_engine::catalog::typed_name(item.address.place.as_str()),
        _ if item.scope.is_none() => item.address.place.to_string(),
        _ => item.id.to_string(),
    }
}

/// Whatever sets an item apart from an ordinary one.
fn badges(item: &Item) -> String {
    let state = item.state.filter(|state| *state != State::Live).map(|state| state.to_string());
    let scope = item.scope.as_ref().filter(|scope| **scope != Default::default()).map(ToString::to_string);
    let stale = item.stale.as_ref().map(|reason| format!("stale: {reason}"));
    let badges = [item.pinned.then(|| "pinned".to_owned()), state, scope, stale].into_iter().flatten();
    badges.map(|badge| format!(" {}", style(safe(format!("[{badge}]"))).yellow())).collect()
}

/// One line: what it is, its title and its handle.
pub fn heading(item: &Item) -> String {
    let kind = if item.is_folder() { String::new() } else { format!("{} ", style(safe(&item.kind)).cyan()) };
    let count = item.count.map(|count| format!(" ({count})")).unwrap_or_default();
    let handle = Some(handle(item)).filter(|handle| *handle != item.title).map(|handle| format!("  {}", dim(handle)));
    format!("{kind}{}{count}{}{}", bold(one_line(&item.title)), badges(item), handle.unwrap_or_default())
}

/// A heading for each, with the passage that matched or else its abstract.
pub fn rows(items: &[Item]) -> String {
    let row = |item: &Item| {
        if let Some(code) = item.snippet.as_deref().filter(|_| item.kind == "code") {
            return format!(
                "{}\n{}",
                heading(item),
                code.lines().map(|line| format!("    {}\n", safe(line))).collect::<String>()
            );
        }
        let text = one_line(item.snippet.as_deref().unwrap_or(&item.summary));
        let location =
            item.location.as_ref().map(|location| format!("{} ", dim(format!("{location}:")))).unwrap_or_default();
        let repeats_title = text.trim_end_matches('.') == item.title;
        let below = if text.is_empty() || repeats_title {
            String::new()
        } else {
            format!("    {location}{}\n", safe(clip(&text, LINE_CHARS)))
        };
        format!("{}\n{below}", heading(item))
    };
    items.iter().map(row).collect()
}

/// An item whole: its heading, where it comes from, and `text`.
pub fn card(item: &Item, text: &str) -> String {
    let joined =
        |label: &str, values: Vec<String>| (!values.is_empty()).then(|| format!("{label}: {}", values.join(", ")));
    let facts = [
        Some(item.byline()).filter(|byline| !byline.is_empty()),
        joined("anchors", item.anchors.iter().map(ToString::to_string).collect()),
        joined("tags", item.tags.clone()),
        joined("sources", item.sources.iter().map(|source| source.resource.clone()).collect()),
        item.path.as_ref().map(|path| format!("file: {path}")),
        Some(format!("revision: {}", item.revision)).filter(|_| !item.is_folder()),
    ];
    let details = item.details.rows_without_outline().into_iter().map(|(name, value)| format!("{name}: {value}"));
    let facts: String =
        facts.into_iter().flatten().chain(details).map(|fact| format!("{}\n", dim(one_line(&fact)))).collect();
    format!("{}\n{facts}\n{}\n", heading(item), safe(text.trim_end()))
}
