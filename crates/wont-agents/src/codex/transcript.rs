//! Codex's transcripts, old and new, as the events that its hooks would have shown.

use std::collections::VecDeque;
use std::path::PathBuf;

use wont_core::event::{
    CallResult, CallStatus, Edit, Event, EventKind, FileEdit, Prior, ToolAction, ToolCall,
};

use super::tools::{self, ToolOutput};
use crate::decoder::{BadLine, Decoder, Item};
use crate::json::{Json, Object};
use crate::patch;
use crate::tools::content_text;

pub struct Transcript {
    /// Who acts, where and when, as of the latest line.
    place: Event,
    /// The turn's id, which a fork's copy keeps.
    turn: String,
    /// Reading goes on from here, since only a turn's first lines say where it takes place.
    turn_start: u64,
    /// The turn's events so far.
    events: usize,
    calls: Vec<Open>,
    /// The turn's calls that have their result. The client reports most of them twice.
    closed: Vec<String>,
    /// Each call that waits for more of a running command, with that command's number.
    polls: Vec<(String, String)>,
    /// The agent's latest words. Only what follows shows whether they ended the turn.
    words: Option<(jiff::Timestamp, String)>,
}

struct Open {
    call: ToolCall,
    cwd: PathBuf,
    /// The number of a command that goes on running, and what it has printed.
    process: Option<String>,
    output: String,
}

impl Transcript {
    pub fn begun_by(first_line: &Object) -> Option<Self> {
        if first_line.get("type").text() != "session_meta" {
            return None;
        }
        let meta = first_line.get("payload").object();
        let (id, role) = (meta.get("id").string()?, meta.get("source").object().get("subagent"));
        let parent = role.object().get("thread_spawn").object().get("parent_thread_id");
        let session = meta.get("session_id").string().filter(|_| !role.is_null());
        let place = Event {
            session: session.or(parent.string()).unwrap_or_else(|| id.clone()),
            subagent: (!role.is_null()).then(|| id.clone()),
            at: first_line.get("timestamp").text().parse().unwrap_or_default(),
            cwd: meta.get("cwd").text().into(),
            branch: meta.get("git").object().get("branch").string(),
            kind: EventKind::Notice,
        };
        let (calls, closed, polls) = Default::default();
        Some(Self { place, turn: id, turn_start: 0, events: 0, calls, closed, polls, words: None })
    }
}

