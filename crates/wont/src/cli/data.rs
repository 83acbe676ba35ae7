//! The commands that take the user's data elsewhere and back.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use wont_lib::app::App;
use wont_lib::{backup, export, sync};
use wont_store::sync::Attendance;

use super::notes::catalog;
use crate::terminal::{Format, say};

#[derive(Args)]
pub struct Backup {
    /// The .tar.gz
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Restore {
    /// The .tar.gz
    file: PathBuf,
    /// Show what would come in, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Sync {
    /// The URL or path of a private git repository; it is remembered
    remote: Option<String>,
    /// From now on sync in the background too, as sessions start and end
    #[arg(long)]
    auto: bool,
    /// From now on sync only when asked
    #[arg(long, conflicts_with = "auto")]
    manual: bool,
    /// Forget the remote, and keep the notes on both sides
    #[arg(long, exclusive = true)]
    disconnect: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Export {
    /// By default the files that have the block, or else AGENTS.md, or CLAUDE.md where that is the
    /// only one
    file: Option<PathBuf>,
    /// Change nothing, and fail if the block is out of date
    #[arg(long)]
    check: bool,
}

impl Backup {
    pub fn write(self, app: &App) -> Result<()> {
        self.format.print(&backup::write(app, &self.file)?)
    }
}

impl Restore {
    pub fn run(self, app: &App) -> Result<()> {
        self.format.print(&backup::restore(app, &self.file, self.dry_run)?)
    }
}

impl Sync {
    pub fn run(self, app: &App) -> Result<()> {
        if self.disconnect {
            return say(sync::disconnect(app)?);
        }
        let is_attended = std::io::stdin().is_terminal();
        let request = sync::Request {
            remote: self.remote,
            is_automatic: (self.auto || self.manual).then_some(self.auto),
            attendance: if is_attended { Attendance::Attended } else { Attendance::Unattended },
        };
        self.format.print(&sync::run(app, request)?)
    }
}

impl Export {
    pub fn run(self, app: &App) -> Result<()> {
        let plan = export::Plan::new(app, &catalog(app), self.file.as_deref())?;
        say(if self.check { plan.check() } else { plan.write() }?)
    }
}
