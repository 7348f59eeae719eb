//! Which guidance recall may offer: only what the agent's host does not load by itself, and only where it applies.

use ignore::gitignore::GitignoreBuilder;
use tacit_extract::guidance::{Guidance, Host, governed, hosts_of};
use tacit_knowledge::{Catalog, catalog::Located};
use tacit_model::{Folder, RelPath, Viewer};
use tacit_project::{Call, Workdir};
use tacit_text::one_line;

use super::{
    instructions::Instructions,
    skills::{host_has_skill, is_overridden},
};

/// It goes by the text and not by the file, so a copy, a link or an import of what the host loads counts too.
pub fn host_loads(catalog: &Catalog, call: &Call, located: &Located, passage: &str) -> bool {
    let Located { entry, store, file, .. } = located;
    let is_read_in_place = entry.path.is_some() && store.shelf.inner(file) == *file;
    match entry.standing.folder {
        Folder::Skills => host_has_skill(catalog, host_of(call), located),
        folder if folder == Folder::Instructions || is_read_in_place => {
            is_loaded(catalog, call, entry.path.as_ref().map(|_| file), passage)
        }
        _ => false,
    }
}

/// A host that is not known may load anything that some host does, and silence beats a repeat.
fn loads(workdir: &Workdir, host: Option<Host>, file: &RelPath) -> bool {
    let Some(host) = host else { return true };
    // Codex reads the files from the top down to where it was started, and none below.
    let here = workdir.project().and_then(|project| project.relative(&workdir.folder)).unwrap_or_default();
    hosts_of(file).is_some_and(|hosts| hosts.contains(&host))
        && (host != Host::Codex || here.is_within(&governed(file)))
}

/// False for a skill that another overrides, and for a rule for other files than any of those in play.
pub fn applies(catalog: &Catalog, located: &Located, in_play: &[RelPath]) -> bool {
    let Located { entry, store, file, .. } = located;
    match entry.standing.folder {
        Folder::Skills => !is_overridden(catalog, located),
        Folder::Instructions if !in_play.is_empty() && hosts_of(file).is_some() => {
            let (folder, mut patterns) = (governed(file), GitignoreBuilder::new("."));
            for glob in Guidance::read(&Instructions::text(store, file).unwrap_or_default()).globs {
                let _ = patterns.add_line(None, glob.trim_start_matches("./"));
            }
            let patterns = patterns.build().ok().filter(|patterns| !patterns.is_empty());
            in_play
                .iter()
                .filter_map(|path| Some((path, RelPath::below(folder.as_str().as_ref(), path.as_str().as_ref())?)))
                .any(|(path, inner)| {
                    let matches = |path: &RelPath| {
                        patterns
                            .as_ref()
                            .is_none_or(|set| set.matched_path_or_any_parents(path.as_str(), false).is_ignore())
                    };
                    matches(path) || matches(&inner)
                })
        }
        _ => true,
    }
}

/// Whether an instruction file that the agent's host loads by itself has this text.
pub fn host_says(catalog: &Catalog, call: &Call, text: &str) -> bool {
    is_loaded(catalog, call, None, text)
}

fn host_of(call: &Call) -> Option<Host> {
    if let Viewer::Agent { name } = &call.viewer { Host::of(name) } else { None }
}

/// `file` is the one in the checkout that the passage is from.
fn is_loaded(catalog: &Catalog, call: &Call, file: Option<&RelPath>, passage: &str) -> bool {
    let (checkout, host, passage) = (&catalog.own.team, host_of(call), one_line(passage));
    let holds = |other: &RelPath| {
        Some(other) == file || Instructions::text(checkout, other).is_ok_and(|text| one_line(&text).contains(&passage))
    };
    Instructions::loaded(checkout).iter().filter(|other| loads(catalog, host, other)).any(|other| {
        holds(other)
            || host.is_none_or(Host::follows_imports) && Instructions::imported_by(checkout, other).iter().any(holds)
    })
}
