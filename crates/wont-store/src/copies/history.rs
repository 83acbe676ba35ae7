//! The versions of one file.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// Oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History(pub Vec<Version>);

/// A state in which a file was found. Clocks are the system's, in nanoseconds, like the times of files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub content: Content,
    /// The permissions. The content of a link is its target.
    pub mode: u32,
    pub is_link: bool,
    pub size: u64,
    pub modified: u64,
    /// Differs once the file has been touched.
    pub stamp: u64,
    /// When it came about. For a file that is gone, it was no later than this.
    pub changed: u64,
    /// When it was found. This orders a file's versions, and tells them apart.
    pub noticed: u64,
    /// The same by the clock that is shown to the user.
    pub at: Timestamp,
    /// The session whose hook found it.
    pub session: String,
    /// Whether git has it too.
    pub is_saved: bool,
    /// `None` until it has been held against the version before it.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// `bytes` is what the object takes on the disk.
    Stored {
        id: String,
        bytes: u64,
    },
    Skipped(Gap),
    Gone,
}

/// Why something has no copy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    Credential,
    TooLarge,
    NoRoom,
    TooManyFiles,
    OtherRepository,
    Unreadable,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// What this version did to the one before it.
    pub harm: Option<Harm>,
    /// The call that was running.
    pub call: Option<String>,
    /// Whether that call was not seen to do the harm.
    pub is_loss: bool,
    /// Whether only programs have written the file, so that the next run may well write it anew.
    pub is_output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Harm {
    Deleted,
    Emptied,
    Replaced,
    /// It is as it was committed again.
    Reverted,
    /// An earlier version was put back.
    Rescued,
}

impl Content {
    pub fn id_of(bytes: &[u8]) -> String {
        format!("{:032x}", xxh3_128(bytes))
    }

    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Stored { id, .. } => Some(id),
            _ => None,
        }
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::Stored { bytes, .. } => *bytes,
            _ => 0,
        }
    }
}

impl Version {
    /// Whether it was there, and git had no copy.
    pub fn is_unsaved(&self) -> bool {
        !self.is_saved && self.content != Content::Gone
    }

    pub fn is_stored(&self) -> bool {
        self.content.id().is_some()
    }

    pub fn harm(&self) -> Option<Harm> {
        self.verdict.as_ref()?.harm
    }

    pub fn is_loss(&self) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| verdict.is_loss)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_same_content = match (self.content.id(), other.content.id()) {
            (Some(own), Some(other)) => own == other,
            _ => (&self.content, self.size) == (&other.content, other.size),
        };
        is_same_content && (self.mode, self.is_link) == (other.mode, other.is_link)
    }
}

impl History {
    /// The latest version, if it is one that git has no copy of.
    pub fn unsaved(&self) -> Option<&Version> {
        self.0.last().filter(|version| version.is_unsaved())
    }

    /// The place of the version that did the harm which no rescue has yet made good. A loss counts before later
    /// harm, which is often an attempt to mend it, unless work has gone on from there.
    pub fn open_harm(&self) -> Option<usize> {
        let rescue = self.0.iter().rposition(|version| version.harm() == Some(Harm::Rescued));
        let since = || (rescue.map_or(0, |at| at + 1)..self.0.len()).rev();
        let latest = since().find(|at| self.0[*at].harm().is_some())?;
        let Some(loss) = since().find(|at| self.0[*at].is_loss()) else { return Some(latest) };
        let lost = self.copy_before(loss).map_or(0, |version| version.size);
        let has_gone_on = self.0[loss..latest].last().is_some_and(|later| {
            later.harm().is_none() && (later.size >= lost || later.session != self.0[loss].session)
        });
        Some(if has_gone_on { latest } else { loss })
    }

    /// The last version before this place of which there is a copy.
    pub fn copy_before(&self, at: usize) -> Option<&Version> {
        self.0[..at].iter().rfind(|version| version.is_stored())
    }

    /// Hooks that run side by side may find the same state twice, and write their lines in any order.
    pub(super) fn add(&mut self, version: Version) {
        let at = self.0.partition_point(|earlier| earlier.noticed <= version.noticed);
        match self.0[..at].last_mut() {
            Some(same) if same.noticed == version.noticed => *same = version,
            Some(earlier) if earlier.is_same_as(&version) => {
                (earlier.size, earlier.modified) = (version.size, version.modified);
                (earlier.stamp, earlier.is_saved) = (version.stamp, version.is_saved);
            }
            None if version.content == Content::Gone => {}
            _ => self.0.insert(at, version),
        }
    }
}
