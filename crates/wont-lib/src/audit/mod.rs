//! `wont audit`: which of the user's own instructions the agent broke, and rules that enforce them.

mod adopt;
mod adopted;
mod drift;
mod history;
mod removal;
mod sources;
mod stale;

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_audit::directives::Proposal;
use wont_core::briefing::ADOPTED_TOPIC;
use wont_core::note::Scope;
use wont_core::spec::{Action, RuleSpec};
use wont_core::text::BYTES_PER_TOKEN;

pub use self::adopt::{adopt, named};
pub use self::adopted::Adopted;
use self::drift::Drift;
pub use self::drift::drifted;
use self::history::FailingCommand;
pub use self::removal::sighting;
use self::sources::{Source, Sources};
use self::stale::Missing;
use crate::app::App;
use crate::memory::free_id;
use crate::replay::ReplayedRule;

#[derive(Debug, Serialize)]
pub struct AuditReport {
    pub project: String,
    /// How many sessions were replayed.
    pub sessions: usize,
    pub files: Vec<File>,
    /// The most often broken first.
    pub rules: Vec<Found>,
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

/// A rule that an instruction file states.
#[derive(Debug, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub record: ReplayedRule,
    /// `CLAUDE.md:12`
    pub source: String,
    /// The directive as it is written there.
    pub says: String,
    pub scope: Scope,
    pub action: Action,
    pub adopted: bool,
    /// When git says that the directive was written. Only what came later counts.
    pub since: Option<Timestamp>,
    #[serde(skip)]
    pub spec: RuleSpec,
}

#[derive(Debug, Serialize)]
pub struct Unchecked {
    pub source: String,
    pub text: String,
    /// The files that its instruction file speaks for, where that is not the whole project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applies_to: Option<String>,
    pub scope: Scope,
}

/// Adopts what the directive at `source` now says, if that is any rule.
pub fn adopt_source(app: &App, source: &str) -> Result<Option<String>> {
    let mut report = examine(app);
    let chosen: Vec<usize> =
        (0..report.rules.len()).filter(|&place| report.rules[place].source == source).collect();
    (!chosen.is_empty()).then(|| adopt(app, &mut report, &chosen)).transpose()
}

pub fn examine(app: &App) -> AuditReport {
    let adopted = Adopted::all(app, &app.notes.catalog());
    let _step = app.step("Auditing");
    let found = sources::find(app);
    let drifted = drift::drifted_among(app, &adopted, &found);
    let Sources { files: sources, project_files, faults } = found;
    let file = |source: &Source| File {
        path: source.name.clone(),
        tokens: source.text.len().div_ceil(BYTES_PER_TOKEN),
    };
    let mut report = AuditReport {
        project: app.project.name().to_owned(),
        sessions: 0,
        files: sources.iter().map(file).collect(),
        rules: Vec::new(),
        unchecked: Vec::new(),
        drifted,
        missing: stale::missing(app, &sources, &project_files),
        failing: Vec::new(),
        faults,
        adopted: Vec::new(),
    };
    report.collect(app, &sources, &adopted);
    report.adopted = adopted;
    if let Err(error) = history::count(app, &sources, &mut report) {
        report.faults.push(format!("History could not be replayed: {error:#}"));
    }
    report.rules.sort_by_key(|rule| std::cmp::Reverse((rule.record.broken, rule.record.chances)));
    report
}

impl AuditReport {
    /// Sorts each directive into a rule or the unchecked. What several files say is credited to the
    /// first.
    fn collect(&mut self, app: &App, sources: &[Source], adopted: &[Adopted]) {
        let mut ids: HashSet<String> =
            app.notes.catalog().cards.iter().map(|card| card.id.to_lowercase()).collect();
        let drafted: HashSet<&str> = adopted.iter().map(|note| &*note.says).collect();
        let (mut seen_rules, mut seen_words) = (HashSet::new(), HashSet::new());
        for source in sources {
            let folder = app.notes.folder(source.scope).join(ADOPTED_TOPIC);
            let directives = source.directives();
            let has_rules = directives.iter().any(|directive| !directive.proposals.is_empty());
            let written = if has_rules { wont_git::line_dates(&source.path) } else { Vec::new() };
            for directive in directives {
                let (place, says) = (source.at(*directive.lines.start()), directive.words);
                let is_drafted = drafted.contains(&*says);
                if directive.proposals.is_empty() && !is_drafted && seen_words.insert(says.clone())
                {
                    let applies_to = source.reach.globs();
                    self.unchecked.push(Unchecked {
                        source: place.clone(),
                        text: says.clone(),
                        applies_to,
                        scope: source.scope,
                    });
                }
                let since = directive.lines.filter_map(|line| *written.get(line - 1)?).max();
                for Proposal { sentence, spec } in directive.proposals {
                    let RuleSpec { when, pattern, conditions, needs, unless, .. } = spec.clone();
                    if !seen_rules.insert((when, pattern, conditions, needs, unless)) {
                        continue;
                    }
                    let note =
                        adopted.iter().find(|note| note.stands_for(&sentence, &spec, source.scope));
                    let id = note.map_or_else(
                        || free_id(&adopt::short_name(&sentence), &ids, &folder),
                        |note| note.id.clone(),
                    );
                    ids.insert(id.clone());
                    self.rules.push(Found {
                        record: ReplayedRule { id, text: sentence, ..ReplayedRule::default() },
                        source: place.clone(),
                        says: says.clone(),
                        scope: source.scope,
                        action: note.map_or(spec.action, |note| note.spec.action),
                        adopted: note.is_some(),
                        since,
                        spec: note.map_or(spec, |note| note.spec.clone()),
                    });
                }
            }
        }
    }
}
