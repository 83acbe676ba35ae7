//! `wont why`: from a file or a line to the task that wrote it.
//!
//! Git says by when a line was there and under which path. The task is then found by the line's content, which a
//! rebase or a squash leaves as it was.

mod edits;
mod lines;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wont_core::observe::SUBJECT_BYTES;
use wont_core::past_tasks::{FileTrace, PastTask, digests};
use wont_core::secrets::redact;
use wont_core::text::{count, excerpt, slashed};
use wont_core::world::DetachedWorld;
use wont_git::LineOrigin;
use wont_search::{Indexes, SessionSummary};
use wont_store::files;

use self::edits::PastEdit;
use self::lines::Lines;
use crate::app::App;
use crate::ingest;
use crate::past_tasks::NamedTask;
use crate::sessions::detached_world;

const LARGEST_FILE: u64 = 2 << 20;
const MOST_TASKS: usize = 5;
/// How many lines on either side help to tell one edit from another.
const NEIGHBOURS: usize = 4;
/// A shorter line could be anyone's, and is known only with its neighbours.
const SHORTEST_TELLING_LINE: usize = 12;
/// A call's result, which dates it, comes after the commit that the same call made.
const SLACK: SignedDuration = SignedDuration::from_mins(10);

#[derive(Debug, Serialize)]
pub struct Why {
    pub file: String,
    pub line: Option<usize>,
    /// The commit that last changed the line.
    pub commit: Option<Blamed>,
    /// For a line at most one, and for a file those that wrote most of it. None where Wont does not know.
    pub tasks: Vec<Writer>,
    /// How many of the lines that were asked about no known task wrote.
    pub unexplained_lines: usize,
}

#[derive(Debug, Serialize)]
pub struct Blamed {
    pub id: String,
    pub subject: String,
    pub author: String,
    pub date: Timestamp,
}

#[derive(Debug, Serialize)]
pub struct Writer {
    #[serde(flatten)]
    pub task: NamedTask,
    /// What the agent said just before the edit.
    pub remark: String,
    /// Zero where the task made the line's commit, but no edit of its shows the line.
    pub lines: usize,
}

struct Search<'a> {
    /// The file's lines, squeezed.
    lines: &'a [String],
    origins: &'a [Option<LineOrigin>],
    edits: Vec<(&'a SessionSummary, PastEdit<'a>)>,
}

/// The file that `FILE` or `FILE:LINE` names, if there is one, and the line.
pub fn target(app: &App, name: &str) -> Option<(PathBuf, Option<usize>)> {
    let file = |name: &str| {
        let candidates = [app.cwd.join(name), app.project.root.join(name)];
        candidates.into_iter().find(|file| file.is_file()).map(|file| files::resolve(&file))
    };
    let with_line = || {
        // An editor or a compiler may add a column.
        let (path, place) =
            name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':').len());
        Some((file(path)?, Some(place.strip_prefix(':')?.split(':').next()?.parse().ok()?)))
    };
    file(name).map(|file| (file, None)).or_else(with_line)
}

pub fn why(app: &App, name: &str) -> Result<Why> {
    let _step = app.step("Looking back");
    let (file, line) = target(app, name)
        .with_context(|| format!("there is no file `{name}`; give FILE or FILE:LINE"))?;
    let path = file.strip_prefix(&app.project.root).map(slashed).ok().with_context(|| {
        format!(
            "{name} is outside {}; run this in the file's own project",
            app.project.root.display()
        )
    })?;
    let text = files::read_within(&file, LARGEST_FILE)
        .with_context(|| format!("{path} is not a text file, or is over 2 MiB"))?;
    let lines = Lines::of(&text)?;
    ensure!(
        line.is_none_or(|line| (1..=lines.texts.len()).contains(&line)),
        "{path} has {}",
        count(lines.texts.len(), "line")
    );
    let origins = wont_git::blame(&file);
    let present = digests(&text);
    // Git does not know of a move that is not committed, or that was squashed away.
    let has_moved_here = |trace: &&FileTrace| {
        !trace.added.is_empty()
            && !trace.is_gone_from(&present)
            && !app.project.root.join(&trace.path).exists()
    };
    ingest::with_history(app, |database| {
        let index = Indexes::new(&app.folders).history(database, &app.project.id)?;
        let sessions =
            index.heads().iter().map(|head| index.session(head)).collect::<Result<Vec<_>, _>>()?;
        let traces = sessions.iter().flat_map(|it| &it.tasks).flat_map(|task| &task.traces);
        let mut paths = Vec::from_iter(traces.filter(has_moved_here).map(|trace| &*trace.path));
        paths.extend(origins.iter().flatten().map(|origin| &*origin.path).chain([&*path]));
        paths.sort_unstable();
        paths.dedup();
        let mut search = Search { lines: &lines.texts, origins: &origins, edits: Vec::new() };
        for session in &sessions {
            if session
                .tasks
                .iter()
                .flat_map(|task| &task.files)
                .any(|file| edits::is_among(file, &paths))
            {
                let world = DetachedWorld { root: session.root.clone(), ..detached_world(app) };
                let found = edits::of_session(database, &session.id, &world, &paths, &lines)?;
                search.edits.extend(found.into_iter().map(|edit| (session, edit)));
            }
        }
        Ok(search.explain(path.clone(), line, &sessions))
    })
}

