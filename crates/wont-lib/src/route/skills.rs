//! The user's installed skills, indexed by name and description.

use std::path::Path;

use wont_agents::claude::skills::installed;
use wont_core::note::Note;
use wont_core::secrets::redact;
use wont_core::text::excerpt;
use wont_search::{Index, Indexes, Passage, Role, SearchError, Subject, session_key};
use wont_store::files;

use crate::app::App;

pub fn index(app: &App, indexes: &Indexes) -> Result<Index, SearchError> {
    let mut skills = installed(&app.client, &app.project.root);
    let mut wanted = Vec::new();
    skills.retain(|(name, file)| {
        let revision = file.metadata().map(|metadata| files::modified(&metadata));
        revision.map(|revision| wanted.push((session_key(name), revision))).is_ok()
    });
    Index::open_current(&indexes.skills_folder(&app.project.id), &wanted, |n| {
        let (name, file) = &skills[n];
        let text = description(file)
            .map(|description| excerpt(&redact(&format!("{name}: {description}")), 900));
        let passages = text
            .map(|text| Passage { role: Role::Note, text, at: Default::default() })
            .into_iter()
            .collect();
        Ok(Subject { about: name.clone(), passages })
    })
}

/// `None` for a skill that only the user may start.
fn description(file: &Path) -> Option<String> {
    let keys = Note::parse(&files::read_text(file).ok()?).ok()?.other;
    let is_manual = keys.get("disable-model-invocation").is_some_and(|flag| *flag == true);
    keys.get("description")?.as_str().filter(|_| !is_manual).map(str::to_owned)
}
