//! Turns a syntax tree into tokens, leaving out what formatters add or take away.
//!
//! Node names decide what is kept, and never reach a token: a new release of a grammar may rename them.

use tacit_model::Lines;
use tree_sitter::Node;

use super::{CLOSE, OPEN, Token, literal};
use crate::tags::slice;

/// Nodes whose extent matters once parentheses are gone.
const OPERATORS: &str = "binary_expression binary_operator boolean_operator comparison_operator binary unary \
    unary_expression unary_operator unary_op_expression prefix_unary_expression not_operator pointer_expression \
    reference_expression update_expression conditional_expression conditional ternary_expression await await_expression \
    yield yield_expression lambda lambda_expression arrow_function closure_expression cast_expression type_cast_expression \
    as_expression satisfies_expression instanceof_expression is_pattern_expression type_assertion new_expression \
    assignment_expression augmented_assignment_expression named_expression sequence_expression comma_expression \
    range_expression range union_type intersection_type function_type conditional_type index_type_query type_query";
const TUPLES: [&str; 4] = ["tuple", "tuple_pattern", "expression_list", "pattern_list"];
const IMPORTS: &str = "use_declaration import_statement import_from_statement import_declaration preproc_include \
    using_directive namespace_use_declaration";
const BLOCKS: [&str; 3] = ["block", "statement_block", "compound_statement"];
const CONTROLS: &str = "if_statement else_clause for_statement for_in_statement enhanced_for_statement foreach_statement \
    for_range_loop while_statement do_statement closure_expression match_arm";
const NUMBERS: &str = "number integer float number_literal integer_literal float_literal int_literal real_literal";

fn is_in(kinds: &str, node: Node<'_>) -> bool {
    let kind = node.kind();
    node.is_named() && kinds.contains(kind) && kinds.split_ascii_whitespace().any(|listed| listed == kind)
}

/// A node with what the rules need to know of its place.
#[derive(Clone, Copy)]
struct Place<'tree> {
    node: Node<'tree>,
    /// The parent, looking through parentheses.
    outer: Node<'tree>,
    imported: bool,
}

/// The walk keeps its own stack, since generated code nests deeper than a thread's stack allows.
enum Step<'tree> {
    Visit(Place<'tree>),
    Emit(Token),
}

struct Reader<'a> {
    language: &'a str,
    text: &'a str,
}

pub(super) fn tokens(language: &str, root: Node<'_>, text: &str) -> Vec<Token> {
    let reader =
        Reader { language: if matches!(language, "typescript" | "tsx") { "javascript" } else { language }, text };
    let (mut tokens, mut steps) = (Vec::new(), vec![Step::Visit(Place { node: root, outer: root, imported: false })]);
    while let Some(step) = steps.pop() {
        match step {
            Step::Emit(token) => tokens.extend((!token.text.is_empty()).then_some(token)),
            Step::Visit(place) => steps.extend(reader.steps(place).into_iter().rev()),
        }
    }
    tokens
}

impl Place<'_> {
    fn token(self, text: impl Into<String>) -> Token {
        let (first, end) = (self.node.start_position().row as u32 + 1, self.node.end_position());
        let lines = Lines { first, last: (end.row as u32 + u32::from(end.column > 0)).max(first) };
        Token { text: text.into(), byte: self.node.start_byte(), lines, imported: self.imported }
    }

    /// `inner` between two tokens that stand at this node's first and last byte.
    fn around<'tree>(self, open: &str, inner: Vec<Step<'tree>>, close: &str) -> Vec<Step<'tree>> {
        let (mut open, mut close) = (self.token(open), self.token(close));
        (open.lines.last, close.lines.first) = (open.lines.first, close.lines.last);
        close.byte = self.node.end_byte().saturating_sub(1);
        [Step::Emit(open)].into_iter().chain(inner).chain([Step::Emit(close)]).collect()
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    // Without semicolons, JavaScript needs one before a line that starts with a bracket.
    let is_guard = |child: &Node<'_>| child.kind() == "empty_statement" && node.kind() == "statement_block";
    let is_code = |child: &Node<'_>| {
        !is_guard(child)
            && !child.kind().ends_with("comment")
            && child.kind() != "line_continuation"
            && !child.byte_range().is_empty()
    };
    node.children(&mut node.walk()).filter(is_code).collect()
}

