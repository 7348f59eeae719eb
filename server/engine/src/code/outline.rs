//! Writes a file's symbols as indented lines.

use std::collections::HashMap;

use tacit_index::code::CodeSymbol;
use tacit_text::secrets;

/// `Invoice` of `Invoice.total`.
pub(super) fn owner(symbol: &CodeSymbol) -> Option<&str> {
    symbol.name.rsplit_once('.').map(|(owner, _)| owner)
}

/// A line for each symbol, with its line number. Members follow their type, also where the file has them apart.
pub(super) fn outline(symbols: &[&CodeSymbol]) -> String {
    let first_lines: HashMap<&str, u32> =
        symbols.iter().rev().map(|symbol| (symbol.name.as_str(), symbol.line)).collect();
    let row = |symbol: &&CodeSymbol| {
        let owners = symbol.name.match_indices('.').filter_map(|(at, _)| first_lines.get(&symbol.name[..at]).copied());
        let order: Vec<u32> = owners.chain([symbol.line]).collect();
        let absent_owner = owner(symbol).filter(|owner| !first_lines.contains_key(owner));
        let line = line(symbol, order.len() - 1, absent_owner);
        (order, line)
    };
    let mut rows: Vec<_> = symbols.iter().map(row).collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows.into_iter().map(|(_, line)| line).collect()
}

pub(super) fn line(symbol: &CodeSymbol, depth: usize, absent_owner: Option<&str>) -> String {
    let owner = absent_owner.map(|owner| format!("({owner}) ")).unwrap_or_default();
    format!("{:>5}  {}{owner}{}\n", symbol.line, "  ".repeat(depth), secrets::redact(&symbol.signature))
}
