//! The call that the user stopped, from the invitation to remember why to the example in the note.

use crate::event::{Edit, Purpose, ToolAction, ToolCall};
use crate::judge::{Guards, check_examples};
use crate::note::{Note, NoteText};
use crate::rule::Trigger;
use crate::secrets::redact;
use crate::session::StoppableCall;
use crate::text::{clip, excerpt};
use crate::world::World;

const LONGEST_EXAMPLE: usize = 240;

impl StoppableCall {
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
            // A no to a question is an answer, and no correction.
            ToolAction::Other { .. }
                if !matches!(world.purpose_of(call), Purpose::Question { .. }) =>
            {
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
    pub fn exemplify(&self, text: &mut NoteText, guards: &dyn Guards) {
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
        let check = |rule: &_, spec: &_| check_examples(rule, spec, guards);
        if Note::parse_with(&with_example.to_string(), check).is_ok() {
            *text = with_example;
        }
    }
}
