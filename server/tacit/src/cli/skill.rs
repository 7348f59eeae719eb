//! `tacit skill`.

use serde_json::json;
use tacit_engine::guidance;
use tacit_model::{Item, Result};
use tacit_text::clip;

use super::{Outcome, Shell, items, output};

const ABSTRACT_CHARS: usize = 160;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every skill that this project has or inherits, and which overrides which
    List,
    /// Print the skill that is in force under a name
    Read {
        /// A skill's name or address
        name: String,
        /// Another file in its folder
        file: Option<String>,
    },
}

impl Command {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        match self {
            Self::List => {
                let skills = guidance::skills(&shell.engine, &shell.call)?;
                shell.show(&json!({ "items": skills }), |_| skills.iter().map(row).collect())
            }
            Self::Read { name, file } => {
                let skill = guidance::read_skill(&shell.engine, &shell.call, &name, file.as_deref())?;
                shell.show(&skill, |skill| {
                    if file.is_some() { output::safe(&skill.text) } else { items::card(&skill.item, &skill.text) }
                })
            }
        }
    }
}

fn row(skill: &Item) -> String {
    let facts = tacit_editor::words::standing_of_skill(skill);
    format!(
        "{}  {}\n    {}\n",
        output::bold(&skill.title),
        output::dim(facts),
        output::safe(clip(&skill.summary, ABSTRACT_CHARS))
    )
}
