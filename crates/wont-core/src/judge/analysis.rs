//! An event, taken apart as far as some rule asks for it.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use wont_shell::{Command, Script, ShellError, powershell};

use super::{Commit, Guards, StagedFile, Write, searches, write};
use crate::event::{CallStatus, Event, EventKind, Purpose, ToolAction, ToolCall};
use crate::judge::Topics;
use crate::outcome::{self, Outcome};
use crate::place::Place;
use crate::rule::RunPattern;
use crate::world::{Owner, World};

pub struct EventAnalysis<'a> {
    pub event: &'a Event,
    pub world: &'a dyn World,
    pub(crate) guards: Option<&'a dyn Guards>,
    script: OnceCell<(Script, Option<ShellError>)>,
    writes: OnceCell<Vec<Write>>,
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

    pub fn purpose(&self) -> Purpose {
        self.call().map_or(Purpose::Other, |call| self.world.purpose_of(call))
    }

    /// Empty unless the event is a command that could be read.
    pub fn script(&self) -> &Script {
        &self.analysis().0
    }

    /// The command line as it was written; empty for any other event.
    pub fn line(&self) -> &'a str {
        match self.call().map(|call| &call.action) {
            Some(ToolAction::Run { command }) => command,
            _ => "",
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
        self.writes.get_or_init(|| {
            self.without_client_memory(match self.call().map(|call| &call.action) {
                Some(ToolAction::Change { files }) => write::of_edits(files, self.world),
                _ => write::of_changes(&self.script().changes, self.world),
            })
        })
    }

    fn without_client_memory(&self, mut writes: Vec<Write>) -> Vec<Write> {
        writes.retain(|write| self.world.owner(&write.place.absolute()) != Owner::ClientMemory);
        writes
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
            let mut writes = self.without_client_memory(write::of_changes(&changes, self.world));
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
        self.reads.get_or_init(|| match self.call().map(|call| &call.action) {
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
