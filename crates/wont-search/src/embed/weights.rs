//! Reads tensors from a safetensors file, one at a time.
//!
//! The `safetensors` crate wants the whole file in memory or mapped. A third of it is the table of
//! words, of which a text needs a few rows, and the rest is dropped as soon as it is quantised.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Deserialize;

use crate::embed::{Error, Result};

/// No trained weight comes near this, and overwritten bytes soon pass it.
const LARGEST_WEIGHT: f32 = 1e4;

pub struct Weights {
    path: PathBuf,
    file: Mutex<File>,
    data_start: u64,
    tensors: HashMap<String, Tensor>,
}

/// An entry of the header. The one named `__metadata__` has none of these fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::file(path))?;
        let size = file.metadata().map_err(Error::file(path))?.len();
        let mut length = [0; 8];
        file.read_exact(&mut length).map_err(|error| Error::invalid(path, error))?;
        let length = u64::from_le_bytes(length);
        let header = std::io::BufReader::new((&file).take(length));
        let tensors: HashMap<String, Tensor> =
            serde_json::from_reader(header).map_err(|error| Error::invalid(path, error))?;
        let data_start = length.saturating_add(8);
        let data_length = tensors.values().map(|tensor| tensor.data_offsets[1]).max().unwrap_or(0);
        if data_start.checked_add(data_length) != Some(size) {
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
        let tensor = self.tensors.get(name).ok_or_else(|| invalid("is missing"))?;
        let [start, end] = tensor.data_offsets;
        let size = shape.iter().try_fold(4u64, |size, &extent| size.checked_mul(extent as u64));
        let fits =
            tensor.shape == shape && size.and_then(|size| size.checked_add(start)) == Some(end);
        if tensor.dtype != "F32" || !fits || rows.end > shape[0] {
            return Err(invalid(&format!("is not {shape:?} 32-bit floats")));
        }

        let row_bytes = 4 * shape[1..].iter().product::<usize>();
        let mut bytes = vec![0; rows.len() * row_bytes];
        let offset = self.data_start + start + (rows.start * row_bytes) as u64;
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
