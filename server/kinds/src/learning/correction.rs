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

/// "No" in other languages. It corrects only where a mark sets it off and an instruction follows.
const REFUSALS: &str = "nein non não nee nej nie hayır tidak không нет ні неверно неправильно όχι لا خطأ לא नहीं ไม่ใช่ \
    不 不对 不對 不是 不行 错了 錯了 いいえ いや 違う 違います 아니 아니요 아니야 아니에요";

const FOREIGN_REBUKES: &str = "ich habe dir gesagt|das ist falsch|du hast vergessen|je t'ai dit|c'est faux|tu as oublié|te dije|\
    está mal|eu te disse|está errado|ti ho detto|я же говорил|я же сказал|я же просил|ты забыл|это неправильно|我说过|我說過|跟你说过|\
    你又忘|你忘了|言ったはず|言いましたよね|間違っています|말했잖|틀렸";

const FOREIGN_ASKS: &str = "lerne daraus|retiens la leçon|aprende de esto|aprenda com isso|извлеки урок|吸取教训|记住这个教训|教訓にして|교훈으로";

/// Fewer words after a "no" decline an offer.
const INSTRUCTION_WORDS: f32 = 2.0;

/// Whether it opens with a "no" that is set off, in a language other than English, and goes on to say what is right.
fn refuses(opening: &str) -> bool {
    let Some((first, rest)) = opening.split_once([',', '.', '!', '，', '。', '！', '、', '،']) else {
        return false;
    };
    let is_no =
        REFUSALS.split_whitespace().any(|no| no == first.trim()) || first == "no" && !tacit_text::is_english(rest);
    is_no && tacit_text::word_count(rest) >= INSTRUCTION_WORDS
}

/// What to tell the agent, if anything. The first prompt of a chat has nothing to correct.
pub fn suggestion(prompt: &str, is_first: bool, chat: &str) -> Option<String> {
    let opening: String = prompt.chars().take(OPENING_CHARS).collect::<String>().to_lowercase().replace('’', "'");
    let is_refusal = refuses(&opening);
    let opening = tacit_text::one_line(&opening.replace([',', '.', '!', ':', '—', '-'], " ")) + " ";
    let corrects = is_refusal
        || OPENINGS.iter().any(|start| opening.starts_with(start))
        || REBUKES.into_iter().chain(FOREIGN_REBUKES.split('|')).any(|rebuke| opening.contains(rebuke));
    let cause = match () {
        () if ASKS.into_iter().chain(FOREIGN_ASKS.split('|')).any(|ask| opening.contains(ask)) => {
            "The user asks for a lesson."
        }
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
        for prompt in ["Нет, мы используем pnpm", "不对，金额用整数分", "Nein, wir nutzen pnpm.", "我说过不要改表结构"]
        {
            assert!(suggestion(prompt, false, "a").is_some(), "{prompt}");
        }
        for prompt in ["Нет, спасибо", "不同环境用不同配置", "Нет ли здесь утечки памяти?"]
        {
            assert_eq!(suggestion(prompt, false, "a"), None, "{prompt}");
        }
        assert!(suggestion("please learn from this", true, "a").is_some());
    }
}
