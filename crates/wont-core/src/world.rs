//! What the evaluator may ask about time, files and git. Every answer is fetched only when asked for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use wont_shell::{FileKind, Host, Invocation};

use crate::advice::Once;
use crate::config::Config;
use crate::event::{Purpose, ToolCall};
use crate::gitignore::Gitignore;
use crate::machine::Machine;
use crate::note::Card;
use crate::place::Place;
use crate::session::{Failing, Session};
use crate::standing::Standing;

pub trait World: Machine {
    fn config(&self) -> &Config;
    /// What the session did before the event that is being judged.
    fn session(&self) -> &Session;
    fn place(&self, path: &Path) -> Place;
    /// The branch checked out in a folder; empty where there is none.
    fn branch(&self, folder: &Path) -> Option<String>;

    fn purpose_of(&self, call: &ToolCall) -> Purpose;

    /// The text of a file that may define tasks, unless it is too large to be one.
    fn task_file(&self, file: &Path) -> Option<String> {
        self.read(file)
    }

    fn owner(&self, _path: &Path) -> Owner {
        Owner::User
    }

    /// Whether the client keeps its plans where this file is, inside the project.
    fn is_in_plans_folder(&self, _path: &Path) -> bool {
        false
    }

    /// Whether this change to the client's settings would switch Wont off. A deleted file has no `after`.
    fn is_silenced_by_settings(&self, _file: &Path, _before: &str, _after: Option<&str>) -> bool {
        false
    }

    /// Whether this command would take Wont out of the client.
    fn is_silenced_by_command(&self, _invocation: &Invocation) -> bool {
        false
    }

    /// The client's variables, with their values. Unlike [`Host::variable`] it holds secrets, so nothing of it may be
    /// shown or stored.
    fn environment(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The project's uncommitted files that were found to hold a credential, from its root.
    fn credential_files(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether the output of a command that fails can be masked too.
    fn can_mask_failures(&self) -> bool {
        true
    }

    /// The worktree that an unattended run must stay in.
    fn confinement(&self) -> Option<&Path> {
        None
    }

    /// Whether the session is another project's, so that rules hold only for what lies in this one.
    fn is_neighbour(&self) -> bool {
        false
    }

    /// The name of the project, if it is another one, that has a session whose id begins so.
    fn other_project_of(&self, _session: &str) -> Option<String> {
        None
    }

    /// For the keys that outlast a session.
    fn was_said_before_session(&self, _once: &Once, _now: Timestamp) -> bool {
        false
    }

    fn time_zone(&self) -> TimeZone {
        TimeZone::UTC
    }

    /// The tests that are failing on a branch, as far as any session has seen.
    fn failing_tests(&self, branch: Option<&str>) -> Vec<Failing> {
        Failing::after(self.session().evidence.test_runs_on(branch))
    }

    /// The project's other sessions that have changed something and are not over. `None` in a replay.
    fn other_sessions(&self, _own: &str) -> Option<&[(String, Session)]> {
        None
    }

    /// Those of the files that a rule of the user's keeps out of commits.
    fn kept_out_of_commits(&self, _files: &[String]) -> Vec<String> {
        Vec::new()
    }

    /// Whether the project's recent sessions call for care.
    fn is_cautious(&self) -> bool {
        false
    }

    /// The project's notes, where they are at hand.
    fn notes(&self) -> &[Card] {
        &[]
    }

    /// What a note has earned by its evidence and its record.
    fn standing(&self, card: &Card) -> Standing {
        Standing::first(card, &self.config().learning)
    }

    /// The files among these paths, all in the worktree at `root`, that differ from its last commit.
    fn uncommitted(&self, _root: &Path, _paths: &[&str]) -> Option<Vec<String>> {
        None
    }

    /// Whether the last commit has the file.
    fn is_committed(&self, place: &Place) -> Option<bool> {
        let listed =
            self.git(&place.root, &["ls-tree", "--name-only", "HEAD", "--", &place.path])?;
        Some(!listed.is_empty())
    }

    /// Those of the paths, all in the worktree at `root`, that git ignores.
    fn ignored(&self, root: &Path, paths: &[&str]) -> HashSet<String> {
        let ask = |index: &str, some: &[&str]| {
            self.git(
                root,
                &[&["-c", "core.quotePath=false", "check-ignore", index, "--"], some].concat(),
            )
        };
        // A tracked file is not ignored, but reading a large index costs more than a second question.
        let ask = |some| ask("--index", &Vec::from_iter(ask("--no-index", some)?.lines()));
        let answers = paths.chunks(PATHS_A_CALL).filter_map(ask);
        answers.flat_map(|out| out.lines().map(str::to_owned).collect::<Vec<_>>()).collect()
    }
}

/// Keeps a command line within what every system allows.
pub const PATHS_A_CALL: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    User,
    Wont,
    ClientMemory,
    ClientSettings,
}

/// A world with no machine behind it, for old history and for a note's examples.
/// Whatever depends on the state of a file or of git is unknown.
#[derive(Clone, Debug, Default)]
pub struct DetachedWorld {
    pub root: PathBuf,
    pub home: Option<PathBuf>,
    /// Where, from the root, the client makes worktrees for its subagents.
    pub worktrees: Option<PathBuf>,
    /// What git is taken to ignore.
    pub ignored: Option<Gitignore>,
    /// Without it, a call is known by its action alone.
    pub purpose_of: Option<fn(&ToolCall) -> Purpose>,
    /// History does not hold a project's tasks, so they are taken as they are today.
    pub tasks: Option<TaskFiles>,
    /// Whether what happens outside the project is left unjudged.
    pub is_neighbour: bool,
    pub branch: Option<String>,
    /// UTC, if there is none.
    pub time_zone: Option<TimeZone>,
    pub config: Config,
    pub session: Session,
}

/// A project's root on this machine, and how to read a file there.
#[derive(Clone, Debug)]
pub struct TaskFiles {
    pub root: PathBuf,
    pub read: fn(&Path) -> Option<String>,
}

impl Host for DetachedWorld {
    fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    fn kind(&self, _path: &Path) -> Option<FileKind> {
        None
    }

