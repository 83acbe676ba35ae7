//! Wont's MCP server in a TOML file.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::SERVER;

const SERVERS: &str = "mcp_servers";

pub fn add(text: &str, server: &Value) -> Option<String> {
    edit(text, |document| {
        let mut unwritten = Table::new();
        unwritten.set_implicit(true);
        let servers = document.entry(SERVERS).or_insert(unwritten.into()).as_table_like_mut()?;
        let is_new = !servers.contains_key(SERVER);
        if is_new {
            let entries = server.as_object()?.iter().map(|(key, it)| (key, item(it)));
            servers.insert(SERVER, Item::Table(entries.collect()));
        }
        Some(is_new)
    })
}

pub fn remove(text: &str, server: &Value) -> Option<String> {
    edit(text, |document| {
        let present = document.get(SERVERS).and_then(|it| it.get(SERVER)?.get("command")?.as_str());
        let is_ours = present == server["command"].as_str();
        if is_ours {
            document[SERVERS].as_table_like_mut()?.remove(SERVER);
        }
        Some(is_ours)
    })
}

/// `change` says whether it changed anything. The library would drop a BOM and carriage returns.
fn edit(text: &str, change: impl FnOnce(&mut DocumentMut) -> Option<bool>) -> Option<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = body.parse().ok()?;
    if !change(&mut document)? {
        return Some(text.to_owned());
    }
    let mut changed = document.to_string();
    if !body.is_empty() && !body.ends_with('\n') && changed.ends_with('\n') {
        changed.pop();
    }
    if body.contains("\r\n") {
        changed = changed.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Some(format!("{}{changed}", &text[..text.len() - body.len()]))
}

/// A string, or a list of them.
fn item(json: &Value) -> Item {
    match json.as_array() {
        Some(list) => value(list.iter().filter_map(Value::as_str).collect::<Array>()),
        None => value(json.as_str().unwrap_or_default()),
    }
}
