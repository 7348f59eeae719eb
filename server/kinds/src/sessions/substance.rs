//! Tells a reply that taught something from one that only reports routine work, or that nothing is known.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;
use tacit_text::{Overlap, is_english, is_identifier, key_words, sentences, word_count};

/// Fewer words of its own than this make a receipt, such as "Done, bumped to 1.4.2".
const FEWEST_NEW_WORDS: usize = 4;

/// In another language the words of a progress report are not known, so they count too.
const FEWEST_NEW_FOREIGN_WORDS: f32 = 5.0;

/// A text shows within this much whether it has substance, and a save waits for the look.
const LOOKED_AT_BYTES: usize = 2000;

/// The words of a progress report.
const ROUTINE: &str = "done ok okay sure yes finished complete completed ready clean green good great fine successfully \
    now already everything nothing anything else need let know ll ve will going start first next look check read run ran \
    fix add update change made make remove create wrote write bump commit push pass fail work test file code error warning \
    issue one two three four five all both";

/// A reply with more words than this has more to say than that it does not know.
const BRIEF_WORDS: f32 = 40.0;

/// Of five letters or more. Even without those of grammar, they are more than `BRIEF_WORDS`.
const PLAINLY_MANY_WORDS: usize = 55;

/// A plea of ignorance opens its reply, perhaps after "Let me look."
const OPENING_SENTENCES: usize = 3;

/// "I have no record of that", in lower case. Each alternative needs the speaker or the past, so that a finding about
/// a program's records or memory is none.
const IGNORANCE: &str = concat!(
    r"(?-u:\b)i(('ve| have| had| see| found| find) (no|nothing)| ?(do|did|could|can|have|was|am|'m) ?(not|n't|'t| unable))",
    r".*(records?|memor|recall|recollect|remember|know|aware|notes?|information|context|history|decision|mention|find anything|earlier|previous|prior)",
    r"|(?-u:\b)(no|nothing) .*(record|memory|notes?|stored|saved|recorded|mention)[^.]{0,20} (of|about|on|regarding) ",
    r"(it|that|this|any|an? (earlier|prior|previous|decision))|no (earlier|prior|previous|stored|saved|recorded) (decision|discussion|conversation|note|memor)",
    r"|(没有|沒有|未|不)(能)?(找到|查到).*(记录|記錄|记忆|决定|決定|信息)|找不到.*(记录|記錄|记忆|决定|決定|信息)",
    r"|我[^。]{0,6}(不记得|不記得|不知道|没有.*(记录|记忆|信息))|(记忆|記憶)(中|里)[^。]{0,3}(没有|沒有)",
    r"|(記録|記憶|情報|決定)[^。]{0,8}(見つかりません|見当たりません|ありません|残っていません)|覚えていません",
    r"|(기록|기억|정보|결정)[^.]{0,12}(찾을 수 없|찾지 못|없습니다|없어요|나지 않)",
    r"|(не (могу найти|наш[её]л|нашла|удалось найти|вижу|знайш)|у меня нет|у мене немає).*(запис|сведен|информац|інформац|упомин|решени|рішен)|не помню",
    r"|ich .*(keine?[nr]?|nichts).*(aufzeichnung|erinnerung|information|eintr|entscheidung|notiz|gespeichert)",
    r"|je n[e'].*(trace|souvenir|information|décision|enregistrement)",
    r"|(no|não) (tengo|tenho|encuentro|encontré|encontro|encontrei|recuerdo|he encontrado).*(regist|recuerdo|informa|constancia|decis)",
    r"|non (ho|trovo|ricordo).*(traccia|memoria|informazion|decision)",
    r"|(لا أجد|لم أجد|ليس لدي|لا أتذكر)|(रिकॉर्ड|जानकारी|याद) नहीं|ไม่(พบ|มี)(บันทึก|ข้อมูล)|δεν (βρίσκω|βρήκα|θυμάμαι|έχω κα)",
);

