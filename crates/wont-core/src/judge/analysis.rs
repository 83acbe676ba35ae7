//! An event, taken apart as far as some rule asks for it.

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use wont_shell::git::Git;
use wont_shell::{Command, FileKind, Script, ShellError, listed, powershell, unknown};

use super::server_tools::{self, Equivalent, Kind};
use super::{Commit, Guards, StagedFile, Write, searches, write};
use crate::event::{CallResult, CallStatus, Event, EventKind, Purpose, ToolAction, ToolCall};
use crate::judge::Topics;
use crate::outcome::{self, Outcome};
use crate::place::Place;
use crate::rule::RunPattern;
use crate::tasks::{Step, Tasks};
use crate::text::Clock;
use crate::world::{Owner, World};

pub struct EventAnalysis<'a> {
    pub event: &'a Event,
    pub world: &'a dyn World,
    pub(crate) guards: Option<&'a dyn Guards>,
    equivalent: OnceCell<Option<Equivalent>>,
    tasks: RefCell<Tasks>,
    steps: OnceCell<Vec<Vec<Step>>>,
    script: OnceCell<(Script, Option<ShellError>)>,
    /// Those of the client's own memory come second.
    writes: OnceCell<(Vec<Write>, Vec<Write>)>,
    writes_in_folders: OnceCell<Vec<Write>>,
    inferred_writes: OnceCell<Vec<Write>>,
    reads: OnceCell<Vec<Place>>,
    searched: OnceCell<Vec<Place>>,
    commits: OnceCell<Vec<Commit>>,
    outcomes: OnceCell<Vec<Outcome>>,
}

impl<'a> EventAnalysis<'a> {
    pub fn new(event: &'a Event, world: &'a dyn World, guards: &'a dyn Guards) -> Self {
        Self { guards: Some(guards), ..Self::without_guards(event, world) }
    }

    /// For a reader of history that wants only to know what happened. No check can be decided.
    pub fn without_guards(event: &'a Event, world: &'a dyn World) -> Self {
        Self {
            event,
            world,
            guards: None,
            equivalent: OnceCell::new(),
            tasks: RefCell::default(),
            steps: OnceCell::new(),
            script: OnceCell::new(),
            writes: OnceCell::new(),
            writes_in_folders: OnceCell::new(),
            inferred_writes: OnceCell::new(),
            reads: OnceCell::new(),
            searched: OnceCell::new(),
            commits: OnceCell::new(),
            outcomes: OnceCell::new(),
        }
    }

    /// The same call's result, in a world that has not changed, so that nothing is analysed twice.
    pub(crate) fn followed_by(self, event: &'a Event) -> Self {
        Self { event, outcomes: OnceCell::new(), ..self }
    }

