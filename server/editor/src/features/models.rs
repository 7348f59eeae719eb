//! Choosing the chat model, and seeing what the models were used for.

use jiff::{SignedDuration, Timestamp};
use tacit_engine::models;
use tacit_model::Result;
use tacit_providers::chat::{ChatSettings, Provider};

use crate::{
    Block, Button, Card, Choice, Input, Outcome, Section, Span, Tone, Values, action::Action, scene::Scene,
    without_terminal, words,
};

const USAGE_DAYS: i64 = 30;

const LOCAL_SERVER: &str = "http://127.0.0.1:11434/v1";

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("model.show", "Show Models and Usage", show).page(),
    Action::anywhere("model.server", "Use a Server as the Chat Model", use_server).asks(ask_server),
    Action::anywhere("model.command", "Use a Command as the Chat Model", use_command).asks(ask_command),
    Action::anywhere("model.test", "Test the Chat Model", test).working("Asking the model"),
];

fn show(scene: &Scene, _: &Values) -> Result<Outcome> {
    let models = models::models(scene.engine)?;
    let usage = models::usage(scene.engine, Timestamp::now() - SignedDuration::from_hours(24 * USAGE_DAYS))?.table();
    let chosen = words::model_roles(&models).map(|(role, model)| vec![role.into(), without_terminal(&model).into()]);
    let used = match &usage[..] {
        [heading, rows @ ..] if !rows.is_empty() => {
            let rows = rows.iter().map(|row| row.iter().map(|cell| cell.as_str().into()).collect());
            Block::table(&heading.each_ref().map(String::as_str), rows.collect())
        }
        _ => Block::text("No model was called."),
    };
    let sections = vec![
        Section::new("", vec![Block::table(&["Role", "Model"], chosen.into())]),
        Section::new(format!("The last {USAGE_DAYS} days"), vec![used]),
    ];
    let buttons = [("Use a Server…", "model.server"), ("Use a Command…", "model.command")];
    Ok(Outcome::report(Card {
        notices: models.warnings.into_iter().map(|warning| Span::toned(warning, Tone::Info)).collect(),
        buttons: buttons.map(|(label, action)| Button::new(label, scene.invocation(action))).into(),
        ..Card::report("Models", sections)
    }))
}

fn ask_server(scene: &Scene) -> Result<Vec<Input>> {
    let now = models::chat_settings(scene.engine)?.filter(|now| now.provider != Provider::Command).unwrap_or_default();
    let apis = [
        Choice::new(Provider::Openai, "OpenAI-compatible", "Also Ollama and llama.cpp"),
        Choice::new(Provider::Anthropic, "Anthropic", ""),
    ];
    let optional =
        |name, label, value: Option<String>| Input::text(name, label).default(value.unwrap_or_default()).optional();
    Ok(vec![
        Input::choice("provider", "Which API does it speak?", apis).default(now.provider.to_string()),
        optional("base_url", "Its address, or nothing for the vendor's own", now.base_url).hint(LOCAL_SERVER),
        Input::text("model", "The model's name").default(now.model),
        optional("api_key_env", "The variable that holds its key, if it needs one", now.api_key_env)
            .hint("A name such as MY_API_KEY, never the key"),
    ])
}

fn use_server(scene: &Scene, values: &Values) -> Result<Outcome> {
    let text = |name| values.get(name).map(|text| text.trim().to_owned());
    let provider = if values.text("provider")? == Provider::Anthropic.to_string() {
        Provider::Anthropic
    } else {
        Provider::Openai
    };
    let (model, base_url, api_key_env) = (text("model").unwrap_or_default(), text("base_url"), text("api_key_env"));
    choose(scene, ChatSettings { provider, model, base_url, api_key_env, ..ChatSettings::default() })
}

fn ask_command(_: &Scene) -> Result<Vec<Input>> {
    let label = "A program that answers a prompt on its standard input, and its arguments, split at spaces";
    Ok(vec![Input::text("command", label).hint("claude -p")])
}

fn use_command(scene: &Scene, values: &Values) -> Result<Outcome> {
    let command = values.text("command")?.split_whitespace().map(str::to_owned).collect();
    choose(scene, ChatSettings { provider: Provider::Command, command, ..ChatSettings::default() })
}

fn choose(scene: &Scene, settings: ChatSettings) -> Result<Outcome> {
    let warnings = models::choose_chat_model(scene.engine, scene.call, Some(&settings))?.warnings.join(" ");
    let outcome = Outcome::said(format!("The chat model is {}. {warnings}", settings.name()).trim_end());
    Ok(outcome.important().offering(Button::new("Test It", scene.invocation("model.test"))))
}

fn test(scene: &Scene, _: &Values) -> Result<Outcome> {
    let trial = models::try_chat_model(scene.engine, scene.call)?;
    Ok(Outcome::said(format!("{} answered in {} ms.", trial.model, trial.milliseconds)).important())
}
