//! Merged pull requests: their descriptions and review threads, as files in a project's private store.

mod gh;
mod import;
mod links;
mod reader;
mod replies;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_knowledge::catalog::Store;
use tacit_model::{Code, Error, RelPath, Result};

pub use import::{Fetched, import_pull_requests};
pub use links::{Landed, Reviews, code_of};
pub use reader::{DESCRIPTION, PullRequests, THREAD, link_of};

const FOLDER: &str = "pull-requests";

/// Far more than the longest discussion.
const MOST_BYTES: u64 = 32 << 20;

/// One file. It holds no bot's text and no secret.
#[derive(Debug, Serialize, Deserialize)]
struct Pull {
    number: u64,
    url: String,
    title: String,
    /// None if a bot opened it.
    description: Option<Comment>,
    /// Its own, and the one that merged it.
    commits: Vec<Landed>,
    threads: Vec<Thread>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Thread {
    path: RelPath,
    /// The last lines of code up to the one that it was made on. Empty if it is on the whole file.
    code: Vec<String>,
    /// How many lines it was made on.
    span: u32,
    comments: Vec<Comment>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Comment {
    url: String,
    author: String,
    /// An owner, member or collaborator wrote it, and no bot has edited it.
    is_teams: bool,
    at: Timestamp,
    text: String,
}

fn folder() -> RelPath {
    FOLDER.parse().unwrap_or_default()
}

impl Pull {
    fn read(store: &Store, file: &RelPath) -> Result<Self> {
        serde_json::from_slice(&store.shelf.bytes(file, MOST_BYTES)?).map_err(|cause| {
            let hint = "Delete its folder, and run `tacit import --pull-requests` again.";
            Error::new(Code::Malformed, format!("is no saved pull request: {cause}"), hint)
        })
    }
}
