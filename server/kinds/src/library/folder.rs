//! Imports every document below a folder. One that is refused costs only itself.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use rayon::prelude::*;
use serde::Serialize;
use tacit_extract::document::{is_document_name, is_media_name};
use tacit_knowledge::{Catalog, catalog::Store, models};
use tacit_model::{Code, Error, RelPath, Result};
use tacit_project::Call;
use tacit_text::portable_slug;

use super::{
    import::{Import, Imported, import_one, slot},
    origin::Origin,
};

/// More than this is rarely meant: a home folder, or a checkout with its dependencies.
const MAX_DOCUMENTS: usize = 2000;

/// Deeper folders are flattened, since a shelf is only read so deep.
const DEPTH: usize = 6;

/// Each parser may take a core and up to 2 GiB.
const AT_ONCE: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub struct ImportedFolder {
    pub items: Vec<Imported>,
    pub refused: Vec<Refusal>,
    /// Files whose names are not those of documents.
    pub passed_over: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Refusal {
    pub path: String,
    #[serde(flatten)]
    pub error: Error,
}

pub(super) fn import_folder(
    catalog: &Catalog,
    call: &Call,
    store: &Arc<Store>,
    root: &Path,
    request: &Import,
) -> Result<ImportedFolder> {
    if request.title.is_some() {
        return Err(Error::invalid("a folder's documents cannot share one title", "Leave the title out."));
    }
    if request.model {
        models::chat_model(catalog)?;
    }
    let (files, mut report) = documents(call, root, request.model)?;
    let import = |path: &PathBuf| {
        call.check()?;
        let below = path.parent().and_then(|parent| parent.strip_prefix(root.parent().unwrap_or(root)).ok());
        let names = below.into_iter().flatten().take(DEPTH).map(|name| portable_slug(&name.to_string_lossy()));
        let folder: RelPath = names.collect::<Vec<_>>().join("/").parse()?;
        let origin = Origin::file(catalog, call, path)?;
        import_one(catalog, call, slot(catalog, call, store, &origin, folder)?, &origin, request)
    };
    let done = AtomicUsize::new(0);
    let counted = |path| {
        let outcome = import(path);
        call.progress.count("Importing documents", done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
        outcome
    };
    let outcomes: Vec<_> = files.par_iter().with_min_len(files.len().div_ceil(AT_ONCE)).map(counted).collect();
    call.check()?;
    for (path, outcome) in files.iter().zip(outcomes) {
        match outcome {
            Ok(imported) => report.items.push(imported),
            Err(error) => report.refused.push(Refusal { path: path.display().to_string(), error }),
        }
    }
    Ok(report)
}

/// Hidden and ignored files are left out, as they are from the index, and links are not followed.
fn documents(call: &Call, root: &Path, with_media: bool) -> Result<(Vec<PathBuf>, ImportedFolder)> {
    let (mut files, mut report) =
        (Vec::new(), ImportedFolder { items: Vec::new(), refused: Vec::new(), passed_over: 0 });
    // A folder that was named is wanted even if a parent ignores all that is in it.
    for found in ignore::WalkBuilder::new(root).require_git(false).parents(false).sort_by_file_name(Ord::cmp).build() {
        call.check()?;
        match found {
            Ok(found) if found.file_type().is_none_or(|kind| !kind.is_file()) => {}
            // Office leaves a `~$` file beside each open document.
            Ok(found) => match found.file_name().to_string_lossy() {
                name if (is_document_name(&name) || with_media && is_media_name(&name)) && !name.starts_with("~$") => {
                    files.push(found.path().to_owned())
                }
                _ => report.passed_over += 1,
            },
            Err(cause) => {
                let error = Error::new(Code::Io, cause.to_string(), "Check that you have permission for this folder.");
                report.refused.push(Refusal { path: root.display().to_string(), error });
            }
        }
        if files.len() > MAX_DOCUMENTS {
            let message = format!("{} holds more than {MAX_DOCUMENTS} documents", root.display());
            return Err(Error::new(Code::TooLarge, message, "Import the folders in it one by one."));
        }
    }
    if files.is_empty() && report.refused.is_empty() {
        let hint = "Tacit looks for PDF, Office, OpenDocument, EPUB, HTML, CSV, Markdown and text files.";
        return Err(Error::new(Code::NoText, format!("{} holds no documents", root.display()), hint));
    }
    Ok((files, report))
}
