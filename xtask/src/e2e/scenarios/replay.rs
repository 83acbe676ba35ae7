//! A replay of the client's own transcript gives the verdicts that the live hook gave.

use super::prelude::*;

scenarios![the_transcript_replays_as_the_session_was_judged];

/// Each with how often the session below breaks it.
const RULES: [(&str, &str, usize); 5] = [
    ("npm", "when: run npm\naction: deny", 2),
    ("logging", "when: write *.js\nmatch: 'console\\.log'", 2),
    ("new-docs", "when: create *.md", 1),
    ("checked", "when: commit\nneeds: ran grep logger", 1),
    ("missing", "when: fail\nmatch: No such file", 1),
];

fn the_transcript_replays_as_the_session_was_judged(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    for (id, front_matter, _) in RULES {
        sandbox.write(
            format!(".wont/notes/{id}.md"),
            &format!("---\n{front_matter}\n---\nMind this."),
        )?;
    }
    let turns = [
        bash("npm ci"),
        write("a.js", "console.log(1)\n"),
        write("a.js", "logger.info(1)\n"),
        write("plan.md", "One.\n"),
        write("plan.md", "Two.\n"),
        bash("git add a.js && git commit -m one"),
        bash("ls nowhere"),
        delegate("Go on."),
        bash("grep logger a.js"),
        bash("git add plan.md && git commit -m two"),
        say("Done."),
    ];
    let subagent = [bash("cd . && npm test"), bash("echo 'console.log(2)' > b.js"), say("No.")];
    sandbox.session().prompt("Go", turns).subagent(subagent).play()?;
    let status = sandbox.wont_json(&["status"])?;
    let [project, session] =
        ["project", "session"].map(|key| status[key].as_str().unwrap_or_default());
    let ledger = sandbox.home.join(format!(".local/share/wont/sessions/{project}/{session}.jsonl"));
    let ledger = sandbox.read(ledger).context("the session has no ledger")?;
    for (id, _, times) in RULES {
        let live = ledger.matches(&format!(r#""fired":{{"note":"{id}""#)).count();
        ensure!(live == times, "{id} fired {live} times");
    }

    // A new store knows the session from its transcript alone.
    sandbox.set("WONT_HOME", sandbox.home.join("another-store"));
    let replayed = sandbox.wont_json(&["replay"])?;
    for (id, _, times) in RULES {
        // No transcript says what the file held before the redirect.
        let unknown = usize::from(id == "logging");
        let mut rules = replayed["rules"].as_array().into_iter().flatten();
        let rule = rules.find(|rule| rule["id"] == id).context(id)?;
        ensure!(rule["broken"] == times - unknown && rule["unknown"] == unknown, "{rule:#}");
    }
    Ok(())
}
