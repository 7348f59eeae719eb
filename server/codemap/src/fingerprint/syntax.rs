//! Turns a syntax tree into tokens, leaving out what formatters add or take away.
//!
//! Node names decide what is kept, and never reach a token: a new release of a grammar may rename them.

use std::sync::LazyLock;

use regex::Regex;
use tacit_model::Lines;
use tree_sitter::Node;

use super::{CLOSE, IMPLIED, OPEN, Token, literal};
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
    for_range_loop while_statement do_statement closure_expression match_arm else_if_clause lock_statement \
    using_statement fixed_statement";
const NUMBERS: &str = "number integer float number_literal integer_literal float_literal int_literal real_literal \
    decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal \
    decimal_floating_point_literal hex_floating_point_literal imaginary_literal";

/// A string, a comment, a word or a sign in the `#else` branch of C#, which the grammar leaves unparsed.
static UNPARSED: LazyLock<Regex> = LazyLock::new(|| {
    let source = concat!(
        r#""""(?s:.*?)"""|@\$?"(?:[^"]|"")*"|\$".*"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#,
        r"|(?<comment>//.*|/\*(?s:.*?)\*/)|[0-9A-Za-z_]+|\+\+|--|[^ \t\r\n]"
    );
    Regex::new(source).expect("a constant pattern")
});

fn is_in(kinds: &str, node: Node<'_>) -> bool {
    let kind = node.kind();
    node.is_named() && kinds.contains(kind) && kinds.split_ascii_whitespace().any(|listed| listed == kind)
}

/// A node with what the rules need to know of its place.
#[derive(Clone, Copy)]
pub(super) struct Place<'tree> {
    pub node: Node<'tree>,
    /// The parent, looking through parentheses.
    pub outer: Node<'tree>,
    pub imported: bool,
}

/// The walk keeps its own stack, since generated code nests deeper than a thread's stack allows.
pub(super) enum Step<'tree> {
    Visit(Place<'tree>),
    Emit(Token),
}

pub(super) struct Reader<'a> {
    pub language: &'a str,
    pub text: &'a str,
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
    pub fn token(self, text: impl Into<String>) -> Token {
        let (first, end) = (self.node.start_position().row as u32 + 1, self.node.end_position());
        let lines = Lines { first, last: (end.row as u32 + u32::from(end.column > 0)).max(first) };
        Token { text: text.into(), byte: self.node.start_byte(), lines, imported: self.imported }
    }

    /// A token that stands at this node's first byte.
    pub fn opening<'tree>(self, text: &str) -> Step<'tree> {
        let token = self.token(text);
        Step::Emit(Token { lines: Lines { last: token.lines.first, ..token.lines }, ..token })
    }

    /// A token that stands at this node's last byte.
    pub fn closing<'tree>(self, text: &str) -> Step<'tree> {
        let (token, byte) = (self.token(text), self.node.end_byte().saturating_sub(1));
        Step::Emit(Token { lines: Lines { first: token.lines.last, ..token.lines }, byte, ..token })
    }

    pub fn around<'tree>(self, open: &str, inner: Vec<Step<'tree>>, close: &str) -> Vec<Step<'tree>> {
        [self.opening(open)].into_iter().chain(inner).chain([self.closing(close)]).collect()
    }
}

