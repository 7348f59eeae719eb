//! Runs the engine's actions for editors that have only standard LSP.

mod ask;
mod draft;

use std::path::{Path, PathBuf};

pub use draft::Draft;
use tacit_editor::{Control, Input, Invocation, Link, Outcome, Target};
use tacit_model::{Code, Error, OrLog, Result};
use tower_lsp_server::ls_types::{
    Location, MessageType, Position, Range, ShowDocumentParams, TextEdit, Uri, WorkspaceEdit,
};

use super::{
    Project, Route, Server,
    pages::{self, Subject},
    uri,
};

/// How a draft came to be submitted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Submit {
    /// An editor may save unasked, so this alone runs nothing where we can ask.
    Saved,
    Chosen,
}

impl Server {
    /// Asks what is missing, runs the action and shows what came of it. It ends early at a draft, which resumes it.
    pub async fn pursue(&self, route: &Route, invocation: Invocation) -> Result<()> {
        let mut next = Some(invocation);
        while let Some(invocation) = next.take() {
            let form =
                self.run(route.clone(), move |engine, call| tacit_editor::ui_form(engine, call, &invocation)).await?;
            if !form.inputs.iter().all(|input| self.can_ask(input)) {
                // Once there is a draft, choices are quicker to mark in it than to click through. Consent comes last.
                let is_left = |input: &Input| matches!(input.control, Control::Confirm { .. }) && self.can_ask(input);
                let typed: Vec<&Input> = form.inputs.iter().filter(|input| !is_left(input)).collect();
                let target = form.invocation.target.clone();
                let (mut draft, text) = Draft::new(&form.title, form.invocation, &typed);
                let keep = move |project: &Project, _: &_| {
                    draft.code = tacit_editor::code_at(project, &target);
                    draft.keep(project.ready_drafts()?)
                };
                let path = self.run(route.clone(), keep).await?;
                return self.show_new(&path, &text).await;
            }
            let Some(invocation) = self.answered(form.invocation, &form.inputs).await else { break };
            next = self.present(route, self.perform(route, invocation).await?).await?;
        }
        Ok(())
    }

    /// The draft stays until its action has run, so a refusal loses nothing.
    pub async fn submit(&self, path: PathBuf, how: Submit) -> Result<()> {
        let (route, file, text) = (Route::file(&path), path.clone(), self.draft_text(&path).await?);
        let typed = text.clone();
        let (invocation, mut form) = self
            .run(route.clone(), move |project, call| {
                let draft = Draft::at(&file)?;
                let invocation =
                    tacit_editor::following_code(project, draft.answered(&typed, &project.top)?, draft.code.as_deref());
                tacit_editor::ui_form(project, call, &invocation).map(|form| (invocation, form))
            })
            .await?;
        form.inputs.retain(|input| !invocation.values.0.contains_key(&input.name));
        if how == Submit::Saved && form.inputs.is_empty() && self.abilities().questions {
            match self.choose(&form.title, &["Submit", "Keep editing", "Discard"]).await {
                Some(0) => {}
                Some(2) => return Draft::remove(&path),
                _ => return Ok(()),
            }
        }
        let Some(invocation) = self.answered(invocation, &form.inputs).await else { return Ok(()) };
        // Two saves ask twice, and the draft is gone for the second answer.
        if self.draft_text(&path).await? != text {
            // They typed on while the question was open.
            return Box::pin(self.submit(path, Submit::Chosen)).await;
        }
        let outcome = match self.perform(&route, invocation.clone()).await {
            // Where we cannot ask, the next save might be the editor's own, and must not overwrite anything.
            Err(conflict) if conflict.code == Code::Conflict && self.abilities().questions => {
                let now = Invocation { target: Target { revision: None, ..invocation.target }, ..invocation };
                let catch_up = move |project: &Project, call: &_| {
                    Draft::catch_up(&path, tacit_editor::ui_form(project, call, &now)?.invocation.target.revision)
                };
                return self.run(route, catch_up).await.and(Err(conflict));
            }
            outcome => outcome?,
        };
        // An action that forgets has emptied the folder itself, and what was typed during a long one stays.
        if self.draft_text(&path).await.is_ok_and(|now| now == text) {
            Draft::remove(&path).or_log("remove a submitted draft");
        }
        match self.present(&route, outcome).await? {
            Some(next) => self.pursue(&route, next).await,
            None => Ok(()),
        }
    }

    async fn draft_text(&self, path: &Path) -> Result<String> {
        let (open, file) = (self.document_at(path), path.to_owned());
        self.blocking(move || {
            Draft::at(&file)?;
            open.map_or_else(|| pages::read(&file), |document| Ok(document.text.to_string()))
        })
        .await?
    }

