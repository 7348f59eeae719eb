//! Offers actions, asks their questions, checks the answers and runs them.

use tacit_engine::{Call, Engine, tree};
use tacit_model::{Code, Error, Item, Result};

use crate::{
    Button, Control, Form, Input, Invocation, Outcome, Target, Value, Values,
    action::{Action, Needs},
    card,
    features::actions,
    scene::{self, Scene},
};

pub(crate) fn action(id: &str) -> Result<&'static Action> {
    actions().find(|action| action.id == id).ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no action {id}"), "Update Tacit and its extension to one release.")
    })
}

/// The most prominent first.
pub(crate) fn buttons_on(item: &Item) -> Vec<Button> {
    let applying = actions().filter(|action| (action.applies)(item));
    let mut buttons: Vec<_> = applying.map(|action| action.offered(item.into())).collect();
    buttons.sort_by_key(|button| button.weight);
    buttons
}

/// All that can run on `target`, by their full titles: the item's, then the code's, then the rest.
pub fn ui_actions(engine: &Engine, call: &Call, target: &Target) -> Result<Vec<Button>> {
    let document = target.address.as_ref().map(|address| tree::read(engine, call, &address.to_string())).transpose()?;
    let in_code = Scene { engine, call, target, document: None }.code().is_ok();
    let rank = |action: &Action| match action.needs {
        _ if document.as_ref().is_some_and(|document| (action.applies)(&document.item)) => Some(0),
        Needs::Item => None,
        Needs::Code => in_code.then_some(1),
        Needs::Nothing => Some(2),
    };
    let mut ranked: Vec<_> = actions().filter_map(|action| Some((rank(action)?, action))).collect();
    ranked.sort_by_key(|(rank, action)| (*rank, action.weight));
    let button = |action: &Action| Button { label: action.menu_title(), ..action.offered(target.clone()) };
    Ok(ranked.into_iter().map(|(_, action)| button(action)).collect())
}

pub fn ui_form(engine: &Engine, call: &Call, invocation: &Invocation) -> Result<Form> {
    staged(engine, call, invocation, |action, scene, mut inputs| {
        inputs.retain(|input| !invocation.values.0.contains_key(&input.name));
        Ok(Form {
            title: action.title.to_owned(),
            invocation: Invocation { values: invocation.values.clone(), ..scene.invocation(action.id) },
            inputs,
            working: action.working.map(str::to_owned),
        })
    })
}

pub fn ui_run(engine: &Engine, call: &Call, invocation: &Invocation) -> Result<Outcome> {
    staged(engine, call, invocation, |action, scene, inputs| {
        let outcome = (action.run)(scene, &checked(&inputs, invocation.values.clone())?);
        let mut outcome = outcome.map_err(|cause| in_an_editors_words(cause, scene))?;
        // A report leads back to where it was asked for.
        if let Some(report) = outcome.report.as_mut().filter(|report| report.crumbs.is_empty()) {
            let from = scene.focus().map_or(scene.engine.root(), |item| &item.address);
            report.crumbs = card::crumbs(scene.engine, call, Some(from.clone()));
        }
        Ok(outcome)
    })
}

fn staged<T>(
    engine: &Engine,
    call: &Call,
    Invocation { action: id, target, .. }: &Invocation,
    work: impl FnOnce(&Action, &Scene, Vec<Input>) -> Result<T>,
) -> Result<T> {
    let action = action(id)?;
    scene::in_project_of(engine, call, target, |engine| {
        let document =
            target.address.as_ref().map(|address| tree::read(engine, call, &address.to_string())).transpose()?;
        let applies = document.as_ref().is_some_and(|document| (action.applies)(&document.item));
        if action.needs == Needs::Item && document.is_some() && !applies {
            let message = format!("{} does not apply to this item as it is now", action.title);
            return Err(Error::new(Code::Conflict, message, "Its card shows what does."));
        }
        let scene = Scene { engine, call, target, document: document.as_ref().filter(|_| applies) };
        match action.needs {
            Needs::Item => drop(scene.item()?),
            Needs::Code => drop(scene.code()?),
            Needs::Nothing => {}
        }
        let inputs = action.asks.map_or(Ok(Vec::new()), |asks| asks(&scene))?;
        work(action, &scene, inputs)
    })
}

/// A person at an editor never saw a revision, only the item, and has no flags.
fn in_an_editors_words(cause: Error, scene: &Scene) -> Error {
    match scene.focus().filter(|item| scene.revision().as_ref() != Some(&item.revision)) {
        Some(item) if cause.code == Code::Conflict => {
            let message = format!("“{}” changed since you opened it, so nothing was saved", item.title);
            Error::new(Code::Conflict, message, "Read what it says now before you try again.")
        }
        _ if cause.code == Code::Secret => Error {
            hint: cause.hint.replace("add --allow-secret", "use the command line with --allow-secret"),
            ..cause
        },
        _ => cause,
    }
}

/// The answers, with defaults for those that are missing. No editor is trusted to have asked.
fn checked(inputs: &[Input], mut values: Values) -> Result<Values> {
    for Input { name, label, required, default, control, .. } in inputs {
        if let Some(default) = default.as_ref().filter(|_| !values.0.contains_key(name)) {
            values.0.insert(name.clone(), default.clone());
        }
        let given: Vec<&String> = values.many(name).iter().filter(|value| !value.trim().is_empty()).collect();
        let fault = match control {
            Control::Confirm { .. } => (values.0.get(name) != Some(&Value::Yes(true))).then_some("was not confirmed"),
            _ if given.is_empty() => required.then_some("needs an answer"),
            Control::Choice { options, .. } => {
                let is_offered = |value: &&String| options.iter().any(|option| option.value == **value);
                (!given.iter().all(is_offered)).then_some("has no such choice")
            }
            Control::Text | Control::LongText { .. } | Control::File { .. } => None,
        };
        if let Some(fault) = fault {
            return Err(Error::invalid(format!("“{label}” {fault}"), "Nothing was changed. Run it again."));
        }
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Choice;

    fn check(input: Input, answer: Option<Value>) -> Result<Option<String>, String> {
        let name = input.name.clone();
        let values = Values(answer.map(|answer| (name.clone(), answer)).into_iter().collect());
        checked(&[input], values).map(|values| values.get(&name).map(str::to_owned)).map_err(|cause| cause.message)
    }

    #[test]
    fn answers_are_checked_and_defaults_fill_the_gaps() {
        let kind = || Input::choice("kind", "Kind", [Choice::new("a", "A", "")]);
        assert_eq!(check(kind().default("a"), None), Ok(Some("a".into())));
        assert_eq!(check(kind(), Some("b".into())), Err("“Kind” has no such choice".into()));
        assert_eq!(check(Input::text("why", "Why"), Some(" ".into())), Err("“Why” needs an answer".into()));
        assert_eq!(check(Input::text("tags", "Tags").default("old").optional(), Some("".into())), Ok(None));
        for answer in [None, Some(false.into()), Some("yes".into())] {
            assert_eq!(check(Input::confirm("Sure?", "Go"), answer), Err("“Sure?” was not confirmed".into()));
        }
    }
}
