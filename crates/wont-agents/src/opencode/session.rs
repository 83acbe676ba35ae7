//! A stored session's messages and their parts, as the events that the plugin would have shown.

use std::collections::VecDeque;

use jiff::Timestamp;
use wont_core::event::{CallResult, CallStatus, Event, EventKind, ToolAction, ToolCall};

use super::tools;
use crate::claude::prompts::is_from_machine;
use crate::decoder::{BadLine, Decoder, Item};
use crate::json::{Json, Object};
use crate::tools::shell_name;

/// Begins the title that a session has until a model has named it.
const UNTITLED: &str = "New session - ";
/// Stands for the prompt where the user ran a command with `!`.
const USERS_COMMAND: &str = "The following tool was executed by the user";

/// What has been decoded of a session and its subagents.
#[derive(Default)]
pub struct Session {
    items: VecDeque<Item>,
    pub bad_records: usize,
}

pub struct Header {
    pub id: String,
    /// The main session, which is `id` itself but for a subagent.
    pub root: String,
    pub folder: String,
    pub title: String,
}

/// Decodes the messages of one agent, main or not.
pub struct Speaker<'a> {
    session: &'a mut Session,
    /// Who acts, where and when, as of the latest part.
    place: Event,
    /// Whether the next answer holds a command that the user ran, for which the agent is not to blame.
    is_users_command: bool,
    /// Whether the client is about to send a prompt again, as it does after an overflow.
    is_repeating: bool,
}

impl Session {
    pub(super) fn begin(&mut self, Header { id, root, folder, title }: Header) -> Speaker<'_> {
        let subagent = (id != root).then_some(id);
        if subagent.is_none() && !title.is_empty() && !title.starts_with(UNTITLED) {
            self.items.push_back(Item::Title { session: root.clone(), title });
        }
        let place = Event {
            session: root,
            subagent,
            at: Timestamp::UNIX_EPOCH,
            cwd: folder.into(),
            branch: None,
            kind: EventKind::Notice,
        };
        Speaker { session: self, place, is_users_command: false, is_repeating: false }
    }
}

/// It has no lines, and gives all at their end.
impl Decoder for Session {
    fn decode(&mut self, _: &str, _: u64, _: &mut VecDeque<Item>) -> Result<(), BadLine> {
        Err(BadLine)
    }

    fn finish(&mut self, items: &mut VecDeque<Item>) -> Option<u64> {
        // What a subagent saw must be known before its parent repeats it.
        self.items.make_contiguous().sort_by_key(|item| match item {
            Item::Event { event, .. } => Some(event.at),
            Item::Title { .. } => None,
        });
        items.append(&mut self.items);
        Some(0)
    }

    fn bad_records(&self) -> usize {
        self.bad_records
    }
}

