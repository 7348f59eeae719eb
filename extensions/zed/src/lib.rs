//! Finds the `tacit` binary and starts its language server; everything else happens over standard LSP.

use zed_extension_api::{self as zed, LanguageServerId, Worktree, serde_json::Value, settings::LspSettings};

const MISSING: &str = "Tacit is not on your PATH. Install it, or set lsp.tacit.binary in Zed's settings to \
    {\"path\": \"/path/to/tacit\", \"arguments\": [\"lsp\"]}.";

struct Tacit;

impl zed::Extension for Tacit {
    fn new() -> Self {
        Self
    }

    // Zed applies the `lsp.tacit.binary` setting itself, and asks us only when it names no path.
    fn language_server_command(&mut self, _: &LanguageServerId, worktree: &Worktree) -> zed::Result<zed::Command> {
        let command = worktree.which("tacit").ok_or(MISSING)?;
        // The shell's environment carries TACIT_HOME and its like, so the editor and the terminal see the same data.
        Ok(zed::Command { command, args: vec!["lsp".to_owned()], env: worktree.shell_env() })
    }

    fn language_server_workspace_configuration(
        &mut self,
        server: &LanguageServerId,
        worktree: &Worktree,
    ) -> zed::Result<Option<Value>> {
        Ok(LspSettings::for_worktree(server.as_ref(), worktree)?.settings)
    }
}

zed::register_extension!(Tacit);
