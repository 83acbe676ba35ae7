//! `wont audit`: shows the findings, has the user's agent draft more, and asks which rules to adopt.

use std::time::Duration;

use anyhow::{Context, Result};
use wont_lib::app::App;
use wont_lib::audit::{self, Asker, AuditReport, Limits, Material, Request, answer};

use super::limits::{cost_limit, time_limit};
use super::pick;
use crate::render::audit::Screen;
use crate::terminal::{Format, read_input, say, say_prose, warn, write_line};

const USUAL_LIMITS: Limits = Limits { time: Duration::from_secs(600), cost: 2.0 };
const ALL_ANSWERED: &str = "Nothing is new since your agent last drafted rules.";

#[derive(Debug, Default, clap::Args)]
pub struct Options {
    /// Have your own agent draft rules, in one call to its model
    #[arg(long, group = "agent")]
    ask: bool,
    /// Print what `--ask` would send, for any model to answer
    #[arg(long, group = "agent", conflicts_with_all = ["adopt", "json"])]
    prompt: bool,
    /// Take a model's answer to `--prompt`; `-` is standard input
    #[arg(long, group = "agent", value_name = "FILE")]
    answer: Option<String>,
    /// How long your agent may take, 10m unless given
    #[arg(long, value_parser = time_limit, value_name = "TIME")]
    timeout: Option<Duration>,
    /// The most that Claude Code may spend, in US dollars; 2 unless given
    #[arg(long, value_parser = cost_limit, value_name = "USD")]
    max_cost: Option<f64>,
    /// Enforce these rules, or `all`, without a question
    #[arg(long, value_name = "ID", num_args = 1..)]
    adopt: Vec<String>,
    /// List everything, however long: each time a rule was broken, and the instructions that have no rule
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

impl Options {
    pub fn run(&self, app: &App) -> Result<()> {
        let mut material = Material::gather(app);
        if self.prompt {
            material.sources.faults.iter().for_each(warn);
            return write_line(
                Request::new(app, &material).as_ref().map_or(ALL_ANSWERED, |it| &it.text),
            );
        }
        // Whatever the agent does, the user gets the rules that were found without it.
        let drafting = self.draft(app, &mut material);
        let is_asking = self.adopt.is_empty() && !self.format.json && pick::has_a_terminal();
        let mut report = self.show(app, &material, is_asking)?;
        if is_asking && !self.ask && self.answer.is_none() && self.offer(app, &mut material)? {
            report = self.show(app, &material, is_asking)?;
        }
        if is_asking {
            drafting.unwrap_or_else(|error| warn(format_args!("{error:#}")));
            return choose(app, &mut report);
        }
        if !self.adopt.is_empty() {
            self.adopt(app, &mut report)?;
        }
        drafting
    }

    fn asker(&self, app: &App) -> Result<Asker> {
        let time = self.timeout.unwrap_or(USUAL_LIMITS.time);
        Asker::find(app, Limits { time, cost: self.max_cost.unwrap_or(USUAL_LIMITS.cost) })
    }

    fn draft(&self, app: &App, material: &mut Material) -> Result<()> {
        if !self.ask && self.answer.is_none() {
            return Ok(());
        }
        let Some(request) = Request::new(app, material) else {
            warn(ALL_ANSWERED);
            return Ok(());
        };
        let outcome = if let Some(file) = &self.answer {
            let text = read_input(file, answer::LARGEST_ANSWER)?;
            answer::take_later(app, material, request, &text)
                .context("none of the answer's rules was saved")?
        } else {
            let asker = self.asker(app)?;
            warn(asker.notice(&request));
            asker.ask(app, material, &request)?
        };
        warn(outcome);
        Ok(())
    }

    /// Returns whether there may be more to show.
    fn offer(&self, app: &App, material: &mut Material) -> Result<bool> {
        let Some((request, asker)) = Request::new(app, material).zip(self.asker(app).ok()) else {
            return Ok(false);
        };
        say_prose(format_args!(
            "\nYour agent can draft rules for the rest. {}",
            asker.notice(&request)
        ))?;
        if !pick::is_yes("Send it?  [y] yes   [n] no")? {
            return Ok(false);
        }
        match asker.ask(app, material, &request) {
            Ok(outcome) => say(format_args!("{outcome}\n "))?,
            Err(error) => warn(format_args!("{error:#}")),
        }
        Ok(true)
    }

    fn show(&self, app: &App, material: &Material, is_asking: bool) -> Result<AuditReport> {
        let report = audit::examine(app, material);
        if self.adopt.is_empty() {
            self.format.print_prose(&Screen { report: &report, is_asking, shows_all: self.all })?;
        }
        Ok(report)
    }

    fn adopt(&self, app: &App, report: &mut AuditReport) -> Result<()> {
        let chosen = audit::named(report, &self.adopt)?;
        let outcome = audit::adopt(app, report, &chosen)?;
        if self.format.json {
            return self.format.print(&Screen { report, is_asking: false, shows_all: self.all });
        }
        report.faults.iter().for_each(warn);
        say(outcome)
    }
}

fn choose(app: &App, report: &mut AuditReport) -> Result<()> {
    let chosen = pick::ask(&report.rules)?;
    if !chosen.is_empty() {
        return say(audit::adopt(app, report, &chosen)?);
    }
    let has_asked = report.rules.iter().any(|rule| !rule.adopted);
    if has_asked { say("None was adopted. `wont audit` asks again.") } else { Ok(()) }
}
