//! What went wrong in a session, and how often.

use serde::{Deserialize, Serialize};

use crate::event::{CallStatus, EventKind, ToolAction};
use crate::text::BYTES_PER_TOKEN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    /// The user rejected a call or interrupted, or the agent saved a correction.
    Correction,
    Failure,
    /// A rule turned a call back or refused it.
    Refusal,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// At most one a turn, since a rejection and an interrupt come together.
    pub corrections: usize,
    pub failures: usize,
    pub refusals: usize,
    /// All that Wont put into the agents' contexts.
    pub bytes_added: usize,
    last_corrected_turn: Option<usize>,
}

impl Setback {
    pub fn of(event: &EventKind) -> Option<Self> {
        let saves_correction = |input: &str| {
            serde_json::from_str::<serde_json::Value>(input)
                .is_ok_and(|note| note["kind"] == "correction")
        };
        match event {
            EventKind::Interrupt => Some(Self::Correction),
            EventKind::BatchEnd { rejected } if !rejected.is_empty() => Some(Self::Correction),
            EventKind::After { call, result } => match (result.status, &call.action) {
                (CallStatus::Rejected, _) => Some(Self::Correction),
                (CallStatus::Blocked, _) => Some(Self::Refusal),
                (CallStatus::Failed, _) => Some(Self::Failure),
                (_, ToolAction::Own { input }) => (call.tool.ends_with("remember")
                    && saves_correction(input))
                .then_some(Self::Correction),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Counts {
    pub fn tokens_added(&self) -> usize {
        self.bytes_added.div_ceil(BYTES_PER_TOKEN)
    }

    pub(crate) fn add(&mut self, setback: Setback, turn: usize) {
        match setback {
            Setback::Correction => {
                self.corrections +=
                    usize::from(self.last_corrected_turn.replace(turn) != Some(turn));
            }
            Setback::Failure => self.failures += 1,
            Setback::Refusal => self.refusals += 1,
        }
    }
}
