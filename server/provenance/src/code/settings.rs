//! Reads and changes which files a project indexes.

use serde::Deserialize;
use tacit_codemap::IndexSettings;
use tacit_model::{Code, Error, Result};
use tacit_project::{Call, Project, Workdir, settings::TABLE};
use toml_edit::{Array, DocumentMut, Item, Value};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ChangeIndexSettings {
    /// Start from the defaults, not from what the project has.
    pub reset: bool,
    /// Patterns to take off both lists, and patterns to add to each.
    pub remove: Vec<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub max_file_kib: Option<u64>,
}

/// The settings after the change, which may be none. The next use of the index follows them.
pub fn change_index_settings(workdir: &Workdir, call: &Call, change: ChangeIndexSettings) -> Result<IndexSettings> {
    let project = workdir.require_project()?;
    if change != ChangeIndexSettings::default() {
        // Tried before the file is touched, so that a mistake leaves nothing behind.
        change.applied_to(project)?;
        project.edit_settings(call, |document| {
            let IndexSettings { include, exclude, max_file_kib } = change.applied_to(project)?;
            let list = |patterns: Vec<String>| (!patterns.is_empty()).then(|| Array::from_iter(patterns).into());
            let is_default = max_file_kib == IndexSettings::default().max_file_kib;
            set(document, "include", list(include))?;
            set(document, "exclude", list(exclude))?;
            set(document, "max_file_kib", (!is_default).then(|| (max_file_kib as i64).into()))
        })?;
    }
    project.index_settings()
}

impl ChangeIndexSettings {
    fn applied_to(&self, project: &Project) -> Result<IndexSettings> {
        let mut settings = if self.reset { IndexSettings::default() } else { project.settings()?.section(TABLE)? };
        if let Some(absent) =
            self.remove.iter().find(|it| !settings.include.contains(it) && !settings.exclude.contains(it))
        {
            let message = format!("the index settings have no pattern {absent:?}");
            return Err(Error::new(Code::NotFound, message, "`tacit index settings` lists them."));
        }
        for (list, added) in [(&mut settings.include, &self.include), (&mut settings.exclude, &self.exclude)] {
            list.retain(|pattern| !self.remove.contains(pattern));
            for pattern in added.iter().map(|pattern| pattern.trim().to_owned()) {
                if !pattern.is_empty() && !list.contains(&pattern) {
                    list.push(pattern);
                }
            }
        }
        settings.max_file_kib = self.max_file_kib.unwrap_or(settings.max_file_kib);
        settings.check().map(|()| settings)
    }
}

/// A default is left out of the file. A comment on the line stays.
fn set(document: &mut DocumentMut, key: &str, value: Option<Value>) -> Result<()> {
    let not_a_table =
        || Error::new(Code::Malformed, "`index` in .tacit/config.toml is not a table", "Write it as [index].");
    let table = document.entry(TABLE).or_insert(toml_edit::table()).as_table_like_mut().ok_or_else(not_a_table)?;
    match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
        (Some(mut value), Some(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (Some(value), None) => drop(table.insert(key, Item::Value(value))),
        (None, _) => drop(table.remove(key)),
    }
    Ok(())
}
