//! Document parsers run in a child process, so that a panic, a hang or a flood of memory costs one document.

use std::{
    io::{self, Read, Write},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use tacit_extract::document::{Document, MAX_TEXT_BYTES};
use tacit_model::{Code, Error, Result};
use tacit_project::{Call, Workdir};

/// The front's hidden command that calls `serve_parser`. Its arguments are `--`, a name and perhaps a charset.
pub const PARSER_COMMAND: &str = "parse-document";

/// A PDF of the most pages that we take needs about a third of this.
const TIME: Duration = Duration::from_secs(60);

const MEMORY_BYTES: u64 = 2 << 30;

/// JSON's escapes make text longer.
const ANSWER_BYTES: u64 = 3 * MAX_TEXT_BYTES as u64;

/// The child's side: a document on `input`, and its sections or its refusal on `output`.
pub fn serve_parser(name: &str, charset: Option<&str>, mut input: impl Read, output: impl Write) -> io::Result<()> {
    tacit_disk::limit_memory(MEMORY_BYTES);
    // The parent ends a slow child, unless it was killed itself.
    thread::spawn(|| {
        thread::sleep(TIME + Duration::from_secs(1));
        std::process::exit(1);
    });
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    let mut output = io::BufWriter::new(output);
    serde_json::to_writer(&mut output, &Document::read_even_scanned(name, &bytes, charset))?;
    output.flush()
}

/// `name` is the file's name, and `charset` what a server declared.
pub(crate) fn extract_document(
    workdir: &Workdir,
    call: &Call,
    name: &str,
    bytes: &[u8],
    charset: Option<&str>,
) -> Result<Document> {
    run_parser(workdir, call, name, bytes, charset)?.with_text(name)
}

pub(super) fn run_parser(
    workdir: &Workdir,
    call: &Call,
    name: &str,
    bytes: &[u8],
    charset: Option<&str>,
) -> Result<Document> {
    let time = call.deadline.map_or(TIME, |deadline| TIME.min(deadline.saturating_duration_since(Instant::now())));
    let mut command = Command::new(&workdir.environment.program);
    command.args([PARSER_COMMAND, "--", name]).args(charset);
    let hint = "Save it again or in another format, or split it.";
    let finished = call
        .at_low_priority(|| tacit_disk::run_bounded(command, bytes.to_vec(), time, ANSWER_BYTES, &call.cancel))
        .map_err(|error| match error.code {
            Code::Timeout => {
                Error::new(error.code, format!("{name} took longer than {} s to read", time.as_secs()), hint)
            }
            Code::Unavailable => Error { hint: "If Tacit was just upgraded, restart it.".into(), ..error },
            _ => error,
        })?;
    serde_json::from_slice(&finished.stdout).unwrap_or_else(|_| {
        Err(match tacit_text::decode_utf8(&finished.stderr).contains("memory allocation") {
            true => {
                Error::new(Code::TooLarge, format!("{name} needs more than {} GiB to read", MEMORY_BYTES >> 30), hint)
            }
            false => Error::new(Code::Malformed, format!("{name} made its parser fail ({})", finished.status), hint),
        })
    })
}
