use jiff::Timestamp;
use wont_core::event::{
    CallResult, Edit, Event, EventKind, FileEdit, Prior, Replacement, ToolAction, ToolCall,
};
use wont_core::note::{Note, Scope};
use wont_core::replay::*;
use wont_core::world::DetachedWorld;

fn call(action: ToolAction, output: &str) -> EventKind {
    let call = ToolCall { id: String::new(), tool: "Tool".into(), action };
    EventKind::After { call, result: CallResult { output: output.into(), ..CallResult::default() } }
}

fn run(command: &str) -> EventKind {
    call(ToolAction::Run { command: command.into() }, "")
}

fn edit(path: &str, new: &str) -> EventKind {
    let edit = Edit::Replace(vec![Replacement { old: "old".into(), new: new.into(), all: false }]);
    call(
        ToolAction::Change {
            files: vec![FileEdit { path: path.into(), edit, prior: Prior::Unknown }],
        },
        "",
    )
}

fn tally(front: &str, since: Option<i64>, sessions: &[Vec<EventKind>]) -> Tally {
    let note = Note::parse(&format!("---\n{front}\n---\nx")).unwrap();
    let card = note.into_card("rule".into(), String::new(), Scope::Project, Default::default(), 0);
    let time = |day: i64| Timestamp::from_second(day * 86_400).unwrap();
    let replay = Replay::new(&[(card, since.map(time))], &wont_guards::Guards);
    let play = |(day, kinds): (i64, &Vec<EventKind>)| {
        let event = |kind: &EventKind| Event {
            session: day.to_string(),
            subagent: None,
            at: time(day),
            cwd: "/old/shop".into(),
            branch: None,
            kind: kind.clone(),
        };
        let ignored = wont_core::gitignore::Gitignore::parse("*.log");
        let world = DetachedWorld {
            root: "/old/shop".into(),
            worktrees: Some(".agents/trees".into()),
            ignored,
            ..DetachedWorld::default()
        };
        replay.play(world, kinds.iter().map(event))
    };
    (0..)
        .zip(sessions)
        .map(play)
        .fold(Totals::default(), Totals::merge)
        .tallies
        .remove(&0)
        .unwrap_or_default()
}

fn counts(tally: &Tally) -> [usize; 3] {
    [tally.chances, tally.broken, tally.unknown]
}

#[test]
fn an_unknown_outcome_is_counted_apart() {
    let commit = || run("git commit -m x");
    let source = || edit("/old/shop/a.py", "x");
    let sessions = [
        vec![source(), commit()],
        vec![source(), run("pytest"), edit("/old/shop/a.log", "x"), commit()],
        vec![source(), run("pytest | head -1"), commit()],
    ];
    let tally = tally("when: commit\nneeds: ran pytest\nstatus: draft", None, &sessions);
    assert_eq!((counts(&tally), tally.sessions()), ([3, 1, 1], 1));
    assert_eq!(
        (tally.examples[0].call.as_str(), tally.examples[0].detail.as_str()),
        ("git commit -m x", "`pytest` has not passed since a.py changed.")
    );
}

#[test]
fn a_files_state_then_is_never_guessed() {
    let edits = [vec![
        edit("/old/shop/a.ts", "x as any"),
        edit("/old/shop/b.ts", "// allowed\nx as any"),
        run("date > c.ts"),
    ]];
    assert_eq!(counts(&tally("when: write *.ts\nmatch: as any", None, &edits)), [3, 2, 1]);
    assert_eq!(
        counts(&tally("when: write *.ts\nmatch: as any\nunless: allowed", None, &edits)),
        [3, 0, 2]
    );
    assert_eq!(counts(&tally("when: create *.ts", None, &edits)), [1, 0, 1]);
}

#[test]
fn paths_are_from_each_sessions_own_worktree() {
    let edits = [vec![
        edit("/old/shop/gen/a", ""),
        edit("/old/shop/.agents/trees/side/gen/a", ""),
        edit("/new/shop/gen/a", ""),
    ]];
    assert_eq!(counts(&tally("when: write /gen/", None, &edits)), [2, 2, 0]);
}

#[test]
fn a_trend_needs_evidence_and_nothing_counts_before_the_rule_was_written() {
    let sessions = |bad: usize| {
        (0..20)
            .map(|day| vec![run(if day < bad { "git push -f" } else { "git push" })])
            .collect::<Vec<_>>()
    };
    let rule = "when: run git push\nmatch: ' -f'";
    assert_eq!(tally(rule, None, &sessions(9)).trend(), Some(Trend::Falling));
    assert_eq!(tally(rule, None, &sessions(1)).trend(), Some(Trend::Steady));
    assert_eq!(tally(rule, None, &sessions(9)[..6]).trend(), None);
    assert_eq!(counts(&tally(rule, Some(7), &sessions(9))), [13, 2, 0]);
}
