//! Finds a program by its name as a shell would, and ends one with all that it started.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

pub fn on_path(name: &str) -> Option<PathBuf> {
    search(&env::var_os("PATH")?, name)
}

/// For a program that the user named. On Windows, `Command::new` finds only an `.exe`, and npm installs `.cmd` files.
pub fn command(program: &str) -> Command {
    let is_bare = Path::new(program).file_name().is_some_and(|name| name == program);
    let found = (cfg!(windows) && is_bare).then(|| on_path(program)).flatten();
    Command::new(found.unwrap_or_else(|| program.into()))
}

/// On Windows also ends what the child started, since a `.cmd` file's process is only its interpreter.
pub fn end(child: &mut Child) {
    if cfg!(windows) && matches!(child.try_wait(), Ok(None)) {
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/T", "/F", "/PID", &child.id().to_string()]);
        taskkill.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().ok();
    }
    child.kill().ok();
}

fn search(folders: &OsStr, name: &str) -> Option<PathBuf> {
    // A relative folder would find a program in the checkout.
    which::which_in_global(name, Some(folders)).ok()?.find(|program| program.is_absolute())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_first_absolute_folder_with_a_file_that_runs_wins() {
        let scratch = tempfile::tempdir_in(".").unwrap();
        let relative = Path::new(scratch.path().file_name().unwrap());
        let [plain, first, second] =
            ["plain", "first", "second"].map(|name| std::path::absolute(relative.join(name)).unwrap());
        let [script, program] = if cfg!(windows) { ["agent.cmd", "agent.exe"] } else { ["agent"; 2] };
        // On Windows, npm leaves a shell script without an ending beside each `.cmd`.
        for file in
            [plain.join("agent"), relative.join(script), first.join("agent"), first.join(script), second.join(program)]
        {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, "").unwrap();
            #[cfg(unix)]
            if !file.starts_with(&plain) {
                fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
            }
        }
        let folders = env::join_paths([relative, &plain, &first, &second]).unwrap();
        assert_eq!(search(&folders, "agent"), Some(first.join(script)));
        assert_eq!(search(&folders, "other"), None);
    }
}
