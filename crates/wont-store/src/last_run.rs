//! When each hook and job last ran: the time on an empty file, which is as cheap as a record can be.

use std::fs::{self, File};
use std::path::PathBuf;

use jiff::Timestamp;

use crate::log::OrLog;
use crate::{Folders, files};

pub fn record(folders: &Folders, hook: &str, now: Timestamp) {
    let path = file(folders, hook);
    // A hook that cannot leave its mark still does its work, and `doctor` reports the gap.
    files::with_parent(&path, || {
        File::options().create(true).write(true).truncate(false).open(&path)
    })
    .and_then(|file| file.set_modified(now.try_into().map_err(std::io::Error::other)?))
    .or_log("note when a hook or a job ran");
}

pub fn last(folders: &Folders, hook: &str) -> Option<Timestamp> {
    fs::metadata(file(folders, hook)).ok()?.modified().ok()?.try_into().ok()
}

fn file(folders: &Folders, hook: &str) -> PathBuf {
    folders.last_runs().join(hook)
}
