//! Where one task ends and the next begins.
//!
//! A session often holds several subjects. A new task begins at a request that follows a commit or a long pause,
//! starts a skill or a plan, or has few words in common with the work so far.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::PastTask;
use super::conclusion::{after_objection, gist};
use super::lines::FileTrace;
use super::wording::{
    asks_for_chore, follows_on, in_short, is_routine, lone_subject, refuses, split_command,
    subject_of, title_of, undoes,
};
use crate::event::{CallStatus, Event, EventKind, ToolAction};
use crate::health::Tests;
use crate::judge::EventAnalysis;
use crate::layout::Set;
use crate::observe::{observe, reported_reverts};
use crate::outcome::Outcome;
use crate::session::Fact;
use crate::world::{DetachedWorld, World};

const LONG_PAUSE: SignedDuration = SignedDuration::from_hours(2);
const SHORTEST_SUBSTANTIAL: usize = 80;
const MOST_FILES: usize = 300;
const MOST_TRACES: usize = 12;

/// Takes a session's events in order.
pub struct Cutter {
    world: DetachedWorld,
    tasks: Vec<PastTask>,
    current: Current,
}

/// What is known of the last task while it may still go on.
#[derive(Default)]
struct Current {
    /// The words of its prompts, answers and files.
    subject: BTreeSet<String>,
    has_request: bool,
    /// Whether all its changes are committed.
    is_settled: bool,
    awaits_answer: bool,
    /// Whether this turn has only committed or written the changelog, so that its answer is about that.
    is_chore: bool,
    /// Whether a chore is all that was asked, whichever files it touches.
    was_asked_for_chore: bool,
    /// The words with which the user has just turned down or undone what was concluded.
    objection: Option<String>,
    has_changed_this_turn: bool,
    /// Whether the conclusion tells of a change, as opposed to proposing one.
    tells_of_change: bool,
    /// What the agent has said in a turn that has yet to end.
    last_words: String,
    /// Whether no call has followed those words.
    is_last_word: bool,
}

impl Cutter {
    /// `world` holds the project's root, and no past.
    pub fn new(world: DetachedWorld) -> Self {
        Self { world, tasks: Vec::new(), current: Current::default() }
    }

    pub fn cut(world: DetachedWorld, events: &[Event]) -> Vec<PastTask> {
        let mut cutter = Self::new(world);
        events.iter().for_each(|event| cutter.add(event));
        cutter.finish()
    }

    pub fn add(&mut self, event: &Event) {
        let is_own = event.subagent.is_none();
        match &event.kind {
            EventKind::Prompt { text } if is_own => self.prompted(text, event.at),
            EventKind::Stop { reply, .. } if is_own => self.answered(reply),
            EventKind::Reply { text } if is_own => {
                self.current.last_words.clone_from(text);
                self.current.is_last_word = true;
            }
            EventKind::After { call, .. } => {
                self.current.is_last_word &= !is_own;
                if matches!(call.action, ToolAction::Read { .. }) {
                    return;
                }
                self.worked(event)
            }
            _ => return,
        }
        if let Some(task) = self.tasks.last_mut() {
            task.ended = event.at;
        }
    }

    pub fn finish(mut self) -> Vec<PastTask> {
        self.end_turn();
        self.close();
        self.tasks
    }

    fn prompted(&mut self, prompt: &str, at: Timestamp) {
        self.end_turn();
        let (command, text) = split_command(prompt);
        let (subject, is_request) = (subject_of(text), !is_routine(text));
        let is_new = self.tasks.last().is_none_or(|task| {
            let current = &self.current;
            let known = subject.intersection(&current.subject).count();
            let is_announced = !command.is_empty() || title_of(text).is_some();
            let has_begun = current.has_request || !task.files.is_empty();
            let is_elsewhere = subject.len() >= 3 && known * 3 < subject.len();
            let is_short_and_new =
                lone_subject(text).is_some_and(|it| !current.subject.contains(&it));
            if is_short_and_new && task.has_outcome() && !current.awaits_answer {
                true
            } else if !has_begun || !(is_request || (is_announced && current.is_settled)) {
                false
            } else if follows_on(text) {
                is_elsewhere && current.is_settled
            } else {
                let is_late = at.duration_since(task.ended) > LONG_PAUSE;
                is_announced
                    || current.is_settled
                    || is_late
                    || (is_elsewhere && !current.awaits_answer)
            }
        });
        if is_new {
            self.open(at);
        }
        if let Some(task) = self.tasks.last_mut()
            && (task.asked.is_empty()
                || (is_request && !self.current.has_request && task.files.is_empty()))
        {
            task.asked = in_short(prompt);
        }
        let current = &mut self.current;
        current.has_request |= is_request;
        current.subject.extend(subject);
        (current.is_chore, current.has_changed_this_turn) = (false, false);
        let has_work = self.tasks.last().is_some_and(|task| !task.files.is_empty());
        current.was_asked_for_chore = has_work && asks_for_chore(text);
        // A bare no after finished work only declines an offer, such as to commit it.
        let objects = undoes(text) || (refuses(text) && (is_request || !has_work));
        current.objection = objects.then(|| in_short(text));
    }

