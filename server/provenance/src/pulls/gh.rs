//! Asks GitHub through the `gh` program, which holds the login. Tacit never sees a token.

use std::{
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_disk::Finished;
use tacit_model::{Code, Error, Result};
use tacit_project::Call;
use tacit_text::{clip, decode_utf8, one_line, secrets::redact};

/// GitHub itself gives up on a query after ten seconds.
const PATIENCE: Duration = Duration::from_secs(90);
const MOST_OUTPUT: u64 = 64 << 20;
/// A longer rate limit ends the run, and the next one goes on from there.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MOST_WAITS: usize = 3;
const POLL: Duration = Duration::from_millis(50);
const REASON_CHARS: usize = 400;
/// What `gh` exits with when it has no login.
const LOGGED_OUT: i32 = 4;
const GO_ON: &str = "What was fetched is kept, and `tacit import --pull-requests` goes on from there.";

pub(super) struct Gh<'a> {
    program: PathBuf,
    root: &'a Path,
    call: &'a Call,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Repository {
    /// It stays when the repository is renamed.
    pub id: String,
    pub name_with_owner: String,
    url: String,
}

/// What `gh api --include` prints.
struct Response {
    status: u16,
    head: String,
    body: Value,
}

impl Response {
    fn read(printed: &str) -> Option<Self> {
        let (head, body) = printed.split_once("\n\n").unwrap_or((printed, ""));
        let status = head.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
        Some(Self { status, head: head.to_lowercase(), body: serde_json::from_str(body).unwrap_or_default() })
    }

    fn number(&self, header: &str) -> Option<i64> {
        self.head.lines().find_map(|line| line.strip_prefix(header)?.strip_prefix(':')?.trim().parse().ok())
    }

    fn errors(&self) -> impl Iterator<Item = &Value> {
        self.body["errors"].as_array().into_iter().flatten()
    }

    fn message(&self) -> &str {
        self.errors().chain([&self.body]).find_map(|error| error["message"].as_str()).unwrap_or("")
    }

    /// When a rate limit that refused the request ends. A refusal may come with status 200.
    fn limited_until(&self, now: i64) -> Option<i64> {
        let is_limit = |error: &Value| error["type"].as_str().is_some_and(|kind| kind.starts_with("RATE_LIMIT"));
        let is_refused = self.status == 429
            || self.errors().any(is_limit)
            || self.message().to_lowercase().contains("rate limit")
            || self.status == 403 && self.number("retry-after").is_some();
        let reset = self.number("x-ratelimit-reset").filter(|_| self.number("x-ratelimit-remaining") == Some(0));
        let after = self.number("retry-after").map(|seconds| now.saturating_add(seconds));
        is_refused.then(|| after.or(reset).unwrap_or(now + LONGEST_WAIT.as_secs().cast_signed()))
    }
}

fn reason(said: &str) -> String {
    clip(&one_line(&redact(said)), REASON_CHARS)
}

fn logged_out() -> Error {
    Error::new(Code::Unavailable, "gh is not logged in to GitHub", "Run `gh auth login`, and then this again.")
}

pub(super) fn unexpected(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Malformed, format!("GitHub's answer cannot be read: {}", reason(&cause.to_string())), GO_ON)
}

impl<'a> Gh<'a> {
    pub fn find(root: &'a Path, call: &'a Call) -> Result<Self> {
        let hint = "Install GitHub's command line from https://cli.github.com, and run `gh auth login`.";
        let missing =
            || Error::new(Code::Unavailable, "pull requests are fetched by gh, which is not on your PATH", hint);
        Ok(Self { program: tacit_disk::on_path("gh").ok_or_else(missing)?, root, call })
    }

