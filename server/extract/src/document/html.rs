//! A web page's main content, without its menus, scripts and footers.

use std::{cell, mem, sync::LazyLock};

use anydoc::model::{Block, Cell, Inline, LinkTarget, List, ListItem, MarkerKind, Table, TableKind};
use dom_query::{NodeId, NodeRef};
use dom_smoothie::Readability;
use html5ever::{
    ParseOpts,
    tendril::TendrilSink,
    tree_builder::{Tracer, TreeBuilderOpts},
};
use regex::bytes::Regex;
use tacit_model::Result;
use tacit_text::{decode_declared, one_line};

use super::{
    Document,
    hidden::css,
    outline,
    render::{self, STRUCK},
    too_large,
};

const NEVER_CONTENT: &str = "head, script, style, template, noscript, svg, iframe, select, textarea, dialog, nav, \
    [role=navigation], [role=search], [role=dialog], [role=contentinfo], [role=banner], \
    [hidden]:not([role=tabpanel], [hidden=until-found]), \
    .headerlink, .hash-link, .mw-editsection, .sr-only, .visually-hidden";
/// Inside an article these hold its notes and call-outs. Outside, they are the site's.
const FRAME: &str = "footer, aside, header:not(:has(h1)), [role=complementary]";
const MAIN: &str = "main, [role=main], article";
const TITLES: &str = "h1, h2, h3, h4, h5, h6, dt, summary";
const BLOCKS: &str = "address article aside body caption center dd details div dl dt fieldset figcaption figure footer \
    form header hr legend li main p section summary table tbody td tfoot th thead tr";
/// Deeper markup is read as plain text, which bounds our recursion.
const DEPTH: usize = 100;
/// The parser's time grows with the square of the nesting. Browsers stop nesting at 512.
const MOST_OPEN_ELEMENTS: usize = 4000;
/// How much is parsed between two looks at the nesting.
const STEP_BYTES: usize = 4096;
/// Pages say `colspan="100"` for "all of the row", and each column costs every row a cell.
const SPANNED_COLUMNS: usize = 32;
/// Browsers stop at 1,024 bytes, but then look again.
const CHARSET_BYTES: usize = 8192;

static CHARSET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?\s*([\w:.-]+)"#).expect("a valid pattern")
});

/// `linked` gives the style sheet at an address, if it was saved with the page.
pub(super) fn read(bytes: &[u8], charset: Option<&str>, linked: &dyn Fn(&str) -> Option<String>) -> Result<Document> {
    let declared = CHARSET.captures(&bytes[..bytes.len().min(CHARSET_BYTES)]).and_then(|found| found.get(1));
    let charset = charset.or_else(|| str::from_utf8(declared?.as_bytes()).ok());
    let page = parse(&decode_declared(bytes, charset))?;
    let tab_title = Some(page.select("head title").first().text().to_string());
    css::remove_hidden(&page, linked);
    page.select(NEVER_CONTENT).remove();
    for frame in page.select(FRAME).nodes() {
        if !frame.ancestors_it(None).any(|outer| outer.is(MAIN) || outer.is("section, blockquote")) {
            frame.remove_from_parent();
        }
    }
    spell_out(&page);
    let blocks = main_content(&page);
    let title = outline::title(&blocks).filter(|_| page.select("h1").exists()).or(tab_title);
    Ok(Document { format: "html".into(), title, sections: outline::by_headings(&blocks), ..Document::default() })
}

/// Counts the elements that the parser holds open.
#[derive(Default)]
struct Open(cell::Cell<usize>);

impl Tracer for Open {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.set(self.0.get() + 1);
    }
}

fn parse(mut text: &str) -> Result<dom_query::Document> {
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let mut parser =
        html5ever::parse_document(dom_query::Document::default(), ParseOpts { tree_builder, ..ParseOpts::default() });
    while !text.is_empty() {
        let (step, rest) = text.split_at(text.floor_char_boundary(STEP_BYTES));
        parser.process(step.into());
        text = rest;
        let open = Open::default();
        parser.tokenizer.sink.trace_handles(&open);
        if open.0.get() > MOST_OPEN_ELEMENTS {
            return Err(too_large(format!("nests its elements more than {MOST_OPEN_ELEMENTS} deep")));
        }
    }
    Ok(parser.finish())
}

