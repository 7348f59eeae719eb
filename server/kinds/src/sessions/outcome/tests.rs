use std::collections::HashSet;

use serde_json::json;

use super::*;
use crate::sessions::Turn;

/// A line that starts with `>` is the person's.
pub(super) fn chat(lines: &[&str]) -> Vec<Turn> {
    let turn = |line: &&str| match line.strip_prefix("> ") {
        Some(text) => json!({"role": "user", "text": text}),
        None => json!({"role": "assistant", "text": line}),
    };
    lines.iter().map(|line| serde_json::from_value(turn(line)).unwrap()).collect()
}

fn told(lines: &[&str], turn: usize) -> String {
    Outline::of(&chat(lines)).conclusion(turn, &HashSet::new()).map(|it| it.to_string()).unwrap_or_default()
}

const THUMBNAILS: [&str; 6] = [
    "> Thumbnails of uploaded photos look blurry on the gallery page.",
    "The resizer scales each thumbnail with nearest neighbour. I suggest storing thumbnails as PNG at double size.",
    "> No, PNG triples our storage bill. Keep JPEG and change the filter.",
    "Lanczos is the sharpest filter for a thumbnail. Which JPEG quality should the resizer write?",
    "> 82, since the CDN recompresses anything above.",
    "Settled: the resizer writes JPEG thumbnails at quality 82 with the Lanczos filter, and never PNG.",
];

const LOGINS: [&str; 2] = [
    "> Why do customers get logged out whenever the cluster restarts?",
    "Login cookies are signed with a key that each pod generates at boot, so a restart voids every cookie.",
];

#[test]
fn a_chat_is_cut_where_its_topic_changes() {
    let turns = chat(&[&LOGINS[..], &THUMBNAILS, &["> Yes, good."], &LOGINS].concat());
    assert_eq!(Outline::of(&turns).stretches(), [0..2, 2..9, 9..11]);
    assert!(Outline::of(&[]).stretches().is_empty());
}

#[test]
fn every_turn_of_a_thread_leads_to_its_recap() {
    let lines = [&LOGINS[..], &THUMBNAILS, &LOGINS].concat();
    for turn in 2..8 {
        let told = told(&lines, turn);
        assert!(told.starts_with("User asked: Thumbnails of") && told.ends_with(THUMBNAILS[5]), "{turn}: {told}");
        assert!(!told.contains("double size") && !told.contains("cookie"), "{turn}: {told}");
    }
}

#[test]
fn a_proposal_never_comes_without_its_rejection() {
    let rejections = [
        THUMBNAILS[2],
        "> PNG thumbnails would triple the storage bill.",
        "> Finance would have my head.",
        "> Нет, это втрое дороже.",
        "> 不行，存储太贵了。",
    ];
    for rejection in rejections {
        for rest in [&[][..], &["Done."], &LOGINS] {
            let lines = [&THUMBNAILS[..2], &[rejection], rest].concat();
            for turn in 0..3 {
                let told = told(&lines, turn);
                assert!(!told.contains("as PNG") || told.contains(&rejection[2..]), "{told}");
            }
            assert!(told(&lines, 1).contains(&rejection[2..]), "{rejection}");
        }
    }
}

#[test]
fn an_objection_after_the_recap_is_the_last_word() {
    let lines = [&THUMBNAILS[..], &["> Wait, make that quality 78.", "Done."]].concat();
    assert!(told(&lines, 0).ends_with("User: Wait, make that quality 78."));
}

#[test]
fn neither_ignorance_nor_a_receipt_is_a_conclusion() {
    let asked = "> What did we decide about the numbering of invoices?";
    assert_eq!(told(&[asked, "I have no record of that decision."], 0), "");
    assert_eq!(told(&["> Bump the version and update the changelog.", "Done."], 0), "");
    let guess = "I have no record of that. In billing.rs, next_number restarts the counter each January, by country.";
    assert!(
        told(&[asked, guess], 1)
            .ends_with("Agent: In billing.rs, next_number restarts the counter each January, by country.")
    );
    let ruled = told(&[asked, "I have no record of that.", "> Invoice numbers must restart each year.", "Done."], 0);
    assert!(
        ruled.ends_with("User: Invoice numbers must restart each year.") && !ruled.contains("no record"),
        "{ruled}"
    );
}

#[test]
fn of_a_long_reply_the_finding_is_quoted_and_not_the_work() {
    let work = "Let me read the next module.\n\n```rust\nfn cookie() {}\n```\n\nThat module only parses headers.\n\n"
        .repeat(30);
    let told = told(&[LOGINS[0], &format!("{work}{}", LOGINS[1])], 0);
    assert!(told.ends_with(LOGINS[1]) && !told.contains("Let me") && !told.contains("fn cookie"), "{told}");
    assert!(told.len() < 1000);
}

#[test]
fn a_rule_for_good_is_worth_more_than_an_order_for_now() {
    let found = |prompt| ruling_in(prompt).map(|ruling| (ruling.worth, ruling.text));
    let rule = "We never mock the database in tests, because mocks hid a broken migration.";
    assert_eq!(
        found("No, we never mock the database in tests, because mocks hid a broken migration."),
        Some((5, rule.into()))
    );
    assert_eq!(found("parse_date must reject years of two digits").map(|it| it.0), Some(2));
    for passing in [
        "We don't want this banner in the footer of the page.",
        "Should we always validate the webhook signature?",
        "Always write the debug logs to /home/someone/logs first.",
        "Maybe we should never cache the invoice totals.",
        "Never mind the flaky upload spec on the runner.",
        "Rename the invoice module and run the tests.",
    ] {
        assert_eq!(found(passing), None, "{passing}");
    }
    assert!(closes_a_matter(THUMBNAILS[5]) && !closes_a_matter(THUMBNAILS[1]));
}

#[test]
fn a_changed_number_amends_and_a_range_does_not() {
    let amends = |prompt| Outline::of(&chat(&[prompt, LOGINS[1]])).conclusion(0, &HashSet::new()).unwrap().amends;
    assert!(amends("> Change the backoff cap from 30 to 120 seconds.") && amends("> bump it from 5 ms to 20"));
    assert!(!amends("> Print the numbers from 1 to 10.") && !amends("> Change it from tabs to spaces"));
}

#[test]
fn a_choice_by_number_is_quoted_with_that_option() {
    let options = "Three options:\n1. Switch to SI units, with 1000 bytes a kB.\n2. Keep 1024 and print KiB suffixes.\n\
        3. Add a flag for either.\n\nI recommend option 1, since disk vendors count like that, and customers compare.";
    let done = "The sizes now print with KiB and MiB suffixes, and the doctests are updated.";
    for (answer, end) in [("> go with 2", done), ("> 2", "Done."), ("> Option 2, it is less work", done)] {
        let lines = ["> Sizes confuse our customers, what are the options?", options, answer, end];
        let told = told(&lines, 3);
        assert!(told.contains("2. Keep 1024") && !told.contains("SI units"), "{answer}: {told}");
    }
}

#[test]
fn a_ruling_keeps_its_reason_and_not_what_else_was_said() {
    let kept = |prompt: &str| ruling_in(prompt).unwrap().text;
    let rule = "We always write plain pytest functions, never unittest classes.";
    assert_eq!(kept(&format!("{rule} Bob keeps doing that and he is useless.")), rule);
    assert_eq!(kept(&format!("{rule} Just cap the wait at 30 seconds.")), rule);
    let explained = format!("{rule} They cannot take fixtures.");
    assert_eq!(kept(&explained), explained);
}
