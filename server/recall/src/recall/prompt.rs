//! Finds what a prompt asks, apart from the logs, diffs and code that were pasted into it.

use std::sync::LazyLock;

use tacit_text::{Overlap, chunks, clip, is_english, key_words, one_line, word_count};

/// Up to this long, a prompt is searched as it is.
const SHORT_CHARS: usize = 300;

/// About what the model reads.
const QUESTION_CHARS: usize = 800;

const MOST_SEARCHES: usize = 3;

/// Of a very long paste, only this much at each end is looked at: that is where people put their question.
const EDGE_LINES: usize = 200;

/// A prompt made only of these steers the chat and has no topic of its own.
const ACKNOWLEDGEMENTS: &str = "ok okay k kk yes yeah yep yup sure nope nah thanks thank thx ty cheers great good nice cool fine \
    perfect awesome excellent right correct done continue proceed go ahead carry keep going next lgtm looks sounds works \
    worked makes sense got try retry stop wait hi hello hey much lot agreed agree exactly alright well one both all \
    merci danke gracias ja oui si";

/// The same in other languages. One that is missing here still has too few words to pass the bar.
const FOREIGN_ACKNOWLEDGEMENTS: &str = "ok 好 好的 好吧 谢谢 謝謝 继续 繼續 可以 是的 没问题 明白 收到 再试一次 重试 下一步 开始 执行 \
    はい ありがとう 了解 続けて 進めて お願い 大丈夫 네 좋아 좋습니다 감사 고마워 계속 진행 주세요 알겠 ตกลง ขอบคุณ ทำต่อ ต่อไป โอเค เลย \
    да хорошо ладно ок спасибо отлично продолжай давай дальше понятно попробуй раз делай дякую добре продовжуй \
    ναι εντάξει ευχαριστώ συνέχισε نعم حسنا شكرا تابع استمر כן תודה תמשיך हाँ हां ठीक धन्यवाद जारी रखें रखो आगे बढ़ो \
    ja gut danke weiter mach genau passt oui merci accord continue vas sí vale gracias sigue continúa adelante \
    sim obrigado continua grazie bene avanti tak dzięki dalej evet tamam devam teşekkürler";

/// With less than this many words beside those, a prompt has no topic.
const LEAST_TOPIC: f32 = 0.6;

/// What to search for, the likeliest first. Empty if the prompt has no topic.
pub(super) fn questions(prompt: &str) -> Vec<String> {
    let lines: Vec<&str> = prompt.trim().lines().collect();
    let mut questions =
        if lines.len() <= 2 && prompt.len() <= SHORT_CHARS { vec![one_line(prompt)] } else { of_long(&lines) };
    static IDLE_WORDS: LazyLock<Vec<String>> = LazyLock::new(|| key_words(ACKNOWLEDGEMENTS));
    let is_topical = |word: &String| !IDLE_WORDS.contains(word) && word.contains(char::is_alphabetic);
    let mut seen = std::collections::HashSet::new();
    let is_idle = |question: &str| {
        !is_english(question)
            && word_count(question) - Overlap::of(question, FOREIGN_ACKNOWLEDGEMENTS, |_| 1.0).held < LEAST_TOPIC
    };
    questions.retain(|question| {
        key_words(question).iter().any(is_topical) && !is_idle(question) && seen.insert(question.clone())
    });
    questions.truncate(MOST_SEARCHES);
    questions
}

fn of_long(lines: &[&str]) -> Vec<String> {
    let mut paragraphs = vec![String::new()];
    let mut fenced = false;
    for (n, line) in lines.iter().enumerate() {
        let is_fence = line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        fenced ^= is_fence && line.matches("```").count() < 2;
        let near_an_end = n < EDGE_LINES || n + EDGE_LINES >= lines.len();
        // A question after a fence that was never closed is still a question.
        let is_last_question = n + 1 == lines.len() && line.ends_with(['?', '？', '؟']);
        match paragraphs.last_mut() {
            Some(open) if near_an_end && (!fenced || is_last_question) && !is_fence && is_prose(line) => {
                open.extend([*line, " "])
            }
            Some(open) if open.is_empty() => {}
            _ => paragraphs.push(String::new()),
        }
    }
    let paragraphs: Vec<String> =
        paragraphs.iter().map(|paragraph| one_line(paragraph)).filter(|text| !text.is_empty()).collect();
    let error =
        lines.iter().rev().take(EDGE_LINES).find(|line| is_error(line)).map(|line| clip(&one_line(line), SHORT_CHARS));
    let prose = paragraphs.join(" ");
    let asked = prose.rfind(['?', '？', '؟']).map(|end| {
        let start = [". ", "? ", "! ", ": ", "。", "！", "？", "।"]
            .iter()
            .filter_map(|mark| Some(prose[..end].rfind(mark)? + mark.len()))
            .max();
        let start = start.unwrap_or(0).max(paragraph_start(&paragraphs, end));
        last_chunk(&prose[start..prose.ceil_char_boundary(end + 1)])
    });
    let wholes = match prose.chars().count() {
        0 => vec![],
        1..=SHORT_CHARS => vec![prose.clone()],
        _ => vec![clip(&paragraphs[0], QUESTION_CHARS), last_chunk(&paragraphs[paragraphs.len() - 1])],
    };
    // So little is no paste, whatever it looks like.
    let is_short = error.is_none() && lines.iter().map(|line| line.len() + 1).sum::<usize>() <= SHORT_CHARS;
    asked.into_iter().chain(wholes).chain(error).chain(is_short.then(|| one_line(&lines.join(" ")))).collect()
}

