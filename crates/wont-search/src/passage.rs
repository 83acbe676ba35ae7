//! The unit of search: a few hundred bytes of one voice.

use jiff::Timestamp;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

const LONGEST: usize = 900;

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub role: Role,
    pub text: String,
    pub at: Timestamp,
}

/// The numbers are stored in the index.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::FromRepr, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Role {
    Title,
    Note,
    Prompt,
    /// The agent's last words in a turn.
    Answer,
    /// Its words on the way there.
    Reply,
    /// A plan, a question to the user, or the rest of a long prompt.
    Plan,
    /// A command that describes the work: a commit, a pull request or an issue.
    Commit,
    /// What a subagent was asked and found, or a summary made at compaction.
    Report,
    Files,
    Edit,
    Command,
    Output,
}

impl Role {
    pub(super) fn stored_as(number: Option<u64>) -> Self {
        number.and_then(|number| Self::from_repr(number as u8)).unwrap_or(Self::Output)
    }

    /// How much a word here says of what the subject is about.
    pub fn weight(self) -> f32 {
        match self {
            Self::Title => 1.5,
            Self::Note | Self::Prompt | Self::Reply | Self::Answer | Self::Commit => 1.0,
            Self::Plan => 0.9,
            Self::Files => 0.6,
            Self::Report | Self::Edit => 0.5,
            Self::Command | Self::Output => 0.3,
        }
    }

    /// Whether this is the conversation itself, as opposed to the work around it.
    fn is_dialogue(self) -> bool {
        self <= Self::Commit
    }
}

impl Passage {
    /// The same for the same text, wherever and whenever it is indexed.
    pub fn id(&self) -> u64 {
        xxh3_64(self.text.as_bytes())
    }
}

/// Whether the model reads the passage at `place`. A message says at its start what it is about. The rest, and the
/// agent's words on the way, take four times as long to embed and find no more.
pub(super) fn is_embedded(passages: &[Passage], place: usize) -> bool {
    let goes_on = |place: &usize| {
        let [earlier, later] = [&passages[place - 1], &passages[*place]];
        let is_long_prompt = (earlier.role, later.role) == (Role::Prompt, Role::Plan);
        earlier.at == later.at && (earlier.role == later.role || is_long_prompt)
    };
    match passages[place].role {
        Role::Note => true,
        _ if place > 0 && goes_on(&place) => false,
        // Not every transcript marks the words that end a turn.
        Role::Reply => {
            let next = (place + 1..passages.len()).find(|place| !goes_on(place));
            let role = next.map(|place| passages[place].role);
            role.is_none_or(|role| role == Role::Prompt || !role.is_dialogue())
        }
        role => role.is_dialogue(),
    }
}

/// Adds `text` as passages, the first of which fills up the last one if that has the same role.
pub(super) fn append(passages: &mut Vec<Passage>, role: Role, text: &str, at: Timestamp) {
    for piece in pieces(text) {
        match passages.last_mut() {
            Some(last) if last.role == role && last.text.len() + piece.len() < LONGEST => {
                last.text.push('\n');
                last.text.push_str(piece);
            }
            _ => passages.push(Passage { role, text: piece.to_owned(), at }),
        }
    }
}

pub(super) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    split(text, LONGEST)
}

/// Splits at the strongest break that leaves a piece at least half full.
pub(super) fn split(text: &str, longest: usize) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let mut end = rest.floor_char_boundary(longest);
        if end < rest.len() {
            let half = rest.floor_char_boundary(longest / 2);
            let last_break =
                |mark: &&str| rest[half..end].rfind(mark).map(|at| half + at + mark.len());
            end = ["\n\n", "\n", ". ", "。", " "].iter().find_map(last_break).unwrap_or(end);
        }
        let piece = rest[..end].trim_end();
        rest = rest[end..].trim_start();
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::Role::*;
    use super::*;

    #[test]
    fn the_start_of_each_message_is_embedded_but_not_the_words_on_the_way() {
        let session = [
            (Title, 0, true),
            (Prompt, 0, true),
            (Plan, 0, false),
            (Reply, 1, false),
            (Plan, 2, true),
            (Commit, 3, true),
            (Commit, 4, true),
            (Answer, 5, true),
            (Answer, 5, false),
            (Prompt, 6, true),
            (Reply, 7, false),
            (Reply, 8, true),
            (Reply, 8, false),
            (Prompt, 9, true),
            (Reply, 10, true),
            (Files, 10, false),
            (Output, 2, false),
        ];
        let passages = session.map(|(role, second, _)| Passage {
            role,
            text: String::new(),
            at: Timestamp::from_second(second).unwrap(),
        });
        for (place, (.., expected)) in session.into_iter().enumerate() {
            assert_eq!(is_embedded(&passages, place), expected, "{place}");
        }
    }
}
