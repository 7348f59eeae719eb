//! Reads one record file, however it was typed.

use tacit_model::{Actor, Id, Record, RelPath, Revision, Signature};
use tacit_text::{FrontMatter, Value, first_heading, one_line, title_from};

use crate::{FORMAT, fields};

pub const MOST_RECORD_BYTES: usize = 256 * 1024;
/// More would say nothing new, and each costs a look at every line.
const MOST_WARNINGS: usize = 20;

/// What is wrong with a record file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub line: Option<u32>,
    pub message: String,
    pub hint: &'static str,
}

#[derive(Clone, Debug)]
pub struct RecordFile {
    pub record: Record,
    /// For keys that `record` does not know, and for edits.
    pub front: FrontMatter,
    /// Fields that were passed over. The record still serves.
    pub warnings: Vec<Flaw>,
}

impl RecordFile {
    /// `text` is decoded. `path` gives the id of a record that states none. An error means that it must be withheld.
    pub fn parse(path: &RelPath, text: &str) -> Result<Self, Flaw> {
        if let Some(line) = conflict_line(text) {
            let hint = "Resolve the merge in this file; `tacit check --fix` does so if only reviews conflict.";
            return Err(Flaw { line: Some(line), message: "has an unresolved merge conflict".to_owned(), hint });
        }
        Self::read(path, FrontMatter::parse(text), Revision::of(text))
    }

    /// The same record with its secrets redacted, if it shows any. It is for showing, never for saving.
    pub fn redacted(&self, path: &RelPath) -> Option<Self> {
        let mut hidden = Self::read(path, self.front.redacted()?, self.record.revision.clone()).ok()?;
        hidden.record.reviews.clone_from(&self.record.reviews);
        Some(hidden)
    }

    fn read(path: &RelPath, front: FrontMatter, revision: Revision) -> Result<Self, Flaw> {
        let broken =
            |line, message| Flaw { line, message, hint: "Correct the front matter. Until then the note is withheld." };
        if let Some(fault) = front.faults.first() {
            return Err(broken(Some(fault.line), fault.message.clone()));
        }
        let wrong = |key, message| broken(front.line_of(key), message);
        let id = match front.str("id") {
            Some(id) => id.parse().map_err(|cause: tacit_model::Error| wrong("id", cause.message))?,
            None => Id::derived(path.as_str()),
        };
        let status = front.str("status").map(|status| {
            fields::status(status)
                .ok_or_else(|| wrong("status", format!("the status {status:?} is not draft, stable or deprecated")))
        });
        if front.body.trim().is_empty() && front.str("title").or(front.str("description")).is_none() {
            return Err(Flaw {
                line: None,
                message: "has no text".to_owned(),
                hint: "Write the note, or delete the file.",
            });
        }

        let mut warnings = Vec::new();
        let mut warn = |key, message| {
            if warnings.len() < MOST_WARNINGS {
                let hint = "Correct it; the rest of the note serves.";
                warnings.push(Flaw { line: front.line_of(key), message, hint });
            }
        };
        let mut generated =
            front.get("generated").map(|value| fields::signature(value, &mut |text| warn("generated", text)));
        let generated = generated.take().unwrap_or_else(|| {
            // The keys that people reach for when they write a record by hand.
            let key = ["updated", "date", "timestamp", "created"].into_iter().find(|key| front.get(key).is_some());
            let at = key.and_then(|key| fields::time(front.get(key), &mut |text| warn(key, text)));
            let by = front.str("author").map(|name| match Actor::read(name) {
                Actor::Unknown => Actor::Person(name.to_owned()),
                named => named,
            });
            Signature { by: by.unwrap_or_default(), at }
        });
        let reviews =
            front.items("reviews").iter().map(|value| fields::review(value, &mut |text| warn("reviews", text)));
        let reviews = reviews.collect::<Result<_, _>>().map_err(|message| wrong("reviews", message))?;
        let anchors = front.items("anchors").iter().chain(front.items("anchor"));
        let anchors =
            anchors.filter_map(|value| fields::anchor(value).map_err(|text| warn("anchors", text)).ok()).collect();
        let verified =
            front.items("verified").iter().map(|value| fields::signature(value, &mut |text| warn("verified", text)));
        let verified = verified.collect();
        let stale_after = fields::time(front.get("stale_after"), &mut |text| warn("stale_after", text));
        let forgotten = front.items("forgotten").first().filter(|value| value.as_bool() != Some(false));
        let forgotten = forgotten.map(|value| fields::signature(value, &mut |text| warn("forgotten", text)));

        let description = front.str("description").map(one_line);
        let title = front.str("title").map(one_line).or_else(|| first_heading(&front.body));
        let title = title.unwrap_or_else(|| title_from(description.as_deref().unwrap_or(&front.body)));
        let record = Record {
            id,
            kind: front.str("type").or(front.str("kind")).map(str::to_lowercase),
            title,
            description,
            tags: front.get("tags").map(Value::strings).unwrap_or_default(),
            status: status.transpose()?.unwrap_or_default(),
            generated,
            anchors,
            sources: front.items("sources").iter().filter_map(fields::source).collect(),
            verified,
            reviews,
            stale_after,
            pinned: front.get("pinned").and_then(Value::as_bool).unwrap_or(false),
            forgotten,
            body: front.body.trim_start_matches('\n').trim_end().to_owned(),
            revision,
        };
        Ok(Self { record, front, warnings })
    }

