//! The key `check`: named tests for what a pattern cannot say.

pub mod loses_work;
pub mod sql_immutable;
