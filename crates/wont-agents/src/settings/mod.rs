//! Adding to another program's settings as a guest, and telling when a change to them silences Wont.

pub(crate) mod splice;
#[cfg(test)]
mod tests;
pub(crate) mod toml;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// The name of Wont's MCP server.
pub(crate) const SERVER: &str = "wont";
const SERVERS: &str = "mcpServers";
pub(crate) const HOOKS: &str = "hooks";
const HOOK_ARGUMENTS: &str = " hook --agent ";

/// What Wont puts into one file.
pub struct Addition(pub(crate) Form);

pub(crate) enum Form {
    /// Groups of hooks by event, in the shape that Claude Code began, and perhaps the MCP server.
    Json { hooks: Vec<(&'static str, Vec<Value>)>, server: Option<Value> },
    /// The MCP server, as a table of `mcp_servers`.
    Toml { server: Value },
    /// A file of its own, known by its first line.
    Whole { text: String },
}

impl Addition {
    /// What stands for a file that is not there.
    pub fn blank(&self) -> &'static str {
        if matches!(self.0, Form::Json { .. }) { "{\n}\n" } else { "" }
    }

    /// The text with Wont in it, or `None` if it is not settings. A server that the user has set
    /// up under Wont's name stays as it is, unless its program is gone.
    pub fn add(&self, text: &str) -> Option<String> {
        match &self.0 {
            Form::Json { hooks, server } => {
                let filling = if is_blank(text) { self.blank() } else { "" };
                let mut text = set_hooks(&format!("{text}{filling}"), hooks)?;
                if let Some(server) = server {
                    if is_stale(&server_command(&text)?, server) {
                        text = splice::remove(&text, &[SERVERS], SERVER)?;
                    }
                    text = splice::ensure(text, &[SERVERS], "{}")?;
                    text = splice::ensure(text, &[SERVERS, SERVER], &server.to_string())?;
                }
                Some(text)
            }
            Form::Toml { server } => toml::add(text, server),
            Form::Whole { text: own } => {
                (is_blank(text) || is_same_file(text, own)).then(|| own.clone())
            }
        }
    }

    /// The text without Wont, and without the tables that this empties unless they are in `keep`.
    pub fn remove(&self, text: &str, keep: &[String]) -> Option<String> {
        match &self.0 {
            Form::Json { .. } if is_blank(text) => Some(text.to_owned()),
            Form::Json { server, .. } => {
                let keep = [keep, &self.empty_tables(text)].concat();
                let mut text = set_hooks(text, &[])?;
                let settings = splice::value_of(&text)?;
                let command = server_command(&text)?;
                if server
                    .as_ref()
                    .is_some_and(|it| it["command"] == command || is_stale(&command, it))
                {
                    text = splice::remove(&text, &[SERVERS], SERVER)?;
                }
                for path in tables(&settings) {
                    if splice::is_empty(&text, &path) && !keep.contains(&path.join(".")) {
                        let (key, parent) = path.split_last()?;
                        text = splice::remove(&text, parent, key)?;
                    }
                }
                Some(text)
            }
            Form::Toml { server } => toml::remove(text, server),
            Form::Whole { text: own } => {
                Some(if is_same_file(text, own) { "" } else { text }.to_owned())
            }
        }
    }

    /// The tables that are there with nothing in them, which an uninstall must leave.
    pub fn empty_tables(&self, text: &str) -> Vec<String> {
        let settings = splice::value_of(text).unwrap_or_default();
        let empty = tables(&settings).filter(|path| splice::is_empty(text, path));
        empty.map(|path| path.join(".")).collect()
    }
}

/// What one settings file says about Wont.
#[derive(Debug, Default)]
pub struct Switches {
    /// Each setting that Wont needs.
    pub(crate) on: BTreeSet<String>,
    /// Each setting that silences it, as it is written.
    pub(crate) off: BTreeSet<String>,
}

/// What in these files switches Wont off. `off` gives such settings of a text that parses.
pub(crate) fn obstacles_in(
    files: impl IntoIterator<Item = PathBuf>,
    off: impl Fn(&Path, &str) -> Option<BTreeSet<String>>,
) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    for file in BTreeSet::from_iter(files) {
        let (text, name) = (text_of(&file), file.display());
        match off(&file, &text) {
            _ if is_blank(&text) => {}
            None => obstacles.push(Obstacle {
                finding: format!("{name} does not parse"),
                fix: "fix its syntax".into(),
            }),
            Some(off) => obstacles.extend(off.iter().map(|setting| Obstacle {
                finding: format!("{name} switches Wont off"),
                fix: format!("take out {setting}"),
            })),
        }
    }
    obstacles
}

