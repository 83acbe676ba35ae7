//! The lines of a session's ledger.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wont_shell::Invocation;

use crate::event::Event;
use crate::outcome::{Failures, Outcome};
use crate::place::Place;
use crate::redacted::Redact;
use crate::secrets::{Found, SecretHashes};
use crate::session::{LostWork, StoppableCall, saved};
use crate::spec::Action;
use crate::wishes::Wish;

/// What one hook learned and said. `E` lets a reader that wants only the facts skip the event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry<E = Event> {
    pub at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    pub facts: Vec<Fact>,
    /// The event itself, where history keeps its kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<E>,
}

impl Entry {
    /// Facts about an event, without the event.
    pub fn about(event: &Event, facts: Vec<Fact>) -> Self {
        Self {
            at: event.at,
            subagent: event.subagent.clone(),
            branch: event.branch.clone(),
            facts,
            event: None,
        }
    }

    /// Drops what is kept only while the session lasts.
    pub fn expire(&mut self) {
        if self.facts.contains(&Fact::Excluded) {
            self.facts.retain(|fact| matches!(fact, Fact::Excluded | Fact::Started | Fact::Ended));
        }
        self.facts.retain(|fact| !matches!(fact, Fact::SawSecrets(_)));
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Started,
    Ended,
    /// The agent's context was compacted or cleared.
    Forgot,
    /// The agent has had the chance to read all that it was told.
    Heard,
    /// A call belongs to this batch. At a new one the agent has heard, though no event said so.
    InBatch {
        batch: u64,
    },
    /// Text for the agent that came when it could not be given. It waits for the result of `call`, or as a
    /// `note`'s rule for the next prompt, or else for whichever result or prompt comes next. The aliases are format 1's.
    #[serde(alias = "withheld", alias = "deferred")]
    Postponed {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        call: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
    /// So many of the oldest texts that waited for any event have been told.
    Delivered {
        count: usize,
    },
    /// The session runs in another agent than Claude Code.
    RunsIn {
        agent: String,
    },
    /// The client's timers will send the prompts with these digests, and no others.
    Scheduled {
        digests: std::collections::BTreeSet<String>,
    },
    Prompted {
        excerpt: String,
    },
    /// Secrets that stay hidden for the rest of the session. The line is blanked when it ends.
    SawSecrets(SecretHashes),
    /// This line is of an excluded folder. Its other facts are blanked when the session ends.
    Excluded,
    /// The user is done for now.
    WrappingUp,
    SubagentStarted {
        role: String,
    },
    SubagentStopped,
    /// A subagent made its first call in this folder.
    WorksIn {
        folder: PathBuf,
    },
    /// A command warned of what going on with `subject` would remove. With no text, that no longer holds.
    Warned {
        subject: String,
        text: Option<String>,
    },
    Setback(crate::session::Setback),
    /// Text went to an agent, within the budget or exempt from it.
    Added {
        bytes: usize,
    },

    /// The agent is about to make a call. Only one that was refused, or that the user could still stop, has
    /// its `deed`.
    Attempted {
        call: String,
        refused: bool,
        deed: Option<StoppableCall>,
    },
    /// The user rejected or interrupted a call; `invited` if the agent has been told to remember why.
    Objected {
        deed: StoppableCall,
        invited: bool,
    },
    /// A tool ran.
    Called {
        call: String,
    },
    /// A command whose effect on files is unknown is about to run. `clock` is the system's, in milliseconds.
    Launched {
        call: String,
        clock: i64,
    },
    LostWork(LostWork),
    /// The agent and the user have heard what this call destroyed.
    ToldOfLoss {
        call: String,
    },
    /// The agent made a file. Only ledgers of format 1 hold this, which are read as they are.
    Created {
        place: Place,
    },
    /// A call is about to make these files, or to change ones that the agent made.
    Claimed {
        call: String,
        files: Vec<(PathBuf, Origin)>,
    },
    /// A call has left these files.
    Made {
        files: Vec<Made>,
    },
    /// `during` names the call, where the change was only found afterwards.
    Wrote {
        place: Place,
        during: Option<String>,
        /// Digests of its code before and after, where those are known.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        code: Option<[u64; 2]>,
    },
    /// The agent may have learned how a check came out from something that no run in the record shows.
    Hearsay {
        of_passed_tests: bool,
    },
    Wished(Wish),
    /// The agent ended its turn by asking whether to skip or delete a test.
    OfferedToDropTests,
    /// The command made a branch of the one before, which so has the same tests failing.
    Branched,
    /// A command goes on in the background, under this id of the client's.
    Backgrounded {
        task: String,
    },
    /// The file is outside the project, where a rule may still turn on it.
    WroteElsewhere {
        file: std::path::PathBuf,
    },
    Read {
        place: Place,
    },
    Ran {
        invocation: Invocation,
        folder: String,
        /// The project's file that is the program, where the line named one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        file: Option<String>,
        outcome: Outcome,
        /// That of its folder, where this is another worktree than the event's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        branch: Option<String>,
        /// Where it ran tests: those that failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tests: Option<Failures>,
    },
    Committed {
        id: Option<String>,
        subject: String,
    },
    /// The agent opened or changed a note.
    Handled {
        note: String,
    },

    /// The agent's `remember` succeeded, on a note of this kind if it named one.
    Remembered {
        note: String,
        kind: Option<crate::note::Kind>,
        #[serde(default)]
        outcome: saved::SaveOutcome,
    },
    /// The agent was asked to save what it has learned.
    AskedToSave,
    /// It was asked to do so from history, after a compaction.
    CaughtUp,

    /// A rule fired, whether or not anything was said.
    Fired {
        note: String,
        action: Action,
    },
    Told {
        note: String,
    },
    /// A `remind` turned a call back. `target` is a digest.
    TurnedBack {
        note: String,
        target: u64,
    },
    /// The agent made that call again, and it was let through.
    WentAhead {
        note: String,
        target: u64,
    },
    /// The user was asked whether the agent may save the note that has this digest.
    AskedToApprove {
        call: String,
        digest: String,
    },
    /// The user said no to a call, or broke the turn off, so no open question has their yes.
    Declined,
    /// A note had a line in the briefing or beside a prompt.
    Mentioned {
        note: String,
    },
    /// These earlier sessions had work open at the start.
    Inherited {
        sessions: Vec<String>,
    },
    /// The briefing listed an open task.
    Carried {
        note: String,
    },
    /// The agent was told what time it is.
    ToldTime,
    /// Advice that counts against the budget.
    Spent {
        bytes: usize,
    },
    Asked {
        call: String,
        note: String,
        target: String,
        /// What of the target was at stake, in digests.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        stakes: Vec<u64>,
    },
    /// The turn was held, in the state that this digest stands for.
    Held {
        state: u64,
    },
    /// A rule was among the reasons.
    HeldFor {
        note: String,
    },
    /// The turn ended, with these gates unmet. `None` where they were not judged.
    Stopped {
        unmet: Option<Vec<String>>,
    },
    /// Something was said that is said only once a session.
    SaidOnce {
        what: String,
    },
}

/// Where the content of a file came from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The agent wrote it, or took it from something that can be had again.
    Agent,
    /// A cache under a new name.
    Output,
    /// A copy of unsaved work, which is spare while its source holds that content.
    Copy { source: PathBuf, content: Option<u64> },
    /// Unsaved work under a new name.
    Moved,
}

/// A file as one of the agent's calls left it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Made {
    pub path: PathBuf,
    /// Its digest, where that could be had.
    pub content: Option<u64>,
    pub origin: Origin,
}

