//! Keeps notes tied to the code: decisions come up when they matter, stale notes say so, and an edit
//! names what it may have broken.

mod baseline;
pub mod cascade;
pub mod decisions;
pub mod lint;
mod listing;
mod saving;
pub mod survey;
mod tree;
mod worktree;

pub use self::saving::{confirm_if_restated, tie_to_project};
pub use self::worktree::all_files;
