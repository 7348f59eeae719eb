//! Hands each standard message to the module that answers it.
//!
//! Handlers start in the order of their messages. So each reads or changes the open documents before its first `await`.

use tower_lsp_server::{LanguageServer, jsonrpc::Result, ls_types::*};

use super::{Server, code_action, commands, definition, failure, hover, lifecycle, locked, marks, symbols, sync};

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(lifecycle::initialize(self, &params))
    }

    async fn initialized(&self, _: InitializedParams) {
        lifecycle::start(self);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        lifecycle::configure(self, &params.settings);
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        lifecycle::change_folders(self, &params.event);
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        sync::opened(self, params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        locked(&self.documents).edit(&uri, version, &params.content_changes);
        self.edited(uri, version);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        sync::saved(self, &params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        sync::closed(self, &params.text_document.uri);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        hover::answer(self, params).await.map_err(failure)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        marks::lenses(self, params).await.map_err(failure)
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        marks::hints(self, params).await.map_err(failure)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        code_action::answer(self, params).await.map_err(failure)
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        definition::answer(self, params).await.map_err(failure)
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        symbols::answer(self, params).await.map_err(failure)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        commands::execute(self, params);
        Ok(None)
    }
}
