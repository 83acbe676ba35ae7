//! A tool's input, for which each server has its own names.

use serde_json::Value;

use crate::tasks::quote;

pub const PATH: &str = "path file_path filePath relative_path pathInProject target_file";

pub fn in_folder(input: &Value, line: String) -> String {
    match text(input, "cwd workdir working_directory directory repo_path") {
        Some(folder) => format!("cd {}\n{line}", quote(folder)),
        None => line,
    }
}

/// What stands under the first of these keys, since servers differ in their names.
pub fn value<'a>(input: &'a Value, keys: &str) -> &'a Value {
    keys.split(' ').find_map(|key| input.get(key)).unwrap_or(&Value::Null)
}

pub fn text<'a>(input: &'a Value, keys: &str) -> Option<&'a str> {
    value(input, keys).as_str()
}

pub fn items(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(all) => all.iter().flat_map(items).collect(),
        _ => Vec::new(),
    }
}
