//! Claude Code's transcripts, old and new, as the events that its hooks would have shown.

mod record;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use wont_core::event::{CallResult, CallStatus, Event, EventKind, ToolAction, ToolCall};

use self::record::{Record, classify, without_machine_text};
use super::{Environment, tools};
use crate::decoder::{BadLine, Decoder, Item};
use crate::json::{Json, Object};
use crate::tools::content_text;

/// Where the client keeps its transcripts.
pub fn folder(client: &Environment) -> PathBuf {
    client.config_folder().join("projects")
}

/// The worktree that the client made for an agent, if `cwd` is in one. It is deleted when the agent
/// is done.
pub fn own_worktree(cwd: &Path) -> Option<&Path> {
    cwd.ancestors()
        .find(|folder| folder.parent().is_some_and(|parent| parent.ends_with(super::WORKTREES)))
}

pub struct Transcript {
    /// What the latest line said of where and when, which stands for lines that do not say.
    place: Place,
    /// Calls whose result has not come yet.
    calls: Vec<(Place, ToolCall)>,
    /// The main agent's latest words. Only what follows shows whether they ended the turn.
    words: Option<Words>,
    /// Whether a hook has held this turn.
    held: bool,
    has_custom_title: bool,
}

#[derive(Clone, Default)]
struct Place {
    session: String,
    subagent: Option<String>,
    at: Timestamp,
    cwd: PathBuf,
    branch: Option<String>,
    uuid: Option<String>,
    offset: u64,
}

struct Words {
    place: Place,
    text: String,
    ends_turn: bool,
}

impl Decoder for Transcript {
    fn decode(
        &mut self,
        line: &str,
        offset: u64,
        items: &mut VecDeque<Item>,
    ) -> Result<(), BadLine> {
        let Some(record) =
            serde_json::from_str::<Record>(line).ok().filter(|_| line.starts_with('{'))
        else {
            // A type of line that means nothing here may use a known key in its own way.
            let kind = Object::parse(line).map_err(|_| BadLine)?.get("type").text();
            return if kind == "user" || kind == "assistant" { Err(BadLine) } else { Ok(()) };
        };
        self.place.offset = offset;
        self.read(&record, items);
        Ok(())
    }

    fn finish(&mut self, items: &mut VecDeque<Item>) -> Option<u64> {
        let open_words =
            self.words.as_ref().filter(|words| !words.ends_turn).map(|words| words.place.offset);
        self.release_words(self.words.as_ref().is_some_and(|words| words.ends_turn), items);
        self.calls.iter().map(|(place, _)| place.offset).chain(open_words).min()
    }
}

impl Transcript {
    /// `session` and `at` stand in until a line gives its own.
    pub fn new(session: String, at: Timestamp) -> Self {
        let place = Place { session, at, ..Place::default() };
        Self { place, calls: Vec::new(), words: None, held: false, has_custom_title: false }
    }

