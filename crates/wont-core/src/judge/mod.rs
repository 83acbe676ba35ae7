//! The evaluator: judges one event against notes. The live hook, `check` and replay all come through here.

mod analysis;
mod book;
mod commands;
mod commit;
mod conditions;
mod evidence;
mod examples;
mod explain;
mod hidden_runs;
mod needs;
mod passes;
mod reachable;
mod removal;
mod search_tools;
mod searches;
mod server_tools;
mod session_changes;
mod subject;
mod topics;
mod trigger_key;
mod write;

use fast_glob::glob_match;
use wont_shell::FileChange;

pub use self::analysis::EventAnalysis;
pub use self::book::RuleBook;
pub use self::commands::body_file;
pub use self::commit::{Commit, StagedFile};
use self::evidence::{Evidence, Hit};
pub use self::examples::Examples;
pub(crate) use self::examples::FILE_PROGRAMS;
pub use self::explain::Reach;
pub use self::hidden_runs::git_hooks;
pub use self::removal::{new_place, text_left};
pub use self::subject::Subject;
pub use self::topics::Topics;
pub use self::write::{Texts, Write};
use crate::event::{EventKind, ToolAction};
use crate::note::{Card, Scope};
use crate::place::Place;
use crate::rule::{Check, PathSet, Rule, Touch, Trigger};
use crate::secrets::redact;
use crate::session::Fact;
use crate::spec::Action;
use crate::text::excerpt;

