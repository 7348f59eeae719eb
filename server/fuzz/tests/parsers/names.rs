//! Addresses, paths, anchors and dates: each reads back as it is shown.

use tacit_fuzz::Fuzzer;
use tacit_model::{Address, Anchor, RelPath};
use tacit_text::parse_time;

fn assert_stays_inside(path: &RelPath) {
    assert!(path.parts().all(|part| part != ".." && part != "." && !part.contains(['\\', '\0'])));
    assert_eq!(path.as_str().parse::<RelPath>().as_ref(), Ok(path));
    assert!(path.is_within(&path.parent()) && path.name().starts_with(path.stem()));
    assert!(path.name().to_ascii_lowercase().ends_with(&path.extension()));
}

#[test]
fn fuzz_addresses() {
    let samples = [
        "tacit://context/workspaces/w/projects/shop/memories/decisions/a~b1",
        "tacit://context/workspaces/w/shared/skills/caf%C3%A9%20x",
        "tacit://context/workspaces/w/chats",
    ];
    let pieces = "/¦%¦%2F¦%2e%2E¦%5C¦%00¦%FF¦%+1¦C:¦~¦projects/¦shared/¦?a=b";
    Fuzzer { name: "addresses", samples: &samples, pieces, cases: 5000 }.run(str::parse::<Address>, |_, address| {
        let Ok(address) = address else { return false };
        assert_stays_inside(&address.place);
        let shown = address.to_string();
        assert!(!shown.contains(|c: char| c.is_whitespace() || c.is_control() || "()<>\"'`".contains(c)));
        assert_eq!(shown.parse(), Ok(address));
        true
    });
}

#[test]
fn fuzz_paths_and_anchors() {
    let samples = ["src/a.rs#Invoice::total()", "./src\\b/../a.py:3-9", "a.js#Cart.#items", "samples/c#/", "a.b/.env"];
    let pieces = "/¦../¦./¦#¦:¦::¦()¦-¦:12¦C:¦.#";
    Fuzzer { name: "anchors", samples: &samples, pieces, cases: 5000 }.run(str::parse::<Anchor>, |text, anchor| {
        if let Ok(path) = text.parse::<RelPath>() {
            assert_stays_inside(&path);
        }
        let Ok(anchor) = anchor else { return false };
        assert!(anchor.lines.is_none_or(|lines| 0 < lines.first && lines.first <= lines.last));
        // Code has no other symbols, so no other anchor is ever made.
        let is_name = |symbol: &String| symbol.replace(".#", "").chars().all(|c| c.is_alphanumeric() || c == '.');
        if anchor.symbol.as_ref().is_none_or(is_name) {
            assert_eq!(anchor.to_string().parse(), Ok(anchor));
        }
        true
    });
}

#[test]
fn fuzz_dates() {
    let samples = [
        "2026-03-14T15:30:00Z",
        "2026-03-14 16:30:00 +0100",
        "Sat, 14 Mar 2026 10:30:00 -0500",
        "3/14/2026 3:30 PM",
        "14.03.2026",
        "Saturday, 14th March 2026",
        "2026年3月14日",
    ];
    let pieces = "-¦/¦:¦T¦Z¦ UTC¦ pm¦+25:00¦0000¦9999¦-000001¦31¦29¦60¦Feb¦[Europe/Paris]¦.123456789";
    Fuzzer { name: "dates", samples: &samples, pieces, cases: 5000 }.run(parse_time, |_, time| {
        let Ok(time) = time else { return false };
        let stored = time.strftime("%Y-%m-%dT%H:%M:%S%.fZ").to_string();
        assert_eq!(parse_time(&stored), Ok(time), "{stored}");
        true
    });
}
