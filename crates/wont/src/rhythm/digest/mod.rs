//! `wont digest`: a day or a week in every project, and what comes next.

mod view;

use std::ops::Range;

use anyhow::{Result, anyhow};
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;
use wont_core::event::EventKind;
use wont_core::note::{Kind, Listed, Scope, Status};
use wont_core::rhythm::journal::{Deeds, Entry};
use wont_core::rhythm::tasks::{self, Rank};
use wont_store::notes::Look;
use wont_store::{Database, Project, standings};

use super::{journal, learned, summary_id, time_of};
use crate::app::{self, App};
use crate::cli::output::Format;
use crate::{ingest, recall};

#[derive(clap::Args)]
pub struct Options {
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
    pub format: Format,
}

#[derive(Debug, Serialize)]
pub struct Digest {
    first: Date,
    last: Date,
    /// This project first.
    projects: Vec<Part>,
}

#[derive(Debug, Serialize)]
struct Part {
    name: String,
    is_current: bool,
    /// The agent's own words for each day, where `/wont:eod` saved some.
    summaries: Vec<Item>,
    sessions: Vec<Entry>,
    #[serde(flatten)]
    deeds: Deeds,
    learned: Vec<Item>,
    finished: Vec<Finished>,
    /// The first to do first.
    tasks: Vec<Task>,
    /// The items that `wont review` has.
    waiting: usize,
}

#[derive(Debug, Serialize)]
struct Item {
    id: String,
    kind: Kind,
    text: String,
}

#[derive(Debug, Serialize)]
struct Finished {
    #[serde(flatten)]
    item: Item,
    verified: bool,
}

#[derive(Debug, Serialize)]
struct Task {
    #[serde(flatten)]
    item: Item,
    rank: Rank,
    due: Option<Date>,
}

struct Period {
    first: Date,
    last: Date,
    time: Range<Timestamp>,
    today: Date,
}

pub fn digest(app: &App, options: &Options) -> Result<Digest> {
    let _step = crate::progress::step("Summing up");
    ingest::with_history(app, |database| {
        let mut others = Vec::new();
        if !options.here {
            others = [database.projects()?, Project::known(&app.folders)].concat();
            others.retain(|id| *id != app.project.id);
            others.sort();
            others.dedup();
        }
        let period = period(
            database,
            options,
            &[&others[..], std::slice::from_ref(&app.project.id)].concat(),
        )?;
        let mut projects = vec![part(app, database, &period, true)?];
        for id in others {
            projects.push(part(&app.of_other_project(database, id)?, database, &period, false)?);
        }
        projects.retain(Part::has_news);
        Ok(Digest { first: period.first, last: period.last, projects })
    })
}

fn period(database: &Database, options: &Options, projects: &[String]) -> Result<Period> {
    let zone = app::time_zone();
    let today = zone.to_datetime(app::now()).date();
    let last = match options
        .week
        .as_ref()
        .or(options.day.as_ref())
        .map(|day| day.to_lowercase())
        .as_deref()
    {
        None | Some("today") => today,
        Some("last") => {
            let worked =
                last_prompt_before(database, projects, time_of(today, today, &zone).start)?;
            worked.map_or(today.yesterday()?, |at| zone.to_datetime(at).date())
        }
        Some(day) => day.parse().or_else(|_| {
            let about =
                recall::parse_period(day).map_err(|mend| anyhow!("`{day}` is no day; {mend}"))?;
            anyhow::Ok(if options.week.is_some() {
                about.last
            } else {
                about.first + ((about.last - about.first).get_days() / 2).days()
            })
        })?,
    };
    let first = if options.week.is_some() { last.saturating_sub(6.days()) } else { last };
    Ok(Period { first, last, time: time_of(first, last, &zone), today })
}

fn last_prompt_before(
    database: &Database,
    projects: &[String],
    limit: Timestamp,
) -> Result<Option<Timestamp>> {
    let mut sessions =
        projects.iter().map(|id| database.sessions(id)).collect::<Result<Vec<_>, _>>()?.concat();
    sessions.retain(|session| session.started < limit);
    sessions.sort_by_key(|session| std::cmp::Reverse(session.ended));
    let mut last = None;
    for session in sessions {
        if Some(session.ended) <= last {
            break;
        }
        let events = database.events(&session.id)?.into_iter();
        let prompts =
            events.filter(|it| it.at < limit && matches!(it.kind, EventKind::Prompt { .. }));
        last = last.max(prompts.map(|event| event.at).max());
    }
    Ok(last)
}

fn part(app: &App, database: &Database, period: &Period, is_current: bool) -> Result<Part> {
    let sessions = journal::within(app, database, &period.time)?;
    let mut deeds = Deeds::default();
    sessions.iter().for_each(|entry| deeds.add(&entry.deeds));
    let roster = app.notes.listing(Look::AtFiles).roster;
    // Global notes are listed once.
    let notes: Vec<&Listed> =
        roster.all().iter().filter(|note| is_current || note.scope != Scope::Global).collect();
    let tasks_that_are = |status| {
        notes.iter().copied().filter(move |it| it.kind == Kind::Task && it.status == status)
    };
    let mut open: Vec<&Listed> = tasks_that_are(Status::Active).collect();
    tasks::sort(&mut open, period.today);
    let finished = tasks_that_are(Status::Done).filter_map(|task| {
        let (day, verified) = super::tasks::finish_of(app, task.card()?)?;
        let item = Item::of(task).filter(|_| (period.first..=period.last).contains(&day))?;
        Some(Finished { item, verified })
    });
    let days = period.first.series(1.day()).take_while(|day| *day <= period.last);
    let summary = |id: String| notes.iter().copied().find(|note| note.id() == id);
    let task = |task| {
        Some(Task { item: Item::of(task)?, rank: Rank::of(task, period.today), due: task.due })
    };
    Ok(Part {
        name: app.project.name().to_owned(),
        is_current,
        summaries: days.map(summary_id).filter_map(summary).filter_map(Item::of).collect(),
        learned: learned(&notes, &deeds, &period.time).into_iter().filter_map(Item::of).collect(),
        finished: finished.collect(),
        tasks: open.into_iter().filter_map(task).collect(),
        waiting: standings::read(&app.folders, &app.project.id).map_or(0, |it| it.waiting),
        sessions,
        deeds,
    })
}

impl Part {
    /// A project that lay idle is named only for what cannot wait.
    fn has_news(&self) -> bool {
        let is_pressing = |task: &Task| self.is_current || task.rank <= Rank::Urgent;
        !self.sessions.is_empty()
            || !self.summaries.is_empty()
            || !self.learned.is_empty()
            || !self.finished.is_empty()
            || self.tasks.iter().any(is_pressing)
            || (self.is_current && self.waiting > 0)
    }
}

impl Item {
    fn of(note: &Listed) -> Option<Self> {
        Some(Self { id: note.id().to_owned(), kind: note.kind, text: note.card()?.summary.clone() })
    }
}
