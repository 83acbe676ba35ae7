//! The world as it is on this machine, now.

use std::cell::OnceCell;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use process_control::{ChildExt, Control};
use wont_agents::{GUESTS, Guest, claude, instructions};
use wont_core::advice::Once;
use wont_core::config::{Config, Profile};
use wont_core::event::{Purpose, ToolCall};
use wont_core::machine::{Machine, digest_of};
use wont_core::mutes::Mutes;
use wont_core::note::{Author, Card, Scope};
use wont_core::place::Place;
use wont_core::session::{Failing, Session};
use wont_core::standing::{Standing, Visibility};
use wont_core::world::{Owner, World};
use wont_git::Worktree;
use wont_shell::{FileKind, Host, Invocation};
use wont_store::ledger::{Ledger, ProjectState};
use wont_store::notes::{BrokenNote, Catalog};
use wont_store::snapshot::Snapshot;
use wont_store::{files, last_run, status};

use crate::app::App;
use crate::{failing_tests, quiet, sessions, uncommittable};

const LARGEST_FILE_READ: u64 = 32 << 20;
/// A guard that waits longer for an archive's list may give no verdict at all.
const TIME_TO_LIST: Duration = Duration::from_secs(2);
/// A larger file is known by its size and its time, since a hook may have to tell thousands apart.
const LARGEST_FILE_DIGESTED: u64 = 256 << 10;
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

static NO_SESSION: LazyLock<Session> = LazyLock::new(Session::default);

pub struct LiveWorld<'a> {
    pub app: &'a App,
    past: Past<'a>,
    catalog: Rc<OnceCell<Catalog>>,
    snapshot: Rc<OnceCell<Snapshot>>,
    project_state: OnceCell<ProjectState>,
    other_sessions: OnceCell<Vec<(String, Session)>>,
    confinement: Option<PathBuf>,

    is_neighbour: bool,
}

#[derive(Clone, Copy)]
enum Past<'a> {
    /// Read only if a rule turns on it.
    Ledger(&'a Ledger),
    Known(&'a Session),
    Nothing,
}

impl<'a> LiveWorld<'a> {
    /// Outside any session.
    pub fn new(app: &'a App) -> Self {
        let (catalog, snapshot, project_state) = Default::default();
        Self {
            app,
            past: Past::Nothing,
            catalog,
            snapshot,
            project_state,
            other_sessions: OnceCell::new(),
            confinement: app.confinement(),
            is_neighbour: false,
        }
    }

    /// For a hook that decides on the session's behalf.
    pub fn of_ledger(app: &'a App, ledger: &'a Ledger) -> Self {
        Self { past: Past::Ledger(ledger), ..Self::new(app) }
    }

    pub fn of_session(app: &'a App, session: &'a Session) -> Self {
        Self { past: Past::Known(session), ..Self::new(app) }
    }

    /// The same machine, as another session would see it.
    pub fn as_seen_by<'b>(&'b self, session: &'b Session) -> LiveWorld<'b> {
        LiveWorld {
            catalog: self.catalog.clone(),
            snapshot: self.snapshot.clone(),
            ..LiveWorld::of_session(self.app, session)
        }
    }

    /// For a project that the session only reaches into.
    pub fn into_neighbour(self) -> Self {
        Self { is_neighbour: true, ..self }
    }

    /// Whether a person can answer `ask`.
    pub fn is_attended(&self) -> bool {
        self.app.client.attended() && self.confinement.is_none()
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.snapshot.get_or_init(|| self.app.snapshot())
    }

    pub fn project_state(&self) -> &ProjectState {
        self.project_state.get_or_init(|| self.app.project_ledger().state())
    }

    /// The notes as the first call found them.
    pub fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| self.app.notes.catalog())
    }

    /// Empty unless the notes have been looked at.
    pub fn broken_notes(&self) -> &[BrokenNote] {
        self.catalog.get().map_or(&[], |catalog| &catalog.broken)
    }

    /// The active notes that are not muted.
    pub fn heeded(&self, mutes: &Mutes) -> Vec<&Card> {
        self.catalog().active().filter(|note| !mutes.silence(&note.id, None)).collect()
    }

    /// What the client gives the agent by itself is told only when its rule fires.
    pub fn reach(&self, note: &Card) -> Visibility {
        let reach = self.snapshot().standings.of(note, &self.app.config.learning).reach;
        let file = note
            .follows
            .as_deref()
            .filter(|_| note.author == Author::Agent)
            .map(|name| self.app.path_of(name));
        let is_given = file
            .is_some_and(|file| instructions::is_loaded_by(self.app.agent, &file) && file.exists());
        if is_given { reach.min(Visibility::OnTrigger) } else { reach }
    }

    /// The agent, other than Claude Code, whose hooks this file can switch off.
    fn guest_set_by(&self, file: &Path) -> Option<&'static dyn Guest> {
        let home = self.app.home();
        GUESTS.iter().copied().find(|guest| guest.holds_settings(&home, file))
    }
}

