//! When the copies of unsaved work are made, and how word of a loss gets into a reply.

use std::io;
use std::mem::take;
use std::time::Duration;

use wont_core::event::{Event, EventKind};
use wont_core::judge::EventAnalysis;
use wont_core::reply::{Decision, Reply};
use wont_core::respond::Response;
use wont_core::session::Fact;
use wont_git::ChangedFile;
use wont_store::files;
use wont_store::log::OrLog;

use super::record::add_facts;
use crate::app::App;
use crate::copies::scan::Scan;
use crate::copies::{before, notice};

/// A client ends a second hook after a minute, and a blocking one after ten seconds.
pub(super) const TIME_IN_BACKGROUND: Duration = Duration::from_secs(45);
pub(super) const TIME_WHILE_BLOCKING: Duration = Duration::from_secs(6);
/// For a scan that another process would make anyway.
const TIME_TO_BE_EARLY: Duration = Duration::from_millis(1500);

/// Copies what has changed, and records any loss. Returns git's status, which has other uses.
pub(super) fn scan(app: &App, event: &Event, time: Duration) -> Option<Vec<ChangedFile>> {
    let mut scan = Scan::begin(app, time).or_log("copy unsaved work")??;
    let is_copied = scan.copy(&event.session).or_log("copy unsaved work").is_some();
    let status = scan.status.take();
    if is_copied {
        judge(app, event, &mut scan).and_then(|()| scan.finish()).or_log("keep the copies");
    }
    status
}

/// A call that cannot be read waits for a worktree's first scan, which may be under way or may never have been due.
pub(super) fn scan_if_new(app: &App, analysis: &EventAnalysis<'_>) {
    let is_new = || app.copies().watch(&app.project.root).is_none();
    if before::has_hidden_effects(analysis)
        && app.keeps_copies_of(&app.project.root)
        && is_new()
        // Where no watch can be written, every call would seem to be the first.
        && files::probe(&app.folders.cache).is_ok()
        && let Ok(Some(mut scan)) = Scan::begin(app, TIME_TO_BE_EARLY)
        && is_new()
    {
        scan.copy(&analysis.event.session).or_log("copy unsaved work");
    }
}

/// Scans ahead of the background, so that the agent hears of a loss along with the call's own result.
pub(super) fn scan_early(app: &App, event: &Event) {
    if let Ok(Some(mut scan)) = Scan::begin(app, TIME_TO_BE_EARLY)
        && scan.awaits(event)
        && scan.copy(&event.session).or_log("copy unsaved work").is_some()
        // A file that is gone may have moved to one that has not been looked at.
        && scan.is_whole
    {
        judge(app, event, &mut scan).or_log("keep the copies");
    }
}

/// The fact is written within the scan, so that whoever waited for that finds it.
fn judge(app: &App, event: &Event, scan: &mut Scan<'_>) -> io::Result<()> {
    let Some(loss) = scan.judge(Some(event))? else { return Ok(()) };
    let mutes = app.notes.mutes().in_session(&event.session);
    if let Some(fact) = notice::fact(app, event, &mutes, loss) {
        add_facts(app, &app.ledger(&event.session), event, vec![fact]);
    }
    Ok(())
}

/// Adds the losses that were found after the rest of the reply was made.
pub(super) fn tell_now(app: &App, analysis: &EventAnalysis<'_>, reply: &mut Reply) {
    let (event, mut response) = (analysis.event, Response::default());
    let ledger = app.ledger(&event.session);
    response.deliver(analysis, notice::due(&ledger.peek(), event));
    if !response.facts.is_empty() {
        response.facts.extend(response.reply.facts());
        add_facts(app, &ledger, event, response.facts);
        reply.context.splice(..0, response.reply.context);
        reply.notices.splice(..0, response.reply.notices);
    }
}

/// At a stop the agent reads nothing unless the turn goes on.
pub(super) fn hold_for_loss(event: &Event, response: &mut Response) {
    let tells_of_loss = response.facts.iter().any(|fact| matches!(fact, Fact::ToldOfLoss { .. }));
    if tells_of_loss
        && matches!(event.kind, EventKind::Stop { .. })
        && response.reply.decision == Decision::None
    {
        response.reply.decision = Decision::Hold(take(&mut response.reply.context).join("\n\n"));
    }
}
