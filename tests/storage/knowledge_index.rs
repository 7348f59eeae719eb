//! The knowledge index follows the files through random changes, and a person is told why a file is not served.

use std::{collections::BTreeMap, fs};

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use serde_json::Value;

use crate::harness::{Checkout, column, field};

const WORDS: [&str; 5] = ["walrus", "falcon", "otter", "heron", "badger"];
const STEPS: usize = 32;

#[derive(Clone, Debug)]
struct Note {
    path: String,
    text: String,
}

/// The plain model: the notes of the checked-out branch, and those of the other one, by id.
struct Team {
    shop: Checkout,
    chance: TestRng,
    notes: BTreeMap<String, Note>,
    other: BTreeMap<String, Note>,
    /// Every id that there has been, in an order that does not depend on the random ones.
    ids: Vec<String>,
}

impl Team {
    fn below(&mut self, count: usize) -> usize {
        self.chance.next_u32() as usize % count
    }

    fn change(&mut self, step: usize) {
        let text = format!("Note {step:03} is on the {} and the {}.", WORDS[self.below(5)], WORDS[self.below(5)]);
        let living: Vec<String> = self.ids.iter().filter(|id| self.notes.contains_key(*id)).cloned().collect();
        let (action, pick) = (self.below(if living.is_empty() { 3 } else { 9 }), self.below(living.len().max(1)));
        let (shop, id) = (self.shop.clone(), living.get(pick).cloned().unwrap_or_default());
        let at_revision =
            |line: &[&str]| shop.ask(&[line, &["--revision", field(&shop.ask(&["read", &id]), "revision")]].concat());
        match action {
            0 | 1 => {
                let made = shop.ask(&["remember", &text]);
                self.add(field(&made, "id"), field(&made, "path"), text);
            }
            2 => {
                let (id, path) = (format!("hand{step}"), format!(".tacit/memories/facts/by-hand-{step}.md"));
                shop.write(&path, format!("---\ntype: fact\nid: {id}\n---\n{text}\n"));
                self.add(&id, &path, text);
            }
            3 => {
                at_revision(&["memory", "edit", &id, &text]);
                self.notes.get_mut(&id).unwrap().text = text;
            }
            4 => {
                let note = self.notes.get_mut(&id).unwrap();
                let [old, new] = [&note.text, &text].map(|text| text.trim_end_matches('.'));
                shop.write(&note.path, shop.read(&note.path).replace(old, new));
                note.text = text;
            }
            5 if pick % 2 == 0 => {
                at_revision(&["memory", "forget", &id]);
                self.notes.remove(&id);
            }
            5 => fs::remove_file(shop.root.join(self.notes.remove(&id).unwrap().path)).unwrap(),
            6 => {
                let (note, path) = (self.notes.get_mut(&id).unwrap(), format!(".tacit/memories/facts/moved-{step}.md"));
                fs::rename(shop.root.join(&note.path), shop.root.join(&path)).unwrap();
                note.path = path;
            }
            _ => {
                shop.commit("Notes");
                if action == 7 {
                    // Both branches now share these notes, and go on to differ in them.
                    shop.git(&["checkout", "-q", "-B", "spare", "HEAD"]);
                    shop.git(&["branch", "-f", "main"]);
                    shop.git(&["checkout", "-q", "main"]);
                    self.other = self.notes.clone();
                } else {
                    shop.git(&["checkout", "-q", "-"]);
                    std::mem::swap(&mut self.notes, &mut self.other);
                }
            }
        }
    }

    fn add(&mut self, id: &str, path: &str, text: String) {
        self.ids.push(id.to_owned());
        self.notes.insert(id.to_owned(), Note { path: path.to_owned(), text });
    }

    fn check(&mut self, step: usize) {
        let (word, pick) = (WORDS[self.below(5)], self.below(self.ids.len()));
        let fresh = self.shop.with("TACIT_CACHE", self.shop.scratch(&format!("fresh-{step}")).to_str().unwrap());
        let both = |line: &[&str]| {
            let answer = self.shop.attempt(line, "");
            assert_eq!(answer, fresh.attempt(line, ""), "step {step}: {line:?}");
            answer
        };
        let shown = |answer: &Value| {
            let rows = column(answer, "id").into_iter().zip(column(answer, "path")).zip(column(answer, "abstract"));
            let mut rows: Vec<String> = rows.map(|((id, path), text)| format!("{id} {path} {text}")).collect();
            rows.sort();
            rows
        };
        let expected = |word: &str| {
            let notes = self.notes.iter().filter(|(_, note)| note.text.contains(word));
            let mut rows: Vec<String> = notes.map(|(id, Note { path, text })| format!("{id} {path} {text}")).collect();
            rows.sort();
            rows
        };
        assert_eq!(shown(&both(&["list", "memories/facts"])), expected(""), "step {step}");
        assert_eq!(shown(&both(&["search", "--in", "memories", "--limit", "99", word])), expected(word), "step {step}");
        let read = both(&["read", &self.ids[pick]]);
        assert_eq!(
            read["text"].as_str(),
            self.notes.get(&self.ids[pick]).map(|note| note.text.as_str()),
            "step {step}"
        );
    }
}

#[test]
fn answers_equal_those_of_a_fresh_index_and_of_a_plain_model() {
    let seed: u8 = std::env::var("TACIT_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let shop = Checkout::lexical(&[]);
    shop.git(&["checkout", "-qb", "spare"]);
    let chance = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut team = Team { shop, chance, notes: BTreeMap::new(), other: BTreeMap::new(), ids: Vec::new() };
    for step in 0..STEPS {
        team.change(step);
        // Some changes meet the index one at a time, and some pile up.
        if team.below(3) == 0 || step + 1 == STEPS {
            team.check(step);
        }
    }
}

#[test]
fn only_a_person_is_told_why_a_record_is_withheld() {
    let conflict = "<<<<<<< HEAD\nUse cents.\n=======\nUse floats.\n>>>>>>> side\n";
    let shop = Checkout::lexical(&[
        (".tacit/memories/facts/money~abc.md", conflict),
        (".tacit/memories/facts/named-by-hand.md", &format!("---\nid: def\n---\n{conflict}")),
        (".tacit/contexts/releases.md", conflict),
        (".tacit/memories/facts/one.md", "---\nid: twin\n---\nOne.\n"),
        (".tacit/memories/facts/two.md", "---\nid: twin\n---\nTwo.\n"),
    ]);
    for (line, words) in [
        (&["read", "abc"][..], "money~abc.md:1: has an unresolved merge conflict"),
        (&["memory", "edit", "memories/facts/money~abc", "Mills.", "--revision", "0"], "merge conflict"),
        (&["read", "def"], "named-by-hand.md:4"),
        (&["read", "contexts/releases"], "merge conflict"),
        (&["context", "append", "releases", "More."], "merge conflict"),
        (&["read", "twin"], "two.md"),
    ] {
        assert!(field(&shop.refused("not-found", line), "message").contains(words), "{line:?}");
        assert!(field(&shop.as_agent().refused("not-found", line), "message").starts_with("nothing is at"));
    }
    assert_eq!(shop.refused("not-found", &["read", "xyz"])["message"], "nothing is at xyz");
}
