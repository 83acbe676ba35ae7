//! A Tantivy index of subjects, each a note or a session.
//!
//! A subject is a head document followed at once by its passages, in order. They are added and
//! deleted together, and merging keeps their order, so a passage's subject and place follow from
//! its number.

mod queue;
mod update;

use std::ops::Range;
use std::path::Path;

use jiff::Timestamp;
use tantivy::columnar::Column;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::store::StoreReader;
use tantivy::{DocId, DocSet, SegmentReader, TERMINATED, TantivyDocument, Term};

use crate::passage::{Passage, Role};
use crate::{Result, SearchError};

/// Raise it whenever the same subject would be indexed differently. It is part of the schema, so
/// old indexes rebuild.
const TOKENIZER: &str = "terms-4";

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

    /// For each of a subject's passages, in order, its [`Passage::id`] if it is one that the model reads.
    pub(super) fn passage_ids(&self, head: &Head) -> impl Iterator<Item = Option<u64>> {
        let segment = &self.segments[head.segment];
        head.passages.clone().map(|doc| segment.passage_ids.first(doc))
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
}

impl Segment {
    pub fn role(&self, doc: DocId) -> Role {
        Role::stored_as(self.roles.first(doc))
    }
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

/// Tantivy trusts its files, and may panic on a damaged one.
pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or(Err(SearchError::Damaged))
}
