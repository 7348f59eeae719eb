//! The parameters and results of the `tacit/ui/*` methods.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tacit_model::Address;
use ts_rs::TS;

use super::{
    form::{Invocation, Target},
    node::Node,
};

/// Raised when an extension built for the last version would misread this one. An extension sends its own as
/// `initializationOptions.ui.version`; the server's is `capabilities.experimental.tacitUi.version`.
pub const VERSION: u32 = 2;

/// The notification, without parameters, that what the editor shows may be out of date.
pub const CHANGED: &str = "tacit/ui/changed";

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ChildrenParams {
    /// None gives the roots.
    pub address: Option<Address>,
    pub cursor: Option<String>,
    /// The editor's folders, whose projects are the current ones.
    pub folders: Option<Vec<PathBuf>>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CardParams {
    /// As a person may type it: an address, a record's id, or a path such as `memories/facts`.
    pub address: String,
    /// The file in focus, whose project an id or a path is looked up in.
    pub file: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SearchParams {
    pub query: String,
    /// Its address is the project, folder or root to search in.
    pub within: Target,
    /// Keeps only what this action applies to. An empty query then gives the newest of those.
    pub action: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Found {
    /// Best first.
    pub nodes: Vec<Node>,
    /// The name of what was searched.
    pub within: String,
    /// Why the results may be incomplete.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RunParams {
    pub invocation: Invocation,
    /// Steps are reported as `$/progress` with this token.
    pub work_done_token: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Status {
    /// Such as the index's size and the sync mode.
    pub lines: Vec<String>,
    pub last_recall: Option<LastRecall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct LastRecall {
    /// RFC 3339.
    pub at: String,
    /// Who asked, such as an agent's name.
    pub by: String,
    pub count: usize,
    /// It ran out of time or met an error, and so sent nothing.
    pub failed: bool,
    /// Its card, which says what was sent and why.
    pub address: Option<Address>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct RecallParams {
    pub prompt: String,
    /// The absolute paths of the files in play. The first picks the project.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Recalled {
    pub nodes: Vec<Node>,
    /// For the model. Empty when `nodes` is.
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ToolParams {
    pub name: String,
    #[ts(type = "object")]
    pub input: serde_json::Map<String, serde_json::Value>,
    /// The file in focus, which picks the project.
    pub file: Option<PathBuf>,
}
