//! One command, struck at each of its steps in turn. The steps are found by counting, so a new one is covered.

use std::{collections::BTreeMap, process::Output};

use serde_json::Value;

use crate::{
    harness::{Checkout, field},
    storage::stored::Stored,
};

/// In every text that a test purges.
const DOOMED: &str = "quagga";
pub const KILLED: i32 = 137;

/// What may be left when a write does not succeed.
#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    /// All of it or nothing, and after an error nothing, unless the error says otherwise.
    Atomic,
    /// The same after an error. After a kill, asking again finishes it.
    RolledBack,
    /// Asking again finishes it.
    Resumable,
}

pub struct Write<'a> {
    shop: &'a Checkout,
    arguments: Vec<String>,
    input: String,
    promise: Promise,
    start: Stored,
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    pub purges: bool,
}

impl<'a> Write<'a> {
    /// Runs it once undisturbed, to learn what it does.
    pub fn new(shop: &'a Checkout, promise: Promise, arguments: &[&str], input: &str) -> Self {
        let (start, arguments) = (Stored::of(shop), arguments.iter().map(ToString::to_string).collect());
        let before = start.data_since(&start);
        let mut write = Self {
            shop,
            arguments,
            input: input.to_owned(),
            promise,
            after: before.clone(),
            before,
            start,
            purges: false,
        };
        let output = write.run(shop);
        assert!(output.status.success(), "{output:?}");
        write.after = write.data();
        write.purges = write.start.holds(DOOMED) && !Stored::of(shop).holds(DOOMED);
        assert_ne!(write.before, write.after);
        write
    }

    fn line(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).chain((!self.is_hook()).then_some("--json")).collect()
    }

    fn is_hook(&self) -> bool {
        self.arguments[0] == "hook"
    }

    fn run(&self, shop: &Checkout) -> Output {
        shop.run(&self.line(), &self.input)
    }

    fn data(&self) -> BTreeMap<String, String> {
        Stored::of(self.shop).data_since(&self.start)
    }

    /// As a person would: if the item has changed, they read it again.
    fn run_again(&self) -> Output {
        let (output, mut line) = (self.run(self.shop), self.line());
        let Some(flag) = line.iter().position(|word| *word == "--revision") else { return output };
        if error_of(&output)["code"] != "conflict" {
            return output;
        }
        let revision = revision_of(self.shop, line[flag - 1]);
        line[flag + 1] = &revision;
        self.shop.run(&line, "")
    }

    /// Checks what a disturbed run left, and that the work can be finished.
    fn judge(&self, output: &Output, case: &str) {
        let (left, error, killed) = (self.data(), error_of(output), output.status.code() == Some(KILLED));
        let case = format!("{case}: {output:?}");
        if self.is_hook() {
            assert!(killed || output.status.success(), "{case}");
        } else if output.status.success() {
            assert_eq!(left, self.after, "success was claimed. {case}");
        } else if killed {
            assert!(self.promise != Promise::Atomic || left == self.before || left == self.after, "{left:#?} {case}");
        } else {
            assert!(error["code"] == "io" && error["hint"] != "", "{case}");
            let admits = ["did not confirm", "may be done"].iter().any(|words| error.to_string().contains(words));
            assert!(self.promise == Promise::Resumable || admits || left == self.before, "{left:#?} {case}");
        }
        let now = Stored::of(self.shop);
        if now.temporary_files().iter().any(|file| file.starts_with(&self.shop.root)) {
            assert!(!self.shop.git(&["status", "--porcelain", "-uall"]).contains(".tmp"), "{case}");
        }
        if left != self.after {
            let again = self.run_again();
            assert!(again.status.success(), "it cannot be finished: {again:?} after {case}");
            assert_eq!(self.data(), self.after, "{case}");
        }
        assert!(!(self.purges && Stored::of(self.shop).holds(DOOMED)), "{case}");
    }

    /// False once the write has fewer steps.
    fn strike(&self, plan: &str) -> bool {
        self.start.put_back(self.shop);
        let output = self.run(&self.shop.with("TACIT_FAILPOINT", plan));
        self.judge(&output, plan);
        was_struck(&output)
    }

    pub fn survives_faults(&self) -> &Self {
        let mut step = 1;
        while self.strike(&format!("die:{step}:file")) {
            self.strike(&format!("fail:{step}:file"));
            // Only a write that takes itself back has more to do after its first failure.
            if self.promise == Promise::RolledBack {
                self.strike(&format!("full:{step}:file"));
            }
            step += 1;
        }
        assert!(step > 2, "no failpoint was reached: is this a debug build?");
        assert_eq!(Stored::of(self.shop).temporary_files(), Vec::<&std::path::PathBuf>::new(), "they pile up");
        #[cfg(unix)]
        {
            self.start.put_back(self.shop);
            self.judge(&crate::storage::unwritable::without_room(self.shop, &self.line(), &self.input), "no room");
        }
        self
    }

    /// Neither store is changed once its settings say that a later Tacit laid it out.
    pub fn leaves_newer_stores_alone(&self) {
        self.start.put_back(self.shop);
        let settings = self.shop.read("../home/config.toml");
        self.shop.write("../home/config.toml", format!("format = 2\n{settings}"));
        self.shop.write(".tacit/config.toml", "format = 2\n");
        let (before, output) = (self.data(), self.run(self.shop));
        let error = error_of(&output);
        assert!(
            self.is_hook() || (error["code"] == "read-only" && field(&error, "hint").contains("Upgrade")),
            "{output:?}"
        );
        assert_eq!(self.data(), before);
    }
}

pub fn was_struck(output: &Output) -> bool {
    String::from_utf8_lossy(&output.stderr).contains("failpoint ")
}

fn error_of(output: &Output) -> Value {
    serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()["error"].clone()
}

pub fn revision_of(shop: &Checkout, id: &str) -> String {
    field(&shop.ask(&["read", id]), "revision").to_owned()
}
