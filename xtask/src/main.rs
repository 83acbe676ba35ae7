//! `cargo xtask`: tests against the real client, benchmarks and packages.

#![allow(clippy::print_stdout, reason = "these tasks report to a terminal")]

mod bench;
mod e2e;
#[path = "../../crates/wont/tests/it/leftovers.rs"]
mod leftovers;
mod package;
mod record;
mod sandbox;
#[cfg(unix)]
mod stress;
mod toolchain;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Drive the real Claude Code client against a scripted model
    E2e(e2e::Options),
    /// Time hooks, commands and MCP tools against starting `true`
    Bench(bench::Options),
    /// Crowd Wont, kill it and break its surroundings
    #[cfg(unix)]
    Stress(stress::Options),
    /// Make the npm packages for this platform
    Package(package::Options),
    /// Record `wont demo` for the README
    Record(record::Options),
}

fn main() -> anyhow::Result<ExitCode> {
    match Task::parse() {
        Task::E2e(options) => e2e::run(&options),
        #[cfg(unix)]
        Task::Stress(options) => stress::run(&options),
        Task::Package(options) => package::run(&options).map(|()| ExitCode::SUCCESS),
        Task::Record(options) => record::run(&options).map(|()| ExitCode::SUCCESS),
        Task::Bench(options) => bench::run(&options).map(|()| ExitCode::SUCCESS),
    }
}
