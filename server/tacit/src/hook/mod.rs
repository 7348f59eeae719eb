//! `tacit hook`: answers an agent's hook. It only adds text, keeps a deadline and always exits 0.

#[cfg(test)]
mod fuzz;
mod tools;
mod transcript;
mod wire;

use std::{
    ffi::OsString,
    io::{Read, Write},
    path::PathBuf,
    process::ExitCode,
    sync::mpsc,
    thread,
    time::Duration,
};

use clap::ValueEnum;
use tacit_engine::agents::{ChatEvent, Moment, answer_event, record_unheard};
use wire::Message;
pub use wire::{native_path, probe};

use crate::{agent::Agent, environment, setup};

/// A tool's event holds all of the tool's output.
const MOST_INPUT_BYTES: u64 = 16 << 20;
/// A host writes its event at once, unless the machine is busy. With the longest deadline, this is the hosts' limit.
const INPUT_PATIENCE: Duration = Duration::from_secs(2);
const READ_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct Invocation {
    agent: Option<String>,
    folder: Option<PathBuf>,
    profile: Option<String>,
}

/// The arguments of `tacit hook`, if that is the command and no help is asked for. Unknown flags are passed over.
pub fn invocation(arguments: &[OsString]) -> Option<Invocation> {
    let (mut invocation, mut words) = (Invocation::default(), Vec::new());
    let mut arguments = arguments.iter().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str().unwrap_or("") {
            "-C" => invocation.folder = arguments.next().map(PathBuf::from),
            "--profile" => invocation.profile = arguments.next().and_then(|name| name.to_str()).map(str::to_owned),
            "-h" | "--help" => return None,
            flag if flag.starts_with('-') => {}
            word => words.push(word),
        }
    }
    (words.first() == Some(&"hook"))
        .then(|| Invocation { agent: words.get(1).map(|name| (*name).to_owned()), ..invocation })
}

pub fn run(invocation: Invocation) -> ExitCode {
    crate::log::for_hook();
    // A panic is a failure like any other, which the engine reports once. Its message may quote the prompt.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(tracing::field::display), "panicked");
        tracing::debug!(cause = panic.payload_as_str());
    }));
    let _ = std::panic::catch_unwind(|| answer(invocation));
    ExitCode::SUCCESS
}

fn answer(Invocation { agent, folder, profile }: Invocation) -> Option<()> {
    let (report, heard) = mpsc::channel();
    let agent = Agent::from_str(&agent?, true).ok();
    thread::Builder::new().spawn(move || report.send(listen(agent)).ok()).ok()?;
    let Ok(message) = heard.recv_timeout(INPUT_PATIENCE) else {
        let environment = environment::read(profile).ok().filter(|_| !environment::is_on("TACIT_DISABLE"))?;
        tracing::warn!("the agent sent no event in time");
        record_unheard(environment, &agent?.to_string(), &folder.unwrap_or_else(|| ".".into()), INPUT_PATIENCE);
        return None;
    };
    let Some(message) = message else {
        tracing::info!("the input is no event of that agent");
        return None;
    };
    let event = message.event(".".into())?;
    let is_claudes = folder.is_none() && message.agent() == Agent::Claude;
    let began_in = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|_| is_claudes).map(PathBuf::from);
    let team_hooks = agent.and_then(setup::team_hooks);
    let event = ChatEvent { folder: folder.unwrap_or(event.folder), began_in, team_hooks, ..event };
    // `tacit doctor` starts hooks as Tacit starts any command, with this variable set.
    if environment::is_on("TACIT_DISABLE") && event.moment != Moment::Probed {
        return None;
    }
    // The first look for secrets builds a table, which another core can do while the project is opened.
    drop(thread::Builder::new().spawn(|| tacit_text::secrets::find("")));
    let reply = answer_event(environment::read(profile).ok()?, &message.agent().to_string(), event);
    writeln!(std::io::stdout(), "{}", message.answer(&reply)?).ok()
}

/// Ends with the event's last byte, as a host may leave the pipe open.
fn listen(agent: Option<Agent>) -> Option<Message> {
    let (mut stdin, mut input, mut piece) = (std::io::stdin().take(MOST_INPUT_BYTES), Vec::new(), vec![0; READ_BYTES]);
    loop {
        let count = match stdin.read(&mut piece) {
            Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => continue,
            count => count.ok()?,
        };
        input.extend_from_slice(&piece[..count]);
        if count == 0 || input.trim_ascii_end().ends_with(b"}") {
            let message = agent.and_then(|agent| Message::parse(agent, &tacit_text::decode_utf8(&input)));
            if count == 0 || message.is_some() {
                return message;
            }
        }
    }
}
