//! The folder that Tacit was opened in, and who works there.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use jiff::Timestamp;
use tacit_disk::Git;
use tacit_model::{Actor, Address, Error, OrLog, RelPath, Result, Root, Signature, Viewer};

use crate::{
    Call, Environment, Project, mode::Setting, project::Look, settings::Settings, stamped::Stamped, workspace,
};

/// A folder that Tacit was opened in: its machine, its project and its settings. It holds no knowledge.
pub struct Workdir {
    pub environment: Environment,
    /// Typed paths start here.
    pub folder: PathBuf,
    pub project: Option<Project>,
    pub root: Address,
    /// The project's folder in `TACIT_HOME`, else that of Chats.
    pub private: PathBuf,
    pub(crate) settings: Stamped<Settings>,
    pub(crate) mode: Stamped<Setting>,
    person: OnceLock<String>,
}

impl Workdir {
    pub fn open(environment: Environment, folder: &Path) -> Result<Self> {
        let folder = tacit_disk::canonical(folder)?;
        // Reads go on without them, and a write says what failed.
        for private in [&environment.home, &environment.cache] {
            tacit_disk::create_private_folder(private).or_log("make the home or the cache");
        }
        let project = Project::around(&environment, &folder);
        let (workspace, root, private) = match &project {
            Some(project) => {
                let member = workspace::membership(&environment, project);
                project.note_sighting(&environment, Look::Quick);
                (member.workspace, Root::Project(member.alias), project.private.clone())
            }
            None => {
                let name = workspace::current(&environment);
                let chats = workspace::site_folder(&environment, &name, &Root::Chats);
                (name, Root::Chats, chats)
            }
        };
        let root = Address::new(&workspace, root, RelPath::default());
        Ok(Self {
            environment,
            folder,
            project,
            root,
            private,
            settings: Stamped::default(),
            mode: Stamped::default(),
            person: OnceLock::new(),
        })
    }
}

impl Workdir {
    /// Records what a new clone is known by, where opening had no time to. For callers without a deadline.
    pub fn note_checkout(&self) {
        self.project().inspect(|project| project.note_sighting(&self.environment, Look::Thorough));
    }

    /// None outside any project.
    pub fn project(&self) -> Option<&Project> {
        self.project.as_ref()
    }

    /// The address of the current project, or of Chats.
    pub fn root(&self) -> &Address {
        &self.root
    }

    pub fn require_project(&self) -> Result<&Project> {
        self.project().ok_or_else(|| {
            Error::invalid(
                "this needs a project",
                "Run it in a checkout, or name one with -C. The home folder is never one.",
            )
        })
    }

    /// A full address, or a path relative to the current project such as `memories/facts`.
    pub fn address(&self, text: &str) -> Result<Address> {
        if text.trim_start().starts_with("tacit:") { text.parse() } else { Ok(self.root().at(text.trim().parse()?)) }
    }

    /// Who is calling, and now.
    pub fn signature(&self, call: &Call) -> Signature {
        let by = match &call.viewer {
            Viewer::Agent { name } => Actor::Agent(name.clone()),
            Viewer::Person => Actor::Person(self.person.get_or_init(|| self.person_name()).clone()),
        };
        Signature { by, at: Timestamp::from_second(Timestamp::now().as_second()).ok() }
    }

    fn person_name(&self) -> String {
        let chosen = self.settings().and_then(|settings| settings.section::<Option<String>>("name")).ok().flatten();
        let chosen = chosen.filter(|name| !name.trim().is_empty());
        let login =
            || ["USER", "USERNAME"].into_iter().find_map(|name| self.environment.variable(name)).map(str::to_owned);
        tacit_text::one_line(
            &chosen.or_else(|| Git::user_name(&self.folder)).or_else(login).unwrap_or_else(|| "unnamed".to_owned()),
        )
    }
}
