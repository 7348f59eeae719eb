//! The one error type: a stable code for programs, a message and a hint for people.

use std::{fmt, io, path::Path};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    NotFound,
    /// The item or folder changed since the caller read it.
    Conflict,
    Secret,
    TooLarge,
    Encrypted,
    NoText,
    Malformed,
    ReadOnly,
    NotProven,
    /// An argument that cannot be used as given.
    Invalid,
    /// The command line is wrong.
    Usage,
    /// Only a person may do this.
    Forbidden,
    /// A model or service that the work needs is not set up or does not answer.
    Unavailable,
    /// Another process held a lock for longer than we wait.
    Busy,
    Timeout,
    Cancelled,
    /// An index cannot be read. Whoever owns it rebuilds it.
    Damaged,
    Io,
    Internal,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into() }
    }

    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Code::Invalid, message, hint)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, cause.to_string(), "This is a bug in Tacit. Please report it.")
    }

    /// A failed file operation. `verb` completes "cannot ...", as in `"write"`.
    pub fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        use io::ErrorKind::*;
        let (code, hint) = match cause.kind() {
            NotFound => (Code::NotFound, "Check the path."),
            PermissionDenied | ReadOnlyFilesystem => (Code::Io, "Check that you have permission for this folder."),
            StorageFull | QuotaExceeded => (Code::Io, "Free some disk space and try again."),
            FileTooLarge => (Code::Io, "Raise the limit on the size of files (`ulimit -f`) and try again."),
            _ => (Code::Io, "Check the file and its folder, then try again."),
        };
        Self::new(code, format!("cannot {verb} {}: {cause}", path.display()), hint)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
