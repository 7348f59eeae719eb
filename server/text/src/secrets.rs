//! Finds credentials in text, so that they are refused or redacted and never stored.

use std::{borrow::Cow, collections::HashSet, ops::Range, sync::OnceLock};

use regex::Regex;

/// How what stands for a secret starts.
const MARK: &str = "[redacted ";
/// How much of a value is searched again. All of it would take time by the square of a long word.
const OVERLAP_BYTES: usize = 48;
/// Ways to keep a password, whose digits make them look like one.
const METHODS: [&str; 9] = ["argon2", "pbkdf2", "sha256", "sha-", "sha512", "base64", "utf-", "aes-", "oauth2"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// Such as "GitHub token".
    pub kind: &'static str,
    pub range: Range<usize>,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

struct Rule {
    kind: &'static str,
    /// In lower case. The pattern is compiled only for a text that holds one, which keeps a hook fast.
    cues: &'static [&'static str],
    /// The secret is its first group, or all of it.
    pattern: &'static str,
    is_real: fn(&str) -> bool,
}

const fn issued(kind: &'static str, cues: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, cues, pattern, is_real: |value| is_varied(value) && !value.contains("EXAMPLE") }
}

const RULES: [Rule; 27] = [
    Rule {
        kind: "private key",
        cues: &["private key"],
        pattern: r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[A-Za-z0-9+/=:,\\ \t\r\n-]{40,}",
        is_real: |value| value.split(|c: char| c.is_whitespace()).any(|line| line.len() >= 40),
    },
    issued("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"gh[pousr]_[A-Za-z0-9]{30,}"),
    issued("GitHub token", &["github_pat_"], r"github_pat_[A-Za-z0-9_]{30,}"),
    issued("GitLab token", &["glpat-"], r"glpat-[A-Za-z0-9_-]{20,}"),
    issued("Slack token", &["xox", "xapp-"], r"(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{14,}"),
    issued("Slack webhook", &["hooks.slack.com"], r"hooks\.slack\.com/services/[A-Z0-9]+/[A-Z0-9]+/([A-Za-z0-9]{16,})"),
    issued("AWS access key", &["akia", "asia"], r"(?-u:\b)(?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)"),
    issued("Google API key", &["aiza"], r"AIza[A-Za-z0-9_-]{35}"),
    Rule { kind: "API key", cues: &["sk-"], pattern: r"(?-u:\b)sk-[A-Za-z0-9_-]{24,}", is_real: is_random },
    issued("Stripe key", &["k_live_", "k_test_", "whsec_"], r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    issued(
        "registry token",
        &["npm_", "pypi-age", "hf_"],
        r"(?-u:\b)(?:(?:npm|hf)_[A-Za-z0-9]{32,}|pypi-AgE[A-Za-z0-9_-]{40,})",
    ),
    issued("SendGrid key", &["sg."], r"SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{30,}"),
    issued("JSON web token", &["eyj"], r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16,}"),
    Rule {
        kind: "connection string",
        cues: &["://"],
        pattern: r"[a-zA-Z][a-zA-Z0-9+.-]*://[^ \t\n:/@]*:([^ \t\n/]+|[^ \t\n/@]*[A-Za-z][0-9][^ \t\n@]*)@[A-Za-z0-9\[]",
        is_real: |value| !is_placeholder(value),
    },
    Rule {
        kind: "connection string",
        cues: &[";password=", "; password=", ";pwd=", "accountkey=", "accesskey="],
        pattern: r#"(?i-u:; ?(?:password|pwd|accountkey|sharedaccesskey))=([^ \t\n;"']+)"#,
        is_real: |value| !is_placeholder(value),
    },
    Rule {
        kind: "authorization header",
        cues: &["bearer ", "authorization: basic ", "authorization: token "],
        pattern: r"(?i-u:bearer|authorization: (?:basic|token)) ([A-Za-z0-9+/=._~-]{16,})",
        is_real: is_random,
    },
    Rule {
        kind: "password",
        cues: &["passw", "passphrase", "pwd", "_pass"],
        pattern: r#"(?i-u:password|passwd|passphrase|pwd|_pass)["'`*]*(?:[ \t]*[:=]+>?[ \t]*|(?: (?:for|of|to|on) [^\n.,;:]{1,40}?)? is:? )["'`]?([^ \t\n"'`]{6,})"#,
        is_real: is_password,
    },
    Rule {
        kind: "password",
        cues: &["mysql", "mariadb"],
        pattern: r#"(?:mysql|mariadb)[a-z-]*(?: (?:[^\n|;&]|\\\n)*?)? -p["']?([^ \t\n"'`;]+)"#,
        // Not Docker's ports, nor the options of `find`.
        is_real: |value| {
            !(is_placeholder(value)
                || value.contains(':') && is_numbers(value)
                || ["rint", "rune", "erm", "ath"].contains(&value))
        },
    },
    Rule {
        kind: "password",
        cues: &["curl "],
        pattern: r#"curl(?: (?:[^\n|;]|\\\n)*?)? (?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])["']?[^ \t\n:"'/]*:([^ \t\n"'`;/][^ \t\n"'`;]*)"#,
        is_real: |value| !is_placeholder(value),
    },
    Rule {
        kind: "password",
        cues: &["--password ", "sshpass ", "redis-cli ", "docker login "],
        pattern: r#"(?:--password |sshpass -p ?|redis-cli(?: [^\n|;&]*?)? -a |docker login(?: [^\n|;&]*?)? -p )["']?([^ \t\n"'`;]+)"#,
        is_real: is_password,
    },
    Rule {
        kind: "token",
        cues: &["token"],
        pattern: r#"(?i-u:token)["'`*]*(?:[ \t]*[:=]+>?[ \t]*|(?: (?:for|of|to|on) [^\n.,;:]{1,40}?)? is:? )["'`]?([A-Za-z0-9+/=_.~-]{16,})"#,
        is_real: is_random,
    },
    Rule {
        kind: "key",
        cues: &["secret", "key"],
        pattern: r#"(?i-u:secret|(?:api|access|secret|private|signing|encryption|auth|license|licence)[ _-]?key)["'`*]*(?:[ \t]*[:=]+>?[ \t]*|(?: (?:for|of|to|on) [^\n.,;:]{1,40}?)? is:? )["'`]?([A-Za-z0-9+/=_.~-]{16,})"#,
        is_real: is_random,
    },
    Rule {
        kind: "key",
        cues: &["_key"],
        // A variable of the environment, other than a PUBLIC_KEY.
        pattern: r#"(?:[A-BD-Z0-9]|[^I]C|[^L]IC)_KEY(?:_BASE)?(?:=|: )["']?([A-Za-z0-9+/=_.~-]{20,})"#,
        is_real: is_random,
    },
    Rule { kind: "token", cues: &["sig="], pattern: r"[?&]sig=([A-Za-z0-9%+/=]{24,})", is_real: is_random },
    Rule {
        kind: "password",
        cues: &["passw", "secret_key"],
        pattern: r#"(?i-u:password|passwd|secret_key)(?:["']?[ \t]*(?:=>?|:)[ \t]*["']|>)([^ \t\n"'<]{8,})["'<]"#,
        is_real: is_literal_password,
    },
    Rule {
        kind: "password",
        cues: &["password="],
        pattern: r"PASSWORD=([a-zA-Z]{12,})(?:[ \t\r\n]|$)",
        is_real: |value| !is_placeholder(value) && !value.to_ascii_lowercase().contains("passw"),
    },
    Rule {
        kind: "password",
        cues: &["password "],
        pattern: r#"(?i-u:password) ([^ \t\n"'`]{8,})"#,
        is_real: |value| {
            is_password(value)
                && value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '&'])
                && value.contains(|c: char| c.is_ascii_digit())
        },
    },
];

