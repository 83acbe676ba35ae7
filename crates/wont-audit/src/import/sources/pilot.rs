//! Project Pilot: `.pilot/` in the project.

use std::collections::HashSet;

use wont_core::note::{Kind, Status};
use wont_core::spec::{Action, RuleSpec};

use super::{STATISTICS, Source};
use crate::import::collector::Collector;
use crate::import::markdown::{self, Labelled, Section, sentences, split_heading};
use crate::import::trigger;

pub(super) const SOURCE: Source = Source {
    tool: "Project Pilot",
    usual_folders: |_, places| vec![places.project.join(".pilot")],
    is_in: |collector| {
        collector.has("internal/critical-paths.txt")
            || collector.has("project-brief.md")
            || (collector.found.folder.ends_with(".pilot") && collector.has(""))
    },
    take,
};

fn take(collector: &mut Collector<'_>) {
    brief(collector);
    collector.entries("decisions.md").iter().for_each(|section| decision(collector, section));
    let decided: HashSet<String> =
        collector.found.items.iter().map(|item| item.title.to_lowercase()).collect();
    collector.entries("patterns.md").iter().for_each(|section| convention(collector, section));
    critical_paths(collector);
    for section in collector.sections("architecture.md") {
        if section.is_under("decision") {
            // It repeats decisions, often in other words.
            let title = split_heading(&section.title).0.to_lowercase();
            if !decided.contains(title.trim_start_matches("convention:").trim()) {
                decision(collector, &section);
            }
        } else if section.is_under("invariant") {
            collector.each_point(Kind::Convention, &section);
        } else {
            collector.note(
                Kind::Page,
                &section.title,
                &format!("# {}\n\n{}", section.title, section.body),
            );
        }
    }
    for file in ["active-context.md", "progress.md"] {
        collector.sections(file).iter().for_each(|section| tasks(collector, section));
    }
    collector.whole(Kind::Page, "internal/dependency-map.md");
    collector.topic = "modules".to_owned();
    for file in collector.files("modules", &["md"]) {
        let sections = collector.sections(&file);
        let lines = sections
            .iter()
            .filter(|section| section.is_under("key files"))
            .flat_map(|section| section.body.lines());
        let path = |line: &str| {
            line.split([' ', '|'])
                .map(|word| word.trim_matches(['`', '*', ':', ',']))
                .find(|word| word.contains(['/', '.']) && is_path(collector, word))
                .map(str::to_owned)
        };
        let cites: Vec<String> = lines.filter_map(path).collect();
        collector.whole(Kind::Page, &file).with_list("cites", &cites);
    }
    collector.pass_over(["internal/change-ledger.log"], STATISTICS);
    collector.pass_over(["internal/synthesis-instructions.md"], "the plugin's own text");
}

/// A note that cites `Node.js` or `project-wide` would be stale from the start, or never told.
fn is_path(collector: &Collector<'_>, word: &str) -> bool {
    word.contains(char::is_alphanumeric)
        && (word.contains(['/', '*']) || collector.project_has(word))
}

/// One paragraph, since that is what the agent is told.
fn brief(collector: &mut Collector<'_>) {
    let line = |section: &Section| {
        let points = markdown::points(&section.body).join("; ").replace('\n', " ");
        if section.is_under("what this project") {
            points
        } else {
            format!("{}: {points}", section.title)
        }
    };
    let lines: Vec<String> = collector.sections("project-brief.md").iter().map(line).collect();
    collector.note(Kind::Profile, "project brief", &sentences(&lines));
}

