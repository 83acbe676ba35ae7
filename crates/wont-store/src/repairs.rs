//! What the user has yet to be told of repairs and troubles, a line each, and what was set aside.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::log::OrLog;
use crate::{Folders, files};

const FILE: &str = "repairs.txt";
const SET_ASIDE: &str = "damaged-";

/// A repair stands even where it cannot be noted.
pub fn record(data: &Path, what: &str) {
    let file = File::options().create(true).append(true).open(data.join(FILE));
    let line = wont_core::text::one_line(&wont_core::secrets::redact(what)) + "\n";
    tracing::warn!("Wont {what}");
    file.and_then(|mut file| file.write_all(line.as_bytes())).or_log("keep a notice for the user");
}

/// Records the trouble with a part once, and again only after that part has had none.
pub fn track(folders: &Folders, part: &str, trouble: Option<String>) {
    let mark = folders.last_runs().join(format!("trouble-{part}"));
    match trouble {
        None => drop(fs::remove_file(mark)),
        Some(trouble) if files::with_parent(&mark, || File::create_new(&mark)).is_ok() => {
            record(&folders.data, &trouble);
        }
        Some(_) => {}
    }
}

/// Whoever removes the file does the telling, so that each line is told once.
pub fn take(data: &Path) -> Vec<String> {
    let path = data.join(FILE);
    let bytes = fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes));
    files::decode(&bytes.unwrap_or_default()).lines().map(str::to_owned).collect()
}

/// Where to keep what lies at `path`, now that it is found damaged.
pub fn aside(path: &Path) -> PathBuf {
    path.with_added_extension(format!("{SET_ASIDE}{}", jiff::Timestamp::now().as_millisecond()))
}

/// What was set aside in the data folder.
pub fn damaged_copies(data: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(data).into_iter().flatten().flatten();
    let copies = entries.filter(|entry| entry.file_name().to_string_lossy().contains(SET_ASIDE));
    copies.map(|entry| entry.path()).collect()
}
