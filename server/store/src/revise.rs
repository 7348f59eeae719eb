//! Changes a record's anchors, sources and signature, and keeps the keys that people added inside them.

use tacit_model::{Anchor, Signature, Source};
use tacit_text::{FrontMatter, Value};

use crate::fields::{self, anchor_value, signature_value, source_value};

const ANCHOR_KEYS: [&str; 6] = ["path", "symbol", "lines", "line", "fingerprint", "commit"];
const SOURCE_KEYS: [&str; 4] = ["resource", "title", "digest", "quote"];

/// An anchor that takes another's place inherits its added keys. One that could not be read stays for a person to mend.
pub fn set_anchors(front: &mut FrontMatter, anchors: &[Anchor]) {
    let typed = front.items("anchors").iter().chain(front.items("anchor"));
    let (mut old, mut unread) = (Vec::new(), Vec::new());
    for value in typed {
        match fields::anchor(value) {
            Ok(anchor) => old.push((anchor, value)),
            Err(_) => unread.push(value.clone()),
        }
    }
    let likenesses: [fn(&Anchor, &Anchor) -> bool; 4] =
        [|a, b| a == b, |a, b| a.to_string() == b.to_string(), |a, b| a.symbol == b.symbol, |_, _| true];
    let values = revised(old, anchors, &likenesses, anchor_value, &ANCHOR_KEYS);
    front.remove("anchor");
    set_list(front, "anchors", [values, unread].concat());
}

pub fn set_sources(front: &mut FrontMatter, sources: &[Source]) {
    let (mut old, mut unread) = (Vec::new(), Vec::new());
    for value in front.items("sources") {
        match fields::source(value) {
            Some(source) => old.push((source, value)),
            None => unread.push(value.clone()),
        }
    }
    let likenesses: [fn(&Source, &Source) -> bool; 3] =
        [|a, b| a == b, |a, b| a.resource == b.resource, |a, b| a.quote.is_some() && a.quote == b.quote];
    let values = revised(old, sources, &likenesses, source_value, &SOURCE_KEYS);
    set_list(front, "sources", [values, unread].concat());
}

/// Says who wrote the text.
pub fn sign(front: &mut FrontMatter, author: &Signature) {
    let signed = with_added_keys(signature_value(author), front.get("generated"), &["by", "at"]);
    front.set("generated", signed);
}

/// An empty list takes the key away.
pub fn set_list(front: &mut FrontMatter, key: &str, values: Vec<Value>) {
    if values.is_empty() { front.remove(key) } else { front.set(key, Value::List(values)) }
}

/// The value of each of `new`, built on the old one that is most like it. `likenesses` has the closest first.
fn revised<T: PartialEq>(
    mut old: Vec<(T, &Value)>,
    new: &[T],
    likenesses: &[fn(&T, &T) -> bool],
    value: fn(&T) -> Value,
    our_keys: &[&str],
) -> Vec<Value> {
    let mut earlier: Vec<Option<(T, &Value)>> = new.iter().map(|_| None).collect();
    for is_like in likenesses {
        for (new, earlier) in new.iter().zip(&mut earlier).filter(|(_, earlier)| earlier.is_none()) {
            *earlier = old.iter().position(|(old, _)| is_like(old, new)).map(|at| old.remove(at));
        }
    }
    let built = |(new, earlier): (&T, Option<(T, &Value)>)| match earlier {
        Some((old, typed)) if old == *new => typed.clone(),
        earlier => with_added_keys(value(new), earlier.map(|(_, typed)| typed), our_keys),
    };
    new.iter().zip(earlier).map(built).collect()
}

fn with_added_keys(mut new: Value, old: Option<&Value>, our_keys: &[&str]) -> Value {
    if let (Value::Map(entries), Some(Value::Map(old))) = (&mut new, old) {
        let is_ours = |key: &str| our_keys.iter().any(|ours| tacit_text::same_key(ours, key));
        entries.extend(old.iter().filter(|(key, _)| !is_ours(key)).cloned());
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(head: &str, edit: impl FnOnce(&mut FrontMatter)) -> String {
        let mut front = FrontMatter::parse(&format!("---\n{head}---\n"));
        edit(&mut front);
        front.to_string().replace("---\n", "")
    }

    #[test]
    fn an_anchor_keeps_its_own_keys_and_comments_wherever_it_goes() {
        let stays = "  # Bo's\n  - path: b.py # old\n    weight: 3\n";
        let head = format!("anchors:\n  - path: a.py#f # hot\n    note: ask Bo\n{stays}  - path: ../out\n");
        let anchors = ["c.py#g", "b.py"].map(|typed| typed.parse().unwrap());
        assert_eq!(
            edited(&head, |front| set_anchors(front, &anchors)),
            format!("anchors:\n  # hot\n  - {{ path: c.py, symbol: g, note: ask Bo }}\n{stays}  - path: ../out\n")
        );
    }

    #[test]
    fn a_source_and_a_signature_keep_theirs() {
        let source = Source { resource: "a".into(), title: Some("A".into()), ..Source::default() };
        assert_eq!(
            edited("sources: [{ resource: a, author: Bo }]\n", |front| set_sources(front, &[source])),
            "sources:\n  - { resource: a, title: A, author: Bo }\n"
        );
        assert_eq!(
            edited("generated: { By: x/1, at: 2020-01-01, ticket: T }\n", |front| sign(front, &Signature::default())),
            "generated: { by: unknown, ticket: T }\n"
        );
    }
}
