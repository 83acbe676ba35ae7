//! Whether a rule's firing means that the agent did wrong. A rule may also just bring advice along, and going on
//! after that is no disobedience.

use super::{Kind, Note};
use crate::restrictions::keeps_hands_off;
use crate::rule::{Check, Condition, Rule, Touch, Trigger};
use crate::spec::Action;

pub(super) fn forbids(rule: &Rule, note: &Note) -> bool {
    // Two sessions may both have cause to change a file.
    if rule.check == Some(Check::OtherSession) {
        return false;
    }
    let reads_text = rule.reads_text();
    let has_breaks = !note.spec.breaks.is_empty();
    let tells_right_from_wrong =
        reads_text || rule.check.is_some() || !rule.needs.is_empty() || has_breaks;
    let is_an_order =
        matches!(note.kind, Kind::Rule | Kind::Correction | Kind::Preference | Kind::Convention);
    let is_a_hint = note.kind == Kind::Lesson && rule.action == Action::Tell && !has_breaks;
    let protects = || {
        rule.conditions.iter().any(|it| matches!(it, Condition::Committed))
            || keeps_hands_off(&note.summary)
    };
    rule.triggers.iter().any(|trigger| match trigger {
        // Its pattern, over all of a call's input, says when it is relevant and not what is wrong.
        Trigger::Tool(_) if is_a_hint => false,
        Trigger::Run(_)
        | Trigger::Line(_)
        | Trigger::Tool(_)
        | Trigger::CommitOf(_)
        | Trigger::Write(Touch::Create | Touch::Delete, _) => tells_right_from_wrong || is_an_order,
        Trigger::Commit => {
            tells_right_from_wrong || (is_an_order && (!rule.conditions.is_empty() || protects()))
        }
        Trigger::Write(..) | Trigger::Read(_) => {
            tells_right_from_wrong || (is_an_order && protects())
        }
        Trigger::Stop => (reads_text && is_an_order) || rule.check == Some(Check::FalseClaim),
        Trigger::Fail(_) | Trigger::Prompt | Trigger::Start => false,
    })
}