/// Puts into the text what only the markup says, and takes out the buttons that are no part of it.
fn spell_out(page: &dom_query::Document) {
    for button in page.select("button").nodes() {
        let label = one_line(&button.text());
        let is_title = |outer: NodeRef| outer.is(TITLES) && one_line(&outer.text()) == label;
        // A list of questions opens each answer with a button.
        if !(label.ends_with(['?', '？']) || button.ancestors_it(Some(2)).any(is_title)) {
            button.remove_from_parent();
        }
    }
    let texts = |node: &NodeRef<'_>| {
        node.descendants_it()
            .filter(|inner| inner.is_text() && !inner.text().trim().is_empty())
            .map(|inner| inner.id)
            .collect::<Vec<_>>()
    };
    let retell = |id, change: &dyn Fn(&str) -> String| {
        page.tree
            .get(&id)
            .inspect(|node| node.set_text(node.text().replacen(node.text().trim(), &change(node.text().trim()), 1)));
    };
    for raised in page.select("sup:not(:has(a), a *, sup *)").nodes() {
        texts(raised).into_iter().take(1).for_each(|id| retell(id, &render::raised));
    }
    for struck in page.select(":is(del, s, strike):not(:is(del, s, strike) *)").nodes() {
        texts(struck).into_iter().for_each(|id| retell(id, &|text| format!("{STRUCK}{text}{STRUCK}")));
    }
}

/// What the page marks as its main part, else what Readability finds. Either must hold most of the page's prose,
/// because a stray menu costs less than a lost chapter.
fn main_content(page: &dom_query::Document) -> Vec<Block> {
    let prose = |node: &NodeRef| {
        let links = dom_query::Selection::from(*node).select("a");
        node.normalized_char_count().saturating_sub(links.nodes().iter().map(NodeRef::normalized_char_count).sum())
    };
    let whole = prose(&page.root());
    if let Some(main) = page.select(MAIN).nodes().iter().find(|main| prose(main) * 2 > whole) {
        // The posts of a thread are articles side by side, and the longest is not all of it.
        let beside = main.parent().filter(|_| main.has_name("article")).map(|parent| parent.element_children());
        let parts = beside.map_or(vec![*main], |all| all.into_iter().filter(|part| part.has_name("article")).collect());
        return parts.iter().flat_map(|part| blocks_in(part, 0)).collect();
    }
    let article = Readability::new(page.html(), None, None).ok().filter(Readability::is_probably_readable);
    let article =
        article.and_then(|mut page| page.parse().ok()).map(|article| dom_query::Document::from(article.content));
    let article = article.filter(|article| prose(&article.root()) * 4 > whole * 3);
    blocks_in(&article.as_ref().unwrap_or(page).root(), 0)
}

fn blocks_in(node: &NodeRef, depth: usize) -> Vec<Block> {
    let mut flow = Flow::default();
    flow.children(node, depth);
    flow.end_paragraph();
    flow.blocks
}

/// The blocks so far, and the paragraph that is still open.
#[derive(Default)]
struct Flow {
    blocks: Vec<Block>,
    inlines: Vec<Inline>,
}

impl Flow {
    fn children(&mut self, node: &NodeRef, depth: usize) {
        node.children_it(false).for_each(|child| self.node(&child, depth + 1));
    }

