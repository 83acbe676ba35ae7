//! Search over notes and history. Each project has an index of each, which is a cache: it is brought up to date from
//! the notes or the database, and built anew when it is missing or damaged.

mod confidence;
pub mod embed;
mod error;
mod fusion;
mod index;
mod indexes;
mod passage;
mod period;
mod postings;
mod prose;
mod query;
mod rank;
mod session;
mod snippet;
mod synonyms;
mod terms;
#[cfg(test)]
mod tests;
mod vectors;

pub use self::error::{Result, SearchError};
pub use self::index::{Head, Index, Subject};
pub use self::indexes::{Indexes, NoteIndex, session_key};
pub use self::passage::{Passage, Role};
pub use self::period::Period;
pub use self::prose::plain_share;
pub use self::query::Query;
pub use self::rank::Match;
pub use self::session::SessionSummary;
pub use self::snippet::Snippet;
pub use self::vectors::{Meaning, Vectors};
