//! Learning: gathers evidence, weighs it, and keeps the notes in step with it.

pub mod capture;
mod diary;
mod maintain;
mod report;
mod study;
mod survey;
mod upkeep;

pub use self::diary::add_date;
pub use self::maintain::{maintain, maintain_if_due, publish};
pub use self::report::{Account, account_of};
pub use self::study::{ledgers as study_ledgers, record_once};
pub use self::survey::Survey;
