//! Converts between byte offsets and LSP's positions, which count UTF-16 units. Texts here have `\n` line ends.

use tower_lsp_server::ls_types::{Position, Range};

/// A position past the end of its line or of the text means that end; one inside a character means its start.
pub fn offset(text: &str, position: Position) -> usize {
    let Some((start, line)) = line_at(text, position.line) else { return text.len() };
    let mut units = 0;
    let beyond = line.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > position.character as usize
    });
    start + beyond.map_or(line.len(), |(at, _)| at)
}

pub fn position(text: &str, offset: usize) -> Position {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position::new(before.matches('\n').count() as u32, line.encode_utf16().count() as u32)
}

pub fn range(text: &str, bytes: std::ops::Range<usize>) -> Range {
    Range::new(position(text, bytes.start), position(text, bytes.end))
}

/// What a line holds, without its indentation. `line` counts from 0.
pub fn line_range(text: &str, line: u32) -> Range {
    let (start, line) = line_at(text, line).unwrap_or((text.len(), ""));
    let end = start + line.trim_end().len();
    range(text, end - line.trim().len()..end)
}

/// The text with each of the line ends that LSP knows as `\n`. Positions mean the same in both.
pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn line_at(text: &str, number: u32) -> Option<(usize, &str)> {
    let start = match number.checked_sub(1) {
        Some(before) => text.match_indices('\n').nth(before as usize)?.0 + 1,
        None => 0,
    };
    Some((start, text[start..].split('\n').next()?))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const TEXT: &str = "aé😀b\n  中 x \n";

    #[test]
    fn characters_count_utf16_units() {
        assert_eq!(&TEXT[offset(TEXT, Position::new(0, 4))..][..1], "b");
        assert_eq!(position(TEXT, TEXT.find('x').unwrap()), Position::new(1, 4));
        assert_eq!(line_range(TEXT, 1), Range::new(Position::new(1, 2), Position::new(1, 5)));
    }

    #[test]
    fn impossible_positions_move_to_the_nearest_place() {
        assert_eq!(offset(TEXT, Position::new(0, 3)), TEXT.find('😀').unwrap());
        assert_eq!(offset(TEXT, Position::new(0, u32::MAX)), TEXT.find('\n').unwrap());
        assert_eq!(offset(TEXT, Position::new(u32::MAX, 0)), TEXT.len());
        assert_eq!(position(TEXT, 4), Position::new(0, 2));
        assert_eq!(line_range(TEXT, 9), Range::new(Position::new(2, 0), Position::new(2, 0)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_offset_survives_the_round_trip(text in "[a é中😀\n]{0,20}") {
            for at in (0..=text.len()).filter(|at| text.is_char_boundary(*at)) {
                prop_assert_eq!(offset(&text, position(&text, at)), at);
            }
        }
    }
}
