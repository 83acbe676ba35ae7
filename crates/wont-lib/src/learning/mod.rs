//! Learning: gathers evidence, weighs it, and keeps the notes in step with it.

pub mod capture;
pub(crate) mod diary;
mod report;
pub(crate) mod study;
mod survey;
pub(crate) mod tending;

pub use self::diary::add_date;

pub use self::report::{Account, Record, account_of};
pub use self::study::{conduct_here, keep_conduct, ledgers as study_ledgers, record_once};
pub use self::survey::NotesWithEvidence;
