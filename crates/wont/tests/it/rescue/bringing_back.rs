//! `wont rescue PATH`.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::sandbox::assert_has;

#[test]
fn bytes_modes_and_links_come_back() {
    let sandbox = at_work(Sandbox::new());
    let (tool, link) = (sandbox.project.join("tools/run it"), sandbox.project.join("tools/latest"));
    let bytes: Vec<u8> = (0..=255).collect();
    sandbox.put(&tool, &bytes);
    fs::set_permissions(&tool, Permissions::from_mode(0o751)).unwrap();
    symlink("../nowhere", &link).unwrap();
    sandbox.prompt("Tidy up");
    let answer =
        sandbox.during("./tidy", || fs::remove_dir_all(sandbox.project.join("tools")).unwrap());
    assert_has(&answer.text, "`wont rescue tools/latest 'tools/run it'`");

    sandbox.wont(&["rescue", "tools"]);
    assert_eq!(fs::read(&tool).unwrap(), bytes);
    assert_eq!(tool.metadata().unwrap().permissions().mode() & 0o777, 0o751);
    assert_eq!(fs::read_link(link).unwrap().to_str(), Some("../nowhere"));
    for entry in walkdir::WalkDir::new(sandbox.data().join("copies")) {
        assert_eq!(entry.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_rescue_can_be_repeated_and_undone_and_later_edits_do_not_hide_the_loss() {
    let sandbox = at_work(Sandbox::new());
    sandbox.during("./scaffold", || sandbox.put("plan.md", "# New project\n"));
    sandbox.during_tool(
        "Write",
        json!({ "file_path": sandbox.project.join("plan.md"), "content": "From memory\n" }),
        || {
            sandbox.put("plan.md", "From memory\n");
        },
    );
    let diff = sandbox.wont(&["rescue", "--diff", "plan.md"]);
    assert_has(&diff, "\n-From memory\n+# Plan\n");
    let undo = Some("--undo");
    for (option, expected) in [(None, PLAN), (None, PLAN), (undo, "From memory\n"), (undo, PLAN)] {
        sandbox.wont(&[&["rescue", "plan.md"], option.as_slice()].concat());
        assert_eq!(sandbox.text_of("plan.md"), expected);
        let rescued = &sandbox.json(&["report"])["totals"]["files_rescued"];
        assert_eq!(*rescued, usize::from(expected == PLAN));
    }
    sandbox.delete("plan.md");
    sandbox.wont(&["rescue", "plan.md"]);
    assert_has(&sandbox.wont(&["rescue", "plan.md"]), "is already the same as its copy");
}

#[test]
fn an_earlier_time_gives_an_earlier_version_for_a_week() {
    let at =
        |sandbox: Sandbox, time: &str| sandbox.with("WONT_NOW", &format!("2026-03-{time}:00Z"));
    let mut sandbox = at_work(at(Sandbox::new().with("TZ", "UTC"), "02T09:00"));
    for hour in ["10", "11"] {
        sandbox = at(sandbox, &format!("02T{hour}:00"));
        sandbox.put("plan.md", format!("{PLAN}{hour}\n"));
        sandbox.prompt("Go on");
    }
    sandbox = at(sandbox, "02T12:00");
    assert_eq!(
        sandbox.json(&["rescue", "--list", "plan.md"])["versions"].as_array().unwrap().len(),
        3
    );
    for (time, ending) in [("10:30", "10\n"), ("150m", ""), ("2026-03-02 11:00:00", "11\n")] {
        sandbox.wont(&["rescue", "plan.md", "--at", time]);
        assert_eq!(sandbox.text_of("plan.md"), format!("{PLAN}{ending}"));
    }
    assert_has(
        &sandbox.error(&["rescue", "plan.md", "--at", "2026-03-01"]),
        "earliest copy of plan.md is of 2026-03-02 09:00:00",
    );
    assert_has(
        &sandbox.error(&["rescue", "plan.md", "--at", "teatime"]),
        "`teatime` is not a time",
    );
    assert_has(&sandbox.error(&["rescue", "other.md"]), "there is no copy of other.md");

    sandbox = at(sandbox, "10T12:00");
    sandbox.start("second");
    assert_eq!(
        sandbox.json(&["rescue", "--list", "plan.md"])["versions"].as_array().unwrap().len(),
        1
    );
    assert_eq!(fs::read_dir(only_store(&sandbox).join("objects")).unwrap().count(), 3);
}

fn only_store(sandbox: &Sandbox) -> std::path::PathBuf {
    fs::read_dir(sandbox.data().join("copies")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn nothing_is_written_through_a_link_or_over_what_cannot_be_kept() {
    let sandbox = at_work(Sandbox::new());
    let elsewhere = sandbox.home.join("elsewhere");
    sandbox.put(elsewhere.join("plan.md"), "Another's\n");
    sandbox.during("./relink", || {
        fs::remove_dir_all(sandbox.project.join("data")).unwrap();
        symlink(&elsewhere, sandbox.project.join("data")).unwrap();
        sandbox.delete("plan.md");
        symlink(elsewhere.join("plan.md"), sandbox.project.join("plan.md")).unwrap();
        sandbox.put("src/cart.js", vec![b'x'; 33 << 20]);
    });
    let output = sandbox.run(&["rescue", ".", "src/cart.js"], b"");
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(!output.status.success());
    assert_has(&said, "data is now a link or a file");
    assert_has(
        &said,
        "Cannot put back src/cart.js: Wont cannot back up the file that is there now",
    );
    assert_eq!(sandbox.text_of("plan.md"), PLAN);
    assert_eq!(sandbox.text_of("../elsewhere/plan.md"), "Another's\n");
    assert!(!elsewhere.join("results.csv").exists());
}

#[test]
fn work_comes_back_after_its_worktree_is_gone() {
    let mut sandbox = at_work(Sandbox::new());
    let root = sandbox.project.clone();
    fs::remove_dir_all(&root).unwrap();
    sandbox.project = sandbox.home.clone();
    assert_has(&sandbox.wont(&["rescue", "--list", "shop"]), "shop/plan.md  gone");
    sandbox.wont(&["rescue", "shop/plan.md"]);
    sandbox.project = root;
    assert_eq!(sandbox.listed("lost"), ["data/results.csv", "src/cart.js"]);
    sandbox.wont(&["rescue", "."]);
    assert_eq!([sandbox.text_of("plan.md"), sandbox.text_of("data/results.csv")], [PLAN, RESULTS]);
}

#[test]
fn the_agent_reaches_another_projects_copies_only_with_a_yes() {
    let sandbox = at_work(Sandbox::new());
    sandbox.git("init ../bank");
    sandbox.git("init vendored");
    symlink(sandbox.home.join("bank"), sandbox.project.join("shortcut")).unwrap();
    sandbox.assert_verdicts(
        "pass",
        &["wont rescue", "wont rescue --at 10m plan.md", "cd src && wont rescue --diff ."],
    );
    sandbox.assert_verdicts(
        "ask",
        &[
            "wont rescue --diff ../bank/ledger.md",
            "cd ../bank && wont rescue",
            "cd vendored && wont rescue",
            "wont rescue shortcut/ledger.md",
            "wont rescue --list $(./where)",
        ],
    );
    let mut sandbox = sandbox;
    sandbox.git("init ../code/bank");
    sandbox.project = sandbox.home.join("code");
    sandbox.assert_verdicts("ask", &["wont rescue --diff bank/ledger.md"]);
}

#[test]
fn work_that_went_on_after_a_loss_comes_before_that_loss() {
    let sandbox = at_work(Sandbox::new());
    sandbox.during("./scaffold", || sandbox.put("plan.md", "# New project\n"));
    let newer = format!("# New project\n{REFUND}{CART}");
    sandbox.put("plan.md", &newer);
    sandbox.prompt("Tidy up");
    sandbox.during("git clean -fd", || sandbox.delete("plan.md"));
    sandbox.wont(&["rescue", "plan.md"]);
    assert_eq!(sandbox.text_of("plan.md"), newer);
}
