//! A note as text, changed a key at a time so that comments, order and unknown keys stay.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::Serialize;
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;

use super::values::{MOST_ITEMS, items};
use super::{NoteError, misread};
use crate::spec::{Action, RuleSpec};
use crate::text::with_plain_line_ends;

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
        let text = with_plain_line_ends(text);
        let blank_lines = text.lines().take_while(|line| line.trim().is_empty()).count();
        let mut lines = text.split_inclusive('\n').skip(blank_lines);
        let Some(opening) = lines.next().filter(|line| is_fence(line.trim_start())) else {
            let stray = misread::stray_keys(&text, has_a_fence(&text));
            return stray.map_or_else(|| Ok(Self::from_body(&text)), Err);
        };
        // A note that was pasted from a page may be indented as a whole.
        let margin = &opening[..opening.len() - opening.trim_start().len()];
        let mut lines = lines.map(|line| line.strip_prefix(margin).unwrap_or(line));
        let mut front = Vec::new();
        loop {
            match lines.next() {
                Some(line) if is_fence(line) || line.trim_end() == "..." => break,
                // Some editors leave `{}` when the last key is taken out.
                Some(line) if matches!(line.trim_end(), "" | "{}") => front.push(String::new()),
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
        let entries = entries(self).unwrap_or_default();
        entries.iter().filter(|(own, _)| own == key).flat_map(|(_, value)| items(value)).collect()
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        if let Some(escaped) = escaped_if_fragile(&value) {
            return self.set_yaml(key, &escaped);
        }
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
        spec.near.inspect(|lines| self.set("near", lines));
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
        for key in other.keys() {
            if let Some(lines) = other.lines_of(key) {
                self.put(key, other.front[lines].to_vec());
            }
        }
    }

    /// Takes out each key that has no value.
    pub fn drop_empty_keys(&mut self) {
        let empty: Vec<String> = self
            .keys()
            .filter(|key| self.typed(key).trim().is_empty())
            .map(str::to_owned)
            .collect();
        empty.iter().for_each(|key| self.remove(key));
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
        for key in other.keys().chain(base.keys()) {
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

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.front.iter().filter_map(|line| key_of(line))
    }

    /// A key's value as it was typed.
    pub(super) fn typed(&self, key: &str) -> String {
        let entry = self.front[self.lines_of(key).unwrap_or_default()].join("\n");
        entry.split_once(':').unwrap_or_default().1.to_owned()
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
        // A fence or a key in the body could read back as those of front matter.
        let body = with_plain_line_ends(&self.body);
        if !self.front.is_empty()
            || has_a_fence(&body)
            || misread::stray_keys(&body, false).is_some()
        {
            writeln!(out, "---\n{}\n---", self.yaml())?;
        }
        writeln!(out, "{}", self.body.trim_end())
    }
}

/// Smart punctuation makes a long dash of `---`.
fn is_fence(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && line.chars().all(|c| matches!(c, '-' | '–' | '—'))
}

fn has_a_fence(text: &str) -> bool {
    first_lines(text).any(|(_, line)| is_fence(line.trim_start()))
}

fn first_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).take(12)
}

/// The value as JSON, which is YAML too, if it holds what would be taken for an editor's doing.
fn escaped_if_fragile(value: &impl Serialize) -> Option<String> {
    let json = serde_json::to_string(value).ok()?;
    let is_unseen = |c: char| {
        c.is_control()
            || c.is_whitespace() && c != ' '
            || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let escape = |c| if is_unseen(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    let marks = ["\"“", "\"‘", "\"„", r"\n", r"\r", r"\t", r"\u"];
    let bare = json.replace(r"\\", "");
    let is_fragile = bare.contains(is_unseen) || marks.iter().any(|mark| bare.contains(mark));
    is_fragile.then(|| json.chars().map(escape).collect())
}

/// Editors indent with tabs and web pages with no-break spaces; YAML takes neither.
fn with_spaces_for_indent(line: &str) -> String {
    let rest = line.trim_start_matches('\t');
    "  ".repeat(line.len() - rest.len()) + &rest.replace(['\u{a0}', '\u{202f}', '\u{3000}'], " ")
}

fn key_of(line: &str) -> Option<&str> {
    let (key, _) = line.split_once(':')?;
    (!line.starts_with([' ', '-', '#'])).then(|| key.trim_end().trim_matches(['"', '\'']))
}

pub(super) fn entries(text: &NoteText) -> Result<Vec<(String, Value)>, NoteError> {
    let yaml = text.yaml();
    if yaml.lines().all(|line| line.trim().is_empty() || line.starts_with('#')) {
        return Ok(Vec::new());
    }
    let options = serde_saphyr::options! { strict_booleans: true };
    let Entries(mut entries) = serde_saphyr::from_str_with_options(&yaml, options).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line() as usize);
        let full = error.without_snippet().to_string();
        let cause = full.split(" at line ").next().unwrap_or_default();
        // The parser's advice on its own options is no use to a user.
        let cause = cause.split(", set ").next().unwrap_or_default();
        NoteError {
            line: text.file_line(line),
            message: format!(
                "the front matter is not valid YAML ({cause}); write `key: value` and put values with symbols in single quotes"
            ),
        }
    })?;
    if yaml.contains(['“', '‘', '„']) {
        for (key, value) in entries.iter_mut().take(MOST_ITEMS) {
            if !text.typed(key).contains(['"', '\'']) {
                drop_curly_quotes(value);
            }
        }
    }
    Ok(entries)
}

/// Smart punctuation curls the quotes around a value, and YAML then takes them for a part of it.
fn drop_curly_quotes(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_curly_quotes),
        Value::String(text) => {
            let inside =
                [('“', '”'), ('‘', '’'), ('„', '“')].into_iter().find_map(|(open, close)| {
                    text.strip_prefix(open)?
                        .strip_suffix(close)
                        .filter(|inner| !inner.contains(open))
                });
            if let Some(inside) = inside {
                *text = inside.to_owned();
            }
        }
        _ => {}
    }
}

/// The keys in lower case and in order, so that `When` beside `when` can be reported.
struct Entries(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("lines of `key: value`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<String, Value>()? {
            if key.contains(':') {
                return Err(de::Error::custom("a space must follow the colon"));
            }
            self.0.push((key.to_lowercase(), value));
        }
        Ok(self)
    }
}
