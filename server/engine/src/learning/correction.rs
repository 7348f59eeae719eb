//! Spots, by rule, a prompt in which the user puts the agent right or asks for a lesson.

/// People correct at the start of a message. Later on, these words are part of a task.
const OPENING_CHARS: usize = 200;
const ASKS: [&str; 5] = ["learn from this", "learn from that", "make a lesson", "propose a lesson", "into a lesson"];
const OPENINGS: [&str; 12] = [
    "no we ",
    "no use ",
    "no don't ",
    "no not ",
    "no that's ",
    "no that is ",
    "no you ",
    "no it's ",
    "no never ",
    "nope use ",
    "wrong use ",
    "actually we ",
];
const REBUKES: [&str; 14] = [
    "that's wrong",
    "that is wrong",
    "that's not how we",
    "that is not how we",
    "not what i asked",
    "i told you",
    "i already said",
    "you keep ",
    "you did it again",
    "you forgot to",
    "you should have",
    "how many times do i",
    "we never use",
    "we don't use",
];

/// What to tell the agent, if anything. The first prompt of a chat has nothing to correct.
pub(crate) fn suggestion(prompt: &str, is_first: bool, chat: &str) -> Option<String> {
    let opening: String = prompt.chars().take(OPENING_CHARS).collect::<String>().to_lowercase().replace('’', "'");
    let opening = tacit_text::one_line(&opening.replace([',', '.', '!', ':', '—', '-'], " ")) + " ";
    let corrects = OPENINGS.iter().any(|start| opening.starts_with(start))
        || REBUKES.iter().any(|rebuke| opening.contains(rebuke));
    let cause = match () {
        () if ASKS.iter().any(|ask| opening.contains(ask)) => "The user asks for a lesson.",
        () if corrects && !is_first => "The user seems to be correcting something.",
        () => return None,
    };
    Some(format!(
        "{cause} If the point would hold in later chats too, Tacit's `lesson_propose` tool drafts a lesson with test cases \
         for the user to validate. This chat's name for it is {chat:?}."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrections_are_told_from_tasks() {
        for prompt in ["No, we use pnpm here.", "That’s wrong: amounts are cents", "I told you not to touch the schema"]
        {
            assert!(suggestion(prompt, false, "a").is_some() && suggestion(prompt, true, "a").is_none(), "{prompt}");
        }
        for prompt in
            ["no thanks", "No", "what is wrong with this test?", "Now use the cache", "how many times does it retry"]
        {
            assert_eq!(suggestion(prompt, false, "a"), None, "{prompt}");
        }
        assert!(suggestion("please learn from this", true, "a").is_some());
    }
}
