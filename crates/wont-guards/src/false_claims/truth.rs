//! What the record makes of a claim.

pub(super) enum Truth {
    Holds,
    Unknown,
    /// With the facts, as the end of a sentence.
    Contradicted(String),
}
