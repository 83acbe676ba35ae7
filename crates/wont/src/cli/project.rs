//! The commands that show and regroup projects.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use wont_lib::app::App;
use wont_lib::projects;

use super::history::app_in;
use crate::terminal::{Format, say_prose};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    change: Option<Change>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Change {
    /// Make this project one with another, such as a fork, and move its notes and sessions there
    Join {
        /// A folder of the other project
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Make this checkout a project of its own, with its sessions
    Split {
        /// The private notes to take along; the others stay
        notes: Vec<String>,
    },
}

impl Options {
    pub fn run(self, app: &App) -> Result<()> {
        match self.change {
            None => self.format.print(&projects::overview(app)),
            Some(Change::Join { folder }) => {
                say_prose(projects::join(app, &app_in(app, &folder)?)?)
            }
            Some(Change::Split { notes }) => say_prose(projects::split(app, &notes)?),
        }
    }
}
