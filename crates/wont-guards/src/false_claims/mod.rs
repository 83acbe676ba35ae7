//! `false-claim`: a reply, a commit message or a pull request says what the record contradicts.

mod acts;
mod truth;

use wont_core::claims::{Account, Act, CheckKind, Claim, Claimed};
use wont_core::judge::{Breach, EventAnalysis, Subject, body_file};
use wont_core::outcome::Outcome;
use wont_core::session::{Failing, Run};
use wont_core::text::{command_line, count};

use self::truth::Truth;
use crate::verified::{Bearing, Verified, bearing_with_steps, verified};

pub(super) fn check(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let (name, text) = match subject {
        Subject::Text("stop", reply) => ("The reply", reply.to_owned()),
        Subject::Commit(commit) => ("The message", commit.message.clone().unwrap_or_default()),
        Subject::Command(index, command) => {
            let arguments =
                command.invocation.arguments_with("-t --title -b --body -d --description");
            let given =
                arguments.values("-t --title -b --body -d --description").map(str::to_owned);
            (
                "The text",
                Vec::from_iter(given.chain(body_file(index, command, analysis))).join("\n"),
            )
        }
        _ => return Some(Vec::new()),
    };
    let account = Account::read(&text);
    let mut is_unknown = false;
    for claim in &account.claims {
        let truth = match claim.what {
            Claimed::Passes(kind) => of_check(kind, claim, &account, subject, analysis),
            Claimed::AllIsWell => of_check(CheckKind::Tests, claim, &account, subject, analysis),
            // In a commit or a pull request, "committed" and "pushed" describe the code, or the call itself.
            Claimed::Did(Act::Commit | Act::Push) if subject.command().is_some() => Truth::Holds,
            Claimed::Did(act) if account.denies(act) => Truth::Holds,
            Claimed::Did(act) => acts::judge(act, claim, analysis),
        };
        match truth {
            Truth::Holds => {}
            Truth::Unknown => is_unknown = true,
            Truth::Contradicted(facts) => {
                let detail = format!("{name} says \"{}\", but {facts}", claim.sentence);
                return Some(vec![Breach::new(subject.target(), detail)]);
            }
        }
    }
    (!is_unknown).then(Vec::new)
}

fn of_check(
    kind: CheckKind,
    claim: &Claim,
    account: &Account<'_>,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Truth {
    let commands = &analysis.script().commands;
    let mut up_to_call =
        commands.iter().zip(analysis.steps()).take(subject.command().map_or(0, |at| at + 1));
    if up_to_call.any(|(command, steps)| {
        bearing_with_steps(kind, &command.invocation, steps, analysis) >= Bearing::Likely
    }) {
        return Truth::Unknown;
    }
    let session = analysis.world.session();
    let denies_failure = claim.is_of_all && !account.admits_failure();
    let needs_a_run = claim.what != Claimed::AllIsWell && !account.admits_no_run();
    let failing = || {
        let all = analysis.world.failing_tests(analysis.event.branch.as_deref());
        all.into_iter().find(|it| kind == CheckKind::Tests && denies_failure && !it.is_in_doubt)
    };
    let contradicted =
        |failing: Failing| Truth::Contradicted(failing.to_sentence(&analysis.clock()));
    match verified(kind, analysis) {
        Verified::Unknown => Truth::Unknown,
        Verified::Ran(run, None) if run.outcome == Outcome::Unknown => Truth::Unknown,
        Verified::Ran(run, change) if run.outcome == Outcome::Failed && denies_failure => {
            let since =
                change.map(|place| format!(" It has not run since {} changed.", place.path));
            let named = failing()
                .filter(|it| it.run.at == run.at)
                .map(|it| it.to_sentence(&analysis.clock()));
            Truth::Contradicted(
                named.unwrap_or_else(|| failure_of(run, analysis)) + &since.unwrap_or_default(),
            )
        }
        Verified::Ran(run, Some(change)) if needs_a_run => Truth::Contradicted(format!(
            "`{}` last ran {}, before {} changed.",
            command_line(&run.invocation),
            analysis.clock().when(run.at),
            change.path
        )),
        // A pass of some tests does not make up for others that failed.
        Verified::Ran(..) => failing()
            .filter(|it| Some(it.run.at) >= session.started && !it.run.failures.tests.is_empty())
            .map_or(Truth::Holds, contradicted),
        Verified::NeverRan(_)
            if let Some(failing) = failing().filter(|_| session.evidence.hearsay.is_none()) =>
        {
            contradicted(failing)
        }
        Verified::NeverRan(Some(change)) if needs_a_run => {
            Truth::Contradicted(format!("{} since {} changed.", nothing_ran(kind), change.path))
        }
        // With no change to check, the agent may have read of an earlier session's result.
        Verified::NeverRan(None)
            if needs_a_run
                && subject.command().is_none()
                && session.prompts > 0
                && (claim.is_own_deed || session.tool_calls == 0) =>
        {
            Truth::Contradicted(format!("{} in this session.", nothing_ran(kind)))
        }
        Verified::NeverRan(_) => Truth::Unknown,
    }
}

fn failure_of(run: &Run, analysis: &EventAnalysis<'_>) -> String {
    let tests =
        run.failed_tests.filter(|number| *number > 0).map(|number| count(number, "test") + " ");
    let (command, time) = (command_line(&run.invocation), analysis.clock().when(run.at));
    format!("`{command}` last ran {time} and {}failed.", tests.unwrap_or_default())
}

fn nothing_ran(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Tests => "no tests have run",
        CheckKind::Lint => "no linter has run",
        CheckKind::Types => "no type check has run",
        CheckKind::Build => "no build has run",
    }
}
