//! Hands each standard message to the module that answers it.
//!
//! Handlers start in the order of their messages. So each reads or changes the open documents before its first `await`.

use tower_lsp_server::{LanguageServer, jsonrpc::Result, ls_types::*};

use super::{Server, failure, hover, lifecycle, locked, sync};

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(lifecycle::initialize(self, &params))
    }

    async fn initialized(&self, _: InitializedParams) {
        lifecycle::configure(self, &LSPAny::Null);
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
        locked(&self.documents).open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        locked(&self.documents).edit(&uri, version, &params.content_changes);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        sync::saved(self, &params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        locked(&self.documents).close(&params.text_document.uri);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        hover::answer(self, params).await.map_err(failure)
    }
}
