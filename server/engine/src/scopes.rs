//! The scopes that a project or chat has, and opening a private one.

use std::{collections::BTreeMap, fs};

use serde::{Deserialize, Serialize};
use tacit_kinds::{
    fields::TITLE_CHARS,
    memory::{self, Memories, Remember},
};
use tacit_knowledge::{
    Catalog,
    records::{self, refuse_mistaken_scope, scope_of},
};
use tacit_model::{Error, Folder, Item, Origin, Purpose, Result, Scope, Source, Standing, State, View};
use tacit_project::Call;
use tacit_recall::search::{self, Search};

#[derive(Clone, Debug, Serialize)]
pub struct ScopeCount {
    pub scope: Scope,
    pub memories: usize,
    /// How many memories have each tag.
    pub tags: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Isolate {
    pub scope: Scope,
    /// A scope to copy memories from.
    pub seed_from: Option<Scope>,
    /// Which ones: the best matches, or the newest if it is blank.
    pub query: String,
    pub limit: Option<usize>,
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Isolated {
    pub scope: Scope,
    /// The copies.
    pub items: Vec<Item>,
}

/// Each scope that the viewer may be shown.
pub fn scopes(catalog: &Catalog, call: &Call) -> Result<Vec<ScopeCount>> {
    let private = &catalog.own.private;
    let mut scopes = std::collections::BTreeSet::from([Scope::Main, Scope::Personal, Scope::Shared]);
    scopes.extend(Memories::folders(private).iter().map(|folder| scope_of(private, folder)));
    let mut counts = Vec::new();
    for scope in scopes {
        let view = View { scope: scope.clone(), ..catalog.view(call, Purpose::List)? };
        let standing =
            Standing { folder: Folder::Memories, scope: scope.clone(), state: State::Live, recallable: true };
        if !view.sees(Origin::Own, &standing) {
            continue;
        }
        let wanted = |found: &Standing| found.folder == Folder::Memories && found.scope == scope;
        let entries = catalog.entries_where(call, &view, &catalog.own_stores(), wanted)?;
        let mut tags = BTreeMap::new();
        entries
            .iter()
            .flat_map(|located| &located.entry.tags)
            .for_each(|tag| *tags.entry(tag.clone()).or_default() += 1);
        counts.push(ScopeCount { scope, memories: entries.len(), tags });
    }
    Ok(counts)
}

/// Opens a private scope, which is read only when it is named.
pub fn isolate(catalog: &Catalog, call: &Call, request: Isolate) -> Result<Isolated> {
    if !matches!(request.scope, Scope::Named(_)) {
        return Err(Error::invalid(
            format!("{} is a built-in scope", request.scope),
            "Choose a name of your own, such as `spike`.",
        ));
    }
    match &request.seed_from {
        Some(from) => refuse_mistaken_scope(&catalog.own.private, from)?,
        None if request.query.trim().is_empty() && request.tags.is_empty() => {}
        None => {
            let hint = "Name the scope to copy from, or leave them out.";
            return Err(Error::invalid("a query and tags only choose what is copied", hint));
        }
    }
    let (store, scope) = records::store_for(catalog, call, None, request.scope)?;
    records::permit_write(catalog, call, &store, &scope)?;
    let folder = store.shelf.own(&format!("scopes/{scope}/memories"))?.under(store.shelf.base());
    fs::create_dir_all(&folder).map_err(|cause| Error::io("create", &folder, &cause))?;
    let Some(from) = request.seed_from else { return Ok(Isolated { scope, items: Vec::new() }) };
    let within = Some(Folder::Memories.to_string());
    let search = Search {
        query: request.query,
        within,
        limit: request.limit,
        scope: from,
        tags: request.tags,
        ..Search::default()
    };
    let copy = |found: Item| {
        let original = catalog.locate(call, &found.address.to_string())?.entry;
        let copy = Remember {
            text: original.text,
            kind: original.kind.parse().ok(),
            title: Some(tacit_text::clip(&original.title, TITLE_CHARS)),
            tags: original.tags,
            scope: scope.clone(),
            sources: vec![Source { resource: original.id.to_string(), ..Source::default() }],
            draft: original.standing.state != State::Live,
            ..Remember::default()
        };
        Ok(memory::remember_as(catalog, call, copy, catalog.signature(call))?.item)
    };
    Ok(Isolated {
        items: search::search(catalog, call, search)?.items.into_iter().map(copy).collect::<Result<_>>()?,
        scope,
    })
}
