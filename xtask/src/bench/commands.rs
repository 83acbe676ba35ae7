//! The command line and the MCP tools.

use std::time::Instant;

use anyhow::Result;
use serde_json::json;

use super::project::{LAW, LESSON, QUESTION, RULE};
use super::server::Server;
use super::{Bench, Sample};

pub fn suite(bench: &Bench) -> Result<()> {
    bench.sandbox.git(&["init", "--bare", "../remote.git"])?;
    let cases: [(&[&str], &str); 27] = [
        (&[], "notes"),
        (&["status", "--markdown"], ""),
        (&["why", "package.json:1", "--json"], "package.json"),
        (&["rescue", "--json"], ""),
        (&["audit", "--prompt"], "yarn"),
        (&["brief", "--json"], LAW),
        (&["status", "--json"], "tool_calls"),
        (&["list"], "zebra"),
        (&["show", "zebra"], LESSON),
        (&["recall", "--fast", QUESTION], LESSON),
        (&["check", "npm ci"], RULE),
        (&["digest", "--json"], "{"),
        (&["review", "--json"], "["),
        (&["replay", "--json"], "pnpm"),
        (&["audit", "--json"], "yarn"),
        (&["report", "../report.html", "--no-open"], "report.html"),
        (&["export", "AGENTS.md"], "notes"),
        (&["import", "--dry-run"], ""),
        (&["init", "--json"], "questions"),
        (&["ingest", "--json"], "events"),
        (&["maintain", "--json"], "{"),
        (&["backup", "../backup.tar.gz"], "backup.tar.gz"),
        (&["restore", "../backup.tar.gz", "--json"], "notes"),
        (&["sync", "../remote.git", "--json"], "sent"),
        (&["install"], ""),
        (&["doctor"], "notes"),
        (&["demo"], "pnpm"),
    ];
    for (args, expected) in cases {
        let shown =
            args.iter().take(2).filter(|arg| !arg.contains(['/', ' ']) && **arg != "--json");
        let name = shown.fold("wont".to_owned(), |name, arg| format!("{name} {arg}"));
        bench.case(&name, |_| bench.wont(args, "")?.expect(expected))?;
    }
    let till = |run: u32| format!("till-{run}");
    let remember = |run: u32| {
        bench
            .wont(&["remember", "--id", &till(run), &format!("Till {run} is by the door.")], "")?
            .expect("till")
    };
    bench.case("wont remember", remember)?;
    bench.case("wont forget", |run| {
        remember(run)?;
        bench.wont(&["forget", &till(run)], "")?.expect("till")
    })?;
    bench.case("wont mute", |_| {
        bench
            .wont(&["mute", "pnpm"], "")
            .and_then(|muted| bench.wont(&["unmute", "pnpm"], "").and(Ok(muted)))
    })?;
    bench.case("wont undo", |_| {
        bench.wont(&["mute", "pnpm"], "")?;
        bench.wont(&["undo"], "")?.expect("pnpm")
    })
}

pub fn mcp_suite(bench: &Bench) -> Result<()> {
    bench.case("MCP: start", |_| {
        let start = Instant::now();
        let _server = Server::start(bench)?;
        Ok(answered(start, String::new()))
    })?;
    let mut server = Server::start(bench)?;
    let mut call = |tool: &str, arguments| -> Result<Sample> {
        let start = Instant::now();
        Ok(answered(start, server.call(tool, arguments)?))
    };
    for (tool, arguments, expected) in [
        ("recall", json!({"query": QUESTION}), LESSON),
        ("show", json!({"id": "zebra"}), LESSON),
        ("check", json!({"command": "npm ci"}), RULE),
    ] {
        bench.case(&format!("MCP: {tool}"), |_| call(tool, arguments.clone())?.expect(expected))?;
    }
    bench.case("MCP: remember", |run| {
        call("remember", json!({"text": format!("Shelf {run} holds spare rolls.")}))?
            .expect("shelf")
    })?;
    bench.case("MCP: remember a rule", |run| {
        let (text, command) = (format!("Printer{run} jams."), format!("printer{run} feed"));
        let rule = json!({"text": text, "kind": "correction", "when": format!("run {command}"), "breaks": command});
        call("remember", rule)?.expect("remind")
    })
}

fn answered(start: Instant, answer: String) -> Sample {
    Sample { elapsed: start.elapsed(), peak_memory: None, answer }
}
