//! What GitHub answers to `queries.graphql`, and what of it is kept.

use jiff::Timestamp;
use serde::Deserialize;
use tacit_text::{clip, one_line, secrets::redact};

use super::{Comment, Landed, Pull, Thread};

/// The line that a thread is on, and enough before it to tell it from others like it.
const CODE_LINES: usize = 4;
const CODE_LINE_CHARS: usize = 300;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page<T> {
    #[serde(default)]
    pub total_count: usize,
    pub page_info: PageInfo,
    pub nodes: Vec<Option<T>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl PageInfo {
    pub fn next(&self) -> Option<String> {
        self.end_cursor.clone().filter(|_| self.has_next_page)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PullNode {
    pub id: String,
    pub number: u64,
    url: String,
    title: String,
    pub updated_at: Timestamp,
    #[serde(flatten)]
    said: Said,
    user_content_edits: Option<Page<Edit>>,
    merge_commit: Option<CommitNode>,
    pub commits: Page<PullCommit>,
    pub review_threads: Page<ThreadNode>,
}

#[derive(Deserialize)]
struct Edit {
    editor: Option<Account>,
}

#[derive(Deserialize)]
pub(super) struct PullCommit {
    commit: CommitNode,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommitNode {
    oid: String,
    authored_date: Timestamp,
    message_headline: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ThreadNode {
    pub id: String,
    path: String,
    original_line: Option<u32>,
    original_start_line: Option<u32>,
    pub comments: Page<CommentNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CommentNode {
    url: String,
    diff_hunk: String,
    is_minimized: bool,
    state: String,
    #[serde(flatten)]
    said: Said,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Said {
    body: String,
    created_at: Timestamp,
    author_association: String,
    /// None for an account that was deleted.
    author: Option<Account>,
    editor: Option<Account>,
}

#[derive(Deserialize)]
struct Account {
    #[serde(rename = "__typename")]
    kind: String,
    login: String,
}

impl Account {
    /// Many bots run under a user's account, which is a member.
    fn is_bot(&self) -> bool {
        let is_so_named = |word: &str| ["bot", "robot", "[bot]"].iter().any(|name| word.eq_ignore_ascii_case(name));
        self.kind == "Bot"
            || self.login.split(['-', '_']).any(is_so_named)
            || ["[bot]", "Bot"].iter().any(|end| self.login.ends_with(end))
    }
}

impl Said {
    /// Review bots write their summaries into a person's description.
    fn kept(self, url: String, was_edited_by_bot: bool) -> Option<Comment> {
        let is_member = matches!(self.author_association.as_str(), "OWNER" | "MEMBER" | "COLLABORATOR");
        let is_edited = was_edited_by_bot || self.editor.as_ref().is_some_and(Account::is_bot);
        (!self.author.as_ref().is_some_and(Account::is_bot)).then(|| Comment {
            url,
            is_teams: is_member && !is_edited && self.author.is_some(),
            author: self.author.map_or("ghost".to_owned(), |author| one_line(&author.login)),
            at: self.created_at,
            text: redact(&self.body.replace("\r\n", "\n")).into_owned(),
        })
    }
}

impl ThreadNode {
    fn kept(self) -> Option<Thread> {
        let comments: Vec<CommentNode> = self.comments.nodes.into_iter().flatten().collect();
        // A hunk ends at the line that the comment is on.
        let hunk = redact(&comments.first()?.diff_hunk).into_owned();
        let is_removed = hunk.lines().last().is_some_and(|line| line.starts_with('-'));
        let other_side = if is_removed { '+' } else { '-' };
        let lines = hunk.lines().skip(1).filter(|line| !line.starts_with([other_side, '\\']));
        let lines = lines.filter_map(|line| line.get(1..)).filter(|line| line.contains(char::is_alphanumeric));
        let mut code: Vec<String> = lines.map(|line| clip(line.trim(), CODE_LINE_CHARS)).collect();
        code.drain(..code.len().saturating_sub(if self.original_line.is_some() { CODE_LINES } else { 0 }));
        let said = comments.into_iter().filter(|comment| !comment.is_minimized && comment.state == "SUBMITTED");
        let comments: Vec<Comment> = said.filter_map(|comment| comment.said.kept(comment.url, false)).collect();
        let span =
            self.original_line.zip(self.original_start_line).map_or(0, |(last, first)| last.saturating_sub(first));
        let path = self.path.parse().ok().filter(|_| !comments.is_empty())?;
        Some(Thread { path, code, span: span.saturating_add(1), comments })
    }
}

impl PullNode {
    /// None if no person wrote anything in it.
    pub fn kept(self) -> Option<Pull> {
        let edits = self.user_content_edits.iter().flat_map(|edits| edits.nodes.iter().flatten());
        let was_edited_by_bot = edits.filter_map(|edit| edit.editor.as_ref()).any(Account::is_bot);
        let description = self.said.kept(self.url.clone(), was_edited_by_bot);
        let threads: Vec<Thread> =
            self.review_threads.nodes.into_iter().flatten().filter_map(ThreadNode::kept).collect();
        let commits = self.commits.nodes.into_iter().flatten().map(|node| node.commit).chain(self.merge_commit);
        let landed = |it: CommitNode| Landed::new(&it.oid, it.authored_date, &redact(&it.message_headline));
        (description.is_some() || !threads.is_empty()).then(|| Pull {
            number: self.number,
            url: self.url,
            title: if description.is_some() { one_line(&redact(&self.title)) } else { String::new() },
            description,
            commits: commits.map(landed).collect(),
            threads,
        })
    }
}
