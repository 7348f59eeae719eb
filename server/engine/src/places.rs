//! Tells a watcher where changes matter, and how much.

use std::path::PathBuf;

use tacit_codemap::Language;
use tacit_kinds::{
    guidance::{Instructions, Skills},
    resources::Documents,
};
use tacit_knowledge::{Catalog, catalog::Reader};
use tacit_model::RelPath;
use tacit_project::{Workdir, workspace};
use tacit_provenance::adr::Adrs;

/// The readers of files that may lie anywhere in a checkout.
const IN_PLACE: [&dyn Reader; 4] = [&Adrs, &Instructions, &Skills, &Documents];

/// Files and folders, which need not exist yet.
#[derive(Clone, Debug, Default)]
pub struct Places {
    pub knowledge: Vec<PathBuf>,
    /// What Tacit writes for itself. These may lie in the others, or in the checkout.
    pub noise: Vec<PathBuf>,
    /// A commit or a conflict changes what is known, often with no change to any other file.
    pub git_index: Option<PathBuf>,
}

pub fn places(catalog: &Catalog) -> Places {
    let environment = &catalog.environment;
    let mut knowledge =
        vec![environment.home.join("config.toml"), workspace::folder(environment, &catalog.root().workspace)];
    let mut noise = vec![environment.home.clone(), environment.cache.clone(), environment.models.clone()];
    if let Some(project) = catalog.project() {
        let own = project.root.join(".tacit");
        noise.push(own.join("tmp"));
        knowledge.extend([own, project.private.clone()]);
    }
    noise.extend(catalog.own_stores().iter().map(|store| store.history.0.clone()));
    let git_index = catalog.project().and_then(|project| Some(project.git.as_ref()?.git_dir.join("index")));
    Places { knowledge, noise, git_index }
}

/// Whether changes at these places leave all knowledge as it is. An editor's temporary file, now gone, does.
pub fn is_only_code(catalog: &Catalog, places: &[RelPath]) -> bool {
    let Some(project) = catalog.project() else { return false };
    let is_code = |place: &RelPath| match place.under(&project.root).symlink_metadata() {
        Ok(found) => found.is_file() && Language::of(place).is_some(),
        Err(_) => !place.is_within(&project.shelf().own("").unwrap_or_default()),
    };
    let reads_none = |reader: &&dyn Reader| {
        let read = catalog.with_index(&catalog.own.team, |index| index.stamps(reader.name()));
        read.is_ok_and(|read| !read.keys().any(|file| places.iter().any(|place| file.is_within(place))))
    };
    places.iter().all(is_code) && IN_PLACE.iter().all(reads_none)
}

/// Drops the parsed files that only the last piece of work needed.
pub fn forget_sources(workdir: &Workdir) {
    workdir.project().inspect(|project| project.tracker.sources.shrink());
}
