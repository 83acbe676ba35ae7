//! What each client's tools are for. History stores a tool's name and input, so this reads old calls too.

use serde_json::Value;
use wont_core::event::{Purpose, ToolAction, ToolCall};

/// Stands for the tool where a skill runs a command as it is expanded. No event follows such a call.
pub(crate) const SKILL_COMMAND: &str = "SkillCommand";
/// The name of any client's tool whose commands are PowerShell's.
pub(crate) const POWERSHELL: &str = "PowerShell";

pub fn purpose_of(call: &ToolCall) -> Purpose {
    let input = || match &call.action {
        ToolAction::Other { input } => serde_json::from_str::<Value>(input).unwrap_or_default(),
        _ => Value::Null,
    };
    match call.tool.as_str() {
        POWERSHELL => Purpose::PowerShell,
        SKILL_COMMAND => Purpose::SkillCommand,
        "Skill" => {
            Purpose::Skill { name: input()["skill"].as_str().unwrap_or_default().to_owned() }
        }
        "Agent" | "Task" => Purpose::Delegation,
        "TaskCreate" | "update_plan" => Purpose::Plan,
        "AskUserQuestion" | "ExitPlanMode" => Purpose::Question { has_plan: true },
        "EnterPlanMode" => Purpose::Question { has_plan: false },
        "Grep" if input()["output_mode"] != "content" => Purpose::Other,
        "Grep" | "grep" | "grep_search" | "search_file_content" => search(&input()),
        "read_many_files" => {
            let input = input();
            Purpose::ReadMany {
                include: texts(&input, &["include", "paths"]),
                exclude: texts(&input, &["exclude"]),
            }
        }
        _ => Purpose::Other,
    }
}

fn search(input: &Value) -> Purpose {
    if input["names_only"] == true {
        return Purpose::Other;
    }
    Purpose::Search {
        place: texts(input, &["dir_path", "path"]).into_iter().next(),
        globs: texts(input, &["glob", "include", "include_pattern"]),
    }
}

/// The strings under these keys, each of which holds one or a list. Versions differ in the names.
fn texts(input: &Value, keys: &[&str]) -> Vec<String> {
    let mut texts = Vec::new();
    for key in keys {
        match &input[key] {
            Value::Array(items) => texts.extend(items.iter().filter_map(Value::as_str)),
            value => texts.extend(value.as_str()),
        }
    }
    texts.retain(|text| !text.is_empty());
    texts.into_iter().map(str::to_owned).collect()
}
