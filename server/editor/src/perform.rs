//! Offers actions, asks their questions, checks the answers and runs them.

use tacit_engine::{Call, Engine, tree};
use tacit_model::{Code, Digest, Error, Item, Result};
use tacit_text::clip;

use crate::{
    Block, Button, Card, Control, Form, Input, Invocation, Outcome, Section, Target, Value, Values,
    action::{Action, Needs},
    advice::without_terminal,
    card, drift,
    features::actions,
    look,
    scene::{self, Scene},
};

/// Of an item's title, in a message.
const NAME_CHARS: usize = 60;

/// The value in which a page about lines of code keeps their file, to follow them through edits.
const CODE_THEN: &str = "code then";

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
    staged(engine, call, invocation, |action, scene| {
        let mut bound = Invocation { values: invocation.values.clone(), ..scene.invocation(action.id) };
        let mut inputs = Vec::new();
        if !is_unseen(action, scene) {
            bound.target.seen = scene.target.seen.clone().map_or_else(|| seen(action, scene), |it| Ok(Some(it)))?;
            inputs = questions(action, scene, invocation)?;
            inputs.retain(|input| !invocation.values.0.contains_key(&input.name));
        }
        let (title, working) = (action.title.to_owned(), action.working.map(str::to_owned));
        Ok(Form { title, invocation: bound, inputs, working })
    })
}

pub fn ui_run(engine: &Engine, call: &Call, invocation: &Invocation) -> Result<Outcome> {
    staged(engine, call, invocation, |action, scene| {
        if is_unseen(action, scene) {
            return Ok(Outcome::said("Read it first. Nothing has changed yet.").opening(scene.item()?.address.clone()));
        }
        if scene.target.seen.is_some() && scene.target.seen != seen(action, scene)? {
            let what = scene.focus().map_or("This".to_owned(), |item| format!("What “{}” is about", name(item)));
            let message = format!("{what} changed since it was shown, so nothing was done");
            return Err(Error::new(Code::Conflict, message, "Look at it as it is now."));
        }
        let values = checked(&questions(action, scene, invocation)?, invocation.values.clone())?;
        let mut outcome = (action.run)(scene, &values).map_err(|cause| in_an_editors_words(cause, scene))?;
        // From the palette, nothing else says which item it was.
        let is_nameless = action.needs == Needs::Item && !outcome.message.is_empty() && !outcome.message.contains('“');
        outcome.message = without_terminal(&outcome.message);
        if is_nameless {
            outcome.message = format!("“{}”: {}", name(scene.item()?), outcome.message);
        }
        if let Some(report) = &mut outcome.report {
            // A report leads back to where it was asked for.
            let from = scene.focus().map_or(scene.engine.root(), |item| &item.address);
            report.crumbs = card::crumbs(scene.engine, call, Some(from.clone()));
            report.redraw = action.is_page.then(|| redrawing(action, scene, values));
            finish(scene, report);
        }
        Ok(outcome)
    })
}

/// A report as it is now, from its `redraw`.
pub fn ui_page(engine: &Engine, call: &Call, mut redraw: Invocation) -> Result<Card> {
    let action = action(&redraw.action)?;
    if !action.is_page {
        return Err(Error::invalid(format!("{} is no page", action.title), "Run it as an action."));
    }
    let then = redraw.values.get(CODE_THEN).map(str::to_owned);
    redraw = drift::following_code(engine, redraw, then.as_deref());
    let Outcome { report, message, .. } = ui_run(engine, call, &redraw)?;
    let bare = || Card::report(action.title, vec![Section::new("", vec![Block::text(message)])]);
    Ok(report.map_or_else(|| Card { redraw: Some(redraw), ..bare() }, |report| *report))
}

