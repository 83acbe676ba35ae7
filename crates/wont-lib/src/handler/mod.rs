//! One event, from the rules' verdict to the ledger.

pub mod afterwards;
mod excluded;
mod masking;
mod notices;
mod record;
mod safety_net;
mod scheduled;
mod skills;

use std::time::Duration;

use wont_agents::hook::Incoming;
use wont_core::advice::Advice;
use wont_core::event::{Event, EventKind, StartSource};
use wont_core::judge::{EventAnalysis, RuleBook, Topics, Write};
use wont_core::mutes::Mutes;
use wont_core::observe::observe;
use wont_core::reply::{Decision, Reply};
use wont_core::respond::{ClientLimits, Response, RuleContext, respond};
use wont_core::session::Fact;
use wont_core::text::excerpt;
use wont_core::world::World;
use wont_guards::Guards;
use wont_shell::git::Git;
use wont_shell::{Command, listed};
use wont_store::{Lock, files, last_run};

use self::record::record;
use crate::app::App;
use crate::hook::Hook;
use crate::knowledge::{decisions, survey};
use crate::live::LiveWorld;
use crate::neighbours::{self, Neighbour};
use crate::{
    brief, copies, desktop, health, init, learning, memory, mirror, mute, receipt, repair,
    restrictions, rhythm, route, scoped_instructions, sensors, upkeep,
};

