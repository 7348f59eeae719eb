//! Matches the queries under `grammars/` against a syntax tree.
//!
//! They are written in tree-sitter's language, but its own engine takes longer to compile one than a hook may take in
//! all, and then costs half as much as the parse. The tests hold this one to its answers.

mod list;
mod read;
#[cfg(test)]
mod tests;

use tree_sitter::{Language, Node};

use list::List;
pub(crate) use list::Place;

type Kind = u16;
type Field = u16;

pub(crate) struct Query {
    patterns: Vec<Pattern>,
    pub capture_names: Vec<String>,
    /// What the patterns ask of the nodes of each kind. An error has none.
    kinds: Vec<Asked>,
}

struct Pattern {
    root: Step,
    /// Each a capture, with the texts of which it must have one.
    tests: Vec<(usize, Vec<String>)>,
}

/// What one node must be like.
struct Step {
    field: Option<Field>,
    /// No named node may stand before it in its parent.
    is_first: bool,
    shape: Shape,
    captures: Vec<usize>,
}

enum Shape {
    /// Without a kind, any named node. `children` must come in this order, with any others between them.
    Node {
        kind: Option<Kind>,
        lacks: Vec<Field>,
        children: Vec<Step>,
    },
    OneOf(Vec<Step>),
}

#[derive(Clone, Default)]
struct Asked {
    /// Whether the fields of its children matter.
    fields: bool,
    /// The patterns that start with it.
    patterns: Vec<usize>,
}

/// Each capture's number in `capture_names`, with its node.
pub(crate) type Captures<'a> = Vec<(usize, Place<'a>)>;

type Then<'f, 'a> = &'f mut dyn FnMut(&mut Captures<'a>);

impl Query {
    pub fn new(grammar: &Language, source: &str) -> Result<Self, String> {
        let (patterns, capture_names) = read::patterns(grammar, source)?;
        let mut kinds = vec![Asked::default(); grammar.node_kind_count()];
        for (number, pattern) in patterns.iter().enumerate() {
            let Shape::Node { kind: Some(kind), .. } = pattern.root.shape else {
                return Err(format!("pattern {number} must start with one kind of node"));
            };
            kinds[usize::from(kind)].patterns.push(number);
            pattern.root.note_fields(&mut kinds);
        }
        Ok(Self { patterns, capture_names, kinds })
    }

    pub fn list<'tree>(&self, root: Node<'tree>) -> List<'tree> {
        List::of(root, |kind| self.asked(kind).is_some_and(|asked| asked.fields))
    }

    /// Gives `visit` each way in which a pattern matches, with the pattern's number.
    pub fn matches<'a>(&self, list: &'a List<'_>, text: &str, mut visit: impl FnMut(usize, &Captures<'a>)) {
        let mut captures = Vec::new();
        for place in list.places() {
            for &number in self.asked(place.kind_id()).map_or(&[][..], |asked| &asked.patterns) {
                let Pattern { root, tests } = &self.patterns[number];
                root.fit(place, &mut captures, &mut |captures| {
                    let passes = |(tested, texts): &(usize, Vec<String>)| {
                        let mut nodes = captures.iter().filter(|(capture, _)| capture == tested);
                        nodes.all(|(_, node)| texts.iter().any(|it| text.get(node.byte_range()) == Some(it)))
                    };
                    if tests.iter().all(passes) {
                        visit(number, captures);
                    }
                });
            }
        }
    }

    fn asked(&self, kind: Kind) -> Option<&Asked> {
        self.kinds.get(usize::from(kind))
    }
}

impl Step {
    fn note_fields(&self, kinds: &mut [Asked]) {
        let (Shape::Node { children: steps, .. } | Shape::OneOf(steps)) = &self.shape;
        if let Shape::Node { kind: Some(kind), .. } = self.shape {
            kinds[usize::from(kind)].fields |= steps.iter().any(|step| step.field.is_some());
        }
        steps.iter().for_each(|step| step.note_fields(kinds));
    }

    /// Calls `then` once for each way in which the node fits.
    fn fit<'a>(&self, node: Place<'a>, captures: &mut Captures<'a>, then: Then<'_, 'a>) {
        if self.field.is_some_and(|wanted| node.field() != Some(wanted)) {
            return;
        }
        let before = captures.len();
        captures.extend(self.captures.iter().map(|capture| (*capture, node)));
        match &self.shape {
            Shape::OneOf(steps) => steps.iter().for_each(|step| step.fit(node, captures, then)),
            Shape::Node { kind, lacks, children } => {
                if kind.map_or_else(|| node.is_named() && !node.is_error(), |kind| kind == node.kind_id())
                    && lacks.iter().all(|field| node.child_by_field_id(*field).is_none())
                {
                    fit_in_order(children, node.first_child(), captures, then);
                }
            }
        }
        captures.truncate(before);
    }
}

/// As `Step::fit`, for a node and the siblings after it.
fn fit_in_order<'a>(steps: &[Step], mut next: Option<Place<'a>>, captures: &mut Captures<'a>, then: Then<'_, 'a>) {
    let Some((step, later)) = steps.split_first() else { return then(captures) };
    while let Some(node) = next {
        next = node.next_sibling();
        step.fit(node, captures, &mut |captures| fit_in_order(later, next, captures, then));
        if step.is_first && node.is_named() {
            return;
        }
    }
}
