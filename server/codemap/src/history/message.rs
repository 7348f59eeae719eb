//! Reads a commit message: what it explains, what it links to, and whether it only tidies.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::reason::{explanation, line_gives_reason};

const MOST_LINKS: usize = 4;

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern")
}

static TRAILER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)^([a-z-]+-(by|id|on|with|session|revid)|cc|git-svn-id|differential revision):",
        r"|^(squashed commit of the following:|commit [0-9a-f]{40,64}|(author|date|merge): (?u:.*))$",
        r"|^\(cherry picked from|^(-{3,}|\*{3,})$|generated with \[?[a-z]|^[-*] \[[ x]\]|^#+ "
    ))
});
static ONLY_LINKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^((close[sd]?|fix(e[sd])?|resolve[sd]?|refs?|see( also)?|related( to)?|and)[:, ]*|([\w/.-]*#\d+|https?://[!-~]+)[., ]*)+$",
    )
});
static FIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)\b(fix(e[sd])?|bug(fix)?|hotfix|regression|crash(es)?|panics?|deadlock|race|leak|overflow",
        r"|work ?around|prevent|avoid|don'?t|do not|security|cve-\d+)\b"
    ))
});
static REVERT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)^([\w/-]+: )?(partial(ly)? )?(revert|roll ?back|back out)"));
static REVERTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"This reverts commit ([0-9a-f]{7,64})\.?"));
/// Narrow on purpose: "Format amounts with two decimals" is a change of behaviour.
static TIDYING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)^(style|fmt|lint|format|formatting)(\([\w/, -]*\))?!?:",
        r"|^([\w()/*-]+: )?((run|apply|fix(e[sd]|ing)?|improve[sd]?|more|minor|some|code|coding|auto) ?)*(re-?)?",
        r"(format(s|ting|ted)?|fmt|lint(ing|s|er)?|styles?|cs|white ?space|indent(ation)?|clean ?ups?|tidy( up)?|nits?|wip",
        r"|black|ruff)( (the |all )?(code(base)?|files|everything|fix(es)?|errors?|warnings?|issues?|follow-? ?ups?))*",
        r"\.?( \(#\d+\))?$",
        r"|^(fix(e[sd]|ing)?|address|suppress|silence)( (some|all|a few|new|minor|build|compil\w+|javadoc))* warnings",
        r"\.?( \(#\d+\))?$",
        r"|\b(rustfmt|cargo fmt|go ?fmt|gofumpt|clang-format|pyupgrade|pep ?-?8|flake8|clippy|golangci(-lint)?",
        r"|golint|go ?vet|gometalinter|staticcheck|checkstyle|spotless|google-java-format|error ?prone warnings?",
        r"|phpcs|php-cs-fixer|stylecop|dotnet format|(rubocop|linter) (offen[cs]es?|complaints|warnings?))\b",
        r"|\b(run|ran|apply|with|using) (black|ruff|prettier|isort|eslint|rubocop|biome|pre-commit)\b",
        r"|\b(noqa|nolint|(update|bump|upgrade|satisfy|appease|silence) (ruff|pylint|eslint|rubocop|linters?|pre-commit))\b",
        r"|\b(typos?|spelling|trailing whitespace|f-strings|pre-commit\.ci|(type|typing) (hints?|annotations?)|mypy|pyright)\b"
    ))
});
static PRAGMA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(#|//|/\*) *(noqa|nosec|nolint|NOLINT|type: *ignore|pyright:|pylint:|pragma:|rubocop:|eslint-|@ts-).*")
});
static RESHUFFLING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)^(refactor|chore|deps|build|docs?|tests?|ci|typing)(\([\w/, -]*\))?!?:",
        r"|^([\w()/*-]+: )?(move[sd]?|split|renamed?|refactor(ed|ing)?|reorgani[sz]e|extract|inline|clean-? ?up|polish(ing)?",
        r"|simplify|bump|upgrade|switch to|migrate|(improve|add|fix|update) (typing|types))\b"
    ))
});
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u)(?<url>https?://[\w./-]+/(?:issues|pull|merge_requests|browse|ticket|advisories)/[\w-]+)",
        r"|(?<repository>\b[\w.-]+/[\w.-]+)?(?:#|\b(?i:gh)-)(?<number>[1-9]\d{0,6})\b",
        r"|\b(?<key>[A-Z]{2,10})-\d+(?:-\d+)?\b"
    ))
});
/// These look like a tracker's keys and are not.
const NOT_TRACKERS: [&str; 16] =
    ["UTF", "SHA", "ISO", "RFC", "PEP", "AES", "RSA", "ADR", "CRC", "TLS", "HTTP", "UCS", "IEEE", "GPL", "GPT", "BSD"];

