use super::*;
use crate::spec::Action;

const CLEAN: &str = "---\nkind: correction\nwhen:\n  - run npm\n  - run yarn\naction: deny\nowner: web\n---\nUse pnpm here.\nA second lock file broke the deploy.\n\nMore.\n";

fn error(text: &str) -> String {
    Note::parse(text).unwrap_err().to_string()
}

#[test]
fn plain_prose_is_a_fact() {
    let note = Note::parse("Totals are cents.").unwrap();
    assert_eq!(
        (note.kind, note.status, note.summary.as_str()),
        (Kind::Fact, Status::Active, "Totals are cents.")
    );
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let clean = Note::parse(CLEAN).unwrap();
    assert_eq!(clean.summary, "Use pnpm here. A second lock file broke the deploy.");
    for messy in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace("when", "When").replace("deny", "DENY").replace("correction", "Correction"),
        format!("\n\n{}", CLEAN.replace("---\n", "--- \n").trim_end()),
        CLEAN.replace("  - ", "\t- "),
        CLEAN.replace("---", "—"),
        CLEAN.replace("owner", "\u{2028}\nowner"),
        CLEAN.replace("web\n---", "web\n..."),
        CLEAN.replace("run npm", "“run npm”").replace("deny", "‘deny’"),
        CLEAN.lines().map(|line| format!("    {line}\n")).collect(),
        CLEAN.replace("action: ", "action:\u{a0}"),
    ] {
        let note = Note::parse(&messy).unwrap();
        assert_eq!(
            (note.kind, &note.spec, &note.summary),
            (clean.kind, &clean.spec, &clean.summary),
            "{messy:?}"
        );
    }
}

#[test]
fn a_title_and_an_introduced_list_join_the_summary() {
    assert_eq!(
        Note::parse("# Deploys\n\nIn order:\n\n- build\n- ship\n\nLater.").unwrap().summary,
        "Deploys: In order: - build - ship"
    );
}

#[test]
fn a_fault_is_named_with_its_line() {
    assert!(
        error("---\nkind: rule\naction: block\n---\nx")
            .starts_with("line 3: `action` cannot be `block`")
    );
    assert!(
        error("---\nwhen: run x\nmatch: '('\n---\nx")
            .starts_with("line 3: `match` is not a valid regex")
    );
    assert!(error("---\nwhen: run x\nmatch: \"\\bx\"\n---\nx").contains("single quotes"));
    assert!(
        error("---\nwhen: run x\nacton: deny\n---\nx")
            .starts_with("line 3: `acton` is not a known key")
    );
    assert!(error("---\nwhen: run x\nWhen: run y\n---\nx").contains("twice"));
    assert!(error("---\nkind: rule\nwhen: [run x\n---\nx").contains("not valid YAML"));
    assert!(error("---\nwhen: run x\nText").contains("never closed"));
    assert!(error("---\naction: deny\n---\nx").contains("`when`"));
    assert!(error(&"x".repeat(SIZE_LIMIT + 1)).contains("1 MiB"));
}

#[test]
fn what_would_quietly_be_another_rule_is_refused() {
    let many = |item: fn(usize) -> String| (0..201).map(item).collect::<String>();
    for (text, cause) in [
        (CLEAN[4..].to_owned(), "line 1: keys count only in front matter"),
        (format!("# Packages\n\n{CLEAN}"), "line 4: keys count only in front matter"),
        (format!("```markdown\n{CLEAN}```"), "line 3: keys count only in front matter"),
        (CLEAN.replace("run npm", "run npm —force"), "line 3: `—force` begins with a long dash"),
        ("---\n{kind: task}\n---\nx".to_owned(), "line 2: write `kind: value` at the start"),
        (format!("---\n{}---\nx", many(|n| format!("k{n}: a\n"))), "at most 200 keys"),
        (format!("---\nwhen:\n{}---\nx", many(|n| format!("- run a{n}\n"))), "at most 200 items"),
    ] {
        assert!(error(&text).contains(cause), "{}", error(&text));
    }
}

#[test]
fn a_key_can_be_set_where_an_editor_left_an_empty_map() {
    let mut text = NoteText::new("---\n{}\n---\nx").unwrap();
    text.set("kind", Kind::Task);
    assert_eq!(Note::parse(&text.to_string()).unwrap().kind, Kind::Task);
}

#[test]
fn a_path_may_hold_a_long_dash() {
    Note::parse("---\nwhen: write 'plan —old/'\n---\nx").unwrap();
}

#[test]
fn an_accent_is_the_same_joined_or_apart() {
    assert_eq!(slug("Cafe\u{301} au lait"), "café-au-lait");
    Note::parse("---\nwhen: write café/\nbreaks: ['touch cafe\u{301}/a']\n---\nx").unwrap();
}

#[test]
fn setting_a_key_keeps_the_rest_of_the_file() {
    let mut text =
        NoteText::new("---\n# why\nWhen:\n  - run a\n  - run b\nowner: web\n---\nBody.\n").unwrap();
    text.set("when", "run c");
    text.set("action", Action::Ask);
    assert_eq!(text.to_string(), "---\n# why\nwhen: run c\nowner: web\naction: ask\n---\nBody.\n");
}

#[test]
fn any_value_survives_being_written() {
    for value in [
        "a: b # c",
        "\\bx\\b",
        "'\"",
        "true",
        "1.10",
        "one\n---\ntwo",
        "[x]",
        " padded ",
        "@x",
        "“quoted”",
        "no\u{a0}break",
        "\tline\n",
        &"long ".repeat(40),
    ] {
        let mut text = NoteText::from_body("x");
        text.set_list("breaks", &[value.to_owned()]);
        text.set_list("supersedes", &[value.to_owned(), "b".to_owned()]);
        let note = Note::parse(&text.to_string()).unwrap();
        assert_eq!((note.spec.breaks[0].as_str(), note.supersedes[0].as_str()), (value, value));
    }
}
