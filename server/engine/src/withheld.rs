//! Tells a person why a record that they asked for is not served, where an agent only hears that nothing is there.

use std::path::Path;

use tacit_model::{Code, Error, Id, Problem, RelPath};

use crate::{Call, Engine, store::Store};

impl Engine {
    /// Why a file of this project or of Shared that `reference` names is withheld, if there is one.
    pub(crate) fn withheld(&self, call: &Call, reference: &str) -> Option<Error> {
        let address = self.address(reference).ok().filter(|_| call.viewer.is_person())?;
        let name = address.place.name().trim_end_matches(".md");
        let is_bare = address.place.parts().count() == 1;
        let id = name.rsplit_once('~').map(|(_, id)| id).or(is_bare.then_some(name)).and_then(|id| id.parse().ok());
        let mut stores =
            self.own_stores().into_iter().filter(|store| store.root == address.at(RelPath::default()) || is_bare);
        let (message, hint) = stores.find_map(|store| {
            let (problems, twins) = self.ask(call, &store, |index| Ok((index.problems()?, index.twins()?))).ok()?;
            let twins = twins.iter().filter(|twin| Some(&twin.entry.id) == id.as_ref());
            let twins: Vec<&str> = twins.map(|twin| twin.file.as_str()).collect();
            if !twins.is_empty() {
                let message = format!("{} have the same id", twins.join(" and "));
                return Some((message, "Delete the copy, or give it another id.".to_owned()));
            }
            let problem =
                problems.into_iter().find(|problem| is_about(&store, problem, &address.place, id.as_ref()))?;
            let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
            Some((format!("{}{line}: {}", problem.path, problem.message), problem.hint))
        })?;
        Some(Error::new(Code::NotFound, format!("{reference} is withheld: {message}"), hint))
    }
}

/// The file cannot be parsed, so it is known by its name or by the line that states its id.
fn is_about(store: &Store, problem: &Problem, place: &RelPath, id: Option<&Id>) -> bool {
    let file = RelPath::below(store.shelf.base(), Path::new(&problem.path)).or_else(|| problem.path.parse().ok());
    let Some(file) = file else { return false };
    let has_id = |id: &Id| {
        let states_it = |line: &str| line.strip_prefix("id:").is_some_and(|rest| rest.trim() == id.as_str());
        file.stem().ends_with(&format!("~{id}"))
            || Id::derived(file.as_str()) == *id
            || store.shelf.text(&file).is_ok_and(|text| text.lines().any(states_it))
    };
    store.shelf.inner(&file).as_str().strip_suffix(".md") == Some(place.as_str()) || id.is_some_and(has_id)
}
