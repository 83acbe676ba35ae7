//! What Wont keeps on disk: note files, session ledgers, the database and the search index.

pub mod approvals;
pub mod backup;
pub mod database;
pub mod evidence;
pub mod exchange;
pub mod exclusions;
pub mod files;
mod folders;
pub mod git;
pub mod history;
pub mod ledger;
pub mod notes;
mod paged;
pub mod project;
pub mod pulse;
pub mod purged_values;
pub mod purging;
pub mod repairs;
pub mod search;
pub mod standings;
pub mod status;
pub mod sync;
pub mod visits;

pub use database::Database;
pub use folders::Folders;
pub use notes::Notes;
pub use project::Project;
