//! What is indexed of a session.
//!
//! Skill bodies, hook output, thinking and what the Read tool returned are never indexed. Of commands, output and
//! edits only a short part is, and it weighs less than the conversation.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wont_agents::purpose_of;
use wont_core::event::{
    CallResult, CallStatus, Edit, Event, EventKind, FileEdit, Purpose, ToolAction, ToolCall,
};
use wont_core::past_tasks::{Cutter, PastTask};
use wont_core::text::excerpt;
use wont_core::world::DetachedWorld;
use wont_store::database::{Database, Result};
use wont_store::history::StoredSession;

use crate::index::Subject;
use crate::passage::{Passage, Role, append, pieces};

const DESCRIBING_COMMANDS: [&str; 4] =
    ["git commit", "gh pr create", "gh issue create", "glab mr create"];

const LONGEST_DIALOGUE: usize = 24 << 10;
const LONGEST_REPORT: usize = 3000;
const LONGEST_WORK: usize = 400;
const MOST_FILES: usize = 300;

/// What a hit tells of its session, kept in the index so that a hook need not open the database.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionSummary {
    pub id: String,
    pub project: String,
    pub root: PathBuf,
    /// Its own title, or else its first prompt of any length.
    pub title: String,
    pub started: Timestamp,
    pub ended: Timestamp,
    /// The files that it changed within its root, relative to that.
    pub files: Vec<String>,
    pub tasks: Vec<PastTask>,
}

#[derive(Default)]
struct Collected {
    dialogue: Vec<Passage>,
    /// Kept apart, so that neighbours in the dialogue are neighbours in the index.
    reports: Vec<Passage>,
    edits: Vec<Passage>,
    commands: Vec<Passage>,
    outputs: Vec<Passage>,
    files: Vec<String>,
}

pub(super) fn subject(session: &StoredSession, database: &Database) -> Result<Subject> {
    let mut collected = Collected::default();
    append(
        &mut collected.dialogue,
        Role::Title,
        session.title.as_deref().unwrap_or_default(),
        session.started,
    );
    let mut cutter = Cutter::new(DetachedWorld {
        root: session.root.clone(),
        worktrees: Some(wont_agents::claude::WORKTREES.into()),
        purpose_of: Some(purpose_of),
        ..DetachedWorld::default()
    });
    database.each_event(&session.id, |event| {
        collected.add(&event, &session.root);
        cutter.add(&event);
    })?;
    let Collected { dialogue, reports, edits, commands, outputs, files } = collected;
    let openings =
        || dialogue.iter().filter(|passage| matches!(passage.role, Role::Title | Role::Prompt));
    let title =
        openings().find(|it| it.role == Role::Title || it.text.len() > 20).or(openings().next());
    let title = title.map_or_else(String::new, |passage| excerpt(&passage.text, 90));
    let mut passages = dialogue;
    append(&mut passages, Role::Files, &files.join("\n"), session.ended);
    passages.extend([reports, edits, commands, outputs].into_iter().flatten());
    let StoredSession { id, project, root, started, ended, .. } = session.clone();
    let summary =
        SessionSummary { id, project, root, title, started, ended, files, tasks: cutter.finish() };
    Ok(Subject { about: serde_json::to_string(&summary).unwrap_or_default(), passages })
}

impl Collected {
    fn add(&mut self, event: &Event, root: &Path) {
        let at = event.at;
        match &event.kind {
            EventKind::Reply { text } | EventKind::Stop { reply: text, .. }
                if event.subagent.is_some() =>
            {
                append(&mut self.reports, Role::Report, head(text, LONGEST_REPORT), at);
            }
            EventKind::Prompt { text } => {
                for (n, piece) in pieces(head(text, LONGEST_DIALOGUE)).enumerate() {
                    self.say(if n == 0 { Role::Prompt } else { Role::Plan }, piece, at);
                }
            }
            EventKind::Reply { text } => self.say(Role::Reply, text, at),
            EventKind::Stop { reply, .. } => self.say(Role::Answer, reply, at),
            EventKind::Compacted { summary } => {
                append(&mut self.reports, Role::Report, head(summary, LONGEST_REPORT), at)
            }
            EventKind::After { result, .. } if result.status == CallStatus::Rejected => {
                self.say(Role::Prompt, &result.output, at);
            }
            // A blocked call's output is a hook's own words.
            EventKind::After { call, result } if !result.status.never_ran() => {
                self.add_call(call, result, event, root);
            }
            _ => {}
        }
    }

