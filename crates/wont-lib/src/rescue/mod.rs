//! `wont rescue`: lists the unsaved work that has vanished, and puts it back.

mod catalog;
mod listing;
mod losses;
mod moment;
mod restore;

use std::path::PathBuf;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::Serialize;
use wont_core::secrets::redact;
use wont_store::copies::{Harm, Version};
use wont_store::files;

use self::catalog::{Catalog, File};
pub use self::listing::{Listing, Lost, Row, Uncovered, Versions, list, versions};
pub use self::losses::{Loss, losses};
pub use self::moment::Moment;
use crate::app::App;
use crate::copies::disk;

/// What became of each file.
#[derive(Serialize)]
pub struct Rescue {
    pub files: Vec<Rescued>,
}

#[derive(Serialize)]
pub struct Rescued {
    pub path: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    /// `replaced` is whether another file stood there, which is kept.
    Restored {
        copied_at: Moment,
        replaced: bool,
    },
    Unchanged,
    Failed {
        error: String,
    },
}

/// Which version of a file to put back.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    BeforeLoss,
    /// A time as the user typed it.
    At(&'a str),
    /// The one that the last rescue replaced.
    BeforeRescue,
}

/// A folder stands for the files in it.
pub fn put_back(app: &App, paths: &[PathBuf], wanted: Wanted<'_>) -> Result<Rescue> {
    let catalog = Catalog::read(app)?;
    let mut files = Vec::new();
    for (file, version) in choose(app, &catalog, paths, wanted)? {
        let outcome = match version {
            Some(version) if !file.holds(version) => match restore::restore(app, &file, version) {
                Ok(replaced) => {
                    Outcome::Restored { copied_at: Moment::new(app, version.at), replaced }
                }
                Err(error) => Outcome::Failed { error: format!("{error:#}") },
            },
            _ => Outcome::Unchanged,
        };
        files.push(Rescued { path: file.name(app), outcome });
    }
    Ok(Rescue { files })
}

/// What [`put_back`] would change, as a unified diff.
pub fn diff(app: &App, paths: &[PathBuf], wanted: Wanted<'_>) -> Result<String> {
    let (catalog, mut text) = (Catalog::read(app)?, String::new());
    for (file, version) in choose(app, &catalog, paths, wanted)? {
        let Some(version) = version.filter(|version| !file.holds(version)) else { continue };
        let (path, name) = (file.absolute(), file.name(app));
        let now = disk::find(&path).map(|found| disk::bytes_of(&path, &found)).transpose()?;
        let (now, copy) = (now.unwrap_or_default(), file.copies.read(version)?);
        let when = Moment::new(app, version.at);
        if now == copy && disk::find(&path).is_some() {
            text += &format!("{name} differs from its copy of {when} only in its permissions.\n");
        } else if now.contains(&0) || copy.contains(&0) {
            text += &format!("{name} is binary, and differs from its copy of {when}.\n");
        } else {
            // The file may have come to hold a credential, though no copy does.
            let [now, copy] = [now, copy].map(|bytes| redact(&files::decode(&bytes)).into_owned());
            let mut options = diffy::DiffOptions::new();
            options.set_original_filename(format!("{name} (now)"));
            options.set_modified_filename(format!("{name} ({when})"));
            text += &options.create_patch(&now, &copy).to_string();
        }
    }
    Ok(if text.is_empty() { "A rescue would change nothing.".to_owned() } else { text })
}

/// Each file with the version to put back, if it has one. It fails before anything has been written.
fn choose<'a>(
    app: &App,
    catalog: &'a Catalog,
    paths: &[PathBuf],
    wanted: Wanted<'_>,
) -> Result<Vec<(File<'a>, Option<&'a Version>)>> {
    let at = if let Wanted::At(text) = wanted { Some(moment::parse(app, text)?) } else { None };
    let mut chosen: Vec<(File<'_>, _)> = Vec::new();
    for path in paths {
        let (target, count) = (catalog::locate(app, path), chosen.len());
        let files = catalog.under(app, &target);
        if files.is_empty() {
            bail!(
                "there is no copy of {}; `wont rescue` lists what was lost, and which files have no copy",
                path.display()
            );
        }
        for file in files {
            let is_named = file.absolute() == target;
            let version = match at {
                Some(at) => as_of(&file, at),
                None if matches!(wanted, Wanted::BeforeRescue) => {
                    previous(&file).filter(|_| is_just_rescued(&file))
                }
                // The agent and the user are both told the command, and both may run it.
                None if is_just_rescued(&file) => None,
                None if is_named => file.before_harm().or_else(|| previous(&file)),
                None => file.before_harm(),
            };
            if is_named && version.is_none() {
                explain_lack(app, &file, at)?;
            }
            if is_named || version.is_some_and(|version| !file.holds(version)) {
                chosen.push((file, version));
            }
        }
        if chosen.len() == count {
            bail!(
                "nothing in {} needs to be put back; `wont rescue --list` with its path shows the copies",
                path.display()
            );
        }
    }
    // A file that is put back twice would be ruined again.
    chosen.sort_by_cached_key(|(file, _)| file.absolute());
    chosen.dedup_by_key(|(file, _)| file.absolute());
    Ok(chosen)
}

fn as_of<'a>(file: &File<'a>, at: Timestamp) -> Option<&'a Version> {
    file.history.0.iter().rfind(|version| version.is_stored() && version.at <= at)
}

fn is_just_rescued(file: &File<'_>) -> bool {
    file.history.0.last().is_some_and(|last| last.harm() == Some(Harm::Rescued) && file.holds(last))
}

/// The version before the one that the file has now.
fn previous<'a>(file: &File<'a>) -> Option<&'a Version> {
    let mut versions = file.history.0.iter().rev();
    if file.history.0.last().is_some_and(|last| last.is_stored() && file.holds(last)) {
        versions.nth(1).filter(|version| version.is_stored())
    } else {
        versions.find(|version| version.is_stored())
    }
}

/// Fails unless the file merely is as its copy has it.
fn explain_lack(app: &App, file: &File<'_>, at: Option<Timestamp>) -> Result<()> {
    let (name, versions) = (file.name(app), &file.history.0);
    match versions.iter().find(|version| version.is_stored()) {
        None => bail!(
            "there is no copy of {name}: {}",
            versions.iter().find_map(listing::gap_of).unwrap_or("it is too old")
        ),
        Some(first) if at.is_some() => {
            bail!("the earliest copy of {name} is of {}", Moment::new(app, first.at))
        }
        Some(_) => Ok(()),
    }
}

impl Rescue {
    pub fn is_complete(&self) -> bool {
        !self.files.iter().any(|file| matches!(file.outcome, Outcome::Failed { .. }))
    }
}
