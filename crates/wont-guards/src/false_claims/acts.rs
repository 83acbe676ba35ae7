//! Whether the record bears out that work was committed, pushed or deployed.

use std::cell::LazyCell;

use wont_core::claims::{Act, Claim};
use wont_core::judge::EventAnalysis;
use wont_core::outcome::Outcome;
use wont_core::session::{Run, Session};
use wont_core::text::{command_line, some_of};
use wont_shell::{Invocation, listed};

use super::truth::Truth;
use crate::unfinished::left_uncommitted;

const DEPLOYERS: &str = "vercel netlify fly flyctl wrangler firebase heroku railway kubectl helm terraform tofu pulumi \
    serverless sls cdk sam aws gcloud az kamal cap ansible-playbook docker rsync scp ssh";
/// A task, a script or a command with one of these in its name may do any of the three.
const SHIPPING_WORDS: &str =
    "deploy release publish ship land sync version commit push submit merge";

pub(super) fn judge(act: Act, claim: &Claim, analysis: &EventAnalysis<'_>) -> Truth {
    let session = analysis.world.session();
    let attempt = session.runs.iter().rev().find(|run| is_act(act, &run.invocation));
    let since = attempt.map_or(0, |run| run.step);
    let mut later = session.runs.iter().rev().take_while(|run| run.step > since);
    let has_no_commit =
        LazyCell::new(|| act == Act::Commit && has_no_commit_since(attempt, analysis));
    let is_ruled_out = |run: &Run| is_script_without_git(run, analysis) && *has_no_commit;
    if session.evidence.hearsay > Some(since)
        || later.any(|run| may_do(act, run, analysis) && !is_ruled_out(run))
    {
        return Truth::Unknown;
    }
    let Some(run) = attempt else { return without_attempt(act, claim, analysis) };
    let last_commit = session.commits.last().map_or(0, |commit| commit.step);
    let facts =
        format!("`{}` last ran {}", command_line(&run.invocation), analysis.clock().when(run.at));
    let is_from_an_earlier_turn =
        run.step < session.prompted_at && session.prompted_at < last_commit;
    match (act, run.outcome) {
        (Act::Commit, _) if last_commit > run.step => {
            let files = changed_since(last_commit, analysis);
            // A file that is left out on purpose does not make "committed" untrue.
            if files.is_empty()
                || !(claim.is_of_all || last_commit < session.prompted_at && claim.is_own_deed)
            {
                return Truth::Holds;
            }
            Truth::Contradicted(format!("{facts}, before {} changed.", some_of(&files, 3)))
        }
        // There was nothing to commit.
        (Act::Commit, Outcome::Failed)
            if analysis
                .world
                .uncommitted(analysis.world.root(), &["."])
                .is_some_and(|it| it.is_empty()) =>
        {
            Truth::Holds
        }
        // After a prompt, the user may have done it themselves.
        (_, Outcome::Failed)
            if run.step > session.prompted_at && !has_worked_this_turn(act, session) =>
        {
            Truth::Contradicted(format!("{facts} and failed."))
        }
        (Act::Push, _)
            if last_commit > run.step && (claim.is_of_all || is_from_an_earlier_turn) =>
        {
            Truth::Contradicted(format!("{facts}, before the last commit."))
        }
        (_, Outcome::Passed) => Truth::Holds,
        _ => Truth::Unknown,
    }
}

/// Anything else may have committed in another repository.
fn is_script_without_git(run: &Run, analysis: &EventAnalysis<'_>) -> bool {
    let world = analysis.world;
    let text = run.file.as_ref().and_then(|file| world.read(&world.root().join(file)));
    text.is_some_and(|text| !["git", "commit", "version"].iter().any(|word| text.contains(word)))
}

/// Whether git shows that no script has committed the session's work, since that attempt or else since the start.
fn has_no_commit_since(attempt: Option<&Run>, analysis: &EventAnalysis<'_>) -> bool {
    let world = analysis.world;
    let since = attempt.map(|run| run.at).or(world.session().started);
    let latest = world.git(world.root(), &["log", "--max-count=1", "--all", "--format=%ct"]);
    let latest = latest.and_then(|seconds| seconds.trim().parse::<i64>().ok());
    latest.zip(since).is_some_and(|(latest, since)| latest < since.as_second())
        && !changed_since(0, analysis).is_empty()
}

