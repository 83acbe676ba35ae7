//! What every front needs of its surroundings: folders, the project, settings and the clock.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use wont_agents::claude::Environment;
use wont_agents::{Agent, Claude, Home};
use wont_core::config::Config;
use wont_core::event::{Event, EventKind};
use wont_core::judge::Examples;
use wont_core::note::{Card, NoteText};
use wont_core::world::TaskFiles;
use wont_store::exclusions::Exclusions;
use wont_store::ledger::{Ledger, ProjectFact, ProjectLedger};
use wont_store::log::OrLog;
use wont_store::notes::{Clock, STRAY_LINK};
use wont_store::snapshot::Snapshot;
use wont_store::{Database, Folders, Notes, Project, files};

use crate::builtin;
use crate::progress::{Progress, Unit};
use crate::system::{Job, System};

#[derive(Debug)]
pub struct App {
    pub system: &'static System,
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
    /// What is wrong with the settings, each with its fix. Defaults stand in for what could not be read.
    pub faults: Vec<String>,
    /// Whether the user's own settings could not be read. They may exclude folders from history.
    pub has_broken_config: bool,
}

impl App {
    /// For the project that holds a folder.
    pub fn at(system: &'static System, folders: Folders, cwd: &Path) -> Self {
        migrate(&folders);
        let project = Project::at(cwd, &folders);
        Self::new(system, folders, project, cwd.to_owned())
    }

    /// For the project of the session whose hook this is.
    pub fn of_session(
        system: &'static System,
        agent: &'static dyn Agent,
        folders: Folders,
        cwd: &Path,
    ) -> Self {
        // The others start a hook in the session's folder, and may have inherited Claude's variables.
        let began_in = if agent.has_plugin() {
            Environment::new(&system.variable, &folders.home).project_folder()
        } else {
            (system.current_folder)()
        };
        Self { agent, ..Self::begun_in(system, folders, began_in.as_deref(), cwd) }
    }

    /// For the project of a session that began in one folder and is now in another.
    pub fn begun_in(
        system: &'static System,
        folders: Folders,
        began_in: Option<&Path>,
        cwd: &Path,
    ) -> Self {
        let cwd = Some(cwd).filter(|cwd| cwd.is_absolute()).or(began_in).map(Path::to_owned);
        let cwd = cwd.or_else(system.current_folder).unwrap_or_else(|| folders.home.clone());
        migrate(&folders);
        let project = Project::of_session(began_in, &cwd, &folders);
        Self::new(system, folders, project, cwd)
    }

    /// For the project that holds another folder.
    pub fn in_folder(&self, folder: &Path) -> Self {
        Self::at(self.system, self.folders.clone(), folder)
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
        Ok(Self::new(self.system, self.folders.clone(), project, cwd))
    }

    /// For another project, in the same hook or command.
    pub fn in_project(&self, project: Project) -> Self {
        Self {
            agent: self.agent,
            ..Self::new(self.system, self.folders.clone(), project, self.cwd.clone())
        }
    }

    fn new(system: &'static System, folders: Folders, project: Project, cwd: PathBuf) -> Self {
        let (config, faults, has_broken_config) = read_config(system, &folders, &project);
        let exclusions =
            Exclusions::new(&config.exclude, &folders.home, |name| system.variable(name));
        let clock = Clock { now: system.now, time_zone: system.time_zone };
        let notes = Notes::new(&folders, &project, builtin::PACK, clock);
        Self {
            system,
            has_broken_config,
            client: Environment::new(&system.variable, &folders.home),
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

    pub fn now(&self) -> Timestamp {
        (self.system.now)()
    }

    pub fn time_zone(&self) -> TimeZone {
        (self.system.time_zone)()
    }

    /// The user's day at that time.
    pub fn day(&self, at: Timestamp) -> Date {
        self.time_zone().to_datetime(at).date()
    }

    pub fn today(&self) -> Date {
        self.day(self.now())
    }

    /// The time of day on the user's own clock.
    pub fn local_time(&self) -> DateTime {
        self.time_zone().to_datetime(self.now())
    }

    /// The file behind a name that is from the project's root, or begins with `~/`.
    pub fn path_of(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/")
            .map_or_else(|| self.project.root.join(name), |rest| self.folders.home.join(rest))
    }

    pub fn task_files(&self) -> TaskFiles {
        TaskFiles { root: self.project.root.clone(), read: files::read_task_file }
    }

    /// Judges the examples of a note that is being saved.
    pub fn examples(&self) -> Examples<'static> {
        Examples { guards: &wont_guards::Guards, tasks: Some(self.task_files()) }
    }

    pub fn home(&self) -> Home<'_> {
        Home { folder: &self.folders.home, variable: self.system.variable }
    }

