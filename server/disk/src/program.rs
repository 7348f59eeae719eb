//! Finds a program by its name as a shell would, and ends one with all that it started.

use std::{
    env,
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
    process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus},
};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::tether::Tether;

pub fn on_path(name: &str) -> Option<PathBuf> {
    search(&env::var_os("PATH")?, name)
}

/// For a program that the user named. On Windows, `Command::new` finds only an `.exe`, and npm installs `.cmd` files.
pub fn command(program: &str) -> Command {
    let is_bare = Path::new(program).file_name().is_some_and(|name| name == program);
    let found = (cfg!(windows) && is_bare).then(|| on_path(program)).flatten();
    Command::new(found.unwrap_or_else(|| program.into()))
}

/// A program that ends when this is dropped, or when this process is killed.
pub struct Running {
    child: Box<dyn ChildWrapper>,
    /// Whether what it starts ends with it.
    has_family: bool,
    /// Let go only once the child has ended, since this process may exit at any moment in between.
    _tether: Tether,
}

impl Running {
    /// On Unix, `own_group` has all that the program starts end with it, and keeps the terminal's signals from it. On
    /// Windows all always ends with it, since a `.cmd` file's process is only its interpreter.
    pub fn start(command: Command, own_group: bool) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        if own_group {
            command.wrap(process_wrap::std::ProcessGroup::leader());
        }
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let child = command.spawn()?;
        Ok(Self { _tether: Tether::to(child.id(), own_group), child, has_family: own_group || cfg!(windows) })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.child.stdin().take(), self.child.stdout().take(), self.child.stderr().take())
    }

    /// Of the program itself, whatever it left running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.inner_mut().try_wait()
    }

    pub fn end(&mut self) {
        // The id of a lone process that was waited for may be another's by now.
        if self.has_family || matches!(self.try_wait(), Ok(None)) {
            self.child.start_kill().ok();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
        self.child.inner_mut().wait().ok();
    }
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
