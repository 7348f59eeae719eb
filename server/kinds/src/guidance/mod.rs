//! Skills and instructions, read where agents keep them.

mod instructions;
mod offer;
mod skills;

use std::path::Path;

use tacit_extract::guidance::{Guidance, Host};
use tacit_knowledge::catalog::{Store, passages_by_heading};
use tacit_model::{Code, Entry, Error, Folder, Id, RelPath, Result, Revision};
use tacit_text::{clip, overview, secrets};

use skills::KIND;

pub use instructions::Instructions;
pub(crate) use instructions::with_imports;
pub use offer::{applies, host_loads, host_says};
pub use skills::{Skills, is_built_in, read_skill, skills};

/// No agent could take in a longer file.
const MOST_BYTES: u64 = 512 * 1024;

/// The longest description that the Agent Skills format allows.
const DESCRIPTION_CHARS: usize = 1024;

/// Nobody checked these files for secrets when they were written, so any is left out here.
fn text_at(file: &Path) -> Result<String> {
    let bytes = tacit_disk::read_bounded(file, MOST_BYTES)?;
    if tacit_text::is_binary(&bytes) {
        return Err(Error::new(Code::Malformed, "is not a text file", "Save it as UTF-8 text."));
    }
    Ok(secrets::redact(&tacit_text::decode(&bytes)).into_owned())
}

/// What skills and instructions have in common.
fn entry(store: &Store, file: &RelPath, place: RelPath, kind: &str, text: &str) -> (Entry, Guidance) {
    let (guidance, folder) = (Guidance::read(text), if kind == KIND { Folder::Skills } else { Folder::Instructions });
    // An ADR that is imported as instructions has an id from its path too.
    let id = Id::derived(&format!("{kind} {} {file}", store.scope()));
    let mut entry = Entry::new(folder, store.scope(), id, place, kind, file.as_str());
    entry.summary = clip(&guidance.description, DESCRIPTION_CHARS);
    entry.overview = overview(&guidance.body);
    entry.revision = Revision::of(text);
    entry.standing.recallable = !guidance.is_manual;
    entry.path = store.checkout_path(file);
    entry.passages = passages_by_heading(&guidance.body);
    entry.text.clone_from(&guidance.body);
    (entry, guidance)
}

fn names_of(hosts: &[Host]) -> Vec<String> {
    hosts.iter().map(Host::to_string).collect()
}

/// The built-in skill that teaches an agent what to keep, as a `SKILL.md`.
const SKILL: &str = include_str!("skill.md");
