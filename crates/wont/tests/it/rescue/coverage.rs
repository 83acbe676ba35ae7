//! What gets a copy, and what takes copies away.

use wont_store::copies::Copies;

use super::*;
use crate::sandbox::assert_has;

/// All that the store holds, unpacked.
fn stored(sandbox: &Sandbox) -> String {
    let mut text = String::new();
    for entry in walkdir::WalkDir::new(sandbox.data().join("copies")).into_iter().flatten() {
        text += &String::from_utf8_lossy(&fs::read(entry.path()).unwrap_or_default());
    }
    for copies in Copies::all(&sandbox.folders()) {
        for version in copies.state().versions().filter(|version| version.is_stored()) {
            text += &String::from_utf8_lossy(&copies.read(version).unwrap());
        }
    }
    text
}

#[test]
fn output_and_credentials_get_no_copy() {
    let sandbox = at_work(Sandbox::new());
    let token = format!("ghp_{}", "k3J9xQ2mV7bN4cR8tY1uW6zA5sD0fG2hL9pE");
    sandbox.put(".env", "DB_PASSWORD=tulip\n");
    sandbox.put("deploy.js", format!("const token = '{token}';\n"));
    sandbox.put("node_modules/left/index.js", "a dependency\n");
    sandbox.put("dist/app.js", "a bundle\n");
    sandbox.git("init vendored");
    sandbox.prompt("Deploy it. My password is Vq7mXe2Lr9Tb");
    sandbox.put("login.txt", "Vq7mXe2Lr9Tb\n");
    sandbox.prompt("Go on");
    assert_eq!(sandbox.listed("not_covered"), ["./vendored", ".env", "deploy.js", "login.txt"]);

    assert_no_loss(&sandbox.during("./rename", || sandbox.rename(".env", ".env.local")));
    let answer = sandbox.during(&format!("./clean --token {token}"), || {
        sandbox.delete(".env.local");
        sandbox.delete("dist/app.js");
    });
    assert_has(&answer.text, "ran: .env.local (deleted, and has no copy). Tell the user.");
    let stored = stored(&sandbox);
    assert_has(&stored, PLAN);
    for absent in [&token, "tulip", "a dependency", "a bundle"] {
        assert!(!stored.contains(absent), "{absent}");
    }
    assert_has(&sandbox.error(&["rescue", ".env.local"]), "it holds a credential");
}

#[test]
fn a_folder_without_git_is_covered_but_the_home_folder_is_not() {
    let mut sandbox = Sandbox::new();
    sandbox.project = sandbox.home.join("thesis");
    sandbox.put("chapter.md", PLAN);
    sandbox.start("first");
    assert_has(
        &sandbox.during("./build", || sandbox.delete("chapter.md")).text,
        "chapter.md (deleted)",
    );
    sandbox.wont(&["rescue", "chapter.md"]);
    assert_eq!(sandbox.text_of("chapter.md"), PLAN);

    sandbox.project = sandbox.home.clone();
    sandbox.put("diary.md", "Dear diary\n");
    sandbox.start("second");
    assert!(!stored(&sandbox).contains("Dear diary"));
}

#[test]
fn the_switch_and_exclude_keep_copies_from_being_made() {
    for setting in ["copies = false", "exclude = ['shop']"] {
        let sandbox = Sandbox::new();
        sandbox.put("../.config/wont/config.toml", setting);
        let sandbox = at_work(sandbox);
        assert_no_loss(
            &sandbox.during("rm data/results.csv; ./clean", || sandbox.delete("plan.md")),
        );
        assert_has(&sandbox.wont(&["rescue"]), "No copies are made here");
        assert!(!sandbox.data().join("copies").exists());
    }
    let sandbox = Sandbox::new();
    sandbox.put(".wont/config.toml", "copies = false");
    let mut sandbox = at_work(sandbox);
    assert_has(&stored(&sandbox), RESULTS);
    sandbox.put("../.config/wont/config.toml", "exclude = ['shop/data']");
    sandbox.hook("SessionEnd", &json!({ "reason": "other" }));
    sandbox.start("second");
    assert!(!stored(&sandbox).contains(RESULTS) && stored(&sandbox).contains(PLAN));
}

#[test]
fn each_kind_of_purge_takes_its_copies_and_a_backup_has_none() {
    let mut sandbox = at_work(Sandbox::new());
    sandbox.prompt("Work on the refunds");
    sandbox.during("./clean restockingFee", || sandbox.delete("plan.md"));
    let purged = sandbox.run(&["forget", "--purge", "--value"], b"restockingFee");
    assert_has(&String::from_utf8(purged.stdout).unwrap(), "also in 1 version of unsaved files");
    sandbox.start("second");
    assert!(!stored(&sandbox).contains("restockingFee") && stored(&sandbox).contains(PLAN));

    sandbox.wont(&["backup", "../backup.tar.gz"]);
    let names = sandbox.command("tar").args(["-tzf", "../backup.tar.gz"]).output().unwrap().stdout;
    assert!(!names.is_empty() && !String::from_utf8(names).unwrap().contains("copies"));

    sandbox.wont(&["forget", "--purge", "first"]);
    assert!(!stored(&sandbox).contains(PLAN) && !stored(&sandbox).contains("./clean"));
    sandbox.prompt("Go on");
    assert_has(&stored(&sandbox), RESULTS);
    sandbox.wont(&["forget", "--purge", "--project"]);
    assert_eq!(stored(&sandbox), "");
}

#[test]
fn a_value_from_a_credential_file_keeps_a_note_from_being_copied_and_an_own_script_is_copied() {
    let mut sandbox = Sandbox::new();
    let password = crate::masking::PASSWORD;
    sandbox.put(".gitignore", ".env\n*.js\n");
    sandbox.put("api/.env", format!("API_TOKEN={password}\n"));
    sandbox.put("notes.md", format!("Sign in as app / {password}\n"));
    sandbox.put("mine.js", "written by hand\n");
    sandbox.put("cart.ts", "");
    sandbox.put("cart.js", "written by the compiler\n");
    sandbox.start("first");
    assert_eq!(sandbox.listed("not_covered"), ["api/.env", "notes.md"]);
    let stored = stored(&sandbox);
    assert!(stored.contains("by hand") && !stored.contains("by the compiler"));
}
