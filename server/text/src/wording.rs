//! Small pieces of the text that every front shows: counts and diffs.

use std::time::Duration;

use similar::TextDiff;

/// After this a diff settles for a coarser answer. Two long, unlike texts would otherwise take minutes.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// "1 record", "2 records".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Empty for equal texts. `names` are the two sides', for the `---` and `+++` lines.
pub fn unified_diff(before: &str, after: &str, names: Option<[&str; 2]>) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
    let mut unified = diff.unified_diff();
    if let Some([old, new]) = names {
        unified.header(old, new);
    }
    unified.missing_newline_hint(false).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_line_without_its_end_stays_a_line() {
        assert_eq!(unified_diff("a\nb", "a\nc", Some(["x", "y"])), "--- x\n+++ y\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
        assert_eq!(unified_diff("a", "a", Some(["x", "y"])), "");
    }
}
