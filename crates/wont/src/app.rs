//! What every front needs of its surroundings: folders, the project, settings and the clock.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use wont_agents::claude::Environment;
use wont_agents::{Agent, Claude, Home};
use wont_core::config::Config;
use wont_core::event::{Event, EventKind};
use wont_store::exclusions::Exclusions;
use wont_store::ledger::Ledger;
use wont_store::notes::STRAY_LINK;
use wont_store::{Database, Folders, Notes, Project, files};

use crate::builtin;

#[derive(Debug)]
pub struct App {
    pub folders: Folders,
    pub project: Project,
    pub notes: Notes,
    pub config: Config,
    pub exclusions: Exclusions,
    pub client: Environment,
    /// The agent whose hook this is.
    pub agent: &'static dyn Agent,
    /// Where the command or the event takes place.
    pub cwd: PathBuf,
    /// What is wrong with the settings, each with its mend. Defaults stand in for what could not be read.
    pub faults: Vec<String>,
}

impl App {
    /// For the project that holds the current folder.
    pub fn open() -> Result<Self> {
        let cwd =
            env::current_dir().context("the current folder is gone; change to one that exists")?;
        Ok(Self::at(folders()?, &cwd))
    }

    pub fn at(folders: Folders, cwd: &Path) -> Self {
        let project = Project::at(cwd, &folders);
        Self::new(folders, project, cwd.to_owned())
    }

    /// For the project of the session whose hook this is.
    pub fn of_session(agent: &'static dyn Agent, folders: Folders, cwd: &Path) -> Self {
        // The others start a hook in the session's folder, and may have inherited Claude's variables.
        let began_in = if agent.has_plugin() {
            client(&folders).project_folder()
        } else {
            env::current_dir().ok()
        };
        Self { agent, ..Self::begun_in(folders, began_in.as_deref(), cwd) }
    }

    /// For the project of a session that began in one folder and is now in another.
    pub fn begun_in(folders: Folders, began_in: Option<&Path>, cwd: &Path) -> Self {
        let cwd = Some(cwd).filter(|cwd| cwd.is_absolute()).or(began_in).map(Path::to_owned);
        let cwd = cwd.or_else(|| env::current_dir().ok()).unwrap_or_else(|| folders.home.clone());
        let project = Project::of_session(began_in, &cwd, &folders);
        Self::new(folders, project, cwd)
    }

    /// Another project, in the folder where it was last worked on.
    pub fn of_other_project(&self, database: &Database, id: String) -> Result<Self> {
        let mut roots = database.sessions(&id)?.into_iter().rev().map(|session| session.root);
        // One whose folder is gone, or is now another project's, still has its private notes.
        let project =
            roots.find(|root| root.is_dir()).map(|root| Project::at(&root, &self.folders));
        let root = self.folders.project_memory(&id);
        let project =
            project.filter(|it| it.id == id).unwrap_or(Project { id, root, worktree: None });
        let cwd = project.root.clone();
        Ok(Self::new(self.folders.clone(), project, cwd))
    }

    /// For another project, in the same hook or command.
    pub fn in_project(&self, project: Project) -> Self {
        Self { agent: self.agent, ..Self::new(self.folders.clone(), project, self.cwd.clone()) }
    }

    fn new(folders: Folders, project: Project, cwd: PathBuf) -> Self {
        let (config, faults) = read_config(&folders, &project);
        let exclusions = Exclusions::new(&config.exclude, &folders.home, variable);
        let notes = Notes::new(&folders, &project, builtin::PACK);
        Self {
            client: client(&folders),
            agent: &Claude,
            folders,
            project,
            notes,
            config,
            exclusions,
            cwd,
            faults,
        }
    }

    /// An event of the main agent, here and now.
    pub fn event(&self, session: &str, kind: EventKind) -> Event {
        let (cwd, branch) = (self.cwd.clone(), self.project.branch());
        Event { session: session.to_owned(), subagent: None, at: now(), cwd, branch, kind }
    }

    pub fn ledger(&self, session: &str) -> Ledger {
        Ledger::new(&self.folders, &self.project.id, session)
    }

