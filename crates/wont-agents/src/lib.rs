//! One module a coding agent. Nothing outside this crate knows an agent's wire format.

pub mod claude;
pub mod instructions;
pub mod json;
pub mod transcript;
