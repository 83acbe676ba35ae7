//! What bare `wont` says.

use std::fmt;

use wont_core::text::{ago, count};
use wont_lib::overview::Overview;
use wont_lib::status::inventory;

use super::Render;
use crate::clock;

const MOST_STEPS: usize = 3;

impl Render for Overview {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (status, agents) = (&self.status, self.agents.join(", "));
        match self.faults.first() {
            _ if agents.is_empty() => writeln!(out, "Wont is not connected to any agent yet.")?,
            Some(fault) => {
                writeln!(out, "Wont is installed, but does not run: {}.", fault.finding)?
            }
            None => writeln!(out, "Wont is connected to {agents}.")?,
        }
        let notes = inventory(status.notes.values().sum(), status.rules, status.open_tasks);
        write!(out, "{} has {notes}.", status.root.display())?;
        if let Some(at) = status.last_active {
            write!(out, " An agent last worked here {}.", ago(at, clock::now()))?;
        }
        if !status.muted.is_empty() {
            write!(out, "\nMuted: {}.", status.muted.join("; "))?;
        }
        if !self.switched_off.is_empty() {
            write!(out, "\nSwitched off: [{}].", self.switched_off.join("], ["))?;
        }
        writeln!(out, "\n\nNext:")?;
        for (command, purpose) in next_steps(self).iter().take(MOST_STEPS) {
            writeln!(out, "  {command:13}  {purpose}")?;
        }
        write!(out, "  {:13}  see all commands", "wont help")
    }
}

/// The most pressing first.
fn next_steps(overview: &Overview) -> Vec<(&'static str, String)> {
    let (status, mut steps) = (&overview.status, Vec::new());
    if overview.agents.is_empty() {
        steps.push(("wont install", "connect it to your coding agents".to_owned()));
    }
    if overview.broken_notes > 0 {
        let notes = count(overview.broken_notes, "note");
        steps.push(("wont doctor", format!("see how to fix {notes} that cannot be read")));
    } else if !overview.faults.is_empty() {
        steps.push(("wont doctor", "see how to fix it".to_owned()));
    }
    if status.waiting > 0 {
        steps.push(("wont review", format!("answer {}", count(status.waiting, "question"))));
    }
    if overview.agents.is_empty() {
        steps.push(("wont demo", "see what it does, without installing".to_owned()));
    }
    if status.rules == 0 {
        steps.push(("wont audit", "turn your own instructions into rules that hold".to_owned()));
    }
    if status.session.is_some() {
        steps.push(("wont status", "see what the latest session changed and checked".to_owned()));
        steps.push(("wont report", "see what Wont has done for you".to_owned()));
    }
    steps
}