    /// The session whose id starts with `prefix`; without one, the session that this command runs in, or else the latest.
    pub fn find_ledger(&self, prefix: Option<&str>) -> Result<Option<Ledger>> {
        let own =
            prefix.map(str::to_owned).or_else(|| self.client.session()).map(|id| self.ledger(&id));
        if let Some(ledger) = own.filter(|ledger| ledger.path().exists()) {
            return Ok(Some(ledger));
        }
        let mut all = Ledger::all_of(&self.folders, &self.project.id).into_iter();
        let Some(prefix) = prefix else { return Ok(all.next()) };
        let found = all.find(|ledger| ledger.session_id().starts_with(prefix));
        found.map(Some).ok_or_else(|| {
            anyhow!("this project has no session `{prefix}`; `wont status` shows the latest")
        })
    }
}

pub fn folders() -> Result<Folders> {
    Ok(Folders::find(variable("WONT_HOME").map(PathBuf::from))?)
}

pub fn now() -> Timestamp {
    variable("WONT_NOW").and_then(|text| text.parse().ok()).unwrap_or_else(Timestamp::now)
}

/// The user's time zone. Jiff would first list every zone on the machine, which takes as long as starting a process.
pub fn time_zone() -> TimeZone {
    let name = env::var("TZ").unwrap_or_else(|_| "/etc/localtime".to_owned());
    let folder = variable("TZDIR").unwrap_or_else(|| "/usr/share/zoneinfo".to_owned());
    let rules = std::fs::read(Path::new(&folder).join(name.trim_start_matches(':'))).ok();
    let zone = rules.and_then(|rules| TimeZone::tzif("local", &rules).ok());
    zone.or_else(|| TimeZone::posix(&name).ok()).unwrap_or_else(TimeZone::system)
}

pub fn is_off() -> bool {
    variable("WONT_OFF").is_some_and(|value| !is_no(&value))
}

/// Whether jobs may start by themselves. If not, whoever needs their work does it.
pub fn runs_background_jobs() -> bool {
    !variable("WONT_BACKGROUND").is_some_and(|value| is_no(&value))
}

/// A model to use in place of the installed one.
pub fn model_folder() -> Option<PathBuf> {
    variable("WONT_MODEL").map(|folder| files::resolve(folder.as_ref()))
}

/// The worktree that this unattended run must stay in.
pub fn confinement() -> Option<PathBuf> {
    variable("WONT_CONFINE").map(|folder| files::resolve(folder.as_ref()))
}

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_no(value: &str) -> bool {
    ["0", "off", "no", "false"].iter().any(|no| value.eq_ignore_ascii_case(no))
}

pub fn home(folders: &Folders) -> Home<'_> {
    Home { folder: &folders.home, variable: |name| env::var_os(name) }
}

fn client(folders: &Folders) -> Environment {
    Environment::new(&|name| env::var_os(name), &folders.home)
}

fn read_config(folders: &Folders, project: &Project) -> (Config, Vec<String>) {
    let mut config = Config::default();
    let mut faults = Vec::new();
    let mut layer = |path: &Path, apply: &mut dyn FnMut(&str) -> Result<(), String>| {
        let text =
            files::if_there(files::read_hand_written(path)).map_err(|error| error.to_string());
        let applied = text.and_then(|text| text.map_or(Ok(()), |text| apply(&text)));
        faults.extend(
            applied
                .err()
                .map(|cause| format!("{} is ignored until it is mended: {cause}", path.display())),
        );
    };
    layer(&folders.config_file(), &mut |text| Config::parse(text).map(|own| config = own));
    // A link could point at any file of the user's, and an error would quote it.
    let (shared, links) = (project.shared_folder().join("config.toml"), project.stray_links());
    if !links.iter().any(|link| shared.starts_with(link)) {
        layer(&shared, &mut |text| config.add_repository(text));
    }
    faults.extend(links.iter().map(|link| format!("{} is ignored: {STRAY_LINK}", link.display())));
    match variable("WONT_PROFILE").map(|name| wont_core::keyword("WONT_PROFILE", &name)) {
        Some(Ok(profile)) => config.choose_profile(profile),
        Some(Err(fault)) => faults.push(fault),
        None => {}
    }
    (config, faults)
}
