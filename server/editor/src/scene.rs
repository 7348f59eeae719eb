//! What an action or a part of a card has to work with.

use std::path::PathBuf;

use tacit_engine::{Call, Engine, tree::Document};
use tacit_model::{Error, Item, Lines, RelPath, Result, Revision};

use crate::{Invocation, Target};

pub struct Scene<'a> {
    /// Its own project is the target's, also when the editor has another one open.
    pub engine: &'a Engine,
    pub call: &'a Call,
    pub target: &'a Target,
    pub(super) document: Option<&'a Document>,
}

impl Scene<'_> {
    /// The item or folder in focus, if the action applies to it.
    pub fn focus(&self) -> Option<&Item> {
        self.document.map(|document| &document.item)
    }

    pub fn document(&self) -> Result<&Document> {
        self.document.ok_or_else(|| Error::invalid("this needs an item", "Open its card, and run this from there."))
    }

    pub fn item(&self) -> Result<&Item> {
        Ok(&self.document()?.item)
    }

    /// The item's address, as the engine's requests take it.
    pub fn reference(&self) -> Result<String> {
        Ok(self.item()?.address.to_string())
    }

    /// The revision that the person saw. Give it to every write.
    pub fn revision(&self) -> Option<Revision> {
        self.target.revision.clone().or_else(|| Some(self.focus()?.revision.clone()))
    }

    /// Another action on the same item, for a button or a next step.
    pub fn invocation(&self, action: &str) -> Invocation {
        Invocation::new(action, Target { revision: self.revision(), seen: None, ..self.target.clone() })
    }

    /// The file and lines of an action on code.
    pub fn code(&self) -> Result<(RelPath, Lines)> {
        let project = self.engine.require_project()?;
        let path = self.target.file.as_deref().and_then(|file| project.relative(file));
        path.zip(self.target.lines)
            .ok_or_else(|| Error::invalid("this needs a place in the code", "Put the cursor in a file of the project."))
    }

    /// A path of the checkout as a link needs it, unless it is gone or leads out of the checkout.
    pub fn file(&self, path: &RelPath) -> Option<PathBuf> {
        tacit_disk::confined(&self.engine.project()?.root, path).ok().filter(|file| file.exists())
    }
}

/// Runs `work` with the engine of the project that `target` lies in.
pub(crate) fn in_project_of<T>(
    engine: &Engine,
    call: &Call,
    target: &Target,
    work: impl FnOnce(&Engine) -> Result<T>,
) -> Result<T> {
    let view = engine.view(call, tacit_model::Purpose::Open)?;
    let site = target.address.as_ref().and_then(|address| engine.site(&view, address));
    let other = site.as_ref().filter(|site| site.root != *engine.root()).and_then(|site| site.project.as_ref());
    match other.filter(|project| project.root.is_dir()) {
        Some(project) => work(&Engine::open(engine.environment.clone(), &project.root)?),
        None => work(engine),
    }
}
