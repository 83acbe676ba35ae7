//! The first session of a day opens with the last day of work, or after a long absence with what
//! has changed since. Both come from ledgers, so they are there after a crash and without any job.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use wont_core::advice::{Advice, Priority};
use wont_core::briefing::{Section, Work};
use wont_core::event::{Event, EventKind};
use wont_core::machine::Machine;
use wont_core::note::Card;
use wont_core::rhythm::journal::{self, WorkDone};
use wont_core::secrets::redact;
use wont_core::session::{Fact, Session};
use wont_core::text::{count, excerpt, some_of};
use wont_core::world::World;
use wont_store::ledger::{Ledger, ProjectFact};

use super::StartAdvice;
use super::greeting::review_command;
use crate::carry_over::CARRIED_FOR;
use crate::hook::Hook;
use crate::journal::{learned, summary_id, time_of};
use crate::live::LiveWorld;
use crate::route::names_no_task;

const OPENED: &str = "opening";
const MOST_SESSIONS_READ: usize = 40;
const MOST_COMMITS_READ: usize = 200;

pub(super) fn open(
    world: &LiveWorld<'_>,
    start: &Event,
    notes: &[&Card],
    work: Option<&Work>,

    advice: &mut StartAdvice,
) {
    let (zone, project) = (world.app.time_zone(), world.project_state());
    let today = zone.to_datetime(start.at).date();
    // A script that ran at dawn does not use up the person's opening.
    let now = (today, world.is_attended());
    if project.opened.is_some_and(|opened| opened.0 == today && opened >= now) {
        return;
    }
    advice.project_facts.push(ProjectFact::Opened { day: today, was_attended: now.1 });
    let midnight = time_of(today, today, &zone).start;
    let (sessions, last) = latest_sessions(world, midnight, &zone);
    let is_back =
        sessions.iter().all(|it| it.timeline.last_before(Timestamp::MAX) < Some(midnight));
    // Ledgers are retired after a month.
    advice.opening = match last.or(project.last_start) {
        Some(last) if start.at.duration_since(last) > CARRIED_FOR && is_back => {
            after_absence(world, &sessions, last, start.at)
        }
        Some(at) if last.is_some() && start.at.duration_since(at) <= CARRIED_FOR => {
            DayOpening { world, notes, work, today, zone: &zone }
                .after(zone.to_datetime(at).date(), &sessions)
        }
        _ => return,
    };
    advice.facts.push(Fact::SaidOnce { what: OPENED.to_owned() });
}

/// Where the first prompt after an opening names no task, the agent asks for one.
pub fn ask_where_to_start(hook: &Hook<'_>) -> Vec<Advice> {
    let EventKind::Prompt { text } = &hook.event.kind else { return Vec::new() };
    let session = hook.world.session();
    if session.prompts == 0
        && session.said_once.contains(OPENED)
        && hook.may_volunteer()
        && names_no_task(text)
    {
        let request = "The user has named no task. Say in a few lines where things stand and what is open, from Wont's briefing, and ask where to start.";
        return vec![Advice::to_agent(Priority::High, request)];
    }
    Vec::new()
}

/// The sessions back to the last day of work before `midnight`, the latest first, and when that work was last seen.
fn latest_sessions(
    world: &LiveWorld<'_>,
    midnight: Timestamp,
    zone: &TimeZone,
) -> (Vec<Session>, Option<Timestamp>) {
    let (mut sessions, mut last) = (Vec::new(), None::<Timestamp>);
    let day = |at: Timestamp| zone.to_datetime(at).date();
    for ledger in
        Ledger::all_of(&world.app.folders, &world.app.project.id).iter().take(MOST_SESSIONS_READ)
    {
        let session = ledger.peek();
        if session.last_active.map(day) < last.map(day) {
            break;
        }
        last = last.max(session.timeline.last_before(midnight));
        sessions.push(session);
    }
    (sessions, last)
}

struct DayOpening<'a> {
    world: &'a LiveWorld<'a>,
    notes: &'a [&'a Card],
    /// The briefing has this too.
    work: Option<&'a Work>,
    today: Date,
    zone: &'a TimeZone,
}

