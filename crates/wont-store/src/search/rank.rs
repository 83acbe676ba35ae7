//! Scoring subjects by BM25, over their passages and as wholes.
//!
//! A subject's passages are averaged softly, not maximised: the longer a session, the likelier that
//! one of them fits by chance.

use std::ops::Range;

use tantivy::query::{EnableScoring, PhraseQuery, Query as _};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, TERMINATED, Term};

use super::Result;
use super::index::{Head, Index, Segment, TEXT, guarded};
use super::query::{Clause, Query};

const IN_PASSAGE: Bm25 = Bm25 { saturation: 1.2, length_share: 0.6 };
const IN_SUBJECT: Bm25 = Bm25 { saturation: 6.0, length_share: 0.95 };
const WHOLE_WEIGHT: f32 = 0.35;
/// Near zero only the best passage counts; the higher, the nearer to a plain mean.
const SOFTNESS: f32 = 2.5;
const SYNONYM_WEIGHT: f32 = 0.75;
const PAIR_WEIGHT: f32 = 0.35;
const PAIR_SLOP: u32 = 5;
/// A session's opening says what it is for. The bonus halves after five passages.
const OPENING_BONUS: f32 = 0.25;
/// Passages imagined beside the real ones, so that a word is not taken for common when there are
/// only a few.
const BACKGROUND: f32 = 200.0;

/// A subject that holds some of the query.
#[derive(Clone, Debug)]
pub struct Match {
    pub head: Head,
    /// Relative to what the query asks, so that it compares across indexes. About 1 when all its
    /// words are there.
    pub score: f32,
    /// The place of its best passage among its own.
    pub passage: usize,
    /// That passage's score, relative to what the query asks.
    pub fit: f32,
    /// That passage's score, in words that occur nowhere else.
    pub evidence: f32,
    /// How many of the query's own words that passage holds.
    pub words: u8,
}

struct Bm25 {
    saturation: f32,
    length_share: f32,
}

/// Where a term or a phrase occurs.
#[derive(Default)]
struct Occurrences {
    /// Passages, numbered across all subjects, each with its score before rarity.
    passages: Vec<(u32, f32)>,
    /// Subjects, each with its weighted count.
    subjects: Vec<(usize, f32)>,
    /// The number of passages, each counted by its weight.
    spread: f32,
}

pub(super) struct Scorer<'a> {
    index: &'a Index,
    /// Where each subject's passages stand in `passages`.
    ranges: Vec<Range<usize>>,
    mean_passage: f32,
    mean_subject: f32,
    /// The number of passages, each counted by its weight.
    size: f32,
    passages: Vec<f32>,
    words: Vec<u8>,
    wholes: Vec<f32>,
    phrases: Vec<usize>,
    phrases_asked: usize,
    /// The rarity of all the query's words together.
    pub asked: f32,
}

impl Index {
    /// Every subject, at its first passage and with no score.
    pub fn everything(&self) -> Vec<Match> {
        let unscored = |head: &Head| Match {
            head: head.clone(),
            score: 0.0,
            passage: 0,
            fit: 0.0,
            evidence: 0.0,
            words: 0,
        };
        self.heads.iter().filter(|head| !head.passages.is_empty()).map(unscored).collect()
    }

    /// Best first.
    pub fn search(&self, query: &Query) -> Result<Vec<Match>> {
        guarded(|| {
            let scorer = Scorer::of(self, query)?;
            let held =
                (0..self.heads.len()).filter(|&n| scorer.has_words(n) && scorer.has_phrases(n));
            Ok(best_first(held.map(|subject| scorer.judge(subject)).collect()))
        })
    }
}

pub(super) fn best_first(mut matches: Vec<Match>) -> Vec<Match> {
    matches.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.head.key.cmp(&b.head.key)));
    matches
}

/// What a passage gains by its place in its subject.
pub(super) fn opening_factor(place: usize) -> f32 {
    1.0 + OPENING_BONUS / (1.0 + place as f32 / 5.0)
}

