//! Generations, crashes, damage and unwritable caches.

use std::fs;

use tacit_disk::Stamp;
use tacit_model::{Code, Digest, Lines, RelPath};

use super::*;

fn path(text: &str) -> RelPath {
    text.parse().unwrap()
}

/// A file of one chunk that defines its first word and uses the others.
fn put(update: &Update<'_>, name: &str, text: &str) {
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    let (lines, signature) = (Lines { first: 1, last: 1 }, text.to_owned());
    let symbol = CodeSymbol {
        name: first.into(),
        kind: "function".into(),
        lines,
        line: 1,
        signature,
        local: false,
        data: false,
        offsets: None,
    };
    let chunks = vec![SourceChunk { text, line: 1, symbol: Some(first) }];
    let (language, references) = (Some("Python"), rest.split(' ').collect());
    let source = Source { text, language, symbols: vec![symbol], chunks, references, summary: String::new() };
    update.put(&path(name), Stamp(1), Digest::of(text), source).unwrap();
}

fn write(index: &CodeIndex, files: &[(&str, &str)]) {
    let update = index.update(Duration::ZERO).unwrap();
    files.iter().for_each(|(name, text)| put(&update, name, text));
    update.commit().unwrap();
}

fn found(index: &CodeIndex, text: &str) -> Vec<String> {
    let query = CodeQuery {
        text,
        vector: None,
        fresh: &[],
        within: &RelPath::default(),
        only: |_| true,
        in_play: &[],
        limit: 10,
    };
    let snapshot = index.snapshot().unwrap().unwrap();
    snapshot.search(query, None).unwrap().iter().map(|hit| hit.file.path.to_string()).collect()
}

#[test]
fn names_words_and_uses_are_looked_up() {
    let cache = tempfile::tempdir().unwrap();
    let index = CodeIndex::open(cache.path()).unwrap();
    write(&index, &[("a", "Invoice.total addTax"), ("b", "addTax"), ("c", "Total tax")]);
    let snapshot = index.snapshot().unwrap().unwrap();
    let paths = |files: Vec<&CodeFile>| files.iter().map(|file| file.path.as_str()).collect::<String>();
    assert_eq!(paths(snapshot.symbols_named("total").unwrap().iter().map(|it| it.file).collect()), "a");
    assert!(snapshot.symbols_named("Order::total").unwrap().is_empty());
    assert_eq!(paths(snapshot.files_using("addTax").unwrap()), "a");
    assert_eq!(found(&index, "addTax"), ["b", "a", "c"]);
}

#[test]
fn readers_keep_the_last_generation_until_a_commit_and_after_a_kill() {
    let cache = tempfile::tempdir().unwrap();
    let (writer, reader) = (CodeIndex::open(cache.path()).unwrap(), CodeIndex::open(cache.path()).unwrap());
    write(&writer, &[("a", "walrus")]);
    let update = writer.update(Duration::ZERO).unwrap();
    put(&update, "a", &"falcon ".repeat(50_000));
    assert_eq!(reader.update(Duration::ZERO).err().unwrap().code, Code::Busy);
    assert_eq!((found(&reader, "walrus").len(), found(&reader, "falcon").len()), (1, 0));
    drop(update);
    write(&writer, &[("b", "zebra")]);
    assert_eq!(found(&reader, "walrus falcon zebra"), ["a", "b"]);
    assert!(reader.snapshot().unwrap().unwrap().symbols_named("falcon").unwrap().is_empty());
}

#[test]
fn losing_either_half_starts_afresh() {
    for lost in ["files.sqlite", "words/meta.json"] {
        let cache = tempfile::tempdir().unwrap();
        write(&CodeIndex::open(cache.path()).unwrap(), &[("a", "walrus")]);
        fs::write(cache.path().join(FOLDER).join(lost), "garbled").unwrap();
        let index = CodeIndex::open(cache.path()).unwrap();
        assert!(index.snapshot().unwrap().is_none());
        write(&index, &[("b", "walrus")]);
        assert_eq!(found(&index, "walrus"), ["b"]);
    }
}

#[test]
fn work_in_memory_builds_on_the_cache_and_leaves_it_alone() {
    let cache = tempfile::tempdir().unwrap();
    let index = CodeIndex::open(cache.path()).unwrap();
    write(&index, &[("a", "walrus"), ("b", "walrus")]);
    index.work_in_memory().unwrap();
    write(&index, &[("b", "falcon"), ("c", "walrus")]);
    assert_eq!(found(&index, "walrus"), ["a", "c"]);
    assert_eq!(found(&CodeIndex::open(cache.path()).unwrap(), "walrus"), ["a", "b"]);
}

#[test]
fn files_are_embedded_before_chunks_and_the_bit_index_respects_a_folder() {
    let cache = tempfile::tempdir().unwrap();
    let index = CodeIndex::open(cache.path()).unwrap();
    let update = index.update(Duration::ZERO).unwrap();
    for name in ["x/a", "y/b"] {
        let chunks = (1..=4100).map(|line| SourceChunk { text: "text", line, symbol: None }).collect();
        update.put(&path(name), Stamp(1), Digest::of(name), Source { chunks, ..Source::default() }).unwrap();
    }
    update.commit().unwrap();
    let (snapshot, mut vectors) = (index.snapshot().unwrap().unwrap(), index.vectors("test", 2).unwrap());
    let (have, keys) = vectors.missing(&snapshot).unwrap();
    assert_eq!((have, keys.iter().take(3).map(|key| key.ordinal()).collect::<Vec<_>>()), (0, vec![0, 0, 1]));
    let vector = |key: &Key| (*key, if key.ordinal() == 4000 { vec![1.0, 0.0] } else { vec![0.0, 1.0] });
    vectors.put(&snapshot, &keys.iter().map(vector).collect::<Vec<_>>()).unwrap();
    assert_eq!(vectors.missing(&snapshot).unwrap(), (8202, Vec::new()));
    for (within, expected) in [("", "x/a:4000 y/b:4000 "), ("y", "y/b:4000 ")] {
        let query = CodeQuery {
            text: "other",
            vector: Some(&[1.0, 0.0]),
            fresh: &[],
            within: &path(within),
            only: |_| true,
            in_play: &[],
            limit: 5,
        };
        let hits = snapshot.search(query, Some(&mut vectors)).unwrap();
        assert_eq!(hits.iter().map(|hit| format!("{}:{} ", hit.file.path, hit.line)).collect::<String>(), expected);
    }
}

#[test]
fn the_most_used_symbol_leads_unless_the_focus_is_elsewhere() {
    let cache = tempfile::tempdir().unwrap();
    let index = CodeIndex::open(cache.path()).unwrap();
    write(&index, &[("a", "Audit Ledger"), ("b", "Bill Money"), ("c", "Cart Money"), ("l", "Ledger"), ("m", "Money")]);
    let snapshot = index.snapshot().unwrap().unwrap();
    let top = |focus: &[RelPath]| {
        let ranked = snapshot.important(focus, &|| Ok(())).unwrap();
        ranked.into_iter().take(2).map(|it| it.symbol.name).collect::<Vec<_>>()
    };
    assert_eq!(top(&[]), ["Money", "Ledger"]);
    assert_eq!(top(&[path("a")]), ["Audit", "Ledger"]);
}