pub(super) fn has_substance(reply: &str, prompt: &str) -> bool {
    static ROUTINE_WORDS: LazyLock<Vec<String>> = LazyLock::new(|| key_words(ROUTINE));
    let [reply, prompt] = [reply, prompt].map(|text| &text[..text.floor_char_boundary(LOOKED_AT_BYTES)]);
    if is_plainly_long(reply, prompt) {
        return true;
    }
    let says_enough = if is_english(reply) {
        let asked = key_words(prompt);
        let is_new = |word: &&String| {
            word.contains(char::is_alphabetic) && !asked.contains(word) && !ROUTINE_WORDS.contains(word)
        };
        key_words(reply).iter().filter(is_new).count() >= FEWEST_NEW_WORDS
    } else {
        word_count(reply) - Overlap::of(reply, prompt, |_| 1.0).held >= FEWEST_NEW_FOREIGN_WORDS
    };
    says_enough && !(is_bare(reply, prompt) && pleads_ignorance(reply))
}

/// Too many long words of its own for a receipt or a plea. Weighing them would be most of the cost of an import.
fn is_plainly_long(reply: &str, prompt: &str) -> bool {
    let mut own = HashSet::new();
    let long = reply.split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().nth(4).is_some());
    long.filter(|word| !prompt.contains(word) && own.insert(*word)).nth(PLAINLY_MANY_WORDS).is_some()
}

/// Whether a reply is brief, and has no number and no name from code that its prompt lacks. In any language, that is
/// the shape of "I have no record of that".
fn is_bare(reply: &str, prompt: &str) -> bool {
    let is_particular = |token: &str| token.contains(char::is_numeric) || is_identifier(token) || token.contains('/');
    let tokens = reply.split(|c: char| !(c.is_ascii_alphanumeric() || "_./".contains(c)));
    // Where an agent looked says nothing of the topic.
    let mut tokens = tokens.map(|token| token.trim_matches('.')).filter(|token| !token.ends_with(".md"));
    !tokens.any(|token| is_particular(token) && !prompt.contains(token)) && word_count(reply) <= BRIEF_WORDS
}

/// Goes by shape, where `IGNORANCE` goes by words. In English a reply that denies nothing is known to be no such plea.
pub fn may_be_ignorance(reply: &str, prompt: &str) -> bool {
    // "Don't" and its like end in the word `t`.
    const DENIALS: [&str; 8] = ["no", "not", "t", "cannot", "nothing", "none", "unable", "unknown"];
    let denies = || reply.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| DENIALS.contains(&word));
    is_bare(reply, prompt) && (!is_english(reply) || denies())
}

/// Whether a sentence of a longer reply only says that nothing is remembered.
pub(super) fn is_plea(sentence: &str) -> bool {
    // The pattern is slow to compile, and few sentences could match it.
    const SUBJECTS: [&str; 6] = ["record", "memory", "recall", "remember", "previous conversation", "earlier decision"];
    let lower = sentence.to_lowercase();
    SUBJECTS.iter().any(|subject| lower.contains(subject))
        && ["i ", "there is no ", "there's no "].iter().any(|speaker| lower.starts_with(speaker))
        && is_bare(sentence, "")
        && pleads_ignorance(sentence)
}

fn pleads_ignorance(reply: &str) -> bool {
    static PLEA: LazyLock<Regex> = LazyLock::new(|| Regex::new(IGNORANCE).expect("a tested pattern"));
    let reply = reply.to_lowercase().replace('’', "'");
    sentences(&reply).take(OPENING_SENTENCES).any(|sentence| PLEA.is_match(sentence))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_receipt_nor_ignorance_is_substance() {
        for reply in [
            "I can't find any record of an earlier decision about invoice numbering, and nothing is stored in memory about it.",
            "Let me look. I don’t have access to previous conversations. Tell me the scheme, and I will save it.",
            "There is no record of that decision in the project's notes or history.",
            "我没有找到关于发票编号方案的任何历史记录，记忆里也没有保存相关内容。",
            "Я не нашёл никаких записей о прежнем решении по нумерации счетов.",
            "Ich finde keine Aufzeichnung einer früheren Entscheidung über die Nummerierung der Rechnungen.",
            "請求書の採番方式について、以前の決定の記録は見つかりませんでした。",
            "已完成，测试都通过了。",
            "Готово, все тесты проходят.",
        ] {
            assert!(!has_substance(reply, "what did we decide"), "{reply}");
        }
        for reply in [
            "No record is written when the transaction fails, since the outbox shares it.",
            "I have no record of that, but next_number in billing.rs restarts the counter each year.",
            "发票编号每年重置，并以国家代码作为前缀。",
            "Нумерация счетов начинается заново каждый год, с префиксом страны.",
        ] {
            assert!(has_substance(reply, "what did we decide"), "{reply}");
        }
    }
}
