//! `wont install --semantic`.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use wont_search::embed::{
    DEFAULT_ENDPOINT, DOWNLOAD_BYTES, FILES, MODEL_NAME, Model, is_published_in,
};
use wont_store::{Lock, files};

use crate::app::App;
use crate::progress::Unit;

/// Takes the model from `source`, or else downloads it.
pub fn install(app: &App, source: Option<&Path>) -> Result<String> {
    let folder = app.folders.model();
    let staging = folder.with_extension("part");
    let lock = app.folders.lock(Lock::Model, Duration::from_secs(60))?;
    // A new model gets its place only once it is whole, so that a broken download troubles no search.
    let target = if source.is_none() && is_published_in(&folder) { &folder } else { &staging };
    match source {
        Some(source) => copy(source, target)?,
        None => download(app, target)?,
    }
    if *target == staging {
        files::remove_folder(&folder)?;
        fs::rename(&staging, &folder).map_err(files::at("make", &folder))?;
    }
    drop(lock);

    let done = format!(
        "`wont recall` now searches by meaning too, with the model in {}.",
        folder.display()
    );
    if app.start_upkeep() {
        Ok(format!(
            "{done}\nHistory is embedded in the background, newest first; `wont ingest` does it all now."
        ))
    } else {
        super::catch_up(app)?;
        Ok(done)
    }
}

fn download(app: &App, folder: &Path) -> Result<()> {
    let endpoint =
        app.system.variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.to_owned());
    let progress = (app.system.progress)(&format!("Downloading {MODEL_NAME}"), Unit::Bytes);
    progress.add_length(DOWNLOAD_BYTES);
    wont_search::embed::download(&endpoint, folder, &|bytes| progress.set_position(bytes)).context(
        "the model is not installed; try again, or fetch it yourself and run `wont install --semantic FOLDER`",
    )
}

fn copy(source: &Path, folder: &Path) -> Result<()> {
    Model::load(source).with_context(|| {
        format!("{} is not a copy of {MODEL_NAME} with {}", source.display(), FILES.join(", "))
    })?;
    files::remove_folder(folder)?;
    for name in FILES {
        let (from, to) = (source.join(name), folder.join(name));
        let copy = || std::io::copy(&mut fs::File::open(&from)?, &mut fs::File::create(&to)?);
        files::with_parent(&to, copy).map_err(files::at("copy", &from))?;
    }
    Ok(())
}
