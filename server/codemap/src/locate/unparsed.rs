//! Finds a symbol that a syntax error hides from the parser, as is common between two edits.

use tacit_model::{Anchor, AnchorState, Lines};

use super::{Code, Original};
use crate::word_in;

/// Lines of a definition that stand no deeper than its head.
const BRACKETS: [char; 4] = ['{', '}', ')', ']'];

/// None if the file parses, or lacks the name. Without a tree, the symbol ends where its indentation does.
pub(super) fn find(code: &Code, name: &str, original: Option<&Original>) -> Option<(AnchorState, Lines)> {
    code.file.tree().filter(|tree| tree.root_node().has_error())?;
    let lines: Vec<&str> = code.file.text().lines().collect();
    let by_its_head = original.and_then(|original| {
        let symbol = original.symbol(name)?;
        let above = (symbol.name_line - symbol.lines.first) as usize;
        let head = original.text.lines().nth(above)?;
        let heads = (0..lines.len()).filter(|at| lines[*at] == head && is_hidden_code(code, *at, head, name));
        let places = heads.map(|at| match span(at.saturating_sub(above), end_of(&lines, at)) {
            whole if code.text_of(whole) == original.text => (AnchorState::Intact, whole),
            whole => (AnchorState::Changed, whole),
        });
        places.min_by_key(|(state, _)| *state != AnchorState::Intact)
    });
    by_its_head.or_else(|| {
        let at = code.line_with(name)?.first as usize - 1;
        Some((AnchorState::Changed, span(at, end_of(&lines, at))))
    })
}

/// Whether the name on this line is neither that of another symbol, nor in a comment or a string.
fn is_hidden_code(code: &Code, row: usize, line: &str, name: &str) -> bool {
    let own_name = Anchor::short_name(name);
    let place = word_in(line, own_name).map(|column| tree_sitter::Point { row, column });
    let node = place.and_then(|at| code.file.tree()?.root_node().descendant_for_point_range(at, at));
    node.is_some_and(|node| !["comment", "string"].iter().any(|kind| node.kind().contains(kind)))
        && !code.file.symbols().iter().any(|it| it.name_line as usize == row + 1 && it.short_name() == own_name)
}

/// The last of the lines that belong to `head`.
fn end_of(lines: &[&str], head: usize) -> usize {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let belongs = |line: &str| {
        let is_frame = line.trim_start().starts_with(BRACKETS) || line.trim() == "end";
        depth(line) > depth(lines[head]) || depth(line) == depth(lines[head]) && is_frame
    };
    let written = (head + 1..lines.len()).filter(|at| !lines[*at].trim().is_empty());
    written.take_while(|at| belongs(lines[*at])).last().unwrap_or(head)
}

fn span(first: usize, last: usize) -> Lines {
    Lines { first: first as u32 + 1, last: last as u32 + 1 }
}