/// The features that have something to say once the rules have spoken. Each is called for every event, so it
/// looks at the event's kind before it opens anything. Within a priority, advice is given in this order.
const ADVISERS: &[fn(&Hook<'_>) -> Vec<Advice>] = &[
    copies::notice::tell,
    repair::tell_repairs,
    brief::at_start,
    restrictions::quote_after_compaction,
    mirror::follow,
    scoped_instructions::tell,
    learning::capture::invite,
    init::offer,
    decisions::at_prompt,
    decisions::raise_revisits,
    health::setbacks::suggest,
    rhythm::saving::ask,
    rhythm::opening::ask_where_to_start,
    sensors::tell_news,
    route::at_prompt,
    notices::of_saved_note,
    notices::of_faults,
    mute::offer_exceptions,
    receipt::at_wrap_up,
];
/// Sessions that start together take turns, so that only one of them says what is said once.
const START_PATIENCE: Duration = Duration::from_millis(500);
const GIT_THAT_CHANGES_FILES: &str = "pull checkout switch merge rebase reset restore stash \
    cherry-pick revert am apply clean rm mv bisect sparse-checkout";

/// Answers what a client has sent.
pub fn answer(app: &App, incoming: Incoming) -> Reply {
    let Incoming {
        name,
        mut event,
        batch,
        summary,
        shells,
        scheduled,
        own_skill,
        output,
        transcript,
    } = incoming;
    last_run::record(
        &app.folders,
        if app.agent.has_plugin() { &name } else { app.agent.name() },
        event.at,
    );
    if let Some(skill) = own_skill {
        return skills::prepare(app, &skill);
    }
    scheduled::recognise(app, &mut event);
    // A command of an earlier turn that still runs is a server, which nobody waits for.
    if let EventKind::Stop { busy, .. } = &mut event.kind
        && !shells.is_empty()
    {
        let begun = app.ledger(&event.session).peek().turn.shells;
        *busy |= shells.iter().any(|shell| begun.contains(shell));
    }
    record::introduce(app, &event, batch);
    record::learn_secrets(app, &mut event);
    let restored = record::restore_secrets(app, &event, transcript.as_deref());
    // A start needs the upkeep's results, and any other event adds to its work.
    let is_start = matches!(event.kind, EventKind::Start { .. });
    if is_start {
        upkeep::start_if_due(app, &event);
    }
    let mut reply = handle_with_output(app, &event, output);
    if let Err(error) = restored {
        reply.notices.push(format!(
            "Wont might fail to mask the secrets seen earlier in this session: {error:#}."
        ));
    }
    if let Some(prompts) = scheduled {
        scheduled::record(app, &event, &prompts);
    }
    if let Some(summary) = summary {
        catch_up_on_compaction(app, &event, summary);
    }
    if !is_start {
        upkeep::start_if_due(app, &event);
    }
    reply
}

/// Judges one event, adds the features' advice, and records both.
pub fn handle(app: &App, event: &Event) -> Reply {
    handle_with_output(app, event, None)
}

/// `output` is a tool's response, which the reply may replace.
fn handle_with_output(app: &App, event: &Event, output: Option<serde_json::Value>) -> Reply {
    let is_start = matches!(event.kind, EventKind::Start { .. });
    let turn = is_start.then(|| app.folders.lock(Lock::Start(&app.project.id), START_PATIENCE));
    upkeep::restore_snapshot(app, &event.kind);
    if is_start {
        survey::refresh_if_merged(app);
    }
    // This replays history, which must not wait for the ledger's lock.
    let approval = memory::agent::ask_approval(app, event);
    let mut ledger = app.ledger(&event.session);
    // A start that has waited in vain for its turn has held the agent up for long enough.
    if matches!(turn, Some(Err(_))) {
        ledger.patience = Duration::ZERO;
    }
    let mut world = LiveWorld::of_ledger(app, &ledger);
    if is_start && mirror::catch_up(&world) {
        world = LiveWorld::of_ledger(app, &ledger);
    }
    let analysis = EventAnalysis::new(event, &world, &Guards);
    let mutes = app.notes.mutes().in_session(&event.session);
    if must_scan_notes(app, &analysis) {
        world.catalog();
    }

    let mut response = judge(&world, &analysis, &mutes, true);
    if let Some((question, asked)) =
        approval.filter(|_| !matches!(response.reply.decision, Decision::Deny(_)))
    {
        response.reply.decision = question;
        response.facts.push(asked);
    }
    let hook =
        Hook { app, event, world: &world, analysis: &analysis, mutes: &mutes, verdict: &response };
    let mut advice: Vec<Advice> = ADVISERS.iter().flat_map(|adviser| adviser(&hook)).collect();
    let (masked, of_masking) = output.and_then(|output| masking::mask(&hook, output)).unzip();
    advice.extend(of_masking.into_iter().flatten());
    let mut observed = learning::capture::observe(&hook);
    observed.extend(afterwards::launch(&analysis));
    response.facts.append(&mut observed);
    finish(app, &analysis, &mut response, advice.clone());

    let Response { mut reply, facts, lasting } = response;
    record::keep_said(app, event, lasting);
    if let Err(error) = record(&ledger, &analysis, [observe(&analysis), facts].concat(), &world) {
        let mut response = judge(&world, &analysis, &mutes, false);
        finish(app, &analysis, &mut response, advice);
        reply = response.reply;
        notices::of_unwritable_ledger(app, event, &error, &mut reply);
    }
    if let (Decision::Deny(reason), Some(_)) = (&reply.decision, world.confinement()) {
        desktop::notify(app.system, "Wont refused a call", &excerpt(reason, 200));
    }
    afterwards::follow(app, &analysis, &mut reply);
    reply.output = masked;
    reply
}

/// What this project's rules say, and those of any other that the call reaches into.
fn judge(
    world: &LiveWorld<'_>,
    analysis: &EventAnalysis<'_>,
    mutes: &Mutes,
    can_record: bool,
) -> Response {
    let concerns_rules = analysis.holds_any(Topics::ALL);
    let book = if concerns_rules { world.app.notes.rules() } else { RuleBook::default() };
    let attended = world.is_attended();
    let mut response = respond(analysis, &RuleContext { book: &book, mutes, attended, can_record });
    neighbours::each(world.app, analysis, |Neighbour { name, analysis, book, mutes }| {
        response
            .add_from(name, respond(analysis, &RuleContext { book, mutes, attended, can_record }));
    });
    response
}

fn finish(app: &App, analysis: &EventAnalysis<'_>, response: &mut Response, advice: Vec<Advice>) {
    response.deliver(analysis, advice);
    safety_net::hold_for_loss(analysis.event, response);
    let limits = ClientLimits {
        listens_before_calls: app.agent.listens_before_calls(),
        can_hold_a_stop: app.agent.can_hold_a_stop(),
    };
    response.fit_to_client(&analysis.event.kind, limits);
    response.reply.cap();
    response.facts.extend(response.reply.facts());
}

/// Plays the events of a compaction that the client did not announce, the first time that its summary shows.
fn catch_up_on_compaction(app: &App, event: &Event, summary: String) {
    let (ledger, what) = (app.ledger(&event.session), files::digest(&summary));
    if ledger.peek().said_once.contains(&what) {
        return;
    }
    let mut response = Response { facts: vec![Fact::SaidOnce { what }], ..Response::default() };
    let start = EventKind::Start { source: StartSource::Compact };
    for kind in [EventKind::Compacting, start, EventKind::Compacted { summary }] {
        response.reply = handle(app, &event.with_kind(kind));
        response.postpone();
    }
    record::add_facts(app, &ledger, event, response.facts);
}

/// A tool hook trusts the compiled rules. These are the events at which the notes' files are looked at again.
fn must_scan_notes(app: &App, analysis: &EventAnalysis<'_>) -> bool {
    let is_note = |write: &Write| app.notes.concerns(&write.place.absolute());
    match &analysis.event.kind {
        EventKind::Start { .. } | EventKind::Prompt { .. } => true,
        EventKind::After { .. } => {
            analysis.writes().iter().any(is_note)
                || analysis.script().commands.iter().any(replaces_files)
        }
        _ => false,
    }
}

/// Whether a command may bring in other files wholesale, notes among them.
pub(super) fn replaces_files(command: &Command) -> bool {
    match Git::read(command) {
        Some(git) => listed(GIT_THAT_CHANGES_FILES, git.subcommand),
        None => {
            listed("gh glab jj gt hg", &command.invocation.program)
                || command.text.contains(".wont")
        }
    }
}
