//! Writes to the terminal: answers on standard output, all else on standard error.

use std::{
    ffi::OsString,
    fmt::Display,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use console::style;
use serde::Serialize;
use serde_json::json;
use tacit_model::{Code, Error, Result};
use tacit_text::{printable, secrets::redact};

const USAGE: u8 = 2;
const ESCAPE: char = '\u{1b}';
/// Plain, bold, dim, red, green, yellow and cyan.
const STYLES: [&str; 7] = ["[0", "[1", "[2", "[31", "[32", "[33", "[36"];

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

/// A line on standard output. Of all that a terminal obeys only our own styles pass, even if a caller forgot `safe`.
pub fn print(text: &str) -> Result<()> {
    write_line(&if console::colors_enabled() { with_only_our_styles(text) } else { safe(text) })
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    write_line(&tacit_text::json::printable(&serde_json::to_string(value).map_err(Error::internal)?))
}

fn with_only_our_styles(text: &str) -> String {
    let piece = |(n, piece): (usize, &str)| match piece.split_once('m') {
        _ if n == 0 => safe(piece),
        Some((code, rest)) if STYLES.contains(&code) => format!("{ESCAPE}{code}m{}", printable(rest)),
        _ => safe(format!("{ESCAPE}{piece}")),
    };
    text.split(ESCAPE).enumerate().map(piece).collect()
}

/// A reader that has stopped reading, such as `head`, is no failure.
fn write_line(text: &str) -> Result<()> {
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
        let _ = print_json(&json!({ "error": error }));
    } else {
        let (label, hint) = (style("error:").for_stderr().red().bold(), style("hint:").for_stderr().cyan());
        let _ = writeln!(io::stderr(), "{label} {}\n{hint} {}", safe(&error.message), safe(&error.hint));
    }
    if error.code == Code::Usage { ExitCode::from(USAGE) } else { ExitCode::FAILURE }
}

/// Help, the version, or what is wrong with the arguments.
pub fn usage(usage: &clap::Error, guess: Option<Error>, arguments: &[OsString]) -> ExitCode {
    let json = arguments.iter().take_while(|argument| *argument != "--").any(|argument| argument == "--json");
    if let Some(guess) = guess {
        return failure(&guess, json);
    }
    // The parser quotes arguments between its own styles, and leaves both out of this text.
    let are_plain = arguments.iter().map(|argument| argument.to_string_lossy()).all(|text| printable(&text) == text);
    let text = usage.render().to_string();
    let harmless = safe(redact(&text));
    if !usage.use_stderr() || (!json && are_plain && harmless == text) {
        let _ = usage.print();
        return if usage.use_stderr() { ExitCode::from(USAGE) } else { ExitCode::SUCCESS };
    }
    let message = harmless.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    failure(
        &Error::new(Code::Usage, message, "See `tacit --help`. Put `--` before a text that starts with a dash."),
        json,
    )
}
