//! The binary, driven from outside as a person and a client would.

mod agent_tools;
mod bad_input;
mod briefing;
mod gates;
mod identity;
mod loses_work;
mod notes;
mod order;
mod own_settings;
mod rules;
mod sandbox;
