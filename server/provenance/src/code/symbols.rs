//! A file's symbols as the index keeps them, and back, which spares a hook the parse of a file that is indexed.

use tacit_codemap::{Symbol, SymbolKind};
use tacit_index::code::CodeSymbol;
use tacit_model::{Digest, RelPath};
use tacit_project::Project;

use super::as_indexed;

/// For a file whose code will be asked for. Parsing it takes longer than all of a hook's searches.
pub fn prepare_symbols(project: &Project, path: &RelPath) {
    project.tracker.sources.prepare(&project.root, path, |text| {
        let symbols = as_indexed(project, |index| index.symbols_in(path, Digest::of(text)))?;
        symbols.into_iter().enumerate().map(|(place, it)| restored(it).filter(|it| fits(it, place, text))).collect()
    });
}

/// `is_as_saved` says that the parser read the file's own text.
pub(super) fn stored(symbol: &Symbol, is_as_saved: bool) -> CodeSymbol {
    let Symbol { bytes, name_bytes, lead, parent, .. } = symbol;
    let offsets = [*lead, bytes.start, bytes.end, name_bytes.start, name_bytes.end, parent.map_or(0, |it| it + 1)];
    CodeSymbol {
        name: symbol.name.clone(),
        kind: symbol.kind.to_string(),
        lines: symbol.lines,
        line: symbol.name_line,
        signature: symbol.signature.clone(),
        local: symbol.local,
        data: symbol.kind.is_data(),
        offsets: is_as_saved.then(|| offsets.map(|offset| offset as u32)),
    }
}

fn restored(CodeSymbol { name, kind, lines, line, signature, local, offsets, .. }: CodeSymbol) -> Option<Symbol> {
    let [lead, start, end, name_start, name_end, parent] = offsets?.map(|offset| offset as usize);
    let (kind, bytes, name_bytes) = (SymbolKind::named(&kind)?, start..end, name_start..name_end);
    Some(Symbol {
        name,
        kind,
        bytes,
        lines,
        lead,
        name_bytes,
        name_line: line,
        signature,
        parent: parent.checked_sub(1),
        local,
    })
}

/// Callers slice by these numbers, and an index may be garbled.
fn fits(symbol: &Symbol, place: usize, text: &str) -> bool {
    let ranges = [symbol.lead..symbol.bytes.start, symbol.bytes.clone(), symbol.name_bytes.clone()];
    symbol.parent < Some(place) && ranges.into_iter().all(|range| text.get(range).is_some())
}

#[cfg(test)]
mod tests {
    use tacit_codemap::ParsedFile;

    use super::*;

    #[test]
    fn symbols_come_back_as_the_parser_gave_them_unless_it_read_another_text() {
        let text = "# é\nclass Cart:\n    limit = 3\n    # Cents.\n    @cached\n    def total(self):\n        def part(): pass\n";
        let file = ParsedFile::parse(&"cart.py".parse().unwrap(), text);
        let again =
            |is_as_saved| file.symbols().iter().map(|it| restored(stored(it, is_as_saved))).collect::<Option<Vec<_>>>();
        let fitting = |text| file.symbols().iter().enumerate().filter(|(place, it)| fits(it, *place, text)).count();
        assert_eq!([fitting(text), fitting(&text[..20])], [4, 0]);
        assert_eq!([again(true), again(false)], [Some(file.symbols().to_vec()), None]);
    }
}