impl DayOpening<'_> {
    fn after(&self, day: Date, sessions: &[Session]) -> Section {
        let time = time_of(day, day, self.zone);
        let (mut deeds, mut worked) = (WorkDone::default(), 0);
        for session in sessions.iter().rev() {
            let steps = session.timeline.steps_within(&time);
            worked += usize::from(!steps.is_empty());
            deeds.add(&WorkDone::of(session, &steps));
        }
        deeds.commits.reverse();
        let tally = deeds.tally(worked);
        let is_yesterday = day.tomorrow().ok() == Some(self.today);
        let name =
            if is_yesterday { "Yesterday".to_owned() } else { day.strftime("%A %F").to_string() };
        let id = summary_id(day);
        let summary = self.notes.iter().find(|note| note.id == id);
        let new: Vec<String> =
            learned(self.notes, &deeds, &time).into_iter().map(Card::label).collect();
        let waiting = self.world.snapshot().standings.waiting;
        if let Some(work) = self.work {
            work.take_from(&mut deeds);
        }
        let lines = [
            Some(format!("{name}: {tally}.")),
            summary.map(|card| format!("- {} {}", excerpt(&card.summary, 240), card.label())),
            (!new.is_empty()).then(|| format!("- Learned: {}", some_of(&new, 3))),
            (waiting > 0).then(|| {
                format!(
                    "- For the user, in {}: {}",
                    review_command(self.world),
                    count(waiting, "item")
                )
            }),
            deeds.lists(2).next().map(|(name, list)| format!("- {name}: {}", excerpt(&list, 200))),
        ];
        Section { heading: String::new(), lines: lines.into_iter().flatten().collect() }
    }
}

fn after_absence(
    world: &LiveWorld<'_>,
    sessions: &[Session],
    last: Timestamp,
    now: Timestamp,
) -> Section {
    let days = count((now.duration_since(last).as_hours() / 24) as usize, "day");
    let latest = sessions.iter().rev().max_by_key(|session| session.timeline.last_before(now));
    let then = latest.and_then(|session| {
        let place = session.branch.as_ref().map(|branch| format!(", on {}", excerpt(branch, 40)));
        Some(format!(
            "- Last asked{}: \"{}\"",
            place.unwrap_or_default(),
            session.last_prompt.as_ref()?
        ))
    });
    let since = latest.and_then(|session| session.last_active).unwrap_or(last);
    let commits = commits_since(world, since);
    let guide = format!(
        "Back after {days}: first remind the user of where they were. `show` {} says where things stood.",
        journal::NAME
    );
    let lines = [Some(guide), commits.map(|commits| format!("- {commits}")), then];
    Section { heading: String::new(), lines: lines.into_iter().flatten().collect() }
}

/// How many, by whom, where, and the latest.
fn commits_since(world: &LiveWorld<'_>, since: Timestamp) -> Option<String> {
    let (most, since) = (
        format!("--max-count={MOST_COMMITS_READ}"),
        format!("--since={}", since.strftime("%F %T +0000")),
    );
    let commits = wont_git::log_with_files(world.root(), &[&most, &since]).ok()?;
    let latest = excerpt(&redact(&commits.first()?.subject), 72);
    let authors = commonest(commits.iter().map(|commit| commit.author.as_str()));
    let files = commits.iter().flat_map(|commit| &commit.files);
    let places = commonest(
        files.map(|file| file.rsplit_once('/').map_or(file.as_str(), |(folder, _)| folder)),
    );
    let or_more = if commits.len() == MOST_COMMITS_READ { " or more" } else { "" };
    let places = if places.is_empty() { places } else { format!(", in {places}") };
    Some(format!(
        "Since then: {}{or_more} by {authors}{places}; the latest is \"{latest}\".",
        count(commits.len(), "commit")
    ))
}

fn commonest<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut names: Vec<_> = counts.into_iter().collect();
    names.sort_by_key(|(_, times)| std::cmp::Reverse(*times));
    some_of(&names.iter().map(|(name, _)| excerpt(name, 30)).collect::<Vec<_>>(), 3)
}
