//! A project keeps its notes wherever it is reached from, and no other project gets them.

use std::fs;

use crate::sandbox::Sandbox;

fn notes_in(sandbox: &mut Sandbox, folder: &str) -> usize {
    sandbox.project = sandbox.home.join(folder);
    fs::create_dir_all(&sandbox.project).unwrap();
    sandbox.json(&["list"]).as_array().unwrap().len()
}

#[test]
fn notes_follow_subfolders_worktrees_clones_moves_and_a_new_remote() {
    let mut sandbox = Sandbox::new();
    sandbox.wont(&["remember", "Totals are cents."]);
    sandbox.commit("second");
    sandbox.git("worktree add ../side");
    sandbox.git("clone . ../clone");
    sandbox.git(&format!("clone --depth 1 file://{} ../shallow", sandbox.project.display()));
    sandbox.git("remote add origin git@example.com:acme/shop.git");
    sandbox.git("-C ../shallow remote set-url origin https://example.com/acme/shop");
    for folder in ["shop/src/deep", "side", "clone", "shallow"] {
        assert_eq!(notes_in(&mut sandbox, folder), 1, "{folder}");
    }
    fs::rename(sandbox.home.join("shop"), sandbox.home.join("moved")).unwrap();
    fs::remove_dir_all(sandbox.home.join(".cache")).unwrap();
    assert_eq!(notes_in(&mut sandbox, "moved"), 1);

    sandbox.git("init ../shop");
    sandbox.git("-C ../shop commit --allow-empty -m 'another project in the same place'");
    assert_eq!(notes_in(&mut sandbox, "shop"), 0);
}

#[test]
fn a_plain_folder_keeps_its_notes_when_it_becomes_a_repository() {
    let mut sandbox = Sandbox::new();
    // Otherwise the checkout around the build folder would be taken for the project.
    let outside = tempfile::tempdir().unwrap();
    let folder = |name: &str| outside.path().join(name).display().to_string();
    notes_in(&mut sandbox, &folder("plain"));
    sandbox.wont(&["remember", "Totals are cents."]);
    assert_eq!(notes_in(&mut sandbox, &folder("plain/src")), 1);
    assert_eq!(notes_in(&mut sandbox, &folder("other")), 0);
    sandbox.git("init ../plain");
    assert_eq!(notes_in(&mut sandbox, &folder("plain")), 1);
    sandbox.commit("first");
    sandbox.wont(&["status"]);
    sandbox.git("clone . ../copy");
    assert_eq!(notes_in(&mut sandbox, &folder("copy")), 1);
}

#[test]
fn a_session_keeps_its_projects_rules_when_it_leaves_the_folder() {
    let sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox.git("init ../elsewhere");
    let began_in = sandbox.project.display().to_string();
    let mut sandbox = sandbox.with("CLAUDE_PROJECT_DIR", &began_in);
    sandbox.project = sandbox.home.join("elsewhere");
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
}
