//! Refreshes the brief's file after a checkout, from a few lines in git's `post-checkout` hook.

use std::path::{Path, PathBuf};

use serde::Serialize;
use tacit_disk::Git;
use tacit_model::{Code, Error, Result};
use tacit_project::{Call, Workdir};

const HOOK: &str = "post-checkout";

const START: &str = "# tacit: refresh the brief (`tacit brief --remove-hook` takes these two lines out)\n";

const SHEBANG: &str = "#!/bin/sh\n";

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];

const BY_HAND: &str = "Have that hook run `tacit brief --refresh`.";

const MOST_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Serialize)]
pub struct GitHook {
    pub hook: PathBuf,
    /// False if it already was as asked.
    pub changed: bool,
}

/// Our lines go first, since a hook may end in `exit` or `exec`. They print nothing and never fail.
pub fn install_brief_hook(workdir: &Workdir, call: &Call) -> Result<GitHook> {
    call.require_person("install a git hook")?;
    let git = repository(workdir)?;
    if let Some(folder) = hooks_path(git) {
        let message = format!("git takes its hooks from {folder}, which other people or repositories may share");
        return Err(Error::new(Code::Conflict, message, format!("Have its {HOOK} hook run `tacit brief --refresh`.")));
    }
    let hook = hook_file(git);
    let old = script(&hook)?;
    let theirs = old.as_deref().map_or_else(|| SHEBANG.to_owned(), without_ours);
    let (first, rest) = theirs.split_once('\n').unwrap_or((&theirs, ""));
    let program = workdir.environment.program.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let program = program.replace('\'', r"'\''").replace('\n', "");
    let run = |program: &str| format!("TACIT_OFFLINE=1 {program} brief --refresh");
    let ours =
        format!("{{ {} || {} || true; }} </dev/null >/dev/null 2>&1\n", run(&format!("'{program}'")), run("tacit"));
    let new = format!("{first}\n{START}{ours}{rest}");
    let changed = old.as_ref() != Some(&new);
    if changed {
        tacit_disk::write_atomic(&hook, new.as_bytes())?;
    }
    #[cfg(unix)]
    if old.is_none() {
        let runnable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(&hook, runnable).map_err(|cause| Error::io("write", &hook, &cause))?;
    }
    Ok(GitHook { hook, changed })
}

pub fn remove_brief_hook(workdir: &Workdir, call: &Call) -> Result<GitHook> {
    call.require_person("remove a git hook")?;
    let hook = hook_file(repository(workdir)?);
    let Some(old) = std::fs::read_to_string(&hook).ok().filter(|old| old.contains(START)) else {
        return Ok(GitHook { hook, changed: false });
    };
    match without_ours(&old) {
        theirs if theirs == SHEBANG => tacit_disk::remove(&hook)?,
        theirs => tacit_disk::write_atomic(&hook, theirs.as_bytes())?,
    }
    Ok(GitHook { hook, changed: true })
}

fn repository(workdir: &Workdir) -> Result<&Git> {
    let missing =
        || Error::invalid("this project is not a git repository", "Run `tacit brief --write` when you need to.");
    workdir.require_project()?.git.as_ref().ok_or_else(missing)
}

fn hook_file(git: &Git) -> PathBuf {
    git.common_dir.join("hooks").join(HOOK)
}

/// `core.hooksPath` as the user's git has it. Ours overrides it on its command line.
fn hooks_path(git: &Git) -> Option<String> {
    let values = git.text("config", ["--show-scope", "--get-all", "core.hooksPath"]).ok()?;
    let (_, folder) =
        values.lines().filter_map(|line| line.split_once('\t')).rfind(|(scope, _)| *scope != "command")?;
    let is_usual =
        tacit_disk::canonical(&git.work_tree.join(folder)).is_ok_and(|real| real == git.common_dir.join("hooks"));
    (!is_usual).then(|| folder.to_owned())
}

/// The hook that is there, if it is one that lines can be added to.
fn script(hook: &Path) -> Result<Option<String>> {
    let refused = |why: &str, hint: &str| Error::new(Code::Conflict, format!("{} {why}", hook.display()), hint);
    if hook.is_symlink() {
        return Err(refused("is a link to a file that is kept elsewhere", BY_HAND));
    }
    if !hook.exists() {
        return Ok(None);
    }
    #[cfg(unix)]
    if hook.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 == 0) {
        return Err(refused("is switched off, as it is not executable", "Make it executable, or remove it."));
    }
    let is_shell = |text: &String| {
        let line = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        line.is_some_and(|line| line.split([' ', '/']).any(|word| SHELLS.contains(&word)))
    };
    // Not decoded: every byte that is not ours is written back as it was.
    let text = String::from_utf8(tacit_disk::read_bounded(hook, MOST_BYTES)?).ok().filter(is_shell);
    text.map(Some).ok_or_else(|| refused("is not a shell script", BY_HAND))
}

fn without_ours(script: &str) -> String {
    let Some((before, after)) = script.split_once(START) else { return script.to_owned() };
    let rest = after.split_once('\n').filter(|(line, _)| line.contains("brief --refresh"));
    format!("{before}{}", rest.map_or(after, |(_, rest)| rest))
}
