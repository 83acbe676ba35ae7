//! The arguments of `wont rescue`.

use std::path::PathBuf;

use anyhow::Result;
use wont_lib::app::App;
use wont_lib::rescue::{self, Wanted};

use crate::terminal::{Format, say};

#[derive(clap::Args)]
pub struct Options {
    /// The files or folders to put back; without any, list what was lost
    paths: Vec<PathBuf>,
    /// Show what would change, and change nothing
    #[arg(long, requires = "paths", conflicts_with = "json")]
    diff: bool,
    /// Take the version of this time, such as 10m, 14:30 or "2026-03-01 14:30:05"
    #[arg(long, requires = "paths", value_name = "TIME")]
    at: Option<String>,
    /// Put back what the last rescue of the file replaced
    #[arg(long, requires = "paths", conflicts_with_all = ["at", "list"])]
    undo: bool,
    /// List the versions, and change nothing
    #[arg(long, requires = "paths", conflicts_with_all = ["diff", "at"])]
    list: bool,
    #[command(flatten)]
    format: Format,
}

impl Options {
    /// Returns whether all that was asked for is done.
    pub fn run(self, app: &App) -> Result<bool> {
        let Self { paths, diff, at, undo, list, format } = self;
        let wanted = match &at {
            Some(time) => Wanted::At(time),
            None if undo => Wanted::BeforeRescue,
            None => Wanted::BeforeLoss,
        };
        if paths.is_empty() {
            format.print(&rescue::list(app)?)?;
        } else if list {
            format.print(&rescue::versions(app, &paths)?)?;
        } else if diff {
            say(rescue::diff(app, &paths, wanted)?)?;
        } else {
            let rescue = rescue::put_back(app, &paths, wanted)?;
            return format.print(&rescue).map(|()| rescue.is_complete());
        }
        Ok(true)
    }
}
