//! One `.tar.gz` of the notes, the history and the evidence, and merging one back in.
//!
//! History travels as typed JSON lines. No database from elsewhere is ever opened.

mod restore;
mod unpack;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use wont_core::secrets::redact;

pub use self::restore::{Blanker, Restored, Terms};
pub use self::unpack::Backup;
use crate::database::{Database, Result};
use crate::history::Tally;
use crate::notes::Archive;
use crate::notes::exchange::Reading;
use crate::{Folders, files};

const FORMAT: u32 = 1;
const MANIFEST: &str = "wont-backup.json";
const CONFIG: &str = "config.toml";
const PURGED: &str = "purged.json";
const HISTORY: &str = "history.jsonl";
const NOTES: &str = "memory/";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
}

#[derive(Debug, Serialize)]
pub struct Written {
    pub notes: usize,
    #[serde(flatten)]
    pub history: Tally,
    pub bytes: u64,
    pub left_out: BTreeMap<String, String>,
}

/// Writes `path` whole or not at all. Writers of notes wait until the notes are read; nobody waits
/// for history.
pub fn write(
    folders: &Folders,
    database: &Database,
    path: &Path,
    now: jiff::Timestamp,
) -> Result<Written> {
    let folder = path.parent().unwrap_or(path);
    let mut packed = files::scratch_in(folder)?;
    let Reading { snapshot, left_out, .. } = Reading::of(&Archive::lock(folders)?)?;
    let mut lines = BufWriter::new(files::scratch_in(folder)?);
    let history = database.export(&mut lines)?;
    let lines = lines.into_inner().map_err(io::Error::from)?;
    let mut small = vec![
        (MANIFEST, to_json(&Manifest { format: FORMAT })?),
        (PURGED, to_json(&database.purged()?)?),
    ];
    let config = files::read_text_if_there(&folders.config_file())?;
    small.extend(config.map(|text| (CONFIG, redact(&text).into_owned())));

    let now = now.as_second().unsigned_abs();
    let pack = |mut lines: File| {
        let mut tar =
            tar::Builder::new(GzEncoder::new(BufWriter::new(&packed), Compression::new(3)));
        let mut limits = unpack::Limits::default();
        let mut add = |name: &str, size: u64, modified: u64, content: &mut dyn Read| {
            limits.count(name, size)?;
            let mut header = tar::Header::new_gnu();
            header.set_size(size);
            header.set_mode(0o600);
            header.set_mtime(modified);
            tar.append_data(&mut header, name, content)
        };
        for (name, text) in &small {
            add(name, text.len() as u64, now, &mut text.as_bytes())?;
        }
        for (name, text) in &snapshot.0 {
            let file = fs::metadata(folders.memory().join(name));
            let modified = file.map_or(now, |file| files::modified(&file) / 1_000_000_000);
            add(&format!("{NOTES}{name}"), text.len() as u64, modified, &mut text.as_bytes())?;
        }
        lines.rewind()?;
        add(HISTORY, lines.metadata()?.len(), now, &mut lines)?;
        tar.into_inner()?.finish()?.flush()
    };
    pack(lines).map_err(files::at("write", path))?;
    packed.rewind()?;
    files::copy_atomic(path, &mut packed)?;
    Ok(Written { notes: snapshot.notes(), history, bytes: packed.metadata()?.len(), left_out })
}

/// Only an empty file or an earlier backup, so that a slip of the hand costs the user nothing.
pub fn may_replace(path: &Path) -> bool {
    let is_backup = || {
        let mut name = [0; MANIFEST.len()];
        // A tar file opens with its first entry's name.
        GzDecoder::new(File::open(path).ok()?).read_exact(&mut name).ok()?;
        Some(name == MANIFEST.as_bytes())
    };
    let Ok(file) = fs::metadata(path) else { return true };
    file.is_file() && (file.len() == 0 || is_backup() == Some(true))
}

fn to_json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?)
}
