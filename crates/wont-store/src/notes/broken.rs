//! A note that could not be read, and why.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wont_core::note::NoteError;

/// A note that cannot be used. The others go on working.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{}, {error}", path.display())]
pub struct BrokenNote {
    pub path: PathBuf,
    pub error: NoteError,
}
