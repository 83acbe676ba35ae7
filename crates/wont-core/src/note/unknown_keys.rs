//! Keys that Wont does not know. Most are another tool's and do no harm, but one that was meant to
//! narrow a rule or switch it off would leave the rule denying more than was written.

use serde_json::Value;
use wont_shell::listed;

use super::values::items;
use super::{NoteText, Scope};
use crate::rule::{Condition, Need, Trigger};

const RULE_KEYS: &str = "when match unless if needs check action breaks keeps";
/// Wont's own keys for other purposes, and those of Obsidian and of site generators.
const HARMLESS: &str = "source says reads-as corrects superseded-by date tags tag imported faded id name \
    title description summary alias aliases cssclass cssclasses permalink slug url link links related \
    author authors owner created updated modified publish published share pinned toc comments draft \
    image cover banner icon color reason why note notes example examples message topic see rationale";

const WRITE_ACTION: &str = "write `action`";

/// The words that people use for each part of a rule, and how to write that part.
const MEANINGS: [(&str, &str); 10] = [
    (
        "match matching pattern regex regexp contain containing content text grep forbid forbidden arg argument",
        "write `match`",
    ),
    (
        "unless but except excepting exception exclude excluding excluded ignore skip not allow allowed whitelist allowlist exempt",
        "write `unless` for a text, or `!GLOB` in `when` for files",
    ),
    (
        "path file glob folder dir directory include only in within under apply applies extension target scope",
        "name the files in `when`, as in `write src/**`",
    ),
    ("cwd", "write `if`, as in `if: in web`"),
    ("expire expiry until", "write `until`, as in `until: 2027-03-01`"),
    ("if condition where branch", "write `if`, as in `if: branch main`"),
    ("need require required prerequisite without", "write `needs`"),
    (
        "enable enabled disable disabled active inactive off paused muted archived deprecated",
        "write `status: archived` to switch the rule off",
    ),
    ("action severity level mode decision effect block deny warn", WRITE_ACTION),
    ("when on trigger event command tool matcher", "write `when`"),
];

/// What is wrong with an unknown key of a rule, if it may have been meant as a part of it.
pub(super) fn in_a_rule(key: &str, value: &Value, text: &NoteText) -> Option<String> {
    if changes_nothing(key, value) || (text.has("action") && meaning(key) == Some(WRITE_ACTION)) {
        return None;
    }
    match key {
        "near" => {
            return Some("write `near` as a number of lines, like 0 for the same line".to_owned());
        }
        "until" => return Some("write `until` as year-month-day, like 2027-03-01; `today` and `2 hours` also work when you save a note".to_owned()),
        _ => {}
    }
    let fix = if key == "draft" && *value == true {
        "write `status: draft`".to_owned()
    } else if key.starts_with("sta")
        && listed("disabled inactive off archived draft", &items(value).concat())
    {
        "write `status: archived` to switch the rule off".to_owned()
    } else if listed(HARMLESS, key) || is_a_date(key, value) {
        return None;
    } else if let Some(meant) = misspelt(key) {
        format!("write `{meant}`")
    } else if let Some(fix) = meaning(key) {
        fix.to_owned()
    } else if items(value).iter().any(|item| is_a_clause(item)) {
        "move its value to `when`, `if`, `needs`, `match` or `unless`".to_owned()
    } else {
        return None;
    };
    Some(format!("`{key}` is not a known key; {fix}"))
}

/// The same for a note without `when`, which is no rule although it was meant as one.
pub(super) fn in_a_plain_note(key: &str, value: &Value, _: &NoteText) -> Option<String> {
    let means_when = misspelt(key) == Some("when") || meaning(key) == Some("write `when`");
    let is_trigger =
        |item: &String| item.starts_with(char::is_lowercase) && Trigger::parse(item).is_ok();
    (means_when && !key.contains(['-', '_']) && items(value).iter().any(is_trigger))
        .then(|| format!("`{key}` is not a known key; write `when`"))
}

/// As `enabled: true` and `disabled: false` do.
fn changes_nothing(key: &str, value: &Value) -> bool {
    let word = items(value).concat().to_lowercase();
    let is_on = listed("true yes on 1", &word);
    let is_off = listed("false no off 0", &word);
    word.is_empty()
        || (is_on && listed("enabled enable active", key))
        || (is_off && listed("disabled disable inactive off paused muted archived deprecated", key))
        || (key == "scope" && word.parse::<Scope>().is_ok())
}

/// As in `created-on` and `last-match`, but not in `expires`.
fn is_a_date(key: &str, value: &Value) -> bool {
    let day = value.as_str().and_then(|text| text.get(..10)?.parse::<jiff::civil::Date>().ok());
    day.is_some() && !["expir", "until"].iter().any(|word| key.contains(word))
}

fn misspelt(key: &str) -> Option<&'static str> {
    RULE_KEYS.split(' ').find(|known| strsim::osa_distance(key, known) == 1)
}

fn meaning(key: &str) -> Option<&'static str> {
    let (first, rest) = key.split_once(['-', '_', ' ']).unwrap_or((key, ""));
    // As in `content-type` and `text-align`.
    if listed("content text", first) && !rest.is_empty() && meaning_of_word(rest).is_none() {
        return None;
    }
    meaning_of_word(first).or_else(|| meaning_of_two(first))
}

/// Keys are in lower case by now, so `excludePaths` has no seam left.
fn meaning_of_two(word: &str) -> Option<&'static str> {
    let halves = (4..word.len()).filter_map(|seam| word.split_at_checked(seam));
    let mut halves = halves.filter(|(_, rest)| *rest == "to" || meaning_of_word(rest).is_some());
    halves.find_map(|(first, _)| meaning_of_word(first))
}

fn meaning_of_word(word: &str) -> Option<&'static str> {
    let forms = [word, word.trim_end_matches('s'), word.trim_end_matches("es")];
    let found = MEANINGS.iter().find(|(words, _)| forms.iter().any(|form| listed(words, form)));
    found.map(|(_, fix)| *fix)
}

/// Whether a value reads as a condition, a glob or a regex.
fn is_a_clause(value: &str) -> bool {
    let is_one_word = !value.contains(' ');
    let has_pattern = value.contains('*')
        || [r"\b", r"\s", r"\.", r"\d", "(?"].iter().any(|it| value.contains(it));
    let is_condition = value.starts_with(char::is_lowercase)
        && value.split(' ').count() <= 4
        && !is_one_word
        && (Condition::parse(value).is_ok() || Need::parse(value).is_ok());
    (is_one_word && has_pattern) || is_condition
}
