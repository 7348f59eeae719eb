//! Runs a program from input to output, within a time and a size, leaving no process behind.

use std::{
    io::{self, Read, Write},
    process::{Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use tacit_model::{Cancel, Code, Error, Result};

use crate::Running;

const POLL: Duration = Duration::from_millis(2);
/// How long pipes may stay open after the program ended, held by something that it left running.
const DRAIN: Duration = Duration::from_secs(2);
/// Enough of a program's complaints to explain a failure.
const STDERR_KEPT: u64 = 64 * 1024;

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Fails with `unavailable`, `timeout`, `too-large` or `cancelled`. Any exit status is `Ok`.
pub fn run_bounded(
    mut command: Command,
    input: Vec<u8>,
    time: Duration,
    output_limit: u64,
    cancel: &Cancel,
) -> Result<Finished> {
    let name = command.get_program().to_string_lossy().into_owned();
    command.env("TACIT_DISABLE", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // A group of its own lets us end all that it starts. On a terminal it stays in ours, where Ctrl-C reaches it.
    let own_group = !io::IsTerminal::is_terminal(&io::stderr());
    let mut child = Running::start(command, own_group).map_err(|cause| {
        Error::new(Code::Unavailable, format!("cannot run {name}: {cause}"), "Check that it is on your PATH.")
    })?;
    let (Some(mut stdin), Some(stdout), Some(mut stderr)) = child.take_pipes() else {
        return Err(Error::internal("a child process has no pipes"));
    };
    // A program may answer without reading all of its input.
    thread::spawn(move || stdin.write_all(&input).ok());
    let stdout = collect(move |bytes| stdout.take(output_limit.saturating_add(1)).read_to_end(bytes));
    let stderr = collect(move |bytes| {
        stderr.by_ref().take(STDERR_KEPT).read_to_end(bytes).and_then(|_| io::copy(&mut stderr, &mut io::sink()))
    });
    let within_limit = |bytes: Vec<u8>| {
        let message = format!("{name} printed more than {} KiB", output_limit / 1024);
        (bytes.len() as u64 <= output_limit).then_some(bytes).ok_or(Error::new(Code::TooLarge, message, "Check it."))
    };
    let late = || Error::new(Code::Timeout, format!("{name} took longer than {} s", time.as_secs()), "Try again.");
    let (started, mut output) = (Instant::now(), None);
    let status = loop {
        cancel.check()?;
        if let Ok(bytes) = stdout.try_recv() {
            output = Some(within_limit(bytes)?);
        }
        match child.try_wait().map_err(Error::internal)? {
            Some(status) => break status,
            None if started.elapsed() >= time => return Err(late()),
            None => thread::sleep(POLL),
        }
    };
    drop(child);
    let stdout = output.map_or_else(|| within_limit(stdout.recv_timeout(DRAIN).map_err(|_| late())?), Ok)?;
    Ok(Finished { status, stdout, stderr: stderr.recv_timeout(DRAIN).unwrap_or_default() })
}

/// Makes this process fail when it asks for more memory, where the system can enforce that.
pub fn limit_memory(bytes: u64) {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "std cannot set a resource limit")]
    // SAFETY: the call only reads the limit that it is given.
    unsafe {
        libc::setrlimit(
            libc::RLIMIT_DATA,
            &libc::rlimit { rlim_cur: bytes as libc::rlim_t, rlim_max: bytes as libc::rlim_t },
        );
    }
    #[cfg(not(target_os = "linux"))]
    let _ = bytes;
}

fn collect<T>(read: impl FnOnce(&mut Vec<u8>) -> io::Result<T> + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        read(&mut bytes).ok();
        sender.send(bytes).ok()
    });
    receiver
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_secs(60);

    fn shell(script: &str, time: Duration) -> Result<Finished> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run_bounded(command, vec![b'x'; 200_000], time, 300_000, &Cancel::default())
    }

    #[test]
    fn input_larger_than_a_pipe_comes_back() {
        let finished = shell("cat; echo $TACIT_DISABLE >&2; exit 3", AMPLE).unwrap();
        assert_eq!(
            (finished.stdout.len(), &finished.stderr[..], finished.status.code()),
            (200_000, &b"1\n"[..], Some(3))
        );
    }

    #[test]
    fn a_hang_and_a_flood_are_ended() {
        assert_eq!(shell("sleep 600", Duration::ZERO).unwrap_err().code, Code::Timeout);
        assert_eq!(shell("yes", AMPLE).unwrap_err().code, Code::TooLarge);
    }

    #[test]
    fn what_a_program_leaves_running_does_not_hold_up_its_answer() {
        assert_eq!(shell("sleep 600 & echo done", AMPLE).unwrap().stdout, b"done\n");
    }
}
