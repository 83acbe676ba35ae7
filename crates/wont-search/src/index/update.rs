//! Brings an index up to date with its subjects: on the disk, or else in memory.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashMap;
use tantivy::directory::RamDirectory;
use tantivy::index::{IndexSettings, SegmentMeta};
use tantivy::indexer::{LogMergePolicy, UserOperation};
use tantivy::tokenizer::TokenizerManager;
use tantivy::{IndexWriter, TantivyDocument, Term, doc};
use wont_store::files;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::queue::{Queue, Queued};
use super::{
    ABOUT, AT, IS_HEAD, Index, KEY, LENGTH, PASSAGE_ID, REVISION, ROLE, SIZE, Subject, TEXT,
    TOKENIZER, guarded, schema,
};
use crate::passage::is_embedded;
use crate::terms::Terms;
use crate::{Result, SearchError};

const MEMORY_PER_THREAD: usize = 32 << 20;
/// For an index in memory, which grows as it needs.
const MEMORY_AT_FIRST: usize = 100 << 10;
const BYTES_PER_COMMIT: usize = 20 << 20;
const PATIENCE: Duration = Duration::from_secs(60);
const PATIENCE_A_SUBJECT: Duration = Duration::from_millis(10);
const MOST_THREADS: usize = 3;
/// Fewer documents than this are merged in a moment.
const SMALL_INDEX: u32 = 4000;
const SUBJECTS_PER_THREAD: usize = 40;

#[derive(Default, PartialEq)]
struct Changes {
    load: Vec<usize>,
    remove: Vec<u64>,
}

impl Index {
    /// So many subjects are indexed in a moment.
    pub const FEW_UNWRITTEN: usize = 32;

    /// Opens the index once it holds just the `wanted` subjects, each at its revision. One that is
    /// missing or damaged is built anew, and what cannot be written is indexed in memory. `load` is
    /// given a position in `wanted`.
    pub fn open_current(
        folder: &Path,
        wanted: &[(u64, u64)],
        load: impl Fn(usize) -> Result<Subject>,
    ) -> Result<Self> {
        let stored = Self::open(folder).ok();
        let is_absent = stored.is_none();
        let stored = stored.unwrap_or_default();
        let changes = stored.changes(wanted);
        if changes == Changes::default() && !(is_absent && folder.exists()) {
            return Ok(stored);
        }
        // Nobody queues behind other writers for what they can index themselves in a moment.
        let patience = PATIENCE_A_SUBJECT.saturating_mul(changes.load.len() as u32).min(PATIENCE);
        drop(stored);
        match Self::write_current(folder, wanted, &load, patience) {
            Err(SearchError::File(_) | SearchError::Index(_)) => {
                let stored = Self::open(folder).unwrap_or_default();
                let missing = stored.changes(wanted).load;
                stored.completed_in_memory(wanted, &missing, &load)
            }
            written => written,
        }
    }

    /// For a hook: what the folder lacks is indexed in memory. Where that is much, one hook at a time does it, and
    /// the others make do with the first few.
    pub fn open_unwritten(
        folder: &Path,
        wanted: &[(u64, u64)],
        load: impl Fn(usize) -> Result<Subject>,
    ) -> Result<Self> {
        let stored = Self::open(folder).unwrap_or_default();
        if stored.holds_just(wanted) {
            return Ok(stored);
        }
        let mut missing = stored.changes(wanted).load;
        let take_turn = || files::lock(&folder.with_added_extension("turn"), Duration::ZERO);
        let turn = (missing.len() > Self::FEW_UNWRITTEN).then(take_turn);
        if matches!(&turn, Some(Err(error)) if error.kind() == ErrorKind::WouldBlock) {
            missing.truncate(Self::FEW_UNWRITTEN);
        }
        stored.completed_in_memory(wanted, &missing, load)
    }

    /// Deletes the index, which the next [`Index::open_current`] builds anew.
    pub fn remove(folder: &Path) -> Result<()> {
        let _lock = lock(folder, PATIENCE)?;
        Ok(files::remove_folder(folder)?)
    }

    fn write_current(
        folder: &Path,
        wanted: &[(u64, u64)],
        load: impl Fn(usize) -> Result<Subject>,
        patience: Duration,
    ) -> Result<Self> {
        let _lock = lock(folder, patience)?;
        let write = || {
            // Whoever held the lock may have left nothing to do.
            let changes = Self::read(folder)?.changes(wanted);
            if changes != Changes::default() {
                update(&tantivy::Index::open_in_dir(folder)?, &changes, wanted, &load)?;
            }
            Self::read(folder)
        };
        let is_whole = || Self::open(folder).is_ok() && Self::is_sound(folder);
        match guarded(write) {
            // A full disk is no reason to throw a good index away.
            Err(error @ SearchError::Index(_)) if is_whole() => Err(error),
            Err(SearchError::Index(_) | SearchError::Damaged) => {
                create(folder).and_then(|()| write())
            }
            written => written,
        }
    }

