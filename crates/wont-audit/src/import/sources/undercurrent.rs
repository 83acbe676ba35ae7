//! Cortex (Undercurrent): files about the project in its root, and patterns of collaboration in the user's home.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use wont_core::note::{Kind, Status};

use super::{STATISTICS, Source};
use crate::import::collector::{Collector, day_in_name, is_archived, status_of, stem};
use crate::import::markdown::{self, Labelled, split_heading};
use crate::import::trigger;

const TOOL: &str = "Cortex (Undercurrent)";
/// Where its state has lain, the latest first.
const PREFIXES: [&str; 3] = [".claude/cortex/", ".claude/cortex-", ".claude/undercurrent-"];
const CARRY_OVER: &str = "[carry-over]";
/// A longer line in a session's state is a fragment of a transcript.
const LONGEST_TASK: usize = 400;

pub(super) const PROJECT: Source =
    Source { tool: TOOL, usual_folders: |_, places| vec![places.project.clone()], is_in, take };

pub(super) const USER: Source = Source {
    tool: TOOL,
    usual_folders: |_, places| vec![places.home.join(".cortex")],
    is_in: |collector| collector.has("synthesis"),
    take: take_synthesis,
};

fn is_in(collector: &Collector<'_>) -> bool {
    let is_state = |path: &PathBuf| {
        let path = path.to_string_lossy().replace('\\', "/");
        PREFIXES.iter().any(|prefix| path.starts_with(prefix))
            && (path.ends_with(".local.md") || path.ends_with("/sessions"))
    };
    collector.has(".claude/cortex/.migrated-v3.7")
        || [".claude", ".claude/cortex"]
            .iter()
            .flat_map(|folder| collector.list(folder))
            .any(|path| is_state(&path))
}

fn take(collector: &mut Collector<'_>) {
    for section in collector.entries("tasks/lessons.md") {
        if section.level <= 1 {
            collector.topic.clear();
            collector.each_point(Kind::Lesson, &section);
            continue;
        }
        let (domain, title) = section.title.split_once(": ").unwrap_or(("", &section.title));
        let mut labelled = Labelled::of(&section.body);
        let never = labelled.take("never").map(|never| format!("Never: {never}"));
        let first = [
            Some(title.to_owned()),
            labelled.take("fix"),
            never,
            labelled.take("pattern").map(|seen| format!("Otherwise: {seen}")),
        ];
        domain.clone_into(&mut collector.topic);
        collector.note(Kind::Lesson, title, &labelled.into_body(first));
    }
    collector.topic.clear();
    for prefix in PREFIXES {
        decisions(collector, &format!("{prefix}decisions.local.md"));
        proposals(collector, &format!("{prefix}proposals.local.md"));
        collector.pass_over(
            ["health", "cross-session"].map(|name| format!("{prefix}{name}.local.md")),
            STATISTICS,
        );
        collector.pass_over(
            [format!("{prefix}profile.local")],
            "a setting; Wont has the same profiles, under `profile` in its config",
        );
    }
    if !journals(collector) {
        last_carry_over(collector);
    }
    for section in collector.sections("tasks/todo.md") {
        for point in markdown::points(&section.body).iter().filter(|point| point.starts_with("[ ]"))
        {
            collector.note(Kind::Task, "", markdown::open_task(point).unwrap_or_default());
        }
    }
    for file in
        [PathBuf::from("MEMORY.md")].into_iter().chain(collector.files("references", &["md"]))
    {
        collector.whole(Kind::Page, file);
    }
    for folder in collector
        .read(".claude/cortex-context-dirs.local")
        .unwrap_or_default()
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        for file in collector
            .list(folder)
            .into_iter()
            .filter(|file| file.extension().is_some_and(|end| end == "md"))
        {
            let text = collector.read(&file).unwrap_or_default();
            let Some((keywords, body)) =
                text.strip_prefix("keywords:").and_then(|rest| rest.split_once('\n'))
            else {
                continue;
            };
            collector
                .note(Kind::Page, &stem(&file), body)
                .with_trigger(trigger::of_keywords(keywords), keywords.trim());
        }
    }
    collector.pass_over([".claude/cortex/sessions"], STATISTICS);
    collector.pass_over(
        [".claude/exemplars", "documentation.md"],
        "part of the project, where the agent can read it",
    );
}

fn decisions(collector: &mut Collector<'_>, file: &str) {
    for section in collector.entries(file) {
        let (title, date, _) = split_heading(&section.title);
        let is_pairs = |line: &&str| {
            line.contains('=') && line.split_whitespace().all(|pair| pair.contains('='))
        };
        let (pairs, prose): (Vec<&str>, Vec<&str>) = section.body.lines().partition(is_pairs);
        let body =
            format!("{}\n\n{}", markdown::sentences(&[&title, &prose.join("\n")]), pairs.join(" "));
        collector.note(Kind::Decision, &title, &body).with_list("date", date.as_slice());
    }
}

