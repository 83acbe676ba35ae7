//! Search by meaning: finding the model, and embedding notes and history with it. No hook comes here.

mod install;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use wont_embed::Model;
use wont_store::notes::Look;
use wont_store::search::{Index, Indexes, Meaning, Vectors, plain_share};
use wont_store::{Database, files};

pub use self::install::install;
use crate::app::{self, App};
use crate::ingest;

/// How long one background job embeds, on one core.
const BACKGROUND_TIME: Duration = Duration::from_secs(30);
/// How long a search embeds new notes before it answers.
const SEARCH_TIME: Duration = Duration::from_millis(50);
/// Passages embedded between two looks at the clock.
const BATCH: usize = 16;
const PATIENCE: Duration = Duration::from_secs(3600);
const UNUSABLE: &str = "searching by words alone until `wont install --semantic` mends the model";

/// What a query means, or `None` without a model that can read it.
pub fn of_query(app: &App, query: &str) -> Result<Option<Meaning>> {
    let weight = plain_share(query);
    let Some(embedder) = Embedder::find(app)?.filter(|_| weight > 0.0) else {
        return Ok(None);
    };
    let embed = |text| embedder.model()?.embed_query(text).context(UNUSABLE);
    let meaning = Meaning::new(embedder.fingerprint, &embed(query)?, &embed("")?, weight);
    // A search works with whatever vectors there are, and `wont ingest` reports why some are missing.
    let _ = if app::runs_background_jobs() {
        embedder.embed_notes(&Pace::hidden(SEARCH_TIME))
    } else {
        embedder.embed_all(&Pace::shown(), PATIENCE)
    };
    Ok(Some(meaning))
}

/// Embeds all that is new, on every core and with a progress bar.
pub fn catch_up(app: &App) -> Result<()> {
    Embedder::find(app)?.map_or(Ok(()), |embedder| embedder.embed_all(&Pace::shown(), PATIENCE))
}

/// Embeds the newest of what is new, unless another process is doing so.
pub fn advance(app: &App) -> Result<()> {
    let work = || match Embedder::find(app)? {
        Some(embedder) => embedder.embed_all(&Pace::hidden(BACKGROUND_TIME), Duration::ZERO),
        None => Ok(()),
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(work)
}

/// Deletes the vectors of all that history no longer holds.
pub fn prune_history(app: &App, database: &Database) -> Result<()> {
    let indexes = Indexes::new(&app.folders.cache);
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

struct Pace {
    deadline: Option<Instant>,
    progress: ProgressBar,
}

impl<'a> Embedder<'a> {
    fn find(app: &'a App) -> Result<Option<Self>> {
        let installed = || Some(app.folders.model()).filter(|folder| folder.exists());
        let Some(folder) = app::model_folder().or_else(installed) else { return Ok(None) };
        let fingerprint = Model::fingerprint(&folder).context(UNUSABLE)?;
        let indexes = Indexes::new(&app.folders.cache);
        Ok(Some(Self { app, indexes, folder, fingerprint, model: OnceCell::new() }))
    }

    fn model(&self) -> Result<&Model> {
        if let Some(model) = self.model.get() {
            return Ok(model);
        }
        let model = Model::load(&self.folder).context(UNUSABLE)?;
        Ok(self.model.get_or_init(|| model))
    }

    fn embed_all(&self, pace: &Pace, patience: Duration) -> Result<()> {
        self.embed_notes(pace)?;
        let _only_one = files::lock(&self.app.folders.cache.join("embed.lock"), patience)?;
        self.embed(&self.indexes.history_vectors(), || self.history(), pace)
    }

    fn embed_notes(&self, pace: &Pace) -> Result<()> {
        let (notes, project) = (&self.app.notes, &self.app.project.id);
        let open = || Ok(self.indexes.notes(project, &notes.listing(Look::AtFiles).roster)?.index);
        self.embed(&self.indexes.note_vectors(project), open, pace)
    }

    fn history(&self) -> Result<Index> {
        ingest::with_history(self.app, |database| Ok(self.indexes.all_history(database)?))
    }

    /// Newest first.
    fn embed(
        &self,
        vectors: &Vectors,
        open: impl Fn() -> Result<Index>,
        pace: &Pace,
    ) -> Result<()> {
        let index = open()?;
        let mut pending = Vec::new();
        for head in index.heads() {
            let places = vectors.missing(&index, head, self.fingerprint);
            if let Some(&last) = places.last() {
                pace.progress.inc_length(places.len() as u64);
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
        let outcome = batches.take_while(|_| pace.has_time()).try_for_each(|(head, places)| {
            pace.progress.inc(places.len() as u64);
            vectors.add(&index, head, places, self.fingerprint, embed)
        });
        // The index is opened anew, since something may have been purged meanwhile.
        vectors.keep_only(&open()?)?;
        outcome
    }
}

impl Pace {
    fn shown() -> Self {
        let progress = crate::progress::bar("Embedding", "{pos}/{len} passages, {eta} left");
        Self { deadline: None, progress }
    }

    fn hidden(time: Duration) -> Self {
        Self { deadline: Some(Instant::now() + time), progress: ProgressBar::hidden() }
    }

    /// The first batch is always done, so that a slow machine advances too.
    fn has_time(&self) -> bool {
        self.progress.position() == 0 || self.deadline.is_none_or(|end| Instant::now() < end)
    }
}
