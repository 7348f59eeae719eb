//! Answers a chat's event within a deadline, whatever goes wrong, and keeps one failure from costing later prompts.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, mpsc},
    thread,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use tacit_extract::transcript::typed;
use tacit_model::{Code, Digest, Error, OrLog, Result, Viewer};
use tacit_project::{Call, Environment, chat_state::ChatFiles, homes, repositories};
use tacit_recall::recall::{self, Recall, RecallSettings};

use super::{
    event::{ChatEvent, Moment, Reply},
    origin::folder_for,
    route::{take_turn, was_announced},
    switch::asks_to_stop,
};
use crate::Engine;

/// Work that met its deadline gets this long to hand its reply over, as it has by then counted as sent.
const HANDOVER: Duration = Duration::from_millis(40);

/// The answer is on the screen by then, and the first save of a long chat reads all of its transcript.
const FOR_SAVING: Duration = Duration::from_secs(3);

/// How long recording a failure may take.
const RECORDING: Duration = Duration::from_millis(60);

/// One timeout may be a busy machine. After a second, events get only this part of the deadline for a while, which is too short for a person to notice.
const AFTER_A_STALL: u32 = 4;

/// That while is a minute, and doubles with each further timeout up to about an hour.
const FIRST_PAUSE_SECONDS: i64 = 60;

const MOST_DOUBLINGS: u32 = 6;

/// A first timeout that had no second for this long is forgotten.
const LONE_AFTER_SECONDS: i64 = 300;

enum News {
    Deadline(Instant),
    Done(Result<Reply>),
}

/// Never fails and never overruns: the work runs on its own thread, which is left behind if it stalls.
pub fn answer_event(environment: Environment, agent: &str, event: ChatEvent) -> Reply {
    let started = Instant::now();
    tacit_index::database::hurry();
    let attempt = Arc::new(Attempt { environment, viewer: Viewer::agent(agent), event, engine: OnceLock::new() });
    let (report, news) = mpsc::channel();
    let worker = Arc::clone(&attempt);
    spawn(move || {
        let done = worker.run(started, |deadline| drop(report.send(News::Deadline(deadline))));
        drop(report.send(News::Done(done)));
    });
    let mut deadline = started + Duration::from_millis(RecallSettings::default().deadline_ms);
    let (cause, is_abandoned) = loop {
        match news.recv_timeout((deadline + HANDOVER).saturating_duration_since(Instant::now())) {
            Ok(News::Deadline(later)) => deadline = later,
            Ok(News::Done(Ok(reply))) => {
                tracing::info!(
                    agent,
                    ms = started.elapsed().as_millis(),
                    bytes = reply.text.len(),
                    "answered an event"
                );
                // Freeing the parsed files takes milliseconds, which nobody needs to wait for.
                let parsed = attempt.engine.get().and_then(|engine| Some(engine.project()?.tracker.clone()));
                drop(attempt);
                spawn(move || drop(parsed));
                return reply;
            }
            Ok(News::Done(Err(cause))) => break (cause, false),
            Err(mpsc::RecvTimeoutError::Disconnected) => break (Error::internal("the hook panicked"), true),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                let message = format!("gave up after {} ms", (deadline - started).as_millis());
                break (
                    Error::new(Code::Timeout, message, "Run `tacit index` once, so that less is left to do."),
                    true,
                );
            }
        }
    };
    let (report, recorded) = mpsc::channel();
    spawn(move || drop(report.send(attempt.fail(&cause, is_abandoned))));
    recorded.recv_timeout(RECORDING).unwrap_or_default()
}

/// Leaves a record of a hook whose event never came, so that the missing recall has an explanation.
pub fn record_unheard(environment: Environment, agent: &str, folder: &Path, waited: Duration) {
    let (call, folder) = (Call::new(Viewer::agent(agent)), folder.to_owned());
    let cause = format!("the agent sent no event within {} ms", waited.as_millis());
    let (report, recorded) = mpsc::channel();
    spawn(move || {
        if let Ok(engine) = Engine::open(environment, &folder) {
            recall::record_abandoned_recall(&engine, &call, &Recall::default(), &cause);
        }
        let _ = report.send(());
    });
    let _ = recorded.recv_timeout(Duration::from_millis(RecallSettings::default().deadline_ms));
}

/// A machine that is out of threads gets no reply, which the closed channel tells.
fn spawn(work: impl FnOnce() + Send + 'static) {
    thread::Builder::new().spawn(work).or_log("start a thread");
}

struct Attempt {
    environment: Environment,
    viewer: Viewer,
    event: ChatEvent,
    engine: OnceLock<Engine>,
}

