//! `wont audit`: which of the user's own instructions the agent broke, and rules that enforce them.

mod adopt;
mod adopted;
mod history;
mod pick;
mod removal;
mod screen;
mod sources;
mod stale;

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_core::briefing::ADOPTED_TOPIC;
use wont_core::directives::Proposal;
use wont_core::note::Scope;
use wont_core::spec::{Action, RuleSpec};
use wont_core::text::BYTES_PER_TOKEN;

use self::adopted::Drift;
pub use self::adopted::{Adopted, drifted};
use self::history::FailingCommand;
use self::sources::{Source, Sources};
use self::stale::Missing;
use crate::app::App;
use crate::cli::output::{Format, say, warn};
use crate::memory::free_id;
use crate::replay::Record;

#[derive(Debug, Default, clap::Args)]
pub struct Options {
    /// Enforce these rules, or `all`, without a question
    #[arg(long, value_name = "ID", num_args = 1..)]
    adopt: Vec<String>,
    /// List everything, however long, and the directives that need judgement too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, Serialize)]
struct Report {
    project: String,
    /// How many sessions were replayed.
    sessions: usize,
    files: Vec<File>,
    /// The most often broken first.
    rules: Vec<Found>,
    unchecked: Vec<Unchecked>,
    drifted: Vec<Drift>,
    missing: Vec<Missing>,
    failing: Vec<FailingCommand>,
    /// What could not be read, each with its mend.
    faults: Vec<String>,
    #[serde(skip)]
    shows_all: bool,
}

#[derive(Debug, Serialize)]
struct File {
    path: String,
    tokens: usize,
}

/// A rule that an instruction file states.
#[derive(Debug, Serialize)]
struct Found {
    #[serde(flatten)]
    record: Record,
    /// `CLAUDE.md:12`
    source: String,
    /// The directive as it is written there.
    says: String,
    scope: Scope,
    action: Action,
    adopted: bool,
    /// When git says that the directive was written. Only what came later counts.
    since: Option<Timestamp>,
    #[serde(skip)]
    spec: RuleSpec,
}

#[derive(Debug, Serialize)]
struct Unchecked {
    source: String,
    text: String,
    /// The files that its instruction file speaks for, where that is not the whole project.
    #[serde(skip_serializing_if = "Option::is_none")]
    applies_to: Option<String>,
    scope: Scope,
}

pub fn run(app: &App, options: &Options) -> Result<()> {
    let adopted = Adopted::all(app, &app.notes.catalog());
    let mut report = examine(app, &adopted);
    let asks = options.adopt.is_empty() && !options.format.json && pick::has_a_terminal();
    report.shows_all = options.all;
    if options.adopt.is_empty() {
        options.format.print_prose(&screen::Screen { report: &report, is_asking: asks })?;
        if !asks {
            return Ok(());
        }
    }
    let chosen =
        if asks { pick::ask(&report.rules)? } else { adopt::named(&report.rules, &options.adopt)? };
    if asks && chosen.is_empty() {
        let has_asked = report.rules.iter().any(|rule| !rule.adopted);
        return if has_asked { say("None was adopted. `wont audit` asks again.") } else { Ok(()) };
    }
    let outcome = adopt::adopt(app, &mut report, &chosen, &adopted)?;
    if options.format.json {
        return options.format.print(&screen::Screen { report: &report, is_asking: false });
    }
    report.faults.iter().filter(|_| !asks).for_each(warn);
    say(outcome)
}

/// Adopts what the directive at `source` now says, if that is any rule.
pub fn adopt_source(app: &App, source: &str) -> Result<Option<String>> {
    let adopted = Adopted::all(app, &app.notes.catalog());
    let mut report = examine(app, &adopted);
    let chosen: Vec<usize> =
        (0..report.rules.len()).filter(|&place| report.rules[place].source == source).collect();
    (!chosen.is_empty()).then(|| adopt::adopt(app, &mut report, &chosen, &adopted)).transpose()
}

fn examine(app: &App, adopted: &[Adopted]) -> Report {
    let _step = crate::progress::step("Auditing");
    let found = sources::find(app);
    let drifted = adopted::drifted_among(app, adopted, &found);
    let Sources { files: sources, project_files, faults } = found;
    let file = |source: &Source| File {
        path: source.name.clone(),
        tokens: source.text.len().div_ceil(BYTES_PER_TOKEN),
    };
    let mut report = Report {
        project: app.project.name().to_owned(),
        sessions: 0,
        files: sources.iter().map(file).collect(),
        rules: Vec::new(),
        unchecked: Vec::new(),
        drifted,
        missing: stale::missing(app, &sources, &project_files),
        failing: Vec::new(),
        faults,
        shows_all: false,
    };
    report.collect(app, &sources, adopted);
    if let Err(error) = history::count(app, &sources, &mut report) {
        report.faults.push(format!("History could not be replayed: {error:#}"));
    }
    report.rules.sort_by_key(|rule| std::cmp::Reverse((rule.record.broken, rule.record.chances)));
    report
}

impl Report {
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
            let written = if has_rules { history::line_dates(&source.path) } else { Vec::new() };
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
                        record: Record { id, text: sentence, ..Record::default() },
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
