//! An event made ready to store: cut to size, serialised and keyed. This is the costly part, so any
//! thread may do it.

use jiff::Timestamp;
use wont_core::event::{Edit, Event, EventKind, Prior, ToolAction};
use wont_core::redacted::{CUT_MARK, Redacted};
use xxhash_rust::xxh3::xxh3_64;

/// Enough for a runner's first error and its closing summary.
const LONGEST_OUTPUT: usize = 8 << 10;
/// Rules match on prompts, commands and added text, so only freak sizes are cut.
const LONGEST_TEXT: usize = 1 << 20;

pub struct Entry {
    pub(super) at: Timestamp,
    pub(super) origin: Option<i64>,
    pub(super) likeness: i64,
    pub(super) is_call: bool,
    pub(super) is_stop: bool,
    pub(super) body: String,
}

impl Entry {
    /// An event from a transcript. `record` tells it from all others, and is the same where a fork
    /// repeats it.
    pub fn recorded(event: Redacted<Event>, record: &str) -> Option<Self> {
        Self::new(event.into_inner(), Some(hash(record)))
    }

    /// What history keeps of an event that a hook saw.
    pub fn live(event: Redacted<Event>) -> Vec<Self> {
        let mut event = event.into_inner();
        let kinds = match std::mem::replace(&mut event.kind, EventKind::Notice) {
            EventKind::Before { .. } | EventKind::Compacting => Vec::new(),
            EventKind::BatchEnd { rejected } => rejected
                .into_iter()
                .map(|(call, result)| EventKind::After { call, result })
                .collect(),
            kind => vec![kind],
        };
        kinds
            .into_iter()
            .filter_map(|kind| Self::new(Event { kind, ..event.clone() }, None))
            .collect()
    }

    pub fn size(&self) -> usize {
        self.body.len()
    }

    /// `None` for an event with a path that is not Unicode.
    pub(super) fn new(mut event: Event, origin: Option<i64>) -> Option<Self> {
        shorten(&mut event.kind);
        Some(Self {
            at: event.at,
            origin,
            likeness: likeness(&event),
            is_call: matches!(event.kind, EventKind::After { .. }),
            is_stop: matches!(event.kind, EventKind::Stop { .. }),
            body: serde_json::to_string(&event).ok()?,
        })
    }
}

/// Stored, so neither the labels nor the hash may change.
fn likeness(event: &Event) -> i64 {
    let subagent = event.subagent.as_deref().unwrap_or_default();
    let (label, text) = match &event.kind {
        EventKind::Before { call } | EventKind::After { call, .. } if !call.id.is_empty() => {
            ("call", call.id.as_str())
        }
        EventKind::Before { .. } | EventKind::After { .. } => {
            return hash(&format!("call at {}", event.at));
        }
        EventKind::Prompt { text } => ("prompt", text.trim()),
        EventKind::Reply { text } | EventKind::Stop { reply: text, .. } => ("reply", text.trim()),
        EventKind::SubagentStart { .. } => ("subagent start", subagent),
        EventKind::SubagentStop => ("subagent stop", subagent),
        EventKind::Start { .. } => ("start", ""),
        EventKind::Notice => ("notice", ""),
        EventKind::BatchEnd { .. } => ("batch end", ""),
        EventKind::Interrupt => ("interrupt", ""),
        EventKind::Compacting => ("compacting", ""),
        EventKind::Compacted { .. } => ("compacted", ""),
        EventKind::End => ("end", ""),
    };
    // A ledger may have cut the text.
    hash(&format!("{label} {}", &text[..text.floor_char_boundary(200)]))
}

pub(super) fn hash(text: &str) -> i64 {
    xxh3_64(text.as_bytes()).cast_signed()
}

fn shorten(kind: &mut EventKind) {
    match kind {
        EventKind::Prompt { text }
        | EventKind::Reply { text }
        | EventKind::Stop { reply: text, .. }
        | EventKind::Compacted { summary: text } => cut(text, LONGEST_TEXT),
        EventKind::After { call, result } => {
            cut(&mut result.output, LONGEST_OUTPUT);
            shorten_action(&mut call.action);
        }
        _ => {}
    }
}

fn shorten_action(action: &mut ToolAction) {
    match action {
        ToolAction::Run { command: text }
        | ToolAction::Own { input: text }
        | ToolAction::Other { input: text } => {
            cut(text, LONGEST_TEXT);
        }
        ToolAction::Read { .. } => {}
        ToolAction::Change { files } => {
            for file in files {
                // Part of a file's former text would make the rest look new.
                if matches!(&file.prior, Prior::Text(text) if text.len() > LONGEST_TEXT) {
                    file.prior = Prior::Unknown;
                }
                match &mut file.edit {
                    Edit::Write(text) | Edit::Insert(text) => cut(text, LONGEST_TEXT),
                    Edit::Replace(replacements) => {
                        replacements.iter_mut().for_each(|replacement| {
                            cut(&mut replacement.old, LONGEST_TEXT);
                            cut(&mut replacement.new, LONGEST_TEXT);
                        })
                    }
                    Edit::Delete => {}
                }
            }
        }
    }
}

/// Keeps the head and a longer tail, where verdicts stand.
fn cut(text: &mut String, limit: usize) {
    if text.len() > limit {
        let head = text.floor_char_boundary(limit * 3 / 8);
        let tail = text.ceil_char_boundary(text.len() - limit * 5 / 8);
        text.replace_range(head..tail, CUT_MARK);
    }
}
