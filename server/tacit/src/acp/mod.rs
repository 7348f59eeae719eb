//! `tacit acp`: a proxy for the Agent Client Protocol, for editors whose agents run no hooks.

mod chats;
mod relay;

use tacit_engine::agents::{Reply, attend};
use tacit_model::{Error, Result};

use crate::{
    cli::{Options, Outcome},
    environment,
};

#[derive(clap::Args)]
pub struct Acp {
    /// The command that starts the agent's ACP server, such as `gemini --acp`
    #[arg(last = true, required = true, value_name = "AGENT")]
    command: Vec<String>,
}

impl Acp {
    pub fn run(self, options: &Options) -> Result<Outcome> {
        let (program, arguments) = self.command.split_first().ok_or_else(|| Error::internal("no agent was given"))?;
        // The agent must run whatever is wrong with Tacit.
        let environment =
            environment::read(options.profile.clone()).ok().filter(|_| !environment::is_on("TACIT_DISABLE"));
        let name = std::path::Path::new(program).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let respond = move |event| environment.clone().map_or_else(Reply::default, |found| attend(found, &name, event));
        let chats = chats::Chats::new(options.folder.clone().unwrap_or_else(|| ".".into()), respond);
        Ok(if relay::run(program, arguments, chats)?.success() { Outcome::Success } else { Outcome::Failure })
    }
}
