//! The language server and what editors show.

mod anchors;
mod code_editor;
mod editor_ui;
pub mod keeper;
mod live;
pub mod lsp;
mod lsp_marks;
mod lsp_pages;
