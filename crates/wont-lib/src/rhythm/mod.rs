//! What recurs with sessions and days: requests to save, the greeting and the day's opening.

mod greeting;
pub mod opening;
pub mod saving;

use wont_core::advice::Advice;
use wont_core::briefing::{Section, Work};
use wont_core::event::{Event, EventKind, StartSource};
use wont_core::mutes::Mutes;
use wont_core::note::Card;
use wont_core::rhythm::saving::is_wanted;
use wont_core::session::Fact;
use wont_store::ledger::ProjectFact;

use crate::live::LiveWorld;
use crate::process;

/// What a start adds to the briefing, each thing once.
#[derive(Debug, Default)]
pub struct StartAdvice {
    pub opening: Section,
    /// The request to save what an earlier context left.
    pub catch_up: Option<String>,
    pub greeting: Vec<Advice>,
    pub facts: Vec<Fact>,
    pub project_facts: Vec<ProjectFact>,
}

impl StartAdvice {
    /// Records nothing itself, so `wont brief` can show it too.
    pub fn of(
        world: &LiveWorld<'_>,
        start: &Event,
        notes: &[&Card],
        work: Option<&Work>,
        mutes: &Mutes,
    ) -> Self {
        let (app, mut advice) = (world.app, Self::default());
        let EventKind::Start { source } = start.kind else { return advice };
        let asks_to_save = is_wanted(world, mutes);
        if source == StartSource::Compact {
            if asks_to_save {
                saving::catch_up_after_compaction(world, start, &mut advice);
            }
            return advice;
        }

        // An unattended run has one task, and leaves the rest to the user's next session.
        if app.confinement().is_none() {
            if asks_to_save {
                saving::catch_up_on_others(world, start, &mut advice);
            }
            opening::open(world, start, notes, work, &mut advice);
            // After `/clear` the user has been here all along.
            if source != StartSource::Clear {
                advice.greeting = greeting::news(world, start, work);
            }
        }
        advice.project_facts.push(started(start, usize::from(source != StartSource::Resume)));
        advice
    }
}

fn started(event: &Event, new_sessions: usize) -> ProjectFact {
    ProjectFact::Started {
        session: event.session.clone(),
        client: process::parent(),
        at: event.at,
        new_sessions,
    }
}
