//! The hook protocol.

use std::path::PathBuf;

use jiff::Timestamp;
use memchr::memmem;
use serde_json::{Map, Value, json};
use wont_core::event::EventKind;
use wont_core::reply::Reply;

use super::{Gemini, tools};
use crate::incoming::{Incoming, in_place_of_output, joined, objection};
use crate::json::{Json, Object};
use crate::{Agent, Claude};

/// The client brings the reason for a hold back as a prompt, and this tells it from the user's words.
const HOLD_MARK: &str = "Stop hook feedback:\n";
/// The client puts these words into the model's mouth, right after the summary.
const AFTER_SUMMARY: &str = r#""Got it. Thanks for the additional context!""#;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn read(&self, payload: &Object, now: Timestamp) -> Option<Incoming> {
        let text = |key| payload.get(key).text();
        let mut cwd = PathBuf::from(text("cwd"));
        let mut call = || tools::call(text("tool_name"), payload.get("tool_input"), &mut cwd);
        let kind = match text("hook_event_name").as_str() {
            "SessionStart" | "SessionEnd" => return Claude.read(payload, now),
            "BeforeAgent" => prompt(&text("prompt")),
            "BeforeModel" => EventKind::BatchEnd { rejected: Vec::new() },
            "BeforeTool" => EventKind::Before { call: call() },
            "AfterTool" => {
                let (mut call, response) = (call(), payload.get("tool_response").object());
                let has_failed = !response.get("error").is_null();
                let (content, display) =
                    (response.get("llmContent"), response.get("returnDisplay"));
                let result = tools::result(&mut call, content, display, has_failed);
                EventKind::After { call, result }
            }
            "AfterAgent" => EventKind::Stop {
                reply: text("prompt_response"),
                held: payload.get("stop_hook_active").is_true(),
                busy: false,
            },
            _ => return None,
        };
        let mut incoming = Incoming::new(payload, now, kind);
        incoming.event.cwd = cwd;
        // Here the answer to an edit shows the lines around it.
        let shown = payload.get("tool_response").object().get("llmContent");
        incoming.output = Some(shown).filter(|it| !it.is_null()).map(Json::value);
        incoming.summary = summary(payload.get("llm_request"));
        Some(incoming)
    }

    fn render(&self, name: &str, reply: &Reply) -> Option<String> {
        let reason = objection(&reply.decision);
        let told = joined(reason.iter().chain(&reply.context), "\n\n");
        let mut answer = Map::new();
        match (name, told) {
            ("AfterTool", _) if reply.output.is_some() => {
                answer.insert("decision".into(), json!("deny"));
                answer.insert("reason".into(), json!(in_place_of_output(reply)));
            }
            ("BeforeTool" | "AfterAgent", Some(told)) if reason.is_some() => {
                let mark = if name == "AfterAgent" { HOLD_MARK } else { "" };
                answer.insert("decision".into(), json!("deny"));
                answer.insert("reason".into(), json!(format!("{mark}{told}")));
            }
            ("SessionStart" | "BeforeAgent" | "AfterTool", Some(told)) => {
                let specific = json!({"hookEventName": name, "additionalContext": without_angle_brackets(told)});
                answer.insert("hookSpecificOutput".into(), specific);
            }
            _ => {}
        }
        answer.extend(joined(&reply.notices, "\n").map(|it| ("systemMessage".into(), json!(it))));
        (!answer.is_empty()).then(|| Value::Object(answer).to_string())
    }
}

/// In context the client escapes `<` and `>` as in HTML but leaves `&`, so that `2>&1` would read
/// `2&gt;&1`. Their full-width forms pass.
fn without_angle_brackets(text: String) -> String {
    if !text.contains(['<', '>']) {
        return text;
    }
    let text = text.replace('<', "＜").replace('>', "＞");
    format!("{text}\n(Type ＜ and ＞ as the plain ASCII signs.)")
}

/// What the client calls a prompt may hold what hooks said, or be nothing else.
pub fn prompt(text: &str) -> EventKind {
    match tools::without_hook_context(text).trim() {
        text if text.is_empty() || text.starts_with(HOLD_MARK) => EventKind::Notice,
        text if text.starts_with("<session_context>") => EventKind::Notice,
        text => EventKind::Prompt { text: text.to_owned() },
    }
}

fn summary(request: Json) -> Option<String> {
    memmem::find(request.source().as_bytes(), AFTER_SUMMARY.as_bytes())?;
    let messages = request.object().get("messages").items();
    let texts: Vec<_> = messages.iter().take(4).map(|it| it.object().get("content")).collect();
    let summary = texts.windows(2).find(|pair| pair[1].source() == AFTER_SUMMARY)?[0].text();
    // The client's description of the machine may share its message.
    Some(summary.rsplit("</session_context>").next()?.trim().to_owned())
}
