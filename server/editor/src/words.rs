//! Results in words for people, where the terminal and editors say the same.

use tacit_model::Item;

/// Where a skill comes from, and what it overrides or is overridden by.
pub fn standing_of_skill(item: &Item) -> String {
    let Some(skill) = item.details.skill() else { return String::new() };
    let overrides: Vec<String> = skill.overrides().iter().map(ToString::to_string).collect();
    let facts = [
        Some(format!("from {}", skill.from)),
        (!overrides.is_empty()).then(|| format!("overrides {}", overrides.join(", "))),
        skill.overridden_by().map(|home| format!("overridden by {home}")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
