//! What a session has done and been told: a fold over its ledger, live or replayed.

mod counts;
mod evidence;
mod fact;
mod failing;
mod fold;
mod lost_work;
mod plumbing;
mod reminders;
pub mod saved;
mod stoppable_call;
mod timeline;
mod touched;
mod unsaved;
mod views;
pub(crate) mod wrap_up;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wont_shell::Invocation;

pub use self::counts::{Counts, Setback};
pub use self::evidence::{CodeChange, Evidence};
pub use self::fact::{Entry, Fact, Made, Origin};
pub use self::failing::{Failing, FailingSummary, TestResult};
pub use self::lost_work::{LostWork, RESCUE_NOTE};
pub use self::plumbing::is_plumbing;
pub use self::reminders::{COMMIT_TARGET, Reminder, Reminders};
pub use self::stoppable_call::StoppableCall;
pub use self::timeline::Timeline;
pub use self::touched::Touched;
pub use self::unsaved::{SAVING_NOTE, Unsaved, Weight};
pub use self::wrap_up::is_wrap_up;
use crate::note::Card;
use crate::outcome::Outcome;
use crate::place::Place;
use crate::rule::Rule;
use crate::secrets::SecretHashes;
use crate::wishes::names_file;

/// Distinct commands remembered. Forgetting an older pass only means that it is asked for again.
const RUNS_KEPT: usize = 256;

