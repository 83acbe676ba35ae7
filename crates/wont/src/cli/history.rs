//! The commands that read and search history.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use wont_lib::app::App;
use wont_lib::recall::{self, Only};
use wont_lib::{digest, ingest, meaning, why};
use wont_search::Period;

use crate::render::Render;
use crate::terminal::{Format, has_colour, warn, write_line};
use crate::{clock, jobs};

#[derive(Args)]
pub struct Ingest {
    /// Transcripts, or folders of them [default: where the agents keep them]
    paths: Vec<PathBuf>,
    /// File every session under the project in this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, hide = true)]
    background: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Recall {
    /// Any words; words in "quotes" must appear together, and a time such as "last week" favours sessions from then
    #[arg(required_unless_present_any = ["file", "since", "until", "kind"])]
    query: Vec<String>,
    /// How many notes and sessions to list
    #[arg(long, default_value_t = recall::DEFAULT_LIMIT, value_name = "N")]
    limit: usize,
    /// Search by words alone, without the model
    #[arg(long)]
    fast: bool,
    /// Search the project in this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Search every project
    #[arg(long, visible_alias = "all", conflicts_with = "project")]
    all_projects: bool,
    /// Only `history`, only `note`, or only one kind of note
    #[arg(long)]
    kind: Option<Only>,
    /// Only sessions that changed this file or glob, and notes that name it
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// From this day on: 2027-03-01, "last week", "3 days ago"
    #[arg(long, value_name = "DATE", value_parser = parse_period)]
    since: Option<Period>,
    /// Up to and including this day
    #[arg(long, value_name = "DATE", value_parser = parse_period)]
    until: Option<Period>,
    #[command(flatten)]
    format: Format,
}

impl Ingest {
    pub fn run(self, app: &App) -> Result<()> {
        if self.background {
            return jobs::run_upkeep(app);
        }
        let project = self.project.map(|folder| app_in(app, &folder)).transpose()?;
        let request =
            ingest::Request { paths: self.paths, project: project.map(|app| app.project.id) };
        wont_lib::repair::drop_damaged_indexes(app)?;
        let report = ingest::run(app, &request)?;
        meaning::catch_up(app).unwrap_or_else(|error| warn(format_args!("{error:#}")));
        self.format.print(&report)
    }
}

impl Recall {
    pub fn run(self, app: &App) -> Result<()> {
        let elsewhere = self.project.map(|folder| app_in(app, &folder)).transpose()?;
        let request = recall::Request {
            query: self.query.join(" "),
            limit: self.limit,
            words_only: self.fast,
            all_projects: self.all_projects,
            only: self.kind,
            file: self.file,
            since: self.since.map(|period| period.first),
            until: self.until.map(|period| period.last),
            asker: app.client.session(),
        };
        let app = elsewhere.as_ref().unwrap_or(app);
        let hits = recall::recall(app, &request)?;
        hits.trouble.iter().for_each(warn);
        if has_colour() && !self.format.json {
            write_line(format!("{:#}", std::fmt::from_fn(|out| hits.render(out))).trim_end())
        } else {
            self.format.print(&hits)
        }
    }
}

#[derive(Args)]
pub struct Why {
    #[arg(value_name = "FILE[:LINE]")]
    target: String,
    #[command(flatten)]
    format: Format,
}

impl Why {
    pub fn run(self, app: &App) -> Result<()> {
        self.format.print_prose(&why::why(app, &self.target)?)
    }
}

/// For the project that holds another folder.
pub fn app_in(app: &App, folder: &std::path::Path) -> Result<App> {
    ensure!(folder.is_dir(), "{} is not a folder; give the project's folder", folder.display());
    Ok(app.in_folder(&app.cwd.join(folder)))
}

#[derive(Args)]
pub struct Digest {
    /// One day: today, a date, "yesterday", or "last" for the last day of work before today
    #[arg(long, value_name = "DAY", num_args = 0..=1, default_missing_value = "today")]
    day: Option<String>,
    /// The seven days up to today, or up to this one
    #[arg(long, value_name = "DAY", num_args = 0..=1, default_missing_value = "today", conflicts_with = "day")]
    week: Option<String>,
    /// Only this project
    #[arg(long)]
    here: bool,
    #[command(flatten)]
    format: Format,
}

impl Digest {
    pub fn run(self, app: &App) -> Result<()> {
        let request =
            digest::Request { day: self.day, week: self.week, is_only_this_project: self.here };
        self.format.print_prose(&digest::digest(app, &request)?)
    }
}

fn parse_period(text: &str) -> Result<Period, String> {
    recall::period_on(clock::day(clock::now()), text)
}
