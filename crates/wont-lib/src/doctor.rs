//! `wont doctor`: whether each part works, and the fix for what does not.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_agents::claude::setup::{Client, hook_events};
use wont_core::note::Scope;
use wont_store::database::{Condition, DatabaseError};
use wont_store::{Database, files, last_run, log};

use crate::app::App;
use crate::finding::{Diagnosis, State};
use crate::knowledge::lint;
use crate::mute;
use crate::repair::{self, Damage, Repair};
use crate::setup::faults::{INSTALL, connection_faults, obstacles, switched_off};
use crate::setup::{ClientSetup, Connection, Places};

const MOST_FLAWS_SHOWN: usize = 30;
const MOST_ERRORS_SHOWN: usize = 5;
const FIX: &str = "run `wont doctor --fix`";

#[derive(Serialize)]
pub struct DoctorReport {
    pub version: &'static str,
    pub data: PathBuf,
    pub checks: Vec<Diagnosis>,
    /// When each hook last fired.
    pub hooks: BTreeMap<String, Option<Timestamp>>,
    pub log: PathBuf,
    /// The latest failures of jobs and hooks, oldest first.
    pub errors: Vec<String>,
}

impl DoctorReport {
    pub fn faults(&self) -> usize {
        self.checks.iter().filter(|check| check.state == State::Fault).count()
    }
}

/// Repairs what it can, and then examines.
pub fn fix(app: &App) -> Result<DoctorReport> {
    let repairs = repair::fix_all(app);
    let fixed = fix_notes(app);
    let mut report = examine(app)?;
    report.checks.extend(repairs.into_iter().map(repaired).chain(fixed));
    Ok(report)
}

pub fn examine(app: &App) -> Result<DoctorReport> {
    let _step = app.step("Checking");
    let last = |event: String| (event.clone(), last_run::last(&app.folders, &event));
    let setups = ClientSetup::all(app, None);
    let joined = setups.iter().filter(|setup| setup.connection() != Connection::Absent);
    let mut fired: Vec<String> = joined.map(|setup| setup.guest.name().to_owned()).collect();
    let has_hooks = app.client.has_plugin() || !fired.is_empty();
    let mut checks = Vec::new();
    if has_hooks && !app.client.has_plugin() {
        checks.extend(app.system.is_off().then(switched_off));
    } else {
        fired.extend(hook_events(&(app.system.plugin)()));
        if only_checks_the_repository(app) {
            let finding = "not set up here, so no hook runs";
            checks.push(Diagnosis::new("client", State::Note, finding).fix(INSTALL));
        } else {
            checks.push(client(app));
            checks.extend(connection_faults(app, &[]));
        }
    }
    let hooks: BTreeMap<_, _> = fired.into_iter().map(last).collect();
    checks.extend(setups.iter().flat_map(|setup| guest(app, setup)));
    let is_connected = has_hooks && checks.iter().all(|check| check.state != State::Fault);
    if has_hooks {
        checks.extend(plugin(app)?);
    }
    if is_connected && hooks.values().all(Option::is_none) {
        let flags = if app.client.has_plugin() { ", without --bare or --safe-mode" } else { "" };
        let fix = format!("start a new session{flags}");
        checks.push(Diagnosis::new("hooks", State::Note, "none has run yet").fix(fix));
    }
    checks.extend(config(app));
    checks.extend(crate::projects::doubt(app).map(|it| Diagnosis::new("project", State::Note, it)));
    checks.extend(notes(app));
    checks.extend(lint_findings_in_notes(app));
    checks.extend([storage(app), git(app)]);
    checks.extend(database(app));
    checks.extend(repair::inspect(app).into_iter().map(damage));
    checks.push(model(app));
    checks.extend(sync(app));
    Ok(DoctorReport {
        version: env!("CARGO_PKG_VERSION"),
        data: app.folders.data.clone(),
        checks,
        hooks,
        log: log::file(&app.folders),
        errors: log::last_errors(&app.folders, MOST_ERRORS_SHOWN),
    })
}

