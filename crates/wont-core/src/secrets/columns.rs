//! Secrets in rows that have no frame: CSV, TSV, aligned columns and the values of an `INSERT`.

use std::ops::Range;

use super::names::{self, Promise};
use super::text::{
    REACH, byte_at, byte_before, has_at, literal, run_end, run_start, skip_space, window,
};
use super::{Candidate, values};

const SEPARATORS: [&str; 5] = ["\t", ",", ";", "|", "  "];
/// Bounds on what one name is read with, which keep the scan linear.
const MOST_ROWS: usize = 2000;
const LONGEST_ROW: usize = 1024;

/// Reads the column that the name heads, if it heads one.
pub(super) fn read(text: &str, name: &Range<usize>, candidates: &mut Vec<Candidate>) {
    let ends_a_cell =
        b"\t,;|\r\n\"`)".contains(&byte_at(text, name.end)) || text[name.end..].starts_with("  ");
    if ends_a_cell
        && matches!(
            names::promise(&text[name.clone()]),
            Some(Promise::Password | Promise::Credential)
        )
    {
        read_rows(text, name.start, candidates);
        read_insert(text, name.start, candidates);
    }
}

fn read_rows(text: &str, name: usize, candidates: &mut Vec<Candidate>) -> Option<()> {
    let start = run_start(text, name, |byte| byte != b'\n');
    let (header, _) = window(text, start, LONGEST_ROW).split_once('\n')?;
    let separator = SEPARATORS.into_iter().find(|separator| header.trim().contains(separator))?;
    let heads = cells(header, start, separator);
    let is_name = |cell: &Range<usize>| {
        !cell.is_empty()
            && text[cell.clone()]
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_- ".contains(&byte))
    };
    // Code and prose put a blank after a comma.
    if byte_before(text, start) != b'\n' || header.contains(", ") || !heads.iter().all(is_name) {
        return None;
    }
    let column = heads.iter().position(|cell| cell.contains(&name))?;
    let mut at = start + header.len() + 1;
    for _ in 0..MOST_ROWS {
        let line = window(text, at, LONGEST_ROW).split_inclusive('\n').next()?;
        let row = cells(line, at, separator);
        // A row without a value may be the next header, from which the scan goes on.
        if row.len() != heads.len() || text[row[column].clone()] == text[heads[column].clone()] {
            break;
        }
        if values::is_mixed(&text[row[column].clone()]) {
            push(text, row[column].clone(), candidates);
        }
        at += line.len();
    }
    Some(())
}

/// Where each cell's text is, without its blanks and quotes.
fn cells(line: &str, mut at: usize, separator: &str) -> Vec<Range<usize>> {
    let mut cells = Vec::new();
    for cell in line.split(separator) {
        let content = cell.trim_start_matches([' ', '"']);
        let start = at + cell.len() - content.len();
        let length = content.trim_end().trim_end_matches('"').len();
        if length > 0 || separator != "  " {
            cells.push(start..start + length);
        }
        at += cell.len() + separator.len();
    }
    cells
}

/// `(name, password) VALUES ('bob', '…'), (…)`
fn read_insert(text: &str, name: usize, candidates: &mut Vec<Candidate>) -> Option<()> {
    let mut at = skip_space(text, name + window(text, name, REACH).find(')')? + 1);
    if !has_at(text, at, "values") {
        return None;
    }
    let column = text[run_start(text, name, |byte| byte != b'(')..name].matches(',').count();
    at += "values".len();
    for _ in 0..MOST_ROWS {
        at = skip_space(text, at);
        if byte_at(text, at) != b'(' {
            break;
        }
        let (row, mut index, mut depth) = (window(text, 0, at + LONGEST_ROW), 0, 0);
        loop {
            match *row.as_bytes().get(at)? {
                b'(' => depth += 1,
                b')' => depth -= 1,
                b',' if depth == 1 => index += 1,
                b'\'' => {
                    let string = literal(row, at).range;
                    at = string.end;
                    if index == column {
                        push(text, string, candidates);
                    }
                }
                _ => {}
            }
            at += 1;
            if depth == 0 {
                break;
            }
        }
        at = run_end(text, at, |byte| byte == b',');
    }
    Some(())
}

fn push(text: &str, range: Range<usize>, candidates: &mut Vec<Candidate>) {
    let value = &text[range.clone()];
    if value.len() >= 6
        && !value.contains(' ')
        && !values::is_keyword(value)
        && !values::is_reference(value)
    {
        candidates.push(Candidate { kind: "password", range, sure: false });
    }
}
