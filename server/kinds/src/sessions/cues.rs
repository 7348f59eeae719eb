//! Finds in a query when something was said and by whom, as in "what did you suggest last Tuesday".

use std::ops::Range;

use jiff::{Span, ToSpan, civil::Date};
use tacit_extract::transcript::Role;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

const USERS: [&str; 2] = ["i", "user"];

const ASSISTANTS: [&str; 8] = ["you", "assistant", "agent", "claude", "codex", "gemini", "copilot", "cursor"];

const SAID: &str = "said told asked mentioned suggested recommended proposed explained answered replied wrote";

/// These count only after "did": "can you explain" asks about no earlier turn.
const SAY: &str = "say tell ask mention suggest recommend propose explain answer reply write";

/// The commonest times in other languages, each with its English.
const TIMES: [(&str, &str); 4] = [
    ("yesterday", "gestern|gisteren|ayer|ontem|ieri|wczoraj|вчера|вчора|χθες|أمس|אתמול|昨天|昨日|어제|เมื่อวาน"),
    (
        "today",
        "heute|vandaag|aujourd'hui|hoy|hoje|oggi|dzisiaj|сегодня|сьогодні|σήμερα|اليوم|היום|आज|今天|今日|오늘|วันนี้",
    ),
    (
        "last week",
        "letzte woche|vorige week|la semaine dernière|la semana pasada|semana passada|на прошлой неделе|минулого тижня|\
         الأسبوع الماضي|पिछले हफ्ते|上周|上週|先週|지난주|지난 주|สัปดาห์ที่แล้ว",
    ),
    (
        "last month",
        "letzten monat|vorige maand|le mois dernier|el mes pasado|mês passado|в прошлом месяце|минулого місяця|\
         الشهر الماضي|पिछले महीने|上个月|上個月|先月|지난달|지난 달|เดือนที่แล้ว",
    ),
];

/// The commonest ways to say who spoke, likewise.
const SPEAKERS: [(&str, &str); 2] = [
    (
        "I said",
        "ich sagte|sagte ich|habe ich gesagt|habe ich gefragt|ik zei|zei ik|j'ai dit|ai-je dit|j'ai demandé|dije|pregunté|\
         eu disse|perguntei|ho detto|ho chiesto|mówiłem|mówiłam|я сказал|я сказала|я говорил|я говорила|я спрашивал|\
         я спрашивала|я казав|我说过|我說過|我问过|我問過|我提到|私が言った|私が聞いた|내가 말한|내가 물어본|मैंने कहा",
    ),
    (
        "you said",
        "du sagtest|sagtest du|hast du gesagt|hast du vorgeschlagen|je zei|zei je|tu as dit|as-tu dit|tu as proposé|\
         as-tu proposé|dijiste|sugeriste|você disse|você sugeriu|hai detto|hai suggerito|mówiłeś|ты сказал|ты говорил|\
         ты предложил|ты предлагал|ти казав|你说过|你說過|你建议|你建議|你提到|あなたが言った|あなたが提案した|네가 말한|네가 제안한|आपने कहा",
    ),
];

/// The query with one of `phrases` in English, if it has one.
fn translated(query: &str, phrases: &[(&str, &str)]) -> Option<String> {
    let query = query.to_lowercase();
    // A script that has capitals has spaces too, and there a phrase is whole words.
    let joins = |c: char| c.is_lowercase();
    phrases.iter().find_map(|(english, others)| {
        others.split('|').find_map(|other| {
            let (before, after) = query.split_once(other)?;
            let is_part = other.starts_with(joins) && (before.ends_with(joins) || after.starts_with(joins));
            (!is_part).then(|| format!("{before} {english} {after}"))
        })
    })
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Cues {
    pub days: Option<Range<Date>>,
    pub speaker: Option<Role>,
    /// The query without the words that gave the cues.
    pub topic: String,
}

impl Cues {
    pub fn of(query: &str, today: Date) -> Self {
        let timed = translated(query, &TIMES).unwrap_or_else(|| query.to_owned());
        let english = translated(&timed, &SPEAKERS).unwrap_or(timed);
        let typed: Vec<&str> = english.split_whitespace().collect();
        let lower: Vec<String> =
            typed.iter().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()).collect();
        let words: Vec<&str> = lower.iter().map(String::as_str).collect();
        let (mut cues, mut topic, mut at) = (Self::default(), Vec::new(), 0);
        while at < words.len() {
            if let Some((used, days)) = days(&words[at..], today).filter(|_| cues.days.is_none()) {
                (cues.days, at) = (Some(days), at + used);
            } else if let Some((used, role)) = speaker(&words[at..]).filter(|_| cues.speaker.is_none()) {
                (cues.speaker, at) = (Some(role), at + used);
            } else {
                topic.push(typed[at]);
                at += 1;
            }
        }
        Self { topic: topic.join(" "), ..cues }
    }
}

