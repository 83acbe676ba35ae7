//! The briefing: what the agent and the user are told at a start.

use wont_core::advice::{Advice, Priority};
use wont_core::briefing::{self, Briefing, Law, Situation};
use wont_core::config::Profile;
use wont_core::event::{Event, EventKind, StartSource};
use wont_core::learning::laws;
use wont_core::mutes::Mutes;
use wont_core::note::Card;
use wont_core::session::Fact;
use wont_core::standing::Visibility;
use wont_core::text::Clock;
use wont_core::world::World;
use wont_store::ledger::ProjectFact;

use crate::hook::Hook;
use crate::knowledge::decisions::Due;
use crate::live::LiveWorld;
use crate::rhythm::StartAdvice;
use crate::{carry_over, failing_tests, knowledge, sensors, uncommittable};

#[derive(Debug, Default)]
pub struct Brief<'a> {
    pub briefing: Briefing<'a>,
    /// What goes with it: the user's lines, and the keys of what it has said.
    advice: Vec<Advice>,
    /// What the start adds to the project's ledger.
    facts: Vec<ProjectFact>,
}

pub fn at_start(hook: &Hook<'_>) -> Vec<Advice> {
    let Brief { briefing, mut advice, facts } = match hook.event.kind {
        EventKind::Start { .. } => brief(hook.world, hook.event, hook.mutes),
        EventKind::SubagentStart { .. } => {
            Brief { briefing: brief_subagent(hook.world, hook.mutes), ..Brief::default() }
        }
        _ => return Vec::new(),
    };
    hook.app.record(&facts);
    advice.insert(0, Advice::to_agent(Priority::Required, briefing.text).recording(briefing.facts));
    advice
}

/// For the main agent of the session that `start` opens.
pub fn brief<'a>(world: &'a LiveWorld<'_>, start: &Event, mutes: &Mutes) -> Brief<'a> {
    if mutes.silence_all() {
        let is_new = start.kind != EventKind::Start { source: StartSource::Compact };
        let notice = is_new.then(|| {
            Advice::to_user(Priority::Required, "Wont is muted here; `wont unmute` ends that.")
        });
        return Brief { advice: Vec::from_iter(notice), ..Brief::default() };
    }
    if world.config().profile == Profile::Minimal {
        return Brief::default();
    }
    let notes = world.heeded(mutes);
    let work = carry_over::work(world, start, mutes);
    let revisits = knowledge::decisions::due_at_start(world, &notes, start);
    let (told, laws) = by_reach(world, &notes);
    let sensors = sensors::for_briefing(world, start.at);
    let failing = failing_lines(world, start, &notes);
    let mut arrival = StartAdvice::of(world, start, &told, work.as_ref(), mutes);
    let situation = Situation {
        now: start.at,
        today: world.app.day(start.at),
        work: work.as_ref(),
        failing,
        revisits: revisits.iter().map(Due::line).collect(),
        opening: std::mem::take(&mut arrival.opening),
        sensors: sensors.clone(),
        requests: [&world.snapshot().health.caution, &arrival.catch_up]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect(),
    };
    let mut briefing = briefing::compose(&told, &laws, situation, world.config());
    if let Some(sessions) = work.map(|work| work.open_sessions).filter(|ids| !ids.is_empty()) {
        briefing.facts.push(Fact::Inherited { sessions });
    }
    briefing.facts.extend(uncommittable::by_notes(&notes));
    let mut advice = arrival.greeting;
    let readings = briefing.sensors.iter().map(|&place| sensors::once(&sensors.lines[place]));
    advice.push(Advice::silent().covering(readings).recording(arrival.facts));
    advice.extend(
        briefing.revisits.iter().map(|&place| revisits[place].raised_with(Advice::silent())),
    );
    Brief { briefing, advice, facts: arrival.project_facts }
}

fn failing_lines(world: &LiveWorld<'_>, start: &Event, heeded: &[&Card]) -> Vec<String> {
    let mut failing = world.failing_tests(start.branch.as_deref());
    if failing.is_empty() || !heeded.iter().any(|note| note.id == failing_tests::NOTE) {
        return Vec::new();
    }
    failing.retain(|it| !it.is_in_doubt);
    let clock = Clock { now: start.at, zone: world.time_zone() };
    failing.iter().map(|it| format!("- {}", it.to_sentence(&clock))).collect()
}

pub fn brief_subagent<'a>(world: &'a LiveWorld<'_>, mutes: &Mutes) -> Briefing<'a> {
    if world.config().profile == Profile::Minimal {
        return Briefing::default();
    }
    let (told, laws) = by_reach(world, &world.heeded(mutes));
    briefing::compose_for_subagent(&told, &laws)
}

/// The notes that may be told where they are relevant, and the laws.
fn by_reach<'a>(world: &LiveWorld<'_>, notes: &[&'a Card]) -> (Vec<&'a Card>, Vec<Law<'a>>) {
    let with = |reach| notes.iter().copied().filter(move |note| world.reach(note) == reach);
    let law = |card| Some((card, laws::line(card, &world.config().learning)?));
    let mut laws: Vec<Law<'_>> = with(Visibility::Always).filter_map(law).collect();
    laws.sort_by_key(|(card, _)| (card.scope, &card.path));
    (with(Visibility::WhenRelevant).collect(), laws)
}
