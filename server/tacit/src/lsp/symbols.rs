//! `workspace/symbol`: records by their titles, and the way into the tree.

use tacit_engine::{Call, search::Search};
use tacit_model::{Folder, Result};
use tacit_text::{one_line, printable};
use tower_lsp_server::ls_types::{SymbolInformation, SymbolKind, WorkspaceSymbolParams, WorkspaceSymbolResponse};

use super::{Project, Route, Server, pages::Subject, uri};

const TREE: &str = "Tacit: context tree";
/// They share the list with the code's symbols, and each needs its page written.
const MOST_RECORDS: usize = 15;
/// How many of the newest records are also matched by parts of words.
const NEWEST: usize = 100;

pub async fn answer(server: &Server, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
    let everywhere = server.clone();
    let found = server.run(Route::default().quick(), move |_, call| {
        let mut symbols = Vec::new();
        for project in everywhere.projects() {
            symbols.extend(within(&project, call, &params.query)?);
        }
        Ok(symbols)
    });
    Ok(Some(WorkspaceSymbolResponse::Flat(found.await?)))
}

fn within(project: &Project, call: &Call, query: &str) -> Result<Vec<SymbolInformation>> {
    let search = Search {
        query: query.to_owned(),
        within: Some(Folder::Memories.to_string()),
        limit: Some(MOST_RECORDS),
        ..Search::default()
    };
    let mut items = tacit_engine::search::search(project, call, search)?.items;
    // A search knows only whole words, and the last one is still being typed.
    let newest = Search { within: Some(Folder::Memories.to_string()), limit: Some(NEWEST), ..Search::default() };
    let by_title: Vec<_> = tacit_engine::search::search(project, call, newest)?
        .items
        .into_iter()
        .filter(|item| matches(query, &item.title))
        .collect();
    items.retain(|item| by_title.iter().all(|other| other.address != item.address));
    let records = by_title.into_iter().chain(items).take(MOST_RECORDS);
    let records = records.map(|item| (item.title, SymbolKind::STRING, item.kind, Subject::Item(item.address)));
    let name = project.top.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let tree = matches(query, TREE).then(|| (TREE.to_owned(), SymbolKind::NAMESPACE, name, Subject::Tree));
    let mut symbols = Vec::new();
    for (title, kind, container, subject) in tree.into_iter().chain(records) {
        call.check()?;
        let Some(location) = project.write_page(call, &subject).ok().and_then(|path| uri::location(&path, None)) else {
            continue;
        };
        let name = printable(&one_line(&title)).into_owned();
        #[expect(deprecated, reason = "the field cannot be left out")]
        symbols.push(SymbolInformation {
            name,
            kind,
            tags: None,
            deprecated: None,
            location,
            container_name: Some(container),
        });
    }
    Ok(symbols)
}

fn matches(query: &str, title: &str) -> bool {
    let title = title.to_lowercase();
    query.to_lowercase().split_whitespace().all(|word| title.contains(word))
}
