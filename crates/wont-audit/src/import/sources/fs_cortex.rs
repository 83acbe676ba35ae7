//! fs-cortex: laws, instincts and reflexes for all projects, in one folder of the user's.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;
use wont_core::note::{Kind, NoteText, Status};

use super::{DERIVED, STATISTICS, Source};
use crate::import::collector::{Collector, is_archived, status_of, stem};
use crate::import::markdown::{self, sentences};
use crate::import::trigger;

/// Below this, fs-cortex never tells an instinct.
const LEAST_CONFIDENCE: f64 = 0.3;

pub(super) const SOURCE: Source = Source {
    tool: "fs-cortex",
    usual_folders: |_, places| vec![places.client.join("cortex")],
    is_in: |collector| {
        ["reflexes.json", "laws", "instincts"].iter().any(|name| collector.has(name))
    },
    take,
};

fn take(collector: &mut Collector<'_>) {
    collector.project = None;
    let identity = collector.json("memory.json")["identity"].take();
    let traits = ["name", "role", "language"].map(|key| {
        Some(text(&identity[key]))
            .filter(|value| !value.is_empty())
            .map(|value| format!("The user's {key} is {value}"))
    });
    collector.note(
        Kind::Profile,
        "the user",
        &sentences(&traits.into_iter().flatten().collect::<Vec<_>>()),
    );
    for file in collector.files("laws", &["txt"]) {
        let law = collector.read(&file).unwrap_or_default();
        collector
            .note(Kind::Lesson, &stem(&file), &law)
            .with("when", "start")
            .with_status(status_of(&file));
    }
    for reflex in collector.json("reflexes.json")["reflexes"].as_array().into_iter().flatten() {
        let (matcher, condition) = (text(&reflex["matcher"]), text(&reflex["condition"]));
        let status = if reflex["enabled"] == true { Status::Active } else { Status::Archived };
        collector
            .note(Kind::Lesson, &text(&reflex["id"]), &text(&reflex["action"]))
            .with_status(status)
            .with_trigger(
                trigger::of_tool(&matcher, &condition),
                format!("{matcher} {condition}").trim(),
            );
    }
    let history = collector.read("proposals-history.jsonl").unwrap_or_default();
    let states = history.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let states: HashMap<String, String> =
        states.map(|entry| (text(&entry["id"]), text(&entry["status"]))).collect();
    instincts(collector, Path::new("instincts"), &states);

    let registry = collector.json("projects/registry.json");
    for folder in
        collector.list("projects").into_iter().filter(|folder| folder.extension().is_none())
    {
        if file_under(collector, &registry[stem(&folder)]) {
            instincts(collector, &folder.join("instincts"), &states);
        } else {
            collector.pass_over(
                [folder.join("instincts")],
                "its project's folder is gone; run `wont import` in a clone of it",
            );
        }
        collector
            .pass_over([folder.join("observations.jsonl"), folder.join("context.md")], STATISTICS);
    }
    proposals(collector, &registry);
    summaries(collector, &registry);
    collector
        .pass_over(["instinct-tracking.json", "impact.jsonl", "feedback.jsonl", "log"], STATISTICS);
    collector.pass_over(["evolved", "exports"], DERIVED);
}

/// False where the registry's entry is of no project on this machine.
fn file_under(collector: &mut Collector<'_>, entry: &Value) -> bool {
    let remote = text(&entry["remote"]);
    let is_this_one = match &collector.places.origin {
        Some(origin) if !remote.is_empty() => *origin == remote,
        _ => {
            collector.places.project.file_name().is_some_and(|name| *name == *text(&entry["name"]))
        }
    };
    collector.file_under(&text(&entry["root"])) || is_this_one
}

