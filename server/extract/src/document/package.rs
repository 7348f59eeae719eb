//! The ZIP package around an Office or OpenDocument file.

use std::io::{Cursor, Read, Write};

use tacit_model::Result;
use tacit_text::decode_utf8;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{MAX_UNPACKED_BYTES, damaged, locked, too_large};

fn open(bytes: &[u8]) -> Result<ZipArchive<Cursor<&[u8]>>> {
    ZipArchive::new(Cursor::new(bytes)).map_err(damaged)
}

/// Refuses by the table of contents alone, before anything is unpacked.
pub(super) fn check(bytes: &[u8]) -> Result<()> {
    let (mut package, mut unpacked) = (open(bytes)?, 0u64);
    for number in 0..package.len() {
        let part = package.by_index_raw(number).map_err(damaged)?;
        unpacked = unpacked.saturating_add(part.size());
        if part.encrypted() {
            return Err(locked());
        }
    }
    if unpacked > MAX_UNPACKED_BYTES {
        return Err(too_large(format!("unpacks to more than {} MiB", MAX_UNPACKED_BYTES >> 20)));
    }
    Ok(())
}

pub(super) struct Part {
    pub name: String,
    pub text: String,
}

/// Those that `wanted` picks by name.
pub(super) fn parts(bytes: &[u8], wanted: impl Fn(&str) -> bool) -> Result<Vec<Part>> {
    let mut package = open(bytes)?;
    let names: Vec<_> = package.file_names().filter(|name| wanted(name)).map(str::to_owned).collect();
    names.into_iter().map(|name| Ok(Part { text: text_of(&mut package, &name)?, name })).collect()
}

pub(super) fn part(bytes: &[u8], name: &str) -> Option<String> {
    text_of(&mut open(bytes).ok()?, name).ok()
}

fn text_of(package: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<String> {
    let (part, mut content) = (package.by_name(name).map_err(damaged)?, Vec::new());
    // The size in the table of contents was checked, and it is all that we believe.
    let size = part.size();
    part.take(size).read_to_end(&mut content).map_err(damaged)?;
    Ok(decode_utf8(&content))
}

/// A copy in which each part that `wanted` picks by name has passed through `edit`, with that name.
pub(super) fn edited(
    bytes: &[u8],
    wanted: impl Fn(&str) -> bool,
    edit: impl Fn(&str, &str) -> String,
) -> Result<Vec<u8>> {
    let (mut package, mut copy) = (open(bytes)?, ZipWriter::new(Cursor::new(Vec::new())));
    for name in package.file_names().map(str::to_owned).collect::<Vec<_>>() {
        if wanted(&name) {
            let text = edit(&name, &text_of(&mut package, &name)?);
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            copy.start_file(name, stored).map_err(damaged)?;
            copy.write_all(text.as_bytes()).map_err(damaged)?;
        } else if let Some(number) = package.index_for_name(&name) {
            copy.raw_copy_file(package.by_index_raw(number).map_err(damaged)?).map_err(damaged)?;
        }
    }
    Ok(copy.finish().map_err(damaged)?.into_inner())
}
