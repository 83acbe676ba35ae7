//! What a rule's record calls for: more force, less, or silence.

use super::record::Conduct;
use crate::config::{Score, Thresholds};
use crate::note::{Card, Kind, Scope};
use crate::spec::Action;

/// A rule with the sessions that it has a record in, oldest first.
pub struct Case<'a> {
    pub card: &'a Card,
    pub sessions: &'a [Conduct],
    pub thresholds: &'a Thresholds,
}

impl Case<'_> {
    /// A `tell` arrives after the call has run, so each session that it fires in is one that broke it.
    pub fn keeps_being_broken(&self) -> bool {
        self.card.forbids()
            && self.action() == Some(Action::Tell)
            && self.fired().count() >= self.thresholds.habit_sessions
    }

    /// In how many of its recent sessions a `remind` was read and ignored, if that is a habit.
    pub fn ignored_in(&self) -> Option<usize> {
        let reminded = |conduct: &Conduct| conduct.action == Action::Remind;
        self.habit(self.thresholds.habit_sessions, reminded, |conduct| conduct.repeated > 0)
            .filter(|_| self.card.forbids() && self.action() <= Some(Action::Remind))
    }

    /// In how many of its recent sessions the user overrode it, if that is a habit.
    pub fn overridden_in(&self) -> Option<usize> {
        let action = self.action().filter(|action| *action > Action::Tell)?;
        let as_it_is = |conduct: &Conduct| conduct.action == action || conduct.fired == 0;
        let always_overridden = |conduct: &Conduct| conduct.overridden >= conduct.asked.max(1);
        self.habit(self.thresholds.habit_sessions, as_it_is, always_overridden)
    }

    /// Whether a learned rule keeps interrupting to no effect, or fires on a good part of all calls.
    /// What the user said is never noise.
    pub fn is_noisy(&self) -> bool {
        let thresholds = self.thresholds;
        let is_brushed_aside = |conduct: &Conduct| {
            conduct.overridden > 0
                || (self.card.forbids() && conduct.repeated > 0 && conduct.harmless > 0)
        };
        let recent = || self.fired().rev().take(thresholds.recent_sessions);
        let (fired, calls) =
            recent().fold((0, 0), |(fired, calls), it| (fired + it.fired, calls + it.calls));
        let is_broad =
            recent().count() >= thresholds.habit_sessions && thresholds.is_broad(fired, calls);
        self.card.is_learned()
            && !matches!(self.card.kind, Kind::Correction | Kind::Preference)
            && (is_broad
                || self.habit(thresholds.noisy_sessions, |_| true, is_brushed_aside).is_some())
    }

    /// The built-in guards and nudges are as strict as they are meant to be.
    fn action(&self) -> Option<Action> {
        let is_ours = self.card.scope == Scope::Builtin || self.card.role.is_some();
        self.card.rule.as_ref().filter(|_| !is_ours).map(|rule| rule.action)
    }

    fn fired(&self) -> impl DoubleEndedIterator<Item = &Conduct> {
        self.sessions.iter().filter(|conduct| conduct.fired + conduct.overridden > 0)
    }

    fn habit(
        &self,
        fewest: usize,
        counts: impl Fn(&Conduct) -> bool,
        shows: impl Fn(&Conduct) -> bool,
    ) -> Option<usize> {
        self.action()?;
        let recent =
            self.fired().rev().filter(|it| counts(it)).take(self.thresholds.recent_sessions);
        let (showing, all) =
            recent.fold((0, 0), |(showing, all), it| (showing + usize::from(shows(it)), all + 1));
        (showing >= fewest && Score::share(showing, all) >= self.thresholds.habit_share)
            .then_some(showing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learning::card;

    fn judged<T>(front: &str, sessions: &[Conduct], ask: impl Fn(&Case<'_>) -> T) -> T {
        let text = format!("---\n{front}\n---\nText.");
        let card = card("a", &text);
        ask(&Case { card: &card, sessions, thresholds: &Thresholds::default() })
    }

    fn sessions(number: usize, action: Action, repeated: usize) -> Vec<Conduct> {
        let fired = 1 + repeated;
        vec![
            Conduct { action, calls: 30, fired, repeated, harmless: repeated, ..Conduct::default() };
            number
        ]
    }

    #[test]
    fn only_a_tell_that_forbids_something_can_be_broken() {
        let broken = |front, number| {
            judged(front, &sessions(number, Action::Tell, 0), |it| it.keeps_being_broken())
        };
        assert!(broken("when: run npm", 3) && !broken("when: run npm", 2));
        assert!(broken("when: write *.ts\nmatch: console", 3));
        assert!(!broken("when: write src/db/**", 9));
        assert!(!broken("when: tool *\nmatch: cabin\nkind: lesson", 9));
        assert!(!broken("when: run psql\nkind: fact", 9));
        assert!(!broken("when: fail\nmatch: EADDRINUSE", 9));
    }

    #[test]
    fn a_reminder_that_mostly_works_is_left_alone() {
        let ignored = |obeyed| {
            let record =
                [sessions(3, Action::Remind, 1), sessions(obeyed, Action::Remind, 0)].concat();
            judged("when: run npm\naction: remind", &record, |it| it.ignored_in())
        };
        assert_eq!([0, 2, 3].map(ignored), [Some(3), Some(3), None]);
    }

    #[test]
    fn a_question_that_is_sometimes_answered_no_is_worth_asking() {
        let overridden = |asked| {
            let conduct = Conduct {
                action: Action::Ask,
                fired: 2,
                asked,
                overridden: 1,
                ..Conduct::default()
            };
            judged("when: run make\naction: ask", &vec![conduct; 3], |it| it.overridden_in())
        };
        assert_eq!([1, 2].map(overridden), [Some(3), None]);
    }

    #[test]
    fn only_what_was_learned_can_be_noise() {
        let noisy = |front, record: &[Conduct]| judged(front, record, |it| it.is_noisy());
        let (brushed_aside, broad) = (sessions(6, Action::Remind, 1), sessions(7, Action::Tell, 9));
        assert!(noisy("when: run ls\nby: agent", &brushed_aside));
        assert!(!noisy("when: run ls\nby: agent", &brushed_aside[1..]));
        assert!(noisy("when: write **\nby: agent", &broad));
        assert!(!noisy("when: run ls", &brushed_aside));
        assert!(!noisy("when: run ls\nby: agent\nkind: correction", &brushed_aside));
    }
}
