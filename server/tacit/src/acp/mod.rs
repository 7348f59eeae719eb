//! `tacit acp`: a proxy for the Agent Client Protocol, for editors whose agents run no hooks.

mod chats;
mod relay;
mod steps;

use tacit_engine::agents::{Reply, answer_event};
use tacit_model::{Error, Result};

use crate::{
    cli::{Options, Outcome},
    environment,
};

/// Programs that run the agent which their first plain argument names.
const LAUNCHERS: [&str; 7] = ["npx", "bunx", "pnpx", "uvx", "node", "python", "python3"];

/// What to call the agent that a command starts: `npx -y @scope/some-acp@2` starts `some-acp`.
pub fn agent_name(command: &[String]) -> &str {
    let plain = command.iter().filter(|word| !word.starts_with('-'));
    let mut names = plain.filter_map(|word| word.rsplit(['/', '\\']).next()?.split(['@', '.']).next());
    names.find(|name| !name.is_empty() && !LAUNCHERS.contains(name)).unwrap_or("agent")
}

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
        let name = agent_name(&self.command).to_owned();
        let respond =
            move |event| environment.clone().map_or_else(Reply::default, |found| answer_event(found, &name, event));
        let chats = chats::Chats::new(options.folder.clone().unwrap_or_else(|| ".".into()), respond);
        Ok(if relay::run(program, arguments, chats)?.success() { Outcome::Success } else { Outcome::Failure })
    }
}
