//! Ways of typing a note that YAML or Markdown would read as something else, with no error.

use serde_json::Value;
use wont_shell::listed;

use super::values::items;
use super::{Kind, NoteError};
use crate::rule::Trigger;

/// Refuses a value that would make a rule that quietly differs from the one that was meant.
pub(super) fn in_value(key: &str, value: &Value, typed: &str) -> Result<(), String> {
    let is_regex = matches!(key, "match" | "unless");
    let is_clause = matches!(key, "when" | "if" | "needs");
    if is_regex && is_not_text(typed, value) {
        return Err(format!("YAML does not read this `{key}` as text; put it in single quotes"));
    }
    if (is_regex || is_clause) && typed.lines().any(|line| is_cut_at_a_hash(line, value, is_regex))
    {
        return Err(format!(
            "YAML takes the `#` in this `{key}` for a comment; put the value in single quotes"
        ));
    }
    let clauses = if is_clause { items(value) } else { Vec::new() };
    let commands = clauses.iter().filter(|clause| {
        listed("run ran fail", &clause.split(' ').next().unwrap_or_default().to_lowercase())
    });
    let is_a_flag =
        |word: &&str| word.starts_with(['–', '—']) && word.ends_with(char::is_alphanumeric);
    match commands.flat_map(|clause| clause.split(' ')).find(is_a_flag) {
        Some(flag) => Err(format!("`{flag}` begins with a long dash; type `-` or `--`")),
        None => Ok(()),
    }
}

/// Keys under a title, in a code block or without their fences would read as mere text.
pub(super) fn stray_keys(text: &str, has_a_fence: bool) -> Option<NoteError> {
    let lines: Vec<(usize, &str)> =
        text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).take(6).collect();
    let value = |place: usize, key: &str| {
        let rest = lines[place].1.strip_prefix(key)?.trim_start().strip_prefix([':', '='])?;
        let next = lines.get(place + 1).map_or("", |(_, line)| line);
        let value = if rest.trim().is_empty() { next } else { rest };
        value.split(',').next().map(|item| item.trim_matches([' ', '-', '[', ']', '"', '\'']))
    };
    let has_action =
        (0..lines.len()).any(|it| value(it, "action").or(value(it, "Action")).is_some());
    let is_key = |&place: &usize| {
        let when = value(place, "when").or(value(place, "When").filter(|_| has_action));
        when.is_some_and(|when| has_a_fence || has_action || Trigger::parse(when).is_ok())
            || value(place, "kind").is_some_and(|kind| has_a_fence || kind.parse::<Kind>().is_ok())
    };
    let place = (0..lines.len().min(4)).find(is_key)?;
    let message = "keys count only in front matter; begin the file with a line of `---`, and put \
        another after the keys";
    Some(NoteError { line: lines[place].0 + 1, message: message.into() })
}

/// Git's markers of a merge that was never finished, unless a code block only shows them.
pub(super) fn conflict_markers(text: &str) -> Option<NoteError> {
    let (mut is_code, mut opened) = (false, None);
    for (index, line) in text.lines().enumerate() {
        is_code ^= line.starts_with("```") || line.starts_with("~~~");
        if !is_code && line.starts_with("<<<<<<<") {
            opened.get_or_insert(index + 1);
        } else if let Some(line) = opened.filter(|_| line.starts_with(">>>>>>>")) {
            let message = "a merge conflict begins here; keep one side and take out the markers";
            return Some(NoteError { line, message: message.into() });
        }
    }
    None
}

/// Whether YAML took a regex for a comment, a tag or a number, as it does `#fff`, `!important` and `1.10`.
fn is_not_text(typed: &str, value: &Value) -> bool {
    let typed = typed.lines().next().unwrap_or_default().trim();
    match value {
        Value::Null => !typed.is_empty(),
        Value::String(_) => typed.starts_with(['!', '&']),
        Value::Number(number) => typed != number.to_string(),
        _ => false,
    }
}

/// A real comment has a space after its `#`, is prose, and follows a value that is complete.
fn is_cut_at_a_hash(line: &str, value: &Value, is_regex: bool) -> bool {
    let Some((before, after)) = line.split_once(" #") else { return false };
    let (before, items) = (before.trim(), items(value));
    let was_kept = items.iter().any(|item| item.contains(" #") || item.starts_with('#'));
    let is_closed = before.is_empty()
        || before.starts_with(['\'', '"', '[', '|', '>'])
        || before.ends_with(['\'', '"']);
    let is_open = [r"\s*", r"\s+", "|", "^"].iter().any(|end| before.ends_with(end));
    let goes_on =
        is_regex && (is_open || ["\\", "]+", "]*", "]{"].iter().any(|it| after.contains(it)));
    !was_kept && !is_closed && (goes_on || !after.starts_with([' ', '#']))
}