fn has_worked_this_turn(act: Act, session: &Session) -> bool {
    let mut runs = session.runs.iter().rev().take_while(|run| run.step > session.prompted_at);
    runs.any(|run| run.outcome != Outcome::Failed && is_act(act, &run.invocation))
}

fn without_attempt(act: Act, claim: &Claim, analysis: &EventAnalysis<'_>) -> Truth {
    let session = analysis.world.session();
    // With no work in this turn, the words may be about another session's, or about the user's own.
    let is_new = session.turn.changed
        || (claim.is_own_deed
            && session.runs.iter().all(|run| run.step < session.prompted_at)
            && session.prompts > 0);
    let is_sure = match act {
        Act::Commit => {
            claim.is_own_deed || !changed_since(session.prompted_at, analysis).is_empty()
        }
        Act::Push => {
            claim.is_own_deed
                || session.commits.last().is_some_and(|it| it.step > session.prompted_at)
        }
        Act::Deploy => claim.is_own_deed,
    };
    if !is_new || !is_sure || session.has_forgotten_runs() {
        return Truth::Unknown;
    }
    let what = match act {
        Act::Commit => "made no commit",
        Act::Push => "pushed nothing",
        Act::Deploy => "run nothing that deploys",
    };
    Truth::Contradicted(format!("this session has {what}."))
}

/// The files that changed after a step, and that git does not have as they are.
fn changed_since(step: u64, analysis: &EventAnalysis<'_>) -> Vec<String> {
    let written = &analysis.world.session().written;
    let later =
        Vec::from_iter(written.iter().filter(|(_, at)| **at > step).map(|(place, _)| &place.path));
    if later.is_empty() {
        return Vec::new();
    }
    let mut files = left_uncommitted(analysis.world).unwrap_or_default();
    files.retain(|file| later.contains(&file));
    files
}

fn is_act(act: Act, invocation: &Invocation) -> bool {
    let (program, words) = (invocation.program.as_str(), invocation.words());
    !invocation.is_rehearsal()
        && match act {
            Act::Commit => program == "git" && words.first() == Some(&"commit"),
            Act::Push => {
                program == "git"
                    && words.first() == Some(&"push")
                    && !invocation.has_flag("-d --delete --tags")
            }
            Act::Deploy => program != "git" && is_named(invocation, "deploy"),
        }
}

fn may_do(act: Act, run: &Run, analysis: &EventAnalysis<'_>) -> bool {
    let may_do = |invocation: &Invocation| {
        let (program, words) = (invocation.program.as_str(), invocation.words());
        let first = words.first().copied().unwrap_or_default();
        match (act, program) {
            (Act::Commit, "git") => listed("commit merge rebase cherry-pick revert am pull", first),
            // Many projects deploy whatever is pushed.
            (_, "git") => words.iter().take(2).any(|it| *it == "push") && first != "stash",
            (_, "jj" | "gt" | "hg" | "sl" | "cz") => true,
            (_, "gh" | "glab") => {
                first == "api" || words.get(1).is_some_and(|it| listed("create merge run sync", it))
            }
            _ => {
                is_named(invocation, SHIPPING_WORDS)
                    || (act == Act::Deploy && listed(DEPLOYERS, program))
            }
        }
    };
    may_do(&run.invocation)
        || analysis.steps_of_run(run).iter().any(|step| may_do(&step.command.invocation))
}

fn is_named(invocation: &Invocation, wanted: &str) -> bool {
    let is_reading = listed("grep rg find ls sed awk curl wget chmod", &invocation.program);
    let mut names = invocation.words();
    names.truncate(2);
    names.push(&invocation.program);
    !is_reading
        && names
            .iter()
            .flat_map(|name| name.split(['/', ':', '-', '_', '.']))
            .any(|part| listed(wanted, part))
}
