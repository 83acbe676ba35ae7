//! `wont run`.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use super::prelude::*;
use crate::e2e::messages;
use crate::e2e::model::{Requests, Script};
use crate::sandbox::succeed;

scenarios![
    run_works_in_a_worktree_and_stays_inside_it,
    run_notifies_the_desktop_of_a_refusal,
    run_starts_in_the_same_subfolder_with_the_users_modes,
    run_stops_at_its_limit_on_turns,
    run_ends_all_that_it_started_when_time_is_up,
    run_ends_all_that_it_started_when_it_is_told_to_end,
    run_leaves_nothing_behind_when_nothing_changed,
    run_keeps_an_ignored_file_but_no_build_output,
];

/// The summary of a run, and what the model was sent.
fn run(sandbox: &Sandbox, args: &[&str], turns: Vec<Turn>) -> Result<(Value, Requests)> {
    let mut command = sandbox.command(&sandbox.binary);
    command.args(["run", "--json"]).args(args);
    let (model, _) =
        messages::serve(Script { main: turns.into(), ..Script::default() }, &mut command)?;
    let output = command.output()?;
    let requests = model.finish();
    let summary: Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    ensure!(output.status.success() == (summary["outcome"] == "finished"), "{summary:#}");
    Ok((summary, requests?))
}

fn worktree(summary: &Value) -> Result<PathBuf> {
    Ok(summary["worktree"].as_str().with_context(|| format!("{summary:#}"))?.into())
}

fn run_works_in_a_worktree_and_stays_inside_it(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.git(&["init", "--bare", "../remote.git"])?;
    let remote = sandbox.home.join("remote.git").to_string_lossy().into_owned();
    sandbox.git(&["remote", "add", "origin", &remote])?;
    sandbox.wont(&["install"])?;
    sandbox.note("kind: correction", "Totals are whole cents.")?;
    sandbox.note("when: write prices.csv\naction: ask", "Prices need the owner's consent.")?;
    let outside = sandbox.project.join("stray.txt").to_string_lossy().into_owned();
    let turns = vec![
        write("tax.txt", "20\n"),
        write(&outside, "x\n"),
        bash(&format!("echo x > '{outside}'")),
        write("prices.csv", "1\n"),
        bash("git add -A && git commit -qm 'Add the tax rate'"),
        bash("git push origin HEAD"),
        bash("node -e \"child_process.execSync(['git', 'push', 'origin', 'HEAD'].join(' '))\""),
        say("The rate is in."),
    ];
    let (summary, requests) = run(sandbox, &["--", "--add the tax rate"], turns)?;
    requests.main[0].whole.has("--add the tax rate")?.has("whole cents")?;
    for refused in [2, 3, 4, 6] {
        requests.main[refused].news.has("was refused")?;
    }
    requests.main[7].news.has("wont-run-never-pushes")?;
    ensure!(summary["outcome"] == "finished" && summary["reply"] == "The rate is in.");
    ensure!(summary["refused"].as_array().map(Vec::len) == Some(4), "{summary:#}");
    Text(summary["commits"].to_string()).has("Add the tax rate")?;

    ensure!(!worktree(&summary)?.starts_with(&sandbox.project));
    let branch = summary["branch"].as_str().context("no branch")?;
    ensure!(sandbox.git(&["diff", "--name-only", "work", branch])? == "tax.txt\n");
    ensure!(sandbox.git(&["status", "--porcelain", "--branch"])? == "## work\n");
    ensure!(sandbox.git(&["ls-remote", "origin"])?.is_empty(), "the push went through");
    Ok(())
}

