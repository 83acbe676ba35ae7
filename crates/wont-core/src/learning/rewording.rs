//! A correction that comes again in other words, and how its rule takes it in.

use std::collections::BTreeSet;

use crate::judge::Examples;
use crate::note::similar::Gist;
use crate::note::{Note, NoteText};
use crate::rule::{Rule, Trigger};
use crate::spec::RuleSpec;

/// The keys that say what a rule catches.
pub const REACH_KEYS: [&str; 7] = ["when", "match", "unless", "near", "if", "needs", "check"];

/// Whether two texts share at least half the telling words of the shorter, apart from those in `plain`.
pub fn are_alike(one: &str, other: &str, plain: &str) -> bool {
    let words = |text: &str| BTreeSet::from_iter(Gist::of(text).words().iter().cloned());
    let plain = words(&format!("not use run instead or to {plain}"));
    let [one, other] = [one, other].map(|text| &words(text) - &plain);
    let shared = one.intersection(&other).count();
    shared > 0 && shared * 2 >= one.len().min(other.len())
}

/// The request as a change to the old note, if it is the same correction. No call that the old rule was shown to
/// catch goes free by it.
pub fn as_change_of(
    old: &Note,
    new: &Note,
    text: &NoteText,
    examples: &Examples<'_>,
) -> Option<NoteText> {
    let rule = new.rule.as_deref().filter(|rule| rule.forbids)?;
    let is_alike = are_alike(
        &old.summary,
        &new.summary,
        &[&old.spec.when[..], &new.spec.when].concat().join(" "),
    );
    let mut change = text.clone();
    let Some(old_rule) = old.rule.as_deref() else { return is_alike.then_some(change) };
    let covers = |rule: &Rule, other: &RuleSpec| {
        !other.breaks.is_empty()
            && other.breaks.iter().all(|example| examples.catches(rule, example))
    };
    let tests = |spec: &RuleSpec| {
        (
            spec.pattern.clone(),
            spec.unless.clone(),
            spec.near,
            spec.conditions.clone(),
            spec.needs.clone(),
            spec.check.clone(),
        )
    };
    let has_same_tests = tests(&old.spec) == tests(&new.spec);
    let [old_when, new_when] = [old, new].map(|note| BTreeSet::from_iter(&note.spec.when));
    if has_same_tests && old_when == new_when && (is_alike || names_one_act(rule)) {
        if !is_alike {
            // It may be another reason for the same ban.
            change.set_body(&format!("{} {}", new.summary, old.body));
        }
    } else if !is_alike {
        return None;
    } else if has_same_tests
        && (meet(old_rule, rule) || covers(rule, &old.spec) || covers(old_rule, &new.spec))
    {
        let added = new.spec.when.iter().filter(|trigger| !old_when.contains(trigger));
        change.set_list("when", &Vec::from_iter(old.spec.when.iter().chain(added).cloned()));
    } else if covers(rule, &old.spec)
        || (old.spec.breaks.is_empty()
            && old_when.is_subset(&new_when)
            && old_rule.pattern.is_some() == rule.pattern.is_some()
            && covers(old_rule, &new.spec))
    {
        REACH_KEYS.iter().filter(|key| !text.has(key)).for_each(|key| change.set_yaml(key, ""));
    } else {
        return None;
    }
    let added = new.spec.breaks.iter().filter(|example| !old.spec.breaks.contains(example));
    change.set_list("breaks", &Vec::from_iter(old.spec.breaks.iter().chain(added).cloned()));
    Some(change)
}

/// Two corrections on all commits, or on all changes to a folder, need have nothing to do with each other.
fn names_one_act(rule: &Rule) -> bool {
    rule.pattern.is_some()
        || rule.unless.is_some()
        || !rule.needs.is_empty()
        || rule.triggers.iter().all(|trigger| matches!(trigger, Trigger::Run(_) | Trigger::Tool(_)))
}

/// Whether a trigger of one catches all that a trigger of the other does.
fn meet(one: &Rule, other: &Rule) -> bool {
    let nest = |pair: (&Trigger, &Trigger)| match pair {
        (Trigger::Run(a), Trigger::Run(b)) => a.covers(b) || b.covers(a),
        (Trigger::Write(a, ours), Trigger::Write(b, theirs)) => {
            a == b && ours.to_string() == theirs.to_string()
        }
        _ => false,
    };
    one.triggers.iter().any(|a| other.triggers.iter().any(|b| nest((a, b))))
}