fn redrawing(action: &Action, scene: &Scene, values: Values) -> Invocation {
    let target = Target { revision: None, seen: None, ..scene.target.clone() };
    let redraw = Invocation { values, ..Invocation::new(action.id, target) };
    match (action.needs == Needs::Code).then(|| drift::code_at(scene.engine, scene.target)).flatten() {
        Some(code) => redraw.with(CODE_THEN, code),
        None => redraw,
    }
}

/// The last step of every page: each button is bound to what it is drawn beside.
pub(crate) fn finish(scene: &Scene, card: &mut Card) {
    card.notices.iter_mut().for_each(|notice| notice.text = without_terminal(&notice.text));
    bind(scene, &mut card.buttons, card.sections.iter_mut().flat_map(|section| &mut section.blocks).collect());
}

fn bind(scene: &Scene, buttons: &mut [Button], blocks: Vec<&mut Block>) {
    for Button { invocation, .. } in buttons {
        if action(&invocation.action).is_ok_and(|action| action.depends.is_some()) {
            // What cannot be read now matches nothing later.
            let seen = staged(scene.engine, scene.call, invocation, seen);
            invocation.target.seen = Some(seen.ok().flatten().unwrap_or_default());
        }
    }
    for block in blocks {
        if let Block::List { rows } | Block::Timeline { rows } = block {
            rows.iter_mut().for_each(|row| bind(scene, &mut row.buttons, row.blocks.iter_mut().collect()));
        }
    }
}

fn seen(action: &Action, scene: &Scene) -> Result<Option<String>> {
    action.depends.map(|depends| Ok(Digest::of(depends(scene)?).short())).transpose()
}

fn is_unseen(action: &Action, scene: &Scene) -> bool {
    action.must_be_seen && scene.target.seen.is_none()
}

fn name(item: &Item) -> String {
    clip(&look::title(item), NAME_CHARS)
}

fn questions(action: &Action, scene: &Scene, invocation: &Invocation) -> Result<Vec<Input>> {
    let suggested =
        |input: Input| Input { default: invocation.suggestion(&input.name).cloned().or(input.default), ..input };
    Ok(action.asks.map_or(Ok(Vec::new()), |asks| asks(scene))?.into_iter().map(suggested).collect())
}

fn staged<T>(
    engine: &Engine,
    call: &Call,
    Invocation { action: id, target, .. }: &Invocation,
    work: impl FnOnce(&Action, &Scene) -> Result<T>,
) -> Result<T> {
    let action = action(id)?;
    scene::in_project_of(engine, call, target, |engine| {
        let document =
            target.address.as_ref().map(|address| tree::read(engine, call, &address.to_string())).transpose()?;
        // A page outlasts the state that it was offered in.
        let applies = (action.is_page && action.needs == Needs::Item)
            || document.as_ref().is_some_and(|document| (action.applies)(&document.item));
        if let Some(document) = document.as_ref().filter(|_| action.needs == Needs::Item && !applies) {
            let message = format!("{} does not apply to “{}” as it is now", action.title, name(&document.item));
            return Err(Error::new(Code::Conflict, message, "Its card shows what does."));
        }
        let scene = Scene { engine, call, target, document: document.as_ref().filter(|_| applies) };
        match action.needs {
            Needs::Item => drop(scene.item()?),
            Needs::Code => drop(scene.code()?),
            Needs::Nothing => {}
        }
        work(action, &scene)
    })
}

/// A person at an editor never saw a revision, only the item.
fn in_an_editors_words(cause: Error, scene: &Scene) -> Error {
    match scene.focus().filter(|item| scene.revision().as_ref() != Some(&item.revision)) {
        Some(item) if cause.code == Code::Conflict => {
            let message = format!("“{}” changed since you opened it, so nothing was saved", item.title);
            Error::new(Code::Conflict, message, "Read what it says now before you try again.")
        }
        _ if cause.code == Code::Secret => Error {
            hint: cause.hint.replace(
                "add --allow-secret",
                "put it in the note's file, with `allow_secret: true` in its front matter",
            ),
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
