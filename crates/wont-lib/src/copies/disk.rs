//! Reads a file of the worktree as a version.

use std::cell::OnceCell;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use wont_core::secrets::{Credentials, SecretHashes, find_in_file, is_credential_file};
use wont_store::copies::{Content, Copies, Gap, Guard, LARGEST_FILE, Version};
use wont_store::log::OrLog;
use wont_store::purged_values::PurgedValues;
use wont_store::{cache, files};

use crate::app::App;
use crate::live::LiveWorld;

/// In nanoseconds. The times of files come from a clock that may be this far behind the system's.
pub(super) const TICK: u64 = 10_000_000;

/// This is held against the times of files, so it is not the clock that can be set.
pub(super) fn clock() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}

/// When a file was last written, renamed or given another mode. No program can set this back.
pub(super) fn changed(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        metadata.ctime().max(0) as u64 * 1_000_000_000 + metadata.ctime_nsec() as u64
    }
    #[cfg(not(unix))]
    files::modified(metadata)
}

pub(super) fn stamp(metadata: &Metadata) -> u64 {
    cache::stamp(metadata, changed(metadata))
}

/// `None` unless the path is a regular file or a link.
pub fn find(file: &Path) -> Option<Metadata> {
    fs::symlink_metadata(file).ok().filter(|found| found.is_file() || found.is_symlink())
}

/// What a file holds, or where a link points. A file past the limit is read no further than shows that.
pub fn bytes_of(file: &Path, metadata: &Metadata) -> io::Result<Vec<u8>> {
    if metadata.is_symlink() {
        return Ok(fs::read_link(file)?.into_os_string().into_encoded_bytes());
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(LARGEST_FILE) as usize);
    File::open(file)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn mode_of(metadata: &Metadata) -> u32 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777;
    #[cfg(not(unix))]
    if metadata.permissions().readonly() { 0o444 } else { 0o644 }
}

/// Makes versions of one worktree's files.
pub struct Copier<'a> {
    pub app: &'a App,
    pub copies: &'a Copies,
    pub root: &'a Path,
    session: &'a str,
    /// The other files of the same scan.
    neighbours: &'a [String],
    secrets: OnceCell<Option<SecretHashes>>,
    credentials: OnceCell<Credentials>,
}

impl<'a> Copier<'a> {
    pub fn new(app: &'a App, copies: &'a Copies, root: &'a Path, session: &'a str) -> Self {
        let (secrets, credentials) = Default::default();
        Self { app, copies, root, session, neighbours: &[], secrets, credentials }
    }

    /// A credential in one of these files keeps any other file that holds it from being copied.
    pub(super) fn beside(self, neighbours: &'a [String]) -> Self {
        Self { neighbours, ..self }
    }

    /// Stores the file as it is now, unless it is gone or must have no copy. Only storing can fail.
    pub fn copy(&self, guard: &Guard, path: &str) -> io::Result<Version> {
        let file = self.root.join(path);
        let Some(metadata) = find(&file) else { return Ok(self.gone(path)) };
        // A second write within one tick could leave the same stamp.
        let age = clock().abs_diff(changed(&metadata));
        std::thread::sleep(Duration::from_nanos(TICK.saturating_sub(age)));
        let noticed = clock();
        let bytes = self.read(path, &metadata);
        match find(&file) {
            None => Ok(self.gone(path)),
            Some(after) => Ok(Version {
                content: match bytes {
                    Ok(bytes) => self.copies.put(guard, &bytes)?,
                    Err(gap) => Content::Skipped(gap),
                },
                // The earlier stamp has a file that changed meanwhile read again.
                changed: changed(&after),
                noticed,
                ..self.describe(&metadata)
            }),
        }
    }

    /// The version of a file that there is no room for.
    pub(super) fn without_room(&self, metadata: &Metadata) -> Version {
        Version { content: Content::Skipped(Gap::NoRoom), ..self.describe(metadata) }
    }

    /// A deleted file has no time of its own, so the nearest folder that is left gives it.
    pub fn gone(&self, path: &str) -> Version {
        let file = self.root.join(path);
        let nearest = file.ancestors().find_map(|above| fs::symlink_metadata(above).ok());
        Version {
            content: Content::Gone,
            mode: 0,
            is_link: false,
            size: 0,
            modified: 0,
            stamp: 0,
            changed: nearest.as_ref().map_or(0, changed),
            noticed: clock(),
            at: self.app.now(),
            session: self.session.to_owned(),
            is_saved: false,
            verdict: None,
        }
    }

    fn describe(&self, metadata: &Metadata) -> Version {
        Version {
            content: Content::Gone,
            mode: mode_of(metadata),
            is_link: metadata.is_symlink(),
            size: metadata.len(),
            modified: files::modified(metadata),
            stamp: stamp(metadata),
            changed: changed(metadata),
            noticed: clock(),
            at: self.app.now(),
            session: self.session.to_owned(),
            is_saved: false,
            verdict: None,
        }
    }

    fn read(&self, path: &str, metadata: &Metadata) -> Result<Vec<u8>, Gap> {
        if metadata.is_file() && metadata.len() > 0 && is_credential_file(path) {
            return Err(Gap::Credential);
        }
        if metadata.len() > LARGEST_FILE {
            return Err(Gap::TooLarge);
        }
        let bytes = bytes_of(&self.root.join(path), metadata).map_err(|_| Gap::Unreadable)?;
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(Gap::TooLarge);
        }
        let mut text = files::decode(&bytes);
        let of_project =
            || wont_guards::project_credentials(&LiveWorld::new(self.app), self.neighbours);
        if !find_in_file(path, &text).is_empty()
            || self.credentials.get_or_init(of_project).are_in(&text)
            || self.secrets().ok_or(Gap::Unreadable)?.hide(&mut text) > 0
        {
            return Err(Gap::Credential);
        }
        Ok(bytes)
    }

    /// The values that were purged or that the session has seen, which nothing in a file need mark as secrets.
    fn secrets(&self) -> Option<&SecretHashes> {
        let read = || {
            let mut secrets = self.app.ledger(self.session).peek().secrets;
            secrets.merge(
                &PurgedValues::read(&self.app.folders).or_log("read the purged values")?.values,
            );
            Some(secrets)
        };
        self.secrets.get_or_init(read).as_ref()
    }
}
