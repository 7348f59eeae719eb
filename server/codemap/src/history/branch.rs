//! The commits of the current branch, as text to search and to hand to an agent.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::{Deserialize, Serialize};
use tacit_text::{clip, one_line, secrets::redact};

use super::{
    Link, Past,
    message::{self, Message, pattern},
    repository::{Logged, checked},
};

/// A longer message is a pasted log or a list of other commits.
const BODY_CHARS: usize = 20_000;
const LINE_CHARS: usize = 300;

static BOT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\[bot\]$|^(dependabot|renovate|snyk)\b|[ _-]bot$"));
/// What is left of a bot's text when a person squashes its pull request.
static BOTS_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m-u)^(Bumps \[|Bumps the [!-~]+ group|updated-dependencies:|This PR contains the following updates)")
});
/// A line that only names other commits, such as "Follow-up to 1a2b3c4d #12".
static POINTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im-u)^[ \t]*(follow[ -]?up|regress(ion|ed)|bug|broken|introduced|added|caused|amends?|fixes|refs?|reverts?|see)",
        r"( +(to|from|in|since|by|of|introduced|commit))*:? *([0-9a-f]{7,64}|https?://[!-~]+|#\d+)",
        r#"([ ,.()#\d]|and|[0-9a-f]{7,64}|https?://[!-~]+|\("[ -~]*"\))*$"#
    ))
});
static HASH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(?<lead>(?:in|from|to|by|since|of|after|with|see)\s+)?(?<word>commit\s+)?(?<hash>[0-9a-f]{7,64})\b",
    )
});

/// What a commit says, without trailers, boilerplate and secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    pub id: String,
    pub author: String,
    pub is_by_bot: bool,
    pub at: Timestamp,
    pub subject: String,
    pub body: String,
    /// The part of the body that explains, where that is not all of it.
    reason: Option<String>,
    pub links: Vec<Link>,
    pub url: Option<String>,
    pub has_reason: bool,
}

impl Said {
    /// None for a merge that says nothing of its own.
    pub(super) fn of(logged: &Logged, message: &Message, site: Option<&str>) -> Option<Self> {
        let is_by_bot = BOT.is_match(&logged.author);
        let is_boilerplate = is_by_bot || BOTS_TEXT.is_match(&logged.message);
        let says_more_than_pointers = || {
            !POINTER.is_match(&message.body)
                || Message::read(&format!("{}\n\n{}", message.subject, POINTER.replace_all(&message.body, "")), None)
                    .has_reason()
        };
        let has_reason = !is_boilerplate && message.has_reason() && !message.is_tidying() && says_more_than_pointers();
        let reason = has_reason.then(|| without_hashes(&message.reason)).filter(|reason| *reason != message.body);
        let line = |text: &str| clip(&one_line(&redact(text)), LINE_CHARS);
        (has_reason || logged.parents.len() < 2).then(|| Self {
            id: logged.id.clone(),
            author: line(&logged.author),
            is_by_bot,
            at: Timestamp::from_second(logged.seconds).unwrap_or_default(),
            subject: line(&message.subject),
            body: if is_boilerplate { String::new() } else { clip(&redact(&message.body), BODY_CHARS) },
            reason: reason.map(|reason| clip(&redact(&reason), BODY_CHARS)),
            links: message.links.clone(),
            url: site.map(|site| format!("{site}/commit/{}", logged.id)),
            has_reason,
        })
    }

    /// For an agent. It is empty where the subject gives the reason.
    pub fn reason(&self) -> &str {
        self.reason.as_deref().unwrap_or(&self.body)
    }
}

/// A message without the hashes of other commits, which tell an agent nothing and cost many tokens.
fn without_hashes(text: &str) -> String {
    let kept = POINTER.replace_all(text, "");
    let named = HASH.replace_all(&kept, |found: &regex::Captures<'_>| {
        let (hash, lead) = (&found["hash"], found.name("lead").map(|lead| lead.as_str()));
        // A number or a constant may look like one.
        let is_mixed = hash.contains(|c: char| c.is_ascii_digit()) && hash.contains(|c: char| c.is_ascii_lowercase());
        match found.name("word").is_some() || is_mixed && (lead.is_some() || hash.len() == 40) {
            true => format!("{}an earlier commit", lead.unwrap_or("")),
            false => found[0].to_owned(),
        }
    });
    named.trim().to_owned()
}

