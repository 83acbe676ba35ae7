//! Reads any number of committed files through one git, which starts at the first.

use std::cell::{OnceCell, RefCell};
use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use crate::command::command;
use crate::process::{Conversation, decode};

pub struct Blobs<'a> {
    root: &'a Path,
    size_limit: u64,
    git: OnceCell<Option<RefCell<Conversation>>>,
}

impl<'a> Blobs<'a> {
    /// A file past the limit reads as empty.
    pub fn new(root: &'a Path, size_limit: u64) -> Self {
        Self { root, size_limit, git: OnceCell::new() }
    }

    /// `name` is `COMMIT:PATH`.
    pub fn read(&self, name: &str) -> Option<String> {
        if name.contains('\n') {
            return None;
        }
        let start = || Conversation::start(command(self.root).args(["cat-file", "--batch"]));
        let git = self.git.get_or_init(|| start().ok().map(RefCell::new));
        let Conversation { input, output, .. } = &mut *git.as_ref()?.borrow_mut();
        input.write_all(format!("{name}\n").as_bytes()).ok()?;
        let mut header = String::new();
        output.read_line(&mut header).ok()?;
        // Where there is no such object, the line ends in a word.
        let (kind, size) = header.trim_end().rsplit_once(' ')?;
        let size: u64 = size.parse().ok()?;
        let kept = if size > self.size_limit { 0 } else { size };
        let mut bytes = Vec::new();
        output.by_ref().take(kept).read_to_end(&mut bytes).ok()?;
        io::copy(&mut output.by_ref().take(size - kept + 1), &mut io::sink()).ok()?;
        kind.ends_with(" blob").then(|| decode(&bytes))
    }
}
