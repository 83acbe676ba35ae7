//! Secrets in a table that is drawn with bars: beside their name, or under it.

use super::names::{self, Promise};
use super::text::{run_start, window};
use super::{Candidate, values};

const BARS: [char; 4] = ['|', '│', '┃', '║'];
/// Bounds on what one name is read with, which keep the scan linear.
const LONGEST_ROW: usize = 1024;
const MOST_ROWS: usize = 2000;

/// Reads the table, if the keyword is in a cell that names a secret.
pub(super) fn read(text: &str, keyword: usize, candidates: &mut Vec<Candidate>) -> Option<()> {
    let start = run_start(text, keyword, |byte| byte != b'\n');
    let row = window(text, start, LONGEST_ROW).split('\n').next()?;
    // The bars of a regular expression have no blanks beside them.
    if !(row.contains(" | ") || row.contains(&BARS[1..])) || row.contains("||") {
        return None;
    }
    let (column, (_, name)) =
        cells(row, start).enumerate().take_while(|(_, (at, _))| *at <= keyword).last()?;
    if name.split(' ').nth(2).is_some() || name.contains(['=', ':', '(', '"']) {
        return None;
    }
    let promise = names::promise(name)?;
    let mut end = start + row.len();
    let mut lines = window(text, end, 4 * LONGEST_ROW).split_inclusive('\n').skip(1);
    let is_header = lines.next().is_some_and(is_rule);
    if !is_header || !row.contains('|') {
        let beside = cells(row, start).skip(column + 1);
        for (nth, (at, value)) in beside.enumerate() {
            if (nth == 0 && values::is_mixed(value)) || values::looks_random(value) {
                push(promise, at, value, candidates);
            }
        }
    }
    if !is_header {
        return Some(());
    }
    for line in text[end..].split_inclusive('\n').take(MOST_ROWS) {
        if !line.contains(BARS) && !is_rule(line) && line != "\n" {
            break;
        }
        if let Some((at, value)) = cells(line, end).nth(column) {
            // Where a rule stands under every row, the cells below are the names of other things.
            if values::is_mixed(value) || (promise == Promise::Password && row.contains('|')) {
                push(promise, at, value, candidates);
            }
        }
        end += line.len();
    }
    Some(())
}

/// Each cell's text, with where it starts.
fn cells(row: &str, mut at: usize) -> impl Iterator<Item = (usize, &str)> {
    row.split_inclusive(BARS).map(move |cell| {
        let content = cell.trim_start_matches([' ', '\t', '\'', '`']);
        let start = at + cell.len() - content.len();
        at += cell.len();
        (start, content.trim_end_matches(BARS).trim_end().trim_end_matches(['\'', '`']))
    })
}

fn is_rule(line: &str) -> bool {
    let is_stroke = |letter: char| "-+=|: ".contains(letter) || ('─'..='╿').contains(&letter);
    line.contains(['-', '─', '═', '━', '=']) && line.trim_end().chars().all(is_stroke)
}

fn push(promise: Promise, at: usize, value: &str, candidates: &mut Vec<Candidate>) {
    let is_secret = match promise {
        Promise::Password | Promise::Credential => value.len() >= 6 && !value.contains(' '),
        Promise::Possible => values::is_drawn_token(value),
    };
    if is_secret && !values::is_keyword(value) && !values::is_reference(value) {
        candidates.push(Candidate { kind: "password", range: at..at + value.len(), sure: false });
    }
}
