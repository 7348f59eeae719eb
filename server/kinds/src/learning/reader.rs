//! Where lesson files are, and the entries that they give.

use tacit_disk::Stamp;
use tacit_knowledge::{
    catalog::{Reader, Reading, Store, StoreKind},
    records::{read_record, record_entry},
};
use tacit_model::{Folder, Id, RelPath, Result, State, Status, details};
use tacit_text::slug;

use super::lesson::{Lesson, Stage};

pub struct Lessons;

impl Lessons {
    pub fn file(store: &Store, title: &str, id: &Id) -> Result<RelPath> {
        store.shelf.own(&format!("learning/{}~{id}.md", slug(title)))
    }
}

impl Reader for Lessons {
    fn name(&self) -> &'static str {
        "lessons"
    }

    fn serves(&self, store: StoreKind) -> bool {
        store != StoreKind::History
    }

    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)> {
        // Any lesson may replace another, so all are read again when one changes.
        let files = super::successors::files(&store.shelf);
        let stamp = super::successors::stamp(&files);
        files.into_iter().map(|(file, _)| (file, stamp)).collect()
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        store.shelf.own("learning").into_iter().collect()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let mut is_void = false;
        let mut reading = read_record(store, file, |parsed| {
            let lesson = Lesson::read(store, &parsed.record, &parsed.front)?;
            let record = &lesson.covered(&parsed.record);
            is_void = record.status == Status::Stable && lesson.stage != Stage::Accepted && !lesson.stage.is_closed();
            let (folder, state, status) = match lesson.stage {
                Stage::Accepted => ("accepted", State::Live, Status::Stable),
                Stage::Rejected | Stage::Replaced => ("history", State::Retired, Status::Deprecated),
                Stage::Untested | Stage::Unproven | Stage::Proven => ("proposals", State::Draft, Status::Draft),
            };
            let place = format!("learning/{folder}/{}~{}", slug(&record.title), record.id).parse()?;
            let mut entry = record_entry(record, Folder::Learning, store.scope(), place, "lesson");
            (entry.standing.state, entry.status, entry.path) = (state, Some(status), store.checkout_path(file));
            entry.reviewers = parsed.record.reviewers();
            entry.details = details::Lesson {
                kind: lesson.lesson_kind,
                stage: lesson.stage,
                proof: lesson.validation.map(|proof| proof.counts()),
                replaces: lesson.replaces.filter(|_| lesson.stage == Stage::Accepted),
                chat: lesson.chat,
                branch: lesson.branch,
            }
            .into();
            Ok(entry)
        })?;
        let (fault, hint) = (
            "is marked as accepted, but has no result for its words and cases as they are now",
            "Validate and accept it again.",
        );
        reading.problems.extend(is_void.then(|| store.problem(file, None, fault, hint)));
        Ok(reading)
    }
}
