//! Reads whether a decision stands from the many ways in which people say so.

use std::sync::LazyLock;

use regex::Regex;
use tacit_model::Status;

use super::words::{ENDED, OPEN, STANDS, lettered};
use crate::mentions::pattern;

static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    lettered(&format!(
        concat!(
            r"^\PL*(?:(?:note|status|update|warning)\PL+)?",
            r"(?:this (?:adr|decision|record|document|proposal) (?:is|was|has been) )?(?:now |later |since |then )?",
            r"(?:(?:partially|partly|mostly|fully|provisionally|conditionally|retroactively|formally) )?",
            r"(?:(?<ended>{})|(?<stands>{})|(?<open>{}))(?<rest>(?:\PL.*)?)$"
        ),
        ENDED, STANDS, OPEN
    ))
});
/// Only a decision in force is amended, and only one that was taken replaces another.
static IMPLIES_STANDING: LazyLock<Regex> = LazyLock::new(|| {
    lettered(concat!(
        r"^\PL*(?:partially |partly )?",
        r"(?:amend(?:ed|s)|extend(?:ed|s)|refine[ds]|clarifie[ds]|super[sc]edes|replaces)(?:[^a-z]|$)"
    ))
});
/// What decorates a status: tags, emoji by name, and a box that is ticked.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"<!--.*?-->|</?[a-z][^>]*>|:[a-z_]+: |\[x\]"));
static BADGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"!\[[^\]]*\]\([^)]*/badge/[a-z]+-(?<text>[a-z_]+)-[^)]*\)"));
static UNTICKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[-*+ ]*\[ \]"));
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[;,(（，→—–]|-+>|\. | - | but | then "));
static STRUCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"~~[^~]*~~|<(s|del)>[^<]*</(s|del)>"));
static IN_PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\b(part(ly|ial(ly)?|s)?|in part)\b"));
/// After a status word these keep it a status: "rejected in March", but not "rejected options are below".
static GOES_ON: LazyLock<Regex> =
    LazyLock::new(|| lettered(r"^\PL*$|^[ :*_]*(by|on|in|as of|with|since|after|see|[0-9\[])"));

/// Without what is struck out or only decorates it. Empty for a choice that is not ticked.
pub(super) fn plain(statement: &str) -> String {
    let lower = if UNTICKED.is_match(statement) { String::new() } else { statement.to_lowercase() };
    let standing = STRUCK.replace_all(&lower, "");
    DECORATION.replace_all(&BADGE.replace_all(&standing, "$text"), " ").trim().to_owned()
}

/// Whether it is a status and nothing else.
pub(super) fn is_bare(text: &str) -> bool {
    STATUS.captures(&plain(text)).is_some_and(|found| !found["rest"].contains(char::is_alphabetic))
}

/// The status that some statements add up to. A decision's life runs one way, so the latest stage named wins.
pub(super) fn read<'a>(statements: impl IntoIterator<Item = &'a str>) -> Option<Status> {
    let (mut stages, mut is_implied, mut is_unknown) = (Vec::new(), false, false);
    for statement in statements {
        let statement = plain(statement);
        // A template's choices, left as they were.
        let choices = statement.split(['|', '/']).filter(|choice| is_bare(choice)).count();
        if choices > 2 || choices == 2 && statement.contains(['{', '[']) && !statement.contains("](") {
            is_unknown = true;
            continue;
        }
        // "Accepted → Parked" is no longer accepted.
        let last = statement.rsplit_once('→').or_else(|| statement.rsplit_once("->"));
        if last.is_some_and(|(first, last)| {
            is_bare(first) && last.trim().chars().all(char::is_alphabetic) && !is_bare(last)
        }) {
            return None;
        }
        let clauses = CLAUSE_END.split(&statement).filter(|clause| clause.contains(char::is_alphabetic));
        for (index, clause) in clauses.enumerate() {
            let Some(mut found) = STATUS.captures(clause) else {
                if index > 0 {
                    continue;
                }
                // A remark that starts with something else, such as another ADR, goes on about that.
                let implies = IMPLIES_STANDING.is_match(clause);
                is_unknown |= !implies && !is_implied;
                is_implied |= implies;
                break;
            };
            // "Final draft" and "active discussion" are what their second word says.
            let rest = found.name("rest").map_or("", |rest| rest.as_str());
            if found.name("stands").is_some() && is_bare(rest) {
                found = STATUS.captures(rest).unwrap_or(found);
            }
            if !stages.is_empty() && !GOES_ON.is_match(&found["rest"]) {
                continue;
            }
            match () {
                _ if found.name("ended").is_some() && is_partial(clause) => is_implied = true,
                _ if found.name("ended").is_some() => stages.push(Status::Deprecated),
                _ if found.name("open").is_some() => stages.push(Status::Draft),
                _ if found["rest"].trim_start().starts_with('?') => is_unknown = true,
                _ => stages.push(Status::Stable),
            }
        }
    }
    let stated = [Status::Deprecated, Status::Stable, Status::Draft].into_iter().find(|stage| stages.contains(stage));
    stated.or((is_implied && !is_unknown).then_some(Status::Stable))
}

pub(super) fn is_partial(statement: &str) -> bool {
    // A link's file name or title may have the word for other reasons.
    IN_PART.is_match(statement.split('[').next().unwrap_or(statement))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wording_has_its_status() {
        use Status::*;
        for (statements, status) in [
            (&["**Accepted**"][..], Some(Stable)),
            (&["✅ Approved. Rejected options are below."], Some(Stable)),
            (&["Accepted (the cache is superseded by ADR 9)"], Some(Stable)),
            (&["Superseded in part by ADR 9"], Some(Stable)),
            (&["2024-01-02 proposed", "2024-02-03 accepted"], Some(Stable)),
            (&["Accepted", "Superceded by [9. Queues](0009-queues.md)"], Some(Deprecated)),
            (&["~~Accepted~~ Deprecated"], Some(Deprecated)),
            (&["Proposed -> rejected"], Some(Deprecated)),
            (&["This decision has been replaced by ADR-4."], Some(Deprecated)),
            (&["Accepted", "Extended by ADR 7. Superseded by ADR 9."], Some(Stable)),
            (&["In review"], Some(Draft)),
            (&["Partly superseded"], Some(Stable)),
            (&["amended-in-part by [0020](0020-x.md)"], Some(Stable)),
            (&["proposed; amended-in-part by [0020](0020-x.md)"], Some(Draft)),
            (&["__Acepted__"], Some(Stable)),
            (&[":white_check_mark: <b>Accepted</b>"], Some(Stable)),
            (&["![s](https://img.shields.io/badge/status-accepted-green)"], Some(Stable)),
            (&["Accepted pending a load test"], Some(Stable)),
            (&["Принято"], Some(Stable)),
            (&["承認済み"], Some(Stable)),
            (&["- [ ] Accepted", "- [x] Proposed"], Some(Draft)),
            (&["Final draft"], Some(Draft)),
            (&["Decided against"], Some(Deprecated)),
            (&["Accepted, then dropped"], Some(Deprecated)),
            (&["Won't do"], Some(Deprecated)),
            (&["не принято"], None),
            (&["承認待ち"], None),
            (&["Accepted?"], None),
            (&["Accepted → Parked"], None),
            (&["Parked", "Amends ADR 2"], None),
            (&["{proposed | accepted | deprecated}"], None),
        ] {
            assert_eq!(read(statements.iter().copied()), status, "{statements:?}");
        }
    }
}
