//! An isolated home, cache and checkout for each test, and the real binary run in them.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::{Arc, OnceLock},
};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BILLING: &str = "pub struct Invoice { pub lines: Vec<i64> }

impl Invoice {
    pub fn total(&self) -> i64 {
        self.lines.iter().sum()
    }
}

pub fn banner() -> &'static str { \"shop\" }
";
pub const CENTS: &str = "Invoice amounts are whole cents, not floats: a float dropped a cent in the spring audit.";
pub const CENTS_PROMPT: &str = "can I store the invoice amount as a float?";
/// A busy test machine must not make a hook give up.
const SETTINGS: &str = "[recall]\ndeadline_ms = 60000\n";
/// All else is dropped, so that the binary sees a person's shell and none of the caller's settings.
const INHERITED: [&str; 9] =
    ["PATH", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP", "SSL_CERT_", "HTTPS_PROXY", "NO_PROXY", "RUST_BACKTRACE"];

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// The folder with the real model, which the binary fetches if it is missing.
pub fn models() -> &'static Path {
    static MODELS: OnceLock<PathBuf> = OnceLock::new();
    MODELS.get_or_init(|| {
        let models = std::env::var_os("TACIT_MODELS").map_or_else(|| repository().join(".tools/models"), PathBuf::from);
        let fetcher = Checkout::bare(&models).with("TACIT_OFFLINE", "0");
        assert_eq!(fetcher.ask(&["index"])["mode"], "hybrid", "the tests need the model in {}", models.display());
        models
    })
}

/// A folder to run Tacit in, and the machine around it. Clones and siblings share that machine.
#[derive(Clone)]
pub struct Checkout {
    pub root: PathBuf,
    scratch: Arc<TempDir>,
    variables: Vec<(String, String)>,
}

impl Checkout {
    /// A git repository named `shop` with `files` committed, on a machine that has the model.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::bare(models()).sibling("shop", files)
    }

    /// The same on a machine without the model: quicker, for tests that do not need meaning.
    pub fn lexical(files: &[(&str, &str)]) -> Self {
        let machine = Self::bare(Path::new(""));
        machine.with("TACIT_MODELS", machine.scratch("no-models").to_str().unwrap()).sibling("shop", files)
    }

    fn bare(models: &Path) -> Self {
        // A space and an accent in every path, as on users' machines.
        let scratch = Arc::new(tempfile::Builder::new().prefix("tacit test é ").tempdir().unwrap());
        let top = tacit_disk::canonical(scratch.path()).unwrap();
        let folders = [("HOME", "user"), ("USERPROFILE", "user"), ("TACIT_HOME", "home"), ("TACIT_CACHE", "cache")];
        let folders = folders.map(|(name, folder)| (name.to_owned(), top.join(folder).to_str().unwrap().to_owned()));
        let machine = Self { root: top.join("user"), scratch, variables: folders.into() };
        machine.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
        machine.settings("");
        machine
            .with("TACIT_MODELS", models.to_str().unwrap())
            .with("TACIT_OFFLINE", "1")
            .with("GIT_CONFIG_NOSYSTEM", "1")
    }

    /// Another repository on the same machine.
    pub fn sibling(&self, name: &str, files: &[(&str, &str)]) -> Self {
        let sibling = self.at(self.scratch(name));
        sibling.write("README.md", format!("# {name}\n"));
        files.iter().for_each(|(path, text)| sibling.write(path, text));
        sibling.git(&["init", "-q"]);
        sibling.commit("Start");
        sibling
    }

    /// The same machine, with commands run in another folder.
    pub fn at(&self, root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), ..self.clone() }
    }

    pub fn with(&self, variable: &str, value: &str) -> Self {
        Self {
            variables: [self.variables.clone(), vec![(variable.to_owned(), value.to_owned())]].concat(),
            ..self.clone()
        }
    }

    pub fn as_agent(&self) -> Self {
        self.with("TACIT_AGENT", "tester/1")
    }

    /// A path outside the checkout. `user`, `home` and `cache` are the machine's.
    pub fn scratch(&self, path: &str) -> PathBuf {
        tacit_disk::canonical(self.scratch.path()).unwrap().join(path)
    }

    /// Replaces the user's `config.toml`.
    pub fn settings(&self, toml: &str) {
        let deadline = if toml.contains("[recall]") { "" } else { SETTINGS };
        self.at(self.scratch("home")).write("config.toml", format!("{toml}\n{deadline}"));
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Any program, in this folder and with this machine's environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let inherited = |name: &str| INHERITED.iter().any(|start| name.to_uppercase().starts_with(start));
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().envs(std::env::vars().filter(|(name, _)| inherited(name)));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.program("git").args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// `tacit` with all three streams piped.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_tacit"));
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        std::thread::scope(|scope| {
            // The command may end without reading it all.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        })
    }

    /// What a command that succeeds prints for people.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments, "");
        assert!(output.status.success(), "tacit {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// A command's JSON, which may be an error.
    #[track_caller]
    pub fn attempt(&self, arguments: &[&str], input: &str) -> Value {
        let output = self.run(&[&["--json"], arguments].concat(), input);
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| {
            panic!("tacit {arguments:?} printed no JSON: {}", String::from_utf8_lossy(&output.stderr))
        });
        assert!(answer.get("error").is_none() || !output.status.success(), "an error with exit 0: {answer}");
        answer
    }

    #[track_caller]
    pub fn ask(&self, arguments: &[&str]) -> Value {
        let answer = self.attempt(arguments, "");
        assert!(answer.get("error").is_none(), "tacit {arguments:?}: {answer}");
        answer
    }

    /// The error of a command that must fail with `code` and a hint.
    #[track_caller]
    pub fn refused(&self, code: &str, arguments: &[&str]) -> Value {
        let answer = self.attempt(arguments, "");
        assert_eq!(answer["error"]["code"], code, "tacit {arguments:?}: {answer}");
        assert_ne!(answer["error"]["hint"], "");
        answer["error"].clone()
    }

    /// The text that Claude Code's prompt hook adds.
    #[track_caller]
    pub fn prompt_hook(&self, chat: &str, prompt: &str) -> String {
        let event =
            json!({"session_id": chat, "cwd": self.root, "hook_event_name": "UserPromptSubmit", "prompt": prompt});
        let output = self.run(&["hook", "claude"], event.to_string());
        assert!(output.status.success());
        let answer: Value =
            if output.stdout.is_empty() { json!({}) } else { serde_json::from_slice(&output.stdout).unwrap() };
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or("").to_owned()
    }

    /// Every file on the machine whose bytes hold `text`.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let holds = |file: &PathBuf| {
            fs::read(file).is_ok_and(|bytes| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
        };
        files_below(self.scratch.path()).into_iter().filter(holds).collect()
    }
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(folder).into_iter().flatten().map(|child| child.unwrap().path());
    children.flat_map(|child| if child.is_dir() { files_below(&child) } else { vec![child] }).collect()
}

/// A field that must be text.
#[track_caller]
pub fn field<'a>(value: &'a Value, name: &str) -> &'a str {
    value[name].as_str().unwrap_or_else(|| panic!("no text at {name:?} in {value}"))
}

/// One text field of each of an answer's items.
#[track_caller]
pub fn column<'a>(answer: &'a Value, name: &str) -> Vec<&'a str> {
    answer["items"]
        .as_array()
        .unwrap_or_else(|| panic!("no items in {answer}"))
        .iter()
        .map(|item| field(item, name))
        .collect()
}
