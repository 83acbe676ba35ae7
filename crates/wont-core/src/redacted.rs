//! Proof, in a type, that a value holds no secret. The store accepts nothing else.

use std::ops::Deref;

use crate::event::{CallResult, Edit, Event, EventKind, Prior, ToolAction, ToolCall};
use crate::secrets;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct Redacted<T>(T);

impl<T: Redact> Redacted<T> {
    pub fn new(mut value: T) -> Self {
        let mut known = secrets::Known::default();
        value.each_text(&mut |text| known.learn(text));
        if let Some(hide) = known.redactor() {
            value.each_text(&mut |text| *text = hide(text));
        }
        Self(value)
    }

    /// Keeps the start and the end of each text past `limit` bytes. Cutting comes after redacting,
    /// or half a key would go unrecognised.
    pub fn cut(mut self, limit: usize) -> Self {
        self.0.each_text(&mut |text| {
            if text.len() > limit {
                let head = text.floor_char_boundary(limit / 2);
                let tail = text.ceil_char_boundary(text.len() - limit / 2);
                text.replace_range(head..tail, CUT_MARK);
            }
        });
        self
    }
}

/// Stands where stored text was cut.
pub const CUT_MARK: &str = "\n[…cut…]\n";

impl<T> Redacted<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A value with free text in it.
pub trait Redact {
    /// Visits every text that a person, an agent or a program could have put a secret in.
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String));
}

impl Redact for String {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(self);
    }
}

impl Redact for Event {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match &mut self.kind {
            EventKind::Prompt { text }
            | EventKind::Reply { text }
            | EventKind::Stop { reply: text, .. }
            | EventKind::Compacted { summary: text } => visit(text),
            EventKind::Before { call } => call.each_text(visit),
            EventKind::After { call, result } => {
                call.each_text(visit);
                result.each_text(visit);
            }
            EventKind::BatchEnd { rejected } => {
                for (call, result) in rejected {
                    call.each_text(visit);
                    result.each_text(visit);
                }
            }
            EventKind::Start { .. }
            | EventKind::SubagentStart { .. }
            | EventKind::SubagentStop
            | EventKind::Notice
            | EventKind::Interrupt
            | EventKind::Compacting
            | EventKind::End => {}
        }
    }
}

impl Redact for ToolCall {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match &mut self.action {
            ToolAction::Run { command: text }
            | ToolAction::Own { input: text }
            | ToolAction::Other { input: text } => {
                visit(text);
            }
            ToolAction::Change { files } => {
                for file in files {
                    match &mut file.edit {
                        Edit::Write(text) | Edit::Insert(text) => visit(text),
                        Edit::Replace(replacements) => {
                            for replacement in replacements {
                                visit(&mut replacement.old);
                                visit(&mut replacement.new);
                            }
                        }
                        Edit::Delete => {}
                    }
                    if let Prior::Text(text) = &mut file.prior {
                        visit(text);
                    }
                }
            }
            ToolAction::Read { .. } => {}
        }
    }
}

impl Redact for CallResult {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(&mut self.output);
    }
}
