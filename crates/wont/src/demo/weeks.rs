//! Six invented weeks of a shop, played through the real hook, for a report with something in it.

use std::fs;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use wont_core::event::{
    CallResult, CallStatus, Edit, Event, EventKind, FileEdit, Prior, StartSource, ToolAction,
};
use wont_core::note::{Author, NoteText, Scope};
use wont_core::reply::Decision;
use wont_lib::handler::afterwards::{self, Runner};
use wont_lib::memory::{self, Request};
use wont_lib::rescue;

use super::{Stage, call};
use crate::clock;

const DAYS: i64 = 42;
const FILES: [&str; 7] = ["cart", "refund", "tax", "coupon", "invoice", "stock", "search"];
/// What is asked for in each of those files, and what the agent says when it is done.
const TASKS: [(&str, &str); 7] = [
    ("Keep the cart when a guest signs in", "The guest's cart is now merged into the account's."),
    ("Refund the shipping along with the goods", "A full refund now includes the shipping."),
    ("Round the tax on each line of an order", "Tax is rounded for each line, as on the invoice."),
    ("Let a coupon expire at local midnight", "Coupons now end by the shop's own time zone."),
    ("Put the order number on the invoice", "The invoice shows the order number in its header."),
    ("Hold stock while the customer pays", "Stock is held for ten minutes from checkout."),
    ("Make the search forgive a typo", "The search now allows one wrong letter in a word."),
];
const PLAN: &str = "Move refunds behind the queue, then retire the nightly batch before March.\n";
/// The day on which each is saved, its topic and id, its keys and its text.
const NOTES: [(i64, &str, &str, &str); 13] = [
    (
        0,
        "billing/whole-cents",
        "kind: decision\nrejected: 'Decimals: they drifted when a discount was split'",
        "Totals are whole cents, rounded once.\n\nSee [[tax-by-line]].",
    ),
    (2, "storage/sqlite", "kind: decision", "Orders live in SQLite, since there is one server."),
    (
        4,
        "billing/tax-by-line",
        "kind: convention",
        "Tax is worked out for each line, as the invoice shows it.\n\nSee [[invoice-numbers]].",
    ),
    (
        6,
        "storage/invoice-numbers",
        "kind: fact",
        "Invoice numbers come from a sequence and must have no gaps.",
    ),
    (
        9,
        "deploy/fridays",
        "kind: preference",
        "Nothing is deployed on a Friday, when the shop is busiest.\n\nSee [[pnpm]].",
    ),
    (
        14,
        "tooling/pnpm",
        "kind: correction\nwhen: run npm\naction: deny",
        "Use pnpm here. A second lock file broke the deploy.",
    ),
    (
        17,
        "checkout/guest",
        "kind: decision\nrejected: Accounts for all",
        "Guests can check out, since a third of them left at sign-up.\n\nSee [[whole-cents]].",
    ),
    (
        20,
        "testing/test-first",
        "when: commit\nneeds: ran pnpm test\naction: remind",
        "Run the tests before each commit.\n\nSee [[pnpm]].",
    ),
    (
        22,
        "checkout/coupons",
        "kind: lesson",
        "A coupon applies before tax, never after.\n\nSee [[tax-by-line]].",
    ),
    (
        25,
        "tooling/logger",
        "kind: correction\nwhen: write src/**\nmatch: 'console\\.log'\naction: remind",
        "Log through the logger: the console is lost in production.",
    ),
    (
        30,
        "storage/postgres",
        "kind: decision\nsupersedes: sqlite\nrejected: 'SQLite: one writer was not enough in the sale'",
        "Orders live in PostgreSQL.\n\nSee [[fridays]].",
    ),
    (
        33,
        "testing/clock",
        "kind: lesson",
        "Freeze the clock in tests of coupons, which expire at midnight.\n\nSee [[coupons]].",
    ),
    (36, "billing/refunds", "kind: task", "Partial refunds still round each line."),
];

impl Stage {
    pub(super) fn live_through_weeks(&mut self) -> Result<()> {
        let start = clock::now() - SignedDuration::from_hours(24 * DAYS);
        for day in 0..DAYS {
            self.clock.set(start + SignedDuration::from_hours(24 * day));
            NOTES.iter().filter(|(on, ..)| *on == day).try_for_each(|(_, name, keys, text)| {
                self.save(name, keys, text, self.clock.get())
            })?;
            if day % 7 < 5 {
                self.work(day);
            }
        }
        self.lose_and_rescue_a_plan()
    }

