//! Reads a note's front matter.

use serde_json::Value;

use super::compose::entries;
use super::values::{MOST_ITEMS, items, plain};
use super::{Author, Kind, Note, NoteError, NoteText, misread, unknown_keys, until};
use crate::keyword;
use crate::note::Revisit;
use crate::secrets::redact;
use crate::text::{excerpt, one_line};

const RULE_LISTS: [&str; 5] = ["when", "if", "needs", "breaks", "keeps"];

pub(super) fn read(text: &NoteText) -> Result<Note, NoteError> {
    let mut note = Note::default();
    let at_margin: Vec<String> = text.keys().map(str::to_lowercase).collect();
    if at_margin.len() > MOST_ITEMS {
        let message = format!("a note may have at most {MOST_ITEMS} keys");
        return Err(NoteError { line: text.file_line(1), message });
    }
    let mut seen: Vec<String> = Vec::new();
    for (key, value) in entries(text)? {
        let at = |message| NoteError { line: text.line_of(&key), message };
        if seen.contains(&key) {
            return Err(at(format!("`{key}` is given twice; keep one")));
        }
        // Keys are changed line by line.
        if !at_margin.contains(&key) {
            return Err(at(format!("write `{}: value` at the start of a line", excerpt(&key, 40))));
        }
        check_typing(&key, &value, text)
            .and_then(|()| assign(&mut note, &key, value))
            .map_err(at)?;
        seen.push(key);
    }
    let is_rule = !note.spec.when.is_empty();
    let fault_of = if is_rule { unknown_keys::in_a_rule } else { unknown_keys::in_a_plain_note };
    for (key, value) in &note.other {
        if let Some(message) = fault_of(key, value, text) {
            return Err(NoteError { line: text.line_of(key), message });
        }
    }
    if is_rule && !text.has("kind") {
        note.kind = Kind::Rule;
    }
    if is_rule && note.kind != Kind::Decision && note.decision.branch.is_some() {
        let message =
            "`branch` says where a decision was made; write `if`, as in `if: branch main`";
        return Err(NoteError { line: text.line_of("branch"), message: message.into() });
    }
    Ok(note)
}

fn check_typing(key: &str, value: &Value, text: &NoteText) -> Result<(), String> {
    if RULE_LISTS.contains(&key) && items(value).len() > MOST_ITEMS {
        return Err(format!("`{key}` may list at most {MOST_ITEMS} items; split the note"));
    }
    misread::in_value(key, value, &text.typed(key))
}

fn assign(note: &mut Note, key: &str, value: Value) -> Result<(), String> {
    if value.is_null() {
        return Ok(());
    }
    let one = || match &value {
        Value::Array(_) | Value::Object(_) => {
            Err(format!("`{key}` takes one value; put it in single quotes"))
        }
        scalar => Ok(plain(scalar)),
    };
    let list = || items(&value);
    // YAML ends a block of text with a line break, which nobody means as a part of the regex.
    let regex =
        |text: String| Some(text.trim_end_matches('\n').to_owned()).filter(|it| !it.is_empty());
    // A note that was edited by hand never passed through the store.
    let told = || list().iter().map(|item| one_line(&redact(item))).collect::<Vec<_>>();
    match key {
        "kind" => note.kind = keyword(key, &one()?)?,
        "status" => note.status = keyword(key, &one()?)?,
        "by" if plain(&value).eq_ignore_ascii_case("agent") => note.author = Author::Agent,
        "by" if plain(&value).eq_ignore_ascii_case("wont") => note.author = Author::Wont,
        "role" if let Ok(role) = plain(&value).parse() => note.role = Some(role),
        "due" => {
            note.due =
                Some(one()?.parse().map_err(|_| "write `due` as year-month-day, like 2027-03-01")?)
        }
        "priority" => note.priority = Some(list().join(" ")),
        "cites" => note.cites = told(),
        "rejected" => note.decision.rejected = told(),
        "revisit" => note.decision.revisit = told().iter().map(|it| Revisit::parse(it)).collect(),
        "branch" => note.decision.branch = told().pop(),
        "stage" if let Ok(stage) = plain(&value).parse() => note.stage = Some(stage),
        "supersedes" => note.supersedes = list(),
        "when" => note.spec.when = list(),
        "match" => note.spec.pattern = regex(one()?),
        "unless" => note.spec.unless = regex(one()?),
        "near" if let Ok(lines) = plain(&value).parse() => note.spec.near = Some(lines),
        "until" if let Some(end) = until::parse(&plain(&value)) => note.until = Some(end),
        "follows" => note.follows = Some(list().concat()),
        "if" => note.spec.conditions = list(),
        "needs" => note.spec.needs = list(),
        "check" => note.spec.check = Some(one()?),
        "action" => note.spec.action = keyword(key, &one()?)?,
        "breaks" => note.spec.breaks = list(),
        "keeps" => note.spec.keeps = list(),
        _ => drop(note.other.insert(key.to_owned(), value)),
    }
    Ok(())
}