    fn open(&mut self, at: Timestamp) {
        self.close();
        self.current = Current::default();
        self.tasks.push(PastTask {
            started: at,
            ended: at,
            asked: String::new(),
            concluded: String::new(),
            commits: Vec::new(),
            notes: Vec::new(),
            files: Vec::new(),
            tests: Tests::NotNeeded,
            traces: Vec::new(),
        });
    }

    /// Not every transcript marks the words that end a turn.
    fn end_turn(&mut self) {
        if self.current.is_last_word {
            self.answered(&self.current.last_words.clone());
        }
    }

    /// A task that was cut off has no answer, only the words on the way to one.
    fn close(&mut self) {
        if let Some(task) = self.tasks.last_mut().filter(|task| task.concluded.is_empty()) {
            task.concluded = Some(gist(&self.current.last_words))
                .filter(|it| it.len() >= SHORTEST_SUBSTANTIAL)
                .unwrap_or_default();
        }
    }

    fn answered(&mut self, reply: &str) {
        let (Some(task), current) = (self.tasks.last_mut(), &mut self.current) else { return };
        current.is_last_word = false;
        current.subject.extend(subject_of(reply));
        current.awaits_answer = reply
            .lines()
            .rev()
            .filter(|it| !it.trim().is_empty())
            .take(2)
            .any(|it| it.contains(['?', '？']));
        let (gist, objection) = (gist(reply), current.objection.take());
        if let Some(objection) = objection
            && gist.len() < SHORTEST_SUBSTANTIAL
            && (!current.has_changed_this_turn || undoes(&objection))
            && !task.concluded.is_empty()
        {
            task.concluded = after_objection(&objection, &gist, &task.concluded);
            return;
        }
        // Talk about work that is committed does not outdate the account of it.
        let is_afterword = current.is_settled && !current.has_changed_this_turn;
        if (current.is_chore || current.was_asked_for_chore || is_afterword)
            && !task.concluded.is_empty()
        {
            return;
        }
        // Even a short account of a change outdates what was proposed before it, but a last touch does not outdate the work.
        let enough = if current.has_changed_this_turn && !current.tells_of_change {
            SHORTEST_SUBSTANTIAL / 4
        } else {
            SHORTEST_SUBSTANTIAL
        };
        if gist.len() >= enough.min(task.concluded.len()) {
            (task.concluded, current.tells_of_change) = (gist, current.has_changed_this_turn);
        }
    }

    fn worked(&mut self, event: &Event) {
        if self.tasks.is_empty() {
            self.open(event.at);
        }
        let (Some(task), current) = (self.tasks.last_mut(), &mut self.current) else { return };
        let analysis = EventAnalysis::without_guards(event, &self.world);
        task.commits.extend(reported_reverts(&analysis));
        for fact in observe(&analysis) {
            match fact {
                Fact::Wrote { place, code, .. } => {
                    let only_logs = is_changelog(&place.path) && !task.files.is_empty();
                    current.has_changed_this_turn |= !only_logs;
                    (current.is_settled, current.is_chore) =
                        (false, !current.has_changed_this_turn);
                    if Set::Source.detects(&place.path)
                        && code.is_none_or(|[before, after]| before != after)
                    {
                        task.tests = Tests::NotRun;
                    }
                    if task.files.len() < MOST_FILES && !task.files.contains(&place.path) {
                        current.subject.extend(subject_of(&place.path));
                        task.files.push(place.path);
                    }
                }
                Fact::Ran { outcome, tests: Some(_), .. } => {
                    task.tests = match (outcome, task.tests) {
                        (Outcome::Passed, _) => Tests::Passed,
                        (Outcome::Failed, _) => Tests::Failed,
                        (Outcome::Unknown, Tests::Passed) => Tests::Passed,
                        (Outcome::Unknown, _) => Tests::Unknown,
                    }
                }
                Fact::Hearsay { of_passed_tests: true }
                    if matches!(task.tests, Tests::NotRun | Tests::Failed) =>
                {
                    task.tests = Tests::Unknown
                }
                Fact::Committed { subject, .. } => {
                    (current.is_settled, current.is_chore) = (true, !current.has_changed_this_turn);
                    if !subject.is_empty() && !task.commits.contains(&subject) {
                        task.commits.push(subject);
                    }
                }
                Fact::Remembered { note, .. } if !task.notes.contains(&note) => {
                    task.notes.push(note)
                }
                _ => {}
            }
        }
        let (Some(ToolAction::Change { files }), EventKind::After { result, .. }) =
            (analysis.action(), &event.kind)
        else {
            return;
        };
        for file in files.iter().filter(|_| result.status == CallStatus::Succeeded) {
            let place = self.world.place(&file.path);
            if place.in_project
                && task.traces.len() < MOST_TRACES
                && task.traces.iter().all(|it| it.path != place.path)
            {
                task.traces.push(FileTrace { path: place.path.clone(), ..FileTrace::default() });
            }
            task.traces
                .iter_mut()
                .filter(|it| it.path == place.path)
                .for_each(|trace| trace.follow(file));
        }
    }
}

fn is_changelog(path: &str) -> bool {
    let path = path.to_lowercase();
    path.starts_with(".changeset/")
        || path
            .rsplit('/')
            .next()
            .is_some_and(|name| name.starts_with("changelog") && !Set::Source.detects(&path))
}