impl Host for LiveWorld<'_> {
    fn home(&self) -> Option<&Path> {
        Some(&self.app.folders.home)
    }

    /// Expanded commands are shown and stored, so a value that could be a secret stays unknown.
    fn variable(&self, name: &str) -> Option<String> {
        let value = match self.app.system.variable(name) {
            Some(value) => value,
            // A client's sandbox sets this for commands and not for hooks, and tells the model to use it.
            None if name == "TMPDIR" => {
                return Some((self.app.system.temp_folder)().display().to_string());
            }
            None => return Some(String::new()),
        };
        let is_path = value.starts_with('/')
            && Path::new(&value)
                .ancestors()
                .any(|above| above.parent().is_some() && above.exists());
        (is_path || name.ends_with("_ENV") || matches!(name, "USER" | "SHELL" | "LOGNAME" | "CI"))
            .then_some(value)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        match fs::symlink_metadata(path) {
            Ok(metadata) if metadata.is_file() => Some(FileKind::File),
            Ok(metadata) if metadata.is_dir() => Some(FileKind::Folder),
            Ok(metadata) if metadata.is_symlink() => Some(FileKind::Link),
            Ok(_) => Some(FileKind::Special),
            Err(error) => match error.kind() {
                // On Windows no file can have a wildcard in its name.
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
                    Some(FileKind::Missing)
                }
                _ => None,
            },
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        let entries = fs::read_dir(folder).ok()?.flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort_unstable();
        Some(names)
    }

    fn read(&self, file: &Path) -> Option<String> {
        files::read_within(file, LARGEST_FILE_READ)
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        files::resolve(path)
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        Worktree::holding(&files::resolve(path)).map(|worktree| worktree.root)
    }
}

impl Machine for LiveWorld<'_> {
    fn root(&self) -> &Path {
        &self.app.project.root
    }

    fn temp_folders(&self) -> Vec<PathBuf> {
        [(self.app.system.temp_folder)(), "/tmp".into(), "/var/tmp".into()]
            .iter()
            .map(|folder| files::resolve(folder))
            .collect()
    }

    fn git(&self, folder: &Path, args: &[&str]) -> Option<String> {
        wont_git::query(folder, args)
    }

    fn digest(&self, path: &Path) -> Option<u64> {
        let metadata = fs::symlink_metadata(path).ok()?;
        Some(if !metadata.is_file() {
            0
        } else if metadata.len() <= LARGEST_FILE_DIGESTED {
            digest_of(&fs::read(path).ok()?)
        } else {
            files::modified(&metadata) ^ metadata.len().rotate_left(32)
        })
    }

    fn archived(&self, archive: &Path) -> Option<String> {
        fs::metadata(archive)
            .ok()
            .filter(|file| file.is_file() && file.len() <= LARGEST_FILE_READ)?;
        let is_zip = archive.extension().is_some_and(|ending| ending == "zip");
        let (program, lists) = if is_zip { ("unzip", "-Z1") } else { ("tar", "-tf") };
        let mut lister = Command::new(program);
        lister
            .arg(lists)
            .arg(archive)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let lister = lister
            .spawn()
            .ok()?
            .controlled_with_output()
            .time_limit(TIME_TO_LIST)
            .terminate_for_timeout();
        let listing = lister.wait().ok()??;
        Some(String::from_utf8_lossy(&listing.stdout).into_owned())
    }
}

