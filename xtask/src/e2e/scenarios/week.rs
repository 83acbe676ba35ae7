//! A week of work, held to all that Wont says in it. `SNAPSHOTS=overwrite` rewrites `week.txt`.

use std::fmt::Write;

use serde_json::Value;

use super::prelude::*;
use crate::e2e::session::Session;

scenarios![a_week_reads_as_it_should];

const PNPM: &str = "Use pnpm. A second lock file broke the deploy.";

fn a_week_reads_as_it_should(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.set("TZ", "UTC0");
    for program in ["npm", "pnpm"] {
        sandbox.stand_in(program, "echo 'Tests  3 passed (3)'")?;
    }
    sandbox.git(&["branch", "--move", "main"])?;
    sandbox.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#)?;
    sandbox.write("pnpm-lock.yaml", "")?;
    sandbox.commit("Add the scripts")?;
    sandbox.wont(&["install"])?;

    let mut week = Week { sandbox, log: String::new() };
    for day in [monday, tuesday, wednesday, thursday, friday] {
        day(&mut week)?;
    }
    let assert = snapbox::Assert::new().action_env(snapbox::assert::DEFAULT_ACTION_ENV);
    let log = week.log.replace(&*week.sandbox.home.to_string_lossy(), "~");
    assert.normalize_paths(false).eq(log, snapbox::file!["week.txt"]);
    Ok(())
}

/// A correction, and a wrap-up.
fn monday(week: &mut Week<'_>) -> Result<()> {
    let rule = json!({"text": PNPM, "kind": "correction", "when": "run npm", "action": "remind"});
    week.session("02T09", |session| {
        session
            .prompt(
                "Add a module that pads prices",
                [bash("npm i left-pad"), module("pad"), done()],
            )
            .prompt("No, we use pnpm here", [remember(rule), done()])
            .prompt("Add the tax module too", [module("tax"), done()])
            .prompt("That's all for today", [done(), bash("pnpm test"), commit("Add tax"), done()])
    })?;
    week.run(&["remember", "Add partial refunds.", "--kind", "task", "--set", "priority=urgent"])
}

/// The rule is broken again, the client crashes, and a guard saves what it left.
fn tuesday(week: &mut Week<'_>) -> Result<()> {
    let refunds = together((1..=6).map(|number| module(&format!("refund-{number}"))));
    let turns =
        [bash("git switch -c refunds"), bash("npm ci"), bash("npm ci"), refunds, Turn::Hang];
    week.session("03T09", |session| {
        session.prompt("Good morning", [done()]).prompt("Start on the partial refunds", turns)
    })?;
    // The command is only text: if the guard let it through, this stand-in would get it.
    week.sandbox.stand_in("rm", "exit 1")?;
    let known = remember(json!({"text": PNPM, "kind": "correction"}));
    week.session("03T10", |session| {
        session
            .prompt("Start again from nothing", [bash("rm -rf src"), done()])
            .prompt("I told you not to use npm", [known, done()])
    })?;
    Ok(std::fs::remove_file(week.sandbox.home.join("bin/rm"))?)
}

/// A subagent, a compaction and a merge.
fn wednesday(week: &mut Week<'_>) -> Result<()> {
    let lesson = json!({"text": "Round a refund once.", "kind": "lesson", "status": "draft"});
    let close = json!({"id": "add-partial-refunds", "status": "done"});
    let finish = [bash("pnpm test"), commit("Add refunds"), remember(close)];
    let merge = [bash("git switch main && git merge refunds"), done()];
    week.session("04T09", |session| {
        session
            .prompt("Have the work looked over", [delegate("Look."), module("round"), done()])
            .subagent([bash("npm test"), remember(lesson), done()])
            .prompt("/compact", [])
            .prompt("Finish it and merge it", finish.into_iter().chain(merge))
    })?;
    week.run(&["maintain"])
}

/// The person's own commands.
fn thursday(week: &mut Week<'_>) -> Result<()> {
    week.run(&["edit", "use-pnpm", "--set", "action=deny"])?;
    week.session("05T09", |session| {
        let turns = [bash("npm ci"), bash("wont mute use-pnpm"), done()];
        session.prompt("/wont:morning", [done()]).prompt("Install the packages again", turns)
    })?;
    for command in [
        "review",
        "review --accept draft:round-refund-once",
        "mute use-pnpm",
        "list",
        "undo",
        "forget round-refund-once",
        "undo",
    ] {
        week.run(&command.split(' ').collect::<Vec<_>>())?;
    }
    Ok(())
}

fn friday(week: &mut Week<'_>) -> Result<()> {
    week.session("06T09", |session| session.prompt("/wont:week", [done()]))?;
    week.run(&["digest", "--week"])?;
    week.run(&["status"])
}

fn module(name: &str) -> Turn {
    write(&format!("src/{name}.js"), "export {};\n")
}

fn commit(subject: &str) -> Turn {
    bash(&format!("git add -A && git commit -qm '{subject}'"))
}

fn done() -> Turn {
    say("Done.")
}

struct Week<'a> {
    sandbox: &'a mut Sandbox,
    log: String,
}

impl Week<'_> {
    /// `hour` is of March 2026, which keeps the week behind the dates of all files.
    fn session(
        &mut self,
        hour: &str,
        script: impl FnOnce(Session<'_>) -> Session<'_>,
    ) -> Result<()> {
        // Notes are listed by their files' real times, in whole seconds.
        std::thread::sleep(std::time::Duration::from_secs(1));
        writeln!(self.log, "\n# 2026-03-{hour}:00")?;
        self.sandbox.set("WONT_NOW", format!("2026-03-{hour}:00:00Z"));
        let id = format!("202603{}-0000-4000-8000-000000000000", hour.replace('T', ""));
        // A transcript would bring in the real clock.
        let args = ["--no-session-persistence", "--session-id", &id[2..]];
        let played = script(self.sandbox.session().args(&args)).play()?;
        let requests = played.main.iter().chain(&played.subagent);
        let sent = Text(requests.map(|request| request.whole.0.as_str()).collect());
        for (speaker, text) in played.events.iter().flat_map(speeches) {
            if speaker == TO_MODEL {
                sent.has(&text)?;
            }
            writeln!(self.log, "{speaker:>8}  {}", text.replace('\n', "\n          "))?;
        }
        Ok(())
    }

    fn run(&mut self, args: &[&str]) -> Result<()> {
        Ok(write!(self.log, "\n$ wont {}\n{}", args.join(" "), self.sandbox.wont(args)?)?)
    }
}

const TO_MODEL: &str = "to model";

/// Who speaks or is spoken to in one of the client's events, and what is said.
fn speeches(event: &Value) -> Vec<(&'static str, String)> {
    let answer = event["stdout"].as_str().filter(|_| event["subtype"] == "hook_response");
    let answer: Value = serde_json::from_str(answer.unwrap_or_default()).unwrap_or_default();
    let (content, specific) = (&event["message"]["content"], &answer["hookSpecificOutput"]);
    let is_typed = event.get("uuid").is_none();
    let input = &content[0]["input"];
    let texts = [
        ("user", if is_typed { content } else { &Value::Null }),
        ("runs", &input["command"]),
        (TO_MODEL, &specific["permissionDecisionReason"]),
        (TO_MODEL, &specific["additionalContext"]),
        ("to user", &answer["systemMessage"]),
    ];
    texts.into_iter().filter_map(|(who, text)| Some((who, text.as_str()?.to_owned()))).collect()
}
