//! Finding transcripts, and turning one into batches that are ready to store.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use jiff::Timestamp;
use walkdir::WalkDir;
use wont_agents::Agent;
use wont_agents::claude::transcript;
use wont_agents::transcript::{
    Item, Items, folders, is_compressed, is_named_like_one, session_of, store,
};
use wont_core::event::{Event, EventKind};
use wont_core::redacted::Redacted;
use wont_core::secrets::SecretHashes;
use wont_store::history::{Batch, Bookmark, Entry, Stamp};
use wont_store::ledger::Ledger;
use wont_store::project::worktree_of;
use wont_store::{Folders, Project, files};

use super::Request;
use crate::app::App;
use crate::progress::Progress;
use crate::project_secrets;

const PART_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Source {
    pub(super) path: PathBuf,
    pub(super) born: Option<SystemTime>,
    pub stamp: Stamp,
    /// Where the unread part begins.
    pub start: u64,
}

#[derive(Default)]
pub struct Part {
    pub batches: Vec<Batch>,
    /// In a transcript's last part.
    pub reached: Option<Bookmark>,
    pub bad_lines: usize,
    /// In the last part: the session's secrets, which its earlier events may hold too.
    pub secrets: SecretHashes,
}

impl Source {
    /// The session that the file is named for.
    pub fn session(&self) -> &str {
        session_of(&self.path)
    }

    /// The same, but for a subagent's file it is the session that started it.
    pub(super) fn family(&self) -> &str {
        let subagents = self.path.ancestors().find(|folder| folder.ends_with("subagents"));
        let owner = subagents.and_then(|folder| folder.parent()?.file_name()?.to_str());
        owner.unwrap_or_else(|| self.session())
    }

    pub(super) fn open(&self) -> io::Result<(&'static dyn Agent, Items)> {
        let modified = Timestamp::from_nanosecond(self.stamp.modified.into()).unwrap_or_default();
        wont_agents::transcript::read(&self.path, self.start, modified)
    }
}

/// What to hide besides what a transcript itself gives away.
#[derive(Clone, Copy)]
pub struct Secrets<'a> {
    pub purged: &'a SecretHashes,
    pub seen: &'a SeenSecrets,
    pub of_projects: &'a project_secrets::ByFolder<'a>,
}

pub fn find(app: &App, paths: &[PathBuf], troubles: &mut Vec<String>) -> Result<Vec<Source>> {
    let canonical = |path: &PathBuf| {
        path.metadata().with_context(|| {
            format!("cannot read {}; give a transcript or a folder of them", path.display())
        })?;
        Ok(files::resolve(&std::path::absolute(path)?))
    };
    let mut roots = paths.iter().map(canonical).collect::<Result<Vec<_>>>()?;
    if roots.is_empty() {
        let usual = folders(&app.home(), &app.client).into_iter();
        roots.extend(usual.filter(|folder| folder.exists()).map(|folder| files::resolve(&folder)));
    }
    let mut sources = Vec::new();
    for entry in roots.iter().flat_map(|root| WalkDir::new(root).follow_links(true)) {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_named =
                is_named_like_one(entry.path()) || store::is_named_like_one(entry.path());
            entry.file_type().is_file() && (is_named || entry.depth() == 0)
        };
        match entry.and_then(|entry| {
            is_wanted(&entry).then(|| Ok((entry.metadata()?, entry.into_path()))).transpose()
        }) {
            Ok(found) => sources.extend(found.map(|(metadata, path)| {
                let born = metadata.created().or_else(|_| metadata.modified()).ok();
                Source { path, born, stamp: Stamp::of(&metadata), start: 0 }
            })),
            Err(error) => troubles.push(error.to_string()),
        }
    }
    Ok(sources)
}

/// Oldest first, so that what a fork repeats stays with the session where it happened.
pub fn changed(sources: &[Source], bookmarks: &HashMap<PathBuf, Bookmark>) -> Vec<Source> {
    let unread = |source: &Source| match bookmarks.get(&source.path) {
        Some(bookmark) if bookmark.stamp == source.stamp => None,
        bookmark => Some(Source {
            start: bookmark.map_or(0, Bookmark::resume).min(source.stamp.size),
            ..source.clone()
        }),
    };
    let mut changed: Vec<_> = sources.iter().filter_map(unread).collect();
    changed.sort_by(|a, b| (a.born, &a.path).cmp(&(b.born, &b.path)));
    changed
}

pub fn read(
    app: &App,
    request: &Request,
    source: &Source,
    secrets: Secrets<'_>,
    progress: &dyn Progress,
    send: &dyn Fn(io::Result<Part>) -> bool,
) {
    let last = read_parts(app, request, source, secrets, &|part| send(Ok(part)));
    progress.advance(source.stamp.size - source.start);
    send(last.map_err(files::at("read", &source.path)));
}

