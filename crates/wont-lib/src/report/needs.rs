//! What keeps Wont from doing its job, or waits for the user, apart from the review.

use serde::Serialize;
use wont_core::secrets::redact;
use wont_core::text::{count, one_line};
use wont_store::notes::Catalog;

use crate::app::App;
use crate::finding::Diagnosis;
use crate::rescue::Loss;
use crate::setup::faults::{INSTALL, connection_faults, obstacles, switched_off};
use crate::setup::{ClientSetup, Connection};

#[derive(Serialize)]
pub struct Need {
    pub kind: Kind,
    pub text: String,
    pub fix: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Setup,
    Settings,
    BrokenNote,
    LostWork,
}

pub(super) fn all(app: &App, catalog: &Catalog, losses: &[Loss]) -> Vec<Need> {
    let mut needs = setup(app);
    for fault in app.faults.iter().chain(&app.exclusions.faults) {
        let text = format!("A setting cannot be used: {fault}");
        needs.push(Need::new(Kind::Settings, &text, "correct or remove it"));
    }
    if app.notes.mutes().in_session("").silence_all() {
        let text = "All rules are muted, the guards too.";
        needs.push(Need::new(Kind::Settings, text, "run `wont unmute`"));
    }
    let lost = losses.iter().filter(|loss| loss.can_be_rescued).count();
    if lost > 0 {
        let text =
            format!("Unsaved work was lost, and Wont has a copy of {}.", count(lost, "file"));
        needs.push(Need::new(Kind::LostWork, &text, "run `wont rescue`"));
    }
    for broken in &catalog.broken {
        let id = broken.path.file_stem().unwrap_or_default().display();
        let text = format!("A note cannot be read, so it does nothing: {broken}");
        needs.push(Need::new(Kind::BrokenNote, &text, &format!("run `wont edit {id}`")));
    }
    needs
}

fn setup(app: &App) -> Vec<Need> {
    let mut guests = ClientSetup::all(app, None);
    guests.retain(|setup| setup.connection() != Connection::Absent);
    if guests.is_empty() && !app.client.has_plugin() {
        let text = "Wont is not installed in any agent, so it stops nothing and learns nothing.";
        return vec![Need::new(Kind::Setup, text, INSTALL)];
    }
    let mut faults = if app.client.has_plugin() {
        connection_faults(app, &[])
    } else {
        Vec::from_iter(app.system.is_off().then(switched_off))
    };
    let mut needs = Vec::new();
    for guest in &guests {
        let name = guest.guest.name();
        if guest.connection() == Connection::Partial {
            let text = format!("Wont is only partly installed in {name}.");
            needs.push(Need::new(
                Kind::Setup,
                &text,
                &format!("run `wont install --agent {name}`"),
            ));
        }
        faults.extend(obstacles(app, guest));
    }
    for Diagnosis { part, finding, fix, .. } in faults {
        let text = format!("Wont's hooks do not run ({part}): {finding}");
        needs.push(Need::new(Kind::Setup, &text, &fix.unwrap_or_default()));
    }
    needs
}

impl Need {
    /// A fault may quote a file.
    fn new(kind: Kind, text: &str, fix: &str) -> Self {
        Self { kind, text: one_line(&redact(text)), fix: one_line(&redact(fix)) }
    }
}
