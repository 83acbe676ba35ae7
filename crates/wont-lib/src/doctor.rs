//! `wont doctor`: whether each part works, and the mend for what does not.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_agents::claude::setup::{Client, hook_events};
use wont_core::note::Scope;
use wont_store::database::{Condition, DatabaseError};
use wont_store::{Database, files, log, pulse};

use crate::app::App;
use crate::finding::{Check, State};
use crate::knowledge::lint;
use crate::mute;
use crate::repair::{self, Damage, Repair};
use crate::setup::faults::{INSTALL, connection_faults, obstacles, switched_off};
use crate::setup::{Connection, Places, Seat};

const MOST_FLAWS_SHOWN: usize = 30;
const MOST_ERRORS_SHOWN: usize = 5;
const FIX: &str = "run `wont doctor --fix`";

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub data: PathBuf,
    pub checks: Vec<Check>,
    /// When each hook last fired.
    pub hooks: BTreeMap<String, Option<Timestamp>>,
    pub log: PathBuf,
    /// The latest failures of jobs and hooks, oldest first.
    pub errors: Vec<String>,
}

impl Report {
    pub fn faults(&self) -> usize {
        self.checks.iter().filter(|check| check.state == State::Fault).count()
    }
}

/// Repairs what it can, and then examines.
pub fn fix(app: &App) -> Result<Report> {
    let repairs = repair::mend_all(app);
    let mended = mend_notes(app);
    let mut report = examine(app)?;
    report.checks.extend(repairs.into_iter().map(repaired).chain(mended));
    Ok(report)
}

pub fn examine(app: &App) -> Result<Report> {
    let _step = app.step("Checking");
    let last = |event: String| (event.clone(), pulse::last(&app.folders, &event));
    let seats = Seat::all(app, None);
    let joined = seats.iter().filter(|seat| seat.connection() != Connection::Absent);
    let mut fired: Vec<String> = joined.map(|seat| seat.guest.name().to_owned()).collect();
    let has_hooks = app.client.has_plugin() || !fired.is_empty();
    let mut checks = Vec::new();
    if has_hooks && !app.client.has_plugin() {
        checks.extend(app.system.is_off().then(switched_off));
    } else {
        fired.extend(hook_events(&(app.system.plugin)()));
        if only_checks_the_repository(app) {
            let finding = "not set up here, so no hook runs";
            checks.push(Check::new("client", State::Note, finding).mend(INSTALL));
        } else {
            checks.push(client(app));
            checks.extend(connection_faults(app, &[]));
        }
    }
    let hooks: BTreeMap<_, _> = fired.into_iter().map(last).collect();
    checks.extend(seats.iter().flat_map(|seat| guest(app, seat)));
    let is_connected = has_hooks && checks.iter().all(|check| check.state != State::Fault);
    if has_hooks {
        checks.extend(plugin(app)?);
    }
    if is_connected && hooks.values().all(Option::is_none) {
        let flags = if app.client.has_plugin() { ", without --bare or --safe-mode" } else { "" };
        let mend = format!("start a new session{flags}");
        checks.push(Check::new("hooks", State::Note, "none has fired yet").mend(mend));
    }
    checks.extend(config(app));
    checks.extend(crate::projects::doubt(app).map(|it| Check::new("project", State::Note, it)));
    checks.extend(notes(app));
    checks.extend(flaws_in_notes(app));
    checks.extend([storage(app), git(app)]);
    checks.extend(database(app));
    checks.extend(repair::inspect(app).into_iter().map(damage));
    checks.push(model(app));
    checks.extend(sync(app));
    Ok(Report {
        version: env!("CARGO_PKG_VERSION"),
        data: app.folders.data.clone(),
        checks,
        hooks,
        log: log::file(&app.folders),
        errors: log::last_errors(&app.folders, MOST_ERRORS_SHOWN),
    })
}

