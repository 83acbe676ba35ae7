//! What the record makes of a claim.

pub(super) enum Verdict {
    Holds,
    Unknown,
    /// With the facts, as the end of a sentence.
    Contradicted(String),
}
