//! Carries lines between an editor and the agent that it would have started, and ends when either does.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{ChildStdin, ExitStatus, Stdio},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use tacit_disk::Running;
use tacit_model::{Code, Error, Result};

use crate::incoming::MOST_BYTES;

/// How long an agent has to end after its editor has gone, and its last output to arrive after it has ended.
const GRACE: Duration = Duration::from_secs(3);
/// Only while an agent is expected to end, or where the system cannot say when it has.
const POLL: Duration = Duration::from_millis(100);

/// Sees each line before it is passed on. Lines have their line ends.
pub trait Listener: Send + Sync + 'static {
    /// A line to send to the agent in its place, if any.
    fn editor_said(&self, line: &[u8]) -> Option<Vec<u8>>;
    /// A line to send to the editor in its place, if any. An empty one drops it.
    fn agent_said(&self, line: &[u8]) -> Option<Vec<u8>>;
}

/// Writes one whole line, so that the two directions' lines never mix.
pub fn tell_editor(line: &[u8]) -> io::Result<()> {
    let mut editor = io::stdout().lock();
    editor.write_all(line).and_then(|()| editor.flush())
}

pub fn run(program: &str, arguments: &[String], listener: impl Listener) -> Result<ExitStatus> {
    let mut command = tacit_disk::command(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut agent = Running::start(command, false).map_err(|cause| {
        let hint = "Give the command that starts the agent's ACP server, as in `tacit acp -- gemini --acp`.";
        Error::new(Code::Unavailable, format!("cannot start {program}: {cause}"), hint)
    })?;
    let (Some(input), Some(output), _) = agent.take_pipes() else {
        return Err(Error::internal("the agent has no pipes"));
    };
    let (listener, (tell, ended)) = (Arc::new(listener), mpsc::channel());
    #[cfg(unix)]
    {
        let (id, tell) = (agent.id(), tell.clone());
        thread::spawn(move || {
            tacit_disk::await_end(id);
            tell.send(())
        });
    }
    let editors = Arc::clone(&listener);
    thread::spawn(move || {
        _ = pass_to_agent(input, &*editors);
        tell.send(())
    });
    let (drained, is_drained) = mpsc::channel();
    thread::spawn(move || {
        let pass = |line: &[u8]| tell_editor(listener.agent_said(line).as_deref().unwrap_or(line));
        _ = drained.send(each_line(BufReader::new(output), pass));
    });
    let status = wait(&mut agent, &ended).map_err(Error::internal)?;
    _ = is_drained.recv_timeout(GRACE);
    Ok(status)
}

/// Returning closes the agent's input, which is how it learns to end.
fn pass_to_agent(mut agent: ChildStdin, listener: &impl Listener) -> io::Result<()> {
    each_line(io::stdin().lock(), |line| agent.write_all(listener.editor_said(line).as_deref().unwrap_or(line)))
}

/// A line that is too long to hold comes in pieces, none of which is a message, so it is passed on as it is.
fn each_line(mut from: impl BufRead, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut line = Vec::new();
    while from.by_ref().take(MOST_BYTES).read_until(b'\n', &mut line)? > 0 {
        visit(&line)?;
        line.clear();
    }
    Ok(())
}

/// Ends an agent that outlives its editor, so that no process is left behind. `ended` hears when either has gone.
fn wait(agent: &mut Running, ended: &mpsc::Receiver<()>) -> io::Result<ExitStatus> {
    let mut alone_since: Option<Instant> = None;
    loop {
        if let Some(status) = agent.try_wait()? {
            return Ok(status);
        }
        if let Some(since) = alone_since {
            if since.elapsed() > GRACE {
                agent.end();
            }
            thread::sleep(POLL);
        } else if ended.recv_timeout(if cfg!(unix) { Duration::MAX } else { POLL }) != Err(RecvTimeoutError::Timeout) {
            alone_since = Some(Instant::now());
        }
    }
}
