//! What recurs with sessions and days: saving, the journal, and the order of tasks.

pub mod journal;
pub mod saving;
pub mod tasks;
#[cfg(test)]
mod tests;
