//! One `.tar.gz` of the notes, the history and the evidence, and merging one back in.
//!
//! History travels as typed JSON lines. No database from elsewhere is ever opened.

mod unpack;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use wont_core::event::Event;
use wont_core::secrets::redact;

pub use self::unpack::Backup;
use crate::database::{Database, Result};
use crate::exchange::tombstone::Tombstones;
use crate::exchange::{self, Changes, Erased, Pairing, Reading, Snapshot};
use crate::history::{Intake, Tally};
use crate::notes::Archive;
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

#[derive(Debug, Serialize)]
pub struct Restored {
    pub notes: Changes,
    pub conflicts: Vec<String>,
    /// How many of its notes were purged here since.
    pub purged: usize,
    #[serde(flatten)]
    pub history: Tally,
    /// Whether its settings were taken, there being none here.
    pub config: bool,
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

impl Backup {
    /// Adds what is missing here, and deletes nothing.
    ///
    /// `traces` says what gives a purged note away in an event, and `is_wanted` which events
    /// history may hold.
    pub fn restore(
        self,
        folders: &Folders,
        database: &mut Database,
        traces: impl Fn(&Erased) -> Vec<[String; 2]>,
        is_wanted: &dyn Fn(&Event) -> bool,
    ) -> Result<Restored> {
        let archive = Archive::lock(folders)?;
        archive.commit_edits_by_hand()?;
        let reading = Reading::of(&archive)?;
        let ours = &reading.snapshot;
        let pairing = Pairing::of(ours, &self.notes);
        let mut theirs = pairing.snapshot(self.notes.redacted());
        theirs.0.retain(|path, _| !reading.has_left_out(path));
        let purges = Tombstones::news(ours, &theirs);
        let purged = theirs
            .0
            .extract_if(.., |path, text| purges.has_path(path) || purges.has_text(path, text));
        let purged: Vec<Erased> =
            purged.filter_map(|(path, text)| Erased::new(&path, text)).collect();
        Tombstones::news(&theirs, ours).spare(ours, &mut theirs);

        let merged = exchange::merge(&Snapshot::default(), ours, &theirs);
        exchange::apply(&archive, folders, ours, &merged.snapshot)?;
        // A note's age counts in search and in the briefing.
        for (path, modified) in self.times.iter().map(|(path, time)| (pairing.path(path), time)) {
            if ours.get(&path).is_none() && theirs.get(&path).is_some() {
                let file = File::options().write(true).open(archive.folder().join(path));
                let time = UNIX_EPOCH.checked_add(Duration::from_secs(*modified));
                let past = time.filter(|time| time.elapsed().is_ok());
                file.ok().zip(past).map(|(file, time)| file.set_modified(time)).transpose()?;
            }
        }
        drop(archive);

        let traces: Vec<_> = purged.iter().flat_map(traces).collect();
        let intake = Intake { pairing: &pairing, purged: &self.purged, traces: &traces, is_wanted };
        let history = database.import(&self.history, &intake)?;
        let config = self.config.filter(|_| !folders.config_file().exists());
        if let Some(text) = &config {
            files::write_atomic(&folders.config_file(), redact(text).as_bytes())?;
        }
        Ok(Restored {
            notes: Changes::between(ours, &merged.snapshot),
            conflicts: merged.conflicts,
            purged: purged.len(),
            history,
            config: config.is_some(),
            left_out: reading.left_out,
        })
    }
}

fn to_json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?)
}