fn instincts(collector: &mut Collector<'_>, folder: &Path, states: &HashMap<String, String>) {
    for file in collector.files(folder, &["yaml", "yml"]) {
        let Some(source) = collector.read(&file) else { continue };
        let (fields, details) = split_instinct(&source);
        let id =
            Some(text(&fields["id"])).filter(|id| !id.is_empty()).unwrap_or_else(|| stem(&file));
        let fix = markdown::sections(&details)
            .into_iter()
            .find(|section| section.title.eq_ignore_ascii_case("fix"));
        let action = Some(text(&fields["action"]))
            .filter(|action| !action.is_empty())
            .or(fix.map(|fix| fix.body))
            .unwrap_or_default();
        let is_weak = text(&fields["confidence"])
            .parse()
            .is_ok_and(|confidence: f64| confidence < LEAST_CONFIDENCE);
        let status = match () {
            () if states.get(&id).is_some_and(|state| state == "rejected") => Status::Abandoned,
            () if ["promoted_to", "evolved_to"]
                .iter()
                .any(|key| !text(&fields[key]).is_empty()) =>
            {
                Status::Superseded
            }
            () if !is_archived(&file) && (is_weak || fields["status"] == "draft") => Status::Draft,
            () => status_of(&file),
        };
        collector.topic =
            Some(text(&fields["domain"])).filter(|domain| domain != "general").unwrap_or_default();
        let trigger = text(&fields["trigger"]);
        let body = &format!("{action}\n\n{details}");
        if markdown::says_nothing(body) {
            collector.skip("an instinct with no text");
        }
        collector
            .note(Kind::Lesson, &id, body)
            .with_status(status)
            .with_trigger(trigger::of_call(&trigger), &trigger);
    }
    collector.topic.clear();
}

/// The fields and the Markdown after them. A regex in double quotes often keeps the fields from being YAML.
fn split_instinct(source: &str) -> (Value, String) {
    let fenced = if source.trim_start().starts_with("---") {
        source.to_owned()
    } else {
        format!("---\n{source}")
    };
    let note = NoteText::new(&fenced)
        .or_else(|_| NoteText::new(&format!("{fenced}\n---")))
        .unwrap_or_default();
    let front = note.yaml();
    let by_line = || {
        let unquoted = |value: &str| {
            ['"', '\'']
                .iter()
                .find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote))
                .unwrap_or(value)
                .to_owned()
        };
        let field = |(at, line): (usize, &str)| {
            let (key, value) = line.split_once(':').filter(|_| !line.starts_with(' '))?;
            let block = || {
                front
                    .lines()
                    .skip(at + 1)
                    .take_while(|line| line.starts_with(' '))
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            Some((
                key.trim().to_lowercase(),
                if value.trim().starts_with(['|', '>']) { block() } else { unquoted(value.trim()) },
            ))
        };
        front.lines().enumerate().filter_map(field).collect::<Value>()
    };
    // In YAML's double quotes `\b` is a backspace, where the regex meant a word's edge.
    let is_faithful = |fields: &Value| {
        fields.get("trigger").is_some_and(|trigger| !text(trigger).contains(char::is_control))
    };
    (
        serde_saphyr::from_str(&front).ok().filter(is_faithful).unwrap_or_else(by_line),
        note.body().to_owned(),
    )
}

fn proposals(collector: &mut Collector<'_>, registry: &Value) {
    for proposal in collector.json("proposals.json").as_array().into_iter().flatten() {
        let (id, trigger, project) = (
            text(&proposal["id"]),
            text(&proposal["trigger"]),
            &registry[text(&proposal["project_id"])],
        );
        if id.starts_with("fix-")
            || id.starts_with("repeat-")
            || !["", "pending"].contains(&text(&proposal["status"]).as_str())
        {
            collector.skip("a proposal that is settled or holds no lesson");
        } else if project.is_null() || file_under(collector, project) {
            collector.project.take_if(|_| project.is_null());
            collector
                .note(Kind::Lesson, &id, &text(&proposal["action"]))
                .with_status(Status::Draft)
                .with_trigger(trigger::of_call(&trigger), &trigger);
        } else {
            collector.skip("a proposal for a project whose folder is gone");
        }
    }
}

/// Each day's summary is a diary entry, and what the last one leaves for tomorrow is still to do.
fn summaries(collector: &mut Collector<'_>, registry: &Value) {
    let days = collector.files("daily-summaries", &["md"]);
    collector.project = None;
    collector.topic = "diary".to_owned();
    for day in &days {
        collector.whole(Kind::Diary, day);
    }
    collector.topic.clear();
    for section in days.last().map(|day| collector.sections(day)).unwrap_or_default() {
        let name =
            section.above.iter().find_map(|title| title.strip_prefix("project:")).map(str::trim);
        let project = registry
            .as_object()
            .into_iter()
            .flatten()
            .find(|(_, entry)| Some(text(&entry["name"]).to_lowercase().as_str()) == name);
        let unregistered = serde_json::json!({ "name": name });
        if (section.is_under("tomorrow") || section.is_under("pending"))
            && file_under(collector, project.map_or(&unregistered, |(_, entry)| entry))
        {
            collector.each_point(Kind::Task, &section);
        }
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}
