//! A note's confidence, and what upkeep changed.

use std::fmt;

use wont_core::learning::confidence::{Confidence, EvidenceKind, Step};
use wont_core::learning::date_of;
use wont_core::standing::Visibility;
use wont_core::text::{count, some_of};
use wont_lib::learning::Account;
use wont_lib::maintain::UpkeepReport;
use wont_lib::sessions::short_id;

use super::Render;

const STEPS_SHOWN: usize = 12;

impl Render for Account {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Confidence { value, steps, .. }) = &self.confidence {
            let reach = match self.reach {
                Visibility::Never => ": not shown to the agent",
                Visibility::OnTrigger => ": shown only when its rule triggers",
                Visibility::WhenRelevant => "",
                Visibility::Always => ": a key lesson, shown at the start of every session",
            };
            writeln!(out, "Confidence {value} out of 1{reach}")?;
            let skipped = steps.len().saturating_sub(STEPS_SHOWN);
            if skipped > 0 {
                writeln!(out, "  {} (--json has all)", count(skipped, "earlier step"))?;
            }
            if steps.len() > 1 {
                steps[skipped..]
                    .iter()
                    .try_for_each(|step| writeln!(out, "  {}", describe(step)))?;
            }
        }
        if self.record.told + self.record.asked > 0 {
            writeln!(out, "So far: {}", self.record)?;
        }
        if self.escalated {
            writeln!(
                out,
                "The agent kept breaking it, so Wont now stops such a call once, as with `remind`. Set `action: tell` to end that."
            )?;
        }
        Ok(())
    }
}

fn describe(Step { at, sign, source, to }: &Step) -> String {
    let cause = match sign {
        EvidenceKind::Began => "began",
        EvidenceKind::Occurred => "occurred again",
        EvidenceKind::Approved => "you approved it",
        EvidenceKind::FoundElsewhere => "found in another project",
        EvidenceKind::Contradicted => "contradicted",
        EvidenceKind::Failed => "the agent saw it and did otherwise",
        EvidenceKind::Unused => "unused",
    };
    let is_session =
        source.len() == 36 && source.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    let source = match &**source {
        "" => String::new(),
        _ if is_session => format!(" (session {})", short_id(source)),
        _ => format!(" ({source})"),
    };
    format!("{}  {to}  {cause}{source}", date_of(*at))
}

impl Render for UpkeepReport {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.changes.is_empty() {
            writeln!(out, "No note needed changing.")?;
        }
        for (project, acts) in &self.changes {
            acts.iter().try_for_each(|(act, ids)| {
                writeln!(out, "{project}: {act} {}.", some_of(ids, 5))
            })?;
        }
        match self.waiting {
            0 => Ok(()),
            waiting => write!(out, "`wont review` has {} for you.", count(waiting, "item")),
        }
    }
}
