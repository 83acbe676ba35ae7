//! Passages of instruction files, with what must and must not set off the rules that they become.
//!
//! A case is its Markdown, each line after `> `, and then one line for each sequence of steps. The last step of a
//! sequence after `!` must break a rule, after `?` must break one that asks, and after `.` must break none. A case
//! without sequences must be listed, and yield no rule. Steps are parted by ` ;; `:
//!
//! `path: text` writes, `$ command` passes, `fails command` fails, `has path` is a file from before, `on name` is the
//! branch, and `code`, `commit` and `stop` are an edit, a commit and the end of a turn.

use std::path::Path;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use wont_audit::directives::{Cited, Reach, Runner, mentions, read};
use wont_core::event::{
    CallResult, CallStatus, Edit, Event, EventKind, FileEdit, Prior, ToolAction, ToolCall,
};
use wont_core::judge::{EventAnalysis, Finding, judge_rule};
use wont_core::note::Scope;
use wont_core::observe::observe;
use wont_core::rule::Rule;
use wont_core::session::Entry;
use wont_core::spec::Action;
use wont_core::world::DetachedWorld;

const ROOT: &str = "/home/dev/shop";
const TAKEN: &str = include_str!("taken.txt");
const DECLINED: &str = include_str!("declined.txt");

#[test]
fn sure_forms_become_rules() {
    check(TAKEN, &Reach::default());
}

#[test]
fn what_may_have_a_limit_is_listed_without_a_rule() {
    check(DECLINED, &Reach::default());
}

/// The ids of adopted rules are made of these sentences.
#[test]
fn the_examples_of_the_manual_keep_their_wording() {
    for (directive, sentences) in [
        ("Never use `as any` outside tests.", "Never use `as any` in code outside tests."),
        ("No em dashes in Markdown.", "Never use em dashes in `*.{md,mdx}`."),
        (
            "Every shell script must begin with `set -eu`.",
            "Put `set -eu` in each new file of `*.{sh,bash}`.",
        ),
        ("Never force-push.", "Never force-push."),
        ("Use `pnpm`, not `npm`.", "Never run `npm`; use `pnpm`."),
        ("Always pass `--locked` to `cargo build`.", "Run `cargo build` only with `--locked`."),
        ("Run `make lint` before committing.", "Run `make lint` before committing."),
        (
            "Read `docs/api.md` before changing `api/`.",
            "Read `docs/api.md` before changing `api/`.",
        ),
        (
            "After editing a `.proto` file, run `buf generate`.",
            "After changing `*.proto`, run `buf generate` before finishing.",
        ),
        (
            "If you edit `en.yml`, edit `de.yml` too.",
            "When you change `en.yml`, change `de.yml` too.",
        ),
        (
            "Follow Conventional Commits.",
            "Write commit subjects as Conventional Commits: `type(scope): subject`.",
        ),
        ("Keep PR titles under 70 characters.", "Keep pull request titles to 70 characters."),
        ("Never commit to `main`.", "Do not commit on `main`; use another branch."),
        ("Branch names start with `feat/` or `fix/`.", "Name new branches like `feat/` or `fix/`."),
        ("`vendor/` is read-only.", "Never edit `vendor/`."),
        ("Never read or commit `.env`.", "Never read `.env`. Never commit `.env`."),
        ("Do not create `SUMMARY.md`.", "Never create `SUMMARY.md`."),
        ("Do not push unless I ask.", "Ask before you push."),
    ] {
        let proposals = read(directive, &Reach::default()).remove(0).proposals;
        let found: Vec<String> = proposals.into_iter().map(|each| each.sentence).collect();
        assert_eq!(found.join(" "), sentences);
    }
}

#[test]
fn a_passage_that_is_taken_in_part_is_also_listed() {
    let counts = |text| -> Vec<usize> {
        read(text, &Reach::default()).iter().map(|each| each.proposals.len()).collect()
    };
    assert_eq!(counts("Never force-push. Keep commits small."), [1, 0]);
    assert_eq!(counts("Never run `npm`. Use `pnpm` instead."), [1]);
}

