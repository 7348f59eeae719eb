//! The end of a set-up: gets the project at hand ready, and shows what it already has to tell.

use tacit_engine::{
    adr, catalog,
    findings::{self, Findings},
    indexing, meaning,
    sessions::{self, ImportedChats},
};
use tacit_model::Error;
use tacit_text::counted;

use super::{Shell, output, session, why};

#[derive(Default)]
pub struct Welcome {
    /// None outside a project.
    pub found: Option<Findings>,
    /// The agents' chats in this project that Tacit had not kept.
    pub past_chats: usize,
    pub imported: Option<ImportedChats>,
}

impl Welcome {
    /// The agents are connected by now, so a failure here is only a note. `yes` answers the offer of past chats.
    pub fn prepare(shell: &Shell, yes: bool) -> Self {
        let engine = &shell.engine;
        if engine.project().is_none_or(|project| project.is_only_a_folder()) {
            warm_up(shell);
            return Self::default();
        }
        // Asked first, so that nobody has to wait for a question.
        let is_offered = sessions::saves_chats(engine) && shell.call.viewer.is_person();
        let past_chats = if is_offered { sessions::chats_to_import(engine) } else { 0 };
        let question = format!("Import {} of this project, for you alone?", counted(past_chats, "past chat"));
        let is_wanted =
            past_chats > 0 && (yes || !shell.json && shell.is_interactive() && shell.confirm(&question).is_ok());
        warm_up(shell);
        let imported = is_wanted.then(|| sessions::import_all_chats(engine, &shell.call)).and_then(|imported| {
            let note =
                |cause: &Error| output::note(format!("Chats were not imported: {}. {}", cause.message, cause.hint));
            imported.inspect_err(note).ok()
        });
        let found = findings::findings(engine, &shell.call)
            .inspect_err(|cause| output::note(format!("This project was not read: {}. {}", cause.message, cause.hint)));
        Self { found: found.ok(), past_chats, imported }
    }

    pub fn text(&self) -> String {
        let Some(found) = &self.found else { return String::new() };
        let (decisions, chats) = (counted(found.decisions, "decision"), counted(found.chats, "chat"));
        let commits = counted(found.explained_commits, "explained commit");
        let past = match (&self.imported, self.past_chats) {
            (Some(imported), _) => format!("{}\n", session::report(imported)),
            (None, 0) => String::new(),
            (None, count) => format!("`tacit chat import --all` imports {}.\n", counted(count, "past chat")),
        };
        let example = found
            .why
            .iter()
            .map(|why| format!("\n{}\n{}", output::dim(format!("$ tacit why {}", why.path)), why::block(&why.item)));
        [past, format!("Here Tacit found {decisions}, {commits} and {chats}.\n")].into_iter().chain(example).collect()
    }
}

/// A hook never downloads and has a second, so the model and the records' index are made ready now.
fn warm_up(shell: &Shell) {
    let (engine, call) = (&shell.engine, &shell.call);
    adr::prepare_links(engine, call);
    let ready = catalog::refresh(engine, call).and_then(|()| meaning::fetch_model(engine, call));
    if let Err(cause) = ready.and_then(|()| indexing::embed(engine, call, meaning::all_cores())) {
        output::note(format!("Recall will go by words only: {}. {}", cause.message, cause.hint));
    }
}