    pub fn call(&self) -> Option<&'a ToolCall> {
        match &self.event.kind {
            EventKind::Before { call } | EventKind::After { call, .. } => Some(call),
            _ => None,
        }
    }

    /// What the call does. A server's tool that opens a pull request, say, runs `gh pr create`.
    pub fn action(&self) -> Option<&ToolAction> {
        self.equivalent().map(|it| &it.action).or(self.call().map(|call| &call.action))
    }

    /// Whether the files that the call changes are a hosted repository's.
    pub fn changes_only_hosted_files(&self) -> bool {
        self.equivalent().is_some_and(|it| it.kind == Kind::Hosted)
    }

    /// Whether nobody wrote the line, which is only what a server's tool stands for.
    pub(super) fn line_stands_for_a_tool(&self) -> bool {
        self.equivalent().is_some_and(|it| it.kind != Kind::Shell)
    }

    fn equivalent(&self) -> Option<&Equivalent> {
        let find = || server_tools::equivalent(self.call()?, &self.event.cwd, self.world);
        self.equivalent.get_or_init(find).as_ref()
    }

    /// For each command of the line, what it runs as a task or a script.
    pub fn steps(&self) -> &[Vec<Step>] {
        self.steps
            .get_or_init(|| self.script().commands.iter().map(|it| self.steps_of(it)).collect())
    }

    pub fn steps_of(&self, command: &Command) -> Vec<Step> {
        self.tasks.borrow_mut().steps(command, self.world, &|file| self.world.task_file(file))
    }

    pub fn clock(&self) -> Clock {
        Clock { now: self.event.at, zone: self.world.time_zone() }
    }

    pub fn purpose(&self) -> Purpose {
        self.call().map_or(Purpose::Other, |call| self.world.purpose_of(call))
    }

    /// Empty unless the event is a command that could be read.
    pub fn script(&self) -> &Script {
        &self.analysis().0
    }

    /// The command line as it was written; empty for any other event.
    pub fn line(&self) -> &str {
        match self.action() {
            Some(ToolAction::Run { command }) => command,
            _ => self.equivalent().map_or("", |it| &it.commit),
        }
    }

    /// Why a command cannot be checked. A line that does not parse is judged by the commands in it, which is
    /// enough for bash, but zsh has forms that hide what they run.
    pub fn obstacle(&self) -> Option<&ShellError> {
        let is_zsh = || self.world.variable("SHELL").is_some_and(|shell| shell.ends_with("zsh"));
        let (script, error) = self.analysis();
        error.as_ref().or_else(|| script.syntax_error.as_ref().filter(|_| is_zsh()))
    }

    /// The files that the call changes, but for the client's own memory.
    pub fn writes(&self) -> &[Write] {
        &self.all_writes().0
    }

    pub fn writes_to_client_memory(&self) -> &[Write] {
        &self.all_writes().1
    }

    fn all_writes(&self) -> &(Vec<Write>, Vec<Write>) {
        self.writes.get_or_init(|| {
            self.part_from_client_memory(match self.action() {
                Some(ToolAction::Change { files }) => write::of_edits(files, self.world),
                _ => write::of_changes(&self.script().changes, self.world),
            })
        })
    }

    fn part_from_client_memory(&self, writes: Vec<Write>) -> (Vec<Write>, Vec<Write>) {
        writes
            .into_iter()
            .partition(|write| self.world.owner(&write.place.absolute()) != Owner::ClientMemory)
    }

    /// The files inside the folders that the call deletes, moves or copies.
    pub fn writes_in_folders(&self) -> &[Write] {
        self.writes_in_folders.get_or_init(|| {
            self.writes().iter().flat_map(|write| write.inside(self.world)).collect()
        })
    }

    /// The files that the line changes without naming them: through `find`, `grep -l` or an inline program.
    pub fn inferred_writes(&self) -> &[Write] {
        self.inferred_writes.get_or_init(|| {
            let changes =
                self.guards.map(|guards| guards.inferred_changes(self)).unwrap_or_default();
            let (mut writes, _) =
                self.part_from_client_memory(write::of_changes(&changes, self.world));
            writes.iter_mut().for_each(|write| write.is_inferred = true);
            writes
        })
    }

    /// The files of which the call shows a part, as `grep` does. That breaks a rule on reading, but meets no `needs`.
    pub fn searched(&self) -> &[Place] {
        self.searched.get_or_init(|| {
            let paths = searches::paths(self.script(), self.purpose(), &self.event.cwd, self.world);
            paths.iter().flat_map(|path| write::places(path, self.world)).collect()
        })
    }

    fn may_write(&self) -> bool {
        !self.writes().is_empty() || !self.inferred_writes().is_empty()
    }

    /// Whether the call may change files in ways that can only be seen afterwards.
    pub fn is_opaque(&self) -> bool {
        self.script().opaque || !self.writes().iter().all(Write::is_spelt_out)
    }

    pub fn reads(&self) -> &[Place] {
        self.reads.get_or_init(|| match self.action() {
            Some(ToolAction::Read { path }) => write::places(path, self.world),
            _ => self
                .script()
                .reads
                .iter()
                .flat_map(|path| write::places(path, self.world))
                .collect(),
        })
    }

    pub fn commits(&self) -> &[Commit] {
        self.commits.get_or_init(|| Commit::all_in(self.script(), self.world))
    }

    /// What a commit of the line would hold. `None` where git cannot be asked.
    pub fn files_of<'c>(&self, commit: &'c Commit) -> Option<&'c [StagedFile]> {
        commit.files(self.world, self.writes())
    }

    /// How each command of the line came out. Empty before it has run.
    pub fn outcomes(&self) -> &[Outcome] {
        self.outcomes.get_or_init(|| match &self.event.kind {
            EventKind::After { result, .. }
                if result.status == CallStatus::Succeeded
                    && self.equivalent().is_some_and(|it| it.kind == Kind::Shell) =>
            {
                let result = CallResult { status: CallStatus::Unreported, ..result.clone() };
                outcome::judge(self.script(), &result, self.world)
            }
            EventKind::After { result, .. } => outcome::judge(self.script(), result, self.world),
            _ => Vec::new(),
        })
    }

    /// Whether the call failed, be it behind a pipe, and ran a command of this pattern.
    pub fn has_failed(&self, pattern: &RunPattern) -> bool {
        let call_failed = matches!(&self.event.kind, EventKind::After { result, .. } if result.status == CallStatus::Failed);
        let fails = |outcome: Outcome| {
            outcome == Outcome::Failed || (call_failed && outcome == Outcome::Unknown)
        };
        let mut runs = self.script().commands.iter().zip(self.outcomes());
        (call_failed && matches!(pattern, RunPattern::Any))
            || runs
                .any(|(command, outcome)| fails(*outcome) && pattern.matches(&command.invocation))
    }

    /// Where a command runs: from the root of its worktree, or absolute outside the project.
    pub fn folder_of(&self, command: &Command) -> String {
        self.world.place(&command.cwd).name()
    }

    /// Whether a commit in this folder would be another repository's.
    pub fn is_another_repository(&self, folder: &Path) -> bool {
        let (world, place) = (self.world, self.world.place(folder));
        // What the line itself makes is not there yet.
        let runs = |verbs| {
            self.script()
                .commands
                .iter()
                .filter_map(Git::read)
                .any(|git| listed(verbs, git.subcommand))
        };
        if !place.in_project {
            let is_new_worktree = runs("worktree") && world.kind(folder) != Some(FileKind::Folder);
            return !is_new_worktree && !unknown::within(&folder.to_string_lossy());
        }
        if folder != self.event.cwd && !place.path.is_empty() && runs("init clone") {
            return true;
        }
        // A clone inside the project has a folder of git's, where a submodule and a worktree have a file.
        let inner = world.worktree(folder).filter(|inner| *inner != place.root);
        inner.is_some_and(|inner| world.kind(&inner.join(".git")) == Some(FileKind::Folder))
            && world.worktree(&place.root).is_some()
    }

    /// Whether the event holds any of these. It is taken apart no further than they need.
    pub fn holds_any(&self, topics: Topics) -> bool {
        match &self.event.kind {
            EventKind::Before { .. } => {
                topics.has(Topics::TOOL)
                    || (topics.has(Topics::RUN) && !self.script().commands.is_empty())
                    || (topics.has(Topics::COMMIT) && !self.commits().is_empty())
                    || (topics.has(Topics::WRITE) && self.may_write())
                    || (topics.has(Topics::READ) && !self.reads().is_empty())
            }
            EventKind::After { .. } => {
                topics.has(Topics::FAIL) && self.has_failed(&RunPattern::Any)
            }
            EventKind::Prompt { .. } => topics.has(Topics::PROMPT),
            EventKind::Stop { .. } => topics.has(Topics::STOP),
            _ => false,
        }
    }

    fn analysis(&self) -> &(Script, Option<ShellError>) {
        self.script.get_or_init(|| {
            let command = self.line();
            if command.is_empty() {
                return (Script::default(), None);
            }
            // A fault in the parser must not take the other rules down with it.
            let analyze = AssertUnwindSafe(|| {
                let is_powershell = self.purpose() == Purpose::PowerShell;
                let bash = is_powershell.then(|| powershell::to_bash(command)).transpose()?;
                wont_shell::analyze(bash.as_deref().unwrap_or(command), &self.event.cwd, self.world)
            });
            match catch_unwind(analyze).unwrap_or(Err(ShellError::Internal)) {
                Ok(script) => (script, None),
                Err(error) => (Script::default(), Some(error)),
            }
        })
    }
}
