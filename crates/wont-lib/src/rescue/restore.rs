//! Writes one version back into its worktree.

use std::fs::{self, File as OpenFile};
use std::io::{self, Write};
use std::path::{Component, Path};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use wont_store::copies::{Guard, Harm, Verdict, Version};
use wont_store::files::{self, TEMPORARY};
use wont_store::log::OrLog;

use super::catalog::File;
use super::listing::gap_of;
use crate::app::App;
use crate::copies::disk::{self, Copier};

const PATIENCE: Duration = Duration::from_secs(60);

/// Returns whether it replaced a file, of which there then is a copy.
pub(super) fn restore(app: &App, file: &File<'_>, version: &Version) -> Result<bool> {
    let target = file.absolute();
    let guard = file.copies.lock_for_scan(PATIENCE)?;
    let bytes = file.copies.read(version)?;
    make_way(file.root, file.path)?;
    let copier = Copier::new(app, file.copies, file.root, "");
    let replaces = fs::symlink_metadata(&target).is_ok();
    if replaces {
        keep(&copier, &guard, file)?;
    }
    write(&target, &bytes, version).map_err(files::at("write", &target))?;
    // Where this cannot be written, as in a sandbox, the scan after the call finds the rescue.
    let record = |version| {
        let verdict = Some(Verdict { harm: Some(Harm::Rescued), ..Verdict::default() });
        file.copies.add(
            &guard,
            file.root,
            &[(file.path.to_owned(), Version { verdict, ..version })],
        )
    };
    let gone = file
        .history
        .0
        .last()
        .filter(|_| !replaces)
        .map(|last| (file.path.to_owned(), last.clone()));
    let recorded = file.copies.add(&guard, file.root, gone.as_slice());
    recorded
        .and_then(|()| copier.copy(&guard, file.path))
        .and_then(record)
        .or_log("record a rescue");
    Ok(replaces)
}

/// Fails unless what stands at the path has a copy.
fn keep(copier: &Copier<'_>, guard: &Guard, file: &File<'_>) -> Result<()> {
    ensure!(
        disk::find(&file.absolute()).is_some(),
        "a folder or a device has its name; move that aside first"
    );
    if file.history.0.last().is_some_and(|last| file.holds(last) && file.copies.read(last).is_ok())
    {
        return Ok(());
    }
    let unkept = "Wont cannot back up the file that is there now, so move it aside first";
    ensure!(!copier.app.excludes_folder(&file.absolute()), "{unkept}: its folder is excluded");
    let version = copier.copy(guard, file.path).context(unkept)?;
    if let Some(reason) = gap_of(&version) {
        bail!("{unkept}: {reason}");
    }
    file.copies.add(guard, file.root, &[(file.path.to_owned(), version)]).context(unkept)
}

/// Makes the folders above a file. A link among them could lead anywhere, so it is refused.
fn make_way(root: &Path, path: &str) -> Result<()> {
    let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_inside && root.is_absolute(), "its saved path is outside {}", root.display());
    let target = root.join(path);
    let mut folders: Vec<&Path> = target.ancestors().skip(1).collect();
    folders.reverse();
    for pair in folders.windows(2) {
        let (above, folder) = (pair[0], pair[1]);
        match files::if_there(fs::symlink_metadata(folder))? {
            Some(found) if found.is_dir() => {}
            Some(_) => bail!("{} is now a link or a file; move that aside first", folder.display()),
            None => {
                let made = fs::create_dir(folder).and_then(|()| files::open_like(folder, above));
                made.map_err(files::at("make", folder))?;
            }
        }
    }
    Ok(())
}

/// A rename takes the place of a link, where a write would follow it.
fn write(target: &Path, bytes: &[u8], version: &Version) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY);
    if version.is_link {
        return Ok(builder.make_in(folder, |link| make_link(bytes, link))?.persist(target)?);
    }
    let mut sibling = builder.tempfile_in(folder)?;
    sibling.write_all(bytes)?;
    set_mode(sibling.as_file(), version.mode)?;
    sibling.as_file().sync_all()?;
    Ok(sibling.persist(target).map(drop)?)
}

fn make_link(target: &[u8], link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(target),
        link,
    );
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(files::decode(target), link)
}

fn set_mode(file: &OpenFile, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode);
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}
