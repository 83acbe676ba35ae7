//! The briefing: what the agent and the user are told at a start.

use wont_core::briefing::{self, Briefing, Law, Situation};
use wont_core::config::Profile;
use wont_core::event::{Event, EventKind, StartSource};
use wont_core::learning::{Reach, laws};
use wont_core::mutes::Mutes;
use wont_core::note::{Kind, Listed, Scope};
use wont_core::respond::Response;
use wont_core::session::Fact;
use wont_core::world::World;

use crate::hook::Hook;
use crate::live::Live;
use crate::rhythm::Arrival;
use crate::{carry_over, knowledge, sensors};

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
    let work = carry_over::work(world, start, mutes);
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
    if let Some(sessions) = work.map(|work| work.open_sessions).filter(|ids| !ids.is_empty()) {
        briefing.facts.push(Fact::Inherited { sessions });
    }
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
