//! What git remembers of a project's files.

use std::cell::{OnceCell, RefCell};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use jiff::Timestamp;
use wont_store::{files, git};

use super::worktree::LARGEST_FILE_READ;

pub struct Commit {
    pub id: String,
    pub at: Timestamp,
    pub files: Vec<String>,
}

/// The commits that `git log` lists for these arguments, the latest first, or `None` if it fails.
pub fn commits(folder: &Path, args: &[&str]) -> Option<Vec<Commit>> {
    let options = "--literal-pathspecs log --no-renames --no-follow --no-show-signature --name-only -z --format=%x01%H%x00%ct";
    let log =
        git::query(folder, &options.split(' ').chain(args.iter().copied()).collect::<Vec<_>>())?;
    let commit = |entry: &str| {
        let mut fields = entry.split_terminator('\0').map(|it| it.trim_start_matches('\n'));
        Some(Commit {
            id: fields.next()?.to_owned(),
            at: Timestamp::from_second(fields.next()?.parse().ok()?).ok()?,
            files: fields.map(str::to_owned).collect(),
        })
    };
    Some(log.split('\u{1}').filter_map(commit).collect())
}

/// Reads any number of committed files through one git, which starts at the first.
pub struct Blobs<'a> {
    root: &'a Path,
    git: OnceCell<Option<RefCell<Batch>>>,
}

/// Git, and its answers.
type Batch = (Child, BufReader<ChildStdout>);

impl<'a> Blobs<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, git: OnceCell::new() }
    }

    /// `name` is `COMMIT:PATH`. As in the worktree, a file too large to read is empty.
    pub fn read(&self, name: &str) -> Option<String> {
        if name.contains('\n') {
            return None;
        }
        let (git, answers) = &mut *self.git.get_or_init(|| self.start()).as_ref()?.borrow_mut();
        git.stdin.as_ref()?.write_all(format!("{name}\n").as_bytes()).ok()?;
        let mut header = String::new();
        answers.read_line(&mut header).ok()?;
        // Where there is no such object, the line ends in a word.
        let (kind, size) = header.trim_end().rsplit_once(' ')?;
        let size: u64 = size.parse().ok()?;
        let kept = if size > LARGEST_FILE_READ { 0 } else { size };
        let mut bytes = Vec::new();
        answers.by_ref().take(kept).read_to_end(&mut bytes).ok()?;
        io::copy(&mut answers.by_ref().take(size - kept + 1), &mut io::sink()).ok()?;
        kind.ends_with(" blob").then(|| files::decode(&bytes))
    }

    fn start(&self) -> Option<RefCell<Batch>> {
        let mut git = git::command(self.root);
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut git = git.stderr(Stdio::null()).spawn().ok()?;
        let answers = BufReader::new(git.stdout.take()?);
        Some(RefCell::new((git, answers)))
    }
}

impl Drop for Blobs<'_> {
    fn drop(&mut self) {
        if let Some((mut git, answers)) = self.git.take().flatten().map(RefCell::into_inner) {
            drop(answers);
            // Waiting closes its input, which ends it.
            let _ = git.wait();
        }
    }
}
