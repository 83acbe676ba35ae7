//! `wont uninstall`: takes out what `install` put in, and keeps the memory.

use std::fs;

use anyhow::{Context, Result};
use wont_agents::claude::setup::{Client, settings};
use wont_agents::{Agent, Claude};
use wont_store::files;

use super::receipt::{Earlier, Receipt};
use super::{ClientSetup, Places, read_settings};
use crate::app::App;

/// Leaves every agent, or just the one named.
pub fn uninstall(app: &App, only: Option<&str>) -> Result<String> {
    let _step = app.step("Uninstalling");
    let places = Places::new(app);
    let mut receipt = Receipt::read(&places.receipt);
    let mut was_installed = disconnect_guests(app, only, &mut receipt)?;
    if only.is_none_or(|name| name == Claude.name()) {
        let earlier = receipt.settings.remove(&app.client.user_settings());
        if earlier.is_some() || app.client.has_plugin() {
            was_installed = true;
            disconnect(app, &earlier.unwrap_or_default())?;
        }
    }
    match only {
        Some(name) if was_installed => {
            receipt.write(&places.receipt)?;
            return Ok(format!(
                "Wont is off for {name}; restart any session that is open. `wont uninstall` removes the rest."
            ));
        }
        Some(name) => return Ok(format!("Wont is not installed in {name}.")),
        None if !was_installed && !places.binary.exists() => {
            return Ok("Wont is not installed.".into());
        }
        None => {}
    }

    receipt
        .settings
        .retain(|file, _| files::read_text(file).is_ok_and(|text| settings::enables_plugin(&text)));
    if let Some(other) = receipt.settings.keys().next() {
        receipt.write(&places.receipt)?;
        return Ok(format!(
            "Wont is off for {}. Its files stay, since {} still uses them; set CLAUDE_CONFIG_DIR \
            to uninstall there too.",
            app.client.config_folder().display(),
            other.display()
        ));
    }

    if places.link_is_ours() {
        files::remove_file(&places.link)?;
    }
    receipt.remove_made_folders();
    files::remove_folder(&places.marketplace)?;
    files::remove_folder(&app.folders.model())?;
    files::remove_file(&places.receipt)?;

    // Windows deletes no program that is running, and that may be this one.
    if let Err(error) = files::remove_file(&places.binary) {
        (app.system.warn)(&format!(
            "{error}; no agent uses it any more, so delete its folder by hand"
        ));
    }
    places.remove_old_binaries();
    let _ = places.binary.parent().map(fs::remove_dir);
    Ok(format!(
        "Wont is uninstalled; restart any session that is open. Your notes and history stay in {}.",
        app.folders.data.display()
    ))
}

/// Says whether Wont was in any, in the folder that it uses now or in one that it was set up for.
fn disconnect_guests(app: &App, only: Option<&str>, receipt: &mut Receipt) -> Result<bool> {
    let mut was_in_any = false;
    for setup in ClientSetup::all(app, only) {
        was_in_any |= setup.disconnect(receipt).context("Wont is still installed")?;
        let others = receipt.guests.get(setup.guest.name()).into_iter().flat_map(|it| it.keys());
        for folder in others.cloned().collect::<Vec<_>>() {
            was_in_any |= ClientSetup::new(app, setup.guest, folder).disconnect(receipt)?;
        }
    }
    Ok(was_in_any)
}

fn disconnect(app: &App, earlier: &Earlier) -> Result<()> {
    let file = app.client.user_settings();
    super::status_line::withdraw(&Places::new(app), &file)?;
    let before = read_settings(&file)?;
    // With the client gone, taking the entries out of its settings is all that is left to do.
    if let Some(client) = Client::find(&app.folders.home) {
        client.unregister().context("Wont is still installed")?;
    }
    if let Some(after) = read_settings(&file)? {
        let earlier_text = before.as_deref().unwrap_or("{}");
        match settings::without_entries(earlier_text, &after, &earlier.own_tables) {
            Some(bare) if settings::is_empty(&bare) && (earlier.was_absent || before.is_none()) => {
                files::remove_file(&file)?;
            }
            Some(bare) => files::write_atomic(&file, bare.as_bytes())?,
            None => {}
        }
    }
    Ok(files::remove_folder(&app.client.plugin_cache())?)
}
