//! How each fact of a ledger changes a session.

use super::evidence::{Occasion, push_within};
use super::saved::SaveOutcome;
use super::{
    AgentContext, Commit, Entry, Fact, Launch, Made, Postponed, RUNS_KEPT, Run, Session, Subagent,
    Turn,
};
use crate::note::Kind;
use crate::wishes::Wish;

const LAUNCHES_KEPT: usize = 16;

impl Session {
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
                if outcome != SaveOutcome::Known {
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