impl<'a> Scorer<'a> {
    pub fn of(index: &'a Index, query: &Query) -> Result<Self> {
        let mut scorer = Self::new(index)?;
        query.clauses.iter().try_for_each(|clause| scorer.add(clause))?;
        Ok(scorer)
    }

    pub fn has_words(&self, subject: usize) -> bool {
        self.wholes[subject] > 0.0
    }

    pub fn has_phrases(&self, subject: usize) -> bool {
        self.phrases[subject] == self.phrases_asked
    }

    pub fn passage_scores(&mut self, subject: usize) -> &mut [f32] {
        &mut self.passages[self.ranges[subject].clone()]
    }

    fn new(index: &'a Index) -> Result<Self> {
        let (mut tokens, mut documents) = (0, 0);
        for segment in &index.segments {
            tokens += segment.reader.inverted_index(TEXT)?.total_num_tokens();
            documents += u64::from(segment.reader.max_doc());
        }
        let mut passages = 0;
        let next_range = |head: &Head| {
            passages += head.passages.len();
            passages - head.passages.len()..passages
        };
        let ranges = index.heads.iter().map(next_range).collect();
        let subjects = index.heads.len();
        Ok(Self {
            index,
            ranges,
            mean_passage: tokens as f32 / documents.saturating_sub(subjects as u64).max(1) as f32,
            mean_subject: index.heads.iter().map(|head| head.length).sum::<f32>() / subjects as f32,
            size: index.heads.iter().map(|head| head.size).sum::<f32>() + BACKGROUND,
            passages: vec![0.0; passages],
            words: vec![0; passages],
            wholes: vec![0.0; subjects],
            phrases: vec![0; subjects],
            phrases_asked: 0,
            asked: 0.0,
        })
    }

    fn add(&mut self, clause: &Clause) -> Result<()> {
        match clause {
            Clause::Word { term, synonyms } => {
                let own = self.occurrences(std::slice::from_ref(term), 0)?;
                own.passages.iter().for_each(|&(passage, _)| self.words[passage as usize] += 1);
                self.asked += rarity(own.spread, self.size);
                let mut forms = vec![(own, 1.0)];
                for synonym in synonyms.chunks(1) {
                    forms.push((self.occurrences(synonym, 0)?, SYNONYM_WEIGHT));
                }
                self.credit(&forms);
            }
            Clause::Pair(terms) => {
                self.credit(&[(self.occurrences(terms, PAIR_SLOP)?, PAIR_WEIGHT)])
            }
            Clause::Phrase(terms) => {
                self.phrases_asked += 1;
                let found = self.occurrences(terms, 0)?;
                found.subjects.iter().for_each(|&(subject, _)| self.phrases[subject] += 1);
                self.credit(&[(found, 1.0)]);
            }
        }
        Ok(())
    }

    /// Gives each passage and subject its best score among the forms of one clause, each with its
    /// weight. No form counts as rarer than the first, which is the one asked for.
    fn credit(&mut self, forms: &[(Occurrences, f32)]) {
        let (mut passages, mut wholes) = (Vec::new(), Vec::new());
        let asked = &forms[0].0;
        for (form, weight) in forms {
            let worth = weight * rarity(form.spread.max(asked.spread), self.size);
            passages.extend(
                form.passages.iter().map(|&(passage, score)| (passage as usize, worth * score)),
            );
            let worth = weight
                * rarity(
                    form.subjects.len().max(asked.subjects.len()) as f32,
                    self.wholes.len() as f32,
                );
            wholes.extend(form.subjects.iter().map(|&(subject, count)| {
                (
                    subject,
                    worth
                        * IN_SUBJECT
                            .reward(count, self.index.heads[subject].length / self.mean_subject),
                )
            }));
        }
        add_best(&mut self.passages, passages);
        add_best(&mut self.wholes, wholes);
    }

