//! Brace expansion: `{a,b}` and `{1..3}`.

use crate::syntax::Piece;
use crate::{ShellError, unknown};

/// A longer sequence is one unknown word.
const MAX_SEQUENCE: u64 = 1_000;
/// How many parts expansion may copy or scan for one word.
const MAX_WORK: usize = 1_000_000;

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Bare(char),
    Other(&'a Piece),
}

/// The words that a word stands for, or `None` if it has no braces to expand.
pub fn expand(pieces: &[Piece]) -> Result<Option<Vec<Vec<Part<'_>>>>, ShellError> {
    if !pieces.iter().any(|piece| matches!(piece, Piece::Bare(text) if text.contains('{'))) {
        return Ok(None);
    }
    let mut parts = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Bare(text) => parts.extend(text.chars().map(Part::Bare)),
            other => parts.push(Part::Other(other)),
        }
    }
    let (mut pending, mut done, mut work) = (vec![parts], Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let Some((open, close, choices)) = first_group(&word) else {
            done.push(word);
            continue;
        };
        work += word.len() * choices.len();
        if work > MAX_WORK {
            return Err(ShellError::TooLarge);
        }
        pending.extend(
            choices.iter().rev().map(|choice| [&word[..open], choice, &word[close + 1..]].concat()),
        );
    }
    Ok((work > 0).then_some(done))
}

/// The first group to close that has choices: where it opens and closes, and the choices.
fn first_group<'a>(word: &[Part<'a>]) -> Option<(usize, usize, Vec<Vec<Part<'a>>>)> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (at, part) in word.iter().enumerate() {
        match (part, open.last_mut()) {
            (Part::Bare('{'), _) => open.push(vec![at]),
            (Part::Bare(','), Some(bounds)) => bounds.push(at),
            (Part::Bare('}'), Some(bounds)) => {
                bounds.push(at);
                let choices = match bounds.len() {
                    2 => sequence(&word[bounds[0] + 1..at]),
                    _ => Some(
                        bounds.windows(2).map(|pair| word[pair[0] + 1..pair[1]].to_vec()).collect(),
                    ),
                };
                if let Some(choices) = choices {
                    return Some((bounds[0], at, choices));
                }
                open.pop();
            }
            _ => {}
        }
    }
    None
}

fn sequence<'a>(inside: &[Part<'a>]) -> Option<Vec<Vec<Part<'a>>>> {
    let characters = inside
        .iter()
        .take(40)
        .map(|part| if let Part::Bare(bare) = part { Some(*bare) } else { None });
    let text: String = characters.collect::<Option<_>>()?;
    let (from, to) = text.split_once("..")?;
    let items: Vec<String> =
        match (from.parse::<i64>(), to.parse::<i64>(), from.as_bytes(), to.as_bytes()) {
            (Ok(first), Ok(last), ..) if first.abs_diff(last) < MAX_SEQUENCE => {
                let width = if from.starts_with('0') { from.len() } else { 0 };
                (first.min(last)..=first.max(last))
                    .map(|number| format!("{number:0width$}"))
                    .collect()
            }
            (Ok(_), ..) => vec![unknown::text()],
            (_, _, [first @ b'A'..=b'z'], [last @ b'A'..=b'z']) => (*first.min(last)
                ..=*first.max(last))
                .map(|letter| char::from(letter).into())
                .collect(),
            _ => return None,
        };
    Some(items.iter().map(|item| item.chars().map(Part::Bare).collect()).collect())
}
