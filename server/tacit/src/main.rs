//! The `tacit` binary: the command line, the servers and the hooks. Each only translates to the engine.

mod acp;
mod agent;
mod cli;
mod environment;
mod hook;
mod incoming;
mod indexer;
mod log;
mod lsp;
mod mcp;
mod memory;
mod setup;

use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(feature = "fastembed")]
    #[expect(unsafe_code, reason = "newer ONNX Runtimes send telemetry unless the environment forbids it")]
    // SAFETY: no other thread exists yet.
    unsafe {
        std::env::set_var("ORT_DISABLE_TELEMETRY", "1");
    }
    tacit_disk::survive_size_limits();
    let arguments: Vec<_> = std::env::args_os().collect();
    // A hook never meets the argument parser, whose exit code for a usage error would block the prompt.
    let code = match hook::invocation(&arguments) {
        Some(invocation) => hook::run(invocation),
        None => cli::run(&arguments),
    };
    #[cfg(target_os = "linux")]
    if code == ExitCode::SUCCESS && std::io::Write::flush(&mut std::io::stdout()).is_ok() {
        _exit(0);
    }
    code
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the C library's function")]
unsafe extern "C" {
    /// At an ordinary exit mimalloc hands its memory back piece by piece, which is a tenth of a short command.
    safe fn _exit(status: std::ffi::c_int) -> !;
}
