//! Looks in an agent's transcript for the facts that its hooks leave out.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde_json::Value;

/// Holds a command's whole logged output, and is read in about a millisecond.
const COMMAND_TAIL: u64 = 1 << 20;
/// Longer than a context window, so the last summary is in it.
const SUMMARY_TAIL: u64 = 8 << 20;
const SUMMARY_TAG: &str = "<state_snapshot>";
/// Copilot CLI writes its log once it has been idle for about a tenth of a second.
const LOG_PATIENCE: Duration = Duration::from_secs(2);

/// Codex gives a hook a command's output but not its exit code, which it has logged by then.
pub fn codex_exit_code(transcript: &Path, call: &str) -> Option<i64> {
    let (_, tail) = tail(transcript, COMMAND_TAIL)?;
    tacit_text::decode_utf8(&tail).lines().rev().filter(|line| line.contains(call)).find_map(|line| {
        let line: Value = serde_json::from_str(line).ok()?;
        let (event, item) = (&line["payload"], &line["payload"]["item"]);
        [(event, "call_id"), (item, "id")].iter().find(|(part, id)| part[id] == call)?.0["exit_code"].as_i64()
    })
}

/// Copilot tells a hook that a turn is over, but not what it answered. `stopped` is when Copilot CLI called the hook.
pub fn copilot_last_answer(transcript: &Path, stopped: Option<Timestamp>) -> Option<String> {
    let end = Instant::now() + LOG_PATIENCE;
    loop {
        // After a quick first turn there is no log yet.
        let (_, tail) = tail(transcript, COMMAND_TAIL).unwrap_or_default();
        let lines = || tail.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        // The log is whole once it has the start of the hook that is now running.
        let last_stop = || lines().find(|line| line["type"] == "hook.start" && line["data"]["hookType"] == "agentStop");
        let logged = || last_stop()?["timestamp"].as_str()?.parse::<Timestamp>().ok();
        if stopped.is_none() || logged() >= stopped || Instant::now() > end {
            return last_answer(lines());
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// `lines` has the newest first.
fn last_answer(lines: impl Iterator<Item = Value>) -> Option<String> {
    let mut answers =
        lines.take_while(|line| line["type"] != "user.message").filter(|line| line["type"] == "assistant.message");
    answers.find_map(|line| line["data"]["content"].as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned))
}

/// Where Gemini CLI logged its last summary. It has no hook that tells of one, so a later place is the sign.
pub fn gemini_last_summary(transcript: &Path) -> Option<u64> {
    let (start, tail) = tail(transcript, SUMMARY_TAIL)?;
    // The tail can start, and a line being written can end, inside a character.
    let mut passed = start;
    tail.utf8_chunks().fold(None, |last, chunk| {
        let found = chunk.valid().match_indices(SUMMARY_TAG).last().map(|(at, _)| passed + at as u64);
        passed += (chunk.valid().len() + chunk.invalid().len()) as u64;
        found.or(last)
    })
}

/// The last `most` bytes, and where they start.
fn tail(path: &Path, most: u64) -> Option<(u64, Vec<u8>)> {
    let start = path.metadata().ok().filter(|metadata| metadata.is_file())?.len().saturating_sub(most);
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(start)).ok()?;
    file.take(most).read_to_end(&mut bytes).ok()?;
    Some((start, bytes))
}