fn guest(app: &App, seat: &Seat) -> Vec<Check> {
    let (name, folder) = (seat.guest.name(), seat.folder.display());
    let install = format!("run `wont install --agent {name}`");
    let check = match seat.connection() {
        Connection::Absent => {
            let found = Check::new(name, State::Note, "found, but not connected").mend(install);
            return Vec::from_iter(seat.is_found().then_some(found));
        }
        Connection::Partial => {
            Check::new(name, State::Fault, format_args!("partly set up in {folder}")).mend(install)
        }
        Connection::Whole => {
            Check::new(name, State::Ok, format_args!("set up in {folder}; {}", seat.guest.limits()))
        }
    };
    std::iter::once(check).chain(obstacles(app, seat)).collect()
}

/// As in a team's CI, where nobody means to run an agent.
fn only_checks_the_repository(app: &App) -> bool {
    let is_teams =
        app.project.shared_folder().is_dir() && Client::find(&app.folders.home).is_none();
    !app.client.has_plugin() && (is_teams || app.system.variable("CI").is_some())
}

fn sync(app: &App) -> Option<Check> {
    Some(match wont_store::sync::Settings::read(&app.folders).transpose()? {
        Ok(settings) => match &settings.trouble {
            Some(trouble) => Check::new("sync", State::Note, trouble).mend("run `wont sync`"),
            None => Check::new("sync", State::Ok, crate::sync::describe(app, &settings)),
        },
        Err(error) => Check::new("sync", State::Fault, error).mend("run `wont sync REMOTE`"),
    })
}

fn client(app: &App) -> Check {
    match Client::find(&app.folders.home) {
        Some(client) => Check::new("client", State::Ok, client.program().display()),
        None => Check::new("client", State::Fault, "Claude Code was not found")
            .mend("put `claude` on your PATH; `wont demo` works without it"),
    }
}

/// Files that are out of step are among the findings of repair.
fn plugin(app: &App) -> Result<Option<Check>> {
    let places = Places::new(app);
    if app.client.has_plugin_from_elsewhere(&places.marketplace) {
        let finding = "from the repository, so it may not match this build";
        return Ok(Some(Check::new("plugin", State::Note, finding).mend(INSTALL)));
    }
    if places.newer_binary()?.is_some() {
        return Ok(Some(
            Check::new("plugin", State::Fault, "the hooks run another build than this one")
                .mend(INSTALL),
        ));
    }
    let is_in_step = places.present_files() == places.wanted_files()?;
    Ok(is_in_step
        .then(|| Check::new("plugin", State::Ok, format_args!("runs {}", places.binary.display()))))
}

fn config(app: &App) -> Vec<Check> {
    if app.faults.is_empty() && app.exclusions.faults.is_empty() {
        let finding = format!("profile {}", app.config.profile);
        return vec![Check::new("config", State::Ok, finding)];
    }
    let fault = |cause| Check::new("config", State::Fault, cause).mend("correct or remove it");
    app.faults.iter().chain(&app.exclusions.faults).map(fault).collect()
}

fn notes(app: &App) -> Vec<Check> {
    let catalog = app.notes.catalog();
    let own = catalog.cards.iter().filter(|card| card.is_active() && card.scope != Scope::Builtin);
    let finding = format!("{} active in {}", own.count(), app.project.name());
    let broken = catalog.broken.iter().map(|broken| {
        let id = broken.path.file_stem().unwrap_or_default().display();
        Check::new("notes", State::Fault, broken).mend(format_args!("run `wont edit {id}`"))
    });
    let mutes = app.notes.mutes().in_session("").0;
    let muted = mutes.iter().map(|it| {
        let finding = format!("muted: {}", mute::describe(it));
        Check::new("notes", State::Note, finding).mend("`wont unmute` ends it")
    });
    [Check::new("notes", State::Ok, finding)].into_iter().chain(broken).chain(muted).collect()
}

