//! Keeping the form of the user's settings.
//!
//! The client's plugin commands reorder and reindent the whole file, and leave empty tables behind.
//! These functions make the same change by splicing the earlier text, so that an install shows as
//! two entries in a diff and an uninstall gives back the same bytes.

use super::PLUGIN_ID;
use crate::claude::PLUGIN;
use crate::json::Object;
use crate::settings::splice::{self, insert, remove, value_of};

/// What the client adds for the plugin, as table and key.
const ENTRIES: [(&str, &str); 2] =
    [("extraKnownMarketplaces", PLUGIN), ("enabledPlugins", PLUGIN_ID)];

const STATUS_LINE: &str = "statusLine";

pub fn enables_plugin(settings: &str) -> bool {
    let settings = Object::parse(settings).unwrap_or_default();
    settings.get("enabledPlugins").object().get(PLUGIN_ID).is_true()
}

/// The tables that are there without the plugin's entries, which an uninstall must leave.
pub fn own_tables(settings: &str) -> Vec<String> {
    let settings = Object::parse(settings).unwrap_or_default();
    let is_own = |(table, key): &(&str, &str)| {
        let table = settings.get(table);
        !table.is_null() && table.object().get(key).is_null()
    };
    ENTRIES.iter().filter(|it| is_own(it)).map(|(table, _)| (*table).to_owned()).collect()
}

/// `before` with the entries that the client wrote into `after`. `None` when more than those
/// changed, so that `after` must stand.
pub fn with_entries(before: &str, after: &str) -> Option<String> {
    let written = value_of(after)?;
    let mut text = before.to_owned();
    for (table, key) in ENTRIES {
        let entry = &written[table][key];
        if value_of(&text)?[table][key] != *entry {
            text = splice::ensure(text, &[table], "{}")?;
            text = remove(&text, &[table], key).unwrap_or(text);
            if !entry.is_null() {
                text = insert(&text, &[table], Some(key), &entry.to_string())?;
            }
        }
    }
    (value_of(&text)? == written).then_some(text)
}

/// `before` without the plugin's entries, and without tables left empty unless they are in `keep`.
/// `None` when `after`, which the client wrote, differs in more than that.
pub fn without_entries(before: &str, after: &str, keep: &[String]) -> Option<String> {
    let bare = |settings: &str, keep: &[String]| {
        ENTRIES.iter().fold(settings.to_owned(), |text, (table, key)| {
            let text = remove(&text, &[table], key).unwrap_or(text);
            let goes = splice::is_empty(&text, &[table]) && !keep.iter().any(|it| it == table);
            goes.then(|| remove(&text, &[], table)).flatten().unwrap_or(text)
        })
    };
    (value_of(&bare(before, &[]))? == value_of(&bare(after, &[]))?).then(|| bare(before, keep))
}

/// The command of the status line, where one is set.
pub fn status_line(settings: &str) -> Option<String> {
    let line = Object::parse(settings).ok()?.get(STATUS_LINE);
    (!line.is_null()).then(|| line.object().get("command").text())
}

/// `None` where the settings say anything of a status line.
pub fn with_status_line(settings: &str, command: &str) -> Option<String> {
    let line = serde_json::json!({"type": "command", "command": command}).to_string();
    let is_free = value_of(settings)?.get(STATUS_LINE).is_none();
    is_free.then(|| insert(settings, &[], Some(STATUS_LINE), &line))?
}

/// `None` unless the status line runs just that command.
pub fn without_status_line(settings: &str, command: &str) -> Option<String> {
    (status_line(settings)? == command).then(|| remove(settings, &[], STATUS_LINE))?
}

/// Whether the text is a JSON object with nothing in it.
pub fn is_empty(settings: &str) -> bool {
    splice::is_empty(settings, &[])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// What the client makes of the file when it installs.
    fn installed(settings: &str) -> String {
        let mut value = value_of(settings).unwrap();
        value["enabledPlugins"][PLUGIN_ID] = json!(true);
        value["extraKnownMarketplaces"][PLUGIN] = json!({"source": {"path": "/data"}});
        format!("{value:#}")
    }

    #[test]
    fn an_uninstall_gives_back_the_same_bytes() {
        for original in [
            "{}",
            "{\n}\n",
            r#"{"model":"opus"}"#,
            "\u{feff}{\r\n\t\"z\": [1,2],\r\n\t\"a\": \"}\"\r\n}\r\n",
            r#"{ "enabledPlugins": {}, "n": 1.0 }"#,
            "{\n  \"enabledPlugins\": {\n    \"other@market\": false\n  }\n}\n",
        ] {
            let by_client = installed(original);
            let ours = with_entries(original, &by_client).unwrap();
            assert!(enables_plugin(&ours) && !enables_plugin(original));
            assert_eq!(with_entries(&ours, &by_client).as_ref(), Some(&ours));
            let back = without_entries(&ours, &by_client, &own_tables(original));
            assert_eq!(back.as_deref(), Some(original));
        }
    }

    #[test]
    fn a_status_line_is_set_only_where_there_is_none_and_taken_out_only_if_ours() {
        for original in ["{}", "\u{feff}{\r\n\t\"z\": 1\r\n}\r\n"] {
            let set = with_status_line(original, "'/a \"b' statusline").unwrap();
            assert_eq!(with_status_line(&set, "other"), None);
            assert_eq!(without_status_line(&set, "other"), None);
            assert_eq!(without_status_line(&set, "'/a \"b' statusline").unwrap(), original);
        }
        assert_eq!(with_status_line(r#"{"statusLine": null}"#, "wont"), None);
    }

    #[test]
    fn an_entry_is_removed_from_any_place() {
        let settings = r#"{"enabledPlugins": {"wont@wont": false, "b": true}, "z": 1}"#;
        let bare = without_entries(settings, settings, &[]).unwrap();
        assert_eq!(bare, r#"{"enabledPlugins": { "b": true}, "z": 1}"#);
        assert!(enables_plugin(&with_entries(settings, &installed(settings)).unwrap()));
    }

    #[test]
    fn a_change_by_someone_else_meanwhile_stands() {
        let changed = installed(r#"{"model": "sonnet"}"#);
        assert_eq!(with_entries(r#"{"model": "opus"}"#, &changed), None);
        assert_eq!(without_entries(r#"{"model": "opus"}"#, &changed, &[]), None);
    }
}
