//! What the client can do, as one set of flags.

use serde_json::Value;
use tower_lsp_server::ls_types::InitializeParams;

#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    /// It is our own extension: it shows cards and runs actions itself, and needs no pages.
    pub cards: bool,
    /// It asked for `tacit/changed`.
    pub change_signal: bool,
    pub markdown_hover: bool,
    pub progress: bool,
    pub configuration: bool,
    pub lens_refresh: bool,
    pub hint_refresh: bool,
    pub action_literals: bool,
    pub show_document: bool,
    /// It answers `window/showMessageRequest`.
    pub questions: bool,
    pub apply_edit: bool,
}

impl Abilities {
    pub fn of(params: &InitializeParams) -> Self {
        let declared = serde_json::to_value(&params.capabilities).unwrap_or_default();
        let has = |pointer: &str| !matches!(declared.pointer(pointer), None | Some(Value::Null | Value::Bool(false)));
        let formats = declared.pointer("/textDocument/hover/contentFormat").and_then(Value::as_array);
        // Helix 25.07 shows documents without declaring it, and hides those that an edit opens.
        let is_helix = params.client_info.as_ref().is_some_and(|client| client.name == "helix");
        Self {
            cards: params.initialization_options.as_ref().is_some_and(|options| options["ui"].is_object()),
            change_signal: has("/experimental/tacitChanged"),
            markdown_hover: formats.is_some_and(|formats| formats.iter().any(|format| format == "markdown")),
            progress: has("/window/workDoneProgress"),
            configuration: has("/workspace/configuration"),
            lens_refresh: has("/workspace/codeLens/refreshSupport"),
            hint_refresh: has("/workspace/inlayHint/refreshSupport"),
            action_literals: has("/textDocument/codeAction/codeActionLiteralSupport"),
            show_document: has("/window/showDocument/support") || is_helix,
            questions: has("/window/showMessage"),
            apply_edit: has("/workspace/applyEdit"),
        }
    }
}
