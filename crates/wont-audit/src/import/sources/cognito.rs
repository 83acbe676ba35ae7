//! cognito: a vault for each folder that it was started in.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use wont_core::note::{Kind, Status};
use wont_shell::Host;

use super::{DERIVED, STATISTICS, Source};
use crate::import::Places;
use crate::import::collector::{Collector, day_in_name, status_of, stem};
use crate::import::markdown::{self, Section, sentences};

pub(super) const SOURCE: Source = Source {
    tool: "cognito",
    usual_folders: vaults,
    is_in: |collector| {
        ["_identity.md", "_facts.md", "_wisdom.md", "wings"].iter().any(|name| collector.has(name))
    },
    take,
};

fn vaults(host: &dyn Host, places: &Places) -> Vec<PathBuf> {
    let all = places.client.join("knowledge/cognito");
    let of_user = host.list(&all).unwrap_or_default().into_iter().map(|name| all.join(name));
    std::iter::once(places.project.join(".claude/knowledge/cognito")).chain(of_user).collect()
}

fn take(collector: &mut Collector<'_>) {
    let settings = collector.json("settings.json");
    let is_this_projects =
        collector.was_named || collector.found.folder.starts_with(&collector.places.project);
    if !is_this_projects
        && !collector.file_under(settings["projectPath"].as_str().unwrap_or_default())
    {
        return collector.pass_over(
            [""],
            "its project's folder is gone; name this vault to `wont import` in that project",
        );
    }
    let identity = collector.sections("_identity.md");
    let pairs: Vec<&str> = identity
        .iter()
        .flat_map(|section| section.body.split(['\n', '|']))
        .filter(|pair| !pair.trim_end().ends_with(':'))
        .collect();
    collector.note(Kind::Profile, "identity", &sentences(&pairs));
    collector
        .sections("_facts.md")
        .iter()
        .for_each(|section| collector.each_point(Kind::Fact, section));
    for mut section in collector.sections("_wisdom.md") {
        section.body = section
            .body
            .lines()
            .filter(|line| !line.starts_with("Updated:"))
            .collect::<Vec<_>>()
            .join("\n");
        let kinds = [("correction", Kind::Correction), ("working", Kind::Preference)];
        collector.each_point(
            kinds
                .iter()
                .find(|(words, _)| section.is_under(words))
                .map_or(Kind::Lesson, |(_, kind)| *kind),
            &section,
        );
    }
    for file in collector.files("wings", &["md"]) {
        collector.topic = file.iter().nth(1).map(|wing| stem(wing.as_ref())).unwrap_or_default();
        room(collector, &file);
    }
    for file in collector.files("entities", &["md"]) {
        let topics = [("person-", "people"), ("tool-", "tools")];
        let topic = topics.iter().find(|(start, _)| stem(&file).starts_with(start));
        collector.topic = topic.map_or("entities", |(_, topic)| topic).to_owned();
        collector.whole(Kind::Page, file);
    }
    collector.topic = "diary".to_owned();
    for file in ["sessions", "dailies", "_archive"]
        .iter()
        .flat_map(|folder| collector.files(folder, &["md"]))
        .collect::<Vec<_>>()
    {
        diary(collector, &file);
    }
    collector.pass_over(["_index.md"], DERIVED);
    collector.pass_over(["_log.md"], STATISTICS);
}

/// An entry that ends in `→ pattern: SLUG` keeps that as its tag, so that it can still become a working pattern.
fn diary(collector: &mut Collector<'_>, file: &Path) {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?im)^[ *]*(?:→|-+>)[ *]*(?:pattern|flag|improve)[ *]*:[ *`]*([^`*\n]+).*$")
            .expect("a valid regex")
    });
    let status = status_of(file);
    let entries = collector.sections(file);
    if !entries.iter().any(|entry| TAG.is_match(&entry.body)) {
        collector.whole(Kind::Diary, file).with_status(status);
        return;
    }
    for Section { title, body, .. } in entries {
        let title = title.split_once(['—', '–', '-']).map_or(&*title, |(_, title)| title);
        let tags: Vec<String> =
            TAG.captures_iter(&body).map(|tag| tag[1].trim().to_owned()).collect();
        collector
            .note(Kind::Diary, title, &TAG.replace_all(&body, ""))
            .with_status(status)
            .with_list("date", day_in_name(file).as_slice())
            .with_list("tags", &tags);
    }
}

fn room(collector: &mut Collector<'_>, file: &Path) {
    let kind = match stem(file).as_str() {
        "decisions" => Kind::Decision,
        "tasks" => Kind::Task,
        "problems" | "discoveries" => Kind::Lesson,
        "wing" => {
            let wing = collector.topic.clone();
            collector.whole(Kind::Page, file).titled(wing);
            return;
        }
        _ => Kind::Fact,
    };
    for section in collector.sections(file) {
        for point in
            markdown::points(&section.body).iter().filter(|point| !point.starts_with("Updated:"))
        {
            let is_done = kind == Kind::Task
                && (markdown::open_task(point).is_none()
                    || section.is_under("done")
                    || section.is_under("complete"));
            item(
                collector,
                kind,
                markdown::open_task(point)
                    .unwrap_or(point.trim_start_matches("[x]").trim_start_matches("[X]")),
                if is_done { Status::Done } else { Status::Active },
            );
        }
    }
}

/// `**Subject**: value | over ALTERNATIVE | reason: TEXT | DATE | by: WHO`
fn item(collector: &mut Collector<'_>, kind: Kind, point: &str, status: Status) {
    let (mut said, mut rejected, mut keys) = (Vec::new(), Vec::new(), Vec::new());
    for part in point.split(" | ").map(str::trim) {
        let after = |label: &str| {
            part.get(..label.len())
                .filter(|start| start.eq_ignore_ascii_case(label))
                .map(|_| part[label.len()..].trim())
        };
        if let Some(alternatives) = after("over ").or(after("over:")).filter(|_| !said.is_empty()) {
            rejected.extend(alternatives.split(',').map(|each| each.trim().to_owned()));
            said.push(format!("Chosen over {alternatives}"));
        } else if let Some(reason) = after("reason:") {
            said.push(format!("Reason: {reason}"));
        } else if let Some(who) = after("by:") {
            keys.push(("decided-by", who));
        } else if matches!(markdown::split_heading(part), (rest, Some(_), _) if rest.is_empty()) {
            keys.push(("date", part));
        } else {
            said.push(part.replace("**", ""));
        }
    }
    let added = collector.note(kind, "", &sentences(&said)).with_status(status);
    keys.iter()
        .fold(added, |added, (key, value)| added.with(key, value))
        .with_list("rejected", if kind == Kind::Decision { &rejected } else { &[] });
}
