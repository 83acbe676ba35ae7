//! Keeps notes tied to the code: decisions come up when they matter, stale notes say so, and an edit
//! names what it may have broken.

mod baseline;
mod branches;
pub mod cascade;
pub mod decisions;
pub mod history;
pub mod lint;
mod listing;
mod saving;
pub mod survey;
mod tree;
mod worktree;

use std::path::PathBuf;

pub use self::branches::MAIN_BRANCHES;
pub use self::saving::{confirm_if_restated, tie_to_project};
pub use self::worktree::all_files;
use crate::app::App;

/// Where this project's small records are kept. They hold digests, and none of a note's text.
pub fn records(app: &App) -> PathBuf {
    app.folders.ledgers().join(&app.project.id).join("knowledge")
}
