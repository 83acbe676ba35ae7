//! Health as `wont status` prints it: one row a sign, one column a session.

use std::fmt;

use wont_core::health::{Figures, Metric, median};
use wont_core::text::{count, some_of};
use wont_lib::health::HealthReport;

use super::Render;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// Stands where a sign does not apply to a session.
const NOTHING: char = '·';

impl Render for HealthReport {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sessions = &self.health.sessions;
        writeln!(out, "{:10} {}", "Health", headline(self))?;
        let width = sessions.len().max(self.tokens_added.len());
        let mut row = |name: &str, marks: String, words: String| {
            writeln!(out, "  {name:18} {marks:>width$}  {words}")
        };
        if let Some(last) = sessions.last().filter(|_| self.health.mood.is_some()) {
            let scores: Vec<_> = sessions.iter().map(|it| Some(it.score as usize)).collect();
            row("Score", sparkline(&scores, 100), format!("last {}", last.score))?;
            for sign in Metric::ALL {
                let (marks, words) = describe(sign, sessions);
                row(name(sign), marks, words)?;
            }
        }
        if !self.tokens_added.is_empty() {
            let (marks, words) =
                numbers(&self.tokens_added.iter().copied().map(Some).collect::<Vec<_>>());
            row("Tokens Wont added", marks, words)?;
        }
        self.trouble
            .iter()
            .try_for_each(|trouble| writeln!(out, "  Older sessions are left out: {trouble}"))
    }
}

fn name(sign: Metric) -> &'static str {
    match sign {
        Metric::EditsPerCommit => "Edits per commit",
        Metric::Tests => "Tests passed",
        Metric::Docs => "Docs kept up",
        Metric::Files => "Files touched",
        Metric::Corrections => "Corrections",
        Metric::RulesBroken => "Calls stopped",
        Metric::Reedited => "Files re-edited",
    }
}

fn describe(sign: Metric, sessions: &[Figures]) -> (String, String) {
    let values: Vec<Option<usize>> = sessions.iter().map(|session| session.value(sign)).collect();
    let (marks, words) = numbers(&values);
    match (sign, sessions.last()) {
        (Metric::Tests | Metric::Docs, _) if values.iter().any(Option::is_some) => {
            let mark = |value: &Option<usize>| {
                value.map_or(NOTHING, |yes| if yes > 0 { '✓' } else { '✗' })
            };
            let known = values.iter().flatten();
            (
                values.iter().map(mark).collect(),
                format!("{} of {}", known.clone().sum::<usize>(), known.count()),
            )
        }
        (Metric::Reedited, Some(last)) if !last.reedited.is_empty() => {
            (marks, format!("{words}: {}", some_of(&last.reedited, 2)))
        }
        _ => (marks, words),
    }
}

fn numbers(values: &[Option<usize>]) -> (String, String) {
    let known: Vec<usize> = values.iter().flatten().copied().collect();
    let Some((median, &top)) = median(&known).zip(known.iter().max()) else {
        return (sparkline(values, 0), "does not apply".into());
    };
    let last = values.last().copied().flatten().map(|last| format!(", last {last}"));
    (sparkline(values, top), format!("median {median}{}", last.unwrap_or_default()))
}

/// Only zero has the lowest bar.
fn sparkline(values: &[Option<usize>], top: usize) -> String {
    let bar = |value: usize| BARS[(value * (BARS.len() - 1)).div_ceil(top.max(value).max(1))];
    values.iter().map(|value| value.map_or(NOTHING, bar)).collect()
}

fn headline(report: &HealthReport) -> String {
    let (health, sessions) = (&report.health, report.health.sessions.len());
    let Some((mood, score)) = health.mood.zip(health.score) else {
        let needed = report.sessions_needed;
        return format!("too little data ({sessions} of {needed} finished sessions with changes)");
    };
    let trend = health.trend.map(|trend| format!(", {trend}")).unwrap_or_default();
    let concerns: Vec<&str> = health.concerns.iter().take(3).map(|sign| sign.complaint()).collect();
    let concerns = if concerns.is_empty() {
        String::new()
    } else {
        format!("\n{:10} points lost to: {}", "", concerns.join("; "))
    };
    format!("{mood}, {score} of 100 over {}{trend}{concerns}", count(sessions, "session"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_rise_from_zero_to_the_top() {
        assert_eq!(sparkline(&[Some(0), Some(1), None, Some(50), Some(100)], 100), "▁▂·▅█");
        assert_eq!(numbers(&[Some(0), Some(0)]), ("▁▁".into(), "median 0, last 0".into()));
    }
}
