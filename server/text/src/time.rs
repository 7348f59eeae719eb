//! Dates and times as people spell them.

use std::fmt;

use jiff::{Timestamp, civil, fmt::rfc2822, tz::TimeZone};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeError {
    /// Day and month could be either way round.
    Ambiguous,
    Unreadable,
}

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ambiguous => "could be day first or month first",
            Self::Unreadable => "is not a date",
        })
    }
}

/// A time with no zone is UTC, and a date with no time is its midnight.
pub fn parse_time(text: &str) -> Result<Timestamp, TimeError> {
    // An earlier time could not be written back in the form that records use.
    let is_in_our_era = |time: &Timestamp| TimeZone::UTC.to_datetime(*time).year() >= 0;
    Some(any_time(text.trim())?).filter(is_in_our_era).ok_or(TimeError::Unreadable)
}

fn any_time(text: &str) -> Result<Timestamp, TimeError> {
    let bare = text.trim_end_matches(" UTC").trim_end_matches(" GMT");
    let zoned = bare.replace(" +", "+").replace(" -", "-").parse().ok();
    if let Some(time) = zoned.or_else(|| rfc2822::parse(text).ok().map(|zoned| zoned.timestamp())) {
        return Ok(time);
    }
    let civil = match bare.parse::<civil::DateTime>() {
        Ok(civil) => civil,
        Err(_) => spelled_out(&bare.to_lowercase())?,
    };
    TimeZone::UTC.to_timestamp(civil).map_err(|_| TimeError::Unreadable)
}

fn spelled_out(text: &str) -> Result<civil::DateTime, TimeError> {
    let (date_text, time) = match text.find(':') {
        Some(colon) => {
            let start = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
            (&text[..start], clock(&text[start..]).ok_or(TimeError::Unreadable)?)
        }
        None => (text, civil::Time::midnight()),
    };
    let numbers: Vec<&str> = date_text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let values: Vec<i16> =
        numbers.iter().map(|part| part.parse()).collect::<Result<_, _>>().or(Err(TimeError::Unreadable))?;
    let mut names = date_text.split(|c: char| !c.is_alphabetic());
    let named =
        names.find_map(|word| MONTHS.iter().position(|month| word.starts_with(month))).map(|index| index as i16 + 1);
    let year_first = numbers.first().is_some_and(|part| part.len() == 4);
    let (year, month, day) = match (named, values.as_slice()) {
        (Some(month), &[year, day]) if year_first => (year, month, day),
        (Some(month), &[day, year]) => (year, month, day),
        (None, &[year, month, day]) if year_first => (year, month, day),
        // Wherever dots separate a date, the day comes first.
        (None, &[day, month, year]) if day > 12 || day == month || date_text.contains('.') => (year, month, day),
        (None, &[month, day, year]) if day > 12 => (year, month, day),
        (None, &[_, _, _]) => return Err(TimeError::Ambiguous),
        _ => return Err(TimeError::Unreadable),
    };
    let year = if year < 100 { year + 2000 } else { year };
    let date =
        i8::try_from(month).ok().zip(i8::try_from(day).ok()).and_then(|(m, d)| civil::Date::new(year, m, d).ok());
    date.map(|date| date.to_datetime(time)).ok_or(TimeError::Unreadable)
}

fn clock(text: &str) -> Option<civil::Time> {
    let text = text.replace(' ', "").to_uppercase();
    let formats = ["%I:%M:%S%p", "%I:%M%p", "%H:%M:%S%.f", "%H:%M"];
    formats.into_iter().find_map(|format| civil::Time::strptime(format, text.trim_end_matches('Z')).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_day_agree() {
        for text in [
            "2026-03-14",
            "2026/3/14",
            "20260314",
            "14.03.2026",
            "14/03/2026",
            "3/14/26",
            "March 14, 2026",
            "14-Mar-2026",
            "Saturday, 14th March 2026",
            "2026年3月14日",
        ] {
            assert_eq!(parse_time(text).map(|time| time.to_string()), Ok("2026-03-14T00:00:00Z".into()), "{text}");
        }
    }

    #[test]
    fn spellings_of_one_moment_agree() {
        for text in [
            "2026-03-14T15:30:00Z",
            "2026-03-14 15:30",
            "2026-03-14 16:30:00 +0100",
            "2026-03-14 15:30:00 UTC",
            "3/14/2026 3:30 PM",
            "Sat, 14 Mar 2026 10:30:00 -0500",
        ] {
            assert_eq!(parse_time(text).map(|time| time.to_string()), Ok("2026-03-14T15:30:00Z".into()), "{text}");
        }
    }

    #[test]
    fn never_guesses() {
        assert_eq!(parse_time("01/02/2026"), Err(TimeError::Ambiguous));
        assert_eq!(parse_time("2026-02-30"), Err(TimeError::Unreadable));
        assert_eq!(parse_time("-000001-03-14"), Err(TimeError::Unreadable));
        assert_eq!(parse_time("soon"), Err(TimeError::Unreadable));
    }
}