/// An issue or pull request that a commit names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub label: String,
    pub url: Option<String>,
}

#[derive(Debug)]
pub struct Message {
    pub subject: String,
    /// Without trailers, checklists and lines that are only links.
    pub body: String,
    /// The part of the body that explains, without a squashed pull request's list of subjects. It may be empty.
    pub reason: String,
    pub links: Vec<Link>,
    /// The commit that this one takes back.
    pub reverted: Option<String>,
}

impl Message {
    /// `site` is the repository's web page, which turns `#12` into a URL.
    pub fn read(text: &str, site: Option<&str>) -> Self {
        let (subject, rest) = text.trim().split_once('\n').unwrap_or((text.trim(), ""));
        let rest = without_comments(rest);
        let prose = REVERTED.replace_all(&rest, "");
        let kept = prose.lines().filter(|line| !TRAILER.is_match(line.trim()) && !ONLY_LINKS.is_match(line.trim()));
        let kept = kept.map(str::trim_end).collect::<Vec<_>>().join("\n");
        let paragraphs: Vec<&str> = kept.split("\n\n").map(str::trim).filter(|part| !part.is_empty()).collect();
        let body = paragraphs.join("\n\n");
        Self {
            subject: subject.trim().to_owned(),
            reason: explanation(subject, &body),
            body,
            links: links(&format!("{subject}\n{rest}"), site),
            reverted: REVERTED.captures(text).map(|found| found[1].to_owned()),
        }
    }

    pub fn has_reason(&self) -> bool {
        !self.reason.is_empty() || line_gives_reason(&self.subject)
    }

    /// Whether it takes back the commit with this id and subject. A squashed revert names only the subject,
    /// and so does git's revert of a revert.
    pub(super) fn reverts(&self, id: &str, subject: &str) -> bool {
        let quoted = self.subject.split_once('"').and_then(|(_, rest)| Some(rest.rsplit_once('"')?.0));
        let is_it =
            |quoted: &str| subject.strip_prefix(quoted).is_some_and(|it| it.is_empty() || it.starts_with(" (#"));
        self.reverted.as_ref().is_some_and(|reverted| id.starts_with(reverted))
            || self.is_revert() && !self.subject.starts_with("Reapply") && quoted.is_some_and(is_it)
    }

    pub fn is_fix(&self) -> bool {
        FIX.is_match(&self.subject)
    }

    pub fn is_revert(&self) -> bool {
        self.reverted.is_some() || REVERT.is_match(&self.subject)
    }

    /// Its reasons are then about the code's arrangement, not about what it does.
    pub fn is_reshuffling(&self) -> bool {
        RESHUFFLING.is_match(&self.subject)
    }

    pub fn is_tidying(&self) -> bool {
        TIDYING.is_match(&self.subject)
    }
}

/// Whether an edit changed nothing but comments that speak to a linter.
pub(super) fn only_pragmas_differ(before: &str, after: &str) -> bool {
    let code = |text: &str| PRAGMA.replace_all(text, "").split_whitespace().collect::<String>();
    (PRAGMA.is_match(before) || PRAGMA.is_match(after)) && before.trim() != after.trim() && code(before) == code(after)
}

/// Pull request templates leave their instructions in HTML comments.
fn without_comments(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let first = pieces.next().unwrap_or_default();
    std::iter::once(first)
        .chain(pieces.map(|piece| piece.split_once("-->").map_or(piece, |(_, after)| after)))
        .collect()
}

