//! The shapes that models give their Markdown: headings, bullets and bold labels.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

/// A heading with the text up to the next one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    pub title: String,
    /// The number of `#`; none before the first heading.
    pub level: usize,
    /// The titles of the headings above it, in lower case, the outermost first.
    pub above: Vec<String>,
    pub body: String,
}

impl Section {
    /// Whether its own heading, or one above it but the file's title, has these words.
    pub fn is_under(&self, words: &str) -> bool {
        self.title.to_lowercase().contains(words)
            || self.above.iter().any(|title| title.contains(words))
    }
}

/// The sections that have text. Only `#` makes a heading, since these files are strewn with `---`.
pub(crate) fn sections(text: &str) -> Vec<Section> {
    let text = without_placeholders(text);
    let mut all = vec![(0, Section::default())];
    let mut open: Vec<(usize, String)> = Vec::new();
    let mut ends = Vec::new();
    for (event, range) in Parser::new(&text).into_offset_iter() {
        let heading = text[range.clone()].trim();
        if let (Event::Start(Tag::Heading { level, .. }), true) = (event, heading.starts_with('#'))
        {
            open.retain(|(above, _)| *above < level as usize);
            let title = heading
                .trim_start_matches('#')
                .trim_end_matches(" #")
                .trim()
                .trim_matches('*')
                .to_owned();
            let above = open
                .iter()
                .filter(|(level, _)| *level > 1)
                .map(|(_, title)| title.clone())
                .collect();
            open.push((level as usize, title.to_lowercase()));
            ends.push(range.start);
            let level = level as usize;
            all.push((range.end, Section { title, level, above, body: String::new() }));
        }
    }
    ends.push(text.len());
    let fill = |((start, section), end): ((usize, Section), usize)| {
        let lines: Vec<&str> =
            text[start..end.max(start)].lines().filter(|line| line.trim() != "---").collect();
        Section { body: lines.join("\n").trim().to_owned(), ..section }
    };
    all.into_iter().zip(ends).map(fill).filter(|section| !section.body.is_empty()).collect()
}

/// Whether this is the prose with which a file of entries says what it is for.
pub(crate) fn is_introduction(section: &Section, file: &str) -> bool {
    let has_list = Parser::new(&section.body).any(|event| event == Event::Start(Tag::Item));
    section.level <= 1
        && !has_list
        && Labelled::of(&section.body).parts.is_empty()
        && split_heading(&section.title).1.is_none()
        && file.lines().any(|line| line.starts_with("##"))
}

/// The entries of a list in a line, at the commas and semicolons that stand outside brackets.
pub(crate) fn items(text: &str) -> Vec<String> {
    // Beside a stronger mark, or after a colon, a comma is part of a remark.
    let marks = if text.contains([';', '\n', ':', '—']) { ";\n" } else { "," };
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == '\n' || (depth <= 0 && marks.contains(c))
    });
    parts
        .map(|part| part.trim_matches([' ', '-', '.']).to_owned())
        .filter(|part| !says_nothing(part))
        .collect()
}

/// Each outermost bullet with what is nested in it, and each paragraph outside a list.
pub(crate) fn points(body: &str) -> Vec<String> {
    let mut points = Vec::new();
    let mut end = 0;
    for (event, range) in Parser::new(body).into_offset_iter() {
        let source = body[range.clone()].trim();
        let point = match event {
            _ if range.start < end => continue,
            Event::Start(Tag::Item) => {
                source.split_once(char::is_whitespace).map_or("", |(_, text)| text.trim())
            }
            Event::Start(Tag::List(_)) => continue,
            Event::Start(_) => source,
            _ => continue,
        };
        end = range.end;
        points.push(point.to_owned());
    }
    points
}

/// Text under bold labels, as in `**Why:** …` or `**Why**: …`.
#[derive(Debug, Default)]
pub(crate) struct Labelled {
    /// What stands before the first label.
    pub lead: String,
    parts: Vec<(String, String)>,
}

