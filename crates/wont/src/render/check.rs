//! What the rules say to a call or to a branch.

use std::fmt;

use wont_core::text::count;
use wont_lib::check::{Explanation, Reason};
use wont_lib::diff::{DiffReport, Objection};

use super::Render;

const MOST_DETAILS: usize = 20;

impl Render for Explanation {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match (self.muted.is_empty(), self.undecided.is_empty()) {
            _ if !self.notes.is_empty() || self.unreadable.is_some() => "",
            (false, _) => ": but only because of a mute.",
            (true, false) => ": it breaks no rule that can be checked beforehand.",
            (true, true) => ": it breaks no rule.",
        };
        writeln!(out, "{}{reason}", self.verdict)?;
        if let Some(cause) = &self.unreadable {
            writeln!(out, "  The command cannot be checked, because {cause}.")?;
        }
        for Reason { id, scope, project, action, text, details, .. } in &self.notes {
            let project = project.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
            writeln!(out, "  [{id}] ({scope}{project}, {action}) {text}")?;
            for detail in details.iter().take(MOST_DETAILS) {
                writeln!(out, "      {detail}")?;
            }
            if details.len() > MOST_DETAILS {
                writeln!(out, "      And {} more.", details.len() - MOST_DETAILS)?;
            }
        }
        for (ids, why) in
            [(&self.muted, "Muted"), (&self.undecided, "Depends on what happens in the session")]
        {
            if !ids.is_empty() {
                writeln!(out, "  {why}: {}", ids.join(", "))?;
            }
        }
        Ok(())
    }
}

impl Render for DiffReport {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Objection { path, id, action, text, detail } in &self.findings {
            writeln!(out, "{path}: [{id}] ({action}) {text}")?;
            if !detail.is_empty() {
                writeln!(out, "    {detail}")?;
            }
        }
        self.unchecked.iter().try_for_each(|path| {
            writeln!(out, "{path}: not checked, because it is unreadable or over 32 MiB")
        })?;
        let (verdict, findings) = (if self.passes { "pass" } else { "fail" }, self.findings.len());
        write!(
            out,
            "{verdict}: {} in {}.",
            count(findings, "finding"),
            count(self.files, "changed file")
        )
    }
}
