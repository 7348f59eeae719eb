//! Watches the stores and the checkout, and sorts the system's events into changes and noise.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use notify::{
    Config, ErrorKind, Event, EventHandler, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
    WatcherKind, event::ModifyKind,
};
use tacit_codemap::{Reach, outer_ignore_files};
use tacit_disk::Stamp;
use tacit_engine::places::Places;
use tacit_model::RelPath;

/// A change to one of these may bring any file into view or out of it.
const RULE_FILES: [&str; 3] = [".gitignore", ".ignore", ".git"];
/// Beyond this many paths, one walk of the checkout is cheaper than finding each.
const MOST_PLACES: usize = 200;

/// What may have changed. It is a hint: whoever acts on it compares the files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub knowledge: bool,
    /// Files and folders of the checkout. The empty path is all of it.
    pub code: BTreeSet<RelPath>,
}

impl Change {
    pub fn everything() -> Self {
        Self { knowledge: true, code: BTreeSet::from([RelPath::default()]) }
    }

    pub fn is_empty(&self) -> bool {
        !self.knowledge && self.code.is_empty()
    }

    pub fn merge(&mut self, other: Self) {
        self.knowledge |= other.knowledge;
        self.code.extend(other.code);
        if self.code.len() > MOST_PLACES || self.code.contains(&RelPath::default()) {
            self.code = Self::everything().code;
        }
    }
}

pub struct Watch {
    watcher: Option<Box<dyn Watcher>>,
    places: Places,
    checkout: Option<(PathBuf, Reach)>,
    /// Of the ignore files outside the checkout, when it was last watched.
    outer_rules: Stamp,
    /// Why some changes will go unseen.
    pub gap: Option<notify::Error>,
}

impl Watch {
    pub fn new(places: Places, handler: impl EventHandler) -> Self {
        // Reads are left out, or indexing would wake itself.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_event_kinds(kinds).with_follow_symlinks(false);
        Self::with(RecommendedWatcher::new(handler, config).map(|watcher| Box::new(watcher) as _), places)
    }

    fn with(watcher: notify::Result<Box<dyn Watcher>>, places: Places) -> Self {
        let mut watch = Self { watcher: None, places, checkout: None, outer_rules: Stamp::MISSING, gap: None };
        match watcher {
            Ok(watcher) => watch.watcher = Some(watcher),
            Err(cause) => watch.gap = Some(cause),
        }
        watch.add_stores();
        watch
    }

    pub fn add_checkout(&mut self, root: &Path) {
        self.outer_rules = outer_rules(root);
        self.checkout = Some((root.to_owned(), Reach::of(root)));
        self.add_tree(root);
    }

    /// Looks for what no event tells of.
    pub fn unheard(&mut self) -> Change {
        let is_same = self.checkout.as_ref().is_none_or(|(root, _)| outer_rules(root).vouches_for(self.outer_rules));
        if is_same { Change::default() } else { self.rescan() }
    }

    /// Tries every watch again, for when events were lost.
    pub fn rescan(&mut self) -> Change {
        if self.watcher.is_some() {
            self.gap = None;
        }
        self.add_stores();
        if let Some((root, _)) = self.checkout.take() {
            self.add_checkout(&root);
        }
        Change::everything()
    }

    /// What an event means. Folders that it brought are watched from now on.
    pub fn sort(&mut self, event: notify::Result<Event>) -> Change {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else { return self.rescan() };
        let in_place = matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
        let mut change = Change::default();
        // Some systems also report a folder as modified whenever a file in it is.
        for path in event.paths.iter().filter(|path| !(in_place && path.is_dir())) {
            // A write through a memory map shows only as the file's close. In a store, so does each lock.
            if !event.kind.is_access() || !self.change_at(path, false).code.is_empty() {
                change.merge(self.sort_path(path));
            }
        }
        change
    }

