//! A session's receipt: what changed, what was checked and what was overridden, all from the record.

use jiff::Timestamp;
use serde::Serialize;
use wont_core::advice::{Advice, Priority};
use wont_core::claims::CheckKind;
use wont_core::event::{Event, EventKind};
use wont_core::judge::EventAnalysis;
use wont_core::layout::{Selection, Set};
use wont_core::outcome::Outcome;
use wont_core::place::Place;
use wont_core::session::{Fact, FailingSummary, Run};
use wont_core::text::{command_line, count, excerpt, some_of};
use wont_core::world::World;
use wont_guards::unfinished::uncommitted_files;
use wont_guards::verified::{Verified, other_failures, verified};

use crate::hook::Hook;

const NOTE: &str = "receipt";
/// A file in the root, and what it holds where the project has such a check. Tests are always expected.
const SIGNS: [(CheckKind, &str, &str); 12] = [
    (CheckKind::Lint, "package.json", "\"lint"),
    (CheckKind::Lint, "pyproject.toml", "ruff"),
    (CheckKind::Lint, "Makefile", "\nlint:"),
    (CheckKind::Lint, "Cargo.toml", ""),
    (CheckKind::Lint, ".golangci.yml", ""),
    (CheckKind::Lint, ".rubocop.yml", ""),
    (CheckKind::Types, "tsconfig.json", ""),
    (CheckKind::Types, "pyproject.toml", "mypy"),
    (CheckKind::Types, "pyproject.toml", "pyright"),
    (CheckKind::Build, "package.json", "\"build\""),
    (CheckKind::Build, "Cargo.toml", ""),
    (CheckKind::Build, "go.mod", ""),
];

#[derive(Debug, Default, Serialize)]
pub struct Receipt {
    /// The latest first.
    pub files: Vec<String>,
    pub commits: Vec<String>,
    pub uncommitted: Vec<String>,
    /// The checks that ran on the final state.
    pub checked: Vec<Checked>,
    pub not_checked: Vec<NotChecked>,
    /// What is failing on the branch, by any session's runs.
    pub failing: Vec<FailingSummary>,
    pub overridden: Vec<Overridden>,
}

#[derive(Debug, Serialize)]
pub struct Checked {
    pub kinds: Vec<CheckKind>,
    pub command: String,
    pub outcome: Outcome,
    pub failed_tests: usize,
    pub at: Timestamp,
}

#[derive(Debug, Serialize)]
pub struct NotChecked {
    pub kind: CheckKind,
    /// The file whose change no run has followed. Empty where a run may have, unseen.
    pub since: String,
}

#[derive(Debug, Serialize)]
pub struct Overridden {
    pub note: String,
    /// `agent`, which went ahead after a reminder, or `user`, who said yes.
    pub by: &'static str,
    pub times: usize,
}

/// The user's lines as the turn of a wrap-up ends.
pub fn at_wrap_up(hook: &Hook<'_>) -> Vec<Advice> {
    let has_ended = hook.verdict.facts.iter().any(|fact| matches!(fact, Fact::Stopped { .. }));
    if !has_ended || !hook.world.session().turn.wrapping_up || !hook.may_volunteer() {
        return Vec::new();
    }
    if !hook.world.session().has_work()
        || !hook.world.heeded(hook.mutes).iter().any(|note| note.id == NOTE)
    {
        return Vec::new();
    }
    let rows = Receipt::of(hook.world, hook.event).rows(&|code| code.to_owned());
    let lines = rows.iter().map(|(name, text)| format!("\n  {name}: {text}"));
    vec![Advice::to_user(
        Priority::Required,
        format!("Wont's receipt [{NOTE}]{}", String::from_iter(lines)),
    )]
}

impl Receipt {
    /// Of the world's session, at the time and on the branch of an event.
    pub fn of(world: &dyn World, event: &Event) -> Self {
        let (session, now) = (world.session(), event.with_kind(EventKind::Notice));
        let analysis = EventAnalysis::without_guards(&now, world);
        let failing = world.failing_tests(event.branch.as_deref());
        let sure = failing.iter().filter(|it| !it.is_in_doubt);
        let mut receipt = Self {
            files: session.latest_written().iter().map(|(place, _)| place.path.clone()).collect(),
            commits: session.commits.iter().map(|commit| commit.subject.clone()).collect(),
            uncommitted: uncommitted_files(world).unwrap_or_default(),
            failing: sure.map(|it| it.summary(&analysis.clock())).collect(),
            ..Self::default()
        };
        for kind in CheckKind::ALL {
            receipt.add_check(kind, &analysis);
        }
        for (note, &times) in &session.overridden {
            receipt.overridden.push(Overridden { note: note.clone(), by: "agent", times });
        }
        let approved = Vec::from_iter(session.approved.iter().map(|(note, _)| note));
        for same in approved.chunk_by(|a, b| a == b) {
            receipt.overridden.push(Overridden {
                note: same[0].clone(),
                by: "user",
                times: same.len(),
            });
        }
        receipt
    }

