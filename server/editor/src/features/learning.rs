//! A lesson's card, from "Learn from this?" to accepted, and all that is done on it.

use std::path::Path;

use tacit_engine::{
    distill,
    learning::{
        self, Case, Check, EditLesson, Lesson, ListLessons, Passes, Proof, ProposeLesson, Retested, ShownLesson, Stage,
        Validate, Verdict, read_cases,
    },
    tree,
};
use tacit_model::{Folder, Item, Result};
use tacit_text::counted;

use super::{memory::forgotten, review::history};
use crate::{
    Block, Button, Card, Choice, Input, Invocation, Link, Outcome, Pick, Row, Section, Span, Tone, Values, Weight,
    action::Action, look, meaning::Meaning, scene::Scene, words,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("lesson.propose", "Propose a Lesson", propose)
        .on(is_learning)
        .asks(ask_proposal)
        .button("Propose a Lesson", "add")
        .weight(Weight::Primary),
    Action::item("lesson.draft", "Draft a Lesson from This Chat", is_chat, draft)
        .asks(|_| {
            Ok(vec![
                Input::text("about", "What should it be about?").hint("The chat is sent to your chat model").optional(),
            ])
        })
        .button("Draft a Lesson", "mortar-board")
        .working("Drafting a lesson"),
    Action::item(
        "lesson.validate",
        "Run a Lesson's Cases",
        |item| is_at(item, &[Stage::Untested, Stage::Unproven]),
        validate,
    )
    .asks(ask_validate)
    .button("Run Cases", "play")
    .weight(Weight::Primary)
    .working("Running the cases"),
    Action::item("lesson.accept", "Accept Lesson", |item| is_at(item, &[Stage::Proven]), accept)
        .button("Accept", "check")
        .weight(Weight::Primary),
    Action::item("lesson.reject", "Reject Lesson", is_open, reject)
        .asks(|_| {
            Ok(vec![
                Input::confirm("Turn this lesson down?", "Reject").hint("It moves to the history folder, for good."),
            ])
        })
        .button("No Thanks", "close"),
    Action::item("lesson.edit", "Edit a Lesson's Advice", is_open, edit_advice)
        .asks(|scene| Ok(vec![Input::long_text("advice", "The advice", "md").default(lesson(scene)?.advice)]))
        .button("Edit Advice", "edit"),
    Action::item("lesson.add-case", "Add an Independent Case", is_open, add_case)
        .asks(ask_case)
        .button("Add Case", "add"),
    Action::item("lesson.add-check", "Add a Check to a Case", is_open, add_check)
        .asks(ask_check)
        .button("Add Check", "add")
        .weight(Weight::Rare),
    Action::item("lesson.add-fixture", "Add a Fixture to a Case", is_open, add_fixture)
        .asks(ask_fixture)
        .button("Add Fixture", "new-file")
        .weight(Weight::Rare),
    Action::item("lesson.edit-cases", "Edit a Lesson's Cases", is_open, edit_cases)
        .asks(ask_cases)
        .button("Edit Cases", "json")
        .weight(Weight::Rare),
    Action::item(
        "lesson.rerun",
        "Run a Lesson's Cases Again",
        |item| is_at(item, &[Stage::Proven, Stage::Accepted]),
        |scene, values| {
            if is_at(scene.item()?, &[Stage::Accepted]) { retest(scene, values) } else { validate(scene, values) }
        },
    )
    .asks(ask_validate)
    .button("Run Again", "debug-restart")
    .weight(Weight::Rare)
    .working("Running the cases"),
    Action::item(
        "lesson.replace",
        "Accept a Lesson in Place of Another",
        |item| is_at(item, &[Stage::Proven, Stage::Accepted]),
        accept,
    )
    .asks(ask_replaced)
    .button("Replace Another", "arrow-swap")
    .weight(Weight::Rare),
    Action::item("lesson.export", "Export a Lesson as a Skill", |item| is_at(item, &[Stage::Accepted]), export)
        .asks(|_| Ok(vec![Input::file("output", "The folder that holds your skills", Pick::Folder, &[])]))
        .button("Export as Skill", "export")
        .weight(Weight::Rare),
    Action::item("lesson.history", "Show a Lesson's History", is_lesson, history)
        .page()
        .button("History", "history")
        .weight(Weight::Rare),
    Action::item("lesson.forget", "Forget Lesson", is_lesson, forget)
        .asks(|_| {
            Ok(vec![
                Input::confirm("Forget this lesson?", "Forget")
                    .hint("Its file and its history are deleted. This cannot be undone."),
            ])
        })
        .button("Forget", "trash")
        .weight(Weight::Destructive),
    Action::anywhere("lesson.retest", "Retest Accepted Lessons", retest)
        .on(is_learning)
        .asks(|scene| {
            Ok(vec![
                Input::confirm("Run every accepted lesson?", "Run").hint(words::validation_plan(
                    &learning::plan_retest(scene.engine, scene.call, &Validate::default())?,
                )),
            ])
        })
        .bound_to(|scene| {
            let lessons = learning::lessons(scene.engine, scene.call, &ListLessons::default())?;
            Ok(lessons.iter().map(|lesson| lesson.revision.as_str()).collect())
        })
        .button("Retest", "beaker")
        .working("Retesting lessons"),
];

