//! Makes anchors from what people type, and finds them in the work tree by name.

use tacit_codemap::{IndexSettings, ParsedFile, read_source};
use tacit_model::{Anchor, AnchorState, Code, Error, RelPath, Result};

use crate::{Engine, Project, store::Store};

pub(crate) fn parse(project: &Project, path: &RelPath) -> Option<ParsedFile> {
    Some(ParsedFile::parse(path, read_source(&project.root, path, IndexSettings::default().max_file_bytes()).ok()?))
}

pub(crate) fn state(project: &Project, anchor: &Anchor) -> AnchorState {
    let found = match &anchor.symbol {
        Some(symbol) => parse(project, &anchor.path).is_some_and(|file| !file.find(symbol).is_empty()),
        None => tacit_disk::confined(&project.root, &anchor.path).is_ok_and(|path| path.exists()),
    };
    if found { AnchorState::Intact } else { AnchorState::Gone }
}

impl Engine {
    /// Anchors for a record of `store`, from `PATH`, `PATH#Symbol` or `PATH:FIRST-LAST`.
    pub(crate) fn make_anchors(&self, store: &Store, typed: &[String]) -> Result<Vec<Anchor>> {
        let make = |typed: &String| {
            let no_project = || {
                Error::invalid(
                    "only a project's records can have anchors",
                    "Leave the anchor out, or use another scope.",
                )
            };
            let project = store.project.as_ref().ok_or_else(no_project)?;
            let (path, symbol, lines) = Anchor::split(typed.trim());
            let anchor = Anchor { path: project.typed_path(&self.folder, path)?, symbol, lines, ..Anchor::default() };
            match state(project, &anchor) {
                AnchorState::Gone => Err(Error::new(
                    Code::NotFound,
                    format!("there is no {anchor}"),
                    "Check the path and the symbol's spelling.",
                )),
                _ => Ok(anchor),
            }
        };
        typed.iter().map(make).collect()
    }
}
