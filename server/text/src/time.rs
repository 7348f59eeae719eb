//! Dates and times as people spell them.

use std::fmt;

use jiff::{
    Timestamp, civil,
    fmt::{rfc2822, strtime},
    tz::TimeZone,
};

const CLOCKS: [&str; 4] = ["%I:%M:%S%p", "%I:%M%p", "%H:%M:%S%.f", "%H:%M"];
/// A date's parts once they are joined by slashes, with a month's name first. The last has the month before the day.
const DATES: [&str; 5] = ["%b/%Y/%d", "%b/%d/%Y", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeError {
    /// Day and month could be either way round.
    Ambiguous,
    /// Neither the century nor which part is the year can be told.
    ShortYear,
    Unreadable,
}

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ambiguous => "could be day first or month first",
            Self::ShortYear => "has no year of four digits",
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
    let Some((before, _)) = text.split_once(':') else { return Ok(date(text)?.into()) };
    let (day, clock) = text.split_at(before.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let clock = clock.replace(' ', "");
    let time = CLOCKS.iter().find_map(|format| civil::Time::strptime(format, clock.trim_end_matches('z')).ok());
    Ok(date(day)?.to_datetime(time.ok_or(TimeError::Unreadable)?))
}

/// The one day that `text` can mean. Words other than a month's name, such as a weekday or `th`, say nothing.
fn date(text: &str) -> Result<civil::Date, TimeError> {
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter_map(|word| word.get(..3));
    let month = words.find(|word| strtime::parse("%b", word).is_ok());
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty());
    let parts: Vec<&str> = month.into_iter().chain(numbers).collect();
    if parts.len() == 3 && parts.iter().all(|part| part.len() != 4) {
        return Err(TimeError::ShortYear);
    }
    // Wherever dots separate a date, the day comes before the month.
    let formats = &DATES[..DATES.len() - usize::from(text.contains('.'))];
    let mut readings = formats.iter().filter_map(|format| civil::Date::strptime(format, parts.join("/")).ok());
    let first = readings.next().ok_or(TimeError::Unreadable)?;
    if readings.all(|other| other == first) { Ok(first) } else { Err(TimeError::Ambiguous) }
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
            "3/14/2026",
            "2026 March 14",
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
        for text in ["3/14/99", "26-03-14", "14.03.26", "14 March 26"] {
            assert_eq!(parse_time(text), Err(TimeError::ShortYear), "{text}");
        }
        assert_eq!(parse_time("01.02.2026"), parse_time("2026-02-01"));
        assert_eq!(parse_time("2026-02-30"), Err(TimeError::Unreadable));
        assert_eq!(parse_time("-000001-03-14"), Err(TimeError::Unreadable));
        assert_eq!(parse_time("soon"), Err(TimeError::Unreadable));
    }
}