/// In order of position, without overlaps.
pub fn find(text: &str) -> Vec<Secret> {
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let lower = text.to_ascii_lowercase();
    let mut found: Vec<(Range<usize>, &str)> = Vec::new();
    for (rule, compiled) in
        RULES.iter().zip(&COMPILED).filter(|(rule, _)| rule.cues.iter().any(|cue| lower.contains(cue)))
    {
        let pattern = compiled.get_or_init(|| Regex::new(rule.pattern).expect("a test compiles every rule"));
        let mut from = 0;
        while let Some(groups) = pattern.captures_at(text, from) {
            let value = groups.get(1).unwrap_or(groups.get_match());
            found.extend((rule.is_real)(value.as_str()).then_some((value.range(), rule.kind)));
            // What was taken for a value may end with the next secret's name, as in `pwd=x;passwd="..."`.
            let near_end = text.ceil_char_boundary(value.end().saturating_sub(OVERLAP_BYTES));
            from = if groups.len() > 1 { value.start().max(near_end) } else { value.end() };
        }
    }
    found.sort_by_key(|(range, _)| range.start);
    let mut secrets: Vec<Secret> = Vec::new();
    for (range, kind) in found {
        let (from, mut line, mut column) = match secrets.last_mut() {
            Some(last) if range.start < last.range.end => {
                last.range.end = last.range.end.max(range.end);
                continue;
            }
            Some(last) => (last.range.start, last.line, last.column),
            None => (0, 1, 1),
        };
        for c in text[from..range.start].chars() {
            (line, column) = if c == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        secrets.push(Secret { kind, range, line, column });
    }
    secrets
}

/// With each secret replaced by `[redacted <kind>]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    let (mut redacted, mut from) = (String::new(), 0);
    for secret in find(text) {
        redacted.push_str(&format!("{}{MARK}{}]", &text[from..secret.range.start], secret.kind));
        from = secret.range.end;
    }
    if from == 0 { Cow::Borrowed(text) } else { Cow::Owned(redacted + &text[from..]) }
}