impl World for LiveWorld<'_> {
    fn config(&self) -> &Config {
        &self.app.config
    }

    fn session(&self) -> &Session {
        match self.past {
            Past::Ledger(ledger) => ledger.session(),
            Past::Known(session) => session,
            Past::Nothing => &NO_SESSION,
        }
    }

    fn place(&self, path: &Path) -> Place {
        let file = self.entry(path);
        let project = &self.app.project;
        let holder = Worktree::holding(&file);
        let is_ours = |holder: &Worktree| {
            project.worktree.as_ref().is_some_and(|ours| ours.repository == holder.repository)
        };
        match holder {
            Some(holder) if is_ours(&holder) => {
                Place::new(&file, Some(&holder.root), true, self.home())
            }
            _ if file.starts_with(&project.root) => {
                Place::new(&file, Some(&project.root), true, self.home())
            }
            other => Place::new(
                &file,
                other.as_ref().map(|holder| holder.root.as_path()),
                false,
                self.home(),
            ),
        }
    }

    fn branch(&self, folder: &Path) -> Option<String> {
        Some(
            Worktree::holding(&files::resolve(folder))
                .and_then(|worktree| worktree.branch())
                .unwrap_or_default(),
        )
    }

    fn uncommitted(&self, root: &Path, paths: &[&str]) -> Option<Vec<String>> {
        let worktree = Worktree::holding(root).filter(|it| it.root == root)?;
        status::uncommitted(&self.app.folders, &worktree, paths)
    }

    fn purpose_of(&self, call: &ToolCall) -> Purpose {
        wont_agents::purpose_of(call)
    }

    fn task_file(&self, file: &Path) -> Option<String> {
        files::read_task_file(file)
    }

    fn owner(&self, path: &Path) -> Owner {
        let is_shared = || {
            path.strip_prefix(self.app.folders.runs())
                .unwrap_or(path)
                .iter()
                .any(|name| name == ".wont")
        };
        if self.app.client.is_own_memory(path) {
            Owner::ClientMemory
        } else if self.app.folders.holds(path) || is_shared() {
            Owner::Wont
        } else if self.app.client.holds_settings(path) || self.guest_set_by(path).is_some() {
            Owner::ClientSettings
        } else if !path.starts_with(&self.app.project.root) && self.app.client.is_moved_memory(path)
        {
            Owner::ClientMemory
        } else {
            Owner::User
        }
    }

    fn is_in_plans_folder(&self, path: &Path) -> bool {
        self.app.agent.has_plugin()
            && self.app.client.is_plan_in_project(path, &self.app.project.root)
    }

    fn is_silenced_by_settings(&self, file: &Path, before: &str, after: Option<&str>) -> bool {
        match self.guest_set_by(file) {
            Some(guest) => wont_agents::silences(guest, file, before, after),
            None => self.app.client.is_silenced_by(file, before, after.unwrap_or("{}")),
        }
    }

    fn is_silenced_by_command(&self, invocation: &Invocation) -> bool {
        let Invocation { program, args } = invocation;
        let guest = GUESTS.iter().find(|guest| program.split('.').next() == Some(guest.name()));
        match guest {
            Some(guest) => {
                guest.is_disabled_by(&args.iter().map(String::as_str).collect::<Vec<_>>())
            }
            None => claude::disables_wont(program, args),
        }
    }

    fn standing(&self, card: &Card) -> Standing {
        let config = &self.app.config;
        if card.scope == Scope::Builtin
            && card.role.is_some()
            && quiet::is_quiet(self.app, self.project_state(), &card.id)
        {
            return Standing { reach: Visibility::Never, escalated: false };
        }
        if card.scope == Scope::Builtin || config.profile == Profile::Minimal {
            return Standing::first(card, &config.learning);
        }
        self.snapshot().standings.of(card, &config.learning)
    }

    fn is_neighbour(&self) -> bool {
        self.is_neighbour
    }

    fn other_project_of(&self, session: &str) -> Option<String> {
        let is_a_note = self.catalog().cards.iter().any(|note| note.key() == session);
        if is_a_note { None } else { sessions::other_project_of(self.app, session) }
    }

    fn was_said_before_session(&self, once: &Once, now: Timestamp) -> bool {
        match once {
            Once::Project { topic, value } => {
                self.project_state().said.get(topic).is_some_and(|said| said.value == *value)
            }
            Once::Week(name) => last_run::last(&self.app.folders, name)
                .is_some_and(|then| now.duration_since(then).abs() < WEEK),
            Once::Rule(_) | Once::Context(_) | Once::Session(_) => false,
        }
    }

    fn time_zone(&self) -> TimeZone {
        self.app.time_zone()
    }

    fn failing_tests(&self, branch: Option<&str>) -> Vec<Failing> {
        failing_tests::on_branch(self.app, self.project_state(), branch)
    }

    fn other_sessions(&self, own: &str) -> Option<&[(String, Session)]> {
        let (own, project) = (self.app.ledger(own), self.project_state());
        let is_wanted =
            |id: &str| id != own.session_id() && project.workers.iter().any(|it| it.session == id);
        Some(self.other_sessions.get_or_init(|| sessions::live(self.app, project, is_wanted)))
    }

    fn kept_out_of_commits(&self, files: &[String]) -> Vec<String> {
        uncommittable::by_rules(self.app, self, files)
    }

    fn is_cautious(&self) -> bool {
        self.snapshot().health.caution.is_some()
    }

    fn environment(&self) -> Vec<(String, String)> {
        (self.app.system.variables)()
    }

    fn credential_files(&self) -> Vec<String> {
        self.app.copies().watch(&self.app.project.root).unwrap_or_default().credential_files
    }

    fn can_mask_failures(&self) -> bool {
        self.app.agent.can_mask_failures()
    }

    fn confinement(&self) -> Option<&Path> {
        self.confinement.as_deref()
    }

    fn notes(&self) -> &[Card] {
        &self.catalog().cards
    }
}