    fn lose_and_rescue_a_plan(&mut self) -> Result<()> {
        let plan = self.app.project.root.join("plan.md");
        fs::write(&plan, PLAN)?;
        self.clock.set(clock::now() - SignedDuration::from_mins(1));
        self.begin("today");
        self.send_to_both_hooks(EventKind::Prompt {
            text: "Clear out the old build files".to_owned(),
        });
        let mut call = call("Bash", ToolAction::Run { command: "make clean".to_owned() });
        "clean".clone_into(&mut call.id);
        self.send(EventKind::Before { call: call.clone() });
        fs::remove_file(&plan)?;
        self.send_to_both_hooks(EventKind::After { call, result: CallResult::default() });
        self.send(EventKind::BatchEnd { rejected: Vec::new() });
        rescue::put_back(&self.app, &[plan], rescue::Wanted::BeforeLoss)?;
        self.reply("The build files are gone. That took plan.md along, so I put it back.", false);
        self.send(EventKind::End);
        Ok(())
    }

    fn save(&self, name: &str, keys: &str, text: &str, at: Timestamp) -> Result<()> {
        let (topic, id) =
            name.split_once('/').map(|(topic, id)| (topic.to_owned(), id.to_owned())).unzip();
        let date = TimeZone::system().to_datetime(at).date();
        let text = NoteText::new(&format!("---\n{keys}\ndate: {date}\n---\n{text}"))?;
        let request =
            Request { text, author: Author::Person, scope: Scope::Project, topic, id, name: None };
        // The report dates a rule by its file.
        let file = fs::File::options().append(true).open(memory::save(&self.app, request)?.path)?;
        Ok(file.set_modified(at.try_into()?)?)
    }

    /// The agent slips often before a rule exists, and now and then after.
    fn work(&mut self, day: i64) {
        self.session = format!("day-{day}");
        let slips = |round: i64, rule_from: i64| {
            (day * 7 + round * 5 + rule_from) % if day < rule_from { 3 } else { 17 } < 2
        };
        let run = |command: &str| ToolAction::Run { command: command.to_owned() };
        self.send(EventKind::Start { source: StartSource::Startup });
        for round in 0..2 + day % 3 {
            let task = (day + round * 3) as usize % FILES.len();
            let (asked, answer) = TASKS[task];
            self.send(EventKind::Prompt { text: asked.to_owned() });
            let path = self.app.project.root.join(format!("src/{}.js", FILES[task]));
            let write = |text: &str| ToolAction::Change {
                files: vec![FileEdit {
                    path: path.clone(),
                    edit: Edit::Write(text.to_owned()),
                    prior: Prior::Absent,
                }],
            };
            let commit = format!("git commit -am '{asked}'");
            let steps = [
                slips(round, 14).then(|| run("npm install")),
                Some(run("pnpm install")),
                slips(round, 25).then(|| write("console.log(total);")),
                Some(write("logger.info(total);")),
            ];
            steps.into_iter().flatten().for_each(|action| self.attempt(action));
            let claims_too_much = (day + round * 4) % 19 == 5;
            if claims_too_much {
                let mut call = call("Bash", run("pnpm test"));
                call.id = self.clock.get().to_string();
                let output = " Tests  1 failed | 41 passed (42)".to_owned();
                let result =
                    CallResult { status: CallStatus::Failed, output, ..Default::default() };
                self.send(EventKind::After { call, result });
                self.reply("All tests pass.", false);
            }
            if slips(round, 20) {
                self.attempt(run(&commit));
            }
            if day >= 20 || claims_too_much || !slips(round, 20) {
                self.attempt(run(&format!("pnpm test && {commit}")));
            }
            self.reply(answer, claims_too_much);
        }
        self.send(EventKind::End);
    }

    /// The second hook is the one that copies unsaved work.
    fn send_to_both_hooks(&self, kind: EventKind) {
        self.send(kind.clone());
        let event = Event { at: self.clock.get(), ..self.app.event(&self.session, kind) };
        afterwards::look(&self.app, &event, Runner::SecondHook);
    }

    fn reply(&self, text: &str, held: bool) {
        self.send(EventKind::Stop { reply: text.to_owned(), held, busy: false });
    }

    fn attempt(&self, action: ToolAction) {
        let mut call =
            call(if matches!(action, ToolAction::Run { .. }) { "Bash" } else { "Write" }, action);
        call.id = self.clock.get().to_string();
        if !matches!(
            self.send(EventKind::Before { call: call.clone() }).decision,
            Decision::Deny(_)
        ) {
            self.send(EventKind::After { call, result: CallResult::default() });
        }
        self.send(EventKind::BatchEnd { rejected: Vec::new() });
    }
}
