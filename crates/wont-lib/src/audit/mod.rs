//! `wont audit`: which of the user's own instructions the agent broke, and rules that enforce them.

mod adopt;
mod adopted;
pub mod answer;
mod ask;
mod drafts;
mod drift;
mod found;
mod history;
mod material;
mod proof;
mod proposals;
mod removal;
mod request;
mod sources;
mod stale;

use anyhow::Result;
use serde::Serialize;
use wont_core::learning::recurring::Recurrence;
use wont_core::note::Scope;
use wont_core::text::BYTES_PER_TOKEN;

pub use self::adopt::{adopt, named};
pub use self::adopted::Adopted;
pub use self::ask::{Asker, Limits};
use self::drift::Drift;
pub use self::drift::drifted;
pub use self::found::Found;
use self::history::FailingCommand;
pub use self::material::Material;
pub use self::removal::sighting;
pub use self::request::Request;
use self::sources::Source;
use self::stale::Missing;
use crate::app::App;
use crate::replay::ReplayedRule;

#[derive(Debug, Serialize)]
pub struct AuditReport {
    pub project: String,
    /// How many sessions were replayed.
    pub sessions: usize,
    pub files: Vec<File>,
    /// Those broken in the most sessions first.
    pub rules: Vec<Found>,
    /// How the built-in notes on false claims and weakened tests fared.
    pub conduct: Vec<ReplayedRule>,
    /// Proposals that the project itself contradicts.
    pub set_aside: Vec<Found>,
    /// What keeps coming back, and the agent has not seen yet.
    pub recurring: Vec<Recurrence>,
    pub unchecked: Vec<Unchecked>,
    pub drifted: Vec<Drift>,
    pub missing: Vec<Missing>,
    pub failing: Vec<FailingCommand>,
    /// What could not be read, each with its fix.
    pub faults: Vec<String>,
    #[serde(skip)]
    adopted: Vec<Adopted>,
}

#[derive(Debug, Serialize)]
pub struct File {
    pub path: String,
    pub tokens: usize,
}

#[derive(Debug, Serialize)]
pub struct Unchecked {
    pub source: String,
    pub text: String,
    /// The files that its instruction file speaks for, where that is not the whole project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applies_to: Option<String>,
    pub scope: Scope,
    /// Whether the agent has seen it, and drafted nothing.
    pub was_asked: bool,
}

/// Adopts what the directive at `source` now says, if that is any rule.
pub fn adopt_source(app: &App, source: &str) -> Result<Option<String>> {
    let mut report = examine(app, &Material::gather(app));
    let chosen: Vec<usize> =
        (0..report.rules.len()).filter(|&place| report.rules[place].source == source).collect();
    (!chosen.is_empty()).then(|| adopt(app, &mut report, &chosen)).transpose()
}

pub fn examine(app: &App, material: &Material) -> AuditReport {
    let adopted = Adopted::all(app, &app.notes.catalog());
    let _step = app.step("Auditing");
    let sources = &material.sources;
    let file = |source: &Source| File {
        path: source.name.clone(),
        tokens: source.text.len().div_ceil(BYTES_PER_TOKEN),
    };
    let proposals::Proposals { mut rules, unchecked, recurring, .. } =
        proposals::collect(app, material, &adopted);
    proof::by_project(app, sources, &mut rules);
    let mut report = AuditReport {
        project: app.project.name().to_owned(),
        sessions: 0,
        files: sources.files.iter().map(file).collect(),
        rules,
        conduct: Vec::new(),
        set_aside: Vec::new(),
        recurring,
        unchecked,
        drifted: drift::drifted_among(app, &adopted, sources),
        missing: stale::missing(app, &sources.files, &sources.project_files),
        failing: Vec::new(),
        faults: sources.faults.clone(),
        adopted,
    };
    if let Err(error) = history::count(app, &sources.files, &mut report) {
        report.faults.push(format!("History could not be replayed: {error:#}"));
    }
    report.set_aside = report.rules.extract_if(.., |rule| rule.is_misread()).collect();
    report.rules.sort_by_key(|Found { record, .. }| {
        std::cmp::Reverse((record.sessions, record.broken, record.chances))
    });
    report
}
