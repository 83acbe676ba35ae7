//! Writes an event and what was learned from it to the session's ledger.

use std::io;
use std::path::Path;

use wont_agents::{Agent, Claude};
use wont_core::advice::Once;
use wont_core::event::{CallResult, CallStatus, Event, EventKind, StartSource};
use wont_core::judge::EventAnalysis;
use wont_core::redacted::{Redact, Redacted};
use wont_core::session::{Entry, Fact, Session};
use wont_core::world::World;
use wont_store::ledger::{Ledger, ProjectFact, Worker};
use wont_store::log::OrLog;
use wont_store::purged_values::PurgedValues;
use wont_store::{files, last_run};

use super::excluded;
use crate::app::App;
use crate::live::LiveWorld;
use crate::project_secrets::ProjectSecrets;
use crate::{failing_tests, ingest, process, quiet};

/// The longest text that the ledger keeps of an event.
const LONGEST_TEXT: usize = 64 << 10;

/// Notes what must be known before the event is judged. [`record`] reports a ledger that fails.
pub(super) fn introduce(app: &App, event: &Event, batch: Option<u64>) {
    let begins = matches!(event.kind, EventKind::Start { .. } | EventKind::Prompt { .. });
    let runs_in = (begins && app.agent.name() != Claude.name())
        .then(|| Fact::RunsIn { agent: app.agent.name().to_owned() });
    if let Some(fact) = runs_in.or(batch.map(|batch| Fact::InBatch { batch })) {
        // The event's own line has the branch, unless its folder is excluded.
        let entry = Entry { branch: None, ..Entry::about(event, vec![fact]) };
        app.ledger(&event.session).append(&Redacted::new(entry)).or_log("write the session's log");
    }
}

/// Has a session that starts hide the values that were purged. One that goes on from an earlier
/// learns its secrets again, since their hashes ended with it.
pub(super) fn restore_secrets(
    app: &App,
    event: &Event,
    transcript: Option<&Path>,
) -> anyhow::Result<()> {
    let EventKind::Start { source } = event.kind else { return Ok(()) };
    let mut secrets = PurgedValues::read(&app.folders)?.values;
    if let Some(transcript) = transcript
        && matches!(source, StartSource::Resume | StartSource::Fork)
    {
        secrets.merge(&ingest::secrets_in_transcript(app, transcript)?);
    }
    Ok(app.ledger(&event.session).keep_hidden(secrets, event.at)?)
}

/// Has the session hide those of the project's credentials that the event holds. [`record`] reports a ledger that fails.
pub(super) fn learn_secrets(app: &App, event: &mut Event) {
    let mut has_text = false;
    event.each_text(&mut |_| has_text = true);
    let Some(secrets) = has_text.then(|| ProjectSecrets::at_hand(app)) else { return };
    let held = secrets.held_by(event);
    if held.is_empty() {
        return;
    }
    let ledger = app.ledger(&event.session);
    let known = ledger.peek().secrets;
    let mut seen = known.clone();
    held.iter().for_each(|secret| seen.add(secret));
    ledger.keep_hidden(seen.since(&known), event.at).or_log("write the session's log");
}

