//! The user's off switches: one note or all, for a session or until undone, and exceptions for one target.

use anyhow::{Result, bail, ensure};
use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::EventKind;
use wont_core::mutes::Mute;
use wont_core::note::Scope;
use wont_core::text::excerpt;
use wont_core::world::World;
use wont_store::files::digest;
use wont_store::ledger::ProjectFact;

use crate::app::App;
use crate::hook::Hook;
use crate::project_secrets::ProjectSecrets;
use crate::quiet;
use crate::sessions::short_id;

/// How many sessions must have said yes to one target before a lasting exception is offered.
const SESSIONS_BEFORE_OFFER: usize = 3;

pub fn mute(app: &App, mute: Mute, scope: Scope) -> Result<String> {
    if let Some(mut target) = mute.target.clone() {
        ensure!(
            ProjectSecrets::of(app).held_by(&mut target).is_empty(),
            "that target holds one of the project's secrets, which Wont does not store. Mute the note without a target"
        );
    }
    let mut editor = app.notes.editor()?;
    let mut mutes = app.notes.mutes_of(scope);
    let what = describe(&mute);
    let ending = mute.note.as_ref().map(|note| format!(" {note}")).unwrap_or_default();
    if mutes.0.contains(&mute) {
        return Ok(format!("Already muted: {what}. `wont unmute{ending}` ends it."));
    }
    // A mute for a session that is long gone has done its work.
    mutes.0.retain(|old| {
        old.session.as_ref().is_none_or(|session| app.ledger(session).path().exists())
    });
    let guards =
        if mute.note.is_none() { " That includes the built-in safety checks." } else { "" };
    mutes.0.push(mute);
    editor.set_mutes(scope, &mutes);
    editor.commit(&format!("Mute {}", wont_core::secrets::redact(&what)))?;
    Ok(format!(
        "Muted {what}{}.{guards} `wont unmute{ending}` ends it.",
        if scope == Scope::Global { ", in every project" } else { "" }
    ))
}

/// Ends the mutes of one note, or all of them.
pub fn unmute(app: &App, note: Option<&str>) -> Result<String> {
    let note = note.map(|note| note.trim_matches(['[', ']']));
    let mut editor = app.notes.editor()?;
    let mut ended = Vec::new();
    for scope in [Scope::Project, Scope::Global] {
        let mut mutes = app.notes.mutes_of(scope);
        let before = ended.len();
        ended.extend(
            mutes
                .0
                .extract_if(.., |mute| note.is_none() || mute.note.as_deref() == note)
                .map(|mute| describe(&mute)),
        );
        if ended.len() > before {
            editor.set_mutes(scope, &mutes);
        }
    }
    let project = app.project_ledger().state();
    let is_meant =
        |id: &&String| note.is_none_or(|note| note == *id) && quiet::is_quiet(app, &project, id);
    for id in project.ignored.keys().filter(is_meant) {
        app.project_ledger().append(&[ProjectFact::Heeded { note: id.clone() }])?;
        ended.push(format!("[{id}]"));
    }
    if ended.is_empty() {
        match note {
            None => bail!("nothing is muted"),
            Some(_) if app.notes.mutes().in_session("").silence_all() => {
                bail!("all notes are muted together; `wont unmute` ends that")
            }
            Some(note) => bail!("`{note}` is not muted; `wont status` lists what is"),
        }
    }
    editor.commit(&format!("Unmute {}", note.unwrap_or("all")))?;
    Ok(format!("No longer muted: {}.", ended.join("; ")))
}

pub fn describe(mute: &Mute) -> String {
    let note = mute.note.as_ref().map_or("all notes".to_owned(), |note| format!("[{note}]"));
    let target = mute.target.as_ref().map(|target| format!(" for {target}")).unwrap_or_default();
    let session = mute
        .session
        .as_ref()
        .map(|session| format!(" in session {}", short_id(session)))
        .unwrap_or_default();
    format!("{note}{target}{session}")
}

/// At a stop: counts this session's yeses, and offers an exception for one that keeps being given.
pub fn offer_exceptions(hook: &Hook<'_>) -> Vec<Advice> {
    let mut advice = Vec::new();
    if !matches!(hook.event.kind, EventKind::Stop { .. }) {
        return advice;
    }
    for (note, target) in &hook.world.session().approved {
        let once = Once::Session(digest(format!("approved {note} {target}")));
        if hook.was_said(&once) {
            continue;
        }
        let (question, session) = (digest(format!("{note} {target}")), digest(&hook.event.session));
        let earlier = hook.world.project_state().approvals.get(&question);
        let sessions = 1 + earlier.into_iter().flatten().filter(|other| **other != session).count();
        hook.app.record(&[ProjectFact::Approved { question, session }]);
        if !sessions.is_multiple_of(SESSIONS_BEFORE_OFFER) {
            advice.push(Advice::silent().once(once));
            continue;
        }
        let command =
            shlex::try_join(["wont", "mute", note, "--target", target]).unwrap_or_default();
        let offer = format!(
            "Wont: you have allowed {} in {sessions} sessions. To stop being asked: {command}",
            excerpt(target, 80)
        );
        advice.push(Advice::to_user(Priority::Required, offer).once(once));
    }
    advice
}