const ROLES: [(&str, &str); 3] = [
    ("transfer", "The same lesson in another situation"),
    ("regression", "Something that must go on working"),
    ("boundary", "Where the lesson must not apply"),
];

fn is_learning(item: &Item) -> bool {
    item.is_folder() && item.address.folder() == Some(Folder::Learning)
}

fn is_chat(item: &Item) -> bool {
    !item.is_folder() && item.address.folder() == Some(Folder::Sessions)
}

fn is_lesson(item: &Item) -> bool {
    !item.is_folder() && item.address.folder() == Some(Folder::Learning)
}

fn is_at(item: &Item, stages: &[Stage]) -> bool {
    item.details.lesson().is_some_and(|lesson| stages.contains(&lesson.stage))
}

fn is_open(item: &Item) -> bool {
    is_lesson(item) && !is_at(item, &[Stage::Rejected, Stage::Replaced])
}

fn lesson(scene: &Scene) -> Result<Lesson> {
    Ok(learning::show_lesson(scene.engine, scene.call, &scene.reference()?)?.lesson)
}

fn case_inputs() -> [Input; 2] {
    [
        Input::text("prompt", "A prompt that tests it"),
        Input::text("expected", "What a right answer contains").hint("Something that the prompt does not say"),
    ]
}

fn typed_case(name: &str, values: &Values) -> Result<Case> {
    let role = values.get("role").and_then(|role| serde_json::from_value(role.into()).ok());
    let checks = vec![Check::AnswerContains(values.text("expected")?.to_owned())];
    Ok(Case {
        name: name.to_owned(),
        role,
        prompt: values.text("prompt")?.to_owned(),
        fixtures: Default::default(),
        checks,
    })
}

fn ask_proposal(_: &Scene) -> Result<Vec<Input>> {
    let kinds = [
        ("knowledge", "A fact"),
        ("procedure", "Steps to follow"),
        ("experience", "What went wrong once"),
        ("skill", "A method to export"),
    ];
    let kind = Input::choice(
        "kind",
        "What kind of lesson is it?",
        kinds.map(|(kind, about)| Choice::new(kind, look::sentence_case(kind), about)),
    );
    let lesson = [
        Input::long_text("advice", "What should an agent do or know?", "md"),
        kind.default("knowledge"),
        Input::text("why", "What led to it?").optional(),
    ];
    Ok(lesson.into_iter().chain(case_inputs()).collect())
}

fn propose(scene: &Scene, values: &Values) -> Result<Outcome> {
    let request = ProposeLesson {
        kind: serde_json::from_value(values.text("kind")?.into()).unwrap_or_default(),
        advice: values.text("advice")?.to_owned(),
        why: values.get("why").unwrap_or("").to_owned(),
        cases: vec![typed_case("case 1", values)?],
        shared: scene.focus().is_some_and(|folder| folder.address.root == tacit_model::Root::Shared),
        ..ProposeLesson::default()
    };
    Ok(Outcome::said("Proposed.").opening(learning::propose_lesson(scene.engine, scene.call, request)?.item.address))
}

fn draft(scene: &Scene, values: &Values) -> Result<Outcome> {
    Ok(Outcome::said("Drafted.").opening(
        distill::draft_lesson(scene.engine, scene.call, &scene.reference()?, values.get("about"))?.item.address,
    ))
}