/// The speaker that `words` start with, and how many of them say so.
fn speaker(words: &[&str]) -> Option<(usize, Role)> {
    let is_in = |verbs: &str, verb: &str| verbs.split(' ').any(|known| known == verb);
    let (used, who) = match *words {
        ["did", "the", who, verb, ..] if is_in(SAY, verb) => (4, who),
        ["did", who, verb, ..] if is_in(SAY, verb) => (3, who),
        [who, verb, ..] if is_in(SAID, verb) => (2, who),
        _ => return None,
    };
    let role = USERS.contains(&who).then_some(Role::User).or(ASSISTANTS.contains(&who).then_some(Role::Assistant))?;
    Some((used, role))
}

/// The days that `words` start with, and how many of them say so. What has no year is the latest such day.
fn days(words: &[&str], today: Date) -> Option<(usize, Range<Date>)> {
    let span = |first: Date, length: Span| Some(first..first.checked_add(length).ok()?);
    let back = |length: Span| today.checked_sub(length).ok();
    let monday = back(today.weekday().to_monday_zero_offset().days())?;
    let weekday = |name: &str| WEEKDAYS.iter().position(|known| *known == name);
    Some(match *words {
        ["today", ..] => (1, span(today, 1.day())?),
        ["this", "morning" | "afternoon", ..] => (2, span(today, 1.day())?),
        ["yesterday", ..] => (1, span(back(1.day())?, 1.day())?),
        ["last", "night", ..] => (2, span(back(1.day())?, 2.days())?),
        ["this", "week", ..] => (2, span(monday, 1.week())?),
        ["last", "week", ..] => (2, monday.checked_sub(1.week()).ok()?..monday),
        ["this", "month", ..] => (2, span(today.first_of_month(), 1.month())?),
        ["last", "month", ..] => (2, span(back(1.month())?.first_of_month(), 1.month())?),
        ["last", "year", ..] => (2, span(back(1.year())?.first_of_year(), 1.year())?),
        ["last" | "on", name, ..] if weekday(name).is_some() => {
            let since = (i64::from(today.weekday().to_monday_zero_offset()) - weekday(name)? as i64 + 6) % 7 + 1;
            (2, span(back(since.days())?, 1.day())?)
        }
        [count, unit, "ago", ..] => {
            let spelled = NUMBERS.iter().position(|known| *known == count).map(|n| n as u8 + 1);
            let count = i64::from(count.parse::<u8>().ok().or(spelled).or((count == "a").then_some(1))?);
            // People round: two weeks ago is no single day.
            let (length, slack) = match unit.trim_end_matches('s') {
                "day" => (count.days(), i64::from(count > 2)),
                "week" => (count.weeks(), 4),
                "month" => (count.months(), 16),
                _ => return None,
            };
            (3, span(back(length)?.checked_sub(slack.days()).ok()?, (2 * slack + 1).days())?)
        }
        _ => return calendar(words, today),
    })
}

