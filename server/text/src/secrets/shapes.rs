//! Secrets that their surroundings give away: URLs, commands, SQL, headers, cookies and netrc lines.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{
    Found,
    labelled::{is_generated, is_mixed},
    value::{is_chosen_words, is_password, is_placeholder, is_random, is_varied},
};

/// How much of a value is searched again. All of it would take time by the square of a long word.
const OVERLAP_BYTES: usize = 48;

struct Shape {
    kind: &'static str,
    /// In any case. The pattern is compiled only for a text that holds one, which keeps a hook fast.
    cues: &'static [&'static str],
    /// Over bytes, which compiles faster. The secret is the group that took part, or all of it.
    pattern: &'static str,
    is_real: fn(&str) -> bool,
}

fn is_given(value: &str) -> bool {
    !is_placeholder(value)
}

fn is_chosen(value: &str) -> bool {
    is_password(value) || is_generated(value) || is_random(value) || is_chosen_words(value, 8)
}

pub(super) const COUNT: usize = 25;

const SHAPES: [Shape; COUNT] = [
    Shape {
        kind: "private key",
        cues: &["private key-", "private key block-"],
        pattern: r#"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?:-?[A-Za-z0-9+/=:,.\\\s"'>#*])*-----END [A-Z0-9 ]*-----|[A-Za-z0-9+/=:,\\\s-]{40,})"#,
        is_real: |value| {
            value.split(|c: char| c.is_whitespace()).any(|line| line.len() >= 40 && !line.contains("XXXXXXXX"))
        },
    },
    Shape {
        kind: "private key",
        cues: &["private-lines:"],
        pattern: r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]+\r?\n)+)",
        is_real: is_varied,
    },
    Shape {
        kind: "JSON web token",
        cues: &[".eyj"],
        pattern: r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}",
        is_real: |value| !value.contains("EXAMPLE"),
    },
    Shape {
        kind: "Slack webhook",
        cues: &["hooks.slack.com"],
        pattern: r"hooks\.slack\.com/\w+/[A-Z0-9]+/[A-Z0-9]+/(?:\d+/)?([A-Za-z0-9]{16,})",
        is_real: is_varied,
    },
    Shape {
        kind: "webhook",
        cues: &["/api/webhooks/", "/incomingwebhook/", "hooks.zapier.com"],
        pattern: r"/api/webhooks/\d+/([\w-]{30,})|/IncomingWebhook/([\w/-]{32,})|zapier\.com/hooks/catch/\d+/(\w{6,})",
        is_real: is_given,
    },
    Shape {
        kind: "token",
        cues: &[":aa", "q~", ".atlasv1."],
        // Telegram, Microsoft Entra and Terraform, whose marks stand inside the token.
        pattern: r"\d{8,}:AA[\w-]{30,}|[\w~.]{3}\dQ~[\w~.-]{31,}|[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}",
        is_real: is_varied,
    },
    Shape {
        kind: "connection string",
        cues: &["://"],
        pattern: r#"://[^\s:/"',]*:([^\s/]+|[^\s/@]*[A-Za-z][0-9][^\s@]*)@[A-Za-z0-9\[]"#,
        is_real: |value| is_given(value) && value != "x-oauth-basic" && !value.starts_with("password;"),
    },
    Shape { kind: "token", cues: &["://"], pattern: r"://([\w.~-]{16,})(?::|:x-oauth-basic)?@\w", is_real: is_random },
    Shape {
        kind: "connection string",
        cues: &["@tcp(", "@unix(", "jdbc:oracle", "sqlplus "],
        pattern: r#"\w:([^\s:]+)@(?:tcp|unix)\(|(?:jdbc:oracle:\w+:|sqlplus (?:-\w+ )*)\w+/([^\s@]+)"#,
        is_real: is_given,
    },
    Shape {
        kind: "connection string",
        cues: &[";password=", "; password=", ";pwd=", "accountkey=", "accesskey="],
        pattern: r#"(?i:; ?(?:password|pwd|accountkey|sharedaccesskey))=([^\s;"']+)"#,
        is_real: is_given,
    },
    Shape {
        kind: "authorization header",
        cues: &["bearer ", "authorization"],
        pattern: r#"(?i:bearer |authorization["'\]]*(?: ?[:=,] ?| )["']?(?:[a-z-]+ )?)([\w+/=.~|-]{12,})"#,
        is_real: |value| is_random(value) || is_generated(value.trim_end_matches('=')),
    },
    Shape {
        kind: "cookie",
        cues: &["cookie", "sessionid=", "sessid=", "session=", "sid="],
        pattern: r#"(?i:cookie["']?(?: ?[:=] ?| )["']?)((?:[\w.-]+=[^\s;"'`]*;? ?)*[\w.-]+=[^\s;"'`]+)|(?i:session|sessionid|sessid|[._]sid)=([\w%+/=.:-]{16,})"#,
        is_real: |value| value.split([';', '=', ' ']).any(is_random),
    },
    Shape {
        kind: "token",
        cues: &["sig=", "signature="],
        pattern: r"[?&;](?:sig|[\w-]*[Ss]ignature)=([\w%+/=-]{24,})",
        is_real: is_random,
    },
    Shape {
        kind: "password",
        cues: &["identified ", "password '", "password=n'", "password = n'", "password for ", "password e'"],
        pattern: r#"(?i)(?:identified (?:with \w+ )?(?:by|as) (?:password )?|\b(?:user|role|login|with|encrypted)\b[^\n;.]*? password(?: ?= ?| )[ne]?|set password for \S+ ?= ?)['"]([^\s'"]+)['"]|identified by (\w*\d\w*);"#,
        is_real: is_given,
    },
    Shape {
        kind: "password",
        cues: &["machine ", "default login "],
        pattern: r"(?:machine \S+|default)\s+(?:login \S+\s+(?:account \S+\s+)?password\s+(\S*[^\s;.,`])|password (\S+)\s+login )",
        is_real: is_chosen,
    },
    Shape {
        kind: "password",
        cues: &["mysql", "mariadb"],
        pattern: r#"(?:mysql|mariadb)[a-z-]*(?: (?:[^\n|;&]|\\\n)*?)? -p["']?([^\s"'`;]+)"#,
        // Not Docker's ports, nor the options of `find`.
        is_real: |value| {
            let is_ports = value.contains(':') && !value.contains(char::is_alphabetic);
            is_given(value) && !is_ports && !["rint", "rune", "erm", "ath"].contains(&value)
        },
    },
    Shape {
        kind: "password",
        cues: &["curl "],
        pattern: r#"curl(?: (?:[^\n|;]|\\\n)*?)? (?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])["']?(?:[^\s:"'/]*:([^\s"'`;/][^\s"'`;]*)|(\w{24,}):)"#,
        is_real: is_given,
    },
    Shape {
        kind: "password",
        cues: &["sshpass ", "redis-cli ", " login ", "mongo", "sqlcmd ", "ldap", "mosquitto_", "zip "],
        pattern: r#"(?:sshpass -p ?|(?:redis-cli[^\n|;&]*? -a|(?:\w login|mongo\w*)(?: [^\n|;&]*?)? -p|(?:sqlcmd|mosquitto_|zip)[^\n|;&]*? -P|ldap\w+[^\n|;&]*? -w) )["']?([^\s"'`;]+)"#,
        is_real: is_chosen,
    },
    Shape {
        kind: "password",
        cues: &["requirepass ", "masterauth ", "storepass ", "keypass ", " pass:", "htpasswd "],
        pattern: r#"(?:(?:requirepass|masterauth|storepass|keypass|htpasswd -\w*b\w* \S+ \S+) |-pass\w* pass:)["']?([^\s"'`;]+)"#,
        is_real: is_chosen,
    },
    Shape {
        kind: "password",
        cues: &[":543", ":6432:", ":6543:", ":25060:"],
        // A line of `.pgpass`, with the ports of servers and their pools.
        pattern: r"[\w*]:(?:543\d|6432|6543|25060):[\w*-]+:[\w.*-]+:(\S+)",
        is_real: is_given,
    },
    Shape {
        kind: "password",
        cues: &["smbclient ", "lftp ", " -a ", " --auth", "snmp", "/user:", "rabbitmqctl ", "-securestring "],
        pattern: r#"(?:smbclient[^\n|;&]*? -U ?["']?[^\s%]+%|lftp[^\n|;&]*? -u ["']?[^\s,]+,|\b(?:https?|xh)(?: [^\n|;&]*?)? (?:-a |--auth[ =])["']?[^\s:]+:|snmp\w+[^\n|;&]*? -[AX] |net use[^\n|;&]*? /(?i:user):\S+ |rabbitmqctl (?:add_user|change_password) \S+ |ConvertTo-SecureString (?:-String )?)["']?([^\s"'`;]+)"#,
        is_real: is_chosen,
    },
    Shape {
        kind: "password",
        cues: &["chpasswd", "-stdin"],
        pattern: r#"echo (?:-n )?["']?(?:[\w.-]+:)?([^\s"'`|]+)["']? ?\| ?[^\n|;&]*?(?:chpasswd|--password-stdin|passwd --stdin)"#,
        is_real: is_chosen,
    },
    Shape {
        kind: "password",
        cues: &["auth=(", "auth = (", "auth(", "getconnection(", "credential(", "credentials(", "login("],
        // A call that takes a user's name and then the password.
        pattern: r#"(?i:auth ?= ?|auth|getconnection|credentials?|login)\((?:[^\s,()]+, ?)?["'][^\s"']+["'], ?["']([^\s"']+)["']\)"#,
        is_real: is_password,
    },
    Shape {
        kind: "password",
        cues: &["login:", "credentials", "creds", "zugangsdaten", "identifiants", "credenciales", "credenciais"],
        // A user's name and the password, as people hand them over.
        pattern: r"(?i:login|credentials|creds|zugangsdaten|identifiants|credenciales|credenciais)(?: ?:| are)\** `?[\w.@-]+(?:`? / `?|:)([^\s`]*[^\s`.,;)])",
        is_real: |value| value.len() >= 8 && is_mixed(value) && is_password(value),
    },
    Shape {
        kind: "password",
        cues: &["insert into "],
        pattern: r"(?i)insert into \S+ ?\([^()]*passw[^()]*\)\s*values ?\(([^\n()]+)\)",
        is_real: |row| row.split('\'').skip(1).step_by(2).any(|value| is_mixed(value) && is_password(value)),
    },
];

pub(super) fn cues() -> impl Iterator<Item = (&'static str, usize)> {
    SHAPES.iter().enumerate().flat_map(|(place, shape)| shape.cues.iter().map(move |cue| (*cue, place)))
}

pub(super) fn kinds() -> impl Iterator<Item = &'static str> {
    SHAPES.iter().map(|shape| shape.kind)
}

pub(super) fn find(place: usize, text: &str, found: &mut Vec<Found>) {
    static COMPILED: [OnceLock<Regex>; COUNT] = [const { OnceLock::new() }; COUNT];
    let (shape, mut from) = (&SHAPES[place], 0);
    let compile = || RegexBuilder::new(shape.pattern).unicode(false).build().expect("a test compiles every shape");
    while let Some(groups) = COMPILED[place].get_or_init(compile).captures_at(text.as_bytes(), from) {
        let group = groups.iter().skip(1).flatten().next();
        let value = group.unwrap_or(groups.get_match()).range();
        // What was taken for a value may end with the next secret's name.
        from = group.map_or(value.end, |_| value.start.max(value.end.saturating_sub(OVERLAP_BYTES)));
        found.extend(text.get(value.clone()).is_some_and(shape.is_real).then_some((value, shape.kind)));
    }
}
