//! A Tantivy index of subjects, each a note or a session.
//!
//! A subject is a head document followed at once by its passages, in order. They are added and
//! deleted together, and merging keeps their order, so a passage's subject and place follow from
//! its number.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use tantivy::columnar::Column;
use tantivy::directory::RamDirectory;
use tantivy::index::{IndexSettings, SegmentMeta};
use tantivy::indexer::{LogMergePolicy, UserOperation};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::store::StoreReader;
use tantivy::tokenizer::TokenizerManager;
use tantivy::{DocId, DocSet, IndexWriter, SegmentReader, TERMINATED, TantivyDocument, Term, doc};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::passage::{Passage, Role};
use super::queue::{Queue, Queued};
use super::terms::Terms;
use super::{Result, SearchError};
use crate::files;

/// Raise it whenever the same subject would be indexed differently. It is part of the schema, so
/// old indexes rebuild.
const TOKENIZER: &str = "terms-1";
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

// In the order in which `schema` adds them.
pub(super) const TEXT: Field = Field::from_field_id(0);
const ROLE: Field = Field::from_field_id(1);
const PASSAGE_ID: Field = Field::from_field_id(2);
const AT: Field = Field::from_field_id(3);
const KEY: Field = Field::from_field_id(4);
const IS_HEAD: Field = Field::from_field_id(5);
const REVISION: Field = Field::from_field_id(6);
const LENGTH: Field = Field::from_field_id(7);
const SIZE: Field = Field::from_field_id(8);
const ABOUT: Field = Field::from_field_id(9);

/// What is indexed of a note or a session.
#[derive(Default)]
pub struct Subject {
    /// Whatever a hit should say of the subject.
    pub about: String,
    pub passages: Vec<Passage>,
}

/// A view of one or more indexes, as they were when opened.
#[derive(Default)]
pub struct Index {
    pub(super) segments: Vec<Segment>,
    /// In order of segment, then of document.
    pub(super) heads: Vec<Head>,
    /// How many subjects had to be indexed in memory.
    pub unwritten: usize,
}

pub(super) struct Segment {
    pub reader: SegmentReader,
    pub roles: Column<u64>,
    passage_ids: Column<u64>,
    store: StoreReader,
}

#[derive(Clone, Debug)]
pub struct Head {
    pub key: u64,
    revision: u64,
    /// Bytes of text, each counted by its role's weight.
    pub(super) length: f32,
    /// Passages, counted likewise.
    pub(super) size: f32,
    pub(super) segment: usize,
    pub(super) passages: Range<DocId>,
}

