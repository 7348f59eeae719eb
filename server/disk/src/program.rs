//! Finds a program by its name as a shell would, and ends one with all that it started.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

/// npm installs each command, and so most coding agents, as a `.cmd` file on Windows.
const ENDINGS: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };

pub fn on_path(name: &str) -> Option<PathBuf> {
    search(&env::var_os("PATH")?, name, ENDINGS)
}

/// For a program that the user named. On Windows, `Command::new` finds only an `.exe`.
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

fn search(folders: &OsStr, name: &str, endings: &[&str]) -> Option<PathBuf> {
    env::split_paths(folders)
        // A relative one would find a program in the checkout.
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{name}{ending}"))))
        .find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_first_folder_with_a_runnable_ending_wins() {
        let scratch = tempfile::tempdir().unwrap();
        let [first, second] = ["first", "second"].map(|name| scratch.path().join(name));
        // npm leaves a shell script without an ending beside each `.cmd`.
        for file in [first.join("agent"), first.join("agent.cmd"), second.join("agent.exe")] {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        let folders = env::join_paths([&first, &second]).unwrap();
        assert_eq!(search(&folders, "agent", &[".exe", ".cmd"]), Some(first.join("agent.cmd")));
        assert_eq!(search(&folders, "other", &[".exe", ".cmd"]), None);
    }
}
