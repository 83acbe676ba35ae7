//! A cache file that is read in part: an index, and then only the pages that are asked for.
//!
//! It holds the index's length and the number of pages, the index, where each page starts, and the pages. The index
//! and each page carry a seal of their own.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::{self, sealed, unsealed};

const NUMBER_BYTES: usize = size_of::<u32>();
/// More than this is a damaged length.
const LONGEST_PART: usize = 256 << 20;

pub(crate) struct PagedFile {
    pub index: Vec<u8>,
    pub pages: Pages,
}

pub(crate) struct Pages {
    source: Mutex<Box<dyn Source>>,
    table: usize,
    count: usize,
    /// Read along with the first page.
    starts: OnceLock<Option<Vec<u8>>>,
}

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

impl PagedFile {
    /// `None` where it is missing, damaged, or no longer valid.
    pub fn open(path: &Path, validity: u64) -> Option<Self> {
        Self::read(Box::new(File::open(path).ok()?), validity)
    }

    /// As [`Self::open`], for a reader of every page.
    pub fn open_whole(path: &Path, validity: u64) -> Option<Self> {
        Self::read(Box::new(Cursor::new(std::fs::read(path).ok()?)), validity)
    }

    /// What is returned works even if the file could not be written.
    pub fn create(path: &Path, index: Vec<u8>, pages: &[impl Serialize], validity: u64) -> Self {
        let sealed_index = sealed(index.clone(), validity ^ pages.len() as u64);
        let table = 2 * NUMBER_BYTES + sealed_index.len();
        let number = |number: usize| (number as u32).to_le_bytes();
        let mut bytes =
            [&number(sealed_index.len()), &number(pages.len()), &sealed_index[..]].concat();
        let (start, mut body) = (table + (pages.len() + 1) * NUMBER_BYTES, Vec::new());
        bytes.extend(number(start));
        for (page, place) in pages.iter().zip(0..) {
            body.extend(sealed(postcard::to_stdvec(page).unwrap_or_default(), place));
            bytes.extend(number(start + body.len()));
        }
        bytes.append(&mut body);
        files::write_or_drop(path, &bytes);
        let source = Mutex::new(Box::new(Cursor::new(bytes)) as _);
        Self { index, pages: Pages { source, table, count: pages.len(), starts: OnceLock::new() } }
    }

    fn read(mut source: Box<dyn Source>, validity: u64) -> Option<Self> {
        let [length, count] = pair(&mut *source)?;
        let index = unsealed(take(&mut *source, length)?, validity ^ count as u64)?;
        let table = 2 * NUMBER_BYTES + length;
        Some(Self {
            index,
            pages: Pages { source: Mutex::new(source), table, count, starts: OnceLock::new() },
        })
    }
}

impl Pages {
    pub fn len(&self) -> usize {
        self.count
    }

    /// `None` where it is damaged.
    pub fn get<T: DeserializeOwned>(&self, number: usize) -> Option<T> {
        let source = &mut **self.source.lock().ok()?;
        let starts = self.starts.get_or_init(|| {
            source.seek(SeekFrom::Start(self.table as u64)).ok()?;
            take(source, (self.count + 1) * NUMBER_BYTES)
        });
        let [start, end] = pair(&mut starts.as_ref()?.get(number * NUMBER_BYTES..)?)?;
        source.seek(SeekFrom::Start(start as u64)).ok()?;
        postcard::from_bytes(&unsealed(take(source, end.checked_sub(start)?)?, number as u64)?).ok()
    }

    pub fn all<T: DeserializeOwned>(&self) -> Option<Vec<T>> {
        (0..self.count).map(|number| self.get(number)).collect()
    }
}

fn pair(source: &mut dyn Read) -> Option<[usize; 2]> {
    let mut pair = [[0; NUMBER_BYTES]; 2];
    source.read_exact(pair.as_flattened_mut()).ok()?;
    Some(pair.map(|number| u32::from_le_bytes(number) as usize))
}

fn take(source: &mut dyn Source, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; Some(length).filter(|length| *length <= LONGEST_PART)?];
    source.read_exact(&mut bytes).ok().map(|()| bytes)
}