impl<'a> Search<'a> {
    fn explain(&self, file: String, line: Option<usize>, sessions: &[SessionSummary]) -> Why {
        let asked = match line {
            Some(line) => vec![line - 1],
            None => (0..self.lines.len()).filter(|at| !self.lines[*at].is_empty()).collect(),
        };
        let mut writers: BTreeMap<(&str, Timestamp), Writer> = BTreeMap::new();
        for (session, edit) in asked.iter().filter_map(|at| self.edit_of(*at)) {
            let Some(task) = PastTask::at(&session.tasks, edit.at) else { continue };
            let new = || Writer {
                task: NamedTask::new(session, task, edit.at),
                remark: edit.remark.clone(),
                lines: 0,
            };
            writers.entry((&session.id, task.started)).or_insert_with(new).lines += 1;
        }
        let mut tasks = Vec::from_iter(writers.into_values());
        let unexplained_lines = asked.len() - tasks.iter().map(|it| it.lines).sum::<usize>();
        tasks.sort_by_key(|writer| Reverse(writer.lines));
        tasks.truncate(MOST_TASKS);
        let origin = line.and_then(|line| self.origin(line - 1));
        if tasks.is_empty() {
            tasks.extend(origin.and_then(|origin| committer(origin, sessions)));
        }
        let commit = origin.map(|origin| Blamed {
            id: origin.commit.clone(),
            subject: excerpt(&redact(&origin.subject), 120),
            author: excerpt(&origin.author, 60),
            date: origin.authored,
        });
        Why { file, line, commit, tasks, unexplained_lines }
    }

    fn origin(&self, at: usize) -> Option<&LineOrigin> {
        self.origins.get(at)?.as_ref()
    }

    /// The edit that brought a line in: the one that also brought most of its neighbours, and then the latest.
    fn edit_of(&self, at: usize) -> Option<&(&'a SessionSummary, PastEdit<'a>)> {
        let (line, origin) = (&self.lines[at], self.origin(at));
        let is_alongside =
            |other: &usize| self.origin(*other).map(|it| &it.commit) == origin.map(|it| &it.commit);
        let around = (at.saturating_sub(NEIGHBOURS)..self.lines.len().min(at + NEIGHBOURS + 1))
            .filter(is_alongside);
        let weight = |edit: &PastEdit<'_>| {
            around
                .clone()
                .map(|at| &self.lines[at])
                .filter(|it| edit.brought.contains(it.as_str()))
                .map(String::len)
                .sum::<usize>()
        };
        let candidates = self.edits.iter().filter(|(_, edit)| {
            origin.is_none_or(|origin| edit.at <= origin.committed + SLACK)
                && (line.is_empty() || edit.brought.contains(line.as_str()))
        });
        let weighed = candidates.map(|candidate| (weight(&candidate.1), candidate));
        // Beyond a few lines both edits fit, and the later one is what stands.
        let best = weighed.max_by_key(|(weight, (_, edit))| {
            (*weight.min(&(SHORTEST_TELLING_LINE * 3)), edit.at)
        })?;
        (best.0 >= SHORTEST_TELLING_LINE).then_some(best.1)
    }
}

/// The task that made a commit, which keeps its subject and its author's time through a rebase.
fn committer(origin: &LineOrigin, sessions: &[SessionSummary]) -> Option<Writer> {
    let subject = excerpt(&redact(&origin.subject), SUBJECT_BYTES);
    sessions.iter().find_map(|session| {
        let was_under_way =
            |task: &&PastTask| (task.started..=task.ended + SLACK).contains(&origin.authored);
        let task = session
            .tasks
            .iter()
            .filter(was_under_way)
            .find(|task| task.commits.contains(&subject))?;
        Some(Writer {
            task: NamedTask::new(session, task, task.started),
            remark: String::new(),
            lines: 0,
        })
    })
}