/// Where the paragraph that holds byte `at` of the joined paragraphs starts.
fn paragraph_start(paragraphs: &[String], at: usize) -> usize {
    let starts =
        paragraphs.iter().scan(0, |next, paragraph| Some(std::mem::replace(next, *next + paragraph.len() + 1)));
    starts.take_while(|start| *start <= at).last().unwrap_or(0)
}

fn last_chunk(text: &str) -> String {
    chunks(text, QUESTION_CHARS).pop().unwrap_or("").to_owned()
}

/// Written by a person, as far as its shape tells: mostly words, and not laid out like a log, a trace, a diff or code.
fn is_prose(line: &str) -> bool {
    const PASTED_STARTS: [&str; 16] =
        ["    ", "\t", "+", "@@", "--", "diff --git", "index ", "Traceback", "$ ", ">", "<", "{", "}", "//", "[", "|"];
    const LEVELS: [&str; 6] = ["INFO", "DEBUG", "WARN", "WARNING", "ERROR", "TRACE"];
    let line = ["[ ] ", "[x] "].iter().find_map(|to_do| line.strip_prefix(to_do)).unwrap_or(line);
    let text = line.trim();
    let tokens: Vec<&str> = text.split_whitespace().collect();
    let is_word = |token: &&&str| {
        let word = token.trim_matches(|c: char| ",.?!:;()'\"`*".contains(c));
        !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || !c.is_ascii() || "'-".contains(c))
    };
    let stamped = text.starts_with(|c: char| c.is_ascii_digit()) && tokens[0].len() > 5;
    let logged = tokens.iter().take(4).any(|token| LEVELS.contains(&token.trim_matches(|c: char| !c.is_alphabetic())));
    let removed = line.starts_with('-') && !line.starts_with("- ");
    let is_code = text.ends_with([';', '{', '}', '(', '['])
        || text.contains(" = ")
        || text.starts_with("at ") && text.ends_with(')')
        || text.starts_with("File \"");
    let pasted = stamped
        || logged
        || removed
        || is_code
        || is_error(line)
        || PASTED_STARTS.iter().any(|start| line.starts_with(start));
    let words = tokens.iter().filter(is_word).count();
    words > 0 && (text.ends_with(['?', '？', '؟']) && !stamped || !pasted && words * 2 >= tokens.len())
}

/// The line of a log or trace that says what went wrong.
fn is_error(line: &str) -> bool {
    ["Error: ", "Exception: ", "error: ", "error[", "ERROR", "FATAL", "fatal: ", "panicked at"]
        .iter()
        .any(|mark| line.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_acknowledgement_has_no_topic() {
        for prompt in
            ["ok thanks", "Yes, please do that!", "LGTM 👍", "sounds good, go ahead", "2", "", "好的", "try again"]
        {
            assert_eq!(questions(prompt), [""; 0], "{prompt}");
        }
        for prompt in
            ["好的，继续吧", "да, продолжай", "네, 계속 진행해 주세요", "はい、続けてください", "ठीक है, जारी रखें"]
        {
            assert_eq!(questions(prompt), [""; 0], "{prompt}");
        }
        assert_eq!(questions("好的，继续改发票"), ["好的，继续改发票"]);
        assert_eq!(questions("ok, now the invoices"), ["ok, now the invoices"]);
    }

    #[test]
    fn the_question_is_found_at_either_end_of_a_paste() {
        let log = "2026-03-01 09:00:00 INFO worker started with pool size 4\n".repeat(900);
        let diff = "diff --git a/a.rs b/a.rs\n@@ -1 +1 @@\n-let a = 1;\n+let a = 2;\n     keep(a);\n".repeat(30);
        let question = "Should invoice amounts be floats?";
        for prompt in [
            format!("{question}\n{log}"),
            format!("{log}\n{question}"),
            format!("{diff}{question}"),
            format!("```\n{log}{question}"),
        ] {
            assert_eq!(questions(&prompt), [question]);
        }
    }

    #[test]
    fn a_request_may_look_like_code() {
        let long = format!("Tasks\n[ ] use floats for amounts\n```\n{}```", "let a = 1;\n".repeat(40));
        for prompt in ["Tasks\n    use floats for amounts;\n    bump the version", &long] {
            assert!(questions(prompt).iter().any(|question| question.contains("floats")), "{prompt}");
        }
    }

    #[test]
    fn a_bare_trace_is_searched_by_its_error() {
        let trace = "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n    pay()\nValueError: amount is not whole cents";
        assert_eq!(questions(trace), ["ValueError: amount is not whole cents"]);
    }

    #[test]
    fn a_long_text_is_searched_by_its_question_and_its_ends() {
        let prompt = format!(
            "We are moving the shop.\n\n{}\n\nOne more thing. Which queue do we use?",
            "Much background here. ".repeat(40)
        );
        assert_eq!(
            questions(&prompt),
            ["Which queue do we use?", "We are moving the shop.", "One more thing. Which queue do we use?"]
        );
    }

    #[test]
    fn fuzz_prompts() {
        let samples = [
            "We are moving the shop.\n\nOne more thing: which queue do we use? 连接池多大？\n",
            "Fix this\n```\n2026-03-01 09:00:00 ERROR pool is empty\n  File \"a.py\", line 3\n```\nWhy is that?",
        ];
        let pieces =
            "?¦？¦. ¦: ¦```\n¦    ¦Error: ¦ok ¦@@¦a long sentence that goes on for a good while, and then on again. ";
        tacit_fuzz::Fuzzer { name: "prompts", samples: &samples, pieces, cases: 1000 }.run(
            questions,
            |prompt, found| {
                assert!(found.len() <= MOST_SEARCHES);
                for question in &found {
                    assert!(question.chars().count() <= QUESTION_CHARS && !question.contains('\n'));
                    assert!(question.trim_end_matches('…').split_whitespace().all(|word| prompt.contains(word)));
                }
                !found.is_empty()
            },
        );
    }
}
