//! A stonerOS-style folder: a person's baseline, learnings and preferences, for every project.

use wont_core::note::{Kind, Status};

use super::Source;
use crate::import::collector::Collector;
use crate::import::markdown::{Labelled, split_heading};

pub(super) const SOURCE: Source = Source {
    tool: "stonerOS",
    usual_folders: |_, _| Vec::new(),
    is_in: |collector| {
        collector.has("learnings/corrections.md") || collector.has("memories/baseline_insights.md")
    },
    take,
};

fn take(collector: &mut Collector<'_>) {
    collector.project = None;
    for file in collector.files("memories", &["md"]) {
        collector.whole(
            if file.ends_with("baseline_insights.md") { Kind::Profile } else { Kind::Page },
            file,
        );
    }
    for file in collector.files("learnings", &["md"]) {
        let kind = match file.file_stem().and_then(|stem| stem.to_str()) {
            Some("corrections") => Kind::Correction,
            Some("communication") => Kind::Preference,
            Some("expertise") => Kind::Fact,
            _ => Kind::Lesson,
        };
        for section in collector.entries(file) {
            let (title, date, _) = split_heading(&section.title);
            let mut labelled = Labelled::of(&section.body);
            let first = [labelled.take("rule"), labelled.take("correction")];
            if first.iter().any(Option::is_some) {
                collector
                    .note(kind, &title, &labelled.into_body(first))
                    .with_list("date", date.as_slice());
            } else if date.is_some() && !title.is_empty() {
                collector
                    .note(kind, &title, &labelled.into_body([Some(title.clone())]))
                    .with_list("date", date.as_slice());
            } else {
                collector.each_point(kind, &section);
            }
        }
    }
    for file in collector.files("preferences", &["md"]) {
        collector
            .entries(file)
            .iter()
            .for_each(|section| collector.each_point(Kind::Preference, section));
    }
    let sessions = collector.files("context", &["md"]);
    for file in &sessions {
        let status = if Some(file) == sessions.last() { Status::Active } else { Status::Archived };
        collector.whole(Kind::Diary, file).with_status(status);
    }
    collector.pass_over(["temp"], "agent output that nobody reviewed");
}
