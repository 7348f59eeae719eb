//! Ties a child to this process, so that it ends with us even when we are killed.

use std::process::{Child, Command, Stdio};

/// Waits for its input to close, which the system sees to however we end. The first signal lets a launcher pass it on.
const GUARD: &str = r#"read -r line; kill -s TERM -- "$1" && sleep 1 && kill -s KILL -- "$1""#;

/// Dropping it lets go of the child. Without a Unix shell it does nothing, and the child only sees its pipes close.
pub(crate) struct Tether(Option<Child>);

impl Tether {
    pub(crate) fn to(child: u32, leads_group: bool) -> Self {
        let target = format!("{}{child}", if leads_group { "-" } else { "" });
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", GUARD, "tacit-tether", &target]).current_dir("/");
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // A signal to our whole group must not take the guard too.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        Self(cfg!(unix).then(|| shell.spawn().ok()).flatten())
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        if let Some(guard) = &mut self.0 {
            let _ = guard.kill().and_then(|()| guard.wait());
        }
    }
}

/// Sleeps until the child with this id has ended, and leaves its status to be collected.
#[cfg(unix)]
#[expect(unsafe_code, reason = "std cannot wait for a child that another thread may still kill")]
pub fn await_end(child: u32) {
    let mut status = std::mem::MaybeUninit::<libc::siginfo_t>::zeroed();
    // SAFETY: the call only writes to the status that it is given.
    while unsafe { libc::waitid(libc::P_PID, child as libc::id_t, status.as_mut_ptr(), libc::WEXITED | libc::WNOWAIT) }
        != 0
        && std::io::Error::last_os_error().kind() == std::io::ErrorKind::Interrupted
    {}
}