fn guest(app: &App, setup: &ClientSetup) -> Vec<Diagnosis> {
    let (name, folder) = (setup.guest.name(), setup.folder.display());
    let install = format!("run `wont install --agent {name}`");
    let check = match setup.connection() {
        Connection::Absent => {
            let found = Diagnosis::new(name, State::Note, "found, but not connected").fix(install);
            return Vec::from_iter(setup.is_found().then_some(found));
        }
        Connection::Partial => {
            Diagnosis::new(name, State::Fault, format_args!("partly set up in {folder}"))
                .fix(install)
        }
        Connection::Whole => Diagnosis::new(
            name,
            State::Ok,
            format_args!("set up in {folder}; {}", setup.guest.limits()),
        ),
    };
    std::iter::once(check).chain(obstacles(app, setup)).collect()
}

/// As in a team's CI, where nobody means to run an agent.
fn only_checks_the_repository(app: &App) -> bool {
    let is_teams =
        app.project.shared_folder().is_dir() && Client::find(&app.folders.home).is_none();
    !app.client.has_plugin() && (is_teams || app.system.variable("CI").is_some())
}

fn sync(app: &App) -> Option<Diagnosis> {
    Some(match wont_store::sync::Settings::read(&app.folders).transpose()? {
        Ok(settings) => match &settings.trouble {
            Some(trouble) => Diagnosis::new("sync", State::Note, trouble).fix("run `wont sync`"),
            None => Diagnosis::new("sync", State::Ok, crate::sync::describe(app, &settings)),
        },
        Err(error) => Diagnosis::new("sync", State::Fault, error).fix("run `wont sync REMOTE`"),
    })
}

fn client(app: &App) -> Diagnosis {
    match Client::find(&app.folders.home) {
        Some(client) => Diagnosis::new("client", State::Ok, client.program().display()),
        None => Diagnosis::new("client", State::Fault, "Claude Code was not found")
            .fix("put `claude` on your PATH; `wont demo` works without it"),
    }
}

/// Files that are out of step are among the findings of repair.
fn plugin(app: &App) -> Result<Option<Diagnosis>> {
    let places = Places::new(app);
    if app.client.has_plugin_from_elsewhere(&places.marketplace) {
        let finding = "installed from the repository, so it may not match this build";
        return Ok(Some(Diagnosis::new("plugin", State::Note, finding).fix(INSTALL)));
    }
    if places.newer_binary()?.is_some() {
        return Ok(Some(
            Diagnosis::new("plugin", State::Fault, "the hooks run a different build of Wont")
                .fix(INSTALL),
        ));
    }
    let is_in_step = places.present_files() == places.wanted_files()?;
    Ok(is_in_step.then(|| {
        Diagnosis::new("plugin", State::Ok, format_args!("runs {}", places.binary.display()))
    }))
}

fn config(app: &App) -> Vec<Diagnosis> {
    if app.faults.is_empty() && app.exclusions.faults.is_empty() {
        let finding = format!("profile {}", app.config.profile);
        return vec![Diagnosis::new("config", State::Ok, finding)];
    }
    let fault = |cause| Diagnosis::new("config", State::Fault, cause).fix("correct or remove it");
    app.faults.iter().chain(&app.exclusions.faults).map(fault).collect()
}

fn notes(app: &App) -> Vec<Diagnosis> {
    let catalog = app.notes.catalog();
    let own = catalog.cards.iter().filter(|card| card.is_active() && card.scope != Scope::Builtin);
    let finding = format!("{} active in {}", own.count(), app.project.name());
    let broken = catalog.broken.iter().map(|broken| {
        let id = broken.path.file_stem().unwrap_or_default().display();
        Diagnosis::new("notes", State::Fault, broken).fix(format_args!("run `wont edit {id}`"))
    });
    let mutes = app.notes.mutes().in_session("").0;
    let muted = mutes.iter().map(|it| {
        let finding = format!("muted: {}", mute::describe(it));
        Diagnosis::new("notes", State::Note, finding).fix("`wont unmute` ends it")
    });
    [Diagnosis::new("notes", State::Ok, finding)].into_iter().chain(broken).chain(muted).collect()
}

