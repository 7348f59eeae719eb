//! Tells a person why a record that they asked for is not served, where an agent only hears that nothing is there.

use std::path::Path;

use tacit_model::{Code, Error, Id, Problem, RelPath, Result};
use tacit_project::Call;

use super::{Catalog, store::Store};

/// Why a file of this project or of Shared that `reference` names is withheld, if there is one.
pub fn withheld(catalog: &Catalog, call: &Call, reference: &str) -> Option<Error> {
    let address = catalog.address(reference).ok().filter(|_| call.viewer.is_person())?;
    let name = address.place.name().trim_end_matches(".md");
    let is_bare = address.place.parts().count() == 1;
    let id = name.rsplit_once('~').map(|(_, id)| id).or(is_bare.then_some(name)).and_then(|id| id.parse().ok());
    let mut stores =
        catalog.own_stores().into_iter().filter(|store| store.root == address.at(RelPath::default()) || is_bare);
    let (message, hint) = stores.find_map(|store| {
        let (problems, twins) = catalog.ask(call, &store, |index| Ok((index.problems()?, index.twins()?))).ok()?;
        let twins = twins.iter().filter(|twin| Some(&twin.entry.id) == id.as_ref());
        let twins: Vec<&str> = twins.map(|twin| twin.file.as_str()).collect();
        if !twins.is_empty() {
            let message = format!("{} have the same id", twins.join(" and "));
            return Some((message, "Delete the copy, or give it another id.".to_owned()));
        }
        let problem = problems.into_iter().find(|problem| is_about(&store, problem, &address.place, id.as_ref()))?;
        let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        Some((format!("{}{line}: {}", problem.path, problem.message), problem.hint))
    })?;
    Some(Error::new(Code::NotFound, format!("{reference} is withheld: {message}"), hint))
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

/// Files that are withheld or were read only in part. An agent hears only of those in the checkout.
pub fn file_problems(catalog: &Catalog, call: &Call) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    let stores = if call.viewer.is_person() {
        catalog.own_stores()
    } else {
        catalog.project().map(|_| catalog.own.team.clone()).into_iter().collect()
    };
    for store in stores {
        problems.extend(catalog.ask(call, &store, |index| index.problems())?);
        for twin in catalog.ask(call, &store, |index| index.twins())? {
            let message = format!("shares its id {} with another file, so both are withheld", twin.entry.id);
            problems.push(store.problem(&twin.file, None, &message, "Delete the copy, or take out its `id` line."));
        }
    }
    if let Some(Err(cause)) =
        catalog.project().map(|project| project.settings()?.section::<tacit_model::Disclosure>("disclose"))
    {
        problems.push(catalog.own.team.problem(
            &catalog.own.team.shelf.own("config.toml")?,
            None,
            &cause.message,
            &cause.hint,
        ));
    }
    problems.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(problems)
}
