//! Whether a match is an answer, or only the nearest of many things that are none.

/// From this on a match is not weak.
pub(super) const CLEAR: f32 = 1.0;
/// For what was picked by a filter or a quoted phrase, on which the model has no say.
pub(super) const CERTAIN: f32 = f32::INFINITY;
/// A query counts as at least so many rare words, so that a match that holds all of a short one is clear.
const SHORTEST_QUERY: f32 = 2.5;
/// In a large index, no question with an answer stayed below this. Chance often gives more, but a weak hit costs less
/// than a lost one.
const BY_CHANCE: f32 = 0.3;
/// In bytes of text. In less, fewer words meet by chance, and more of a fair question's words are missing.
const LARGE_INDEX: f32 = 1e6;
/// What a standard deviation of nearness is worth.
const PER_LEAD: f32 = 0.4;
/// The model reads only some passages, so it must not outvote words that stand in the others.
const FARTHEST: f32 = -2.0;

/// A long query may be matched in part, and a short one must be matched nearly whole. `asked` is in rare words.
///
/// A name that stands only in a command of a long session scores next to nothing, and is still what was asked for. So
/// it is enough that some passage has `held` most of the query.
pub(super) fn by_words(score: f32, fit: f32, held: f32, asked: f32) -> f32 {
    (score * fit * asked.max(SHORTEST_QUERY)).max(held.powi(3) * SHORTEST_QUERY)
}

/// What is added for a subject whose nearest passage has this `lead` over chance.
pub(super) fn by_meaning(lead: f32, doubt: f32) -> f32 {
    PER_LEAD * if lead < 0.0 { doubt * lead.max(FARTHEST) } else { lead }
}

/// The confidence that chance reaches in an index of so many bytes of text.
pub(super) fn by_chance(bytes: f32) -> f32 {
    BY_CHANCE * (bytes / LARGE_INDEX).min(1.0).sqrt()
}
