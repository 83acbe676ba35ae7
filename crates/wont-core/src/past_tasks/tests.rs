use jiff::Timestamp;

use super::{Cutter, PastTask, digests, gist};
use crate::event::{
    CallResult, Edit, Event, EventKind, FileEdit, Prior, Replacement, ToolAction, ToolCall,
};
use crate::health::Tests;
use crate::world::DetachedWorld;

/// Each line is `> prompt`, `< answer`, `$ command`, `$ command -> output`, or `FILE: OLD => NEW`.
fn cut(script: &str) -> Vec<PastTask> {
    let call = |action, output: &str| EventKind::After {
        call: ToolCall { id: String::new(), tool: String::new(), action },
        result: CallResult { output: output.into(), ..CallResult::default() },
    };
    let event = |(minute, line): (usize, &str)| {
        let kind = match line.trim().split_once(' ').unwrap() {
            (">", text) => EventKind::Prompt { text: text.into() },
            ("<", text) => EventKind::Stop { reply: text.into(), held: false, busy: false },
            ("$", line) => {
                let (command, output) = line.split_once(" -> ").unwrap_or((line, ""));
                call(ToolAction::Run { command: command.into() }, output)
            }
            (file, change) => {
                let (old, new) = change.split_once(" => ").unwrap();
                let edit = Edit::Replace(vec![Replacement {
                    old: old.into(),
                    new: new.into(),
                    all: false,
                }]);
                let path = format!("/shop/{}", file.trim_end_matches(':')).into();
                call(
                    ToolAction::Change {
                        files: vec![FileEdit { path, edit, prior: Prior::Unknown }],
                    },
                    "",
                )
            }
        };
        let at = Timestamp::from_second(60 * minute as i64).unwrap();
        Event {
            session: String::new(),
            subagent: None,
            at,
            cwd: "/shop".into(),
            branch: None,
            kind,
        }
    };
    let events = Vec::from_iter(script.lines().enumerate().map(event));
    Cutter::cut(DetachedWorld { root: "/shop".into(), ..DetachedWorld::default() }, &events)
}

