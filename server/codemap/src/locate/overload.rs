//! Tells apart the symbols of a file that share a name, by their heads.

use super::Code;
use crate::{Symbol, fingerprint::Fingerprint};

fn head(symbol: &Symbol) -> String {
    symbol.signature.split_whitespace().collect()
}

/// Some have the same head, as Ruby's class and instance methods or two traits' `fmt` may. Their order then counts.
fn numbered_head(code: &Code, symbol: &Symbol) -> String {
    let own = head(symbol);
    let alike: Vec<&Symbol> = code.named(&symbol.name).filter(|other| head(other) == own).collect();
    let before = alike.iter().filter(|other| other.bytes.start < symbol.bytes.start).count();
    format!("{own} {before}/{}", alike.len())
}

pub(super) fn fingerprint(code: &Code, symbol: &Symbol) -> Fingerprint {
    code.tokens().of_symbol(symbol).with_head(&numbered_head(code, symbol))
}

pub(super) fn has_head(code: &Code, symbol: &Symbol, wanted: &Fingerprint) -> bool {
    wanted.with_head(&numbered_head(code, symbol)) == *wanted
}

/// Whether `symbol` is one of the overloads that stood beside the anchored one `then`.
pub(super) fn was_beside(then: &Code, wanted: &Fingerprint, now: &Code, symbol: &Symbol) -> bool {
    let is_alike = |other: &&Symbol| head(other) == head(symbol);
    let others = then.named(&symbol.name).filter(is_alike).filter(|other| !has_head(then, other, wanted));
    now.named(&symbol.name).filter(is_alike).count() <= others.count()
}
