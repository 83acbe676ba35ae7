//! Which checkouts make up a project.

use std::fmt;

use wont_lib::projects::Overview;

use super::Render;

impl Render for Overview {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} shares its notes and history among:", self.name)?;
        for checkout in &self.members.checkouts {
            let origin = checkout.origin.as_deref().unwrap_or("no origin");
            writeln!(out, "  {} ({origin})", checkout.path.display())?;
        }
        for origin in &self.members.other_origins {
            writeln!(out, "  clones of {origin}")?;
        }
        self.doubt.iter().try_for_each(|doubt| writeln!(out, "{doubt}"))
    }
}
