//! The values of front matter as text, the way that they were typed.

use serde_json::Value;

/// Of keys, and of a rule's clauses or examples. Each example is tried on each trigger.
pub(super) const MOST_ITEMS: usize = 200;

pub(super) fn items(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        single => vec![plain(single)],
    }
}

/// A value as it was typed. YAML reads an unquoted `src/a.ts: text` as a map.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| format!("{key}: {}", plain(value)))
            .collect::<Vec<_>>()
            .join(", "),
        other => other.to_string(),
    }
}
