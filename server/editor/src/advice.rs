//! Rewords advice that was written for a terminal, for someone who is in an editor.

use crate::perform::action;

/// The start of a command line, and the action that does the same. The longer of two comes first.
const SAME: &[(&str, &str)] = &[
    ("anchor add", "anchor.add"),
    ("anchor confirm", "anchor.confirm"),
    ("anchor move", "anchor.move"),
    ("anchor show", "anchor.diff"),
    ("brief --remove-hook", "brief.remove-hook"),
    ("brief --", "brief.write"),
    ("brief", "brief.show"),
    ("chat commit", "session.commit"),
    ("chat delete", "session.delete"),
    ("chat import --all", "session.import-all"),
    ("chat import", "session.import"),
    ("check", "project.check"),
    ("context add", "context.add"),
    ("context approve", "context.approve"),
    ("context edit", "context.edit"),
    ("export", "data.export"),
    ("import --pull-requests", "history.import"),
    ("import", "library.import"),
    ("inbox", "inbox.open"),
    ("index --rebuild", "index.rebuild"),
    ("index settings", "index.settings"),
    ("index", "index.update"),
    ("learning edit", "lesson.edit"),
    ("learning validate", "lesson.validate"),
    ("library refresh", "library.refresh"),
    ("library share", "library.share"),
    ("migrate", "data.migrate"),
    ("model chat", "model.server"),
    ("model test", "model.test"),
    ("note edit", "memory.edit"),
    ("note history", "memory.history"),
    ("note pin", "memory.pin"),
    ("note restore", "memory.restore"),
    ("note review", "memory.review"),
    ("note trust", "memory.trust"),
    ("note undo", "memory.undo"),
    ("profile use", "profile.use"),
    ("project add", "project.add"),
    ("project link", "project.link"),
    ("project remove", "project.remove"),
    ("proposal apply", "proposal.apply"),
    ("remember", "memory.remember"),
    ("restore", "data.restore"),
    ("sync", "sync.set"),
    ("why", "code.why"),
    ("workspace create", "workspace.create"),
    ("workspace switch", "workspace.switch"),
];

/// Names the action in place of each `tacit` command. A sentence whose command or flag has no action is left out, unless
/// nothing else would be said.
pub fn without_terminal(advice: &str) -> String {
    let kept: String = advice.split_inclusive(". ").filter_map(reworded).collect();
    if kept.is_empty() { advice } else { kept.trim_end() }.to_owned()
}

fn reworded(sentence: &str) -> Option<String> {
    // It quotes someone's title, which stays as it was written.
    if sentence.contains(['“', '”']) {
        return Some(sentence.to_owned());
    }
    let mut said = String::new();
    for (index, part) in sentence.split('`').enumerate() {
        match part.strip_prefix("tacit ") {
            _ if index.is_multiple_of(2) && has_flag(part) => return None,
            _ if index.is_multiple_of(2) => said.push_str(part),
            Some(command) => said.push_str(&format!("“{}”", title_for(command)?)),
            None if part.starts_with("--") => return None,
            None => said.push_str(&format!("`{part}`")),
        }
    }
    Some(said)
}

fn has_flag(text: &str) -> bool {
    text.split(" --").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()))
}

fn title_for(command: &str) -> Option<&'static str> {
    let command = command.replacen("memory ", "note ", 1).replacen("session ", "chat ", 1);
    let (_, id) = SAME.iter().find(|(start, _)| command.starts_with(start))?;
    Some(action(id).ok()?.title)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_becomes_its_action_or_goes() {
        for (advice, expected) in [
            ("Run `tacit index --rebuild`, then `git fsck`.", "Run “Rebuild the Index”, then `git fsck`."),
            ("`tacit memory history ID` lists them.", "“Show History” lists them."),
            ("It is kept. Add --overwrite to take the export's.", "It is kept."),
            ("`tacit list recall` shows the turns. To hold it back, mute it.", "To hold it back, mute it."),
            ("“Never push --force”: Pinned. Run `tacit inbox`.", "“Never push --force”: Pinned. Run “Open Inbox”."),
            ("Set one. For Ollama, add `--model NAME`.", "Set one."),
            ("Run `tacit doctor`.", "Run `tacit doctor`."),
        ] {
            assert_eq!(without_terminal(advice), expected);
        }
        assert!(SAME.iter().all(|(_, id)| action(id).is_ok()));
    }
}
