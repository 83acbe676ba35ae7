//! Where the user's skills are.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Environment, PLUGIN};
use crate::json::Object;

/// The name and the file of each skill of the project, the user, and the plugins that the user has
/// enabled.
pub fn installed(client: &Environment, project: &Path) -> Vec<(String, PathBuf)> {
    let config = client.config_folder();
    let mut holders =
        vec![(String::new(), project.join(".claude")), (String::new(), config.to_owned())];
    holders.extend(plugins(client).unwrap_or_default());
    let mut skills = BTreeMap::new();
    for (prefix, holder) in holders {
        for entry in fs::read_dir(holder.join("skills")).into_iter().flatten().flatten() {
            skills.insert(
                format!("{prefix}{}", entry.file_name().to_string_lossy()),
                entry.path().join("SKILL.md"),
            );
        }
    }
    skills.into_iter().collect()
}

/// Each with the prefix of its skills' names.
fn plugins(client: &Environment) -> Option<Vec<(String, PathBuf)>> {
    let listing =
        fs::read_to_string(client.plugins_folder().join("installed_plugins.json")).ok()?;
    let settings = fs::read_to_string(client.user_settings()).ok()?;
    let listed = Object::parse(&listing).ok()?.get("plugins").object();
    let enabled = Object::parse(&settings).ok()?.get("enabledPlugins").object();
    let folders = enabled.entries().filter(|(_, state)| state.is_true()).filter_map(|(id, _)| {
        let name = id.split('@').next().filter(|name| *name != PLUGIN)?;
        Some((
            format!("{name}:"),
            listed.get(id).items().first()?.object().get("installPath").string()?.into(),
        ))
    });
    Some(folders.collect())
}