fn proposals(collector: &mut Collector<'_>, file: &str) {
    let text = format!("\n{}", collector.read(file).unwrap_or_default());
    for record in text.split("\nid=").skip(1) {
        let status =
            match record.lines().find_map(|line| line.strip_prefix("status=")).map(str::trim) {
                None | Some("pending") => Status::Draft,
                Some("approved" | "approved-manual") => Status::Active,
                Some(_) => {
                    collector.skip("a proposal that was applied or turned down");
                    continue;
                }
            };
        for section in
            markdown::sections(record).iter().filter(|section| !section.title.is_empty()).take(1)
        {
            let mut labelled = Labelled::of(&section.body);
            let first = [
                labelled.take("body").or_else(|| labelled.take("proposed")),
                labelled.take("summary"),
            ];
            let title = section.title.trim_start_matches("Proposal:");
            collector.note(Kind::Lesson, title, &labelled.into_body(first)).with_status(status);
        }
    }
}

/// False where there is no journal.
fn journals(collector: &mut Collector<'_>) -> bool {
    let mut days: Vec<PathBuf> = collector
        .files("memory", &["md"])
        .into_iter()
        .filter(|file| split_heading(&stem(file)).1.is_some())
        .collect();
    days.sort_by_key(|file| std::cmp::Reverse(stem(file)));
    // The latest word on an item holds, since open ones are copied from day to day.
    let mut settled = HashSet::new();
    for day in &days {
        for line in collector.read(day).unwrap_or_default().lines().rev() {
            let tagged =
                |tag: &str| line.split_once(tag).map(|(before, after)| said_beside(before, after));
            if let Some(task) = tagged(CARRY_OVER) {
                let is_open = !line.contains(&format!("~~{CARRY_OVER}")) && !is_archived(day);
                if settled.insert(task.to_lowercase()) && is_open {
                    collector.note(Kind::Task, "", &task);
                }
            } else if let Some(correction) = tagged("[correction]") {
                collector.note(Kind::Correction, "", &correction);
            } else if let Some(decision) = tagged("[decision]") {
                collector
                    .note(Kind::Decision, "", &decision)
                    .with_list("date", day_in_name(day).as_slice());
            }
        }
        collector.topic = "diary".to_owned();
        collector.whole(Kind::Diary, day).with_status(status_of(day));
        collector.topic.clear();
    }
    !days.is_empty()
}

/// The words of a line around its tag, without a bullet, a heading's time or a strike-through.
fn said_beside(before: &str, after: &str) -> String {
    let before = before.trim_start_matches(|c: char| {
        "#-*~: ".contains(c) || (before.starts_with('#') && c.is_ascii_digit())
    });
    format!("{} {}", before.trim(), after.trim()).trim_matches(|c| "*~: ".contains(c)).to_owned()
}

fn last_carry_over(collector: &mut Collector<'_>) {
    let is_flat_state = |file: &PathBuf| stem(file).contains("-state");
    let mut states = collector.files(".claude/cortex/sessions", &["md"]);
    states.extend(collector.list(".claude").into_iter().filter(is_flat_state));
    let mut started = |file: &Path| {
        collector
            .read(file)?
            .lines()
            .find_map(|line| line.strip_prefix("session_start="))
            .map(str::to_owned)
    };
    let Some(last) = states.iter().max_by_key(|file| started(file)) else { return };
    let state = collector.read(last).unwrap_or_default();
    let is_header = |line: &&str| {
        line.starts_with('[') && line.trim_end().ends_with(']') && !line.trim().contains(' ')
    };
    for line in state
        .lines()
        .skip_while(|line| line.trim() != "[carry_over]")
        .skip(1)
        .take_while(|line| !is_header(line))
    {
        let marks = ["- ", "* ", "TODO", CARRY_OVER, "[mid-session pin]"];
        let task = marks
            .iter()
            .find_map(|mark| line.strip_prefix(mark))
            .and_then(|rest| rest.split("\\n").next());
        if let Some(task) = task.filter(|task| task.len() <= LONGEST_TASK) {
            collector.note(
                Kind::Task,
                "",
                task.trim_start_matches(CARRY_OVER).trim_start_matches([':', ' ']),
            );
        }
    }
}

fn take_synthesis(collector: &mut Collector<'_>) {
    collector.project = None;
    for file in collector.files("synthesis", &["md"]) {
        if !file.starts_with("synthesis/collaboration") && !file.ends_with("collaboration.md") {
            if !file.ends_with("_index.md") {
                collector.whole(Kind::Page, file);
            }
            continue;
        }
        for section in collector.entries(file) {
            let (title, _, tag) = split_heading(&section.title);
            let status = match tag.to_lowercase().as_str() {
                "unconfirmed" | "provisional" => Status::Draft,
                "stale" => Status::Archived,
                _ => Status::Active,
            };
            let first = if section.is_under("anti-pattern") {
                format!("Avoid: {title}")
            } else {
                title.clone()
            };
            collector
                .note(
                    Kind::Preference,
                    &title,
                    &Labelled::of(&section.body).into_body([Some(first)]),
                )
                .with_status(status);
        }
    }
}