fn flaws_in_notes(app: &App) -> Vec<Check> {
    let flaws = lint::examine(app);
    let more = flaws.len().saturating_sub(MOST_FLAWS_SHOWN);
    let check = |flaw: lint::Flaw| {
        let state = if flaw.is_fault { State::Fault } else { State::Note };
        Check::new("notes", state, flaw.finding).mend(flaw.mend)
    };
    let rest = (more > 0).then(|| Check::new("notes", State::Note, format!("and {more} more")));
    flaws.into_iter().take(MOST_FLAWS_SHOWN).map(check).chain(rest).collect()
}

fn mend_notes(app: &App) -> Vec<Check> {
    match lint::fix(app) {
        Ok(mended) => mended.iter().map(|it| Check::new("notes", State::Fixed, it)).collect(),
        Err(error) => {
            vec![Check::new("notes", State::Fault, format_args!("not mended: {error:#}"))]
        }
    }
}

fn storage(app: &App) -> Check {
    let folder = &app.folders.data;
    match files::probe(folder) {
        Ok(()) => Check::new("data", State::Ok, folder.display()),
        Err(error) => Check::new("data", State::Fault, error)
            .mend("free some space or make the folder yours, or set WONT_HOME"),
    }
}

/// Damage to the file is among the findings of repair.
fn database(app: &App) -> Vec<Check> {
    let path = app.folders.database();
    let check = match Database::condition(&path) {
        Ok(Condition::Absent) => Some(Check::new("database", State::Ok, "no history yet")),
        Ok(Condition::Current) => Some(Check::new("database", State::Ok, path.display())),
        Ok(Condition::Older | Condition::Damaged) => None,
        Err(error @ DatabaseError::Newer { .. }) => Some(
            Check::new("database", State::Fault, error)
                .mend("run `wont install` from the newer build"),
        ),
        Err(error) => Some(
            Check::new("database", State::Fault, error)
                .mend(format_args!("make {} yours to write, or move it away", path.display())),
        ),
    };
    let copies = wont_store::repairs::damaged_copies(&app.folders.data).into_iter().map(|copy| {
        Check::new(
            "database",
            State::Note,
            format_args!("a damaged one is kept as {}", copy.display()),
        )
        .mend("delete it once you need nothing from it")
    });
    check.into_iter().chain(copies).collect()
}

fn damage(Damage { part, finding, is_litter, .. }: Damage) -> Check {
    Check::new(part, if is_litter { State::Note } else { State::Fault }, finding).mend(FIX)
}

fn repaired(Repair { part, finding, outcome }: Repair) -> Check {
    match outcome {
        Ok(()) => Check::new(part, State::Fixed, finding),
        Err(error) => {
            Check::new(part, State::Fault, format_args!("{finding}; the repair failed: {error:#}"))
        }
    }
}

fn model(app: &App) -> Check {
    match crate::meaning::describe(app) {
        Ok(Some(state)) => Check::new("model", State::Ok, state),
        Ok(None) => {
            Check::new("model", State::Ok, "none; `wont install --semantic` adds search by meaning")
        }
        Err(error) => Check::new("model", State::Fault, format_args!("{error:#}")),
    }
}

fn git(app: &App) -> Check {
    let refusal = || {
        let root = &app.project.worktree.as_ref()?.root;
        wont_git::answer(root, &["status", "--porcelain", "-uno"]).err()
    };
    match wont_git::query(&app.cwd, &["--version"]) {
        Some(_) if let Some(error) = refusal() => {
            let cause = wont_core::text::excerpt(&error.to_string(), 300);
            let finding = format!("guards must ask before each delete and commit here: {cause}");
            Check::new("git", State::Fault, finding).mend("make `git status` work in this project")
        }
        Some(version) => Check::new("git", State::Ok, version.trim()),
        None => Check::new(
            "git",
            State::Fault,
            "not found: notes have no undo, and guards cannot see what is uncommitted",
        )
        .mend("install git"),
    }
}
