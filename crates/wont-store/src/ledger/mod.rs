//! Ledgers: files that hooks append to, so that they need no database and a killed session leaves all that it did.

mod baselines;
pub(crate) mod lines;
mod project;
mod rewrite;
mod session;

use std::io;

pub use self::baselines::{Baseline, BaselineLedger, Baselines};
pub use self::project::{ProjectFact, ProjectLedger, ProjectState, Worker};
pub use self::session::Ledger;
pub(crate) use self::session::projects;
use crate::{Folders, files};

/// Deletes all of a project's ledgers.
pub fn remove_project(folders: &Folders, project: &str) -> io::Result<()> {
    files::remove_folder(&lines::folder_of(folders, project))
}