fn change(scene: &Scene, edit: EditLesson) -> Result<Outcome> {
    let shown = learning::edit_lesson(
        scene.engine,
        scene.call,
        EditLesson { id: scene.reference()?, revision: scene.revision(), ..edit },
    )?;
    Ok(Outcome::said("Saved.").opening(shown.item.address))
}

fn edit_advice(scene: &Scene, values: &Values) -> Result<Outcome> {
    change(scene, EditLesson { advice: Some(values.text("advice")?.to_owned()), ..EditLesson::default() })
}

fn ask_cases(scene: &Scene) -> Result<Vec<Input>> {
    Ok(vec![
        Input::long_text("cases", "The cases", "json")
            .default(format!("{:#}", serde_json::json!(lesson(scene)?.cases))),
    ])
}

fn edit_cases(scene: &Scene, values: &Values) -> Result<Outcome> {
    change(scene, EditLesson { cases: Some(read_cases(values.text("cases")?)?), ..EditLesson::default() })
}

fn ask_case(_: &Scene) -> Result<Vec<Input>> {
    let role = Input::choice(
        "role",
        "What does it test?",
        ROLES.map(|(role, about)| Choice::new(role, look::sentence_case(role), about)),
    );
    Ok([role.default("transfer")].into_iter().chain(case_inputs()).collect())
}

fn add_case(scene: &Scene, values: &Values) -> Result<Outcome> {
    let taken = lesson(scene)?.cases;
    let mut names = (taken.len() + 1..).map(|number| format!("case {number}"));
    let name = names.find(|name| taken.iter().all(|case| case.name != *name)).unwrap_or_default();
    change(scene, EditLesson { more_cases: vec![typed_case(&name, values)?], ..EditLesson::default() })
}

fn case_choice(scene: &Scene) -> Result<Input> {
    Ok(Input::choice(
        "case",
        "To which case?",
        lesson(scene)?.cases.iter().map(|case| Choice::new(&case.name, &case.name, &case.prompt)),
    ))
}

fn change_case(scene: &Scene, values: &Values, alter: impl FnOnce(&mut Case)) -> Result<Outcome> {
    let (mut cases, name) = (lesson(scene)?.cases, values.text("case")?);
    cases.iter_mut().find(|case| case.name == name).map(alter);
    change(scene, EditLesson { cases: Some(cases), ..EditLesson::default() })
}

fn ask_check(scene: &Scene) -> Result<Vec<Input>> {
    let kinds = [
        ("contains", "The answer contains a text"),
        ("excludes", "The answer excludes a text"),
        ("file", "A file is exactly a text"),
    ];
    Ok(vec![
        case_choice(scene)?,
        Input::choice("check", "What is checked?", kinds.map(|(kind, label)| Choice::new(kind, label, ""))),
        Input::text("text", "The text; for a file, its path"),
    ])
}

fn add_check(scene: &Scene, values: &Values) -> Result<Outcome> {
    let text = values.text("text")?.to_owned();
    let check = match values.text("check")? {
        "contains" => Check::AnswerContains(text),
        "excludes" => Check::AnswerExcludes(text),
        _ => {
            let next = scene
                .invocation("lesson.add-fixture")
                .with("case", values.text("case")?)
                .with("path", text)
                .with("use", "expected");
            return Ok(Outcome::then(next));
        }
    };
    change_case(scene, values, |case| case.checks.push(check))
}

fn ask_fixture(scene: &Scene) -> Result<Vec<Input>> {
    let uses = [
        Choice::new("given", "It is there at the start", ""),
        Choice::new("expected", "It must be exactly so at the end", ""),
    ];
    let (path, text) = (
        Input::text("path", "The file's path").hint("src/config.toml"),
        Input::long_text("content", "The file's text", "txt"),
    );
    Ok(vec![case_choice(scene)?, path, Input::choice("use", "What is the file for?", uses).default("given"), text])
}

fn add_fixture(scene: &Scene, values: &Values) -> Result<Outcome> {
    let (path, text) = (values.text("path")?.trim().parse()?, values.text("content")?.to_owned());
    change_case(scene, values, |case| match values.get("use") {
        Some("expected") => case.checks.push(Check::FileEquals { path, text }),
        _ => case.fixtures.extend([(path, text)]),
    })
}

fn validation(scene: &Scene) -> Result<Validate> {
    // The question that the person answers says so if the cases came with the checkout.
    Ok(Validate { id: scene.reference()?, revision: scene.revision(), confirmed: true, ..Validate::default() })
}

