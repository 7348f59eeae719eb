//! The folder that the server was started in: its engine, kept warm, and opened again when the project is renamed or moved.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use tacit_engine::{Engine, Environment, homes::with_announced_home};
use tacit_model::{Code, Error, Progress, Result, Silent};

use crate::indexer::{Activity, Indexer, Listener, News};

pub struct Project {
    /// As the process was started, which may be without the variables that the hooks have.
    environment: Environment,
    folder: PathBuf,
    open: Mutex<(Arc<Engine>, Indexer)>,
}

impl Project {
    pub fn open(environment: Environment, folder: &Path) -> Result<Self> {
        tacit_engine::agents::walk_only_projects();
        let open = Mutex::new(kept(with_announced_home(environment.clone(), folder), folder)?);
        Ok(Self { environment, open, folder: folder.to_owned() })
    }

    pub fn engine(&self) -> Result<Arc<Engine>> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        // A server starts before its chat's first hook, so this is asked each time.
        let environment = with_announced_home(self.environment.clone(), &self.folder);
        if environment.home != open.0.environment.home || tacit_engine::arrange::is_outdated(&open.0) {
            // Our working folder follows a checkout that is moved. One that is removed must not be made again.
            let gone = |cause: Error| match open.0.project().filter(|_| cause.code == Code::NotFound) {
                Some(project) => {
                    let message = format!("the checkout {} is gone", project.root.display());
                    Error::new(cause.code, message, "Start the agent again where the project is now.")
                }
                None => cause,
            };
            *open = kept(environment, &self.folder).map_err(gone)?;
        }
        Ok(open.0.clone())
    }
}

fn kept(environment: Environment, folder: &Path) -> Result<(Arc<Engine>, Indexer)> {
    let engine = Arc::new(Engine::open(environment, folder)?);
    tacit_engine::brief::mend_brief_file(&engine);
    Ok((engine.clone(), Indexer::start(engine, Arc::new(Log), &Activity::default())))
}

/// Clients keep a server's standard error as its log.
struct Log;

impl Listener for Log {
    fn changed(&self, _: News<'_>) {}

    fn progress(&self) -> Arc<dyn Progress> {
        Arc::new(Silent)
    }

    fn warn(&self, trouble: &Error) {
        crate::cli::output::note(format!("tacit: {trouble}. {}", trouble.hint));
    }
}
