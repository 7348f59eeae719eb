//! `tacit model` and `tacit usage`.

use std::path::PathBuf;

use jiff::Timestamp;
use tacit_editor::words;
use tacit_engine::models::{self, ChatSettings, EmbedderKind, EmbeddingSettings, Models, Provider};
use tacit_model::Result;

use super::{
    Outcome, Shell, input,
    output::{self, bold, dim, safe},
};

#[derive(clap::Args)]
pub struct Model {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Choose the chat model, which writes summaries and tests lessons
    Chat(Chat),
    /// Choose the model that search and recall embed with
    #[command(subcommand)]
    Embedder(Embedder),
    /// Let a local cross-encoder rerank and veto recall
    Decider {
        /// A folder with model.onnx and tokenizer.json, or OWNER/NAME on the hub
        #[arg(required_unless_present = "off")]
        source: Option<String>,
        /// Leave out what it scores lower than this
        #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
        veto_below: Option<f64>,
        /// Let the rules decide alone
        #[arg(long, conflicts_with_all = ["source", "veto_below"])]
        off: bool,
    },
    /// Ask the chat model one short question
    Test,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Api {
    Openai,
    Anthropic,
}

#[derive(clap::Args)]
struct Chat {
    /// The API that the server speaks; Ollama and llama.cpp speak openai
    #[arg(long, default_value = "openai")]
    provider: Api,
    /// As the server calls it
    #[arg(long, value_name = "NAME", required_unless_present_any = ["command", "off"])]
    model: Option<String>,
    /// By default, the vendor's own server
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The variable that holds the key; never the key itself
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// Use no chat model
    #[arg(long, conflicts_with_all = ["model", "command", "base_url", "api_key_env", "provider"])]
    off: bool,
    /// A program that takes the prompt on standard input, in place of a server
    #[arg(last = true, conflicts_with_all = ["base_url", "api_key_env", "provider"])]
    command: Vec<String>,
}

#[derive(clap::Subcommand)]
enum Embedder {
    /// MiniLM, on this machine
    Builtin,
    /// An OpenAI-compatible server, which is then sent your notes and prompts
    Openai {
        #[arg(long, value_name = "URL")]
        base_url: String,
        #[arg(long, value_name = "NAME")]
        model: String,
        /// The variable that holds the key; never the key itself
        #[arg(long, value_name = "VARIABLE")]
        api_key_env: Option<String>,
    },
    /// An ONNX model in a folder, run by ONNX Runtime
    Fastembed {
        folder: PathBuf,
        /// The ONNX Runtime library; by default ORT_DYLIB_PATH, or the system's
        #[arg(long, value_name = "FILE")]
        runtime: Option<PathBuf>,
    },
}

impl Model {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        let (models, next) = match self.command {
            None => (models::models(engine)?, ""),
            Some(Command::Test) => {
                return shell.show(&models::try_chat_model(engine, call)?, |trial| {
                    format!("{} answered in {} ms: {}", bold(&trial.model), trial.milliseconds, safe(&trial.answer))
                });
            }
            Some(Command::Chat(Chat { off: true, .. })) => (models::choose_chat_model(engine, call, None)?, ""),
            Some(Command::Chat(chat)) => {
                (models::choose_chat_model(engine, call, Some(&chat.settings()))?, "Try it with `tacit model test`.")
            }
            Some(Command::Embedder(embedder)) => {
                let settings = embedder.settings();
                settings.warning().map_or(Ok(()), |warning| shell.confirm(&format!("{warning} Go on?")))?;
                (models::choose_embedder(engine, call, settings)?, "Run `tacit index` to embed everything with it now.")
            }
            Some(Command::Decider { source, veto_below, .. }) => {
                (models::choose_decider(engine, call, source.as_deref(), veto_below)?, "")
            }
        };
        shell.show(&models, |models| format!("{}{next}", described(models)))?;
        models.warnings.iter().for_each(output::note);
        Ok(Outcome::Success)
    }
}

impl Chat {
    fn settings(self) -> ChatSettings {
        let Self { provider, model, base_url, api_key_env, command, .. } = self;
        let provider = match provider {
            _ if !command.is_empty() => Provider::Command,
            Api::Openai => Provider::Openai,
            Api::Anthropic => Provider::Anthropic,
        };
        ChatSettings {
            provider,
            model: model.unwrap_or_default(),
            base_url,
            api_key_env,
            command,
            ..ChatSettings::default()
        }
    }
}

impl Embedder {
    fn settings(self) -> EmbeddingSettings {
        let builtin = EmbeddingSettings::default();
        match self {
            Self::Builtin => builtin,
            Self::Openai { base_url, model, api_key_env } => {
                EmbeddingSettings { provider: EmbedderKind::Openai, base_url, model, api_key_env, ..builtin }
            }
            Self::Fastembed { folder, runtime } => {
                EmbeddingSettings { provider: EmbedderKind::Fastembed, folder: Some(folder), runtime, ..builtin }
            }
        }
    }
}

fn described(models: &Models) -> String {
    let rows = models.profile.iter().map(|profile| ("Profile", profile.clone())).chain(words::model_roles(models));
    rows.map(|(role, model)| format!("{} {}\n", bold(format!("{role:9}")), safe(model))).collect()
}

#[derive(clap::Args)]
pub struct Usage {
    /// A date, or a span such as 7d or 6mo
    #[arg(long, value_name = "WHEN", default_value = "30d", value_parser = input::past)]
    since: Timestamp,
}

impl Usage {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        shell.show(&models::usage(&shell.engine, self.since)?, |usage| {
            let since = usage.since.strftime("%Y-%m-%d");
            let rows = usage.table();
            if usage.totals.is_empty() {
                return format!("No model was called since {since}.");
            }
            let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
            let cell = |(column, text): (usize, &String)| match width(column) {
                width if column < 2 => format!("{text:width$}"),
                width => format!("{text:>width$}"),
            };
            let lines: Vec<_> =
                rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ")).collect();
            format!(
                "{}\n{}\n{}",
                bold(&lines[0]),
                safe(lines[1..].join("\n")),
                dim(format!("Since {since}, for all projects."))
            )
        })
    }
}
