//! `wont report`: what Wont did in a project and at what cost, and all that it knows there.
//!
//! Nothing is counted here that another command counts too. Breaks come from the replay, a rule's record from the
//! same rows as `show`, and health and tokens from the same summaries as `status`.

mod call_texts;
pub mod calls;
mod dates;
pub mod needs;
pub mod notes;
pub mod rules;
pub mod sessions;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use wont_core::health::median;
use wont_core::note::{Card, Scope};
use wont_store::Database;
use wont_store::copies::KEPT_FOR;

use self::calls::{Call, Unlisted, Win};
use self::dates::Dates;
use crate::app::App;
use crate::health::{self, HealthReport};
use crate::learning::NotesWithEvidence;
use crate::rescue::{self, Loss};
use crate::{ingest, review};

const MOST_LOSSES: usize = 1000;

#[derive(Serialize)]
pub struct Report {
    pub project: String,
    pub made_at: Timestamp,
    pub today: Date,
    /// The IANA name of the zone that the days are in.
    pub time_zone: Option<String>,
    pub totals: Totals,
    pub needs_you: Vec<needs::Need>,
    pub review: review::ReviewList,
    /// Those that mattered most come first.
    pub rules: Vec<rules::Rule>,
    /// The latest first.
    pub calls: Vec<Call>,
    /// The counts of the older calls, for which there was no room.
    pub unlisted_calls: Vec<Unlisted>,
    /// The latest first.
    pub losses: Vec<Loss>,
    /// How far back the losses go.
    pub days_of_copies: i64,
    pub health: HealthReport,
    /// The latest first.
    pub sessions: Vec<sessions::Session>,
    /// The latest first.
    pub tasks: Vec<sessions::Task>,
    pub notes: Vec<notes::Note>,
}

/// Each counts all that there is, also where its list is cut short.
#[derive(Serialize)]
pub struct Totals {
    pub mistakes_stopped: usize,
    pub false_claims_caught: usize,
    pub files_rescued: usize,
    pub losses: usize,
    pub tokens: usize,
    /// Among the sessions that Wont added anything to.
    pub median_tokens: Option<f64>,
    pub sessions: usize,
    pub tasks: usize,
    /// The active ones, without those that are built in.
    pub notes: usize,
    pub rules: usize,
}

impl Report {
    pub fn gather(app: &App) -> Result<Self> {
        let _step = app.step("Making the report");
        ingest::with_history(app, |_| Ok(()))?;
        let review = review::digest(app, false)?;
        let database = Database::open_to_read(&app.folders.database())?;
        let survey = NotesWithEvidence::take(app, &database)?;
        let (dates, addresses) = (Dates::new(app), notes::Addresses::of(&survey.catalog));
        let health = health::report(app);
        let (sessions, mut tasks) = sessions::all(app, &database, &health)?;
        let first_watched = sessions.iter().filter(|it| it.tokens > 0).map(|it| it.started).min();
        let (rules, all_calls) = rules::all(&survey, &dates, &addresses, first_watched)?;
        let mut losses = rescue::losses(app);
        // Old copies are cleared away only while the project is worked on.
        losses.retain(|loss| {
            loss.rescued_at.is_none_or(|at| app.now().duration_since(at) <= KEPT_FOR)
        });

        let wins = |win: Win| all_calls.iter().filter(|call| call.win == Some(win)).count();
        let tokens = Vec::from_iter(sessions.iter().map(|it| it.tokens).filter(|it| *it > 0));
        let own = || survey.active().filter(|card| card.scope != Scope::Builtin);
        let totals = Totals {
            mistakes_stopped: wins(Win::Mistake),
            false_claims_caught: wins(Win::FalseClaim),
            files_rescued: losses.iter().filter(|loss| loss.rescued_at.is_some()).count(),
            losses: losses.len(),
            tokens: tokens.iter().sum(),
            median_tokens: median(&tokens),
            sessions: sessions.iter().filter(|session| session.is_in_history).count(),
            tasks: tasks.len(),
            notes: own().count(),
            rules: own().filter(|card: &&Card| card.rule.is_some()).count(),
        };
        let needs_you = needs::all(app, &survey.catalog, &losses);
        let (mut calls, unlisted_calls) = calls::within_bounds(all_calls);
        call_texts::fill_in(app, &database, &mut calls)?;
        tasks.truncate(sessions::MOST_TASKS);
        losses.truncate(MOST_LOSSES);
        Ok(Self {
            project: app.project.name().to_owned(),
            made_at: app.now(),
            today: app.today(),
            time_zone: app.time_zone().iana_name().map(str::to_owned),
            totals,
            needs_you,
            review,
            rules,
            calls,
            unlisted_calls,
            losses,
            days_of_copies: KEPT_FOR.as_hours() / 24,
            health,
            sessions,
            tasks,
            notes: notes::all(app, &survey.catalog, &dates, &addresses),
        })
    }
}
