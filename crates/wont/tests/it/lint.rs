//! What `doctor` finds in notes, and fixes.

use crate::sandbox::{Sandbox, assert_has};

fn doctor(sandbox: &Sandbox, flags: &[&str]) -> String {
    String::from_utf8(sandbox.run(&[&["doctor"], flags].concat(), b"").stdout).unwrap()
}

#[test]
fn untidy_notes_are_named_and_sound_ones_are_not() {
    let sandbox = Sandbox::new();
    for (id, text) in [
        ("links", "See [[nowhere]], [[pnpm|this]] and `[[ -f x ]]`."),
        ("pnpm", "Use pnpm here."),
        ("yarn", "Always use yarn."),
        ("slow", "The timeout is 30 seconds."),
        ("slower", "The timeout is 300 seconds."),
        ("no-eval", "Never use eval."),
        ("no-exec", "Never use exec."),
        (
            "postgres",
            "---\nkind: decision\nrejected: MongoDB\nrevisit: after 2027-31-01\n---\nOrders live in Postgres.",
        ),
        ("mongo", "---\nkind: decision\n---\nMove orders to MongoDB."),
        ("lonely", &format!("---\nkind: page\n---\n{}", "Long. ".repeat(2500))),
    ] {
        sandbox.put(format!(".wont/notes/{id}.md"), text);
    }
    let report = doctor(&sandbox, &[]);
    for finding in [
        "[[nowhere]]",
        "contradict [pnpm]",
        "contradict [slow]",
        "contradict [postgres]",
        "[lonely] is not linked to or from any note",
        "oversized",
        "2027-31-01",
    ] {
        assert_has(&report, finding);
    }
    assert_eq!(
        (report.matches("broken link").count(), report.matches("contradict").count()),
        (1, 3)
    );
}

#[test]
fn fix_fixes_private_notes_and_leaves_the_repositorys() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    let text = format!("Deploy with {token}. See [[Use Pnpm]].");
    let saved = sandbox.json(&["remember", "Use pnpm.", "--id", "use-pnpm"]);
    let private = std::path::Path::new(saved["path"].as_str().unwrap()).with_file_name("deploy.md");
    sandbox.put(&private, &text);
    sandbox.put(
        private.with_file_name("bun.md"),
        "---\nsupersedes: use-pnpm\n---\nInstall through Bun.",
    );
    sandbox.put(".wont/notes/team.md", &text);
    let report = doctor(&sandbox, &[]);
    assert!(report.contains("[deploy] holds a secret") && !report.contains(&token), "{report}");

    doctor(&sandbox, &["--fix"]);
    assert_has(&std::fs::read_to_string(private).unwrap(), "[[use-pnpm]]");
    assert_eq!(sandbox.json(&["show", "use-pnpm"])["status"], "superseded");
    assert!(sandbox.traces_of(&token).is_empty());
    assert_eq!(std::fs::read_to_string(sandbox.project.join(".wont/notes/team.md")).unwrap(), text);
}
