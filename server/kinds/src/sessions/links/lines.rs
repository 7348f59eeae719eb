//! Finds the lines of a file that hold what an edit wrote.

use std::collections::{BTreeSet, HashMap};

use crate::sessions::written::{BESIDE, digest, weight};

/// In its own file, a line that stands once needs only a word of its own.
const OWN_FILE_WEIGHT: usize = 2;

/// In another file: some two full lines, or one that is most of the edit. Less is written alike all over a project.
const MOVED_WEIGHT: usize = 60;
const MOVED_WHOLE_WEIGHT: usize = 20;

/// Any file may have the same lines that start so.
const IMPORTS: [&str; 8] = ["import ", "from ", "use ", "using ", "#include", "require ", "package ", "pub use "];

struct Line {
    number: u32,
    digest: u64,
    weight: usize,
    is_import: bool,
}

/// A file as it is today, without its lines of only marks.
pub(super) struct FileLines {
    lines: Vec<Line>,
    /// None for a line that stands more than once.
    places: HashMap<u64, Option<usize>>,
}

/// What a file holds of an edit.
#[derive(Default)]
pub(super) struct Held {
    /// Of the lines that the edit wrote.
    pub numbers: BTreeSet<u32>,
    /// The lines that could be nobody else's, with their weights.
    telling: Vec<(u64, usize)>,
    is_most_of_edit: bool,
}

impl FileLines {
    pub fn of(text: &str) -> Self {
        let line = |(number, text): (u32, &str)| {
            let is_import = IMPORTS.iter().any(|start| text.trim_start().starts_with(start));
            Some(Line { number, digest: digest(text)?, weight: weight(text), is_import })
        };
        let (lines, mut places): (Vec<Line>, _) = ((1..).zip(text.lines()).filter_map(line).collect(), HashMap::new());
        for (place, line) in lines.iter().enumerate() {
            places.entry(line.digest).and_modify(|known| *known = None).or_insert(Some(place));
        }
        Self { lines, places }
    }

    /// Of the lines whose numbers are `wanted`.
    pub fn digests(&self, wanted: impl Fn(u32) -> bool) -> Vec<u64> {
        self.lines.iter().filter(|line| wanted(line.number)).map(|line| line.digest).collect()
    }

    /// It starts from each line that stands once, and goes up and down for as long as the file follows the edit.
    pub fn holding(&self, edit: &[u64]) -> Held {
        let (mut held, mut is_met) = (Held::default(), vec![false; edit.len()]);
        for (at, marked) in edit.iter().enumerate() {
            let Some(&Some(place)) = self.places.get(&(marked & !BESIDE)) else { continue };
            let line = &self.lines[place];
            if line.weight < OWN_FILE_WEIGHT {
                continue;
            }
            held.telling.extend((!line.is_import).then_some((line.digest, line.weight)));
            if is_met[at] {
                continue;
            }
            let follows = |(at, place): &(usize, usize)| edit[*at] & !BESIDE == self.lines[*place].digest;
            let up = (0..at).rev().zip((0..place).rev()).take_while(follows);
            for (at, place) in up.chain((at..edit.len()).zip(place..self.lines.len()).take_while(follows)) {
                is_met[at] = true;
                held.numbers.extend((edit[at] & BESIDE == 0).then_some(self.lines[place].number));
            }
        }
        held.telling.sort_unstable();
        held.telling.dedup();
        held.is_most_of_edit = 2 * held.numbers.len() >= edit.iter().filter(|line| *line & BESIDE == 0).count();
        held
    }
}

impl Held {
    /// For an edit that was made in another file: whether enough of it is here, and no longer in `origin`.
    pub fn has_moved(&self, origin: &FileLines) -> bool {
        let left = self.telling.iter().filter(|(digest, _)| !origin.places.contains_key(digest));
        left.map(|(_, weight)| weight).sum::<usize>()
            >= if self.is_most_of_edit { MOVED_WHOLE_WEIGHT } else { MOVED_WEIGHT }
    }

    /// Spares reading the other file.
    pub fn may_have_moved(&self) -> bool {
        self.has_moved(&FileLines::of(""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sessions::written::Written;

    fn held(file: &str, old: &str, new: &str) -> Held {
        let written = Written::of("a.py".parse().unwrap(), old, new).unwrap();
        FileLines::of(file).holding(&written.digests().collect::<Vec<_>>())
    }

    #[test]
    fn an_edit_is_found_on_the_lines_that_it_changed() {
        let file = "def load(path):\n    return None\n\ndef parse(text):\n    check('text', 5);\n    return None\n";
        for (old, new, lines) in [
            ("", "def load(path):\n  return None", vec![1, 2]),
            ("check(1)", "check(\"text\",5)", vec![5]),
            ("check('text', 5)\nraise", "check('text', 5)\nreturn None", vec![6]),
            ("raise", "return None", vec![]),
            ("def parse(text):\n  pass", "def parse(text):\n  other(text)", vec![]),
        ] {
            assert_eq!(Vec::from_iter(held(file, old, new).numbers), lines, "{new}");
        }
    }

    #[test]
    fn a_move_is_followed_and_a_copy_or_a_common_line_is_not() {
        let line = "return min(2 ** attempt, GATEWAY_IDLE_SECONDS - 5)";
        let (empty, import) = (FileLines::of(""), "from collections.abc import MutableMapping, Sequence");
        assert!(held(line, "", line).has_moved(&empty));
        assert!(!held(line, "", line).has_moved(&FileLines::of(line)));
        assert!(!held(import, "", import).has_moved(&empty));
        let logger = "logger = logging.getLogger(__name__)";
        assert!(!held(logger, "", &format!("{logger}\nsend(mail)\nwait(turn)")).has_moved(&empty));
    }

    #[test]
    fn a_line_with_a_secret_has_no_digest() {
        let line = format!("TOKEN = 'ghp_{}'", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6");
        assert_eq!(Written::of("a.py".parse().unwrap(), "", &line), None);
    }
}
