//! Tells what a text is written in, and which of its words are only grammar.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::words::lower_case;

/// As finely as models differ in what they can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Writing {
    /// With names from code, and any other Latin text that shows no sign of its language.
    English,
    OtherLatin,
    Cyrillic,
    Greek,
    Arabic,
    Hebrew,
    Devanagari,
    Thai,
    Han,
    Kana,
    Hangul,
    Other,
}

/// A text is readable while no more than this share of its words is not, as with a quoted label in an English request.
const MOST_UNREAD: f32 = 0.3;
/// Common in English, and rare in other languages.
const ENGLISH_SIGNS: &str = "the and of is are with that this for it be not from when what how why should we you by at";
/// German, Dutch, the Romance and Nordic languages, Polish, Czech, Turkish, Indonesian and Vietnamese. The public
/// lists hold words that programmers mean, such as "time" and "work".
const LATIN_GRAMMAR: &str = "der die das dem den des ein eine einen einem einer und oder aber ist sind wird werden wurde nicht \
    kein keine mit von vom zu zum zur im auf aus bei nach vor für über wie wir ich du sie es sich auch noch nur wenn dass weil \
    muss müssen soll sollen kann können haben warum welche welcher wann bitte het een van niet zijn wordt worden voor naar \
    ook hoe wat moet le la les un une de et ou est sont pas ne que qui quoi dans sur avec au aux ce cette il elle nous vous je \
    en doit faut quel quelle pourquoi combien quand où être el los las una del al por para con sin se su sus lo como cómo qué cuál cuánto cuántos cuántas cuándo dónde quanto quantos quando qual onde está están \
    debe hay pero porque os um uma da dos na nas em não são com ao deve você gli di della dei delle che è sono nel nella alla \
    perché och att är inte det som på för og ikke er til af nie się jest są jak czy dla przez od oraz że jsou není ve bir bu \
    için ile mi mı ne nasıl neden değil yang dan untuk dengan tidak ini itu dari ke apa harus adalah của và là các không được \
    trong những một có này thì phải";
/// Russian, Ukrainian, Greek, Arabic, Persian, Hebrew and Hindi.
const OTHER_GRAMMAR: &str = "и в во не на я с со что как а то все всё так но да ты к у же вы за бы по мне от о об из ли если \
    или ни быть был была было были будет до вас нам нас мы они он она оно их его ее её это этот эта эти этого для при чем чтобы где \
    когда почему зачем какой какая какое какие каких сколько кто там тут уже еще ещё есть нет надо нужно можно наш наши через \
    пожалуйста і й з із що як це чи та ми ви від але який яка які чому потрібно треба \
    ο η το οι τα του της των τον την τη τους τις και να θα δεν μην με σε από για στο στη στην στον στα στις που πού πώς πως τι \
    είναι ένα ένας μια ή αν ότι γιατί πρέπει πόσο ποιο ποια μας \
    في من إلى الى على عن مع هل ما ماذا لماذا كيف متى كم أن ان إن لا لم لن هذا هذه ذلك التي الذي هو هي نحن و أو ثم كان يجب كل قد يتم \
    از به در که را با این آن است برای چه چرا باید של את על עם לא זה מה איך למה האם אם כי או הוא היא יש צריך \
    का की के को में से पर और या है हैं था थे थी हो होता होती होते यह वह ये इस उस एक क्या क्यों कैसे कब कितने कितना कितनी नहीं ने भी तो \
    ही लिए हम मैं आप कर करें करो करना करते किया जाता जाती जाते चाहिए";