/// Empty for a file that cannot be read, as it is to the client.
pub(crate) fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

/// Whether `file` lies right in a folder of that name, in any case.
pub(crate) fn is_in_folder_named(file: &Path, name: &str) -> bool {
    file.parent().and_then(Path::file_name).is_some_and(|it| it.eq_ignore_ascii_case(name))
}

/// A hook that has a shell start `binary`: PowerShell on Windows, and elsewhere one that gives way
/// to it, since a session counts as open for as long as the hook's parent runs.
pub(crate) fn hook(binary: &str, agent: &str, timeout: u32) -> Value {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "/:._-".contains(it);
    let path = if cfg!(windows) { binary.replace('\\', "/") } else { binary.to_owned() };
    let program = match (cfg!(windows), path.chars().all(is_plain)) {
        (true, true) => path,
        (true, false) => format!("& '{}'", path.replace('\'', "''")),
        (false, true) => format!("exec {path}"),
        (false, false) => format!("exec '{}'", path.replace('\'', r"'\''")),
    };
    let command = format!("{program}{HOOK_ARGUMENTS}{agent}");
    json!({"type": "command", "command": command, "timeout": timeout})
}

/// Wont's groups of hooks, each with its event and its place among that event's groups.
pub(crate) fn own_hooks(settings: &Value) -> impl Iterator<Item = (&str, usize, &Value)> {
    let is_own = |hook: &Value| {
        let program = hook["command"].as_str().and_then(|it| it.split_once(HOOK_ARGUMENTS));
        program.is_some_and(|(it, _)| {
            it.trim_end_matches('\'').trim_end_matches(".exe").ends_with("wont")
        })
    };
    let events = settings[HOOKS].as_object().into_iter().flatten();
    let groups = events.flat_map(|(event, groups)| {
        let groups = groups.as_array().into_iter().flatten().enumerate();
        groups.map(|(index, group)| (event.as_str(), index, group))
    });
    groups.filter(move |(.., group)| {
        group[HOOKS].as_array().is_some_and(|hooks| !hooks.is_empty() && hooks.iter().all(is_own))
    })
}

/// Makes Wont's groups just those wanted. Each keeps its place, since Codex trusts a hook by it.
fn set_hooks(text: &str, wanted: &[(&str, Vec<Value>)]) -> Option<String> {
    let settings = splice::value_of(text).filter(Value::is_object)?;
    let mut missing: Vec<(&str, &Value)> =
        wanted.iter().flat_map(|(event, groups)| groups.iter().map(|it| (*event, it))).collect();
    let (mut text, mut spare) = (text.to_owned(), Vec::new());
    for (event, index, group) in own_hooks(&settings) {
        match missing.iter().position(|(name, _)| *name == event).map(|at| missing.remove(at)) {
            Some((_, new)) if new == group => {}
            Some((_, new)) => {
                text = splice::replace_at(&text, &[HOOKS, event], index, &new.to_string())?;
            }
            None => spare.push((event, index)),
        }
    }
    for (event, index) in spare.into_iter().rev() {
        text = splice::remove_at(&text, &[HOOKS, event], index)?;
    }
    for (event, group) in missing {
        text = splice::ensure(splice::ensure(text, &[HOOKS], "{}")?, &[HOOKS, event], "[]")?;
        text = splice::insert(&text, &[HOOKS, event], None, &group.to_string())?;
    }
    Some(text)
}

fn server_command(text: &str) -> Option<String> {
    Some(splice::value_of(text)?[SERVERS][SERVER]["command"].as_str().unwrap_or_default().into())
}

/// Whether a server starts a Wont that is not there, as when settings come from another machine.
fn is_stale(command: &str, server: &Value) -> bool {
    let program = Path::new(command);
    server["command"] != command && program.has_root() && !program.exists()
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

fn is_same_file(text: &str, own: &str) -> bool {
    text.lines().next() == own.lines().next()
}

/// The containers that Wont may have added to, inner ones first.
fn tables(settings: &Value) -> impl Iterator<Item = Vec<&str>> {
    let events = settings[HOOKS].as_object().into_iter().flatten();
    events.map(|(event, _)| vec![HOOKS, event]).chain([vec![HOOKS], vec![SERVERS]])
}

#[derive(Debug, PartialEq)]
pub struct Obstacle {
    pub finding: String,
    pub fix: String,
}
