//! Tells the agent and the user of a loss.
//!
//! Whichever process finds a loss only writes it to the session's ledger, and the next blocking hook tells it. What a
//! hook that the client does not wait for prints never reaches the user.

use std::path::Path;

use wont_core::advice::{Advice, Priority};
use wont_core::event::{Event, EventKind};
use wont_core::mutes::Mutes;
use wont_core::session::{Fact, LostWork, RESCUE_NOTE, Session};
use wont_core::spec::Action;
use wont_core::text::{one_line, some_of};
use wont_core::world::World;
use wont_store::copies::Harm;

use super::scan::{Damage, Loss};
use crate::app::App;
use crate::hook::Hook;

const MOST_NAMED: usize = 8;

/// The fact by which a session remembers a loss, unless the user wants no word of it.
pub fn fact(
    app: &App,
    event: &Event,
    mutes: &Mutes,
    Loss { cause, mut files }: Loss,
) -> Option<Fact> {
    let EventKind::After { call, .. } = &event.kind else { return None };
    files.retain(|file| !mutes.silence(RESCUE_NOTE, Some(&file.path)));
    let cards = app.notes.catalog().cards;
    if files.is_empty() || cards.iter().any(|note| !note.is_active() && note.key() == RESCUE_NOTE) {
        return None;
    }
    let names: Vec<String> = files.iter().map(name).collect();
    let what =
        format!("Unsaved work was lost while `{cause}` ran: {}.", some_of(&names, MOST_NAMED));
    let copied: Vec<&Damage> = files.iter().filter(|file| file.has_copy).collect();
    let (for_agent, for_user) = match copied.len() {
        0 => ("Tell the user.".to_owned(), String::new()),
        number => {
            let way = if number > MOST_NAMED {
                "`wont rescue` lists the copies, and `wont rescue PATH` puts a file or a folder back.".to_owned()
            } else {
                let paths: Vec<String> =
                    copied.iter().map(|file| argument(app, &event.cwd, &file.path)).collect();
                format!("`wont rescue {}` puts it back.", paths.join(" "))
            };
            (
                format!(
                    "{way} Unless the loss was intended, do that before you go on, and tell the user."
                ),
                way,
            )
        }
    };
    Some(Fact::LostWork(LostWork {
        call: call.id.clone(),
        subagent: event.subagent.clone(),
        files: files.len(),
        copied: copied.len(),
        for_agent: format!("Wont [{RESCUE_NOTE}]: {what} {for_agent}"),
        for_user: format!("Wont: {what} {for_user}").trim_end().to_owned(),
    }))
}

/// The losses that wait to be told.
pub fn tell(hook: &Hook<'_>) -> Vec<Advice> {
    match hook.event.kind {
        EventKind::Prompt { .. }
        | EventKind::Notice
        | EventKind::After { .. }
        | EventKind::BatchEnd { .. }
        | EventKind::Stop { .. } => due(hook.world.session(), hook.event),
        _ => Vec::new(),
    }
}

/// A subagent hears of its own losses, and the main agent of those that a subagent has left behind.
pub fn due(session: &Session, event: &Event) -> Vec<Advice> {
    let has_left =
        |id: &String| !session.subagents.get(id).is_some_and(|subagent| subagent.running);
    let is_due = |lost: &&LostWork| {
        lost.subagent == event.subagent
            || (event.subagent.is_none() && lost.subagent.iter().all(has_left))
    };
    let advice = |lost: &LostWork| {
        let fired = Fact::Fired { note: RESCUE_NOTE.to_owned(), action: Action::Tell };
        Advice::to_agent(Priority::Required, &lost.for_agent)
            .with_notice(lost.for_user.clone())
            .recording([fired, Fact::ToldOfLoss { call: lost.call.clone() }])
    };
    session.lost_work.iter().filter(is_due).map(advice).collect()
}

pub fn in_words(harm: Harm) -> &'static str {
    match harm {
        Harm::Deleted => "deleted",
        Harm::Emptied => "emptied",
        Harm::Replaced => "replaced",
        Harm::Reverted => "reverted",
        Harm::Rescued => "rescued",
    }
}

fn name(file: &Damage) -> String {
    let copy = if file.has_copy { "" } else { ", and has no copy" };
    format!("{} ({}{copy})", one_line(&file.path), in_words(file.harm))
}

/// A file as a command in `cwd` names it.
fn argument(app: &App, cwd: &Path, path: &str) -> String {
    let file = app.project.root.join(path);
    let name = file.strip_prefix(cwd).unwrap_or(&file).to_string_lossy();
    let name = if name.starts_with('-') { format!("./{name}") } else { name.into_owned() };
    one_line(&shlex::try_quote(&name).unwrap_or_default())
}
