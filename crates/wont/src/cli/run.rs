//! The arguments of `wont run`.

use std::time::Duration;

use anyhow::Result;
use wont_lib::app::App;
use wont_lib::run::{self, Request};

use super::limits::{cost_limit, time_limit};
use crate::terminal::Format;

#[derive(clap::Args)]
pub struct Options {
    /// What the agent is to do
    task: String,
    /// Stop the agent and all that it started after this long, such as 90s, 45m or 2h
    #[arg(long, default_value = "30m", value_parser = time_limit, value_name = "TIME")]
    timeout: Duration,
    /// The most turns that the model may take
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..), value_name = "N")]
    max_turns: u32,
    /// The most to spend, in US dollars
    #[arg(long, value_parser = cost_limit, value_name = "USD")]
    max_cost: Option<f64>,
    /// The model, by the client's name for it
    #[arg(long)]
    model: Option<String>,
    /// A tool to allow besides edits and the shell, as one of the client's permission rules. May be repeated
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,
    #[command(flatten)]
    format: Format,
}

impl Options {
    /// Returns whether the agent finished.
    pub fn run(self, app: &App) -> Result<bool> {
        let Self { task, timeout, max_turns, max_cost, model, allow, format } = self;
        let summary = run::run(app, &Request { task, timeout, max_turns, max_cost, model, allow })?;
        format.print(&summary)?;
        Ok(summary.is_finished())
    }
}
