//! One module a coding agent. Nothing outside this crate knows an agent's wire format.

mod agent;
pub mod claude;
mod codex;
mod gemini;
pub mod hook;
pub mod instructions;
pub mod json;
mod opencode;
mod patch;
pub mod settings;
mod tools;
pub mod transcript;

pub use agent::{Agent, GUESTS, Guest, Home, Obstacle, agent_named, all_agents};
pub use claude::Claude;
