//! A path for hooks that outlives upgrades and cleared caches: the binary's own, or that of a copy which Tacit keeps.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use tacit_disk::{canonical, on_path};
use tacit_model::{Error, OrLog, Result};

use super::program::Program;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// How the folders start that npx, `pnpm dlx`, bunx, uvx, `pipx run` and fnm throw away.
const CACHES: [&str; 7] = ["_npx", "dlx", "bunx-", "archive-v", ".cache", "Caches", "fnm_multishells"];

/// The binary that is running, and the place in `TACIT_HOME` for its copy.
pub struct Spare {
    from: PathBuf,
    to: PathBuf,
}

impl Spare {
    fn of_this(home: &Path) -> Result<Self> {
        let from = canonical(&env::current_exe().map_err(Error::internal)?)?;
        Ok(Self { from, to: home.join("bin").join(format!("tacit{}", env::consts::EXE_SUFFIX)) })
    }

    fn version_file(&self) -> PathBuf {
        self.to.with_file_name("version")
    }

    fn version(&self) -> String {
        fs::read_to_string(self.version_file()).unwrap_or_default()
    }

    /// Copies the binary, unless that is done. A hook that is running keeps the old file.
    pub fn make(&self) -> Result<()> {
        let size = |path: &Path| path.metadata().ok().map(|file| file.len());
        if self.version() == VERSION && size(&self.to) == size(&self.from) {
            return Ok(());
        }
        self.to.parent().and_then(Path::parent).map_or(Ok(()), tacit_disk::create_private_folder)?;
        let failed = |cause| Error::io("copy the program to", &self.to, &cause);
        tacit_disk::write_atomic(&self.to, &fs::read(&self.from).map_err(failed)?)?;
        self.from.metadata().and_then(|from| fs::set_permissions(&self.to, from.permissions())).map_err(failed)?;
        tacit_disk::write_atomic(&self.version_file(), VERSION.as_bytes())
    }
}

/// How settings name this binary, and the copy to make first if they name that.
/// A link on the `PATH` is preferred, because package managers keep that across upgrades.
pub fn this_program(home: &Path, profile: Option<String>) -> Result<(Program, Option<Spare>)> {
    let spare = Spare::of_this(home)?;
    let link = on_path(Program::OnPath.path()).filter(|link| canonical(link).is_ok_and(|to| to == spare.from));
    let own = link.into_iter().chain([spare.from.clone()]).find(|path| !is_passing(path));
    let (path, spare) = match own.filter(|_| !is_cached(&spare.from)) {
        Some(path) => (path, None),
        None => (spare.to.clone(), Some(spare)),
    };
    let path = path.into_os_string().into_string().map_err(|path| {
        Error::invalid(format!("{} is not valid Unicode", path.display()), "Move Tacit to another folder.")
    })?;
    Ok((Program::At { path, profile }, spare))
}

/// After an upgrade, the first command brings the copy up to date, if there is one.
pub fn renew_copy(home: &Path) {
    if let Some(spare) = Spare::of_this(home).ok().filter(|spare| spare.to.is_file())
        && numbers(&spare.version()) < numbers(VERSION)
    {
        spare.make().or_log("renew the hooks' copy of the program");
    }
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).take(3).map_while(|number| number.parse().ok()).collect()
}

fn folders(program: &Path) -> impl Iterator<Item = &str> {
    program.parent().into_iter().flatten().filter_map(|name| name.to_str())
}

fn is_cached(program: &Path) -> bool {
    folders(program).any(|name| CACHES.iter().any(|cache| name.starts_with(cache)))
}

/// A folder that names a version, Tacit's or that of Node.js, goes with the next one.
fn is_passing(program: &Path) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_version = |parts: &[&str]| {
        parts[0].ends_with(is_digit) && parts[1].parse::<u64>().is_ok() && parts[2].starts_with(is_digit)
    };
    is_cached(program) || folders(program).any(|name| name.split('.').collect::<Vec<_>>().windows(3).any(is_version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_or_a_folder_with_a_version_will_not_last() {
        for path in [
            "/home/ana/.npm/_npx/8f3a/node_modules/.bin/tacit",
            "/data/uv/archive-v0/Xk2/bin/tacit",
            "/home/ana/.local/share/pnpm/global/5/.pnpm/tacit-cli-linux-x64@0.1.0/node_modules/x/bin/tacit",
            "/home/ana/.nvm/versions/node/v22.11.0/bin/tacit",
            "/opt/homebrew/Cellar/tacit/0.1.0/bin/tacit",
            "/home/ana/.vscode/extensions/tacit.tacit-0.1.0-linux-x64/bin/tacit",
            "/run/user/1000/fnm_multishells/81_17/bin/tacit",
        ] {
            assert!(is_passing(Path::new(path)), "{path}");
        }
        for path in ["/home/a.b.c/.local/bin/tacit", "/usr/lib/node_modules/x/bin/tacit", "/opt/homebrew/bin/tacit"] {
            assert!(!is_passing(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn only_a_newer_binary_replaces_the_copy() {
        let home = tempfile::tempdir().unwrap();
        let spare = Spare::of_this(home.path()).unwrap();
        renew_copy(home.path());
        assert!(!spare.to.exists());
        for (version, is_kept) in [("999.0.0", true), (VERSION, true), ("0.0.10", false)] {
            tacit_disk::write_atomic(&spare.to, b"old").unwrap();
            fs::write(spare.version_file(), version).unwrap();
            renew_copy(home.path());
            assert_eq!(spare.to.metadata().unwrap().len() == 3, is_kept, "{version}");
        }
        assert_eq!(spare.version(), VERSION);
    }
}
