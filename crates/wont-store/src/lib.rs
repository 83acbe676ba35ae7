//! What Wont keeps on disk: note files, session ledgersand the database.
//!
//! What lasts is a note, a line of a ledger or a row. All else is in the cache, and can be made again.

pub mod backup;
pub mod cache;
pub mod copies;
pub mod database;
pub mod evidence;
pub mod exclusions;
pub mod files;
mod folders;
pub mod history;
pub mod last_run;
pub mod ledger;
mod locks;
pub mod log;
pub mod migrate;
pub mod notes;
pub mod project;
pub mod purged_values;
pub mod purging;
pub mod repairs;
pub mod snapshot;
pub mod status;
pub mod sync;

pub use database::Database;
pub use folders::Folders;
pub use locks::Lock;
pub use notes::Notes;
pub use project::Project;
