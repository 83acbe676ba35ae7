//! Hooks read notes from caches. Whatever happens to the files or to those, they tell what the files say.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::{Sandbox, assert_has};

const PNPM: &str = ".wont/notes/tools/pnpm.md";

fn rule(program: &str, text: &str) -> String {
    format!("---\nkind: correction\nwhen: run {program}\naction: deny\n---\n{text}\n")
}

fn caches(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(sandbox.home.join(".cache/wont").join(folder));
    files.into_iter().flatten().map(|it| it.into_path()).filter(|it| it.is_file()).collect()
}

#[test]
fn among_very_many_notes_an_edit_in_place_is_told_at_once_and_holds_by_the_first_call() {
    let mut sandbox = Sandbox::new();
    (0..1600).for_each(|n| sandbox.put(format!(".wont/notes/facts/{n}.md"), format!("Fact {n}.")));
    sandbox.put(PNPM, rule("npm", "Use pnpm."));
    sandbox.start("first");
    // With the job just run, hooks behave as they do by default and start none.
    wont_store::last_run::record(&sandbox.folders(), "job", jiff::Timestamp::now());

    sandbox.put(PNPM, rule("yarn", "Never use yarn."));
    assert_has(&sandbox.start("second").text, "Never use yarn.");
    assert_eq!(sandbox.propose("yarn add left-pad").decision, "deny");
    assert_eq!(sandbox.propose("npm ci").decision, "");

    sandbox.put(".wont/notes/tools/bun.md", rule("bun", "Nor bun."));
    sandbox.prompt("go on");
    assert_eq!(sandbox.propose("bun install").decision, "deny");
}

#[test]
fn a_damaged_card_is_made_again_when_it_is_needed() {
    let mut sandbox = Sandbox::new();
    sandbox.put(PNPM, rule("npm", "Use pnpm."));
    sandbox.start("first");
    let damage = |sandbox: &Sandbox| {
        for file in caches(sandbox, "notes") {
            let mut bytes = fs::read(&file).unwrap();
            if let Some(at) = bytes.windows(9).rposition(|part| part == b"Use pnpm.") {
                bytes[at] = b'#';
                fs::write(file, bytes).unwrap();
            }
        }
    };
    damage(&sandbox);
    assert_has(&sandbox.propose("npm ci").text, "Use pnpm.");
    damage(&sandbox);
    assert_has(&sandbox.start("second").text, "Use pnpm.");

    for file in caches(&sandbox, "notes")
        .iter()
        .filter(|it| it.extension().is_some_and(|end| end == "cards"))
    {
        let mut bytes = fs::read(file).unwrap();
        bytes[4..8].fill(0);
        fs::write(file, bytes).unwrap();
    }
    assert_has(&sandbox.wont(&["list"]), "Use pnpm.");
}

#[test]
fn worktrees_with_the_same_notes_share_one_index() {
    let mut sandbox = Sandbox::new();
    sandbox.put(".wont/notes/zebra.md", "Zebra label printers drop the rewind command.");
    sandbox.commit("docs: note the printers");
    let ask = |sandbox: &Sandbox| {
        assert_has(&sandbox.prompt("why do zebra label printers not rewind?").text, "[zebra");
        caches(sandbox, "search/notes")
    };
    let first = ask(&sandbox);
    sandbox.git("worktree add ../side");
    (sandbox.project, sandbox.session) = (sandbox.home.join("side"), "second".into());
    assert_eq!(ask(&sandbox), first);
}
