//! A stonerOS-style folder: a person's baseline, learnings and preferences, for every project.

use wont_core::note::{Kind, Status};

use super::Source;
use crate::import::haul::Haul;
use crate::import::markdown::{Labelled, split_heading};

pub(super) const SOURCE: Source = Source {
    tool: "stonerOS",
    usual_folders: |_, _| Vec::new(),
    is_in: |haul| haul.has("learnings/corrections.md") || haul.has("memories/baseline_insights.md"),
    take,
};

fn take(haul: &mut Haul<'_>) {
    haul.project = None;
    for file in haul.files("memories", &["md"]) {
        haul.whole(
            if file.ends_with("baseline_insights.md") { Kind::Profile } else { Kind::Page },
            file,
        );
    }
    for file in haul.files("learnings", &["md"]) {
        let kind = match file.file_stem().and_then(|stem| stem.to_str()) {
            Some("corrections") => Kind::Correction,
            Some("communication") => Kind::Preference,
            Some("expertise") => Kind::Fact,
            _ => Kind::Lesson,
        };
        for section in haul.entries(file) {
            let (title, date, _) = split_heading(&section.title);
            let mut labelled = Labelled::of(&section.body);
            let first = [labelled.take("rule"), labelled.take("correction")];
            if first.iter().any(Option::is_some) {
                haul.note(kind, &title, &labelled.into_body(first))
                    .with_list("date", date.as_slice());
            } else if date.is_some() && !title.is_empty() {
                haul.note(kind, &title, &labelled.into_body([Some(title.clone())]))
                    .with_list("date", date.as_slice());
            } else {
                haul.each_point(kind, &section);
            }
        }
    }
    for file in haul.files("preferences", &["md"]) {
        haul.entries(file).iter().for_each(|section| haul.each_point(Kind::Preference, section));
    }
    let sessions = haul.files("context", &["md"]);
    for file in &sessions {
        let status = if Some(file) == sessions.last() { Status::Active } else { Status::Archived };
        haul.whole(Kind::Diary, file).with_status(status);
    }
    haul.pass_over(["temp"], "agent output that nobody reviewed");
}
