//! Reads the part of tree-sitter's query language that `grammars/README.md` lists, and refuses the rest.

use tree_sitter::Language;

use super::{Field, Kind, Pattern, Shape, Step};

struct Reader<'a> {
    grammar: &'a Language,
    words: &'a [&'a str],
    capture_names: Vec<String>,
    /// Of the pattern that is being read.
    tests: Vec<(usize, Vec<String>)>,
}

/// With the names of their captures.
pub(super) fn patterns(grammar: &Language, source: &str) -> Result<(Vec<Pattern>, Vec<String>), String> {
    let lines = source.lines().filter(|line| !line.starts_with(';'));
    let spaced = "()[]".chars().fold(Vec::from_iter(lines).join(" "), |text, it| text.replace(it, &format!(" {it} ")));
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let mut reader = Reader { grammar, words: &words, capture_names: Vec::new(), tests: Vec::new() };
    let mut patterns = Vec::new();
    while !reader.words.is_empty() {
        let root = reader.step(false).map_err(|cause| format!("pattern {}: {cause}", patterns.len()))?;
        patterns.push(Pattern { root, tests: std::mem::take(&mut reader.tests) });
    }
    Ok((patterns, reader.capture_names))
}

impl<'a> Reader<'a> {
    /// What `inside` finds in the next word, which is then taken.
    fn take(&mut self, inside: impl Fn(&'a str) -> Option<&'a str>) -> Option<&'a str> {
        let found = inside(self.words.first()?)?;
        self.words = &self.words[1..];
        Some(found)
    }

    fn takes(&mut self, wanted: &str) -> bool {
        self.take(|word| (word == wanted).then_some(word)).is_some()
    }

    fn quoted(&mut self) -> Option<&'a str> {
        self.take(|word| word.strip_prefix('"')?.strip_suffix('"'))
    }

    fn capture(&mut self) -> Option<usize> {
        let name = self.take(|word| word.strip_prefix('@'))?;
        let known = self.capture_names.iter().position(|known| known == name);
        self.capture_names.extend(known.is_none().then(|| name.to_owned()));
        Some(known.unwrap_or(self.capture_names.len() - 1))
    }

    fn field(&self, name: &str) -> Result<Field, String> {
        self.grammar.field_id_for_name(name).map(Field::from).ok_or_else(|| format!("there is no field {name}"))
    }

    fn kind(&self, name: &str, is_named: bool) -> Result<Kind, String> {
        let kind = self.grammar.id_for_node_kind(name, is_named);
        let is_shown =
            (1..self.grammar.node_kind_count()).contains(&kind.into()) && self.grammar.node_kind_is_visible(kind);
        is_shown.then_some(kind).ok_or_else(|| format!("no tree has a node {name}"))
    }

    fn step(&mut self, may_have_field: bool) -> Result<Step, String> {
        let field = self.take(|word| word.strip_suffix(':').filter(|_| may_have_field));
        let field = field.map(|name| self.field(name)).transpose()?;
        let shape = if let Some(keyword) = self.quoted() {
            Shape::Node { kind: Some(self.kind(keyword, false)?), lacks: Vec::new(), children: Vec::new() }
        } else if self.takes("[") {
            let mut steps = Vec::new();
            while !self.takes("]") {
                steps.push(self.step(false)?);
            }
            Shape::OneOf(steps)
        } else if self.takes("(") {
            self.node()?
        } else {
            return Err(format!("{} is not supported there", self.words.first().unwrap_or(&"the end")));
        };
        Ok(Step { field, is_first: false, shape, captures: std::iter::from_fn(|| self.capture()).collect() })
    }

    fn node(&mut self) -> Result<Shape, String> {
        let kind = self.take(Some).filter(|name| *name != "_").map(|name| self.kind(name, true)).transpose()?;
        let (mut lacks, mut children) = (Vec::new(), Vec::new());
        while !self.takes(")") {
            if let Some(name) = self.take(|word| word.strip_prefix('!')) {
                lacks.push(self.field(name)?);
            } else if let ["(", "#eq?" | "#any-of?", rest @ ..] = self.words {
                self.words = rest;
                let (capture, texts) =
                    (self.capture(), std::iter::from_fn(|| self.quoted()).map(str::to_owned).collect());
                let capture = capture.filter(|_| self.takes(")")).ok_or("a predicate takes a capture and texts")?;
                self.tests.push((capture, texts));
            } else {
                let is_first = children.is_empty() && self.takes(".");
                children.push(Step { is_first, ..self.step(kind.is_some())? });
            }
        }
        Ok(Shape::Node { kind, lacks, children })
    }
}