impl Decoder for Transcript {
    fn decode(
        &mut self,
        line: &str,
        offset: u64,
        items: &mut VecDeque<Item>,
    ) -> Result<(), BadLine> {
        let record = Object::parse(line).map_err(|_| BadLine)?;
        self.place.at = record.get("timestamp").text().parse().unwrap_or(self.place.at);
        let payload = record.get("payload").object();
        let text = |key| payload.get(key).text();
        match (record.get("type").text().as_str(), text("type").as_str()) {
            ("turn_context", _) if !text("cwd").is_empty() => self.place.cwd = text("cwd").into(),
            ("compacted", _) if !text("message").is_empty() => {
                self.emit(EventKind::Compacted { summary: text("message") }, items);
            }
            ("event_msg", "task_started") => {
                self.end_turn(true, items);
                let turn = payload.get("turn_id").string();
                self.turn = turn.unwrap_or_else(|| format!("{} {offset}", self.place.session));
                (self.turn_start, self.events) = (offset, 0);
            }
            ("event_msg", "task_complete") => self.end_turn(true, items),
            ("event_msg", "turn_aborted") => {
                self.end_turn(false, items);
                if text("reason") == "interrupted" {
                    self.emit(EventKind::Interrupt, items);
                }
            }
            ("event_msg", "user_message") => self.prompt(text("message"), items),
            ("event_msg", "item_completed") => self.item(&payload.get("item").object(), items),
            ("response_item", "message") if text("role") == "assistant" => {
                self.release_words(false, items);
                let words = content_text(payload.get("content"));
                self.words = (!words.trim().is_empty()).then_some((self.place.at, words));
            }
            ("response_item", "function_call" | "custom_tool_call") => {
                self.release_words(false, items);
                self.open(&payload);
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                self.answer(&text("call_id"), &content_text(payload.get("output")), items);
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, items: &mut VecDeque<Item>) -> Option<u64> {
        self.release_words(false, items);
        Some(self.turn_start)
    }
}

impl Transcript {
    fn prompt(&mut self, text: String, items: &mut VecDeque<Item>) {
        self.release_words(false, items);
        if self.place.subagent.is_none() && !text.trim().is_empty() {
            self.emit(EventKind::Prompt { text }, items);
        }
    }

    fn open(&mut self, payload: &Object) {
        let text = |key| payload.get(key).text();
        let arguments = text("arguments");
        let input: Json = serde_json::from_str(&arguments).unwrap_or(payload.get("input"));
        let (id, fields) = (text("call_id"), input.object());
        let tool = match text("namespace") {
            server if server.starts_with("mcp__") => {
                format!("{}__{}", server.trim_end_matches('_'), text("name"))
            }
            _ => text("name"),
        };
        if tool == "write_stdin" {
            return self.polls.push((id, fields.get("session_id").source().to_owned()));
        }
        // In code mode a script makes the calls, and each is reported as an item. The script and
        // its output would store them again, and past any redaction that goes by the command.
        if tool == "exec" || (tool == "wait" && !fields.get("cell_id").is_null()) {
            return;
        }
        let workdir = fields.get("workdir").string();
        let cwd = workdir.map_or_else(|| self.place.cwd.clone(), |it| self.place.cwd.join(it));
        let call = tools::call(id, tool, input, &cwd);
        self.calls.push(Open { call, cwd, process: None, output: String::new() });
    }

    fn answer(&mut self, id: &str, text: &str, items: &mut VecDeque<Item>) {
        let polled = self.polls.extract_if(.., |(poll, _)| poll == id).last().map(|(_, it)| it);
        let is_meant =
            |open: &Open| open.call.id == id || (polled.is_some() && open.process == polled);
        let Some(index) = self.calls.iter().rposition(is_meant) else { return };
        let open = &mut self.calls[index];
        let mut result = tools::result(&open.call, text);
        open.output.push_str(&result.output);
        open.process = ToolOutput::read(text).process;
        if open.process.is_none() {
            let Open { call, cwd, output, .. } = self.calls.remove(index);
            result.output = output;
            self.close(call, cwd, result, items);
        }
    }

    /// Newer versions report what ran, also where it was a script of the model's that made the call.
    fn item(&mut self, item: &Object, items: &mut VecDeque<Item>) {
        let id = item.get("id").text();
        let open = self.calls.iter().rposition(|open| open.call.id == id);
        match item.get("type").text().as_str() {
            "UserMessage" => self.prompt(content_text(item.get("content")), items),
            _ if self.closed.contains(&id) => {}
            "CommandExecution" => {
                let (call, cwd) = match open.map(|index| self.calls.remove(index)) {
                    Some(open) => (open.call, open.cwd),
                    None => {
                        let Some(command) = tools::command(item.get("command")) else { return };
                        let cwd = folder_of(&item.get("cwd").text());
                        let cwd = cwd.unwrap_or_else(|| self.place.cwd.clone());
                        (tools::run(id, command, &cwd), cwd)
                    }
                };
                let status = match item.get("status").text().as_str() {
                    "declined" => CallStatus::Rejected,
                    _ => tools::status(item.get("exit_code").source().parse().ok()),
                };
                let output = item.get("aggregated_output").text();
                self.close(call, cwd, CallResult { status, output, ..Default::default() }, items);
            }
            "FileChange" if open.is_none() && item.get("status").text() == "completed" => {
                let changes = item.get("changes").object();
                let files = changes.entries().flat_map(file_edits).collect();
                let action = ToolAction::Change { files };
                let call = ToolCall { id, tool: "apply_patch".into(), action };
                self.close(call, self.place.cwd.clone(), CallResult::default(), items);
            }
            "McpToolCall" if open.is_none() => {
                let tool =
                    format!("mcp__{}__{}", item.get("server").text(), item.get("tool").text());
                let call = tools::call(id, tool, item.get("arguments"), &self.place.cwd);
                let output = content_text(item.get("result"));
                let result = match item.get("status").text().as_str() {
                    "completed" => CallResult { output, ..CallResult::default() },
                    _ => tools::failure(output + &item.get("error").object().get("message").text()),
                };
                self.close(call, self.place.cwd.clone(), result, items);
            }
            _ => {}
        }
    }

    fn end_turn(&mut self, is_complete: bool, items: &mut VecDeque<Item>) {
        for Open { call, cwd, output, .. } in std::mem::take(&mut self.calls) {
            let result =
                CallResult { status: CallStatus::Unfinished, output, ..Default::default() };
            self.close(call, cwd, result, items);
        }
        self.release_words(is_complete, items);
        self.closed.clear();
        self.polls.clear();
    }

    fn close(
        &mut self,
        call: ToolCall,
        cwd: PathBuf,
        result: CallResult,
        items: &mut VecDeque<Item>,
    ) {
        let record = format!("{} {}", self.turn, call.id);
        self.closed.push(call.id.clone());
        let event = Event { cwd, ..self.place.with_kind(EventKind::After { call, result }) };
        items.push_back(Item::Event { event: Box::new(event), record });
    }

    fn release_words(&mut self, ended_turn: bool, items: &mut VecDeque<Item>) {
        let Some((at, text)) = self.words.take() else { return };
        let kind = if ended_turn && self.place.subagent.is_none() {
            EventKind::Stop { reply: text, held: false, busy: false }
        } else {
            EventKind::Reply { text }
        };
        let now = std::mem::replace(&mut self.place.at, at);
        self.emit(kind, items);
        self.place.at = now;
    }

    fn emit(&mut self, kind: EventKind, items: &mut VecDeque<Item>) {
        self.events += 1;
        let record = format!("{} {}", self.turn, self.events);
        items.push_back(Item::Event { event: Box::new(self.place.with_kind(kind)), record });
    }
}

/// Where a command ran, which newer versions give as a `file:` URL.
fn folder_of(cwd: &str) -> Option<PathBuf> {
    let Some(path) = cwd.strip_prefix("file://") else {
        return (!cwd.is_empty()).then(|| cwd.into());
    };
    let path = match path.as_bytes() {
        [b'/', _, b':', ..] => path[1..].to_owned(),
        [b'/', ..] => path.to_owned(),
        _ => format!("//{path}"),
    };
    let mut parts = path.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok().map(PathBuf::from)
}

fn file_edits((path, change): (&str, Json)) -> Vec<FileEdit> {
    let change = change.object();
    let moved_to = change.get("move_path").string();
    let edits = match change.get("type").text().as_str() {
        "add" => vec![Edit::Write(change.get("content").text())],
        "delete" => vec![Edit::Delete],
        _ => patch::edits_of_diff(&change.get("unified_diff").text()).collect(),
    };
    let of = |path: &str, edit| FileEdit { path: path.into(), edit, prior: Prior::Unknown };
    let left = moved_to.is_some().then(|| of(path, Edit::Delete));
    let target = moved_to.as_deref().unwrap_or(path);
    left.into_iter().chain(edits.into_iter().map(|edit| of(target, edit))).collect()
}
