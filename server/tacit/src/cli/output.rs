//! Writes to the terminal: answers on standard output, all else on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use console::style;
use serde_json::json;
use tacit_model::{Code, Error, Result};
use tacit_text::{printable, secrets::redact};

const USAGE: u8 = 2;

/// Users' text, made harmless for a terminal.
pub fn safe(text: impl Display) -> String {
    printable(&text.to_string()).into_owned()
}

pub fn dim(text: impl Display) -> String {
    style(safe(text)).dim().to_string()
}

pub fn bold(text: impl Display) -> String {
    style(safe(text)).bold().to_string()
}

/// "1 record", "2 records".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A line on standard output. A reader that has stopped reading, such as `head`, is no failure.
pub fn print(text: &str) -> Result<()> {
    match if text.is_empty() { Ok(()) } else { writeln!(io::stdout(), "{text}") } {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write", Path::new("the output"), &cause))
        }
        _ => Ok(()),
    }
}

/// A remark on standard error.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", style(safe(text)).for_stderr().yellow());
}

pub fn failure(error: &Error, json: bool) -> ExitCode {
    // A message may quote an argument, and an argument may be a secret typed in the wrong place.
    let error = Error { message: redact(&error.message).into_owned(), ..error.clone() };
    if json {
        let _ = print(&json!({ "error": error }).to_string());
    } else {
        let (label, hint) = (style("error:").for_stderr().red().bold(), style("hint:").for_stderr().cyan());
        let _ = writeln!(io::stderr(), "{label} {}\n{hint} {}", safe(&error.message), safe(&error.hint));
    }
    if error.code == Code::Usage { ExitCode::from(USAGE) } else { ExitCode::FAILURE }
}

/// Help, the version, or what is wrong with the arguments.
pub fn usage(usage: &clap::Error, json: bool) -> ExitCode {
    let text = usage.render().to_string();
    let harmless = safe(redact(&text));
    if !usage.use_stderr() || (!json && harmless == text) {
        let _ = usage.print();
        return if usage.use_stderr() { ExitCode::from(USAGE) } else { ExitCode::SUCCESS };
    }
    let message = harmless.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    failure(
        &Error::new(Code::Usage, message, "See `tacit --help`. Put `--` before a text that starts with a dash."),
        json,
    )
}
