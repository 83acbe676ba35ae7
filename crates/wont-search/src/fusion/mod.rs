//! Ranking by words and meaning together: each passage's nearness to the query is added to its score by words.
//!
//! The constants are on the scale of the E5 models. Being fixed, they let scores compare across indexes.

#[cfg(test)]
mod tests;

use crate::Result;
use crate::index::{Index, guarded};
use crate::query::Query;
use crate::rank::{Match, Scorer, best_first, opening_factor};
use crate::vectors::{Meaning, Vectors};

/// The nearness of texts that have nothing to do with each other. A passage that answers a query has about 0.38.
const UNRELATED: f32 = 0.28;
/// The score of a unit of nearness. A rare word scores about 8.
const WEIGHT: f32 = 200.0;
const NEIGHBOUR_SHARE: f32 = 0.2;
/// A query that asks less than this is a name or a term more than a description, so its meaning counts for less.
const DESCRIPTIVE: f32 = 20.0;
/// How near a subject with none of the query's words must be to be listed, and how much nearer for each e-fold of
/// passages, since among many some are near by chance.
const LISTED: f32 = 0.315;
const LISTED_GROWTH: f32 = 0.004;

struct Candidate {
    found: Match,
    by_words: f32,
    /// Whether the model has had its full say on it.
    is_embedded: bool,
    has_words: bool,
    nearest: f32,
}

impl Index {
    /// Best first.
    pub fn search_with_meaning(
        &self,
        query: &Query,
        meaning: &Meaning,
        vectors: &Vectors,
    ) -> Result<Vec<Match>> {
        guarded(|| {
            let mut scorer = Scorer::of(self, query)?;
            let weight = WEIGHT * meaning.weight * (scorer.asked() / DESCRIPTIVE).min(1.0);
            let (mut candidates, mut compared) = (Vec::new(), 0);
            for (subject, head) in self.heads.iter().enumerate() {
                if head.passages.is_empty() || !scorer.has_phrases(subject) {
                    continue;
                }
                let by_words = scorer.judge(subject).score;
                let comparison = vectors.compare(self, head, meaning);
                add_nearness(scorer.passage_scores(subject), &comparison.nearness, weight);
                compared += comparison.nearness.iter().flatten().count();
                let nearest = comparison.nearness.iter().flatten().copied().reduce(f32::max);
                candidates.push(Candidate {
                    found: scorer.judge(subject),
                    by_words,
                    is_embedded: comparison.is_whole && nearest.is_some(),
                    has_words: scorer.has_words(subject),
                    nearest: nearest.unwrap_or_default(),
                });
            }
            lift_the_unembedded(&mut candidates);
            let near_enough = LISTED + LISTED_GROWTH * (compared.max(1) as f32).ln();
            let listed =
                candidates.into_iter().filter(|it| it.has_words || it.nearest >= near_enough);
            Ok(best_first(listed.map(|it| it.found).collect()))
        })
    }
}

fn add_nearness(scores: &mut [f32], nearness: &[Option<f32>], weight: f32) {
    let gain = |place: usize| {
        let nearness = nearness.get(place).copied().flatten()?;
        Some(weight * (nearness - UNRELATED).max(0.0) * opening_factor(place))
    };
    for (place, score) in scores.iter_mut().enumerate() {
        if let Some(own) = gain(place) {
            let neighbours = [place.checked_sub(1).and_then(gain), gain(place + 1)];
            *score += own + NEIGHBOUR_SHARE * neighbours.into_iter().flatten().fold(0.0, f32::max);
        }
    }
}

/// Meaning only ever adds, so a subject without vectors would sink. It keeps the rank that its words earn among the
/// embedded ones: third by words, it gains what the third place gained.
fn lift_the_unembedded(candidates: &mut [Candidate]) {
    let embedded = candidates.iter().filter(|it| it.is_embedded);
    let (mut before, mut after): (Vec<_>, Vec<_>) =
        embedded.map(|it| (it.by_words, it.found.score)).unzip();
    let Some(last) = before.len().checked_sub(1) else { return };
    before.sort_by(|a, b| b.total_cmp(a));
    after.sort_by(|a, b| b.total_cmp(a));
    for Candidate { found, by_words, .. } in candidates.iter_mut().filter(|it| !it.is_embedded) {
        let rank = before.partition_point(|score| score > by_words).min(last);
        found.score = found.score.max(*by_words + after[rank] - before[rank]);
    }
}