    /// Whether a later Tacit wrote it, so that this one must not.
    pub fn is_newer_format(&self) -> bool {
        self.front.str("format").and_then(|format| format.parse::<u32>().ok()).is_some_and(|format| format > FORMAT)
    }
}

/// Where a conflict starts. Git puts markers inside code fences too, so those count; indenting an example hides it.
fn conflict_line(text: &str) -> Option<u32> {
    let marks =
        |line: &str, mark: &str| line.strip_prefix(mark).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    let mut lines = text.lines();
    let start = lines.position(|line| marks(line, "<<<<<<<"))?;
    lines.any(|line| marks(line, "=======") || marks(line, ">>>>>>>")).then_some(start as u32 + 1)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use tacit_model::{State, Status};

    use super::*;

    fn parse(text: &str) -> Result<RecordFile, Flaw> {
        RecordFile::parse(&"memories/facts/a.md".parse().unwrap(), text)
    }

    #[test]
    fn reads_the_contracts_example() {
        let text = "---\ntype: decision\nid: 7k2m9xq4vb\ntitle: Amounts are integer cents\ntags: [billing]\n\
            status: stable   # draft | stable | deprecated\ngenerated: { by: \"human:ana\", at: 2026-03-01T09:00:00Z }\n\
            anchors:\n  - { path: src/billing.rs, symbol: Invoice.total, fingerprint: \"1:9f2c\", commit: 4e291010 }\n\
            ---\nFloats lost a cent.\n";
        let record = parse(text).unwrap().record;
        assert_eq!((record.id.as_str(), record.body.as_str()), ("7k2m9xq4vb", "Floats lost a cent."));
        assert_eq!(record.generated.by, Actor::Person("ana".into()));
        assert_eq!(record.anchors[0].to_string(), "src/billing.rs#Invoice.total");
        assert_eq!(record.anchors[0].commit.as_deref(), Some("4e291010"));
    }

    #[test]
    fn reads_a_record_typed_by_hand() {
        let text = "---\nKind: Decision\nStatus: Proposed\nAuthor: Ana\nDate: 14 March 2026\nAnchors: src\\a.rs#A::b\n---\n# One queue\n";
        let record = parse(text).unwrap().record;
        assert_eq!(
            (record.kind.as_deref(), record.status, record.title.as_str()),
            (Some("decision"), Status::Draft, "One queue")
        );
        assert_eq!(record.generated.at.unwrap().to_string(), "2026-03-14T00:00:00Z");
        assert_eq!(record.anchors[0].to_string(), "src/a.rs#A.b");
    }

    #[test]
    fn a_doubtful_date_costs_only_that_field() {
        let file = parse("---\ntype: fact\nstale_after: 01/02/2026\n---\nText.").unwrap();
        assert_eq!((file.record.stale_after, file.warnings[0].line), (None, Some(3)));
        assert!(file.warnings[0].message.contains("day first or month first"));
    }

    #[test]
    fn what_cannot_be_trusted_is_withheld_by_line() {
        for (text, line) in [
            ("Text\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side\n", 2),
            ("---\ntype: fact\nstatus: on hold\n---\nText", 3),
            ("---\nid: ../x\n---\nText", 2),
            ("---\nreviews: [{ action: veto }]\n---\nText", 2),
        ] {
            assert_eq!(parse(text).unwrap_err().line, Some(line), "{text}");
        }
        assert_eq!(parse("Title\n=======\nText").unwrap().record.title, "Title");
    }

    #[test]
    fn an_undo_takes_back_its_own_entry_wherever_a_merge_put_it() {
        let dispute = "  - { action: dispute, by: \"human:a\", reason: r, of: x }\n";
        let other = "  - { action: dispute, by: \"human:b\", reason: r, of: x }\n";
        let with = |reviews: &str| parse(&format!("---\nreviews:\n{reviews}---\nText")).unwrap().record;
        let undo = format!("  - {{ action: undo, by: \"human:a\", target: \"{}\" }}\n", with(dispute).reviews[0].key());
        assert_eq!(with(&format!("{dispute}{undo}")).state(), State::Live);
        assert_eq!(with(&format!("{dispute}{other}{undo}")).standing_reviews()[0].by, Actor::Person("b".into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_file_is_read_or_named(
            text in "(---\n)?((anchors|reviews|generated|stale_after|id|title): |[\n:#{}\\[\\],é/.-]|path|at|[0-9]{1,6}){0,24}(\n---\nx)?",
        ) {
            match parse(&text) {
                Ok(file) => prop_assert_eq!(file.record.revision, Revision::of(&text)),
                Err(flaw) => prop_assert!(!flaw.message.is_empty()),
            }
        }
    }
}
