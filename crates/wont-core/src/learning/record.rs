//! A note's record: what it did in each session, and what the agent and the user did about it.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::confidence::EvidenceKind;
use super::interventions::{Intervention, Interventions, attempt_of, id_of};
use super::mining;
use crate::event::{CallStatus, EventKind};
use crate::note::{Card, Note};
use crate::outcome::Outcome;
use crate::session::{Entry, Fact, saved};
use crate::spec::Action;

/// One note in one session. This form is stored, so a field may be added but never renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conduct {
    /// When it was last put to use: fired, opened, or told because it was relevant.
    pub used: Option<Timestamp>,
    pub action: Action,
    /// Whether it was advice, which no call can break. This outlives the note.
    pub is_advice: bool,
    /// All the session's tool calls.
    pub calls: usize,
    pub fired: usize,
    /// Each time that its text went to the agent, with a refusal or without.
    pub told: usize,
    pub turned_back: usize,
    /// Told of a call, which the agent then did not make again.
    pub obeyed: usize,
    /// Told of a call, which the agent then made again.
    pub repeated: usize,
    pub asked: usize,
    /// The user said yes to the call, or muted the note.
    pub overridden: usize,
    /// Calls that it fired on, and that ran without any trouble.
    pub harmless: usize,
    /// Failures that it fired on, after which the same program passed.
    pub fixed: usize,
    pub saved: Option<Saving>,
    /// All that the agent was sent in answer to the calls and stops that this note spoke at.
    pub bytes: usize,
    /// How many of the times that it was told are in `bytes`. At the others it was a line among others.
    pub measured: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub interventions: Vec<Intervention>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Saving {
    New,
    /// The agent arrived at a note that was already there.
    Again,
}

/// The conduct of each note that a session's ledger names, by id.
pub fn study(ledger: impl IntoIterator<Item = Entry>) -> BTreeMap<String, Conduct> {
    let mut study = Study::default();
    ledger.into_iter().for_each(|entry| study.read(&entry));
    study.end_lessons(|_| true);
    study.notes.values_mut().for_each(|conduct| conduct.calls = study.calls);
    for (note, interventions) in study.interventions.by_note {
        study.notes.entry(note).or_default().interventions = interventions;
    }
    study.notes
}

impl Conduct {
    /// What this session shows of whether the note is true. Firing and being told show nothing.
    pub fn sign(&self, card: &Card, note: &Note) -> Option<EvidenceKind> {
        let knows_its_error = note.spec.pattern.is_some();
        let is_mined = card.is_mined();
        let is_lesson_against_a_call = card.is_on_trial() && card.forbids();
        match self.saved {
            Some(Saving::New) => Some(EvidenceKind::Began),
            Some(Saving::Again) => Some(EvidenceKind::Occurred),
            // It says that the command fails.
            None if is_mined && is_lesson_against_a_call && self.harmless > 0 => {
                Some(EvidenceKind::Contradicted)
            }
            None if is_mined => None,
            None if self.fixed > 0 && knows_its_error => Some(EvidenceKind::Occurred),
            None if is_lesson_against_a_call && self.repeated > 0 => Some(EvidenceKind::Failed),
            None => None,
        }
    }
}

#[derive(Default)]
struct Study {
    notes: BTreeMap<String, Conduct>,
    interventions: Interventions,
    calls: usize,
    /// By agent and note: told of a call, and not yet seen to obey or repeat. True once it could be read.
    lessons: BTreeMap<(String, String), bool>,
    /// By call: the notes that fired on it, and whether each asked the user.
    pending: HashMap<String, Vec<(String, bool)>>,
    /// The notes that fired on a failure, each with the programs that failed.
    failures: BTreeMap<String, Vec<String>>,
}

impl Study {
    fn read(&mut self, entry: &Entry) {
        let agent = entry.subagent.clone().unwrap_or_default();
        let attempt = attempt_of(entry);
        self.interventions.read(entry);
        self.share_cost(entry);
        let kind = entry.event.as_ref().map(|event| &event.kind);
        for fact in &entry.facts {
            match fact {
                Fact::Heard => {
                    let own = self.lessons.iter_mut().filter(|((whose, _), _)| *whose == agent);
                    own.for_each(|(_, read)| *read = true);
                }
                Fact::Forgot => self.end_lessons(|whose| whose == agent),
                Fact::Called { call } => self.called(call, entry),
                Fact::Fired { note, action } => self.fired(note, *action, entry, attempt),
                Fact::Told { note } | Fact::HeldFor { note } => self.used(note, entry).told += 1,
                Fact::Mentioned { note } if matches!(kind, Some(EventKind::Prompt { .. })) => {
                    self.used(note, entry).told += 1;
                }
                Fact::Mentioned { note } => self.of(note).told += 1,
                Fact::Handled { note } => _ = self.used(note, entry),
                Fact::Remembered { note, outcome, .. } => {
                    let saving = match outcome {
                        saved::SaveOutcome::Added => Saving::New,
                        saved::SaveOutcome::Merged | saved::SaveOutcome::Known => Saving::Again,
                        saved::SaveOutcome::Updated => continue,
                    };
                    self.used(note, entry).saved.get_or_insert(saving);
                }
                Fact::Ran { invocation, outcome: Outcome::Passed, .. } => {
                    let is_fixed =
                        |_: &String, failed: &mut Vec<String>| failed.contains(&invocation.program);
                    for (note, _) in self.failures.extract_if(.., is_fixed) {
                        self.notes.entry(note).or_default().fixed += 1;
                    }
                }
                _ => {}
            }
        }
    }

