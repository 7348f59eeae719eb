//! Tells the person things and asks them to choose, with LSP's two kinds of message.

use tacit_editor::{Choice, Control, Input, Value, without_terminal};
use tacit_model::Error;
use tacit_text::{markdown_text, one_line, printable};
use tower_lsp_server::ls_types::{MessageActionItem, MessageType};

use crate::lsp::Server;

/// More buttons than this do not fit a message; they become boxes in a draft.
const MOST_BUTTONS: usize = 10;
const NO_ANSWER: &str = "(none)";

impl Server {
    pub async fn tell(&self, message: &str) {
        self.say(MessageType::INFO, message).await;
    }

    pub async fn complain(&self, error: &Error) {
        self.say(MessageType::ERROR, &format!("Tacit: {error}. {}", without_terminal(&error.hint))).await;
    }

    pub async fn say(&self, kind: MessageType, message: &str) {
        self.client.show_message(kind, inert(message)).await;
    }

    /// Which of `labels` was chosen, if the question was not dismissed.
    pub(super) async fn choose(&self, question: &str, labels: &[&str]) -> Option<usize> {
        let button = |label: &&str| MessageActionItem { title: (*label).to_owned(), properties: Default::default() };
        let buttons = labels.iter().map(button).collect();
        let chosen =
            self.client.show_message_request(MessageType::INFO, inert(question), Some(buttons)).await.ok()??;
        labels.iter().position(|label| *label == chosen.title)
    }

    pub(super) fn can_ask(&self, input: &Input) -> bool {
        self.abilities().questions
            && match &input.control {
                Control::Confirm { .. } => true,
                Control::Choice { options, many } => !many && options.len() <= MOST_BUTTONS,
                Control::Text | Control::LongText { .. } | Control::File { .. } => false,
            }
    }

    /// For an input that `can_ask` accepts. Nothing if the person backs out.
    pub(super) async fn ask(&self, input: &Input) -> Option<Value> {
        let question = format!("{}\n\n{}", input.label, input.hint);
        match &input.control {
            Control::Confirm { verb } => (self.choose(&question, &[verb, "Cancel"]).await? == 0).then_some(true.into()),
            Control::Choice { options, .. } => {
                let mut options = labelled(options);
                options.sort_by_key(|(_, value)| !matches!(&input.default, Some(Value::Text(it)) if it == value));
                options.extend((!input.required && input.default.is_none()).then(|| (NO_ANSWER.into(), String::new())));
                let labels: Vec<&str> = options.iter().map(|(label, _)| label.as_str()).collect();
                let chosen = self.choose(&question, &labels).await?;
                Some(options.swap_remove(chosen).1.into())
            }
            Control::Text | Control::LongText { .. } | Control::File { .. } => None,
        }
    }
}

/// Each option's label and value. An answer comes back as a label, so no two are alike.
pub fn labelled(options: &[Choice]) -> Vec<(String, String)> {
    let mut labelled: Vec<(String, String)> = Vec::new();
    for (number, Choice { value, label, description }) in (1..).zip(options) {
        let separator = if description.is_empty() { "" } else { " · " };
        let mut label = printable(&one_line(&format!("{label}{separator}{description}"))).into_owned();
        while labelled.iter().any(|(taken, _)| *taken == label) {
            label = format!("{label} ({number})");
        }
        labelled.push((label, value.clone()));
    }
    labelled
}

/// Zed renders a message as Markdown and others do not, so it is escaped only when it could make a link or a tag.
fn inert(message: &str) -> String {
    let could_act = ["](", "]:", "<"].iter().any(|mark| message.contains(mark));
    if could_act { markdown_text(message.trim()) } else { printable(message.trim()).into_owned() }
}
