//! ADRs, guidance files, and the names that their prose mentions.

use tacit_extract::{
    adr::{Adr, Reference},
    document::Document,
    guidance::{Guidance, imports},
    mentions::{Named, mentions},
};
use tacit_fuzz::Fuzzer;
use tacit_model::Status;
use tacit_text::decode;

const MARKUP: &str = "# ¦## ¦---\n¦===\n¦`¦```sh\n¦[¦](¦)¦|¦|-|-|\n¦- ¦> ¦**¦~~¦. ¦:\n¦a/b.rs ¦a_b ¦::¦@¦(@¦e.g. ";

fn adr(extension: &str, text: &str) -> Adr {
    Adr::read(&format!("docs/adr/0003-cents.{extension}").parse().unwrap(), &decode(text.as_bytes()))
}

#[test]
fn fuzz_adrs() {
    let markdown = [
        "# 3. Keep cents\n\nDate: 2026-03-01\n\n## Status\n\nSuperseded by [9. X](0009-x.md)\n\n## Decision\n\nSee `pay/sum.py`.\n",
        "---\nstatus: accepted\nsupersedes: [1, 2]\n---\n# ADR-3: Cents\n\n| Status | Proposed |\n|-|-|\n\nReplaces:\n\n- ADR 4\n",
    ];
    let rst = [
        "####\n0003 Cents\n####\n\n:Date: 2026-03-01\n\nStatus\n****\n\nReplaced by `X <0009-x.rst>`_\n\nUse::\n\n  a/b.rs\n",
    ];
    let adoc = [
        "= ADR-3: Cents\n:status: draft\n\n== Status\n\nSuperseded by:\n\n* link:0009-x.adoc[X]\n\n----\na/b.rs\n----\n",
    ];
    let pieces = format!("{MARKUP}¦Status: ¦Superseded by¦ADR 7 ¦rejected¦in part¦.. code\n¦****\n¦== ¦:ref:`¦link:");
    for (extension, samples) in [("md", &markdown[..]), ("rst", &rst), ("adoc", &adoc)] {
        let fuzzer = Fuzzer { name: &format!("ADRs in .{extension}"), samples, pieces: &pieces, cases: 500 };
        fuzzer.run(
            |text| adr(extension, text),
            |text, adr| {
                assert!(!adr.title.trim().is_empty() && !adr.title.contains('\n') && !adr.summary.contains('\n'));
                assert!(adr.summary.chars().count() <= 240);
                assert!(adr.superseded_by.is_empty() || adr.status == Status::Deprecated);
                // Each line stays where the file has it.
                assert!(adr.markdown.lines().count().abs_diff(decode(text.as_bytes()).lines().count()) <= 1);
                let lines: Vec<&str> = adr.markdown.lines().collect();
                assert!(adr.mentions().iter().all(|mention| !lines[mention.line as usize - 1].trim().is_empty()));
                true
            },
        );
    }
}

#[test]
fn fuzz_guidance_and_its_imports() {
    let samples = [
        "---\nname: review\ndescription: Use it: always\nglobs: **/*.{ts,tsx}, db/**\n---\n# Review\n\nSee @docs/a.md#top, (@x.md).\n",
        "---\napplyTo: [*.a, \"*.b\"]\nalwaysApply: false\n---\n@AGENTS.md\nMail a@b.c or `@no.md`.\n\n```\n@also/no.md\n```\n",
    ];
    let read = |text: &str| (Guidance::read(text), imports(text).into_iter().map(str::to_owned).collect::<Vec<_>>());
    Fuzzer { name: "guidance", samples: &samples, pieces: MARKUP, cases: 1500 }.run(
        read,
        |text, (guidance, imported)| {
            assert!(text.contains(&guidance.body) && !guidance.description.contains('\n'));
            assert!(guidance.globs.iter().all(|glob| !glob.is_empty()));
            assert!(imported.iter().all(|path| text.contains(&format!("@{path}")) && !path.contains([' ', '\n'])));
            let fenced = format!("~~~~~~~~\n{}\n~~~~~~~~\n", text.replace('~', ""));
            assert_eq!(imports(&fenced), [""; 0]);
            true
        },
    );
}

#[test]
fn fuzz_mentions_and_sections() {
    let samples = [
        "## Money\n\n`Cart::total(tax)` in `src/new.rs:12` calls _round_half (see pay/sum.py). Never edit:\n\n- a/d.rs\n",
        "Read [`a.md`](../a.md#top), e.g. with `sh ./ci/all -q`.\n\n```sh\npython tools/x.py\n```\n\n| a/b.go | c_d |\n|-|-|\n",
    ];
    let read = |text: &str| (mentions(text), Document::markdown(text));
    Fuzzer { name: "mentions", samples: &samples, pieces: MARKUP, cases: 1000 }.run(read, |text, (found, document)| {
        for mention in &found {
            assert!(mention.line as usize <= text.split('\n').count());
            let is_plain = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
            match &mention.named {
                Named::Path { path, .. } => assert!(is_plain(path) && !path.starts_with('/')),
                Named::Symbol(name) => assert!(is_plain(name)),
            }
        }
        let kept: String = document.unwrap().sections.into_iter().map(|section| section.text).collect();
        assert!(!text.contains("\n\n`Cart::total") || text.contains("---") || kept.contains("Cart::total"), "{kept:?}");
        !found.is_empty()
    });
}

/// Each of these took time by the square of its length: hours at this size.
#[test]
fn long_repetitive_text_is_read_whole() {
    const REPEATS: usize = 30_000;
    assert_eq!(mentions(&"a_b ".repeat(REPEATS)).len(), REPEATS);
    let rules = "> ---\n> a\n>\n".repeat(REPEATS);
    assert_eq!((mentions(&rules).len(), Document::markdown(&rules).unwrap().sections.is_empty()), (0, false));
    assert_eq!(imports(&"`a` @b ".repeat(REPEATS)).len(), REPEATS);
    let successors = adr("md", &format!("# T\n\n## Status\n\n{}ADR 9\n", "Superseded by:\n\n".repeat(REPEATS / 10)));
    assert_eq!(successors.status, Status::Deprecated);
    let cited: String = (0..REPEATS).map(|number| format!("ADR {number} ")).collect();
    assert_eq!(Reference::all_in(&cited).len(), REPEATS);
}
