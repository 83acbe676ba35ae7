//! Reads instruction files and other tools' memories, and proposes notes. Nothing here writes.

pub mod directives;
pub mod import;
