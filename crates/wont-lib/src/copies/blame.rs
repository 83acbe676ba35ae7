//! Puts each change down to the call that was running, and picks out the harm which that call was not seen to do.

use std::path::Path;

use wont_core::event::{Event, EventKind, ToolAction};
use wont_core::redacted::Redacted;
use wont_core::text::excerpt;
use wont_guards::loses_work::{
    is_build_product, is_checkout_litter, is_generated, is_leftover, is_lock_file,
};
use wont_store::copies::{
    Call, Cause, Content, Copies, Foreseen, Harm, History, Line, State, Verdict, Version,
};

use super::disk::TICK;
use super::harm::Assessor;
use crate::app::App;

const LONGEST_CAUSE: usize = 100;

/// What one call destroyed.
pub struct Loss {
    /// The command, or the tool's name.
    pub cause: String,
    pub files: Vec<Damage>,
}

pub struct Damage {
    pub path: String,
    pub harm: Harm,
    /// Whether there is a copy of the file as it was just before.
    pub has_copy: bool,
}

/// A version that is to be judged.
struct Change<'a> {
    path: &'a str,
    history: &'a History,
    at: usize,
    /// The call that has just ended, if the change is its doing.
    call: Option<&'a Call>,
}

/// The call whose result the event brings.
pub(super) fn running_call<'a>(state: &'a State, event: &Event) -> Option<&'a Call> {
    let EventKind::After { call, .. } = &event.kind else { return None };
    let id = super::id_of(event, call);
    state.running.iter().find(|running| running.id == id)
}

/// Returns the lines that record the verdicts. `ended` is when the call of `event` was known to be over.
pub(super) fn judge(
    app: &App,
    copies: &Copies,
    state: &State,
    event: Option<&Event>,
    ended: u64,
) -> (Vec<Line>, Option<Loss>) {
    let root = &app.project.root;
    let call = event.and_then(|event| running_call(state, event));
    let changes = changes(state, root, call, ended);
    let is_a_cause = changes.iter().any(|change| change.call.is_some());
    let cause = event.filter(|_| is_a_cause).map(|event| cause_of(app, event));
    let fresh = changes.iter().map(|change| (change.path, &change.history.0[change.at]));
    let assessor = Assessor::new(app, copies, state, fresh.collect());

    let (mut files, mut lost) = (Vec::new(), Vec::new());
    // A first version that no call made has nothing to be judged for.
    for change in changes.iter().filter(|change| change.at > 0 || change.call.is_some()) {
        let verdict = change.verdict(root, state, &assessor, cause.as_ref());
        if let (true, Some(harm)) = (verdict.is_loss, verdict.harm) {
            let has_copy = change.before().is_some_and(Version::is_stored);
            lost.push(Damage { path: change.path.to_owned(), harm, has_copy });
        }
        let version = Version { verdict: Some(verdict), ..change.history.0[change.at].clone() };
        files.push((change.path.to_owned(), version));
    }
    lost.dedup_by(|later, first| later.path == first.path);

    let mut lines = Vec::new();
    if !files.is_empty() {
        lines.push(Line::Files { root: root.clone(), files });
    }
    if let Some(call) = call {
        lines.push(Line::Ended { call: call.id.clone(), cause: cause.clone() });
    }
    let loss = cause.filter(|_| !lost.is_empty()).map(|it| Loss { cause: it.text, files: lost });
    (lines, loss)
}

/// The versions that have no verdict, and those of the call that another session's scan has found first.
fn changes<'a>(
    state: &'a State,
    root: &Path,
    call: Option<&'a Call>,
    ended: u64,
) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    for (path, history) in state.files(root) {
        for (at, version) in history.0.iter().enumerate() {
            let is_open = version.verdict.as_ref().is_none_or(|verdict| verdict.call.is_none());
            let is_during = |call: &&Call| {
                version.noticed > call.began
                    && (call.began.saturating_sub(TICK)..=ended).contains(&version.changed)
            };
            // A call that began meanwhile, in any session, answers for what it is seen to do.
            let is_anothers = |call: &Call| {
                state.running.iter().any(|other| {
                    other.began > call.began
                        && is_during(&other)
                        && other.foresees(&root.join(path)).is_some()
                })
            };
            let call = call.filter(|call| is_open && is_during(call) && !is_anothers(call));
            if call.is_some() || (version.verdict.is_none() && at > 0) {
                changes.push(Change { path, history, at, call });
            }
        }
    }
    changes
}

