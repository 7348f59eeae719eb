//! Writes a file's symbols as indented lines.

use std::collections::HashMap;

use tacit_index::code::CodeSymbol;
use tacit_model::details::OutlineRow;
use tacit_text::secrets;

/// `Invoice` of `Invoice.total`.
pub(super) fn owner(symbol: &CodeSymbol) -> Option<&str> {
    symbol.name.rsplit_once('.').map(|(owner, _)| owner)
}

pub(super) fn outline(symbols: &[&CodeSymbol]) -> String {
    rows(symbols).iter().map(ToString::to_string).collect()
}

/// A row for each symbol. Members follow their type, also where the file has them apart.
pub(super) fn rows(symbols: &[&CodeSymbol]) -> Vec<OutlineRow> {
    let mut named: HashMap<&str, Vec<&CodeSymbol>> = HashMap::new();
    symbols.iter().for_each(|symbol| named.entry(&symbol.name).or_default().push(symbol));
    let row = |symbol: &&CodeSymbol| {
        // Two types may share a name, as a template and its specialisation do.
        let owner_line = |name: &str| {
            let owners = named.get(name)?;
            Some(owners.iter().find(|owner| owner.lines.contains(symbol.line)).unwrap_or(&owners[0]).line)
        };
        let owners = symbol.name.match_indices('.').filter_map(|(at, _)| owner_line(&symbol.name[..at]));
        let order: Vec<u32> = owners.chain([symbol.line]).collect();
        let absent_owner = owner(symbol).filter(|owner| !named.contains_key(owner));
        let line = line(symbol, order.len() - 1, absent_owner);
        (order, line)
    };
    let mut rows: Vec<_> = symbols.iter().map(row).collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows.into_iter().map(|(_, line)| line).collect()
}

pub(super) fn line(symbol: &CodeSymbol, depth: usize, absent_owner: Option<&str>) -> OutlineRow {
    let owner = absent_owner.map(|owner| format!("({owner}) ")).unwrap_or_default();
    OutlineRow { line: symbol.line, depth, head: format!("{owner}{}", secrets::redact(&symbol.signature)) }
}
