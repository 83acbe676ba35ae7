//! What past sessions wrote into a file.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use wont_core::event::{CallStatus, EventKind};
use wont_core::judge::EventAnalysis;
use wont_core::past_tasks::gist;
use wont_core::world::DetachedWorld;
use wont_store::Database;

use super::lines::Lines;

pub(super) struct PastEdit<'a> {
    pub at: Timestamp,
    /// Those of today's lines that it put into the file.
    pub brought: HashSet<&'a str>,
    /// What the agent last said before it, in the same turn.
    pub remark: String,
}

/// The changes of a session to the file at any of these paths, by whichever tool.
pub(super) fn of_session<'a>(
    database: &Database,
    session: &str,
    world: &DetachedWorld,
    paths: &[&str],
    lines: &'a Lines,
) -> Result<Vec<PastEdit<'a>>> {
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
                let [before, after] =
                    [&texts.before, &texts.after].map(|text| lines.counts_in(text));
                let gained =
                    after.into_iter().filter(|(line, count)| before.get(line) < Some(count));
                let brought = gained.map(|(line, _)| line).collect();
                edits.push(PastEdit { at: event.at, brought, remark: gist(&remark) });
            }
        }
        _ => {}
    })?;
    Ok(edits)
}

/// A session may have reached the file through another worktree.
pub(super) fn is_among(path: &str, paths: &[&str]) -> bool {
    let is_worktree = |folder: &str| folder.ends_with('/') && folder.contains("worktree");
    paths.iter().any(|own| path == *own || path.strip_suffix(own).is_some_and(is_worktree))
}
