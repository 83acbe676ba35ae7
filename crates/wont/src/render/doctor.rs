//! What `wont doctor` found.

use std::fmt;

use wont_core::text::{ago, count};
use wont_lib::doctor::DoctorReport;
use wont_lib::finding::{Diagnosis, State};

use super::Render;
use crate::clock;

impl Render for DoctorReport {
    fn render(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "Wont {}\n", self.version)?;
        for Diagnosis { part, state, finding, fix } in &self.checks {
            let state = match state {
                State::Ok => "ok",
                State::Fixed => "fixed",
                State::Note => "note",
                State::Fault => "FAULT",
            };
            writeln!(out, "{state:6} {part:9} {finding}")?;
            fix.iter().try_for_each(|fix| writeln!(out, "{:16} → {fix}", ""))?;
        }
        writeln!(out, "\n{:20} Last ran", "Hook")?;
        for (event, last) in &self.hooks {
            let when = last.map_or("never".to_owned(), |then| ago(then, clock::now()));
            writeln!(out, "{event:20} {when}")?;
        }
        if !self.errors.is_empty() {
            writeln!(out, "\nLast errors, from {}", self.log.display())?;
            self.errors.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        match self.faults() {
            0 => write!(out, "\nNo faults."),
            faults => write!(out, "\n{}.", count(faults, "fault")),
        }
    }
}
