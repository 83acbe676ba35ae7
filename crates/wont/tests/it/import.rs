//! Importing from other tools, each in a clean and in a messy form.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};

/// `kind status scope: text` of each note after importing these files, which is the same however they were saved.
pub fn imported(files: &[(&str, &str)], args: &[&str]) -> (Sandbox, Vec<String>) {
    let messy = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let [(_, from_messy), (sandbox, notes)] = [true, false].map(|is_messy| {
        let sandbox = Sandbox::new();
        let fill = |text: &str| {
            let project = sandbox.project.to_str().unwrap();
            text.replace("{project}", project)
                .replace("{slug}", &project.replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
        };
        for (path, text) in files {
            sandbox.put(fill(path), if is_messy { messy(&fill(text)) } else { fill(text) });
        }
        sandbox.wont(&[&["import"], args].concat());
        let line = |note: &Value| {
            ["kind", "status", "scope", "text"].map(|key| note[key].as_str().unwrap()).join(" ")
        };
        let notes: Vec<String> =
            sandbox.json(&["list"]).as_array().unwrap().iter().map(line).collect();
        (sandbox, notes)
    });
    assert_eq!(from_messy, notes);
    (sandbox, notes)
}

#[track_caller]
pub fn assert_notes(notes: &[String], expected: &[&str]) {
    for start in expected {
        assert!(
            notes.iter().any(|note| note.starts_with(start)),
            "`{start}` is missing from {notes:#?}"
        );
    }
    assert_eq!(notes.len(), expected.len(), "{notes:#?}");
}

const PILOT: &[(&str, &str)] = &[
    (
        ".pilot/project-brief.md",
        "# Brief\n### What This Project Is\nA bakery's ordering site.\n## What's Out of Scope\n- Delivery\n- Gift cards\n## Success Criteria\n_Being generated..._\n",
    ),
    (
        ".pilot/decisions.md",
        "# Decisions\n## Active Decisions\n### [2026-09-01] Orders close at noon [seed]\n**What:** No same-day orders after 12:00 | **Why:** Dough needs the afternoon\n**Alternatives:** Rolling cut-off; none at all\n**revisit When**: A second oven arrives\n\n---\n## Superseded Decisions\n### 2026-08-01 Orders by phone\nIt did not scale.\n## Abandoned Approaches\n- Subscriptions, which nobody wanted\n",
    ),
    (
        ".pilot/architecture.md",
        "## Key Architectural Decisions\n### Orders close at noon\n**What:** Cut-off at twelve\n## Security Invariants\n- Allergies are never logged\n",
    ),
    (
        ".pilot/patterns.md",
        "## Established Conventions\n### Weights [confirmed | src/recipes | #2]\nAlways grams.\n_Why: scales differ._\n## Emerging Patterns (Under Observation)\n- **Dates:** `TBD` (1 occurrence)\n",
    ),
    (
        ".pilot/progress.md",
        "## Verified\n- Basket\n## Implemented (Unverified)\n- Coupons\n## In Progress\n- None\n",
    ),
    (
        ".pilot/modules/orders.md",
        "# Orders\n## Purpose\nTakes orders.\n## Key Files\n- `src/orders.ts` the entry\n",
    ),
    (
        ".pilot/internal/critical-paths.txt",
        "# path | invariant\nsrc\\allergens/ | Every product lists all its allergens\n/ | Be careful\nno bar here\n",
    ),
    (".pilot/internal/change-ledger.log", "2026-09-01T09:00:00Z | BASH | ls\n"),
];

#[test]
fn project_pilot_arrives_with_its_states_and_a_critical_path_fires() {
    let (sandbox, notes) = imported(PILOT, &[]);
    assert_notes(
        &notes,
        &[
            "profile active project A bakery's ordering site. What's Out of Scope: Delivery; Gift cards.",
            "decision active project Orders close at noon. No same-day orders after 12:00. Dough needs the afternoon.",
            "decision superseded project Orders by phone. It did not scale.",
            "decision abandoned project Subscriptions",
            "convention active project Allergies are never logged",
            "convention active project Weights: Always grams. Why: scales differ.",
            "convention draft project **Dates:**",
            "task done project Basket",
            "task active project Verify: Coupons",
            "page active project Orders: Purpose: Takes orders.",
            "rule active project Every product lists all its allergens.",
            "rule active project Be careful.",
        ],
    );
    for (id, part) in [
        ("orders-close-at-noon", "- Rolling cut-off"),
        ("orders-close-at-noon", "revisit: A second oven arrives"),
        ("orders", "cites: src/orders.ts"),
        ("weights", "cites: src/recipes/"),
    ] {
        assert_has(&sandbox.wont(&["show", id]), part);
    }
    let write = sandbox.write("web/src/allergens/nuts.ts", "");
    assert_eq!(
        (write.decision.as_str(), write.text.contains("lists all its allergens")),
        ("deny", true)
    );
    assert_eq!(sandbox.write("src/other.ts", "").decision, "");
}

#[test]
fn a_dry_run_and_a_second_run_add_nothing_and_sources_stay_as_they_are() {
    let sandbox = Sandbox::new();
    PILOT.iter().for_each(|(path, text)| sandbox.put(path, text));
    sandbox.commit("pilot");
    let plan = sandbox.wont(&["import", "--dry-run"]);
    for part in [
        "would add 12 notes",
        "[weights] (shop, convention)",
        "keeps only its text: its trigger matches everything",
        "Skipped in internal/change-ledger.log: statistics",
    ] {
        assert_has(&plan, part);
    }
    assert_eq!(sandbox.json(&["list"]), json!([]));
    sandbox.wont(&["import"]);
    sandbox.wont(&["undo"]);
    assert_has(&sandbox.wont(&["import", ".pilot"]), "added 12 notes");
    sandbox.wont(&["forget", "weights"]);
    assert_has(&sandbox.wont(&["import"]), "added 0 notes; 12 already here");
    assert_eq!(sandbox.git("status --porcelain"), "");
    assert_has(&sandbox.error(&["import", ".git"]), "holds nothing that Wont can import");
}

#[test]
fn fs_cortex_arrives_and_its_instincts_reflexes_and_laws_work() {
    let leak = format!("Deploy with ghp_{}.", "a1B2c3".repeat(6));
    let (mut sandbox, notes) = imported(
        &[
            ("../.claude/cortex/laws/grams.txt", "Weigh in grams.\n"),
            ("../.claude/cortex/laws/archive/cups.txt", "Measure in cups.\n"),
            ("../.claude/cortex/laws/leak.txt", &leak),
            ("../.claude/cortex/memory.json", r#"{"identity": {"name": "", "language": "pt"}}"#),
            (
                "../.claude/cortex/reflexes.json",
                r#"{"reflexes": [{"id": "menu", "matcher": "Edit|Write", "condition": "menu\\.csv", "action": "Reprint the menu.", "enabled": true}, {"id": "off", "matcher": "Bash", "condition": "ls", "action": "Look twice."}]}"#,
            ),
            (
                "../.claude/cortex/instincts/global/broad.yaml",
                "---\nid: broad\ntrigger: 'Bash|deploy'\naction: |-\n  Think\n  first.\n---\n",
            ),
            (
                "../.claude/cortex/instincts/global/gotcha.yml",
                "---\nid: gotcha\ntype: gotcha\ntrigger: when the oven timer resets itself\n---\n## Problem\nIt resets.\n## Fix\nStore the end time.\n",
            ),
            ("../.claude/cortex/instincts/global/broad.yaml.bak", "id: old"),
            (
                "../.claude/cortex/projects/registry.json",
                r#"{"aa11": {"name": "shop", "root": "{project}"}, "bb22": {"name": "gone", "root": "/nowhere/gone"}}"#,
            ),
            (
                "../.claude/cortex/projects/aa11/instincts/seed.yaml",
                "---\nid: seed\ntrigger: \"\\bbake\\.sh\"\naction: \"Warm the oven: it takes ten minutes.\"\nconfidence: 0.6\nevidence:\n  - \"2026-09-01: cold\"\n---\n",
            ),
            (
                "../.claude/cortex/projects/aa11/instincts/weak.yaml",
                "id: weak\ntrigger: rye\naction: Rye is slow.\nconfidence: 0.2\n",
            ),
            (
                "../.claude/cortex/projects/bb22/instincts/x.yaml",
                "id: x\ntrigger: x\naction: Elsewhere.\n",
            ),
            ("../.claude/cortex/proposals.json", "[{\"id\": \"cut"),
            (
                "../.claude/cortex/daily-summaries/2026-09-02.md",
                "# EOD\n## Project: Shop\n### For tomorrow\n- Price the buns\n",
            ),
        ],
        &[],
    );
    assert_notes(
        &notes,
        &[
            "lesson active global Weigh in grams.",
            "lesson archived global Measure in cups.",
            "lesson active global Deploy with [redacted]",
            "profile active global The user's language is pt.",
            "lesson active global Reprint the menu.",
            "lesson archived global Look twice.",
            "lesson active global Think first.",
            "lesson active global Store the end time.",
            "lesson active project Warm the oven: it takes ten minutes.",
            "lesson draft project Rye is slow.",
            "diary active global EOD",
            "task active project Price the buns",
        ],
    );
    assert_has(&sandbox.start("first").text, "Weigh in grams.");
    assert_eq!(sandbox.propose("ls").text, "");
    assert_has(&sandbox.propose("./BAKE.sh --now").text, "Warm the oven");
    assert_has(&sandbox.write("data/menu.csv", "bun").text, "Reprint the menu.");
    let summary = sandbox.wont(&["import"]);
    assert_has(&summary, "projects/bb22/instincts: its project's folder is gone");
    assert_has(&summary, "proposals.json: not valid JSON");
}

#[test]
fn undercurrent_arrives_with_only_what_is_still_open() {
    let (sandbox, notes) = imported(
        &[
            (
                ".claude/cortex/decisions.local.md",
                "## 2026-09-01 – Prices in cents\ncategory=data reversibility=hard\nFloats drifted.\n---\n",
            ),
            (
                ".claude/cortex/proposals.local.md",
                "---\nid=1-a\nstatus=pending\n---\n## Proposal: Ovens\n**Summary**: Timers drift.\n**Body**: Use the\nwall clock.\n**Risk**: None\n---\nid=2-b\nstatus=rejected\n---\n## Proposal: No\n**Body**: Never mind.\n",
            ),
            (
                "tasks/lessons.md",
                "# Lessons\n## DB: Sold-out loaves\n**Pattern:** Two baskets take the last loaf.\n- **Fix**: Lock the row\n",
            ),
            ("tasks/todo.md", "- [x] Buns\n- [ ] Bagels\n"),
            (
                "memory/2026-09-01.md",
                "# Journal\n## 10:00 - start\n- [carry-over] Rename the tray column\n- [carry-over] Label printer\n- [correction] Rye is not gluten-free.\n",
            ),
            (
                "memory/2026-09-02.md",
                "# Journal\n## 17:00 - [session-end]\n- ~~[carry-over] Rename the tray column~~\n- [carry-over] Label printer\n- [carry-over] none\n",
            ),
            (".claude/cortex-context-dirs.local", "{project}/../context\n"),
            ("../context/flour.md", "keywords: flour, mill\nThe mill delivers on Mondays.\n"),
            (
                "../.cortex/synthesis/collaboration.md",
                "## Reviews\n### Small diffs [unconfirmed]\nThey are read on a phone.\n- **Reinforced**: 1\n## Anti-Patterns\n### Long preambles\nThey get skipped.\n",
            ),
        ],
        &[],
    );
    assert_notes(
        &notes,
        &[
            "decision active project Prices in cents. Floats drifted.",
            "lesson draft project Use the wall clock. Timers drift.",
            "lesson active project Sold-out loaves. Lock the row. Otherwise: Two baskets take the last loaf.",
            "task active project Bagels",
            "task active project Label printer",
            "correction active project Rye is not gluten-free.",
            "diary active project Journal: 10:00",
            "diary active project Journal: 17:00",
            "page active project The mill delivers on Mondays.",
            "preference draft global Small diffs. They are read on a phone.",
            "preference active global Avoid: Long preambles.",
        ],
    );
    assert_has(&sandbox.prompt("Order Flour").text, "Mondays");
}

#[test]
fn undercurrents_older_layout_gives_its_last_carry_over() {
    let state = |day: u8, task: &str| {
        format!(
            "session_start=2026-09-0{day}T08:00:00Z\n\n[carry_over]\n[carry-over] {task}\\n\",\"type\":\"text\"\n\n[activity_log]\n- not a task\n"
        )
    };
    let (_, notes) = imported(
        &[
            (".claude/cortex-state-b.local.md", &state(1, "Old")),
            (".claude/cortex-state-a.local.md", &state(2, "Price the buns")),
        ],
        &[],
    );
    assert_eq!(notes, ["task active project Price the buns"]);
}

#[test]
fn a_cognito_vault_is_found_by_its_project_path() {
    let vault = |name: &str| format!("../.claude/knowledge/cognito/shop-1a2b/{name}");
    let files = [
        (vault("settings.json"), r#"{"projectPath": "{project}"}"#),
        (
            vault("_identity.md"),
            "# Identity\nProject: Bakery | Phase: pilot\nOwner: TO_BE_FILLED\n",
        ),
        (vault("_facts.md"), "# Facts\n- **Opening**: six o'clock\n<add facts here>\n"),
        (
            vault("_wisdom.md"),
            "# Wisdom\nUpdated: 2026-09-01\n## Working patterns\n- Ask before renaming\n## Self-corrections\n* Yeast is not optional\n",
        ),
        (
            vault("wings/till/decisions.md"),
            "# Decisions\n- **Receipts**: email | over paper | reason: rolls run out | 2026-09-01 | by: the owner\n",
        ),
        (vault("wings/till/tasks.md"), "# Tasks\n- [ ] Refunds\n- [x] Tips\n"),
        (vault("entities/tool-oven.md"), "# Oven\nRuns ten degrees hot.\n"),
        (
            vault("_archive/dailies/diary-2026-01-01.md"),
            "# Diary\n## 09:00 — Quiet\nNothing sold.\n",
        ),
    ];
    let (sandbox, notes) =
        imported(&files.each_ref().map(|(path, text)| (path.as_str(), *text)), &[]);
    assert_notes(
        &notes,
        &[
            "profile active project Project: Bakery. Phase: pilot.",
            "fact active project **Opening**: six o'clock",
            "preference active project Ask before renaming",
            "correction active project Yeast is not optional",
            "decision active project Receipts: email. Chosen over paper. Reason: rolls run out.",
            "task active project Refunds",
            "task done project Tips",
            "page active project Oven: Runs ten degrees hot.",
            "diary archived project Diary",
        ],
    );
    assert_has(&sandbox.wont(&["show", "receipts-email"]), "rejected: paper");
}

#[test]
fn a_stoner_folder_is_global() {
    let (_, notes) = imported(
        &[
            ("../os/memories/baseline_insights.md", "Baked for ten years before coding.\n"),
            (
                "../os/learnings/corrections.md",
                "## 2026-09-01: One oven\n**Context**: An estimate assumed two\n**Correction**: The second was sold\n**Rule:** Plan for one oven.\n",
            ),
            ("../os/learnings/patterns.md", "## 2026-09-02: Mornings\nHard work goes first.\n"),
            ("../os/preferences/current.md", "# Now\n- Metric units\n"),
            ("../os/temp/draft.md", "Unreviewed.\n"),
        ],
        &["../os"],
    );
    assert_notes(
        &notes,
        &[
            "profile active global Baked for ten years",
            "correction active global Plan for one oven. The second was sold.",
            "lesson active global Mornings. Hard work goes first.",
            "preference active global Metric units",
        ],
    );
}

#[test]
fn auto_memory_keeps_its_types() {
    let (_, notes) = imported(
        &[
            (
                "../.claude/projects/{slug}/memory/MEMORY.md",
                "- [Mocks](no_mocks.md) — no mocks\n- The till runs Debian\n",
            ),
            (
                "../.claude/projects/{slug}/memory/no_mocks.md",
                "---\nname: no mocks\ndescription: tests: real ones\nmetadata:\n  type: feedback\n---\nTest against the real till.\n\n**Why:** a mock hid a bug.\n",
            ),
        ],
        &[],
    );
    assert_notes(
        &notes,
        &[
            "correction active project Test against the real till.",
            "fact active project The till runs Debian",
        ],
    );
}

#[cfg(unix)]
#[test]
fn a_link_in_a_repository_imports_nothing_from_outside_it() {
    let sandbox = Sandbox::new();
    sandbox.put("../private.md", "My private thoughts.");
    std::fs::create_dir(sandbox.project.join(".pilot")).unwrap();
    std::os::unix::fs::symlink("../../private.md", sandbox.project.join(".pilot/project-brief.md"))
        .unwrap();
    assert_has(&sandbox.wont(&["import"]), "project-brief.md: a link that leads elsewhere");
}
