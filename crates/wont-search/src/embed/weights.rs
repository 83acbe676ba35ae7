//! Reads tensors from a safetensors file, one at a time.
//!
//! The file is never in memory whole. A third of it is the table of
//! words, of which a text needs a few rows, and the rest is dropped as soon as it is quantised.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use safetensors::tensor::{Dtype, Metadata};

use crate::embed::{Error, Result};

/// No trained weight comes near this, and overwritten bytes soon pass it.
const LARGEST_WEIGHT: f32 = 1e4;

pub struct Weights {
    path: PathBuf,
    file: Mutex<File>,
    data_start: u64,
    tensors: Metadata,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::file(path))?;
        let size = file.metadata().map_err(Error::file(path))?.len();
        let mut length = [0; 8];
        file.read_exact(&mut length).map_err(|error| Error::invalid(path, error))?;
        let length = u64::from_le_bytes(length);
        let header = std::io::BufReader::new((&file).take(length));
        let tensors: Metadata =
            serde_json::from_reader(header).map_err(|error| Error::invalid(path, error))?;
        let data_start = length.saturating_add(8);

        if data_start.checked_add(tensors.data_len() as u64) != Some(size) {
            return Err(Error::invalid(path, "its size is not the one that its header gives"));
        }
        Ok(Self { path: path.to_owned(), file: Mutex::new(file), data_start, tensors })
    }

    /// A whole tensor, which must have this shape.
    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.read_rows(name, shape, 0..shape[0])
    }

    pub fn read_rows(&self, name: &str, shape: &[usize], rows: Range<usize>) -> Result<Vec<f32>> {
        let invalid = |cause: &str| Error::invalid(&self.path, format!("{name} {cause}"));
        let tensor = self.tensors.info(name).ok_or_else(|| invalid("is missing"))?;
        if tensor.dtype != Dtype::F32 || tensor.shape != shape || rows.end > shape[0] {
            return Err(invalid(&format!("is not {shape:?} 32-bit floats")));
        }

        let row_bytes = 4 * shape[1..].iter().product::<usize>();
        let mut bytes = vec![0; rows.len() * row_bytes];
        let offset = self.data_start + (tensor.data_offsets.0 + rows.start * row_bytes) as u64;
        {
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes));
            read.map_err(Error::file(&self.path))?;
        }
        let values: Vec<f32> =
            bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect();
        // Not `all`, whose early exit keeps the loop from being vectorised.
        let sane = values.iter().fold(true, |sane, value| sane & (value.abs() < LARGEST_WEIGHT));
        if sane { Ok(values) } else { Err(invalid("holds impossible numbers")) }
    }
}
