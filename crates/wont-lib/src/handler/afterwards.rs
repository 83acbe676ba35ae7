//! The slow part of a hook: copies unsaved work, finds what a script or a formatter changed and holds that to the rules on files,
//! follows edits to what they may break, and surveys the notes when a session starts.
//! It asks git about the whole tree, so it runs beside the agent's work.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use wont_core::event::{CallStatus, Edit, Event, EventKind, FileEdit, Prior, ToolAction, ToolCall};
use wont_core::judge::EventAnalysis;
use wont_core::machine::Machine;
use wont_core::mutes::Mutes;
use wont_core::reply::{Decision, Reply};
use wont_core::respond::{Response, RuleContext, respond_afterwards};
use wont_core::session::{Fact, Launch};
use wont_core::world::World;
use wont_git::{ChangedFile, FileState};
use wont_guards::Guards;
use wont_shell::Host;
use wont_store::files;

use super::{replaces_files, safety_net};
use crate::app::App;
use crate::copies::before;
use crate::hook::Hook;
use crate::knowledge::{cascade, decisions, survey};
use crate::live::LiveWorld;
use crate::process;
use crate::system::Job;

/// File times come from a coarser clock than the system's own.
const CLOCK_SLACK_MILLISECONDS: i64 = 5;
/// More than this is a checkout or a generator's output, of which a sample says enough.
const MOST_FILES: usize = 200;

/// What does the work.
#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    /// A second hook, which the client does not wait for.
    SecondHook,
    /// A job that the blocking hook starts, where the client has no such hooks.
    Job,
    BlockingHook,
}

/// Copies what a call puts at stake. At a start, a prompt or a result it hands the work over, or else does it now.
pub(super) fn follow(app: &App, analysis: &EventAnalysis<'_>, reply: &mut Reply) {
    let event = analysis.event;
    let is_result = matches!(event.kind, EventKind::After { .. });
    match event.kind {
        EventKind::Before { .. } => {
            if !matches!(reply.decision, Decision::Deny(_)) && may_change_files(analysis) {
                safety_net::scan_if_new(app, analysis);
                before::prepare(app, analysis);
            }
            return;
        }
        EventKind::After { .. } if may_change_files(analysis) => {}
        EventKind::Start { .. } | EventKind::Prompt { .. } => {}
        _ => return,
    }
    if !(app.system.hand_over)(Job::Afterwards(app.agent, event)) {
        reply.context.extend(look(app, event, Runner::BlockingHook).context);
    } else if is_result && before::looks_like_a_loss(app, analysis) {
        safety_net::scan_early(app, event);
    } else {
        return;
    }
    if is_result {
        safety_net::tell_now(app, analysis, reply);
    }
}

/// Notes when a command with unforeseeable effects starts.
pub(super) fn launch(analysis: &EventAnalysis<'_>) -> Option<Fact> {
    let EventKind::Before { call } = &analysis.event.kind else { return None };
    // This is held against the times of files, so it is not the clock that can be set.
    let clock = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
    analysis.is_opaque().then(|| Fact::Launched { call: call.id.clone(), clock })
}

fn may_change_files(analysis: &EventAnalysis<'_>) -> bool {
    before::has_hidden_effects(analysis)
        // A commit runs the repository's hooks, which stash and format.
        || !analysis.commits().is_empty()
        || !analysis.writes().is_empty()
        || analysis.script().commands.iter().any(replaces_files)
}

pub fn look(app: &App, event: &Event, runner: Runner) -> Reply {
    let time = match runner {
        Runner::BlockingHook => safety_net::TIME_WHILE_BLOCKING,
        Runner::SecondHook | Runner::Job => safety_net::TIME_IN_BACKGROUND,
    };
    let EventKind::After { call, result } = &event.kind else {
        safety_net::scan(app, event, time);
        if matches!(event.kind, EventKind::Start { .. }) && runner == Runner::SecondHook {
            survey::refresh(app);
        }
        return Reply::default();
    };
    let ledger = app.ledger(&event.session);
    let session = ledger.peek();
    let world = LiveWorld::of_session(app, &session);
    let foreseen = EventAnalysis::new(event, &world, &Guards);
    let mutes = app.notes.mutes().in_session(&event.session);
    let launch = session.launches.iter().rfind(|launch| launch.call == call.id);
    let is_due = launch.is_some() || may_change_files(&foreseen);
    let status = if is_due { safety_net::scan(app, event, time) } else { None };
    let found = launch.map(|launch| changed_since(launch, status, &world)).unwrap_or_default();
    let mut response = hold_to_rules(&found, call, &foreseen, &world, &mutes);
    let has_found_work = !response.facts.is_empty();
    if foreseen.script().commands.iter().any(replaces_files) {
        survey::refresh(app);
    }
    let hook =
        Hook { app, event, world: &world, analysis: &foreseen, mutes: &mutes, verdict: &response };
    let advice = match &call.action {
        ToolAction::Change { files } if result.status == CallStatus::Succeeded => {
            cascade::follow(&hook, files)
        }
        ToolAction::Run { .. } => [
            decisions::after_command(&hook),
            cascade::follow(&hook, &with_foreseen(found, &foreseen)),
        ]
        .concat(),
        _ => Vec::new(),
    };
    response.deliver(&foreseen, advice);
    response.reply.cap();
    if runner == Runner::Job {
        response.postpone();
    }
    response.facts.extend(response.reply.facts());
    if !response.facts.is_empty() {
        super::record::add_facts(app, &ledger, event, response.facts);
    }
    if has_found_work {
        // A job's parent is not the client.
        let client = process::parent().filter(|_| runner != Runner::Job);
        super::record::mark_work(&world, &ledger, event, client);
    }
    response.reply
}