#[test]
fn no_mixture_of_words_makes_it_panic() {
    let words: Vec<&str> =
        [TAKEN, DECLINED].iter().flat_map(|cases| cases.split_inclusive([' ', '`'])).collect();
    let run = (0..words.len() - 8, 1..8_usize)
        .prop_map(|(start, length)| words[start..start + length].concat());
    let mut runner = TestRunner::deterministic();
    for _ in 0..1500 {
        let text = proptest::collection::vec(run.clone(), 1..5)
            .new_tree(&mut runner)
            .unwrap()
            .current()
            .concat();
        let lines = text.lines().count();
        mentions(&text);
        assert!(
            read(&text, &Reach::default()).iter().all(|each| *each.lines.end() <= lines),
            "{text}"
        );
    }
}

#[test]
fn a_nested_file_speaks_for_its_folder() {
    let cases = "> Never use `eval()`. Never edit `gen/api.ts` or `db/schema.sql`. Never run `npm`. Run `make web` before finishing.
! web/src/a.ts: eval(a)
. api/a.ts: eval(a)
! web/gen/api.ts: a
! db/schema.sql: a
. gen/api.ts: a
! web/a.ts: a ;; $ npm i
. api/a.ts: a ;; $ npm i
! web/a.ts: a ;; stop
. api/a.ts: a ;; stop";
    check(
        cases,
        &Reach { folder: "web".into(), globs: Vec::new(), root_folders: vec!["db".into()] },
    );
}

#[test]
fn a_file_with_globs_speaks_for_them() {
    let cases =
        "> No `console.log`.\n! src/api/a.ts: console.log(1)\n. src/ui/a.ts: console.log(1)";
    check(cases, &Reach { globs: vec!["src/api/**/*.ts".into()], ..Reach::default() });
    let of_a_language =
        "> ## Python\n> No `print()`.\n! api/a.py: print(1)\n. tools/a.py: print(1)";
    check(of_a_language, &Reach { globs: vec!["api/**".into()], ..Reach::default() });
    let everywhere = Reach { globs: vec!["**/*".into()], ..Reach::default() };
    check("> Never run `npm`.\n! $ npm ci", &everywhere);
}

#[test]
fn directives_keep_their_lines_and_words_however_the_file_is_saved() {
    let clean = "---\npaths: a\n---\n# Shop\n\nA shop.\n\n- **Never** run\n  `make all`.\n- Keep functions short.\n";
    for text in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
        let found = read(&text, &Reach::default()).into_iter();
        let found: Vec<_> =
            found.map(|each| (each.lines, each.words, each.proposals.len())).collect();
        assert_eq!(
            found,
            [
                (8..=9, "Never run `make all`.".into(), 1),
                (10..=10, "Keep functions short.".into(), 0)
            ]
        );
    }
}

#[test]
fn mentions_leave_out_what_is_to_be_avoided() {
    let text = "See `docs/a.md`.\n\nNever create `NOTES.md`.\n\n```sh\nnpm run lint # check\n```";
    let found: Vec<_> =
        mentions(text).into_iter().map(|mention| (mention.line, mention.cited)).collect();
    let expected = [
        (1, Cited::Path("docs/a.md".into())),
        (
            6,
            Cited::Script {
                runner: Runner::Package,
                name: "lint".into(),
                command: "npm run lint".into(),
            },
        ),
        (6, Cited::Command("npm run lint".into())),
    ];
    assert_eq!(found, expected);
}