    fn add_call(&mut self, call: &ToolCall, result: &CallResult, event: &Event, root: &Path) {
        let at = event.at;
        match &call.action {
            ToolAction::Change { files } if result.status == CallStatus::Succeeded => {
                for file in files {
                    self.touch(&file.path, root);
                    append(&mut self.edits, Role::Edit, head(&added_text(file), LONGEST_WORK), at);
                }
            }
            ToolAction::Run { command } if runs_wont(command) => {}
            ToolAction::Run { command }
                if DESCRIBING_COMMANDS.iter().any(|start| command.contains(start)) =>
            {
                self.say(Role::Commit, command, at);
            }
            ToolAction::Run { command } => {
                result.changed.iter().for_each(|path| self.touch(path, root));
                append(&mut self.commands, Role::Command, head(command, LONGEST_WORK), at);
                self.add_output(result, at);
            }
            ToolAction::Other { input }
                if matches!(
                    purpose_of(call),
                    Purpose::Plan | Purpose::Question { has_plan: true }
                ) =>
            {
                self.say(Role::Plan, &strings(input), at);
            }
            ToolAction::Other { input } if purpose_of(call) == Purpose::Delegation => {
                append(&mut self.reports, Role::Report, head(&strings(input), LONGEST_WORK), at);
                append(&mut self.reports, Role::Report, head(&result.output, LONGEST_REPORT), at);
            }
            ToolAction::Other { input } => {
                append(&mut self.commands, Role::Command, head(&strings(input), LONGEST_WORK), at);
            }
            ToolAction::Change { .. } | ToolAction::Read { .. } | ToolAction::Own { .. } => {}
        }
    }

    fn say(&mut self, role: Role, text: &str, at: Timestamp) {
        append(&mut self.dialogue, role, head(text, LONGEST_DIALOGUE), at);
    }

    /// People look for an error by its words, and seldom for other output.
    fn add_output(&mut self, result: &CallResult, at: Timestamp) {
        let limit =
            if result.status == CallStatus::Failed { 2 * LONGEST_WORK } else { LONGEST_WORK };
        let start = head(&result.output, limit);
        let rest = &result.output[start.len()..];
        let end = &rest[rest.ceil_char_boundary(rest.len().saturating_sub(limit - LONGEST_WORK))..];
        append(&mut self.outputs, Role::Output, start, at);
        append(&mut self.outputs, Role::Output, end, at);
    }

    fn touch(&mut self, path: &Path, root: &Path) {
        let Ok(relative) = path.strip_prefix(root) else { return };
        let relative = relative.to_string_lossy().replace('\\', "/");
        if self.files.len() < MOST_FILES && !self.files.contains(&relative) {
            self.files.push(relative);
        }
    }
}

/// What Wont printed would otherwise be found again as history.
fn runs_wont(command: &str) -> bool {
    let begins_with_wont = |part: &str| {
        let program = part.split_whitespace().find(|word| !word.contains('='));
        program.is_some_and(|program| {
            Path::new(program).file_stem().is_some_and(|name| name == "wont")
        })
    };
    command.contains("wont") && command.split(['&', '|', ';', '(', '\n']).any(begins_with_wont)
}

/// The lines that an edit brings in.
fn added_text(file: &FileEdit) -> String {
    match &file.edit {
        Edit::Write(text) | Edit::Insert(text) => head(text, LONGEST_DIALOGUE).to_owned(),
        Edit::Replace(replacements) => {
            let added = replacements.iter().flat_map(|replacement| {
                let old: rustc_hash::FxHashSet<&str> = replacement.old.lines().collect();
                replacement.new.lines().filter(move |line| !old.contains(line)).map(str::trim)
            });
            added.collect::<Vec<_>>().join("\n")
        }
        Edit::Delete => String::new(),
    }
}

/// The strings in a tool's JSON input.
fn strings(input: &str) -> String {
    fn collect<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
        match value {
            Value::String(text) => found.push(text),
            Value::Array(items) => items.iter().for_each(|item| collect(item, found)),
            Value::Object(fields) => fields.values().for_each(|field| collect(field, found)),
            _ => {}
        }
    }
    let Ok(value) = serde_json::from_str(input) else { return input.to_owned() };
    let mut found = Vec::new();
    collect(&value, &mut found);
    found.join("\n")
}

fn head(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}
