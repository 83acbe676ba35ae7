//! How rules fared on history.

use std::fmt;

use jiff::tz::TimeZone;
use wont_core::replay::{Example, Trend};
use wont_core::text::{clip, count};
use wont_lib::replay::{ReplayReport, ReplayedRule};
use wont_lib::sessions::short_id;

use super::Render;

impl Render for ReplayReport {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sessions == 0 {
            return out.write_str("This project has no history yet. `wont ingest` reads past sessions, and new ones are kept as you work.");
        }
        if self.rules.is_empty() {
            return out.write_str(
                "There are no rules to replay. `wont audit` finds some in your instruction files.",
            );
        }
        let (sessions, calls) =
            (count(self.sessions, "session"), count(self.tool_calls, "tool call"));
        writeln!(out, "Tried on {sessions}, with {calls}.")?;
        let (zone, shown) =
            (TimeZone::system(), if self.rules.len() <= 3 { usize::MAX } else { 1 });
        for rule in &self.rules {
            writeln!(out, "\n[{}] {}\n  {}", rule.id, clip(&rule.text, 80), verdict(rule))?;
            for Example { date, session, call, .. } in rule.examples.iter().take(shown) {
                let day = zone.to_datetime(*date).date();
                writeln!(out, "    {day}  {}  {}", short_id(session), clip(call, 80))?;
            }
        }
        Ok(())
    }
}

fn verdict(rule: &ReplayedRule) -> String {
    let (checked, sessions) = (rule.chances - rule.unknown, count(rule.sessions, "session"));
    let mut sentences = Vec::new();
    if rule.broken > 0 {
        let trend = match rule.trend {
            Some(Trend::Rising) => ", and more often lately",
            Some(Trend::Falling) => ", and less often lately",
            Some(Trend::Steady) | None => "",
        };
        let verb = if rule.can_be_broken { "Broken" } else { "Applies" };
        let cases = count(checked, "case");
        sentences.push(format!("{verb} in {} of {cases}, in {sessions}{trend}.", rule.broken));
        if rule.stopped > 0 && rule.can_be_broken {
            sentences.push(format!("Of those, {} never ran.", rule.stopped));
        }
    } else if checked > 0 {
        let verb = if rule.can_be_broken { "Not broken" } else { "Does not apply" };
        sentences.push(format!("{verb} in the {} that could be checked.", count(checked, "case")));
    } else if rule.unknown == 0 {
        sentences.push("It never came up.".to_owned());
    }
    if rule.approved > 0 {
        sentences.push(format!("You approved {}.", count(rule.approved, "call")));
    }
    if rule.unknown > 0 {
        let cases = count(rule.unknown, if checked > 0 { "other case" } else { "case" });
        sentences.push(format!("Too little was recorded to check {cases}."));
    }
    sentences.join(" ")
}