    fn read(&mut self, record: &Record, items: &mut VecDeque<Item>) {
        match record.r#type.text().as_str() {
            "user" => {
                self.locate(record);
                self.user(record, items);
            }
            "assistant" if !record.is_api_error_message.is_true() => {
                self.locate(record);
                self.assistant(record, items);
            }
            "attachment" if record.attachment.get("type").text() == "queued_command" => {
                self.locate(record);
                let text = content_text(record.attachment.get("prompt"));
                let kind = classify(&text, record.attachment.get("origin"));
                if let Some(kind) = kind.filter(|_| self.place.subagent.is_none()) {
                    self.release_words(false, items);
                    items.push_back(self.place.clone().item(kind));
                }
            }
            "system"
                if matches!(
                    record.subtype.text().as_str(),
                    "stop_hook_summary" | "turn_duration"
                ) =>
            {
                self.release_words(true, items);
            }
            // Some versions show a subagent's lines inside the parent's transcript.
            "progress" if record.data.get("type").text() == "agent_progress" => {
                if let Ok(inner) =
                    serde_json::from_str::<Record>(record.data.get("message").source())
                    && inner.data.get("type").is_null()
                {
                    self.locate(record);
                    self.read(&Record { agent_id: record.data.get("agentId"), ..inner }, items);
                }
            }
            "custom-title" => {
                self.has_custom_title = true;
                self.title(record, record.custom_title, items);
            }
            "ai-title" if !self.has_custom_title => self.title(record, record.ai_title, items),
            _ => {}
        }
    }

    fn locate(&mut self, record: &Record) {
        let place = &mut self.place;
        let given = |field: Json| field.string().filter(|text| !text.is_empty());
        place.subagent = given(record.agent_id)
            .or_else(|| record.is_sidechain.is_true().then(|| "sidechain".into()));
        place.uuid = given(record.uuid);
        if let Some(session) = given(record.session_id) {
            place.session = session;
        }
        if let Ok(at) = record.timestamp.text().parse() {
            place.at = at;
        }
        if let Some(cwd) = given(record.cwd) {
            place.cwd = cwd.into();
            place.branch = given(record.git_branch).filter(|branch| branch != "HEAD");
        }
    }

    fn title(&self, record: &Record, title: Json, items: &mut VecDeque<Item>) {
        let session = record.session_id.string().unwrap_or_else(|| self.place.session.clone());
        items.extend(title.string().map(|title| Item::Title { session, title }));
    }

    fn assistant(&mut self, record: &Record, items: &mut VecDeque<Item>) {
        let (text, blocks) = content(record);
        let is_main = self.place.subagent.is_none();
        // The client itself speaks under this model's name.
        if !text.trim().is_empty() && record.message.get("model").text() != "<synthetic>" {
            if is_main {
                self.release_words(false, items);
                let ends_turn = record.message.get("stop_reason").text() == "end_turn";
                self.words = Some(Words { place: self.place.clone(), text, ends_turn });
            } else {
                items.push_back(self.place.clone().item(EventKind::Reply { text }));
            }
        }
        for block in blocks.iter().filter(|block| block.get("type").text() == "tool_use") {
            if is_main {
                self.release_words(false, items);
            }
            let (id, tool) = (block.get("id").text(), block.get("name").text());
            self.calls.push((
                self.place.clone(),
                tools::call(id, tool, block.get("input"), &self.place.cwd),
            ));
        }
    }

    fn user(&mut self, record: &Record, items: &mut VecDeque<Item>) {
        let (text, blocks) = content(record);
        for block in blocks.iter().filter(|block| block.get("type").text() == "tool_result") {
            self.result(record, block, items);
        }
        if self.place.subagent.is_some() {
            return;
        }
        let kind = if record.is_compact_summary.is_true() {
            Some(EventKind::Compacted { summary: without_machine_text(&text) })
        } else if record.is_meta.is_true() {
            if text.starts_with("Stop hook feedback") {
                self.release_words(true, items);
                self.held = true;
            }
            None
        } else {
            classify(&text, record.origin)
        };
        let Some(kind) = kind else { return };
        let begins_turn = matches!(kind, EventKind::Prompt { .. } | EventKind::Notice);
        self.release_words(begins_turn, items);
        if begins_turn {
            self.held = false;
            self.abandon_calls(items);
        }
        items.push_back(self.place.clone().item(kind));
    }

    fn result(&mut self, record: &Record, block: &Object, items: &mut VecDeque<Item>) {
        let id = block.get("tool_use_id").text();
        let Some(index) = self.calls.iter().rposition(|(_, call)| call.id == id) else { return };
        let (mut place, mut call) = self.calls.remove(index);
        let shown = block.get("content");
        let mut result = if block.get("is_error").is_true() {
            tools::failure(content_text(shown))
        } else if record.tool_use_result.is_null()
            || matches!(call.action, ToolAction::Other { .. })
        {
            tools::success(&mut call, shown)
        } else {
            tools::success(&mut call, record.tool_use_result)
        };
        if result.status == CallStatus::Failed
            && record.tool_denial_kind.text() == "permission-rule"
        {
            result.status = CallStatus::Blocked;
        }
        if result.output.contains("<system-reminder>") {
            result.output = without_machine_text(&result.output);
        }
        place.at = self.place.at;
        items.push_back(place.call_item(call, result));
    }

    /// A new turn shows that the main agent's open calls died with the last one.
    fn abandon_calls(&mut self, items: &mut VecDeque<Item>) {
        for (place, call) in self.calls.extract_if(.., |(place, _)| place.subagent.is_none()) {
            items.push_back(place.call_item(
                call,
                CallResult { status: CallStatus::Unfinished, ..Default::default() },
            ));
        }
    }

    fn release_words(&mut self, ended_turn: bool, items: &mut VecDeque<Item>) {
        let Some(Words { place, text, .. }) = self.words.take() else { return };
        let kind = if ended_turn {
            EventKind::Stop { reply: text, held: self.held, busy: false }
        } else {
            EventKind::Reply { text }
        };
        items.push_back(place.item(kind));
    }
}

impl Place {
    fn item(self, kind: EventKind) -> Item {
        let line = self.uuid.unwrap_or_else(|| format!("{} {}", self.session, self.offset));
        // One line can hold words and several calls.
        let record = match &kind {
            EventKind::After { call, .. } => format!("{line} {} {}", self.at, call.id),
            _ => format!("{line} {}", self.at),
        };
        let Self { session, subagent, at, cwd, branch, .. } = self;
        Item::Event { event: Box::new(Event { session, subagent, at, cwd, branch, kind }), record }
    }

    fn call_item(self, call: ToolCall, result: CallResult) -> Item {
        self.item(EventKind::After { call, result })
    }
}

/// A message's text, and its blocks.
fn content<'a>(record: &Record<'a>) -> (String, Vec<Object<'a>>) {
    let content = record.message.get("content");
    if let Some(text) = content.string() {
        return (text, Vec::new());
    }
    let blocks: Vec<Object> = serde_json::from_str(content.source()).unwrap_or_default();
    let texts: Vec<String> = blocks.iter().filter_map(|block| block.get("text").string()).collect();
    (texts.join("\n"), blocks)
}
