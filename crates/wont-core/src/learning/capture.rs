//! The call that the user stopped, from the invitation to remember why to the example in the note.

use serde::{Deserialize, Serialize};
use wont_shell::listed;

use crate::event::{Edit, ToolAction, ToolCall};
use crate::note::{Note, NoteText};
use crate::redacted::Redact;
use crate::rule::Trigger;
use crate::secrets::{Found, may_hold_credentials, redact};
use crate::text::{clip, excerpt};
use crate::world::World;

const LONGEST_EXAMPLE: usize = 240;
/// Turning one of these down is an answer, not an objection.
const QUESTION_TOOLS: &str = "AskUserQuestion ExitPlanMode EnterPlanMode";

/// A call, redacted and in the form of a `breaks` example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Run(String),
    Write { path: String, added: String },
    Tool(String),
}

impl Deed {
    /// `None` for a call that nobody makes a rule against.
    pub fn of(call: &ToolCall, world: &dyn World) -> Option<Self> {
        let short = |text: &str| clip(redact(text).trim(), LONGEST_EXAMPLE).into_owned();
        match &call.action {
            ToolAction::Run { command } => Some(Self::Run(short(command))),
            ToolAction::Change { files } => {
                let file = files.first()?;
                let added = match &file.edit {
                    Edit::Replace(replacements) => replacements.first().map(|first| &first.new),
                    Edit::Insert(text) | Edit::Write(text) => Some(text),
                    Edit::Delete => None,
                };
                // A longer text would be cut, and what the user minded with it.
                let added = added.filter(|text| text.len() <= LONGEST_EXAMPLE);
                let added = added.map(|text| short(text)).unwrap_or_default();
                Some(Self::Write { path: short(&world.place(&file.path).name()), added })
            }
            ToolAction::Other { .. } if !listed(QUESTION_TOOLS, &call.tool) => {
                Some(Self::Tool(short(&call.tool)))
            }
            ToolAction::Other { .. } | ToolAction::Read { .. } | ToolAction::Own { .. } => None,
        }
    }

    pub fn invitation(&self) -> String {
        let what = match self {
            Self::Run(command) => format!("`{}`", excerpt(command, 100)),
            Self::Write { path, .. } => format!("your change to {}", excerpt(path, 100)),
            Self::Tool(tool) => format!("your call of {}", excerpt(tool, 100)),
        };
        format!(
            "Wont: the user stopped you at {what}. If they mean something lasting, save it with `remember` (kind correction, `when`, action remind); if not, go on."
        )
    }

    /// Makes this the example of a rule that has none and that fires on it.
    pub fn exemplify(&self, text: &mut NoteText) {
        let Ok(Note { rule: Some(rule), spec, .. }) = Note::parse(&text.to_string()) else {
            return;
        };
        let example = rule.triggers.iter().find_map(|trigger| match (self, trigger) {
            (Self::Run(command), Trigger::Run(_)) => Some(command.clone()),
            (Self::Run(command), Trigger::Commit) if command.contains("git ") => {
                Some(command.clone())
            }
            (Self::Write { path, added }, Trigger::Write(..)) if rule.pattern.is_some() => {
                Some(format!("{path}: {added}"))
            }
            (Self::Write { path, .. }, Trigger::Write(..)) => Some(path.clone()),
            (Self::Tool(tool), Trigger::Tool(_)) => Some(tool.clone()),
            _ => None,
        });
        let Some(example) = example.filter(|_| spec.breaks.is_empty()) else { return };
        let mut with_example = text.clone();
        with_example.set("breaks", [example]);
        if Note::parse(&with_example.to_string()).is_ok() {
            *text = with_example;
        }
    }
}

impl Redact for Deed {
    fn hide_by_context(&mut self, found: &mut Found) {
        match self {
            Self::Run(command) => found.in_command(command),
            Self::Write { path, added } if may_hold_credentials(path) => {
                found.in_credential_file(path, added)
            }
            Self::Write { .. } | Self::Tool(_) => {}
        }
    }

    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::Run(text) | Self::Tool(text) => visit(text),
            Self::Write { path, added } => [path, added].into_iter().for_each(visit),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rule_that_fires_on_the_call_takes_it_as_its_example() {
        let run = Deed::Run("cd web && npm i left-pad".into());
        let write = Deed::Write { path: "src/a.ts".into(), added: "console.log(1)".into() };
        for (deed, front, example) in [
            (&run, "when: run npm", Some("cd web && npm i left-pad")),
            (&run, "when: run npm\nbreaks: npm ci", Some("npm ci")),
            (&run, "when: run yarn", None),
            (&run, "when: [commit, prompt, fail]", None),
            (&run, "kind: fact", None),
            (&write, "when: write src/**", Some("src/a.ts")),
            (&write, "when: write *.ts\nmatch: console", Some("src/a.ts: console.log(1)")),
            (&write, "when: write *.ts\nmatch: debugger", None),
        ] {
            let mut text = NoteText::new(&format!("---\n{front}\n---\nNo.")).unwrap();
            deed.exemplify(&mut text);
            assert_eq!(text.list("breaks").pop().as_deref(), example, "{front}");
        }
    }
}
