//! Bare `wont`: how things stand, and what the user could do next.

use anyhow::Result;
use serde::Serialize;
use wont_core::note::Scope;

use crate::app::App;
use crate::builtin;
use crate::finding::Diagnosis;
use crate::setup::faults::{connection_faults, obstacles, switched_off};
use crate::setup::{ClientSetup, Connection};
use crate::status::{Status, status};

#[derive(Serialize)]
pub struct Overview {
    /// The agents that Wont is connected to.
    pub agents: Vec<String>,
    /// What keeps its hooks from running there.
    pub faults: Vec<Diagnosis>,
    pub broken_notes: usize,
    /// The built-in notes that the user has forgotten.
    pub switched_off: Vec<String>,
    pub status: Status,
}

pub fn overview(app: &App) -> Result<Overview> {
    let (mut agents, mut faults) = (Vec::new(), Vec::new());
    if app.client.has_plugin() {
        agents.push("Claude Code".to_owned());
        faults = connection_faults(app, &[]);
    } else if app.system.is_off() {
        faults.push(switched_off());
    }
    for setup in ClientSetup::all(app, None) {
        if setup.connection() == Connection::Whole {
            agents.push(setup.guest.title().to_owned());
            faults.extend(obstacles(app, &setup));
        }
    }
    let catalog = app.notes.catalog();
    let status = status(app, &catalog, None)?;
    let off = catalog
        .cards
        .iter()
        .filter(|card| card.scope != Scope::Builtin && !card.is_active() && builtin::has(&card.id));
    let switched_off = off.map(|card| card.id.clone()).collect();
    Ok(Overview { agents, faults, broken_notes: catalog.broken.len(), switched_off, status })
}