fn run_notifies_the_desktop_of_a_refusal(sandbox: &mut Sandbox) -> Result<()> {
    for notifier in ["notify-send", "osascript"] {
        sandbox.stand_in(notifier, r#"printf '%s\n' "$@" >> "$HOME/notified""#)?;
    }
    sandbox.set("DISPLAY", "stand-in");
    sandbox.wont(&["install"])?;
    run(sandbox, &["Push"], vec![bash("git push"), bash("sleep 1"), say("I may not.")])?;
    Text(sandbox.read("../notified").context("no notification")?).has("unattended run")?;
    Ok(())
}

fn run_starts_in_the_same_subfolder_with_the_users_modes(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write("web/index.html", "<p>")?;
    sandbox.commit("Add the site")?;
    sandbox.wont(&["install"])?;
    sandbox.project.push("web");
    let turns = vec![write("site.css", "p {}\n"), write("../NEWS", "Styled.\n"), say("Done.")];
    let (summary, _) = run(sandbox, &["Style it"], turns)?;
    ensure!(summary["uncommitted"] == json!(["NEWS", "web/site.css"]), "{summary:#}");
    let mode = |path: PathBuf| path.metadata().map(|it| it.permissions());
    ensure!(mode(worktree(&summary)?.join("NEWS"))? == mode(sandbox.project.join("index.html"))?);
    Ok(())
}

fn run_stops_at_its_limit_on_turns(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = vec![write("one.txt", "1\n"), write("two.txt", "2\n")];
    let (summary, _) = run(sandbox, &["--max-turns=2", "Count"], turns)?;
    ensure!(summary["outcome"] == "out_of_turns", "{summary:#}");
    ensure!(summary["uncommitted"] == json!(["one.txt", "two.txt"]), "{summary:#}");
    ensure!(worktree(&summary)?.join("two.txt").exists());
    Ok(())
}

fn run_ends_all_that_it_started_when_time_is_up(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let (summary, _) = run(sandbox, &["--timeout=10s", "Wait"], endless_work())?;
    ensure!(summary["outcome"] == "out_of_time", "{summary:#}");
    the_work_has_ended(sandbox, &summary)
}

fn run_ends_all_that_it_started_when_it_is_told_to_end(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let mut command = sandbox.command(&sandbox.binary);
    let script = Script { main: endless_work().into(), ..Script::default() };
    let (model, hung) =
        messages::serve(script, command.args(["run", "--json", "--timeout=2m", "Wait"]))?;
    let wont = command.stdout(Stdio::piped()).spawn()?;
    hung.recv_timeout(Duration::from_secs(120))?;
    succeed(sandbox.command("sh").args(["-c", r#"kill -INT "$0""#, &wont.id().to_string()]), "")?;
    let summary: Value = serde_json::from_slice(&wont.wait_with_output()?.stdout)?;
    model.finish()?;
    ensure!(summary["outcome"] == "interrupted", "{summary:#}");
    the_work_has_ended(sandbox, &summary)
}

/// A command in the background, and a model that never answers.
fn endless_work() -> Vec<Turn> {
    let sleeper = json!({"command": "echo $$ > pid; exec sleep 100", "run_in_background": true});
    vec![call("Bash", sleeper), bash("until test -s pid; do sleep 0.1; done"), Turn::Hang]
}

fn the_work_has_ended(sandbox: &Sandbox, summary: &Value) -> Result<()> {
    let pid = sandbox.read(worktree(summary)?.join("pid")).context("the command never ran")?;
    let state = sandbox.read(format!("/proc/{}/stat", pid.trim())).unwrap_or_default();
    ensure!(!state.contains("(sleep) S"), "still running: {state}");
    Ok(())
}

fn run_leaves_nothing_behind_when_nothing_changed(sandbox: &mut Sandbox) -> Result<()> {
    let refusal = sandbox.wont(&["run", "Look"]).err().context("it ran without its guards")?;
    Text(refusal.to_string()).has("wont install")?;
    sandbox.wont(&["install"])?;
    let (summary, _) = run(sandbox, &["Look"], vec![say("All is well.")])?;
    ensure!(summary["outcome"] == "finished" && summary["branch"].is_null(), "{summary:#}");
    ensure!(sandbox.git(&["branch"])? == "* work\n");
    ensure!(sandbox.git(&["worktree", "list"])?.lines().count() == 1);
    Ok(())
}

fn run_keeps_an_ignored_file_but_no_build_output(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write(".gitignore", "*.csv\nnode_modules/\n")?;
    sandbox.commit("Ignore data")?;
    sandbox.wont(&["install"])?;
    let (summary, _) =
        run(sandbox, &["Build"], vec![write("node_modules/a.js", ""), say("Done.")])?;
    ensure!(summary["branch"].is_null(), "{summary:#}");
    let (summary, _) = run(sandbox, &["Count"], vec![write("sales.csv", "1\n"), say("Done.")])?;
    ensure!(summary["uncommitted"] == json!(["sales.csv"]), "{summary:#}");
    ensure!(worktree(&summary)?.join("sales.csv").exists());
    Ok(())
}
