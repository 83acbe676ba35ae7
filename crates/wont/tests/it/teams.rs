//! A repository's `.wont/` in CI, and for teammates without Wont.

use std::fs;

use crate::machines::token;
use crate::sandbox::{Sandbox, assert_has};

fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    for (id, keys, text) in [
        ("logger", "when: write src/**\nmatch: console\\.log\naction: deny", "Use the logger."),
        ("generated", "when: write src/**\naction: ask", "Ask before touching the source."),
        ("pnpm", "when: run npm\naction: deny", "Never run `npm install`.\n\nIt broke a deploy."),
    ] {
        sandbox.put(format!(".wont/notes/{id}.md"), format!("---\n{keys}\n---\n{text}\n"));
    }
    sandbox
}

#[test]
fn doctor_in_ci_fails_on_a_broken_note_and_not_on_the_missing_client() {
    let sandbox = team().with("CI", "true");
    sandbox.wont(&["doctor"]);
    sandbox.put(".wont/notes/broken.md", "---\nwhen: run npm\nkeeps: npm ci\n---\nNo npm.\n");
    let output = sandbox.run(&["doctor"], b"");
    assert!(!output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stdout), "broken.md, line 3");
}

#[test]
fn a_branch_answers_only_for_the_content_that_it_brings_in() {
    let sandbox = team();
    let old = "console.log('old');\n".to_owned() + &"work();\n".repeat(20);
    sandbox.put("src/old.js", &old);
    sandbox.commit("feat: start");
    sandbox.git("switch -c feature");
    sandbox.git("mv src/old.js src/moved.js");
    sandbox.put("src/moved.js", old + "rest();\n");
    sandbox.commit("refactor: move");
    assert_has(&sandbox.wont(&["check", "--diff", "main"]), "pass: 0 findings in 1 changed file");
    sandbox.put("src/new file.js", "console.log('new');\r\n");
    sandbox.put("deploy.sh", format!("export GITHUB_TOKEN={}\n", token()));
    sandbox.commit("feat: more");
    let output = sandbox.run(&["check", "--diff", "main"], b"");
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(!output.status.success() && !report.contains(&token()));
    for part in ["src/new file.js: [logger] (deny)", "deploy.sh: [secret]", "fail: 2 findings"] {
        assert_has(&report, part);
    }
    assert_has(&sandbox.error(&["check", "--diff", "nowhere"]), "`nowhere` is not a commit");
}

#[test]
fn export_keeps_one_block_that_the_audit_skips() {
    let sandbox = team();
    let own = "\u{feff}# Shop\r\n\r\nBe kind.\r\n";
    sandbox.put("CLAUDE.md", own);
    sandbox.wont(&["remember", "My private thought."]);
    assert_has(&sandbox.error(&["export", "--check"]), "CLAUDE.md are out of date");
    assert_has(&sandbox.wont(&["export"]), "Wrote 3 notes to CLAUDE.md");
    let read = || fs::read_to_string(sandbox.project.join("CLAUDE.md")).unwrap();
    assert!(read().starts_with(own) && !read().contains("private"));
    let line = "- Never run `npm install`. (This applies when running `npm`.) More in `.wont/notes/pnpm.md`.\r\n";
    assert_has(&read(), line);
    sandbox.put("CLAUDE.md", read() + "Never run `yarn add`.\r\n");
    sandbox.wont(&["export", "--check"]);
    let audit = sandbox.json(&["audit"]).to_string();
    assert!(audit.contains("yarn add") && !audit.contains("npm install"), "{audit}");
    sandbox.wont(&["forget", "pnpm"]);
    sandbox.wont(&["export"]);
    assert!(!read().contains("npm") && read().ends_with("-->\r\nNever run `yarn add`.\r\n"));
    sandbox.put("CLAUDE.md", read().replace("<!-- wont:end -->", ""));
    assert_has(&sandbox.error(&["export"]), "must have one");
}

#[test]
fn export_says_when_a_note_ends() {
    let sandbox = Sandbox::new();
    sandbox
        .put(".wont/notes/freeze.md", "---\nwhen: run ship\nuntil: 2099-02-01\n---\nNo releases.");
    sandbox.wont(&["export"]);
    let exported = fs::read_to_string(sandbox.project.join("AGENTS.md")).unwrap();
    assert_has(&exported, "(This applies when running `ship`.) It holds until 2099-02-01.\n");
}
