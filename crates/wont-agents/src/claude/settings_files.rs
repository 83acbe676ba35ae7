//! The client's settings files, and which of them wins.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Environment;
use super::environment::Switches;
use crate::Obstacle;
use crate::settings::splice::value_of;
use crate::settings::{obstacles_in, text_of};

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

impl Environment {
    pub fn user_settings(&self) -> PathBuf {
        self.config_folder().join("settings.json")
    }

    /// What would switch Wont off for a session started in any of `folders`.
    pub fn obstacles(&self, folders: &[&Path]) -> Vec<Obstacle> {
        let files = folders.iter().flat_map(|folder| project_files(folder));
        let mut obstacles = managed_obstacles(MANAGED_FOLDER.as_ref());
        obstacles.extend(obstacles_in(files.chain([self.user_settings()]), |_, text| {
            Some(Switches::read(text)?.off)
        }));
        obstacles
    }

    /// The files that apply, each winning over those before it.
    pub(super) fn settings_files(&self, project: Option<&Path>) -> Vec<PathBuf> {
        let mut files = vec![self.user_settings()];
        files.extend(project.into_iter().flat_map(project_files));
        files.extend(managed_files(MANAGED_FOLDER.as_ref()));
        files
    }
}

fn project_files(project: &Path) -> [PathBuf; 2] {
    ["settings.json", "settings.local.json"].map(|name| project.join(".claude").join(name))
}

/// The administrator's file, then its drop-ins by name.
fn managed_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".json") && !name.starts_with('.') && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}

/// The client merges these files, so a setting counts only if no later one undoes it.
fn managed_obstacles(folder: &Path) -> Vec<Obstacle> {
    let files = managed_files(folder);
    let mut merged = Value::Null;
    for file in &files {
        if let Some(settings) = value_of(&text_of(file)) {
            merge(&mut merged, settings);
        }
    }
    let in_force = Switches::read(&merged.to_string()).unwrap_or_default().off;
    obstacles_in(files, |_, text| {
        Some(Switches::read(text)?.off.intersection(&in_force).cloned().collect())
    })
}

fn merge(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Object(earlier), Value::Object(later)) => {
            for (key, value) in later {
                merge(earlier.entry(key).or_insert(Value::Null), value);
            }
        }
        (earlier, later) => *earlier = later,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_managed_file_to_name_a_switch_decides() {
        let (off, on) = (r#"{"disableAllHooks": true}"#, r#"{"disableAllHooks": false}"#);
        let ours_off = r#"{"enabledPlugins": {"wont@wont": false}}"#;
        let other_on = r#"{"enabledPlugins": {"other@market": true}}"#;
        for (base, drop_ins, blamed) in [
            (off, &[][..], Some("managed-settings.json")),
            ("{}", &[("10-hooks.json", off)], Some("10-hooks.json")),
            (off, &[("10-hooks.json", on)], None),
            ("{}", &[("20-b.json", off), ("10-a.json", on)], Some("20-b.json")),
            ("{}", &[("20-b.json", on), ("10-a.json", off)], None),
            ("{}", &[("10-a.json", ours_off), ("20-b.json", other_on)], Some("10-a.json")),
            ("{}", &[(".hidden.json", off), ("hooks.json.bak", off)], None),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let drop_in_folder = folder.path().join("managed-settings.d");
            fs::create_dir(&drop_in_folder).unwrap();
            fs::write(folder.path().join("managed-settings.json"), base).unwrap();
            for (name, text) in drop_ins {
                fs::write(drop_in_folder.join(name), text).unwrap();
            }
            match (&managed_obstacles(folder.path())[..], blamed) {
                ([], None) => {}
                ([obstacle], Some(name)) if obstacle.finding.contains(name) => {}
                (found, _) => panic!("{base} with {drop_ins:?}: {found:?}"),
            }
        }
    }
}
