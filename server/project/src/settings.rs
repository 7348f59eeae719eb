//! The user's settings with their profile applied, and a project's, which are untrusted.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tacit_codemap::IndexSettings;
use tacit_model::{Code, Error, Result};
use tacit_store::{FORMAT, Shelf};
use toml_edit::DocumentMut;

use crate::{Call, Project, Workdir, stamped::Stamped};

pub const FILE: &str = "config.toml";

const MOST_BYTES: u64 = 256 * 1024;

/// An error quotes the line that is wrong, which may be all of the file.
const QUOTED_BYTES: usize = 200;

/// One settings file. Each feature reads its own table into its own type.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub path: PathBuf,
    pub tables: Map<String, Value>,
}

impl Settings {
    /// A missing file has every default.
    pub fn read(path: &Path) -> Result<Self> {
        let tables = toml_edit::de::from_str(&text_of(path)?).map_err(|cause| malformed(path, &cause))?;
        Ok(Self { path: path.to_owned(), tables })
    }

    /// The table or value `name`, or its default.
    pub fn section<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let read =
            |value| T::deserialize(value).map_err(|cause| malformed(&self.path, &format!("in `{name}`: {cause}")));
        self.tables.get(name).map_or_else(|| Ok(T::default()), read)
    }

    /// Whether the file sets a key, if only to its default.
    pub fn states(&self, table: &str, key: &str) -> bool {
        self.tables.get(table).is_some_and(|table| table.get(key).is_some())
    }

    pub fn profiles(&self) -> Vec<String> {
        self.tables.get("profiles").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned().collect()
    }

    /// The active profile's name.
    pub fn profile(&self) -> Option<&str> {
        self.tables.get("profile")?.as_str()
    }

    /// Each table of `[profiles.<name>]` takes the place of the top table with its name.
    fn with_profile(mut self, chosen: Option<&str>) -> Result<Self> {
        let Some(name) = chosen.or(self.profile()).map(str::to_owned) else { return Ok(self) };
        let Some(Value::Object(profile)) =
            self.tables.get("profiles").and_then(|profiles| profiles.get(&name)).cloned()
        else {
            let hint = format!("Add [profiles.{name}] to {}, or choose another.", self.path.display());
            return Err(Error::new(Code::NotFound, format!("there is no profile {name:?}"), hint));
        };
        self.tables.extend(profile);
        self.tables.insert("profile".to_owned(), Value::String(name));
        Ok(self)
    }

    /// Refuses to change data that a later Tacit laid out.
    pub fn require_known_format(&self) -> Result<()> {
        match self.section::<Option<u32>>("format")? {
            Some(format) if format > FORMAT => Err(newer_format(&self.path.display().to_string())),
            _ => Ok(()),
        }
    }
}

pub fn newer_format(what: &str) -> Error {
    Error::new(
        Code::ReadOnly,
        format!("{what} is in a newer format than this Tacit writes"),
        "Upgrade Tacit to change it.",
    )
}

fn text_of(path: &Path) -> Result<String> {
    if path.is_file() {
        Ok(tacit_text::decode(&tacit_disk::read_bounded(path, MOST_BYTES)?))
    } else {
        Ok(String::new())
    }
}

pub fn malformed(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    let cause = tacit_text::secrets::redact(cause.to_string().trim_end()).into_owned();
    let cause =
        cause.lines().map(|line| &line[..line.floor_char_boundary(QUOTED_BYTES)]).collect::<Vec<_>>().join("\n");
    Error::new(Code::Malformed, format!("{} cannot be read: {cause}", path.display()), "Correct that file.")
}

/// Changes a shelf's `config.toml`, keeping its comments and layout.
fn edit(shelf: &Shelf, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
    let file = shelf.own(FILE)?;
    let writer = shelf.writer()?;
    let path = tacit_disk::confined(shelf.base(), &file)?;
    Settings::read(&path)?.require_known_format()?;
    let mut document: DocumentMut = text_of(&path)?.parse().map_err(|cause| malformed(&path, &cause))?;
    document.entry("format").or_insert(toml_edit::value(i64::from(FORMAT)));
    change(&mut document)?;
    writer.put(&file, document.to_string().as_bytes())
}

impl Workdir {
    /// `TACIT_HOME/config.toml` as it is now.
    pub fn settings(&self) -> Result<Settings> {
        let path = self.environment.home.join(FILE);
        self.settings.get(&path, || Settings::read(&path)?.with_profile(self.environment.profile.as_deref()))
    }
}

/// For changes that must stay possible while the settings cannot be read, such as turning the sync off.
pub fn refuse_newer_home(workdir: &Workdir) -> Result<()> {
    workdir.settings().iter().try_for_each(Settings::require_known_format)
}

pub fn edit_settings(
    workdir: &Workdir,
    call: &Call,
    change: impl FnOnce(&mut DocumentMut) -> Result<()>,
) -> Result<()> {
    call.require_person("change settings")?;
    edit(&Shelf::new(workdir.environment.home.clone(), Default::default()), change)
}

impl Project {
    /// `.tacit/config.toml`. It came with the checkout: never take an endpoint, a command or a key from it.
    pub fn settings(&self) -> Result<Settings> {
        let shelf = self.shelf();
        let path = tacit_disk::confined(shelf.base(), &shelf.own(FILE)?)?;
        self.tracker.slots.get(Stamped::<Settings>::default).get(&path, || Settings::read(&path))
    }

    pub fn edit_settings(&self, call: &Call, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
        call.require_person("change a project's settings")?;
        edit(&self.shelf(), change)
    }
}

pub const TABLE: &str = "index";

impl Project {
    /// An error while they cannot be read: the defaults would index what the project meant to keep out.
    pub fn index_settings(&self) -> Result<IndexSettings> {
        let settings: IndexSettings = self.settings()?.section(TABLE)?;
        let in_file =
            |cause: Error| Error::new(Code::Malformed, format!("in .tacit/config.toml, {}", cause.message), cause.hint);
        settings.check().map_err(in_file).map(|()| settings)
    }
}
