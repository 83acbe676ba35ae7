//! What would keep Wont's hooks from running.

use std::path::Path;

use wont_agents::claude::setup::Client;

use super::{ClientSetup, Places};
use crate::app::App;
use crate::finding::{Diagnosis, State};

pub const INSTALL: &str = "run `wont install`";

/// All that would keep Wont's hooks from running in a session started here, or in `elsewhere`.
pub fn connection_faults(app: &App, elsewhere: &[&Path]) -> Vec<Diagnosis> {
    let fault =
        |part, finding: String, fix: &str| Diagnosis::new(part, State::Fault, finding).fix(fix);
    let mut faults = Vec::new();
    if let Some(obstacle) = Client::find(&app.folders.home).and_then(|client| client.obstacle()) {
        faults.push(fault("client", obstacle.finding, &obstacle.fix));
    }
    let places = Places::new(app);
    if !app.client.has_plugin() {
        let folder = app.client.config_folder().display();
        faults.push(fault("plugin", format!("not installed or not enabled in {folder}"), INSTALL));
    } else if !app.client.has_plugin_from_elsewhere(&places.marketplace)
        && (which::which(&places.binary).is_err() || !places.marketplace.exists())
    {
        let folder = app.folders.data.display();
        faults.push(fault("plugin", format!("its files are missing from {folder}"), INSTALL));
    }
    let folders = [&[&*app.project.root, &app.cwd], elsewhere].concat();
    let obstacles = app.client.obstacles(&folders).into_iter();
    faults.extend(obstacles.map(|it| fault("settings", it.finding, &it.fix)));
    faults.extend(app.system.is_off().then(switched_off));
    faults
}

/// What would keep Wont's hooks from running in another agent than Claude Code.
pub fn obstacles(app: &App, setup: &ClientSetup) -> impl Iterator<Item = Diagnosis> {
    let obstacles = setup.obstacles(app).into_iter();
    obstacles.map(|it| Diagnosis::new(setup.guest.name(), State::Fault, it.finding).fix(it.fix))
}

pub fn switched_off() -> Diagnosis {
    Diagnosis::new("settings", State::Fault, "WONT_OFF switches Wont off").fix("unset WONT_OFF")
}