fn links(text: &str, site: Option<&str>) -> Vec<Link> {
    // A squashed pull request often names itself both by number and by URL.
    let number = |link: &Link| link.label.rsplit(['#', '/']).next().map(str::to_owned);
    let mut links: Vec<Link> = Vec::new();
    for found in LINK.captures_iter(text) {
        let link = if let Some(url) = found.name("url").map(|url| url.as_str()) {
            let last = url.rsplit('/').next().unwrap_or(url);
            let is_ours = site.is_some_and(|site| url.strip_prefix(site).is_some_and(|rest| rest.starts_with('/')));
            Link { label: if is_ours { format!("#{last}") } else { url.to_owned() }, url: Some(url.to_owned()) }
        } else if let Some(number) = found.name("number").map(|number| number.as_str()) {
            match found.name("repository") {
                Some(other) => Link { label: format!("{}#{number}", other.as_str()), url: None },
                None => Link { label: format!("#{number}"), url: site.map(|site| format!("{site}/issues/{number}")) },
            }
        } else if found.name("key").is_some_and(|key| !NOT_TRACKERS.contains(&key.as_str())) {
            Link { label: found[0].to_owned(), url: None }
        } else {
            continue;
        };
        if links.len() < MOST_LINKS && links.iter().all(|earlier| number(earlier) != number(&link)) {
            links.push(link);
        }
    }
    links
}

/// The web page of a remote on a forge whose URLs we know, without any user name or password.
pub(super) fn web_page(remote: &str) -> Option<String> {
    let rest = remote.split_once("://").map_or(remote, |(_, rest)| rest);
    let (host, path) = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once([':', '/'])?;
    let path = path.trim_end_matches('/').trim_end_matches(".git");
    let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "./_-".contains(c));
    let is_known = ["github.", "gitlab.", "codeberg."].iter().any(|forge| host.starts_with(forge));
    let has_port = path.split('/').next().is_some_and(|first| first.parse::<u16>().is_ok());
    (is_known && !has_port && is_plain(host) && is_plain(path)).then(|| format!("https://{host}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_keeps_its_prose_and_gives_up_its_links() {
        let text = "Retry once (#12)\n\n<!-- Say why -->\nThe UTF-8 gateway drops the first call after a restart.\n\n\
                    Fixes #7, PAY-31 and other/repo#9\nCloses #7\n- [x] Tests\nSigned-off-by: Test <test@example.com>";
        let message = Message::read(text, Some("https://github.com/shop/pay"));
        assert!(message.has_reason() && message.body.starts_with("The UTF-8") && !message.body.contains("Test"));
        let labels: Vec<_> = message.links.iter().map(|link| link.label.as_str()).collect();
        assert_eq!(labels, ["#12", "#7", "PAY-31", "other/repo#9"]);
        assert_eq!(message.links[1].url.as_deref(), Some("https://github.com/shop/pay/issues/7"));
        assert!(!Message::read("Add a cart\n\n* add the model\n\n* address review comments", None).has_reason());
    }

    #[test]
    fn tidying_is_told_from_work_that_uses_the_same_words() {
        let is_tidying = |subject| Message::read(subject, None).is_tidying();
        for subject in [
            "Format",
            "style: wrap",
            "Run prettier",
            "chore: fix lint errors (#4)",
            "Fix a typo",
            "Formatting follow-up (#9)",
            "Formats codebase",
            "Correct all complaints from golint",
            "Fixed linter issues",
            "Fix some compiler warnings",
        ] {
            assert!(is_tidying(subject), "{subject}");
        }
        for subject in [
            "Format amounts with two decimals",
            "Clean up sockets on exit",
            "Add a black theme",
            "Fix warnings that are sent twice",
            "Improve formatting of dates",
        ] {
            assert!(!is_tidying(subject), "{subject}");
        }
    }

    #[test]
    fn a_remote_gives_its_page_and_never_its_password() {
        for remote in ["git@github.com:shop/pay.git", "https://me:secret@github.com/shop/pay/"] {
            assert_eq!(web_page(remote).as_deref(), Some("https://github.com/shop/pay"));
        }
        assert_eq!(web_page("/srv/git/pay.git"), None);
    }
}
