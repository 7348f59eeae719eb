//! Writes cards and folders as Markdown that reads well unrendered, and in which users' text stays text.

use std::{
    collections::HashSet,
    ops::Range,
    path::{Path, PathBuf},
};

use tacit_editor::{Badge, Block, Button, Card, DiffLine, Field, Invocation, Link, Node, Row, Span, Target};
use tacit_model::Address;
use tacit_text::{markdown_text, one_line, printable};
use url::Url;

use super::{
    LAST_LINE, Subject,
    outline::{Contents, Outline},
};
use crate::lsp::uri;

const TREE_HELP: &str = "*Go to definition* opens a link. *Code actions* act on the cursor's line.";
/// Markdown allows 999 characters.
const LONGEST_LABEL: usize = 900;

/// In a line of a diff that is no longer than this, the eye finds the change.
const PLAIN_TO_SEE: usize = 60;

/// A page's text, and what its parts lead to. Ranges are bytes of the text.
#[derive(Default)]
pub struct Page {
    pub text: String,
    pub links: Vec<(Range<usize>, Destination)>,
    /// A row's come before those of the card around it.
    pub buttons: Vec<(Range<usize>, Button)>,
    /// Lines that stand for an item, whose actions are looked up when the cursor is there.
    pub items: Vec<(Range<usize>, Target)>,
    /// What draws a report again.
    pub redraw: Option<Invocation>,
    /// The links' labels in lower case, which is how Markdown compares them, and the lines that define them.
    labels: HashSet<String>,
    definitions: String,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Destination {
    Page(Subject),
    File(PathBuf, Option<u32>),
    Web(Url),
}

impl Page {
    pub fn tree(roots: &Contents) -> Self {
        let mut page = Self::default();
        page.paragraph("# Context");
        page.paragraph(TREE_HELP);
        page.contents(roots, 2);
        page.finished(Some(&Subject::Tree))
    }

    /// `contents` is set for a folder.
    pub fn card(card: &Card, contents: Option<&Contents>) -> Self {
        let mut page = Self { redraw: card.redraw.clone(), ..Self::default() };
        page.paragraph(&format!("# {}", inline(&card.title)));
        page.link("Context", Destination::Page(Subject::Tree));
        for crumb in &card.crumbs {
            page.text.push_str(" / ");
            page.link(&crumb.title, item(&crumb.address));
        }
        page.gap();
        page.text.push_str(&inline(&card.status.join(" · ")));
        page.badges(&card.badges);
        page.gap();
        for notice in &card.notices {
            page.text.push_str("> ");
            page.span(notice);
            page.gap();
        }
        if let Some(body) = &card.body {
            page.verbatim(&body.source, "text");
        }
        page.offer(&card.buttons);
        for section in &card.sections {
            if !section.title.is_empty() {
                page.paragraph(&format!("## {}", inline(&section.title)));
            }
            section.blocks.iter().for_each(|block| page.block(block));
        }
        if let Some(contents) = contents.filter(|contents| !contents.children.is_empty()) {
            page.paragraph("## Contents");
            page.contents(contents, 3);
        }
        if !card.details.is_empty() {
            page.paragraph("## Details & provenance");
            page.fields(&card.details);
        }
        page.buttons.extend(card.buttons.iter().map(|button| (0..usize::MAX, button.clone())));
        page.finished(card.address.clone().map(Subject::Item).as_ref())
    }

    /// The link at `offset`, else the first on its line.
    pub fn destination(&self, offset: usize) -> Option<&Destination> {
        let line_of = |offset: usize| self.text[..offset].rfind('\n');
        let under = self.links.iter().find(|(bytes, _)| bytes.contains(&offset));
        under.or_else(|| self.links.iter().find(|(bytes, _)| line_of(bytes.start) == line_of(offset))).map(|(_, to)| to)
    }

    /// Targets go at the end, where they do not get between the reader and the titles.
    fn finished(mut self, subject: Option<&Subject>) -> Self {
        self.text.push_str(&self.definitions);
        self.text.extend(subject.map(Subject::last_line));
        self
    }

    /// Items as a list, empty folders on one line, and a heading for each folder with something in it.
    fn outlines(&mut self, outlines: &[Outline], level: usize) {
        for outline in
            outlines.iter().filter(|outline| outline.contents.children.is_empty() && !outline.contents.is_empty)
        {
            self.node("- ", &outline.node);
        }
        self.gap();
        for (number, outline) in outlines.iter().filter(|outline| outline.contents.is_empty).enumerate() {
            self.text.push_str(if number == 0 { "Empty: " } else { ", " });
            let start = self.text.len();
            self.link(&outline.node.title, item(&outline.node.address));
            self.items.push((start..self.text.len(), target(&outline.node)));
        }
        self.gap();
        for outline in outlines.iter().filter(|outline| !outline.contents.children.is_empty()) {
            self.node(&format!("{} ", "#".repeat(level.min(6))), &outline.node);
            self.gap();
            self.contents(&outline.contents, level + 1);
        }
    }

