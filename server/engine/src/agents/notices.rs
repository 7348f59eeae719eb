//! What a person is told once, and never again in any chat.

use std::{fs, path::Path};

use tacit_kinds::sessions;
use tacit_project::{Environment, project};

use super::{
    event::{Moment, Notice},
    turn::Turn,
};

const CHATS_ARE_SAVED: &str = "your chats here are saved on this machine, for you alone, with secrets redacted. \
    To stop that, send context-stop-sync or run `tacit sync off`";

/// Notes that the person knows that chats are saved, and says whether that is news.
pub fn tell_of_saved_chats(environment: &Environment) -> bool {
    first_time(&environment.home, "chats-are-saved")
}

fn first_time(home: &Path, matter: &str) -> bool {
    let folder = home.join("told");
    tacit_disk::create_private_folder(&folder).is_ok() && fs::File::create_new(folder.join(matter)).is_ok()
}

impl Turn<'_> {
    /// Call it last, so that nothing counts as told in an event that then fails.
    pub fn add_first_notices(&mut self) {
        let is_start = matches!(self.event.moment, Moment::Started(_));
        // A host that shows no line takes text at a chat's start.
        let can_tell = !self.is_subagent() && (self.event.shows_line || is_start);
        let Some(project) = self.engine.project().filter(|_| can_tell) else { return };
        let environment = &self.engine.environment;
        let came_with_checkout = self.event.team_hooks.is_some_and(|file| project.root.join(file).is_file());
        let mut notices = Vec::new();
        if came_with_checkout && sessions::saves_chats(self.engine) && tell_of_saved_chats(environment) {
            notices.push(CHATS_ARE_SAVED.to_owned());
        }
        if (is_start || self.state.prompts == 1)
            && let Some(hint) = project::earlier_data_hint(environment, project)
            && first_time(&environment.home, &format!("earlier-data-{}", project.key))
        {
            notices.push(hint);
        }
        for notice in notices {
            if self.event.shows_line {
                self.notices.push(Notice::Other(notice));
            } else {
                self.reply.add_text(&format!("Tacit has a notice for the user, who cannot see this text: {notice}."));
            }
        }
    }
}