    /// The worktree that this unattended run must stay in.
    pub fn confinement(&self) -> Option<PathBuf> {
        self.system.variable("WONT_CONFINE").map(|folder| files::resolve(folder.as_ref()))
    }

    /// Shows a step of unknown length, until the result is dropped.
    #[must_use]
    pub fn step(&self, message: &str) -> Box<dyn Progress> {
        (self.system.progress)(message, Unit::Time)
    }

    /// False where no job will do the upkeep, so that the caller must do what it needs of it.
    pub fn start_upkeep(&self) -> bool {
        (self.system.hand_over)(Job::Upkeep(&self.project.root))
    }

    /// Whether the user keeps what happens in this folder out of history.
    pub fn excludes_folder(&self, folder: &Path) -> bool {
        self.exclusions.has_folder(folder)
    }

    pub fn excludes(&self, event: &Event) -> bool {
        self.excludes_folder(&event.cwd) || self.exclusions.is_reached_by(event)
    }

    /// A note's file, in the form that can be changed.
    pub fn note_text(&self, card: &Card) -> Result<NoteText> {
        Ok(NoteText::new(&self.notes.text_of(card)?)?)
    }

    /// An event of the main agent, here and now.
    pub fn event(&self, session: &str, kind: EventKind) -> Event {
        let (cwd, branch) = (self.cwd.clone(), self.project.branch());
        Event { session: session.to_owned(), subagent: None, at: self.now(), cwd, branch, kind }
    }

    pub fn ledger(&self, session: &str) -> Ledger {
        Ledger::new(&self.folders, &self.project.id, session)
    }

    pub fn project_ledger(&self) -> ProjectLedger {
        ProjectLedger::new(&self.folders, &self.project.id)
    }

    /// Adds to the project's ledger. If that fails, the worst outcome is that something is said again.
    pub fn record(&self, facts: &[ProjectFact]) {
        self.project_ledger().append(facts).or_log("write the project's log");
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::read(&self.folders, &self.project.id)
    }

    pub fn update_snapshot(&self, change: impl FnOnce(&mut Snapshot)) {
        Snapshot::update(&self.folders, &self.project.id, change);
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

/// In a sandbox the folder cannot be written, and the hooks outside it see to this.
fn migrate(folders: &Folders) {
    if let Err(error) = wont_store::migrate::run(folders)
        && !files::is_read_only(&folders.data)
    {
        tracing::error!("cannot upgrade the data folder: {error}");
    }
}

/// The settings, what is wrong with them, and whether the user's own file is unreadable.
fn read_config(
    system: &System,
    folders: &Folders,
    project: &Project,
) -> (Config, Vec<String>, bool) {
    let mut config = Config::default();
    let mut faults = Vec::new();
    let mut layer = |path: &Path, apply: &mut dyn FnMut(&str) -> Result<(), String>| {
        let text =
            files::if_there(files::read_hand_written(path)).map_err(|error| error.to_string());
        let applied = text.and_then(|text| text.map_or(Ok(()), |text| apply(&text)));
        if let Err(cause) = &applied {
            faults.push(format!("{} is ignored until it is fixed: {cause}", path.display()));
        }
        applied.is_ok()
    };
    let is_readable =
        layer(&folders.config_file(), &mut |text| Config::parse(text).map(|own| config = own));
    // A link could point at any file of the user's, and an error would quote it.
    let (shared, links) = (project.shared_folder().join("config.toml"), project.stray_links());
    if !links.iter().any(|link| shared.starts_with(link)) {
        layer(&shared, &mut |text| config.add_repository(text));
    }
    faults.extend(links.iter().map(|link| format!("{} is ignored: {STRAY_LINK}", link.display())));
    match system.variable("WONT_PROFILE").map(|name| wont_core::keyword("WONT_PROFILE", &name)) {
        Some(Ok(profile)) => config.choose_profile(profile),
        Some(Err(fault)) => faults.push(fault),
        None => {}
    }
    (config, faults, !is_readable)
}
