use super::*;
use crate::event::{CallResult, CallStatus, Event, EventKind, ToolAction, ToolCall};
use crate::session::Counts;
use crate::world::DetachedWorld;

const ALL: Expectations = Expectations { tests: true, commits: true };

fn good() -> Summary {
    Summary { edits: 12, commits: 2, files: 4, tests: Tests::Passed, ..Summary::default() }
}

fn untested() -> Summary {
    Summary { tests: Tests::NotRun, ..good() }
}

fn bad() -> Summary {
    Summary { edits: 60, commits: 0, tests: Tests::Failed, ..good() }
}

fn health(runs: &[(usize, Summary)], expectations: Expectations) -> Health {
    let all: Vec<_> =
        runs.iter().flat_map(|(times, summary)| vec![summary.clone(); *times]).collect();
    Health::of(&all, expectations, &Limits::default())
}

#[test]
fn mood_and_trend_follow_the_last_ten_working_sessions() {
    use {Mood::*, Trend::*};
    for (runs, mood, trend) in [
        (vec![], None, None),
        (vec![(2, bad()), (9, Summary::default())], None, None),
        (vec![(3, good())], Some(Thriving), None),
        (vec![(6, untested())], Some(Cautious), Some(Steady)),
        (vec![(10, bad())], Some(Struggling), Some(Steady)),
        (vec![(30, bad()), (10, good())], Some(Thriving), Some(Steady)),
        (vec![(4, bad()), (6, good())], Some(Stable), Some(Improving)),
        (vec![(3, good()), (7, bad())], Some(Cautious), Some(Declining)),
    ] {
        let health = health(&runs, ALL);
        assert_eq!((health.mood, health.trend), (mood, trend), "{runs:?}");
        assert_eq!(health.caution().is_some(), matches!(mood, Some(Cautious | Struggling)));
    }
}

#[test]
fn a_project_without_tests_or_git_loses_nothing_for_them() {
    let session = Summary { tests: Tests::NotRun, ..bad() };
    assert_eq!(
        health(&[(5, session.clone())], ALL).concerns,
        [Metric::Tests, Metric::EditsPerCommit]
    );
    assert_eq!(
        health(&[(5, session)], Expectations { tests: false, commits: false }).score,
        Some(100)
    );
}

#[test]
fn a_file_is_reedited_from_its_third_session_in_four() {
    let editing = |file: &str| (1, Summary { sources: [file.to_owned()].into(), ..good() });
    let runs = ["a", "a", "b", "a", "c", "d", "a"].map(editing);
    let counts: Vec<_> = health(&runs, ALL).sessions.iter().map(|it| it.reedited.len()).collect();
    assert_eq!(counts, [0, 0, 0, 1, 0, 0, 0]);
}

fn summary(steps: &[(&str, CallStatus)]) -> Summary {
    let event = |&(command, status): &(&str, CallStatus)| {
        let action = ToolAction::Run { command: command.into() };
        let call = ToolCall { id: String::new(), tool: "Bash".into(), action };
        let kind = match command {
            "" => EventKind::Prompt { text: "No".into() },
            _ => EventKind::After { call, result: CallResult { status, ..CallResult::default() } },
        };
        Event {
            session: "s".into(),
            subagent: None,
            at: Default::default(),
            cwd: "/shop".into(),
            branch: None,
            kind,
        }
    };
    let world = DetachedWorld { root: "/shop".into(), ..DetachedWorld::default() };
    Summary::of_history("s", world, &steps.iter().map(event).collect::<Vec<_>>())
}

#[test]
fn tests_count_only_after_the_last_change_to_source() {
    use CallStatus::{Failed, Succeeded};
    let (edit, pass) = (("echo 1 > src/a.py", Succeeded), ("pytest", Succeeded));
    for (steps, tests) in [
        (vec![("echo 1 > README.md", Succeeded)], Tests::NotNeeded),
        (vec![pass, edit], Tests::NotRun),
        (vec![edit, pass, ("echo 1 > README.md", Succeeded)], Tests::Passed),
        (vec![edit, pass, ("pytest", Failed)], Tests::Failed),
        (vec![edit, ("pytest | tail -1", Succeeded)], Tests::Unknown),
    ] {
        assert_eq!(summary(&steps).tests, tests, "{steps:?}");
    }
}

#[test]
fn a_turn_counts_as_one_correction() {
    use CallStatus::{Blocked, Failed, Rejected, Succeeded};
    let steps = [
        ("a", Rejected),
        ("b", Rejected),
        ("", Succeeded),
        ("c", Rejected),
        ("d", Failed),
        ("e", Blocked),
    ];
    let Counts { corrections, failures, refusals, .. } = summary(&steps).counts;
    assert_eq!((corrections, failures, refusals), (2, 1, 1));
}

#[test]
fn the_median_of_an_even_number_lies_between_the_middle_two() {
    assert_eq!(median(&[208, 175, 207, 194]), Some(200.5));
    assert_eq!((median(&[3, 1, 2]), median(&[])), (Some(2.0), None));
}
