//! The files that the editor has open, with their unsaved text.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use tacit_engine::anchors::Unsaved;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::{position, uri};

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    /// With links followed, as the engine knows it.
    pub path: PathBuf,
    pub version: i32,
    /// With `\n` line ends.
    pub text: Arc<str>,
    /// Edited since it was opened or saved.
    is_edited: bool,
}

#[derive(Default)]
pub struct Documents(HashMap<Uri, Document>);

impl Documents {
    /// Nothing for a buffer that is not a file.
    pub fn open(&mut self, item: TextDocumentItem) -> Option<Document> {
        let text = position::with_plain_line_ends(&item.text).into();
        let path = uri::to_path(&item.uri)?;
        let document = Document { path, uri: item.uri, version: item.version, text, is_edited: false };
        self.0.insert(document.uri.clone(), document.clone());
        Some(document)
    }

    pub fn edit(&mut self, uri: &Uri, version: i32, edits: &[TextDocumentContentChangeEvent]) {
        let Some(document) = self.0.get_mut(uri) else { return };
        let mut text = document.text.to_string();
        for edit in edits {
            let start = edit.range.map_or(0, |range| position::offset(&text, range.start));
            let end = edit.range.map_or(text.len(), |range| position::offset(&text, range.end));
            text.replace_range(start.min(end)..start.max(end), &position::with_plain_line_ends(&edit.text));
        }
        (document.text, document.version, document.is_edited) = (text.into(), version, true);
    }

    pub fn saved(&mut self, uri: &Uri) {
        self.0.get_mut(uri).into_iter().for_each(|document| document.is_edited = false);
    }

    pub fn unsaved(&self) -> Unsaved {
        Unsaved(self.0.values().filter(|it| it.is_edited).map(|it| (it.path.clone(), it.text.clone())).collect())
    }

    pub fn close(&mut self, uri: &Uri) -> Option<Document> {
        self.0.remove(uri)
    }

    pub fn get(&self, uri: &Uri) -> Option<Document> {
        self.0.get(uri).cloned()
    }

    pub fn at(&self, path: &Path) -> Option<Document> {
        self.0.values().find(|document| document.path == path).cloned()
    }

    pub fn all(&self) -> Vec<Document> {
        self.0.values().cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::ls_types::{Position, Range};

    use super::*;

    #[test]
    fn edits_apply_in_order_whatever_the_line_ends() {
        let uri = uri::from_path(&std::env::temp_dir().join("a.rs")).unwrap();
        let edit = |from: (u32, u32), to: (u32, u32), text: &str| TextDocumentContentChangeEvent {
            range: Some(Range::new(Position::new(from.0, from.1), Position::new(to.0, to.1))),
            range_length: None,
            text: text.to_owned(),
        };
        let mut documents = Documents::default();
        documents.open(TextDocumentItem::new(uri.clone(), "rust".to_owned(), 1, "😀 one\r\ntwo\rend".to_owned()));
        documents.edit(
            &uri,
            2,
            &[edit((0, 3), (1, 0), "1\r\n\r\n"), edit((2, 3), (2, 0), "2"), edit((7, 0), (9, 9), "!")],
        );
        assert_eq!(&*documents.get(&uri).unwrap().text, "😀 1\n\n2\nend!");
        documents.edit(&uri, 3, &[TextDocumentContentChangeEvent { range: None, ..edit((0, 0), (0, 0), "whole") }]);
        assert_eq!(&*documents.get(&uri).unwrap().text, "whole");
    }
}
