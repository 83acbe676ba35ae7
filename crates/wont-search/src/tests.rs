use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use crate::*;

struct Corpus {
    folder: tempfile::TempDir,
    /// Each subject's text, under its place as key.
    texts: Vec<(Role, String)>,
}

impl Corpus {
    fn of(texts: &[&str]) -> Self {
        let texts = texts.iter().map(|text| (Role::Prompt, (*text).to_owned())).collect();
        Self { folder: tempfile::tempdir().unwrap(), texts }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    fn index(&self) -> Index {
        let wanted: Vec<_> = (0..)
            .zip(&self.texts)
            .map(|(key, (_, text))| (key, xxh3_64(text.as_bytes())))
            .collect();
        let load = |n: usize| {
            let mut passages = Vec::new();
            passage::append(
                &mut passages,
                self.texts[n].0,
                &self.texts[n].1,
                Timestamp::UNIX_EPOCH,
            );
            Ok(Subject { about: n.to_string(), passages })
        };
        Index::open_current(&self.path(), &wanted, load).unwrap()
    }

    fn find(&self, query: &str) -> Vec<u64> {
        self.index()
            .search(&Query::new(query))
            .unwrap()
            .iter()
            .map(|found| found.head.key)
            .collect()
    }
}

#[test]
fn words_are_found_however_they_are_written() {
    let corpus = Corpus::of(&[
        "parseInvoiceTotal fails in src/billing/tax_rate.rs",
        "The résumé upload timed out",
        "数据库连接超时了",
        "removed the directory",
        "who wrote it",
    ]);
    for (query, expected) in [
        ("invoice total", 0),
        ("parse_invoice_total", 0),
        ("parseinvoicetotal", 0),
        ("taxRate", 0),
        ("billing/tax_rate.rs", 0),
        ("RESUME uploads", 1),
        ("连接超时", 2),
        ("delete folder", 3),
        ("write", 4),
    ] {
        assert_eq!(corpus.find(query).first(), Some(&expected), "{query}");
    }
}

#[test]
fn a_quoted_phrase_must_be_there_in_order() {
    let corpus = Corpus::of(&["memory ran out of the pool", "we ran out of memory"]);
    assert_eq!(corpus.find("\"out of memory\""), [1]);
    assert_eq!(corpus.find("pool \"memory").len(), 2);
}

#[test]
fn any_text_is_a_query() {
    let corpus = Corpus::of(&["to be or not to be"]);
    for query in [
        "",
        "\"",
        "\"\"",
        "*",
        "a:b AND (c",
        "\0\u{202e}",
        "\u{301}",
        &"é".repeat(5000),
        &"x ".repeat(5000),
    ] {
        assert!(corpus.find(query).is_empty(), "{query}");
    }
    assert_eq!(corpus.find("to be"), [0]);
}

#[test]
fn an_everyday_word_counts_for_less_than_a_subject() {
    let corpus = Corpus::of(&["we got there", "the cache is there"]);
    assert_eq!(corpus.find("got cache"), [1, 0]);
}

#[test]
fn a_word_that_chance_explains_is_no_answer() {
    let posts = |count| "A post is drafted. ".repeat(count);
    let session = format!("{}The theme loads its fonts late, so the page jumps.", posts(500));
    let mut corpus = Corpus::of(&[&session]);
    let judge = |corpus: &Corpus, query: &str| {
        let index = corpus.index();
        let matches = index.search(&Query::new(query)).unwrap();
        (index.has_answer_among(matches.iter()), matches[0].is_weak())
    };
    let unrelated = "kubernetes ingress loads expired certificates from the vault sidecar";
    assert_eq!(judge(&corpus, unrelated), (true, true), "a small history shows its nearest");
    corpus.texts.extend((0..40).map(|_| (Role::Prompt, posts(1500))));
    assert_eq!(judge(&corpus, unrelated), (false, true));
    for query in ["post", "fonts", "why does the page jump", "kubernetes ingress \"page jumps\""] {
        assert_eq!(judge(&corpus, query), (true, false), "{query}");
    }
}

#[test]
fn a_name_in_a_long_output_is_an_answer() {
    let mut corpus = Corpus::of(&[&"The build had an error. ".repeat(2000)]);
    corpus.texts.push((Role::Output, format!("{}zebractl", "compiled a file\n".repeat(9000))));
    let index = corpus.index();
    for query in ["zebractl", "zebractl error"] {
        let matches = index.search(&Query::new(query)).unwrap();
        let found = matches.iter().find(|found| found.head.key == 1).unwrap();
        assert!(index.has_answer_among([found].into_iter()) && !found.is_weak(), "{query}");
    }
}

#[test]
fn output_does_not_drown_the_conversation() {
    let mut corpus = Corpus::of(&["Why does the pipeline hit its timeout?"]);
    corpus.texts.push((Role::Output, "pipeline timeout\n".repeat(300)));
    assert_eq!(corpus.find("pipeline timeout"), [0, 1]);
}

#[test]
fn passages_keep_their_subject_through_changes_and_merges() {
    let mut corpus = Corpus::of(&[]);
    let text = |name: &str| format!("{} {name}", "Nothing of note here. ".repeat(100));
    for n in 0..9 {
        corpus.texts.push((Role::Prompt, text(&format!("old{n}"))));
        corpus.texts[n / 2].1 = text(&format!("new{}", n / 2));
        corpus.index();
    }
    corpus.texts.pop();
    let index = corpus.index();
    assert!(index.segments.len() < 5);
    assert_eq!([corpus.find("old1"), corpus.find("old8")], [[0u64; 0]; 2]);
    for (query, subject) in [("new1", "1"), ("old7", "7")] {
        let [found] = &index.search(&Query::new(query)).unwrap()[..] else {
            panic!("one subject has {query}")
        };
        assert_eq!(index.about(&found.head).unwrap(), subject);
        assert!(index.passage(&found.head, found.passage).unwrap().text.ends_with(query));
    }
}

#[test]
fn an_index_with_any_file_cut_short_is_built_anew() {
    let corpus = Corpus::of(&["zebra printers"]);
    for extension in ["json", "idx", "term", "store", "fast", "pos", "fieldnorm"] {
        corpus.index();
        let files = fs::read_dir(corpus.path()).unwrap().map(|file| file.unwrap().path());
        files
            .filter(|path| path.extension().unwrap() == extension)
            .for_each(|path| fs::write(path, "x").unwrap());
        assert!(!Index::is_sound(&corpus.path()));
        assert_eq!(corpus.find("zebra"), [0], "{extension}");
    }
}
