//! Search by meaning: finding the model, and embedding notes and history with it. No hook comes here.

mod install;

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wont_search::embed::Model;
use wont_search::{Index, Indexes, Meaning, Vectors, plain_share};
use wont_store::log::OrLog;
use wont_store::{Database, Lock, files};

pub use self::install::install;
use crate::app::App;
use crate::ingest;
use crate::progress::{Hidden, Progress, Unit};

/// How long one background job embeds, on one core.
const BACKGROUND_TIME: Duration = Duration::from_secs(30);
/// How long a search embeds new notes before it answers.
const SEARCH_TIME: Duration = Duration::from_millis(50);
/// Passages embedded between two looks at the clock.
const BATCH: usize = 16;
const PATIENCE: Duration = Duration::from_secs(3600);
const UNUSABLE: &str = "searching by words alone until `wont install --semantic` fixes the model";

/// What a query means, or `None` without a model that can read it.
pub fn of_query(app: &App, query: &str) -> Result<Option<Meaning>> {
    let weight = plain_share(query);
    let Some(embedder) = Embedder::find(app)?.filter(|_| weight > 0.0) else {
        return Ok(None);
    };
    let meaning =
        Meaning::of(query, embedder.model()?, embedder.fingerprint, weight).context(UNUSABLE)?;
    // A search works with whatever vectors there are, and `wont ingest` reports why some are missing.
    embedder.embed_notes(&TimeBudget::hidden(SEARCH_TIME)).or_log("embed the notes");
    if embedder.is_behind().unwrap_or(false) && !app.start_upkeep() {
        embedder.embed_all(&TimeBudget::shown(app), PATIENCE).or_log("embed history");
    }
    Ok(Some(meaning))
}

/// Embeds all that is new, on every core and with a progress bar.
pub fn catch_up(app: &App) -> Result<()> {
    Embedder::find(app)?
        .map_or(Ok(()), |embedder| embedder.embed_all(&TimeBudget::shown(app), PATIENCE))
}

/// Embeds the newest of what is new, unless another process is doing so.
pub fn advance(app: &App) -> Result<()> {
    let work = || match Embedder::find(app)? {
        Some(embedder) => embedder.embed_all(&TimeBudget::hidden(BACKGROUND_TIME), Duration::ZERO),
        None => Ok(()),
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(work)
}

/// Deletes the vectors of all that history no longer holds.
pub fn prune_history(app: &App, database: &Database) -> Result<()> {
    let indexes = Indexes::new(&app.folders);
    Ok(indexes.history_vectors().keep_only(&indexes.all_history(database)?)?)
}

/// How far search by meaning has come, or `None` without a model.
pub fn describe(app: &App) -> Result<Option<String>> {
    let Some(embedder) = Embedder::find(app)? else { return Ok(None) };
    embedder.model()?;
    let (index, vectors) = (embedder.history()?, embedder.indexes.history_vectors());
    let is_done = |head: &&_| vectors.missing(&index, head, embedder.fingerprint).is_empty();
    let (done, all) = (index.heads().iter().filter(is_done).count(), index.heads().len());
    Ok(Some(format!("{}, with {done} of {all} sessions embedded", embedder.folder.display())))
}

struct Embedder<'a> {
    app: &'a App,
    indexes: Indexes,
    folder: PathBuf,
    fingerprint: u64,
    /// Loaded only when there is something to embed.
    model: OnceCell<Model>,
}

struct TimeBudget {
    deadline: Option<Instant>,
    progress: Box<dyn Progress>,
    has_begun: Cell<bool>,
}

impl<'a> Embedder<'a> {
    fn find(app: &'a App) -> Result<Option<Self>> {
        let installed = || Some(app.folders.model()).filter(|folder| folder.exists());
        let chosen =
            app.system.variable("WONT_MODEL").map(|folder| files::resolve(folder.as_ref()));
        let Some(folder) = chosen.or_else(installed) else { return Ok(None) };
        let fingerprint = Model::fingerprint(&folder).context(UNUSABLE)?;
        let indexes = Indexes::new(&app.folders);
        Ok(Some(Self { app, indexes, folder, fingerprint, model: OnceCell::new() }))
    }

    fn model(&self) -> Result<&Model> {
        if let Some(model) = self.model.get() {
            return Ok(model);
        }
        let model = Model::load(&self.folder).context(UNUSABLE)?;
        Ok(self.model.get_or_init(|| model))
    }

    /// Whether a note or a session has yet to be embedded.
    fn is_behind(&self) -> Result<bool> {
        let lacks_some = |index: Index, vectors: Vectors| {
            index
                .heads()
                .iter()
                .any(|head| !vectors.missing(&index, head, self.fingerprint).is_empty())
        };
        Ok(lacks_some(self.notes()?, self.indexes.note_vectors(&self.app.project.id))
            || lacks_some(self.history()?, self.indexes.history_vectors()))
    }

    fn embed_all(&self, budget: &TimeBudget, patience: Duration) -> Result<()> {
        self.embed_notes(budget)?;
        let _only_one = self.app.folders.lock(Lock::Embedding, patience)?;
        self.embed(&self.indexes.history_vectors(), || self.history(), budget)
    }

    fn embed_notes(&self, budget: &TimeBudget) -> Result<()> {
        self.embed(&self.indexes.note_vectors(&self.app.project.id), || self.notes(), budget)
    }

    fn notes(&self) -> Result<Index> {
        Ok(self.indexes.notes(&self.app.project.id, &self.app.notes.catalog().cards)?.index)
    }

    fn history(&self) -> Result<Index> {
        ingest::with_history(self.app, |database| Ok(self.indexes.all_history(database)?))
    }

    /// Newest first.
    fn embed(
        &self,
        vectors: &Vectors,
        open: impl Fn() -> Result<Index>,
        budget: &TimeBudget,
    ) -> Result<()> {
        let index = open()?;
        let mut pending = Vec::new();
        for head in index.heads() {
            let places = vectors.missing(&index, head, self.fingerprint);
            if let Some(&last) = places.last() {
                budget.progress.add_length(places.len() as u64);
                pending.push((index.passage(head, last)?.at, head, places));
            }
        }
        if pending.is_empty() {
            return Ok(());
        }
        pending.sort_by_key(|&(at, ..)| Reverse(at));

        let model = self.model()?;
        let embed = |texts: &[&str]| model.embed_passages(texts).context(UNUSABLE);
        let batches = pending
            .iter()
            .flat_map(|(_, head, places)| places.chunks(BATCH).map(move |it| (head, it)));
        let outcome = batches.take_while(|_| budget.has_time()).try_for_each(|(head, places)| {
            budget.progress.advance(places.len() as u64);
            vectors.add(&index, head, places, self.fingerprint, embed)
        });
        // The index is opened anew, since something may have been purged meanwhile.
        vectors.keep_only(&open()?)?;
        outcome
    }
}

impl TimeBudget {
    fn shown(app: &App) -> Self {
        let progress = (app.system.progress)("Embedding", Unit::Passages);
        Self { deadline: None, progress, has_begun: Cell::new(false) }
    }

    fn hidden(time: Duration) -> Self {
        Self {
            deadline: Some(Instant::now() + time),
            progress: Box::new(Hidden),
            has_begun: Cell::new(false),
        }
    }

    /// The first batch is always done, so that a slow machine advances too.
    fn has_time(&self) -> bool {
        !self.has_begun.replace(true) || self.deadline.is_none_or(|end| Instant::now() < end)
    }
}
