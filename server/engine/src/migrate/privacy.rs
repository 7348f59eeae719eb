//! Tells another tool's private notes from those that the team has, or would get with the next commit.

use std::path::Path;

use tacit_disk::Git;
use tacit_model::{RelPath, Result};
use tacit_project::{Project, ignored::Ignored};

/// Claude Code's names for what is not to be committed, whether or not anyone has told git.
const LOCAL: [&str; 2] = ["agent-memory-local", ".local.md"];

/// Says of a file at or below `source` whether it is private. Without a project there is no team to keep it from.
pub(super) fn private_files<'a>(
    project: Option<&'a Project>,
    source: &Path,
) -> Result<impl Fn(&Path) -> bool + use<'a>> {
    let inside = project.and_then(|project| Some((project, project.relative(source)?)));
    let ignored =
        inside.map(|(project, place)| Ignored::at(&project.root, project.git.as_ref(), &place)).transpose()?;
    Ok(move |file: &Path| {
        let Some(Project { root, .. }) = project else { return false };
        let Some((ignored, path)) = ignored.as_ref().zip(RelPath::below(root, file)) else { return true };
        let is_elsewhere = |folder: &Path| folder.ends_with(".git") || Git::at(folder).is_some();
        ignored.holds(&path)
            || path.parts().any(|part| LOCAL.iter().any(|ending| part.ends_with(ending)))
            || file.ancestors().take_while(|folder| folder != root).any(is_elsewhere)
    })
}
