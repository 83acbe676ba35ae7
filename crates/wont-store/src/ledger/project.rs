//! A project's ledger: what one session leaves for the next. It holds digests, and no text of a note's or a user's.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use wont_git::Fate;

use super::lines::{Fold, Lines, folder_of};
use crate::Folders;

const MOST_UNSETTLED: usize = 16;
/// How many sessions may work at once before each has to be recorded again.
pub(super) const RECENT_WORKERS: usize = 64;
const MOST_WORKERS: usize = 256;
const MOST_OPEN: usize = 32;
const MOST_TESTERS: usize = 32;

pub struct ProjectLedger(Lines);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProjectFact {
    /// `client` is its process. A session that was resumed counts as none of `new_sessions`.
    Started {
        session: String,
        client: Option<u32>,
        at: Timestamp,
        new_sessions: usize,
    },
    /// What the session left unsaved has been seen to.
    Settled {
        session: String,
    },
    Worked(Worker),
    Ended {
        session: String,
    },
    /// The session's runs bear on tests that are failing on the branch of this digest.
    Tested {
        session: String,
        branch: String,
    },
    /// None are any more.
    TestsPassed {
        branch: String,
    },
    /// A session was given a built-in nudge or gate, and went its own way.
    Ignored {
        note: String,
        session: String,
        at: Timestamp,
    },
    /// One kept to it, or the user asked to hear it again.
    Heeded {
        note: String,
    },
    /// A session opened with the last day of work.
    Opened {
        day: Date,
        was_attended: bool,
    },
    /// Advice that is given once for each value of its topic.
    Said {
        topic: String,
        value: String,
        session: String,
        at: Timestamp,
    },
    /// The user said yes to a rule's question.
    Approved {
        question: String,
        session: String,
    },
    /// A line that a rule came from was seen in its instruction file.
    SawSource {
        line: String,
    },
    /// The agent has been shown the corrections and failures up to then, to draft rules from.
    SetbacksRead {
        until: Timestamp,
    },
    /// `None` where the branch is open again.
    BranchClosed {
        branch: String,
        fate: Option<Fate>,
    },
}

/// A session that changed something on a branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worker {
    pub session: String,
    /// The digest of its name.
    pub branch: String,
    pub client: Option<u32>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ProjectState {
    /// The sessions that may have left something unsaved, each with its client's process. Oldest first.
    pub unsettled: Vec<(String, Option<u32>)>,
    pub last_start: Option<Timestamp>,
    pub sessions: usize,
    /// Oldest first.
    pub workers: Vec<Worker>,
    /// The sessions that have not been seen to end. Oldest first.
    pub open: Vec<OpenSession>,
    /// By the digest of each branch on which tests are failing: the sessions whose runs show which. Oldest first.
    pub failing: BTreeMap<String, Vec<String>>,
    /// By note: the sessions in a row that have ignored it, and when the last did. A resumed one ends more than once.
    pub ignored: BTreeMap<String, (BTreeSet<String>, Timestamp)>,
    /// The last day that a session opened, and whether a person was there for it.
    pub opened: Option<(Date, bool)>,
    /// By topic.
    pub said: BTreeMap<String, Said>,
    /// The sessions that said yes to each question.
    pub approvals: BTreeMap<String, BTreeSet<String>>,
    pub sources: BTreeSet<String>,
    pub setbacks_read: Option<Timestamp>,
    pub fates: BTreeMap<String, Fate>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OpenSession {
    pub id: String,
    pub client: Option<u32>,
    /// Whether its client has begun another session since it last worked.
    pub is_followed: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Said {
    pub value: String,
    pub session: String,
    pub at: Timestamp,
    /// How many sessions the project had had by then.
    pub sessions: usize,
}

impl ProjectLedger {
    pub fn new(folders: &Folders, project: &str) -> Self {
        Self(Lines::new(folders, folder_of(folders, project).join("project.ledger")))
    }

    pub fn state(&self) -> ProjectState {
        self.0.read()
    }

    pub fn append(&self, facts: &[ProjectFact]) -> io::Result<()> {
        if facts.is_empty() { Ok(()) } else { self.0.append(facts) }
    }
}

impl ProjectState {
    /// Whether it is among the latest, where a start will look for it.
    pub fn has_recent_worker(&self, worker: &Worker) -> bool {
        self.workers.iter().rev().take(RECENT_WORKERS).any(|other| other == worker)
            && self.open.iter().any(|open| open.id == worker.session && !open.is_followed)
    }

    fn keep_open(&mut self, session: &str, client: Option<u32>) {
        let known = self.open.extract_if(.., |open| open.id == session).last();
        let client = client.or(known.and_then(|open| open.client));
        let open = OpenSession { id: session.to_owned(), client, is_followed: false };
        push_within(&mut self.open, open, MOST_OPEN);
    }

    /// The client's process, if the session changed something on that branch.
    pub fn client_of(&self, session: &str, branch: &str) -> Option<u32> {
        let branch = crate::files::digest(branch);
        self.workers
            .iter()
            .rfind(|worker| worker.session == session && worker.branch == branch)?
            .client
    }
}

impl Fold for ProjectState {
    type Line = ProjectFact;

    const CACHED_AFTER_BYTES: u64 = 4 << 10;

    fn apply(&mut self, fact: ProjectFact) {
        match fact {
            ProjectFact::Started { session, client, at, new_sessions } => {
                for open in self.open.iter_mut().filter(|open| open.client == client) {
                    open.is_followed = true;
                }
                self.keep_open(&session, client);
                self.unsettled.retain(|(other, _)| *other != session);
                push_within(&mut self.unsettled, (session, client), MOST_UNSETTLED);
                self.last_start = Some(at);
                self.sessions += new_sessions;
            }
            ProjectFact::Settled { session } => {
                self.unsettled.retain(|(other, _)| *other != session)
            }
            ProjectFact::Ended { session } => self.open.retain(|open| open.id != session),
            ProjectFact::Tested { session, branch } => {
                push_within(self.failing.entry(branch).or_default(), session, MOST_TESTERS)
            }
            ProjectFact::TestsPassed { branch } => _ = self.failing.remove(&branch),
            ProjectFact::Worked(worker) => {
                self.keep_open(&worker.session, worker.client);
                self.workers.retain(|other| {
                    other.session != worker.session || other.branch != worker.branch
                });
                push_within(&mut self.workers, worker, MOST_WORKERS);
            }
            ProjectFact::Ignored { note, session, at } => {
                let (sessions, last) = self.ignored.entry(note).or_default();
                sessions.insert(session);
                *last = at;
            }
            ProjectFact::Heeded { note } => _ = self.ignored.remove(&note),
            ProjectFact::Opened { day, was_attended } => self.opened = Some((day, was_attended)),
            ProjectFact::Said { topic, value, session, at } => {
                self.said.insert(topic, Said { value, session, at, sessions: self.sessions });
            }
            ProjectFact::Approved { question, session } => {
                self.approvals.entry(question).or_default().insert(session);
            }
            ProjectFact::SawSource { line } => _ = self.sources.insert(line),
            ProjectFact::SetbacksRead { until } => self.setbacks_read = Some(until),
            ProjectFact::BranchClosed { branch, fate: Some(fate) } => {
                _ = self.fates.insert(branch, fate)
            }
            ProjectFact::BranchClosed { branch, fate: None } => _ = self.fates.remove(&branch),
        }
    }
}

fn push_within<T>(items: &mut Vec<T>, item: T, limit: usize) {
    items.push(item);
    items.drain(..items.len().saturating_sub(limit));
}
