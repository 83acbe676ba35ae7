//! Holds the README and the docs to the program. `SNAPSHOTS=overwrite` writes shown output anew.

mod examples;
mod notes;
mod references;
mod shop;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use snapbox::assert::DEFAULT_ACTION_ENV;
use snapbox::{Assert, Data};
use walkdir::WalkDir;

struct Page {
    path: PathBuf,
    text: String,
}

struct Block<'a> {
    language: String,
    code: &'a str,
    place: Range<usize>,
}

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> Vec<Page> {
    let docs = WalkDir::new(checkout().join("docs")).into_iter();
    let docs = docs.map(|entry| entry.unwrap().into_path());
    let docs = docs.filter(|path| path.extension().is_some_and(|end| end == "md"));
    docs.chain([checkout().join("README.md")]).map(Page::read).collect()
}

impl Page {
    fn read(path: PathBuf) -> Self {
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    fn events(&self) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES).into_offset_iter()
    }

    fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.events().filter_map(|(event, whole)| {
            let Event::Start(Tag::CodeBlock(kind)) = event else { return None };
            let CodeBlockKind::Fenced(language) = kind else {
                panic!("{} has a block without a fence", self.name())
            };
            let fenced = &self.text[whole.clone()];
            let place = whole.start + fenced.find('\n')? + 1..whole.start + fenced.rfind("```")?;
            Some(Block { language: language.to_string(), code: &self.text[place.clone()], place })
        })
    }

    /// In the page, `...` stands for any lines and `[..]` for any text within one.
    fn assert_reads(&self, text: String) {
        let assert = Assert::new().action_env(DEFAULT_ACTION_ENV).normalize_paths(false);
        assert.eq(text, Data::read_from(&self.path, None));
    }
}