    fn contents(&mut self, folder: &Contents, level: usize) {
        self.outlines(&folder.children, level);
        if folder.cut {
            self.paragraph(&format!(
                "These are the first {}. Workspace symbols search them all.",
                folder.children.len()
            ));
        }
    }

    fn node(&mut self, lead: &str, node: &Node) {
        let start = self.text.len();
        self.text.push_str(lead);
        self.link(&node.title, item(&node.address));
        self.aside(&node.description);
        self.badges(&node.badges);
        self.text.push('\n');
        self.items.push((start..self.text.len(), target(node)));
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Text { span } => self.span(span),
            Block::Markdown { body } => self.verbatim(&body.source, "text"),
            Block::Code { text } => self.verbatim(text, "text"),
            Block::Diff { text, lines } => {
                self.verbatim(text, "diff");
                self.changed_words("Removed", '-', lines);
                self.changed_words("Added", '+', lines);
            }
            Block::Quote { text, from } => {
                self.verbatim(text, "text");
                if let Some(from) = from {
                    self.text.push_str("From ");
                    self.span(from);
                }
            }
            Block::Table { columns, rows } => {
                let heads: Vec<String> = columns.iter().map(|column| inline(column)).collect();
                self.text.push_str(&format!("| {} |\n|{}\n", heads.join(" | "), "---|".repeat(heads.len())));
                for row in rows {
                    for cell in row {
                        self.text.push_str("| ");
                        self.span(cell);
                        self.text.push(' ');
                    }
                    self.text.push_str("|\n");
                }
            }
            Block::Fields { fields } => self.fields(fields),
            Block::List { rows } | Block::Timeline { rows } => rows.iter().for_each(|row| self.row(row)),
        }
        self.gap();
    }

    /// A fence cannot mark them, and in a long line they are hard to find.
    fn changed_words(&mut self, label: &str, sign: char, lines: &[DiffLine]) {
        let long = lines.iter().filter(|line| line.sign == sign && line.pieces.concat().len() > PLAIN_TO_SEE);
        let words = long.flat_map(|line| line.pieces.iter().skip(1).step_by(2)).filter(|it| !it.trim().is_empty());
        let words: Vec<String> = words.map(|words| format!("“{}”", inline(words))).collect();
        if !words.is_empty() {
            self.paragraph(&format!("*{label}:* {}", words.join(", ")));
        }
    }

    fn row(&mut self, row: &Row) {
        let is_plain = row.blocks.is_empty() && row.buttons.is_empty();
        if !is_plain {
            self.gap();
        }
        let start = self.text.len();
        self.text.push_str(if is_plain { "- " } else { "### " });
        self.text.extend(row.number.map(|number| format!("({number}) ")));
        self.span(&row.title);
        self.aside(&row.description);
        self.badges(&row.badges);
        self.text.push('\n');
        if !is_plain {
            self.gap();
            row.blocks.iter().for_each(|block| self.block(block));
            self.offer(&row.buttons);
            self.buttons.extend(row.buttons.iter().map(|button| (start..self.text.len(), button.clone())));
        }
    }

    fn fields(&mut self, fields: &[Field]) {
        for field in fields {
            self.text.push_str(&format!("- {}:", inline(&field.name)));
            for value in &field.values {
                self.text.push_str(if field.values.len() == 1 { " " } else { "\n  - " });
                self.span(value);
            }
            self.text.push('\n');
        }
        self.gap();
    }

    fn offer(&mut self, buttons: &[Button]) {
        let labels: Vec<String> = buttons.iter().map(|button| inline(&button.label)).collect();
        if !labels.is_empty() {
            self.paragraph(&format!("*Code actions:* {}", labels.join(" · ")));
        }
    }

    fn span(&mut self, span: &Span) {
        let destination = span.link.as_ref().and_then(|link| match link {
            Link::Item { address } => Some(item(address)),
            Link::File { path, line } => Some(Destination::File(path.clone(), *line)),
            Link::Web { url } => web(url).map(Destination::Web),
        });
        match destination {
            Some(destination) => self.link(&span.text, destination),
            None => self.text.push_str(&inline(&span.text)),
        }
    }

    /// A link's text is its label too, unless that is taken or could be mistaken, and then it gets a number.
    fn link(&mut self, text: &str, destination: Destination) {
        let (start, text) = (self.text.len(), inline(text));
        let key = text.to_uppercase().to_lowercase();
        let is_own = (2..=LONGEST_LABEL).contains(&text.len())
            && text.starts_with(char::is_alphabetic)
            && !LAST_LINE.starts_with(&format!("[{key}]"))
            && self.labels.insert(key);
        let label = if is_own { text.clone() } else { (self.links.len() + 1).to_string() };
        self.text.push_str(&if is_own { format!("[{text}]") } else { format!("[{text}][{label}]") });
        let target = match &destination {
            Destination::Page(subject) => subject.file_name(),
            Destination::File(path, line) => file_link(path, *line),
            Destination::Web(url) => uri::strict(url.as_str()),
        };
        self.definitions.push_str(&format!("[{label}]: <{target}>\n"));
        self.links.push((start..self.text.len(), destination));
    }

