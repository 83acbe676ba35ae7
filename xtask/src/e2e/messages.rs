//! The Messages API, which Claude Code and OpenCode speak.

use std::process::Command;
use std::sync::mpsc;

use anyhow::Result;
use serde_json::{Value, json};

use super::model::{Dialect, Model, Request, Script, Turn, frames, serial};

pub const KEY: &str = "made-up-key";
pub const MESSAGES: Dialect = Dialect { path: "/v1/messages", read, stream };

fn read(body: &Value) -> Result<Request> {
    Request::of(body, "messages", |message| message["role"] == "assistant")
}

fn stream(turn: &Turn, model: &Value) -> String {
    let (blocks, stop_reason) = match turn {
        Turn::Say(text) => {
            let start = json!({"type": "text", "text": ""});
            (vec![(start, json!({"type": "text_delta", "text": text}))], "end_turn")
        }
        Turn::Call(calls) => {
            let blocks = calls.iter().map(|(name, input)| {
                let start =
                    json!({"type": "tool_use", "id": serial("toolu"), "name": name, "input": {}});
                (start, json!({"type": "input_json_delta", "partial_json": input.to_string()}))
            });
            (blocks.collect(), "tool_use")
        }
        Turn::Hang => return String::new(),
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 1});
    let mut events = vec![json!({"type": "message_start", "message": {
        "id": serial("msg"), "type": "message", "role": "assistant",
        "model": model, "content": [], "usage": usage,
    }})];
    for (index, (start, delta)) in blocks.into_iter().enumerate() {
        events.extend([
            json!({"type": "content_block_start", "index": index, "content_block": start}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
            json!({"type": "content_block_stop", "index": index}),
        ]);
    }
    events.extend([
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]);
    frames(&events)
}

/// Starts serving, and points `client` (or a command that starts one) at it. The receiver
/// hears when the script reaches [`Turn::Hang`].
pub fn serve(script: Script, client: &mut Command) -> Result<(Model, mpsc::Receiver<()>)> {
    let (model, hung) = Model::speaking(&MESSAGES, script)?;
    client.env("ANTHROPIC_BASE_URL", model.address());
    client.env("ANTHROPIC_API_KEY", KEY);
    Ok((model, hung))
}
