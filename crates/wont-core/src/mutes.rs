//! The user's off switches for notes.

use serde::{Deserialize, Serialize};

/// Silences whatever it does not narrow: with no field set, every note for good.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
// A misspelt field must not read as none, which would silence the guards too.
#[serde(deny_unknown_fields)]
pub struct Mute {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Mutes(pub Vec<Mute>);

impl Mutes {
    /// One JSON object a line.
    pub fn parse(text: &str) -> Self {
        Self(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    pub fn to_text(&self) -> String {
        self.0
            .iter()
            .filter_map(|mute| serde_json::to_string(mute).ok())
            .map(|line| line + "\n")
            .collect()
    }

    pub fn in_session(mut self, session: &str) -> Self {
        self.0.retain(|mute| mute.session.as_ref().is_none_or(|own| own == session));
        self
    }

    pub fn silence_all(&self) -> bool {
        self.0.iter().any(|mute| mute.note.is_none())
    }

    pub fn silence(&self, note: &str, target: Option<&str>) -> bool {
        let covers =
            |own: &Option<String>, other: Option<&str>| own.is_none() || own.as_deref() == other;
        self.0.iter().any(|mute| covers(&mute.note, Some(note)) && covers(&mute.target, target))
    }
}

#[test]
fn a_misspelt_mute_silences_nothing() {
    let mutes =
        Mutes::parse("{\"notes\": \"pnpm\"}\r\n\r\n{\"note\": \"tabs\"}\r\n{\"note\": \"cu");
    assert_eq!([mutes.silence("tabs", None), mutes.silence("secret", None)], [true, false]);
}
