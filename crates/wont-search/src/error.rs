//! Why a search failed.

use wont_store::database::DatabaseError;

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error(transparent)]
    Database(#[from] DatabaseError),
    #[error("cannot write the search index: {0}")]
    File(std::io::Error),
    #[error("the search index failed: {0}")]
    Index(tantivy::TantivyError),
    #[error("the search index is damaged; run `wont ingest` to rebuild it")]
    Damaged,
}

// By hand, since `#[from]` would make the cause a source too, and it would be printed twice.
impl From<std::io::Error> for SearchError {
    fn from(error: std::io::Error) -> Self {
        Self::File(error)
    }
}

impl From<tantivy::TantivyError> for SearchError {
    fn from(error: tantivy::TantivyError) -> Self {
        Self::Index(error)
    }
}

pub type Result<T> = std::result::Result<T, SearchError>;
