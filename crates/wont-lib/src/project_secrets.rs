//! Finds the values of a project's `.env` files and of the environment in what is about to be stored.
//!
//! Such a value may stand bare, where neither its form nor a name gives it away.

use std::cell::LazyCell;
use std::collections::HashMap;

use wont_core::event::Event;
use wont_core::redacted::Redact;
use wont_core::secrets::{Credentials, SecretHashes};
use wont_guards::project_credentials;

use crate::app::App;
use crate::live::LiveWorld;

/// Those that stand in `value`. Nothing is read for a value without text.
pub fn held_by(app: &App, value: &mut impl Redact) -> Vec<String> {
    let credentials = LazyCell::new(|| read(app));
    let mut held = Vec::new();
    value.each_text(&mut |text| held.extend(credentials.values_in(text).map(str::to_owned)));
    held
}

/// The credentials of past sessions, each from the project where its first event took place.
#[derive(Default)]
pub struct BySession(HashMap<String, Credentials>);

impl BySession {
    /// Adds those that the event holds to what its session has `seen`.
    pub fn learn(&mut self, app: &App, event: &mut Event, seen: &mut SecretHashes) {
        let credentials = self.0.entry(event.session.clone()).or_insert_with(|| {
            // A folder that is gone is not registered as a project for this.
            let is_there = event.cwd.is_absolute() && event.cwd.is_dir();
            if is_there { read(&app.in_folder(&event.cwd)) } else { read(app) }
        });
        event.each_text(&mut |text| credentials.values_in(text).for_each(|value| seen.add(value)));
    }
}

fn read(app: &App) -> Credentials {
    project_credentials(&LiveWorld::new(app), &[])
}
