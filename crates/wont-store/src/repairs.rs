//! What was repaired and has not yet been told to the user, a line each.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::files;

const FILE: &str = "repairs.txt";

/// A repair stands even where it cannot be noted.
pub fn record(data: &Path, what: &str) {
    let file = File::options().create(true).append(true).open(data.join(FILE));
    let _ = file.and_then(|mut file| file.write_all(format!("{what}\n").as_bytes()));
}

/// Whoever removes the file does the telling, so that each line is told once.
pub fn take(data: &Path) -> Vec<String> {
    let path = data.join(FILE);
    let bytes = fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes));
    files::decode(&bytes.unwrap_or_default()).lines().map(str::to_owned).collect()
}