impl Labelled {
    pub fn of(body: &str) -> Self {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)(?:^[ \t]*(?:[-*+] +)?|\| *)\*\*([^*\n]{1,40}?)(?::\*\*|\*\* ?:)")
                .expect("a valid regex")
        });
        let mut texts = LABEL.split(body).map(|text| text.trim().to_owned());
        let lead = texts.next().unwrap_or_default();
        Self {
            lead,
            parts: LABEL
                .captures_iter(body)
                .map(|label| label[1].trim().to_owned())
                .zip(texts)
                .collect(),
        }
    }

    /// Takes out the text of the first label that begins so.
    pub fn take(&mut self, label: &str) -> Option<String> {
        Some(self.parts.remove(self.place_of(label)?).1).filter(|text| !says_nothing(text))
    }

    pub fn peek(&self, label: &str) -> Option<&str> {
        Some(self.parts[self.place_of(label)?].1.as_str()).filter(|text| !says_nothing(text))
    }

    fn place_of(&self, label: &str) -> Option<usize> {
        self.parts.iter().position(|(own, _)| own.to_lowercase().starts_with(label))
    }

    /// A note's text: these sentences as its first paragraph, then all that was not taken.
    pub fn into_body(self, first: impl IntoIterator<Item = Option<String>>) -> String {
        let mut first: Vec<String> = first.into_iter().flatten().collect();
        first.push(self.lead);
        let first = sentences(&first);
        let rest = self
            .parts
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| format!("{label}: {text}"));
        std::iter::once(first).chain(rest).collect::<Vec<_>>().join("\n\n")
    }
}

/// The parts as one run of sentences.
pub(crate) fn sentences(parts: &[impl AsRef<str>]) -> String {
    let end = |part: &str| {
        if part.ends_with(['.', '!', '?', ':', '。']) || part.contains('\n') {
            part.to_owned()
        } else {
            format!("{part}.")
        }
    };
    parts
        .iter()
        .map(|part| part.as_ref().trim())
        .filter(|part| !part.is_empty())
        .map(end)
        .collect::<Vec<_>>()
        .join(" ")
}

/// A heading without the date before it and the `[tag]` after it; then the date and the tag.
pub(crate) fn split_heading(heading: &str) -> (String, Option<String>, String) {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^(?:[\[(]?([0-9]{4}-[0-9]{2}-[0-9]{2})[\])]? *[-–—:]? *)?(.*?) *(?:\[([^\[]*)\])?$",
        )
        .expect("a valid regex")
    });
    let Some(parts) = PARTS.captures(heading) else {
        return (heading.to_owned(), None, String::new());
    };
    let part = |index| parts.get(index).map(|part| part.as_str().to_owned());
    (part(2).unwrap_or_default(), part(1), part(3).unwrap_or_default())
}

/// The text without the lines that a template left for a model to fill.
pub(crate) fn without_placeholders(text: &str) -> String {
    let is_placeholder = |line: &&str| {
        let bare = line.trim().trim_start_matches(['-', '*']).trim();
        let is_hint = bare.starts_with('<')
            && bare.ends_with('>')
            && bare.contains(' ')
            && bare.matches('<').count() == 1
            && !bare.contains('=');
        is_hint || bare.contains("TO_BE_FILLED") || bare.starts_with("_Being generated")
    };
    text.lines().filter(|line| !is_placeholder(line)).collect::<Vec<_>>().join("\n")
}

pub(crate) fn says_nothing(text: &str) -> bool {
    let bare = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    ["", "none", "none yet", "nothing", "nothing yet", "n/a", "tbd", "empty"]
        .contains(&bare.as_str())
}

/// A bullet that is still to do, without its checkbox.
pub(crate) fn open_task(point: &str) -> Option<&str> {
    let is_closed = ["[x]", "[X]", "~~"].iter().any(|mark| point.starts_with(mark));
    (!is_closed).then(|| point.trim_start_matches("[ ]").trim())
}
