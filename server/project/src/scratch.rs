//! A repository on a machine of its own, without a model: for the unit tests of this crate and of those above it.
#![allow(dead_code, reason = "each crate's tests use a part of it")]

use std::{fs, path::PathBuf, process::Command};

use tacit_model::{Code, Result, Viewer};
use tacit_project::{Call, Environment, SyncMode, Workdir, mode::Setting, sync};
use tempfile::TempDir;

pub struct Scratch {
    top: TempDir,
    pub environment: Environment,
}

impl Scratch {
    pub fn new() -> Self {
        let top = tempfile::tempdir().unwrap();
        let [home, cache, models, root] = ["home", "cache", "models", "shop"].map(|name| top.path().join(name));
        assert!(Command::new("git").args(["init", "-q"]).arg(root).status().unwrap().success());
        let (program, variables) = ("tacit".into(), Default::default());
        let environment =
            Environment { home, cache, models, user_home: None, program, offline: true, profile: None, variables };
        Self { top, environment }
    }

    /// The checkout is `shop`, and Tacit's home is `home`.
    pub fn path(&self, path: &str) -> PathBuf {
        self.top.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn workdir(&self) -> Workdir {
        Workdir::open(self.environment.clone(), &self.path("shop")).unwrap()
    }
}

pub fn person() -> Call {
    Call::new(Viewer::Person)
}

pub fn agent() -> Call {
    Call::new(Viewer::agent("tester/1"))
}

pub fn set_mode(workdir: &Workdir, mode: SyncMode) {
    sync::keep_sync_setting(workdir, &Setting { mode, ..Setting::default() }).unwrap();
}

/// Why it failed, if it did.
pub fn refusal<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|cause| cause.code)
}
