//! The commits that explain a place, kept so that a hover never waits for git.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tacit_codemap::{
    history::{Commit, Fate, Gap, History, Part},
    locate::Checkout,
};
use tacit_disk::Stamp;
use tacit_model::{Digest, Folder, Id, Item, RelPath, Result, details};
use tacit_project::{
    Project, Workdir,
    tracker::{Kept, Tracker},
};
use tacit_text::{OVERVIEW_CHARS, clip, first_sentence, secrets::redact};

use crate::{commits::ID_DIGITS, subject::Subject};

/// Each costs a few runs of git, so a long file's later definitions wait until they are hovered.
const MOST_WARMED: usize = 40;

/// Nobody still looks at a hover after this long. `tacit why` has no limit, and fills the same cache.
const BACKGROUND_TIME: Duration = Duration::from_secs(30);

pub const COMMIT: &str = "git-commit";

#[derive(Serialize, Deserialize)]
pub struct Explained {
    pub history: History,
    /// Of the code that was asked about.
    pub code: Digest,
    pub head: i64,
}

impl Subject {
    /// It stays the same while the code is edited, so that the last answer serves until the next is there.
    fn key(&self) -> String {
        match (self.symbol(), self.lines) {
            (Some(symbol), Some(lines)) if lines == symbol.lines => {
                format!("{}#{} {}", self.path, symbol.name, symbol.signature)
            }
            (_, lines) => format!("{} {lines:?}", self.path),
        }
    }

    fn digest(&self) -> Digest {
        Digest::of(self.code.as_ref().zip(self.lines).map(|(code, lines)| code.text_of(lines)).unwrap_or_default())
    }

    /// What was kept, and whether it is up to date.
    fn kept(&self, tracker: &Tracker) -> Option<(Arc<Explained>, bool)> {
        let kept = histories(tracker).get(&self.key())?;
        let is_current = tracker.head_stamp().vouches_for(Stamp(kept.head)) && kept.code == self.digest();
        Some((kept, is_current))
    }

    /// Waits for git unless the answer is kept.
    pub fn history(&self, tracker: &Tracker, checkout: &Checkout) -> History {
        let (Some(past), head) = (checkout.past(), tracker.head_stamp()) else { return History::default() };
        if let Some((kept, true)) = self.kept(tracker) {
            return kept.history.clone();
        }
        let history = self.ask(|path, part| past.history(path, part));
        let explained = Explained { history: history.clone(), code: self.digest(), head: head.0 };
        // The stamp tells when a shallow clone is deepened. Nothing tells when git works again.
        if matches!(history.gap, None | Some(Gap::Shallow)) && !checkout.is_stopped() {
            histories(tracker).put(&self.key(), explained);
        } else {
            histories(tracker).hold(&self.key(), Explained { head: Stamp::UNSETTLED.0, ..explained });
        }
        history
    }

    /// Every commit, the oldest first.
    pub fn story(&self, checkout: &Checkout) -> History {
        checkout.past().map(|past| self.ask(|path, part| past.story(path, part))).unwrap_or_default()
    }

