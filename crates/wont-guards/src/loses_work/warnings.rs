//! Going on after a command has shown what that would remove: a plan with removals, or a push that was turned down.

use std::cell::LazyCell;
use std::path::PathBuf;

use wont_core::event::EventKind;
use wont_core::judge::EventAnalysis;
use wont_core::outcome::Outcome;
use wont_core::secrets::without_colour;
use wont_core::session::Fact;
use wont_core::text::excerpt;
use wont_shell::git::Git;
use wont_shell::{Command, absolute, listed};

use super::{Judge, Loss, Step};

/// Programs that show a plan, the words with which they do, and those with which they carry it out.
const PLANNERS: [(&str, &str, &str); 7] = [
    ("terraform tofu terragrunt", "plan show", "apply"),
    ("pulumi", "preview", "up update"),
    ("cdk cdktf", "diff plan", "deploy apply"),
    ("az", "what-if", "create"),
    ("helm helmfile", "diff", "upgrade apply sync"),
    ("prisma", "diff", "push deploy"),
    ("atlas drizzle-kit", "diff lint", "apply push migrate"),
];
/// Each follows a number in a plan's summary.
const COUNTS: [&str; 3] = [" to destroy", " to delete", " to replace"];
const REMOVALS: [&str; 8] = [
    "will be destroyed",
    "must be replaced",
    "[-] AWS::",
    "has been removed:",
    "about to drop",
    "about to delete",
    "DROP TABLE",
    "DROP COLUMN",
];
const PUSH: &str = "push of ";

pub(super) fn of_push(branch: &str) -> String {
    format!("{PUSH}{branch}")
}

/// The warnings that a call's result gives, and those that it lifts.
pub fn warnings(analysis: &EventAnalysis<'_>) -> Vec<Fact> {
    let EventKind::After { result, .. } = &analysis.event.kind else { return Vec::new() };
    let standing = || &analysis.world.session().warnings;
    let is_plan = LazyCell::new(|| {
        ["No changes."].iter().chain(&COUNTS).any(|it| result.output.contains(it))
    });
    let mut facts = Vec::new();
    for (index, command) in analysis.script().commands.iter().enumerate() {
        let has_passed = || analysis.outcomes()[index] == Outcome::Passed;
        if let Some(git) = Git::read(command) {
            if git.subcommand == "push" {
                facts.extend(result.output.lines().filter_map(turned_down));
            }
            if listed("pull rebase merge cherry-pick", git.subcommand) && has_passed() {
                let pushes = standing().keys().filter(|subject| subject.starts_with(PUSH));
                facts.extend(pushes.map(|it| Fact::Warned { subject: it.clone(), text: None }));
            }
            continue;
        }
        // A task is read only where its output may be a plan.
        let steps = if *is_plan { analysis.steps_of(command) } else { Vec::new() };
        for command in steps.iter().map(|step| &step.command).chain([command]) {
            let Some((subject, applies)) = planned(command) else { continue };
            let text = removal_in(&without_colour(&result.output));
            let is_done = applies && !command.invocation.is_rehearsal() && has_passed();
            // `show` also prints the state, which says nothing of the plan.
            let is_new_plan = || {
                *is_plan
                    || (has_passed()
                        && !result.output.is_empty()
                        && !command.invocation.words().contains(&"show"))
            };
            if text.is_some() && !is_done {
                facts.push(Fact::Warned { subject, text });
            } else if standing().contains_key(&subject) && (is_done || is_new_plan()) {
                facts.push(Fact::Warned { subject, text: None });
            }
        }
    }
    facts
}

/// Git's `! [rejected] pay -> pay (stale info)`. A mere `non-fast-forward` also follows one's own rebase.
fn turned_down(line: &str) -> Option<Fact> {
    let (branch, reason) =
        line.split_once("[rejected]")?.1.split_once("-> ")?.1.split_once(" (")?;
    let is_unseen =
        ["stale info", "fetch first", "remote ref updated"].iter().any(|it| reason.starts_with(it));
    let text = "git rejected a push because the remote has commits that are missing here";
    is_unseen.then(|| Fact::Warned { subject: of_push(branch.trim()), text: Some(text.into()) })
}

/// The line of a plan that says what goes: its summary, or else the first removal.
fn removal_in(output: &str) -> Option<String> {
    let counts_some = |line: &&str| {
        let numbers =
            COUNTS.iter().filter_map(|count| line.split_once(count)?.0.rsplit([' ', '-']).next());
        numbers.filter_map(|number| number.parse::<u32>().ok()).any(|number| number > 0)
    };
    let removes = |line: &&str| REMOVALS.iter().any(|words| line.contains(words));
    let line = output.lines().find(counts_some).or_else(|| output.lines().find(removes))?;
    Some(excerpt(line.trim(), 120))
}

/// The plan that a command shows or carries out, and whether it carries it out.
fn planned(command: &Command) -> Option<(String, bool)> {
    let invocation = &command.invocation;
    let (programs, shows, applies) =
        PLANNERS.iter().find(|(programs, ..)| listed(programs, &invocation.program))?;
    let arguments = invocation.arguments();
    let has = |verbs| arguments.words.iter().take(3).any(|word| listed(verbs, word));
    let folder: PathBuf = absolute(&command.cwd, arguments.value("-chdir --cwd").unwrap_or("."));
    let subject = format!("plan of {} in {}", programs.split(' ').next()?, folder.display());
    let is_in_scope = invocation.program != "az" || has("deployment");
    let carries_out = has(applies) && !has(shows) && !arguments.has("-refresh-only");
    (is_in_scope && (has(shows) || carries_out)).then_some((subject, carries_out))
}

impl Judge<'_> {
    pub(super) fn planned_loss(&self, step: Step) -> Option<Loss> {
        let (subject, true) = planned(step.command)? else { return None };
        let warning = self.past.warning(&subject)?;
        let what =
            format!("`{}` carries out a plan that showed removals: {warning}", step.summary());
        let safer = "Show the user what would go, or change it and plan again until nothing does.";
        let what = what.trim_end_matches('.').to_owned() + ".";
        Some(Loss::new(step.target(), what, safer).at_stake(&warning))
    }
}