pub(super) fn record(
    ledger: &Ledger,
    analysis: &EventAnalysis<'_>,
    facts: Vec<Fact>,
    world: &LiveWorld<'_>,
) -> io::Result<()> {
    let event = analysis.event;
    let is_history = match &event.kind {
        EventKind::Prompt { .. } | EventKind::After { .. } => true,
        EventKind::Stop { .. } => !world.session().turn.was_excluded,
        EventKind::Interrupt | EventKind::Compacted { .. } => true,
        EventKind::BatchEnd { rejected } => !rejected.is_empty(),
        _ => false,
    };
    if facts.is_empty() && !is_history {
        return Ok(());
    }
    // A resumed session has a new process, and one that switched branches has taken its work along.
    let has_worked = match event.kind {
        EventKind::Start { .. } | EventKind::Stop { .. } => world.session().has_work(),
        _ => facts.iter().any(|fact| matches!(fact, Fact::Wrote { .. } | Fact::Committed { .. })),
    };
    let tested = failing_tests::branches_tested(&facts, event);
    if facts.contains(&Fact::Branched) {
        failing_tests::forget(world.app, event.branch.as_deref());
    }
    let is_excluded = world.app.excludes(event);
    // A guard looks for credentials in more folders than every hook has time for.
    let is_stop =
        |fact: &Fact| matches!(fact, Fact::Attempted { refused: true, .. } | Fact::Asked { .. });
    let secrets = facts.iter().any(is_stop).then(|| ProjectSecrets::of_call(analysis));
    let history = is_history.then(|| event.clone()).or_else(|| as_refused(event, &facts));
    let entry = Entry { event: history, ..Entry::about(event, facts) };
    append(world.app, ledger, world.session(), entry, is_excluded, secrets.as_ref())?;
    if matches!(event.kind, EventKind::End) {
        ledger.expire()?;
        quiet::follow(world.app, ledger.session_id(), world.session());
        world.app.record(&[ProjectFact::Ended { session: ledger.session_id().to_owned() }]);
    }
    for branch in tested.iter().filter(|_| !is_excluded) {
        failing_tests::follow(
            world.app,
            world.project_state(),
            ledger.session_id(),
            branch.as_deref(),
        );
    }
    if has_worked && !is_excluded {
        mark_work(world, ledger, event, process::parent());
    }
    Ok(())
}

/// A client reports no result for a call that Wont refused, and not every session has a transcript that shows it.
fn as_refused(event: &Event, facts: &[Fact]) -> Option<Event> {
    let EventKind::Before { call } = &event.kind else { return None };
    let result = CallResult { status: CallStatus::Blocked, ..CallResult::default() };
    let is_refused = facts.iter().any(|fact| matches!(fact, Fact::Attempted { refused: true, .. }));
    is_refused.then(|| event.with_kind(EventKind::After { call: call.clone(), result }))
}

/// For facts that are found after the event has been recorded.
pub(super) fn add_facts(app: &App, ledger: &Ledger, event: &Event, facts: Vec<Fact>) {
    let is_excluded = app.excludes(event);
    append(app, ledger, &ledger.peek(), Entry::about(event, facts), is_excluded, None)
        .or_log("write the session's log");
}

/// Records what was said under keys that outlast the session.
pub(super) fn keep_said(app: &App, event: &Event, keys: Vec<Once>) {
    let mut facts = Vec::new();
    for once in keys {
        match once {
            Once::Project { topic, value } => facts.push(ProjectFact::Said {
                topic,
                value,
                session: event.session.clone(),
                at: event.at,
            }),
            Once::Week(name) => last_run::record(&app.folders, name, event.at),
            Once::Rule(_) | Once::Context(_) | Once::Session(_) => {}
        }
    }
    app.record(&facts);
}

/// Lets a later session on this branch find this one's work.
pub(super) fn mark_work(
    world: &LiveWorld<'_>,
    ledger: &Ledger,
    event: &Event,
    client: Option<u32>,
) {
    let branch = files::digest(event.branch.as_deref().unwrap_or_default());
    let worker = Worker { session: ledger.session_id().to_owned(), branch, client };
    if !world.project_state().has_recent_worker(&worker) {
        world.app.record(&[ProjectFact::Worked(worker)]);
    }
}

fn append(
    app: &App,
    ledger: &Ledger,
    session: &Session,
    mut entry: Entry,
    is_excluded: bool,
    secrets: Option<&ProjectSecrets>,
) -> io::Result<()> {
    if is_excluded {
        excluded::reduce(app, &mut entry);
    }
    let mut seen = session.secrets.clone();
    secrets.inspect(|secrets| _ = secrets.learn(&mut entry, &mut seen));
    let entry = Redacted::in_session(entry, &mut seen).cut(LONGEST_TEXT);
    ledger.keep_hidden(seen.since(&session.secrets), entry.at)?;
    ledger.append(&entry)
}
