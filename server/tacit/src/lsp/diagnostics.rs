//! Publishes what `check` finds: for open files on their unsaved text, and for the rest as they are on disk.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    sync::Arc,
};

use tacit_engine::{
    Call,
    check::{self, Finding, Grounds, Severity},
};
use tacit_model::{RelPath, Result};
use tacit_text::printable;
use tower_lsp_server::ls_types::{Diagnostic, DiagnosticSeverity, NumberOrString, Range, Uri};

use super::{Project, Route, Server, documents::Document, locked, pages, position, uri};
use crate::indexer::News;

const SOURCE: &str = "Tacit";

/// What the client has for each file that has any, and under which URI.
pub type Published = HashMap<PathBuf, (Uri, Vec<Diagnostic>)>;

type ByFile = BTreeMap<PathBuf, Vec<Diagnostic>>;

/// What a project's last whole check found, while that still holds.
pub type LastCheck = Option<(Grounds, ByFile)>;

/// What has changed since the closed files were last checked.
#[derive(Default)]
pub struct Unchecked {
    anything: bool,
    /// Each place with its checkout.
    code: Vec<(PathBuf, RelPath)>,
}

impl Unchecked {
    pub fn add(&mut self, news: News<'_>) {
        match news {
            News::Code(root, places) => self.code.extend(places.iter().map(|place| (root.to_owned(), place.clone()))),
            _ => self.anything = true,
        }
    }

    fn spares(&self, project: &Project, grounds: &Grounds) -> bool {
        !self.anything && self.code.iter().all(|(root, place)| *root != project.top || grounds.survive(root, place))
    }
}

impl Server {
    pub async fn check_open_file(&self, document: Document) {
        let (uri, path, version) = (document.uri.clone(), document.path.clone(), document.version);
        let found =
            self.on_code(Some(document).filter(|_| self.switches().diagnostics), |project, call, place, document| {
                let findings = check::check_file(project, call, place, &document.text)?;
                Ok(findings.iter().map(|finding| diagnostic(finding, &document.text)).collect())
            });
        if let Ok(found) = found.await {
            self.publish(path, uri, found, Some(version)).await;
        }
    }

    /// A hint is for someone who is in that code, so a closed file gets only warnings and errors.
    pub async fn check_closed_files(&self) {
        let (mut found, server) = (ByFile::new(), self.clone());
        let unchecked = Arc::new(std::mem::take(&mut *locked(&self.updates.unchecked)));
        let projects = self.blocking(move || server.projects()).await.unwrap_or_default();
        for project in projects.iter().filter(|_| self.switches().diagnostics) {
            let unchecked = unchecked.clone();
            let checked = self.run(Route::file(&project.top), move |it, call| check_project(it, call, &unchecked));
            found.extend(checked.await.unwrap_or_default());
        }
        for path in locked(&self.published).keys() {
            found.entry(path.clone()).or_default();
        }
        for (path, diagnostics) in found {
            // An open file of a checkout has its own check.
            let is_open = self.document_at(&path).is_some() && projects.iter().any(|it| it.place_of(&path).is_some());
            if let Some(uri) = uri::from_path(&path).filter(|_| !is_open) {
                self.publish(path, uri, diagnostics, None).await;
            }
        }
    }

    async fn publish(&self, path: PathBuf, uri: Uri, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        let old = match diagnostics.is_empty() {
            true => locked(&self.published).remove(&path),
            false => locked(&self.published).insert(path, (uri.clone(), diagnostics.clone())),
        };
        let (old_uri, old) = old.unwrap_or_else(|| (uri.clone(), Vec::new()));
        // The editor may reach the file through a link, and so know it by another name than we do.
        if old_uri != uri {
            self.client.publish_diagnostics(old_uri.clone(), Vec::new(), None).await;
        }
        if old_uri != uri || old != diagnostics {
            self.client.publish_diagnostics(uri, diagnostics, version).await;
        }
    }
}

fn check_project(project: &Project, call: &Call, unchecked: &Unchecked) -> Result<ByFile> {
    let mut last = locked(&project.last_check);
    if let Some(still) = last.take().filter(|(grounds, _)| unchecked.spares(project, grounds)) {
        return Ok(last.insert(still).1.clone());
    }
    let (checked, mut found) = (check::check(project, call)?, ByFile::new());
    for finding in &checked.problems {
        // A private record's path is absolute, and so replaces the checkout's.
        let path = uri::real(&project.top.join(&finding.problem.path));
        let text = pages::read(&path).unwrap_or_default();
        found.entry(path).or_default().push(diagnostic(finding, &text));
    }
    *last = Some((checked.grounds, found.clone()));
    crate::memory::shrink(project);
    Ok(found)
}

pub fn diagnostic(finding: &Finding, text: &str) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Hint => DiagnosticSeverity::HINT,
    };
    Diagnostic {
        range: name_ranges(finding, text).first().copied().unwrap_or_else(|| line_range(finding, text)),
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.rule.to_string())),
        source: Some(SOURCE.to_owned()),
        message: printable(&format!(
            "{}. {}",
            finding.problem.message,
            tacit_editor::without_terminal(&finding.problem.hint)
        ))
        .into_owned(),
        ..Default::default()
    }
}

pub fn is_ours(diagnostic: &Diagnostic) -> bool {
    diagnostic.source.as_deref() == Some(SOURCE)
}

/// Where on its line the finding's name stands, and not as part of a longer one. A link may have it twice.
pub fn name_ranges(finding: &Finding, text: &str) -> Vec<Range> {
    let (Some(name), line) = (finding.name.as_deref(), line_range(finding, text)) else { return Vec::new() };
    let start = position::offset(text, line.start);
    let line = &text[start..position::offset(text, line.end)];
    let joins = |c: char| c.is_alphanumeric() || "_/".contains(c);
    // A dot or a dash goes on with a file's name, and not with a symbol's.
    let marks: &[char] = if finding.rule == tacit_engine::check::Rule::MissingPath { &['.', '-'] } else { &[] };
    let stands_alone = |at: &usize| {
        !line[..*at].trim_end_matches(marks).ends_with(joins)
            && !line[at + name.len()..].trim_start_matches(marks).starts_with(joins)
    };
    let places = line.match_indices(name).map(|(at, _)| at).filter(stands_alone);
    places.map(|at| position::range(text, start + at..start + at + name.len())).collect()
}

fn line_range(finding: &Finding, text: &str) -> Range {
    position::line_range(text, finding.problem.line.unwrap_or(1).saturating_sub(1))
}
