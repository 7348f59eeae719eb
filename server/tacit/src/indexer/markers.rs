//! Files that are written and removed only so that their events arrive.
//!
//! Events arrive in order, so whoever sees a marker's event has heard of every change before it. Another server's marker
//! asks the lease's holder, which names its changes and then answers with a marker of its own.

use std::{fs, path::PathBuf};

use tacit_model::Id;

/// How the names of a marker to the holder and of its answer begin. They end alike.
const ASK: &str = "ask-";
const ANSWER: &str = "answer-";

pub struct Markers {
    folder: PathBuf,
    /// A marker has two events, and needs one answer.
    last_question: String,
}

impl Markers {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder, last_question: String::new() }
    }

    /// The path whose event says that this process has caught up.
    pub fn mark(&self) -> Option<PathBuf> {
        self.write("", Id::random().ok()?.as_str())
    }

    /// The path whose event says that the holder has caught up.
    pub fn ask_holder(&self) -> Option<PathBuf> {
        let id = Id::random().ok()?;
        self.write(ASK, id.as_str()).map(|_| self.path(ANSWER, id.as_str()))
    }

    /// The id in another server's marker, if that is the one path of an event and was not just answered.
    pub fn new_question<'a>(&mut self, paths: &'a [PathBuf]) -> Option<&'a str> {
        let [path] = paths else { return None };
        let id = path.file_name()?.to_str()?.strip_prefix(ASK)?;
        (self.path(ASK, id) == *path && id != self.last_question).then(|| {
            id.clone_into(&mut self.last_question);
            id
        })
    }

    pub fn answer(&self, id: &str) {
        self.write(ANSWER, id);
    }

    fn path(&self, kind: &str, id: &str) -> PathBuf {
        self.folder.join(format!("{kind}{id}"))
    }

    fn write(&self, kind: &str, id: &str) -> Option<PathBuf> {
        let marker = self.path(kind, id);
        let is_written = fs::write(&marker, "").is_ok();
        let _ = fs::remove_file(&marker);
        is_written.then_some(marker)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_heard_once_and_leaves_no_file() {
        let scratch = tempfile::tempdir().unwrap();
        let [asker, mut holder] = [(); 2].map(|()| Markers::in_folder(scratch.path().to_owned()));
        for _ in 0..2 {
            let awaited = asker.ask_holder().unwrap();
            let id = awaited.file_name().unwrap().to_str().unwrap().strip_prefix(ANSWER).unwrap();
            let question = [scratch.path().join(format!("{ASK}{id}"))];
            let in_checkout = scratch.path().join("src").join(format!("{ASK}{id}"));
            for other in [in_checkout, awaited.clone(), asker.mark().unwrap()] {
                assert_eq!(holder.new_question(&[other]), None);
            }
            assert_eq!([holder.new_question(&question), holder.new_question(&question)], [Some(id), None]);
        }
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
    }
}
