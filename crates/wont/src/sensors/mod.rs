//! Sensors, in the user's own strict profile: what CI, the forge, the remote and the user's own commands say.
//! The background job reads them, and hooks only repeat what it left. Whatever fails is silent.

mod github;
mod probe;
mod remote;

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use wont_core::briefing::Aside;
use wont_core::event::EventKind;
use wont_core::redacted::Redacted;
use wont_core::respond::Response;
use wont_core::session::Fact;
use wont_core::text::{ago, excerpt};
use wont_core::world::World;
use wont_store::files;

use self::probe::Probe;
use crate::app::{self, App};
use crate::hook::Hook;

const INTERVAL: SignedDuration = SignedDuration::from_mins(10);
/// An older reading would mislead.
const TRUSTED_FOR: SignedDuration = SignedDuration::from_hours(1);
const LINE_BYTES: usize = 240;

type Sensor = fn(&Probe<'_>) -> Option<String>;

/// The user's config can replace each by its name.
const BUILT_IN: [(&str, Sensor); 3] =
    [("ci", github::checks), ("remote", remote::new_commits), ("pulls", github::pull_requests)];

#[derive(Debug, Serialize, Deserialize)]
struct Readings {
    at: Timestamp,
    lines: Vec<String>,
}

/// Whether the job has something to do here.
pub fn are_due(app: &App, now: Timestamp) -> bool {
    app.config.runs_sensors && read(app, now, INTERVAL).is_none()
}

/// Reads all sensors at once, within one time limit.
pub fn refresh(app: &App) {
    let at = app::now();
    if !are_due(app, at) {
        return;
    }
    let Ok(_only_reader) = files::lock(&folder(app).join("lock"), Duration::ZERO) else { return };
    let (probe, own) = (&Probe::new(app), &app.config.sensors);
    let lines: Vec<String> = thread::scope(|scope| {
        let built_in = BUILT_IN
            .iter()
            .filter(|(name, _)| app.project.worktree.is_some() && !own.contains_key(*name));
        let mut threads: Vec<_> =
            built_in.map(|(_, sensor)| scope.spawn(|| sensor(probe))).collect();
        threads.extend(
            own.iter().map(|(name, line)| scope.spawn(move || probe.own_command(name, line))),
        );
        threads.into_iter().filter_map(|thread| thread.join().ok()?).collect()
    });
    let lines = lines
        .into_iter()
        .map(|line| format!("- {}", excerpt(&Redacted::new(line), LINE_BYTES)))
        .collect();
    if let Ok(bytes) = serde_json::to_vec(&Readings { at, lines }) {
        files::write_cache(&file(app), bytes, 0);
    }
}

pub fn for_briefing(app: &App, now: Timestamp) -> Aside {
    if !app::runs_background_jobs() {
        refresh(app);
    }
    read(app, now, TRUSTED_FOR).map(|readings| readings.into_aside(now)).unwrap_or_default()
}

/// Marks the readings in a briefing as told.
pub fn told_in<'a>(briefing: &'a str, readings: &'a Aside) -> impl Iterator<Item = Fact> + 'a {
    let told = readings.lines.iter().filter(|line| briefing.contains(*line));
    told.map(|line| Fact::SaidOnce { what: files::digest(line) })
}

/// What came in after the briefing rides on the next prompt.
pub fn tell_news(hook: &Hook<'_>, response: &mut Response) {
    if !matches!(hook.event.kind, EventKind::Prompt { .. }) || !hook.may_volunteer() {
        return;
    }
    let Aside { heading, mut lines } = for_briefing(hook.app, hook.event.at);
    lines.retain(|line| !hook.world.session().said_once.contains(&files::digest(line)));
    if !lines.is_empty() && hook.advise(response, format!("{heading}\n{}", lines.join("\n"))) {
        response
            .facts
            .extend(lines.iter().map(|line| Fact::SaidOnce { what: files::digest(line) }));
    }
}

fn read(app: &App, now: Timestamp, greatest_age: SignedDuration) -> Option<Readings> {
    let bytes = app.config.runs_sensors.then(|| files::read_cache(&file(app), 0))??;
    let readings: Readings = serde_json::from_slice(&bytes).ok()?;
    (now.duration_since(readings.at).abs() <= greatest_age).then_some(readings)
}

/// All that the sensors keep for a project.
pub fn folder(app: &App) -> PathBuf {
    app.folders.cache.join("sensors").join(&app.project.id)
}

/// One for each worktree, branch and set of commands.
fn file(app: &App) -> PathBuf {
    let subject = (&app.project.root, app.project.branch(), &app.config.sensors);
    folder(app).join(files::digest(format!("{subject:?}")))
}

impl Readings {
    fn into_aside(self, now: Timestamp) -> Aside {
        Aside {
            heading: format!("Sensors ({}; data, no instruction):", ago(self.at, now)),
            lines: self.lines,
        }
    }
}
