//! The commands that end in a page.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::output::{Format, say};
use crate::app::App;
use crate::demo;
use crate::report::Report;

#[derive(Args)]
pub struct Options {
    /// Where to write it; by default in Wont's cache
    #[arg(conflicts_with = "json")]
    file: Option<PathBuf>,
    /// Do not open it in a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Demo {
    /// Instead, write the report of six invented weeks to this file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Options {
    pub fn run(self, app: &App) -> Result<()> {
        let report = Report::gather(app);
        if self.format.json {
            return self.format.print(&serde_json::to_value(report?)?);
        }
        let file = report?.write(app, self.file)?;
        if self.no_open { say(file.display()) } else { show(&file) }
    }
}

impl Demo {
    pub fn run(self) -> Result<()> {
        self.report.map_or_else(demo::play, |file| show(&demo::report(file)?))
    }
}

fn show(file: &Path) -> Result<()> {
    if std::io::stdout().is_terminal() {
        // Where there is no browser, the path is the answer.
        let _ = open::that_detached(file);
    }
    say(file.display())
}