    pub fn sort_path(&mut self, path: &Path) -> Change {
        if self.places.git_index.as_deref() == Some(path) {
            return Change { knowledge: true, ..Change::default() };
        }
        // A checkout that is removed and made again has lost all of its watches.
        if self.checkout.as_ref().is_some_and(|(root, _)| root.starts_with(path)) {
            return self.rescan();
        }
        if self.places.knowledge.iter().any(|store| store.starts_with(path)) {
            self.add_stores();
            return Change::everything();
        }
        let is_folder = is_folder(path);
        let change = self.change_at(path, is_folder);
        // A rule holds even if it ignores its own file.
        let is_rule = path.file_name().is_some_and(|name| RULE_FILES.iter().any(|rule| name == *rule));
        if is_rule && path.parent().is_some_and(|folder| self.is_in_view(folder)) {
            return self.rescan();
        }
        if !change.code.is_empty() && path.parent().is_some_and(|folder| self.is_other_repository(folder)) {
            return Change::default();
        }
        // A folder that was moved here brings its rules, with no event for them.
        if let Some((root, reach)) = self.checkout.as_mut().filter(|_| is_folder && !change.code.is_empty()) {
            *reach = Reach::of(root);
        }
        if is_folder && !change.is_empty() && watches_each_folder() {
            self.add_tree(path);
        }
        change
    }

    fn is_root(&self, folder: &Path) -> bool {
        self.checkout.as_ref().is_some_and(|(root, _)| root == folder)
    }

    fn is_other_repository(&self, folder: &Path) -> bool {
        !self.is_root(folder) && folder.join(".git").exists()
    }

    fn is_in_view(&mut self, folder: &Path) -> bool {
        self.is_root(folder) || !self.change_at(folder, true).code.is_empty()
    }

    fn change_at(&mut self, path: &Path, is_folder: bool) -> Change {
        // Where these lie in each other, the innermost decides.
        let depth = |folders: &[PathBuf]| {
            folders.iter().filter(|folder| path.starts_with(folder)).map(|folder| folder.as_os_str().len()).max()
        };
        let (knowledge, noise) = (depth(&self.places.knowledge), depth(&self.places.noise));
        let code = self.checkout.as_mut().filter(|(root, _)| knowledge.max(noise) < Some(root.as_os_str().len()));
        let code = code.and_then(|(root, reach)| RelPath::below(root, path).filter(|it| reach.includes(it, is_folder)));
        Change { knowledge: knowledge > noise && code.is_none(), code: code.into_iter().collect() }
    }

    fn add_stores(&mut self) {
        if let Some(git_folder) = self.places.git_index.as_ref().and_then(|index| index.parent()).map(Path::to_owned) {
            self.add(&git_folder, RecursiveMode::NonRecursive);
        }
        for store in self.places.knowledge.clone() {
            // Its parent tells us when it appears, or is replaced by a branch switch.
            if let Some(parent) = store.ancestors().skip(1).find(|parent| parent.is_dir())
                && (watches_each_folder() || self.checkout.as_ref().is_none_or(|(root, _)| root != parent))
            {
                self.add(parent, RecursiveMode::NonRecursive);
            }
            if is_folder(&store) {
                self.add_tree(&store);
            }
        }
    }

    /// Each folder is watched before it is listed, so that a new one is either listed or reported.
    fn add_tree(&mut self, top: &Path) {
        if !watches_each_folder() {
            return self.add(top, RecursiveMode::Recursive);
        }
        let mut waiting = vec![top.to_owned()];
        while let Some(folder) = waiting.pop().filter(|_| self.gap.is_none()) {
            if !self.is_root(&folder) && self.change_at(&folder, true).is_empty() {
                continue;
            }
            // Another repository is watched only at its top, to hear when it stops being one.
            self.add(&folder, RecursiveMode::NonRecursive);
            if !self.is_other_repository(&folder) {
                let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
                let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                waiting.extend(folders.map(|entry| entry.path()));
            }
        }
    }

    fn add(&mut self, folder: &Path, mode: RecursiveMode) {
        let Some(watcher) = &mut self.watcher else { return };
        let has_room = tacit_disk::failpoint("watch", folder).map_err(|_| notify::Error::new(ErrorKind::MaxFilesWatch));
        let Err(cause) = has_room.and_then(|()| watcher.watch(folder, mode)) else { return };
        // A folder that has vanished or cannot be read holds nothing to index.
        if matches!(cause.kind, ErrorKind::MaxFilesWatch) || fs::read_dir(folder).is_ok() {
            self.gap = Some(cause);
        }
    }
}

fn outer_rules(root: &Path) -> Stamp {
    Stamp::of_all(outer_ignore_files(root).map(|file| Stamp::at(&file)))
}

/// Links are never followed: a checkout could point one at the whole disk.
fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// Where each folder costs a watch, ignored ones such as `target` must not use them up.
fn watches_each_folder() -> bool {
    matches!(RecommendedWatcher::kind(), WatcherKind::Inotify | WatcherKind::Kqueue)
}

