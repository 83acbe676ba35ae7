//! Replay against the live hook, and the trial of a rule as it is saved.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::agent_tools::tool;
use crate::sandbox::{Sandbox, assert_has, call};

/// Each with whether history can always decide it.
const RULES: [(&str, &str, bool); 9] = [
    ("npm", "when: run npm", true),
    ("content", "when: write *.ts !*.test.ts\nmatch: 'as any'", true),
    ("protected", "when: write gen/", true),
    ("format", "when: commit\nunless: '\\Afix: '", true),
    ("docs", "when: run git push\nif: wrote src/\nneeds: wrote *.md", true),
    ("failure", "when: fail\nmatch: failed", true),
    ("finish", "when: stop\nif: wrote *.ts\nneeds: read README.md", true),
    ("tested", "when: commit\nneeds: ran pytest", false),
    ("new", "when: create *.md", false),
];
const COMMANDS: [(&str, bool, &str); 12] = [
    ("npm ci", true, ""),
    ("cd src && sudo npm i", true, ""),
    ("echo 'npm ci'", true, "npm ci"),
    ("pytest", true, "1 passed in 0.1s"),
    ("pytest", false, "1 failed in 0.1s"),
    ("pytest | head -1", true, "collecting"),
    ("git commit -m 'fix: it'", true, ""),
    ("pytest && git commit -m More", true, ""),
    ("git push", true, ""),
    ("echo 'x as any' >> gen/a.ts", true, ""),
    ("echo more >> NOTES.md", true, ""),
    ("cat README.md", true, "Shop"),
];
const FILES: [&str; 4] = ["src/a.ts", "src/a.test.ts", "gen/b.ts", "docs/a.md"];

fn play(sandbox: &Sandbox, step: usize) {
    if let Some((command, succeeded, output)) = COMMANDS.get(step) {
        sandbox.propose(command);
        sandbox.ran(command, *succeeded, output);
    } else if let Some(name) = FILES.get((step - COMMANDS.len()) / 2) {
        let (file, content) = (sandbox.project.join(name), ["x as any", "x as T"][step % 2]);
        let mut write = call("Write", json!({ "file_path": file, "content": content }));
        sandbox.hook("PreToolUse", &write);
        let original = std::fs::read_to_string(&file).ok();
        write["tool_response"] = json!({ "type": if original.is_some() { "update" } else { "create" }, "originalFile": original });
        sandbox.put(name, content);
        sandbox.hook("PostToolUse", &write);
    } else {
        sandbox.stop();
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 20, ..Default::default() })]

    #[test]
    fn replay_and_the_live_hook_agree(steps in prop::collection::vec(0..COMMANDS.len() + FILES.len() * 2 + 2, 30)) {
        let sandbox = Sandbox::new().with("WONT_PROFILE", "minimal");
        for (id, front, _) in RULES {
            sandbox.put(format!(".wont/notes/{id}.md"), format!("---\nstatus: draft\n{front}\n---\nx"));
        }
        sandbox.commit("rules");
        steps.iter().for_each(|step| play(&sandbox, *step));
        let ledgers = walkdir::WalkDir::new(sandbox.data().join("sessions")).into_iter();
        let ledger: String = ledgers.flat_map(|entry| std::fs::read_to_string(entry.unwrap().path())).collect();
        for rule in sandbox.json(&["replay"])["rules"].as_array().unwrap() {
            let [broken, unknown] = ["broken", "unknown"].map(|key| rule[key].as_u64().unwrap() as usize);
            let live = ledger.matches(&format!(r#""fired":{{"note":{}"#, rule["id"])).count();
            prop_assert!((broken..=broken + unknown).contains(&live), "{live} live against {rule}");
            prop_assert!(unknown == 0 || RULES.iter().any(|(id, _, decided)| rule["id"] == *id && !decided), "{rule}");
        }
    }
}

#[test]
fn a_draft_is_replayed_from_a_file_with_its_examples() {
    let sandbox = Sandbox::new().with("WONT_NOW", "2027-01-05T12:00:00Z");
    sandbox.put("draft.md", "---\nwhen: run npm\nunless: run\n---\nUse pnpm.");
    assert_has(&sandbox.wont(&["replay", "--file", "draft.md"]), "no history yet");
    sandbox.ran("cd web && npm ci", true, "");
    sandbox.ran("npm run build", true, "");
    let rule = sandbox.json(&["replay", "--file", "draft.md"])["rules"][0].take();
    assert_eq!(["chances", "broken", "sessions"].map(|key| rule[key].as_u64().unwrap()), [2, 1, 1]);
    assert_has(&sandbox.wont(&["replay", "--file", "draft.md"]), "2027-01-05  first  npm ci");
    assert_has(
        &sandbox.wont(&["remember", "--file", "draft.md"]),
        "It would have triggered 1 time, in 1 of 1 past session.",
    );
}

#[test]
fn a_broad_rule_is_refused_from_the_agent_and_taken_from_the_person() {
    let sandbox = Sandbox::new();
    let broad = || {
        tool(
            &sandbox,
            "remember",
            json!({ "text": "Think first.", "when": "run git", "status": "draft" }),
        )
    };
    for number in 0..199 {
        sandbox.ran(if number < 41 { "git status" } else { "ls" }, true, "");
    }
    assert_has(&broad().unwrap(), "It would have triggered 41 times");
    sandbox.ran("ls", true, "");
    assert_has(&broad().unwrap_err(), "too broad: it would have triggered on 41 of 200 tool calls");
    assert_has(&sandbox.wont(&["remember", "Think first.", "--when", "run git"]), "41 times");
}
