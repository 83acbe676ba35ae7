//! One event, from the rules' verdict to the ledger.

use std::cell::OnceCell;
use std::io;

use wont_core::event::{CallStatus, Event, EventKind, StartSource, ToolAction};
use wont_core::judge::Occasion;
use wont_core::mutes::Mutes;
use wont_core::redacted::Redacted;
use wont_core::reply::{Decision, Reply};
use wont_core::respond::{Response, Setting, respond};
use wont_core::rule::{RuleBook, Topics};
use wont_core::session::{Entry, Fact, observe};
use wont_core::text::{count, excerpt};
use wont_core::world::World;
use wont_shell::git::Git;
use wont_shell::listed;
use wont_store::files::digest;
use wont_store::ledger::Ledger;

use super::afterwards;
use crate::app::{self, App};
use crate::live::{Live, Past};
use crate::{brief, desktop, mute, process};

/// The longest text that the ledger keeps of an event.
const LONGEST_TEXT: usize = 64 << 10;
const GIT_THAT_CHANGES_FILES: &str = "pull checkout switch merge rebase reset restore stash cherry-pick revert am apply clean rm mv bisect sparse-checkout";

pub fn handle(app: &App, event: &Event) -> Reply {
    let (ledger, catalog) = (app.ledger(&event.session), OnceCell::new());
    let world = Live::new(app, Past::Ledger(&ledger), &catalog);
    let occasion = Occasion::new(event, &world);
    let hook = Hook {
        app,
        event,
        world: &world,
        occasion: &occasion,
        mutes: app.notes.mutes().in_session(&event.session),
    };
    if hook.notes_may_have_changed() {
        world.catalog();
    }
    let mut response = hook.respond(true);
    if !catalog.get().is_none_or(|catalog| catalog.broken.is_empty()) || !app.faults.is_empty() {
        hook.report_faults(&mut response);
    }
    let facts = [observe(&occasion), afterwards::launch(&occasion), response.facts].concat();
    let mut reply = response.reply;
    if let Err(error) = record(&ledger, event, facts, &world) {
        reply = hook.respond(false).reply;
        // With nowhere to note that it was said, once a session has to mean at its start.
        if matches!(event.kind, EventKind::Start { .. }) {
            reply.notices.push(format!(
                "Wont {error}. Rules hold, but nothing is tracked until that folder can be written."
            ));
        }
    }
    if let (Decision::Deny(reason), Some(_)) = (&reply.decision, world.confinement()) {
        desktop::notify("Wont refused a call", &excerpt(reason, 200));
    }
    if !app::runs_background_jobs()
        && matches!(event.kind, EventKind::After { .. })
        && occasion.is_opaque()
    {
        drop(ledger);
        reply.context.extend(afterwards::look(app, event).context);
    }
    reply
}

/// Whether a person can answer `ask`.
pub(super) fn is_attended(world: &Live<'_>) -> bool {
    world.app.client.attended() && world.confinement().is_none()
}

struct Hook<'a> {
    app: &'a App,
    event: &'a Event,
    world: &'a Live<'a>,
    occasion: &'a Occasion<'a>,
    mutes: Mutes,
}

impl Hook<'_> {
    fn respond(&self, can_record: bool) -> Response {
        let book = if self.occasion.topics() == Topics::default() {
            RuleBook::default()
        } else {
            self.app.notes.rules()
        };
        let setting = Setting {
            book: &book,
            mutes: &self.mutes,
            attended: is_attended(self.world),
            can_record,
        };
        let mut response = respond(self.occasion, &setting);
        match &self.event.kind {
            EventKind::Start { source } => {
                let brief = brief::brief(self.world, self.event, &self.mutes);
                response.add_briefing(brief.briefing);
                response
                    .reply
                    .notices
                    .extend(brief.notices.into_iter().filter(|_| *source != StartSource::Compact));
            }
            EventKind::SubagentStart { .. } => {
                response.add_briefing(brief::brief_subagent(self.world, &self.mutes))
            }
            EventKind::After { call, result }
                if result.status == CallStatus::Succeeded && is_remember(call) =>
            {
                let saved = result.output.lines().next().unwrap_or_default();
                response
                    .reply
                    .notices
                    .push(format!("Wont: {} (`wont undo` takes it back)", excerpt(saved, 160)));
                response.reply.notices.retain(|_| !saved.starts_with(crate::memory::ALREADY_KNOWN));
            }
            EventKind::Stop { .. } => {
                mute::offer_exceptions(self.world, &self.event.session, &mut response)
            }
            _ => {}
        }
        response
    }

    /// A tool hook trusts the compiled rules. These are the events at which the files are looked at again.
    fn notes_may_have_changed(&self) -> bool {
        let script = || self.occasion.script();
        let replaces_files = |command| match Git::read(command) {
            Some(git) => listed(GIT_THAT_CHANGES_FILES, git.subcommand),
            None => {
                listed("gh glab jj gt hg", &command.invocation.program)
                    || command.text.contains(".wont")
            }
        };
        match &self.event.kind {
            EventKind::Start { .. } | EventKind::Prompt { .. } => true,
            EventKind::After { .. } => {
                self.occasion
                    .writes()
                    .iter()
                    .any(|write| self.app.notes.concerns(&write.place.absolute()))
                    || script().commands.iter().any(replaces_files)
            }
            _ => false,
        }
    }

    /// Each fault once a session, and only where the client shows it.
    fn report_faults(&self, response: &mut Response) {
        if !matches!(
            self.event.kind,
            EventKind::Start { .. } | EventKind::Prompt { .. } | EventKind::After { .. }
        ) {
            return;
        }
        let broken = &self.world.catalog().broken;
        let others = if broken.len() > 1 {
            format!(" and {}", count(broken.len() - 1, "other note"))
        } else {
            String::new()
        };
        let notes = broken.first().map(|first| {
            format!("skipping a note{others} until mended: {first}. `wont doctor` lists them.")
        });
        for fault in self.app.faults.iter().chain(&notes) {
            let what = digest(fault);
            if !self.world.session().said_once.contains(&what) {
                response
                    .reply
                    .notices
                    .push(format!("Wont: {}", excerpt(&wont_core::secrets::redact(fault), 500)));
                response.facts.push(Fact::SaidOnce { what });
            }
        }
    }
}

fn is_remember(call: &wont_core::event::ToolCall) -> bool {
    matches!(call.action, ToolAction::Own { .. }) && call.tool.ends_with("remember")
}

fn record(ledger: &Ledger, event: &Event, facts: Vec<Fact>, world: &Live<'_>) -> io::Result<()> {
    let is_history = match &event.kind {
        EventKind::Prompt { .. } | EventKind::After { .. } | EventKind::Stop { .. } => true,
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
    let entry = Entry { event: is_history.then(|| event.clone()), ..Entry::about(event, facts) };
    ledger.append(&Redacted::new(entry).cut(LONGEST_TEXT))?;
    if has_worked {
        ledger.mark_work(event.branch.as_deref().unwrap_or_default(), process::parent())?;
    }
    Ok(())
}