impl Past<'_> {
    /// The repository's web page, if its remote is on a forge whose addresses are known.
    pub fn forge_page(&self) -> Option<String> {
        self.text("config", &["--get", "remote.origin.url"]).and_then(|url| message::web_page(&url))
    }

    /// The commits that lead to `tip` and not to `apart_from`, the oldest first.
    pub fn ids_up_to(&self, tip: &str, apart_from: Option<&str>) -> Vec<String> {
        let Some(tip) = checked(tip) else { return Vec::new() };
        let range = apart_from.and_then(checked).map_or(tip.to_owned(), |other| format!("{other}..{tip}"));
        self.text("rev-list", &[&range, "--"]).unwrap_or_default().lines().rev().map(str::to_owned).collect()
    }

    /// What these commits say, in their order. They go on a command line, so ask for a few hundred at a time.
    pub fn said(&self, ids: &[String], site: Option<&str>) -> Vec<Said> {
        let ids: Vec<&str> = ids.iter().filter_map(|id| checked(id)).collect();
        let logged = if ids.is_empty() {
            Vec::new()
        } else {
            self.commits(&[&["--no-walk=unsorted"], &ids[..], &["--"]].concat())
        };
        logged.iter().filter_map(|logged| Said::of(logged, &Message::read(&logged.message, site), site)).collect()
    }

    /// The commit that took this one back, unless that was itself taken back.
    pub fn reverted_by(&self, id: &str, subject: &str) -> Option<String> {
        let later = self.commits(&["--regexp-ignore-case", "--grep=revert", &format!("{}..HEAD", checked(id)?), "--"]);
        // The newest come first, so each is judged after all that could have taken it back.
        let mut standing: Vec<(String, Message)> = Vec::new();
        for Logged { id, message, .. } in later {
            let message = Message::read(&message, None);
            if !standing.iter().any(|(_, other)| other.reverts(&id, &message.subject)) {
                standing.push((id, message));
            }
        }
        standing.into_iter().find(|(_, other)| other.reverts(id, subject)).map(|(by, _)| by)
    }

    /// The files that the last commits changed, each once for every commit.
    pub fn changed_lately(&self, commits: usize) -> Vec<tacit_model::RelPath> {
        let most = format!("--max-count={commits}");
        let arguments = ["-z", "--format=", "--name-only", "--no-renames", "--ignore-missing", &most, "HEAD", "--"];
        self.fields("log", &arguments)
            .unwrap_or_default()
            .iter()
            .filter_map(|path| path.trim_start().parse().ok())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(author: &str, parents: usize, text: &str) -> Option<Said> {
        let (id, parents) = ("a".repeat(40), vec![String::new(); parents]);
        let logged =
            Logged { id, parents, author: author.into(), seconds: 0, message: text.into(), rest: String::new() };
        Said::of(&logged, &Message::read(text, None), None)
    }

    #[test]
    fn boilerplate_and_pointers_are_no_reason() {
        let bump =
            "Bump serde\n\nBumps [serde](https://example.com) from 1.0 to 1.1, because the old one is no longer kept.";
        for author in ["dependabot[bot]", "Test"] {
            assert_eq!(said(author, 1, bump).map(|it| (it.body, it.has_reason)), Some((String::new(), false)));
        }
        let pointers = "Fix the build\n\nFollow-up to 1a2b3c4d5e #12\nRegression from 5e4d3c2b1a #9";
        assert!(said("Test", 1, pointers).is_some_and(|it| !it.has_reason && it.body.contains("1a2b3c4d5e")));
        assert_eq!(said("Test", 2, "Merge branch 'topic'"), None);
    }

    #[test]
    fn other_commits_hashes_go_and_numbers_stay() {
        let text =
            "The limit is 1000000 since commit 1a2b3c4d, and the mark is deadbeef.\n\nFollow-up to 5e4d3c2b1a #9";
        assert_eq!(without_hashes(text), "The limit is 1000000 since an earlier commit, and the mark is deadbeef.");
        assert_eq!(without_hashes("Never go above 1000000"), "Never go above 1000000");
    }
}
