//! One line of a transcript, and what the text of a `user` line is.

use serde::Deserialize;
use wont_core::event::EventKind;

use crate::claude::prompts::is_from_machine;
use crate::json::{Json, Object};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub r#type: Json<'a>,
    pub subtype: Json<'a>,
    pub uuid: Json<'a>,
    pub timestamp: Json<'a>,
    pub session_id: Json<'a>,
    pub cwd: Json<'a>,
    pub git_branch: Json<'a>,
    pub is_sidechain: Json<'a>,
    pub agent_id: Json<'a>,
    pub message: Object<'a>,
    pub is_meta: Json<'a>,
    pub is_compact_summary: Json<'a>,
    pub is_api_error_message: Json<'a>,
    pub origin: Json<'a>,
    pub tool_use_result: Json<'a>,
    pub tool_denial_kind: Json<'a>,
    pub attachment: Object<'a>,
    pub data: Object<'a>,
    pub ai_title: Json<'a>,
    pub custom_title: Json<'a>,
}

/// What the client or an editor writes into a `user` line of its own accord.
const MACHINE_TAGS: [&str; 3] = ["system-reminder", "ide_opened_file", "ide_selection"];
const LOCAL_STARTS: [&str; 3] = ["<local-command-", "<bash-", "<user-prompt-submit-hook>"];

/// `None` for a built-in command, its output and the like. `origin` is the line's `origin`, which
/// old clients lack.
pub fn classify(text: &str, origin: Json) -> Option<EventKind> {
    let origin = origin.object().get("kind").string();
    let text = without_machine_text(text);
    let text = text.trim();
    if text.starts_with("[Request interrupted by user") {
        return Some(EventKind::Interrupt);
    }
    if origin.as_deref().map_or_else(|| is_from_machine(text), |kind| kind != "human") {
        return Some(EventKind::Notice);
    }
    // A built-in command gives its name first; a skill, which a hook sees as it was typed, gives it
    // second.
    let is_command = text.starts_with("<command-name>");
    if text.starts_with("<command-message>") || (is_command && origin.is_some()) {
        let typed = format!(
            "{} {}",
            tagged(text, "command-name")?,
            tagged(text, "command-args").unwrap_or_default()
        );
        return Some(EventKind::Prompt { text: typed.trim().to_owned() });
    }
    let is_local = is_command || LOCAL_STARTS.iter().any(|start| text.starts_with(start));
    (!is_local && !text.is_empty()).then(|| EventKind::Prompt { text: text.to_owned() })
}

/// Old clients put a hook's context, Wont's own too, into the user's message.
pub fn without_machine_text(text: &str) -> String {
    let mut text = text.to_owned();
    for tag in MACHINE_TAGS {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        let mut kept = String::new();
        let mut rest = text.as_str();
        while let Some((before, inside)) = rest.split_once(&open)
            && let Some((_, after)) = inside.split_once(&close)
        {
            kept.push_str(before);
            rest = after;
        }
        text = kept + rest;
    }
    text
}

fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
}
