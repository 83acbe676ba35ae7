//! `sync`, between homes that share a local bare repository.

use std::collections::BTreeSet;
use std::fs;

use crate::machines::token;
use crate::sandbox::{Sandbox, assert_has};

const SENSITIVE: &str = "The merger with Initech closes in June.";

/// Two machines that both know the project, under different ids, and have each synced once.
fn machines() -> [Sandbox; 2] {
    let first = Sandbox::new();
    first.git("init --bare ../remote.git");
    let (remote, second) = (first.home.join("remote.git"), first.another_machine());
    for machine in [&first, &second] {
        machine.wont(&["sync", remote.to_str().unwrap()]);
    }
    [first, second]
}

fn sync(machines: &[&Sandbox]) {
    machines.iter().for_each(|machine| drop(machine.wont(&["sync"])));
}

fn remote_history(first: &Sandbox) -> String {
    first.git("--git-dir ../remote.git log --all --patch").to_lowercase()
}

#[test]
fn seeded_random_edits_converge_with_nothing_lost() {
    for mut seed in [7u64, 2026] {
        let mut random = |bound: usize| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 33) as usize % bound
        };
        let machines = machines();
        let folders = machines.each_ref().map(|machine| {
            machine.note("anchor", "kind: fact", "The same on both.");
            machine.note_files()["project:anchor"].with_file_name("")
        });
        // Each edit writes a new word. It must last, unless a machine that saw it took it out.
        let mut alive = BTreeSet::new();
        let words = |text: &str| -> BTreeSet<String> {
            text.split_whitespace()
                .filter(|word| word.starts_with("word"))
                .map(str::to_owned)
                .collect()
        };
        for step in 0..70 {
            let (side, action) = (random(2), random(10));
            let file = folders[side].join(format!("note-{}.md", random(3)));
            let old = fs::read_to_string(&file).unwrap_or_default();
            let blank = "---\nkind: fact\nfirst: none\nsecond: none\n---\nTop.\n\nBottom.\n";
            let mut lines: Vec<_> =
                if old.is_empty() { blank } else { &old }.lines().map(str::to_owned).collect();
            match action {
                0..3 => {
                    sync(&[&machines[side]]);
                    continue;
                }
                3 => drop(fs::remove_file(&file)),
                _ => {
                    let (line, start) =
                        [(2, "first:"), (3, "second:"), (5, "Top"), (7, "Bottom")][random(4)];
                    lines[line] = format!("{start} word{step}");
                    fs::write(&file, lines.join("\n") + "\n").unwrap();
                    alive.insert(format!("word{step}"));
                }
            }
            let new = words(&fs::read_to_string(&file).unwrap_or_default());
            words(&old).difference(&new).for_each(|word| _ = alive.remove(word));
        }
        let [first, second] = &machines;
        sync(&[first, second, first]);
        assert_eq!(first.note_texts(), second.note_texts());
        let all = first.note_texts().into_values().collect::<String>();
        assert!(!alive.is_empty() && alive.is_subset(&words(&all)), "{alive:?}\n{all}");
        assert!(!all.contains("<<<<"));
        for machine in &machines {
            assert!(machine.run(&["list"], b"").stderr.is_empty());
            assert!(!machine.wont(&["sync"]).contains("received"));
        }
    }
}

#[test]
fn keys_merge_and_a_true_conflict_waits_for_review() {
    let [first, second] = &machines();
    first.note("pnpm", "when: run npm", "Use pnpm.");
    first.note("port", "kind: fact", "The port is 80.");
    sync(&[first, second]);
    first.wont(&["edit", "pnpm", "--set", "action=deny"]);
    first.wont(&["edit", "port", "--text", "The port is 81."]);
    second.wont(&["edit", "pnpm", "--text", "Use pnpm, always."]);
    second.wont(&["edit", "port", "--text", "The port is 82."]);
    sync(&[first, second, first]);
    for machine in [first, second] {
        let answer = machine.propose("npm ci");
        assert!(answer.decision == "deny" && answer.text.contains("always"), "{answer:?}");
        assert_eq!(machine.conflicts().len(), 1);
        let briefing = machine.wont(&["brief"]) + &machine.prompt("Which port is the port?").text;
        assert!(briefing.contains("is 82") && !briefing.contains("is 81"), "{briefing}");
    }
    first.wont(&["review", "--reject", &first.conflicts()[0]]);
    sync(&[first, second]);
    assert_eq!(second.note_texts().len(), 2);
    assert_has(&second.note_texts()["project:port"], "82");
}

#[test]
fn undo_takes_back_your_own_change_and_never_another_machines() {
    let [first, second] = &machines();
    first.note("port", "kind: fact", "The port is 80.");
    first.note("mine", "kind: fact", "Saved here.");
    sync(&[first, second]);
    second.note("theirs", "kind: fact", "Saved there.");
    second.wont(&["edit", "port", "--text", "The port is 81."]);
    sync(&[second, first]);
    first.wont(&["undo"]);
    assert_has(&first.error(&["undo"]), "was edited after");
    assert!(first.note_texts().keys().eq(["project:port", "project:theirs"]));
}

