//! The end of a set-up: gets the project at hand ready, and shows what it already has to tell.

use tacit_engine::{
    adr, catalog,
    findings::{self, Findings},
    indexing, meaning,
};
use tacit_text::counted;

use super::{Shell, output, why};

#[derive(Default)]
pub struct Welcome {
    /// None outside a project.
    pub found: Option<Findings>,
}

impl Welcome {
    /// The agents are connected by now, so a failure here is only a note.
    pub fn prepare(shell: &Shell) -> Self {
        warm_up(shell);
        if shell.engine.project().is_none_or(|project| project.is_only_a_folder()) {
            return Self::default();
        }
        let found = findings::findings(&shell.engine, &shell.call)
            .inspect_err(|cause| output::note(format!("This project was not read: {}. {}", cause.message, cause.hint)));
        Self { found: found.ok() }
    }

    pub fn text(&self) -> String {
        let Some(found) = &self.found else { return String::new() };
        let (decisions, chats) = (counted(found.decisions, "decision"), counted(found.chats, "chat"));
        let commits = counted(found.explained_commits, "explained commit");
        let example = found
            .why
            .iter()
            .map(|why| format!("\n{}\n{}", output::dim(format!("$ tacit why {}", why.path)), why::block(&why.item)));
        [format!("Here Tacit found {decisions}, {commits} and {chats}.\n")].into_iter().chain(example).collect()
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
