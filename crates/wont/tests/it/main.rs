//! The binary, driven from outside as a person and a client would.

mod agent_tools;
mod audit;
mod bad_input;
mod briefing;
mod cascades;
mod decisions;
mod gates;
mod history;
mod identity;
mod import;
mod init;
mod lint;
mod loses_work;
mod migrations;
mod notes;
mod order;
mod own_settings;
mod purge;
mod recall;
mod replay;
mod routing;
mod rules;
mod sandbox;
mod secrets;
mod staleness;
mod transcript;
