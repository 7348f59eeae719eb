//! `tacit hook`: adds recall to an agent's prompt. It only adds text, keeps a deadline and always exits 0.

use std::{
    ffi::OsString,
    io::{Read, Write},
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use serde::Deserialize;
use serde_json::json;
use tacit_engine::{Call, Engine, Recall, RecallSettings};
use tacit_model::Viewer;

use crate::environment;

const PROMPT_EVENT: &str = "UserPromptSubmit";
const MOST_INPUT_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub struct Invocation {
    agent: Option<String>,
    folder: Option<PathBuf>,
    profile: Option<String>,
}

#[derive(Deserialize)]
struct Event {
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    hook_event_name: String,
    prompt: String,
}

enum Report {
    Started(Arc<Engine>, Recall, Duration),
    Answered(String),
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
    let started = Instant::now();
    let (reports, inbox) = mpsc::channel();
    std::thread::spawn(move || answer(invocation, started, &reports));
    let (mut patience, mut running) = (Duration::from_millis(RecallSettings::default().deadline_ms), None);
    loop {
        match inbox.recv_timeout(patience.saturating_sub(started.elapsed())) {
            Ok(Report::Started(engine, request, allowed)) => (patience, running) = (allowed, Some((engine, request))),
            Ok(Report::Answered(text)) if !text.is_empty() => {
                let answer = json!({"hookSpecificOutput": {"hookEventName": PROMPT_EVENT, "additionalContext": text}});
                let _ = writeln!(std::io::stdout(), "{answer}");
                break;
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {
                if let Some((engine, request)) = &running {
                    let cause = format!("gave up after {} ms", patience.as_millis());
                    engine.record_abandoned_recall(&Call::new(Viewer::agent("claude")), request, &cause);
                }
                break;
            }
            _ => break,
        }
    }
    ExitCode::SUCCESS
}

fn answer(invocation: Invocation, started: Instant, reports: &mpsc::Sender<Report>) -> Option<()> {
    let mut input = Vec::new();
    std::io::stdin().take(MOST_INPUT_BYTES).read_to_end(&mut input).ok()?;
    let agent = invocation.agent.filter(|agent| agent == "claude" && !environment::is_on("TACIT_DISABLE"))?;
    let event = serde_json::from_str::<Event>(&tacit_text::decode(&input))
        .ok()
        .filter(|event| event.hook_event_name == PROMPT_EVENT)?;
    let folder = invocation.folder.or(event.cwd).unwrap_or_else(|| ".".into());
    let engine = Arc::new(Engine::open(environment::read(invocation.profile).ok()?, &folder).ok()?);
    let allowed = Duration::from_millis(engine.recall_settings().unwrap_or_default().deadline_ms);
    let request = Recall { prompt: event.prompt, chat: event.session_id, ..Recall::default() };
    reports.send(Report::Started(engine.clone(), request.clone(), allowed)).ok()?;
    let recalled = engine.recall(&Call::new(Viewer::agent(&agent)).quick().until(started + allowed), request).ok()?;
    reports.send(Report::Answered(recalled.text)).ok()
}