/// Sends each full part, and returns the last.
fn read_parts(
    app: &App,
    request: &Request,
    source: &Source,
    secrets: Secrets<'_>,
    send: &dyn Fn(Part) -> bool,
) -> io::Result<Part> {
    let (agent, mut reader) = source.open()?;
    let mut seen = secrets.seen.get(source.family()).cloned().unwrap_or_default();
    seen.merge(secrets.purged);
    let (mut batches, mut titles, mut bytes) = (Vec::<Batch>::new(), HashMap::new(), 0);
    // A running session may know values that this process cannot read, such as those of its own variables.
    for ledger in Ledger::all_named(&app.folders, source.family()) {
        seen.merge(&ledger.peek().secrets);
    }
    let (mut allowed_cwd, mut is_turn_excluded) = (None, false);
    for item in reader.by_ref() {
        let (mut event, record) = match item? {
            Item::Event { event, record } => (*event, record),
            Item::Title { session, title } => {
                titles.insert(session, title);
                continue;
            }
        };
        if allowed_cwd.as_ref() != Some(&event.cwd) {
            // With no bookmark past this point, what follows stays out too, until the folder is no
            // longer excluded.
            if app.excludes_folder(&event.cwd) || was_excluded_before_it_went(app, &event) {
                return Ok(Part { batches, ..Part::default() });
            }
            allowed_cwd = Some(event.cwd.clone());
        }
        if app.exclusions.is_reached_by(&event) {
            is_turn_excluded = true;
            continue;
        }
        match event.kind {
            EventKind::Prompt { .. } => is_turn_excluded = false,
            // The agent may quote what it read there.
            EventKind::Reply { .. } | EventKind::Stop { .. } if is_turn_excluded => continue,
            _ => {}
        }
        let known = batches.iter().position(|batch| batch.session == event.session);
        let place = known.unwrap_or_else(|| {
            batches.push(empty_batch(app, request, agent, &event));
            batches.len() - 1
        });
        secrets.of_projects.around(&batches[place].root).learn(&mut event, &mut seen);
        let entry = Entry::recorded(Redacted::in_session(event, &mut seen), &record);
        bytes += entry.as_ref().map_or(0, Entry::size);
        batches[place].entries.extend(entry);
        if bytes > PART_BYTES {
            bytes = 0;
            if !send(Part {
                batches: batches.iter_mut().map(Batch::take).collect(),
                ..Part::default()
            }) {
                return Ok(Part::default());
            }
        }
    }
    for batch in &mut batches {
        if let Some(mut title) = titles.remove(&batch.session) {
            secrets.of_projects.around(&batch.root).learn(&mut title, &mut seen);
            batch.title = Some(Redacted::in_session(title, &mut seen));
        }
    }
    // Nothing of a secret is kept, so the next reading must come past it again to know it.
    let learned = seen.since(secrets.purged);
    let can_resume = learned.is_empty() && !is_turn_excluded && !is_compressed(&source.path);
    let resume = if can_resume { reader.resume() } else { source.start };
    let reached = Some(Bookmark::new(&source.path, source.stamp, resume)?);
    Ok(Part { batches, reached, bad_lines: reader.bad_lines, secrets: learned })
}

fn empty_batch(app: &App, request: &Request, agent: &dyn Agent, first: &Event) -> Batch {
    let root = root_then(&first.cwd, &app.folders);
    let project = request.project.clone().unwrap_or_else(|| {
        if root.is_absolute() {
            Project::at(&root, &app.folders).id
        } else {
            app.project.id.clone()
        }
    });
    Batch {
        session: first.session.clone(),
        agent: agent.name().to_owned(),
        project,
        root,
        ..Batch::default()
    }
}

/// The root of the worktree that held `cwd`, spelled as `cwd` is. The folder may be long gone.
pub fn root_then(cwd: &Path, folders: &Folders) -> PathBuf {
    let root = transcript::own_worktree(cwd)
        .map(Path::to_owned)
        .or_else(|| Some(worktree_of(cwd, folders)?.root));
    root.filter(|root| root.is_absolute()).unwrap_or_else(|| cwd.to_owned())
}

/// A worktree that has been deleted no longer says whose it was, but the session's ledger does.
fn was_excluded_before_it_went(app: &App, event: &Event) -> bool {
    if app.exclusions.is_empty() || event.cwd.exists() {
        return false;
    }
    Ledger::all_named(&app.folders, &event.session).iter().any(|ledger| ledger.peek().was_excluded)
}

/// By session.
pub type SeenSecrets = HashMap<String, SecretHashes>;