/// How many of `redact`'s marks a text has.
pub fn redactions(text: &str) -> usize {
    let names_a_kind =
        |rest: &&str| RULES.iter().any(|rule| rest.strip_prefix(rule.kind).is_some_and(|rest| rest.starts_with(']')));
    text.split(MARK).skip(1).filter(names_a_kind).count()
}

/// Stands for a secret: a variable, a template's hole, a mask or the word itself.
fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_reference = value
        .strip_prefix('$')
        .is_some_and(|name| name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_alphabetic() || c == '_'));
    is_variable
        || is_reference
        || value.starts_with(['<', '{', '[', '%', '…'])
        || value.chars().all(|c| "*xX.•".contains(c))
        || ["pass", "password", "passwd", "pwd", "pw", "secret", "token", "changeme"].contains(&lower.as_str())
        || ["your", "example", "placeholder", "redacted"].iter().any(|word| lower.contains(word))
}

/// Has the digits or symbols that set a password apart from the rest of a sentence, and is not code or a path.
fn is_password(value: &str) -> bool {
    let value = value.trim_end_matches(['.', ',', ';', ':', ')', '*']);
    let is_code = value.contains(['(', '[', '<']) || value.contains("://") || value.starts_with(['/', '~', '.']);
    let is_path = value.contains('/') && !value.contains(|c: char| c.is_ascii_uppercase());
    let is_phrase = value.rsplit_once('-').is_some_and(|(_, last)| last.ends_with("ed") || last == "bit");
    let marked = value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+?".contains(c));
    let is_method = METHODS.iter().any(|method| value.to_ascii_lowercase().starts_with(method));
    marked && value.len() >= 6 && !(is_code || is_path || is_phrase || is_method || is_placeholder(value))
}

/// For all of a quoted value, which is no code whatever signs it has, but may be a label or a name.
fn is_literal_password(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.bytes().filter(class).count();
    let is_mixed = has(u8::is_ascii_lowercase) > 0 && (has(u8::is_ascii_digit) > 0 || has(u8::is_ascii_uppercase) > 3);
    let is_name = value.to_ascii_lowercase().contains("passw") || value.starts_with(['/', '~', '.', '#']);
    is_mixed && !(is_name || is_placeholder(value) || METHODS.iter().any(|method| value.starts_with(method)))
}

/// Has one long run of mixed letters and digits, or of mixed case, as no name or path does.
fn is_random(value: &str) -> bool {
    let mixed = |run: &str| {
        let class = |b: &u8| (b.is_ascii_digit(), b.is_ascii_uppercase());
        let changes = run.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
        let share = if run.contains(|c: char| c.is_ascii_digit()) { 4 } else { 2 };
        run.len() >= 12 && changes * share >= run.len() - 4
    };
    !is_placeholder(value) && is_varied(value) && value.split(['/', '_', '.', '-']).any(mixed)
}

fn is_numbers(value: &str) -> bool {
    !value.contains(char::is_alphabetic)
}

