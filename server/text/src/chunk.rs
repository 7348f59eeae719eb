//! Cuts text at the largest natural break that fits.

/// From the strongest break to the weakest, each with how many of its bytes stay with the piece before it.
const BREAKS: [&[(&str, usize)]; 5] = [
    &[("\n\n", 2)],
    &[
        (".\n", 2),
        (". ", 2),
        ("? ", 2),
        ("! ", 2),
        ("。", 3),
        ("！", 3),
        ("？", 3),
        ("।", 3),
        ("؟", 2),
        ("\n- ", 1),
        ("\n* ", 1),
    ],
    &[("\n", 1)],
    &[("; ", 2), (", ", 2), ("，", 3), ("；", 3), ("、", 3), ("،", 2)],
    &[(" ", 1)],
];

/// Trimmed pieces of at most `most` characters that together hold all of the text.
pub fn chunks(text: &str, most: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(cut(rest, most.max(1)));
        pieces.push(piece.trim_end());
        rest = after.trim_start();
    }
    pieces
}

/// The text if it has at most `most` characters, else its start and an ellipsis within that many.
pub fn clip(text: &str, most: usize) -> String {
    let text = text.trim();
    match most {
        _ if text.chars().nth(most).is_none() => text.to_owned(),
        0 => String::new(),
        _ => format!("{}…", text[..cut(text, most - 1)].trim_end().trim_end_matches([',', ';'])),
    }
}

/// Where the first piece ends. A break in the first half would waste too much of the room.
fn cut(text: &str, most: usize) -> usize {
    let Some((end, _)) = text.char_indices().nth(most) else { return text.len() };
    let window = &text[..end];
    let last =
        |breaks: &[(&str, usize)]| breaks.iter().filter_map(|(mark, kept)| Some(window.rfind(mark)? + kept)).max();
    BREAKS.into_iter().filter_map(last).find(|at| *at > end / 2).unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn prefers_paragraphs_then_sentences() {
        assert_eq!(chunks("One two three.\n\nFour. Five six", 24), ["One two three.", "Four. Five six"]);
        assert_eq!(clip("One two three. Four five six", 20), "One two three.…");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn nothing_is_lost_and_all_fits(text in "[a-cé。 .\n]{0,200}", most in 1usize..40) {
            let pieces = chunks(&text, most);
            prop_assert!(pieces.iter().all(|piece| piece.chars().count() <= most));
            let solid = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(solid(&pieces.concat()), solid(&text));
            prop_assert!(clip(&text, most).chars().count() <= most);
        }
    }
}