impl Change<'_> {
    fn before(&self) -> Option<&Version> {
        self.history.0[..self.at].last()
    }

    fn verdict(
        &self,
        root: &Path,
        state: &State,
        assessor: &Assessor<'_>,
        cause: Option<&Cause>,
    ) -> Verdict {
        let (after, before) = (&self.history.0[self.at], self.before());
        let foreseen = self.call.and_then(|call| call.foresees(&root.join(self.path)));
        let harm = match before {
            _ if after.harm() == Some(Harm::Rescued) || self.puts_back() => Some(Harm::Rescued),
            Some(before) if foreseen != Some(Foreseen::Edit) => {
                assessor.harm(self.path, before, after)
            }
            _ => None,
        };
        let unsaved = before.filter(|before| before.is_unsaved());
        let was_output =
            unsaved.is_some_and(|it| it.verdict.as_ref().is_some_and(|it| it.is_output));
        let is_by_program = self.call.is_some() && foreseen <= Some(Foreseen::Output);
        let path = Path::new(self.path);
        let maker = before.and_then(|it| state.cause_of(it));
        let is_same_call = maker.map(|it| &it.text) == cause.map(|it| &it.text);
        let is_same_session = maker.map(|it| &it.session) == cause.map(|it| &it.session);
        // What a script did to a committed file is more often an edit than its output.
        let is_own_output = || {
            was_output && (is_same_call || (is_same_session && !assessor.is_committed(self.path)))
        };
        let is_loss = match harm {
            None | Some(Harm::Rescued) => false,
            _ if !is_by_program => false,
            _ if is_leftover(path) || is_lock_file(path) || is_build_product(path) => false,
            // A database folds these into its main file, and an old one put back would damage it.
            _ if ["-wal", "-shm", "-journal"].iter().any(|end| self.path.ends_with(end)) => false,
            // A program may write its output anew, and clear up after its own last run.
            Some(Harm::Replaced)
                if is_generated(path) || is_checkout_litter(path) || is_own_output() =>
            {
                false
            }
            Some(_) if was_output && foreseen.is_some() => false,
            Some(_) if was_output => {
                !(is_same_call || (is_same_session && cause.is_some_and(is_clean_up)))
            }
            Some(harm) => foreseen.is_none() || harm == Harm::Emptied,
        };
        let is_all_new =
            unsaved.is_none() || was_output || harm.is_some_and(|it| it != Harm::Rescued);
        Verdict {
            harm,
            call: self.call.map(|call| call.id.clone()),
            is_loss,
            is_output: is_by_program && is_all_new && !self.has_moved_here(),
        }
    }

    /// A rename keeps the time at which the file was written.
    fn has_moved_here(&self) -> bool {
        let version = &self.history.0[self.at];
        self.call.is_some_and(|call| version.modified + TICK < call.began)
    }

    /// Whether it is the very version that was harmed, which a rescue in a sandbox cannot record itself.
    fn puts_back(&self) -> bool {
        let earlier = History(self.history.0[..self.at].to_vec());
        let harmed = earlier.open_harm().and_then(|at| earlier.copy_before(at));
        let version = &self.history.0[self.at];
        version.content != Content::Gone
            && harmed.is_some_and(|it| it.content.id() == version.content.id())
    }
}

/// As `make clean` or `npm run clean:dist`.
fn is_clean_up(cause: &Cause) -> bool {
    cause.text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word.ends_with("clean"))
}

fn cause_of(app: &App, event: &Event) -> Cause {
    let mut seen = app.ledger(&event.session).peek().secrets;
    let text = match Redacted::in_session(event.clone(), &mut seen).into_inner().kind {
        EventKind::After { call, .. } => match call.action {
            ToolAction::Run { command } if !app.excludes(event) => excerpt(&command, LONGEST_CAUSE),
            _ => excerpt(&call.tool, LONGEST_CAUSE),
        },
        _ => String::new(),
    };
    Cause { session: event.session.clone(), text }
}