    /// A refusal is more than its note: it has the details, and says what to do next.
    fn share_cost(&mut self, entry: &Entry) {
        let (mut notes, mut bytes, mut is_answer) = (Vec::new(), 0, false);
        for fact in &entry.facts {
            match fact {
                Fact::Told { note } | Fact::HeldFor { note } => notes.push(note),
                Fact::Added { bytes: added } => bytes += added,
                Fact::Attempted { .. } | Fact::Held { .. } => is_answer = true,
                _ => {}
            }
        }
        if is_answer && bytes > 0 {
            for note in &notes {
                let conduct = self.of(note);
                conduct.bytes += bytes / notes.len();
                conduct.measured += 1;
            }
        }
    }

    fn fired(
        &mut self,
        note: &str,
        action: Action,
        entry: &Entry,
        attempt: Option<(&String, bool)>,
    ) {
        let has = |wanted: &dyn Fn(&Fact) -> bool| entry.facts.iter().any(wanted);
        let is_told = has(&|fact| matches!(fact, Fact::Told { note: told } if id_of(told) == note));
        let asks = has(&|fact| matches!(fact, Fact::Asked { note: asker, .. } if asker == note));
        let conduct = self.used(note, entry);
        conduct.fired += 1;
        conduct.action = action;
        conduct.asked += usize::from(asks);
        if has(&|fact| matches!(fact, Fact::Called { .. })) {
            let failed = entry.facts.iter().filter_map(|fact| match fact {
                Fact::Ran { invocation, outcome, .. } if *outcome != Outcome::Passed => {
                    Some(invocation.program.clone())
                }
                _ => None,
            });
            self.failures.insert(note.to_owned(), failed.collect());
            return;
        }
        let Some((call, refused)) = attempt else { return };
        conduct.turned_back += usize::from(refused && is_told && action > Action::Tell);
        let lesson = (entry.subagent.clone().unwrap_or_default(), note.to_owned());
        if self.lessons.get(&lesson) == Some(&true) {
            self.lessons.remove(&lesson);
            let conduct = self.of(note);
            // A reminder that turns a later call back was heeded the time before.
            let is_reminded_anew = refused && action == Action::Remind;
            *(if is_reminded_anew { &mut conduct.obeyed } else { &mut conduct.repeated }) += 1;
        }
        if is_told {
            self.lessons.entry(lesson).or_default();
        }
        if !refused {
            self.pending.entry(call.clone()).or_default().push((note.to_owned(), asks));
        }
    }

    fn called(&mut self, call: &str, entry: &Entry) {
        self.calls += 1;
        for (note, asked) in self.pending.remove(call).unwrap_or_default() {
            let conduct = self.of(&note);
            conduct.overridden += usize::from(asked);
            conduct.harmless += usize::from(went_well(entry));
        }
    }

    /// What an agent was told and has not done again by now, it has obeyed.
    fn end_lessons(&mut self, is_over_for: impl Fn(&str) -> bool) {
        for ((_, note), read) in self.lessons.extract_if(.., |(whose, _), _| is_over_for(whose)) {
            self.notes.entry(note).or_default().obeyed += usize::from(read);
        }
    }

    fn used(&mut self, note: &str, entry: &Entry) -> &mut Conduct {
        let conduct = self.of(note);
        conduct.used = Some(entry.at);
        conduct
    }

    fn of(&mut self, note: &str) -> &mut Conduct {
        self.notes.entry(id_of(note).to_owned()).or_default()
    }
}

fn went_well(entry: &Entry) -> bool {
    let Some(EventKind::After { result, .. }) = entry.event.as_ref().map(|event| &event.kind)
    else {
        return false;
    };
    let is_in_doubt =
        |fact: &Fact| matches!(fact, Fact::Ran { outcome, .. } if *outcome != Outcome::Passed);
    result.status == CallStatus::Succeeded
        && !entry.facts.iter().any(is_in_doubt)
        && !mining::holds_a_complaint(&result.output)
}
