//! Events, notes and the evaluator that judges one against the other.
//!
//! Nothing here does I/O. What depends on time, files or git is asked of a `World`.

pub mod checks;
pub mod event;
pub mod ground;
pub mod layout;
pub mod outcome;
pub mod reply;
pub mod secrets;
pub mod spec;
