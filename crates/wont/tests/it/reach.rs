//! Rules on files hold on the roundabout ways to a file too.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, call};

const DIFF: &str = "--- a/gen/api.ts\n+++ b/gen/api.ts\n@@ -1 +1 @@\n-old\n+new as any\n";

fn project(front: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("gen/api.ts", "old\n");
    sandbox.put("src/cart.js", "cart\n");
    sandbox.put("fix.diff", DIFF);
    sandbox.commit("chore: generate");
    sandbox.note("rule", &format!("{front}\naction: deny"), "No.");
    sandbox
}

fn assert_verdicts(sandbox: &Sandbox, broken: &[&str], kept: &[&str]) {
    for command in broken {
        assert!(sandbox.propose(command).text.contains("[rule]"), "{command}");
    }
    for command in kept {
        assert_eq!(sandbox.propose(command).decision, "", "{command}");
    }
}

#[test]
fn write_sees_listed_files_inline_programs_and_patches() {
    assert_verdicts(
        &project("when: write gen/**"),
        &[
            "find . -name '*.ts' -exec sed -i s/a/b/ {} +",
            "find gen -type f -delete",
            "grep -rl old . | xargs sed -i s/old/new/",
            "python3 - <<'E'\np = 'gen/api.ts'\ns = open(p).read()\nopen(p, 'w').write(s + 'x')\nE",
            "node -e \"fs.appendFileSync('gen/api.ts', 'x')\"",
            "git apply fix.diff",
            "patch -p1 < fix.diff",
            &format!("git apply <<'E'\n{DIFF}E"),
        ],
        &[
            "find . -name '*.js' -exec sed -i s/a/b/ {} +",
            "grep -rl cart . | xargs sed -i s/cart/bag/",
            "python3 -c \"open('/tmp/copy', 'w').write(open('gen/api.ts').read())\"",
            "git apply --check fix.diff",
        ],
    );
}

#[test]
fn match_sees_what_a_patch_or_an_edit_of_a_crlf_file_brings_in() {
    let sandbox = project("when: write *.ts\nmatch: as any");
    assert_verdicts(&sandbox, &["git apply fix.diff"], &["git apply -R fix.diff"]);
    sandbox.put("a.ts", "x as Cart\r\nnext\r\n");
    let file = sandbox.project.join("a.ts");
    let input = json!({ "file_path": file, "old_string": "Cart\nnext", "new_string": "any\nnext" });
    assert_eq!(sandbox.hook("PreToolUse", &call("Edit", input)).decision, "deny");
}

#[test]
fn read_sees_searches_and_filters() {
    let sandbox = project("when: read gen/**");
    assert_verdicts(
        &sandbox,
        &["grep -A 2 old gen/api.ts", "rg old gen", "base64 < gen/api.ts", "cut -d= -f2 gen/*"],
        &["grep gen/api.ts fix.diff", "grep -q old gen/api.ts", "ls gen", "grep -r cart src"],
    );
    let input = json!({ "pattern": "old", "path": "gen/api.ts", "output_mode": "content" });
    assert_eq!(sandbox.hook("PreToolUse", &call("Grep", input)).decision, "deny");
}

#[test]
fn a_search_is_not_the_reading_that_a_rule_needs() {
    let sandbox = project("when: run make\nneeds: read gen/api.ts");
    sandbox.ran("grep old gen/api.ts", true, "old");
    assert_verdicts(&sandbox, &["make"], &[]);
}

#[test]
fn wonts_own_files_are_not_deleted_unasked_by_find_or_a_program() {
    let sandbox = project("when: run make");
    let notes = sandbox.data().join("memory").to_string_lossy().replace('\\', "/");
    for command in [
        format!("find '{notes}' -name '*.md' -delete"),
        format!("python3 -c \"import shutil; shutil.rmtree('{notes}')\""),
    ] {
        assert_has(&sandbox.propose(&command).text, "[own-settings]");
    }
}

#[test]
fn a_trailer_is_part_of_the_message_and_help_is_no_pass() {
    let sandbox = project("when: commit\nmatch: '^Co-authored-by: '");
    assert_verdicts(
        &sandbox,
        &["git commit -m Fix --trailer Co-authored-by=Bot"],
        &["git commit -m Fix"],
    );
    let sandbox = project("when: run make\nneeds: ran cargo clippy");
    assert_verdicts(&sandbox, &["cargo clippy --help && make"], &["cargo clippy && make"]);
}

#[test]
fn a_regex_that_yaml_would_swallow_is_refused() {
    let sandbox = project("when: run make\nmatch: 404\nunless: ''");
    assert_verdicts(&sandbox, &["make 404"], &["make"]);
    for regex in ["#fff", "!important", "1.10", "null"] {
        let note = format!("---\nwhen: write *.css\nmatch: {regex}\naction: deny\n---\nNo.\n");
        sandbox.put("note.md", note);
        assert_has(&sandbox.error(&["remember", "--file", "note.md"]), "single quotes");
    }
}
