use super::*;
use crate::notes::conflict;

const NOTE: &str = "global/tabs.md";

fn snapshot(files: &[(&str, &str)]) -> NoteFiles {
    NoteFiles(files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect())
}

/// The texts that are left of one file; an empty side stands for no file.
fn merged(path: &str, sides: [&str; 3]) -> Vec<String> {
    let side = |text: &str| snapshot(&[(path, text)][..usize::from(!text.is_empty())]);
    let [base, ours, theirs] = sides.map(side);
    merge(&base, &ours, &theirs).snapshot.0.into_values().rev().collect()
}

#[test]
fn edits_to_different_keys_and_lines_make_one_note() {
    let base = "---\nkind: task\npriority: low\n---\nOne.\n\nTwo.\n";
    let ours = "---\nkind: task\nstatus: done\n---\nFirst.\n\nTwo.\n";
    let theirs = "---\r\n# Why\r\nkind: fact\r\npriority: low\r\n---\r\nOne.\r\n\r\nSecond.\r\n";
    let both = "---\n# Why\nkind: fact\nstatus: done\n---\nFirst.\n\nSecond.\n";
    assert_eq!(merged(NOTE, [base, ours, theirs]), [both]);
    assert_eq!(merged(NOTE, [base, theirs, ours]), [both]);
}

#[test]
fn what_cannot_be_one_valid_note_is_kept_twice() {
    let rule = |keys: &str| format!("---\n{keys}\n---\nUse pnpm.\n");
    for sides in [
        ["One.\n", "Two.\n", "Three.\n"].map(str::to_owned),
        ["", "Two.\n", "Three.\n"].map(str::to_owned),
        ["kind: fact", "kind: task", "kind: lesson"].map(rule),
        ["# a\nkind: fact", "# b\nkind: fact", "# c\nkind: fact"].map(rule),
        ["when: run npm", "when: run yarn", "when: run npm\nbreaks: npm ci"].map(rule),
    ] {
        assert_eq!(merged(NOTE, sides.each_ref().map(String::as_str)), sides[1..]);
    }
}

#[test]
fn a_deletion_spreads_unless_the_other_side_edited() {
    assert!(merged(NOTE, ["One.", "One.", ""]).is_empty());
    assert!(merged(NOTE, ["One.", "", "One."]).is_empty());
    assert_eq!(merged(NOTE, ["One.", "Two.", ""]), ["Two."]);
    assert_eq!(merged(NOTE, ["One.", "", "Two."]), ["Two."]);
}

#[test]
fn side_files_merge_as_sets_of_lines() {
    let sides = ["a\nb\n", "b\nc\n", "a\nb\nd\n"];
    assert_eq!(merged("global/.mutes", sides), ["b\nd\nc\n"]);
    assert_eq!(merged("global/.purged", sides), ["a\nb\nd\nc\n"]);
}

#[test]
fn names_that_differ_only_in_case_do_not_overwrite_each_other() {
    let (ours, theirs) = (snapshot(&[(NOTE, "One.")]), snapshot(&[("global/Tabs.md", "Two.")]));
    let merged = merge(&NoteFiles::default(), &ours, &theirs).snapshot;
    assert_eq!(merged.get(NOTE), Some("One."));
    assert_eq!(merged.get(&conflict::copy_of("global/Tabs.md", "Two.")), Some("Two."));
    assert_eq!(merged.notes(), 2);
}

#[test]
fn projects_pair_by_their_marks_and_a_path_counts_only_without_history() {
    let ours = snapshot(&[
        ("projects/shop-1/.identity", "commit a\npath /shop\norigin 1 remote x/shop\n"),
        ("projects/plain-1/.identity", "path /plain\n"),
    ]);
    let theirs = snapshot(&[
        ("projects/store-2/.identity", "commit a\nremote x/shop\npath /store\n"),
        ("projects/bakery-2/.identity", "commit a\nremote x/bakery\npath /shop\n"),
        ("projects/shop-2/.identity", "commit b\npath /shop\n"),
        ("projects/plain-2/.identity", "folder 7\npath /plain\n"),
    ]);
    let pairing = Pairing::of(&ours, &theirs);
    let ids = ["store-2", "bakery-2", "shop-2", "plain-2"].map(|id| pairing.id(id));
    assert_eq!(ids, ["shop-1", "bakery-2", "shop-2", "plain-1"]);
}

#[test]
fn only_notes_and_side_files_are_exchanged() {
    for path in [NOTE, "global/.mutes", "projects/a-1/.identity", "projects/a-1/db/Größe.MD"] {
        assert!(Location::of(path).is_some(), "{path}");
    }
    for path in [
        "tabs.md",
        "/global/a.md",
        "global/../../a.md",
        "global//a.md",
        "global/a\\..\\b.md",
        "global/a.md/b.md",
        "global/run.sh",
        "global/.git/config",
        "projects/../.identity",
        "projects/a-1/.shared/a.md",
    ] {
        assert!(Location::of(path).is_none(), "{path}");
    }
}
