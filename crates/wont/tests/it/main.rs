//! The binary, driven from outside as a person and a client would.

mod accusations;
mod acts;
mod agent_tools;
mod agents;
mod audit;
mod authoring;
mod backup;
mod bad_input;
mod branch_state;
mod briefing;
mod cascades;
mod claims;
mod clients;
mod database;
mod days;
mod decisions;
mod download;
mod drafting;
mod exclude;
mod first_steps;
mod formats;
mod gates;
#[cfg(unix)]
mod guard;
mod health;
mod history;
mod holding;
mod identity;
mod import;
mod import_drift;
mod init;
mod learning;
mod leftovers;
#[cfg(target_os = "linux")]
mod limits;
mod lint;
#[cfg(unix)]
mod log;
mod loses_work;
mod machines;
#[cfg(unix)]
mod manual;
mod map;
mod masking;
mod meaning;
#[cfg(unix)]
mod messages;
mod migrations;
mod note_caches;
mod notes;
mod one_memory;
mod order;
mod other_projects;
mod own_settings;
mod past_tasks;
mod public_keys;
mod publishing;
mod purge;
mod reach;
mod recall;
mod redaction;
mod reference;
mod repair;
mod replay;
mod report;
#[cfg(unix)]
mod rescue;
mod routing;
mod rule_language;
mod rule_mistakes;
mod rules;
mod sandbox;
mod saving;
mod secrets;
mod seen_secrets;
mod sensors;
mod staleness;
mod structure;
mod sync;
mod teams;
mod transcript;
mod twins;
mod undo;
mod weakened_tests;