    fn occurrences(&self, terms: &[String], slop: u32) -> Result<Occurrences> {
        let mut found = Occurrences::default();
        let mut heads = self.index.heads.iter().enumerate().peekable();
        for (number, segment) in self.index.segments.iter().enumerate() {
            let lengths = segment.reader.get_fieldnorms_reader(TEXT)?;
            each_posting(segment, terms, slop, |doc, count| {
                while heads
                    .next_if(|(_, head)| (head.segment, head.passages.end) <= (number, doc))
                    .is_some()
                {}
                // A deleted passage has no head.
                let owner = heads
                    .peek()
                    .filter(|(_, head)| head.segment == number && head.passages.contains(&doc));
                let Some(&(subject, head)) = owner else { return };
                let place = doc - head.passages.start;
                let weight = segment.role(doc).weight() * opening_factor(place as usize);
                let score = weight
                    * IN_PASSAGE
                        .reward(count as f32, lengths.fieldnorm(doc) as f32 / self.mean_passage);
                found.passages.push((self.ranges[subject].start as u32 + place, score));
                found.spread += weight;
                match found.subjects.last_mut() {
                    Some((last, sum)) if *last == subject => *sum += weight * count as f32,
                    _ => found.subjects.push((subject, weight * count as f32)),
                }
            })?;
        }
        Ok(found)
    }

    pub fn judge(&self, subject: usize) -> Match {
        let range = &self.ranges[subject];
        let scores = &self.passages[range.clone()];
        let keep_best = |best: (usize, f32), (place, &score): (usize, &f32)| {
            if score > best.1 { (place, score) } else { best }
        };
        let (passage, best) = scores.iter().enumerate().fold((0, 0.0), keep_best);
        let share = |score: f32| ((score - best) / SOFTNESS).exp();
        let unmatched = share(0.0);
        let sum: f32 =
            scores.iter().map(|&score| if score > 0.0 { share(score) } else { unmatched }).sum();
        let soft_mean = best + SOFTNESS * (sum / scores.len() as f32).ln();
        Match {
            head: self.index.heads[subject].clone(),
            score: (soft_mean + WHOLE_WEIGHT * self.wholes[subject]) / self.asked,
            passage,
            fit: best / self.asked,
            evidence: best / rarity(1.0, self.size),
            words: self.words[range.start + passage],
        }
    }
}

/// Adds to each total the best of the scores offered for it.
fn add_best(totals: &mut [f32], mut offered: Vec<(usize, f32)>) {
    // They come in a few sorted runs, which a stable sort merges quickly.
    offered.sort_by_key(|&(place, _)| place);
    for offers in offered.chunk_by(|a, b| a.0 == b.0) {
        totals[offers[0].0] += offers.iter().map(|&(_, score)| score).fold(0.0, f32::max);
    }
}

/// Calls `visit` with each document that holds the terms, in order, and how often it does.
fn each_posting(
    segment: &Segment,
    terms: &[String],
    slop: u32,
    mut visit: impl FnMut(DocId, u32),
) -> Result<()> {
    let terms: Vec<_> = terms.iter().map(|term| Term::from_field_text(TEXT, term)).collect();
    if let [term] = &terms[..] {
        let postings = segment
            .reader
            .inverted_index(TEXT)?
            .read_block_postings(term, IndexRecordOption::WithFreqs);
        let Some(mut block) = postings.map_err(tantivy::TantivyError::from)? else { return Ok(()) };
        while !block.docs().is_empty() {
            block.docs().iter().zip(block.freqs()).for_each(|(&doc, &count)| visit(doc, count));
            block.advance();
        }
        return Ok(());
    }
    let mut phrase = PhraseQuery::new(terms);
    phrase.set_slop(slop);
    let weight = phrase.weight(EnableScoring::disabled_from_schema(segment.reader.schema()))?;
    let mut docs = weight.scorer(&segment.reader, 1.0)?;
    while docs.doc() != TERMINATED {
        visit(docs.doc(), 1);
        docs.advance();
    }
    Ok(())
}

impl Bm25 {
    /// For `count` occurrences in a text that is `length` times the mean.
    fn reward(&self, count: f32, length: f32) -> f32 {
        let Self { saturation, length_share } = self;
        count * (saturation + 1.0)
            / (count + saturation * (1.0 - length_share + length_share * length))
    }
}

/// BM25's inverse document frequency.
fn rarity(holders: f32, all: f32) -> f32 {
    (1.0 + ((all - holders).max(0.0) + 0.5) / (holders + 0.5)).ln()
}
