//! A change to one file, and the private receipt that lets it be undone to the byte.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tacit_model::{Code, Digest, Error, Result};

use super::{
    edit::{Edit, Unfit},
    machine::CLAUDE_STATE,
};

/// Far above any real settings file, but for the one in which Claude Code also keeps its history.
const LARGEST: u64 = 4 << 20;
const LARGEST_STATE: u64 = 64 << 20;

/// A file to edit.
pub struct Target {
    /// As shown to the person.
    pub name: String,
    pub path: PathBuf,
    pub edit: Edit,
    /// How many folders above it go with it once they are empty. None for just those that set-up made.
    pub folders: Option<usize>,
    /// Where this set-up keeps its receipt.
    pub receipt: PathBuf,
    /// Where the other one does. The personal and the team set-up can edit the same file, and the later takes it over.
    pub other_receipt: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
struct Receipt {
    /// The file as it was, if there was one.
    before: Option<String>,
    /// The file as we left it.
    after: Digest,
    /// How many of the folders above it were missing.
    #[serde(default)]
    folders: usize,
}

impl Receipt {
    fn at(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }
}

/// `None` is a file that does not exist.
pub struct Change {
    pub name: String,
    path: PathBuf,
    before: Option<String>,
    after: Option<String>,
    folders: usize,
    receipt_path: PathBuf,
    other_receipt: PathBuf,
    receipt: Option<Receipt>,
}

impl Target {
    pub fn read(&self) -> Result<Option<String>> {
        read(&self.path, &self.name)
    }

    pub fn has_entries(&self) -> Result<bool> {
        let now = self.read()?;
        Ok(self.without_entries(now.as_deref())? != now)
    }

    pub fn install(self) -> Result<Option<Change>> {
        let now = self.read()?;
        let text = now.as_deref().unwrap_or_default();
        let after = self.edit.add(text).map_err(|unfit| self.refused(unfit))?;
        if after == text {
            return Ok(None);
        }
        let before = match Receipt::at(&self.receipt).or_else(|| Receipt::at(&self.other_receipt)) {
            Some(earlier) => self.taken_back(earlier, now.as_deref())?,
            // Whatever is there was written by someone else, even under our name.
            None => now.clone(),
        };
        let missing = self.path.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
        let receipt = Receipt { before, after: Digest::of(&after), folders: missing.max(self.folders_made()) };
        Ok(Some(self.change(now, Some(after), Some(receipt))))
    }

    /// Restores the bytes, or removes only our entries if the file has changed since.
    pub fn undo(self) -> Result<Option<Change>> {
        let now = self.read()?;
        let after = match Receipt::at(&self.receipt) {
            Some(receipt) => self.taken_back(receipt, now.as_deref())?,
            None => self.without_entries(now.as_deref())?,
        };
        Ok((after != now).then(|| self.change(now, after, None)))
    }

    pub fn refused(&self, Unfit(reason): Unfit) -> Error {
        let hint = "Fix the file and run the command again. Nothing was changed.";
        Error::new(Code::Malformed, format!("cannot edit {}: {reason}", self.name), hint)
    }

    /// The file without the set-up that `receipt` is for, and with the entries that this replaced.
    fn taken_back(&self, receipt: Receipt, now: Option<&str>) -> Result<Option<String>> {
        if now.is_some_and(|now| receipt.after == Digest::of(now)) {
            return Ok(receipt.before);
        }
        let left = self.without_entries(now)?;
        let Some(before) = receipt.before.filter(|_| left.as_deref() != now) else { return Ok(left) };
        let text =
            self.edit.put_back(left.as_deref().unwrap_or_default(), &before).map_err(|unfit| self.refused(unfit))?;
        Ok(if text.is_empty() { left } else { Some(text) })
    }

    fn without_entries(&self, now: Option<&str>) -> Result<Option<String>> {
        let Some(text) = now else { return Ok(None) };
        let left = self.edit.remove(text).map_err(|unfit| self.refused(unfit))?;
        Ok((left == text || !left.is_empty()).then_some(left))
    }

    fn folders_made(&self) -> usize {
        Receipt::at(&self.receipt).map_or(0, |receipt| receipt.folders)
    }

    fn change(self, before: Option<String>, after: Option<String>, receipt: Option<Receipt>) -> Change {
        Change {
            folders: self.folders.unwrap_or_else(|| self.folders_made()),
            name: self.name,
            path: self.path,
            before,
            after,
            receipt_path: self.receipt,
            other_receipt: self.other_receipt,
            receipt,
        }
    }
}

impl Change {
    /// A unified diff. Other servers' settings often hold keys, so those are redacted.
    pub fn diff(&self) -> String {
        let name = |text: &Option<String>| if text.is_some() { self.name.as_str() } else { "/dev/null" };
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default());
        let diff = tacit_text::unified_diff(before, after, Some([name(&self.before), name(&self.after)]));
        tacit_text::secrets::redact(&diff.replace("\r\n", "\n")).into_owned()
    }

    /// Fails if the file changed while the person was reading the diff.
    pub fn check(&self) -> Result<()> {
        if read(&self.path, &self.name)? == self.before {
            return Ok(());
        }
        Err(Error::new(Code::Conflict, format!("{} has just changed", self.name), "Run the command again."))
    }

    pub fn apply(&self) -> Result<()> {
        if let Some(receipt) = &self.receipt {
            // The old text can hold other tools' keys.
            self.receipt_path.parent().map_or(Ok(()), tacit_disk::create_private_folder)?;
            tacit_disk::write_atomic(&self.receipt_path, &serde_json::to_vec(receipt).map_err(Error::internal)?)?;
            tacit_disk::remove(&self.other_receipt)?;
        }
        match &self.after {
            Some(text) => tacit_disk::write_in_work_tree(&self.path, text.as_bytes())?,
            None => {
                tacit_disk::remove(&self.path)?;
                let folders = self.path.ancestors().skip(1).take(self.folders);
                folders.take_while(|folder| fs::remove_dir(folder).is_ok()).for_each(drop);
            }
        }
        Ok(())
    }
}

/// Strict UTF-8: the agents read nothing else, and the bytes must be written back as they were.
fn read(path: &Path, name: &str) -> Result<Option<String>> {
    match tacit_disk::read_bounded(path, if name.ends_with(CLAUDE_STATE) { LARGEST_STATE } else { LARGEST }) {
        Err(error) if error.code == Code::NotFound => Ok(None),
        bytes => String::from_utf8(bytes?).ok().filter(|text| !text.contains('\0')).map(Some).ok_or_else(|| {
            let hint = "Save it as UTF-8, which the agent needs too, and run the command again.";
            Error::new(Code::Malformed, format!("cannot edit {name}: it is not UTF-8"), hint)
        }),
    }
}
