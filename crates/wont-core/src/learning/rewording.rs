//! A correction that comes again in other words, and how its rule takes it in.

use std::collections::BTreeSet;

use crate::judge::Examples;
use crate::note::similar::Gist;
use crate::note::{Note, NoteText};
use crate::rule::{Rule, Trigger};
use crate::spec::RuleSpec;

/// The keys that say what a rule catches.
pub const REACH_KEYS: [&str; 7] = ["when", "match", "unless", "near", "if", "needs", "check"];

/// How a new rule stands to an old note that is the same correction.
#[derive(Clone, Copy, PartialEq)]
pub enum Rewording {
    /// The old note has no rule yet.
    GivesItARule,
    /// The rules differ in their triggers at most.
    SameTests { has_other_words: bool },
    /// The new rule says more exactly, or more widely, what the old one was shown to mean.
    Restates,
}

/// Whether two texts by themselves say the same: two thirds of the shorter's telling words are in the other.
pub fn are_alike(one: &str, other: &str) -> bool {
    let (shared, of) = overlap(one, other, "");
    shared > 0 && shared * 3 >= of * 2
}

/// How many telling words two texts share, of how many in the shorter, apart from those in `plain`.
fn overlap(one: &str, other: &str, plain: &str) -> (usize, usize) {
    let words = |text: &str| BTreeSet::from_iter(Gist::of(text).words().iter().cloned());
    let plain = words(&format!("not use run instead or to {plain}"));
    let [one, other] = [one, other].map(|text| &words(text) - &plain);
    (one.intersection(&other).count(), one.len().min(other.len()))
}

impl Rewording {
    /// `None` for another correction.
    pub fn of(old: &Note, new: &Note, examples: &Examples<'_>) -> Option<Self> {
        let rule = new.rule.as_deref().filter(|rule| rule.forbids && old.until == new.until)?;
        let Some(old_rule) = old.rule.as_deref() else {
            return are_alike(&old.summary, &new.summary).then_some(Self::GivesItARule);
        };
        let (was, is) = (&old.spec, &new.spec);
        if (&was.conditions, &was.needs, &was.check) != (&is.conditions, &is.needs, &is.check) {
            return None;
        }
        // Any two rules on one command share its name.
        let (shared, of) =
            overlap(&old.summary, &new.summary, &[&was.when[..], &is.when].concat().join(" "));
        let shares_half = shared > 0 && shared * 2 >= of;
        let covers = |rule: &Rule, other: &RuleSpec| {
            !other.breaks.is_empty()
                && other.breaks.iter().all(|example| examples.catches(rule, example))
        };
        if (&was.pattern, &was.unless, was.near) == (&is.pattern, &is.unless, is.near) {
            let bans_the_same =
                names_one_act(rule) && is.when.iter().any(|trigger| was.when.contains(trigger));
            let overlaps = || meet(old_rule, rule) || covers(rule, was) || covers(old_rule, is);
            return (bans_the_same || (shares_half && overlaps()))
                .then_some(Self::SameTests { has_other_words: !shares_half });
        }
        // Two rules with `unless` both fire on a call that has neither exception, so what they spare must agree too.
        let spares_the_same = || {
            let excused = |note: &Note, rule: &Rule| {
                Vec::from_iter(
                    note.spec.keeps.iter().filter(|it| examples.excuses(rule, it)).cloned(),
                )
            };
            let all = [excused(old, old_rule), excused(new, rule)].concat();
            !all.is_empty()
                && all.iter().any(|it| examples.excuses(rule, it) && examples.excuses(old_rule, it))
        };
        let is_retry = old.summary == new.summary && was.when == is.when;
        let is_proven = covers(rule, was)
            || (was.breaks.is_empty() && was.when == is.when && covers(old_rule, is));
        let restates =
            shares_half && is_proven && (was.unless == is.unless || is_retry || spares_the_same());
        restates.then_some(Self::Restates)
    }

    /// The request as a change to the old note. No call that the old rule was shown to catch goes free by it.
    pub fn as_change(self, old: &Note, new: &Note, request: &NoteText) -> NoteText {
        let mut change = request.clone();
        match self {
            Self::GivesItARule => return change,
            Self::SameTests { has_other_words } => {
                change.set_list("when", &joined(&old.spec.when, &new.spec.when));
                if has_other_words && adds_words(new, old) && adds_words(old, new) {
                    // It may be another reason for the same ban.
                    change.set_body(&format!("{} {}", new.summary, old.body));
                } else if !adds_words(new, old) {
                    change.set_body(&old.body);
                }
            }
            Self::Restates => drop_other_keys(&mut change),
        }
        change.set_list("breaks", &joined(&old.spec.breaks, &new.spec.breaks));
        // Near misses of the old rule need not be ones of a wider one.
        if !request.has("keeps")
            && (self == Self::Restates
                || new.spec.when.iter().any(|it| !old.spec.when.contains(it)))
        {
            change.set_yaml("keeps", "");
        }
        change
    }
}

fn adds_words(one: &Note, other: &Note) -> bool {
    let [one, other] = [one, other].map(|note| Gist::of(&note.summary));
    one.words().iter().any(|word| word != "not" && !other.words().contains(word))
}

/// Has a change take out the keys of the old rule that it does not give.
pub fn drop_other_keys(change: &mut NoteText) {
    let left_out = Vec::from_iter(REACH_KEYS.iter().filter(|key| !change.has(key)));
    left_out.into_iter().for_each(|key| change.set_yaml(key, ""));
}

pub fn joined(old: &[String], new: &[String]) -> Vec<String> {
    old.iter().chain(new.iter().filter(|item| !old.contains(item))).cloned().collect()
}

/// Two corrections on all commits, or on all changes to a folder, need have nothing to do with each other.
fn names_one_act(rule: &Rule) -> bool {
    rule.reads_text()
        || !rule.needs.is_empty()
        || rule.triggers.iter().all(|it| matches!(it, Trigger::Run(_) | Trigger::Tool(_)))
}

/// Whether a trigger of one catches all that a trigger of the other does.
pub fn meet(one: &Rule, other: &Rule) -> bool {
    let nest = |pair: (&Trigger, &Trigger)| match pair {
        (Trigger::Run(a), Trigger::Run(b)) => a.covers(b) || b.covers(a),
        (Trigger::Write(a, ours), Trigger::Write(b, theirs)) => {
            a == b && ours.to_string() == theirs.to_string()
        }
        _ => false,
    };
    one.triggers.iter().any(|a| other.triggers.iter().any(|b| nest((a, b))))
}