#[test]
fn a_session_is_cut_where_the_subject_changes_and_each_task_has_its_last_word() {
    let tasks = cut("> The nightly export hangs
        < I suspect the report query, and would add an index on the orders table for it. Shall I?
        > Look at the connection limits of the workers first
        export.py: pool_size = 2 => pool_size = 20
        $ pytest
        < Done. All tests pass. Each worker waited on a pool of two, which now has twenty.
        > commit and push
        $ git commit -am 'fix: widen the pool'
        < Committed as 3a1a88b. The branch is now one commit ahead of its remote, and the tree has nothing else.
        > Why are invoices rounded down?
        < Invoices are rounded down because the tax office asks for that in its rules for small shops.
        > Translate the checkout page into Spanish
        checkout.js: pay_button_text => boton_de_pago");
    let asked = Vec::from_iter(tasks.iter().map(|task| &task.asked[..12]));
    assert_eq!(asked, ["The nightly ", "Why are invo", "Translate th"]);
    assert_eq!(tasks[0].concluded, "Each worker waited on a pool of two, which now has twenty.");
    assert_eq!(
        (&tasks[0].commits[..], &tasks[0].files[..]),
        (&["fix: widen the pool".to_owned()][..], &["export.py".to_owned()][..])
    );
    assert_eq!(
        Vec::from_iter(tasks.iter().map(|task| task.tests)),
        [Tests::Passed, Tests::NotNeeded, Tests::NotRun]
    );
}

#[test]
fn a_gist_leaves_out_status_code_and_offers() {
    let answer = "All green. Here's a summary:\n\n## Changes\n```\ncode that is long enough\n```\n1. **`cart.ts`** now rounds each line\n- Totals are whole cents.\n\nWant me to commit this?";
    assert_eq!(gist(answer), "`cart.ts` now rounds each line; Totals are whole cents.");
}

#[test]
fn a_reversal_is_told_from_further_work() {
    let after_caching = |later: &str| {
        let tasks = cut(&format!(
            "> Keep sessions in Redis\nstore.py: store = FileStore() => store = RedisStore()\n$ git commit -am 'Keep sessions in Redis'\n{later}"
        ));
        tasks[1].reverses(&tasks[0])
    };
    assert!(after_caching(
        "> Hosting costs too much money\nstore.py: store = RedisStore() => store = FileStore()"
    ));
    assert!(after_caching(
        "> Drop Redis from the shop\nstore.py: store = RedisStore() => store = SqlStore()\n$ git commit -am 'Move to SQL'"
    ));
    assert!(after_caching(
        "> Production is down since noon\n$ git revert HEAD -> [main 1a2b3c4] Revert \"Keep sessions in Redis\""
    ));
    assert!(!after_caching(
        "> Did we ever revert the Redis sessions?\n< The sessions were never moved out of Redis again."
    ));
    assert!(!after_caching(
        "> Roll back the order when Redis sessions expire\nstore.py: on_expiry = None => on_expiry = rollback\n$ git commit -am Expire"
    ));
    assert!(!after_caching(
        "> Give Redis sessions a timeout\nstore.py: store = RedisStore() => store = RedisStore(ttl=60)"
    ));
    assert!(!after_caching(
        "> Remove the logging from the Redis sessions\nstore.py: log(every_session) => pass\n$ git commit -am Quiet"
    ));
}

#[test]
fn a_file_has_changed_only_when_most_of_the_work_is_gone() {
    let trace =
        &cut("> Widen the export pool\nexport.py: pool_size = 2 => pool_size = 20")[0].traces[0];
    assert!(!trace.is_gone_from(&digests("import os\n\n  pool_size=20;\n")));
    assert!(trace.is_gone_from(&digests("pool_size = 5\n")) && trace.is_gone_from(&digests("")));
}

#[test]
fn what_the_user_turned_down_or_undid_is_not_the_conclusion() {
    let proposal =
        "I recommend Elasticsearch, since the database has neither fuzzy matching nor any facets.";
    let refused = cut(&format!(
        "> Should search move to Elasticsearch?\n< {proposal}\n> no, we cannot afford a server\n< Understood. We stay on Postgres then."
    ));
    assert_eq!(
        refused[0].concluded,
        format!(
            "In the end the user said \"no, we cannot afford a server\". We stay on Postgres then. Before that: {proposal}"
        )
    );
    let work = "> Round taxes the bankers' way\ntax.py: round_half_up => round_half_even\n< Taxes are rounded to the even cent now. Commit it?";
    let undone = cut(&format!("{work}\n> undo that\n$ git restore tax.py\n< Reverted."));
    assert!(undone[0].concluded.starts_with("In the end the user said \"undo that\". Before"));
    assert_eq!(
        cut(&format!("{work}\n> no\n< Fine."))[0].concluded,
        "Taxes are rounded to the even cent now."
    );
}

#[test]
fn a_chore_leaves_the_conclusion_alone_and_a_short_request_is_a_task() {
    let tasks = cut("> Format prices in Swiss francs
        price.py: format_euros_only => format_any_currency
        < Prices now use the apostrophe that the Swiss expect.
        > and the franc sign is too small
        price.py: sign_in_small_type => sign_in_large_type
        < The sign is larger on every page.
        > update the changelog
        CHANGELOG.md: Unreleased changes => Unreleased changes: francs
        < The changelog now has an entry under the unreleased heading.
        > Fix the login
        login.py: cookie_is_lax => cookie_is_strict");
    assert_eq!(tasks[0].concluded, "Prices now use the apostrophe that the Swiss expect.");
    assert_eq!(tasks[1].asked, "Fix the login");
}

#[test]
fn a_gist_goes_to_a_finding_that_comes_late() {
    let search = "I went through the logs of another night. ".repeat(10);
    let finding = "Each worker waits on a pool of two.";
    assert_eq!(gist(&format!("{search}\n\n## Root cause\n\n{finding}")), finding);
    let short = format!("The pool now has twenty.\n\n## Root cause\n\n{finding}");
    assert_eq!(gist(&short), format!("The pool now has twenty. {finding}"));
}
