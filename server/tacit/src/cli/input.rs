//! Arguments that need more than parsing: text from standard input, and times.

use std::{io::Read, path::Path};

pub use tacit_engine::times::{future, past};
use tacit_model::{Code, Error, Result};

/// Far more than any command keeps, so that the engine names the real limit.
const MOST_BYTES: u64 = 16 << 20;

/// The argument itself, or all of standard input for `-`.
pub fn text(argument: String) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MOST_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io("read", Path::new("standard input"), &cause))? as u64 > MOST_BYTES {
        return Err(Error::new(
            Code::TooLarge,
            "standard input holds more than 16 MiB",
            "Give only the part that matters.",
        ));
    }
    Ok(tacit_text::decode(&bytes))
}

/// A text file, in whatever encoding.
pub fn file(path: &Path) -> Result<String> {
    Ok(tacit_text::decode(&tacit_disk::read_bounded(path, MOST_BYTES)?))
}
