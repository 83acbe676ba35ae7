//! Ranking by words and meaning together.
//!
//! Most of the model's say is on a subject as a whole, since the passage that is nearest in meaning is seldom the one
//! that has the words. Nearness is on a fixed scale, so that scores compare across indexes.

#[cfg(test)]
mod tests;

use crate::embed::Family;
use crate::index::{Index, guarded};
use crate::query::Query;
use crate::rank::{Match, Scorer, best_first, opening_factor, soft_mean};
use crate::vectors::{Meaning, Vectors};
use crate::{Result, confidence};

/// The scores of a standard deviation of nearness. A rare word scores about 8.
const PASSAGE_WEIGHT: f32 = 1.0;
const SUBJECT_WEIGHT: f32 = 3.5;
const SOFTNESS: f32 = 0.5;
/// A query that asks less than this is a name or a term more than a description, so its meaning counts for less.
const DESCRIPTIVE: f32 = 20.0;

struct Candidate {
    found: Match,
    by_words: f32,
    /// Whether the model has had its full say on it.
    is_embedded: bool,
    has_words: bool,
    nearest: Option<f32>,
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
            let family = meaning.family;
            let weight = meaning.weight * (scorer.asked() / DESCRIPTIVE).min(1.0);
            let (mut candidates, mut compared) = (Vec::new(), 0);
            for (subject, head) in self.heads.iter().enumerate() {
                if head.passages.is_empty() || !scorer.has_phrases(subject) {
                    continue;
                }
                let Match { score: by_words, confidence, lacks_a_name, .. } = scorer.judge(subject);
                let comparison = vectors.compare(self, head, meaning);
                let scores = scorer.passage_scores(subject);
                let as_whole = add_nearness(scores, &comparison.nearness, family, weight);
                let found = scorer.judge(subject);
                compared += comparison.nearness.iter().flatten().count();
                let nearest = comparison.nearness.into_iter().flatten().reduce(f32::max);
                candidates.push(Candidate {
                    found: Match {
                        score: found.score + as_whole / scorer.asked(),
                        confidence,
                        lacks_a_name,
                        ..found
                    },
                    by_words,
                    is_embedded: comparison.is_whole && nearest.is_some(),
                    has_words: scorer.has_words(subject),
                    nearest,
                });
            }
            lift_the_unembedded(&mut candidates);
            let mut listed = Vec::new();
            for Candidate { mut found, is_embedded, has_words, nearest, .. } in candidates {
                let lead = nearest.map_or(0.0, |nearness| family.lead(nearness, compared));
                let doubt = if is_embedded { family.doubt } else { 0.0 };
                found.confidence += weight * confidence::by_meaning(lead, doubt);
                if has_words || lead > 0.0 {
                    listed.push(found);
                }
            }
            Ok(best_first(listed))
        })
    }
}

/// Adds to each passage's score, and returns what the subject gains as a whole.
fn add_nearness(scores: &mut [f32], nearness: &[Option<f32>], family: &Family, weight: f32) -> f32 {
    let mut standings = Vec::new();
    for (place, (score, nearness)) in scores.iter_mut().zip(nearness).enumerate() {
        if let Some(standing) = nearness.map(|it| family.standing(it)) {
            *score += weight * PASSAGE_WEIGHT * standing.max(0.0) * opening_factor(place);
            standings.push(standing);
        }
    }
    let best = standings.iter().copied().reduce(f32::max);
    let mean = best.map_or(0.0, |best| soft_mean(&standings, best, SOFTNESS));
    weight * SUBJECT_WEIGHT * mean.max(0.0)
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
