//! The `wont` binary: thin fronts for the command line, the hook, MCP and jobs, over `wont-lib`.

mod cli;
mod clock;
mod demo;
mod hook;
mod jobs;
mod log;
mod mcp;
mod render;
mod statusline;
mod system;
mod terminal;

use std::io::IsTerminal;
use std::process::ExitCode;

fn main() -> ExitCode {
    log::enable();
    // The hook never meets the argument parser: that exits 2 on a flag from a newer plugin, which
    // the client reads as "block". Some clients drop the arguments altogether.
    let is_hook = match std::env::args_os().nth(1) {
        Some(first) if first == "statusline" => {
            system::keep_files_private();
            statusline::main();
            return ExitCode::SUCCESS;
        }
        Some(first) => first == "hook",
        None => !std::io::stdin().is_terminal() && wont_agents::claude::is_in_plugin(),
    };
    if !is_hook {
        return cli::main();
    }
    system::keep_files_private();
    hook::main();
    ExitCode::SUCCESS
}