#[cfg(test)]
mod tests {
    use std::{
        sync::mpsc::{self, Receiver},
        time::Duration,
    };

    use notify::event::Flag;
    use tempfile::TempDir;

    use super::*;

    struct Watched {
        root: PathBuf,
        watch: Watch,
        events: Receiver<notify::Result<Event>>,
        marks: usize,
        _scratch: TempDir,
    }

    impl Watched {
        fn new(files: &[(&str, &str)]) -> Self {
            let scratch = tempfile::tempdir().unwrap();
            let root = tacit_disk::canonical(scratch.path()).unwrap();
            files.iter().for_each(|(path, text)| write(&root, path, text));
            let (sender, events) = mpsc::channel();
            let places =
                Places { knowledge: vec![root.join(".tacit")], noise: vec![root.join("cache")], git_index: None };
            let mut watch = Watch::new(places, sender);
            watch.add_checkout(&root);
            Self { root, watch, events, marks: 0, _scratch: scratch }
        }

        /// What was reported for `act`, up to a marker file that is written after it.
        fn after(&mut self, act: impl FnOnce(&Path)) -> String {
            act(&self.root);
            self.marks += 1;
            let mark = self.root.join(format!("mark{}", self.marks));
            fs::write(&mark, "").unwrap();
            let mut change = Change::default();
            loop {
                let event = self.events.recv_timeout(Duration::from_secs(60)).unwrap();
                if event.as_ref().is_ok_and(|event| event.paths.contains(&mark)) {
                    break;
                }
                change.merge(self.watch.sort(event));
            }
            let places = change.code.iter().map(RelPath::as_str).filter(|place| !place.starts_with("mark"));
            let places = places.map(|place| if place.is_empty() { "everything" } else { place });
            change.knowledge.then_some("knowledge").into_iter().chain(places).collect::<Vec<_>>().join(" ")
        }
    }

    fn write(root: &Path, path: &str, text: &str) {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }

    #[test]
    fn reads_ignored_files_and_our_own_writes_are_noise() {
        let mut it = Watched::new(&[(".gitignore", "target\n*.log\n"), ("src/a.rs", ""), (".git/HEAD", "")]);
        let noise = |root: &Path| {
            fs::read(root.join("src/a.rs")).unwrap();
            for path in ["target/out", "src/run.log", ".git/index", "node_modules/x/y.js", "cache/index"] {
                write(root, path, "noise");
            }
        };
        assert_eq!(it.after(noise), "");
        assert_eq!(it.after(|root| write(root, "src/a.rs", "saved")), "src/a.rs");
    }

    #[test]
    fn new_moved_and_removed_folders_are_followed() {
        let mut it = Watched::new(&[]);
        assert_eq!(it.after(|root| write(root, "a/b/c.rs", "")), "a");
        assert_eq!(it.after(|root| write(root, "a/b/c.rs", "saved")), "a/b/c.rs");
        assert_eq!(it.after(|root| fs::rename(root.join("a"), root.join("A")).unwrap()), "A a");
        it.after(|_| ());
        assert_eq!(it.after(|root| write(root, "A/b/c.rs", "again")), "A/b/c.rs");
        assert_eq!(it.after(|root| fs::remove_dir_all(root.join("A/b")).unwrap()), "A/b A/b/c.rs");
    }

    #[test]
    fn an_edited_ignore_file_brings_folders_into_view() {
        let mut it = Watched::new(&[(".gitignore", "made\n"), ("made/a.rs", ""), (".git/HEAD", "")]);
        assert_eq!(it.after(|root| write(root, ".gitignore", "")), "knowledge everything");
        assert_eq!(it.after(|root| write(root, "made/a.rs", "saved")), "made/a.rs");
    }

