//! A note as text, changed a key at a time so that comments, order and unknown keys stay.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::NoteError;
use crate::spec::{Action, RuleSpec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NoteText {
    front: Vec<String>,
    /// The line of the file on which the front matter's first key stands.
    first_line: usize,
    body: String,
}

impl NoteText {
    /// Splits a whole file into front matter and body.
    pub fn new(text: &str) -> Result<Self, NoteError> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let blank_lines = text.lines().take_while(|line| line.trim().is_empty()).count();
        let mut lines = text.split_inclusive('\n').skip(blank_lines);
        if !lines.next().is_some_and(|line| is_fence(line.trim_start())) {
            return Ok(Self::from_body(&text));
        }
        let mut front = Vec::new();
        loop {
            match lines.next() {
                Some(line) if is_fence(line) => break,
                Some(line) => front.push(with_spaces_for_indent(line.trim_end_matches('\n'))),
                None => {
                    let message =
                        "the front matter is never closed; end it with a line of `---`".into();
                    return Err(NoteError { line: blank_lines + 1, message });
                }
            }
        }
        Ok(Self { front, first_line: blank_lines + 2, body: lines.collect() })
    }

    pub fn from_body(body: &str) -> Self {
        Self { front: Vec::new(), first_line: 2, body: body.to_owned() }
    }

    pub fn body(&self) -> &str {
        &self.body
    }

    pub fn set_body(&mut self, body: &str) {
        body.clone_into(&mut self.body);
    }

    pub fn has(&self, key: &str) -> bool {
        self.lines_of(key).is_some()
    }

    /// A key's values; none if it is absent or the front matter does not parse.
    pub fn list(&self, key: &str) -> Vec<String> {
        super::front::values(self, key)
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        let yaml = serde_saphyr::to_string(&BTreeMap::from([(key, value)])).unwrap_or_default();
        self.put(key, yaml.lines().map(str::to_owned).collect());
    }

    /// Sets a key to YAML as a person typed it.
    pub fn set_yaml(&mut self, key: &str, yaml: &str) {
        self.put(key, vec![format!("{key}: {yaml}")]);
    }

    /// Sets a key to a list, or to its only item. An empty list leaves the key alone.
    pub fn set_list(&mut self, key: &str, items: &[String]) {
        match items {
            [] => {}
            [only] => self.set(key, only),
            _ => self.set(key, items),
        }
    }

    /// Sets each key that the spec has a value for.
    pub fn set_rule(&mut self, spec: &RuleSpec) {
        self.set_list("when", &spec.when);
        self.set_list("match", spec.pattern.as_slice());
        self.set_list("unless", spec.unless.as_slice());
        self.set_list("if", &spec.conditions);
        self.set_list("needs", &spec.needs);
        self.set_list("check", spec.check.as_slice());
        if spec.action != Action::Tell {
            self.set("action", spec.action);
        }
        self.set_list("breaks", &spec.breaks);
        self.set_list("keeps", &spec.keeps);
    }

    pub fn remove(&mut self, key: &str) {
        self.put(key, Vec::new());
    }

    /// Takes over every key of another note, in place of its own.
    pub fn take_keys(&mut self, other: &Self) {
        for key in other.front.iter().filter_map(|line| key_of(line)) {
            if let Some(lines) = other.lines_of(key) {
                self.put(key, other.front[lines].to_vec());
            }
        }
    }

    /// One side's note with the other's changes to keys. `None` where both changed one key, or the
    /// comments.
    pub fn merge_keys(base: &Self, ours: &Self, theirs: &Self) -> Option<Self> {
        let (kept, other) = match [base, ours, theirs].map(Self::comments) {
            [base, own, other] if other == base || other == own => (ours, theirs),
            [base, own, _] if own == base => (theirs, ours),
            _ => return None,
        };
        let mut merged = kept.clone();
        for key in other.front.iter().chain(&base.front).filter_map(|line| key_of(line)) {
            let [before, own, changed] =
                [base, kept, other].map(|note| &note.front[note.lines_of(key).unwrap_or_default()]);
            if own == before {
                merged.put(key, changed.to_vec());
            } else if changed != before && changed != own {
                return None;
            }
        }
        Some(merged)
    }

    /// The front matter as it was written.
    pub fn yaml(&self) -> String {
        self.front.join("\n")
    }

    /// The line of the file on which a line of the front matter, counted from 1, stands.
    pub(super) fn file_line(&self, yaml_line: usize) -> usize {
        self.first_line + yaml_line.saturating_sub(1)
    }

    pub(super) fn line_of(&self, key: &str) -> usize {
        self.first_line + self.lines_of(key).map_or(0, |lines| lines.start)
    }

    /// The lines of the front matter that belong to no key.
    fn comments(&self) -> Vec<&String> {
        let mut is_in_key = false;
        let is_loose = |line: &&String| {
            is_in_key = key_of(line).is_some() || (is_in_key && !line.starts_with('#'));
            !is_in_key
        };
        self.front.iter().filter(is_loose).collect()
    }

    fn put(&mut self, key: &str, lines: Vec<String>) {
        let end = self.front.len();
        self.front.splice(self.lines_of(key).unwrap_or(end..end), lines);
    }

    fn lines_of(&self, key: &str) -> Option<Range<usize>> {
        let start = self
            .front
            .iter()
            .position(|line| key_of(line).is_some_and(|own| own.eq_ignore_ascii_case(key)))?;
        let continues = |line: &&String| key_of(line).is_none() && !line.starts_with('#');
        Some(start..start + 1 + self.front[start + 1..].iter().take_while(continues).count())
    }
}

impl fmt::Display for NoteText {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A body that opens with a fence would read back as front matter.
        if !self.front.is_empty() || self.body.trim_start().starts_with("---") {
            writeln!(out, "---\n{}\n---", self.yaml())?;
        }
        writeln!(out, "{}", self.body.trim_end())
    }
}

/// A file name for a note, from the first words of its text.
pub fn slug(text: &str) -> String {
    const SKIPPED: [&str; 12] =
        ["a", "an", "the", "is", "are", "of", "to", "in", "and", "we", "this", "it"];
    let lower = text.to_lowercase().replace(['\'', '’'], "");
    let sentence = lower.split(". ").next().unwrap_or_default();
    let words = sentence
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !SKIPPED.contains(word));
    let mut slug = words.take(5).collect::<Vec<_>>().join("-");
    slug.truncate(slug.floor_char_boundary(48));
    if slug.is_empty() { "note".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

/// Editors indent with tabs and web pages with no-break spaces; YAML takes neither.
fn with_spaces_for_indent(line: &str) -> String {
    let rest = line.trim_start_matches('\t');
    "  ".repeat(line.len() - rest.len()) + &rest.replace('\u{a0}', " ")
}

fn key_of(line: &str) -> Option<&str> {
    let (key, _) = line.split_once(':')?;
    (!line.starts_with([' ', '-', '#'])).then(|| key.trim_end().trim_matches(['"', '\'']))
}