impl<'a> Reader<'a> {
    pub fn source(&self, node: Node<'_>) -> &'a str {
        slice(self.text, node.byte_range())
    }

    pub fn children<'tree>(&self, node: Node<'tree>) -> Vec<Node<'tree>> {
        // Without semicolons, JavaScript needs one before a line that starts with a bracket.
        let is_guard = |child: &Node<'_>| child.kind() == "empty_statement" && node.kind() == "statement_block";
        // Go's compiler reads these comments.
        let is_directive = |text: &str| text.starts_with("//go:") && !text.starts_with("//go:generate");
        let is_code = |child: &Node<'_>| {
            !is_guard(child)
                && (!child.kind().ends_with("comment") || self.language == "go" && is_directive(self.source(*child)))
                && child.kind() != "line_continuation"
                && !child.byte_range().is_empty()
        };
        node.children(&mut node.walk()).filter(is_code).collect()
    }

    fn steps<'tree>(&self, place: Place<'tree>) -> Vec<Step<'tree>> {
        if let Some(steps) = self.string(place).or_else(|| self.literal(place)) {
            return steps;
        }
        let Place { node, outer, .. } = place;
        let imported =
            place.imported || is_in(IMPORTS, node) || node.kind() == "mod_item" && self.source(node).ends_with(';');
        let mut inner = self.children(node);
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
        match node.kind() {
            "const_declaration" if self.language == "go" => self.with_implied_values(steps),
            _ if nests => place.around(OPEN, steps, CLOSE),
            _ => steps,
        }
    }

    /// In a Go group, a constant without a value repeats the one above, and `iota` is its place in the group.
    fn with_implied_values<'tree>(&self, group: Vec<Step<'tree>>) -> Vec<Step<'tree>> {
        let (mut steps, mut above, mut count) = (Vec::new(), Vec::<String>::new(), 0);
        for step in group {
            let Step::Visit(place) = step else { continue };
            steps.push(step);
            if place.node.kind() != "const_spec" {
                continue;
            }
            let written = ["type", "value"].map(|field| place.node.child_by_field_name(field));
            if written[1].is_some() {
                // Only braces can hold another group, and reading each of those twice would double at every level.
                let words = |node: Node<'_>| match self.source(node) {
                    source if source.contains('{') => vec![source.split_whitespace().collect()],
                    _ => tokens(self.language, node, self.text).into_iter().map(|token| token.text).collect(),
                };
                above = written.into_iter().flatten().flat_map(words).collect();
            } else {
                steps.push(place.closing(&format!("{IMPLIED}{}", tacit_model::Digest::of(above.join("\0")).short())));
            }
            if above.iter().any(|word| crate::word_in(word, "iota").is_some()) {
                steps.push(place.closing(&format!("{IMPLIED}{count}")));
            }
            count += 1;
        }
        steps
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
            ("php", "object_creation_expression") => true,
            _ => is_in(OPERATORS, node) && !continues(),
        }
    }

    /// Docstrings, and empty brackets that mean nothing.
    fn is_filler(&self, node: Node<'_>, outer: Node<'_>, inner: &[Node<'_>]) -> bool {
        match (self.language, node.kind(), inner) {
            ("python", "expression_statement", [only]) => matches!(only.kind(), "string" | "concatenated_string"),
            ("python", "argument_list", [_, _]) => outer.kind() == "class_definition",
            ("javascript", "arguments", [_, _]) => outer.kind() == "new_expression",
            ("php", "arguments", [_, _]) => matches!(outer.kind(), "object_creation_expression" | "anonymous_class"),
            // Without a receiver, `go` may be a variable and `super` passes its arguments on.
            ("ruby", "argument_list", [open, _]) if open.kind() == "(" => {
                outer.child_by_field_name("receiver").is_some()
                    && outer.child_by_field_name("method").is_some_and(|method| method.kind() == "identifier")
            }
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
            ("java", "inferred_parameters") | ("csharp", "parameter_list") => outer.kind() == "lambda_expression",
            ("go", "parameter_list") => {
                outer.child_by_field_name("result") == Some(node)
                    && matches!(inner, [_, only, _] if only.child_by_field_name("name").is_none())
            }
            ("go", _) => false,
            // In a macro nothing is parsed, yet rustfmt still puts braces round closures and arms.
            ("rust", "token_tree") => {
                let before = slice(self.text, 0..node.start_byte()).trim_end();
                before.ends_with('|') && self.source(node).starts_with('{')
                    || before.ends_with("=>") && self.source(node).starts_with('{')
            }
            (_, kind) => {
                let other_branch = |node: Node<'_>| node.child_by_field_name("alternative").map(|it| it.start_byte());
                // Without its braces, an inner `if` would take the outer one's `else`.
                let takes_else = |only: Node<'_>| {
                    only.kind() == "if_statement"
                        && other_branch(only).is_none()
                        && other_branch(outer).is_some_and(|start| start > node.start_byte())
                };
                BLOCKS.contains(&kind) && is_in(CONTROLS, outer) && matches!(inner, [_, only, _] if !takes_else(*only))
            }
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

    /// The token of a leaf or a number.
    fn literal<'tree>(&self, place: Place<'tree>) -> Option<Vec<Step<'tree>>> {
        let (node, source) = (place.node, self.source(place.node));
        let one = |text: String| Some(vec![Step::Emit(place.token(text))]);
        match (self.language, node.kind()) {
            _ if !node.is_named() => one(source.trim().to_owned()),
            // In Ruby's `/.../x` spaces are layout.
            ("ruby", "string_content") if self.is_free_spaced(place.outer) => one(source.trim().to_owned()),
            (_, "string_content" | "string_fragment" | "regex_pattern") => one(source.replace("\r\n", "\n")),
            (_, "interpolation_format_clause" | "format_specifier") => one(source.to_owned()),
            ("php", "null" | "boolean") => one(source.to_ascii_lowercase()),
            ("csharp", "preproc_else") => {
                let words = UNPARSED.captures_iter(source).filter(|found| found.name("comment").is_none());
                one(words.map(|found| found[0].replace("\r\n", "\n")).collect::<Vec<_>>().join(" "))
            }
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

    fn is_free_spaced(&self, node: Node<'_>) -> bool {
        node.kind() == "regex" && self.source(node).chars().rev().take_while(char::is_ascii_lowercase).any(|c| c == 'x')
    }
}