    #[test]
    fn a_folder_is_watched_once_any_rule_stops_hiding_it() {
        for (rule, text) in [
            (".git/info/exclude", "made\n"),
            ("made/.gitignore", "*\n"),
            (".ignore", ".ignore\nmade\n"),
            ("made/.git", "gitdir: elsewhere\n"),
        ] {
            let mut it = Watched::new(&[(rule, text), ("made/deep/a.rs", ""), (".git/HEAD", "ref: refs/heads/main\n")]);
            let hidden =
                |root: &Path| ["made/a.rs", "made/deep/a.rs"].iter().for_each(|path| write(root, path, "hidden"));
            assert_eq!(it.after(hidden), "", "{rule}");
            let heard = it.after(|root| fs::remove_file(root.join(rule)).unwrap());
            assert!(heard == "knowledge everything" || it.watch.unheard() == Change::everything(), "{rule}");
            assert_eq!(it.after(|root| write(root, "made/deep/a.rs", "saved")), "made/deep/a.rs", "{rule}");
        }
    }

    #[test]
    fn a_folder_that_takes_another_s_place_brings_its_own_rules() {
        let files = [("app/.gitignore", "made\n"), ("app/made/a.rs", ""), ("app/own/a.rs", ""), (".git/HEAD", "")];
        let mut it = Watched::new(&files);
        let elsewhere = tempfile::tempdir().unwrap();
        for (path, text) in [("app/.gitignore", "own\n"), ("app/made/a.rs", ""), ("app/own/a.rs", "")] {
            write(elsewhere.path(), path, text);
        }
        it.after(|root| fs::rename(root.join("app"), elsewhere.path().join("old")).unwrap());
        assert_eq!(it.after(|root| fs::rename(elsewhere.path().join("app"), root.join("app")).unwrap()), "app");
        let save = |root: &Path| ["app/made/a.rs", "app/own/a.rs"].iter().for_each(|path| write(root, path, "saved"));
        assert_eq!(it.after(save), "app/made/a.rs");
    }

    /// That is all that Linux tells of a write through a memory map.
    #[test]
    #[cfg(target_os = "linux")]
    fn closing_code_that_was_open_for_writing_is_a_change_and_closing_a_lock_is_none() {
        let files = ["src/a.rs", ".tacit/sessions/write.lock"];
        let mut it = Watched::new(&files.map(|path| (path, "")));
        let open = |root: &Path| {
            files.iter().for_each(|path| drop(fs::File::options().write(true).open(root.join(path)).unwrap()));
        };
        assert_eq!(it.after(open), "src/a.rs");
    }

    #[test]
    fn a_store_is_watched_from_when_it_appears_even_if_git_ignores_it() {
        let mut it = Watched::new(&[(".gitignore", ".tacit\n"), (".git/HEAD", "")]);
        for _ in 0..2 {
            assert_eq!(it.after(|root| write(root, ".tacit/memories/a.md", "")), "knowledge everything");
            assert_eq!(it.after(|root| write(root, ".tacit/memories/a.md", "edited")), "knowledge");
            assert_eq!(it.after(|root| fs::remove_dir_all(root.join(".tacit")).unwrap()), "knowledge everything");
        }
    }

    #[test]
    fn lost_events_and_floods_mean_a_rescan() {
        let mut it = Watched::new(&[]);
        assert_eq!(it.watch.sort(Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan))), Change::everything());
        let flood = |root: &Path| (0..=MOST_PLACES).for_each(|number| write(root, &format!("{number}.rs"), ""));
        assert_eq!(it.after(flood), "everything");
    }

    /// Stands in for a system whose limit is used up, which a test cannot arrange without privileges.
    struct Exhausted;

    impl Watcher for Exhausted {
        fn new<F: EventHandler>(_: F, _: Config) -> notify::Result<Self> {
            Ok(Self)
        }

        fn watch(&mut self, _: &Path, _: RecursiveMode) -> notify::Result<()> {
            Err(notify::Error::new(ErrorKind::MaxFilesWatch))
        }

        fn unwatch(&mut self, _: &Path) -> notify::Result<()> {
            Ok(())
        }

        fn kind() -> WatcherKind {
            WatcherKind::NullWatcher
        }
    }

    #[test]
    fn without_watches_the_gap_is_known_and_saves_still_count() {
        let scratch = tempfile::tempdir().unwrap();
        let none = Err(notify::Error::generic("no instances left"));
        for watcher in [Ok(Box::new(Exhausted) as Box<dyn Watcher>), none] {
            let mut watch = Watch::with(watcher, Places::default());
            watch.add_checkout(scratch.path());
            assert_eq!(watch.rescan(), Change::everything());
            assert!(watch.gap.is_some());
            assert_eq!(watch.sort_path(&scratch.path().join("a.rs")).code, BTreeSet::from(["a.rs".parse().unwrap()]));
        }
    }
}
