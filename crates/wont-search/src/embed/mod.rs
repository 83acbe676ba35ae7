//! Turns text into vectors that lie close together when the texts mean the same.
//!
//! [`Model`] runs a BERT encoder of a known [`Family`] on the CPU, from a folder as Hugging Face publishes
//! it. [`download`] fetches that folder, and is the only code in Wont that uses the network.

mod download;
pub(crate) mod family;
mod linear;
mod model;
mod tokenizer;
mod weights;

use std::io;
use std::path::{Path, PathBuf};

pub use download::{DEFAULT_ENDPOINT, DOWNLOAD_BYTES, MODEL_NAME, download, is_published_in};
pub use family::Family;
pub use model::{FILES, Model};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} is damaged, or no part of a model that Wont knows: {cause}", path.display())]
    Invalid { path: PathBuf, cause: String },
    #[error("cannot download {url}: {cause}")]
    Download { url: String, cause: String },
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::File { path: path.to_owned(), cause }
    }

    fn invalid(path: &Path, cause: impl ToString) -> Self {
        Self::Invalid { path: path.to_owned(), cause: cause.to_string() }
    }
}