    fn ask(&self, question: impl FnOnce(&RelPath, Option<Part<'_>>) -> History) -> History {
        let mut history = match self.code.as_ref().zip(self.lines) {
            Some((code, lines)) => {
                let (name, prose) = (self.symbol().map(|symbol| symbol.short_name()), code.tokens().prose_lines(lines));
                question(&self.path, Some(Part { text: code.file.text(), lines, name, prose: &prose }))
            }
            None => question(&self.path, None),
        };
        for text in history.commits.iter_mut().flat_map(|commit| [&mut commit.subject, &mut commit.body]) {
            *text = clip(&redact(text), OVERVIEW_CHARS);
        }
        history
    }

    /// The last answer, which is brought up to date in the background.
    pub fn history_so_far(&self, tracker: &Arc<Tracker>) -> History {
        let kept = self.kept(tracker);
        if !matches!(kept, Some((_, true))) {
            self.ask_later(tracker, true);
        }
        kept.map(|(kept, _)| kept.history.clone()).unwrap_or_default()
    }

    fn ask_later(&self, tracker: &Arc<Tracker>, urgent: bool) {
        let subject = self.clone();
        tracker.later(self.key(), urgent, move |tracker| {
            let started = Instant::now();
            subject.history(tracker, &tracker.checkout(&|| started.elapsed() > BACKGROUND_TIME));
        });
    }
}

/// Starts on the history of a file that was just opened, so that its first hovers have it. Returns at once.
pub fn warm_history(workdir: &Workdir, path: &RelPath, text: &str) {
    let Some(Project { tracker, git: Some(_), .. }) = workdir.project() else { return };
    let Some(code) = tracker.checkout(&|| false).with_buffer(path, text).code(path) else { return };
    let callables =
        code.file.symbols().iter().enumerate().filter(|(_, symbol)| symbol.kind.is_callable() && !symbol.local);
    let subjects = callables.take(MOST_WARMED).map(|(index, _)| Subject::of_symbol(&code, index));
    subjects
        .filter(|subject| histories(tracker).get(&subject.key()).is_none())
        .for_each(|subject| subject.ask_later(tracker, false));
}

/// Its `location` says what became of it, unless it still stands.
pub fn commit_item(workdir: &Workdir, commit: &Commit) -> Result<Item> {
    let address = workdir.root().at(format!("{}/{}", Folder::History, commit.id).parse()?);
    let short: String = commit.id.chars().take(ID_DIGITS).collect();
    let location = match &commit.fate {
        Fate::Stands => None,
        Fate::Removed(None) => Some("its lines were later removed".to_owned()),
        Fate::Removed(Some(by)) => Some(format!("its lines were later removed, in {by:.ID_DIGITS$}")),
        Fate::Reverted(by) => Some(format!("later reverted, in {by:.ID_DIGITS$}")),
        Fate::Moved(from) => Some(format!("moved the code from {from}")),
        Fate::Tidied => Some("only tidied it".to_owned()),
    };
    let links = commit.links.iter().map(|link| link.label.clone()).collect();
    Ok(Item {
        summary: if commit.body.is_empty() { commit.subject.clone() } else { first_sentence(&commit.body) },
        revision: short.as_str().into(),
        snippet: (!commit.body.is_empty()).then(|| commit.body.clone()),
        author: Some(commit.author.clone()),
        updated: Some(commit.at),
        location,
        sources: (commit.links.iter().filter_map(|link| Some((link.url.clone()?, Some(link.label.clone())))))
            .map(|(resource, title)| tacit_model::Source { resource, title, ..Default::default() })
            .collect(),
        details: details::Commit { id: commit.id.clone(), url: commit.url.clone(), links }.into(),
        ..Item::new(address, short.parse::<Id>()?, COMMIT, &commit.subject)
    })
}

/// Each file's name and unified diff: only that of `path` if the commit changed it under that name.
pub fn commit_diffs(workdir: &Workdir, commit: &str, path: Option<&RelPath>) -> Result<Vec<(String, String)>> {
    const LONGEST_DIFF: usize = 50_000;
    let Some(git) = &workdir.require_project()?.git else { return Ok(Vec::new()) };
    let options = ["--format=", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "-m", "--first-parent"];
    let only = path.map(|path| format!(":(literal){path}"));
    let shown =
        git.text("show", options.into_iter().chain(["--end-of-options", commit, "--"]).chain(only.as_deref()))?;
    if shown.trim().is_empty() && path.is_some() {
        return commit_diffs(workdir, commit, None);
    }
    let file = |diff: &str| {
        let named = |mark| diff.lines().take_while(|line| !line.starts_with("@@")).find_map(|it| it.strip_prefix(mark));
        let name = named("+++ ").filter(|name| *name != "/dev/null").or(named("--- "))?;
        Some((name.trim_end().to_owned(), clip(&redact(diff), LONGEST_DIFF)))
    };
    Ok(shown.split("\ndiff --git ").filter_map(file).collect())
}

fn histories(tracker: &Tracker) -> Arc<Kept<Explained>> {
    tracker.slots.get(|| Kept::new(tracker.folder.join("history")))
}
