//! The ledger of model calls: a line for each, in a file for each month, and never a word of a prompt or an answer.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::PathBuf,
    time::Instant,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_disk::append_line;
use tacit_model::{Code, Error, OrLog, Result};

/// As the server counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

#[derive(Serialize, Deserialize)]
struct Line {
    at: Timestamp,
    model: String,
    purpose: String,
    milliseconds: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Code>,
}

/// The calls to one model for one purpose.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Total {
    pub model: String,
    pub purpose: String,
    pub calls: u64,
    pub failures: u64,
    /// Calls that succeeded with no token count, as a command's do.
    pub uncounted: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub milliseconds: u64,
}

#[derive(Clone, Debug)]
pub struct Ledger {
    folder: PathBuf,
}

impl Ledger {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Runs `call` and enters it, however it ends. It notes its tokens as soon as it knows them.
    pub(crate) fn metered<T>(
        &self,
        model: &str,
        purpose: &str,
        call: impl FnOnce(&mut Option<Tokens>) -> Result<T>,
    ) -> Result<T> {
        let (at, started, mut tokens) = (Timestamp::now(), Instant::now(), None);
        let outcome = call(&mut tokens);
        let line = Line {
            at,
            model: model.to_owned(),
            purpose: purpose.to_owned(),
            milliseconds: started.elapsed().as_millis() as u64,
            tokens,
            failure: outcome.as_ref().err().map(|error| error.code),
        };
        // An answer that was paid for is worth more than its line, so a full disk does not fail the call.
        if let Ok(line) = serde_json::to_string(&line) {
            append_line(&self.folder.join(file_name(at)), &line).or_log("record what a model call cost");
        }
        outcome
    }

    /// By model and then purpose. A torn line is passed over.
    pub fn totals(&self, since: Timestamp) -> Result<Vec<Total>> {
        let files = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.map_err(|cause| Error::io("read", &self.folder, &cause))?,
        };
        let mut totals = BTreeMap::new();
        for entry in files.flatten().filter(|entry| *entry.file_name() >= *file_name(since).as_str()) {
            let file = File::open(entry.path()).map_err(|cause| Error::io("read", &entry.path(), &cause))?;
            let lines = BufReader::new(file).split(b'\n').map_while(io::Result::ok);
            for line in
                lines.filter_map(|line| serde_json::from_slice::<Line>(&line).ok()).filter(|line| line.at >= since)
            {
                let total: &mut Total = totals.entry((line.model, line.purpose)).or_default();
                let tokens = line.tokens.unwrap_or_default();
                total.calls += 1;
                total.failures += u64::from(line.failure.is_some());
                total.uncounted += u64::from(line.failure.is_none() && line.tokens.is_none());
                total.input_tokens = total.input_tokens.saturating_add(tokens.input);
                total.output_tokens = total.output_tokens.saturating_add(tokens.output);
                total.milliseconds = total.milliseconds.saturating_add(line.milliseconds);
            }
        }
        Ok(totals.into_iter().map(|((model, purpose), total)| Total { model, purpose, ..total }).collect())
    }
}

fn file_name(at: Timestamp) -> String {
    at.strftime("%Y-%m.jsonl").to_string()
}