#[test]
fn an_absent_or_emptied_remote_and_a_lost_folder_cost_no_note() {
    let [first, second] = &machines();
    first.note("early", "kind: fact", "Before the flight.");
    sync(&[first]);
    let (remote, away) = (first.home.join("remote.git"), first.home.join("away"));
    fs::rename(&remote, &away).unwrap();
    first.note("late", "kind: fact", "Written in the air.");
    assert_has(&first.error(&["sync"]), "the next sync catches up");
    fs::rename(&away, &remote).unwrap();
    sync(&[first, second]);
    assert_eq!(second.note_texts().len(), 2);
    first.git("--git-dir ../remote.git update-ref refs/heads/wont-notes wont-notes~");
    sync(&[first]);
    first.git("--git-dir ../remote.git update-ref -d refs/heads/wont-notes");
    sync(&[second]);
    fs::remove_dir_all(first.data().join("memory")).unwrap();
    sync(&[first, second]);
    assert_eq!([first, second].map(|machine| machine.note_texts().len()), [2, 2]);
}

#[test]
fn a_purge_reaches_the_remote_and_the_other_machine_and_frees_the_name() {
    let [first, second] = &machines();
    first.note("merger", "kind: fact", SENSITIVE);
    sync(&[first, second]);
    second.wont(&["edit", "merger", "--text", "Initech has asked for another month."]);
    sync(&[second]);
    first.wont(&["forget", "--purge", "merger"]);
    assert!(first.traces_of("initech").is_empty());
    sync(&[first, second, first]);
    assert!(!remote_history(first).contains("initech"));
    assert!(first.traces_of("initech").is_empty() && second.traces_of("initech").is_empty());
    second.note("merger", "kind: fact", "Squash when you merge.");
    sync(&[second, first]);
    assert_has(&first.note_texts()["project:merger"], "Squash");
}

#[test]
fn a_remote_that_refuses_forced_pushes_still_syncs_and_says_what_it_keeps() {
    let [first, second] = &machines();
    first.git("--git-dir ../remote.git config receive.denyNonFastForwards true");
    first.note("merger", "kind: fact", SENSITIVE);
    sync(&[first, second]);
    first.wont(&["forget", "--purge", "--project"]);
    assert_has(&first.wont(&["sync"]), "its history still holds what you purged");
    sync(&[second]);
    assert!(second.traces_of("initech").is_empty());
}

#[test]
fn machines_that_push_at_once_both_get_through() {
    let machines = machines();
    machines[0].note("left", "kind: fact", "From the laptop.");
    machines[1].note("right", "kind: fact", "Seen at the desk.");
    std::thread::scope(|scope| {
        machines.iter().for_each(|machine| _ = scope.spawn(move || sync(&[machine])));
    });
    sync(&machines.each_ref());
    assert_eq!(machines.map(|machine| machine.note_texts().len()), [2, 2]);
}

#[test]
fn no_secret_and_no_history_is_pushed() {
    let [first, _] = &machines();
    first.prompt(SENSITIVE);
    first.put(first.data().join("memory/global/key.md"), format!("Deploy with {}.", token()));
    assert_has(&first.wont(&["sync"]), "A secret in global/key.md was not sent");
    let pushed = remote_history(first);
    assert_has(&pushed, "deploy with");
    assert!(!pushed.contains(&token().to_lowercase()) && !pushed.contains("initech"));
    assert_has(&first.error(&["sync", "status"]), "neither a git URL");
    first.git("remote add origin ../team.git");
    assert_has(&first.error(&["sync", "../team.git"]), "this project's own repository");
}

#[test]
fn the_background_job_syncs_once_that_is_asked_for() {
    let [first, _] = &machines();
    first.note("port", "kind: fact", "The port is 80.");
    first.wont(&["ingest", "--background"]);
    assert!(!remote_history(first).contains("port is 80"));
    first.wont(&["sync", "--auto"]);
    first.wont(&["edit", "port", "--text", "The port is 81."]);
    first.wont(&["ingest", "--background"]);
    assert_has(&remote_history(first), "port is 81");
}

#[test]
fn two_changes_to_one_rule_are_a_conflict_and_never_a_third_rule() {
    let [first, second] = machines();
    first.note("any", "when: write *\nmatch: as any", "Give it a type.");
    sync(&[&first, &second]);
    first.wont(&["edit", "any", "--set", "action=deny"]);
    second.wont(&["edit", "any", "--set", "match="]);
    sync(&[&first, &second, &first]);
    for machine in [&first, &second] {
        assert_eq!(machine.write("a.ts", "const a = 1;").decision, "");
        assert_eq!(machine.conflicts().len(), 1);
    }
}

#[test]
fn a_file_that_was_emptied_does_not_replace_the_good_copy() {
    let [first, second] = machines();
    first.note("cents", "kind: fact", "Totals are cents.");
    sync(&[&first, &second]);
    fs::write(&first.note_files()["project:cents"], "").unwrap();
    sync(&[&first, &second]);
    for machine in [&first, &second] {
        assert_has(&machine.note_texts()["project:cents"], "Totals are cents.");
    }
}

#[test]
fn a_purge_spares_a_note_of_the_same_text_that_was_never_synced() {
    for id in ["merger", "deal"] {
        let [first, second] = machines();
        first.note("merger", "kind: fact", SENSITIVE);
        second.note(id, "kind: fact", SENSITIVE);
        sync(&[&first]);
        first.wont(&["forget", "--purge", "merger"]);
        sync(&[&first, &second, &first, &second]);
        assert_has(&second.note_texts()[&format!("project:{id}")], SENSITIVE);
    }
}