    pub async fn show_page(&self, route: &Route, subject: Subject) -> Result<()> {
        if self.abilities().show_document {
            let path = self.run(route.clone(), move |project, call| project.write_page(call, &subject)).await?;
            return self.show_file(&path, None).await;
        }
        let copy = move |project: &Project, call: &_| project.keep_once("page", project.render(call, &subject)?);
        let (path, text) = self.run(route.clone(), copy).await?;
        self.show_new(&path, &text).await
    }

    async fn answered(&self, mut invocation: Invocation, inputs: &[Input]) -> Option<Invocation> {
        for input in inputs {
            invocation = invocation.with(&input.name, self.ask(input).await?);
        }
        Some(invocation)
    }

    async fn perform(&self, route: &Route, invocation: Invocation) -> Result<Outcome> {
        let outcome = self.run(route.clone().with_progress(None), move |engine, call| {
            tacit_editor::ui_run(engine, call, &invocation)
        });
        let outcome = outcome.await;
        self.changed();
        outcome
    }

    /// Gives the action to run next, if there is one.
    async fn present(&self, route: &Route, outcome: Outcome) -> Result<Option<Invocation>> {
        let Outcome { message, important, buttons, open, report, next } = outcome;
        if let Some(card) = report {
            let keep = move |project: &Project, _: &_| project.keep_once(&card.title, pages::Page::card(&card, None));
            let (path, text) = self.run(route.clone(), keep).await?;
            self.show_new(&path, &text).await?;
        }
        match open {
            // Without `showDocument` a page opens as an unsaved copy: not worth it beside a message.
            Some(Link::Item { address }) if self.abilities().show_document || message.is_empty() => {
                self.show_page(route, Subject::Item(address)).await?;
            }
            Some(Link::File { path, line }) => self.show_file(&path, line).await?,
            Some(Link::Web { url }) => {
                match pages::web(&url).and_then(|url| uri::strict(url.as_str()).parse::<Uri>().ok()) {
                    Some(uri) if self.shows(uri.clone(), None).await => {}
                    _ => self.tell(&url).await,
                }
            }
            _ => {}
        }
        if !buttons.is_empty() && next.is_none() && self.abilities().questions {
            let labels: Vec<&str> = buttons.iter().map(|button| button.label.as_str()).chain(["Close"]).collect();
            let chosen = self.choose(&message, &labels).await;
            return Ok(chosen.and_then(|chosen| buttons.into_iter().nth(chosen)).map(|button| button.invocation));
        }
        match (message.is_empty(), important) {
            (true, _) => {}
            (false, true) => self.say(MessageType::WARNING, &message).await,
            (false, false) => self.tell(&message).await,
        }
        Ok(next)
    }

    /// Opens a file that does not exist yet. An edit is the only way to make some editors open anything.
    async fn show_new(&self, path: &Path, text: &str) -> Result<()> {
        let abilities = self.abilities();
        if !abilities.show_document && abilities.apply_edit {
            tacit_disk::write_atomic(path, b"")?;
            let edit = TextEdit::new(Range::default(), text.to_owned());
            let edit = WorkspaceEdit::new([(located(path, None)?.uri, vec![edit])].into());
            if self.client.apply_edit(edit).await.is_ok_and(|answer| answer.applied) {
                return Ok(());
            }
        }
        tacit_disk::write_atomic(path, text.as_bytes())?;
        // A draft's first answer goes under its opening line, a blank one and the first question.
        self.show_file(path, Draft::is_at(path).then_some(4)).await
    }

    async fn show_file(&self, path: &Path, line: Option<u32>) -> Result<()> {
        let Location { uri, range } = located(path, line)?;
        if !self.shows(uri, Some(range.start)).await {
            self.tell(&format!("Open {}", path.display())).await;
        }
        Ok(())
    }

    /// Without a position, in the browser.
    async fn shows(&self, uri: Uri, at: Option<Position>) -> bool {
        let selection = at.map(|at| Range::new(at, at));
        let params = ShowDocumentParams { uri, external: Some(at.is_none()), take_focus: Some(true), selection };
        self.abilities().show_document && self.client.show_document(params).await.unwrap_or(false)
    }
}

fn located(path: &Path, line: Option<u32>) -> Result<Location> {
    uri::location(path, line).ok_or_else(|| {
        Error::new(Code::Invalid, format!("{} is not an absolute path", path.display()), "Open the file yourself.")
    })
}
