//! `textDocument/codeAction`: quick fixes, and for editors without cards every action that fits the cursor's place.

use tacit_editor::{Button, Needs, Target};
use tacit_engine::{
    Call, anchors,
    check::{self, Fix},
};
use tacit_model::{Lines, RelPath, Result};
use tacit_text::{clip, one_line, printable};
use tower_lsp_server::ls_types::*;

use super::{
    Project, Route, Server, abilities::Abilities, actions::Draft, commands, diagnostics, documents::Document, position,
};

/// Under `source`, so that editors do not take these for fixes or refactorings.
pub const OURS: CodeActionKind = CodeActionKind::new("source.tacit");
const TITLE_CHARS: usize = 100;

pub async fn answer(server: &Server, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
    let Some(document) = server.document(&params.text_document.uri) else { return Ok(None) };
    let CodeActionParams { range, context: CodeActionContext { diagnostics, only, .. }, .. } = params;
    let wants = |kind: CodeActionKind| {
        only.as_ref().is_none_or(|only| only.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str())))
    };
    let abilities = server.abilities();
    let wants_fixes = wants(CodeActionKind::QUICKFIX) && diagnostics.iter().any(diagnostics::is_ours);
    let wants_ours = wants(OURS) && !abilities.cards;
    if !wants_fixes && !wants_ours {
        return Ok(None);
    }
    let actions = server.run(Route::file(&document.path).quick(), move |project, call| {
        let menu = Menu { project, call, abilities, document: &document, range };
        let place = project.place_of(&document.path).filter(|_| !project.has_page(&document.path));
        let mut actions = place.as_ref().filter(|_| wants_fixes).map_or(Ok(Vec::new()), |place| menu.fixes(place))?;
        let commands = match &place {
            _ if !wants_ours => Vec::new(),
            Some(place) => menu.in_code(place)?,
            None if !project.has_page(&document.path) => Vec::new(),
            None if Draft::is_at(&document.path) => menu.in_draft(),
            None => menu.on_page()?,
        };
        actions.extend(commands.into_iter().map(|command| action(OURS, command)));
        Ok(actions)
    });
    let sendable = |action: CodeAction| match abilities.action_literals {
        true => Some(action.into()),
        false => action.command.map(Into::into),
    };
    Ok(Some(actions.await?.into_iter().filter_map(sendable).collect()))
}

struct Menu<'a> {
    project: &'a Project,
    call: &'a Call,
    abilities: Abilities,
    document: &'a Document,
    range: Range,
}

impl Menu<'_> {
    /// Checked anew, so that an edit fits the text as it is now.
    fn fixes(&self, place: &RelPath) -> Result<Vec<CodeAction>> {
        let mut actions = Vec::new();
        for finding in check::check_file(self.project, self.call, place, &self.document.text)? {
            let diagnostic = diagnostics::diagnostic(&finding, &self.document.text);
            if !self.lines().contains(diagnostic.range.start.line + 1) {
                continue;
            }
            let offered = finding.fixes.iter().filter_map(|fix| match fix {
                Fix::Repair(item, repair) => {
                    Some(action(CodeActionKind::QUICKFIX, self.run("", &tacit_editor::repair_button(item, repair))))
                }
                Fix::Replace { title, with } => {
                    let ranges =
                        Some(diagnostics::name_ranges(&finding, &self.document.text)).filter(|it| !it.is_empty())?;
                    let edits = ranges.into_iter().map(|range| TextEdit::new(range, with.clone())).collect();
                    let edit = Some(WorkspaceEdit::new([(self.document.uri.clone(), edits)].into()));
                    let kind = Some(CodeActionKind::QUICKFIX);
                    Some(CodeAction { title: label(title), kind, edit, is_preferred: Some(true), ..Default::default() })
                }
            });
            actions.extend(offered.map(|action| CodeAction { diagnostics: Some(vec![diagnostic.clone()]), ..action }));
        }
        Ok(actions)
    }

    /// Few, since they share a menu with the language's own. The rest are on the tree's page.
    fn in_code(&self, place: &RelPath) -> Result<Vec<Command>> {
        let (lines, path) = (self.lines(), &self.document.path);
        let target = Target { file: Some(path.clone()), lines: Some(lines), ..Target::default() };
        let needs_code = |button: &&Button| {
            tacit_editor::actions().any(|it| it.id == button.invocation.action && it.needs == Needs::Code)
        };
        // These actions find their symbol in the saved file, so the lines must mean the same there.
        let saved = tacit_disk::read_bounded(path, crate::incoming::MOST_BYTES)
            .map(|bytes| tacit_text::decode(&bytes))
            .unwrap_or_default();
        let is_saved = saved.lines().take(lines.last as usize).eq(self.document.text.lines().take(lines.last as usize));
        let buttons = if is_saved { tacit_editor::ui_actions(self.project, self.call, &target)? } else { Vec::new() };
        let mut commands: Vec<_> = buttons.iter().filter(needs_code).map(|it| self.run("Tacit: ", it)).collect();
        for tie in anchors::tied_to(self.project, self.call, place, &self.document.text)? {
            if self.abilities.show_document && tie.location.lines.is_some_and(|tied| tied.contains(lines.first)) {
                let title = label(&format!("Tacit: Open “{}”", tie.item.title));
                commands.push(commands::show(self.abilities, title, &[&tie.item.address], path));
            }
        }
        commands.push(commands::show(self.abilities, "Tacit: Open Context Tree".to_owned(), &[], path));
        Ok(commands)
    }

    fn in_draft(&self) -> Vec<Command> {
        let command =
            |title: &str, name| commands::command(title.to_owned(), name, vec![self.document.path.to_str().into()]);
        vec![command("Submit", commands::SUBMIT), command("Discard", commands::DISCARD)]
    }

    /// The actions of the item or row under the cursor, else of the page, else those that need nothing.
    fn on_page(&self) -> Result<Vec<Command>> {
        let page = self.project.page_in(self.call, self.document)?.unwrap_or_default();
        let offset = position::offset(&self.document.text, self.range.start);
        let item = page.items.iter().find(|(bytes, _)| bytes.contains(&offset)).map(|(_, target)| target);
        let here = page.buttons.iter().filter(|(bytes, _)| item.is_none() && bytes.contains(&offset));
        let mut buttons: Vec<Button> = here.map(|(_, button)| button.clone()).collect();
        if buttons.is_empty() {
            buttons = tacit_editor::ui_actions(self.project, self.call, item.unwrap_or(&Target::default()))?;
        }
        Ok(buttons.iter().map(|button| self.run("", button)).collect())
    }

    fn run(&self, prefix: &str, button: &Button) -> Command {
        let title = label(&format!("{prefix}{}", button.label));
        commands::run(self.abilities, title, &button.invocation, &self.document.path)
    }

    /// A selection of whole lines ends at the start of the next, which is not part of it.
    fn lines(&self) -> Lines {
        let Range { start, end } = self.range;
        let first = start.line.saturating_add(1);
        Lines { first, last: end.line.saturating_add(u32::from(end.character > 0)).max(first) }
    }
}

fn action(kind: CodeActionKind, command: Command) -> CodeAction {
    CodeAction { title: command.title.clone(), kind: Some(kind), command: Some(command), ..Default::default() }
}

fn label(text: &str) -> String {
    printable(&clip(&one_line(text), TITLE_CHARS)).into_owned()
}
