//! Record files: reading, editing, and joining reviews after a merge.

use tacit_fuzz::Fuzzer;
use tacit_model::RelPath;
use tacit_store::{RecordFile, anchor_value, join_reviews, review_value, signature_value, source_value};
use tacit_text::{FrontMatter, Value, decode};

const SAMPLES: [&str; 5] = [
    "---\ntype: decision\nid: 7k2m9xq4vb\ntitle: Amounts are cents\ntags: [billing, \"a b\"]\n# ours\n\
     status: stable   # or draft\ngenerated: { by: \"human:ana\", at: 2026-03-01T09:00:00Z }\nanchors:\n\
     \x20 - { path: src/a.rs, symbol: Invoice.total, fingerprint: \"1:9f2c\", commit: 4e291010 }\n\
     reviews:\n  - { action: approve, by: \"human:b\", at: 2026-03-02T09:00:00Z, reason: Read it, of: ab12 }\n\
     ---\nFloats lost a cent.\n",
    "---\nTitle: Fix: the queue\nDate: 14 March 2026\nAuthor: Ana\nAnchors: src\\a.rs#A::b\nglobs: *.ts\ntags:\n\t- a\n\
     pinned: yes\n---\n# One queue\n\nFor all.\n",
    "---\nstatus: &s draft\nwas: *s\ndescription: |\n  Two lines\n  of text.\nteam:\n  lead: ana # since May\n  size: 3\n\
     sources:\n- resource: https://example.com/a\n  quote: 'It''s so'\nanchors:\n- src/b.py:3-9\n- samples/c#/\n...\nText\n",
    "---\n{ id: x1, title: Flow, \"og:image\": a.png, stale_after: 2027-01-01 }\n---\n---\nid: body\n---\n",
    "A plain note.\n\n---\n\nWith a rule.\n",
];
const PIECES: &str = "---\n¦...\n¦--- ¦: ¦- ¦  - ¦? ¦ # note¦# note\n¦|¦>-¦&a ¦*a¦<<: ¦!!str ¦%YAML 1.2\n¦{¦}¦[¦]¦, ¦~¦null\
    ¦title: t\n¦status: draft\n¦tags: [x]\n¦reviews:\n¦reviews: []\n¦pinned: true\n¦\\u00¦<<<<<<< a\n¦=======\n";

fn path() -> RelPath {
    "memories/facts/a.md".parse().unwrap()
}

fn read(text: &str) -> FrontMatter {
    FrontMatter::parse(&decode(text.as_bytes()))
}

fn others(file: &FrontMatter, key: &str) -> Vec<(String, Value)> {
    let is_other = |name: &str| name.to_ascii_lowercase().replace(['-', '_', ' '], "") != key;
    file.entries().iter().filter(|(name, _)| is_other(name)).cloned().collect()
}

#[test]
fn fuzz_an_edit_changes_its_key_and_nothing_else() {
    Fuzzer { name: "front matter", samples: &SAMPLES, pieces: PIECES, cases: 1000 }.run(read, |text, file| {
        if !file.faults.is_empty() {
            return false;
        }
        let reread = |edited: &FrontMatter, key: &str| {
            let saved = edited.to_string();
            let again = read(&saved);
            assert_eq!(again.faults, [], "{saved:?}");
            assert_eq!((others(&again, key), &again.body), (others(&file, key), &file.body), "{saved:?}");
            again
        };
        assert_eq!(reread(&file, "").entries(), file.entries());

        let (mut set, mut appended, mut removed) = (file.clone(), file.clone(), file.clone());
        let any_text = Value::text(&text[text.ceil_char_boundary(text.len().saturating_sub(40))..]);
        set.set("status", any_text.clone());
        assert_eq!(reread(&set, "status").get("status"), Some(&any_text));
        let item = Value::map([("reason", Some(any_text))]);
        appended.append("reviews", item.clone());
        assert_eq!(reread(&appended, "reviews").items("reviews"), [file.items("reviews"), &[item]].concat());
        removed.remove("title");
        assert_eq!(reread(&removed, "title").get("title"), None);

        let comments = |file: &FrontMatter| file.to_string().matches("# ours").count();
        let is_comment = !format!("{:?}", file.entries()).contains("ours") && text.contains("\n# ours\n");
        assert!(!is_comment || [set, appended, removed].iter().all(|it| comments(it) > 0), "a comment was lost");
        true
    });
}

