//! The `wont` binary: thin fronts for the command line, the hook and MCP, over one module a use
//! case.

mod app;
mod audit;
mod background;
mod backup;
mod brief;
mod builtin;
mod carry_over;
mod check;
mod cli;
mod demo;
mod desktop;
mod diff;
mod export;
mod health;
mod hook;
mod import;
mod ingest;
mod init;
mod knowledge;
mod learning;
mod live;
mod map;
mod mcp;
mod meaning;
mod memory;
mod mute;
mod neighbours;
mod process;
mod progress;
mod projects;
mod purge;
mod recall;
mod repair;
mod replay;
mod report;
mod review;
mod rhythm;
mod route;
mod run;
mod sensors;
mod sessions;
mod setup;
mod status;
mod statusline;
mod sync;

use std::io::IsTerminal;
use std::process::ExitCode;

fn main() -> ExitCode {
    // The hook never meets the argument parser: that exits 2 on a flag from a newer plugin, which
    // the client reads as "block". Some clients drop the arguments altogether.
    let is_hook = match std::env::args_os().nth(1) {
        Some(first) if first == "statusline" => {
            process::keep_files_private();
            statusline::main();
            return ExitCode::SUCCESS;
        }
        Some(first) => first == "hook",
        None => !std::io::stdin().is_terminal() && wont_agents::claude::is_in_plugin(),
    };
    if !is_hook {
        return cli::main();
    }
    process::keep_files_private();
    hook::main();
    ExitCode::SUCCESS
}
