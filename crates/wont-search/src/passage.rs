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
            Self::Report | Self::Edit => 0.3,
            Self::Command | Self::Output => 0.15,
        }
    }

    /// Whether this is the conversation itself, as opposed to the work around it.
    pub fn is_dialogue(self) -> bool {
        self <= Self::Commit
    }
}

impl Passage {
    /// The same for the same text, wherever and whenever it is indexed.
    pub fn id(&self) -> u64 {
        xxh3_64(self.text.as_bytes())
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