#[test]
fn fuzz_a_record_is_withheld_by_line_or_survives_being_written() {
    let parse = |text: &str| RecordFile::parse(&path(), &decode(text.as_bytes()));
    Fuzzer { name: "records", samples: &SAMPLES, pieces: PIECES, cases: 1500 }.run(parse, |text, parsed| {
        let is_in_file = |line: Option<u32>| line.is_none_or(|line| line as usize <= text.split(['\n', '\r']).count());
        let record = match parsed {
            Ok(file) => {
                assert!(file.warnings.iter().all(|warning| is_in_file(warning.line)));
                file.record
            }
            Err(flaw) => {
                assert!(is_in_file(flaw.line) && !flaw.message.is_empty());
                return false;
            }
        };
        assert!(!record.title.contains('\n'));
        let mut front = FrontMatter::with_body("Text");
        front.set("generated", signature_value(&record.generated));
        front.set("tags", Value::texts(&record.tags));
        front.set("anchors", Value::List(record.anchors.iter().map(anchor_value).collect()));
        front.set("sources", Value::List(record.sources.iter().map(source_value).collect()));
        record.reviews.iter().for_each(|review| front.append("reviews", review_value(review)));
        let again = parse(&front.to_string()).unwrap().record;
        assert_eq!(
            (&again.tags, &again.sources, &again.generated.by),
            (&record.tags, &record.sources, &record.generated.by)
        );
        assert_eq!(again.generated.at.map(|at| at.as_second()), record.generated.at.map(|at| at.as_second()));
        assert!(again.reviews.iter().map(|review| review.key()).eq(record.reviews.iter().map(|review| review.key())));
        let paths =
            |anchors: &[tacit_model::Anchor]| anchors.iter().map(|it| (it.path.clone(), it.lines)).collect::<Vec<_>>();
        assert_eq!(paths(&again.anchors), paths(&record.anchors));
        true
    });
}

#[test]
fn fuzz_joining_a_conflict_keeps_every_review() {
    let samples = [
        "---\nid: x\nreviews:\n  - { action: approve, by: \"human:a\" }\n<<<<<<< HEAD\n\
         \x20 - { action: approve, by: \"human:b\" }\n=======\n  - { action: dispute, by: \"human:c\" }\n>>>>>>> side\n\
         pinned: true\n---\nText\n\n---\n\nMore\n",
        "---\nid: x\n<<<<<<< HEAD\nreviews:\n  - { action: approve, by: \"human:b\" }\n||||||| base\n=======\nreviews:\n\
         \x20 - { action: dispute, by: \"human:c\" }\n>>>>>>> side\n---\nText\n",
    ];
    let join = |text: &str| join_reviews(&path(), &decode(text.as_bytes()));
    Fuzzer { name: "conflicts", samples: &samples, pieces: PIECES, cases: 2000 }.run(join, |text, joined| {
        let Some(joined) = joined else { return false };
        let record = RecordFile::parse(&path(), &joined).unwrap().record;
        let text = decode(text.as_bytes());
        assert!(joined.lines().all(|line| text.contains(line) && !line.starts_with("<<<<<<<")));
        let (ours, _) = text.split_once("|||||||").unwrap_or((&text, ""));
        for name in ["a", "b", "c"].into_iter().filter(|name| {
            let ending = format!(", by: \"human:{name}\" }}");
            ours.lines()
                .any(|line| ["approve", "dispute"].iter().any(|it| line == format!("  - {{ action: {it}{ending}")))
        }) {
            let is_kept = record.reviews.iter().any(|review| review.by.name() == Some(name));
            assert!(is_kept || record.body.contains(&format!("human:{name}")), "{name} is lost in {joined:?}");
        }
        assert_eq!(join(&joined), None);
        true
    });
}
