//! The reply before a tool call, and after one whose changes could not be foreseen.

use super::{Firing, Responder, lines_of, nudge_key};
use crate::advice::{Advice, Once, Priority};
use crate::event::{Purpose, ToolAction, ToolCall};

use crate::judge::{Breach, EventAnalysis, Topics, names_file};
use crate::note::Card;
use crate::reply::Decision;
use crate::rule::{Check, Touch, Trigger};
use crate::secrets::redact;
use crate::session::{Fact, Reminder, Reminders};
use crate::spec::Action;
use crate::standing::Visibility;
use crate::text::{excerpt, some_of};

const TURNED_BACK: &str = "The call did not run. Follow this note; if the call is right as it is, make it again and it will go through.";
const REFUSED: &str = "The call was refused. Follow this note, and do not work around it; if it seems wrong here, tell the user.";
const NOBODY_TO_ASK: &str = "The call was refused: it needs the user's approval, and nobody is there to give it. Go on without it, and say so at the end.";

impl<'a> Responder<'a> {
    pub(super) fn before_call(&mut self, call: &ToolCall) {
        let mut firings = self.firings();
        let overridden = self.overridden(&firings);
        firings.retain_mut(|firing| self.still_applies(firing));
        firings.sort_by_key(|firing| std::cmp::Reverse(firing.action()));
        let strictest = firings.first().map(Firing::action);
        let question = self.unreadable_command();
        self.response.reply.decision = match strictest {
            Some(Action::Deny) => self.refuse(&firings, call, REFUSED),
            Some(Action::Ask) if !self.context.attended => {
                self.refuse(&firings, call, NOBODY_TO_ASK)
            }
            Some(Action::Ask) => self.ask(&firings, call),
            Some(Action::Remind) if self.context.can_record => {
                self.refuse(&firings, call, TURNED_BACK)
            }
            _ => {
                self.report_going_ahead(&overridden, call);
                firings.extend(self.notes_on_files_read());
                // The client passes on no advice about a skill's command.
                if self.analysis.purpose() != Purpose::SkillCommand {
                    self.tell(&firings);
                }
                match question {
                    Some(question) if self.context.attended => Decision::Ask(question),
                    Some(question) => Decision::Deny(question),
                    None if matches!(call.action, ToolAction::Own { .. }) => Decision::Approve,
                    None => Decision::None,
                }
            }
        };
    }

    pub(super) fn after_the_fact(&mut self) {
        let mut firings = self.firings();
        // Wont's own files also change when it is asked to, and a nudge can wait for the next edit.
        // A loss can be judged only by what the file held before.
        firings.retain(|firing| {
            firing.card.role.is_none()
                && ![Check::OwnSettings, Check::LosesWork]
                    .into_iter()
                    .any(|it| firing.card.has_check(it))
        });
        firings.retain_mut(|firing| self.still_applies(firing));
        let (broken, advice): (Vec<_>, Vec<_>) =
            firings.into_iter().partition(|firing| firing.action() >= Action::Ask);
        for firing in broken {
            let text = format!(
                "{} The last command changed {}, which breaks this. Undo or fix that, or tell the user.",
                firing.to_line(),
                firing.targets()
            );
            let once = Once::Session(format!("{} {}", firing.card.key(), firing.targets()));
            self.response
                .offer(self.analysis, Advice::to_agent(Priority::Required, text).once(once));
        }
        // A test that a script has weakened could not be reminded of, but counts all the same.
        let weakened = Vec::from_iter(
            advice.iter().filter(|it| it.reads_the_record() && it.card.forbids()).cloned(),
        );
        self.record(&weakened, |note, target| Fact::WentAhead { note, target });
        self.tell(&advice);
    }

