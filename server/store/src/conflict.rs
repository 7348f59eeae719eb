//! Joins a merge conflict that lies only in a record's reviews, where both sides appended.

use std::collections::HashSet;

use tacit_model::RelPath;

use crate::RecordFile;

/// The text with both sides' reviews, or None if nothing or anything else conflicts.
pub fn join_reviews(path: &RelPath, text: &str) -> Option<String> {
    let mut joined: Vec<&str> = Vec::new();
    // Where the last conflict ends in `joined`.
    let mut mended_to = None;
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        if !line.starts_with("<<<<<<<") {
            joined.push(line);
            continue;
        }
        let before = until(&mut lines, "=======")?;
        // With git's diff3 style, the common ancestor follows our side.
        let ours = before.split(|line| line.starts_with("|||||||")).next()?;
        let theirs = until(&mut lines, ">>>>>>>")?;
        if !ours.iter().filter(|line| !is_review(line)).eq(theirs.iter().filter(|line| !is_review(line))) {
            return None;
        }
        // A side without reviews cannot say where they go.
        let (host, guest) =
            if ours.iter().any(|line| is_review(line)) { (ours, &theirs[..]) } else { (&theirs[..], ours) };
        let end = host.iter().rposition(|line| is_review(line)).map_or(host.len(), |last| last + 1);
        let known: HashSet<&&str> = host.iter().collect();
        joined.extend(&host[..end]);
        joined.extend(guest.iter().filter(|line| is_review(line) && !known.contains(line)));
        joined.extend(&host[end..]);
        mended_to = Some(joined.len());
    }
    let (mended_to, text) = (mended_to?, joined.join("\n") + "\n");
    let file = RecordFile::parse(path, &text).ok()?;
    let head = &joined[..joined.len().checked_sub(file.front.body.lines().count())?];
    let all_count = head.iter().filter(|line| is_review(line)).count() <= file.record.reviews.len();
    (mended_to < head.len() && all_count).then_some(text)
}

/// The lines before the next one that starts with `mark`, if one does.
fn until<'a>(lines: &mut impl Iterator<Item = &'a str>, mark: &str) -> Option<Vec<&'a str>> {
    let mut before = Vec::new();
    for line in lines {
        if line.starts_with(mark) {
            return Some(before);
        }
        before.push(line);
    }
    None
}

fn is_review(line: &str) -> bool {
    line.trim_start().starts_with("- { action:")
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

    #[test]
    fn a_review_stays_in_its_list_when_only_one_side_has_any() {
        let head = format!("reviews:\n<<<<<<< HEAD\npinned: true\n=======\n{B}pinned: true\n>>>>>>> side\n");
        assert_eq!(joined(&head, "Text\n"), Some(format!("---\nid: x\nreviews:\n{B}pinned: true\n---\nText\n")));
    }

    #[test]
    fn only_a_conflict_in_the_front_matter_is_joined() {
        let below_a_rule = format!("Text\n\n---\n<<<<<<< HEAD\n{A}=======\n{B}>>>>>>> side\n");
        assert_eq!(join_reviews(&RelPath::default(), &below_a_rule), None);
        assert_eq!(joined("", "Git writes <<<<<<< there.\n"), None);
    }
}
