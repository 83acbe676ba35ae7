//! One event, from the rules' verdict to the ledger.

use wont_core::config::Profile;
use wont_core::event::{CallStatus, Event, EventKind, ToolAction};
use wont_core::judge::{Occasion, Write};
use wont_core::mutes::Mutes;
use wont_core::reply::{Decision, Reply};
use wont_core::respond::{ADVICE_BYTES, Response, Setting, respond};
use wont_core::rule::{RuleBook, Topics};
use wont_core::session::{Fact, observe};
use wont_core::text::excerpt;
use wont_core::world::World;
use wont_shell::git::Git;
use wont_shell::{Command, listed};
use wont_store::notes::Look;

use super::record::record;
use super::{afterwards, notices, withheld};
use crate::app::App;
use crate::knowledge::{decisions, survey};
use crate::live::Live;
use crate::neighbours::{self, Neighbour};
use crate::{brief, desktop, learning, mute, route};

/// What adds to a response once the rules have spoken. Each is called for every event, so it
/// looks at the event's kind before it opens anything.
const ADVISERS: &[fn(&Hook<'_>, &mut Response)] = &[
    crate::repair::attend,
    brief::at_start,
    learning::capture::watch,
    crate::init::offer,
    decisions::at_prompt,
    decisions::raise_revisits,
    crate::health::observer::attend,
    crate::rhythm::saving::ask,
    crate::rhythm::opening::ask_where_to_start,
    crate::sensors::tell_news,
    route::at_prompt,
    afterwards::note_launch,
    notices::of_saved_note,
    notices::of_faults,
    mute::offer_exceptions,
    withheld::carry_over,
];

const GIT_THAT_CHANGES_FILES: &str = "pull checkout switch merge rebase reset restore stash \
    cherry-pick revert am apply clean rm mv bisect sparse-checkout";

/// An event in its surroundings.
pub struct Hook<'a> {
    pub app: &'a App,
    pub event: &'a Event,
    pub world: &'a Live<'a>,
    pub occasion: &'a Occasion<'a>,
    pub mutes: Mutes,
}

pub fn handle(app: &App, event: &Event) -> Reply {
    if matches!(event.kind, EventKind::Start { .. }) {
        survey::catch_up(app);
    }
    let ledger = app.ledger(&event.session);
    let world = Live::of_ledger(app, &ledger);
    let occasion = Occasion::new(event, &world);
    let mutes = app.notes.mutes().in_session(&event.session);
    let hook = Hook { app, event, world: &world, occasion: &occasion, mutes };
    if hook.must_look_at_notes() {
        world.look(Look::AtFiles);
    }
    let Response { mut reply, facts } = hook.respond(true);
    if let Err(error) = record(&ledger, event, [observe(&occasion), facts].concat(), &world) {
        reply = hook.respond(false).reply;
        notices::of_unwritable_ledger(&hook, &error, &mut reply);
    }
    if let (Decision::Deny(reason), Some(_)) = (&reply.decision, world.confinement()) {
        desktop::notify("Wont refused a call", &excerpt(reason, 200));
    }
    afterwards::follow(app, &occasion, &mut reply);
    reply
}

impl Hook<'_> {
    /// Whether Wont may say things that no rule called for.
    pub fn may_volunteer(&self) -> bool {
        self.app.config.profile > Profile::Minimal && !self.mutes.silence_all()
    }

    /// Adds text to the agent's context if the budget has room for it.
    pub fn advise(&self, response: &mut Response, text: String) -> bool {
        let mind = self.world.session().mind(self.event.subagent.as_deref());
        let fits = mind.spent + response.spent() + text.len() <= ADVICE_BYTES;
        if fits {
            response.facts.push(Fact::Spent { bytes: text.len() });
            response.reply.context.push(text);
        }
        fits
    }

    /// What Wont's `remember` tool answered, if this is that answer.
    pub fn remembered(&self) -> Option<&str> {
        let EventKind::After { call, result } = &self.event.kind else { return None };
        let is_remember =
            matches!(call.action, ToolAction::Own { .. }) && call.tool.ends_with("remember");
        result
            .output
            .lines()
            .next()
            .filter(|_| is_remember && result.status == CallStatus::Succeeded)
    }

    /// True the first time that a session asks about `what`.
    pub fn is_first(&self, response: &mut Response, what: String) -> bool {
        let is_first = !self.world.session().said_once.contains(&what);
        response.facts.extend(is_first.then_some(Fact::SaidOnce { what }));
        is_first
    }

    fn respond(&self, can_record: bool) -> Response {
        let concerns_rules = self.occasion.topics() != Topics::default();
        let book = if concerns_rules { self.app.notes.rules() } else { RuleBook::default() };
        let attended = self.world.is_attended();
        let setting = Setting { book: &book, mutes: &self.mutes, attended, can_record };
        let mut response = respond(self.occasion, &setting);
        neighbours::each(self.app, self.occasion, |Neighbour { name, occasion, book, mutes }| {
            let setting = Setting { book, mutes, attended, can_record };
            response.add_from(name, respond(occasion, &setting));
        });
        ADVISERS.iter().for_each(|adviser| adviser(self, &mut response));
        response.reply.cap();
        response.facts.extend(response.reply.facts());
        response
    }

    /// A tool hook trusts the compiled rules. These are the events at which the files are looked at again.
    fn must_look_at_notes(&self) -> bool {
        let is_note = |write: &Write| self.app.notes.concerns(&write.place.absolute());
        match &self.event.kind {
            EventKind::Start { .. } | EventKind::Prompt { .. } => true,
            EventKind::After { .. } => {
                self.occasion.writes().iter().any(is_note)
                    || self.occasion.script().commands.iter().any(replaces_files)
            }
            _ => false,
        }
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
