//! Wont's MCP server in a TOML file.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::{SERVER, is_stale};

const SERVERS: &str = "mcp_servers";

/// Appends the table as text where it can, since the library reorders dotted keys.
pub fn add(text: &str, server: &Value) -> Option<String> {
    let present = command(text)?;
    let text = match present {
        Some(command) if is_stale(&command, server) => &remove(text, server)?,
        Some(_) => return Some(text.to_owned()),
        None => text,
    };
    let appended = format!("{text}{}", as_text(server, text));
    Some(appended)
        .filter(|it| parse(it).is_some())
        .or_else(|| edit(text, |servers| drop(servers.insert(SERVER, Item::Table(table(server))))))
}

pub fn remove(text: &str, server: &Value) -> Option<String> {
    if !command(text)?.is_some_and(|it| server["command"] == it || is_stale(&it, server)) {
        return Some(text.to_owned());
    }
    let as_appended = text.split_once(&as_text(server, text)).filter(|(before, after)| {
        let next = after.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'));
        next.is_none_or(|line| line.starts_with('['))
            && (after.is_empty() || before.ends_with('\n'))
    });
    let cut = as_appended.map(|(before, after)| format!("{before}{after}"));
    cut.filter(|it| command(it) == Some(None))
        .or_else(|| edit(text, |servers| drop(servers.remove(SERVER))))
}

pub fn parse(text: &str) -> Option<DocumentMut> {
    text.trim_start_matches('\u{feff}').parse().ok()
}

/// The command of the server under Wont's name, if the text parses.
fn command(text: &str) -> Option<Option<String>> {
    let document = parse(text)?;
    let server = document.get(SERVERS).and_then(|servers| servers.get(SERVER));
    Some(server.map(|it| it.get("command").and_then(Item::as_str).unwrap_or_default().to_owned()))
}

fn as_text(server: &Value, file: &str) -> String {
    with_line_ends_of(file, format!("\n[{SERVERS}.{SERVER}]\n{}", table(server)))
}

/// The library would drop a BOM and carriage returns, and end the last line.
fn edit(text: &str, change: impl FnOnce(&mut dyn TableLike)) -> Option<String> {
    let mut document = parse(text)?;
    change(document.get_mut(SERVERS)?.as_table_like_mut()?);
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let changed = format!("{mark}{document}");
    let kept = if text.ends_with('\n') { &changed } else { changed.trim_end_matches('\n') };
    Some(with_line_ends_of(text, kept.to_owned()))
}

fn with_line_ends_of(file: &str, text: String) -> String {
    if file.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

/// Each value is a string, or a list of them.
fn table(server: &Value) -> Table {
    let item = |json: &Value| match json.as_array() {
        Some(list) => value(list.iter().filter_map(Value::as_str).collect::<Array>()),
        None => value(json.as_str().unwrap_or_default()),
    };
    server.as_object().into_iter().flatten().map(|(key, it)| (key, item(it))).collect()
}
