//! The start of a session, and the editor's folders and settings as they change.

use std::path::PathBuf;

use serde_json::json;
use tacit_model::OrLog;

use tower_lsp_server::ls_types::*;

use super::{Server, abilities::Abilities, code_action, commands, locked, uri};

pub fn initialize(server: &Server, params: &InitializeParams) -> InitializeResult {
    let abilities = *server.abilities.get_or_init(|| Abilities::of(params));
    #[expect(deprecated, reason = "a client without workspace folders names its folder here")]
    let root = params.root_uri.as_ref().and_then(uri::to_path);
    let folders = params.workspace_folders.as_deref().map(paths).filter(|folders| !folders.is_empty());
    *locked(&server.folders) = folders.unwrap_or_else(|| root.into_iter().collect());
    if let Some(options) = &params.initialization_options {
        switch(server, options);
    }
    let server_info = ServerInfo { name: "tacit".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
    InitializeResult { capabilities: capabilities(abilities), server_info: Some(server_info), ..Default::default() }
}

/// Each project's indexer starts as it opens, and says when there is something to show.
pub fn start(server: &Server) {
    let opener = server.clone();
    server
        .spawn(async move { _ = opener.clone().blocking(move || opener.projects()).await.or_log("open the projects") });
    configure(server, &LSPAny::Null);
}

pub fn change_folders(server: &Server, event: &WorkspaceFoldersChangeEvent) {
    let (removed, mut folders) = (paths(&event.removed), locked(&server.folders));
    folders.retain(|folder| !removed.contains(folder));
    folders.extend(paths(&event.added));
    server.changed();
}

/// Some clients send their settings, and others only say that it is time to ask.
pub fn configure(server: &Server, settings: &LSPAny) {
    if switch(server, settings) {
        server.changed();
    }
    if settings.is_null() && server.abilities().configuration {
        let asker = server.clone();
        server.spawn(async move {
            let section = ConfigurationItem { scope_uri: None, section: Some("tacit".to_owned()) };
            for settings in asker.client.configuration(vec![section]).await.unwrap_or_default() {
                if switch(&asker, &settings) {
                    asker.changed();
                }
            }
        });
    }
}

/// Whether that changed any.
fn switch(server: &Server, settings: &LSPAny) -> bool {
    let mut switches = locked(&server.switches);
    let new = switches.with(settings);
    std::mem::replace(&mut *switches, new) != new
}

fn paths(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| uri::to_path(&folder.uri)).collect()
}

fn capabilities(abilities: Abilities) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let standard = !abilities.cards;
    let kinds = [CodeActionKind::QUICKFIX].into_iter().chain(standard.then_some(code_action::OURS));
    let actions = CodeActionOptions { code_action_kinds: Some(kinds.collect()), ..Default::default() };
    let commands = ExecuteCommandOptions { commands: commands::ALL.map(str::to_owned).into(), ..Default::default() };
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        code_action_provider: Some(actions.into()),
        inlay_hint_provider: standard.then_some(OneOf::Left(true)),
        definition_provider: standard.then_some(OneOf::Left(true)),
        workspace_symbol_provider: standard.then_some(OneOf::Left(true)),
        execute_command_provider: standard.then_some(commands),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        experimental: abilities.cards.then(|| json!({"tacitUi": {"version": tacit_editor::VERSION}})),
        ..Default::default()
    }
}
