//! Tantivy queues thousands of subjects for its indexing threads, whatever their size. Counting the
//! documents that wait keeps memory the same for a history of any length.

use std::sync::Arc;
use std::time::Duration;

use tantivy::TantivyDocument;
use tantivy::schema::Document;

const MOST_WAITING: usize = 2000;
/// Threads that have failed take no more, and the writer then says so.
const MOST_PAUSES: usize = 1000;

#[derive(Default)]
pub(super) struct Queue(Arc<()>);

/// Counts until it has been indexed, and so is dropped.
pub(super) struct Queued {
    document: TantivyDocument,
    _place: Arc<()>,
}

impl Queue {
    /// Waits until there is room.
    pub fn admit(&self, documents: Vec<TantivyDocument>) -> impl ExactSizeIterator<Item = Queued> {
        for _ in (0..MOST_PAUSES).take_while(|_| Arc::strong_count(&self.0) > MOST_WAITING) {
            std::thread::sleep(Duration::from_millis(1));
        }
        documents.into_iter().map(|document| Queued { document, _place: self.0.clone() })
    }
}

impl Document for Queued {
    type Value<'a> = <TantivyDocument as Document>::Value<'a>;
    type FieldsValuesIter<'a> = <TantivyDocument as Document>::FieldsValuesIter<'a>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        self.document.iter_fields_and_values()
    }
}
