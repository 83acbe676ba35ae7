//! The few ways in which Wont reads, replaces and locks a file. Every error names its path.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use tempfile::NamedTempFile;
use wont_core::note::{NoteError, SIZE_LIMIT};
use xxhash_rust::xxh3::xxh3_64;

/// How the name of a file begins until it takes another's place. A kill may leave one behind.
pub const TEMPORARY: &str = ".tmp-wont-";

/// Adds the action and the path to an error.
pub fn at<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> io::Error + 'a {
    move |error| {
        io::Error::new(error.kind(), format!("cannot {action} {}: {error}", path.display()))
    }
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn read_text(path: &Path) -> io::Result<String> {
    fs::read(path).map(|bytes| decode(&bytes)).map_err(at("read", path))
}

pub fn read_text_if_there(path: &Path) -> io::Result<Option<String>> {
    if_there(read_text(path))
}

/// A note, a config or an instruction file. Errors name the cause, and leave the path to the caller.
pub fn read_hand_written(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > SIZE_LIMIT as u64 {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    decode_exactly(&fs::read(path)?)
}

/// Refuses what [`decode`] would garble, since a rule with a garbled word never fires.
pub fn decode_exactly(bytes: &[u8]) -> io::Result<String> {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    match text
        .lines()
        .position(|line| line.contains('\0') || is_garbled && line.contains('\u{fffd}'))
    {
        Some(index) => {
            let message = "this is not UTF-8 text; save the file as UTF-8".into();
            Err(io::Error::other(NoteError { line: index + 1, message }))
        }
        None => Ok(text.into_owned()),
    }
}

/// `None` in place of the error that there is no such file.
pub fn if_there<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    match read {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

pub fn read_json_if_there<T: serde::de::DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let parse =
        |text: String| serde_json::from_str(&text).map_err(|error| at("read", path)(error.into()));
    read_text_if_there(path)?.map(parse).transpose()
}

pub fn write_atomic(path: &Path, bytes: &[u8]) -> io::Result<()> {
    copy_atomic(path, bytes)
}

/// Replaces a file whole or not at all, and returns once it is on the disk.
pub fn copy_atomic(path: &Path, content: impl Read) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    replace(&path, content, File::sync_all).map_err(at("write", &path))
}

/// A file in a folder that has no name there, and so is gone when it is closed.
pub fn scratch_in(folder: &Path) -> io::Result<File> {
    with_parent(&folder.join(TEMPORARY), || tempfile::tempfile_in(folder))
        .map_err(at("write to", folder))
}

/// Fails where a folder is read-only or its disk is full.
pub fn probe(folder: &Path) -> io::Result<()> {
    scratch_in(folder)?.write_all(b"?").map_err(at("write to", folder))
}

/// Whether this process has no right to write in the folder, as in an agent's sandbox.
pub fn is_read_only(folder: &Path) -> bool {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    probe(folder).is_err_and(|error| matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem))
}

/// Wont's files are the user's alone, but one that it makes in a project is as open as `model`, a
/// folder there.
pub fn open_like(path: &Path, model: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let most = if path.is_dir() { 0o777 } else { 0o664 };
        let mode = fs::metadata(model)?.permissions().mode() & most;
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }
    #[cfg(not(unix))]
    fs::metadata(model).and(fs::metadata(path)).map(drop)
}

/// Deletes a file, if it is there.
pub fn remove_file(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(at("delete", path)(error)),
        _ => Ok(()),
    }
}

/// Deletes a folder with all that is in it, if it is there.
pub fn remove_folder(path: &Path) -> io::Result<()> {
    if path.exists() { fs::remove_dir_all(path).map_err(at("delete", path)) } else { Ok(()) }
}

/// Deletes a file or a folder, though a hook may be writing there.
pub fn remove(path: &Path) -> io::Result<()> {
    if !fs::symlink_metadata(path).is_ok_and(|found| found.is_dir()) {
        return remove_file(path);
    }
    match remove_folder(path) {
        // What has come meanwhile is newer than the reason for deleting.
        Err(error)
            if matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::NotFound) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

/// Takes an exclusive lock that lasts as long as the returned file.
pub fn lock(path: &Path, patience: Duration) -> io::Result<File> {
    let open = || File::options().create(true).read(true).append(true).open(path);
    // What is on a read-only disk can still be locked, and so backed up.
    let file = with_parent(path, open).or_else(|error| File::open(path).map_err(|_| error));
    file.and_then(|file| lock_open(&file, patience).map(|()| file)).map_err(at("lock", path))
}

pub(crate) fn lock_open(file: &File, patience: Duration) -> io::Result<()> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if start.elapsed() < patience => {
                // The pauses grow, or a crowd of waiters would take the processor from the holder.
                let pause = start.elapsed() / 8;
                std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(20)))
            }
            other => return Ok(other?),
        }
    }
}

/// Makes the path's folder only when its absence is what stopped `create`.
pub fn with_parent<T>(path: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            create()
        }
        other => other,
    }
}

/// The path with its links resolved, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let resolved = |part: &Path| {
        Some(
            dunce::canonicalize(part)
                .ok()?
                .join(path.strip_prefix(part).ok()?)
                .components()
                .collect(),
        )
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}

/// A file name that stands for any text.
pub fn digest(text: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxh3_64(text.as_ref()))
}

/// When a file last changed, in nanoseconds since the Unix epoch.
pub fn modified(metadata: &fs::Metadata) -> u64 {
    let since = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.map_or(0, |since| since.as_nanos() as u64)
}

pub(crate) fn replace(
    path: &Path,
    mut content: impl Read,
    settle: fn(&File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut sibling = with_parent(path, || NamedTempFile::with_prefix_in(TEMPORARY, folder))?;
    io::copy(&mut content, sibling.as_file_mut())?;
    if let Ok(earlier) = fs::metadata(path) {
        sibling.as_file().set_permissions(earlier.permissions())?;
    }
    settle(sibling.as_file())?;
    Ok(sibling.persist(path).map(drop)?)
}

/// The text of a regular file of at most so many bytes.
pub fn read_within(file: &Path, limit: u64) -> Option<String> {
    fs::metadata(file).ok().filter(|metadata| metadata.is_file() && metadata.len() <= limit)?;
    read_text(file).ok()
}

/// A larger file is a program or data, and no script.
pub fn read_task_file(file: &Path) -> Option<String> {
    read_within(file, 256 << 10)
}