impl<'a> Reader<'a> {
    fn source(&self, node: Node<'_>) -> &'a str {
        slice(self.text, node.byte_range())
    }

    fn steps<'tree>(&self, place: Place<'tree>) -> Vec<Step<'tree>> {
        if let Some(steps) = self.literal(place) {
            return steps;
        }
        let Place { node, outer, .. } = place;
        let imported =
            place.imported || is_in(IMPORTS, node) || node.kind() == "mod_item" && self.source(node).ends_with(';');
        let mut inner = children(node);
        let is_grouping = node.kind().starts_with("parenthesized_") && !node.kind().ends_with("declarator")
            || self.language == "python" && node.kind() == "tuple" && outer.kind() == "with_item"
            || self.language == "python"
                && node.kind() == "tuple_pattern"
                && !inner.iter().any(|child| child.kind() == ",");
        let nests = !is_grouping && self.nests(node, outer);
        if self.is_filler(node, outer, &inner) {
            return Vec::new();
        }
        if is_grouping || imported || self.has_optional_brackets(node, outer, &inner) {
            inner.retain(|child| !matches!(child.kind(), "(" | ")" | "{" | "}" | "do" | "end") || child.is_named());
        }
        let kept = (0..inner.len()).filter(|index| !self.is_optional(node, &inner, *index, is_grouping, imported));
        let outer = if is_grouping { outer } else { node };
        let steps = kept.map(|index| Step::Visit(Place { node: inner[index], outer, imported })).collect();
        if nests { place.around(OPEN, steps, CLOSE) } else { steps }
    }

    fn nests(&self, node: Node<'_>, outer: Node<'_>) -> bool {
        let operator = |node: Node<'_>| node.child_by_field_name("operator").map(|operator| self.source(operator));
        // `a && (b && c)` and `A | (B | C)` lose their parentheses.
        let continues = || {
            outer.kind() == node.kind()
                && (matches!(node.kind(), "union_type" | "intersection_type")
                    || matches!(operator(node), Some("&&" | "||" | "??" | "and" | "or"))
                        && operator(node) == operator(outer))
        };
        match (self.language, node.kind()) {
            ("python", kind) if kind == "block" || TUPLES.contains(&kind) => true,
            ("ruby", "block" | "do_block" | "argument_list" | "method_parameters") => true,
            _ => is_in(OPERATORS, node) && !continues(),
        }
    }

    /// Docstrings, and empty brackets that mean nothing.
    fn is_filler(&self, node: Node<'_>, outer: Node<'_>, inner: &[Node<'_>]) -> bool {
        match (self.language, node.kind(), inner) {
            ("python", "expression_statement", [only]) => matches!(only.kind(), "string" | "concatenated_string"),
            ("python", "argument_list", [_, _]) => outer.kind() == "class_definition",
            ("javascript", "arguments", [_, _]) => outer.kind() == "new_expression",
            ("javascript", "jsx_expression", [_, _]) | ("ruby", "method_parameters", [_, _]) => true,
            ("javascript", "jsx_expression", [_, only, _]) => matches!(self.source(*only), "' '" | "\" \""),
            _ => false,
        }
    }

    fn has_optional_brackets(&self, node: Node<'_>, outer: Node<'_>, inner: &[Node<'_>]) -> bool {
        match (self.language, node.kind()) {
            ("python", kind) => kind == "with_clause" || TUPLES.contains(&kind),
            ("ruby", kind) => matches!(kind, "block" | "do_block" | "argument_list" | "method_parameters"),
            ("javascript", "formal_parameters") => outer.kind() == "arrow_function",
            // In a macro nothing is parsed, yet rustfmt still puts braces round closures and arms.
            ("rust", "token_tree") => {
                let before = slice(self.text, 0..node.start_byte()).trim_end();
                before.ends_with('|') && self.source(node).starts_with('{')
                    || before.ends_with("=>") && self.source(node).starts_with('{')
            }
            (_, kind) => BLOCKS.contains(&kind) && inner.len() == 3 && is_in(CONTROLS, outer),
        }
    }

    /// Whether a child is a separator that a formatter may add or drop.
    fn is_optional(&self, node: Node<'_>, inner: &[Node<'_>], index: usize, is_grouping: bool, imported: bool) -> bool {
        let is_last = || inner.get(index + 1).is_none_or(|next| matches!(next.kind(), ")" | "]" | "}" | ">" | "|"));
        match (self.language, inner[index].kind(), node.kind()) {
            (_, ",", "object_type" | "interface_body" | "match_arm" | "token_tree") => true,
            // The comma makes a tuple of one.
            ("python" | "rust", ",", "tuple" | "tuple_expression" | "tuple_type" | "subscript")
            | ("python" | "rust", ",", "tuple_pattern" | "expression_list" | "pattern_list") => {
                is_last() && (is_grouping || inner.iter().filter(|child| child.kind() == ",").count() > 1)
            }
            (_, ",", _) => imported || is_last(),
            ("python" | "javascript" | "go" | "ruby", ";", parent) => !matches!(parent, "for_statement" | "for_clause"),
            ("rust", ";", "expression_statement") => {
                matches!(inner[0].kind(), "return_expression" | "break_expression" | "continue_expression")
            }
            (_, "|" | "&", "union_type" | "intersection_type" | "or_pattern") => index == 0,
            ("ruby", "then", _) => !inner[index].is_named(),
            _ => false,
        }
    }

    /// The tokens of a leaf, a number or a string.
    fn literal<'tree>(&self, place: Place<'tree>) -> Option<Vec<Step<'tree>>> {
        let (node, source) = (place.node, self.source(place.node));
        let one = |text: String| Some(vec![Step::Emit(place.token(text))]);
        match (self.language, node.kind()) {
            _ if !node.is_named() => one(source.trim().to_owned()),
            (_, "string" | "concatenated_string" | "encapsed_string" | "template_string") => Some(self.string(place)),
            ("c" | "cpp", "string_literal") => Some(self.string(place)),
            (_, "jsx_text" | "preproc_arg") => {
                let words = source.split_whitespace().filter(|word| *word != "\\");
                let words: Vec<&str> = words.collect();
                one(words.join(if node.kind() == "jsx_text" { " " } else { "" }))
            }
            (_, kind) if kind.ends_with("string_literal") || kind.starts_with("char") => one(literal::content(source)),
            (language, _) if is_in(NUMBERS, node) => one(literal::number(source, language != "javascript")),
            _ if node.child_count() == 0 => one(source.trim().to_owned()),
            _ => None,
        }
    }

    /// Neighbouring strings are one, however they are quoted and cut. Code inside them is read as code.
    fn string<'tree>(&self, place: Place<'tree>) -> Vec<Step<'tree>> {
        let node = place.node;
        let parts = if node.kind() == "concatenated_string" { children(node) } else { vec![node] };
        let (mut steps, mut content, mut openings) = (Vec::new(), String::new(), Vec::new());
        for part in parts {
            let pieces = children(part);
            let [opening, inner @ .., closing] = pieces.as_slice() else {
                content.push_str(self.source(part));
                continue;
            };
            openings.push(self.source(*opening));
            let mut done = opening.end_byte();
            for code in inner.iter().filter(|piece| matches!(piece.kind(), "interpolation" | "template_substitution")) {
                content.push_str(&literal::content(slice(self.text, done..code.start_byte())));
                let inside = Place { node: *code, outer: part, ..place };
                steps.extend([Step::Emit(inside.token(std::mem::take(&mut content))), Step::Visit(inside)]);
                done = code.end_byte();
            }
            content.push_str(&literal::content(slice(self.text, done..closing.start_byte())));
        }
        // `{"a": 1}` is `{a: 1}`.
        let is_key = self.language == "javascript"
            && ["key", "name"].iter().any(|field| place.outer.child_by_field_name(field) == Some(node));
        if is_key {
            return vec![Step::Emit(place.token(content))];
        }
        let rest = match steps.is_empty() {
            true => place.token(content),
            false => Token { byte: node.end_byte() - 1, ..place.token(content) },
        };
        steps.push(Step::Emit(rest));
        place.around(&format!("{}\"", literal::prefix(openings.into_iter())), steps, "\"")
    }
}
