//! How signatures, anchors, sources and reviews are spelled in front matter, both ways.

use jiff::Timestamp;
use tacit_model::{Actor, Anchor, Review, ReviewAction, Signature, Source, Status};
use tacit_text::{Value, parse_time};

/// Collects what is wrong in a field without costing the record.
pub(crate) type Warn<'a> = &'a mut dyn FnMut(String);

fn time_value(at: Timestamp) -> Value {
    Value::literal(at.strftime("%Y-%m-%dT%H:%M:%SZ"))
}

/// A bare date where that says the same.
pub fn deadline_value(at: Timestamp) -> Value {
    if at.as_second() % (24 * 3600) == 0 { Value::literal(at.strftime("%Y-%m-%d")) } else { time_value(at) }
}

pub(crate) fn time(value: Option<&Value>, warn: Warn<'_>) -> Option<Timestamp> {
    let text = value?.as_str()?;
    parse_time(text).inspect_err(|cause| warn(format!("{text:?} {cause}: write it as 2026-03-14"))).ok()
}

pub(crate) fn status(text: &str) -> Option<Status> {
    match text.to_ascii_lowercase().as_str() {
        "stable" | "accepted" | "approved" | "active" | "current" | "final" => Some(Status::Stable),
        "draft" | "proposed" => Some(Status::Draft),
        "deprecated" | "superseded" | "rejected" | "obsolete" => Some(Status::Deprecated),
        _ => None,
    }
}

pub fn signature_value(signature: &Signature) -> Value {
    Value::map([("by", Some(Value::text(&signature.by))), ("at", signature.at.map(time_value))])
}

pub(crate) fn signature(value: &Value, warn: Warn<'_>) -> Signature {
    let by = value.str("by").or(value.as_str()).map(Actor::read).unwrap_or_default();
    Signature { by, at: time(value.get("at"), warn) }
}

pub fn anchor_value(anchor: &Anchor) -> Value {
    // Spelled so that it also survives being read as people type one.
    let path = Anchor { path: anchor.path.clone(), ..Anchor::default() }.to_string();
    Value::map([
        ("path", Some(Value::text(if path.is_empty() { "." } else { &path }))),
        ("symbol", anchor.symbol.as_ref().map(Value::text)),
        ("lines", anchor.lines.map(Value::text)),
        ("fingerprint", anchor.fingerprint.as_ref().map(Value::text)),
        ("commit", anchor.commit.as_ref().map(Value::text)),
    ])
}

/// A map as Tacit writes it, or `path#Symbol` as people do.
pub(crate) fn anchor(value: &Value) -> Result<Anchor, String> {
    let typed = value.as_str().or(value.str("path")).ok_or("an anchor has no `path`")?;
    let anchor = match value.get("symbol").or(value.get("fingerprint")) {
        Some(_) => typed.parse().map(|path| Anchor { path, ..Anchor::default() }),
        None => typed.parse::<Anchor>(),
    };
    let anchor = anchor.map_err(|cause| cause.message)?;
    let lines = value.str("lines").or(value.str("line")).map(str::parse).transpose();
    Ok(Anchor {
        symbol: value.str("symbol").map(Anchor::dotted).or(anchor.symbol),
        lines: lines.map_err(|cause: tacit_model::Error| cause.message)?.or(anchor.lines),
        fingerprint: value.str("fingerprint").map(str::to_owned),
        commit: value.str("commit").map(str::to_owned),
        path: anchor.path,
    })
}

pub fn source_value(source: &Source) -> Value {
    Value::map([
        ("resource", Some(Value::text(&source.resource))),
        ("title", source.title.as_ref().map(Value::text)),
        ("digest", source.digest.as_ref().map(Value::text)),
        ("quote", source.quote.as_ref().map(Value::text)),
    ])
}

pub(crate) fn source(value: &Value) -> Option<Source> {
    let field = |key| value.str(key).map(str::to_owned);
    let resource = value.as_str().map(str::to_owned).or_else(|| field("resource")).or_else(|| field("title"))?;
    Some(Source { resource, title: field("title"), digest: field("digest"), quote: field("quote") })
}

pub fn review_value(review: &Review) -> Value {
    Value::map([
        ("action", Some(Value::text(review.action))),
        ("by", Some(Value::text(&review.by))),
        ("at", review.at.map(time_value)),
        ("reason", Some(Value::text(&review.reason))),
        ("of", Some(Value::text(&review.of))),
        ("target", review.target.as_ref().map(Value::text)),
    ])
}

pub(crate) fn review(value: &Value, warn: Warn<'_>) -> Result<Review, String> {
    let action = match value.str("action").unwrap_or("").to_ascii_lowercase().as_str() {
        "approve" | "approved" | "review" | "reviewed" => ReviewAction::Approve,
        "dispute" | "disputed" => ReviewAction::Dispute,
        "replace" | "replaced" => ReviewAction::Replace,
        "undo" => ReviewAction::Undo,
        other => return Err(format!("a review's action is {other:?}, not approve, dispute, replace or undo")),
    };
    let Signature { by, at } = signature(value, warn);
    let field = |key| value.str(key).map(str::to_owned);
    Ok(Review {
        action,
        by,
        at,
        reason: field("reason").unwrap_or_default(),
        of: field("of").unwrap_or_default(),
        target: field("target"),
    })
}