/// A place in the order of a session's facts.
pub type Step = u64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session {
    pub step: Step,
    pub started: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
    pub branch: Option<String>,
    pub ended: bool,
    /// The agent that it runs in, unless that is Claude Code.
    pub agent: Option<String>,
    /// Digests of the prompts that the client's timers will send.
    pub scheduled: BTreeSet<String>,
    pub last_prompt: Option<String>,
    pub prompts: usize,
    /// When the user last spoke.
    pub prompted_at: Step,
    pub tool_calls: usize,
    pub edits: usize,
    pub edits_since_commit: usize,
    pub counts: Counts,
    /// The project's files that were changed.
    pub written: Touched<Place>,

    pub created: Touched<Made>,

    pub read: Touched<Place>,
    /// The files that were changed in other repositories, or elsewhere in the home folder.
    pub written_elsewhere: BTreeMap<PathBuf, Step>,
    /// Oldest first.
    pub runs: VecDeque<Run>,
    pub evidence: Evidence,
    /// What the user has said not to commit, each time that they did.
    pub uncommittable: Vec<Vec<String>>,
    pub was_offered_to_drop_tests: bool,
    /// How often the agent went ahead against each note.
    pub overridden: BTreeMap<String, usize>,
    /// When each note was last told.
    pub told_at: BTreeMap<String, Step>,
    pub launches: VecDeque<Launch>,
    /// The losses that have yet to be told.
    pub lost_work: Vec<LostWork>,
    pub commits: Vec<Commit>,
    pub subagents: BTreeMap<String, Subagent>,
    /// Where each subagent made its first call.
    pub first_folders: BTreeMap<String, PathBuf>,
    /// See [`Fact::Warned`].
    pub warnings: BTreeMap<String, String>,
    pub carried_tasks: BTreeSet<String>,
    /// The earlier sessions that had work open when this one started.
    pub inherited: Vec<String>,
    pub handled_notes: BTreeSet<String>,
    pub saved_notes: BTreeMap<String, Step>,
    pub unsaved: Unsaved,
    pub timeline: Timeline,
    /// Pairs of note and target that the user said yes to.
    pub approved: BTreeSet<(String, String)>,
    /// What was at stake in each of those, where that can change.
    approved_stakes: BTreeSet<(String, String, u64)>,
    /// The files that each call has claimed, until its result comes.
    pub claims: BTreeMap<String, Vec<(PathBuf, Origin)>>,
    /// Oldest first.
    pub postponed: Vec<Postponed>,
    pub said_once: BTreeSet<String>,
    pub secrets: SecretHashes,
    /// Whether any of it took place in an excluded folder.
    pub was_excluded: bool,
    pub turn: Turn,
    /// The last call that the user stopped.
    pub last_objection: Option<StoppableCall>,
    /// The gates that were unmet when they were last judged.
    pub unmet: Vec<String>,
    pub held_states: BTreeSet<u64>,
    /// Call, note, target and stakes of each question that has no answer yet.
    asked: Vec<(String, String, String, Vec<u64>)>,
    /// By subagent, the main agent's under the empty name.
    agent_contexts: BTreeMap<String, AgentContext>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub invocation: Invocation,
    /// From the root of its worktree.
    pub folder: String,
    /// The project's file that is the program.
    pub file: Option<String>,
    pub outcome: Outcome,
    pub step: Step,
    pub at: Timestamp,
    pub branch: Option<String>,
    /// Whether the work was in a stash meanwhile.
    pub is_on_stashed_work: bool,
    /// Where it ran tests: how many failed.
    pub failed_tests: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub call: String,
    pub clock: i64,
    pub step: Step,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Commit {
    pub id: Option<String>,
    pub subject: String,
    pub step: Step,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subagent {
    pub role: String,
    pub running: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Turn {
    /// Whether it reached into an excluded folder, which its reply may then quote.
    pub was_excluded: bool,
    /// By call, the digest of each note that the user has been asked to approve.
    pub approvals: BTreeMap<String, String>,
    pub changed: bool,
    pub wrapping_up: bool,
    /// Whether the user asked for a test to be skipped or deleted.
    pub may_drop_tests: bool,
    pub holds: usize,
    /// The client's ids of the commands that went into the background.
    pub shells: BTreeSet<String>,
    pub attempt: Option<StoppableCall>,
    /// The calls that Wont refused or turned back.
    pub refused: BTreeSet<String>,
    /// A stopped call that the agent is reminded of at the next prompt.
    pub objection: Option<StoppableCall>,
}

/// See [`Fact::Postponed`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Postponed {
    pub text: String,
    pub call: Option<String>,
    pub note: Option<String>,
    agent: String,
}

impl Postponed {
    pub fn is_for_next_event_of(&self, agent: &str) -> bool {
        self.call.is_none() && self.note.is_none() && self.agent == agent
    }
}

/// What one agent has in its context, since its last compaction.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AgentContext {
    /// Each note told, and whether the agent has had the chance to read it.
    pub told: BTreeMap<String, bool>,
    pub mentioned: BTreeSet<String>,
    pub reminders: Reminders,
    pub spent: usize,
    /// When it was last told the time.
    pub clock: Option<Timestamp>,
    batch: Option<u64>,
}

impl AgentContext {
    pub fn has_read(&self, note: &str) -> bool {
        self.told.get(note) == Some(&true)
    }

    pub fn has_seen(&self, note: &str) -> bool {
        self.told.contains_key(note) || self.mentioned.contains(note)
    }
}

impl Session {
    pub fn agent_context(&self, subagent: Option<&str>) -> &AgentContext {
        static BLANK: AgentContext = AgentContext {
            told: BTreeMap::new(),
            mentioned: BTreeSet::new(),
            reminders: Reminders::NONE,
            spent: 0,
            clock: None,
            batch: None,
        };
        self.agent_contexts.get(subagent.unwrap_or_default()).unwrap_or(&BLANK)
    }

    /// Whether a rule asked the user about this call, and has had no yes.
    pub fn has_asked(&self, call: &str) -> bool {
        self.asked.iter().any(|(asked, ..)| asked == call)
    }

    /// Whether the user has said yes to a note's question on this target, with all of this at stake.
    pub fn has_approved(&self, note: &str, target: &str, stakes: &[u64]) -> bool {
        self.approved.contains(&(note.into(), target.into()))
            && stakes
                .iter()
                .all(|&stake| self.approved_stakes.contains(&(note.into(), target.into(), stake)))
    }

    /// The latest record of a file that the agent made, copied or moved.
    pub fn last_made(&self, path: &Path) -> Option<&Made> {
        let own =
            self.created.range(Made::first_at(path)..).take_while(|(made, _)| made.path == path);
        own.max_by_key(|(_, step)| **step).map(|(made, _)| made)
    }

    /// Whatever the file holds by now.
    pub fn has_made(&self, file: &Path) -> bool {
        self.last_made(file).is_some_and(|made| made.origin == Origin::Agent)
    }

    pub fn has_saved_this_turn(&self, note: &str) -> bool {
        self.saved_notes.get(note).is_some_and(|step| *step > self.prompted_at)
    }

    pub fn has_work(&self) -> bool {
        self.edits > 0 || !self.commits.is_empty()
    }

    /// Whether a stop now has work to judge: this turn's, or at wrap-up the whole session's.
    pub fn has_work_to_judge(&self) -> bool {
        self.turn.changed || (self.turn.wrapping_up && self.has_work())
    }

    /// After a turn that changed nothing, a rule that turns on the session's work can fire only for what the agent claims.
    pub fn judges_at_stop(&self, card: &Card) -> bool {
        let is_only_about_work = |rule: &Rule| rule.is_about_work() && !rule.reads_claims();
        self.has_work_to_judge() || !card.rule.as_deref().is_some_and(is_only_about_work)
    }

    /// Whether older commands may have made room for newer ones.
    pub fn has_forgotten_runs(&self) -> bool {
        self.runs.len() == RUNS_KEPT
    }

    pub fn is_uncommittable(&self, path: &str) -> bool {
        self.uncommittable.iter().any(|names| names_file(names, path))
    }

    /// The changed files, the latest first.
    pub fn latest_written(&self) -> Vec<(&Place, Step)> {
        let mut files: Vec<_> = self.written.iter().map(|(place, step)| (place, *step)).collect();
        files.sort_by_key(|(_, step)| std::cmp::Reverse(*step));
        files
    }
}
