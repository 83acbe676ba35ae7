//! What a session has done and been told: a fold over its ledger, live or replayed.

mod counts;
mod evidence;
mod fact;
mod failing;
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
use self::evidence::{Occasion, push_within};
pub use self::fact::{Entry, Fact, Made, Origin};
pub use self::failing::{Failing, TestResult};
pub use self::lost_work::{LostWork, RESCUE_NOTE};
pub use self::plumbing::is_plumbing;
pub use self::reminders::{COMMIT_TARGET, Reminder, Reminders};
pub use self::stoppable_call::StoppableCall;
pub use self::timeline::Timeline;
pub use self::touched::Touched;
pub use self::unsaved::{SAVING_NOTE, Unsaved, Weight};
pub use self::wrap_up::is_wrap_up;
use crate::note::{Card, Kind};
use crate::outcome::Outcome;
use crate::place::Place;
use crate::rule::Rule;
use crate::secrets::SecretHashes;
use crate::wishes::{Wish, names_file};

/// Distinct commands remembered. Forgetting an older pass only means that it is asked for again.
const RUNS_KEPT: usize = 256;
const LAUNCHES_KEPT: usize = 16;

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
    pub counts: crate::session::Counts,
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

    pub fn apply<E>(&mut self, entry: Entry<E>) {
        self.started.get_or_insert(entry.at);
        self.last_active = Some(entry.at);
        for fact in entry.facts {
            self.step += 1;
            if matches!(fact, Fact::Prompted { .. } | Fact::Wrote { .. } | Fact::Committed { .. }) {
                self.timeline.mark(entry.at, self.step);
            }
            self.unsaved.follow(&fact, entry.subagent.is_some());
            let occasion = Occasion {
                at: entry.at,
                step: self.step,
                branch: &entry.branch,
                branch_before: &self.branch,
                is_subagent: entry.subagent.is_some(),
            };
            self.evidence.follow(&fact, &occasion);
            self.apply_fact(fact, entry.subagent.as_deref().unwrap_or_default());
        }
        if entry.subagent.is_none() && entry.branch.is_some() {
            self.branch = entry.branch;
        }
    }

    fn apply_fact(&mut self, fact: Fact, agent: &str) {
        let step = self.step;
        match fact {
            Fact::Started => self.ended = false,
            Fact::Ended => self.ended = true,
            Fact::Forgot => {
                self.agent_contexts.remove(agent);
                self.postponed.retain(|text| !text.is_for_next_event_of(agent));
            }
            Fact::Heard => {
                let context = self.agent_context_of(agent);
                context.told.values_mut().for_each(|read| *read = true);
                context.reminders.hear();
            }
            Fact::InBatch { batch } => {
                if self.agent_context_of(agent).batch.replace(batch) != Some(batch) {
                    self.apply_fact(Fact::Heard, agent);
                }
            }
            Fact::Prompted { excerpt } => {
                self.prompts += 1;
                self.ended = false;
                self.last_prompt =
                    Some(excerpt).filter(|text| !text.is_empty()).or(self.last_prompt.take());
                self.prompted_at = step;
                self.was_offered_to_drop_tests = false;
                self.agent_context_of(agent).reminders.rearm();
                self.turn = Turn { changed: self.turn.changed, ..Turn::default() };
                self.postponed.retain(|text| text.call.is_none() && text.note.is_none());
                self.asked.clear();
                self.claims.clear();
            }
            Fact::Setback(setback) => self.counts.add(setback, self.prompts),
            Fact::Added { bytes } => self.counts.bytes_added += bytes,
            Fact::SawSecrets(secrets) => self.secrets.merge(&secrets),
            Fact::Excluded => (self.was_excluded, self.turn.was_excluded) = (true, true),
            Fact::WrappingUp => self.turn.wrapping_up = true,
            Fact::SubagentStarted { role } => {
                drop(self.subagents.insert(agent.into(), Subagent { role, running: true }))
            }
            Fact::WorksIn { folder } => drop(self.first_folders.insert(agent.into(), folder)),
            Fact::Warned { subject, text: Some(text) } => drop(self.warnings.insert(subject, text)),
            Fact::Warned { subject, text: None } => drop(self.warnings.remove(&subject)),
            Fact::SubagentStopped => {
                self.subagents.entry(agent.into()).and_modify(|subagent| subagent.running = false);
                self.agent_contexts.retain(|name, _| name != agent || name.is_empty());
            }
            Fact::Called { call } => {
                self.tool_calls += 1;
                self.postponed.retain(|text| text.call.as_ref() != Some(&call));
                self.claims.remove(&call);
                self.turn.approvals.remove(&call);
                for (_, note, target, stakes) in
                    self.asked.extract_if(.., |(asked, ..)| *asked == call)
                {
                    for stake in stakes {
                        self.approved_stakes.insert((note.clone(), target.clone(), stake));
                    }
                    self.approved.insert((note, target));
                }
            }
            Fact::Launched { call, clock } => {
                push_within(&mut self.launches, Launch { call, clock, step }, LAUNCHES_KEPT)
            }
            Fact::LostWork(lost) => self.lost_work.push(lost),
            Fact::ToldOfLoss { call } => self.lost_work.retain(|lost| lost.call != call),
            Fact::Created { place } => self.created.add(Made::first_at(&place.absolute()), step),
            Fact::Claimed { call, files } => drop(self.claims.insert(call, files)),
            Fact::Made { files } => files.into_iter().for_each(|file| self.created.add(file, step)),
            Fact::Wrote { place, during, .. } => {
                // What `cargo fmt && cargo test` changed came before its tests, however late it is found.
                let launch =
                    self.launches.iter().rfind(|launch| Some(&launch.call) == during.as_ref());
                self.written.add(place, launch.map_or(step, |launch| launch.step));
                self.edits += 1;
                self.edits_since_commit += 1;
                self.turn.changed = true;
            }
            Fact::Backgrounded { task } => drop(self.turn.shells.insert(task)),
            Fact::WroteElsewhere { file } => drop(self.written_elsewhere.insert(file, step)),
            Fact::Read { place } => self.read.add(place, step),
            Fact::Ran { invocation, folder, file, outcome, branch, tests } => {
                let (branch, is_on_stashed_work) =
                    (branch.or(self.branch.clone()), self.evidence.is_stashed);
                let (at, failed_tests) =
                    (self.last_active.unwrap_or_default(), tests.map(|it| it.count));
                self.runs.retain(|run| {
                    (run.outcome, &run.invocation, &run.folder) != (outcome, &invocation, &folder)
                });
                push_within(
                    &mut self.runs,
                    Run {
                        invocation,
                        folder,
                        file,
                        outcome,
                        step,
                        at,
                        branch,
                        is_on_stashed_work,
                        failed_tests,
                    },
                    RUNS_KEPT,
                );
            }
            Fact::Committed { id, subject } => {
                self.commits.push(Commit { id, subject, step });
                self.agent_context_of(agent).reminders.rearm_for_commit();
                self.edits_since_commit = 0;
                self.turn.changed = true;
            }
            Fact::Remembered { note, kind, outcome } => {
                // The agent need not be told what it has just decided.
                if kind == Some(Kind::Decision) {
                    self.agent_context_of(agent).told.insert(note.clone(), true);
                }
                if outcome != crate::session::saved::SaveOutcome::Known {
                    self.saved_notes.insert(note, step);
                }
            }
            Fact::RunsIn { agent } => self.agent = Some(agent),
            Fact::Scheduled { digests } => self.scheduled = digests,
            Fact::AskedToSave | Fact::CaughtUp | Fact::Hearsay { .. } | Fact::Branched => {}
            Fact::OfferedToDropTests => self.was_offered_to_drop_tests = true,
            Fact::Wished(Wish::NoCommit(names)) => {
                self.uncommittable.retain(|earlier| *earlier != names);
                self.uncommittable.push(names);
            }
            Fact::Wished(Wish::Commit) => self.uncommittable.retain(|names| !names.is_empty()),
            Fact::Wished(Wish::DropTests) => self.turn.may_drop_tests = true,
            Fact::Handled { note } => drop(self.handled_notes.insert(note)),
            Fact::Attempted { call, refused: true, .. } => {
                self.turn.attempt = None;
                self.turn.refused.insert(call);
            }
            Fact::Attempted { deed, .. } => self.turn.attempt = deed,
            Fact::Objected { deed, invited } => {
                self.turn.attempt = None;
                self.turn.objection = (!invited).then(|| deed.clone());
                self.last_objection = Some(deed);
            }
            Fact::Fired { .. } => {}
            Fact::Told { note } => {
                self.told_at.insert(note.clone(), step);
                self.agent_context_of(agent).told.entry(note).or_default();
            }
            Fact::TurnedBack { note, target } => {
                self.agent_context_of(agent).reminders.give(note, target)
            }
            Fact::WentAhead { note, target } => {
                *self.overridden.entry(note.clone()).or_default() += 1;
                self.agent_context_of(agent).reminders.pass(note, target)
            }
            Fact::AskedToApprove { call, digest } => drop(self.turn.approvals.insert(call, digest)),
            Fact::Declined => self.turn.approvals.clear(),
            Fact::Mentioned { note } => drop(self.agent_context_of(agent).mentioned.insert(note)),
            Fact::Carried { note } => drop(self.carried_tasks.insert(note)),
            Fact::Inherited { sessions } => self.inherited = sessions,
            Fact::ToldTime => self.agent_context_of(agent).clock = self.last_active,
            Fact::Spent { bytes } => self.agent_context_of(agent).spent += bytes,
            Fact::Postponed { text, call, note } => {
                self.postponed.retain(|earlier| note.is_none() || earlier.note != note);
                self.postponed.push(Postponed { text, call, note, agent: agent.to_owned() });
            }
            Fact::Delivered { count } => {
                let due = self.postponed.extract_if(.., |text| text.is_for_next_event_of(agent));
                due.take(count).for_each(drop);
            }
            Fact::Asked { call, note, target, stakes } => {
                self.asked.push((call, note, target, stakes))
            }
            Fact::HeldFor { note } => drop(self.told_at.insert(note, step)),
            Fact::Held { state } => {
                self.held_states.insert(state);
                self.turn.holds += 1;
            }
            Fact::Stopped { unmet } => {
                self.turn = Turn::default();
                self.unmet = unmet.unwrap_or_else(|| std::mem::take(&mut self.unmet));
            }
            Fact::SaidOnce { what } => drop(self.said_once.insert(what)),
        }
    }

    fn agent_context_of(&mut self, agent: &str) -> &mut AgentContext {
        self.agent_contexts.entry(agent.to_owned()).or_default()
    }
}