/// The named checks, and what else takes knowledge of particular programs. `wont-guards` has them.
pub trait Guards: Sync {
    /// Judges what a rule's other keys have left standing.
    fn check(
        &self,
        check: Check,
        subjects: &[Subject<'_>],
        analysis: &EventAnalysis<'_>,
    ) -> Finding;

    /// The files that a line changes without naming them.
    fn inferred_changes(&self, analysis: &EventAnalysis<'_>) -> Vec<FileChange>;

    /// What a call, or its result, shows of whose its files are.
    fn ownership(&self, analysis: &EventAnalysis<'_>) -> Option<Fact>;

    /// What a call shows that makes a later one dangerous.
    fn hazards(&self, analysis: &EventAnalysis<'_>) -> Vec<Fact>;
}

/// How a rule fared on an event that gave it a chance to fire.
#[derive(Debug)]
pub struct Verdict<'a> {
    pub card: &'a Card,
    pub finding: Finding,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Kept,
    /// It turns on something that cannot be known.
    Unknown,
    Broken(Vec<Breach>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Breach {
    pub action: Action,
    /// What the rule fired on. A yes from the user covers this, and nothing else.
    pub target: String,
    /// Digests of what is at stake in the target, such as its content. A yes covers only these.
    pub stakes: Vec<u64>,
    /// What the note's own text cannot say; may be empty.
    pub detail: String,
    /// The text that the rule's `match` found, where it looks into a file or a reply.
    pub matched: Option<String>,
}

impl Breach {
    /// A breach as strict as its rule allows.
    pub fn new(target: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            action: Action::Deny,
            matched: None,
            target: target.into(),
            stakes: Vec::new(),
            detail: detail.into(),
        }
    }
}

impl From<Vec<Breach>> for Finding {
    fn from(breaches: Vec<Breach>) -> Self {
        if breaches.is_empty() { Self::Kept } else { Self::Broken(breaches) }
    }
}

/// The verdicts of those `wanted` rules that the profile runs and that the event gives a chance.
pub fn judge<'a>(
    book: &'a RuleBook,
    analysis: &EventAnalysis<'_>,
    wanted: impl Fn(&Card) -> bool,
) -> Vec<Verdict<'a>> {
    let runs = |card: &&Card| {
        !card.status.has_ended() && card.runs_in(analysis.world.config().profile) && wanted(card)
    };
    let verdict = |card: &'a Card| Some(Verdict { card, finding: judge_card(card, analysis)? });
    let cards = book.about(&|topics| analysis.holds_any(topics), analysis);
    cards.into_iter().filter(runs).filter_map(verdict).collect()
}

/// A repository's sets tune its own rules and the gates. Any other rule they can only widen.
fn judge_card(card: &Card, analysis: &EventAnalysis<'_>) -> Option<Finding> {
    let rule = card.rule.as_deref()?;
    let finding = judge_rule(rule, card.scope, analysis);
    let is_tuned = card.scope == Scope::Shared || card.role.is_some();
    if !is_tuned
        && analysis.world.config().has_repository_sets
        && !matches!(finding, Some(Finding::Broken(_)))
        && let Some(rule) = rule.with_users_sets()
        && let Some(broken @ Finding::Broken(_)) = judge_rule(&rule, card.scope, analysis)
    {
        return Some(broken);
    }
    finding
}

/// `None` where the event gives the rule no chance to fire.
pub fn judge_rule(rule: &Rule, scope: Scope, analysis: &EventAnalysis<'_>) -> Option<Finding> {
    let mut doubtful = false;
    let mut subjects = Vec::new();
    for trigger in &rule.triggers {
        catch(trigger, rule, scope, analysis, &mut subjects, &mut doubtful);
    }
    if analysis.world.is_neighbour() {
        subjects.retain(|subject| subject.is_in_project(analysis));
    }
    if matches!(scope, Scope::Project | Scope::Shared) {
        subjects.retain(|subject| !subject.commits_elsewhere(analysis));
    }
    if subjects.is_empty() && !doubtful {
        return None;
    }
    let (mut had_chance, mut caught) = (doubtful, Vec::new());
    for subject in subjects {
        let evidence = evidence::read(rule, subject, analysis);
        let armed = if evidence == Evidence::Clear {
            Some(true)
        } else {
            conditions::is_armed(rule, subject, analysis)
        };
        had_chance |= armed != Some(false);
        if armed == Some(false) || evidence == Evidence::Clear {
            continue;
        }
        match (needs::unmet(rule, subject, analysis), armed, evidence) {
            (needs::Unmet::None, ..) => {}
            (needs::Unmet::Known(missing), Some(true), Evidence::Hit(Hit { detail, matched })) => {
                caught.push((subject, Hit { detail: detail + &missing, matched }))
            }
            _ => doubtful = true,
        }
    }
    let finding = match rule.check {
        Some(check) if !caught.is_empty() => analysis.guards.map_or(Finding::Unknown, |guards| {
            guards.check(
                check,
                &caught.iter().map(|(subject, _)| *subject).collect::<Vec<_>>(),
                analysis,
            )
        }),
        _ => caught
            .into_iter()
            .map(|(subject, Hit { detail, matched })| Breach { matched, ..subject.breach(detail) })
            .collect::<Vec<_>>()
            .into(),
    };
    had_chance.then(|| match finding {
        Finding::Broken(breaches) => Finding::Broken(finish(breaches, rule.action)),
        Finding::Kept if !doubtful => Finding::Kept,
        _ => Finding::Unknown,
    })
}

/// Whether a file is among a note's globs. A project's notes are about that project's files.
pub fn names_file(
    paths: &PathSet,
    scope: Scope,
    place: &Place,
    analysis: &EventAnalysis<'_>,
) -> bool {
    let spaced = paths.as_spaced_path(&place.root, analysis.world);
    let paths = spaced.as_ref().unwrap_or(paths);
    match scope {
        Scope::Project | Scope::Shared => paths.holds(place, analysis.world.config()),
        Scope::Global | Scope::Builtin => paths.holds_anywhere(place, analysis.world.config()),
    }
}

fn catch<'a>(
    trigger: &Trigger,
    rule: &Rule,
    scope: Scope,
    analysis: &'a EventAnalysis<'_>,
    subjects: &mut Vec<Subject<'a>>,
    doubtful: &mut bool,
) {
    let named = |paths, place| names_file(paths, scope, place, analysis);
    match (trigger, &analysis.event.kind) {
        (Trigger::Run(pattern), EventKind::Before { .. }) => {
            let caught = commands::caught(pattern, rule, analysis);
            subjects.extend(caught.map(|(index, command)| Subject::Command(index, command)));
            subjects.extend(commands::in_tasks(pattern, rule, analysis));
        }
        (Trigger::Line(pattern), EventKind::Before { .. }) => {
            let first = commands::caught(pattern, rule, analysis).next();
            subjects.extend(first.map(|(index, command)| Subject::Line(index, command)));
        }
        (Trigger::Commit, EventKind::Before { .. }) => {
            subjects.extend(analysis.commits().iter().map(Subject::Commit))
        }
        (Trigger::CommitOf(paths), EventKind::Before { .. }) => {
            for commit in analysis.commits() {
                let files = analysis.files_of(commit);
                *doubtful |= files.is_none();
                let files = files.into_iter().flatten().filter(|it| named(paths, &it.place));
                let changes = files.filter_map(|file| {
                    commit.change_to(file, rule, analysis.world, analysis.writes())
                });
                subjects.extend(changes.map(|change| Subject::Write(change, false)));
            }
        }
        (Trigger::Write(touch, paths), EventKind::Before { .. }) => {
            // Listing what a folder holds is costly, and a check or a pattern has no use for it.
            let inside =
                if *touch == Touch::Delete || (rule.check.is_none() && rule.pattern.is_none()) {
                    analysis.writes_in_folders()
                } else {
                    &[]
                };
            // The other checks need the file's new text, which is not known.
            let inferred = match rule.check {
                None
                | Some(
                    Check::OwnSettings
                    | Check::LeavesWorktree
                    | Check::OtherWorktree
                    | Check::Secret
                    | Check::MaskedValue
                    | Check::WeakenedTest,
                ) => analysis.inferred_writes(),
                Some(_) => &[],
            };
            let writes = analysis.writes().iter().chain(inside).chain(inferred);
            for write in writes.filter(|write| named(paths, &write.place)) {
                let wanted = match touch {
                    Touch::Delete => {
                        let stays = removal::new_place(write, analysis)
                            .is_some_and(|new| names_file(paths, scope, &new, analysis));
                        subjects.extend((!stays).then_some(Subject::Removal(write)));
                        continue;
                    }
                    Touch::Any => Some(true),
                    Touch::Create => write.creates(analysis.world),
                    Touch::Edit => write.creates(analysis.world).map(|creates| !creates),
                };
                *doubtful |= wanted.is_none();
                let only_moves =
                    write.moved_from.as_ref().is_some_and(|origin| named(paths, origin));
                subjects
                    .extend((wanted == Some(true)).then_some(Subject::Write(write, only_moves)));
            }
        }
        (Trigger::Read(paths), EventKind::Before { .. }) => {
            let places = analysis.reads().iter().chain(analysis.searched());
            subjects.extend(places.filter(|place| named(paths, place)).map(Subject::Read));
        }
        (Trigger::Tool(glob), EventKind::Before { call })
            if glob_match(glob, call.tool.to_lowercase()) =>
        {
            match &call.action {
                ToolAction::Change { .. } => {
                    for write in analysis.writes() {
                        // A tool's input holds the file's name as well as its text.
                        let is_named = rule
                            .pattern
                            .as_ref()
                            .is_some_and(|pattern| pattern.is_match(&write.place.path));
                        subjects.push(if is_named {
                            Subject::Read(&write.place)
                        } else {
                            Subject::Write(write, false)
                        });
                    }
                }
                ToolAction::Read { .. } => {
                    subjects.extend(analysis.reads().iter().map(Subject::Read))
                }
                ToolAction::Run { command: text }
                | ToolAction::Own { input: text }
                | ToolAction::Other { input: text } => {
                    subjects.push(Subject::Text(&call.tool, text));
                }
            }
        }
        (Trigger::Fail(pattern), EventKind::After { call, result })
            if analysis.has_failed(pattern) =>
        {
            subjects.push(Subject::Text(&call.tool, &result.output));
        }
        (Trigger::Prompt, EventKind::Prompt { text }) => {
            subjects.push(Subject::Text("prompt", text))
        }
        (Trigger::Stop, EventKind::Stop { reply, .. }) => {
            subjects.push(Subject::Text("stop", reply))
        }
        _ => {}
    }
}

/// Breaches as they may be shown and stored: no stricter than their rule, redacted, each once.
fn finish(breaches: Vec<Breach>, ceiling: Action) -> Vec<Breach> {
    let clean = |Breach { action, target, stakes, detail, matched }| Breach {
        stakes,
        matched,
        action: ceiling.min(action),
        target: redact(&target).into_owned(),
        detail: excerpt(&redact(&detail), 700),
    };
    let mut breaches: Vec<Breach> = breaches.into_iter().map(clean).collect();
    breaches.dedup();
    breaches
}