impl Made {
    /// Sorts before every other record of a path.
    pub fn first_at(path: &Path) -> Self {
        Self { path: path.to_owned(), content: None, origin: Origin::Agent }
    }
}

impl Redact for Entry {
    fn hide_by_context(&mut self, found: &mut Found) {
        for fact in &mut self.facts {
            if let Fact::Attempted { deed: Some(deed), .. } | Fact::Objected { deed, .. } = fact {
                deed.hide_by_context(found);
            }
        }
        if let Some(event) = &mut self.event {
            event.hide_by_context(found);
        }
    }

    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        for fact in &mut self.facts {
            match fact {
                Fact::Prompted { excerpt: text }
                | Fact::Committed { subject: text, .. }
                | Fact::Postponed { text, .. }
                | Fact::Warned { text: Some(text), .. }
                | Fact::Handled { note: text }
                | Fact::Remembered { note: text, .. }
                | Fact::Asked { target: text, .. } => visit(text),
                Fact::Wished(Wish::NoCommit(names)) => names.iter_mut().for_each(&mut *visit),
                Fact::LostWork(lost) => {
                    visit(&mut lost.for_agent);
                    visit(&mut lost.for_user);
                }
                // A secret is known by the words around it, as in `--password x`.
                Fact::Ran { invocation, tests, .. } => {
                    for test in tests.iter_mut().flat_map(|failures| &mut failures.tests) {
                        [&mut test.name, &mut test.file, &mut test.suite]
                            .into_iter()
                            .for_each(&mut *visit);
                    }
                    let words = invocation.args.iter().map(|arg| {
                        if arg.contains(' ') { format!("'{arg}'") } else { arg.clone() }
                    });
                    let original =
                        format!("{} {}", invocation.program, words.collect::<Vec<_>>().join(" "));
                    let mut line = original.clone();
                    visit(&mut line);
                    if line != original {
                        let mut words = line.split(' ').map(str::to_owned);
                        *invocation = Invocation {
                            program: words.next().unwrap_or_default(),
                            args: words.collect(),
                        };
                    }
                }
                Fact::Attempted { deed: Some(deed), .. } | Fact::Objected { deed, .. } => {
                    deed.each_text(visit)
                }
                _ => {}
            }
        }
        if let Some(event) = &mut self.event {
            event.each_text(visit);
        }
    }
}
