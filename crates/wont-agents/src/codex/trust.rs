//! Whether the user has trusted Wont's hooks as they are now. Codex skips any other in silence.
//!
//! Trust goes by a hook's place in the list and by its content. So an upgrade keeps it while Wont's entries stay the
//! same, and after an uninstall Codex asks again about any hook that stood behind Wont's.

use std::path::Path;

use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item};

use super::is_false;
use crate::Obstacle;
use crate::settings::{own_hooks, text_of, toml};

pub fn obstacle(hooks_file: &Path, config_file: &Path) -> Option<Obstacle> {
    let hooks: Value = serde_json::from_str(&text_of(hooks_file)).unwrap_or_default();
    let config = toml::parse(&text_of(config_file)).unwrap_or_default();
    let mut finding = None;
    for (event, index, group) in own_hooks(&hooks) {
        let event = snake_case(event);
        let place = format!(":{event}:{index}:0");
        let mut trusted_hashes = Vec::new();
        for (key, state) in states(&config) {
            let is_ours = key.strip_suffix(&place).is_some_and(|it| is_same_file(it, hooks_file));
            if is_ours && !is_false(state.get("enabled")) {
                trusted_hashes.extend(state.get("trusted_hash").and_then(Item::as_str));
            }
        }
        if trusted_hashes.is_empty() {
            finding =
                Some("Codex runs no hook until you trust it, and you have not trusted Wont's yet");
            break;
        }
        if !trusted_hashes.contains(&hash(&event, group).as_str()) {
            finding = Some("Wont's hooks have changed since you trusted them, so Codex skips them");
        }
    }
    let fix = "start `codex`, then trust and enable them under /hooks".into();
    Some(Obstacle { finding: finding?.into(), fix })
}

/// What the user has said of each hook, by `FILE:event_name:GROUP:HOOK`.
pub fn states(config: &DocumentMut) -> impl Iterator<Item = (&str, &Item)> {
    let states = config.get("hooks").and_then(|hooks| hooks.get("state")?.as_table_like());
    states.into_iter().flat_map(|states| states.iter())
}

/// Codex hashes the group with its defaults filled in, as compact JSON with sorted keys. Each of
/// Wont's groups has one hook.
fn hash(event: &str, group: &Value) -> String {
    let mut group = group.clone();
    group["event_name"] = json!(event);
    if group["hooks"][0]["async"].is_null() {
        group["hooks"][0]["async"] = json!(false);
    }
    group.sort_all_objects();
    let hash = digest(&SHA256, group.to_string().as_bytes());
    let digits: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{digits}")
}

fn is_same_file(named: &str, file: &Path) -> bool {
    let named = Path::new(named);
    // Only the folder is resolved: a project's file that links to the user's is trusted apart.
    let folder = |file: &Path| file.parent()?.canonicalize().ok();
    named == file
        || (named.file_name() == file.file_name()
            && folder(named).is_some_and(|it| Some(it) == folder(file)))
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_has_the_hash_that_codex_gives_it() {
        let command = "exec /opt/wont hook --agent codex";
        let plain = json!({"hooks": [{"type": "command", "command": command, "timeout": 30}]});
        assert_eq!(
            hash("pre_tool_use", &plain),
            "sha256:9fcad3cf0e49cf282d1ab2653cd1084f30362a64ae63e5613c02f6e2f93f21ef"
        );
        let command = format!("{command} --afterwards");
        let hook = json!({"type": "command", "command": command, "timeout": 60, "async": true});
        assert_eq!(
            hash("post_tool_use", &json!({"matcher": "Bash|apply_patch", "hooks": [hook]})),
            "sha256:0480b1c71909cd18fe62e45dc98dd1ff9f4668a4827b393ba4f5575023fe096b"
        );
    }
}