    fn aside(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.push_str(&format!(" · {}", inline(text)));
        }
    }

    fn badges(&mut self, badges: &[Badge]) {
        self.text.extend(badges.iter().map(|badge| format!(" · **{}**", inline(&badge.label))));
    }

    /// In a fence longer than any in the text, so that it needs no escapes and none of it is markup.
    fn verbatim(&mut self, text: &str, language: &str) {
        let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        if !text.trim().is_empty() {
            self.paragraph(&format!("{fence}{language}\n{}\n{fence}", printable(text.trim_end())));
        }
    }

    fn paragraph(&mut self, markdown: &str) {
        self.text.push_str(markdown);
        self.gap();
    }

    fn gap(&mut self) {
        while !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}

/// The URL, if it is one that a browser may be given.
pub fn web(url: &str) -> Option<Url> {
    Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// `line` counts from 1.
fn file_link(path: &Path, line: Option<u32>) -> String {
    let uri = uri::from_path(path).map(|uri| uri.as_str().to_owned()).unwrap_or_default();
    uri + &line.map(|line| format!("#L{line}")).unwrap_or_default()
}

/// Pages are read unrendered, so `snake_case` and an address's `~` go without the escapes that they do not need.
fn inline(text: &str) -> String {
    let escaped: Vec<char> = markdown_text(&one_line(text)).chars().collect();
    let is_needless = |at: usize| match escaped.get(at.saturating_sub(1)..at + 3) {
        Some([before, '\\', mark, after]) if before.is_alphanumeric() && after.is_alphanumeric() => {
            *mark == '_' || *mark == '~' && text.matches('~').count() == 1
        }
        _ => false,
    };
    (0..escaped.len()).filter(|at| !is_needless(*at)).map(|at| escaped[at]).collect()
}

fn item(address: &Address) -> Destination {
    Destination::Page(Subject::Item(address.clone()))
}

fn target(node: &Node) -> Target {
    Target { address: Some(node.address.clone()), revision: Some(node.revision.clone()), ..Target::default() }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};
    use tacit_editor::{Body, Section};

    use super::*;

    const MARKUP: &str = "x](command:run) [a](command:run) ![b](https://example.com/b.png) <img src=x> | \u{1b}[31m\n\
        ```\n````\n# Heading\n[1]: command:run\n<script>";

    #[test]
    fn links_with_like_titles_keep_their_own_targets() {
        let titles = ["a_b c~d", "A_B  C~D", "1", "page", "x", "[_odd_]", "", "2"];
        let mut page = Page::default();
        for (number, title) in titles.iter().enumerate() {
            page.text.push_str("- ");
            page.link(title, Destination::Web(web(&format!("https://example.com/{number}")).unwrap()));
            page.text.push('\n');
        }
        page.gap();
        let text = page.finished(Some(&Subject::Tree)).text;
        assert!(text.starts_with("- [a_b c~d]\n"), "{text}");
        let targets = Parser::new_ext(&text, Options::all()).filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. }) => dest_url.rsplit('/').next()?.parse().ok(),
            _ => None,
        });
        assert_eq!(targets.collect::<Vec<usize>>(), (0..titles.len()).collect::<Vec<_>>(), "{text}");
    }

    #[test]
    fn a_records_text_makes_no_markup_anywhere_on_a_page() {
        let body = Body { html: String::new(), source: MARKUP.to_owned() };
        let linked = Span::linked(MARKUP, Link::Web { url: "command:run".to_owned() });
        let blocks = vec![
            Block::text(linked.clone()),
            Block::Markdown { body: body.clone() },
            Block::Quote { text: MARKUP.to_owned(), from: Some(linked.clone()) },
            Block::diff("", MARKUP),
            Block::table(&[MARKUP], vec![vec![linked.clone()]]),
            Block::List { rows: vec![Row { description: MARKUP.to_owned(), ..Row::new(MARKUP) }] },
        ];
        let card = Card {
            status: vec![MARKUP.to_owned()],
            notices: vec![linked],
            body: Some(body),
            details: vec![Field::new(MARKUP, MARKUP)],
            ..Card::report(MARKUP, vec![Section::new(MARKUP, blocks)])
        };
        let text = Page::card(&card, None).text;
        let mut headings = 0;
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. }) => assert_eq!(&*dest_url, Subject::Tree.file_name()),
                Event::Start(Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_) => {
                    panic!("{event:?} in {text}")
                }
                Event::Start(Tag::Heading { .. }) => headings += 1,
                _ => {}
            }
        }
        assert_eq!(headings, 3);
        assert!(!text.contains('\u{1b}'));
    }
}