fn ask_validate(scene: &Scene) -> Result<Vec<Input>> {
    Ok(vec![Input::confirm("Run the cases?", "Run").hint(words::validation_plan(&learning::plan_validation(
        scene.engine,
        scene.call,
        &validation(scene)?,
    )?))])
}

fn validate(scene: &Scene, _: &Values) -> Result<Outcome> {
    let shown = learning::validate_lesson(scene.engine, scene.call, &validation(scene)?)?;
    let said = shown
        .lesson
        .validation
        .map(|proof| format!("{}. {}.", look::sentence_case(proof.verdict().meaning()), proof.counts()));
    Ok(Outcome::said(said.unwrap_or_default()).opening(shown.item.address))
}

fn ask_replaced(scene: &Scene) -> Result<Vec<Input>> {
    let (own, all) = (scene.item()?, learning::lessons(scene.engine, scene.call, &ListLessons::default())?);
    let others = all.iter().filter(|item| is_open(item) && item.id != own.id && item.address.root == own.address.root);
    Ok(vec![Input::choice(
        "replaces",
        "Which lesson does it replace, for good?",
        others.map(|item| Choice::new(&item.id, &item.title, &item.summary)),
    )])
}

fn accept(scene: &Scene, values: &Values) -> Result<Outcome> {
    let shown = learning::accept_lesson(
        scene.engine,
        scene.call,
        &scene.reference()?,
        scene.revision().as_ref(),
        values.get("replaces"),
    )?;
    Ok(Outcome::said("Accepted. Recall offers it from now on.").opening(shown.item.address))
}

