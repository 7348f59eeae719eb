//! Times as people and models type them.

use jiff::{Span, Timestamp, tz::TimeZone};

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