    fn add_check(&mut self, kind: CheckKind, analysis: &EventAnalysis<'_>) {
        let world = analysis.world;
        let is_expected = || {
            let shows = |(own, file, text): &(CheckKind, &str, &str)| {
                *own == kind
                    && world.read(&world.root().join(file)).is_some_and(|it| it.contains(text))
            };
            kind == CheckKind::Tests || SIGNS.iter().any(shows)
        };
        match verified(kind, analysis) {
            Verified::Ran(run, None) if let Some(since) = changed_otherwise_after(run, world) => {
                self.not_checked.push(NotChecked { kind, since })
            }
            Verified::Ran(run, None) => {
                self.add_run(kind, run);
                // Tests that are still failing have a row of their own.
                if kind != CheckKind::Tests {
                    other_failures(kind, run, analysis)
                        .into_iter()
                        .for_each(|run| self.add_run(kind, run));
                }
            }
            Verified::Ran(_, Some(change)) => {
                self.not_checked.push(NotChecked { kind, since: change.path.clone() })
            }
            Verified::NeverRan(Some(change)) if is_expected() => {
                self.not_checked.push(NotChecked { kind, since: change.path.clone() })
            }
            Verified::Unknown if is_expected() && !world.session().evidence.changes.is_empty() => {
                self.not_checked.push(NotChecked { kind, since: String::new() })
            }
            Verified::NeverRan(_) | Verified::Unknown => {}
        }
    }

    fn add_run(&mut self, kind: CheckKind, run: &Run) {
        let command = command_line(&run.invocation);
        match self.checked.iter_mut().find(|it| it.command == command && it.at == run.at) {
            Some(same) => same.kinds.push(kind),
            None => self.checked.push(Checked {
                kinds: vec![kind],
                command,
                outcome: run.outcome,
                failed_tests: run.failed_tests.unwrap_or_default(),
                at: run.at,
            }),
        }
    }

    /// Each a name and its text. `quote` marks a path, a command or other text of the user's.
    pub fn rows(&self, quote: &dyn Fn(&str) -> String) -> Vec<(&'static str, String)> {
        let quoted = |items: &[String], shown| {
            some_of(&Vec::from_iter(items.iter().map(|it| quote(&excerpt(it, 120)))), shown)
        };
        let checked = self.checked.iter().map(|check| {
            let outcome = match (check.outcome, check.failed_tests) {
                (Outcome::Passed, _) => "passed".to_owned(),
                (Outcome::Failed, 0) => "failed".to_owned(),
                (Outcome::Failed, number) => format!("{} failed", count(number, "test")),
                (Outcome::Unknown, _) => "result not shown".to_owned(),
            };
            let kinds = Vec::from_iter(check.kinds.iter().map(ToString::to_string)).join(", ");
            format!("{kinds} ({}): {outcome}", quote(&check.command))
        });
        let not_checked = self.not_checked.chunk_by(|a, b| a.since == b.since).map(|same| {
            let kinds = Vec::from_iter(same.iter().map(|it| it.kind.to_string())).join(", ");
            match same[0].since.as_str() {
                "" => format!("{kinds}, as far as Wont could see"),
                file => format!("{kinds}, since {} changed", quote(file)),
            }
        });
        let overridden = self.overridden.iter().map(|Overridden { note, by, times }| {
            let how = if *by == "user" { "with the user's approval" } else { "by the agent" };
            format!("{} {how}, {}", quote(&format!("[{note}]")), count(*times, "time"))
        });
        let mut rows = vec![
            ("Changed", quoted(&self.files, 5)),
            ("Commits", quoted(&self.commits, 3)),
            ("Uncommitted", quoted(&self.uncommitted, 5)),
            ("Checked", Vec::from_iter(checked).join("; ")),
            ("Not checked", Vec::from_iter(not_checked).join("; ")),
            (
                "Failing",
                Vec::from_iter(self.failing.iter().map(|it| it.to_sentence(quote))).join(" "),
            ),
            ("Overridden", Vec::from_iter(overridden).join("; ")),
        ];
        rows.retain(|(_, text)| !text.is_empty());
        rows
    }
}

/// A claim is spared what a script wrote, and a change to settings. A receipt speaks of the final state, and is not.
fn changed_otherwise_after(run: &Run, world: &dyn World) -> Option<String> {
    let (session, selection) =
        (world.session(), Selection { invocation: &run.invocation, folder: &run.folder });
    let is_code = |path: &str| Set::Source.detects(path) || Set::Tests.detects(path);
    let was_weighed = |place: &Place, step| {
        session.evidence.changes.iter().any(|it| it.place == *place && it.step == step)
    };
    let matters = |(place, step): &(&Place, u64)| {
        let path = &place.path;
        let counts = if is_code(path) {
            selection.may_concern(path) && !was_weighed(place, *step)
        } else {
            is_settings(path)
        };
        *step > run.step && counts && world.ignored(&place.root, &[path]).is_empty()
    };
    session.latest_written().into_iter().find(matters).map(|(place, _)| place.path.clone())
}

fn is_settings(path: &str) -> bool {
    [".json", ".toml", ".lock", ".mod", ".xml", ".gradle"].iter().any(|it| path.ends_with(it))
        && !path.starts_with('.')
}