    fn run(&self, arguments: &[&str], input: Vec<u8>) -> Result<Finished> {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(self.root);
        command.envs([("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1"), ("NO_COLOR", "1")]);
        for styling in ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"] {
            command.env_remove(styling);
        }
        let finished = tacit_disk::run_bounded(command, input, PATIENCE, MOST_OUTPUT, &self.call.cancel)?;
        if finished.status.code() == Some(LOGGED_OUT) { Err(logged_out()) } else { Ok(finished) }
    }

    /// As `gh` chooses it among the remotes, and so only on a host that the user has logged in to.
    pub fn repository(&self) -> Result<Repository> {
        let Finished { status, stdout, stderr } =
            self.run(&["repo", "view", "--json", "id,nameWithOwner,url"], vec![])?;
        let said = reason(&decode_utf8(&stderr));
        match status.success() {
            true => serde_json::from_slice(&stdout).map_err(unexpected),
            false if said.contains("HTTP 401") => Err(logged_out()),
            false if said.to_lowercase().contains("rate limit") => {
                Err(Error::new(Code::Busy, "GitHub's rate limit is reached", format!("Try again later. {GO_ON}")))
            }
            false => Err(Error::new(
                Code::Unavailable,
                format!("gh cannot open this checkout's repository on GitHub: {said}"),
                "Check it with `gh repo view`. `gh repo set-default` chooses among remotes.",
            )),
        }
    }

    /// The `data` of a GraphQL query. Fails with `timeout` if it was too much for GitHub, and `invalid` for a bad cursor.
    pub fn ask(&self, repository: &Repository, query: &str, variables: &Value) -> Result<Value> {
        let host = repository.url.split('/').nth(2).unwrap_or_default();
        let arguments = ["api", "graphql", &format!("--hostname={host}"), "--include", "--input", "-"];
        let input = json!({"query": query, "variables": variables}).to_string().into_bytes();
        let mut waits = 0;
        loop {
            let Finished { stdout, stderr, .. } = self.run(&arguments, input.clone())?;
            let failed = |code, said: &str| Error::new(code, format!("GitHub did not answer: {}", reason(said)), GO_ON);
            let mut response = Response::read(&decode_utf8(&stdout))
                .ok_or_else(|| failed(Code::Unavailable, &decode_utf8(&stderr)))?;
            let now = Timestamp::now().as_second();
            if let Some(end) = response.limited_until(now) {
                waits += 1;
                self.wait_out(end, Duration::from_secs(end.saturating_sub(now).max(0).cast_unsigned()), waits)?;
                continue;
            }
            let said = format!("HTTP {} {}", response.status, response.message());
            let kinds: Vec<&str> = response.errors().map(|error| error["type"].as_str().unwrap_or("")).collect();
            // One thing that is gone, such as a deleted account, is null among the data.
            let is_whole = response.body["data"].is_object() && kinds.iter().all(|kind| *kind == "NOT_FOUND");
            return match response.status {
                200 if is_whole => Ok(response.body["data"].take()),
                200 if kinds.contains(&"INVALID_CURSOR_ARGUMENTS") => Err(failed(Code::Invalid, &said)),
                200 if kinds.iter().all(|kind| matches!(*kind, "" | "RESOURCE_LIMITS_EXCEEDED")) => {
                    Err(failed(Code::Timeout, &said))
                }
                502 | 504 => Err(failed(Code::Timeout, &said)),
                401 => Err(logged_out()),
                _ => Err(failed(Code::Unavailable, &said)),
            };
        }
    }

    fn wait_out(&self, end: i64, time: Duration, waits: usize) -> Result<()> {
        if time > LONGEST_WAIT || waits > MOST_WAITS {
            let end = Timestamp::from_second(end).unwrap_or_default().strftime("%H:%M UTC");
            return Err(Error::new(Code::Busy, format!("GitHub's rate limit is reached until {end}"), GO_ON));
        }
        let (started, seconds) = (Instant::now(), time.as_secs() as usize);
        while started.elapsed() < time {
            self.call.check()?;
            self.call.progress.count("Waiting for GitHub's rate limit", started.elapsed().as_secs() as usize, seconds);
            thread::sleep(POLL);
        }
        self.call.progress.count("Waiting for GitHub's rate limit", seconds, seconds);
        Ok(())
    }
}