impl Speaker<'_> {
    pub fn message(&mut self, message: &str, parts: &[String]) {
        let message = Object::parse(message).unwrap_or_default();
        let Some(created) = time(message.get("time"), "created") else {
            self.session.bad_records += 1;
            return;
        };
        let parsed: Vec<_> = parts.iter().filter_map(|part| Object::parse(part).ok()).collect();
        self.session.bad_records += parts.len() - parsed.len();
        self.advance(Some(created));
        // A fork gives its copies new ids, and keeps their times. It copies no subagents.
        let subagent = self.place.subagent.as_deref().unwrap_or_default();
        let record = format!("opencode {subagent} {created}");
        let is_users_command = std::mem::take(&mut self.is_users_command);
        match message.get("role").text().as_str() {
            "user" => self.prompt(&record, &parsed),
            "assistant" if message.get("summary").is_true() => {
                self.summary(&record, &message, &parsed)
            }
            "assistant" if !is_users_command => self.answer(&record, &message, &parsed),
            _ => {}
        }
    }

    fn prompt(&mut self, record: &str, parts: &[Object]) {
        self.is_users_command = parts
            .iter()
            .any(|it| it.get("synthetic").is_true() && it.get("text").text() == USERS_COMMAND);
        let overflows =
            parts.iter().any(|it| it.get("overflow").is_true() && it.get("auto").is_true());
        let is_repeat = std::mem::replace(&mut self.is_repeating, overflows);
        let text = all_words(parts);
        if self.place.subagent.is_none()
            && !is_repeat
            && !text.is_empty()
            && !is_from_machine(&text)
        {
            let record = format!("{record} prompt {}", text.len());
            self.give(self.place.with_kind(EventKind::Prompt { text }), record);
        }
    }

    fn summary(&mut self, record: &str, message: &Object, parts: &[Object]) {
        let (summary, completed) = (all_words(parts), time(message.get("time"), "completed"));
        if completed.is_none() || !message.get("error").is_null() {
            self.is_repeating = false;
        } else if !summary.is_empty() {
            self.advance(completed);
            self.give(
                self.place.with_kind(EventKind::Compacted { summary }),
                format!("{record} summary"),
            );
        }
    }

    fn answer(&mut self, record: &str, message: &Object, parts: &[Object]) {
        if let Some(cwd) = message.get("path").object().get("cwd").string() {
            self.place.cwd = cwd.into();
        }
        let (completed, error) = (time(message.get("time"), "completed"), message.get("error"));
        let is_call = |part: &Object| part.get("type").text() == "tool";
        let ends_turn = completed.is_some()
            && error.is_null()
            && self.place.subagent.is_none()
            && !parts.iter().any(is_call)
            && !matches!(message.get("finish").text().as_str(), "tool-calls" | "unknown");
        let last_words = parts.iter().rposition(|part| words(part).is_some());
        for (index, part) in parts.iter().enumerate() {
            // Words that are still arriving would be stored cut short.
            let is_whole = completed.is_some() || time(part.get("time"), "end").is_some();
            if is_call(part) {
                self.call(record, part, completed.is_some());
            } else if let Some(text) = words(part).filter(|_| is_whole) {
                let record = format!("{record} words {index} {}", text.len());
                self.advance(time(part.get("time"), "start"));
                let kind = if ends_turn && last_words == Some(index) {
                    self.advance(completed);
                    EventKind::Stop { reply: text, held: false, busy: false }
                } else {
                    EventKind::Reply { text }
                };
                self.give(self.place.with_kind(kind), record);
            }
        }
        if error.object().get("name").text() == "MessageAbortedError"
            && self.place.subagent.is_none()
        {
            self.advance(completed);
            self.give(self.place.with_kind(EventKind::Interrupt), format!("{record} interrupt"));
        }
    }

    fn call(&mut self, record: &str, part: &Object, is_message_over: bool) {
        let (state, mut tool) = (part.get("state").object(), part.get("tool").text());
        let mut cwd = self.place.cwd.clone();
        let action = tools::action(&tool, state.get("input"), &mut cwd);
        let result = match state.get("status").text().as_str() {
            "completed" => {
                let metadata = state.get("metadata").object();
                tools::result(&action, metadata.get("exit"), own_output(&action, &state, &metadata))
            }
            "error" => tools::failure(state.get("error").text()),
            "running" if is_message_over => {
                CallResult { status: CallStatus::Unfinished, ..CallResult::default() }
            }
            _ => return,
        };
        if matches!(action, ToolAction::Run { .. }) {
            tool = shell_name(&tool, &cwd);
        }
        self.advance(time(state.get("time"), "end"));
        let call = ToolCall { id: part.get("callID").text(), tool, action };
        let record = format!("{record} call {}", call.id);
        self.give(Event { cwd, ..self.place.with_kind(EventKind::After { call, result }) }, record);
    }

    /// History is ordered by time, which so never runs backwards.
    fn advance(&mut self, to: Option<Timestamp>) {
        self.place.at = self.place.at.max(to.unwrap_or(self.place.at));
    }

    fn give(&mut self, event: Event, record: String) {
        self.session.items.push_back(Item::Event { event: Box::new(event), record });
    }
}

/// What a tool gave, without what the plugin added for the model.
fn own_output(action: &ToolAction, state: &Object, metadata: &Object) -> String {
    let output = state.get("output").text();
    if let Some(added) = metadata.get("wont").string() {
        return output.replace(&format!("\n\n{added}"), "");
    }
    // Earlier plugins left no mark, but the client keeps a short output of a command twice.
    let printed =
        metadata.get("output").string().filter(|_| matches!(action, ToolAction::Run { .. }));
    let is_added_to = |printed: &String| {
        let rest = output.strip_prefix(printed.as_str()).unwrap_or_default();
        rest.starts_with("\n\n") && !rest.trim_start().starts_with('<')
    };
    printed.filter(is_added_to).unwrap_or(output)
}

/// The text of a part that a person or the model wrote, and not the client or a plugin.
fn words(part: &Object) -> Option<String> {
    let is_own = part.get("type").text() == "text"
        && !part.get("synthetic").is_true()
        && !part.get("ignored").is_true();
    is_own.then(|| part.get("text").text()).filter(|text| !text.trim().is_empty())
}

fn all_words(parts: &[Object]) -> String {
    parts.iter().filter_map(words).collect::<Vec<_>>().join("\n")
}

fn time(times: Json, key: &str) -> Option<Timestamp> {
    Timestamp::from_millisecond(times.object().get(key).source().parse().ok()?).ok()
}
