//! The folder that the server was started in: its engine, kept warm, and opened again when the project is renamed or moved.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use tacit_engine::{Engine, Environment};
use tacit_model::{Code, Error, Progress, Result, Silent};

use crate::keeper::{Activity, Keeper, Listener, News};

pub struct Project {
    folder: PathBuf,
    open: Mutex<(Arc<Engine>, Keeper)>,
}

impl Project {
    pub fn open(environment: Environment, folder: &Path) -> Result<Self> {
        Ok(Self { open: Mutex::new(kept(environment, folder)?), folder: folder.to_owned() })
    }

    pub fn engine(&self) -> Result<Arc<Engine>> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if open.0.is_outdated() {
            // Our working folder follows a checkout that is moved. One that is removed must not be made again.
            let gone = |cause: Error| match open.0.project().filter(|_| cause.code == Code::NotFound) {
                Some(project) => {
                    let message = format!("the checkout {} is gone", project.root.display());
                    Error::new(cause.code, message, "Start the agent again where the project is now.")
                }
                None => cause,
            };
            *open = kept(open.0.environment.clone(), &self.folder).map_err(gone)?;
        }
        Ok(open.0.clone())
    }
}

fn kept(environment: Environment, folder: &Path) -> Result<(Arc<Engine>, Keeper)> {
    let engine = Arc::new(Engine::open(environment, folder)?);
    Ok((engine.clone(), Keeper::start(engine, Arc::new(Log), &Activity::default())))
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
