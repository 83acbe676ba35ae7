//! Tries each proposal on the tree, the log and history. What a project breaks everywhere was misread.

mod log;
mod tree;

use wont_core::note::Scope;
use wont_core::spec::Action;

use super::found::{Doubt, Found};
use super::sources::Sources;
use crate::app::App;

/// Fewer cases than this prove nothing.
const FEWEST_CASES: usize = 5;

impl Found {
    /// A rule that the user has adopted is theirs, whatever speaks against it.
    fn cast_doubt(&mut self, reason: String, is_misreading: bool) {
        if !self.adopted && !self.is_misread() {
            self.doubt = Some(Doubt { reason, is_misreading });
            if self.action == Action::Deny {
                (self.action, self.spec.action) = (Action::Remind, Action::Remind);
            }
        }
    }
}

pub fn by_project(app: &App, sources: &Sources, rules: &mut [Found]) {
    let compiled = Vec::from_iter(rules.iter().map(|found| {
        let rule = found.card().rule.filter(|_| !found.adopted)?;
        // What the user wants everywhere, somebody else's project need not follow.
        (found.scope != Scope::Global).then_some(*rule)
    }));
    tree::by_files(app, sources, &compiled, rules);
    log::by_messages(app, &compiled, rules);
    log::by_changed_files(app, &compiled, rules);
}

pub fn by_history(found: &mut Found, tool_calls: usize) {
    let (broken, decided) = (found.record.broken, found.record.chances - found.record.unknown);
    if tool_calls >= 200 && broken * 5 > tool_calls {
        found.cast_doubt(format!("it would have stopped {broken} of {tool_calls} calls"), true);
    } else if !found.spec.needs.is_empty() && decided >= 20 && broken * 20 >= decided * 19 {
        // Nobody leaves an instruction standing that is never followed, so it is met in some other way.
        found.cast_doubt(
            format!("it was broken {broken} of the {decided} times that it applied"),
            true,
        );
    } else if found.record.sessions >= 10 && found.action == Action::Deny {
        let sessions = found.record.sessions;
        found.cast_doubt(format!("it would have stopped {sessions} past sessions"), false);
    }
}
