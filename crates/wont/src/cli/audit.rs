//! `wont audit`: shows the findings, and asks which rules to adopt.

use anyhow::Result;
use wont_lib::app::App;
use wont_lib::audit;

use super::pick;
use crate::render::audit::Screen;
use crate::terminal::{Format, say, warn};

#[derive(Debug, Default, clap::Args)]
pub struct Options {
    /// Enforce these rules, or `all`, without a question
    #[arg(long, value_name = "ID", num_args = 1..)]
    adopt: Vec<String>,
    /// List everything, however long, and the directives that need judgement too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

impl Options {
    pub fn run(&self, app: &App) -> Result<()> {
        let mut report = audit::examine(app);
        let is_asking = self.adopt.is_empty() && !self.format.json && pick::has_a_terminal();
        if self.adopt.is_empty() {
            self.format.print_prose(&Screen { report: &report, is_asking, shows_all: self.all })?;
            if !is_asking {
                return Ok(());
            }
        }
        let chosen = if is_asking {
            pick::ask(&report.rules)?
        } else {
            audit::named(&report.rules, &self.adopt)?
        };
        if is_asking && chosen.is_empty() {
            let has_asked = report.rules.iter().any(|rule| !rule.adopted);
            return if has_asked {
                say("None was adopted. `wont audit` asks again.")
            } else {
                Ok(())
            };
        }
        let outcome = audit::adopt(app, &mut report, &chosen)?;
        if self.format.json {
            return self.format.print(&Screen {
                report: &report,
                is_asking: false,
                shows_all: self.all,
            });
        }
        if !is_asking {
            report.faults.iter().for_each(warn);
        }
        say(outcome)
    }
}
