//! A syntax tree as a list. tree-sitter finds a node's parent or sibling by searching down from the root.

use std::{ops::Deref, ptr};

use tree_sitter::Node;

use super::{Field, Kind};

/// A string with two quotes and a text. These are a quarter of a typical tree, and hold no code.
const PLAIN_STRING_NODES: usize = 4;

/// Each node before its children.
pub(crate) struct List<'tree>(Vec<Listed<'tree>>);

struct Listed<'tree> {
    node: Node<'tree>,
    kind: Kind,
    field: Option<Field>,
    /// These two are the node's own place where it has none.
    parent: u32,
    previous: u32,
    /// The place after its last descendant.
    end: u32,
}

/// A node that knows its neighbours.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a>(&'a [Listed<'a>], u32);

impl<'tree> List<'tree> {
    /// Fields are slow to find, so only the children of the kinds that `needs_fields` get theirs.
    pub(super) fn of(root: Node<'tree>, needs_fields: impl Fn(Kind) -> bool) -> Self {
        let (mut list, mut cursor) = (Vec::<Listed<'tree>>::with_capacity(root.descendant_count()), root.walk());
        let (mut parent, mut previous) = (0, None);
        // For each open node, how many children are still to come. The cursor is slow to find that there are none.
        let mut to_come = Vec::new();
        let strings = ["string", "string_literal"].map(|name| root.language().id_for_node_kind(name, true));
        loop {
            let (node, place) = (cursor.node(), list.len() as u32);
            let field = list.get(parent as usize).filter(|it| needs_fields(it.kind)).and_then(|_| cursor.field_id());
            let (kind, field) = (node.kind_id(), field.map(Field::from));
            list.push(Listed { node, kind, field, parent, previous: previous.unwrap_or(place), end: place + 1 });
            let is_plain_string = strings.contains(&kind) && node.descendant_count() <= PLAIN_STRING_NODES;
            if !is_plain_string && cursor.goto_first_child() {
                (parent, previous) = (place, None);
                to_come.push(node.child_count() - 1);
                continue;
            }
            previous = Some(place);
            while to_come.pop_if(|children| *children == 0).is_some() {
                cursor.goto_parent();
                list[parent as usize].end = list.len() as u32;
                (parent, previous) = (list[parent as usize].parent, Some(parent));
            }
            let Some(children) = to_come.last_mut() else { return Self(list) };
            *children -= 1;
            cursor.goto_next_sibling();
        }
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Place<'_>> {
        (0..self.0.len() as u32).map(|place| Place(&self.0, place))
    }
}

impl<'a> Place<'a> {
    fn listed(self) -> &'a Listed<'a> {
        &self.0[self.1 as usize]
    }

    fn other(self, place: u32) -> Option<Self> {
        (place != self.1).then_some(Self(self.0, place))
    }

    pub fn kind_id(self) -> Kind {
        self.listed().kind
    }

    pub(super) fn field(self) -> Option<Field> {
        self.listed().field
    }

    pub fn parent(self) -> Option<Self> {
        self.other(self.listed().parent)
    }

    pub fn first_child(self) -> Option<Self> {
        (self.1 + 1 < self.listed().end).then_some(Self(self.0, self.1 + 1))
    }

    pub fn prev_sibling(self) -> Option<Self> {
        self.other(self.listed().previous)
    }

    pub fn next_sibling(self) -> Option<Self> {
        let next = self.listed().end;
        (next < self.parent()?.listed().end).then_some(Self(self.0, next))
    }

    pub fn prev_named_sibling(self) -> Option<Self> {
        std::iter::successors(self.prev_sibling(), |it| it.prev_sibling()).find(|it| it.is_named())
    }

    pub fn next_named_sibling(self) -> Option<Self> {
        std::iter::successors(self.next_sibling(), |it| it.next_sibling()).find(|it| it.is_named())
    }

    /// The place of one of the node's children.
    pub fn of_child(self, child: Node<'_>) -> Option<Self> {
        std::iter::successors(self.first_child(), |it| it.next_sibling()).find(|it| it.id() == child.id())
    }
}

impl<'a> Deref for Place<'a> {
    type Target = Node<'a>;

    fn deref(&self) -> &Node<'a> {
        &self.listed().node
    }
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.listed(), other.listed())
    }
}
