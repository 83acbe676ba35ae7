//! A project keeps its notes wherever it is reached from, and no other project gets them.

use std::fs;

use crate::sandbox::{Sandbox, assert_has};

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

/// Two clones of one starter, in both of which Wont has run.
fn two_clones() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.git("remote add origin https://git.example/acme/starter");
    sandbox.git("clone . ../bakery");
    sandbox.git("-C ../bakery remote set-url origin git@git.example:acme/starter.git");
    sandbox.note("friday", "kind: correction", "Never deploy on a Friday.");
    assert_eq!(notes_in(&mut sandbox, "bakery"), 1);
    sandbox
}

#[test]
fn clones_that_get_their_own_origins_part_and_the_first_keeps_the_notes() {
    for order in [["shop", "bakery"], ["bakery", "shop"]] {
        let mut sandbox = two_clones();
        for name in order {
            sandbox.git(&format!("-C ../{name} remote set-url origin https://git.example/{name}"));
            notes_in(&mut sandbox, name);
        }
        assert_eq!(["shop", "bakery"].map(|name| notes_in(&mut sandbox, name)), [1, 0]);
        assert_has(&sandbox.start("one").notice, "wont project join");
        assert!(!sandbox.start("two").notice.contains("wont project"));
    }
}

#[test]
fn a_new_clone_of_a_starter_is_not_the_project_that_was_made_from_it() {
    let mut sandbox = Sandbox::new();
    sandbox.git("remote add origin https://git.example/acme/starter");
    sandbox.note("friday", "kind: correction", "Never deploy on a Friday.");
    sandbox.git("remote set-url origin https://git.example/acme/shop");
    for (name, change, notes) in [
        ("again", "set-url origin https://git.example/acme/starter", 0),
        ("loose", "remove origin", 0),
        ("bare", "set-url origin /srv/git/other.git", 0),
        ("second", "set-url origin git@git.example:acme/shop", 1),
    ] {
        sandbox.git(&format!("clone ../shop ../{name}"));
        sandbox.git(&format!("-C ../{name} remote {change}"));
        assert_eq!(notes_in(&mut sandbox, name), notes, "{name}");
    }
    assert_eq!(notes_in(&mut sandbox, "shop"), 1);
}

#[test]
fn a_fork_is_joined_and_parted_on_request() {
    let mut sandbox = two_clones();
    sandbox.git("remote set-url origin https://git.example/me/fork");
    sandbox.note("oven", "kind: fact", "The oven runs hot.");
    sandbox.start("baking");
    sandbox.prompt("Knead the sourdough.");
    assert_has(&sandbox.wont(&["project", "join", "../shop"]), "1 note and 1 session");
    fs::remove_dir_all(sandbox.home.join(".cache")).unwrap();
    assert_eq!(["bakery", "shop"].map(|name| notes_in(&mut sandbox, name)), [2, 2]);
    assert_eq!(sandbox.found(&["sourdough"]), ["baking"]);
    assert_eq!(sandbox.json(&["project"])["checkouts"].as_array().unwrap().len(), 2);

    notes_in(&mut sandbox, "bakery");
    assert_has(&sandbox.wont(&["project", "split", "oven"]), "1 note and 1 session");
    assert_eq!(sandbox.found(&["sourdough"]), ["baking"]);
    assert!(sandbox.note_files().keys().eq(["project:oven"]));
    sandbox.wont(&["forget", "--purge", "oven"]);
    assert_eq!(sandbox.traces_of("runs hot"), Vec::<std::path::PathBuf>::new());
    notes_in(&mut sandbox, "shop");
    assert!(sandbox.note_files().keys().eq(["project:friday"]));
    assert!(sandbox.found(&["sourdough"]).is_empty());
}

#[test]
fn a_store_that_was_mixed_opens_whole_and_can_be_parted() {
    let mut sandbox = two_clones();
    let id = sandbox.json(&["project"])["id"].as_str().unwrap().to_owned();
    let file = sandbox.data().join("memory/projects").join(id).join(".identity");
    let marks = fs::read_to_string(&file).unwrap();
    let mut old: Vec<&str> = marks.lines().filter(|line| !line.starts_with("origin ")).collect();
    old.extend(["remote git.example/acme/starter", "remote git.example/bakery"]);
    fs::write(&file, old.join("\n")).unwrap();
    sandbox.git("remote set-url origin https://git.example/bakery");
    assert_eq!(["shop", "bakery"].map(|name| notes_in(&mut sandbox, name)), [1, 1]);
    assert_has(&sandbox.start("one").notice, "wont project split");
    sandbox.wont(&["project", "split"]);
    assert_eq!(["shop", "bakery"].map(|name| notes_in(&mut sandbox, name)), [1, 0]);
    assert!(sandbox.json(&["project"])["doubt"].is_null());
}

