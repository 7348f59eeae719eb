//! How much of a checkout the code index covers, and why not the rest.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_codemap::IndexSettings;
use tacit_index::code::Snapshot;
use tacit_knowledge::Catalog;
use tacit_model::{Code, Folder, Purpose, RelPath, Result};
use tacit_project::{Call, Project, Workdir};

use super::{ask_code, code_indexes, with_code_vectors};

/// Enough to see what kind of file a reason caught.
const EXAMPLES: usize = 3;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    pub files: usize,
    pub symbols: usize,
    /// How many files are parsed, by language. The others are searched as plain text.
    pub languages: BTreeMap<String, usize>,
    /// By reason, such as `binary`. What git ignores is not counted.
    pub skipped: BTreeMap<String, Skipped>,
    /// Of files and of their chunks: how many have a vector, and how many wait for one.
    pub embedded: usize,
    pub unembedded: usize,
    pub settings: IndexSettings,
    /// Why the index cannot be brought up to date or kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Skipped {
    pub count: usize,
    pub examples: Vec<RelPath>,
}

/// None outside a project, and for an agent that is not shown the code.
pub fn coverage(catalog: &Catalog, call: &Call) -> Result<Option<Coverage>> {
    let is_shown = catalog.view(call, Purpose::List)?.enters(catalog.own.origin, Folder::Code);
    let Some(project) = catalog.project().filter(|_| is_shown) else { return Ok(None) };
    match ask_code(catalog, call, project, |snapshot| coverage_of(catalog, project, snapshot)) {
        Err(cause) if cause.code == Code::Malformed => {
            Ok(Some(Coverage { problem: Some(format!("{}. {}", cause.message, cause.hint)), ..Coverage::default() }))
        }
        coverage => coverage.map(Some),
    }
}

/// Says so if the index that was just brought up to date will not last.
pub fn unsaved_code_notice(workdir: &Workdir) -> Option<String> {
    let project =
        workdir.project().filter(|project| code_indexes(project).is_ok_and(|open| open.words.is_in_memory()))?;
    Some(format!("The code index is not saved: {} is locked or cannot be written.", project.cache.display()))
}

fn coverage_of(workdir: &Workdir, project: &Project, snapshot: &Snapshot) -> Result<Coverage> {
    let (embedded, missing) = with_code_vectors(workdir, project, |vectors| vectors.missing(snapshot))?;
    let (settings, problem) = (project.index_settings()?, unsaved_code_notice(workdir));
    let mut coverage = Coverage { embedded, unembedded: missing.len(), settings, problem, ..Coverage::default() };
    for file in snapshot.all_files() {
        if let Some(reason) = &file.skipped {
            let skipped = coverage.skipped.entry(reason.clone()).or_default();
            skipped.count += 1;
            skipped.examples.extend((skipped.count <= EXAMPLES).then(|| file.path.clone()));
            continue;
        }
        coverage.files += 1;
        coverage.symbols += file.symbols as usize;
        if let Some(language) = &file.language {
            *coverage.languages.entry(language.clone()).or_default() += 1;
        }
    }
    Ok(coverage)
}
