//! The answers of `why` in words: a hover, a comment for a pull request, and each item's caption.

mod excerpt;

use tacit_engine::{
    history::COMMIT,
    pulls::link_of,
    why::{Hover, Touched, after_title},
};
use tacit_model::{Item, State, Status};
use tacit_text::{clip, markdown_text, one_line};

use excerpt::{excerpt, with_code};

/// A note up to this long is posted whole, since its reason often comes last.
const NOTE_CHARS: usize = 1000;

/// `link` gives the URL that opens a record or an ADR in this editor. No text of theirs becomes markup.
pub fn hover_markdown(hover: &Hover, link: &dyn Fn(&Item) -> Option<String>) -> String {
    let inert = |text: &str| markdown_text(&one_line(text));
    let linked = |text: &str, url: Option<String>| {
        let text = with_code(&one_line(text));
        url.map_or(text.clone(), |url| format!("[{text}](<{url}>)"))
    };
    let block = |item: &Item| {
        let (commit, review) = (item.details.commit(), link_of(&item.kind, &item.sources));
        let url = commit.map_or_else(|| review.map(str::to_owned).or_else(|| link(item)), |commit| commit.url.clone());
        let mut head = format!("**{}**  \n{}", linked(&item.title, url.clone()), inert(&caption(item)));
        for label in commit.iter().flat_map(|commit| &commit.links) {
            let source = item.sources.iter().find(|source| source.title.as_ref() == Some(label));
            head.push_str(&format!(" · {}", linked(label, source.map(|source| source.resource.clone()))));
        }
        if let Some(reason) = &item.stale {
            let diff = url.map(|url| format!(" · {}", linked("see what changed", Some(url)))).unwrap_or_default();
            head.push_str(&format!("  \n⚠ {}{diff}", inert(&format!("May be stale: {reason}"))));
        }
        let text = excerpt(item);
        if text.is_empty() { head } else { format!("{head}\n\n{text}") }
    };
    let more = (hover.more > 0).then(|| format!("{} more in `tacit why`", hover.more));
    let notice = hover.notice.as_ref().map(|notice| format!("Tacit: {}", with_code(&one_line(notice))));
    hover.items.iter().map(block).chain(more).chain(notice).collect::<Vec<_>>().join("\n\n---\n\n")
}

/// Empty if nothing was touched, so that a script posts no comment.
pub fn touched_markdown(touched: &Touched) -> String {
    // An `@name` in a posted text would notify that person.
    let inert = |text: &str| markdown_text(&one_line(text)).replace('@', "@\u{200b}");
    let entry = |item: &Item| {
        let about = caption(&Item { location: None, ..item.clone() });
        let file = item.path.as_ref().map(|path| format!(" · {}", inert(path.as_str()))).unwrap_or_default();
        let text = if item.snippet.is_some() { after_title(item) } else { &item.summary };
        let text = inert(&clip(text, NOTE_CHARS));
        let lines = [
            Some(format!("- **{}**", inert(&item.title))),
            Some(text).filter(|text| !text.is_empty() && text.trim_end_matches('.') != inert(&item.title)),
            item.location.as_ref().map(|places| format!("Touches: {}", inert(places))),
            item.stale.as_ref().map(|reason| format!("⚠ Check that it still holds: {}.", inert(reason))),
            Some(format!("<sub>{}{file}</sub>", inert(&about))),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("  \n  ") + "\n"
    };
    let entries: String = touched.items.iter().map(entry).collect();
    if entries.is_empty() { entries } else { format!("### Decisions that this change touches\n\n{entries}") }
}

/// What an item of `why` is, who stands behind it and how it bears on the place.
pub fn caption(item: &Item) -> String {
    let date = item.updated.map(|at| at.strftime("%Y-%m-%d").to_string());
    let parts = match item.details.adr() {
        Some(adr) => {
            let name = &adr.name;
            let status = match (adr.replacement(), item.status) {
                (Some(successor), _) => format!("superseded by {successor}"),
                (None, Some(Status::Draft)) => match &adr.unknown_status {
                    Some(written) => format!("unknown status \"{written}\""),
                    None => "proposed".to_owned(),
                },
                (None, Some(Status::Deprecated)) => "no longer in force".to_owned(),
                (None, _) => "accepted".to_owned(),
            };
            [Some(name.parse::<u32>().map_or("ADR".to_owned(), |number| format!("ADR {number}"))), Some(status), date]
        }
        None if item.details.chat_piece().is_some() => {
            [item.author.as_ref().map(|agent| format!("chat with {agent}")), Some("private".to_owned()), date]
        }
        None if item.kind == COMMIT => [Some(format!("commit {}", item.id)), item.author.clone(), date],
        None if link_of(&item.kind, &item.sources).is_some() => {
            let outside = if item.state == Some(State::Draft) { " (not shown to agents)" } else { "" };
            [Some(item.kind.replace('-', " ")), item.author.as_ref().map(|name| format!("{name}{outside}")), date]
        }
        // A passage of a file.
        None if item.author_kind.is_none() => [None, None, None],
        None => [
            Some(item.kind.clone()),
            (item.status == Some(Status::Draft)).then(|| "draft".to_owned()),
            Some(item.byline()),
        ],
    };
    parts.into_iter().chain([item.location.clone()]).flatten().collect::<Vec<_>>().join(" · ")
}