fn reject(scene: &Scene, _: &Values) -> Result<Outcome> {
    Ok(Outcome::said("Rejected.").opening(
        learning::reject_lesson(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?.item.address,
    ))
}

fn forget(scene: &Scene, _: &Values) -> Result<Outcome> {
    Ok(forgotten(learning::forget_lesson(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?))
}

fn export(scene: &Scene, values: &Values) -> Result<Outcome> {
    let file =
        learning::export_skill(scene.engine, scene.call, &scene.reference()?, Path::new(values.text("output")?))?.file;
    Ok(Outcome { open: Some(Link::File { path: file, line: None }), ..Outcome::said("Exported.") })
}

fn retest(scene: &Scene, _: &Values) -> Result<Outcome> {
    let one = scene.focus().filter(|item| is_lesson(item)).map(|_| validation(scene)).transpose()?;
    let request = Validate { confirmed: true, ..one.unwrap_or_default() };
    let retested = learning::retest_lessons(scene.engine, scene.call, &request)?;
    let row = |lesson: &Retested| Row {
        description: lesson.verdict.meaning().to_owned(),
        blocks: vec![table(&lesson.validation)],
        buttons: (lesson.verdict != Verdict::Helps)
            .then(|| Button::new("Reject…", Invocation::new("lesson.reject", (&lesson.item).into())))
            .into_iter()
            .collect(),
        ..Row::from(&lesson.item)
    };
    let title = format!("Retested {}", counted(retested.len(), "lesson"));
    Ok(Outcome::report(Card::report(
        title,
        vec![Section::new(
            "",
            vec![
                Block::text("Each stays accepted, whatever its result."),
                Block::List { rows: retested.iter().map(row).collect() },
            ],
        )],
    )))
}

fn table(proof: &Proof) -> Block {
    let passes = |passes: Passes, short: Tone| {
        Span::toned(format!("{passes} passed"), if passes.passed < passes.runs { short } else { Tone::Plain })
    };
    let rows = proof.results.iter().map(|result| {
        vec![result.case.as_str().into(), passes(result.without, Tone::Muted), passes(result.with, Tone::Bad)]
    });
    Block::table(&["Case", "Without the lesson", "With the lesson"], rows.collect())
}

pub(super) fn card_part(scene: &Scene, card: &mut Card) -> Result<()> {
    let item = scene.item()?;
    if is_chat(item) {
        card.sections.extend(from_chat(scene, item.id.as_str(), "Lessons from this chat")?);
    }
    if !is_lesson(item) {
        return Ok(());
    }
    let ShownLesson { lesson, warnings, .. } = learning::show_lesson(scene.engine, scene.call, &scene.reference()?)?;
    if is_open(item) && lesson.stage != Stage::Accepted {
        let next = if lesson.stage == Stage::Proven {
            "It helped in its cases."
        } else {
            "Run its cases to see whether it helps."
        };
        card.notices.retain(|notice| notice.tone != Tone::Info);
        card.notices.insert(
            0,
            Span::toned(format!("Learn from this? {next} Agents do not see it until you accept it."), Tone::Info),
        );
        card.notices.extend(warnings.into_iter().map(|warning| Span::toned(warning, Tone::Warning)));
    }
    let chat = lesson.chat.as_ref().and_then(|chat| tree::read(scene.engine, scene.call, chat).ok());
    let is_said =
        |quote: &String| chat.as_ref().is_some_and(|chat| tacit_text::one_line(&chat.text).contains(quote.as_str()));
    let doubt = lesson
        .evidence
        .as_ref()
        .filter(|quote| !is_said(quote))
        .map(|_| Block::text(Span::toned("These words were not found in a saved chat.", Tone::Muted)));
    let chat = chat.map(|chat| {
        Span::linked(format!("Open the chat “{}”", look::title(&chat.item)), Link::Item { address: chat.item.address })
    });
    let evidence = match &lesson.evidence {
        Some(quote) => Some(Block::Quote { text: quote.clone(), from: chat }),
        None => chat.map(Block::text),
    };
    let reasons: Vec<Block> = (!lesson.why.is_empty())
        .then(|| Block::text(lesson.why.as_str()))
        .into_iter()
        .chain(evidence)
        .chain(doubt)
        .collect();
    card.sections.extend((!reasons.is_empty()).then(|| Section::new("Why it was suggested", reasons)));
    if let Some(proof) = &lesson.validation {
        let verdict = Span::toned(
            format!("{}.", look::sentence_case(proof.verdict().meaning())),
            if proof.verdict() == Verdict::Helps { Tone::Plain } else { Tone::Bad },
        );
        let claim = if item.path.is_some() { "As this repository records it, run" } else { "Run" };
        let reach = format!(
            "{claim} by {} on {}. The result covers these cases only.",
            proof.by.name().unwrap_or("someone"),
            proof.model
        );
        card.sections.push(Section::new(
            "Result",
            vec![Block::text(verdict), table(proof), Block::text(Span::toned(reach, Tone::Muted))],
        ));
    }
    let rows =
        lesson.cases.iter().map(|case| case_row(scene, case, lesson.independent.contains(&case.name), is_open(item)));
    card.sections.push(Section::new("Cases", vec![Block::List { rows: rows.collect() }]));
    if let Some(chat) = &lesson.chat {
        card.sections.extend(from_chat(scene, chat, "Other lessons from this chat")?);
    }
    Ok(())
}

fn from_chat(scene: &Scene, chat: &str, title: &str) -> Result<Option<Section>> {
    let mut lessons =
        learning::lessons(scene.engine, scene.call, &ListLessons { chat: Some(chat.to_owned()), branch: None })?;
    lessons.retain(|lesson| scene.focus().is_none_or(|own| own.id != lesson.id));
    Ok((!lessons.is_empty()).then(|| Section::new(title, vec![Block::items(&lessons)])))
}

fn case_row(scene: &Scene, case: &Case, is_independent: bool, is_open: bool) -> Row {
    let fixtures = case
        .fixtures
        .iter()
        .flat_map(|(path, text)| [Block::text(Span::toned(path.as_str(), Tone::Muted)), Block::code(text)]);
    let checks = case.checks.iter().map(|check| Block::text(format!("Passes if {check}.")));
    let buttons = [("Add Check…", "lesson.add-check"), ("Add Fixture…", "lesson.add-fixture")];
    let buttons =
        buttons.map(|(label, action)| Button::new(label, scene.invocation(action).with("case", case.name.as_str())));
    Row {
        description: case
            .role
            .map(|role| role.name())
            .into_iter()
            .chain(is_independent.then_some("independent"))
            .collect::<Vec<_>>()
            .join(", "),
        blocks: [Block::Quote { text: case.prompt.clone(), from: None }]
            .into_iter()
            .chain(fixtures)
            .chain(checks)
            .collect(),
        buttons: buttons.into_iter().filter(|_| is_open).collect(),
        ..Row::new(case.name.as_str())
    }
}