impl Attempt {
    fn run(&self, started: Instant, set_deadline: impl Fn(Instant)) -> Result<Reply> {
        if was_announced(&self.environment, &self.event) {
            return Ok(Reply::default());
        }
        let stalls = self.stalls();
        let (is_stop, is_probe) = (self.is_stop(), self.event.moment == Moment::Probed);
        let share = if stalls.is_recent() && !is_probe && !is_stop { AFTER_A_STALL } else { 1 };
        let least = if self.is_turns_end() || is_stop { FOR_SAVING } else { Duration::ZERO };
        let deadline =
            |settings: RecallSettings| started + Duration::from_millis(settings.deadline_ms).max(least) / share;
        set_deadline(deadline(RecallSettings::default()));
        let folder = folder_for(&self.environment, &self.event);
        let opened = Engine::open(self.environment.clone(), &folder)?;
        homes::announce_home(&self.environment, &folder);
        let engine = self.engine.get_or_init(|| opened);
        // Broken settings must not keep a stop from being heard, nor a private turn from being marked as one.
        let settings = recall::recall_settings(engine);
        let deadline = deadline(settings.as_ref().copied().unwrap_or_default());
        set_deadline(deadline);
        let reply = take_turn(engine, &Call::new(self.viewer.clone()).quick().until(deadline), &self.event)?;
        if self.is_turns_end() {
            engine.settings()?;
        } else if is_probe || reply == Reply::default() {
            settings?;
        }
        // Only an event that searched shows that the trouble is over.
        if stalls.count > 0 && (!reply.text.is_empty() || is_probe) {
            fs::remove_file(&stalls.file).or_log("clear a stall");
        }
        Ok(reply)
    }

    /// Records a failure, and tells the person unless this chat has been told of it.
    fn fail(&self, cause: &Error, is_abandoned: bool) -> Reply {
        let loss = match () {
            () if self.is_stop() => "sync may still be on, so run `tacit sync off`",
            () if self.is_turns_end() => "the chat was not saved",
            () => "nothing recalled",
        };
        tracing::warn!(code = %cause.code, "{loss}");
        tracing::debug!(cause = cause.message);
        let said = Reply::saying(&format!("{loss}: {}. {}", cause.message, cause.hint));
        if self.event.moment == Moment::Probed || self.is_stop() {
            return said;
        }
        let is_slow = matches!(cause.code, Code::Timeout | Code::Busy);
        if is_slow {
            self.stalls().add();
        }
        if let (true, Some(engine), Moment::Prompted { text, .. }) =
            (is_abandoned, self.engine.get(), &self.event.moment)
        {
            // Above several repositories, it is not known whose mode the prompt falls under.
            let chat = ChatFiles::of(&self.environment, self.event.chat.as_deref().unwrap_or_default());
            let prompt = if repositories::repositories(engine).is_empty() && !chat.is_withheld() {
                typed(text)
            } else {
                String::new()
            };
            let request = Recall { prompt, chat: self.event.context(), ..Recall::default() };
            recall::record_abandoned_recall(engine, &Call::new(self.viewer.clone()), &request, &cause.message);
        }
        let chat = ChatFiles::of(&self.environment, self.event.chat.as_deref().unwrap_or_default());
        if chat.first_time(if is_slow { "slow" } else { &cause.message }) { said } else { Reply::default() }
    }

    fn is_stop(&self) -> bool {
        self.event.subagent.is_none()
            && matches!(&self.event.moment, Moment::Prompted { text, .. } if asks_to_stop(&typed(text)))
    }

    fn is_turns_end(&self) -> bool {
        matches!(self.event.moment, Moment::Answered { .. })
    }

    fn stalls(&self) -> Stalls {
        let folder = Digest::of(self.event.folder.as_os_str().as_encoded_bytes()).short();
        let file = self.environment.cache.join(format!("stalled-{folder}"));
        let (count, at) = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Stalls { file, count, at }
    }
}

/// The timeouts in a row in one folder, each after a whole deadline.
struct Stalls {
    file: PathBuf,
    count: u32,
    /// When the last one was, in seconds.
    at: i64,
}

impl Stalls {
    fn is_recent(&self) -> bool {
        self.count > 1 && self.is_within(FIRST_PAUSE_SECONDS << (self.count - 2).min(MOST_DOUBLINGS))
    }

    fn is_within(&self, seconds: i64) -> bool {
        (0..seconds).contains(&Timestamp::now().as_second().saturating_sub(self.at))
    }

    fn add(&self) {
        if !self.is_recent() {
            let is_lone = self.count == 1 && !self.is_within(LONE_AFTER_SECONDS);
            let count = self.count.saturating_add(u32::from(!is_lone));
            fs::write(&self.file, format!("[{count}, {}]", Timestamp::now().as_second())).or_log("note a stall");
        }
    }
}
