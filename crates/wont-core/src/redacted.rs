//! Proof, in a type, that a value holds no secret. The store accepts nothing else.

use std::ops::Deref;

use crate::event::{CallResult, CallStatus, Edit, Event, EventKind, Prior, ToolAction, ToolCall};
use crate::secrets::{self, Found, SecretHashes};

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct Redacted<T>(T);

impl<T: Redact> Redacted<T> {
    pub fn new(value: T) -> Self {
        Self::in_session(value, &mut SecretHashes::default())
    }

    /// Also hides the secrets that the session has `seen`, to which it adds this value's.
    pub fn in_session(mut value: T, seen: &mut SecretHashes) -> Self {
        let mut found = Found { seen: std::mem::take(seen), ..Found::default() };
        value.hide_by_context(&mut found);
        value.each_text(&mut |text| found.in_text(text));
        *seen = found.seen;
        found.unusual.iter().for_each(|secret| seen.add(secret));
        let mut here = SecretHashes::default();
        found.ordinary.iter().for_each(|secret| here.add(secret));
        if found.has_any || !seen.is_empty() || !here.is_empty() {
            value.each_text(&mut |text| {
                // Each text is judged whole first, as hiding a part of a secret would disguise the rest.
                if found.has_any {
                    *text = secrets::redact(text).into_owned();
                }
                seen.hide(text);
                here.hide(text);
            });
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

    /// Hides the secrets that a command or a path gives away, and no text by itself.
    fn hide_by_context(&mut self, _: &mut Found) {}

    /// Hides these values and no others, and returns at how many places.
    fn hide_values(&mut self, values: &SecretHashes) -> usize {
        let mut places = 0;
        self.each_text(&mut |text| places += values.hide(text));
        places
    }
}

impl Redact for String {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(self);
    }
}

impl Redact for Event {
    fn hide_by_context(&mut self, found: &mut Found) {
        match &mut self.kind {
            EventKind::Prompt { text } => found.in_prompt(text),
            EventKind::Reply { text } | EventKind::Stop { reply: text, .. } => found.in_reply(text),
            EventKind::Before { call } => found.in_call(call, None),
            EventKind::After { call, result } => {
                found.in_call(call, Some(result));
                // A file that was read serves only to learn its secrets.
                if matches!(call.action, ToolAction::Read { .. })
                    && result.status == CallStatus::Succeeded
                {
                    result.output.clear();
                }
            }
            EventKind::BatchEnd { rejected } => {
                for (call, _) in rejected {
                    found.in_call(call, None);
                }
            }
            _ => {}
        }
    }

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