impl Index {
    /// Opens the index in `folder` as it is.
    pub fn open(folder: &Path) -> Result<Self> {
        // A writer may remove a merged segment between the reading of the list and of the files.
        guarded(|| Self::read(folder)).or_else(|_| guarded(|| Self::read(folder)))
    }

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
                Self::open_unwritten(folder, wanted, &load)
            }
            written => written,
        }
    }

    /// The same as [`Self::open_current`], but all that the folder lacks is indexed in memory.
    pub fn open_unwritten(
        folder: &Path,
        wanted: &[(u64, u64)],
        load: impl Fn(usize) -> Result<Subject>,
    ) -> Result<Self> {
        let stored = Self::open(folder).unwrap_or_default();
        if stored.holds_just(wanted) {
            Ok(stored)
        } else {
            stored.completed_in_memory(wanted, load)
        }
    }

    /// Deletes the index, which the next [`Index::open_current`] builds anew.
    pub fn remove(folder: &Path) -> Result<()> {
        let _lock = lock(folder, PATIENCE)?;
        Ok(files::remove_folder(folder)?)
    }

    /// Reads every byte, and so finds the damage that opening does not.
    pub fn is_sound(folder: &Path) -> bool {
        guarded(|| Ok(tantivy::Index::open_in_dir(folder)?.validate_checksum()?))
            .is_ok_and(|bad| bad.is_empty())
    }

    /// Makes `other` part of this view, so that the two are ranked as one.
    pub fn join(&mut self, other: Self) {
        let shift = self.segments.len();
        self.heads.extend(
            other.heads.into_iter().map(|head| Head { segment: head.segment + shift, ..head }),
        );
        self.segments.extend(other.segments);
    }

    pub fn heads(&self) -> &[Head] {
        &self.heads
    }

    pub fn about(&self, head: &Head) -> Result<String> {
        let document = self.document(head, head.passages.start - 1)?;
        Ok(document
            .get_first(ABOUT)
            .and_then(|about| about.as_str())
            .unwrap_or_default()
            .to_owned())
    }

    /// The role and [`Passage::id`] of each of a subject's passages, in order, without reading
    /// their text.
    pub fn passage_ids(&self, head: &Head) -> impl Iterator<Item = (Role, u64)> {
        let segment = &self.segments[head.segment];
        head.passages
            .clone()
            .map(|doc| (segment.role(doc), segment.passage_ids.first(doc).unwrap_or_default()))
    }

    /// A subject's passage by its place among them.
    pub fn passage(&self, head: &Head, place: usize) -> Result<Passage> {
        let doc = head.passages.start + place as DocId;
        let document = self.document(head, doc)?;
        let text =
            document.get_first(TEXT).and_then(|text| text.as_str()).unwrap_or_default().to_owned();
        let at =
            document.get_first(AT).and_then(|at| Timestamp::from_millisecond(at.as_i64()?).ok());
        Ok(Passage {
            role: self.segments[head.segment].role(doc),
            text,
            at: at.unwrap_or_default(),
        })
    }

    fn document(&self, head: &Head, doc: DocId) -> Result<TantivyDocument> {
        guarded(|| Ok(self.segments[head.segment].store.get(doc)?))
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
        load: impl Fn(usize) -> Result<Subject>,
    ) -> Result<Self> {
        let current: FxHashMap<u64, u64> = wanted.iter().copied().collect();
        self.heads.retain(|head| current.get(&head.key) == Some(&head.revision));
        let missing = self.changes(wanted).load;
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
        for &n in &missing {
            let (key, revision) = wanted[n];
            documents(key, revision, load(n)?)
                .into_iter()
                .try_for_each(|it| writer.add_document(it))?;
        }
        self.join(Self::of(&writer.finalize()?)?);
        Ok(Self { unwritten: missing.len(), ..self })
    }

    fn read(folder: &Path) -> Result<Self> {
        Self::of(&tantivy::Index::open_in_dir(folder)?)
    }

    fn of(stored: &tantivy::Index) -> Result<Self> {
        if stored.schema() != schema() {
            return Err(SearchError::Damaged);
        }
        let mut index = Self::default();
        for segment in stored.searchable_segments()? {
            index.add_segment(SegmentReader::open(&segment)?)?;
        }
        Ok(index)
    }

    fn add_segment(&mut self, reader: SegmentReader) -> Result<()> {
        let column = |field| reader.fast_fields().u64(reader.schema().get_field_name(field));
        let columns = [column(KEY)?, column(REVISION)?, column(LENGTH)?, column(SIZE)?];
        let is_head = Term::from_field_bool(IS_HEAD, true);
        let postings =
            reader.inverted_index(IS_HEAD)?.read_postings(&is_head, IndexRecordOption::Basic);
        let mut heads = postings.map_err(|_| SearchError::Damaged)?.ok_or(SearchError::Damaged)?;
        while heads.doc() != TERMINATED {
            let doc = heads.doc();
            let passages = doc + 1..heads.advance().min(reader.max_doc());
            if !reader.is_deleted(doc) {
                let [key, revision, length, size] =
                    columns.each_ref().map(|it| it.first(doc).unwrap_or_default());
                let (length, size) = (length as f32, size as f32);
                self.heads.push(Head {
                    key,
                    revision,
                    length,
                    size,
                    segment: self.segments.len(),
                    passages,
                });
            }
        }
        let store = reader.get_store_reader(2).map_err(|_| SearchError::Damaged)?;
        self.segments.push(Segment {
            roles: column(ROLE)?,
            passage_ids: column(PASSAGE_ID)?,
            store,
            reader,
        });
        Ok(())
    }

    pub(super) fn holds_just(&self, wanted: &[(u64, u64)]) -> bool {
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

impl Segment {
    pub fn role(&self, doc: DocId) -> Role {
        Role::stored_as(self.roles.first(doc))
    }
}

#[derive(Default, PartialEq)]
struct Changes {
    load: Vec<usize>,
    remove: Vec<u64>,
}

fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema
        .add_text_field("text", TextOptions::default().set_indexing_options(indexing).set_stored());
    schema.add_u64_field("role", FAST);
    schema.add_u64_field("passage_id", FAST);
    schema.add_i64_field("at", STORED);
    schema.add_u64_field("key", FAST | INDEXED);
    schema.add_bool_field("is_head", INDEXED);
    schema.add_u64_field("revision", FAST);
    schema.add_u64_field("length", FAST);
    schema.add_u64_field("size", FAST);
    schema.add_text_field("about", STORED);
    schema.build()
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
    let passages = subject.passages.into_iter().map(|passage| {
        doc!(KEY => key, ROLE => passage.role as u64, PASSAGE_ID => passage.id(), AT => passage.at.as_millisecond(),
            TEXT => passage.text)
    });
    std::iter::once(head).chain(passages).collect()
}

fn lock(folder: &Path, patience: Duration) -> Result<fs::File> {
    Ok(files::lock(&folder.with_added_extension("lock"), patience)?)
}

/// Tantivy trusts its files, and may panic on a damaged one.
pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or(Err(SearchError::Damaged))
}
