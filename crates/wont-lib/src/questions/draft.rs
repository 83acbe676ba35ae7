//! The file that the user wants made of some lessons.

use std::path::PathBuf;

use wont_agents::claude::{COMMANDS, SKILLS};
use wont_agents::instructions::CLAUDE_RULES;

/// Without a text, the lessons are listed as they are.
pub struct Draft {
    pub form: Form,
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    #[default]
    Skill,
    Command,
    Rule,
}

impl Form {
    pub(super) fn path(self, name: &str) -> PathBuf {
        match self {
            Self::Skill => format!("{SKILLS}/{name}/SKILL.md"),
            Self::Command => format!("{COMMANDS}/{name}.md"),
            Self::Rule => format!("{CLAUDE_RULES}{name}.md"),
        }
        .into()
    }
}