fn decision(collector: &mut Collector<'_>, section: &Section) {
    let is_above = |word: &str| section.above.iter().any(|title| title.contains(word));
    let is_group = section.above.is_empty()
        && ["decisions", "approaches"].iter().any(|word| section.is_under(word));
    let mut labelled = Labelled::of(&section.body);
    // A model often marks an entry where it stands, and does not move it.
    let (title, date, tag) = split_heading(&section.title);
    let marks = format!("{tag} {}", labelled.peek("status").unwrap_or_default()).to_lowercase();
    let is = |state: &str| {
        is_above(state)
            || (is_group && section.is_under(state))
            || marks.contains(state)
            || title.contains(&state.to_uppercase())
    };
    let status = match () {
        () if is("abandoned") => Status::Abandoned,
        () if is("superseded") || title.starts_with("~~") => Status::Superseded,
        () if labelled.peek("superseded").is_some() => Status::Superseded,
        () => Status::Active,
    };
    if is_group {
        for point in markdown::points(&section.body).iter().filter(|point| !point.starts_with('_'))
        {
            collector.note(Kind::Decision, "", point).with_status(status);
        }
        return;
    }
    let (kind, title) = title
        .strip_prefix("Convention:")
        .map_or((Kind::Decision, title.as_str()), |name| (Kind::Convention, name.trim()));
    let [rejected, revisit] = ["alternatives", "revisit"]
        .map(|label| markdown::items(&labelled.take(label).unwrap_or_default()));
    let first = [Some(title.to_owned()), labelled.take("what"), labelled.take("why")];
    collector
        .note(kind, title, &labelled.into_body(first))
        .with_status(status)
        .with_list("rejected", &rejected)
        .with_list("revisit", &revisit)
        .with_list("date", date.as_slice());
}

/// `### Name [stage | scope | #N]`
fn convention(collector: &mut Collector<'_>, section: &Section) {
    let (name, _, tag) = split_heading(&section.title);
    if markdown::says_nothing(&section.body) {
        return;
    }
    if section.is_under("alignment") {
        collector.note(
            Kind::Task,
            "align with conventions",
            &format!("Bring these in line with the conventions:\n\n{}", section.body),
        );
    } else if section.is_under("emerging") {
        for point in markdown::points(&section.body) {
            collector
                .note(Kind::Convention, "", &point)
                .with("stage", "emerging")
                .with_status(Status::Draft);
        }
    } else if section.above.is_empty() && tag.is_empty() {
        collector.each_point(Kind::Convention, section);
    } else {
        let scope = tag.split('|').nth(1).unwrap_or_default().replace('\\', "/");
        let folders = scope.split([',', ' ', '`']).filter(|word| is_path(collector, word));
        let folders = folders.map(|folder| {
            if folder.contains(['.', '*']) {
                folder.to_owned()
            } else {
                format!("{}/", folder.trim_end_matches('/'))
            }
        });
        let folders: Vec<String> = folders.collect();
        let lines: Vec<&str> = section
            .body
            .lines()
            .map(|line| if line.starts_with("_Why") { line.trim().trim_matches('_') } else { line })
            .collect();
        collector
            .note(Kind::Convention, &name, &format!("{name}: {}", lines.join("\n")))
            .with_list("cites", &folders);
    }
}

fn critical_paths(collector: &mut Collector<'_>) {
    let text = collector.read("internal/critical-paths.txt").unwrap_or_default();
    let root = collector
        .found
        .folder
        .parent()
        .unwrap_or(&collector.places.project)
        .to_string_lossy()
        .into_owned();
    for (part, invariant) in text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .filter_map(|line| line.split_once('|'))
    {
        let trigger = trigger::of_path(part.trim(), &root);
        let trigger = trigger.map(|spec| RuleSpec { action: Action::Remind, ..spec });
        let invariant =
            if invariant.trim().is_empty() { "This is a critical path" } else { invariant };
        collector
            .note(Kind::Rule, &format!("critical {part}"), &sentences(&[invariant]))
            .with_trigger(trigger, part.trim());
    }
}

fn tasks(collector: &mut Collector<'_>, section: &Section) {
    let (prefix, status) = match () {
        () if section.is_under("unverified") => ("Verify: ", Status::Active),
        () if section.is_under("verified") => ("", Status::Done),
        () if section.is_under("issues") => ("Known issue: ", Status::Active),
        () if ["working on", "next", "in progress"].iter().any(|words| section.is_under(words)) => {
            ("", Status::Active)
        }
        () => {
            collector.note(Kind::Page, &section.title, &section.body);
            return;
        }
    };
    for point in markdown::points(&section.body) {
        if let Some(task) = markdown::open_task(&point).filter(|task| !markdown::says_nothing(task))
        {
            collector.note(Kind::Task, task, &format!("{prefix}{task}")).with_status(status);
        }
    }
}