    fn completed_in_memory(
        mut self,
        wanted: &[(u64, u64)],
        missing: &[usize],
        load: impl Fn(usize) -> Result<Subject>,
    ) -> Result<Self> {
        let current: FxHashMap<u64, u64> = wanted.iter().copied().collect();
        self.heads.retain(|head| current.get(&head.key) == Some(&head.revision));
        if missing.is_empty() {
            return Ok(self);
        }
        // This writer starts no thread, which on a busy machine is what a hook would wait for.
        let settings =
            IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
        let tokenizers = TokenizerManager::default();
        tokenizers.register(TOKENIZER, Terms::default());
        let builder =
            tantivy::Index::builder().schema(schema()).settings(settings).tokenizers(tokenizers);
        let mut writer =
            builder.single_segment_index_writer(RamDirectory::create(), MEMORY_AT_FIRST)?;
        for &n in missing {
            let (key, revision) = wanted[n];
            documents(key, revision, load(n)?)
                .into_iter()
                .try_for_each(|it| writer.add_document(it))?;
        }
        self.join(Self::of(&writer.finalize()?)?);
        Ok(Self { unwritten: missing.len(), ..self })
    }

    pub(crate) fn holds_just(&self, wanted: &[(u64, u64)]) -> bool {
        let mix = |(key, revision): (u64, u64)| xxh3_64_with_seed(&key.to_le_bytes(), revision);
        let held = self.heads.iter().map(|head| (head.key, head.revision));
        held.map(mix).fold(0, u64::wrapping_add)
            == wanted.iter().copied().map(mix).fold(0, u64::wrapping_add)
    }

    fn changes(&self, wanted: &[(u64, u64)]) -> Changes {
        let mut held: FxHashMap<u64, u64> =
            self.heads.iter().map(|head| (head.key, head.revision)).collect();
        let load =
            (0..wanted.len()).filter(|&n| held.remove(&wanted[n].0) != Some(wanted[n].1)).collect();
        Changes { load, remove: held.into_keys().collect() }
    }
}

fn create(folder: &Path) -> Result<()> {
    files::remove_folder(folder)?;
    fs::create_dir_all(folder)?;
    tantivy::Index::create_in_dir(folder, schema())?;
    Ok(())
}

fn update(
    index: &tantivy::Index,
    changes: &Changes,
    wanted: &[(u64, u64)],
    load: impl Fn(usize) -> Result<Subject>,
) -> Result<()> {
    index.tokenizers().register(TOKENIZER, Terms::default());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = (changes.load.len() / SUBJECTS_PER_THREAD).clamp(1, cores.min(MOST_THREADS));
    let mut writer: IndexWriter<Queued> =
        index.writer_with_num_threads(threads, threads * MEMORY_PER_THREAD)?;
    writer.set_merge_policy(Box::new(merge_policy()));
    // A writer that was killed may have left files under the names that this one will need.
    writer.garbage_collect_files().wait()?;
    for &key in &changes.remove {
        writer.delete_term(Term::from_field_u64(KEY, key));
    }
    let (queue, mut unwritten) = (Queue::default(), 0);
    for &n in &changes.load {
        let (key, revision) = wanted[n];
        writer.delete_term(Term::from_field_u64(KEY, key));
        let subject = load(n)?;
        unwritten += subject.passages.iter().map(|passage| passage.text.len()).sum::<usize>();
        // One batch stays together in one segment.
        writer.run(queue.admit(documents(key, revision, subject)).map(UserOperation::Add))?;
        // Each commit frees what the threads have gathered.
        if unwritten > BYTES_PER_COMMIT {
            writer.commit()?;
            unwritten = 0;
        }
    }
    writer.commit()?;
    let segments = index.searchable_segment_metas()?;
    if segments.len() > 1 && segments.iter().map(SegmentMeta::max_doc).sum::<u32>() < SMALL_INDEX {
        // It fails only where the policy is merging them already.
        let _ = writer.merge(&segments.iter().map(SegmentMeta::id).collect::<Vec<_>>()).wait();
    }
    Ok(writer.wait_merging_threads()?)
}

/// Each segment costs a hook a few files to open, so small ones are merged. Merging large ones
/// would take memory that grows with the history.
fn merge_policy() -> LogMergePolicy {
    let mut policy = LogMergePolicy::default();
    policy.set_min_num_segments(MOST_THREADS + 1);
    policy.set_min_layer_size(SMALL_INDEX);
    policy.set_max_docs_before_merge(10_000);
    policy.set_del_docs_ratio_before_merge(0.3);
    policy
}

fn documents(key: u64, revision: u64, subject: Subject) -> Vec<TantivyDocument> {
    let length: f32 = subject
        .passages
        .iter()
        .map(|passage| passage.text.len() as f32 * passage.role.weight())
        .sum();
    let size: f32 = subject.passages.iter().map(|passage| passage.role.weight()).sum();
    let head = doc!(KEY => key, IS_HEAD => true, REVISION => revision, ABOUT => subject.about,
        LENGTH => length.ceil() as u64, SIZE => size.ceil() as u64, ROLE => 0u64, PASSAGE_ID => 0u64);
    let mut documents = vec![head];
    for (place, passage) in subject.passages.iter().enumerate() {
        let mut document = doc!(KEY => key, ROLE => passage.role as u64, AT => passage.at.as_millisecond(),
            TEXT => passage.text.as_str());
        if is_embedded(&subject.passages, place) {
            document.add_u64(PASSAGE_ID, passage.id());
        }
        documents.push(document);
    }
    documents
}

fn lock(folder: &Path, patience: Duration) -> Result<fs::File> {
    Ok(files::lock(&folder.with_added_extension("lock"), patience)?)
}
