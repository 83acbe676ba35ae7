//! The safety net: copies of the work that git has no copy of, and the notice when a call destroys some.
//!
//! A scan records how each unsaved file stands. Before a call, a hook notes when it begins and what it is seen to do.
//! After it, the changes that fall within its time are put down to it, whichever scan has found them.

pub mod before;
mod blame;
mod candidates;
pub mod disk;
mod harm;
pub mod notice;
pub mod scan;
pub mod upkeep;
mod words;

use std::path::Path;

use wont_core::event::{Event, ToolCall};
use wont_store::copies::Copies;
use wont_store::files;

use crate::app::App;

impl App {
    pub fn copies(&self) -> Copies {
        Copies::new(&self.folders, &self.project.id)
    }

    /// Settings that cannot be read may switch copies off, or exclude the folder.
    pub fn keeps_copies_of(&self, path: &Path) -> bool {
        !self.config.keeps_no_copies
            && !self.has_broken_config
            && !self.folders.holds(path)
            // Notes have their own archive, from which a purge can take them.
            && !path.strip_prefix(self.folders.runs()).unwrap_or(path).iter().any(|name| name == ".wont")
            && !self.excludes_folder(path)
    }
}

/// The sessions in a worktree share one ledger, and some clients number each session's calls from one.
fn id_of(event: &Event, call: &ToolCall) -> String {
    files::digest(format!("{} {}", event.session, call.id))
}
