//! Puts the library's results into words, for the terminal and for the agent's tools.

pub mod audit;
mod backup;
mod check;
mod digest;
mod doctor;
mod health;
mod import;
mod init;
mod journal;
mod learning;
mod map;
mod notes;
mod overview;
mod projects;
pub mod recall;
mod replay;
pub mod report;
mod rescue;
mod review;
mod run;
pub mod status;
mod why;

use std::fmt;

/// As `Display`, which this crate cannot give to another's types.
pub trait Render {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result;

    fn text(&self) -> String {
        fmt::from_fn(|out| self.render(out)).to_string()
    }
}

impl Render for serde_json::Value {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")
    }
}
