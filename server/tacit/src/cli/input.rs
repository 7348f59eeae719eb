//! Arguments that need more than parsing: text from standard input, and times.

use std::{io::Read, path::Path};

use jiff::{Span, Timestamp, tz::TimeZone};
use tacit_model::{Code, Error, Result};

/// Far more than any command keeps, so that the engine names the real limit.
const MOST_BYTES: u64 = 16 << 20;

/// The argument itself, or all of standard input for `-`.
pub fn text(argument: String) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MOST_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io("read", Path::new("standard input"), &cause))? as u64 > MOST_BYTES {
        return Err(Error::new(
            Code::TooLarge,
            "standard input holds more than 16 MiB",
            "Give only the part that matters.",
        ));
    }
    Ok(tacit_text::decode(&bytes))
}

/// A text file, in whatever encoding.
pub fn file(path: &Path) -> Result<String> {
    Ok(tacit_text::decode(&tacit_disk::read_bounded(path, MOST_BYTES)?))
}

/// A date, or a length of time back from now such as `7d`.
pub fn past(text: &str) -> Result<Timestamp, String> {
    moment(text, |span| span.abs().negate())
}

/// A date, or a length of time on from now such as `6mo`.
pub fn future(text: &str) -> Result<Timestamp, String> {
    if text.parse().is_ok_and(|span: Span| span.is_negative()) {
        return Err("it lies in the past; write a date, or a length of time such as 7d".to_owned());
    }
    moment(text, |span| span)
}

fn moment(text: &str, directed: fn(Span) -> Span) -> Result<Timestamp, String> {
    let from_now = text
        .parse()
        .ok()
        .and_then(|span| Timestamp::now().to_zoned_datetime(TimeZone::UTC).checked_add(directed(span)).ok());
    from_now.map_or_else(
        || {
            tacit_text::parse_time(text)
                .map_err(|cause| format!("it {cause}; write 2026-03-14, or a length of time such as 7d"))
        },
        |moment| Ok(moment.timestamp()),
    )
}
