//! `wont digest`: a day or a week in every project, and what comes next.

use std::ops::Range;

use anyhow::{Result, anyhow};
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;
use wont_core::event::EventKind;
use wont_core::note::{Card, Kind, Scope, Status};
use wont_core::rhythm::journal::{Entry, WorkDone};
use wont_core::rhythm::tasks::{self, Rank};
use wont_store::{Database, Project};

use crate::app::App;
use crate::journal::{self, learned, summary_id, time_of};
use crate::{ingest, recall};

pub struct Request {
    /// "today", "last", a date, or words such as "yesterday".
    pub day: Option<String>,
    /// The last day of a week, in the same forms.
    pub week: Option<String>,
    pub is_only_this_project: bool,
}

#[derive(Debug, Serialize)]
pub struct Digest {
    pub first: Date,
    pub last: Date,
    /// This project first.
    pub projects: Vec<Part>,
}

#[derive(Debug, Serialize)]
pub struct Part {
    pub name: String,
    pub is_current: bool,
    /// The agent's own words for each day, where `/wont:eod` saved some.
    pub summaries: Vec<Item>,
    pub sessions: Vec<Entry>,
    #[serde(flatten)]
    pub deeds: WorkDone,
    pub learned: Vec<Item>,
    pub finished: Vec<Finished>,
    /// The first to do first.
    pub tasks: Vec<Task>,
    /// The items that `wont review` has.
    pub waiting: usize,
}

#[derive(Debug, Serialize)]
pub struct Item {
    pub id: String,
    pub kind: Kind,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Finished {
    #[serde(flatten)]
    pub item: Item,
    pub verified: bool,
}

#[derive(Debug, Serialize)]
pub struct Task {
    #[serde(flatten)]
    pub item: Item,
    pub rank: Rank,
    pub due: Option<Date>,
}

struct Period {
    first: Date,
    last: Date,
    time: Range<Timestamp>,
    today: Date,
}

pub fn digest(app: &App, request: &Request) -> Result<Digest> {
    let _step = app.step("Summing up");
    ingest::with_history(app, |database| {
        let mut others = Vec::new();
        if !request.is_only_this_project {
            others = [database.projects()?, Project::known(&app.folders)].concat();
            others.retain(|id| *id != app.project.id);
            others.sort();
            others.dedup();
        }
        let period = period(
            app,
            database,
            request,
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

fn period(
    app: &App,
    database: &Database,
    request: &Request,
    projects: &[String],
) -> Result<Period> {
    let zone = app.time_zone();
    let today = zone.to_datetime(app.now()).date();
    let last = match request
        .week
        .as_ref()
        .or(request.day.as_ref())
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
            let about = recall::period_on(app.today(), day)
                .map_err(|fix| anyhow!("`{day}` is not a date; {fix}"))?;
            anyhow::Ok(if request.week.is_some() {
                about.last
            } else {
                about.first + ((about.last - about.first).get_days() / 2).days()
            })
        })?,
    };
    let first = if request.week.is_some() { last.saturating_sub(6.days()) } else { last };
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
    let mut deeds = WorkDone::default();
    sessions.iter().for_each(|entry| deeds.add(&entry.deeds));
    let cards = app.notes.catalog().cards;
    // Global notes are listed once.
    let notes: Vec<&Card> =
        cards.iter().filter(|note| is_current || note.scope != Scope::Global).collect();
    let tasks_that_are = |status| {
        notes.iter().copied().filter(move |it| it.kind == Kind::Task && it.status == status)
    };
    let mut open: Vec<&Card> = tasks_that_are(Status::Active).collect();
    tasks::sort(&mut open, period.today);
    let finished = tasks_that_are(Status::Done).filter_map(|task| {
        let (day, verified) = crate::tasks::finish_of(app, task)?;
        let item = Item::of(task).filter(|_| (period.first..=period.last).contains(&day))?;
        Some(Finished { item, verified })
    });
    let days = period.first.series(1.day()).take_while(|day| *day <= period.last);
    let summary = |id: String| notes.iter().copied().find(|note| note.id == id);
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
        waiting: app.snapshot().standings.waiting,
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
    fn of(note: &Card) -> Option<Self> {
        Some(Self { id: note.id.to_owned(), kind: note.kind, text: note.summary.clone() })
    }
}
