//! Marks for the parts of a text that cannot be known before the command runs.
//!
//! A mark travels inside strings and paths, so it survives variables, loops and nested shells. One that stands for a
//! command's output carries that command's index, so that a reader can tell what `rm $(find …)` selects.

/// Stands for any text.
pub const MARK: char = '\u{fffd}';

/// The private-use plane in which the character after a mark counts commands.
const INDEX_PLANE: u32 = 0xf_0000;

/// Whether some part of a text is unknown.
pub fn within(text: &str) -> bool {
    text.contains(MARK)
}

/// The index of the command whose output the first mark stands for.
pub fn source(text: &str) -> Option<usize> {
    index(text.split_once(MARK)?.1.chars().next()?)
}

/// The known text before the first mark and after the last.
pub fn around(text: &str) -> Option<(&str, &str)> {
    let after = text.rsplit_once(MARK)?.1;
    Some((text.split_once(MARK)?.0, after.trim_start_matches(|next| index(next).is_some())))
}

/// A text for people, with `…` for what is unknown.
pub fn display(text: &str) -> String {
    text.chars()
        .filter(|&next| index(next).is_none())
        .map(|next| if next == MARK { '…' } else { next })
        .collect()
}

pub(crate) fn text() -> String {
    MARK.to_string()
}

pub(crate) fn output_of(command: usize) -> String {
    let index = u16::try_from(command)
        .ok()
        .and_then(|index| char::from_u32(INDEX_PLANE + u32::from(index)));
    std::iter::once(MARK).chain(index).collect()
}

fn index(character: char) -> Option<usize> {
    u32::from(character)
        .checked_sub(INDEX_PLANE)
        .and_then(|index| u16::try_from(index).ok())
        .map(usize::from)
}