    fn list(&self, _folder: &Path) -> Option<Vec<String>> {
        None
    }

    fn read(&self, _file: &Path) -> Option<String> {
        None
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        let inside = path.strip_prefix(&self.root).ok()?;
        let nested = self
            .worktrees
            .as_ref()
            .and_then(|folder| Some(folder.join(inside.strip_prefix(folder).ok()?.iter().next()?)));
        Some(nested.map_or_else(|| self.root.clone(), |nested| self.root.join(nested)))
    }
}

impl Machine for DetachedWorld {
    fn root(&self) -> &Path {
        &self.root
    }

    fn temp_folders(&self) -> Vec<PathBuf> {
        ["/tmp", "/private/tmp", "/var/tmp", "/var/folders"].map(PathBuf::from).into()
    }

    fn git(&self, _folder: &Path, _args: &[&str]) -> Option<String> {
        None
    }
}

impl World for DetachedWorld {
    fn config(&self) -> &Config {
        &self.config
    }

    fn session(&self) -> &Session {
        &self.session
    }

    fn place(&self, path: &Path) -> Place {
        let worktree = self.worktree(path);
        Place::new(path, worktree.as_deref(), worktree.is_some(), self.home())
    }

    fn purpose_of(&self, call: &ToolCall) -> Purpose {
        self.purpose_of.map_or(Purpose::Other, |purpose_of| purpose_of(call))
    }

    fn is_neighbour(&self) -> bool {
        self.is_neighbour
    }

    fn time_zone(&self) -> TimeZone {
        self.time_zone.clone().unwrap_or(TimeZone::UTC)
    }

    fn task_file(&self, file: &Path) -> Option<String> {
        let (today, place) = (self.tasks.as_ref()?, self.place(file));
        place.in_project.then(|| (today.read)(&today.root.join(place.path))).flatten()
    }

    fn branch(&self, _folder: &Path) -> Option<String> {
        self.branch.clone()
    }

    fn ignored(&self, _root: &Path, paths: &[&str]) -> HashSet<String> {
        let is_ignored =
            |path: &&&str| self.ignored.as_ref().is_some_and(|ignored| ignored.names(path));
        paths.iter().filter(is_ignored).map(|path| (*path).to_owned()).collect()
    }
}
