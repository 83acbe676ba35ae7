//! To add a scenario, write a function in one of these files and list it at the file's top.

/// Lists a file's scenarios, each named after its function.
macro_rules! scenarios {
    ($($play:ident),* $(,)?) => {
        pub const ALL: &[$crate::e2e::Scenario] =
            &[$($crate::e2e::Scenario { name: stringify!($play), play: $play }),*];
    };
}

mod agents;
mod audit;
mod claude;
mod done;
mod drafting;
mod gates;
mod guards;
mod health;
mod holding;
mod knowledge;
mod learning;
mod mcp;
mod meaning;
mod memory;
mod opencode_history;
mod packages;
mod postgres;
mod projects;
mod recall;
mod replay;
mod report;
mod rescue;
mod rhythm;
mod rules;
mod secrets;
mod setup;
mod unattended;
mod week;
mod week_in_terminal;

/// Whether a scenario with `filter` in its name needs the embedding model.
pub fn need_model(filter: &str) -> bool {
    meaning::ALL.iter().any(|scenario| scenario.name.contains(filter))
}

/// Installs the other clients that scenarios with `filter` in their name need.
pub fn install_clients(filter: &str) -> anyhow::Result<()> {
    let is_chosen = |start| all().any(|it| it.name.starts_with(start) && it.name.contains(filter));
    for guest in super::guests::ALL.iter().filter(|guest| is_chosen(guest.name)) {
        guest.program()?;
    }
    if is_chosen("claude_of_an_old_version") {
        claude::old_clients()?;
    }
    if mcp::ALL.iter().any(|scenario| is_chosen(scenario.name)) {
        mcp::sdk()?;
    }
    Ok(())
}

/// What most scenarios need.
mod prelude {
    pub use anyhow::{Context, Result, ensure};
    pub use serde_json::json;

    pub use crate::e2e::model::{Text, Turn, bash, call, say, together, write};
    pub use crate::sandbox::Sandbox;

    pub const OWN_TOOL: &str = "mcp__plugin_wont_wont__";

    /// Calls one of Wont's four tools.
    pub fn own_tool(name: &str, input: serde_json::Value) -> Turn {
        call(&format!("{OWN_TOOL}{name}"), input)
    }

    pub fn remember(note: serde_json::Value) -> Turn {
        own_tool("remember", note)
    }

    /// Hands a task to a subagent and waits for it.
    pub fn delegate(task: &str) -> Turn {
        let input = json!({"description": "Help", "prompt": task, "run_in_background": false});
        call("Agent", input)
    }
}

pub fn all() -> impl Iterator<Item = &'static super::Scenario> {
    [
        week::ALL,
        week_in_terminal::ALL,
        setup::ALL,
        claude::ALL,
        memory::ALL,
        knowledge::ALL,
        learning::ALL,
        holding::ALL,
        done::ALL,
        meaning::ALL,
        projects::ALL,
        recall::ALL,
        rules::ALL,
        secrets::ALL,
        report::ALL,
        replay::ALL,
        packages::ALL,
        postgres::ALL,
        audit::ALL,
        drafting::ALL,
        gates::ALL,
        rhythm::ALL,
        guards::ALL,
        rescue::ALL,
        health::ALL,
        unattended::ALL,
        mcp::ALL,
        agents::IN_CODEX,
        agents::IN_GEMINI,
        agents::IN_OPENCODE,
        opencode_history::ALL,
    ]
    .into_iter()
    .chain(agents::PARTICULAR.iter().copied())
    .flatten()
}
