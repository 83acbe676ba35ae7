//! A typed git repository. This is the only crate that starts git, and every call has a time limit.
//!
//! In a user's repository git runs none of the programs that the repository's config names.

mod blame;
mod blobs;
mod branches;
mod command;
mod log;
mod process;
mod programs;
mod status;
mod worktree;

pub use self::blame::{LineOrigin, blame};
pub use self::blobs::Blobs;
pub use self::branches::{Fate, fates, has_main_line_moved, is_merged_since, side_branch};
pub use self::command::{answer, command, isolated, query};
pub use self::log::{Commit, MadeCommit, commits_made, log, log_with_files};
pub use self::process::{
    Conversation, exit_code, failure, run, run_for_bytes, run_within, unguarded,
};
pub use self::status::{
    ChangedFile, FileState, added_and_deleted_since, committed_files, files_with, listed_files,
    present_files, status, status_of_all, status_with_ignored,
};
pub use self::worktree::Worktree;
