//! The files of a local marketplace that holds the plugin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;
use xxhash_rust::xxh3::Xxh3;

use crate::claude::PLUGIN;
use crate::json::Object;

/// How the template starts Wont, each with the arguments that it holds: by the launcher, by the link
/// that the launcher makes, and by a whole line. Codex drops `args`, and would take a hook that runs
/// afterwards for a second blocking one.
const COMMANDS: [(&str, &str); 3] = [
    (r#""${CLAUDE_PLUGIN_ROOT}/bin/wont""#, ""),
    (r#""${CLAUDE_PLUGIN_DATA}/wont""#, ""),
    (
        r#""exec \"${CLAUDE_PLUGIN_ROOT}/bin/wont\" hook --afterwards""#,
        r#", "args": ["hook", "--afterwards"]"#,
    ),
];

/// Text files by relative path.
pub type Files = BTreeMap<PathBuf, String>;

/// The marketplace for a plugin whose hooks and server start `binary`.
pub fn marketplace_files(template: Files, binary: &str) -> Files {
    let mut plugin = template;
    for text in plugin.values_mut() {
        for (command, arguments) in COMMANDS {
            let direct = format!(r#""command": {}{arguments}"#, json!(binary));
            *text = text.replace(&format!(r#""command": {command}"#), &direct);
        }
    }
    // The client puts `bin` on the PATH of the agent's shell. It copies the plugin once a version,
    // so this is a launcher and not the binary.
    let quoted = binary.replace('\'', r"'\''");
    plugin.insert("bin/wont".into(), format!("#!/bin/sh\nexec '{quoted}' \"$@\"\n"));

    // The client skips an update that keeps the version, so the version follows the content.
    let mut hash = Xxh3::new();
    plugin.values().for_each(|text| hash.update(text.as_bytes()));
    let version = format!("{}+{:016x}", env!("CARGO_PKG_VERSION"), hash.digest());
    if let Some(manifest) = plugin.get_mut(Path::new(".claude-plugin/plugin.json")) {
        let old = Object::parse(manifest).unwrap_or_default().get("version").source();
        *manifest = manifest.replacen(old, &json!(version).to_string(), 1);
    }

    let marketplace = json!({
        "name": PLUGIN,
        "description": "Written by `wont install`",
        "owner": {"name": "The Wont authors"},
        "plugins": [{"name": PLUGIN, "source": "./plugin"}],
    });
    let plugin = plugin.into_iter().map(|(path, text)| (Path::new("plugin").join(path), text));
    plugin
        .chain([(".claude-plugin/marketplace.json".into(), format!("{marketplace:#}\n"))])
        .collect()
}

/// The events that the plugin hooks, in its own order.
pub fn hook_events(template: &Files) -> Vec<String> {
    let text = template.get(Path::new("hooks/hooks.json")).map_or("", String::as_str);
    let hooks = Object::parse(text).unwrap_or_default().get("hooks").object();
    hooks.entries().map(|(event, _)| event.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(skill: &str, binary: &str) -> Files {
        let template = [
            (".claude-plugin/plugin.json", r#"{"version": "0.0.0"}"#),
            (".mcp.json", r#"{"command": "${CLAUDE_PLUGIN_ROOT}/bin/wont"}"#),
            ("skills/wrap/SKILL.md", skill),
        ];
        marketplace_files(template.map(|(path, text)| (path.into(), text.into())).into(), binary)
    }

    #[test]
    fn an_odd_path_stays_one_word() {
        let files = files("", r#"C:\o'neil "x"\wont"#);
        assert_eq!(
            files[Path::new("plugin/.mcp.json")],
            r#"{"command": "C:\\o'neil \"x\"\\wont"}"#
        );
        assert!(files[Path::new("plugin/bin/wont")].contains(r#"'C:\o'\''neil "x"\wont' "$@""#));
    }

    #[test]
    fn the_version_changes_with_any_file() {
        let manifest = |skill, binary| {
            files(skill, binary).remove(Path::new("plugin/.claude-plugin/plugin.json"))
        };
        assert_eq!(manifest("a", "/wont"), manifest("a", "/wont"));
        assert_ne!(manifest("a", "/wont"), manifest("b", "/wont"));
        assert_ne!(manifest("a", "/wont"), manifest("a", "/bin/wont"));
    }
}
