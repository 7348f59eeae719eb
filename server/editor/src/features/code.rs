//! The code folder in an editor: outlines, coverage, the map and the index settings.

use tacit_engine::code::{self, ChangeIndexSettings, Coverage, Map};
use tacit_model::{Error, Folder, Item, Result, details::OutlineRow};
use tacit_text::counted;

use super::upkeep::is_project;
use crate::{
    Block, Card, Field, Input, Link, Outcome, Section, Span, Tone, Values, Weight, action::Action, scene::Scene, words,
};

/// A card has more room than a prompt.
const MAP_CHARS: usize = 12_000;

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("code.map", "Show the Code Map", map)
        .page()
        .on(|item| is_code(item) && item.symbol.is_none())
        .button("Map", "type-hierarchy")
        .working("Mapping the code"),
    Action::anywhere("index.settings", "Edit Index Settings", change_settings)
        .on(|item| is_project(item) || is_top(item))
        .asks(ask_settings)
        .button("Index Settings", "settings-gear")
        .weight(Weight::Rare),
    Action::item(
        "index.exclude",
        "Exclude from the Index",
        |item| is_code(item) && item.path.is_some() && item.symbol.is_none(),
        exclude,
    )
    .button("Exclude", "exclude")
    .weight(Weight::Rare),
];

fn is_code(item: &Item) -> bool {
    item.address.folder() == Some(Folder::Code)
}

/// `code` itself, or the checkout in it.
fn is_top(item: &Item) -> bool {
    is_code(item) && item.path.is_none()
}

fn map(scene: &Scene, _: &Values) -> Result<Outcome> {
    let (root, path) = (&scene.engine.require_project()?.root, scene.focus().and_then(|item| item.path.as_ref()));
    let focus = path.iter().map(|path| path.under(root).to_string_lossy().into_owned()).collect();
    let mapped = code::map(scene.engine, scene.call, Map { focus, max_chars: Some(MAP_CHARS) })?;
    let title = path.map_or("Code map".to_owned(), |path| format!("Code map around {path}"));
    let card = Card::report(title, vec![Section::new("", vec![Block::code(mapped.text)])]);
    Ok(Outcome::report(Card { icon: "type-hierarchy".to_owned(), ..card }))
}

fn ask_settings(scene: &Scene) -> Result<Vec<Input>> {
    // Settings that cannot be read are mended by giving them again.
    let now = scene.engine.require_project()?.index_settings().unwrap_or_default();
    let patterns =
        |name, label, hint, now: &[String]| Input::text(name, label).hint(hint).default(now.join(", ")).optional();
    Ok(vec![
        patterns(
            "include",
            "Index only",
            "Patterns as in .gitignore, with commas between. Empty for every file.",
            &now.include,
        ),
        patterns(
            "exclude",
            "Leave out",
            "Patterns such as docs/, *.snap. What git ignores is always left out.",
            &now.exclude,
        ),
        Input::text("max_file_kib", "Largest file, in KiB").default(now.max_file_kib.to_string()),
    ])
}

fn change_settings(scene: &Scene, values: &Values) -> Result<Outcome> {
    let size = values.text("max_file_kib")?.trim();
    let unreadable = |_| Error::invalid(format!("{size:?} is not a size"), "Give a whole number of KiB, such as 512.");
    let list = |name| listed(values.get(name).unwrap_or(""));
    let max_file_kib = Some(size.parse().map_err(unreadable)?);
    change(
        scene,
        ChangeIndexSettings {
            reset: true,
            include: list("include"),
            exclude: list("exclude"),
            max_file_kib,
            remove: Vec::new(),
        },
    )
}

/// The comma in `*.{js,ts}` is part of its pattern.
fn listed(text: &str) -> Vec<String> {
    let mut depth = 0;
    let separates = |c: char| {
        depth += i32::from("{[".contains(c)) - i32::from("}]".contains(c));
        c == ',' && depth <= 0
    };
    text.split(separates).map(str::to_owned).collect()
}

fn exclude(scene: &Scene, _: &Values) -> Result<Outcome> {
    // A name such as `[id].tsx` must match only itself.
    let literal = |c: char| if "*?[]{},".contains(c) { format!("[{c}]") } else { c.to_string() };
    let pattern =
        scene.item()?.path.iter().map(|path| format!("/{}", path.as_str().chars().map(literal).collect::<String>()));
    change(scene, ChangeIndexSettings { exclude: pattern.collect(), ..ChangeIndexSettings::default() })
}

fn change(scene: &Scene, change: ChangeIndexSettings) -> Result<Outcome> {
    let settings = code::change_index_settings(scene.engine, scene.call, change)?;
    Ok(Outcome::said(format!("The index takes {settings}.")).opening(scene.engine.address("code")?))
}

pub(super) fn card_part(scene: &Scene, card: &mut Card) -> Result<()> {
    let item = scene.item()?;
    let outline = item.details.code().map(|code| &code.outline).filter(|outline| !outline.is_empty());
    if is_top(item) {
        code::coverage(scene.engine, scene.call)?.into_iter().for_each(|coverage| show_coverage(coverage, card));
    } else if let (true, Some(outline), Some(path)) = (is_code(item), outline, &item.path) {
        let row = |OutlineRow { line, depth, head }: &OutlineRow| {
            let link = Link::File { path: scene.file(path)?, line: Some(*line) };
            // A page collapses ordinary spaces.
            let indent = "\u{2003}".repeat(*depth);
            Some(vec![Span::linked(line.to_string(), link), format!("{indent}{head}").into()])
        };
        card.sections.push(Section::new(
            "Outline",
            vec![Block::table(&["Line", "Symbol"], outline.iter().filter_map(row).collect())],
        ));
    }
    Ok(())
}

fn show_coverage(coverage: Coverage, card: &mut Card) {
    card.notices.extend(coverage.problem.map(|problem| Span::toned(problem, Tone::Bad)));
    let skipped = coverage.skipped.iter().map(|(reason, skipped)| {
        vec![reason.as_str().into(), skipped.count.to_string().into(), words::skipped_examples(skipped).into()]
    });
    if !coverage.skipped.is_empty() {
        card.sections
            .push(Section::new("Skipped", vec![Block::table(&["Reason", "Count", "Such as"], skipped.collect())]));
    }
    let facts = [
        Field::new("Indexed", format!("{}, {}", counted(coverage.files, "file"), counted(coverage.symbols, "symbol"))),
        Field::new(
            "Embedded",
            format!("{} of {}", coverage.embedded, counted(coverage.embedded + coverage.unembedded, "passage")),
        ),
        Field::new("Settings", coverage.settings.to_string()),
    ];
    card.details.splice(..0, facts);
}