    /// The rules that turned this call back, and that the agent now goes against for the first time.
    fn overridden(&self, firings: &[Firing<'a>]) -> Vec<Firing<'a>> {
        let mut firings =
            Vec::from_iter(firings.iter().filter(|firing| firing.card.forbids()).cloned());
        firings.retain_mut(|Firing { card, breaches }| {
            breaches.retain(|breach| self.reminder(card, breach) == Some(Reminder::Read));
            !breaches.is_empty()
        });
        firings
    }

    fn report_going_ahead(&mut self, overridden: &[Firing<'_>], call: &ToolCall) {
        let Some(first) = overridden.first() else { return };
        let link = if first.reads_the_record() { "." } else { ", against" };
        let notice = format!(
            "Wont: the agent went ahead with {}{link} {}",
            deed(first, call, self.analysis),
            named(overridden)
        );
        self.response.reply.notices.push(notice);
        self.record(overridden, |note, target| Fact::WentAhead { note, target });
    }

    fn reminder(&self, card: &Card, breach: &Breach) -> Option<Reminder> {
        (breach.action == Action::Remind)
            .then(|| self.agent_context().reminders.of(&card.key(), &breach.target))?
    }

    /// Notes a fact for each target of a reminder.
    fn record(&mut self, firings: &[Firing<'_>], fact: fn(String, u64) -> Fact) {
        for Firing { card, breaches } in firings {
            let reminded = breaches.iter().filter(|breach| breach.action == Action::Remind);
            let facts = reminded
                .map(|breach| fact(card.key().into_owned(), Reminders::digest(&breach.target)));
            self.response.facts.extend(facts);
        }
    }

    /// Drops what the user has said yes to, advice that the agent has read, and a call that it makes again after
    /// a reminder.
    fn still_applies(&self, firing: &mut Firing<'_>) -> bool {
        let key = firing.card.key();
        let asks_each_time = firing.card.rule.as_ref().is_some_and(|rule| rule.asks_each_time());
        firing.breaches.retain(|breach| match breach.action {
            Action::Deny => true,
            Action::Ask => {
                let session = self.analysis.world.session();
                asks_each_time
                    || !session.has_approved(&firing.card.id, &breach.target, &breach.stakes)
            }
            // News of a file is told once, and not at each prompt.
            Action::Remind if firing.card.has_check(Check::OtherSession) => {
                !self.agent_context().reminders.was_ever_read(&key, &breach.target)
            }
            // A gate speaks of the state of the work, which the agent knows once it has been told.
            Action::Remind
                if firing.card.forbids()
                    && firing.card.role.is_none()
                    && self.context.can_record =>
            {
                self.reminder(firing.card, breach) < Some(Reminder::Read)
            }
            Action::Remind | Action::Tell => !self.agent_context().has_read(&key),
        });
        !firing.breaches.is_empty()
    }

    fn refuse(&mut self, firings: &[Firing<'_>], call: &ToolCall, closing: &str) -> Decision {
        let (binding, advice) =
            firings.split_at(firings.partition_point(|firing| firing.action() > Action::Tell));
        for Firing { card, .. } in binding {
            let told = Advice::silent()
                .covering([Once::Rule(card.key().into_owned())])
                .covering(nudge_key(card));
            self.response.offer(self.analysis, told);
        }
        self.record(binding, |note, target| Fact::TurnedBack { note, target });
        let verb = if binding.iter().all(|it| it.action() == Action::Remind) {
            "stopped"
        } else {
            "refused"
        };
        let notice = binding.first().map(|first| {
            format!("Wont {verb} {}: {}", deed(first, call, self.analysis), named(binding))
        });
        self.response.reply.notices.extend(notice);
        // A nudge is about a call that runs.
        let advice: Vec<_> =
            advice.iter().filter(|firing| firing.card.role.is_none()).cloned().collect();
        self.tell(&advice);
        let mut lines = vec![lines_of(binding)];
        lines.append(&mut self.response.reply.context);
        lines.push(closing.to_owned());
        Decision::Deny(lines.join("\n"))
    }

    fn ask(&mut self, firings: &[Firing<'_>], call: &ToolCall) -> Decision {
        let (questions, advice) =
            firings.split_at(firings.partition_point(|firing| firing.action() == Action::Ask));
        for firing in questions {
            let asked = firing.breaches.iter().map(|breach| Fact::Asked {
                call: call.id.clone(),
                note: firing.card.id.clone(),
                target: breach.target.clone(),
                stakes: breach.stakes.clone(),
            });
            self.response.facts.extend(asked);
        }
        // On a yes the model never sees the reason, so advice goes as context too.
        self.tell(advice);
        Decision::Ask(lines_of(
            &firings[..firings.partition_point(|firing| firing.action() > Action::Tell)],
        ))
    }

    fn unreadable_command(&self) -> Option<String> {
        let error = self.analysis.obstacle()?;
        let is_muted = self.context.mutes.silence_all();
        (!is_muted).then(|| {
            format!("Wont cannot check this command, because {error}. Split it into simpler ones.")
        })
    }

    /// Advice on changing a file is best had when the file is read.
    fn notes_on_files_read(&self) -> Vec<Firing<'a>> {
        let analysis = self.analysis;
        if analysis.reads().is_empty() {
            return Vec::new();
        }
        let is_about_a_read = |card: &Card, trigger: &Trigger| match trigger {
            Trigger::Write(Touch::Any | Touch::Edit, paths) if !paths.is_everything() => {
                analysis.reads().iter().any(|place| names_file(paths, card.scope, place, analysis))
            }
            _ => false,
        };
        let is_due = |card: &&Card| {
            let is_on = card.runs_in(analysis.world.config().profile);
            let rule = card
                .rule
                .as_ref()
                .filter(|rule| is_on && card.is_active() && rule.is_told_on_reading());
            rule.is_some_and(|rule| {
                rule.triggers.iter().any(|trigger| is_about_a_read(card, trigger))
            }) && !self.is_muted(card, None)
                && analysis.world.standing(card).reach > Visibility::Never
                && !self
                    .response
                    .facts
                    .iter()
                    .any(|fact| matches!(fact, Fact::Fired { note, .. } if *note == card.id))
        };
        self.context
            .book
            .about(&|topics| topics.has(Topics::READ), analysis)
            .into_iter()
            .filter(is_due)
            .map(|card| Firing { card, breaches: Vec::new() })
            .collect()
    }
}

/// The part of a call that a rule fired on, for the user.
fn deed(firing: &Firing<'_>, call: &ToolCall, analysis: &EventAnalysis<'_>) -> String {
    let shown = |text: &str| {
        let mut text = redact(text).into_owned();
        analysis.world.session().secrets.hide(&mut text);
        excerpt(&text, 60)
    };
    let target = firing.breaches.first().map(|breach| shown(&breach.target)).unwrap_or_default();
    match &call.action {
        ToolAction::Run { command } if target.contains(' ') && command.contains(&target) => {
            format!("`{target}`")
        }
        ToolAction::Run { command } => format!("`{}`", shown(command)),
        ToolAction::Change { .. } => format!("a change to {target}"),
        ToolAction::Read { .. } => format!("a read of {target}"),
        ToolAction::Own { .. } | ToolAction::Other { .. } => excerpt(&call.tool, 60),
    }
}

/// The first rule in its own words, or in what the record shows, and the others by name.
fn named(firings: &[Firing<'_>]) -> String {
    let labels = Vec::from_iter(firings.iter().map(|firing| firing.card.label()));
    // These notes' texts are too general to tell the user what happened.
    let is_told_by_details = |it: &Firing<'_>| {
        it.reads_the_record()
            || [Check::LosesWork, Check::Secret, Check::SecretPublished]
                .into_iter()
                .any(|check| it.card.has_check(check))
    };
    let words = firings.first().map(|first| match is_told_by_details(first) {
        true => excerpt(&first.details(), 240),
        false => format!("\"{}\"", excerpt(&first.card.summary, 80)),
    });
    format!("{} {}", words.unwrap_or_default(), some_of(&labels, 3))
}
