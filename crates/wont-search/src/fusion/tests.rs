use std::cell::RefCell;
use std::fs;

use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use super::*;
use crate::embed::family::MINI_LM;
use crate::{Passage, Role, SearchError, Subject};

const MODEL: u64 = 1;

/// An index and its vectors, from a model for which texts about money are near the query and no others are.
struct Corpus {
    folder: tempfile::TempDir,
    index: Index,
    vectors: Vectors,
}

impl Corpus {
    /// Each subject has its place as key, and a passage a line.
    fn of(subjects: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let vectors = Vectors::new(folder.path().join("vectors"));
        Self { folder, index: Index::default(), vectors }.changed_to(subjects)
    }

    fn changed_to(self, subjects: &[&str]) -> Self {
        let wanted: Vec<_> =
            (0..).zip(subjects.iter().map(|text| xxh3_64(text.as_bytes()))).collect();
        let passage = |(second, text): (i64, &str)| Passage {
            role: Role::Answer,
            text: text.into(),
            at: Timestamp::from_second(second).unwrap(),
        };
        let load = |n: usize| {
            Ok(Subject {
                about: String::new(),
                passages: (0..).zip(subjects[n].lines()).map(passage).collect(),
            })
        };
        Self {
            index: Index::open_current(&self.folder.path().join("index"), &wanted, load).unwrap(),
            ..self
        }
    }

    /// Embeds what these subjects lack, and returns the texts that the model was given.
    fn embed(&self, keys: &[u64], model: u64) -> Vec<String> {
        let given = RefCell::new(Vec::new());
        let embed = |texts: &[&str]| {
            given.borrow_mut().extend(texts.iter().map(|&text| text.to_owned()));
            let nearness = |text: &&str| if text.contains("cents") { 0.5 } else { 0.15 };
            Ok::<_, SearchError>(texts.iter().map(|text| vec![nearness(text), 0.5]).collect())
        };
        for head in self.index.heads().iter().filter(|head| keys.contains(&head.key)) {
            let places = self.vectors.missing(&self.index, head, model);
            self.vectors.add(&self.index, head, &places, model, embed).unwrap();
        }
        given.into_inner()
    }

    fn search(&self, query: &str) -> Vec<Match> {
        let meaning = Meaning::new(MODEL, &MINI_LM, &[1.0, 0.0], 1.0);
        self.index.search_with_meaning(&Query::new(query), &meaning, &self.vectors).unwrap()
    }

    fn find(&self, query: &str) -> Vec<u64> {
        self.search(query).iter().map(|found| found.head.key).collect()
    }

    fn files(&self) -> Vec<std::path::PathBuf> {
        fs::read_dir(self.folder.path().join("vectors"))
            .unwrap()
            .map(|it| it.unwrap().path())
            .collect()
    }
}

#[test]
fn a_near_passage_is_found_with_no_word_shared() {
    let corpus = Corpus::of(&["the logo is blue", "the menu is long\ntotals are whole cents"]);
    corpus.embed(&[0, 1], MODEL);
    let found = corpus.search("representing money");
    assert_eq!(found.iter().map(|it| (it.head.key, it.passage)).collect::<Vec<_>>(), [(1, 1)]);
}

#[test]
fn meaning_counts_though_the_words_stand_in_another_passage() {
    let corpus = Corpus::of(&[
        "the invoice was reviewed\nthe logo is blue",
        "the invoice was reviewed\ntotals are whole cents",
    ]);
    corpus.embed(&[0, 1], MODEL);
    assert_eq!(corpus.find("invoice money"), [1, 0]);
}

#[test]
fn the_model_doubts_only_what_it_has_read() {
    let corpus = Corpus::of(&["the logo is blue", "the menu is long"]);
    let has_answer = || {
        corpus.index.has_answer_among(
            corpus.search("blue whale migration routes in arctic winter seas").iter(),
        )
    };
    assert!(has_answer());
    corpus.embed(&[0, 1], MODEL);
    assert!(!corpus.search("blue logo")[0].is_weak());
    assert!(corpus.search("blue whale migration routes in arctic winter seas")[0].is_weak());
    assert!(!has_answer());
    assert!(!corpus.search("\"blue\" whale migration routes")[0].is_weak());
}

#[test]
fn a_name_or_a_phrase_outweighs_meaning() {
    let corpus = Corpus::of(&["totals are whole cents", "the ledger rounds down"]);
    corpus.embed(&[0, 1], MODEL);
    assert_eq!(corpus.find("ledger"), [1, 0]);
    assert_eq!(corpus.find("\"rounds down\" money"), [1]);
}

#[test]
fn what_is_not_embedded_yet_keeps_the_rank_of_its_words() {
    let subjects = [
        "refund of an invoice by card",
        "refund of an invoice",
        "refund of an order",
        "no such thing",
    ];
    for embedded in [&[][..], &[0], &[1], &[3], &[0, 2], &[1, 2, 3], &[0, 1, 2, 3]] {
        let corpus = Corpus::of(&subjects);
        corpus.embed(embedded, MODEL);
        assert_eq!(corpus.find("card invoice refund"), [0, 1, 2], "{embedded:?}");
    }
}

#[test]
fn a_text_is_embedded_once_for_each_model() {
    let corpus = Corpus::of(&["totals are whole cents\ngo on\ntotals are whole cents"]);
    assert_eq!(corpus.embed(&[0], MODEL), ["totals are whole cents"]);
    let corpus = corpus.changed_to(&["totals are whole cents\ngo on\nthe logo is blue"]);
    assert_eq!(corpus.embed(&[0], MODEL), ["the logo is blue"]);
    assert_eq!(corpus.vectors.missing(&corpus.index, &corpus.index.heads()[0], MODEL), [0; 0]);

    assert_eq!(corpus.embed(&[0], MODEL + 1).len(), 2);
    assert_eq!(corpus.find("money"), [0; 0], "another model's vectors were compared");
}

#[test]
fn vectors_go_with_their_text() {
    let corpus = Corpus::of(&["the logo is blue\ntotals are whole cents", "prices are in cents"]);
    corpus.embed(&[0, 1], MODEL);
    let corpus = corpus.changed_to(&["the logo is blue"]);
    corpus.vectors.keep_only(&corpus.index).unwrap();
    assert_eq!(corpus.files().len(), 1);
    let corpus = corpus.changed_to(&["the logo is blue\ntotals are whole cents"]);
    assert_eq!(corpus.embed(&[0], MODEL), ["totals are whole cents"]);
}

#[test]
fn a_damaged_file_is_made_again() {
    let corpus = Corpus::of(&["totals are whole cents"]);
    corpus.embed(&[0], MODEL);
    let path = &corpus.files()[0];
    let mut bytes = fs::read(path).unwrap();
    bytes[14] ^= 1;
    fs::write(path, bytes).unwrap();
    assert_eq!((corpus.find("money"), corpus.find("totals")), (vec![], vec![0]));
    corpus.embed(&[0], MODEL);
    assert_eq!(corpus.find("money"), [0]);
}
