//! Any text: its secrets, words, chunks and summaries, and the forms in which it is only text.

use tacit_fuzz::Fuzzer;
use tacit_text::{
    OVERVIEW_CHARS, chunks, first_sentence, json, key_words, overview, printable, secrets, slug, title_from, words,
};

/// Made up.
const RANDOM: &str = "q7Zt2LmX9cVb4NwK8sRd1HfJ6yPg3TaE5uBo";

#[test]
fn fuzz_redaction_leaves_no_secret_and_all_else() {
    let samples = [
        format!("Push with ghp_{RANDOM} or api_key: {RANDOM}, then\nAuthorization: Bearer {RANDOM}\n"),
        "DB_PASSWORD=\"s3cr3tpw\" mysql -u root -pt1ger99 shop; curl -u ana:hunter2! https://example.com\n".to_owned(),
        "| User | Пароль |\n|---|---|\n| ana | w4lrus77 |\n\n**Password:** 密码是t1ger99。 deploy --token x\n"
            .to_owned(),
        "Use postgres://app:w4lrus77@db/shop or Server=db;Password=tiger; the password is hashed.\n".to_owned(),
        format!("-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}{RANDOM}\n-----END RSA PRIVATE KEY-----\n"),
    ];
    let samples = samples.each_ref().map(String::as_str);
    let pieces = "password is ¦token=¦mysql ¦ -p¦curl ¦ -u ¦://¦@¦sk-¦ghp_¦${X}¦[redacted key]¦`¦;¦\\\n¦EXAMPLE";
    Fuzzer { name: "secrets", samples: &samples, pieces, cases: 1500 }.run(secrets::find, |text, found| {
        assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        for secret in &found {
            let line = text.split('\n').nth(secret.line - 1).unwrap();
            assert_eq!(line.chars().nth(secret.column - 1), text[secret.range.clone()].chars().next());
        }
        let redacted = secrets::redact(text);
        assert_eq!(secrets::find(&redacted), [], "{redacted:?}");
        assert!(text.starts_with(redacted.split("[redacted ").next().unwrap()));
        // A token is found wherever it stands between spaces.
        let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
        let planted = format!("{before} glpat-Zz{} {after}", &RANDOM[..24]);
        assert!(!secrets::redact(&planted).contains("Zzq7Zt"));
        !found.is_empty()
    });
}

#[test]
fn fuzz_words_chunks_and_summaries() {
    let samples = [
        "# Café port\n\nUse `parseHTTPHeader`, e.g. in __init__, because **it** is fast. Then more.\n\n- One\n- Two\n",
        "Date: 2026-03-01\n\n## Decision\n\n连接池不能超过二十。否则超时。\n\n```rust\nlet ＡＰＩ = get_user();\n```\n",
    ];
    let pieces = "# ¦**¦__¦`¦```\n¦[¦](¦)¦<a>¦<!--¦&amp;¦. ¦e.g. ¦ because ¦- ¦> ¦===\n¦_¦Ab";
    let read = |text: &str| (words(text), title_from(text), first_sentence(text), overview(text));
    Fuzzer { name: "prose", samples: &samples, pieces, cases: 1000 }.run(
        read,
        |text, (all, title, sentence, overview)| {
            assert!(all.iter().all(|word| !word.is_empty() && !word.contains(char::is_whitespace)), "{all:?}");
            assert!(key_words(text).iter().all(|word| all.contains(word)));
            assert!(title.chars().count() <= 80 && !title.contains('\n') && !sentence.contains('\n'));
            assert!(overview.chars().count() <= OVERVIEW_CHARS);
            let name = slug(text);
            assert!(name.len() <= 48 && !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '-'));
            let pieces = chunks(text, 17);
            assert!(pieces.iter().all(|piece| (1..=17).contains(&piece.chars().count())));
            assert!(
                pieces.concat().chars().filter(|c| !c.is_whitespace()).eq(text.chars().filter(|c| !c.is_whitespace()))
            );
            assert!(!printable(text).contains(|c: char| c.is_control() && !"\n\t".contains(c) || c == '\u{202e}'));
            true
        },
    );
}

#[test]
fn fuzz_mended_and_printable_json_keep_their_value() {
    let samples = [r#"["a \ud83d\ude00 \\ud83d \n b", "\u00e9 \" c"]"#, r#""cut \ud83d""#];
    let pieces = "\\ud83d¦\\ude00¦\\\\¦\\u¦\\u+800¦\u{9b}¦\u{7f}";
    let mend = |text: &str| json::whole_characters(text).into_owned();
    Fuzzer { name: "JSON escapes", samples: &samples, pieces, cases: 3000 }.run(mend, |text, mended| {
        let read = |json: &str| serde_json::from_str::<serde_json::Value>(json);
        assert!(read(text).is_err() || mended == text);
        match read(&mended) {
            Ok(value) => assert_eq!(read(&json::printable(&value.to_string())).unwrap(), value),
            Err(cause) => {
                assert!(!cause.to_string().contains("surrogate") || text.matches("\\u").count() > 1, "{cause}")
            }
        }
        read(&mended).is_ok()
    });
}
