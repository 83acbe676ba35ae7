//! Any text as a query. Nothing in it is syntax but a pair of double quotes.

use wont_core::past_tasks::wording::STOP_WORDS;
use wont_shell::listed;

use crate::synonyms;
use crate::terms::{term, words};

/// What follows in a long prompt is mostly pasted material.
const LONGEST_QUERY: usize = 2000;
const MOST_TERMS: usize = 48;
/// How many positions apart two words of the query may be to count as a pair.
const PAIR_REACH: usize = 4;

/// Words of any English sentence. Technical text has few of them, so that by their rarity alone they would count as
/// much as a subject's name.
const LIGHT_WORDS: &str = "\
    across actually against along already although always another anything anywhere aren around away back behind \
    between came come couldn down each else end even ever every everything few finally gave get give given go gone got \
    gotten hadn happen hasn haven here instead keep kept knew know less let like look lot made make many may might \
    more most much must need never no nor not nothing now off one only onto other out over own per put rather really \
    right said same saw say see seen several shall shouldn since someone something somewhere still take taken tell \
    thing think though thought through told took tried try trying turn under unless until up upon use via want way well \
    went weren whereas within without won work wouldn yet";
const LIGHT_WEIGHT: f32 = 0.5;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(super) clauses: Vec<Clause>,
}

/// One piece of evidence that a passage may hold.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Clause {
    Word {
        term: String,
        synonyms: Vec<String>,
        weight: f32,
        /// Whether it has a capital in the middle of a sentence.
        is_name: bool,
    },
    /// Two words that stand close by in the query and in the passage.
    Pair { terms: [String; 2], weight: f32 },
    /// Words in quotes, which a hit must hold in that order.
    Phrase(Vec<String>),
}

impl Query {
    /// With quoted phrases and synonyms.
    pub fn new(text: &str) -> Self {
        let mut query = Self::literal(text, |_| true);
        if query.is_empty() {
            words(text)
                .into_iter()
                .take(MOST_TERMS)
                .for_each(|word| query.add_word(term(&text[word.span]), 1.0, false));
        }
        for clause in &mut query.clauses {
            if let Clause::Word { term, synonyms, .. } = clause {
                *synonyms = synonyms::of(term);
            }
        }
        let mut parts = text[..text.floor_char_boundary(LONGEST_QUERY)].split(['"', '“', '”']);
        // What follows the last mark is not closed.
        parts.next_back();
        for quoted in parts.skip(1).step_by(2) {
            let written = words(quoted).into_iter().filter(|word| !word.is_compound);
            let terms: Vec<_> = written.map(|word| term(&quoted[word.span])).collect();
            if !terms.is_empty() {
                query.add(Clause::Phrase(terms));
            }
        }
        query
    }

    /// Just the words, of those that `counts`. It is asked of each in lower case.
    pub fn literal(text: &str, counts: impl Fn(&str) -> bool) -> Self {
        let text = &text[..text.floor_char_boundary(LONGEST_QUERY)];
        let lowered =
            words(text).into_iter().map(|word| (text[word.span.clone()].to_lowercase(), word));
        let telling = lowered.filter(|(lower, _)| !listed(STOP_WORDS, lower) && counts(lower));
        let mut query = Self::default();
        // In a title every word has a capital.
        let has_small_words =
            text.split_whitespace().any(|word| word.starts_with(char::is_lowercase));
        let mut previous: Option<(usize, String, f32)> = None;
        for (lower, word) in telling.take(MOST_TERMS) {
            let term = term(&lower);
            let is_light = listed(LIGHT_WORDS, &lower) || listed(LIGHT_WORDS, &term);
            let weight = if is_light { LIGHT_WEIGHT } else { 1.0 };
            let before = text[..word.span.start].trim_end_matches(' ');
            let is_name = has_small_words
                && text[word.span.clone()].contains(char::is_uppercase)
                && !(before.is_empty() || before.ends_with(['.', '?', '!', ':', '\n']));
            query.add_word(term.clone(), weight, is_name);
            if !word.is_compound
                && let Some((position, earlier, its_weight)) =
                    previous.replace((word.position, term.clone(), weight))
                && word.position - position <= PAIR_REACH
                && earlier != term
            {
                let weight = (its_weight * weight).sqrt();
                query.add(Clause::Pair { terms: [earlier, term], weight });
            }
        }
        query
    }

    pub fn is_empty(&self) -> bool {
        self.clauses.is_empty()
    }

    /// Whether it has words, and `other` has them all.
    pub fn is_within(&self, other: &Self) -> bool {
        !self.is_empty() && self.terms().all(|term| other.terms().any(|own| own == term))
    }

    /// The terms of its words, each once.
    pub fn terms(&self) -> impl Iterator<Item = &str> {
        self.clauses.iter().filter_map(|clause| {
            if let Clause::Word { term, .. } = clause { Some(&**term) } else { None }
        })
    }

    fn add_word(&mut self, term: String, weight: f32, is_name: bool) {
        if !self.terms().any(|own| own == term) {
            self.clauses.push(Clause::Word { term, synonyms: Vec::new(), weight, is_name });
        }
    }

    fn add(&mut self, clause: Clause) {
        if !self.clauses.contains(&clause) {
            self.clauses.push(clause);
        }
    }
}
