//! `wont install` and `wont uninstall`.

use anyhow::Result;
use wont_lib::app::App;
use wont_lib::setup::{self, Connected};
use wont_lib::{import, ingest};

use super::audit;
use crate::render::Render;
use crate::terminal::{confirm, say, warn};

pub fn install(app: &App, only: Option<&str>) -> Result<()> {
    let installed = setup::install(app, only, &confirm)?;
    for Connected { title, faults, remark } in &installed.agents {
        let outlook = if faults.is_empty() {
            "and starts with your next session"
        } else {
            "but does not work there yet"
        };
        say(format_args!(
            "Wont {} is installed in {title}, {outlook}.",
            env!("CARGO_PKG_VERSION")
        ))?;
        faults.iter().for_each(warn);
        remark.iter().try_for_each(say)?;
    }
    say(&installed.command)?;
    if installed.agents.is_empty() {
        say("No coding agent was found, so none is connected yet. Put `claude` or another \
             agent on your PATH and run `wont install` again.\nMeanwhile, `wont demo` shows what \
             Wont does.")?;
        return take_in_history(app);
    }
    take_in_history(app)?;
    say("")?;
    audit::Options::default()
        .run(app)
        .or_else(|error| say(format_args!("The audit failed: {error:#}")))
}

pub fn uninstall(app: &App, only: Option<&str>) -> Result<()> {
    say(setup::uninstall(app, only)?)
}

/// Wont is installed even if this fails.
fn take_in_history(app: &App) -> Result<()> {
    match ingest::run(app, &Default::default()) {
        Ok(report) if report.events > 0 => {
            say(format_args!("{} `wont recall` searches them.", report.text()))?
        }
        Ok(_) => {}
        Err(error) => warn(format_args!("past sessions were not read: {error:#}")),
    }
    import::offer(app).map_or(Ok(()), say)
}
