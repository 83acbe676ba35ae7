//! What past sessions wrote into a file.

use anyhow::Result;
use jiff::Timestamp;
use wont_core::event::{CallStatus, EventKind};
use wont_core::judge::EventAnalysis;
use wont_core::past_tasks::{gist, squeezed};
use wont_core::world::DetachedWorld;
use wont_store::Database;

/// One change, with its texts as [`squeezed`] leaves them.
pub(super) struct PastEdit {
    pub at: Timestamp,
    before: String,
    after: String,
    /// What the agent last said before it, in the same turn.
    pub remark: String,
}

impl PastEdit {
    /// `line` is squeezed too.
    pub fn brings_in(&self, line: &str) -> bool {
        !line.is_empty()
            && self.after.contains(line)
            && self.after.matches(line).count() > self.before.matches(line).count()
    }
}

/// The changes of a session to the file at any of these paths, by whichever tool.
pub(super) fn of_session(
    database: &Database,
    session: &str,
    world: &DetachedWorld,
    paths: &[&str],
) -> Result<Vec<PastEdit>> {
    let (mut edits, mut remark) = (Vec::new(), String::new());
    database.each_event(session, |event| match &event.kind {
        EventKind::Prompt { .. } => remark.clear(),
        EventKind::Reply { text } => remark.clone_from(text),
        EventKind::After { result, .. }
            if matches!(result.status, CallStatus::Succeeded | CallStatus::Unreported) =>
        {
            let analysis = EventAnalysis::without_guards(&event, world);
            for write in analysis.writes().iter().filter(|write| is_among(&write.place.path, paths))
            {
                let texts = write.texts(world);
                let [before, after] = [&texts.before, &texts.after].map(|text| squeezed(text));
                edits.push(PastEdit { at: event.at, before, after, remark: gist(&remark) });
            }
        }
        _ => {}
    })?;
    Ok(edits)
}

/// A session may have reached the file through another worktree, or have begun in a folder beneath the root.
pub(super) fn is_among(path: &str, paths: &[&str]) -> bool {
    let ends_with =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
    paths.iter().any(|own| path == *own || (own.contains('/') && ends_with(path, own)))
}
