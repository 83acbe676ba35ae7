//! What has vanished, what has no copy, and the versions of a file.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use wont_store::copies::{Content, Gap, Harm, Version};

use super::catalog::{self, Catalog, File};
use super::moment::Moment;
use crate::app::App;

#[derive(Serialize)]
pub struct Listing {
    /// Whether new copies are being made here.
    pub is_on: bool,
    /// The latest first.
    pub lost: Vec<Lost>,
    /// How many unsaved files have a copy.
    pub covered: usize,
    pub not_covered: Vec<Uncovered>,
}

#[derive(Serialize)]
pub struct Lost {
    pub path: String,
    pub change: Harm,
    pub at: Moment,
    /// The call that was running, if any was.
    pub call: Option<String>,
    /// When the version that a rescue puts back was copied. `None` where there is none.
    pub copied_at: Option<Moment>,
}

#[derive(Serialize)]
pub struct Uncovered {
    pub path: String,
    pub reason: &'static str,
}

#[derive(Serialize)]
pub struct Versions {
    pub versions: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    pub path: String,
    pub at: Moment,
    /// `None` where the file was gone.
    pub size: Option<u64>,
    pub change: Option<Harm>,
    pub call: Option<String>,
    /// Why it has no copy.
    pub not_copied: Option<&'static str>,
}

pub fn list(app: &App) -> Result<Listing> {
    let catalog = Catalog::read(app)?;
    let (mut lost, mut covered, mut not_covered) = (Vec::new(), 0, Vec::new());
    for (path, gap) in &catalog.gaps {
        not_covered.push(Uncovered { path: path.clone(), reason: in_words(*gap) });
    }
    for file in catalog.own(app) {
        lost.extend(lost_of(app, &file));
        match file.history.unsaved().map(gap_of) {
            Some(Some(reason)) => not_covered.push(Uncovered { path: file.name(app), reason }),
            Some(None) => covered += 1,
            None => {}
        }
    }
    lost.sort_by_key(|lost| Reverse(lost.at.timestamp().as_second()));
    Ok(Listing { is_on: app.keeps_copies_of(&app.project.root), lost, covered, not_covered })
}

/// Each file's versions, the oldest first.
pub fn versions(app: &App, paths: &[PathBuf]) -> Result<Versions> {
    let (catalog, mut versions) = (Catalog::read(app)?, Vec::new());
    for path in paths {
        let files = catalog.under(app, &catalog::locate(app, path));
        ensure!(!files.is_empty(), "there is no copy of {}", path.display());
        for file in files {
            versions.extend(file.history.0.iter().map(|version| Row {
                path: file.name(app),
                at: Moment::new(app, version.at),
                size: (version.content != Content::Gone).then_some(version.size),
                change: version.harm(),
                call: file.state.cause_of(version).map(|cause| cause.text.clone()),
                not_copied: gap_of(version),
            }));
        }
    }
    Ok(Versions { versions })
}

pub(super) fn lost_of(app: &App, file: &File<'_>) -> Option<Lost> {
    let at = file.history.open_harm().filter(|at| *at > 0)?;
    let (harming, copy) = (&file.history.0[at], file.before_harm());
    // A program that writes its own output anew has lost nothing.
    let was_output = file.history.0[at - 1].verdict.as_ref().is_some_and(|it| it.is_output);
    let [maker, harmer] = [&file.history.0[at - 1], harming]
        .map(|version| file.state.cause_of(version).map(|cause| &cause.text));
    let is_routine =
        was_output && maker == harmer && !harming.is_loss() && harming.content != Content::Gone;
    if is_routine || copy.is_some_and(|copy| file.holds(copy)) {
        return None;
    }
    Some(Lost {
        path: file.name(app),
        change: harming.harm()?,
        at: Moment::new(app, harming.at),
        call: file.state.cause_of(harming).map(|cause| cause.text.clone()),
        copied_at: copy.map(|copy| Moment::new(app, copy.at)),
    })
}

pub(super) fn gap_of(version: &Version) -> Option<&'static str> {
    match version.content {
        Content::Skipped(gap) => Some(in_words(gap)),
        _ => None,
    }
}

fn in_words(gap: Gap) -> &'static str {
    match gap {
        Gap::Credential => "it holds a credential",
        Gap::TooLarge => "it is larger than 32 MiB",
        Gap::NoRoom => "the project's copies are at their limit of 1 GiB",
        Gap::TooManyFiles => {
            "it is the home folder, or has over 5,000 files that git does not list"
        }
        Gap::OtherRepository => "it is another repository",
        Gap::Unreadable => "it cannot be read",
    }
}
