//! Importing files in which a model has strayed from its template.

use crate::import::{assert_notes, imported};
use crate::sandbox::assert_has;

#[test]
fn a_files_introduction_is_no_entry() {
    let (_, notes) = imported(
        &[
            (".pilot/decisions.md", "# Decisions\n> Logged here.\n## Active Decisions\n"),
            (".pilot/patterns.md", "# Patterns\nSee below.\n## Alignment Candidates\n_(none)_\n"),
            (
                ".claude/cortex/decisions.local.md",
                "# Log\nNewest last.\n## 2026-09-01 - Cents\nOnly.\n",
            ),
            ("tasks/lessons.md", "# Lessons\n- Sift twice\n- Salt comes last\n"),
            (
                "../os/learnings/corrections.md",
                "# Corrections\nAppend only.\n## One oven\n**Rule**: Plan for one.\n",
            ),
            ("../os/preferences/current.md", "# Now\nMetric units.\n"),
        ],
        &[".", "../os"],
    );
    assert_notes(
        &notes,
        &[
            "decision active project Cents. Only.",
            "lesson active project Sift twice",
            "lesson active project Salt comes last",
            "correction active global Plan for one.",
            "preference active global Metric units.",
        ],
    );
}

#[test]
fn a_decision_that_was_marked_where_it_stands_keeps_its_state() {
    let decisions = "## Active Decisions\n\
        ### ~~Cash only~~\nIt was simple.\n\
        ### Vans\n**Status:** Abandoned\n\
        ### Faxes [superseded]\nSlow.\n\
        ### Mail abandoned baskets\n**Alternatives:** no mail, a text (costly, and rude)\n";
    let (sandbox, notes) = imported(&[(".pilot/decisions.md", decisions)], &[]);
    assert_notes(
        &notes,
        &[
            "decision superseded project ~~Cash only~~",
            "decision abandoned project Vans",
            "decision superseded project Faxes",
            "decision active project Mail abandoned baskets",
        ],
    );
    let shown = sandbox.wont(&["show", "mail-abandoned-baskets"]);
    assert_has(&shown, "- no mail\n- a text (costly, and rude)");
}

#[test]
fn only_paths_are_cited_and_their_baseline_is_the_day_of_the_import() {
    let (mut sandbox, _) = imported(
        &[
            ("src/till.js", "open()\ncount()\nclose()\n"),
            (
                ".pilot/patterns.md",
                "### Logs [seed | project-wide]\nUse pino.\n### Money [seed | web/, api/]\nCents.\n",
            ),
            (
                ".pilot/modules/till.md",
                "# Till\n## Key Files\n| Node.js | runs it |\n| `src/till.js` | all |\n",
            ),
        ],
        &[],
    );
    sandbox.put("src/till.js", "other()\n");
    assert_has(&sandbox.wont(&["show", "till"]), "src/till.js has changed a lot");
    assert_has(&sandbox.start("first").text, "Conventions:\n- Logs: Use pino.");
    assert_has(&sandbox.write("api/pay.js", "").text, "Money: Cents.");
}

#[test]
fn diary_entries_keep_their_day_and_their_tag_becomes_a_pattern() {
    let entry = |arrow| {
        format!("# Diary\n## 09:00 — Pictures\nPictures get answers.\n{arrow} pattern: pictures\n")
    };
    let (mut sandbox, _) = imported(
        &[
            (".claude/knowledge/cognito/_facts.md", ""),
            (".claude/knowledge/cognito/dailies/diary-2026-09-01.md", &entry("→")),
            (".claude/knowledge/cognito/dailies/diary-2026-09-02.md", &entry("->")),
            (".claude/knowledge/cognito/sessions/2026-09-03.md", "Baked.\n"),
        ],
        &[],
    );
    assert_has(&sandbox.wont(&["show", "2026-09-03"]), "date: \"2026-09-03\"");
    sandbox = sandbox.with("WONT_NOW", "2026-09-04T09:00:00Z");
    sandbox.wont(&["maintain"]);
    assert_has(&sandbox.start("first").text, "Working patterns:\n- Pictures get answers.");
}

#[test]
fn fs_cortex_reads_keys_in_any_case_and_a_project_that_is_not_registered() {
    let (_, notes) = imported(
        &[
            (
                "../.claude/cortex/instincts/global/a.yml",
                "Trigger: git push\nAction: Pull first.\n",
            ),
            (
                "../.claude/cortex/daily-summaries/2026-09-02.md",
                "## Project: shop\n### Pending\n- Buns\n## Project: blog\n### Pending\n- Posts\n",
            ),
        ],
        &[],
    );
    assert_notes(
        &notes,
        &["lesson active global Pull first.", "diary", "task active project Buns"],
    );
}