    fn node(&mut self, node: &NodeRef, depth: usize) {
        if node.is_text() || depth > DEPTH {
            return self.words(&node.text());
        }
        let Some(name) = node.node_name() else { return };
        match &*name {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let words = node.text().replace(['\u{200b}', '¶'], "");
                self.block(Block::heading(name.as_bytes()[1] - b'0', vec![Inline::plain(words)]));
            }
            "pre" => self.block(Block::CodeBlock { lang: None, text: preformatted(node) }),
            "blockquote" => self.block(Block::BlockQuote(blocks_in(node, depth))),
            "ul" | "ol" => {
                let item = |item: &NodeRef| ListItem { blocks: blocks_in(item, depth + 1), marker_label: None };
                let marker = if &*name == "ol" { MarkerKind::Decimal } else { MarkerKind::Bullet };
                let start = node.attr("start").and_then(|start| start.parse().ok()).unwrap_or(1);
                self.block(Block::List(List {
                    marker,
                    start,
                    items: node.element_children().iter().map(item).collect(),
                }));
            }
            // A table around headings, code or other tables is a page's layout.
            "table" if !node.is(":has(h1, h2, h3, table, pre), [role=presentation]") => self.table(node, depth),
            "br" => self.inlines.push(Inline::LineBreak),
            "code" if node.has_only_text() && !node.text().contains('`') => self.words(&format!("`{}`", node.text())),
            "a" => {
                self.children(node, depth);
                let target = node.attr("href").map(|address| LinkTarget::External(address.to_string()));
                self.inlines.extend(target.map(|target| Inline::Link { content: Vec::new(), target }));
            }
            name if BLOCKS.split(' ').any(|block| block == name) => {
                self.end_paragraph();
                self.children(node, depth);
                self.end_paragraph();
            }
            _ => self.children(node, depth),
        }
    }

    fn table(&mut self, table: &NodeRef, depth: usize) {
        let (mut rows, mut covered) = (Vec::new(), Vec::new());
        for node in table.descendants_it() {
            if node.has_name("caption") {
                self.node(&node, depth + 1);
            } else if node.is("thead, tbody, tfoot") {
                covered.clear();
            } else if node.has_name("tr") {
                rows.push(row(&node, &mut covered, depth));
            }
        }
        self.block(Block::Table(Table::from_rows(rows, 1, TableKind::Data)));
    }

    /// Any run of white space is one space, also across elements.
    fn words(&mut self, text: &str) {
        let mut spaced = matches!(self.inlines.last(), Some(Inline::Text { text, .. }) if text.ends_with(' '));
        let mut words = String::new();
        for letter in text.chars() {
            let is_space = letter.is_ascii_whitespace();
            if !(mem::replace(&mut spaced, is_space) && is_space) {
                words.push(if is_space { ' ' } else { letter });
            }
        }
        self.inlines.extend((!words.is_empty()).then(|| Inline::plain(words)));
    }

    fn block(&mut self, block: Block) {
        self.end_paragraph();
        self.blocks.push(block);
    }

    fn end_paragraph(&mut self) {
        if !self.inlines.is_empty() {
            self.blocks.push(Block::Paragraph(mem::take(&mut self.inlines)));
        }
    }
}

/// A row's cells, each in its column. `covered` says for each column how many more rows a cell above still spans.
fn row(node: &NodeRef, covered: &mut Vec<usize>, depth: usize) -> Vec<Cell> {
    let (mut row, empty) = (Vec::new(), || Cell::new(Vec::new()));
    for cell in node.element_children() {
        while covered.get(row.len()).is_some_and(|left| *left > 0) {
            row.push(empty());
        }
        let [columns, rows]: [usize; 2] =
            ["colspan", "rowspan"].map(|name| cell.attr(name).and_then(|span| span.trim().parse().ok()).unwrap_or(1));
        let start = row.len();
        row.push(Cell::new(blocks_in(&cell, depth + 1)));
        row.resize_with(row.len().max(columns.saturating_add(start).min(SPANNED_COLUMNS)), empty);
        covered.resize(covered.len().max(row.len()), 0);
        // A span of 0 covers the rest of its group.
        covered[start..row.len()].fill(if rows == 0 { usize::MAX } else { rows });
    }
    covered.iter_mut().for_each(|left| *left = left.saturating_sub(1));
    row
}

/// Highlighters end lines with elements as often as with line breaks.
fn preformatted(node: &NodeRef) -> String {
    let mut text = String::new();
    for inner in node.descendants_it() {
        if inner.is_text() {
            text.push_str(&inner.text());
        } else if inner.has_name("br") || inner.has_name("div") && !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
    }
    text
}
