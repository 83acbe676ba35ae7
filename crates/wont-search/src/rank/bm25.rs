//! What each clause of a query adds to the passages and the subjects that hold it.

use std::ops::{AddAssign, Range};

use crate::Result;
use crate::index::{Head, Index, TEXT};
use crate::query::Clause;

const IN_PASSAGE: Bm25 = Bm25 { saturation: 1.2, length_share: 0.5 };
const IN_SUBJECT: Bm25 = Bm25 { saturation: 3.0, length_share: 0.95 };
const SYNONYM_WEIGHT: f32 = 0.7;
const PAIR_WEIGHT: f32 = 0.3;
const PAIR_SLOP: u32 = 5;
/// A session's opening says what it is for. The bonus halves after five passages.
const OPENING_BONUS: f32 = 0.25;
/// Passages imagined beside the real ones, so that a word is not taken for common when there are
/// only a few.
const BACKGROUND: f32 = 200.0;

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

/// What scores depend on, whatever the query.
pub struct Corpus<'a> {
    pub index: &'a Index,
    /// Where each subject's passages stand among all.
    pub ranges: Vec<Range<usize>>,
    pub passages: usize,
    mean_passage: f32,
    mean_subject: f32,
    /// The number of passages, each counted by its weight.
    pub size: f32,
}

/// What some clauses add up to.
pub struct Totals {
    pub passages: Vec<f32>,
    pub words: Vec<u8>,
    /// The part of `asked` that each passage holds, whatever its role.
    pub held: Vec<f32>,
    pub wholes: Vec<f32>,
    pub phrases: Vec<usize>,
    pub phrases_asked: usize,
    pub asked: f32,
    /// Whether the query names something that no passage does.
    pub lacks_a_name: bool,
}

/// What a passage gains by its place in its subject.
pub fn opening_factor(place: usize) -> f32 {
    1.0 + OPENING_BONUS / (1.0 + place as f32 / 5.0)
}

impl<'a> Corpus<'a> {
    pub fn new(index: &'a Index) -> Result<Self> {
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
            passages,
        })
    }

    fn occurrences(&self, terms: &[String], slop: u32) -> Result<Occurrences> {
        let mut found = Occurrences::default();
        let mut heads = self.index.heads.iter().enumerate().peekable();
        for (number, segment) in self.index.segments.iter().enumerate() {
            let lengths = segment.reader.get_fieldnorms_reader(TEXT)?;
            segment.each_posting(terms, slop, |doc, role, count| {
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
                let weight = role.weight() * opening_factor(place as usize);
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
}

impl Totals {
    pub fn of(corpus: &Corpus<'_>, clauses: &[Clause]) -> Result<Self> {
        let mut totals = Self {
            passages: vec![0.0; corpus.passages],
            words: vec![0; corpus.passages],
            held: vec![0.0; corpus.passages],
            wholes: vec![0.0; corpus.ranges.len()],
            phrases: vec![0; corpus.ranges.len()],
            phrases_asked: 0,
            asked: 0.0,
            lacks_a_name: false,
        };
        clauses.iter().try_for_each(|clause| totals.add(corpus, clause))?;
        Ok(totals)
    }

    pub fn plus(mut self, other: &Self) -> Self {
        fn add<T: AddAssign + Copy>(totals: &mut [T], more: &[T]) {
            totals.iter_mut().zip(more).for_each(|(total, more)| *total += *more);
        }
        add(&mut self.passages, &other.passages);
        add(&mut self.words, &other.words);
        add(&mut self.held, &other.held);
        add(&mut self.wholes, &other.wholes);
        add(&mut self.phrases, &other.phrases);
        self.phrases_asked += other.phrases_asked;
        self.asked += other.asked;
        self.lacks_a_name |= other.lacks_a_name;
        self
    }

    fn add(&mut self, corpus: &Corpus<'_>, clause: &Clause) -> Result<()> {
        match clause {
            Clause::Word { term, synonyms, weight, is_name } => {
                let own = corpus.occurrences(std::slice::from_ref(term), 0)?;
                let worth = weight * rarity(own.spread, corpus.size);
                for &(passage, _) in &own.passages {
                    self.words[passage as usize] += 1;
                    self.held[passage as usize] += worth;
                }
                self.asked += worth;
                let mut forms = vec![(own, *weight)];
                for synonym in synonyms.chunks(1) {
                    forms.push((corpus.occurrences(synonym, 0)?, weight * SYNONYM_WEIGHT));
                }
                self.lacks_a_name |=
                    *is_name && forms.iter().all(|(form, _)| form.passages.is_empty());
                self.credit(corpus, &forms);
            }
            Clause::Pair { terms, weight } => {
                let found = corpus.occurrences(terms, PAIR_SLOP)?;
                self.credit(corpus, &[(found, weight * PAIR_WEIGHT)]);
            }
            Clause::Phrase(terms) => {
                self.phrases_asked += 1;
                let found = corpus.occurrences(terms, 0)?;
                found.subjects.iter().for_each(|&(subject, _)| self.phrases[subject] += 1);
                self.credit(corpus, &[(found, 1.0)]);
            }
        }
        Ok(())
    }

    /// Gives each passage and subject its best score among the forms of one clause, each with its
    /// weight. No form counts as rarer than the first, which is the one asked for.
    fn credit(&mut self, corpus: &Corpus<'_>, forms: &[(Occurrences, f32)]) {
        let asked = &forms[0].0;
        let passages = forms.iter().map(|(form, weight)| {
            let worth = weight * rarity(form.spread.max(asked.spread), corpus.size);
            form.passages.iter().map(move |&(passage, score)| (passage as usize, worth * score))
        });
        add_best(&mut self.passages, passages);
        let wholes = forms.iter().map(|(form, weight)| {
            let holders = form.subjects.len().max(asked.subjects.len());
            let worth = weight * rarity(holders as f32, corpus.ranges.len() as f32);
            form.subjects.iter().map(move |&(subject, count)| {
                let length = corpus.index.heads[subject].length / corpus.mean_subject;
                (subject, worth * IN_SUBJECT.reward(count, length))
            })
        });
        add_best(&mut self.wholes, wholes);
    }
}

/// Adds to each total the best of the scores that the forms offer for it.
fn add_best(
    totals: &mut [f32],
    forms: impl ExactSizeIterator<Item = impl Iterator<Item = (usize, f32)>>,
) {
    if forms.len() == 1 {
        return forms.flatten().for_each(|(place, score)| totals[place] += score);
    }
    let mut offered: Vec<_> = forms.flatten().collect();
    // They come in a few sorted runs, which a stable sort merges quickly.
    offered.sort_by_key(|&(place, _)| place);
    for offers in offered.chunk_by(|a, b| a.0 == b.0) {
        totals[offers[0].0] += offers.iter().map(|&(_, score)| score).fold(0.0, f32::max);
    }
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
pub fn rarity(holders: f32, all: f32) -> f32 {
    (1.0 + ((all - holders).max(0.0) + 0.5) / (holders + 0.5)).ln()
}
