//! `wont install`, which is also the upgrade.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result, bail};
use wont_agents::claude::setup::{Client, settings};
use wont_agents::{Agent, Claude};
use wont_store::log::OrLog;
use wont_store::{Lock, files};

use super::receipt::{Earlier, Receipt};
use super::status_line::Consent;
use super::{ClientSetup, Places, as_text, faults, read_settings, status_line};
use crate::app::App;
use crate::finding::Diagnosis;

pub struct Installed {
    pub agents: Vec<Connected>,
    /// How the user gets at the `wont` command.
    pub command: String,
}

pub struct Connected {
    pub title: &'static str,
    /// What keeps the hooks from running there.
    pub faults: Vec<Diagnosis>,
    pub remark: Option<String>,
}

/// Sets up every agent that is found, or just the one named.
pub fn install(app: &App, only: Option<&str>, consent: Consent<'_>) -> Result<Installed> {
    let wants_claude = only.is_none_or(|name| name == Claude.name());
    if wants_claude && app.client.has_broken_settings() {
        bail!(
            "{} is not valid JSON, so it was left alone and nothing was installed; fix it and \
            try again",
            app.client.user_settings().display()
        );
    }
    let places = Places::new(app);
    let _lock = lock(app)?;
    let mut receipt = Receipt::read(&places.receipt);

    copy_binary(&places)?;
    wont_store::migrate::run_again(&app.folders).or_log("upgrade the data folder");
    let command = offer_command(&places, &mut receipt);
    receipt.write(&places.receipt)?;
    let client = Client::find(&app.folders.home).filter(|_| wants_claude);
    let mut agents = Vec::new();
    if let Some(client) = &client {
        agents.push(connect_claude(app, client, &places, &mut receipt, consent)?);
    }
    agents.extend(connect_guests(app, only, &places, &mut receipt)?);
    Ok(Installed { agents, command })
}

fn connect_claude(
    app: &App,
    client: &Client,
    places: &Places,
    receipt: &mut Receipt,
    consent: Consent<'_>,
) -> Result<Connected> {
    let settings_file = app.client.user_settings();
    write_marketplace(places)?;
    let before = read_settings(&settings_file)?;
    receipt.settings.entry(settings_file.clone()).or_insert_with(|| Earlier {
        was_absent: before.is_none(),
        own_tables: settings::own_tables(before.as_deref().unwrap_or_default()),
        ..Earlier::default()
    });
    receipt.write(&places.receipt)?;
    let step = app.step("Adding the plugin to Claude Code");
    let registered = client.register(as_text(&places.marketplace)?);
    drop(step);
    if let Some((before, after)) = before.zip(read_settings(&settings_file)?)
        && let Some(tidy) = settings::with_entries(&before, &after).filter(|tidy| *tidy != after)
    {
        files::write_atomic(&settings_file, tidy.as_bytes())?;
    }
    registered.context("Claude Code did not accept the plugin (`claude update` may fix that)")?;
    let earlier = receipt.settings.entry(settings_file.clone()).or_default();
    let status_line = status_line::offer(places, &settings_file, earlier, consent)?;
    receipt.write(&places.receipt)?;

    Ok(Connected {
        title: "Claude Code",
        faults: faults::connection_faults(app, &[]),
        remark: Some(status_line),
    })
}

/// One that was merely found does not stop the others.
fn connect_guests(
    app: &App,
    only: Option<&str>,
    places: &Places,
    receipt: &mut Receipt,
) -> Result<Vec<Connected>> {
    let mut agents = Vec::new();
    for setup in
        ClientSetup::all(app, only).iter().filter(|setup| only.is_some() || setup.is_found())
    {
        match setup.connect(places, receipt) {
            Err(error) if only.is_some() => return Err(error),
            Err(error) => (app.system.warn)(&format!("{error:#}")),
            Ok(()) => agents.push(Connected {
                title: setup.guest.title(),
                faults: faults::obstacles(app, setup).collect(),
                remark: setup.guest.install_note().map(Into::into),
            }),
        }
    }
    Ok(agents)
}

/// Only the installed copy knows what its plugin should hold. The client reads the plugin in place.
pub fn has_stale_plugin(app: &App) -> Result<bool> {
    let places = Places::new(app);
    Ok(places.binary.exists()
        && app.client.has_plugin()
        && places.present_files() != places.wanted_files()?
        && places.newer_binary()?.is_none())
}

pub fn rewrite_plugin(app: &App) -> Result<()> {
    let places = Places::new(app);
    let _lock = lock(app)?;
    write_marketplace(&places)
}

fn lock(app: &App) -> Result<fs::File> {
    Ok(app.folders.lock(Lock::Install, Duration::from_secs(60))?)
}

fn copy_binary(places: &Places) -> Result<()> {
    if let Some(bytes) = places.newer_binary()? {
        if cfg!(windows) && places.binary.exists() {
            // Windows lets a running program be renamed, but neither replaced nor deleted.
            places.remove_old_binaries();
            let aside = places.binary.with_file_name(format!("wont-{}.old", std::process::id()));
            fs::rename(&places.binary, aside).map_err(files::at("move", &places.binary))?;
        }
        files::write_atomic(&places.binary, &bytes)?;
    }
    make_executable(&places.binary)
}

/// Replaces file by file, since open sessions read the plugin from here.
fn write_marketplace(places: &Places) -> Result<()> {
    let (wanted, present) = (places.wanted_files()?, places.present_files());
    for (name, text) in &wanted {
        let path = places.marketplace.join(name);
        if present.get(name) != Some(text) {
            files::write_atomic(&path, text.as_bytes())?;
        }
        if text.starts_with("#!") {
            make_executable(&path)?;
        }
    }
    for name in present.keys().filter(|name| !wanted.contains_key(*name)) {
        files::remove_file(&places.marketplace.join(name))?;
    }
    Ok(())
}

/// Makes `wont` a command of the user's where that takes nothing from anyone, and says how it is.
fn offer_command(places: &Places, receipt: &mut Receipt) -> String {
    let on_path = || which::which("wont").ok();
    if on_path().is_none() && places.link.symlink_metadata().is_err() {
        receipt.expect_folders_for(&places.link);
        // Without the link, the advice below names the binary's own folder.
        let _ = files::with_parent(&places.link, || link(&places.binary, &places.link));
    }
    let command = if places.link_is_ours() { &places.link } else { &places.binary };
    match on_path() {
        Some(found) => format!("The `wont` on your PATH is {}.", found.display()),
        None => format!(
            "To use the `wont` command yourself, add {} to your PATH.",
            command.parent().unwrap_or(command).display()
        ),
    }
}

#[cfg(unix)]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Links need a privilege on Windows.
#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(unix)]
fn make_executable(path: &Path) -> Result<()> {
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    Ok(fs::set_permissions(path, mode).map_err(files::at("set the mode of", path))?)
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> Result<()> {
    Ok(())
}