/// For scripts in which grammar clings to the word before it. All of hiragana counts too.
const CLINGING_GRAMMAR: &str = "的 了 吗 嗎 呢 吧 啊 呀 是 在 和 与 我 你 他 它 们 們 这 這 那 哪 要 把 被 也 都 就 还 還 很 不 没 沒 有 个 個 \
    请 請 帮 幫 给 給 已 该 什么 什麼 怎么 怎麼 怎样 为什么 為什麼 为何 如何 多久 多少 多长 可以 应该 應該 需要 必须 必須 一下 所有 时候 何 \
    은 는 을 를 이 가 에 의 로 와 과 도 서 요 다 까 나 니 습 합 입 하 해 했 할 한 줘 야 으 됩 되 돼 왜 몇 어떻게 무엇 언제 얼마 \
    ที่ การ ความ และ หรือ ของ ใน ไม่ ได้ ให้ ต้อง จะ เป็น มี ว่า กับ นี้ ไหม อะไร อย่างไร ทำไม เท่าไร ครับ ค่ะ หน่อย ช่วย แล้ว เรา";

impl Writing {
    /// Any Latin letter or digit is `English`: only a whole text can show another language.
    pub(crate) fn of(letter: char) -> Self {
        match letter {
            '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}' | '\u{2070}'..='\u{218f}' | '\u{ff10}'..='\u{ff5a}' => {
                Self::English
            }
            '\u{370}'..='\u{3ff}' | '\u{1f00}'..='\u{1fff}' => Self::Greek,
            '\u{400}'..='\u{52f}' => Self::Cyrillic,
            '\u{590}'..='\u{5ff}' => Self::Hebrew,
            '\u{600}'..='\u{6ff}' | '\u{750}'..='\u{77f}' => Self::Arabic,
            '\u{900}'..='\u{97f}' => Self::Devanagari,
            '\u{e00}'..='\u{e7f}' => Self::Thai,
            '\u{3040}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Self::Kana,
            '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}' => Self::Han,
            '\u{1100}'..='\u{11ff}' | '\u{3130}'..='\u{318f}' | '\u{ac00}'..='\u{d7af}' => Self::Hangul,
            _ => Self::Other,
        }
    }
}

/// How many letters make a word, in a script whose words no space sets apart from each other or from their endings.
pub(crate) fn letters_a_word(letter: char) -> Option<usize> {
    match Writing::of(letter) {
        Writing::Han | Writing::Hangul => Some(2),
        Writing::Kana => Some(4),
        Writing::Thai => Some(5),
        // Lao, Myanmar and Khmer.
        _ => matches!(letter, '\u{e80}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}').then_some(5),
    }
}

/// Whether someone who `knows` some kinds of writing can read enough of `text`. All are taken to know English.
pub fn is_readable(text: &str, knows: impl Fn(Writing) -> bool) -> bool {
    let latin = if is_other_latin(text) { Writing::OtherLatin } else { Writing::English };
    if text.is_ascii() {
        return latin == Writing::English || knows(latin);
    }
    let mut amounts: Vec<(Writing, f32)> = Vec::new();
    for token in text.split_whitespace() {
        let letters: Vec<char> = token.chars().filter(|c| c.is_alphabetic()).collect();
        for run in letters.chunk_by(|a, b| Writing::of(*a) == Writing::of(*b)) {
            let words = letters_a_word(run[0]).map_or(1.0, |letters| run.len() as f32 / letters as f32);
            let writing = match Writing::of(run[0]) {
                Writing::English => latin,
                // A symbol, as in "5 μs".
                Writing::Greek if run.len() == 1 => continue,
                writing => writing,
            };
            match amounts.iter_mut().find(|(known, _)| *known == writing) {
                Some((_, amount)) => *amount += words,
                None => amounts.push((writing, words)),
            }
        }
    }
    let most = MOST_UNREAD * amounts.iter().map(|(_, amount)| amount).sum::<f32>();
    amounts.retain(|(writing, _)| *writing != Writing::English);
    // Asking may cost a request, so it is not done for a stray word.
    amounts.iter().map(|(_, amount)| amount).sum::<f32>() <= most
        || amounts.iter().filter(|(writing, _)| !knows(*writing)).map(|(_, amount)| amount).sum::<f32>() <= most
}

/// Whether rules that know English words can judge `text`.
pub fn is_english(text: &str) -> bool {
    is_readable(text, |_| false)
}