#[test]
fn a_repository_of_dotfiles_is_the_project_only_of_what_it_tracks() {
    let mut sandbox = Sandbox::new();
    sandbox.put("../.config/nvim/init.lua", "-- Nothing yet.\n");
    sandbox.put("../.gitignore", "clients/\n");
    sandbox.git("init ..");
    sandbox.git("-C .. add .config .gitignore");
    notes_in(&mut sandbox, "");
    sandbox.wont(&["remember", "Keep the prompt short."]);
    notes_in(&mut sandbox, "clients/acme");
    sandbox.wont(&["remember", "Invoices go out monthly."]);
    sandbox.wont(&["remember", "The contact is away in May."]);
    for (folder, notes) in
        [(".config/nvim", 1), ("clients/acme/src", 2), ("clients/initech", 0), ("scratch", 0)]
    {
        assert_eq!(notes_in(&mut sandbox, folder), notes, "{folder}");
    }
}

#[test]
fn a_submodule_is_part_of_the_project_around_it_and_its_own_clone_is_not() {
    let mut sandbox = Sandbox::new();
    sandbox.git("init ../lib");
    sandbox.git("-C ../lib commit --allow-empty -m lib");
    sandbox.git("-c protocol.file.allow=always submodule add ../lib libs/pay");
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    assert_eq!(notes_in(&mut sandbox, "lib"), 0);
    assert_eq!(notes_in(&mut sandbox, "shop/libs/pay"), 1);
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
}

#[test]
fn the_clones_of_a_renamed_repository_meet_again() {
    let mut sandbox = two_clones();
    sandbox.git("-C ../shop remote set-url origin https://git.example/acme/renamed");
    assert_eq!(["shop", "bakery"].map(|name| notes_in(&mut sandbox, name)), [1, 0]);
    sandbox.prompt("Knead the sourdough.");
    sandbox.wont(&["ingest"]);
    sandbox.git("remote set-url origin https://git.example/acme/renamed");
    assert_eq!(notes_in(&mut sandbox, "bakery"), 1);
    assert_eq!(sandbox.found(&["sourdough"]), ["first"]);
}

#[cfg(unix)]
#[test]
fn a_join_spreads_no_mute_and_moves_nothing_from_behind_a_link() {
    let mut sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox.git("init ../scratch");
    notes_in(&mut sandbox, "scratch");
    sandbox.put("../vault/oven.md", "The oven runs hot.");
    sandbox.note("own", "kind: fact", "A scratch note.");
    let link = sandbox.note_files()["project:own"].with_file_name("vault");
    std::os::unix::fs::symlink(sandbox.home.join("vault"), link).unwrap();
    sandbox.wont(&["mute"]);
    sandbox.wont(&["project", "join", "../shop"]);
    assert_eq!(notes_in(&mut sandbox, "shop"), 3);
    assert!(sandbox.home.join("vault/oven.md").exists());
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
}

#[test]
fn a_purge_after_a_split_leaves_the_other_projects_note_of_that_name() {
    let mut sandbox = two_clones();
    sandbox.wont(&["project", "split"]);
    sandbox.note("friday", "kind: fact", "Bake on Fridays.");
    notes_in(&mut sandbox, "shop");
    sandbox.wont(&["forget", "friday"]);
    notes_in(&mut sandbox, "bakery");
    assert_has(&sandbox.wont(&["forget", "--purge", "friday"]), "1 version");
    notes_in(&mut sandbox, "shop");
    sandbox.wont(&["undo"]);
    assert_has(&sandbox.wont(&["show", "friday"]), "Never deploy");
}

#[test]
fn what_was_filed_under_the_dotfiles_goes_back_to_its_folder() {
    let mut sandbox = Sandbox::new();
    sandbox.git("init ..");
    notes_in(&mut sandbox, "");
    sandbox.note("receipts", "kind: fact", "Keep every receipt.");
    let mut session = crate::transcript::Transcript::new(&sandbox, "taxes", "2026-03-02");
    session.cwd = sandbox.home.join("tax");
    session.user("Add up the receipts.").save(&sandbox);
    sandbox.wont(&["ingest", "--project", "."]);
    // As format 1 left it.
    let database = rusqlite::Connection::open(sandbox.data().join("state.db")).unwrap();
    database.execute("UPDATE sessions SET root = ?1", [sandbox.home.to_str()]).unwrap();
    database.execute("DELETE FROM settled", []).unwrap();
    drop(database);

    assert_eq!(notes_in(&mut sandbox, "tax"), 0);
    assert_eq!(sandbox.found(&["receipts"]), ["taxes"]);
    assert_has(&sandbox.start("next").notice, "`wont project split NOTE` fetches");
    sandbox.wont(&["project", "split", "receipts"]);
    assert_eq!(["tax", ""].map(|name| notes_in(&mut sandbox, name)), [1, 0]);
}
