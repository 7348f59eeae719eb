//! Joins a merge conflict that lies only in a record's reviews, where both sides appended.

use tacit_model::RelPath;

use crate::RecordFile;

/// The text with both sides' reviews, or None if anything else conflicts.
pub fn join_reviews(path: &RelPath, text: &str) -> Option<String> {
    let mut joined: Vec<&str> = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        if !line.starts_with("<<<<<<<") {
            joined.push(line);
            continue;
        }
        let in_front_matter = joined.iter().filter(|line| line.trim_end() == "---").count() == 1;
        let before: Vec<&str> = lines.by_ref().take_while(|line| *line != "=======").collect();
        // With git's diff3 style, the common ancestor follows our side.
        let ours = before.split(|line| line.starts_with("|||||||")).next()?;
        let theirs: Vec<&str> = lines.by_ref().take_while(|line| !line.starts_with(">>>>>>>")).collect();
        let is_review = |line: &&str| line.trim_start().starts_with("- { action:");
        let others = |side: &[&'_ str]| {
            side.iter().filter(|line| !is_review(line)).map(|line| (*line).to_owned()).collect::<Vec<_>>()
        };
        if !in_front_matter || others(ours) != others(&theirs) {
            return None;
        }
        let end = ours.iter().rposition(is_review).map_or(ours.len(), |last| last + 1);
        joined.extend(&ours[..end]);
        joined.extend(theirs.iter().filter(|line| is_review(line) && !ours.contains(line)));
        joined.extend(&ours[end..]);
    }
    let joined = joined.join("\n") + "\n";
    (text.contains("<<<<<<<") && RecordFile::parse(path, &joined).is_ok()).then_some(joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: &str = "  - { action: approve, by: \"human:a\" }\n";
    const B: &str = "  - { action: dispute, by: \"human:b\" }\n";

    fn joined(head: &str, body: &str) -> Option<String> {
        join_reviews(&RelPath::default(), &format!("---\nid: x\n{head}---\n{body}"))
    }

    #[test]
    fn both_conflict_styles_keep_both_reviews() {
        let plain = format!("reviews:\n<<<<<<< HEAD\n{A}=======\n{B}>>>>>>> side\n");
        let diff3 = format!("<<<<<<< HEAD\nreviews:\n{A}||||||| base\n=======\nreviews:\n{B}>>>>>>> side\n");
        for head in [plain, diff3] {
            assert_eq!(joined(&head, "Text\n"), Some(format!("---\nid: x\nreviews:\n{A}{B}---\nText\n")));
        }
    }

    #[test]
    fn any_other_conflict_is_left_for_a_person() {
        assert_eq!(
            joined(&format!("reviews:\n<<<<<<< HEAD\n{A}pinned: true\n=======\n{B}>>>>>>> side\n"), "Text\n"),
            None
        );
        assert_eq!(joined("", &format!("<<<<<<< HEAD\n{A}=======\n{B}>>>>>>> side\n")), None);
    }
}