fn set(words: &'static str) -> HashSet<&'static str> {
    words.split_whitespace().collect()
}

static LATIN: LazyLock<HashSet<&str>> = LazyLock::new(|| set(LATIN_GRAMMAR));

/// Goes by grammar and accents in plain words, so that names and code count for nothing.
pub(crate) fn is_other_latin(text: &str) -> bool {
    static ENGLISH: LazyLock<HashSet<&str>> = LazyLock::new(|| set(ENGLISH_SIGNS));
    let (mut words, mut english, mut foreign, mut is_plain_to_see) = (0, 0, 0, false);
    let mut signs = HashSet::default();
    for (n, token) in text.split_whitespace().enumerate() {
        let word = token.trim_matches([',', '.', '?', '!', ':', '¿', '¡']);
        let is_latin = word.chars().all(|c| c.is_alphabetic() && Writing::of(c) == Writing::English);
        if word.is_empty() || !is_latin || word.chars().skip(1).any(char::is_uppercase) {
            continue;
        }
        let (has_capital, word) = (word.starts_with(char::is_uppercase), lower_case(word));
        let is_grammar = LATIN.contains(&*word);
        let is_name = has_capital && !(n == 0 && is_grammar);
        words += 1;
        english += usize::from(ENGLISH.contains(&*word));
        if !is_name && (is_grammar || !word.is_ascii()) {
            foreign += 1;
            // No word that English has borrowed has three accents.
            is_plain_to_see |= is_grammar && word.len() > 3 || word.chars().filter(|c| !c.is_ascii()).count() > 2;
            signs.insert(word);
        }
    }
    (signs.len() > 1 || is_plain_to_see) && foreign > 2 * english && foreign * 10 >= words
}

/// Whether a word is grammar in a language other than English. `is_other_latin` is about the text around it.
pub(crate) fn is_foreign_grammar(word: &str, is_other_latin: bool) -> bool {
    static OTHER: LazyLock<HashSet<&str>> = LazyLock::new(|| set(OTHER_GRAMMAR));
    is_other_latin && LATIN.contains(word.to_lowercase().as_str())
        || !word.is_ascii() && OTHER.contains(word.to_lowercase().as_str())
}

/// For each letter of a run without spaces, whether it is grammar.
pub(crate) fn clinging_grammar(run: &[char]) -> Vec<bool> {
    static CLINGING: LazyLock<Vec<Vec<char>>> = LazyLock::new(|| {
        use unicode_normalization::UnicodeNormalization;
        CLINGING_GRAMMAR.split_whitespace().map(|word| word.nfkc().collect()).collect()
    });
    let mut marks: Vec<bool> = run.iter().map(|letter| ('\u{3040}'..='\u{309f}').contains(letter)).collect();
    for (at, letter) in run.iter().enumerate() {
        for word in CLINGING.iter().filter(|word| word[0] == *letter && run[at..].starts_with(word)) {
            marks[at..at + word.len()].fill(true);
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn english_may_hold_names_code_and_a_quotation() {
        for text in [
            "",
            "404",
            "Change the label to 提交订单 on the checkout page",
            "de facto DER encoding",
            "el.remove() el el",
            "José García reviews café menus",
            "wait 5 μs",
            "workers die silently",
        ] {
            assert!(is_english(text), "{text}");
        }
    }

    #[test]
    fn each_language_needs_a_reader_of_its_own() {
        for (text, writing) in [
            ("修复 refreshToken 的过期问题", Writing::Han),
            ("ok, продолжай", Writing::Cyrillic),
            ("결제 API 재시도", Writing::Hangul),
            ("ต้องรัน migration ก่อน", Writing::Thai),
            ("Die Logs werden jede Woche rotiert.", Writing::OtherLatin),
            ("Günlükler her hafta döndürülür", Writing::OtherLatin),
            ("ლოგები ინახება", Writing::Other),
        ] {
            assert!(!is_english(text) && is_readable(text, |known| known == writing), "{text}");
        }
    }
}
