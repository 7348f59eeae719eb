//! Reads whether a decision stands from the many ways in which people say so.

use std::sync::LazyLock;

use regex::Regex;
use tacit_model::Status;

use crate::mentions::pattern;

static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^[^a-z]*(?:(?:note|status|update|warning)[^a-z]+)?",
        r"(?:this (?:adr|decision|record|document|proposal) (?:is|was|has been) )?(?:now |later |since )?(?:",
        r"(?<ended>super[sc]eded|replaced|deprecated|rejected|declined|withdrawn|obsoleted?|abandoned|reverted|reversed",
        r"|retired|cancell?ed|outdated|archived|not accepted|no longer (?:valid|applies|applicable|relevant))",
        r"|(?<stands>accepted|approved|implemented|adopted|decided|agreed|active|final|done)",
        r"|(?<open>proposed|proposal|draft(?:ing)?|pending|(?:in |under )?(?:review|discussion)|on hold|deferred|postponed",
        r"|wip|rfc|tbd|open|undecided)",
        r")(?-u:\b)(?<rest>.*)"
    ))
});
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[;,(→—–]|-+>|\. | - | but | and then "));
static STRUCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"~~[^~]*~~|<(s|del)>[^<]*</(s|del)>"));
static IN_PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\b(part(ly|ial(ly)?|s)?|in part)\b"));
/// After a status word these keep it a status: "rejected in March", but not "rejected options are below".
static GOES_ON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[^a-z]*$|^[ :*_]*(by|on|in|as of|with|since|after|see|[0-9\[])"));

/// The status that some statements add up to. A decision's life runs one way, so the latest stage named wins.
pub(super) fn read<'a>(statements: impl IntoIterator<Item = &'a str>) -> Option<Status> {
    let mut stages = Vec::new();
    for statement in statements {
        let statement = STRUCK.replace_all(statement, "").to_lowercase();
        // A template's choices, left as they were.
        if statement.matches(['|', '/']).count() > 1 && statement.contains("proposed") && statement.contains("accepted")
        {
            continue;
        }
        let clauses = CLAUSE_END.split(&statement).filter(|clause| clause.contains(char::is_alphabetic));
        for (index, clause) in clauses.enumerate() {
            let Some(found) = STATUS.captures(clause) else {
                // A remark that starts with something else, such as another ADR, goes on about that.
                if index == 0 { break } else { continue }
            };
            if !stages.is_empty() && !GOES_ON.is_match(&found["rest"]) {
                continue;
            }
            stages.push(match () {
                _ if found.name("ended").is_some() && !is_partial(clause) => Status::Deprecated,
                _ if found.name("open").is_some() => Status::Draft,
                _ => Status::Stable,
            });
        }
    }
    [Status::Deprecated, Status::Stable, Status::Draft].into_iter().find(|stage| stages.contains(stage))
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
            (&["Partly superseded"], None),
            (&["{proposed | accepted | deprecated}"], None),
        ] {
            assert_eq!(read(statements.iter().copied()), status, "{statements:?}");
        }
    }
}
