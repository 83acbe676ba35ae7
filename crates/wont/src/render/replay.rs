//! How rules fared on history.

use std::fmt;

use jiff::tz::TimeZone;
use wont_core::replay::Example;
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
        writeln!(
            out,
            "{}, {}\n",
            count(self.sessions, "session"),
            count(self.tool_calls, "tool call")
        )?;
        writeln!(out, "broken  chances  unknown  sessions  trend    rule")?;
        let (zone, shown) =
            (TimeZone::system(), if self.rules.len() <= 3 { usize::MAX } else { 1 });
        for ReplayedRule {
            id, text, chances, broken, unknown, sessions, trend, examples, ..
        } in &self.rules
        {
            let trend = trend.map(|trend| trend.to_string()).unwrap_or_default();
            writeln!(
                out,
                "{broken:6}  {chances:7}  {unknown:7}  {sessions:8}  {trend:7}  [{id}] {}",
                clip(text, 60)
            )?;
            for Example { date, session, call, .. } in examples.iter().take(shown) {
                writeln!(
                    out,
                    "{:8}{}  {}  {}",
                    "",
                    zone.to_datetime(*date).date(),
                    short_id(session),
                    clip(call, 80)
                )?;
            }
        }
        Ok(())
    }
}