/// Not a mask such as `ghp_xxxxxxxx`.
fn is_varied(value: &str) -> bool {
    value.chars().collect::<HashSet<_>>().len() >= 10
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Zt2LmX9cVb4NwK8sRd1HfJ6yPg3TaE5uBo";

    #[test]
    fn every_rule_compiles() {
        assert!(RULES.iter().all(|rule| Regex::new(rule.pattern).is_ok()));
    }

    #[test]
    fn names_the_kind_and_the_place() {
        for (text, kind) in [
            (format!("ghp_{RANDOM}"), "GitHub token"),
            (format!("sk-ant-api03-{RANDOM}"), "API key"),
            (format!("AKIA{}", RANDOM[..16].to_uppercase()), "AWS access key"),
            (format!("postgres://app:{}@db/shop", &RANDOM[..8]), "connection string"),
            ("Server=db;User Id=sa;Password=tiger;".to_owned(), "connection string"),
            ("The password for staging is hunter2!".to_owned(), "password"),
            ("pwd=none;PASSWD=\"s3cr3tpw\"".to_owned(), "password"),
            ("DB_PASSWORD=\"s3cr3tpw\"".to_owned(), "password"),
            (format!("api_key: {RANDOM}"), "key"),
            (format!("ANTHROPIC_KEY={RANDOM}"), "key"),
            (format!("SECRET_KEY_BASE={RANDOM}"), "key"),
            (format!("The API key for the mailer is {RANDOM}"), "key"),
            (format!("The deploy token for staging is {RANDOM}"), "token"),
            (format!("https://files.example.com/a?sp=r&sig={RANDOM}"), "token"),
            (format!("Authorization: Token {RANDOM}"), "authorization header"),
            ("postgres://app:Xk29/fjq7@db/shop".to_owned(), "connection string"),
            ("DB_PASSWORD=correcthorsebattery".to_owned(), "password"),
            ("password: \"TrOubAdorHorse\"".to_owned(), "password"),
            ("SECRET_KEY='x7(k2!m9#q@w4e'".to_owned(), "password"),
            ("'password' => 'Xk29fjq7Lm'".to_owned(), "password"),
            ("<password>Xk29fjq7Lm</password>".to_owned(), "password"),
            ("Log in as admin / password Xk29!fjq7".to_owned(), "password"),
            (format!("Authorization: Bearer {RANDOM}"), "authorization header"),
            (format!("-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}{RANDOM}\n"), "private key"),
            (format!("-----BEGIN PRIVATE KEY-----\r\n{RANDOM}{RANDOM}\r\n"), "private key"),
        ] {
            let found = find(&format!("Note\né {text}"));
            assert_eq!(
                found.iter().map(|secret| (secret.kind, secret.line)).collect::<Vec<_>>(),
                [(kind, 2)],
                "{text}"
            );
        }
        assert_eq!(find(&format!("é ghp_{RANDOM}"))[0].column, 3);
    }

    #[test]
    fn talk_about_secrets_is_no_secret() {
        for text in [
            "The token is read from Vault at secret/shop/api; see commit 4f2a9c1e7b3d5a6f8c0e1d2b3a4f5e6d7c8b9a01.",
            "The password is hashed with argon2, and the password is base64-encoded in transit.",
            "password = os.environ[\"DB_PASSWORD\"], or password: ${DB_PASSWORD}",
            "Use postgres://user:password@localhost/db or redis://:$REDIS_PASSWORD@cache, or http://localhost:8080/a@b",
            "The password is argon2id hashed. password: \"Passwort\", 'password' => 'newUserPasswordFieldName'",
            "SIGNING_PUBLIC_KEY=q7Zt2LmX9cVb4NwK8sRd1HfJ6yPg3TaE5uBo, https://registry.example.com:4873/@shop/a@2",
            "Tokens look like ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx; token = refreshAccessTokenForUser",
            "The secret is projects/shop-prod/secrets/stripe-key, and sk-learn-compatible-estimators-v2 is a package.",
        ] {
            assert_eq!(find(text), [], "{text}");
        }
    }

    #[test]
    fn redaction_leaves_the_rest() {
        assert_eq!(redact(&format!("token is ghp_{RANDOM} now")), "token is [redacted GitHub token] now");
    }
}
