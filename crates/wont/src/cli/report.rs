//! The commands that end in a page.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use wont_lib::app::App;
use wont_lib::report::Report;

use crate::demo;
use crate::render::report::{to_html, write};
use crate::terminal::{Format, say, write_line};

#[derive(Args)]
pub struct Options {
    /// Where to write it, or `-` for standard output; by default in Wont's cache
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
        let report = Report::gather(app)?;
        if self.format.json {
            return self.format.print(&serde_json::to_value(report)?);
        }
        let file = self.file.unwrap_or_else(|| app.folders.report(&app.project.id));
        deliver(&report, &file, !self.no_open)
    }
}

impl Demo {
    pub fn run(self) -> Result<()> {
        self.report.map_or_else(demo::play, |file| deliver(&demo::report()?, &file, true))
    }
}

fn deliver(report: &Report, file: &Path, may_open: bool) -> Result<()> {
    if file == "-" {
        return write_line(to_html(report)?.trim_end());
    }
    let file = std::path::absolute(file)?;
    write(report, &file)?;
    if may_open && std::io::stdout().is_terminal() {
        // Where there is no browser, the path is the answer.
        let _ = open::that_detached(&file);
    }
    say(file.display())
}