fn calendar(words: &[&str], today: Date) -> Option<(usize, Range<Date>)> {
    let word = |n: usize| words.get(n).copied().unwrap_or("");
    let month = |n: usize| {
        let is_named = |name: &&str| word(n).len() >= 3 && name.starts_with(word(n));
        MONTHS.iter().position(is_named).map(|index| index as i8 + 1)
    };
    let day = |n: usize| word(n).trim_end_matches(char::is_alphabetic).parse::<i8>().ok();
    let year = |n: usize| word(n).parse::<i16>().ok().filter(|year| (1990..2200).contains(year));
    let (used, month, day) = match (month(0), month(1)) {
        (_, Some(month)) if day(0).is_some() => (2, month, day(0)),
        (Some(month), _) if day(1).is_some() => (2, month, day(1)),
        (Some(month), _) if year(1).is_some() => (1, month, None),
        // Alone, "may" and "march" are verbs.
        (_, Some(month)) if ["in", "during", "last"].contains(&word(0)) && day(2).is_none() => (2, month, None),
        _ => {
            let is_date = word(0).len() >= 8
                && word(0).contains(['-', '/', '.'])
                && word(0).starts_with(|c: char| c.is_ascii_digit());
            let date = tacit_text::parse_time(word(0))
                .ok()
                .filter(|_| is_date)?
                .to_zoned_datetime(jiff::tz::TimeZone::UTC)
                .date();
            return Some((1, date..date.tomorrow().ok()?));
        }
    };
    let date = |year: i16| Date::new(year, month, day.unwrap_or(1)).ok();
    let first = match year(used) {
        Some(year) => date(year)?,
        None => date(today.year()).filter(|date| *date <= today).or_else(|| date(today.year() - 1))?,
    };
    let end = first.checked_add(if day.is_some() { 1.day() } else { 1.month() }).ok()?;
    Some((used + usize::from(year(used).is_some()), first..end))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A Wednesday.
    const TODAY: Date = jiff::civil::date(2026, 4, 15);

    #[test]
    fn a_date_is_read_as_people_say_it() {
        for (when, days) in [
            ("yesterday?", "2026-04-14..2026-04-15"),
            ("昨天", "2026-04-14..2026-04-15"),
            ("на прошлой неделе", "2026-04-06..2026-04-13"),
            ("last week", "2026-04-06..2026-04-13"),
            ("last month", "2026-03-01..2026-04-01"),
            ("on Monday", "2026-04-13..2026-04-14"),
            ("last Wednesday", "2026-04-08..2026-04-09"),
            ("two weeks ago", "2026-03-28..2026-04-06"),
            ("in December", "2025-12-01..2026-01-01"),
            ("in May 2024", "2024-05-01..2024-06-01"),
            ("March 14th, 2025", "2025-03-14..2025-03-15"),
            ("14 Mar", "2026-03-14..2026-03-15"),
            ("2026-03-14", "2026-03-14..2026-03-15"),
        ] {
            let cues = Cues::of(&format!("the cache {when}"), TODAY);
            assert_eq!(
                (format!("{:?}", cues.days.unwrap()).as_str(), cues.topic.as_str()),
                (days, "the cache"),
                "{when}"
            );
        }
    }

    #[test]
    fn a_speaker_needs_a_verb_of_saying() {
        assert_eq!(Cues::of("what did I say about tabs", TODAY).speaker, Some(Role::User));
        assert_eq!(Cues::of("the index Claude suggested", TODAY).speaker, Some(Role::Assistant));
        for (query, speaker, topic) in [
            ("Что ты предложил вчера про кэш", Role::Assistant, "что про кэш"),
            ("我说过缓存", Role::User, "缓存"),
            ("lo que dije del índice", Role::User, "lo que del índice"),
        ] {
            let cues = Cues::of(query, TODAY);
            assert_eq!((cues.speaker, cues.topic.as_str()), (Some(speaker), topic));
        }
    }

    #[test]
    fn an_ordinary_request_has_no_cues() {
        for query in [
            "can you explain why I may need port 8080",
            "upgrade to 1.12.3",
            "long long ago",
            "the player layer",
            "30 February",
        ] {
            assert_eq!(Cues::of(query, TODAY), Cues { topic: query.to_owned(), ..Cues::default() });
        }
    }
}
