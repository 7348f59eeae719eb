//! The words that people put before a secret, in many languages.

use std::{borrow::Cow, ops::Range};

use super::is_in_mark;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Class {
    /// A person may have chosen it, so it can be short and readable.
    Password,
    Token,
    Key,
    /// Most keys are names, so this counts only in a variable such as `MAILER_KEY`.
    AnyKey,
}

pub(super) const KINDS: [&str; 3] = ["password", "token", "key"];

const PASSWORDS: &str = "password,passwd,passphrase,passcode,pass,pwd,pw,passwort,kennwort,mot de passe,mot_de_passe,\
    motdepasse,mdp,contraseña,contrasena,contrasenya,clave,senha,palavra-passe,parola,parolă,wachtwoord,wagwoord,\
    lösenord,passord,adgangskode,kodeord,salasana,lykilorð,parool,parole,slaptažodis,hasło,haslo,heslo,geslo,lozinka,\
    jelszó,şifre,sifre,fjalëkalimi,pasahitza,cyfrinair,nenosiri,kata sandi,kata laluan,mật khẩu,пароль,парола,лозинка,\
    κωδικός,συνθηματικό,գաղտնաբառ,პაროლი,סיסמה,סיסמא,كلمة المرور,كلمة السر,رمز عبور,گذرواژه,پاس ورڈ,पासवर्ड,\
    পাসওয়ার্ড,கடவுச்சொல்,รหัสผ่าน,密码,密碼,口令,パスワード,暗証番号,비밀번호,암호,패스워드";
const TOKENS: &str = "token,credential,credentials,auth,pat,jeton,токен,令牌,權杖,トークン,토큰";
const KEYS: &str = "secret,secreto,segredo,segreto,geheimnis,sekret,schlüssel,clé,chave,chiave,sleutel,nyckel,klucz,\
    klíč,anahtar,anahtarı,секрет,ключ,مفتاح,מפתח,密钥,秘钥,密鑰,金鑰,シークレット,キー,秘密鍵,시크릿,api 키";
/// What stands before "key" when it is a secret one.
const SECRET_KEYS: &str = "api access secret private signing encryption auth license licence master app application \
    client account subscription admin shared server service consumer functions";
/// Labels that also end other words.
const SHORT: usize = 4;

/// The search ignores only the case of ASCII, so other letters are given in each case.
pub(super) fn spellings() -> impl Iterator<Item = (Cow<'static, str>, Class)> {
    let lists = [(PASSWORDS, Class::Password), (TOKENS, Class::Token), (KEYS, Class::Key), ("key", Class::AnyKey)];
    lists.into_iter().flat_map(|(list, class)| list.split(',').map(move |word| (word, class))).flat_map(
        |(word, class)| {
            let (first, rest) = word.split_at(word.ceil_char_boundary(1));
            let cased = (!word.is_ascii()).then(|| [first.to_uppercase() + rest, word.to_uppercase()]);
            let others = cased.into_iter().flatten().filter(move |other| !other.eq_ignore_ascii_case(word));
            others.map(Cow::from).chain([Cow::from(word)]).map(move |word| (word, class))
        },
    )
}

/// Whether it is a label itself, as in a table of translations.
pub(super) fn is_label(lower: &str) -> bool {
    [PASSWORDS, TOKENS, KEYS].iter().flat_map(|list| list.split(',')).any(|word| word == lower)
}

#[derive(Debug)]
pub(super) struct Label {
    pub class: Class,
    pub range: Range<usize>,
    /// Where the name starts that it is part of, such as `--db-password`.
    pub name_start: usize,
    /// It has other meanings too, as "pass" has.
    pub is_vague: bool,
}

impl Label {
    pub fn at(text: &str, range: Range<usize>, class: Class) -> Option<Self> {
        let (before, word, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
        let is_name_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        let goes_on = word.is_ascii() && after.starts_with(|c: char| c.is_ascii_lowercase());
        if goes_on || is_in_mark(text, range.start) {
            return None;
        }
        let name_start = range.start - before.bytes().rev().take(64).take_while(is_name_part).count();
        let is_short = word.is_ascii() && word.len() <= SHORT;
        let starts_word = match before.bytes().last() {
            Some(last) if last.is_ascii_alphabetic() => {
                last.is_ascii_lowercase() && word.starts_with(|c: char| c.is_ascii_uppercase())
            }
            _ => true,
        };
        let class = match class {
            Class::AnyKey => {
                let near = &before.as_bytes()[before.len().saturating_sub(16)..];
                let near =
                    near.strip_suffix(b" ").or(near.strip_suffix(b"_")).or(near.strip_suffix(b"-")).unwrap_or(near);
                let follows =
                    |word: &str| near[near.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes());
                let is_variable = word == "KEY" && before.ends_with('_');
                match SECRET_KEYS.split(' ').any(follows) {
                    true => Class::Key,
                    false if "public pub publishable site cache idempotency partition".split(' ').any(follows) => {
                        return None;
                    }
                    false if is_variable || before.ends_with(['?', '&']) => Class::AnyKey,
                    false => return None,
                }
            }
            _ if is_short && !starts_word => return None,
            class => class,
        };
        let is_vague =
            ["pass", "pw", "pat", "auth", "clave", "parola", "parole"].iter().any(|it| it.eq_ignore_ascii_case(word));
        Some(Self { class, range, name_start, is_vague })
    }

    pub fn kind(&self) -> &'static str {
        KINDS[(self.class as usize).min(2)]
    }
}
