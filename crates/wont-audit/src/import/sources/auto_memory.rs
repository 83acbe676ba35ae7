//! Claude Code's auto memory: one file a fact, and an index.

use wont_core::note::{Kind, NoteText};

use super::Source;
use crate::import::collector::{Collector, stem};
use crate::import::markdown;

pub const INDEX: &str = "MEMORY.md";

pub(super) const SOURCE: Source = Source {
    tool: "Claude Code's auto memory",
    usual_folders: |_, places| vec![places.auto_memory.clone()],
    is_in: |collector| {
        (collector.found.folder.ends_with("memory") && collector.has(INDEX))
            || (collector.found.folder == collector.places.auto_memory && collector.has(""))
    },
    take,
};

fn take(collector: &mut Collector<'_>) {
    for file in collector.files("", &["md"]).iter().filter(|file| file.as_os_str() != INDEX) {
        let Some(text) = collector.read(file) else { continue };
        let (kind, body) = fact(&text);
        collector.note(kind, &stem(file), &body);
    }
    // Earlier versions of the client kept the facts in the index itself.
    for section in collector.sections(INDEX) {
        for point in markdown::points(&section.body).iter().filter(|point| !point.contains(".md)"))
        {
            collector.note(Kind::Fact, "", point);
        }
    }
}

/// What one file of the memory says.
pub fn fact(text: &str) -> (Kind, String) {
    let note = NoteText::new(text).unwrap_or_else(|_| NoteText::from_body(text));
    // The type stands at the top or under `metadata`, and a description may not be valid YAML.
    let front = &text[..text.floor_char_boundary(text.len().saturating_sub(note.body().len()))];
    let field = |key: &str| {
        front
            .lines()
            .find_map(|line| line.trim().strip_prefix(key))
            .map(|value| value.trim().trim_matches(['"', '\'']))
    };
    let kind = match field("type:") {
        Some("user") => Kind::Profile,
        Some("feedback") => Kind::Correction,
        Some(_) => Kind::Fact,
        None => Kind::Page,
    };
    let body = if note.body().trim().is_empty() {
        field("description:").unwrap_or_default()
    } else {
        note.body()
    };
    (kind, body.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indented_file_is_read_in_any_script() {
        let (kind, _) = fact("  ---\n  type: user\n  ---\n  日本語で答える\n  敬語を使う\n");
        assert_eq!(kind, Kind::Profile);
    }
}
