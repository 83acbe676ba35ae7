//! The briefing: finds the work to carry over, and composes what the agent and the user are told.

use jiff::SignedDuration;
use wont_core::briefing::{self, Briefing, Law, Situation, Work};
use wont_core::config::Profile;
use wont_core::event::{Event, EventKind, StartSource};
use wont_core::ground::Ground;
use wont_core::judge::Occasion;
use wont_core::learning::{Reach, laws};
use wont_core::mutes::Mutes;
use wont_core::note::{Kind, Listed, Scope};
use wont_core::respond::{Response, Setting, left_undone};
use wont_core::rule::RuleBook;
use wont_core::session::Session;
use wont_core::world::World;
use wont_store::ledger::Ledger;

use crate::hook::Hook;
use crate::knowledge::MAIN_BRANCHES;
use crate::live::Live;
use crate::rhythm::Arrival;
use crate::sessions::{idle, is_over};
use crate::{knowledge, process, sensors};

pub const CARRIED_FOR: SignedDuration = SignedDuration::from_hours(14 * 24);
const MOST_SESSIONS_TRIED: usize = 16;

#[derive(Debug, Default)]
pub struct Brief<'a> {
    pub briefing: Briefing<'a>,
    /// For the user.
    pub notices: Vec<String>,
    arrival: Arrival,
}

pub fn at_start(hook: &Hook<'_>, response: &mut Response) {
    match hook.event.kind {
        EventKind::Start { .. } => {
            let Brief { briefing, notices, mut arrival } =
                brief(hook.world, hook.event, &hook.mutes);
            response.add_briefing(briefing);
            response.reply.notices.extend(notices);
            response.facts.append(&mut arrival.facts);
            arrival.keep();
        }
        EventKind::SubagentStart { .. } => {
            response.add_briefing(brief_subagent(hook.world, &hook.mutes))
        }
        _ => {}
    }
}

/// For the main agent of the session that `start` opens.
pub fn brief<'a>(world: &'a Live<'_>, start: &Event, mutes: &Mutes) -> Brief<'a> {
    if mutes.silence_all() {
        let is_new = start.kind != EventKind::Start { source: StartSource::Compact };
        let notice = is_new.then(|| "Wont is muted here; `wont unmute` ends that.".to_owned());
        return Brief { notices: Vec::from_iter(notice), ..Brief::default() };
    }
    if world.config().profile == Profile::Minimal {
        return Brief::default();
    }
    let notes = heeded(world, mutes);
    let work = work(world, start, mutes);
    let revisits = knowledge::decisions::revisit_lines(world.app, &notes, &start.session, start.at);
    let (told, laws) = by_reach(world, &notes);
    let sensors = sensors::for_briefing(world.app, start.at);
    let mut arrival = Arrival::of(world, start, &told, work.as_ref(), mutes);
    let situation = Situation {
        now: start.at,
        today: crate::app::time_zone().to_datetime(start.at).date(),
        work: work.as_ref(),
        revisits,
        opening: std::mem::take(&mut arrival.opening),
        sensors: sensors.clone(),
        requests: [&world.outlook().caution, &arrival.catch_up]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect(),
    };
    let mut briefing = briefing::compose(&told, &laws, situation, world.config());
    briefing.facts.extend(sensors::told_in(&briefing.text, &sensors));
    Brief { briefing, notices: arrival.greeting.lines(|| inventory(&notes)), arrival }
}

pub fn brief_subagent<'a>(world: &'a Live<'_>, mutes: &Mutes) -> Briefing<'a> {
    if world.config().profile == Profile::Minimal {
        return Briefing::default();
    }
    let (told, laws) = by_reach(world, &heeded(world, mutes));
    briefing::compose_for_subagent(&told, &laws)
}

/// The notes that may be told where they are relevant, and the laws.
fn by_reach<'a>(world: &Live<'_>, notes: &[&'a Listed]) -> (Vec<&'a Listed>, Vec<Law<'a>>) {
    let with = |reach| notes.iter().copied().filter(move |note| world.reach(note) == reach);
    let law = |card| Some((card, laws::line(card, &world.config().learning)?));
    let mut laws: Vec<Law<'_>> =
        with(Reach::Always).filter_map(Listed::card).filter_map(law).collect();
    laws.sort_by_key(|(card, _)| (card.scope, &card.path));
    (with(Reach::WhenRelevant).collect(), laws)
}

pub fn heeded<'a>(world: &'a Live<'_>, mutes: &Mutes) -> Vec<&'a Listed> {
    world.roster().active().filter(|note| !mutes.silence(note.id(), None)).collect()
}

fn inventory(heeded: &[&Listed]) -> String {
    let notes = || heeded.iter().filter(|note| note.scope != Scope::Builtin);
    let rules = notes().filter(|note| note.is_rule).count();
    let tasks = notes().filter(|note| note.kind == Kind::Task).count();
    crate::status::inventory(notes().count(), rules, tasks)
}

/// The session's own work in progress, or else that of the last one on this branch that is over.
fn work(world: &Live<'_>, start: &Event, mutes: &Mutes) -> Option<Work> {
    if world.session().has_work() {
        return Some(Work::new(world.session(), true, undone(world, start, mutes)));
    }
    let app = world.app;
    let sessions = Ledger::worked_on(
        &app.folders,
        &app.project.id,
        start.branch.as_deref().unwrap_or_default(),
    );
    let mut sessions =
        sessions.take(MOST_SESSIONS_TRIED).map(|(ledger, client)| (ledger.peek(), client));
    let (last, _) = sessions.find(|(session, client)| {
        session.has_work() && is_over(session, *client, process::parent().as_slice(), start.at)
    })?;
    if idle(&last, start.at) > CARRIED_FOR {
        return None;
    }
    let undone = undone(&world.as_seen_by(&last), start, mutes);
    let is_closed = !last.commits.is_empty()
        && is_merged(world, start, &last)
        && wont_core::checks::unfinished::uncommitted_files(&world.as_seen_by(&last))
            .is_none_or(|files| files.is_empty());
    (!is_closed).then(|| Work::new(&last, false, undone))
}

/// What the stop rules would find unmet if the world's session stopped now.
fn undone(world: &Live<'_>, start: &Event, mutes: &Mutes) -> Vec<String> {
    let stop = start.with_kind(EventKind::Stop { reply: String::new(), held: false, busy: false });
    let book: RuleBook = world.app.notes.rules();
    left_undone(
        &Occasion::new(&stop, world),
        &Setting { book: &book, mutes, attended: true, can_record: true },
    )
}

/// Whether this is a side branch that the main one already holds.
fn is_merged(world: &Live<'_>, start: &Event, session: &Session) -> bool {
    if start.branch.as_deref().is_none_or(|branch| MAIN_BRANCHES.contains(&branch)) {
        return false;
    }
    let references = MAIN_BRANCHES
        .map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")]);
    let began = session.started.unwrap_or_default();
    if !world
        .app
        .project
        .worktree
        .as_ref()
        .is_some_and(|it| it.may_have_moved(references.as_flattened(), began))
    {
        return false;
    }
    let mut args = vec!["for-each-ref", "--count=1", "--contains=HEAD"];
    args.extend(references.as_flattened().iter().map(String::as_str));
    world.git(world.root(), &args).is_some_and(|holders| !holders.is_empty())
}