fn check(cases: &str, reach: &Reach) {
    let mut faults = Vec::new();
    for case in cases.trim().split("\n\n") {
        let (quoted, sequences): (Vec<&str>, Vec<&str>) =
            case.lines().partition(|line| line.starts_with('>'));
        let markdown: Vec<&str> =
            quoted.iter().map(|line| line.get(2..).unwrap_or_default()).collect();
        let directives = read(&markdown.join("\n"), reach);
        let proposals: Vec<_> = directives.iter().flat_map(|each| &each.proposals).collect();
        let rules: Vec<Rule> = proposals
            .iter()
            .map(|each| Rule::compile(&each.spec, &each.sentence).unwrap().unwrap())
            .collect();
        let is_wrong = |sequence: &&str| match (&sequence[..1], play(&sequence[2..], &rules)) {
            (".", fired) => fired.is_some(),
            ("?", fired) => fired != Some(Action::Ask),
            (_, fired) => fired.is_none(),
        };
        let wrong: Vec<&str> = sequences.iter().copied().filter(is_wrong).collect();
        let is_only_listed = rules.is_empty() && !directives.is_empty();
        if !wrong.is_empty() || sequences.is_empty() && !is_only_listed {
            let sentences: Vec<&str> =
                proposals.iter().map(|each| each.sentence.as_str()).collect();
            faults.push(format!("{markdown:?}\n  became {sentences:?}\n  wrong on {wrong:?}"));
        }
    }
    assert!(faults.is_empty(), "{} cases:\n{}", faults.len(), faults.join("\n"));
}

/// The strictest action that the last step sets off.
fn play(sequence: &str, rules: &[Rule]) -> Option<Action> {
    let mut world = DetachedWorld {
        root: ROOT.into(),
        branch: Some("work".into()),
        ..DetachedWorld::default()
    };
    let mut existing = Vec::new();
    let mut fired = None;
    for step in sequence.split(" ;; ") {
        let run = |command: &str| ToolAction::Run { command: command.to_owned() };
        let mut write = |path: &'_ str, text: &str| {
            let prior = if existing.contains(&path.to_owned()) {
                Prior::Text(String::new())
            } else {
                Prior::Absent
            };
            existing.push(path.to_owned());
            let edit = Edit::Write(text.replace("\\n", "\n").replace("\\t", "\t") + "\n");
            ToolAction::Change {
                files: vec![FileEdit { path: Path::new(ROOT).join(path), edit, prior }],
            }
        };
        let action = match step.split_once(' ').unwrap_or((step, "")) {
            ("on", branch) => {
                world.branch = Some(branch.to_owned());
                continue;
            }
            ("has", path) => {
                write(path, "");
                continue;
            }
            ("stop", _) => None,
            ("code", _) => Some(write("src/app.ts", "export {};")),
            ("commit", _) => Some(run("git commit -m 'fix: handle empty input'")),
            ("$" | "fails", command) => Some(run(command)),
            (path, text) => Some(write(path.trim_end_matches(':'), text)),
        };
        let call =
            action.map(|action| ToolCall { id: step.to_owned(), tool: "Tool".into(), action });
        let stop = EventKind::Stop { reply: "Done.".into(), held: false, busy: false };
        let before = event(call.clone().map_or(stop, |call| EventKind::Before { call }));
        let occasion = EventAnalysis::new(&before, &world, &wont_guards::Guards);
        let is_broken = |rule: &&Rule| {
            matches!(judge_rule(rule, Scope::Project, &occasion), Some(Finding::Broken(_)))
        };
        fired = rules.iter().filter(is_broken).map(|rule| rule.action).max();
        if let Some(call) = call {
            let status =
                if step.starts_with("fails") { CallStatus::Failed } else { CallStatus::default() };
            let after = event(EventKind::After {
                call,
                result: CallResult { status, ..CallResult::default() },
            });
            let facts = observe(&EventAnalysis::new(&after, &world, &wont_guards::Guards));
            world.session.apply(Entry::<Event> {
                at: after.at,
                subagent: None,
                branch: None,
                facts,
                event: None,
            });
        }
    }
    fired
}

fn event(kind: EventKind) -> Event {
    Event {
        session: "s".into(),
        subagent: None,
        at: Default::default(),
        cwd: ROOT.into(),
        branch: None,
        kind,
    }
}

#[test]
fn an_item_is_quoted_with_the_ban_above_it() {
    for (lead, quoted) in [
        ("### ❌ Do NOT:", "Do NOT: Use `var`"),
        ("You must never:", "You must never: Use `var`"),
        ("## Dos and don'ts", "Use `var`"),
        ("## Style", "Use `var`"),
    ] {
        let passages = wont_audit::directives::passages(&format!("{lead}\n\n- Use `var`\n"));
        assert_eq!(passages.last().unwrap().1, quoted);
    }
}
