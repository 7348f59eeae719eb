//! Sends `tracing`'s events to standard error or to the hooks' file, at the level that `TACIT_LOG` names.

use std::{
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
};

use tacit_engine::Environment;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt::MakeWriter, prelude::*};

use crate::environment;

const MOST_FILE_BYTES: u64 = 256 * 1024;

/// A command says what failed in its own words, so it logs only when asked.
pub fn for_command() {
    start(LevelFilter::OFF, io::stderr);
}

/// Editors and agents keep a server's standard error as its log.
pub fn for_server() {
    start(LevelFilter::WARN, io::stderr);
}

/// A host shows a hook's output to the model or the person, so none of it may be a log.
pub fn for_hook() {
    start(LevelFilter::WARN, Arc::new(HookFile));
}

pub fn hook_file(environment: &Environment) -> PathBuf {
    environment.cache.join("hooks.log")
}

fn start(default: LevelFilter, writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    let asked = std::env::var("TACIT_LOG").ok().filter(|name| !name.trim().is_empty());
    let level = asked.map(|name| name.trim().parse::<LevelFilter>());
    let is_unknown = matches!(level, Some(Err(_)));
    let level = level.map_or(default, |level| level.unwrap_or(LevelFilter::WARN));
    let lines = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false).log_internal_errors(false);
    // The protocols' libraries log whole messages, prompts included.
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("tacit", level)).init();
    if is_unknown {
        tracing::warn!("TACIT_LOG is none of off, error, warn, info, debug and trace, so it counts as warn");
    }
}

/// Takes one whole event in each write. A hook with nothing to log never touches the file.
struct HookFile;

impl Write for &HookFile {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = format!("{} pid={}", String::from_utf8_lossy(event).trim_end(), std::process::id());
        let written = environment::read(None).and_then(|environment| {
            tacit_disk::create_private_folder(&environment.cache)?;
            tacit_disk::append_bounded(&hook_file(&environment), &line, MOST_FILE_BYTES)
        });
        written.map(|()| event.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
