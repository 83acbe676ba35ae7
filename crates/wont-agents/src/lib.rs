//! One module a coding agent. Nothing outside this crate knows an agent's wire format.

mod agent;
pub mod claude;
mod clients;
mod codex;
mod decoder;
mod gemini;
pub mod hook;
mod incoming;
pub mod instructions;
pub mod json;
mod opencode;
mod patch;
mod purpose;
pub mod question;
pub mod settings;
mod tools;
pub mod transcript;

pub use agent::{Agent, Guest, Home, silences};
pub use claude::Claude;
pub use clients::{GUESTS, agent_named, all_agents, plugin_borrower};
pub use purpose::purpose_of;
pub use settings::Obstacle;
