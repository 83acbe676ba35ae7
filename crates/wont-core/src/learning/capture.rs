//! The call that the user stopped, from the invitation to remember why to the example in the note.

use std::path::Path;

use crate::event::{Edit, FileEdit, Prior, Purpose, ToolAction, ToolCall};
use crate::judge::Examples;
use crate::note::{Note, NoteText};
use crate::redacted::CUT_MARK;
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

    /// The call again, as far as it was kept.
    pub fn to_call(&self, root: &Path) -> ToolCall {
        let (tool, action) = match self {
            Self::Run(command) => ("", ToolAction::Run { command: command.clone() }),
            Self::Write { path, added } => {
                let edit = Edit::Insert(if added.is_empty() {
                    CUT_MARK.to_string()
                } else {
                    added.clone()
                });
                (
                    "",
                    ToolAction::Change {
                        files: vec![FileEdit {
                            path: root.join(path),
                            edit,
                            prior: Prior::Unknown,
                        }],
                    },
                )
            }
            Self::Tool(tool) => (tool.as_str(), ToolAction::Other { input: String::new() }),
        };
        ToolCall { id: String::new(), tool: tool.to_owned(), action }
    }

    pub fn invitation(&self) -> String {
        let what = match self {
            Self::Run(command) => format!("`{}`", excerpt(command, 100)),
            Self::Write { path, .. } => format!("your change to {}", excerpt(path, 100)),
            Self::Tool(tool) => format!("your call of {}", excerpt(tool, 100)),
        };
        format!(
            "Wont: the user stopped you at {what}. If they mean something lasting, save it with `remember` as a rule; if not, go on."
        )
    }

    /// Makes this the example of a rule that has none and that fires on it.
    pub fn exemplify(&self, text: &mut NoteText, examples: &Examples<'_>) {
        let Ok(Note { rule: Some(rule), spec, .. }) = Note::parse(&text.to_string()) else {
            return;
        };
        let example = rule.triggers.iter().find_map(|trigger| match (self, trigger) {
            (Self::Run(command), Trigger::Run(_) | Trigger::Line(_)) => Some(command.clone()),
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
        let check = |rule: &mut _, spec: &_| examples.check(rule, spec);
        if Note::parse_with(&with_example.to_string(), check).is_ok() {
            *text = with_example;
        }
    }
}
