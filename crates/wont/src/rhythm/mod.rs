//! What recurs with sessions and days: requests to save, the journal, the digest and the day's opening.

pub mod digest;
mod greeting;
pub mod journal;
pub mod opening;
pub mod saving;
pub mod tasks;

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use wont_core::briefing::{Aside, Work};
use wont_core::event::{Event, EventKind, StartSource};
use wont_core::mutes::Mutes;
use wont_core::note::{Kind, Listed, Scope};
use wont_core::rhythm::journal::Deeds;
use wont_core::rhythm::saving::is_wanted;
use wont_core::session::Fact;
use wont_store::visits::VisitsFile;

use self::greeting::Greeting;
use crate::live::Live;
use crate::process;

/// What a start adds to the briefing, each thing once.
#[derive(Debug, Default)]
pub struct Arrival {
    pub opening: Aside,
    /// The request to save what an earlier context left.
    pub catch_up: Option<String>,
    pub greeting: Greeting,
    pub facts: Vec<Fact>,
    visits: Option<VisitsFile>,
}

impl Arrival {
    /// Changes nothing until [`Self::keep`]. Where that could not be done, nothing is said.
    pub fn of(
        world: &Live<'_>,
        start: &Event,
        notes: &[&Listed],
        work: Option<&Work>,
        mutes: &Mutes,
    ) -> Self {
        let (app, mut arrival) = (world.app, Self::default());
        let EventKind::Start { source } = start.kind else { return arrival };
        let asks_to_save = is_wanted(world, mutes);
        if source == StartSource::Compact {
            if asks_to_save {
                saving::catch_up_after_compaction(world, start, &mut arrival);
            }
            return arrival;
        }
        arrival.greeting.is_arrival = source != StartSource::Clear;
        let Ok(mut file) = VisitsFile::open(&app.folders, &app.project.id) else { return arrival };
        let visits = &mut file.visits;
        // An unattended run has one task, and leaves the rest to the user's next session.
        if crate::app::confinement().is_none() {
            if asks_to_save {
                saving::catch_up_on_others(app, start, visits, &mut arrival);
            }
            opening::open(world, start, notes, work, visits, &mut arrival);
            if arrival.greeting.is_arrival {
                arrival.greeting.add_news(world, start, work, visits);
            }
        }
        visits.sessions_since_review += usize::from(source != StartSource::Resume);
        visits.add(&start.session, process::parent(), start.at);
        Self { visits: Some(file), ..arrival }
    }

    pub fn keep(self) {
        // If it fails, the next start says the same.
        let _ = self.visits.map(VisitsFile::keep);
    }
}

/// From the start of one day to the end of another.
fn time_of(first: Date, last: Date, zone: &TimeZone) -> Range<Timestamp> {
    let start = |day: Date| zone.to_timestamp(day.into()).ok();
    let end = last.tomorrow().ok().and_then(start);
    start(first).unwrap_or(Timestamp::MIN)..end.unwrap_or(Timestamp::MAX)
}

/// The id of the note in which the agent sums up a day.
fn summary_id(day: Date) -> String {
    format!("day-{day}")
}

/// The notes that were saved or changed in that time, the latest first.
fn learned<'a>(notes: &[&'a Listed], deeds: &Deeds, time: &Range<Timestamp>) -> Vec<&'a Listed> {
    let seconds = time.start.as_second()..time.end.as_second();
    // A checkout dates a repository's notes anew.
    let is_new = |note: &Listed| {
        matches!(note.scope, Scope::Project | Scope::Global)
            && (seconds.contains(&note.modified) || deeds.notes.contains(note.id()))
    };
    let is_knowledge =
        |note: &Listed| note.is_active() && !matches!(note.kind, Kind::Task | Kind::Diary);
    let mut new: Vec<&Listed> =
        notes.iter().copied().filter(|it| is_new(it) && is_knowledge(it)).collect();
    new.sort_by_key(|note| std::cmp::Reverse(note.modified));
    new
}
