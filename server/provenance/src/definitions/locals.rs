//! Tells a function's own variables and parameters from the definitions whose names they share.

use std::ops::Range;

use tacit_codemap::{locate::Code, tree_sitter::Node};

use super::receiver::is_name;

/// Each kind of node that gives a value a name, with the field that holds the name.
const BINDINGS: [(&str, &str); 19] = [
    ("assignment", "left"),
    ("for_statement", "left"),
    ("for_in_clause", "left"),
    ("for_in_statement", "left"),
    ("foreach_statement", "left"),
    ("range_clause", "left"),
    ("short_var_declaration", "left"),
    ("as_pattern", "alias"),
    ("named_expression", "name"),
    ("variable_declarator", "name"),
    ("var_spec", "name"),
    ("enhanced_for_statement", "name"),
    ("let_declaration", "pattern"),
    ("let_condition", "pattern"),
    ("for_expression", "pattern"),
    ("for", "pattern"),
    ("arrow_function", "parameter"),
    ("init_declarator", "declarator"),
    ("declaration", "declarator"),
];
/// The fields of a parameter or a pattern that use a name, and bind none.
const USING_FIELDS: [&str; 5] = ["type", "value", "default_value", "right", "key"];
/// In these languages a call means a method, even where a variable has its name.
const CALLS_APART: [&str; 4] = ["java", "ruby", "php", "csharp"];

fn is_field(parent: Node, field: &str, child: Node) -> bool {
    parent.children_by_field_name(field, &mut parent.walk()).any(|other| other == child)
}

/// The parameter or statement that makes a variable of this name, if one does.
fn binding_of(mut name: Node<'_>) -> Option<Node<'_>> {
    loop {
        let parent = name.parent()?;
        let kind = parent.kind();
        if BINDINGS.iter().any(|(binder, field)| *binder == kind && is_field(parent, field, name)) {
            // A loop's variable is there from its head on, and a comprehension's in all of it.
            return Some(if parent.child_by_field_name("body").is_some() { name } else { parent });
        }
        if USING_FIELDS.iter().any(|field| is_field(parent, field, name)) {
            return None;
        }
        if kind.contains("parameter") {
            return Some(name);
        }
        let is_list = matches!(kind, "expression_list" | "left_assignment_list" | "pointer_declarator");
        name = Some(parent).filter(|_| is_list || kind.contains("pattern"))?;
    }
}

/// Whether the name at `range` is a variable, or only labels an argument.
pub(super) fn is_local(code: &Code, range: &Range<usize>) -> bool {
    let (text, symbols) = (code.file.text(), code.file.symbols());
    let node_at = |at: usize| code.file.tree()?.root_node().descendant_for_byte_range(at, at + range.len());
    let is_label =
        |node: Node| node.parent().is_some_and(|it| it.kind() == "keyword_argument" && is_field(it, "name", node));
    let (name, is_called) = (&text[range.clone()], text[range.end..].starts_with('('));
    if node_at(range.start).is_some_and(is_label) {
        return true;
    }
    let function = symbols.iter().find(|it| it.kind.is_callable() && it.bytes.contains(&range.start));
    let Some(Range { start, end }) = function.map(|it| it.bytes.clone()) else { return false };
    if is_called && code.file.language().is_some_and(|language| CALLS_APART.contains(&language.id)) {
        return false;
    }
    let places = text[start..end].match_indices(name).map(|(at, _)| start + at);
    let places = places.filter(|at| !text[..*at].ends_with(is_name) && !text[at + name.len()..].starts_with(is_name));
    let names: Vec<Node> = places.filter_map(node_at).collect();
    let binds = |node: &Node| {
        let at = node.start_byte();
        let inner = symbols.iter().rfind(|it| it.kind.is_callable() && it.bytes.contains(&at));
        // A local function is a definition in its own right.
        let is_symbol = symbols.iter().any(|it| it.name_bytes.start == at);
        // In `let total = total(items)` the call is not yet the variable.
        let is_in_force = binding_of(*node).is_some_and(|binding| {
            let comprehension = binding.parent().filter(|_| binding.kind() == "for_in_clause");
            let is_after = at == range.start || binding.end_byte() <= range.start;
            comprehension.map_or(is_after, |it| it.byte_range().contains(&range.start))
        });
        is_in_force && !is_symbol && inner.is_some_and(|inner| inner.bytes.contains(&range.start))
    };
    names.iter().any(binds) && !names.iter().any(|node| node.parent().is_some_and(|it| it.kind() == "global_statement"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each `total` in turn: `v` for a variable, and `-` for anything else.
    fn read(path: &str, text: &str) -> String {
        let code = Code::new(&path.parse().unwrap(), text);
        text.match_indices("total").map(|(at, _)| if is_local(&code, &(at..at + 5)) { 'v' } else { '-' }).collect()
    }

    #[test]
    fn a_variable_hides_a_function_only_where_the_language_says_so() {
        for (path, text, expected) in [
            ("a.py", "def f():\n    total = 1\n    return total\ndef g():\n    return total()\n", "vv-"),
            ("a.py", "def f(total: int):\n    return total\n", "vv"),
            ("a.py", "def f(n=total):\n    return g(total=2), total\n", "-v-"),
            ("a.py", "def f(a):\n    for n, total in a:\n        print(total)\n", "vv"),
            ("a.py", "def f(a):\n    return [total for total in a]\n", "vv"),
            ("a.py", "def f():\n    global total\n    total = 1\n", "--"),
            ("a.rs", "fn f() -> u8 { let total = total(); total }", "v-v"),
            ("a.rs", "fn f(total: u8) -> u8 { total }", "vv"),
            ("a.ts", "function f(a: A) { const { total } = a; return total; }", "vv"),
            ("a.js", "function f(a) { total = 2; return a.map(total => total + 1); }", "-vv"),
            ("a.go", "package a\nfunc f() int { total, _ := g(); return total }", "vv"),
            ("A.java", "class A { int f() { int total = 1; return total + total(); } }", "vv-"),
            ("a.c", "int f(void) { int *total = 0; return *total; }", "vv"),
            ("a.rb", "def f\n  total = 1\n  total + total(2)\nend\n", "vv-"),
        ] {
            assert_eq!(read(path, text), expected, "{text}");
        }
    }
}
