//! A program as the model: the prompt on its stdin, the answer on its stdout.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;
use serde_json::{Value, json};
use tacit_disk::{create_private_folder, run_bounded};
use tacit_model::{Cancel, Code, Error, Result};
use tacit_text::decode_utf8;

use super::{Backend, ChatSettings, Ending, Message, Prompt, Reply, ToolCall};
use crate::api::{ANSWER_LIMIT, quoted};

/// A program's last lines say why it failed; its first are a banner.
const COMPLAINT_LINES: usize = 3;
const HOW_TO_CALL: &str = "To use one of the tools below, answer with nothing but \
    {\"tool\": NAME, \"arguments\": {...}}. You will then be shown its result. Use no tools of your own.";

pub(super) struct Program {
    line: Vec<String>,
    timeout: Duration,
    folder: PathBuf,
}

#[derive(Deserialize)]
struct WrittenCall {
    tool: String,
    #[serde(default)]
    arguments: Value,
}

impl Program {
    pub fn new(settings: &ChatSettings, folder: &Path) -> Self {
        Self { line: settings.command.clone(), timeout: settings.timeout(), folder: folder.to_owned() }
    }
}

impl Backend for Program {
    fn ask(&self, prompt: &Prompt, _: u32, cancel: &Cancel) -> Result<(Reply, Ending)> {
        let (program, arguments) = self.line.split_first().ok_or_else(|| Error::internal("the command is empty"))?;
        create_private_folder(&self.folder)?;
        // Made only when needed, since a lesson's run must find nothing but its fixtures in the folder.
        let has_media =
            prompt.messages.iter().any(|message| matches!(message, Message::User { media, .. } if !media.is_empty()));
        let attachments = has_media.then(|| tempfile::Builder::new().prefix("attachments-").tempdir_in(&self.folder));
        let attachments = attachments.transpose().map_err(|cause| Error::io("write in", &self.folder, &cause))?;
        let input =
            written_out(prompt, attachments.as_ref().map_or(&self.folder, |folder| folder.path()))?.into_bytes();
        let mut command = tacit_disk::command(program);
        command.args(arguments).current_dir(&self.folder);
        let finished = run_bounded(command, input, self.timeout, ANSWER_LIMIT, cancel)?;
        if !finished.status.success() {
            let said =
                decode_utf8(if finished.stderr.trim_ascii().is_empty() { &finished.stdout } else { &finished.stderr });
            let lines: Vec<_> = said.trim().lines().collect();
            let said = quoted(&lines[lines.len().saturating_sub(COMPLAINT_LINES)..].join(" "));
            let message = format!("{program} failed ({}): {said}", finished.status);
            return Err(Error::new(Code::Unavailable, message, "Run the command yourself to see what it needs."));
        }
        let mut reply = Reply { text: decode_utf8(&finished.stdout), ..Reply::default() };
        if let Some(call) = reply.json::<WrittenCall>().ok().filter(|_| !prompt.tools.is_empty()) {
            let id = format!("call_{}", prompt.messages.len());
            reply.calls.push(ToolCall { id, name: call.tool, arguments: call.arguments });
            reply.text.clear();
        }
        Ok((reply, Ending::Complete))
    }
}

/// The whole conversation as one text. Media go into `attachments`, where an agent's CLI can open them.
fn written_out(prompt: &Prompt, attachments: &Path) -> Result<String> {
    let mut paragraphs = vec![prompt.instructions()];
    paragraphs.extend((!prompt.tools.is_empty()).then(|| HOW_TO_CALL.to_owned()));
    for tool in &prompt.tools {
        paragraphs.push(format!("Tool {}: {} Its arguments: {}", tool.name, tool.description, tool.parameters));
    }
    for message in &prompt.messages {
        match message {
            Message::User { text, media } => {
                for media in media {
                    let path = attachments.join(format!("{}.{}", paragraphs.len(), media.extension));
                    fs::write(&path, &media.bytes).map_err(|cause| Error::io("write", &path, &cause))?;
                    paragraphs.push(format!("Attached file: {}", path.display()));
                }
                paragraphs.push(text.clone());
            }
            Message::Assistant(reply) => {
                let calls =
                    reply.calls.iter().map(|call| json!({"tool": call.name, "arguments": call.arguments}).to_string());
                paragraphs.push(format!("You answered:\n{}{}", reply.text, calls.collect::<String>()));
            }
            Message::ToolResult { text, .. } => paragraphs.push(format!("The tool's result:\n{text}")),
        }
    }
    Ok(format!("{}\n", paragraphs.join("\n\n").trim_start()))
}