fn lint_findings_in_notes(app: &App) -> Vec<Diagnosis> {
    let lint_findings = lint::examine(app);
    let more = lint_findings.len().saturating_sub(MOST_FLAWS_SHOWN);
    let check = |lint_finding: lint::LintFinding| {
        let state = if lint_finding.is_fault { State::Fault } else { State::Note };
        Diagnosis::new("notes", state, lint_finding.finding).fix(lint_finding.fix)
    };
    let rest = (more > 0).then(|| Diagnosis::new("notes", State::Note, format!("and {more} more")));
    lint_findings.into_iter().take(MOST_FLAWS_SHOWN).map(check).chain(rest).collect()
}

fn fix_notes(app: &App) -> Vec<Diagnosis> {
    match lint::apply_fixes(app) {
        Ok(fixed) => fixed.iter().map(|it| Diagnosis::new("notes", State::Fixed, it)).collect(),
        Err(error) => {
            vec![Diagnosis::new("notes", State::Fault, format_args!("not fixed: {error:#}"))]
        }
    }
}

fn storage(app: &App) -> Diagnosis {
    let folder = &app.folders.data;
    match files::probe(folder) {
        Ok(()) => Diagnosis::new("data", State::Ok, folder.display()),
        Err(error) => Diagnosis::new("data", State::Fault, error)
            .fix("free some space or make the folder writable, or set WONT_HOME"),
    }
}

/// Damage to the file is among the findings of repair.
fn database(app: &App) -> Vec<Diagnosis> {
    let path = app.folders.database();
    let check = match Database::condition(&path) {
        Ok(Condition::Absent) => Some(Diagnosis::new("database", State::Ok, "no history yet")),
        Ok(Condition::Current) => Some(Diagnosis::new("database", State::Ok, path.display())),
        Ok(Condition::Older | Condition::Damaged) => None,
        Err(error @ DatabaseError::Newer { .. }) => Some(
            Diagnosis::new("database", State::Fault, error)
                .fix("run `wont install` from the newer build"),
        ),
        Err(error) => Some(
            Diagnosis::new("database", State::Fault, error)
                .fix(format_args!("make {} writable, or move it away", path.display())),
        ),
    };
    let copies = wont_store::repairs::damaged_copies(&app.folders.data).into_iter().map(|copy| {
        Diagnosis::new(
            "database",
            State::Note,
            format_args!("a damaged one is kept as {}", copy.display()),
        )
        .fix("delete it once you need nothing from it")
    });
    check.into_iter().chain(copies).collect()
}

fn damage(Damage { part, finding, is_litter, .. }: Damage) -> Diagnosis {
    Diagnosis::new(part, if is_litter { State::Note } else { State::Fault }, finding).fix(FIX)
}

fn repaired(Repair { part, finding, outcome }: Repair) -> Diagnosis {
    match outcome {
        Ok(()) => Diagnosis::new(part, State::Fixed, finding),
        Err(error) => Diagnosis::new(
            part,
            State::Fault,
            format_args!("{finding}; the repair failed: {error:#}"),
        ),
    }
}

fn model(app: &App) -> Diagnosis {
    match crate::meaning::describe(app) {
        Ok(Some(state)) => Diagnosis::new("model", State::Ok, state),
        Ok(None) => Diagnosis::new(
            "model",
            State::Ok,
            "none; `wont install --semantic` adds search by meaning",
        ),
        Err(error) => Diagnosis::new("model", State::Fault, format_args!("{error:#}")),
    }
}

fn git(app: &App) -> Diagnosis {
    let refusal = || {
        let root = &app.project.worktree.as_ref()?.root;
        wont_git::answer(root, &["status", "--porcelain", "-uno"]).err()
    };
    match wont_git::query(&app.cwd, &["--version"]) {
        Some(_) if let Some(error) = refusal() => {
            let cause = wont_core::text::excerpt(&error.to_string(), 300);
            let finding = format!(
                "git fails here, so Wont has to ask before each delete and commit: {cause}"
            );
            Diagnosis::new("git", State::Fault, finding)
                .fix("make `git status` work in this project")
        }
        Some(version) => Diagnosis::new("git", State::Ok, version.trim()),
        None => Diagnosis::new(
            "git",
            State::Fault,
            "not found: changes to notes cannot be undone, and Wont cannot see what is uncommitted",
        )
        .fix("install git"),
    }
}
