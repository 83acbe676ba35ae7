//! Reading a backup, which is untrusted. All of it is checked before any of it is used, and no path
//! in it is written to.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use tar::EntryType;
use wont_core::note::SIZE_LIMIT;

use super::{CONFIG, FORMAT, HISTORY, MANIFEST, Manifest, NOTES, PURGED};
use crate::history::{self, Purged};
use crate::notes::exchange::{Location, NoteFiles};
use crate::{Folders, files};

const HISTORY_LIMIT: u64 = 8 << 30;
/// For all but history, since it is held in memory.
const NOTES_LIMIT: u64 = 256 << 20;
/// What an entry counts for beyond its content, which bounds their number.
const ENTRY_BYTES: u64 = 512;
/// For an entry's headers and long name, and for the padding at the end.
const FRAME_LIMIT: u64 = 1 << 20;

pub struct Backup {
    pub(super) notes: NoteFiles,
    /// When each note last changed, in Unix seconds.
    pub(super) times: BTreeMap<String, u64>,
    pub(super) config: Option<String>,
    pub(super) purged: Purged,
    /// A file without a name, which is gone when it is closed.
    pub(super) history: File,
}

/// The same for writing and reading, so that no backup is made that would be refused.
#[derive(Default)]
pub(super) struct Limits {
    history: u64,
    notes: u64,
}

impl Backup {
    pub fn open(path: &Path, folders: &Folders) -> io::Result<Self> {
        let file = File::open(path).map_err(files::at("open", path))?;
        let history = files::scratch_in(&folders.data)?;
        let mut backup = Self {
            notes: NoteFiles::default(),
            times: BTreeMap::new(),
            config: None,
            purged: Purged::default(),
            history,
        };
        backup.unpack(file).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                io::Error::other("it is incomplete, or is not a backup; copy it again")
            }
            io::ErrorKind::InvalidInput => {
                io::Error::other(format!("it is damaged, or is not a .tar.gz ({error})"))
            }
            _ => error,
        })?;
        Ok(backup)
    }

    fn unpack(&mut self, file: File) -> io::Result<()> {
        let allowance = Cell::new(FRAME_LIMIT);
        let mut archive =
            tar::Archive::new(Metered { reader: MultiGzDecoder::new(file), allowance: &allowance });
        let (mut limits, mut has_manifest, mut has_history) = (Limits::default(), false, false);
        for entry in archive.entries()? {
            let mut entry = entry?;
            let name = files::decode(&entry.path_bytes());
            let name = name.strip_prefix("./").unwrap_or(&name);
            let note = name.strip_prefix(NOTES).filter(|path| Location::of(path).is_some());
            limits.count(name, entry.size())?;
            allowance.set(entry.size() + FRAME_LIMIT);
            match (entry.header().entry_type(), name) {
                (EntryType::Directory, _) if entry.size() == 0 => {}
                (EntryType::Regular, HISTORY) => {
                    io::copy(&mut entry, &mut self.history)?;
                    has_history = true;
                }
                (EntryType::Regular, MANIFEST) => {
                    if serde_json::from_str::<Manifest>(&text_of(&mut entry)?)?.format > FORMAT {
                        return Err(io::Error::other("a newer Wont made it; upgrade this one"));
                    }
                    has_manifest = true;
                }
                (EntryType::Regular, PURGED) => {
                    self.purged = serde_json::from_str(&text_of(&mut entry)?)?
                }
                (EntryType::Regular, CONFIG) => self.config = Some(text_of(&mut entry)?),
                (EntryType::Regular, _) if let Some(path) = note => {
                    self.times.insert(path.to_owned(), entry.header().mtime()?);
                    self.notes.0.insert(path.to_owned(), text_of(&mut entry)?);
                }
                (EntryType::Regular, _) => return Err(foreign(format_args!("it holds `{name}`"))),
                _ => return Err(foreign(format_args!("`{name}` is a link or a special file"))),
            }
            allowance.set(FRAME_LIMIT);
        }
        // The checksum comes last.
        io::copy(&mut archive.into_inner(), &mut io::sink())?;
        if !(has_manifest && has_history) {
            return Err(foreign(format_args!("it lacks {MANIFEST} or {HISTORY}")));
        }
        history::validate(&self.history)
    }
}

impl Limits {
    pub fn count(&mut self, name: &str, size: u64) -> io::Result<()> {
        let total = if name == HISTORY { &mut self.history } else { &mut self.notes };
        *total = total.saturating_add(size).saturating_add(ENTRY_BYTES);
        let excess = if self.history > HISTORY_LIMIT {
            "its history unpacks past the limit of 8 GiB".to_owned()
        } else if self.notes > NOTES_LIMIT {
            "its notes unpack past the limit of 256 MiB".to_owned()
        } else if name.starts_with(NOTES) && size > SIZE_LIMIT as u64 {
            format!("`{name}` is past a note's limit of 1 MiB")
        } else {
            return Ok(());
        };
        Err(io::Error::other(excess))
    }
}

/// The tar reader would take a long name of any size into memory.
struct Metered<'a, R> {
    reader: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        let left = self.allowance.get().checked_sub(read as u64);
        self.allowance.set(left.ok_or_else(|| foreign("it holds data that belongs to no file"))?);
        Ok(read)
    }
}

fn text_of(entry: &mut impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    entry.read_to_end(&mut bytes)?;
    Ok(files::decode(&bytes))
}

fn foreign(sign: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{sign}, so `wont backup` did not make it"))
}
