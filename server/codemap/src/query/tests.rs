use std::{collections::BTreeSet, fs, ops::Range, path::Path};

use tacit_fuzz::Fuzzer;
use tree_sitter::{Node, Parser, QueryCursor, StreamingIterator};

use super::Query;
use crate::Language;

type Matches = BTreeSet<(usize, BTreeSet<(String, u16, usize, usize)>)>;

fn captured(name: &str, node: Node<'_>) -> (String, u16, usize, usize) {
    let Range { start, end } = node.byte_range();
    (name.to_owned(), node.kind_id(), start, end)
}

/// Gives our matches in a text and tree-sitter's.
fn both_engines(language: &Language) -> impl Fn(&str) -> (Matches, Matches) {
    let (grammar, source) = (language.grammar(), language.query());
    let (ours, theirs) = (Query::new(&grammar, &source).unwrap(), tree_sitter::Query::new(&grammar, &source).unwrap());
    move |text| {
        let mut parser = Parser::new();
        parser.set_language(&grammar).unwrap();
        let (tree, mut cursor) = (parser.parse(text, None).unwrap(), QueryCursor::new());
        let (mut found, mut expected) = (Matches::new(), Matches::new());
        ours.matches(&ours.list(tree.root_node()), text, |pattern, captures| {
            found.insert((
                pattern,
                captures.iter().map(|(n, node)| captured(&ours.capture_names[*n], **node)).collect(),
            ));
        });
        cursor.matches(&theirs, tree.root_node(), text.as_bytes()).for_each(|it| {
            let captures = it.captures().iter().map(|it| captured(theirs.capture_names()[it.index as usize], it.node));
            expected.insert((it.pattern_index, captures.collect()));
        });
        (found, expected)
    }
}

#[test]
fn fuzz_each_language_matches_as_with_tree_sitters_own_engine() {
    for language in Language::all() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../grammars").join(language.id);
        let mut files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
        let sample = fs::read_to_string(files.find(|path| path.file_stem().unwrap() == "sample").unwrap()).unwrap();
        let fuzzer =
            Fuzzer { name: language.id, samples: &[&sample], pieces: "{¦}¦(¦)¦,¦;¦/* a */¦# a\n¦=", cases: 60 };
        let both = both_engines(language);
        // Nothing is timed: tree-sitter's parsers have slow cases of their own.
        fuzzer.run(
            |_| (),
            |text, ()| {
                let (found, expected) = both(text);
                assert_eq!(Vec::from_iter(found.symmetric_difference(&expected)), Vec::<&_>::new());
                !found.is_empty()
            },
        );
    }
}

#[test]
fn what_the_matcher_lacks_is_refused_and_not_misread() {
    let grammar = Language::of(&"a.py".parse().unwrap()).unwrap().grammar();
    for (source, cause) in [
        ("(call (identifier)+ @name)", "+ is not supported there"),
        ("(call (identifier) . (argument_list))", ". is not supported there"),
        ("(call (_ function: (identifier)))", "function: is not supported there"),
        ("(call (identifier) @name (#match? @name \"a\"))", "no tree has a node #match?"),
        ("(call (expression) @name)", "no tree has a node expression"),
        ("(call title: (identifier))", "there is no field title"),
        ("(call (identifier)", "the end is not supported there"),
    ] {
        assert_eq!(Query::new(&grammar, source).err(), Some(format!("pattern 0: {cause}")));
    }
    assert!(Query::new(&grammar, "(_ (identifier))").is_err());
}