fn hold_to_rules(
    found: &[FileEdit],
    call: &ToolCall,
    foreseen: &EventAnalysis<'_>,
    world: &LiveWorld<'_>,
    mutes: &Mutes,
) -> Response {
    // What the line spelt out in full was judged before it ran.
    let was_judged = |file: &FileEdit| {
        foreseen
            .writes()
            .iter()
            .any(|write| write.place.absolute() == file.path && write.is_spelt_out())
    };
    let files: Vec<FileEdit> = found.iter().filter(|file| !was_judged(file)).cloned().collect();
    if files.is_empty() {
        return Response::default();
    }
    if files.iter().any(|file| world.app.notes.concerns(&file.path)) {
        world.catalog();
    }
    let places = files.iter().map(|file| world.place(&file.path));
    let unrecorded =
        places.filter(|place| foreseen.writes().iter().all(|write| write.place != *place));
    let wrote: Vec<Fact> = unrecorded
        .map(|place| Fact::Wrote { place, during: Some(call.id.clone()), code: None })
        .collect();

    let call =
        ToolCall { id: call.id.clone(), tool: String::new(), action: ToolAction::Change { files } };
    let changes = foreseen.event.with_kind(EventKind::Before { call });
    let book = world.app.notes.rules();
    let setting =
        RuleContext { book: &book, mutes, attended: world.is_attended(), can_record: true };
    let mut response = respond_afterwards(&EventAnalysis::new(&changes, world, &Guards), &setting);
    response.facts.splice(..0, wrote);
    response
}

/// Adds the files that the line itself named. Their earlier text is git's to give.
fn with_foreseen(mut found: Vec<FileEdit>, foreseen: &EventAnalysis<'_>) -> Vec<FileEdit> {
    for path in foreseen.writes().iter().map(|write| write.place.absolute()).take(MOST_FILES) {
        if found.iter().all(|file| file.path != path) {
            found.push(FileEdit { path, edit: Edit::Insert(String::new()), prior: Prior::Unknown });
        }
    }
    found
}

/// The files that differ from git's index and were touched after the launch.
fn changed_since(
    launch: &Launch,
    status: Option<Vec<ChangedFile>>,
    world: &LiveWorld<'_>,
) -> Vec<FileEdit> {
    let root = world.root();
    let status = status.unwrap_or_else(|| wont_git::status(root, &[]).unwrap_or_default());
    let is_fresh = |path: &Path| {
        let nearest = path.ancestors().find_map(|path| fs::symlink_metadata(path).ok());
        nearest.is_some_and(|metadata| {
            (files::modified(&metadata) / 1_000_000) as i64
                >= launch.clock - CLOCK_SLACK_MILLISECONDS
        })
    };
    let change = |ChangedFile { path: name, state }| {
        let path = root.join(&name);
        // A deleted file has no time of its own, and its folder's may be another file's doing.
        let was_deleted_before = || {
            state == FileState::Deleted && world.session().written.contains_key(&world.place(&path))
        };
        if state == FileState::Staged || !is_fresh(&path) || was_deleted_before() {
            return None;
        }
        let edit = if state == FileState::Deleted {
            Edit::Delete
        } else {
            Edit::Write(world.read(&path)?)
        };
        let staged = (state != FileState::Untracked)
            .then(|| world.git(root, &["cat-file", "blob", &format!(":./{name}")]));
        let prior = staged.flatten().map_or(Prior::Absent, Prior::Text);
        Some(FileEdit { path, edit, prior })
    };
    status.into_iter().filter_map(change).take(MOST_FILES).collect()
}
